//! Draws a band with its colour and its depth in one buffer.
//!
//! Only the foreground needs depth, and a model seldom fills the picture's width. So the foreground is drawn alone, and
//! its rows are then spread over the band, with the background between them. Bands can be up to twice as high that way.

use super::{Plan, Workspace};
use crate::error::Buffer;
use crate::pipeline::bulk::{fill, fill_pattern, shift};
use crate::pipeline::{Extent, Rect};
use crate::{Error, Precision};

/// The entries that are lost when the depth starts and ends on whole words.
pub(super) const SLACK: usize = 2;

impl<P: Precision> Plan<'_, P> {
    /// A part of `area` outside which there is only the background's colour. It starts on a cell of the format.
    #[inline(never)]
    pub(super) fn foreground(&self, area: &Rect) -> Rect {
        let (format, halved) = (self.renderer.format, self.look.half_resolution);
        if format.is_deep() || self.has_sky() {
            return *area;
        }
        // An outline inks pixels beside an object.
        let reach = self.look.outline.map_or(0, |outline| outline.margin().0.max(outline.margin().1));
        let near = if halved { area.halved() } else { *area }.grown(reach, reach);
        let mut found = Rect { left: u16::MAX, top: u16::MAX, right: 0, bottom: 0 };
        for (_, _, own, meshlets) in self.placed().filter(|(_, _, own, _)| own.area.meets(&near)) {
            add_extents(
                &mut found,
                if meshlets.is_empty() { core::slice::from_ref(own) } else { meshlets },
                &near,
            );
        }
        for sprite in self.sprites.iter().filter(|sprite| sprite.placed.area.meets(&near)) {
            found = found.union(&sprite.placed.area);
        }
        if found.is_empty() {
            return Rect::EMPTY;
        }
        let found = found.grown(reach, reach);
        // Rows that start on whole words are quicker to move.
        let cell = (format.cell().0.max(2), format.cell().1);
        if halved { found.doubled() } else { found }.aligned(cell).intersection(area)
    }

    /// The entries that `area` takes in one buffer, if its foreground lies within `foreground`.
    #[inline(never)]
    pub(super) fn one_buffer_len(&self, area: &Rect, foreground: &Rect) -> usize {
        let (finished, foreground) =
            (self.renderer.format.working_len(area.pixels()), foreground.intersection(area));
        let (colors, depths) = if foreground.is_empty() { (0, 0) } else { self.buffer_lens(foreground) };
        finished.max(colors + depths * (size_of::<P::Depth>() / 2) + SLACK)
    }

    /// [`Plan::draw`] with no depth buffer. Returns how many entries of `buffer` the band's pixels take.
    #[inline(never)]
    pub(super) fn draw_in_one_buffer(
        &self,
        area: &Rect,
        foreground: Option<Rect>,
        workspace: &mut Workspace<P>,
        buffer: &mut [u16],
    ) -> Result<usize, Error> {
        self.check_area(area, self.renderer.format.cell())?;
        let foreground = foreground.unwrap_or_else(|| self.foreground(area)).intersection(area);
        let foreground = if foreground.is_empty() { Rect::EMPTY } else { foreground };
        let needed = self.one_buffer_len(area, &foreground);
        let too_small = Error::TooSmall { buffer: Buffer::Color, needed };
        let buffer = buffer.get_mut(..needed).ok_or(too_small)?;
        if !foreground.is_empty() {
            let (color, rest) =
                buffer.split_at_mut_checked(self.buffer_lens(foreground).0).ok_or(too_small)?;
            let depth = bytemuck::try_cast_slice_mut(bytemuck::pod_align_to_mut::<u16, u32>(rest).1);
            (self.renderer.code.draw)(self, &foreground, workspace, color, depth.unwrap_or_default())?;
        }
        if foreground != *area {
            spread(buffer, &foreground, area, self.look.background.to_rgb565());
        }
        Ok(self.renderer.format.working_len(area.pixels()))
    }
}

/// Grows `found` to hold each of `extents` that meets `area`. A function of its own keeps both in registers.
#[inline(never)]
fn add_extents(found: &mut Rect, extents: &[Extent], &area: &Rect) {
    *found = extents.iter().filter(|own| own.area.meets(&area)).fold(*found, |all, own| all.hull(&own.area));
}

/// Moves the rows of `foreground` from the start of `pixels` to their places in `area`, and fills the rest.
#[inline(never)]
fn spread(pixels: &mut [u16], foreground: &Rect, area: &Rect, background: u16) -> Option<()> {
    let (width, stride, mut end) =
        (usize::from(foreground.width()), usize::from(area.width()), area.pixels());
    // No row moves to an earlier place, so going upwards moves each before it is overwritten.
    for row in (0..usize::from(foreground.height())).rev().filter(|_| width > 0) {
        let from = row * width;
        let to = (row + usize::from(foreground.top - area.top)) * stride
            + usize::from(foreground.left - area.left);
        shift::<true>(pixels.get_mut(from..to + width)?, width);
        match pixels.get_mut(to + width..end)? {
            between if between.len() < stride => fill_pattern(between, [background; 4]),
            below => fill(below, background),
        }
        end = to;
    }
    fill(pixels.get_mut(..end)?, background);
    Some(())
}
