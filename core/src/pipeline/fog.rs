//! Distance fog: a pass over a band's depth, so that every kernel keeps its speed under it.

use super::Plan;
use super::needs::dithers;
use super::raster::depth_bias;
use super::shade::staged::DESKTOP;
use super::target::Target;
use crate::math::hint::{for_each_mut, keep_rolled, opaque, parked, settled, vectorized};
use crate::math::scaled::Vector;
use crate::math::wide::mul_wide;
use crate::math::{Angle, each};
use crate::pixel::{dither, mix};
use crate::precision::Divisor;
use crate::scene::Fog;
use crate::{Fine, Precision};

/// The steps of fog in RGB565: as many as green has.
const STEP_BITS: u32 = 6;
const STEPS: usize = 1 << STEP_BITS;
/// Without it, red and blue have room between them for a product with a step.
const GREEN: u32 = 0x07E0;
/// 1, for a distance as a share of the fog's end.
const ONE: i32 = 1 << 28;

/// A frame's fog, in terms of depth.
#[derive(Clone, Copy)]
pub(crate) struct Haze {
    pub color: [u8; 3],
    /// The nearness at the fog's end, below 2^30.
    end: i32,
    /// Its start as a share of its end, below [`ONE`].
    start: i32,
    /// Takes the place of those two with an orthographic camera.
    ramp: Option<Ramp>,
}

/// Fog that is linear in nearness.
#[derive(Clone, Copy)]
struct Ramp {
    /// The nearness at the fog's start.
    start: i64,
    /// How far nearness falls up to its end, shifted right to fit.
    length: i32,
    shift: u32,
}

impl Haze {
    #[inline(never)]
    pub fn new<P: Precision>(plan: &Plan<'_, P>, fog: &Fog) -> Self {
        let end = fog.end.to_bits().max(2);
        let start = Divisor::<Fine>::new(end >> 1).ratio(fog.start.to_bits().clamp(0, end) >> 1);
        // Nearness is 2^30 where w is 2^nearest_exponent, and w is the distance times sin(fov / 2).
        let sin = Angle::from_bits(plan.camera.fov.to_bits() / 2).sin_cos_bits().0;
        let w = Vector::new([end; 3], -16).times(&Vector::new([sin; 3], -30));
        let inverse = Divisor::<Fine>::new(w.entries[0].max(1 << 29)).ratio(1 << 29);
        let nearness = Vector::new([inverse; 3], plan.nearest_exponent - w.exponent - 27);
        Self {
            color: fog.color.to_rgb888(),
            ramp: plan.view.orthographic.map(|view| {
                let start = view.nearness_at(fog.start);
                let length = (start - view.nearness_at(fog.end)).max(1);
                let shift = 35u32.saturating_sub(length.leading_zeros());
                Ramp { start, length: (length >> shift) as i32, shift }
            }),
            end: if nearness.exponent > 0 { (1 << 30) - 1 } else { nearness.in_units(0)[0].max(1) },
            start: start.clamp(0, ONE - (1 << 12)),
        }
    }

    /// How much fog lies before a stored depth, out of 256.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn share<P: Precision>(&self, depth: P::Depth) -> u32 {
        let nearness = (depth.into() << dropped_bits::<P>()).saturating_sub(depth_bias::<P>() as u32);
        if let Some(Ramp { start, length, shift }) = self.ramp {
            let fall = ((start - i64::from(nearness)) >> shift).max(0).min(length.into()) as i32;
            return ((Divisor::<P>::new(length).ratio(fall) as u32 + (1 << 19)) >> 20).min(256);
        }
        let distance = Divisor::<P>::new((nearness.min((1 << 30) - 1) as i32).max(self.end)).ratio(self.end);
        let share = Divisor::<P>::new(ONE - self.start).ratio((distance.min(ONE) - self.start).max(0));
        ((share as u32 + (1 << 19)) >> 20).min(256)
    }

    /// Entry k + 1 is the least stored depth with at most k steps of fog, and so the end of the depths
    /// with one more. The background lies below them all.
    #[inline(never)]
    fn step_bounds<P: Precision>(&self) -> [u32; STEPS + 2] {
        let mut bounds = [0; STEPS + 2];
        let half_step = (ONE - self.start) / (2 * STEPS as i32);
        let mut distance = self.start + half_step;
        for (bound, halves) in bounds[1..=STEPS].iter_mut().zip((1..).step_by(2)) {
            keep_rolled();
            // Distance is at least 1/128, and the ratio takes a value of up to twice its divisor.
            let inverse = Divisor::<Fine>::new(distance).ratio(1 << 21);
            let nearness = self.ramp.map_or(mul_wide(self.end, inverse) >> 21, |ramp| {
                ramp.start - ((mul_wide(ramp.length, halves) / (2 * STEPS as i64)) << ramp.shift)
            });
            let nearness = nearness.clamp(0, 1 << 30) as u32;
            *bound = (nearness + depth_bias::<P>() as u32) >> dropped_bits::<P>();
            distance += 2 * half_step;
        }
        (bounds[0], bounds[STEPS + 1]) = (u32::MAX, 1);
        bounds
    }

    /// Blends every drawn pixel towards the fog's colour.
    pub fn apply<P: Precision>(&self, plan: &Plan<'_, P>, target: &mut Target<'_, P>) {
        if target.deep {
            let pixels = bytemuck::must_cast_slice_mut::<u16, u8>(target.color).as_chunks_mut().0;
            apply_deep::<P>(self, pixels, target.depth);
            return;
        }
        let (bounds, width) = (self.step_bounds::<P>(), target.width.max(1) as usize);
        let (color, mut step) = (each!(|c| u32::from(self.color[c]) * [31, 63, 31][c] * 257), 0);
        let rows = target.color.chunks_mut(width).zip(target.depth.chunks(width));
        for ((colors, depths), y) in rows.zip(i32::from(target.area.top)..) {
            let thresholds = match dithers(plan.look, plan.renderer.format) {
                true => dither::thresholds(target.area.left.into(), y),
                false => dither::ROUND * 0x0101_0101,
            };
            step = apply_row::<P>(&bounds, &color, step, thresholds >> 2 & 0x3F3F_3F3F, colors, depths);
        }
    }
}

/// The low bits of a nearness that the depth buffer lacks.
const fn dropped_bits<P: Precision>() -> u32 {
    if P::FINE { 0 } else { 14 }
}

/// Neighbours mostly have the same step of fog, so it is only looked up where it changes, from the last `step`
/// on. That is returned. `fog` has RGB565's channels with 16 fraction bits, and `thresholds` have six bits each.
#[inline(never)]
fn apply_row<P: Precision>(
    bounds: &[u32; STEPS + 2],
    fog: &[u32; 3],
    mut step: usize,
    thresholds: u32,
    colors: &mut [u16],
    depths: &[P::Depth],
) -> usize {
    let len = colors.len().min(depths.len());
    let (colors, depths, mut x) = (&mut colors[..len], &depths[..len], 0);
    while let Some(&depth) = depths.get(x) {
        let (depth, start) = (depth.into(), x);
        let mut range = [1, 0];
        if depth != 0 {
            while step > 0 && bounds.get(step).is_some_and(|&end| depth >= end) {
                step -= 1;
                keep_rolled();
            }
            while bounds.get(step + 1).is_some_and(|&least| depth < least) {
                step += 1;
                keep_rolled();
            }
            let Some(&[end, least]) = bounds.get(step..step + 2) else { break };
            range = [end, least];
        }
        let (least, span) = (opaque(range[1]), opaque(range[0].wrapping_sub(range[1])));
        let same = |x: usize| depths.get(x).is_some_and(|&depth| depth.into().wrapping_sub(least) < span);
        // A chip has too few registers to find the run's end as it blends, and a desktop would mispredict it twice.
        let is_clear = depth == 0 || step == 0;
        if is_clear || !DESKTOP {
            while {
                x = opaque(x as u32 + 1) as usize;
                same(x)
            } {}
        }
        if is_clear {
            continue;
        }
        let mut blend = blender(fog, step as u32, thresholds.rotate_right(8 * start as u32));
        if DESKTOP {
            while x < len && same(x) {
                blend(&mut colors[x]);
                x += 1;
            }
            x = x.max(start + 1);
        } else {
            for_each_mut(colors.get_mut(start..x).unwrap_or_default(), blend);
        }
    }
    step
}

/// What blends one pixel after another with the same `step` of fog.
#[inline(always)]
fn blender(fog: &[u32; 3], step: u32, mut thresholds: u32) -> impl FnMut(&mut u16) {
    let [red, green, blue] = each!(|c| (parked(&fog[c]) * step + (1 << 12)) >> 16);
    let (kept, added) = (STEPS as u32 - step, [opaque(red << 11 | blue), opaque(green << 5)]);
    move |color| {
        let (own, threshold) = (u32::from(*color), thresholds & 255);
        let green = own & GREEN;
        let inner = settled((green * kept + added[1] + (threshold << 5)) as i32) as u32;
        let outer = (own - green) * kept + added[0] + threshold * 0x801;
        // Green's place in the outer sum has the fraction of red.
        let (inner, outer) = (inner >> STEP_BITS, outer >> STEP_BITS);
        *color = ((inner ^ outer) & GREEN ^ outer) as u16;
        thresholds = thresholds.rotate_right(8);
    }
}

vectorized! {
fn apply_deep<P: Precision>(haze: &Haze, pixels: &mut [[u8; 3]], depths: &[P::Depth]) {
    for (pixel, &depth) in pixels.iter_mut().zip(depths) {
        keep_rolled();
        let share = if depth.into() == 0 { 0 } else { haze.share::<P>(depth) };
        *pixel = each!(|c| mix(pixel[c].into(), haze.color[c].into(), share) as u8);
    }
}
}
