//! From light to stored pixels.

use super::sample::LEAST_COVER;
use super::{BATCH, Batch, DESKTOP, Job};
use crate::Precision;
use crate::math::each;
use crate::math::hint::{keep_branch, keep_scalar};
use crate::pipeline::Styles;
use crate::pipeline::shade::lighting::Vectors;
use crate::pipeline::target::put;
use crate::pixel::{dither, from_565, mix, tone};

/// The buffers that a batch ends in.
pub(super) struct Canvas<'a, P: Precision> {
    pub color: &'a mut [u16],
    /// Empty where depth has already been tested.
    pub depth: &'a mut [P::Depth],
}

impl<P: Precision> Canvas<'_, P> {
    /// Whether pixel number `at` shows nothing nearer than `level`, the whole part of a depth plane's.
    #[inline(always)]
    pub fn shows(&self, at: usize, level: i32) -> bool {
        self.depth.get(at).is_some_and(|&old| old <= P::depth(P::to_level(level)))
    }

    /// `cover` is how much of each pixel is not a hole.
    #[inline(always)]
    pub fn store(
        &mut self,
        looks: Styles,
        job: &Job<'_>,
        batch: &Batch,
        light: &Vectors<BATCH>,
        cover: &[u32; BATCH],
    ) {
        let (aces, len, late) = (job.paint.aces, batch.len.min(BATCH), job.is_late(looks));
        let mut levels = tone_steps(aces, light);
        let mut offsets = [0; BATCH];
        for i in 0..BATCH {
            offsets[i] = (batch.places[i] >> 16) * job.width + (batch.places[i] & 0xFFFF);
        }
        if DESKTOP && job.deep && !late {
            // Looking the curve up here spares a pass through memory.
            let pixels = self.deep_pixels();
            macro_rules! store {
                ($level:expr) => {
                    for i in 0..len {
                        if let Some(pixel) = pixels.get_mut(offsets[i] as usize) {
                            *pixel = each!(|c| $level(levels[c][i]) as u8);
                        }
                    }
                };
            }
            return if aces { store!(tone::aces) } else { store!(core::convert::identity) };
        }
        if aces {
            for i in 0..BATCH {
                keep_scalar();
                each!(|c| levels[c][i] = tone::aces(levels[c][i]));
            }
        }
        let opacity = job.opacity.filter(|_| looks.contains(Styles::TRANSLUCENT));
        if let (Some(_), Some(haze), true) = (opacity, &job.haze, looks.contains(Styles::FOG)) {
            keep_branch();
            for i in 0..BATCH {
                let share = haze.share::<P>(P::depth(P::to_level(batch.depths[i])));
                each!(|c| levels[c][i] = mix(levels[c][i], haze.color[c].into(), share));
            }
        }
        for i in 0..len {
            let (at, mut level) = (offsets[i] as usize, each!(|c| levels[c][i]));
            if late && (cover[i] < LEAST_COVER || !self.shows(at, batch.depths[i])) {
                continue;
            }
            if let Some(opacity) = opacity {
                keep_branch();
                let behind = match job.deep {
                    true => self.deep_pixels().get(at).copied(),
                    false => self.color.get(at).copied().map(from_565),
                };
                level = each!(|c| mix(behind.unwrap_or_default()[c].into(), level[c], opacity));
            } else if late && let Some(depth) = self.depth.get_mut(at) {
                *depth = P::depth(P::to_level(batch.depths[i]));
            }
            let (x, y) = ((batch.places[i] & 0xFFFF) as i32, (batch.places[i] >> 16) as i32);
            let threshold = match job.paint.dither {
                true => dither::thresholds(x + i32::from(job.area.left), y + i32::from(job.area.top)) & 255,
                false => dither::ROUND,
            };
            put(self.color, job.deep, at, level, threshold);
        }
    }

    #[inline(always)]
    fn deep_pixels(&mut self) -> &mut [[u8; 3]] {
        bytemuck::must_cast_slice_mut::<u16, u8>(self.color).as_chunks_mut().0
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
