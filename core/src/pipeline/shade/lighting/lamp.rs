//! One light, as one object sees it.

use bytemuck::{Pod, Zeroable};

use super::LaneScale;
use crate::Fast;
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::hint::parked;
use crate::math::scaled::Vector;
use crate::math::{Ints, each};
use crate::pipeline::shade::accents::Cone;
use crate::precision::Divisor;

/// A colour that is multiplied by a factor with 15 fraction bits, then shifted right.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tint {
    channels: [u16; 3],
    shift: i16,
}

impl Tint {
    #[inline(never)]
    pub fn new(light: &Vector, surface: &Vector) -> Self {
        let color = light.times(surface);
        Self {
            channels: each!(|i| (color.entries[i] >> 15) as u16),
            shift: (-color.exponent).clamp(-9999, 9999) as i16,
        }
    }

    /// Readies it for [`Tint::steady_term`]. In `whole_steps` of a lane, that gives just what a sun's gain does.
    #[inline(always)]
    pub fn make_steady(&mut self, whole_steps: bool) {
        self.shift = self.shift.clamp(7, 31);
        if whole_steps && self.shift > 15 {
            let excess = core::mem::replace(&mut self.shift, 15) - 15;
            self.channels = each!(|c| (u32::from(self.channels[c]) >> excess) as u16);
        }
    }

    /// A copy, from loads that follow each other.
    #[inline(always)]
    pub fn parked(&self) -> Self {
        Self { channels: each!(|c| parked(&self.channels[c])), shift: parked(&self.shift) }
    }

    /// At least the [`logarithm`] of its brightest channel over white.
    pub fn peak(&self, scale: &LaneScale) -> i32 {
        let peak = self.channels.iter().fold(1, |peak, &channel| peak.max(i32::from(channel)));
        logarithm(peak) + 2 + (15 - i32::from(self.shift)) * OCTAVE - logarithm(scale.gain[0])
    }

    /// The distance between unit vectors, in 2^-14, at which a highlight of this colour has faded to
    /// 1/128. With d for that distance, it falls faster than e^(-shininess · d² / 2).
    pub fn glint_chord(&self, scale: &LaneScale, shininess: i32) -> i32 {
        // Times 2 · ln 2, with 16 fraction bits.
        let (wanted, shininess) = (
            (self.peak(scale) + 7 * OCTAVE).clamp(0, 32 * OCTAVE) * (90_856 / OCTAVE),
            shininess.clamp(1, 1 << 29),
        );
        if wanted >= 2 * shininess {
            1 << 15
        } else {
            (Divisor::<Fast>::new(shininess).ratio(wanted) as u32).isqrt() as i32
        }
    }

    /// One light's term is held below 2^23, so that both terms of 64 lights fit in one sum.
    #[inline(always)]
    pub fn term(&self, channel: usize, factor: i32, extra_shift: i32) -> i32 {
        (factor * i32::from(self.channels[channel]))
            >> ((i32::from(self.shift) + extra_shift - 7).clamp(0, 24) + 7)
    }

    /// The same, for a light that does not fall off: its shift has been clamped once and for all.
    #[inline(always)]
    pub fn steady_term(&self, channel: usize, factor: i32) -> i32 {
        (factor * i32::from(self.channels[channel])).wrapping_shr(self.shift as u32)
    }
}

/// A light, multiplied by one object's material and moved to its lighting space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Lamp {
    /// A point light's position, or the direction to any other with 14 fraction bits.
    pub(super) toward: Ints,
    pub(super) diffuse: Tint,
    pub(super) specular: Tint,
    /// 1 for a point light, and 2 for one with a cone.
    pub(super) is_point: u32,
    pub(super) cone: Cone,
    /// Where a normal is further than this from the halfway vector, in 2^-14, the highlight is too
    /// faint to show in [`Fast`] precision.
    pub(super) glint_chord: i32,
}
