//! A large triangle's values and their slopes at any pixel, and how far linear steps from there hold.

use bytemuck::{Pod, Zeroable};

use super::segments::{Seed, Segment};
use crate::math::compact::{afresh, looped, unrolled};
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::hint::{for_each_mut, keep_rolled, park, parked, pinned, rolled, settled, together};
use crate::math::wide::{divide, leading_zeros, mul_fraction, mul_short, mul_wide};
use crate::math::{Ints, bounds, each, magnitude};
use crate::pipeline::raster::Gradients;
use crate::pipeline::shade::Paint;
use crate::pipeline::shade::fused::{Words, light_step, pair};
use crate::precision::Divisor;
use crate::{Fast, Precision};

const LONGEST_SEGMENT: usize = 32;
/// How far a lane may stray from its range. Every kernel's scale has room for it.
const SLACK: i32 = 96;

/// A value that is linear on the screen.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Linear {
    across: i32,
    down: i32,
    origin: i32,
}

impl Linear {
    /// With these `values` at the gradients' corners.
    #[inline(always)]
    fn through<P: Precision>(gradients: &Gradients<'_, P>, values: &Ints) -> Self {
        let plane = gradients.plane(values);
        Self {
            across: P::from_level(plane.dx),
            down: P::from_level(plane.dy),
            origin: P::from_level(plane.origin),
        }
    }

    /// `across` is its own, which callers have at hand.
    #[inline(always)]
    fn at(&self, across: i32, column: i32, row: i32) -> i32 {
        let (mut origin, mut down) = (parked(&self.origin), parked(&self.down));
        together!(origin, down);
        origin.wrapping_add(down.wrapping_mul(row)).wrapping_add(across.wrapping_mul(column))
    }
}

/// One interpolated value: its difference from `base`, divided by distance, is linear on the screen.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Value {
    rise: Linear,
    base: i32,
    /// The least and the most that it may be: a little beyond what it is at the corners.
    limits: [i32; 2],
    /// Not zero for a lane that perspective hardly bends. `rise` is then the lane itself, with 14 fraction bits.
    straight: i32,
}

/// A triangle, ready to cut into segments.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Perspective {
    nearness: Linear,
    least_nearness: i32,
    /// Texture coordinates differ from their base by less than 2^(28 - this).
    uv_shift: u32,
    /// Rounds a shift by `uv_shift`.
    uv_half: i32,
    /// The pixels in a whole segment.
    pub segment: i32,
    /// The texture coordinates, then the lanes.
    values: [Value; 8],
}

impl Perspective {
    /// Fits the texture coordinates, if there is a texture, and the first `lanes`. If `even`, those are
    /// the first corner's all over.
    #[inline(never)]
    pub fn fit<P: Precision>(
        &mut self,
        paint: &Paint<'_>,
        gradients: &Gradients<'_, P>,
        lanes: usize,
        even: bool,
    ) {
        let (corners, nearness) = (&gradients.corners, gradients.perspective());
        (self.nearness, self.least_nearness) = (Linear::through(gradients, &nearness), nearness[0]);
        // Linear steps over n pixels err by n² / 4 · slope · tilt, where the slope is the value's
        // change per pixel and the tilt is the relative change of nearness. Both are a step over
        // the nearness, so the largest step and the furthest corner bound them.
        let (nearness_step, mut steepest, mut bent) = (self.nearness.across, 0, false);
        let (texture, [u, v, lane_values @ ..]) = (paint.material.texture.as_ref(), &mut self.values);
        let mut reach = 1;
        for (at, other) in rolled(3).map(|i| (corners[i], corners[if i == 0 { 2 } else { i - 1 }])) {
            each!(|axis in 0, 1| reach |= magnitude(other.uv[axis].wrapping_sub(at.uv[axis])));
        }
        self.uv_shift = leading_zeros(reach).max(4) - 4;
        self.uv_half = 1 << self.uv_shift >> 1;
        if let Some(texture) = texture {
            for axis in rolled(2) {
                let value = if axis == 0 { &mut *u } else { &mut *v };
                let mut rises = each!(|i| afresh(corners)[i].uv[axis]);
                value.fit(gradients, &nearness, &mut rises, self.uv_shift + 2);
                let mut step = 0;
                for i in unrolled(3) {
                    let part = (rises[i] >> 16).wrapping_mul(nearness_step >> 14);
                    step = step.max(magnitude(value.rise.across.wrapping_sub(part)));
                }
                steepest = steepest.max(mul_fraction(step as i32, texture.side(axis) << 5));
            }
        }
        let spread = (nearness[gradients.nearest()] - nearness[0]) as u32 >> 14;
        for (lane, value) in rolled(lanes).zip(lane_values) {
            let mut at: Ints = each!(|i| corners[if even { 0 } else { i }].lanes[lane % 6].into());
            let (least, most) = bounds(at[0], at[1], at[2]);
            let slight = (most - least) as u32 * spread <= light_step(paint) * (nearness[0] as u32 >> 14);
            // Where lanes are normals, even a slight bend would move a toon step.
            let straight = slight && !paint.per_pixel;
            (value.limits, value.straight) = ([least - SLACK, most + SLACK], straight.into());
            if straight {
                value.rise = Linear::through(gradients, &each!(|i| at[i] << 14));
            } else {
                value.fit(gradients, &nearness, &mut at, 14);
                bent = true;
            }
        }
        // Logarithms of the n² that each bound allows: a sixteenth of a tilt for bent light, or an eighth
        // without; and a third of a texel or, where texels are smaller than that, a 27th of a pixel.
        let scale = logarithm(nearness[0]);
        let level = scale - logarithm(nearness_step);
        let slope = logarithm(steepest) - scale + (23 - self.uv_shift as i32) * OCTAVE;
        let allowed = (2 * (level - if bent { 4 } else { 3 } * OCTAVE))
            .min(level + OCTAVE / 2 - slope.min(13 * OCTAVE / 4));
        let allowed = if bent || texture.is_some() { allowed } else { i32::MAX };
        static LENGTHS: [u8; 21] =
            [1, 1, 1, 1, 2, 2, 2, 4, 4, 4, 6, 6, 8, 10, 12, 14, 16, 20, 24, 28, LONGEST_SEGMENT as u8];
        self.segment = LENGTHS[(allowed >> 2).clamp(0, 20) as usize].into();
    }

    /// Turns each segment's [`Seed`] into its first values and their steps: the texture coordinates if
    /// `TEXTURED`, and `LANES` lanes.
    #[inline(always)]
    pub fn sample<const TEXTURED: bool, const LANES: usize>(&self, segments: &mut [Segment]) {
        for_each_mut(
            segments,
            #[inline(always)]
            |Segment { first, step, .. }| {
                keep_rolled();
                let seed: &Seed = bytemuck::must_cast_ref(first);
                let (column, row) = (parked(&seed.column), parked(&seed.row));
                let (mut tilt, mut least) = (parked(&self.nearness.across), parked(&self.least_nearness));
                together!(tilt, least);
                let spot = Spot {
                    column,
                    row,
                    tilt,
                    divisor: Divisor::new(self.nearness.at(tilt, column, row).max(least)),
                };
                // Each word is stored as soon as it is known. Only the last two cover what the others need of the seed.
                let early: Option<Seed> = (LANES > 4).then(|| bytemuck::must_cast(*first));
                let lead = |first: &Words| {
                    early.map_or_else(
                        || parked(&bytemuck::must_cast_ref::<_, Seed>(first).lead),
                        |seed| seed.lead,
                    )
                };
                let word = |lead: i32, [low, high]: [[i32; 2]; 2], first: &mut u32, step: &mut u32| {
                    let both = pair(low[1], high[1]);
                    park(step, both);
                    park(first, pair(low[0], high[0]).wrapping_add(both.wrapping_mul(lead as u32)));
                };
                if TEXTURED {
                    let mut halves = each!(|axis in 0, 1| self.coordinate(&self.values[axis], &spot));
                    halves[0][0] &= 0xFFFF;
                    word(lead(first), halves, &mut first.uv, &mut step.uv);
                }
                each!(|i| if 2 * i < LANES {
                    let reach = || early.unwrap_or_else(|| bytemuck::must_cast(*first)).reach;
                    let halves = each!(|half in 0, 1| if 2 * i + half < LANES { self.values[2 + 2 * i + half].lane(&spot, reach) } else { [0; 2] });
                    word(lead(first), halves, &mut first.colors[i], &mut step.colors[i]);
                });
            },
        );
    }

    /// A texture coordinate and its step.
    #[inline(always)]
    fn coordinate(&self, value: &Value, spot: &Spot) -> [i32; 2] {
        let across = parked(&value.rise.across);
        let (rise, mut slope) = spot.divided(value.rise.at(across, spot.column, spot.row), across);
        let (mut shift, mut half, mut base) =
            (parked(&self.uv_shift), parked(&self.uv_half), parked(&value.base));
        together!(slope, shift, half, base);
        [
            settled(base.wrapping_add(rise.wrapping_shr(shift))),
            settled(spot.divisor.ratio(slope).wrapping_add(half).wrapping_shr(shift)),
        ]
    }
}

/// The pixel where a segment's values are exact.
struct Spot {
    column: i32,
    row: i32,
    /// The step of nearness across.
    tilt: i32,
    divisor: Divisor<Fast>,
}

impl Spot {
    /// `rise` over nearness; and the slope of that quotient times nearness, where `across` is the rise's.
    #[cfg_attr(compact, inline(never))]
    #[cfg_attr(not(compact), inline(always))]
    fn divided(&self, rise: i32, across: i32) -> (i32, i32) {
        let rise = self.divisor.ratio(rise);
        let part = pinned(mul_short(self.tilt, pinned((rise << 2) as u32) as i32 >> 16) as u32);
        (rise, settled(across.wrapping_sub((part << 2) as i32)))
    }
}

impl Value {
    /// Fits it to `values` at the gradients' corners, and leaves there their differences from the base, shifted left.
    #[cfg_attr(compact, inline(never))]
    #[cfg_attr(not(compact), inline(always))]
    fn fit<P: Precision>(
        &mut self,
        gradients: &Gradients<'_, P>,
        nearness: &Ints,
        values: &mut Ints,
        shift: u32,
    ) {
        self.base = values[gradients.nearest()];
        let heights = looped!(|i| {
            values[i] = values[i].wrapping_sub(self.base).wrapping_shl(shift);
            (mul_wide(values[i], nearness[i] << 2) >> 32) as i32
        });
        self.rise = Linear::through(gradients, &heights);
    }

    /// A lane and its step. No pixel of the segment is further from the spot than `reach`.
    #[inline(always)]
    fn lane(&self, spot: &Spot, reach: impl Fn() -> i32) -> [i32; 2] {
        let (mut straight, across) = (parked(&self.straight), parked(&self.rise.across));
        let mut rise = self.rise.at(across, spot.column, spot.row);
        together!(straight, rise);
        if straight != 0 {
            return [rise >> 14, across.wrapping_add(1 << 13) >> 14];
        }
        let (rise, slope) = spot.divided(rise, across);
        let lane = settled(parked(&self.base).wrapping_add(rise >> 12));
        let step = settled(spot.divisor.ratio(slope).wrapping_add(1 << 11) >> 12);
        let (limits, reach) = (each!(|end in 0, 1| parked(&self.limits[end])), reach());
        if step.abs() * reach > (lane - limits[0]).min(limits[1] - lane) {
            return self.held(lane, step, reach).into();
        }
        [lane, step]
    }

    /// A lane and its step, changed so that `reach` steps either way stay within the limits.
    #[cold]
    #[inline(never)]
    fn held(&self, lane: i32, step: i32, reach: i32) -> (i32, i32) {
        let lane = lane.max(self.limits[0]).min(self.limits[1]);
        let room = (lane - self.limits[0]).min(self.limits[1] - lane);
        (lane, step.signum() * divide(room as u32, reach.max(1) as u32).0.min(step.unsigned_abs()) as i32)
    }
}
