//! Fills, moves, changes and scans long runs of colour or depth, several words at a time.
#![expect(unsafe_code, reason = "clearing takes twice as long without")]

use core::ops::Range;

use crate::math::wide::THUMB1;
use crate::math::{DESKTOP, each, hint};

#[inline(always)]
pub(crate) fn fill_rgb888(pixels: &mut [[u8; 3]], pixel: [u8; 3]) {
    if DESKTOP {
        fill_rgb888_blocks(pixels, pixel)
    } else {
        hint::for_each_mut(pixels, |place| *place = pixel)
    }
}

crate::math::simd::vectorized! {
fn fill_rgb888_blocks(pixels: &mut [[u8; 3]], pixel: [u8; 3]) {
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
    let mut done = 0;
    if slice.len() >= 256 {
        let (head, blocks, _) = bytemuck::pod_align_to_mut::<u16, [[u32; 64]; 2]>(slice);
        head.first_mut().into_iter().for_each(|entry| *entry = value);
        done = head.len().min(1) + 256 * blocks.len();
        let four = four_words(value);
        hint::for_each_mut(blocks, |[first, second]| {
            fill_block(first, four);
            fill_block(second, four);
        });
    }
    fill_pattern(slice.get_mut(done..).unwrap_or_default(), [value; 4]);
}

/// Zeroes at least the first `width` of every `stride` entries, which is even and at least 64 more. The last row has only `width`.
#[inline(never)]
pub(crate) fn clear_rows(entries: &mut [u16], width: usize, stride: usize) {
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

/// Four words full of `value`.
#[inline(always)]
fn four_words(value: u16) -> [u32; 4] {
    each!(|_i in 0, 1, 2, 3| own_register(u32::from(value) * 0x1_0001))
}

/// Cortex-M0 needs a register for each word that it stores at once.
#[inline(always)]
fn own_register(word: u32) -> u32 {
    if THUMB1 { hint::barrier(word) } else { word }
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
    if DESKTOP {
        let (fours, rest) = pixels.as_chunks_mut::<4>();
        fours.fill(pattern);
        return rest.iter_mut().zip(pattern).for_each(|(pixel, color)| *pixel = color);
    }
    fill_words(pixels, bytemuck::must_cast(pattern));
}

/// [`fill_pattern`] by aligned words. Each bit of the length takes one step, and then a loop takes the rest.
#[inline(always)]
fn fill_words(pixels: &mut [u16], [mut a, mut b]: [u32; 2]) {
    let Range { mut start, end } = pixels.as_mut_ptr_range();
    // SAFETY: the steps add up to the length, and words start where `start` is aligned.
    unsafe {
        if start.addr() & 2 != 0 && start != end {
            start.write(a as u16);
            (start, a, b) = (start.add(1), a >> 16 | b << 16, b >> 16 | a << 16);
        }
        let (bytes, mut at) = (end.addr() - start.addr(), start.cast::<u32>());
        if bytes & 4 != 0 {
            at.write(a);
            (at, a, b) = (at.add(1), b, a);
        }
        if bytes & 2 != 0 {
            end.sub(1).write(a as u16);
        }
        if bytes & 8 != 0 {
            at.cast::<[u32; 2]>().write([a, b]);
            at = at.add(2);
        }
        let (last, four) = (at.byte_add(bytes & !15), [a, b, own_register(a), own_register(b)]);
        if bytes & 16 != 0 {
            at = store_four(at, four);
        }
        while at != last {
            at = hint::barrier(store_four(store_four(at, four), four));
        }
    }
}

/// Copies the first `count` entries to the end or, unless it goes `TO_END`, the last ones to the start. On a Cortex-M,
/// `copy_within` takes three times as long.
#[inline(never)]
pub(crate) fn shift<const TO_END: bool>(entries: &mut [u16], count: usize) {
    /// Takes one `T` at a time, from the end that no copy has reached.
    #[inline(always)]
    fn by<const TO_END: bool, T: Copy, const N: usize>(items: &mut [T], count: usize) {
        let (Some(gap @ 1..), Range { start, end }) =
            (items.len().checked_sub(count), items.as_mut_ptr_range())
        else {
            return;
        };
        let (mut from, mut to) =
            if TO_END { (end.wrapping_sub(gap), end) } else { (start.wrapping_add(gap), start) };
        macro_rules! copy {
            ($type:ty) => {
                // SAFETY: the copies add up to `count`, which is left on that side of both places.
                unsafe {
                    let (source, place) = (from.cast::<$type>(), to.cast::<$type>());
                    place.sub(TO_END.into()).write(source.sub(TO_END.into()).read());
                    let step = if TO_END { -1 } else { 1 };
                    (from, to) =
                        (hint::barrier(source.offset(step)).cast(), hint::barrier(place.offset(step)).cast());
                }
            };
        }
        for _ in 0..count % (2 * N) {
            hint::keep_rolled();
            copy!(T);
        }
        while from != if TO_END { start } else { end } {
            copy!([T; N]);
            copy!([T; N]);
        }
    }
    match bytemuck::try_cast_slice_mut::<u16, u32>(entries) {
        Ok(words) if count.is_multiple_of(2) => by::<TO_END, u32, 4>(words, count / 2),
        _ => by::<TO_END, u16, 1>(entries, count),
    }
}

/// Applies `change` to each word of `pixels`. Of a word at either end, it may keep only half.
#[inline(never)]
pub(crate) fn map_pairs(pixels: &mut [u16], &change: &(impl Fn(u32) -> u32 + Copy)) {
    let Range { mut start, mut end } = pixels.as_mut_ptr_range();
    // SAFETY: the steps add up to the length, and words start where `start` is aligned.
    unsafe {
        if start.addr() & 2 != 0 && start != end {
            *start = (change(u32::from(*start) << 16) >> 16) as u16;
            start = start.add(1);
        }
        let (bytes, mut at) = (end.addr() - start.addr(), start.cast::<u32>());
        if bytes & 2 != 0 {
            end = end.sub(1);
            *end = change((*end).into()) as u16;
        }
        let change_next = |at: *mut u32| {
            *at = change(*at);
            hint::barrier(at.add(1))
        };
        if bytes & 4 != 0 {
            at = change_next(at);
        }
        while at != end.cast() {
            at = change_next(change_next(at));
        }
    }
}

/// How many of the first `depths` are surely zero. It takes eight at a time, so it may stop short.
#[inline(never)]
pub(crate) fn count_clear(depths: &[u16]) -> usize {
    count_blocks(depths, |[a, b, c, d]| a | b | c | d == 0)
}

/// The same for those in a window whose size is a power of two: their difference from `least` has no bit of `outside`.
/// Both are words of two 16-bit depths, or of one wide one. A depth below the window borrows from its neighbour, but
/// then has such bits itself.
#[inline(never)]
pub(crate) fn count_within(depths: &[u16], least: u32, outside: u32) -> usize {
    count_blocks(depths, |block| {
        block.iter().fold(0, |any, word| any | word.wrapping_sub(least)) & outside == 0
    })
}

#[inline(always)]
fn count_blocks(depths: &[u16], holds: impl Fn([u32; 4]) -> bool) -> usize {
    let Range { start, end } = depths.as_ptr_range();
    let mut at = start.cast::<[u32; 4]>();
    if start.addr() & 2 != 0 {
        if !depths.first().is_some_and(|&first| holds([u32::from(first) * 0x1_0001; 4])) {
            return 0;
        }
        at = at.wrapping_byte_add(2);
    }
    let last = at.wrapping_byte_add((end.addr() - at.addr()) & !15);
    while at != last {
        // SAFETY: `at` is aligned, and a whole block is left.
        let block = unsafe { at.read() };
        at = hint::barrier(at.wrapping_add(1));
        if !holds(block) {
            at = at.wrapping_sub(1);
            break;
        }
    }
    (at.addr() - start.addr()) / 2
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
    fn a_pattern_fills_just_its_pixels_at_any_alignment() {
        for (start, len) in (0..2).flat_map(|start| (0..70).map(move |len| (start, len))) {
            let mut words = [0; 40];
            let all: &mut [u16] = bytemuck::must_cast_slice_mut::<u32, u16>(&mut words);
            fill_words(&mut all[start..][..len], bytemuck::must_cast([1u16, 2, 3, 4]));
            let expected =
                |at: usize| if (start..start + len).contains(&at) { (at - start) % 4 + 1 } else { 0 };
            assert!(
                all.iter().enumerate().all(|(at, &pixel)| usize::from(pixel) == expected(at)),
                "{start} {len}"
            );
        }
    }

    #[test]
    fn mapping_changes_just_its_pixels_by_their_half_of_a_word() {
        for (start, len) in (0..2).flat_map(|start| (0..20).map(move |len| (start, len))) {
            let mut words = [0; 12];
            let all: &mut [u16] = bytemuck::must_cast_slice_mut::<u32, u16>(&mut words);
            map_pairs(&mut all[start..][..len], &|pair| pair + 0x2_0001);
            let expected = |at: usize| if (start..start + len).contains(&at) { at % 2 + 1 } else { 0 };
            assert!(
                all.iter().enumerate().all(|(at, &pixel)| usize::from(pixel) == expected(at)),
                "{start} {len}"
            );
        }
    }

    #[test]
    fn a_shift_is_a_copy_within() {
        for (start, count, gap) in
            (0..2).flat_map(|a| (0..40).flat_map(move |b| (0..12).map(move |c| (a, b, c))))
        {
            let numbered: [u32; 32] = core::array::from_fn(|at| 0x2_0002 * at as u32 + 1);
            let mut all = [numbered; 4];
            let [up, expected_up, down, expected_down] = all
                .each_mut()
                .map(|words| &mut bytemuck::must_cast_slice_mut::<u32, u16>(words)[start..][..count + gap]);
            shift::<true>(up, count);
            expected_up.copy_within(..count, gap);
            shift::<false>(down, count);
            expected_down.copy_within(gap.., 0);
            assert!(all[0] == all[1] && all[2] == all[3], "{start} {count} {gap}");
        }
    }

    #[test]
    fn counting_stops_within_a_block_before_the_first_depth_outside() {
        for (start, first_outside, depth) in
            (0..2).flat_map(|a| (0..40).flat_map(move |b| [99, 116].map(move |c| (a, b, c))))
        {
            let mut words = [100 << 16 | 115; 24];
            let depths = &mut bytemuck::must_cast_slice_mut::<u32, u16>(&mut words)[start..];
            depths[first_outside] = depth;
            let count = count_within(depths, 100 * 0x1_0001, !(15 * 0x1_0001));
            assert!((count..count + 8).contains(&first_outside), "{start} {first_outside} {count}");
        }
    }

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
