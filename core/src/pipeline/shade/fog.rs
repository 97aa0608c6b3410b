//! How much fog lies in front of each depth.

use crate::math::Angle;
use crate::math::scaled::Vector;
use crate::math::wide::mul_wide;
use crate::pipeline::geometry::view::View;
use crate::pipeline::raster::depth_bias;
use crate::precision::Divisor;
use crate::scene::Fog;
use crate::{Fine, Precision};

/// 1, for a distance as a share of the fog's end.
const ONE: i32 = 1 << 28;

/// A frame's fog, in terms of a vertex's depth.
pub(crate) struct FogCurve {
    pub color: [u8; 3],
    /// The depth at the fog's end, below 2^30.
    end: i32,
    /// Its start as a share of its end, below [`ONE`].
    start: i32,
    /// Takes the place of those two with an orthographic camera.
    linear: Option<LinearFog>,
}

/// Fog that is linear in depth.
#[derive(Clone, Copy)]
struct LinearFog {
    /// The depth at the fog's start.
    start: i64,
    /// How far depth falls up to its end, shifted right by `shift` to fit.
    length: i32,
    shift: u32,
}

impl FogCurve {
    /// `fov` is the camera's, and depth is 2^30 where w is `2^nearest_exponent`.
    #[inline(never)]
    pub fn new(fog: &Fog, view: &View, fov: Angle, nearest_exponent: i32) -> Self {
        let end = fog.end.to_bits().max(2);
        let start = Divisor::<Fine>::new(end >> 1).ratio(fog.start.to_bits().clamp(0, end) >> 1);
        // w is the distance times sin(fov / 2).
        let sin = Angle::from_bits(fov.to_bits() / 2).sin_cos_bits().0;
        let w = Vector::new([end; 3], -16).times(&Vector::new([sin; 3], -30));
        let inverse = Divisor::<Fine>::new(w.entries[0].max(1 << 29)).ratio(1 << 29);
        let depth = Vector::new([inverse; 3], nearest_exponent - w.exponent - 27);
        Self {
            color: fog.color.to_rgb888(),
            linear: view.orthographic.map(|view| {
                let start = view.depth_at(fog.start);
                let length = (start - view.depth_at(fog.end)).max(1);
                let shift = 35u32.saturating_sub(length.leading_zeros());
                LinearFog { start, length: (length >> shift) as i32, shift }
            }),
            end: if depth.exponent > 0 { (1 << 30) - 1 } else { depth.in_units(0)[0].max(1) },
            start: start.clamp(0, ONE - (1 << 12)),
        }
    }

    /// How much fog lies before a stored depth, out of 256.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn share<P: Precision>(&self, stored: P::Depth) -> u32 {
        let depth = (stored.into() << P::DROPPED_DEPTH_BITS).saturating_sub(depth_bias::<P>() as u32);
        let share = if let Some(LinearFog { start, length, shift }) = self.linear {
            Divisor::<P>::new(length)
                .ratio(((start - i64::from(depth)) >> shift).max(0).min(length.into()) as i32)
        } else {
            let distance = Divisor::<P>::new((depth.min((1 << 30) - 1) as i32).max(self.end)).ratio(self.end);
            Divisor::<P>::new(ONE - self.start).ratio((distance.min(ONE) - self.start).max(0))
        };
        ((share as u32 + (1 << 19)) >> 20).min(256)
    }

    /// The stored depth at which the fog's share is `part / 128`, for a part of at least 1.
    #[inline(always)]
    pub fn depth_at<P: Precision>(&self, part: i32) -> u32 {
        let depth = match self.linear {
            Some(LinearFog { start, length, shift }) => start - (mul_wide(length, part) >> 7 << shift),
            None => {
                // The distance is at least 1/128, and the ratio takes a value of up to twice its divisor.
                let distance = self.start + ((ONE - self.start) >> 7) * part;
                mul_wide(self.end, Divisor::<Fine>::new(distance).ratio(1 << 21)) >> 21
            }
        };
        (depth.clamp(0, 1 << 30) as u32 + depth_bias::<P>() as u32) >> P::DROPPED_DEPTH_BITS
    }
}
