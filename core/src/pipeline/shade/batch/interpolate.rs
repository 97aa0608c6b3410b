//! From a triangle's vertices to the attributes of its pixels, with a perspective division for each.

use super::mip_level::UvDerivatives;
use super::{BATCH, Batch, GROUP, Setup, Stages, attribute};
use crate::math::simd::vectorized;
use crate::math::{DESKTOP, Ints, dot, each};
use crate::pipeline::geometry::ScreenVertex;
use crate::pipeline::raster::span::{Gradients, Plane};
use crate::pipeline::shade::MeshletContext;
use crate::pipeline::shade::lighting::SurfacePoint;
use crate::precision::{Divisor, Unit};
use crate::{Precision, Styles};

/// The fraction bits that interpolation adds to normals and vertex colours.
pub(super) const SHORT_BITS: u32 = 15;

/// The barycentric weights of two vertices at N pixels, as factors for `P::weighted_sum`.
type Shares<const N: usize> = [[u32; N]; 2];

/// Each attribute at the nearest vertex, and how much more it is at the other two.
type Attributes = [Ints; attribute::MIP_LEVEL];

/// One triangle, ready to interpolate.
pub(super) struct Interpolator<P: Precision> {
    /// As in [`Batch::weights`].
    pub weights: [Plane<P>; 3],
    least_inverse_w: i32,
    attributes: Attributes,
    derivatives: Option<UvDerivatives>,
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn attributes<P: Precision>(
    setup: &Setup<'_>,
    context: &MeshletContext<'_, P>,
    vertices: [&ScreenVertex<P>; 3],
) -> Attributes {
    let (mut attributes, per_pixel) = ([[0; 3]; _], setup.state.per_pixel);
    macro_rules! set {
        ($first:expr, $($axis:literal),+; |$vertex:ident| $values:expr) => {{
            let [a, b, c] = each!(|i| {
                let $vertex = vertices[i];
                $values
            });
            $(attributes[$first + $axis] = [a[$axis], b[$axis].wrapping_sub(a[$axis]), c[$axis].wrapping_sub(a[$axis])];)+
        }};
    }
    set!(attribute::UV, 0, 1; |vertex| each!(|axis in 0, 1| vertex.uv[axis].wrapping_sub(setup.state.uv_offset[axis])));
    set!(attribute::FIRST, 0, 1, 2; |vertex| if per_pixel { context.normal_of(vertex) } else { vertex.vector(0) });
    if setup.second {
        set!(attribute::SECOND, 0, 1, 2; |vertex| if per_pixel { context.position_of(vertex) } else { vertex.vector(1) });
    }
    if setup.colors || setup.alphas {
        set!(attribute::COLOR, 0, 1, 2, 3; |vertex| each!(|c in 0, 1, 2, 3| (i32::from(vertex.color[c]) * 257) >> 4));
    }
    attributes
}

impl<P: Precision> Interpolator<P> {
    #[inline(always)]
    pub fn new<S: Stages>(
        setup: &Setup<'_>,
        context: &MeshletContext<'_, P>,
        gradients: &Gradients<'_, P>,
    ) -> Self {
        let ([a, b, c], inverse_w) = (gradients.vertices, gradients.inverse_w());
        let (vertices, other) = match gradients.nearest() {
            1 => ([b, a, c], [0, 0, inverse_w[2]]),
            _ => ([c, a, b], [0, inverse_w[1], 0]),
        };
        let attributes = attributes(setup, context, vertices);
        let weights = each!(|k| gradients.plane(&[[inverse_w[0], 0, 0], other, inverse_w][k]));
        let mipmapped = |sampler: &&super::Sampler<'_>| {
            S::STYLES.contains(Styles::MIPMAPS) && !sampler.level_starts.is_empty()
        };
        let derivatives = setup.sampler.as_ref().filter(mipmapped).map(|sampler| {
            let steps = each!(|axis in 0, 1| each!(|k| P::whole_part([weights[k].dx, weights[k].dy][axis])));
            UvDerivatives::new(&steps, [&attributes[0], &attributes[1]], sampler.size, sampler.uv_bits)
        });
        Self { weights, least_inverse_w: inverse_w[0], attributes, derivatives }
    }

    /// Works out the attributes of the batch's pixels from `first` on, which belong to this triangle.
    #[inline(always)]
    pub fn interpolate<S: Stages>(&self, setup: &Setup<'_>, batch: &mut Batch, mut first: usize) {
        if !DESKTOP {
            return self.group::<S, GROUP>(setup, batch, 0);
        }
        // Each pixel is a long chain of dependent multiplications. More pixels at once hide that latency.
        if first == 0 && batch.len == BATCH {
            return group::<P, S, BATCH>(self, setup, batch, 0);
        }
        while first < batch.len {
            group::<P, S, GROUP>(self, setup, batch, first);
            first += GROUP;
        }
    }

    /// Each loop fills several attributes: a shorter one is unrolled, and then not vectorised.
    #[inline(always)]
    fn group<S: Stages, const N: usize>(&self, setup: &Setup<'_>, batch: &mut Batch, first: usize) {
        let (at, mut shares) = (if N == BATCH { 0 } else { first % BATCH }, [[0; N]; 2]);
        let (weights, values) = (&batch.weights, &mut batch.attributes);
        for i in 0..N {
            [shares[0][i], shares[1][i]] = self.shares(each!(|k| weights[k][at + i]));
            // Skipping these would cost a desktop more than it saves.
            if DESKTOP || S::ALWAYS_UV || setup.sampler.is_some() {
                each!(|axis in 0, 1| values[attribute::UV + axis][at + i] = self.wide(attribute::UV + axis, &shares, i));
            }
        }
        if let (true, Some(derivatives)) = (S::STYLES.contains(Styles::MIPMAPS), &self.derivatives) {
            for i in 0..N {
                let inverse_w = weights[2][at + i].max(self.least_inverse_w);
                values[attribute::MIP_LEVEL][at + i] =
                    derivatives.level::<P>([shares[0][i], shares[1][i]], inverse_w);
            }
        }
        macro_rules! fill {
            ($first:expr, $blend:ident) => {
                for i in 0..N {
                    each!(|axis| values[$first + axis][at + i] = self.$blend($first + axis, &shares, i));
                }
            };
        }
        if !(S::KNOTS && setup.has_knots) {
            if setup.state.per_pixel {
                fill!(attribute::FIRST, short);
            } else {
                fill!(attribute::FIRST, wide);
            }
            if setup.second {
                fill!(attribute::SECOND, wide);
            }
        }
        if setup.colors {
            fill!(attribute::COLOR, short);
        }
        if S::STYLES.contains(Styles::SOFT_ALPHA) && setup.alphas {
            for i in 0..N {
                values[attribute::ALPHA][at + i] = self.short(attribute::ALPHA, &shares, i);
            }
        }
    }

    /// The barycentric weights of two vertices, from a pixel's [`Batch::weights`].
    #[inline(always)]
    fn shares(&self, weights: Ints) -> [u32; 2] {
        let divisor = Divisor::<P>::new(weights[2].max(self.least_inverse_w));
        each!(|k in 0, 1| (divisor.ratio(weights[k]).clamp(0, (1 << 28) - 1) as u32) << 3 >> (31 - P::FRACTION_BITS))
    }

    /// The normal and the position at one pixel of a triangle that is lit per pixel.
    #[inline(always)]
    pub fn surface_at(&self, column: i32, row: i32) -> SurfacePoint {
        let shares =
            self.shares(each!(|k| P::whole_part(self.weights[k].at(column, row)))).map(|share| [share]);
        SurfacePoint {
            normal: Unit::of::<P>(each!(|axis| self.short(attribute::FIRST + axis, &shares, 0))).direction,
            position: each!(|axis| self.wide(attribute::SECOND + axis, &shares, 0)),
        }
    }

    /// Any attribute, at pixel `i` of a group.
    #[inline(always)]
    fn wide<const N: usize>(&self, number: usize, shares: &Shares<N>, i: usize) -> i32 {
        let [base, first, second] = self.attributes[number];
        base.wrapping_add(P::weighted_sum(first, shares[0][i], second, shares[1][i]))
    }

    /// The same for an attribute within ±2^15. The result has [`SHORT_BITS`] more.
    #[inline(always)]
    fn short<const N: usize>(&self, number: usize, shares: &Shares<N>, i: usize) -> i32 {
        let shares = each!(|k in 0, 1| (shares[k][i] >> (P::FRACTION_BITS - SHORT_BITS)) as i32);
        dot(self.attributes[number], [1 << SHORT_BITS, shares[0], shares[1]])
    }
}

vectorized! {
/// Inlined in a loop, it would spread every constant over a vector on the stack for each triangle.
fn group<P: Precision, S: Stages, const N: usize>(triangle: &Interpolator<P>, setup: &Setup<'_>, batch: &mut Batch, first: usize) {
    triangle.group::<S, N>(setup, batch, first);
}
}
