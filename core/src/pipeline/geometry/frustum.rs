//! A quick test of boxes against the four sides of a band. It rejects most of what the band misses, for a small
//! share of what finding an extent takes.

use super::transform::Transform;
use super::view::View;
use crate::Precision;
use crate::asset::Meshlet;
use crate::math::wide::mul_short;
use crate::math::{Ints, dot, each};
use crate::pipeline::Rect;

/// Boxes are shortened to this many bits, so that all products fit 32.
const BITS: i32 = 13;
/// Covers what shortening the boxes and the planes loses.
const SLACK: i32 = 1 << 18;

/// A side of the band. What can show in it has `normal · point + offset >= 0`.
struct Plane {
    normal: Ints,
    sizes: Ints,
    offset: i32,
}

/// The sides of a band, on one mesh's grid.
pub(crate) struct Frustum {
    /// Top and bottom come first, as they reject the most.
    planes: [Plane; 4],
    shift: u32,
}

impl Frustum {
    /// `to_clip` is for a grid that reaches 2^`reach_bits`. The planes stand two pixels outside `area`.
    #[inline(never)]
    pub fn new<P: Precision>(view: &View, area: &Rect, to_clip: &Transform, reach_bits: i32) -> Self {
        let shift = (reach_bits - BITS).clamp(0, 16) as u32;
        let rows = to_clip.rows.each_ref().map(|row| each!(|i| row[i] >> (P::MATRIX_BITS - shift)));
        let plane = |number: usize| {
            let (axis, sign) = (1 - number / 2 % 2, 1 - 2 * (number as i32 % 2));
            let edge = i32::from([area.top, area.bottom, area.left, area.right][number % 4]) - 3 * sign;
            // Of the guard band, with 14 fraction bits.
            let slope = ((edge << P::SUBPIXEL_BITS) - view.center[axis]) >> (view.guard_bits - 14);
            let normal = each!(|i| sign * (rows[axis][i] - ((rows[2][i] * slope) >> 14)));
            let offset = sign * (to_clip.offset[axis] - 4 * mul_short(to_clip.offset[2], slope));
            Plane { normal, sizes: normal.map(i32::abs), offset: offset + SLACK }
        };
        Self { planes: core::array::from_fn(plane), shift }
    }

    /// False only if nothing in the box can show in the band.
    #[inline(never)]
    pub fn meets<P: Precision>(&self, bounds: &Meshlet) -> bool {
        let (center, radius) = (each!(|i| bounds.center[i] >> self.shift), bounds.radius::<P>());
        let halves = each!(|i| bounds.half_length(i, radius) >> self.shift);
        self.planes
            .iter()
            .all(|plane| dot(plane.normal, center) + dot(plane.sizes, halves) + plane.offset >= 0)
    }
}
