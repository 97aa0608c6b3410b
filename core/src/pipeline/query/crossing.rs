//! Where a ray crosses a triangle, as seen along the ray.

use crate::math::curves::reciprocal_newton;
use crate::math::wide::{leading_zeros, mul_30, mul_wide};
use crate::math::{Ints, each, magnitude, min_max};

/// A triangle's corners, with the ray as the origin. Coordinates lie within ±2^30.
pub(super) type Corners = [[i32; 2]; 3];

/// The corner after `corner`. On a Cortex-M0, `% 3` would call a division.
#[inline(always)]
fn next(corner: usize) -> usize {
    if corner < 2 { corner + 1 } else { 0 }
}

/// The ends of the edge that is opposite a corner.
#[inline(always)]
fn edge(corners: &Corners, opposite: usize) -> [&[i32; 2]; 2] {
    [&corners[next(opposite)], &corners[next(next(opposite))]]
}

/// True only if the ray passes well over `slack` outside, or the sign of the triangle's area is clearly
/// `hidden_side`. It takes 32-bit products, and tells most misses.
#[inline(always)]
pub(super) fn is_clear_miss(corners: &Corners, slack: i32, hidden_side: i32) -> bool {
    let short = &each!(|i| [corners[i][0] >> 16, corners[i][1] >> 16]);
    let size = short.as_flattened().iter().fold(1, |all, &part| all | magnitude(part)) as i32 + 1;
    let [a, b, c] = each!(|i| {
        let [from, to] = edge(short, i);
        from[0] * to[1] - from[1] * to[0]
    });
    let ((least, most), doubt) = (min_max(a, b, c), 4 * size * ((slack >> 16) + 2));
    (least < -doubt || hidden_side > 0) && (most > doubt || hidden_side < 0)
}

/// How much each corner counts at the crossing, at some scale. A ray that passes up to `slack` outside crosses at the
/// nearest point of an edge. `None` if it misses, or the sign of the triangle's area is `hidden_side`.
#[inline(never)]
pub(super) fn weights(corners: &Corners, slack: i32, hidden_side: i32) -> Option<[i64; 3]> {
    // Twice the area between the origin and each edge.
    let areas = each!(|i| {
        let [a, b] = edge(corners, i);
        mul_wide(a[0], b[1]) - mul_wide(a[1], b[0])
    });
    let side = (areas[0] + areas[1] + areas[2]).signum() as i32;
    if side == 0 || side == hidden_side {
        return None;
    }
    let areas = if side < 0 { each!(|i| -areas[i]) } else { areas };
    if areas[0] | areas[1] | areas[2] >= 0 {
        return Some(areas);
    }
    (0..3).filter(|&i| areas[i] < 0).find_map(|i| {
        let [a, b] = edge(corners, i);
        let along = [b[0] - a[0], b[1] - a[1]];
        let most = mul_wide(along[0].abs().saturating_add(along[1].abs()), slack);
        (areas[i] >= -most).then_some(())?;
        // How far the origin lies before one end and after the other, times the edge's length.
        let [after, before] = [a, b].map(|end| mul_wide(end[0], along[0]) + mul_wide(end[1], along[1]));
        let mut weights = [0; 3];
        (weights[next(i)], weights[next(next(i))]) = (before.max(0), (-after).max(0));
        (before >= -most && after <= most).then_some(weights)
    })
}

/// The mean of `values`, which lie within ±2^30, by [`weights`].
#[inline(never)]
pub(super) fn interpolate(values: &Ints, weights: &[i64; 3]) -> i32 {
    let excess = (32 - leading_zeros(((weights[0] + weights[1] + weights[2]) >> 31) as u32)) & 63;
    let shares = each!(|i| (weights[i] >> excess) as u32);
    let total = (shares[0] + shares[1] + shares[2]).max(1);
    let zeros = leading_zeros(total) & 31;
    let inverse = reciprocal_newton(total << zeros) as i32;
    let rises = [1, 2].map(|i| {
        let share = mul_wide((shares[i] << zeros >> 1) as i32, inverse) >> 31;
        mul_30(share as i32, values[i] - values[0])
    });
    values[0] + rises[0] + rises[1]
}
