//! The buffers that one band is drawn into.
#![expect(unsafe_code, reason = "clearing takes twice as long without")]

use bytemuck::Zeroable;

use super::Rect;
use super::fog::Haze;
use super::raster::cover::Cover;
use super::raster::{ROWS_AT_ONCE, Run, Span};
use super::shade::fused::large::Room;
use super::shade::fused::small::Curve;
use crate::Precision;
use crate::math::compact::COMPACT;
use crate::math::each;
use crate::math::hint::{for_each_mut, keep_rolled, settled, vectorized};
use crate::math::wide::NARROW;
use crate::pixel::{Color, dither, to_565};

/// Where one triangle's rows are kept between passes.
#[derive(Zeroable)]
pub(crate) struct Rows {
    pub spans: [Span; ROWS_AT_ONCE],
    pub narrowed: [Span; ROWS_AT_ONCE],
    pub runs: [Run; 32],
    pub room: Room,
    pub cover: Cover,
    pub curve: Curve,
}

/// Colour and depth for `area`: each has at least one entry for each of its pixels. While drawing,
/// (0, 0) is the area's first pixel.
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
    pub rows: &'a mut Rows,
    /// While translucent layers are drawn: the fog on them, and 1 to leave out fronts or -1 for backs.
    pub haze: Option<&'a Haze>,
    pub skipped_side: i32,
}

impl<'a, P: Precision> Target<'a, P> {
    #[inline(always)]
    pub fn new(
        color: &'a mut [u16],
        depth: &'a mut [P::Depth],
        deep: bool,
        area: Rect,
        picture_width: u16,
        rows: &'a mut Rows,
    ) -> Self {
        let (left, width, height) = (i32::from(area.left), area.width().into(), area.height().into());
        Self {
            color,
            depth,
            deep,
            area,
            width,
            height,
            picture: [-left, i32::from(picture_width) - left],
            rows,
            haze: None,
            skipped_side: 0,
        }
    }

    /// Clears all of the depth, or only from the first of some rows of the picture to before the second.
    #[inline(always)]
    pub fn clear_depth(&mut self, rows: Option<[u16; 2]>) {
        let (mut depth, len) = (&mut *self.depth, self.area.pixels());
        if let Some(rows) = rows {
            let at = |row: u16| usize::from(row.saturating_sub(self.area.top)) * self.width as usize;
            depth = depth.get_mut(at(rows[0])..at(rows[1]).min(len)).unwrap_or_default();
        }
        fill(bytemuck::must_cast_slice_mut(depth), 0);
    }

    #[inline(never)]
    pub fn clear_color(&mut self, background: &Color) {
        let pixel = background.to_rgb888();
        if !self.deep {
            return fill(self.color, to_565(each!(|c| pixel[c].into()), dither::ROUND));
        }
        let mut rest = bytemuck::must_cast_slice_mut::<u16, u8>(self.color);
        if cfg!(target_pointer_width = "64") {
            rest = fill_deep(rest, pixel);
        }
        while let Some((first, later)) = rest.split_first_chunk_mut() {
            (*first, rest) = (pixel, later);
            keep_rolled();
        }
    }
}

vectorized! {
/// Fills most of `bytes` with a pixel, and returns the rest.
fn fill_deep(bytes: &mut [u8], pixel: [u8; 3]) -> &mut [u8] {
    // Sixty-four pixels are a whole number of the widest stores. If the compiler sees them, it stores bytes.
    let (blocks, rest) = bytes.as_chunks_mut::<192>();
    blocks.fill(core::hint::black_box(bytemuck::must_cast([pixel; 64])));
    rest
}
}

/// Sets pixel number `at` of a target's colour. `threshold` is the dither's.
#[inline(always)]
pub(crate) fn put(color: &mut [u16], deep: bool, at: usize, levels: [u32; 3], threshold: u32) {
    if deep {
        if let Some(pixel) = bytemuck::must_cast_slice_mut::<u16, u8>(color)
            .get_mut(3 * at..)
            .and_then(<[u8]>::first_chunk_mut)
        {
            *pixel = each!(|c| levels[c] as u8);
        }
    } else if let Some(pixel) = color.get_mut(at) {
        *pixel = to_565(levels, threshold);
    }
}

/// `slice.fill`, which on a microcontroller takes two to three times as long as this.
#[inline(never)]
fn fill(slice: &mut [u16], value: u16) {
    if cfg!(target_pointer_width = "64") {
        return slice.fill(value);
    } else if COMPACT {
        let (blocks, rest) = slice.as_chunks_mut::<8>();
        for_each_mut(blocks, |block| *block = each!(|_i in 0, 1, 2, 3, 4, 5, 6, 7| value));
        return for_each_mut(rest, |pixel| *pixel = value);
    }
    let (head, blocks, tail) = bytemuck::pod_align_to_mut::<u16, [[u32; 4]; 16]>(slice);
    for pixel in head.first_mut().into_iter().chain(tail) {
        *pixel = value;
        keep_rolled();
    }
    let word = u32::from(value) * 0x1_0001;
    let mut words = [word; 4];
    // Or it copies the word to four registers for every block.
    if NARROW {
        words = each!(|_i in 0, 1, 2, 3| settled(word as i32) as u32);
    }
    let mut at = blocks.as_mut_ptr().cast::<u32>();
    for _ in 0..blocks.len() {
        // SAFETY: sixteen times four words are a block.
        each!(|_i in 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15| at = unsafe { store_four(at, words) });
    }
}

/// Writes four words at `at`, and returns their end. Cortex-M0 is fastest with one instruction for
/// all four, and Cortex-M4 with one for each, but the compiler would pick neither.
#[inline(always)]
unsafe fn store_four(mut at: *mut u32, words: [u32; 4]) -> *mut u32 {
    // SAFETY: the caller vouches for the four words.
    unsafe {
        #[cfg(all(target_arch = "arm", not(target_has_atomic = "32")))]
        core::arch::asm!(
            "stmia {at}!, {{r0-r3}}",
            at = inout(reg) at, in("r0") words[0], in("r1") words[1], in("r2") words[2], in("r3") words[3],
            options(nostack, preserves_flags)
        );
        #[cfg(not(all(target_arch = "arm", not(target_has_atomic = "32"))))]
        each!(|i in 0, 1, 2, 3| {
            at.write_volatile(words[i]);
            at = at.add(1);
        });
    }
    at
}
