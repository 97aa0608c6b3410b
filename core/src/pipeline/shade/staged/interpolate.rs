//! From a triangle's corners to the lanes of its pixels, with exact perspective.

use super::footprint::Footprint;
use super::{BATCH, Batch, DESKTOP, GROUP, Job, Stages, lane};
use crate::Precision;
use crate::math::hint::{keep_branch, vectorized};
use crate::math::{Ints, dot, each};
use crate::pipeline::Styles;
use crate::pipeline::raster::{Gradients, Plane};
use crate::pipeline::shade::vertices::Patch;
use crate::precision::Divisor;

/// The fraction bits that interpolation adds to normals and vertex colours.
pub(super) const SHORT_BITS: u32 = 15;

/// How much of two corners each pixel of a group has, as factors for `P::blend`.
type Shares = [[u32; GROUP]; 2];

/// One triangle, ready to interpolate.
pub(super) struct Slopes<P: Precision> {
    /// As in [`Batch::weights`].
    pub weights: [Plane<P>; 3],
    least_weight: i32,
    /// Each lane at the nearest corner, and how much more it is at the other two.
    lanes: [Ints; lane::LEVEL],
    footprint: Option<Footprint>,
}

#[inline(always)]
fn rises([a, b, c]: Ints) -> Ints {
    [a, b.wrapping_sub(a), c.wrapping_sub(a)]
}

impl<P: Precision> Slopes<P> {
    #[inline(always)]
    pub fn new(looks: Styles, job: &Job<'_>, patch: &Patch<'_, P>, gradients: &Gradients<'_, P>) -> Self {
        let (nearness, corners) = (gradients.perspective(), gradients.corners);
        let (order, other) = match gradients.nearest() {
            1 => ([corners[1], corners[0], corners[2]], [0, 0, nearness[2]]),
            _ => ([corners[2], corners[0], corners[1]], [0, nearness[1], 0]),
        };
        let mut lanes = [[0; 3]; lane::LEVEL];
        each!(|axis in 0, 1| lanes[lane::UV + axis] = rises(each!(|i| order[i].uv[axis].wrapping_sub(job.paint.uv_offset[axis]))));
        let per_pixel = job.paint.per_pixel;
        let first = each!(|i| if per_pixel { patch.pixel_normal(order[i]) } else { order[i].vectors()[0] });
        each!(|axis| lanes[lane::FIRST + axis] = rises(each!(|i| first[i][axis])));
        if job.second {
            let second =
                each!(|i| if per_pixel { patch.pixel_position(order[i]) } else { order[i].vectors()[1] });
            each!(|axis| lanes[lane::SECOND + axis] = rises(each!(|i| second[i][axis])));
        }
        if job.colored {
            each!(|c| lanes[lane::COLOR + c] =
                rises(each!(|i| i32::from(order[i].color[c]) * 16 + i32::from(order[i].color[c] >> 4))));
        }
        let weights = each!(|k| gradients.plane([[nearness[0], 0, 0], other, nearness][k]));
        let mipmapped = job
            .texture
            .as_ref()
            .filter(|texture| looks.contains(Styles::MIPMAPS) && !texture.level_starts.is_empty());
        let footprint = mipmapped.map(|texture| {
            Footprint::new(
                &each!(|y in 0, 1| each!(|k| P::from_level([weights[k].dx, weights[k].dy][y]))),
                [lanes[0], lanes[1]],
                texture.size,
                texture.uv_bits,
            )
        });
        Self { weights, least_weight: nearness[0], lanes, footprint }
    }

    /// Works out the lanes of the batch's pixels from `first` on, which belong to this triangle.
    #[inline(always)]
    pub fn interpolate<S: Stages>(&self, job: &Job<'_>, batch: &mut Batch, mut first: usize) {
        while first < batch.len {
            if DESKTOP {
                group::<P, S>(self, job, batch, first)
            } else {
                self.group::<S>(job, batch, 0)
            }
            first += GROUP;
        }
    }

    /// Each loop fills several lanes: a shorter one is unrolled, and then not vectorised.
    #[inline(always)]
    fn group<S: Stages>(&self, job: &Job<'_>, batch: &mut Batch, first: usize) {
        let (at, lanes, mut shares) = (first % BATCH, &mut batch.lanes, [[0; GROUP]; 2]);
        for i in 0..GROUP {
            let divisor = Divisor::<P>::new(batch.weights[2][at + i].max(self.least_weight));
            each!(|k in 0, 1| {
                let share = divisor.ratio(batch.weights[k][at + i]).clamp(0, (1 << 28) - 1) as u32;
                shares[k][i] = share << 3 >> (31 - P::FRACTION_BITS);
            });
            // Skipping these would cost a desktop more than it saves.
            if DESKTOP || S::ALWAYS_UV || job.texture.is_some() {
                keep_branch();
                each!(|axis in 0, 1| lanes[lane::UV + axis][at + i] = self.wide(lane::UV + axis, &shares, i));
            }
        }
        if let (true, Some(footprint)) = (S::LOOKS.contains(Styles::MIPMAPS), &self.footprint) {
            keep_branch();
            for i in 0..GROUP {
                let nearness = batch.weights[2][at + i].max(self.least_weight);
                lanes[lane::LEVEL][at + i] = footprint.level::<P>([shares[0][i], shares[1][i]], nearness);
            }
        }
        macro_rules! fill {
            ($first:expr, $blend:ident) => {
                keep_branch();
                for i in 0..GROUP {
                    each!(|axis| lanes[$first + axis][at + i] = self.$blend($first + axis, &shares, i));
                }
            };
        }
        if job.paint.per_pixel {
            fill!(lane::FIRST, short);
        } else {
            fill!(lane::FIRST, wide);
        }
        if job.second {
            fill!(lane::SECOND, wide);
        }
        if job.colored {
            fill!(lane::COLOR, short);
        }
    }

    #[inline(always)]
    fn wide(&self, lane: usize, shares: &Shares, i: usize) -> i32 {
        let [base, first, second] = self.lanes[lane];
        base.wrapping_add(P::blend(first, shares[0][i], second, shares[1][i]))
    }

    /// For a lane within ±2^15. The result has [`SHORT_BITS`] more.
    #[inline(always)]
    fn short(&self, lane: usize, shares: &Shares, i: usize) -> i32 {
        let shares = each!(|k in 0, 1| (shares[k][i] >> (P::FRACTION_BITS - SHORT_BITS)) as i32);
        dot(self.lanes[lane], [1 << SHORT_BITS, shares[0], shares[1]])
    }
}

vectorized! {
/// Inlined in a loop, it would spread every constant over a vector on the stack for each triangle.
fn group<P: Precision, S: Stages>(slopes: &Slopes<P>, job: &Job<'_>, batch: &mut Batch, first: usize) {
    slopes.group::<S>(job, batch, first);
}
}
