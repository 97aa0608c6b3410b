//! How near a meshlet comes to the eye within the picture, for a camera that has no near plane of its own.
//!
//! A floor reaches behind the eye, so its bounding box says nothing. But 1 / w is linear on the screen across each
//! triangle, so it is largest at one of the triangle's vertices or at one of the picture's corners.

use super::transform::ClipTransform;
use super::view::View;
use crate::asset::{Mesh, MeshletData};
use crate::math::scaled::{Vector, saturating_shift};
use crate::math::wide::{mul_short, shared_dot};
use crate::math::{Ints, each};
use crate::precision::{Arithmetic, Divisor};
use crate::{Fine, Precision};

/// At most the least w of anything that a meshlet shows in a picture of this `size`, or `known` if that is less.
#[inline(never)]
pub(crate) fn least_w<P: Precision>(
    data: &MeshletData<'_, P>,
    to_clip: &ClipTransform,
    view: &View,
    size: [u16; 2],
    mut known: i32,
) -> i32 {
    // x / w and y / w at two pixels past the picture, with 14 fraction bits.
    let edges = size.map(|side| (i32::from(side) + 4) << 13 >> (view.guard_bits - P::SUBPIXEL_BITS));
    let base = to_clip.transform.base::<P>(&data.meshlet.center);
    let point = |index: usize| clip_position(data, to_clip, &base, index);
    // For each vertex, a bit for each of the picture's sides that it lies beyond, and one if it is too far to matter.
    let mut outcodes = [0u8; Mesh::MESHLET_VERTICES];
    for (index, outcode) in outcodes.iter_mut().enumerate().take(data.offsets.len()) {
        let [x, y, w] = point(index);
        let [right, bottom] = edges.map(|edge| mul_short(w, edge) + 2);
        let beyond = [x >> 2 > right, -x >> 2 > right, y >> 2 > bottom, -y >> 2 > bottom, w >= known];
        *outcode = beyond.into_iter().fold(0, |bits, bit| bits << 1 | u8::from(bit));
    }
    for face in data.faces {
        if outcodes[face.index(0)] & outcodes[face.index(1)] & outcodes[face.index(2)] == 0 {
            let points = face.indices().map(point);
            let at_vertices = points[0][2].min(points[1][2]).min(points[2][2]);
            if at_vertices < known {
                known = known.min(at_vertices.max(least_on_plane(&points, edges)));
            }
        }
    }
    known
}

#[inline(never)]
fn clip_position<P: Precision>(
    data: &MeshletData<'_, P>,
    to_clip: &ClipTransform,
    base: &[i64; 3],
    index: usize,
) -> Ints {
    to_clip.transform.apply::<P>(base, data.offset(index))
}

/// At most the least w at which the picture, out to `edges`, shows the plane through these clip-space points.
fn least_on_plane(&[a, b, c]: &[Ints; 3], edges: [i32; 2]) -> i32 {
    let is_zero = |vector: &Ints| vector[0] | vector[1] | vector[2] == 0;
    let [first, second] = [b, c].map(|end| Vector::new(each!(|i| end[i] - a[i]), 0));
    let mut normal = first.cross(&second).entries;
    if is_zero(&normal) {
        // Of the planes that hold a line, take the one that faces the eye.
        let along = if is_zero(&first.entries) { second } else { first };
        normal = along.cross(&along.cross(&Vector::new(a, 0))).entries;
    }
    // On the plane, 1 / w is normal · (x / w, y / w, 1) / offset.
    let offset = shared_dot(&normal, &a);
    let sideways = each!(|axis in 0, 1| mul_short(normal[axis].abs() >> 1, edges[axis]));
    let steepest = sideways[0] + sideways[1] + (if offset < 0 { -normal[2] } else { normal[2] } >> 3) + 4;
    if is_zero(&normal) {
        return 0;
    } else if steepest <= 0 {
        return i32::MAX;
    }
    // `steepest` is an eighth of its true size. The last steps cover rounding.
    let divisor = Divisor::<Fine>::shared(steepest);
    let excess = 34u32.saturating_sub(offset.unsigned_abs().leading_zeros());
    let quotient = Fine::mul_fraction((offset.unsigned_abs() >> excess) as i32, divisor.reciprocal);
    saturating_shift(quotient, (excess + divisor.headroom) as i32 - 32) - 16
}
