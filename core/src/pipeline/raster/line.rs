//! Lines and points.

use super::{depth_bias, passes};
use crate::math::wide::mul_wide;
use crate::math::{Ints, each};
use crate::pipeline::target::Target;
use crate::pixel::{dither, to_565};
use crate::precision::Divisor;
use crate::{Fine, Precision};

/// Draws one pixel in each column that the line touches, or in each row if it is steep. Every value is measured from
/// an end, so any band gets the same pixels.
///
/// A line of more `width` has as many pixels side by side, and is longer by one less, so a point is a square.
///
/// The ends have x and y in sub-pixels, and a vertex's depth. `offset` gives what is added to a depth before the
/// test, and `levels` is the colour.
#[inline(never)]
pub(crate) fn draw<P: Precision>(
    [mut from, mut to]: [Ints; 2],
    offset: impl Fn(i32) -> i32,
    (levels, width): ([u32; 3], i32),
    target: &mut Target<'_, P>,
) {
    let (bits, half) = (P::SUBPIXEL_BITS, 1 << (P::SUBPIXEL_BITS - 1));
    let (mut sizes, mut strides) = ([target.width, target.height], [1, target.width]);
    if from[1].abs_diff(to[1]) > from[0].abs_diff(to[0]) {
        from.swap(0, 1);
        to.swap(0, 1);
        sizes.swap(0, 1);
        strides.swap(0, 1);
    }
    if from[0] > to[0] {
        (from, to) = (to, from);
    }
    // From a position to the first, and to the last, of the pixels around it.
    let (back, ahead) = (half - (width - 1) * half, half + (width - 1) * half);
    let start = (from[0] + half) >> bits;
    let (first, last) = (((from[0] + back) >> bits).max(0), ((to[0] + ahead) >> bits).min(sizes[0] - 1));
    let (low, high) = (from[1].min(to[1]) + back, from[1].max(to[1]) + ahead);
    if first > last || high < 0 || low >> bits >= sizes[1] {
        return;
    }
    // Shares of the line, with 28 fraction bits: up to the first column's centre, and of one column.
    let length = (to[0] - from[0]).max(1);
    let divisor = Divisor::<Fine>::new(length);
    let share_at = |distance: i32| divisor.ratio(distance.max(-length).min(length));
    let (to_first, column) = ((start << bits) - from[0], 1 << bits);
    let lead = share_at(to_first);
    // Shares are clamped, so a line that is shorter than a column has its second share worked out directly.
    let step = if length < column { share_at(to_first + column) - lead } else { share_at(column) };
    let ink = (levels, to_565(levels, dither::ROUND));
    let steps = ((to[0] + half) >> bits) + 1 - start;
    for along in first..=last {
        let share =
            if along < start { 0 } else { lead + (along - start).min(steps) * step }.clamp(0, 1 << 28);
        let value = |i: usize| from[i] + ((mul_wide(to[i] - from[i], share) + (1 << 27)) >> 28) as i32;
        let across = (value(1) + back) >> bits;
        let across = across.max(0)..(across + width).min(sizes[1]);
        if !across.is_empty() {
            let depth = biased::<P>(value(2), &offset);
            across.for_each(|across| plot(along * strides[0] + across * strides[1], depth, ink, target));
        }
    }
}

/// The same pixels as [`draw`] gives for a line of no length, with none of its set-up.
#[inline(never)]
pub(crate) fn draw_point<P: Precision>(
    point: Ints,
    offset: impl Fn(i32) -> i32,
    (levels, width): ([u32; 3], i32),
    target: &mut Target<'_, P>,
) {
    let [left, top] =
        each!(|axis in 0, 1| (point[axis] + ((2 - width) << (P::SUBPIXEL_BITS - 1))) >> P::SUBPIXEL_BITS);
    let (columns, rows) =
        (left.max(0)..(left + width).min(target.width), top.max(0)..(top + width).min(target.height));
    if columns.is_empty() || rows.is_empty() {
        return;
    }
    let (depth, ink) = (biased::<P>(point[2], &offset), (levels, to_565(levels, dither::ROUND)));
    for row in rows {
        columns.clone().for_each(|column| plot(row * target.width + column, depth, ink, target));
    }
}

#[inline(always)]
fn biased<P: Precision>(depth: i32, offset: impl Fn(i32) -> i32) -> P::Interpolant {
    let depth = depth + depth_bias::<P>();
    P::scale_depth(P::to_interpolant(depth.saturating_add(offset(depth)).min((1 << 30) - 1)))
}

/// `ink` has the colour as levels, and as RGB565.
#[inline(always)]
fn plot<P: Precision>(at: i32, depth: P::Interpolant, ink: ([u32; 3], u16), target: &mut Target<'_, P>) {
    if let Some(stored) = target.depth.get_mut(at as usize).filter(|stored| passes::<P>(depth, **stored)) {
        *stored = P::depth(depth);
        if target.rgb888 {
            target.set_pixel(at as usize, ink.0, dither::ROUND);
        } else if let Some(pixel) = target.color.get_mut(at as usize) {
            *pixel = ink.1;
        }
    }
}
