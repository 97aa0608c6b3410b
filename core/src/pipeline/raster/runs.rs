//! The depth test for triangles of any size: from spans to runs of visible pixels.

use super::{Gradients, LongEdge, Plane, ROWS_AT_ONCE, Span, Triangle, depth_bias, keep_rolled};
use crate::Precision;
use crate::math::each;
use crate::math::wide::NARROW;
use crate::pipeline::target::Target;

/// Neighbouring pixels of one row where a triangle is nearest.
#[derive(Clone, Copy, Default)]
pub(crate) struct Run {
    pub row: i16,
    pub columns: Span,
    /// All that the triangle covers of this row of the picture. Interpolation is anchored to it, so
    /// that neither the band's sides nor what lies in front changes a pixel.
    pub span: Span,
}

/// Colours runs in a target's colour buffer.
pub(crate) type Shade<'a, 'c, P> = &'a mut dyn FnMut(&Gradients<'c, P>, &[Run], &mut [u16]);

/// Tests and writes the triangle's depth, and hands its visible pixels to `shade` in batches.
#[inline(never)]
pub(crate) fn visible_runs<'c, P: Precision>(
    triangle: &Triangle<'c, P>,
    target: &mut Target<'_, P>,
    shade: Shade<'_, 'c, P>,
) {
    let (rows, area) = (triangle.rows(target.height), triangle.area());
    if rows.is_empty() {
        return;
    }
    let gradients = Gradients::new(triangle, area);
    let nearness = gradients.plane(&each(|i| gradients.corners[i].z + depth_bias::<P>()));
    let mut found = 0;
    for first in rows.clone().step_by(ROWS_AT_ONCE) {
        let count = ((rows.end - first) as usize).min(ROWS_AT_ONCE);
        walk(triangle, area > 0, first, &mut target.spans[..count]);
        let mut place = Place { index: 0, column: i32::MIN };
        loop {
            found = test_depth(&nearness, target, first, count, &mut place, found);
            if found < ROWS_AT_ONCE {
                break;
            }
            shade(&gradients, &target.runs, target.color);
            found = 0;
        }
    }
    if let Some(runs @ [_, ..]) = target.runs.get(..found) {
        shade(&gradients, runs, target.color);
    }
}

#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn walk<P: Precision>(triangle: &Triangle<'_, P>, bends_right: bool, first: i32, spans: &mut [Span]) {
    triangle.walk(LongEdge::new::<P>, bends_right, first, spans);
}

/// Where the depth test goes on, once the full list of runs has been shaded.
struct Place {
    index: usize,
    column: i32,
}

/// Tests the first `count` of the target's spans until its list of runs, which has `found`, is
/// full. Returns the list's new length.
#[inline(never)]
fn test_depth<P: Precision>(
    nearness: &Plane<P>,
    target: &mut Target<'_, P>,
    first_row: i32,
    count: usize,
    place: &mut Place,
    mut found: usize,
) -> usize {
    let mut from = place.column.max(0);
    for index in place.index..count.min(ROWS_AT_ONCE) {
        let ([left, right], row) = (target.spans[index], first_row + index as i32);
        let (mut column, end) = (i32::from(left).max(from), i32::from(right).min(target.width));
        from = 0;
        while column < end {
            let Some(run) = target.runs.get_mut(found) else {
                *place = Place { index, column };
                return found;
            };
            let start = (row * target.width + column) as usize;
            let Some(depths) = target.depth.get_mut(start..start + (end - column) as usize) else { break };
            let [hidden, visible] = next_run::<P>(depths, nearness.at(column, row), nearness.dx);
            let first = column + hidden as i32;
            column = first + visible as i32;
            if visible > 0 {
                let span = [
                    i32::from(left).max(target.picture[0]) as i16,
                    i32::from(right).min(target.picture[1]) as i16,
                ];
                *run = Run { row: row as i16, columns: [first as i16, column as i16], span };
                found += 1;
            }
        }
    }
    place.index = count;
    found
}

/// Skips hidden pixels, then writes the depth of visible ones. Returns how many there were of each.
#[inline(always)]
fn next_run<P: Precision>(depths: &mut [P::Depth], mut level: P::Level, step: P::Level) -> [usize; 2] {
    let (len, mut rest) = (depths.len(), depths);
    let depth = |level| P::depth(P::from_level(level));
    while rest.first().is_some_and(|&old| old > depth(level)) {
        level = P::advance(level, step, 1);
        rest = rest.get_mut(1..).unwrap_or_default();
        keep_rolled();
    }
    let hidden = len - rest.len();
    // Most pixels are the first to be drawn at their place, and four of those take one test.
    while rest.first_chunk().is_some_and(all_clear::<P>) {
        let Some((four, tail)) = core::mem::take(&mut rest).split_first_chunk_mut::<4>() else { break };
        for old in four {
            *old = depth(level);
            level = P::advance(level, step, 1);
        }
        rest = tail;
        keep_rolled();
    }
    let mut left = rest.len();
    for old in rest {
        if *old > depth(level) {
            break;
        }
        *old = depth(level);
        level = P::advance(level, step, 1);
        left -= 1;
        keep_rolled();
    }
    [hidden, len - hidden - left]
}

#[inline(always)]
fn all_clear<P: Precision>(four: &[P::Depth; 4]) -> bool {
    if NARROW {
        four.iter().fold(0, |all, &depth| all | depth.into()) == 0
    } else {
        let words = bytemuck::bytes_of(four).as_chunks::<4>().0;
        words.iter().fold(0, |all, &word| all | u32::from_ne_bytes(word)) == 0
    }
}
