//! Takes a triangle of any size from its corners to runs of visible pixels.

use bytemuck::Zeroable;

use super::depth::Tester;
use super::{Gradients, Plane, ROWS_AT_ONCE, Span, Triangle};
use crate::Precision;
use crate::math::compact::COMPACT;
use crate::math::each;
use crate::math::hint::{keep_rolled, parked};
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
#[cfg_attr(not(compact), inline(never))]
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
    let outside = outside[0] | outside[1] | outside[2];
    while !rows.is_empty() {
        keep_rolled();
        let Rows { spans, narrowed, runs, room, .. } = &mut *target.rows;
        let (first_row, count) = (rows.start, rows.len().min(ROWS_AT_ONCE));
        triangle.walk(first_row, &mut spans[..count]);
        let mut tested = &*spans;
        if COMPACT || parked(&outside) {
            crop(spans, narrowed, count, &[target.picture, [0, target.width]]);
            tested = narrowed;
        }
        let mut tester = Tester::<P> {
            nearness: Plane { origin: nearness.row(first_row), ..nearness },
            depths: target.depth.get_mut((first_row * target.width) as usize..).unwrap_or_default(),
            stride: target.width as usize,
            spans: tested,
            rows: 0..count,
            column: tested[0][0],
        };
        while !tester.rows.is_empty() {
            let found = tester.test(runs);
            if let Some(list @ [_, ..]) = runs.get(..found) {
                shade(&gradients, &mut Runs { list, first_row, spans, room }, target.color);
            }
        }
        rows.start += count as i32;
    }
}

/// Cuts the first `count` spans to the picture's columns, and copies of them to the band's: a band that is
/// narrower than the picture tests less of each span than is interpolated.
#[cfg_attr(not(compact), inline(never))]
fn crop(
    spans: &mut [Span; ROWS_AT_ONCE],
    narrowed: &mut [Span; ROWS_AT_ONCE],
    count: usize,
    limits: &[Span; 2],
) {
    let within = |span: Span, [left, right]: Span| [span[0].max(left), span[1].min(right)];
    for (span, copy) in spans.iter_mut().zip(narrowed).take(count) {
        *span = within(*span, limits[0]);
        *copy = within(*span, limits[1]);
        keep_rolled();
    }
}
