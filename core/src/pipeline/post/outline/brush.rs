//! Paints the pixels of an outline.

use crate::pixel::{dither, to_565};
use crate::scene::Outline;

/// The pixels of a square whose centres lie in its circle.
pub(super) struct Brush<'a> {
    color: &'a mut [u16],
    rgb888: bool,
    stride: usize,
    width: usize,
    levels: [u8; 3],
    packed: u16,
}

impl<'a> Brush<'a> {
    #[inline(never)]
    pub fn new(outline: &Outline, color: &'a mut [u16], rgb888: bool, stride: usize) -> Self {
        let levels = outline.color.to_rgb888();
        let packed = to_565(levels.map(u32::from), dither::ROUND);
        Self { color, rgb888, stride, width: outline.width.into(), levels, packed }
    }

    #[inline(always)]
    pub fn stamp(&mut self, x: usize, y: usize) {
        match self.color.get_mut(y * self.stride + x) {
            Some(pixel) if self.width == 1 && !self.rgb888 => *pixel = self.packed,
            _ => self.stamp_any(x, y),
        }
    }

    #[inline(never)]
    fn stamp_any(&mut self, x: usize, y: usize) {
        let (width, back) = (self.width, self.width / 2);
        let from_middle = |step: usize| (2 * step + 1).abs_diff(width).pow(2);
        for down in back.saturating_sub(y)..width {
            let mut inset = 0;
            while width > 3 && inset < back && from_middle(inset) + from_middle(down) > width * width {
                inset += 1;
            }
            let row = (y + down - back) * self.stride;
            let columns = (x + inset).saturating_sub(back)..(x + width - inset - back).min(self.stride);
            let pixels = row + columns.start..row + columns.end;
            if self.rgb888 {
                let all = bytemuck::must_cast_slice_mut::<u16, u8>(self.color).as_chunks_mut().0;
                paint(all.get_mut(pixels), self.levels);
            } else {
                paint(self.color.get_mut(pixels), self.packed);
            }
        }
    }
}

#[inline(always)]
fn paint<T: Copy>(pixels: Option<&mut [T]>, ink: T) {
    for pixel in pixels.unwrap_or_default() {
        *pixel = ink;
    }
}
