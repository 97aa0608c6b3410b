//! The caller's loop over a frame's bands.

use super::{Band, Plan, Rect, Workspace};
use crate::error::Buffer;
use crate::math::hint::opaque;
use crate::{Error, Precision};

/// A frame whose bands the caller pulls, from the top down. [`Renderer`](super::Renderer) has an example.
pub struct Frame<'a, P: Precision> {
    pub(super) plan: Plan<'a, P>,
    workspace: &'a mut Workspace<P>,
    pub(crate) remaining: Rect,
    /// Narrows a band. Only a program that asks for that links it.
    trim: Option<fn(&Self, &mut Rect)>,
}

impl<'a, P: Precision> Frame<'a, P> {
    #[inline(always)]
    pub(super) fn new(plan: Plan<'a, P>, workspace: &'a mut Workspace<P>) -> Self {
        Self { remaining: plan.area(), plan, workspace, trim: None }
    }

    /// What was settled for this frame.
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
        self.trim = Some(|frame, band| *band = frame.fitted(&on_disc(&frame.plan.area(), band)));
    }

    fn fitted(&self, area: &Rect) -> Rect {
        let (picture, cell) = (self.plan.area(), self.plan.renderer.format.cell());
        let area = area.intersection(&picture);
        if area.is_empty() { Rect::EMPTY } else { area.aligned(cell).intersection(&picture) }
    }

    /// The most rows of `remaining` that buffers of these lengths hold, in multiples of `fewest`, which is a
    /// power of two. If they hold none it is `fewest` rows, so that drawing them names the buffer.
    fn first_rows(&self, remaining: &Rect, color_len: usize, depth_len: usize, fewest: u16) -> Rect {
        let (mut taller, mut bottom, mut more) = (*remaining, remaining.top + fewest, P::MAX_SIDE);
        while more >= fewest {
            taller.bottom = remaining.bottom.min(bottom + more);
            let (colors, depths) = (self.plan.renderer.code.buffer_lens)(&self.plan, &taller);
            if colors <= color_len && depths <= depth_len {
                bottom = taller.bottom;
            }
            more = opaque((more / 2).into()) as u16;
        }
        Rect { bottom: remaining.bottom.min(bottom), ..*remaining }
    }

    /// Draws as many of the remaining rows as the buffers hold. `None` once all are drawn.
    ///
    /// # Errors
    /// A buffer cannot hold one row, or one page of [`Format::MonoPages`](crate::pixel::Format::MonoPages).
    pub fn next_band<'b>(
        &mut self,
        color: &'b mut [u16],
        depth: &mut [P::Depth],
    ) -> Result<Option<Band<'b>>, Error> {
        while !self.remaining.is_empty() {
            let page = self.plan.renderer.format.cell().1;
            let mut area = self.first_rows(&self.remaining, color.len(), depth.len(), page);
            let next = area.bottom;
            if let Some(trim) = self.trim {
                trim(self, &mut area);
            }
            if !area.is_empty() {
                let band = self.plan.draw(area, self.workspace, color, depth)?;
                self.remaining.top = next;
                return Ok(Some(band));
            }
            self.remaining.top = next;
        }
        Ok(None)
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
        }
        // Each band must start on a whole entry of `color`.
        let fewest = if format.is_deep() && whole.width() % 2 == 1 { 2 } else { format.cell().1 };
        let mut remaining = whole;
        while !remaining.is_empty() {
            let done = Rect { bottom: remaining.top, ..whole };
            let rest = color.get_mut(format.drawn_len(done.pixels())..).unwrap_or_default();
            let area = self.first_rows(&remaining, rest.len(), depth.len(), fewest);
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
