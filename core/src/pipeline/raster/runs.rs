//! The depth test for triangles of any size: from spans to runs of visible pixels.

use bytemuck::Zeroable;

use super::{Gradients, Plane, ROWS_AT_ONCE, Span, Triangle};
use crate::Precision;
use crate::math::each;
use crate::math::hint::{keep_rolled, opaque};
use crate::math::wide::NARROW;
use crate::pipeline::target::Target;

/// Neighbouring pixels of one row where a triangle is nearest.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Run {
    /// Counted from [`Runs::first_row`].
    pub row: u16,
    pub start: u16,
    pub end: u16,
}

/// Some of a triangle's runs.
pub(crate) struct Runs<'a> {
    pub list: &'a [Run],
    pub first_row: i32,
    /// All that the triangle covers of each row of the picture. Interpolation is anchored to it, so
    /// that neither the band's sides nor what lies in front changes a pixel.
    pub spans: &'a [Span; ROWS_AT_ONCE],
}

/// Colours runs in a target's colour buffer.
pub(crate) type Shade<'a, 'c, P> = &'a mut dyn FnMut(&Gradients<'c, P>, &Runs<'_>, &mut [u16]);

/// Tests and writes the triangle's depth, and hands its visible pixels to `shade` in batches.
#[inline(never)]
pub(crate) fn visible_runs<'c, P: Precision>(
    triangle: &Triangle<'c, P>,
    target: &mut Target<'_, P>,
    shade: Shade<'_, 'c, P>,
) {
    let mut rows = triangle.rows(target.height);
    if rows.is_empty() {
        return;
    }
    let gradients = Gradients::new(triangle, triangle.area());
    let (nearness, ends) = (gradients.depth(), triangle.points().map(|point| point[0] >> P::SUBPIXEL_BITS));
    let leaves_picture = ends.iter().any(|end| !(target.picture[0]..target.picture[1]).contains(end));
    while !rows.is_empty() {
        let (first_row, count) = (rows.start, rows.len().min(ROWS_AT_ONCE));
        triangle.walk_long(first_row, [0; 2], &mut target.rows.spans[..count]);
        if leaves_picture {
            crop(&mut target.rows.spans[..count], target.picture, 0);
        }
        let mut next = Run::zeroed();
        while usize::from(next.row) < count {
            let found = test_depth(&nearness, target, first_row, count, &mut next);
            if let Some(list @ [_, ..]) = target.rows.runs.get(..found) {
                shade(&gradients, &Runs { list, first_row, spans: &target.rows.spans }, target.color);
            }
        }
        rows.start += count as i32;
    }
}

/// Holds the first span within `limits`, and each next one within limits that are `stride` more.
#[inline(never)]
pub(crate) fn crop(spans: &mut [Span], mut limits: [i32; 2], stride: i32) {
    for span in spans {
        *span = [span[0].max(limits[0]), span[1].min(limits[1])];
        limits = [limits[0] + stride, limits[1] + stride];
        keep_rolled();
    }
}

/// Tests the first `count` of the target's spans, from the row and start of `next` on, until the
/// target's list of runs is full. Returns the list's length, and leaves `next` where it stopped.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
#[cfg_attr(target_pointer_width = "64", inline(always))]
fn test_depth<P: Precision>(
    nearness: &Plane<P>,
    target: &mut Target<'_, P>,
    first_row: i32,
    count: usize,
    next: &mut Run,
) -> usize {
    let (mut row, mut from, mut found) = (usize::from(next.row), i32::from(next.start), 0);
    while row < count
        && let Some(run) = target.rows.runs.get_mut(found)
    {
        let [left, right] = target.rows.spans[row % ROWS_AT_ONCE];
        let (start, end, y) = (left.max(from), right.min(target.width), first_row + row as i32);
        let row_at = y * target.width;
        let depths =
            target.depth.get_mut((row_at + start) as usize..(row_at + end) as usize).unwrap_or_default();
        let [with_run, after_run] = next_run::<P>(depths, nearness.at(start, y), nearness.dx);
        from = end - after_run as i32;
        *run = Run { row: row as u16, start: (end - with_run as i32) as u16, end: from as u16 };
        found += usize::from(with_run != 0);
        if after_run == 0 {
            (row, from) = (row + 1, 0);
        }
    }
    (next.row, next.start) = (row as u16, from as u16);
    found
}

/// Skips hidden pixels, then writes the depth of visible ones. Returns how many were left before
/// and after the visible ones.
#[inline(always)]
fn next_run<P: Precision>(mut rest: &mut [P::Depth], mut level: P::Level, step: P::Level) -> [usize; 2] {
    #[inline(always)]
    fn stepped<P: Precision>(level: P::Level, step: P::Level) -> P::Level {
        let next = P::advance(level, step, 1);
        if P::FINE { next } else { P::to_level(opaque(P::from_level(next) as u32) as i32) }
    }
    while rest.first().is_some_and(|&old| old > P::depth(level)) {
        (level, rest) = (stepped::<P>(level, step), &mut rest[1..]);
    }
    let with_run = rest.len();
    // Most pixels are the first to be drawn at their place, and four of those take one test.
    while let Some(four) = rest.first_chunk_mut().filter(|four| all_clear::<P>(four)) {
        let depths = each!(|_i in 0, 1, 2, 3| {
            let depth = P::depth(level);
            level = stepped::<P>(level, step);
            depth
        });
        store::<P>(four, depths);
        rest = &mut rest[4..];
    }
    while let Some(old) = rest.first_mut().filter(|old| **old <= P::depth(level)) {
        *old = P::depth(level);
        (level, rest) = (stepped::<P>(level, step), &mut rest[1..]);
    }
    [with_run, rest.len()]
}

/// Where unaligned words can be read and written, four 16-bit depths are two of them.
#[inline(always)]
fn as_words<P: Precision>(four: &mut [P::Depth; 4]) -> Option<&mut [[u8; 4]; 2]> {
    bytemuck::try_cast_mut(four).ok().filter(|_| !NARROW)
}

#[inline(always)]
fn all_clear<P: Precision>(four: &[P::Depth; 4]) -> bool {
    match as_words::<P>(&mut { *four }) {
        Some(&mut [first, second]) => u32::from_le_bytes(first) | u32::from_le_bytes(second) == 0,
        None => four[0].into() | four[1].into() | four[2].into() | four[3].into() == 0,
    }
}

#[inline(always)]
fn store<P: Precision>(four: &mut [P::Depth; 4], depths: [P::Depth; 4]) {
    match as_words::<P>(four) {
        Some(words) => {
            *words =
                each!(|i in 0, 1| opaque(depths[2 * i].into() | depths[2 * i + 1].into() << 16).to_le_bytes())
        }
        None => _ = each!(|i in 0, 1, 2, 3| four[i] = depths[i]),
    }
}
