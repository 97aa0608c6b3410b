//! From a triangle's corners to the lanes of its pixels, with exact perspective.

use super::footprint::Footprint;
use super::{BATCH, Batch, DESKTOP, GROUP, Job, Stages, lane};
use crate::Precision;
use crate::math::hint::{for_each_mut, keep_branch, opaque_ref, rolled, vectorized};
use crate::math::{Ints, dot, each};
use crate::pipeline::Styles;
use crate::pipeline::geometry::Corner;
use crate::pipeline::raster::{Gradients, Plane};
use crate::pipeline::shade::vertices::Patch;
use crate::precision::Divisor;

/// The fraction bits that interpolation adds to normals and vertex colours.
pub(super) const SHORT_BITS: u32 = 15;

/// How much of two corners each pixel of a group has, as factors for `P::blend`.
type Shares<const N: usize> = [[u32; N]; 2];

/// One triangle, ready to interpolate.
pub(super) struct Slopes<P: Precision> {
    /// As in [`Batch::weights`].
    pub weights: [Plane<P>; 3],
    least_weight: i32,
    /// Each lane at the nearest corner, and how much more it is at the other two.
    pub lanes: [Ints; lane::LEVEL],
    pub footprint: Option<Footprint>,
}

#[inline(always)]
fn rises([a, b, c]: Ints) -> Ints {
    [a, b.wrapping_sub(a), c.wrapping_sub(a)]
}

impl<P: Precision> Slopes<P> {
    /// Ready for [`Slopes::fit`], which works in place to spare a chip's stack.
    #[inline(always)]
    pub fn empty() -> Self {
        Self { weights: [Plane::zero(); 3], least_weight: 0, lanes: [[0; 3]; lane::LEVEL], footprint: None }
    }

    #[inline(always)]
    pub fn fit<S: Stages>(&mut self, job: &Job<'_>, patch: &Patch<'_, P>, gradients: &Gradients<'_, P>) {
        let [a, b, c] = gradients.corners;
        self.fit_lanes(job, patch, &if gradients.nearest() == 1 { [b, a, c] } else { [c, a, b] });
        self.fit_weights(gradients);
        if let (true, Some(texture)) = (S::LOOKS.contains(Styles::MIPMAPS), &job.texture)
            && !texture.level_starts.is_empty()
        {
            let steps =
                each!(|y in 0, 1| each!(|k| P::from_level([self.weights[k].dx, self.weights[k].dy][y])));
            let uv = self.lanes.first_chunk().unwrap_or(&[[0; 3]; 2]);
            self.footprint.insert(Footprint::default()).fit(&steps, uv, texture.size, texture.uv_bits);
        }
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn fit_lanes(&mut self, job: &Job<'_>, patch: &Patch<'_, P>, corners: &[&Corner<P>; 3]) {
        let (lanes, per_pixel) = (&mut self.lanes, job.paint.per_pixel);
        // A desktop keeps all three corners in registers. A chip takes one at a time, and subtracts last.
        macro_rules! fill {
            ($first:expr, $($axis:literal),+; |$corner:ident| $values:expr) => {
                if DESKTOP {
                    let values = each!(|i| {
                        let $corner = corners[i];
                        $values
                    });
                    $(lanes[$first + $axis] = rises(each!(|i| values[i][$axis]));)+
                } else {
                    for i in rolled(3) {
                        let $corner = corners[i];
                        let values = $values;
                        $(lanes[$first + $axis][i] = values[$axis];)+
                    }
                }
            };
        }
        fill!(lane::UV, 0, 1; |corner| each!(|axis in 0, 1| corner.uv[axis].wrapping_sub(job.paint.uv_offset[axis])));
        fill!(lane::FIRST, 0, 1, 2; |corner| if per_pixel { patch.pixel_normal(corner) } else { corner.vectors()[0] });
        if job.second {
            fill!(lane::SECOND, 0, 1, 2; |corner| match per_pixel {
                true => opaque_ref(patch).pixel_position(corner),
                false => corner.vectors()[1],
            });
        }
        if job.colored {
            fill!(lane::COLOR, 0, 1, 2; |corner| each!(|c| i32::from(corner.color[c]) * 16 + i32::from(corner.color[c] >> 4)));
        }
        if !DESKTOP {
            for_each_mut(lanes, |lane| *lane = rises(*lane));
        }
    }

    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    fn fit_weights(&mut self, gradients: &Gradients<'_, P>) {
        let nearness = gradients.perspective();
        let other = if gradients.nearest() == 1 { [0, 0, nearness[2]] } else { [0, nearness[1], 0] };
        each!(|k| self.weights[k] = gradients.plane(&[[nearness[0], 0, 0], other, nearness][k]));
        self.least_weight = nearness[0];
    }

    /// How much a pixel with these weights has of two corners, as factors for `P::blend`, and its nearness.
    #[inline(always)]
    fn shares(&self, weights: Ints) -> ([u32; 2], i32) {
        let nearness = weights[2].max(self.least_weight);
        let divisor = Divisor::<P>::new(nearness);
        let shares = each!(|k in 0, 1| divisor.ratio(weights[k]).clamp(0, (1 << 28) - 1) as u32);
        (each!(|k in 0, 1| shares[k] << 3 >> (31 - P::FRACTION_BITS)), nearness)
    }

    /// The same for a pixel of the triangle.
    #[inline(always)]
    pub fn shares_at(&self, column: i32, row: i32) -> ([u32; 2], i32) {
        self.shares(each!(|k| P::from_level(self.weights[k].at(column, row))))
    }

    /// A lane, at a pixel with these shares.
    #[inline(always)]
    pub fn lane(&self, lane: usize, shares: [u32; 2]) -> i32 {
        let [base, first, second] = self.lanes[lane];
        base.wrapping_add(P::blend(first, shares[0], second, shares[1]))
    }

    /// Works out the lanes of the batch's pixels from `first` on, which belong to this triangle.
    #[inline(always)]
    pub fn interpolate<S: Stages>(&self, job: &Job<'_>, batch: &mut Batch, mut first: usize) {
        // A pixel's long chain of products keeps the CPU waiting, unless others fill the gaps.
        if DESKTOP && first == 0 && batch.len == BATCH {
            return group::<P, S, BATCH>(self, job, batch, 0);
        }
        while first < batch.len {
            if DESKTOP {
                group::<P, S, GROUP>(self, job, batch, first)
            } else {
                self.group::<S, GROUP>(job, batch, 0)
            }
            first += GROUP;
        }
    }

    /// Each loop fills several lanes: a shorter one is unrolled, and then not vectorised.
    #[inline(always)]
    fn group<S: Stages, const N: usize>(&self, job: &Job<'_>, batch: &mut Batch, first: usize) {
        let (at, lanes, mut shares) =
            (if N == BATCH { 0 } else { first % BATCH }, &mut batch.lanes, [[0; N]; 2]);
        for i in 0..N {
            [shares[0][i], shares[1][i]] = self.shares(each!(|k| batch.weights[k][at + i])).0;
            // Skipping these would cost a desktop more than it saves.
            if DESKTOP || S::ALWAYS_UV || job.texture.is_some() {
                keep_branch();
                each!(|axis in 0, 1| lanes[lane::UV + axis][at + i] = self.wide(lane::UV + axis, &shares, i));
            }
        }
        if let (true, Some(footprint)) = (S::LOOKS.contains(Styles::MIPMAPS), &self.footprint) {
            keep_branch();
            for i in 0..N {
                let nearness = batch.weights[2][at + i].max(self.least_weight);
                lanes[lane::LEVEL][at + i] = footprint.level::<P>([shares[0][i], shares[1][i]], nearness);
            }
        }
        macro_rules! fill {
            ($first:expr, $blend:ident) => {
                keep_branch();
                for i in 0..N {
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
    fn wide<const N: usize>(&self, lane: usize, shares: &Shares<N>, i: usize) -> i32 {
        self.lane(lane, [shares[0][i], shares[1][i]])
    }

    /// For a lane within ±2^15. The result has [`SHORT_BITS`] more.
    #[inline(always)]
    fn short<const N: usize>(&self, lane: usize, shares: &Shares<N>, i: usize) -> i32 {
        let shares = each!(|k in 0, 1| (shares[k][i] >> (P::FRACTION_BITS - SHORT_BITS)) as i32);
        dot(self.lanes[lane], [1 << SHORT_BITS, shares[0], shares[1]])
    }
}

vectorized! {
/// Inlined in a loop, it would spread every constant over a vector on the stack for each triangle.
fn group<P: Precision, S: Stages, const N: usize>(slopes: &Slopes<P>, job: &Job<'_>, batch: &mut Batch, first: usize) {
    slopes.group::<S, N>(job, batch, first);
}
}
