//! Ink where depth jumps.
//!
//! Nearness is linear across a plane, so a step between two pixels is an edge only if neither the
//! step before it nor the one after it is about the same size.

use super::Rect;
use super::target::{Target, put};
use crate::Precision;
use crate::math::hint::keep_rolled;
use crate::pixel::dither;
use crate::scene::Outline;

/// The neighbours that a pixel looks at, up and left, and down and right.
pub(super) const BEFORE: u16 = 2;
pub(super) const AFTER: u16 = 1;

/// Rounding can set neighbouring triangles this far apart in depth.
const NOISE: i32 = 8;

/// [`ink`], where it is linked.
pub(super) type Ink<P> = fn(&Outline, &Rect, &mut Target<'_, P>);

/// Inks `area`, then moves it to the start of the target, over the margin around it.
pub(super) fn ink<P: Precision>(outline: &Outline, area: &Rect, target: &mut Target<'_, P>) {
    let (width, height) = (target.width as usize, target.height as usize);
    let (left, top) = (usize::from(area.left - target.area.left), usize::from(area.top - target.area.top));
    let (columns, rows) = (left..left + usize::from(area.width()), top..top + usize::from(area.height()));
    let (levels, depths) = (outline.color.to_rgb888().map(u32::from), &*target.depth);
    let nearness = |at: usize| depths.get(at).map_or(0, |&depth| depth.into() as i32);
    // Whether there is an edge before pixel `at`, which is number `place` of `len` that lie `stride` apart.
    let is_edge = |at: usize, place: usize, len: usize, stride: usize| {
        let (before, own) = (nearness(at - stride), nearness(at));
        let (step, allowed) = (
            own.wrapping_sub(before),
            (own.max(before) >> 8).wrapping_mul(5) + (own.max(before) >> 11) + NOISE,
        );
        let unlike = |other: i32| step.abs_diff(other) > allowed as u32;
        unlike(0)
            && (place < 2 || unlike(before.wrapping_sub(nearness(at - 2 * stride))))
            && (place + 1 >= len || unlike(nearness(at + stride).wrapping_sub(own)))
    };
    for y in rows.clone() {
        let row =
            |y: usize| depths.get(y * width..).and_then(|rest| rest.get(columns.clone())).unwrap_or_default();
        let mut previous = nearness(y * width + left.saturating_sub(1));
        for ((x, &own), &above) in columns.clone().zip(row(y)).zip(row(y.saturating_sub(1))) {
            keep_rolled();
            let (own, above) = (own.into() as i32, above.into() as i32);
            // Nearly every pixel is within 1/64 of both neighbours, and needs no closer look.
            let steps = own.abs_diff(core::mem::replace(&mut previous, own)) | own.abs_diff(above);
            let at = y * width + x;
            if steps > own as u32 >> 6
                && ((x > 0 && is_edge(at, x, width, 1)) || (y > 0 && is_edge(at, y, height, width)))
            {
                put(target.color, target.deep, at, levels, dither::ROUND);
            }
        }
    }
    let (bytes, size) =
        (bytemuck::must_cast_slice_mut::<u16, u8>(target.color), if target.deep { 3 } else { 2 });
    let len = columns.len() * size;
    for (done, y) in rows.enumerate() {
        let (from, to) = ((y * width + left) * size, done * len);
        if let Some(rest) = bytes.get_mut(to..).filter(|_| from > to)
            && let Some(end) = (from - to).checked_add(len).filter(|&end| end <= rest.len())
        {
            rest.copy_within(from - to..end, 0);
        }
    }
}
