//! The buffers that one band is drawn into.

use core::hint::black_box;
use core::sync::atomic::{Ordering, compiler_fence};

use super::Rect;
use super::raster::{ROWS_AT_ONCE, Run, Span};
use crate::Precision;
use crate::math::wide::NARROW;
use crate::pixel::{Color, dither, to_565};

/// Colour and depth for `area`. While drawing, (0, 0) is the area's first pixel.
pub(crate) struct Target<'a, P: Precision> {
    /// RGB565, or bytes of RGB888 if `deep`.
    pub color: &'a mut [u16],
    /// Larger is nearer, and 0 is the background.
    pub depth: &'a mut [P::Depth],
    pub deep: bool,
    pub area: Rect,
    pub width: i32,
    pub height: i32,
    /// The first column of the whole picture, and the one after its last.
    pub picture: [i32; 2],
    pub spans: [Span; ROWS_AT_ONCE],
    pub runs: [Run; ROWS_AT_ONCE],
}

impl<'a, P: Precision> Target<'a, P> {
    #[inline(always)]
    pub fn new(
        color: &'a mut [u16],
        depth: &'a mut [P::Depth],
        deep: bool,
        area: Rect,
        picture_width: u16,
    ) -> Self {
        let left = i32::from(area.left);
        Self {
            color,
            depth,
            deep,
            area,
            width: area.width().into(),
            height: area.height().into(),
            picture: [-left, i32::from(picture_width) - left],
            spans: [[0; 2]; ROWS_AT_ONCE],
            runs: [Run::default(); ROWS_AT_ONCE],
        }
    }

    pub fn clear(&mut self, background: Color) {
        fill(bytemuck::cast_slice_mut(self.depth), 0);
        let pixel = background.to_rgb888();
        if self.deep {
            // Sixteen pixels are a whole number of the widest stores.
            let pattern: [u8; 48] = bytemuck::must_cast([pixel; 16]);
            let (blocks, rest) = bytemuck::must_cast_slice_mut::<u16, u8>(self.color).as_chunks_mut();
            blocks.fill(pattern);
            rest.iter_mut().zip(&pattern).for_each(|(byte, value)| *byte = *value);
        } else {
            fill(self.color, to_565(pixel.map(u32::from), dither::ROUND));
        }
    }
}

/// Sets pixel number `at` of a target's colour. `threshold` is the dither's.
#[inline(always)]
pub(crate) fn put(color: &mut [u16], deep: bool, at: usize, levels: [u32; 3], threshold: u32) {
    if deep {
        if let Some(pixel) = bytemuck::must_cast_slice_mut::<u16, u8>(color).as_chunks_mut().0.get_mut(at) {
            *pixel = [levels[0] as u8, levels[1] as u8, levels[2] as u8];
        }
    } else if let Some(pixel) = color.get_mut(at) {
        *pixel = to_565(levels, threshold);
    }
}

/// `slice.fill`, which on a microcontroller takes up to three times as long as this.
#[inline(never)]
fn fill(slice: &mut [u16], value: u16) {
    if cfg!(target_pointer_width = "64") {
        return slice.fill(value);
    }
    let (head, blocks, tail) = bytemuck::pod_align_to_mut::<u16, [u32; 32]>(slice);
    for pixel in head.iter_mut().chain(tail) {
        *pixel = black_box(value);
    }
    // Cortex-M0 is fastest storing several registers at once, and Cortex-M4 one at a time.
    let words = black_box([u32::from(value) * 0x1_0001; 4]);
    for block in blocks {
        for four in block.as_chunks_mut::<4>().0 {
            for (word, value) in four.iter_mut().zip(words) {
                *word = value;
                if !NARROW {
                    compiler_fence(Ordering::SeqCst);
                }
            }
        }
    }
}
