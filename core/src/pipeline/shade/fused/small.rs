//! Small triangles: affine lanes, 32-bit set-up, and one loop for depth and colour.
#![expect(unsafe_code, reason = "bounds checks cost a mesh of small triangles a twentieth")]

use super::{Kernel, Words, thresholds};
use crate::Precision;
use crate::math::hint::{opaque, settled};
use crate::math::wide::leading_zeros;
use crate::math::{each, magnitude};
use crate::pipeline::raster::strips::{Strips, X_BIAS, point};
use crate::pipeline::raster::{Triangle, depth_bias};
use crate::pipeline::shade::Paint;
use crate::pipeline::target::Target;

/// The corners' places, as [`Fast`](crate::Fast) stores them.
#[inline(always)]
fn places<P: Precision>(triangle: &Triangle<'_, P>) -> [i32; 3] {
    each!(|i| bytemuck::try_cast(triangle.corners[i].place).unwrap_or(0))
}

/// Draws the triangle if it is small, and says whether it was. The choice does not depend on the band.
#[inline(always)]
pub(super) fn draw<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    triangle: &Triangle<'_, P>,
    paint: &Paint<'_>,
    target: &mut Target<'_, P>,
) -> bool {
    let places = places(triangle);
    let [a, b, c] = each!(|i| point(places[i]));
    // Steps of colour stay exact enough for twice as far as those of texture coordinates. Below the
    // least area, the weights' gradients could overflow.
    let (longest, least_area) = if K::TEXTURED { (1024, 64) } else { (Strips::LIMIT, 128) };
    let sides =
        [magnitude(b[0] - a[0]), magnitude(c[0] - a[0]), magnitude(c[0] - b[0]), (c[1] - a[1]) as u32];
    // At least the longer side of its box, and less than twice that.
    let mut side = sides[0] | sides[1] | sides[2] | sides[3];
    if !K::TEXTURED && side >= longest {
        side = sides[0].max(sides[1]).max(sides[2]).max(sides[3]);
    }
    let area = P::determinant(b[0] - a[0], c[1] - a[1], c[0] - a[0], b[1] - a[1]) as i32;
    if side >= longest || !is_flat_enough::<P, K>(triangle, side, paint) {
        return false;
    }
    let strips = target.rows.strips.cover(places[0], places[1], places[2]);
    if strips.is_empty() || magnitude(area) < least_area {
        return strips.is_empty();
    }

    let [origin, across, down] = Values::across::<P, K>(triangle, area, target.width);
    let (depths, colors) = (target.depth.as_mut_ptr(), target.color.as_mut_ptr());
    for strip in strips {
        let mut values = origin.advanced::<K>(&down, strip.row).advanced::<K>(&across, strip.start);
        let mut thresholds =
            thresholds::<K>(paint, &target.area, strip.start - strip.row * target.width, strip.row);
        // One index that counts up to zero walks both buffers, and leaves the kernel more registers.
        let (end, mut back) = ((strip.start + strip.len) as usize, -2 * strip.len as isize);
        debug_assert!(strip.start >= 0 && end <= target.depth.len().min(target.color.len()));
        while {
            let depth = P::depth(P::to_level(values.depth as i32));
            // SAFETY: a strip lies in the band, and a target has depth and colour for all of its band.
            unsafe {
                let old = depths.add(end).byte_offset(back * (size_of::<P::Depth>() / 2) as isize);
                if depth >= *old {
                    *old = depth;
                    *colors.add(end).byte_offset(back) =
                        kernel.pixel(values.words.uv, values.lanes::<K>(), thresholds & 255);
                }
            }
            (values, thresholds) = (values.advanced::<K>(&across, 1), thresholds.rotate_right(8));
            back = opaque(back as u32) as i32 as isize + 2;
            back != 0
        } {}
    }
    true
}

/// Ignoring perspective moves a value by at most its spread times the relative spread of nearness,
/// over 4. This keeps that within 1/8 of a pixel, or else within 3/8 of a texel and of a step of light.
/// `side` is at least the longer side of the triangle's box, in sub-pixels.
#[inline(always)]
fn is_flat_enough<'a, P: Precision, K: Kernel<'a>>(
    triangle: &Triangle<'_, P>,
    side: u32,
    paint: &Paint<'_>,
) -> bool {
    #[inline(always)]
    fn spread([a, b, c]: [i32; 3]) -> u32 {
        magnitude(b.wrapping_sub(a)) + magnitude(c.wrapping_sub(a))
    }
    let corners = triangle.corners;
    let (tilt, nearness) = (spread(each!(|i| corners[i].z)) >> 14, corners[0].z as u32 >> 14);
    if tilt * (side | 32) <= nearness * 16 {
        return true;
    }
    let mut steps = 0;
    each!(|lane in 0, 1, 2, 3, 4, 5| if lane < K::COLORS {
        steps |= spread(each!(|i| corners[i].lanes[lane].into()));
    });
    // A step of light is at least 1/32 of a lane's gain.
    steps =
        (steps.wrapping_shr(leading_zeros(32) - leading_zeros(paint.lighting.scale.gain[0] as u32))).max(4);
    if let Some(texture) = paint.material.texture.as_ref().filter(|_| K::TEXTURED) {
        each!(|axis in 0, 1| {
            let repeats = spread(each!(|i| corners[i].uv[axis])) >> 6;
            steps = steps.max((repeats.min(1 << 20) * u32::from(texture.size()[axis])) >> 10);
        });
    }
    // Over more texels than this, the weights would not be fine enough.
    steps <= 128 && tilt * steps * 2 <= nearness * 3
}

/// A value at three corners under three pairs of weights, rounded to drop the lowest `DROPPED` of its
/// 16 fraction bits. The first pair is taken away from the first corner's value, plus `bias`; the
/// others give steps.
#[inline(always)]
fn weigh<const DROPPED: u32>([a, b, c]: [i32; 3], bias: i32, weights: &[[i32; 2]; 3]) -> [i32; 3] {
    let (first, second) = (b.wrapping_sub(a), c.wrapping_sub(a));
    each!(|i| {
        let (sum, half) = (
            first.wrapping_mul(weights[i][0]).wrapping_add(second.wrapping_mul(weights[i][1])),
            1 << DROPPED >> 1,
        );
        (if i == 0 { (a << 16).wrapping_sub(sum).wrapping_add(bias) } else { sum }).wrapping_add(half)
            >> DROPPED
    })
}

/// [`Words`], and depth in the high half of one more. Below it are fraction bits, then the last
/// lane if the kernel lets it share.
#[derive(Clone, Copy, Default)]
struct Values {
    depth: u32,
    words: Words,
}

impl Values {
    /// The lanes that are not in the depth word.
    #[inline(always)]
    fn paired<'a, K: Kernel<'a>>() -> usize {
        K::COLORS - usize::from(K::SHARES_DEPTH)
    }

    /// The values at pixel number 0, and their steps to the next pixel number and to the next row.
    /// Going by pixel numbers, rather than columns, spares each strip a subtraction.
    #[inline(always)]
    fn across<'a, P: Precision, K: Kernel<'a>>(
        triangle: &Triangle<'_, P>,
        area: i32,
        stride: i32,
    ) -> [Self; 3] {
        // The weights of the second and third corners, with 16 fraction bits: their values at the
        // pixel nearest to the first corner, and their steps across and down.
        let corners = triangle.corners;
        let [a, b, c] = each!(|i| point(places(triangle)[i]));
        let size = area.unsigned_abs();
        let zeros = leading_zeros(size | 64);
        let (inverse, shift) = (P::reciprocal(size << zeros) as i32 * (area >> 31 | 1), 26 - zeros);
        let lengths = [[c[1] - a[1], a[1] - b[1]], [a[0] - c[0], b[0] - a[0]]];
        let [across, down] = each!(|axis in 0, 1| each!(|i in 0, 1| (lengths[axis][i] * inverse) >> shift));
        // The low five bits, sign extended, are how far a corner is past the nearest pixel centre.
        let past = each!(|axis in 0, 1| a[axis] << 27 >> 27);
        let at_anchor = each!(|i in 0, 1| settled((across[i] * past[0] + down[i] * past[1]) >> 5));
        let weights = [at_anchor, across, down];

        let mut blended = [Self::default(); 3];
        let depths = each!(|i| corners[i].z >> 14);
        if K::SHARES_DEPTH {
            let depth = weigh::<13>(depths, depth_bias::<P>() << 2, &weights);
            let depth = each!(|i| settled(depth[i] << 13));
            let lane = weigh::<19>(each!(|i| corners[i].lanes[K::COLORS - 1].into()), 0, &weights);
            each!(|i| blended[i].depth = settled(depth[i].wrapping_add(lane[i])) as u32);
        } else {
            let depth = weigh::<0>(depths, depth_bias::<P>() << 2, &weights);
            each!(|i| blended[i].depth = settled(depth[i]) as u32);
        }
        if K::TEXTURED {
            let v = weigh::<16>(each!(|i| corners[i].uv[1]), 0, &weights);
            let v = each!(|i| v[i] << 16);
            let u = weigh::<16>(each!(|i| corners[i].uv[0]), 0, &weights);
            each!(|i| blended[i].words.uv = settled(v[i].wrapping_add(u[i])) as u32);
        }
        each!(|word| each!(|half in 1, 0| if 2 * word + half < Self::paired::<K>() {
            let lane = weigh::<16>(each!(|i| corners[i].lanes[2 * word + half].into()), 0, &weights);
            each!(|i| blended[i].words.colors[word] = settled((blended[i].words.colors[word] as i32).wrapping_add(lane[i] << (16 * half))) as u32);
        }));

        let [at_anchor, across, down] = blended;
        let [x, y] = point(places(triangle)[0]);
        let (column, row, down) =
            ((x + 16 - X_BIAS) >> 5, (y + 16) >> 5, down.advanced::<K>(&across, -stride));
        [at_anchor.advanced::<K>(&across, -(row * stride + column)).advanced::<K>(&down, -row), across, down]
    }

    #[inline(always)]
    fn advanced<'a, K: Kernel<'a>>(self, step: &Self, count: i32) -> Self {
        Self {
            depth: opaque(self.depth.wrapping_add(step.depth.wrapping_mul(count as u32))),
            words: self.words.advanced(&step.words, count, K::TEXTURED, Self::paired::<K>()),
        }
    }

    #[inline(always)]
    fn lanes<'a, K: Kernel<'a>>(&self) -> [u32; 6] {
        let mut lanes = self.words.lanes();
        if K::SHARES_DEPTH {
            lanes[K::COLORS - 1] = self.depth << 19 >> 16;
        }
        lanes
    }
}
