//! Texture coordinates that are linear along each row of a small triangle, and follow perspective from
//! row to row.
//!
//! Let `s` run from 0 at the top to 1 at the bottom, `k` be its value at the middle vertex, and `w` be that
//! vertex's weight. Let a coordinate and the relative 1 / w change by `U` and `T` down the long edge, and
//! by `u` and `t` along the widest row. To second order, perspective then adds
//!
//! ```text
//! U·T · s(1 - s)  +  w · ((U·t + u·T)(k - s) - U·T · k(1 - k))  +  u·t · w(1 - w)
//! ```
//!
//! Only the last term is not linear along a row. With 1/8 for `w(1 - w)`, it errs by `u·t / 8` at most.

use bytemuck::Zeroable;

use super::perspective::CHANGE_BITS;
use super::planes::{Planes, Weights, deltas};
use super::trapezoid::Shape;
use crate::Precision;
use crate::math::wide::divide;
use crate::math::{each, magnitude};
use crate::pipeline::geometry::ScreenVertex;
use crate::pipeline::raster::words::{UV, pair};

/// Shares of the height have as many fraction bits as a change of 1 / w.
const ONE: i32 = 1 << CHANGE_BITS;
/// The most that it may err by: a quarter of a texel.
const ALLOWED: u32 = 1 << 14;

/// One triangle's terms.
#[derive(Zeroable)]
pub(super) struct Curve {
    /// `s` in row 0 and its step, with 20 fraction bits.
    share: [i32; 2],
    /// `w` at the anchor, its step across, and minus its step down, with 16.
    weight: [i32; 3],
    /// The plane's word at the anchor, with the constant terms.
    pub origin: u32,
    axes: [Axis; 2],
}

/// One coordinate's terms.
#[derive(Zeroable)]
struct Axis {
    /// The factor of `s(1 - s)`.
    arch_factor: i32,
    /// The factor of `w` at the top, times [`ONE`], and how it falls with `s`.
    weight_factor: [i32; 2],
    /// The plane's step across, with 16 fraction bits, raised so that dropping those rounds it.
    across: i32,
}

/// `s(1 - s)`.
#[inline(always)]
fn arch(share: i32) -> i32 {
    (share * (ONE - share)) >> CHANGE_BITS
}

impl Curve {
    /// False if it would err too much. `changes` are the relative changes of 1 / w, within ±1/2.
    /// The coordinates' deltas are below 2^19 and 128 texels.
    #[inline(never)]
    pub fn fit<P: Precision>(
        &mut self,
        vertices: &[&ScreenVertex<P>; 3],
        changes: [i32; 2],
        shape: &Shape,
        texture_size: [u32; 2],
        planes: &Planes,
    ) -> bool {
        let [[_, middle], [_, height]] = shape.sides;
        if height < 16 {
            return false;
        }
        let inverse = divide(1 << 20, height as u32).0 as i32;
        let (k, weights) = ((middle * inverse) >> (20 - CHANGE_BITS), Weights::of::<P>(shape));
        (self.share, self.weight, self.origin) =
            ([shape.to_anchor[1] * inverse, inverse << 5], weights.of_middle(), planes.origin.0[UV]);
        let along_row = |[middle, bottom]: [i32; 2]| middle - ((k * bottom) >> CHANGE_BITS);
        let (change, steepest) = (
            along_row(changes),
            magnitude(changes[0]).max(magnitude(changes[1])).max(magnitude(changes[0] - changes[1])),
        );
        for axis in 0..2 {
            let deltas @ [_, middle, bottom] = deltas(each!(|i| vertices[i].uv[axis]));
            let delta = along_row([middle, bottom]);
            let (arch_factor, fall) =
                ((bottom * changes[1]) >> CHANGE_BITS, (bottom * change + delta * changes[1]) >> CHANGE_BITS);
            let offset = (delta * change) >> (CHANGE_BITS + 3);
            // The third order adds less than a sixteenth of the delta, times the change squared.
            let widest = magnitude(middle) | magnitude(bottom);
            let error =
                magnitude(offset) + ((widest * ((steepest * steepest) >> CHANGE_BITS)) >> (CHANGE_BITS + 4));
            // The second limit is about half a pixel.
            if error * texture_size[axis] > ALLOWED || error * planes.side > widest * 16 {
                return false;
            }
            self.origin = self.origin.wrapping_add_signed(offset << (16 * axis));
            self.axes[axis] = Axis {
                arch_factor,
                weight_factor: [fall * k - arch_factor * arch(k), fall],
                across: weights.apply(deltas, 1).wrapping_add(0x8000),
            };
        }
        true
    }

    /// Sets the texture coordinates of `planes` at the anchor, and their step across, for one of the triangle's rows.
    #[inline(always)]
    pub fn set_row(&self, planes: &mut Planes, row: i32) {
        let share = (self.share[0] + self.share[1] * row) >> (20 - CHANGE_BITS);
        let weight = self.weight[0].wrapping_sub(self.weight[2].wrapping_mul(row));
        let arch = arch(share) << (16 - CHANGE_BITS);
        let [u, v] = each!(|axis in 0, 1| {
            let Axis { arch_factor, weight_factor: [at_top, fall], across } = self.axes[axis];
            let factor = (at_top - fall * share) >> CHANGE_BITS;
            let added = arch_factor.wrapping_mul(arch).wrapping_add(factor.wrapping_mul(weight));
            [added >> 16, across.wrapping_add(factor.wrapping_mul(self.weight[1])) >> 16]
        });
        planes.origin.0[UV] = self.origin.wrapping_add(pair(u[0], v[0]));
        planes.across.0[UV] = pair(u[1], v[1]);
    }

    /// [`Curve::set_row`], with one copy for all callers.
    #[inline(never)]
    pub fn set_row_shared(&self, planes: &mut Planes, row: i32) {
        self.set_row(planes, row);
    }
}
