//! The buffers that one band is drawn into.
#![expect(unsafe_code, reason = "clearing takes twice as long without")]

use super::Rect;
use crate::Precision;
use crate::math::wide::THUMB1;
use crate::math::{DESKTOP, each, hint};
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

    pub fn is_enabled(&self) -> bool {
        self.rows[0] != dither::ROUND_ALL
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
        let pixel = background.to_rgb888();
        if !self.rgb888 {
            fill(self.color, background.to_rgb565());
        } else if DESKTOP {
            fill_rgb888(self.rgb888_pixels(), pixel);
        } else {
            hint::for_each_mut(self.rgb888_pixels(), |place| *place = pixel);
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

crate::math::simd::vectorized! {
fn fill_rgb888(pixels: &mut [[u8; 3]], pixel: [u8; 3]) {
    // Sixty-four pixels are a whole number of the widest stores. If the compiler sees them, it stores bytes.
    let (blocks, rest) = pixels.as_chunks_mut::<64>();
    blocks.fill(core::hint::black_box([pixel; 64]));
    rest.fill(pixel);
}
}

/// `slice.fill`, which on a microcontroller takes two to three times as long as this.
#[inline(never)]
pub(crate) fn fill(slice: &mut [u16], value: u16) {
    if DESKTOP {
        return slice.fill(value);
    }
    let (head, words, tail) = bytemuck::pod_align_to_mut::<u16, u32>(slice);
    head.first_mut().into_iter().chain(tail.first_mut()).for_each(|pixel| *pixel = value);
    let four = four_words(value);
    let (blocks, rest) = words.as_chunks_mut::<64>();
    blocks.iter_mut().for_each(|block| fill_block(block, four));
    let (fours, rest) = rest.as_chunks_mut::<4>();
    hint::for_each_mut(fours, |place| *place = four);
    hint::for_each_mut(rest, |place| *place = four[0]);
}

/// Zeroes at least the first `width` of every `stride` entries, which is even and at least 64 more. The last row has only `width`.
#[inline(never)]
fn clear_rows(entries: &mut [u16], width: usize, stride: usize) {
    let last = entries.len().saturating_sub(width);
    fill(entries.get_mut(last..).unwrap_or_default(), 0);
    // A row may start in the middle of a word. The word before it is then the last of the row above.
    let (head, words, _) = bytemuck::pod_align_to_mut::<u16, u32>(entries);
    head.first_mut().into_iter().for_each(|entry| *entry = 0);
    let (mut column, end, stride) = (0, width.div_ceil(2), stride / 2);
    if !head.is_empty() {
        clear_column::<1>(words, stride.wrapping_sub(1), stride);
    }
    while column < end {
        column += match column + 24 < end {
            true => clear_column::<32>(words, column, stride),
            false => clear_column::<8>(words, column, stride),
        };
    }
}

/// Zeroes `N` words from `first` on, in each whole row of `stride`. Returns `N`.
#[inline(always)]
fn clear_column<const N: usize>(words: &mut [u32], first: usize, stride: usize) -> usize {
    let four = four_words(0);
    for row in words.chunks_exact_mut(stride.max(1)) {
        let Some(block) = row.get_mut(first..).and_then(<[u32]>::first_chunk_mut::<N>) else { break };
        fill_block(block, four);
        hint::keep_rolled();
    }
    N
}

/// Four words full of `value`. Cortex-M0 needs a register for each.
#[inline(always)]
fn four_words(value: u16) -> [u32; 4] {
    let word = u32::from(value) * 0x1_0001;
    each!(|_i in 0, 1, 2, 3| if THUMB1 { hint::barrier(word) } else { word })
}

/// Fills up to 64 words, with no loop.
#[inline(always)]
fn fill_block<const N: usize>(block: &mut [u32; N], four: [u32; 4]) {
    let at = &mut block.as_mut_ptr();
    each!(|i in 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15| if i < N / 4 {
        // SAFETY: these four words are in the block.
        *at = unsafe { store_four(*at, four) };
    });
    block[N / 4 * 4..].fill(four[0]);
}

/// Fills `pixels` with a `pattern` that repeats.
#[inline(never)]
pub(crate) fn fill_pattern(pixels: &mut [u16], pattern: [u16; 4]) {
    let (head, words, tail) = bytemuck::pod_align_to_mut::<u16, u32>(pixels);
    let mut pair: [u32; 2] = bytemuck::must_cast(pattern);
    if let Some(first) = head.first_mut() {
        (*first, pair) = (pattern[0], bytemuck::must_cast([pattern[1], pattern[2], pattern[3], pattern[0]]));
    }
    let last = pair[words.len() % 2];
    let (blocks, rest) = words.as_chunks_mut::<4>();
    hint::for_each_mut(blocks, |block| fill_block(block, [pair[0], pair[1], pair[0], pair[1]]));
    each!(|i| rest.get_mut(i).map(|word| *word = pair[i % 2]));
    tail.first_mut().into_iter().for_each(|pixel| *pixel = last as u16);
}

/// Writes four words at `at`, and returns their end. Cortex-M0 is fastest with one instruction for all four, and
/// Cortex-M4 with one for each, but the compiler would pick neither.
///
/// # Safety
/// The four words must be valid to write.
#[inline(always)]
unsafe fn store_four(mut at: *mut u32, words: [u32; 4]) -> *mut u32 {
    // SAFETY: the caller guarantees that the four words are valid to write.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clearing_rows_reaches_every_entry_at_any_alignment() {
        for (start, width, rows) in
            (0..2).flat_map(|a| (1..140).flat_map(move |b| (1..4).map(move |c| (a, b, c))))
        {
            let (stride, mut words) = ((width + 65) & !1, [u32::MAX; 320]);
            let entries: &mut [u16] = bytemuck::must_cast_slice_mut(&mut words);
            let entries = &mut entries[start..][..(rows - 1) * stride + width];
            clear_rows(entries, width, stride);
            assert!(
                entries.chunks(stride).all(|row| row[..width].iter().all(|&entry| entry == 0)),
                "{start} {width} {rows}"
            );
        }
    }
}
