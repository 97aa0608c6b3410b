//! Perspective-correct values and slopes at any pixel of a triangle, and how far linear steps from there hold.

use bytemuck::Zeroable;

use super::Gradients;
use super::segments::Segment;
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::wide::{divide, leading_zeros, mul_fraction, mul_short, mul_wide};
use crate::math::{Ints, each, hint, magnitude, min_max};
use crate::pipeline::raster::Tolerance;
use crate::pipeline::raster::words::{UV, VARYINGS, pair};
use crate::precision::Divisor;
use crate::{Fast, Precision};

/// How far a varying may stray from its range at the vertices. Every shader has room for that.
const OVERSHOOT: i32 = 96;

/// The most pixels that take linear steps of light, or share a mipmap level.
pub(super) const SEGMENT_LENGTH: i32 = 32;

/// A value that is linear on the screen.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
struct Linear {
    across: i32,
    down: i32,
    origin: i32,
}

impl Linear {
    /// With these `values` at the gradients' vertices.
    #[inline(always)]
    fn through<P: Precision>(gradients: &Gradients<'_, P>, values: &Ints) -> Self {
        let plane = gradients.plane(values);
        Self {
            across: P::whole_part(plane.dx),
            down: P::whole_part(plane.dy),
            origin: P::whole_part(plane.origin),
        }
    }

    /// `across` is its own, which callers have at hand.
    #[inline(always)]
    fn at(&self, across: i32, column: i32, row: i32) -> i32 {
        let (origin, down) = (hint::reload(&self.origin), hint::reload(&self.down));
        origin.wrapping_add(down.wrapping_mul(row)).wrapping_add(across.wrapping_mul(column))
    }
}

/// One interpolated value. Its difference from `base`, divided by w, is linear on the screen.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
struct Attribute {
    over_w: Linear,
    base: i32,
    /// For a varying, the least and the most that it may be.
    limits: [i32; 2],
    /// Not zero for a varying that perspective hardly changes. `over_w` is then the varying itself, with 14 fraction bits.
    affine: i32,
}

/// A triangle, ready to interpolate.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct Perspective {
    inverse_w: Linear,
    least_inverse_w: i32,
    /// Texture coordinates differ from their base by less than 2^(28 - this).
    uv_shift: u32,
    /// Rounds a shift by `uv_shift`.
    uv_half: i32,
    /// The most pixels that may take linear steps.
    pub segment_length: i32,
    /// The same for texture coordinates alone. It is longer where w hardly changes along a row, as on a floor.
    pub long_segment_length: i32,
    /// Whether any varying is corrected for perspective.
    any_corrected: bool,
    uv: [Attribute; 2],
    varyings: [Attribute; 6],
}

impl Perspective {
    /// Fits the texture coordinates if they are wanted, and the first `varyings`.
    #[inline(never)]
    pub fn fit<P: Precision>(
        &mut self,
        gradients: &Gradients<'_, P>,
        tolerance: &Tolerance,
        uv: bool,
        varyings: usize,
    ) {
        let inverse_w = gradients.inverse_w();
        (self.inverse_w, self.least_inverse_w) = (Linear::through(gradients, &inverse_w), inverse_w[0]);
        // Linear steps over n pixels err by n² / 4, times the value's change per pixel, times the relative change of
        // 1 / w per pixel. The furthest vertex bounds both. All of these are logarithms, and `allowed` is that of n².
        let scale = logarithm(inverse_w[0]);
        let flatness = scale - logarithm(self.inverse_w.across);
        let mut allowed = i32::MAX;
        if uv {
            let [texels, repeats] =
                self.fit_uv(gradients, &inverse_w, tolerance).map(|steepest| steepest - scale);
            // A third of a texel or, where texels are smaller than that, a 27th of a pixel.
            allowed = (2 * (flatness - 3 * OCTAVE)).min(flatness + OCTAVE / 2 - texels.min(13 * OCTAVE / 4));
            if tolerance.needs_repeats {
                allowed = allowed.min(-2 * repeats - OCTAVE);
            }
        }
        self.any_corrected = self.fit_varyings(gradients, &inverse_w, tolerance, varyings);
        if self.any_corrected {
            // 1 / w changes by at most a sixteenth along a segment.
            allowed = allowed.min(2 * (flatness - 4 * OCTAVE));
        }
        static LENGTHS: [u8; 21] = [1, 1, 1, 1, 2, 2, 2, 4, 4, 4, 6, 6, 8, 10, 12, 14, 16, 20, 24, 28, 32];
        self.segment_length = LENGTHS[(allowed >> 2).clamp(0, 20) as usize].into();
        // A step is rounded to 1/65,536 of a repeat. Along a long segment that must add up to under 1/16 of a texel, and
        // 1 / w may change by 1/32.
        let side = tolerance.texture_size[0].max(tolerance.texture_size[1]);
        let octaves = ((allowed / 2).min(flatness - 5 * OCTAVE) / OCTAVE).clamp(0, 8);
        let long = (1 << octaves).min(1 << leading_zeros(side.max(2) - 1).saturating_sub(18));
        self.long_segment_length = self.segment_length.max(long);
    }

    /// Returns the logarithms of the most texels, and the most repeats, that a pixel steps across, times 1 / w.
    #[inline(always)]
    fn fit_uv<P: Precision>(
        &mut self,
        gradients: &Gradients<'_, P>,
        inverse_w: &Ints,
        tolerance: &Tolerance,
    ) -> [i32; 2] {
        let (vertices, mut widest) = (&gradients.vertices, 1);
        for (one, other) in [(0, 1), (1, 2), (2, 0)] {
            each!(|axis in 0, 1| widest |= magnitude(vertices[one].uv[axis].wrapping_sub(vertices[other].uv[axis])));
        }
        self.uv_shift = leading_zeros(widest).max(4) - 4;
        self.uv_half = 1 << self.uv_shift >> 1;
        let (mut texels, mut repeats) = (0, 0);
        for (axis, attribute) in self.uv.iter_mut().enumerate() {
            let deltas =
                attribute.fit(gradients, inverse_w, &each!(|i| vertices[i].uv[axis]), self.uv_shift + 2);
            let slope = |delta: i32| {
                attribute.over_w.across.wrapping_sub((delta >> 16).wrapping_mul(self.inverse_w.across >> 14))
            };
            let steepest =
                deltas.into_iter().fold(0, |steepest, delta| steepest.max(magnitude(slope(delta)))) as i32;
            texels = texels.max(mul_fraction(steepest, tolerance.texture_size[axis] << 5));
            repeats = repeats.max(steepest);
        }
        let unit = (12 - self.uv_shift as i32) * OCTAVE;
        [
            logarithm(texels) + unit + 11 * OCTAVE,
            if tolerance.needs_repeats { logarithm(repeats) + unit } else { 0 },
        ]
    }

    /// Returns whether any of them needs perspective correction.
    #[inline(always)]
    fn fit_varyings<P: Precision>(
        &mut self,
        gradients: &Gradients<'_, P>,
        inverse_w: &Ints,
        tolerance: &Tolerance,
        count: usize,
    ) -> bool {
        let (change, mut any_corrected) =
            ((inverse_w[gradients.nearest()] - inverse_w[0]) as u32 >> 14, false);
        for (index, attribute) in self.varyings.iter_mut().enumerate().take(count) {
            let values: Ints = each!(|i| gradients.vertices[i].varyings[index].into());
            let (least, most) = min_max(values[0], values[1], values[2]);
            let slight =
                (most - least) as u32 * change <= tolerance.varying_step * (inverse_w[0] as u32 >> 14);
            let affine = slight && !tolerance.exact_varyings;
            (attribute.limits, attribute.affine) = ([least - OVERSHOOT, most + OVERSHOOT], affine.into());
            if affine {
                attribute.over_w = Linear::through(gradients, &each!(|i| values[i] << 14));
            } else {
                attribute.fit(gradients, inverse_w, &values, 14);
                any_corrected = true;
            }
        }
        any_corrected
    }

    /// Sets each segment's first values and their steps.
    #[inline(never)]
    pub fn sample<const HAS_UV: bool, const COUNT: usize, const FOOTPRINT: bool>(
        &self,
        segments: &mut [Segment],
    ) {
        hint::for_each_mut(
            segments,
            #[inline(always)]
            |segment| {
                // Varyings that are all affine need no division.
                let pixel = self.pixel(segment, HAS_UV || self.any_corrected);
                // Each word is stored as soon as it is known.
                let mut set = |word: usize, [low, high]: [[i32; 2]; 2]| {
                    let step = pair(low[1], high[1]);
                    hint::spill(&mut segment.step.0[word], step);
                    let to_first = step.wrapping_mul(hint::reload(&segment.to_first) as u32);
                    hint::spill(&mut segment.first.0[word], pair(low[0], high[0]).wrapping_add(to_first));
                };
                if HAS_UV {
                    let mut halves = each!(|axis in 0, 1| {
                        let (delta, slope) = pixel.divide(&self.uv[axis].over_w);
                        let coordinate = self.coordinate(axis, &pixel, delta, slope);
                        if FOOTPRINT {
                            (segment.footprint.uv[axis], segment.footprint.steps[axis]) = (coordinate[0], self.steepest(axis, &pixel, delta, slope));
                        }
                        coordinate
                    });
                    halves[0][0] &= 0xFFFF;
                    set(UV, halves);
                }
                each!(|word| if 2 * word < COUNT {
                    let half = |index: usize| {
                        if index < COUNT {
                            self.varyings[index].varying(&pixel, &segment.length)
                        } else {
                            [0; 2]
                        }
                    };
                    set(VARYINGS + word, each!(|i in 0, 1| half(2 * word + i)));
                });
            },
        );
    }

    /// The texture coordinates along a segment.
    #[inline(never)]
    pub fn tangent(&self, segment: &Segment) -> Tangent {
        let pixel = self.pixel(segment, true);
        // The relative change of 1 / w from row to row, with 14 fraction bits.
        let tilt = (pixel.bounded_ratio(self.inverse_w.down) >> 14).clamp(-0x8000, 0x8000);
        let [u, v] = each!(|axis in 0, 1| {
            let (delta, slope) = pixel.divide(&self.uv[axis].over_w);
            let down = slope_times_inverse_w(delta, self.uv[axis].over_w.down, self.inverse_w.down);
            let [value, across] = self.coordinate(axis, &pixel, delta, slope);
            let down = pixel.bounded_ratio(down).wrapping_shr(self.uv_shift);
            (value, Slopes { across, down, turn: mul_short(across << (TURN_BITS + 2), tilt) })
        });
        Tangent { uv: pair(u.0 & 0xFFFF, v.0), step: pair(u.1.across, v.1.across), slopes: [u.1, v.1] }
    }

    /// The most that a texture coordinate changes from a pixel to its neighbours, where its difference from its base is
    /// `delta`, and its slope across times 1 / w is `across`.
    #[inline(always)]
    fn steepest(&self, axis: usize, pixel: &Pixel, delta: i32, across: i32) -> u32 {
        let down = slope_times_inverse_w(delta, self.uv[axis].over_w.down, self.inverse_w.down);
        // The ratio takes a value of up to twice its divisor.
        let steepest = magnitude(across).max(magnitude(down)).min(u32::MAX >> 1 >> pixel.divisor.headroom);
        (pixel.divisor.ratio(steepest as i32) as u32).wrapping_shr(self.uv_shift)
    }

    #[inline(always)]
    fn pixel(&self, segment: &Segment, divides: bool) -> Pixel {
        let (column, row) = (hint::reload(&segment.column), hint::reload(&segment.row));
        let (across, least) = (hint::reload(&self.inverse_w.across), hint::reload(&self.least_inverse_w));
        let divisor = if divides {
            Divisor::new(self.inverse_w.at(across, column, row).max(least))
        } else {
            Divisor::UNUSED
        };
        Pixel { column, row, inverse_w_across: across, divisor }
    }

    /// A texture coordinate and its step.
    #[inline(always)]
    fn coordinate(&self, axis: usize, pixel: &Pixel, delta: i32, mut slope: i32) -> [i32; 2] {
        let (mut shift, mut half) = (hint::reload(&self.uv_shift), hint::reload(&self.uv_half));
        let mut base = hint::reload(&self.uv[axis].base);
        hint::together!(slope, shift, half, base);
        [
            hint::barrier(base.wrapping_add(delta.wrapping_shr(shift))),
            hint::barrier(pixel.divisor.ratio(slope).wrapping_add(half).wrapping_shr(shift)),
        ]
    }
}

/// Texture coordinates along a row, as linear functions of the distance from the middle of a division.
pub(super) struct Tangent {
    /// These two are packed as a fragment's are.
    uv: u32,
    pub step: u32,
    slopes: [Slopes; 2],
}

/// The fraction bits of [`Slopes::turn`].
const TURN_BITS: u32 = 6;

/// How one texture coordinate changes from a pixel to its neighbours.
#[derive(Clone, Copy)]
struct Slopes {
    across: i32,
    down: i32,
    /// How much `down` falls from one column to the next.
    turn: i32,
}

impl Tangent {
    #[inline(always)]
    pub fn uv_at(&self, offset: i32) -> u32 {
        self.uv.wrapping_add(self.step.wrapping_mul(offset as u32))
    }

    /// A footprint's steps.
    #[inline(always)]
    pub fn steps_at(&self, offset: i32) -> [u32; 2] {
        each!(|axis in 0, 1| {
            let Slopes { across, down, turn } = self.slopes[axis];
            magnitude(across).max(magnitude(down.wrapping_sub(turn.wrapping_mul(offset) >> TURN_BITS)))
        })
    }
}

/// The pixel where a segment's values are exact.
struct Pixel {
    column: i32,
    row: i32,
    inverse_w_across: i32,
    /// Its 1 / w.
    divisor: Divisor<Fast>,
}

impl Pixel {
    /// Any `value` over its 1 / w. The ratio stops growing between 2 and 4.
    #[inline(always)]
    fn bounded_ratio(&self, value: i32) -> i32 {
        let most = i32::MAX >> self.divisor.headroom;
        self.divisor.ratio(value.min(most).max(-most))
    }

    /// An attribute's difference from its base, and its slope across times 1 / w.
    #[inline(always)]
    fn divide(&self, over_w: &Linear) -> (i32, i32) {
        let across = hint::reload(&over_w.across);
        let delta = self.divisor.ratio(over_w.at(across, self.column, self.row));
        (delta, hint::barrier(slope_times_inverse_w(delta, across, self.inverse_w_across)))
    }
}

/// The quotient rule, from the quotient `delta` and the slopes of its dividend and of 1 / w.
#[inline(always)]
fn slope_times_inverse_w(delta: i32, dividend_slope: i32, inverse_w_slope: i32) -> i32 {
    dividend_slope.wrapping_sub(hint::pin(mul_short(inverse_w_slope, hint::pin(delta << 2) >> 16)) << 2)
}

impl Attribute {
    /// Fits it to `values` at the gradients' vertices, and returns their differences from the base, shifted left.
    #[inline(never)]
    fn fit<P: Precision>(
        &mut self,
        gradients: &Gradients<'_, P>,
        inverse_w: &Ints,
        values: &Ints,
        shift: u32,
    ) -> Ints {
        self.base = values[gradients.nearest()];
        let deltas = each!(|i| values[i].wrapping_sub(self.base).wrapping_shl(shift));
        self.over_w =
            Linear::through(gradients, &each!(|i| (mul_wide(deltas[i], inverse_w[i] << 2) >> 32) as i32));
        deltas
    }

    /// A varying and its step. It stays within its limits across a division of `length` pixels.
    #[inline(always)]
    fn varying(&self, pixel: &Pixel, length: &i32) -> [i32; 2] {
        if hint::reload(&self.affine) != 0 {
            let across = self.over_w.across;
            return [
                self.over_w.at(across, pixel.column, pixel.row) >> 14,
                across.wrapping_add(1 << 13) >> 14,
            ];
        }
        let (delta, slope) = pixel.divide(&self.over_w);
        let value = self.base.wrapping_add(delta >> 12);
        let step = hint::barrier(pixel.divisor.ratio(slope).wrapping_add(1 << 11) >> 12);
        if step.abs() * (*length >> 1) > (value - self.limits[0]).min(self.limits[1] - value) {
            return self.clamped(value, step, *length).into();
        }
        [value, step]
    }

    /// Each side of the middle pixel limits the step by itself. In a division of two, nothing lies to the right.
    #[cold]
    #[inline(never)]
    fn clamped(&self, value: i32, step: i32, length: i32) -> (i32, i32) {
        let value = value.max(self.limits[0]).min(self.limits[1]);
        let (below, above) = (value - self.limits[0], self.limits[1] - value);
        let (left, right) = if step > 0 { (below, above) } else { (above, below) };
        let steepest =
            |room: i32, pixels: i32| if pixels > 0 { divide(room as u32, pixels as u32).0 } else { u32::MAX };
        let size =
            step.unsigned_abs().min(steepest(left, length >> 1)).min(steepest(right, (length - 1) >> 1));
        (value, step.signum() * size as i32)
    }
}
