//! Small triangles: affine lanes, 32-bit set-up, and one loop for depth and colour.

use core::ops::Range;

use super::{Kernel, Words, thresholds};
use crate::Precision;
use crate::math::magnitude;
use crate::math::wide::leading_zeros;
use crate::pipeline::raster::{ROWS_AT_ONCE, ShortEdge, Triangle, depth_bias, keep_rolled};
use crate::pipeline::target::Target;

/// Below this doubled area, in sub-pixels, the weights' gradients could overflow.
const LEAST_AREA: u32 = 64;
/// A small triangle spans at most this many texels, so that its weights are fine enough for them.
const MOST_TEXELS: u32 = 128;
/// Light is held to the same test as a texture that the triangle spans this many texels of.
const LEAST_TEXELS: u32 = 12;

/// Draws the triangle's `rows` if it is small, and says whether it was. `texels` is the texture's
/// longer side. The choice does not depend on the band.
#[inline(always)]
pub(super) fn draw<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    triangle: &Triangle<'_, P>,
    rows: Range<i32>,
    texels: u32,
    dither: bool,
    target: &mut Target<'_, P>,
) -> bool {
    let [a, b, c] = triangle.corners;
    let (left, right) = (a.x.min(b.x).min(c.x), a.x.max(b.x).max(c.x));
    let area = triangle.area() as i32;
    if (right - left) | (c.y - a.y) >= ShortEdge::LIMIT || area.unsigned_abs() < LEAST_AREA {
        return false;
    }
    let rise =
        |lane: usize| [b.lanes[lane].wrapping_sub(a.lanes[lane]), c.lanes[lane].wrapping_sub(a.lanes[lane])];
    let spread = |[first, second]: [i32; 2]| magnitude(first) + magnitude(second);
    let depth = (a.z + depth_bias::<P>()) >> 14;
    let depth_rise = [(b.z >> 14) - (a.z >> 14), (c.z >> 14) - (a.z >> 14)];
    // Ignoring perspective moves a lane by at most its spread times the relative spread of depth,
    // over 4. This keeps that within 3/8 of a texel.
    let spanned = if K::TEXTURED { (((spread(rise(0)) | spread(rise(1))) >> 10) * texels) >> 6 } else { 0 };
    if spanned > MOST_TEXELS || spread(depth_rise) * spanned.max(LEAST_TEXELS) * 2 > depth as u32 * 3 {
        return false;
    }

    let spans = &mut target.spans[..rows.len().min(ROWS_AT_ONCE)];
    triangle.walk(|from, to, row| ShortEdge::new(from, to, row, left >> 5), area > 0, rows.start, spans);
    if left < 0 || right > target.width << 5 {
        for end in spans.as_flattened_mut() {
            *end = i32::from(*end).max(0).min(target.width) as i16;
            keep_rolled();
        }
    }

    // The weights of the second and third corners, with 16 fraction bits: their steps across and
    // down, and their values at the pixel nearest to the first corner.
    let zeros = leading_zeros(area.unsigned_abs());
    let inverse = P::reciprocal(area.unsigned_abs() << zeros) as i32;
    let inverse = if area < 0 { -inverse } else { inverse };
    let weight = |length: i32| (length * inverse) >> (26 - zeros);
    let (across, down) = ([weight(c.y - a.y), weight(a.y - b.y)], [weight(a.x - c.x), weight(b.x - a.x)]);
    let anchor = [(a.x + 16) >> 5, (a.y + 16) >> 5];
    let at_anchor =
        |i: usize| (across[i] * ((anchor[0] << 5) - a.x) + down[i] * ((anchor[1] << 5) - a.y)) >> 5;
    let pack = |weights: [i32; 2], from_corner: bool| {
        let value = |start: i32, [first, second]: [i32; 2]| {
            let start = if from_corner { start << 16 } else { 0 };
            start.wrapping_add(first.wrapping_mul(weights[0])).wrapping_add(second.wrapping_mul(weights[1]))
        };
        Words::pack::<K, true>(value(depth, depth_rise), |lane| value(a.lanes[lane], rise(lane)))
    };
    let (across_step, down_step) = (pack(across, false), pack(down, false));
    let mut row_start = pack([at_anchor(0), at_anchor(1)], true)
        .advanced(across_step, -anchor[0])
        .advanced(down_step, rows.start - anchor[1]);

    let pixels = target.depth.len().min(target.color.len());
    let (depths, colors) = (&mut target.depth[..pixels], &mut target.color[..pixels]);
    let (mut row_at, mut row) = (rows.start * target.width, rows.start);
    for &mut [start, end] in spans {
        let range = (row_at + i32::from(start)) as usize..(row_at + i32::from(end)) as usize;
        if range.start < range.end && range.end <= pixels {
            let mut words = row_start.advanced(across_step, start.into());
            let mut thresholds = thresholds::<K>(dither, &target.area, start.into(), row);
            for (old, color) in depths[range.clone()].iter_mut().zip(&mut colors[range]) {
                let depth = P::depth((words.depth >> 2) as i32);
                if depth >= *old {
                    *old = depth;
                    *color = words.pixel::<K, true>(kernel, thresholds);
                }
                words = words.advanced(across_step, 1);
                thresholds = thresholds.rotate_right(8);
                keep_rolled();
            }
        }
        row_start = row_start.advanced(down_step, 1);
        (row_at, row) = (row_at + target.width, row + 1);
        keep_rolled();
    }
    true
}
