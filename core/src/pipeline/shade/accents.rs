//! The parts of the lighting equation that spot lights and toon shading add.

use bytemuck::{Pod, Zeroable};

use crate::Precision;
use crate::math::curves::{OCTAVE, logarithm, power};
use crate::math::hint::keep_rolled;
use crate::math::wide::mul_fraction;
use crate::math::{Angle, Ints, Vec3, dot, each};
use crate::precision::{Divisor, direction_of};
use crate::scene::Material;

/// A spot light's cone. Angles are held as squared chords, which keep a narrow one's bits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cone {
    /// With 14 fraction bits.
    axis: Ints,
    /// With 28: at the edge, and how much less where the light is full.
    edge: i32,
    fade: i32,
}

impl Cone {
    #[inline(never)]
    pub fn new(direction: &Vec3, angles: [Angle; 2]) -> Self {
        // A chord's square is 2 - 2 cos.
        let [inner, edge] = angles
            .map(|angle| ((1 << 30) - Angle::from_bits(angle.to_bits().min(1 << 30)).sin_cos_bits().1) >> 1);
        Self { axis: direction_of(&direction.to_bits()), edge, fade: (edge - inner).max(1) }
    }

    /// The [`logarithm`] of about its angle, in radians.
    #[inline(always)]
    pub fn angle(&self) -> i32 {
        logarithm(self.edge) / 2 - 14 * OCTAVE
    }

    /// How far into the fade a point lies that sees the light in this direction. Outside, it is 0.
    #[inline(always)]
    pub fn depth(&self, to_light: Ints) -> i32 {
        let gap = each!(|axis| to_light[axis] + self.axis[axis]);
        (self.edge - dot(gap, gap)).min(self.fade).max(0)
    }

    /// How much of the light goes to that depth, with 15 fraction bits.
    #[inline(always)]
    pub fn share<P: Precision>(&self, depth: i32) -> i32 {
        let share = Divisor::<P>::new(self.fade).ratio(depth) >> 13;
        (share * share) >> 15
    }
}

/// A material's toon shading.
#[derive(Zeroable)]
pub(crate) struct Steps {
    count: i32,
    /// Of one step, with 15 fraction bits.
    size: i32,
    shadow: Ints,
    pub tints: bool,
    /// A highlight is above half where the squared chord from normal to halfway vector is below this.
    highlight: u32,
}

impl Steps {
    /// `shadow` has been multiplied by the material's colour.
    #[inline(never)]
    pub fn new(material: &Material<'_>, shadow: Ints) -> Self {
        let (count, mut highlight) = (material.toon.steps.max(1), 0);
        for bit in (10..29).rev() {
            keep_rolled();
            if power(highlight | 1 << bit, material.shininess.to_bits()) > 0x4000 {
                highlight |= 1 << bit;
            }
        }
        Self {
            count: count.into(),
            size: (0x8000 / u32::from(count)) as i32,
            shadow,
            tints: shadow != [0; 3],
            highlight,
        }
    }

    #[inline(always)]
    pub fn rounded_up(&self, cosine: i32) -> i32 {
        ((cosine * self.count + 0x7FFF) >> 15) * self.size
    }

    #[inline(always)]
    pub fn highlight(&self, squared_chord: u32) -> i32 {
        i32::from(squared_chord <= self.highlight) << 15
    }

    /// The tint where the most direct light has this rounded cosine.
    #[inline(always)]
    pub fn shadow(&self, channel: usize, cosine: i32) -> i32 {
        mul_fraction(self.shadow[channel] << 1, (0x8000 - cosine) as u32)
    }
}
