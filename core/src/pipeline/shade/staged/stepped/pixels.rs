//! Lights a segment, and stores it.

use super::super::{Job, Stages, lane};
use super::texels::{Dot, HOLE};
use super::{LANES, RAMP_BITS, Ramp};
use crate::math::each;
use crate::math::hint::{pairwise, parked, settled};
use crate::pipeline::Styles;
use crate::pixel::exposure::{Exposure, WHITE};
use crate::pixel::fold;

/// Stores the dots' own colours. `thresholds` are the dither's.
#[inline(never)]
pub(super) fn copy(dots: &[Dot], thresholds: u32, colors: &mut [u16]) {
    let mut thresholds = thresholds >> 3 & 0x1F1F_1F1F;
    pairwise(dots, colors, |dot, color| {
        if dot.color != HOLE {
            *color = fold(dot.color.wrapping_add((thresholds & 255) * 0x0020_0801));
        }
        thresholds = thresholds.rotate_right(8);
    });
}

/// How a triangle's dots are lit.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    textured: bool,
    aces: bool,
    /// Whether there is added light, apart from the diffuse.
    pub glossy: bool,
    /// Out of 256.
    opacity: u32,
}

impl Pen {
    #[inline(always)]
    pub fn new<S: Stages>(job: &Job<'_>) -> Self {
        let opacity = job.opacity.filter(|_| S::LOOKS.contains(Styles::TRANSLUCENT)).unwrap_or(256);
        Self { textured: job.texture.is_some(), aces: job.paint.aces, glossy: false, opacity }
    }

    /// Lights, tone maps, blends and stores. `thresholds` are the dither's.
    #[inline(always)]
    pub fn draw(&self, ramps: &[Ramp; LANES], thresholds: u32, dots: &[Dot], colors: &mut [u16]) {
        if self.glossy || self.opacity < 256 {
            self.stroke::<true>(ramps, thresholds, dots, colors);
        } else {
            self.stroke::<false>(ramps, thresholds, dots, colors);
        }
    }

    /// With `FULL` off, it leaves out added light and opacity. There are too few registers to keep the pen in.
    #[inline(never)]
    fn stroke<const FULL: bool>(
        &self,
        ramps: &[Ramp; LANES],
        thresholds: u32,
        dots: &[Dot],
        colors: &mut [u16],
    ) {
        let mut index = -1;
        pairwise(
            dots,
            colors,
            #[inline(always)]
            |dot, color| {
                index += 1;
                let light = |first: usize| {
                    each!(|c| {
                        let (first, step) = (parked(&ramps[first + c].first), parked(&ramps[first + c].step));
                        settled(first.wrapping_add(step.wrapping_mul(index))) >> RAMP_BITS
                    })
                };
                let mut exposure = Exposure::NONE;
                if parked(&self.textured) {
                    if dot.color == HOLE {
                        return;
                    }
                    exposure = exposure.plus(dot.color, light(lane::FIRST));
                    if FULL && parked(&self.glossy) {
                        exposure = exposure.plus(WHITE, light(lane::SECOND));
                    }
                } else {
                    exposure = exposure.plus(WHITE, light(lane::FIRST));
                }
                let (threshold, aces) =
                    (parked(&thresholds).rotate_right(8 * index as u32) & 255, parked(&self.aces));
                *color = match FULL {
                    true => exposure.over(*color, parked(&self.opacity), aces, threshold),
                    false => exposure.pixel(aces, threshold),
                };
            },
        );
    }
}
