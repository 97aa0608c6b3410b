//! From light to stored pixels: tone map, alpha test, fog on blended pixels, blending and dither.

use super::{BATCH, Batch, Setup};
use crate::math::{DESKTOP, each};
use crate::pipeline::raster::passes;
use crate::pipeline::shade::filter::ONE;
use crate::pipeline::shade::lighting::Vectors;
use crate::pipeline::target::Target;
use crate::pixel::{mix, tone};
use crate::{Precision, Styles};

/// From this alpha on a pixel counts as opaque, as it does in a kernel.
const OPAQUE: u32 = ONE - ONE / 64;

/// `styles` are those that are compiled in.
#[inline(always)]
pub(super) fn store<P: Precision>(
    styles: Styles,
    setup: &Setup<'_>,
    batch: &Batch,
    (light, alpha): (&Vectors<BATCH>, &[u32; BATCH]),
    target: &mut Target<'_, P>,
) {
    let (state, len, late_depth) = (setup.state, batch.len.min(BATCH), setup.has_late_depth(styles));
    let (mut levels, mut offsets) = (tone_steps(state.aces, light), [0; BATCH]);
    for i in 0..BATCH {
        offsets[i] = (batch.pixels[i] >> 16) * target.width as u32 + (batch.pixels[i] & 0xFFFF);
    }
    if DESKTOP && target.rgb888 && !late_depth {
        // Looking the curve up here spares a pass through memory.
        let pixels = target.rgb888_pixels();
        macro_rules! store {
            ($level:expr) => {
                for i in 0..len {
                    if let Some(pixel) = pixels.get_mut(offsets[i] as usize) {
                        *pixel = each!(|c| $level(levels[c][i]) as u8);
                    }
                }
            };
        }
        return if state.aces { store!(tone::aces) } else { store!(core::convert::identity) };
    }
    if state.aces {
        for i in 0..BATCH {
            each!(|c| levels[c][i] = tone::aces(levels[c][i]));
        }
    }
    let opacity = (styles.contains(Styles::TRANSLUCENT) && state.blends).then(|| state.opacity());
    if let (Some(_), Some(fog), true) = (opacity, state.fog, styles.contains(Styles::FOG)) {
        for i in 0..BATCH {
            let share = fog.share::<P>(P::depth(P::to_interpolant(batch.depths[i])));
            each!(|c| levels[c][i] = mix(levels[c][i], fog.color[c].into(), share));
        }
    }
    for i in 0..len {
        let (at, mut level) = (offsets[i] as usize, each!(|c| levels[c][i]));
        if let Some(opacity) = opacity {
            let (behind, share) = (target.pixel(at), (alpha[i] * opacity + ONE / 2) / ONE);
            if share == 0 {
                continue;
            }
            level = each!(|c| mix(behind[c].into(), level[c], share));
        } else if late_depth {
            // An earlier pixel of this batch may have covered it since its test.
            let depth = P::to_interpolant(batch.depths[i]);
            match target.depth.get_mut(at) {
                Some(stored) if alpha[i] >= OPAQUE && passes::<P>(depth, *stored) => {
                    *stored = P::depth(depth)
                }
                _ => continue,
            }
        }
        let thresholds =
            target.dither.thresholds((batch.pixels[i] & 0xFFFF) as i32, (batch.pixels[i] >> 16) as i32);
        target.set_pixel(at, level, thresholds & 255);
    }
}

/// The steps of the ACES curve or, without it, the 8-bit levels.
#[inline(always)]
fn tone_steps(aces: bool, light: &Vectors<BATCH>) -> [[u32; BATCH]; 3] {
    let mut levels = [[0; BATCH]; 3];
    if aces {
        each!(|c| for i in 0..BATCH {
            levels[c][i] = tone::aces_step(light[c][i].max(0) as u32);
        });
    } else {
        each!(|c| for i in 0..BATCH {
            levels[c][i] = tone::clamped(light[c][i].max(0) as u32);
        });
    }
    levels
}
