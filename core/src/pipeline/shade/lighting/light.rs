//! One light, as one object sees it.

use bytemuck::{Pod, Zeroable};

use super::VaryingScale;
use super::spot::Cone;
use crate::Fast;
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::scaled::Vector;
use crate::math::{Ints, each};
use crate::precision::Divisor;

/// A light's colour times a material's, as three mantissas and a shared shift.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Intensity {
    channels: [u16; 3],
    /// A channel times a factor with 15 fraction bits is shifted right by this.
    shift: i16,
}

impl Intensity {
    #[inline(never)]
    pub fn new(light: &Vector, surface: &Vector) -> Self {
        let color = light.times(surface);
        Self {
            channels: each!(|i| (color.entries[i] >> 15) as u16),
            shift: (-color.exponent).clamp(-9999, 9999) as i16,
        }
    }

    /// Readies it for [`Intensity::directional_term`]. With `like_sun`, that rounds exactly as a `Sun` does.
    #[inline(always)]
    pub fn make_directional(&mut self, like_sun: bool) {
        self.shift = self.shift.clamp(7, 31);
        if like_sun && self.shift > 15 {
            let excess = core::mem::replace(&mut self.shift, 15) - 15;
            self.channels = each!(|c| (u32::from(self.channels[c]) >> excess) as u16);
        }
    }

    /// At least the [`logarithm`] of its brightest channel over white.
    pub fn peak(&self, scale: &VaryingScale) -> i32 {
        let peak = self.channels.iter().fold(1, |peak, &channel| peak.max(i32::from(channel)));
        logarithm(peak) + 2 + (15 - i32::from(self.shift)) * OCTAVE - logarithm(scale.gain[0])
    }

    /// The distance from normal to halfway vector, with 14 fraction bits, at which a highlight of this intensity has
    /// faded to 1/128. For a distance d, it falls faster than e^(-shininess · d² / 2). `falloff` is the
    /// [`logarithm`] of what the light is divided by.
    pub fn highlight_radius(&self, scale: &VaryingScale, shininess: i32, falloff: i32) -> i32 {
        // Times 2 · ln 2, with 16 fraction bits.
        let wanted = (self.peak(scale) - falloff + 7 * OCTAVE).clamp(0, 32 * OCTAVE) * (90_856 / OCTAVE);
        match shininess.clamp(1, 1 << 29) {
            shininess if wanted >= 2 * shininess => 1 << 15,
            shininess => (Divisor::<Fast>::new(shininess).ratio(wanted) as u32).isqrt() as i32,
        }
    }

    /// One light's term is clamped below 2^23, so that both terms of 64 lights fit in one sum.
    #[inline(always)]
    pub fn term(&self, channel: usize, factor: i32, extra_shift: i32) -> i32 {
        (factor * i32::from(self.channels[channel]))
            >> ((i32::from(self.shift) + extra_shift - 7).clamp(0, 24) + 7)
    }

    /// The same for a light that does not fall off, whose shift has already been clamped.
    #[inline(always)]
    pub fn directional_term(&self, channel: usize, factor: i32) -> i32 {
        (factor * i32::from(self.channels[channel])).wrapping_shr(self.shift as u32)
    }
}

/// A light, multiplied by one object's material and moved to its lighting space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ObjectLight {
    /// A point light's position, or the direction to any other with 14 fraction bits.
    pub(super) vector: Ints,
    pub(super) diffuse: Intensity,
    pub(super) specular: Intensity,
    /// [`Self::DIRECTIONAL`], [`Self::POINT`] or [`Self::SPOT`].
    pub(super) kind: u32,
    pub(super) cone: Cone,
    /// See [`Intensity::highlight_radius`].
    pub(super) highlight_radius: i32,
}

impl ObjectLight {
    pub(super) const DIRECTIONAL: u32 = 0;
    pub(super) const POINT: u32 = 1;
    pub(super) const SPOT: u32 = 2;
}
