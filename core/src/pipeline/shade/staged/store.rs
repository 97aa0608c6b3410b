//! From light to stored pixels.

use super::{BATCH, Batch, Job};
use crate::math::each;
use crate::math::hint::keep_scalar;
use crate::pipeline::shade::lighting::Vectors;
use crate::pixel::{dither, to_565, tone};

/// The buffers that a batch ends in.
pub(super) struct Canvas<'a> {
    pub color: &'a mut [u16],
}

impl Canvas<'_> {
    #[inline(always)]
    pub fn store(&mut self, job: &Job<'_>, batch: &Batch, light: &Vectors<BATCH>) {
        let (levels, len) = (tone_map(job.paint.aces, light), batch.len.min(BATCH));
        let mut offsets = [0; BATCH];
        for i in 0..BATCH {
            offsets[i] = (batch.places[i] >> 16) * job.width + (batch.places[i] & 0xFFFF);
        }
        if job.deep {
            let pixels = bytemuck::must_cast_slice_mut::<u16, u8>(self.color).as_chunks_mut::<3>().0;
            for i in 0..len {
                if let Some(pixel) = pixels.get_mut(offsets[i] as usize) {
                    *pixel = each!(|c| levels[c][i] as u8);
                }
            }
            return;
        }
        for i in 0..len {
            let (x, y) = (batch.places[i] as i32, (batch.places[i] >> 16) as i32);
            let threshold = match job.paint.dither {
                true => {
                    dither::thresholds((x & 3) + i32::from(job.area.left), y + i32::from(job.area.top)) & 255
                }
                false => dither::ROUND,
            };
            if let Some(pixel) = self.color.get_mut(offsets[i] as usize) {
                *pixel = to_565(each!(|c| levels[c][i]), threshold);
            }
        }
    }
}

/// The 8-bit levels of light.
#[inline(always)]
fn tone_map(aces: bool, light: &Vectors<BATCH>) -> [[u32; BATCH]; 3] {
    let mut levels = [[0; BATCH]; 3];
    if aces {
        each!(|c| for i in 0..BATCH {
            levels[c][i] = tone::aces_step(light[c][i].max(0) as u32);
        });
        for i in 0..BATCH {
            keep_scalar();
            each!(|c| levels[c][i] = tone::aces(levels[c][i]));
        }
    } else {
        each!(|c| for i in 0..BATCH {
            levels[c][i] = tone::clamped(light[c][i].max(0) as u32);
        });
    }
    levels
}
