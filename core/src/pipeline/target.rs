//! The buffers that one band is drawn into.

use super::Rect;
use super::bulk::{clear_rows, fill, fill_rgb888};
use crate::Precision;
use crate::math::each;
use crate::pixel::{Color, dither, from_565, to_565};

/// Colour and depth for `area`, each with at least one entry for each of its pixels. While drawing, (0, 0) is the
/// area's first pixel.
pub(crate) struct Target<'a, P: Precision> {
    /// RGB565 or, if `rgb888`, three bytes to a pixel.
    pub color: &'a mut [u16],
    /// Larger is nearer, and 0 is the background.
    pub depth: &'a mut [P::Depth],
    pub width: i32,
    pub height: i32,
    pub area: Rect,
    /// The first column of the whole picture, and the one after its last.
    pub picture_columns: [i32; 2],
    pub rgb888: bool,
    pub dither: Dither,
}

/// The dither's pattern, as it lies on a target.
#[derive(Clone, Copy)]
pub(crate) struct Dither {
    /// The thresholds of each fourth row from the target's first column on, as [`dither::thresholds`] gives them.
    rows: [u32; 4],
    /// The area's first column.
    left: i32,
}

impl Dither {
    /// For a target that covers `area`. If it is not `enabled`, every threshold rounds to nearest.
    pub fn new(area: &Rect, enabled: bool) -> Self {
        let row = |y: usize| dither::thresholds(area.left.into(), i32::from(area.top) + y as i32);
        Self {
            rows: if enabled { core::array::from_fn(row) } else { [dither::ROUND_ALL; 4] },
            left: area.left.into(),
        }
    }

    /// The thresholds from a pixel of the target on. Rotating them right by a byte steps along the row.
    #[inline(always)]
    pub fn thresholds(&self, column: i32, row: i32) -> u32 {
        self.rows[row as usize % 4].rotate_right((column as u32).wrapping_mul(8))
    }

    /// Those of a pixel and the next, in a pattern that repeats only the picture's first two columns.
    #[inline(always)]
    pub fn paired_thresholds(&self, column: i32, row: i32) -> [u32; 2] {
        let both = self.thresholds(-self.left, row);
        let [even, odd] = [both & 255, both >> 8 & 255];
        if (column + self.left) & 1 == 0 { [even, odd] } else { [odd, even] }
    }
}

impl<'a, P: Precision> Target<'a, P> {
    /// The caller has checked that the buffers are long enough. The rasterizer relies on that.
    #[inline(always)]
    pub fn new(
        color: &'a mut [u16],
        depth: &'a mut [P::Depth],
        area: Rect,
        picture_width: u16,
        (rgb888, dither): (bool, bool),
    ) -> Self {
        debug_assert!(color.len() >= area.pixels() && depth.len() >= area.pixels());
        let (left, width, height) = (i32::from(area.left), area.width().into(), area.height().into());
        let picture_columns = [-left, i32::from(picture_width) - left];
        Self {
            color,
            depth,
            width,
            height,
            area,
            picture_columns,
            rgb888,
            dither: Dither::new(&area, dither),
        }
    }

    /// Clears the depth of `part`, a rectangle of the picture.
    #[inline(never)]
    pub fn clear_depth(&mut self, part: &Rect) {
        let (part, stride) = (part.intersection(&self.area), self.width as usize);
        if part.is_empty() {
            return;
        }
        let first = usize::from(part.top - self.area.top) * stride + usize::from(part.left - self.area.left);
        let (width, rows) = (usize::from(part.width()), usize::from(part.height()));
        let Some(depths) = self.depth.get_mut(first..first + (rows - 1) * stride + width) else { return };
        let (halves, per_depth) = (bytemuck::must_cast_slice_mut(depths), size_of::<P::Depth>() / 2);
        // Leaving out the rest of each row pays only if that is long enough.
        if stride - width < 64 || stride % 2 == 1 {
            fill(halves, 0);
        } else {
            clear_rows(halves, width * per_depth, stride * per_depth);
        }
    }

    #[inline(never)]
    pub fn clear_color(&mut self, background: &Color) {
        match self.rgb888 {
            true => fill_rgb888(self.rgb888_pixels(), background.to_rgb888()),
            false => fill(self.color, background.to_rgb565()),
        }
    }

    /// The colour buffer of an RGB888 target.
    #[inline(always)]
    pub fn rgb888_pixels(&mut self) -> &mut [[u8; 3]] {
        bytemuck::must_cast_slice_mut::<u16, u8>(self.color).as_chunks_mut().0
    }

    /// The 8-bit levels of pixel number `at`.
    #[inline(always)]
    pub fn pixel(&mut self, at: usize) -> [u8; 3] {
        match self.rgb888 {
            true => self.rgb888_pixels().get(at).copied().unwrap_or_default(),
            false => from_565(self.color.get(at).copied().unwrap_or_default()),
        }
    }

    /// Sets pixel number `at` to these 8-bit levels. `threshold` is the dither's.
    #[inline(always)]
    pub fn set_pixel(&mut self, at: usize, levels: [u32; 3], threshold: u32) {
        if self.rgb888 {
            if let Some(pixel) = self.rgb888_pixels().get_mut(at) {
                *pixel = each!(|c| levels[c] as u8);
            }
        } else if let Some(pixel) = self.color.get_mut(at) {
            *pixel = to_565(levels, threshold);
        }
    }
}
