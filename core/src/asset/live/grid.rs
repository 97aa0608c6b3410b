//! How a live or a streamed mesh rounds its positions.

use bytemuck::{Pod, Zeroable};

use crate::asset::mesh_builder::bits_to_hold;
use crate::error::Value;
use crate::math::{Bounds, Fx, Ints, Vec3, each};
use crate::precision::Stored;
use crate::{Error, Precision};

/// Divides a range into at most 2^15 steps a side. One meshlet can then span all of it, so the mesh's meshlets hold
/// however its vertices move.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LiveGrid {
    /// The least coordinates that round to the range's low corner, as the bits of an `Fx`. From there, those up to
    /// `lengths` further on round to a place in the range.
    starts: Ints,
    lengths: [u32; 3],
    /// In steps: the range's centre from its low corner, and from the model's origin.
    middle: Ints,
    center: Ints,
    /// A step is 2^this of an `Fx`'s.
    step_bits: u32,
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
        // A step inside what an `Fx` holds, rounding cannot overflow.
        let (half, most) = (1 << step_bits >> 1, i32::MAX - (1 << step_bits));
        let [low, high] = [low, high].map(|corner| corner.map(|part| part.max(-most).min(most)));
        let starts = low.map(|part| ((part + half) >> step_bits << step_bits) - half);
        let lengths = each!(|i| high[i].abs_diff(starts[i]));
        let middle = lengths.map(|length| (length >> step_bits) as i32 / 2);
        let center = each!(|i| ((starts[i] + half) >> step_bits) + middle[i]);
        Ok(Self { starts, lengths, middle, center, step_bits, fine_bits })
    }

    /// The steps from the range's centre to `position`, which is clamped to the range. They lie within ±2^14.
    #[inline(always)]
    pub fn steps(&self, position: Vec3) -> Ints {
        each!(|axis| self.steps_along(axis, position.to_bits()[axis]))
    }

    /// The same in place, from the bits of many positions. An axis at a time fits a small CPU's registers.
    #[inline(always)]
    pub fn round_all(&self, positions: &mut [Ints]) {
        self.round_axis::<0>(positions);
        self.round_axis::<1>(positions);
        self.round_axis::<2>(positions);
    }

    #[inline(never)]
    fn round_axis<const AXIS: usize>(&self, positions: &mut [Ints]) {
        for position in positions {
            position[AXIS] = self.steps_along(AXIS, position[AXIS]);
        }
    }

    #[inline(always)]
    fn steps_along(&self, axis: usize, bits: i32) -> i32 {
        let mut distance = bits.wrapping_sub(self.starts[axis]) as u32;
        if distance > self.lengths[axis] {
            distance = self.nearest_end(axis, bits);
        }
        distance.wrapping_shr(self.step_bits) as i32 - self.middle[axis]
    }

    #[cold]
    #[inline(always)]
    fn nearest_end(&self, axis: usize, bits: i32) -> u32 {
        if bits < self.starts[axis] { 0 } else { self.lengths[axis] }
    }

    /// The inverse of [`LiveGrid::steps`].
    #[inline(always)]
    pub fn position(&self, steps: Ints) -> Vec3 {
        Vec3::from_bits(each!(|i| (self.center[i] + steps[i]).wrapping_shl(self.step_bits)))
    }

    /// The same place on the mesh's own grid.
    #[inline(always)]
    pub fn on_mesh<P: Precision>(&self, steps: Ints) -> Ints {
        each!(|i| self.lengthened::<P>(self.center[i].wrapping_add(steps[i])))
    }

    /// The same as an offset from the centre of one of the mesh's stored meshlets.
    #[inline(always)]
    pub fn offset<P: Precision>(&self, steps: Ints) -> [P::Offset; 3] {
        each!(|i| Stored::wrapped(self.lengthened::<P>(steps[i])))
    }

    /// Sets `offset` from the bits of a `position`. A function of its own fits a small CPU's registers.
    #[inline(never)]
    pub fn clamp_to_offset<P: Precision>(&self, position: &Ints, offset: &mut [P::Offset; 3]) {
        each!(|i| offset[i] = Stored::wrapped(self.lengthened::<P>(self.steps_along(i, position[i]))));
    }

    /// A number of steps, in those of the mesh's own grid.
    #[inline(always)]
    pub fn lengthened<P: Precision>(&self, steps: i32) -> i32 {
        if P::FINE { steps.wrapping_shl(self.fine_bits) } else { steps }
    }

    /// The range's corners, in steps from its centre. The second is at least as far away as the first.
    pub fn ends(&self) -> [Ints; 2] {
        [Fx::MIN, Fx::MAX].map(|end| self.steps(Vec3::splat(end)))
    }

    /// The same on the mesh's own grid.
    pub fn corners<P: Precision>(&self) -> [Ints; 2] {
        self.ends().map(|steps| self.on_mesh::<P>(steps))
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
