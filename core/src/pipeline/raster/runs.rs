//! The depth test for triangles of any size: from spans to runs of visible pixels.

use bytemuck::Zeroable;

use super::{Gradients, Plane, ROWS_AT_ONCE, Span, Triangle};
use crate::Precision;
use crate::math::each;
use crate::math::hint::{keep_rolled, opaque};
use crate::math::wide::NARROW;
use crate::pipeline::shade::fused::large::Room;
use crate::pipeline::target::{Rows, Target};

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
    /// Kept from one batch of a triangle to the next.
    pub room: &'a mut Room,
}

/// Colours runs in a target's colour buffer.
pub(crate) type Shade<'a, 'c, P> = &'a mut dyn FnMut(&Gradients<'c, P>, &mut Runs<'_>, &mut [u16]);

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
    let (nearness, points) = (gradients.depth(), triangle.points());
    let outside = each!(|i| (points[i][0] >> P::SUBPIXEL_BITS) as u32 >= target.width as u32);
    let Rows { spans, narrowed, runs, room, .. } = &mut *target.rows;
    while !rows.is_empty() {
        let (first_row, count) = (rows.start, rows.len().min(ROWS_AT_ONCE));
        triangle.walk(first_row, &mut spans[..count]);
        // A band that is narrower than the picture tests less of each span than is interpolated.
        let mut tested = &spans[..count];
        if outside != [false; 3] {
            crop(&mut spans[..count], target.picture);
            tested = &spans[..count];
            if target.picture != [0, target.width] {
                *narrowed = *spans;
                crop(&mut narrowed[..count], [0, target.width]);
                tested = &narrowed[..count];
            }
        }
        let depths = target.depth.get_mut((first_row * target.width) as usize..).unwrap_or_default();
        test_depth(&nearness, first_row, tested, (depths, target.width), runs, &mut |list| {
            shade(&gradients, &mut Runs { list, first_row, spans, room }, target.color);
        });
        rows.start += count as i32;
    }
}

#[inline(never)]
fn crop(spans: &mut [Span], limits: [i32; 2]) {
    for span in spans {
        *span = [span[0].max(limits[0]), span[1].min(limits[1])];
        keep_rolled();
    }
}

/// Tests `spans` against `depths`, whose rows from `first_row` on are `stride` apart. Visible runs
/// gather in `runs`, and go to `flush` when it is full and at the end.
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
#[cfg_attr(target_pointer_width = "64", inline(always))]
fn test_depth<P: Precision>(
    nearness: &Plane<P>,
    first_row: i32,
    spans: &[Span],
    (depths, stride): (&mut [P::Depth], i32),
    runs: &mut [Run; 32],
    flush: &mut dyn FnMut(&[Run]),
) {
    #[inline(always)]
    fn stepped<P: Precision>(level: P::Level, step: P::Level) -> P::Level {
        let next = P::advance(level, step, 1);
        if P::FINE { next } else { P::to_level(opaque(P::from_level(next) as u32) as i32) }
    }
    let (step, mut found) = (nearness.dx, 0);
    for (row, &[start, end]) in spans.iter().enumerate() {
        // Working each row out afresh takes fewer registers than stepping from the one before.
        let row = opaque(row as u32) as i32;
        let (row_at, mut level) = (row * stride, nearness.at(start, first_row + row));
        let Some(mut rest) = depths.get_mut((row_at + start) as usize..(row_at + end) as usize) else {
            continue;
        };
        while !rest.is_empty() {
            let before = rest.len();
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
            if rest.len() != before {
                let column = |left: usize| (end - left as i32) as u16;
                runs[found % 32] = Run { row: row as u16, start: column(before), end: column(rest.len()) };
                found += 1;
                if found == runs.len() {
                    flush(runs);
                    found = 0;
                }
            }
            while rest.first().is_some_and(|&old| old > P::depth(level)) {
                (level, rest) = (stepped::<P>(level, step), &mut rest[1..]);
            }
        }
    }
    if let Some(list @ [_, ..]) = runs.get(..found) {
        flush(list);
    }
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
