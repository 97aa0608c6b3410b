//! Light per pixel on a panel. It is worked out at knots along each row, and steps evenly between them.
//!
//! A row is halved until the light in the middle of each part is what even steps would give. So knots are few where
//! light is smooth, and at every pixel where it has an edge. They are anchored to the triangle's span, so neither the
//! band nor what lies in front changes a pixel.

use core::ops::Range;

use super::Setup;
use super::interpolate::Interpolator;
use crate::Precision;
use crate::math::wide::mul_fraction;
use crate::math::{Ints, each, magnitude};
use crate::pipeline::bulk::fill_pattern;
use crate::pipeline::shade::lighting::{SurfacePoint, pick};
use crate::pipeline::target::Target;
use crate::pixel::Spread;
use crate::pixel::radiance::Radiance;
use crate::pixel::tone::LIGHT_BITS;

/// Knots are at most 2^this pixels apart.
const SPACING_BITS: u32 = 5;
const SPACING: i32 = 1 << SPACING_BITS;
/// The fraction bits that stepping adds to light.
const STEP_BITS: u32 = SPACING_BITS + 1;
/// How far the middle of a part may stray from even steps, plus a 256th of its light. No other pixel strays
/// further on a curve, nor twice as far at a corner.
const STRAY: i32 = 1 << (LIGHT_BITS - 8);
/// The most that light may change along a part, plus a quarter of its light. A steeper S could pass for a line.
const RISE: i32 = 1 << (LIGHT_BITS - 3);

/// Diffuse light, and then added light.
type Channels = [i32; 6];

#[derive(Clone, Copy, Default)]
struct Knot {
    column: i32,
    light: Channels,
}

/// The light along one row of a triangle, read from left to right.
pub(super) struct RowLight<'a, P: Precision> {
    setup: &'a Setup<'a>,
    triangle: &'a Interpolator<P>,
    row: i32,
    /// The first and the last column of the triangle in this row.
    ends: [i32; 2],
    /// Where the current part begins.
    from: Knot,
    /// The ends of the parts that follow it, the nearest last.
    ahead: heapless::Vec<Knot, { SPACING_BITS as usize + 1 }>,
    /// The surface at the first of those.
    furthest: SurfacePoint,
    /// No longer part may step evenly.
    longest: i32,
    /// The next pixel's light, and its step, which holds up to before the column `until`.
    light: Channels,
    step: Channels,
    until: i32,
}

impl<'a, P: Precision> RowLight<'a, P> {
    #[inline(always)]
    pub fn new(setup: &'a Setup<'a>, triangle: &'a Interpolator<P>) -> Self {
        let (from, ahead, furthest, light) = Default::default();
        Self {
            setup,
            triangle,
            row: 0,
            ends: [0; 2],
            from,
            ahead,
            furthest,
            longest: 0,
            light,
            step: light,
            until: 0,
        }
    }

    /// Moves to a run of pixels in `row`, where the triangle covers from `left` to before `right`.
    #[inline(always)]
    pub fn begin_run(&mut self, row: i32, [left, right]: [i32; 2]) {
        (self.row, self.ends, self.until, self.from.column) = (row, [left, right - 1], i32::MIN, i32::MIN);
        self.ahead.clear();
    }

    /// The light at `column`, which is the run's first or follows the one before.
    #[inline(always)]
    pub fn next(&mut self, column: i32) -> Channels {
        if column >= self.until {
            self.seek(column);
        }
        let light = self.light;
        self.light = each!(|i in 0, 1, 2, 3, 4, 5| light[i].wrapping_add(self.step[i]));
        each!(|i in 0, 1, 2, 3, 4, 5| light[i] >> STEP_BITS)
    }

    /// Stores a run's light as it is, for an opaque surface with no texture or vertex colours.
    #[inline(never)]
    pub fn draw_plain(&mut self, Range { start: mut column, end }: Range<i32>, target: &mut Target<'_, P>) {
        while column < end {
            self.seek(column);
            let (first, stop) = (self.row * target.width, self.until.max(column + 1).min(end));
            let thresholds = target.dither.thresholds(column, self.row);
            let pixels = target.color.get_mut((first + column) as usize..(first + stop) as usize);
            let [light, step] = [&self.light, &self.step].map(|both| each!(|c| both[c] + both[3 + c]));
            draw_ramp(pixels.unwrap_or_default(), &[light, step], thresholds, self.setup.state.aces);
            column = stop;
        }
    }

    /// Finds the part that holds `column`, and sets the steps along it.
    #[inline(never)]
    fn seek(&mut self, column: i32) {
        // Each turn halves a part, or is done with one.
        for _ in 0..4 * SPACING_BITS {
            let Some(&to) = self.ahead.last() else {
                self.begin_stretch(column);
                continue;
            };
            let (width, is_last) = (to.column - self.from.column, to.column == self.ends[1]);
            if column >= to.column && !is_last {
                self.from = to;
                self.ahead.pop();
                continue;
            } else if width > 1 {
                let middle = self.knot(self.from.column + width / 2).0;
                if (width > self.longest || !middle.lies_between(&self.from, &to))
                    && self.ahead.push(middle).is_ok()
                {
                    continue;
                }
            }
            let (inverse, skipped) = (inverse(width), column - self.from.column);
            for i in 0..6 {
                self.step[i] = mul_fraction((to.light[i] - self.from.light[i]) << STEP_BITS, inverse);
                // Each step is rounded down, and this makes up for all of them.
                let first = self.from.light[i] << STEP_BITS | SPACING;
                self.light[i] = first.wrapping_add(self.step[i].wrapping_mul(skipped));
            }
            self.until = to.column + i32::from(is_last);
            return;
        }
    }

    /// Places knots at both ends of the [`SPACING`] pixels that hold `column`.
    #[inline(never)]
    fn begin_stretch(&mut self, column: i32) {
        // The row's last pixel ends a stretch, and begins none.
        let start = self.ends[0] + ((column.min(self.ends[1] - 1) - self.ends[0]).max(0) & -SPACING);
        if self.from.column != start {
            (self.from, self.furthest) = self.knot(start);
        }
        let length = (self.ends[1] - start).min(SPACING);
        let (to, surface) = if length > 0 { self.knot(start + length) } else { (self.from, self.furthest) };
        if length > 1 {
            self.longest = length.unbounded_shr(self.setup.state.lighting.halvings(&self.furthest, &surface));
        }
        self.furthest = surface;
        // It is empty, so there is room.
        _ = self.ahead.push(to);
    }

    #[inline(never)]
    fn knot(&self, column: i32) -> (Knot, SurfacePoint) {
        let surface = self.triangle.surface_at(column, self.row);
        let sums = self.setup.state.lighting.at_point::<P>(&surface.normal, &surface.position, true);
        let light = [&sums.diffuse, &sums.added].map(|light| Radiance::clamp_light(pick(light, 0)));
        (Knot { column, light: bytemuck::must_cast(light) }, surface)
    }
}

impl Knot {
    /// Whether it lies on even steps between two knots, of which it is the middle.
    #[inline(always)]
    fn lies_between(&self, from: &Self, to: &Self) -> bool {
        // Across an odd width, it lies half a step early.
        let width = to.column - from.column;
        let early = if width % 2 == 0 { 0 } else { inverse(width) as i32 };
        self.light.iter().zip(&from.light).zip(&to.light).all(|((&own, &from), &to)| {
            let stray = 2 * own - from - to + ((((to - from) >> 3) * early) >> 13);
            magnitude(stray) as i32 <= 2 * STRAY + (own >> 7)
                && magnitude(to - from) as i32 <= RISE + (own >> 2)
        })
    }
}

/// Fills `pixels` with light that steps evenly. `thresholds` are the dither's.
#[inline(never)]
fn draw_ramp(pixels: &mut [u16], [light, step]: &[Ints; 2], mut thresholds: u32, aces: bool) {
    let color =
        |light: Ints| Radiance::NONE.plus(Spread::WHITE, each!(|c| light[c] >> STEP_BITS)).displayed(aces);
    let (mut light, last) = (*light, each!(|c| light[c] + step[c] * (pixels.len() as i32 - 1)));
    if color(light) == color(last) {
        let color = color(light);
        return fill_pattern(pixels, each!(|i in 0, 1, 2, 3| color.dithered(thresholds >> (8 * i) & 255)));
    }
    for pixel in pixels {
        *pixel = color(light).dithered(thresholds & 255);
        (light, thresholds) = (each!(|c| light[c] + step[c]), thresholds.rotate_right(8));
    }
}

/// `1 / length` with 16 fraction bits, for a length of at most [`SPACING`].
#[inline(always)]
fn inverse(length: i32) -> u32 {
    static INVERSES: [u16; SPACING as usize + 1] = {
        let (mut table, mut length) = ([u16::MAX; _], 2);
        while length <= SPACING as usize {
            table[length] = (0x1_0000 / length) as u16;
            length += 1;
        }
        table
    };
    INVERSES[(length as usize).min(SPACING as usize)].into()
}
