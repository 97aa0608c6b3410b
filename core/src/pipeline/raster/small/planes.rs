//! The depth, texture coordinates and varyings of a small triangle, as planes on the screen.

use super::curve::Curve;
use super::perspective;
use super::trapezoid::Shape;
use crate::Precision;
use crate::math::scaled::saturating_shift;
use crate::math::wide::{leading_zeros, mul_wide, quick_leading_zeros};
use crate::math::{Ints, each, hint, magnitude};
use crate::pipeline::geometry::ScreenVertex;
use crate::pipeline::raster::words::{DEPTH, Layout, UV, VARYINGS, Words};
use crate::pipeline::raster::{Footprint, PixelShader, Tolerance, depth_bias};

/// What is interpolated across one triangle.
pub(super) struct Planes {
    /// The values at the anchor, and their steps across and down.
    pub origin: Words,
    pub across: Words,
    pub down: Words,
    /// Not zero if a [`Curve`] sets the texture coordinates for each row.
    pub curved: u32,
    /// At least the longer side of the triangle's box, in sub-pixels.
    pub side: u32,
}

/// Whether the last varying goes in the low 13 bits of the depth word, which spares a word.
pub(super) const fn shares_depth<P: Precision, S: PixelShader>() -> bool {
    S::COARSE_VARYINGS && S::VARYINGS % 2 == 1 && P::DROPPED_DEPTH_BITS > 0
}

pub(super) const fn layout<P: Precision, S: PixelShader>() -> Layout {
    Layout { depth: true, uv: S::UV, varyings: S::VARYINGS - shares_depth::<P, S>() as usize }
}

impl Planes {
    #[inline(always)]
    pub fn new() -> Self {
        // Zeros that the compiler knows of would be written by a slower library call.
        let zero = hint::opaque(0);
        Self {
            origin: Words([zero; _]),
            across: Words([zero; _]),
            down: Words([zero; _]),
            curved: zero,
            side: zero,
        }
    }

    /// Fits the planes to a triangle, and `curve` if they need it. False if perspective would show even so.
    #[inline(always)]
    pub fn fit<P: Precision, S: PixelShader>(
        &mut self,
        shape: &Shape,
        sorted: &[&ScreenVertex<P>; 3],
        tolerance: &Tolerance,
        curve: &mut Curve,
    ) -> bool {
        let mut words = hint::reload_each(bytemuck::must_cast_ref::<_, [i32; 6]>(shape));
        hint::together!(words[0], words[1], words[2], words[3], words[4], words[5]);
        let loaded @ Shape { sides: [b, c], .. } = bytemuck::must_cast(words);
        if !S::UNIFORM {
            hint::spill(&mut self.side, (magnitude(b[0]) + magnitude(c[0])) | c[1] as u32 | 32);
        }
        let (weights, vertices) = (Weights::of::<P>(&loaded), hint::reload_each(sorted));
        let varying = |index: usize| deltas(each!(|i| hint::reload(&vertices[i].varyings[index]).into()));
        let paired = layout::<P, S>().varyings;
        each!(|word| if 2 * word < paired {
            let half = |half: usize| if 2 * word + half < paired { varying(2 * word + half) } else { [0; 3] };
            self.set_pair(VARYINGS + word, &weights, half, !S::COARSE_VARYINGS);
        });
        if S::UV {
            self.set_pair(UV, &weights, |axis| deltas(each!(|i| hint::reload(&vertices[i].uv[axis]))), true);
        }
        let shared = shares_depth::<P, S>().then(|| varying(S::VARYINGS - 1));
        let mut depths = each!(|i| hint::reload(&vertices[i].depth));
        hint::together!(depths[0], depths[1], depths[2]);
        let wide = P::DROPPED_DEPTH_BITS == 0;
        if wide {
            self.set_wide_depth::<P>(&weights, depths);
        }
        // Sixteen bits are enough for the tests below. A wide depth may have few of the top sixteen.
        let dropped = if wide {
            16u32.saturating_sub(quick_leading_zeros((depths[0] | depths[1] | depths[2]) as u32))
        } else {
            14
        };
        let depths = deltas(each!(|i| depths[i] >> dropped));
        each!(|plane| if !wide {
            let low =
                shared.map(|shared| hint::barrier(weights.apply(shared, plane).wrapping_add(1 << 18)) as u32);
            let bias = if plane == 0 { depth_bias::<P>() << 2 } else { 0 };
            let depth = weights.apply(depths, plane).wrapping_add(bias) as u32;
            // A negative step of the varying carries into the depth bits. That makes up for the low bits dropped here.
            let word =
                low.map_or(depth, |low| hint::opaque(depth) & !0x1FFF | hint::opaque(low >> 19) & 0x1FFF);
            hint::spill(self.word(plane, DEPTH), word);
        });
        if S::UNIFORM {
            // Depth is linear on the screen, but over a wider range the weights would not be fine enough.
            return range(depths) <= depths[0] as u32 / 2;
        }
        // Ignoring perspective moves a value by at most its range times the relative range of depth, over 4. This
        // keeps that to 1/8 of a pixel, or to 1/16 where a pixel may span many texels.
        let side = hint::reload(&self.side);
        let excess = (range(depths) * side) as i32 - depths[0] * if S::UV { 8 } else { 16 };
        if S::UV {
            self.curved = 0;
        }
        if excess <= 0 && !(S::UV && side >= Shape::SHORT) {
            return true;
        }
        hint::cold_path();
        match S::UV {
            true => perspective::correct(self, sorted, tolerance, S::VARYINGS, shape, curve),
            false => perspective::is_slight(sorted, tolerance, S::VARYINGS),
        }
    }

    /// Sets the depth word to all 30 bits of the vertices' `depths`.
    #[inline(always)]
    fn set_wide_depth<P: Precision>(&mut self, Weights(weights): &Weights, [top, middle, bottom]: Ints) {
        each!(|plane| {
            let change = ((mul_wide(middle - top, weights[plane][0])
                - mul_wide(bottom - top, weights[plane][1])
                + 0x8000)
                >> 16) as i32;
            *self.word(plane, DEPTH) =
                [change.wrapping_add(top + depth_bias::<P>()), change, change.wrapping_neg()][plane] as u32;
        });
    }

    /// A word at the anchor (0), or its step across (1) or down (2).
    #[inline(always)]
    fn word(&mut self, plane: usize, word: usize) -> &mut u32 {
        &mut [&mut self.origin, &mut self.across, &mut self.down][plane].0[word]
    }

    /// Sets a word that has two values. `half` gives the [`deltas`] of the low one and the high one. Unless it is
    /// `rounded`, each step may be up to 1 off rather than a half, which takes fewer cycles.
    #[inline(always)]
    fn set_pair(&mut self, word: usize, weights: &Weights, half: impl Fn(usize) -> Ints, rounded: bool) {
        let (rounding, high) = (if rounded { 0x8000 } else { 0 }, half(1));
        each!(|plane| hint::spill(
            self.word(plane, word),
            weights.apply(high, plane).wrapping_add(rounding) as u32
        ));
        let low = half(0);
        each!(|plane| {
            let (low, word) =
                (weights.apply(low, plane).wrapping_add(rounding) >> 16, self.word(plane, word));
            if rounded {
                hint::spill(word, (hint::reload(word) & !0xFFFF).wrapping_add_signed(low));
            } else {
                hint::spill(&mut bytemuck::must_cast_mut::<u32, [u16; 2]>(word)[0], low as u16);
            }
        });
    }
}

/// Where a triangle lies on its texture. `None` if it reaches too far for the `tolerance`.
#[inline(never)]
pub(super) fn footprint<P: Precision>(
    shape: &Shape,
    vertices: &[&ScreenVertex<P>; 3],
    tolerance: &Tolerance,
) -> Option<Footprint> {
    let (weights, mut footprint) = (Weights::of::<P>(shape), Footprint { uv: vertices[0].uv, steps: [0; 2] });
    for axis in 0..2 {
        let [_, b, c] = deltas(each!(|i| vertices[i].uv[axis]));
        let widest = magnitude(b) | magnitude(c);
        if tolerance.needs_repeats && widest >= 0x7000 {
            return None;
        }
        // Eight bits of each delta are enough to choose a mipmap level, and their products fit.
        let dropped = 24u32.saturating_sub(leading_zeros(widest));
        let step = |[first, second]: [i32; 2]| {
            magnitude((b >> dropped) * (first >> 4) - (c >> dropped) * (second >> 4))
        };
        let steepest = step(weights.0[1]).max(step(weights.0[2]));
        footprint.steps[axis] = saturating_shift(steepest as i32, dropped as i32 - 12) as u32;
    }
    Some(footprint)
}

/// A value at the top vertex, and how much more it is at the other two.
#[inline(always)]
pub(super) fn deltas([a, b, c]: Ints) -> Ints {
    [a, hint::barrier(b.wrapping_sub(a)), hint::barrier(c.wrapping_sub(a))]
}

/// At least the range of a value with these [`deltas`].
#[inline(always)]
pub(super) fn range(deltas: Ints) -> u32 {
    magnitude(deltas[1]) + magnitude(deltas[2])
}

/// The barycentric weight of the middle vertex, and minus that of the bottom one, with 16 fraction bits: at the
/// anchor, their steps across, and minus their steps down.
pub(super) struct Weights([[i32; 2]; 3]);

impl Weights {
    #[inline(always)]
    pub fn of<P: Precision>(shape: &Shape) -> Self {
        let (to_anchor, [b, c], area) = (shape.to_anchor, shape.sides, shape.doubled_area());
        let (sign, size) = (area >> 31, hint::opaque(magnitude(area)).wrapping_add(area as u32 >> 31));
        let zeros = quick_leading_zeros(size | 64);
        let (inverse, shift) = ((P::reciprocal(size << zeros) as i32 ^ sign) - sign, 26 - zeros);
        let [down, across] =
            each!(|axis in 0, 1| each!(|i in 0, 1| hint::barrier(([c, b][i][axis] * inverse) >> shift)));
        let origin =
            each!(|i in 0, 1| hint::barrier((across[i] * to_anchor[0] - down[i] * to_anchor[1]) >> 5));
        Self([origin, across, down])
    }

    #[inline(always)]
    pub fn of_middle(&self) -> Ints {
        each!(|plane| self.0[plane][0])
    }

    /// From its [`deltas`], with 16 fraction bits: a value at the anchor (0), or its step across (1) or down (2).
    #[inline(always)]
    pub fn apply(&self, deltas: Ints, plane: usize) -> i32 {
        let part = |i: usize| deltas[i + 1].wrapping_mul(self.0[plane][i]);
        hint::barrier(match plane {
            0 => hint::barrier((deltas[0] << 16).wrapping_add(part(0))).wrapping_sub(part(1)),
            1 => part(0).wrapping_sub(part(1)),
            _ => part(1).wrapping_sub(part(0)),
        })
    }
}
