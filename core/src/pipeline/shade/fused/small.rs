//! Small triangles: affine lanes, 32-bit set-up, and one loop for depth and colour.

use super::{Kernel, Words, pair, thresholds};
use crate::Precision;
use crate::math::hint::{keep_rolled, opaque};
use crate::math::wide::leading_zeros;
use crate::math::{each, magnitude};
use crate::pipeline::raster::{ROWS_AT_ONCE, ShortEdge, Triangle, crop, depth_bias};
use crate::pipeline::shade::Paint;
use crate::pipeline::target::{Pixels, Target};

/// Draws the triangle if it is small, and says whether it was. The choice does not depend on the band.
#[inline(always)]
pub(super) fn draw<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    triangle: &Triangle<'_, P>,
    paint: &Paint<'_>,
    target: &mut Target<'_, P>,
) -> bool {
    let rows = triangle.rows(target.height);
    if rows.start >= rows.end {
        return true;
    }
    let [a, b, c] = triangle.points();
    let (left, right) = (a[0].min(b[0]).min(c[0]), a[0].max(b[0]).max(c[0]));
    let side = (right - left) | (c[1] - a[1]);
    // Steps of colour stay exact enough for twice as far as those of texture coordinates. Below the
    // least area, the weights' gradients could overflow.
    let (longest, least_area) =
        if K::TEXTURED { (ShortEdge::LIMIT, 64) } else { (2 * ShortEdge::LIMIT, 128) };
    let area = triangle.area() as i32;
    if side >= longest || area.unsigned_abs() < least_area || !is_flat_enough::<P, K>(triangle, side, paint) {
        return false;
    }

    let (stride, first_at) = (target.width, rows.start * target.width);
    let spans = &mut target.rows.spans[..((rows.end - rows.start) as usize).min(ROWS_AT_ONCE)];
    if K::TEXTURED || side < ShortEdge::LIMIT {
        triangle.walk::<ShortEdge>(rows.start, [first_at, stride], spans);
    } else {
        { *triangle }.walk_long(rows.start, [first_at, stride], spans);
    }
    if left < 0 || right > stride << 5 {
        crop(spans, [first_at, first_at + stride], stride);
    }
    keep_rolled();

    // The weights of the second and third corners, with 16 fraction bits: their steps across and
    // down, and their values at the pixel nearest to the first corner.
    let [a, b, c] = triangle.points();
    let zeros = leading_zeros(area.unsigned_abs());
    let inverse = P::reciprocal(area.unsigned_abs().wrapping_shl(zeros)) as i32 * (area >> 31 | 1);
    let lengths = [[c[1] - a[1], a[1] - b[1]], [a[0] - c[0], b[0] - a[0]]];
    let [across, down] = each!(|axis in 0, 1| each!(|i in 0, 1| (lengths[axis][i] * inverse).wrapping_shr(26u32.wrapping_sub(zeros))));
    let anchor = each!(|axis in 0, 1| (a[axis] + 16) >> 5);
    let at_anchor =
        each!(|i in 0, 1| (across[i] * ((anchor[0] << 5) - a[0]) + down[i] * ((anchor[1] << 5) - a[1])) >> 5);
    let [at_anchor, across, down] = Values::blend::<P, K>(triangle, [at_anchor, across, down]);

    // Counted from pixel number 0 rather than from column 0, which spares the rows a subtraction.
    let down = down.advanced::<K>(&across, -stride);
    let mut row_start = at_anchor
        .advanced::<K>(&across, -(anchor[1] * stride + anchor[0]))
        .advanced::<K>(&down, rows.start - anchor[1]);
    let (mut pixels, mut row) = (Pixels::new(target.depth, target.color), rows.start);
    for &mut [start, end] in spans {
        if let Some(mut strip) = pixels.strip(start as usize, end as usize) {
            let mut values = row_start.advanced::<K>(&across, start);
            let mut thresholds = thresholds::<K>(paint, &target.area, start - row * stride, row);
            loop {
                let ((old, color), depth) = (strip.pixel(), P::depth(P::to_level(values.depth as i32)));
                if depth >= *old {
                    *old = depth;
                    *color = kernel.pixel(values.words.uv, values.lanes::<K>(), thresholds & 255);
                }
                (values, thresholds) = (values.advanced::<K>(&across, 1), thresholds.rotate_right(8));
                let Some(rest) = strip.next() else { break };
                strip = rest;
            }
        }
        (row_start, row) = (row_start.advanced::<K>(&down, 1), row + 1);
    }
    true
}

/// Ignoring perspective moves a value by at most its spread times the relative spread of nearness,
/// over 4. This keeps that within 1/8 of a pixel, or else within 3/8 of a texel and of a step of light.
/// `side` is at least the longer side of the triangle's box, in sub-pixels.
#[inline(always)]
fn is_flat_enough<'a, P: Precision, K: Kernel<'a>>(
    triangle: &Triangle<'_, P>,
    side: i32,
    paint: &Paint<'_>,
) -> bool {
    #[inline(always)]
    fn spread([a, b, c]: [i32; 3]) -> u32 {
        magnitude(b.wrapping_sub(a)) + magnitude(c.wrapping_sub(a))
    }
    let corners = triangle.corners;
    let (tilt, nearness) = (spread(each!(|i| corners[i].z)) >> 14, corners[0].z as u32 >> 14);
    if tilt * (side as u32 | 32) <= nearness * 16 {
        return true;
    }
    let mut steps = 0;
    each!(|lane in 0, 1, 2, 3, 4, 5| if lane < K::COLORS {
        steps |= spread(each!(|i| corners[i].lanes[lane].into()));
    });
    // A step of light is at least 1/32 of a lane's gain.
    steps = (steps >> (leading_zeros(32) - leading_zeros(paint.lighting.scale.gain[0] as u32)) % 32).max(4);
    if let Some(texture) = paint.material.texture.as_ref().filter(|_| K::TEXTURED) {
        each!(|axis in 0, 1| {
            let repeats = spread(each!(|i| corners[i].uv[axis])) >> 6;
            steps = steps.max((repeats.min(1 << 20) * u32::from(texture.size()[axis])) >> 10);
        });
    }
    // Over more texels than this, the weights would not be fine enough.
    steps <= 128 && tilt * steps * 2 <= nearness * 3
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

    /// The corners' values under three sets of weights. The first set gives a value, and the others steps.
    #[inline(always)]
    fn blend<'a, P: Precision, K: Kernel<'a>>(
        triangle: &Triangle<'_, P>,
        weights: [[i32; 2]; 3],
    ) -> [Self; 3] {
        /// The three results, rounded to drop their lowest `DROPPED` of 16 fraction bits.
        #[inline(always)]
        fn weigh<const DROPPED: u32>([a, b, c]: [i32; 3], weights: &[[i32; 2]; 3]) -> [i32; 3] {
            let (half, first, second) = (1 << DROPPED >> 1, b.wrapping_sub(a), c.wrapping_sub(a));
            each!(|i| {
                let start = if i == 0 { (a << 16) + half } else { half };
                start
                    .wrapping_add(first.wrapping_mul(weights[i][0]))
                    .wrapping_add(second.wrapping_mul(weights[i][1]))
                    >> DROPPED
            })
        }
        let (corners, mut blended) = (triangle.corners, [Self::default(); 3]);
        let depths = each!(|i| corners[i].z >> 14);
        if K::SHARES_DEPTH {
            let depth = weigh::<13>(depths, &weights);
            let lane = weigh::<19>(each!(|i| corners[i].lanes[K::COLORS - 1].into()), &weights);
            each!(|i| blended[i].depth = opaque((depth[i] << 13).wrapping_add(lane[i]) as u32));
        } else {
            let depth = weigh::<0>(depths, &weights);
            each!(|i| blended[i].depth = depth[i] as u32);
        }
        blended[0].depth = blended[0].depth.wrapping_add((depth_bias::<P>() << 2) as u32);
        keep_rolled();
        if K::TEXTURED {
            let [u, v] = each!(|axis in 0, 1| weigh::<16>(each!(|i| corners[i].uv[axis]), &weights));
            each!(|i| blended[i].words.uv = opaque(pair(u[i], v[i])));
        }
        each!(|word| if 2 * word < Self::paired::<K>() {
            keep_rolled();
            let [low, high] = each!(|half in 0, 1| match 2 * word + half < Self::paired::<K>() {
                true => weigh::<16>(each!(|i| corners[i].lanes[2 * word + half].into()), &weights),
                false => [0; 3],
            });
            each!(|i| blended[i].words.colors[word] = opaque(pair(low[i], high[i])));
        });
        blended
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
