//! A spot light's cone.

use bytemuck::{Pod, Zeroable};

use crate::Precision;
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::{Angle, Ints, Vec3, dot, each};
use crate::precision::{Divisor, direction_of};

/// Angles are kept as squared chords between unit vectors. Unlike a cosine, those keep the bits of a narrow angle.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cone {
    /// With 14 fraction bits.
    axis: Ints,
    /// With 28 fraction bits: the outer angle, and how much less the inner one is.
    outer: i32,
    penumbra: i32,
}

impl Cone {
    #[inline(never)]
    pub fn new(direction: &Vec3, angles: [Angle; 2]) -> Self {
        // A chord's square is 2 - 2 cos.
        let [inner, outer] = angles
            .map(|angle| ((1 << 30) - Angle::from_bits(angle.to_bits().min(1 << 30)).sin_cos_bits().1) >> 1);
        Self { axis: direction_of(&direction.to_bits()), outer, penumbra: (outer - inner).max(1) }
    }

    /// The [`logarithm`] of the outer angle, in radians.
    pub fn log_angle(&self) -> i32 {
        logarithm(self.outer) / 2 - 14 * OCTAVE
    }

    /// How far into the penumbra a point lies that sees the light in this direction. Outside the cone, it is 0.
    #[inline(always)]
    pub fn depth(&self, to_light: Ints) -> i32 {
        let chord = each!(|axis| to_light[axis] + self.axis[axis]);
        (self.outer - dot(chord, chord)).min(self.penumbra).max(0)
    }

    /// How much of the light reaches that depth, with 15 fraction bits.
    #[inline(always)]
    pub fn attenuation<P: Precision>(&self, depth: i32) -> i32 {
        let share = Divisor::<P>::new(self.penumbra).ratio(depth) >> 13;
        (share * share) >> 15
    }
}
