//! How a live or a streamed mesh rounds its positions.

use bytemuck::{Pod, Zeroable};

use crate::asset::mesh_builder::bits_to_hold;
use crate::error::Value;
use crate::math::{Bounds, Ints, Vec3, each};
use crate::{Error, Precision};

/// Divides a range into at most 2^15 steps a side. One meshlet can then span all of it, so the mesh's meshlets hold
/// however its vertices move.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LiveGrid {
    /// The range's corners, as the bits of an `Fx`.
    low: Ints,
    high: Ints,
    /// The low corner, in steps.
    origin: Ints,
    /// A step is 2^this of an `Fx`'s, and `half` is half of one.
    step_bits: u32,
    half: i32,
    /// The mesh's own grid is 2^this times finer, as [`Fine`](crate::Fine) has only coarse radii.
    fine_bits: u32,
}

impl LiveGrid {
    /// The most steps along a side, as a power of two.
    const SIDE_BITS: i32 = 15;

    pub fn new<P: Precision>(range: Bounds) -> Result<Self, Error> {
        if range.is_empty() {
            return Err(Error::OutOfRange(Value::LiveRange));
        }
        let (low, high) = (range.min.to_bits(), range.max.to_bits());
        let side_bits = bits_to_hold((0..3).fold(0, |side, i| side.max(high[i].abs_diff(low[i]))));
        let reach_bits = bits_to_hold(reach([low, high]));
        let step_bits = (side_bits - Self::SIDE_BITS).max(reach_bits - 28).clamp(0, 17) as u32;
        let fine_bits = if P::FINE { (28 + step_bits as i32 - reach_bits).clamp(0, 14) as u32 } else { 0 };
        let half = 1 << step_bits >> 1;
        // Rounding then cannot overflow.
        let [low, high] = [low, high].map(|corner| corner.map(|part| part.min(i32::MAX - half)));
        Ok(Self { low, high, origin: low.map(|part| (part + half) >> step_bits), step_bits, half, fine_bits })
    }

    /// The steps from the low corner to `position`, which is clamped to the range.
    #[inline(always)]
    pub fn steps(&self, position: Vec3) -> Ints {
        let bits = position.to_bits();
        each!(|i| self.steps_along(i, bits[i]))
    }

    #[inline(always)]
    pub fn steps_along(&self, axis: usize, bits: i32) -> i32 {
        let clamped = bits.max(self.low[axis]).min(self.high[axis]);
        clamped.wrapping_add(self.half).wrapping_shr(self.step_bits).wrapping_sub(self.origin[axis])
    }

    /// The inverse of [`LiveGrid::steps`].
    #[inline(always)]
    pub fn position(&self, steps: Ints) -> Vec3 {
        Vec3::from_bits(each!(|i| (self.origin[i] + steps[i]).wrapping_shl(self.step_bits)))
    }

    /// The same place on the mesh's own grid.
    #[inline(always)]
    pub fn on_mesh<P: Precision>(&self, steps: Ints) -> Ints {
        each!(|i| self.lengthened::<P>(self.origin[i].wrapping_add(steps[i])))
    }

    /// A number of steps, in those of the mesh's own grid.
    #[inline(always)]
    pub fn lengthened<P: Precision>(&self, steps: i32) -> i32 {
        if P::FINE { steps.wrapping_shl(self.fine_bits) } else { steps }
    }

    /// The steps from the low corner to the range's centre.
    pub fn middle(&self) -> Ints {
        self.steps(Vec3::from_bits(self.high)).map(|steps| steps / 2)
    }

    /// The range's corners on the mesh's own grid.
    pub fn corners<P: Precision>(&self) -> [Ints; 2] {
        [self.low, self.high].map(|corner| self.on_mesh::<P>(self.steps(Vec3::from_bits(corner))))
    }

    /// A step of the mesh's own grid is 2^this model units.
    pub fn exponent(&self) -> i32 {
        self.step_bits as i32 - self.fine_bits as i32 - 16
    }

    /// The mesh's coordinates lie within ±2^this, which also holds the least radius.
    pub fn reach_bits<P: Precision>(&self) -> u8 {
        bits_to_hold(reach(self.corners::<P>())).max(14) as u8
    }
}

/// The largest coordinate of two corners.
fn reach(corners: [Ints; 2]) -> u32 {
    corners.as_flattened().iter().fold(0, |reach, part| reach.max(part.unsigned_abs()))
}
