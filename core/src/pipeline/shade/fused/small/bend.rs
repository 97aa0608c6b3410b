//! Perspective on a small triangle: how far it bends values from their planes, and what to do about that.
//!
//! It bends a value most at the middle of an edge: by the value's change along the edge, times the
//! relative change of nearness, over 4.

use super::curve::Curve;
use super::values::{Planes, rises, tilt};
use crate::asset::Texture;
use crate::math::compact::unrolled;
use crate::math::hint::{parked, rolled, settled};
use crate::math::{Ints, bounds, each, magnitude};
use crate::pipeline::geometry::Corner;
use crate::pipeline::raster::cover::Shape;
use crate::pipeline::shade::Paint;
use crate::pipeline::shade::fused::light_step;
use crate::precision::Divisor;
use crate::scene::Filter;
use crate::{Fast, Precision};

/// The fraction bits of a relative change of nearness.
pub(super) const TILT_BITS: u32 = 11;

/// Four times the bend of each edge, for `rises` below 2^19.
#[inline(always)]
fn bends([_, b, c]: Ints, tilts: [i32; 2]) -> Ints {
    [b * tilts[0], c * tilts[1], (b - c) * (tilts[0] - tilts[1])]
}

/// The rises of relative nearness, if they lie within ±1/2 and bend no lane by over a quarter of a step.
#[inline(always)]
fn tilts<P: Precision>(corners: [&Corner<P>; 3], paint: &Paint<'_>, lanes: usize) -> Option<[i32; 2]> {
    let nearness @ [a, b, c] = each!(|i| parked(&corners[i].z));
    let (least, most) = bounds(a, b, c);
    if most - least > least >> 1 {
        return None;
    }
    // An orthographic camera's nearness is even, and it bends nothing.
    let mut divisor = Divisor::<Fast>::new((least + most) >> 1);
    divisor.reciprocal *= least as u32 & 1;
    let tilts = each!(|i in 1, 2| settled(divisor.ratio(rises(nearness)[i]) >> (28 - TILT_BITS)));
    let most = light_step(paint) << TILT_BITS;
    for lane in rolled(lanes) {
        let [a, b, c] = bends(rises(each!(|i| parked(&corners[i].lanes[lane]).into())), tilts);
        if magnitude(a) > most || magnitude(b) > most || magnitude(c) > most {
            return None;
        }
    }
    Some(tilts)
}

/// Whether nothing bends by over 1/8 of a pixel or 3/4 of a texel, by a quick and cautious measure. `side` is
/// that of [`Planes`].
#[inline(always)]
fn is_faint<P: Precision>([a, b, c]: [&Corner<P>; 3], side: u32, texture: &Texture<'_>) -> bool {
    let (tilt, nearness) = (tilt(rises([a.z, b.z, c.z])) >> 14, a.z as u32 >> 14);
    if side >= Shape::SHORT || tilt * side > 16 * nearness {
        return false;
    }
    let mut widest = 0;
    for axis in unrolled(2) {
        each!(|i in 0, 1| widest |= magnitude([b, c][i].uv[axis].wrapping_sub(a.uv[axis])));
    }
    let [width, height] = texture.size();
    let texels = (((widest >> 10) + 1) * u32::from(width.max(height))) >> 6;
    texels < 1 << 14 && texels * tilt <= 3 * nearness
}

/// Whether planes do for three lanes.
#[inline(never)]
pub(super) fn is_slight<P: Precision>(
    a: &Corner<P>,
    b: &Corner<P>,
    c: &Corner<P>,
    paint: &Paint<'_>,
) -> bool {
    tilts([a, b, c], paint, 3).is_some()
}

/// Whether planes do for the lanes, and texture coordinates can stay within 5/16 of a texel. For that it moves
/// the `planes` through the corners halfway between the furthest bends either way, or else fits `curve`.
#[cfg_attr(not(compact), inline(never))]
pub(super) fn follow<P: Precision, const LANES: usize>(
    sorted: &[&Corner<P>; 3],
    planes: &mut Planes,
    paint: &Paint<'_>,
    shape: &Shape,
    curve: &mut Curve,
) -> bool {
    let corners = each!(|i| parked(&sorted[i]));
    let Some(texture) = &paint.material.texture else { return false };
    if is_faint(corners, planes.side, texture) {
        return true;
    }
    let Some(tilts) = tilts(corners, paint, LANES) else { return false };
    // Half of the spread, in 65,536ths of a texel. Without a filter, even a small error picks wrong texels.
    let nearest = paint.material.filter != Filter::Bilinear;
    let allowed = if nearest { 5 << 11 } else { 5 << 12 };
    let (mut shift, mut spread, [b, c]) = (0u32, 0, &shape.sides);
    let long = planes.side >= Shape::SHORT && magnitude(b[0]) | magnitude(c[0]) | c[1] as u32 >= Shape::SHORT;
    for axis in unrolled(2) {
        let (rises, side) = (rises(each!(|i| parked(&parked(&sorted[i]).uv[axis]))), texture.side(axis));
        // Over more than 128 texels, the weights would not be fine enough. Over a long way, the rounding
        // of steps counts too, as 3/4 of a repeat.
        let widest = magnitude(rises[1]) | magnitude(rises[2]);
        if (((widest >> 10) + 48 * u32::from(long)) * side) | widest >> 6 >= 128 << 6 {
            return false;
        }
        let [a, b, c] = bends(rises, tilts);
        let (least, most) = bounds(a, b, c);
        let (least, most) = (least.min(0) >> (TILT_BITS + 3), most.max(0) >> (TILT_BITS + 3));
        shift = shift.wrapping_add_signed(settled(least + most) << (16 * axis));
        spread = spread.max(settled((most - least) * side as i32));
    }
    // A magnified texel's edges would show that error, so it is held to about a third of a pixel too.
    let sharp = nearest && (magnitude(tilts[0]) | magnitude(tilts[1])) * planes.side > 3 << (TILT_BITS + 5);
    if spread <= allowed && !sharp {
        planes.values[0].words.uv = planes.values[0].words.uv.wrapping_add(shift);
        return true;
    }
    planes.curved = 1;
    curve.fit(sorted, tilts, shape, texture, planes)
}
