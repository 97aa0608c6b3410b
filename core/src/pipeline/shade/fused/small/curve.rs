//! Texture coordinates that are linear along each row of a small triangle, and follow perspective from
//! row to row.
//!
//! Let `s` run from 0 at the top to 1 at the bottom, `k` be its value at the middle corner, and `w` be that
//! corner's weight. Let a coordinate and the relative nearness change by `U` and `T` down the long edge, and
//! by `u` and `t` along the widest row. To second order, perspective then adds
//!
//! ```text
//! U·T · s(1 - s)  +  w · ((U·t + u·T)(k - s) - U·T · k(1 - k))  +  u·t · w(1 - w)
//! ```
//!
//! Only the last term is not linear along a row. With 1/8 for `w(1 - w)`, it errs by `u·t / 8` at most.

use bytemuck::Zeroable;

use super::bend::TILT_BITS;
use super::values::{Planes, Values, Weights, rises};
use crate::Precision;
use crate::asset::Texture;
use crate::math::hint::{parked, rolled, settled};
use crate::math::wide::divide;
use crate::math::{each, magnitude};
use crate::pipeline::geometry::Corner;
use crate::pipeline::raster::cover::Shape;
use crate::pipeline::shade::fused::pair;

/// Shares of the height have as many fraction bits as tilts.
const ONE: i32 = 1 << TILT_BITS;
/// The most that it may err by: a quarter of a texel.
const ALLOWED: u32 = 1 << 14;

/// One triangle's terms.
#[derive(Zeroable)]
pub(crate) struct Curve {
    /// `s` in row 0 and its step, with 20 fraction bits.
    share: [i32; 2],
    /// `w` at the anchor, its step across, and minus its step down, with 16.
    weight: [i32; 3],
    /// The plane's word at the anchor, with the constant terms.
    origin: u32,
    axes: [Axis; 2],
}

/// One coordinate's terms.
#[derive(Zeroable)]
struct Axis {
    /// The factor of `s(1 - s)`.
    bow: i32,
    /// The factor of `w` at the top, times [`ONE`], and how it falls with `s`.
    twist: [i32; 2],
    /// The plane's step across, with 16 fraction bits, raised so that dropping those rounds it.
    across: i32,
}

/// `s(1 - s)`.
#[inline(always)]
fn arch(share: i32) -> i32 {
    (share * (ONE - share)) >> TILT_BITS
}

impl Curve {
    /// False if it would err too much. `tilts` are the rises of relative nearness, within ±1/2.
    /// The coordinates' rises are below 2^19 and 128 texels.
    #[cfg_attr(not(compact), inline(never))]
    pub(super) fn fit<P: Precision>(
        &mut self,
        corners: &[&Corner<P>; 3],
        tilts: [i32; 2],
        shape: &Shape,
        texture: &Texture<'_>,
        planes: &Planes,
    ) -> bool {
        let [[_, middle], [_, height]] = shape.sides;
        if height < 16 {
            return false;
        }
        let inverse = divide(1 << 20, height as u32).0 as i32;
        let (k, weights) = ((middle * inverse) >> (20 - TILT_BITS), Weights::of::<P>(shape));
        (self.share, self.weight, self.origin) =
            ([shape.lead[1] * inverse, inverse << 5], weights.of_middle(), planes.values[0].words.uv);
        let along_row = |[middle, bottom]: [i32; 2]| middle - ((k * bottom) >> TILT_BITS);
        let (tilt, steepest) = (
            along_row(tilts),
            magnitude(tilts[0]).max(magnitude(tilts[1])).max(magnitude(tilts[0] - tilts[1])),
        );
        for axis in rolled(2) {
            let rises @ [_, middle, bottom] = rises(each!(|i| parked(&parked(&corners[i]).uv[axis])));
            let rise = along_row([middle, bottom]);
            let (bow, fall) =
                ((bottom * tilts[1]) >> TILT_BITS, (bottom * tilt + rise * tilts[1]) >> TILT_BITS);
            let offset = (rise * tilt) >> (TILT_BITS + 3);
            // The third order adds less than a sixteenth of the rise, times the tilt squared.
            let widest = magnitude(middle) | magnitude(bottom);
            let error =
                magnitude(offset) + ((widest * ((steepest * steepest) >> TILT_BITS)) >> (TILT_BITS + 4));
            // The second limit is about half a pixel.
            if error * texture.side(axis) > ALLOWED || error * planes.side > widest * 16 {
                return false;
            }
            self.origin = self.origin.wrapping_add_signed(offset << (16 * axis));
            self.axes[axis] = Axis {
                bow,
                twist: [fall * k - bow * arch(k), fall],
                across: weights.weigh(rises, 1).wrapping_add(0x8000),
            };
        }
        true
    }

    /// Sets the texture coordinates of `planes` at the anchor, and their step across, for one of the triangle's rows.
    #[inline(always)]
    pub(super) fn aim(&self, planes: &mut [Values; 3], row: i32) {
        let (share, weight) =
            (each!(|i in 0, 1| parked(&self.share[i])), each!(|i in 0, 2| parked(&self.weight[i])));
        let share = settled((share[0] + share[1] * row) >> (20 - TILT_BITS));
        let (weight, arch) = (
            settled(weight[0].wrapping_sub(weight[1].wrapping_mul(row))),
            settled(arch(share) << (16 - TILT_BITS)),
        );
        let mut words = [0; 2];
        each!(|axis in 0, 1| {
            let Axis { bow, twist, across } = &self.axes[axis];
            let (twist, bow) = (each!(|i in 0, 1| parked(&twist[i])), parked(bow));
            let twist = settled((twist[0] - twist[1] * share) >> TILT_BITS);
            let added = settled(bow.wrapping_mul(arch).wrapping_add(twist.wrapping_mul(weight)));
            let across = parked(across).wrapping_add(twist.wrapping_mul(parked(&self.weight[1])));
            words = each!(|i in 0, 1| settled(if axis == 0 { [added, across][i] >> 16 } else { pair(words[i], [added, across][i] >> 16) as i32 }));
        });
        planes[0].words.uv = self.origin.wrapping_add_signed(words[0]);
        planes[1].words.uv = words[1] as u32;
    }

    /// [`Curve::aim`], with one copy for all callers.
    #[inline(never)]
    pub(super) fn aim_shared(&self, planes: &mut [Values; 3], row: i32) {
        self.aim(planes, row);
    }
}
