//! The caller's loop over a frame's bands.

use super::{Band, Plan, Workspace};
use crate::error::Buffer;
use crate::pipeline::Rect;
use crate::{Error, Precision};

/// A frame whose bands the caller pulls, from the top down. [`Renderer`](super::Renderer) has an example.
pub struct Frame<'a, P: Precision> {
    pub(super) plan: Plan<'a, P>,
    pub(super) workspace: &'a mut Workspace<P>,
    pub(crate) remaining: Rect,
    /// [`Frame::next_on_disc`], for a round panel. As a pointer, it is linked only if the program asks for it.
    trim: Option<NextArea<P>>,
}

/// The signature of [`Frame::next_area`].
type NextArea<P> = fn(&Frame<'_, P>, (usize, usize)) -> Option<NextBand>;

/// The band that a frame draws next.
#[derive(Clone, Copy)]
pub(super) struct NextBand {
    pub area: Rect,
    /// The row from which the rest goes on.
    pub rest: u16,
    /// For one buffer: a rectangle that holds the band's [`Plan::foreground`].
    pub foreground: Option<Rect>,
}

impl<'a, P: Precision> Frame<'a, P> {
    #[inline(always)]
    pub(super) fn new(plan: Plan<'a, P>, workspace: &'a mut Workspace<P>) -> Self {
        Self { remaining: plan.area(), plan, workspace, trim: None }
    }

    /// The frame's plan.
    pub fn plan(&self) -> &Plan<'a, P> {
        &self.plan
    }

    /// Makes the coming bands cover `area`, in place of whatever remained. Call it again, once they are
    /// drawn, for another rectangle of the same frame.
    ///
    /// `area` is cut to the picture, and grown to the format's whole bytes and pages.
    pub fn select(&mut self, area: Rect) {
        self.remaining = self.fitted(&area);
    }

    /// For a round panel: narrows each band of [`Frame::next_band`] to the columns where it touches the
    /// largest circle in the middle of the picture.
    pub fn skip_corners(&mut self) {
        self.trim = Some(|frame, lens| frame.next_on_disc(lens));
    }

    fn fitted(&self, area: &Rect) -> Rect {
        let (picture, cell) = (self.plan.area(), self.plan.renderer.format.cell());
        let area = area.intersection(&picture);
        if area.is_empty() { Rect::EMPTY } else { area.aligned(cell).intersection(&picture) }
    }

    /// Cuts `area` to the most rows that buffers of these lengths hold, in multiples of `fewest`.
    #[inline]
    fn cut_to_fit(&self, area: &mut Rect, (color_len, depth_len): (usize, usize), fewest: u16) {
        cut_until::<P>(area, fewest, &|area| {
            let (colors, depths) = (self.plan.renderer.code.buffer_lens)(&self.plan, area);
            colors <= color_len && depths <= depth_len
        });
    }

    /// The same for one buffer that takes the depth too. Returns a rectangle that holds the foreground.
    #[inline(never)]
    fn cut_to_one_buffer(&self, area: &mut Rect, len: usize, fewest: u16) -> Rect {
        let Self { plan, remaining, .. } = self;
        cut_until::<P>(area, fewest, &|area| plan.renderer.format.working_len(area.pixels()) <= len);
        let foreground = plan.foreground(area);
        if foreground.top > area.top && foreground.bottom == area.bottom && area.bottom < remaining.bottom {
            // The empty rows make a band of their own, so that fewer bands cut the objects below.
            area.bottom = foreground.top;
        } else {
            cut_until::<P>(area, fewest, &|area| plan.one_buffer_len(area, &foreground) <= len);
        }
        foreground
    }

    /// Draws as many of the remaining rows as the buffers hold. `None` once all are drawn.
    ///
    /// If `depth` is empty, the depth goes in `color` too. Only the columns that objects cover then take any, so the
    /// same RAM holds bands that are up to twice as high. [`Renderer::one_buffer_len`](super::Renderer::one_buffer_len)
    /// gives a length.
    ///
    /// # Errors
    /// A buffer cannot hold one row, or one page of [`Format::MonoPages`](crate::pixel::Format::MonoPages).
    pub fn next_band<'b>(
        &mut self,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
    ) -> Result<Option<Band<'b>>, Error> {
        let Some(next) = self.next_area((color.len(), depth.len())) else { return Ok(None) };
        let band = self.plan.draw_around(next.area, next.foreground, self.workspace, color, depth)?;
        self.remaining.top = next.rest;
        Ok(Some(band))
    }

    /// The next band for buffers of these lengths.
    #[inline(always)]
    pub(super) fn next_area(&self, lens: (usize, usize)) -> Option<NextBand> {
        match self.trim {
            Some(trim) => trim(self, lens),
            None => self.rows_from(self.remaining.top, lens),
        }
    }

    #[inline(always)]
    fn rows_from(&self, top: u16, lens: (usize, usize)) -> Option<NextBand> {
        let mut area = Some(Rect { top, ..self.remaining }).filter(|area| top < area.bottom)?;
        let fewest = self.plan.renderer.format.cell().1;
        let mut foreground = None;
        match lens {
            (len, 0) => foreground = Some(self.cut_to_one_buffer(&mut area, len, fewest)),
            _ => self.cut_to_fit(&mut area, lens, fewest),
        }
        Some(NextBand { area, rest: area.bottom, foreground })
    }

    /// [`Frame::next_area`], on a round panel.
    fn next_on_disc(&self, lens: (usize, usize)) -> Option<NextBand> {
        let mut top = self.remaining.top;
        loop {
            let rows = self.rows_from(top, lens)?;
            let area = self.fitted(&on_disc(&self.plan.area(), &rows.area));
            if !area.is_empty() {
                return Some(NextBand { area, ..rows });
            }
            top = rows.rest;
        }
    }

    /// Draws all remaining rows as one band, though `depth` holds only a few of them. The panel then
    /// gets the frame in one transfer, which tears less.
    ///
    /// # Errors
    /// `color` is too short, which [`Renderer::whole_color_len`](super::Renderer::whole_color_len) never
    /// is. Or `depth` cannot hold one row or page, or two rows of a three-byte picture of odd width.
    pub fn draw_whole<'b>(
        &mut self,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
    ) -> Result<Band<'b>, Error> {
        let (whole, renderer) = (self.remaining, self.plan.renderer);
        let format = renderer.format;
        let too_small = Error::TooSmall { buffer: Buffer::Color, needed: renderer.whole_color_len() };
        if color.len() < format.working_len(whole.pixels()) {
            return Err(too_small);
        } else if depth.is_empty() {
            return Err(Error::TooSmall { buffer: Buffer::Depth, needed: renderer.depth_len(1) });
        }
        // Each band must start on a whole entry of `color`.
        let fewest = if format.is_deep() && whole.width() % 2 == 1 { 2 } else { format.cell().1 };
        let mut remaining = whole;
        while !remaining.is_empty() {
            let done = Rect { bottom: remaining.top, ..whole };
            let rest = color.get_mut(format.drawn_len(done.pixels())..).unwrap_or_default();
            let mut area = remaining;
            self.cut_to_fit(&mut area, (rest.len(), depth.len()), fewest);
            if self.plan.buffer_lens(area).0 > rest.len() {
                return Err(too_small);
            }
            self.plan.draw(area, self.workspace, rest, depth)?;
            remaining.top = area.bottom;
        }
        self.remaining = Rect::EMPTY;
        Ok(Band::new(whole, format, self.plan.look.dither, renderer.pack, color))
    }
}

/// Cuts `area` to the most rows that `fit`, in multiples of `fewest`, which is a power of two. If none do it keeps
/// `fewest` rows, so that drawing them names the buffer that is too short.
#[inline(never)]
fn cut_until<P: Precision>(area: &mut Rect, fewest: u16, fit: &dyn Fn(&Rect) -> bool) {
    let (last, fewest) = (u32::from(area.bottom), u32::from(fewest));
    let (mut bottom, mut more) = (u32::from(area.top) + fewest, u32::from(P::MAX_SIDE));
    loop {
        let extra = if more < fewest { 0 } else { more };
        area.bottom = last.min(bottom + extra) as u16;
        if extra == 0 {
            return;
        }
        if fit(area) {
            bottom += more;
        }
        more /= 2;
    }
}

/// The columns of `band` in which it touches the largest circle in the middle of `picture`.
fn on_disc(picture: &Rect, band: &Rect) -> Rect {
    // In half pixels, where the centre is a whole number.
    let (width, height) = (u32::from(picture.right), u32::from(picture.bottom));
    let from_center = height.max(2 * u32::from(band.top)).min(2 * u32::from(band.bottom)).abs_diff(height);
    let Some(square @ 1..) = width.min(height).pow(2).checked_sub(from_center.pow(2)) else {
        return Rect::EMPTY;
    };
    let left = (width.saturating_sub((square - 1).isqrt() + 1) / 2) as u16;
    Rect { left, right: picture.right - left, ..*band }.intersection(band)
}
