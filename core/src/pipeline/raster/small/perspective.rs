//! The error of affine interpolation on a small triangle: how large it is, and how to reduce it.
//!
//! The error is largest at the middle of an edge. There it is the value's change along the edge, times the relative
//! change of 1 / w, over 4.

use super::curve::Curve;
use super::planes::{Planes, deltas, range};
use super::trapezoid::Shape;
use crate::math::{Ints, each, magnitude, min_max};
use crate::pipeline::geometry::ScreenVertex;
use crate::pipeline::raster::Tolerance;
use crate::pipeline::raster::words::UV;
use crate::precision::Divisor;
use crate::{Fast, Precision};

/// The fraction bits of a relative change of 1 / w.
pub(super) const CHANGE_BITS: u32 = 11;

/// Four times the error at the middle of each edge, for `deltas` below 2^19.
#[inline(always)]
fn edge_errors([_, b, c]: Ints, changes: [i32; 2]) -> Ints {
    [b * changes[0], c * changes[1], (b - c) * (changes[0] - changes[1])]
}

/// The relative changes of 1 / w from the top vertex to the others. `None` if they pass ±1/2, or if any of the first
/// `varyings` errs by over a quarter of a step.
#[inline(always)]
fn changes<P: Precision>(
    vertices: &[&ScreenVertex<P>; 3],
    tolerance: &Tolerance,
    varyings: usize,
) -> Option<[i32; 2]> {
    let depths @ [a, b, c] = each!(|i| vertices[i].depth);
    let (least, most) = min_max(a, b, c);
    if most - least > least >> 1 {
        return None;
    }
    // An orthographic camera's depths are even, and it has no perspective.
    let mut divisor = Divisor::<Fast>::new((least + most) >> 1);
    divisor.reciprocal *= least as u32 & 1;
    let changes = each!(|i in 1, 2| divisor.ratio(depths[i] - a) >> (28 - CHANGE_BITS));
    let allowed = tolerance.varying_step << CHANGE_BITS;
    for index in 0..varyings {
        let [a, b, c] = edge_errors(deltas(each!(|i| vertices[i].varyings[index % 6].into())), changes);
        if magnitude(a) > allowed || magnitude(b) > allowed || magnitude(c) > allowed {
            return None;
        }
    }
    Some(changes)
}

/// Whether nothing errs by over 1/8 of a pixel or 3/4 of a texel, by a quick, conservative bound. `side` is
/// that of [`Planes`].
#[inline(always)]
fn is_faint<P: Precision>([a, b, c]: &[&ScreenVertex<P>; 3], side: u32, [width, height]: [u32; 2]) -> bool {
    let (change, depth) = (range(deltas([a.depth, b.depth, c.depth])) >> 14, a.depth as u32 >> 14);
    if side >= Shape::SHORT || change * side > 16 * depth {
        return false;
    }
    let mut widest = 0;
    each!(|axis in 0, 1| each!(|i in 0, 1| widest |= magnitude([b, c][i].uv[axis].wrapping_sub(a.uv[axis]))));
    let texels = (((widest >> 10) + 1) * width.max(height)) >> 6;
    texels < 1 << 14 && texels * change <= 3 * depth
}

/// Whether affine interpolation is accurate enough for the first `varyings`.
#[inline(never)]
pub(super) fn is_slight<P: Precision>(
    vertices: &[&ScreenVertex<P>; 3],
    tolerance: &Tolerance,
    varyings: usize,
) -> bool {
    changes(vertices, tolerance, varyings).is_some()
}

/// The same, and whether texture coordinates can stay within 5/16 of a texel. To keep them there, it offsets their
/// planes to halve the perspective error, or else fits `curve`.
#[inline(never)]
pub(super) fn correct<P: Precision>(
    planes: &mut Planes,
    vertices: &[&ScreenVertex<P>; 3],
    tolerance: &Tolerance,
    varyings: usize,
    shape: &Shape,
    curve: &mut Curve,
) -> bool {
    if is_faint(vertices, planes.side, tolerance.texture_size) {
        return true;
    }
    let Some(changes) = changes(vertices, tolerance, varyings) else { return false };
    let (mut offset, mut error, [b, c]) = (0u32, 0, &shape.sides);
    let long = planes.side >= Shape::SHORT && magnitude(b[0]) | magnitude(c[0]) | c[1] as u32 >= Shape::SHORT;
    for axis in 0..2 {
        let (deltas, side) = (deltas(each!(|i| vertices[i].uv[axis])), tolerance.texture_size[axis]);
        // Over more than 128 texels, the weights would not be fine enough. Over a long way, the rounding
        // of steps counts too, as 3/4 of a repeat.
        let widest = magnitude(deltas[1]) | magnitude(deltas[2]);
        if (((widest >> 10) + 48 * u32::from(long)) * side) | widest >> 6 >= 128 << 6 {
            return false;
        }
        let [a, b, c] = edge_errors(deltas, changes);
        let (least, most) = min_max(a, b, c);
        let (least, most) = (least.min(0) >> (CHANGE_BITS + 3), most.max(0) >> (CHANGE_BITS + 3));
        offset = offset.wrapping_add_signed((least + most) << (16 * axis));
        error = error.max((most - least) * side as i32);
    }
    // In 65,536ths of a texel. Sharp texels allow half as much, and only about a third of a pixel if they are magnified.
    let allowed = if tolerance.sharp_texels { 5 << 11 } else { 5 << 12 };
    let shift = (magnitude(changes[0]) | magnitude(changes[1])) * planes.side;
    if error <= allowed && !(tolerance.sharp_texels && shift > 3 << (CHANGE_BITS + 5)) {
        planes.origin.0[UV] = planes.origin.0[UV].wrapping_add(offset);
        return true;
    }
    planes.curved = 1;
    curve.fit(vertices, changes, shape, tolerance.texture_size, planes)
}
