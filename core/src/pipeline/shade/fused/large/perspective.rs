//! A large triangle's values and their slopes at any pixel, and how far linear steps from there hold.

use bytemuck::{Pod, Zeroable};

use super::segments::{Seed, Segment};
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::hint::{for_each_mut, keep_rolled, opaque, parked, pinned, rolled, settled, together};
use crate::math::wide::{divide, leading_zeros, mul_fraction, mul_short, mul_wide};
use crate::math::{each, magnitude};
use crate::pipeline::raster::{Gradients, Plane};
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
    #[inline(always)]
    fn of<P: Precision>(plane: Plane<P>) -> Self {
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

impl Words {
    #[inline(always)]
    fn copy_to<const TEXTURED: bool, const LANES: usize>(&self, other: &mut Self) {
        if TEXTURED {
            other.uv = self.uv;
        }
        each!(|i| if 2 * i < LANES {
            other.colors[i] = self.colors[i];
        });
    }

    #[inline(always)]
    fn set<const TEXTURED: bool, const LANES: usize>(&mut self, values: [i32; 8]) {
        if TEXTURED {
            self.uv = pair(values[0], values[1]);
        }
        each!(|i| if 2 * i < LANES {
            self.colors[i] = pair(values[2 + 2 * i], values[3 + 2 * i]);
        });
    }
}

impl Perspective {
    /// Fits the texture coordinates, if there is a texture, and the first `lanes`.
    #[inline(never)]
    pub fn fit<P: Precision>(&mut self, paint: &Paint<'_>, gradients: &Gradients<'_, P>, lanes: usize) {
        let (corners, nearness, nearest) = (gradients.corners, gradients.perspective(), gradients.nearest());
        (self.nearness, self.least_nearness) = (Linear::of(gradients.plane(nearness)), nearness[0]);
        let mut reach = 0;
        each!(|axis in 0, 1| each!(|i| reach |= magnitude(corners[i].uv[axis].wrapping_sub(corners[(i + 1) % 3].uv[axis]))));
        self.uv_shift = leading_zeros(reach | 1).max(4) - 4;
        self.uv_half = 1 << self.uv_shift >> 1;

        // Linear steps over n pixels err by n² / 4 · slope · tilt, where the slope is the value's
        // change per pixel and the tilt is the relative change of nearness. Both are a step over
        // the nearness, so the largest step and the furthest corner bound them.
        let (nearness_step, mut steepest) = (self.nearness.across, 0);
        let (mut bent, spread) = (false, (nearness[nearest] - nearness[0]) as u32 >> 14);
        let sides = paint.material.texture.as_ref().map(|texture| texture.size());
        let first = if sides.is_some() { 0 } else { 2 };
        for slot in rolled(opaque((2 + lanes - first) as u32) as usize).map(|slot| (first + slot) % 8) {
            let value = &mut self.values[slot];
            let at =
                each!(|i| if slot < 2 { corners[i].uv[slot] } else { corners[i].lanes[slot - 2].into() });
            let (mut shift, mut straight) = (self.uv_shift + 2, false);
            if slot >= 2 {
                let [least, most] = [at[0].min(at[1]).min(at[2]), at[0].max(at[1]).max(at[2])];
                (shift, straight) =
                    (14, (most - least) as u32 * spread <= light_step(paint) * (nearness[0] as u32 >> 14));
                (value.limits, value.straight) = ([least - SLACK, most + SLACK], straight.into());
                bent |= !straight;
            }
            value.base = at[nearest];
            let rises = each!(|i| at[i].wrapping_sub(value.base).wrapping_shl(shift));
            let heights = each!(|i| if straight {
                at[i] << 14
            } else {
                (mul_wide(rises[i], nearness[i] << 2) >> 32) as i32
            });
            value.rise = Linear::of(gradients.plane(heights));
            if let Some(&side) = sides.as_ref().and_then(|sides| sides.get(slot)) {
                let steps = each!(|i| magnitude(
                    value.rise.across.wrapping_sub((rises[i] >> 16).wrapping_mul(nearness_step >> 14))
                ));
                let step = steps[0].max(steps[1]).max(steps[2]);
                steepest = steepest.max(mul_fraction(step as i32, u32::from(side) << 5));
            }
        }
        // Logarithms of the n² that each bound allows: a sixteenth of a tilt for bent light, or an eighth
        // without; and a third of a texel or, where texels are smaller than that, a 22nd of a pixel.
        let scale = logarithm(nearness[0]);
        let level = scale - logarithm(nearness_step);
        let slope = logarithm(steepest) - scale + (23 - self.uv_shift as i32) * OCTAVE;
        let allowed =
            (2 * (level - if bent { 4 } else { 3 } * OCTAVE)).min(level + OCTAVE / 2 - slope.min(3 * OCTAVE));
        let allowed = if bent || sides.is_some() { allowed } else { i32::MAX };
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
            |segment| {
                keep_rolled();
                let seed: &Seed = bytemuck::must_cast_ref(&segment.first);
                let (column, row, tilt) =
                    (parked(&seed.column), parked(&seed.row), parked(&self.nearness.across));
                let divisor = Divisor::<Fast>::new(
                    self.nearness.at(tilt, column, row).max(parked(&self.least_nearness)),
                );
                let (mut values, mut steps) = ([0; 8], [0; 8]);
                each!(|slot in 0, 1, 2, 3, 4, 5, 6, 7| if if slot < 2 { TEXTURED } else { slot < 2 + LANES } {
                    let value = &self.values[slot];
                    let (straight, across) = (slot >= 2 && parked(&value.straight) != 0, parked(&value.rise.across));
                    let rise = value.rise.at(across, column, row);
                    if straight {
                        (values[slot], steps[slot]) = (rise >> 14, across.wrapping_add(1 << 13) >> 14);
                    } else {
                    let rise = divisor.ratio(rise);
                    // The slope of a quotient.
                    let slope = across.wrapping_sub((pinned(mul_short(tilt, pinned((rise << 2) as u32) as i32 >> 16) as u32) << 2) as i32);
                    let mut slope = settled(slope);
                    let (mut shift, mut half, mut base) = (if slot < 2 { parked(&self.uv_shift) } else { 12 }, if slot < 2 { parked(&self.uv_half) } else { 1 << 11 }, parked(&value.base));
                    if slot < 2 {
                        together!(slope, shift, half, base);
                    }
                    values[slot] = settled(base.wrapping_add(rise.wrapping_shr(shift)));
                    steps[slot] = settled(divisor.ratio(slope).wrapping_add(half).wrapping_shr(shift));
                    if slot >= 2 {
                        let room = (values[slot] - value.limits[0]).min(value.limits[1] - values[slot]);
                        if steps[slot].abs() * seed.reach > room {
                            (values[slot], steps[slot]) = value.held(values[slot], steps[slot], seed.reach);
                        }
                    }
                    }
                });
                values[0] &= 0xFFFF;
                let (mut exact, lead) = (Words::default(), seed.lead);
                exact.set::<TEXTURED, LANES>(values);
                segment.step.set::<TEXTURED, LANES>(steps);
                exact
                    .advanced(&segment.step, lead, TEXTURED, LANES)
                    .copy_to::<TEXTURED, LANES>(&mut segment.first);
            },
        );
    }
}

impl Value {
    /// A lane and its step, changed so that `reach` steps either way stay within the limits.
    #[cold]
    #[inline(never)]
    fn held(&self, lane: i32, step: i32, reach: i32) -> (i32, i32) {
        let lane = lane.max(self.limits[0]).min(self.limits[1]);
        let room = (lane - self.limits[0]).min(self.limits[1] - lane);
        (lane, step.signum() * divide(room as u32, reach.max(1) as u32).0.min(step.unsigned_abs()) as i32)
    }
}
