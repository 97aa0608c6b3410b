//! Lines that are one pixel wide.

use super::{depth_bias, passes};
use crate::math::Ints;
use crate::math::wide::mul_wide;
use crate::pipeline::target::Target;
use crate::pixel::dither;
use crate::precision::Divisor;
use crate::{Fine, Precision};

/// Draws one pixel in each column that the line touches, or in each row if it is steep. Every value is measured from
/// an end, so any band gets the same pixels.
///
/// The ends have x and y in sub-pixels, and a vertex's depth. `offset` gives what is added to a depth before the
/// test, and `levels` is the colour.
#[inline(never)]
pub(crate) fn draw<P: Precision>(
    [mut from, mut to]: [Ints; 2],
    offset: impl Fn(i32) -> i32,
    levels: [u32; 3],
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
    let start = (from[0] + half) >> bits;
    let (first, last) = (start.max(0), ((to[0] + half) >> bits).min(sizes[0] - 1));
    let (low, high) = (from[1].min(to[1]) + half, from[1].max(to[1]) + half);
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
    for along in first..=last {
        let share = (lead + (along - start) * step).clamp(0, 1 << 28);
        let value = |i: usize| from[i] + ((mul_wide(to[i] - from[i], share) + (1 << 27)) >> 28) as i32;
        let across = (value(1) + half) >> bits;
        if across as u32 >= sizes[1] as u32 {
            continue;
        }
        let depth = value(2) + depth_bias::<P>();
        let depth = depth.saturating_add(offset(depth)).min((1 << 30) - 1);
        let depth = P::scale_depth(P::to_interpolant(depth));
        let at = (along * strides[0] + across * strides[1]) as usize;
        if let Some(stored) = target.depth.get_mut(at).filter(|stored| passes::<P>(depth, **stored)) {
            *stored = P::depth(depth);
            target.set_pixel(at, levels, dither::ROUND);
        }
    }
}
