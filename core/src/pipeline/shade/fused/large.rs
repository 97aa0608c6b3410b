//! Triangles of any size: exact perspective at the ends of each segment of a span, and linear steps
//! between them.

use super::{Kernel, Words, thresholds};
use crate::Precision;
use crate::math::wide::{leading_zeros, mul_fraction, mul_wide};
use crate::math::{each, magnitude};
use crate::pipeline::Rect;
use crate::pipeline::geometry::Lanes;
use crate::pipeline::raster::{Gradients, Plane, Run, Triangle, keep_rolled, visible_runs};
use crate::pipeline::shade::Paint;
use crate::pipeline::target::Target;
use crate::precision::Divisor;

const LONGEST_SEGMENT: usize = 32;

/// 65,535 / n.
static INVERSES: [u16; 64] = {
    let (mut table, mut n) = ([0; 64], 1);
    while n <= LONGEST_SEGMENT {
        table[n] = (0xFFFF / n) as u16;
        n += 1;
    }
    table
};

/// A triangle's lanes, each divided by distance so that it is linear on the screen.
struct Perspective<P: Precision> {
    nearness: Plane<P>,
    least_nearness: i32,
    /// Each lane's difference from `base`.
    lanes: [Plane<P>; 8],
    base: Lanes,
    /// Texture coordinates differ from their base by less than 2^this.
    uv_bits: u32,
    /// Pixels between exact points.
    segment: i32,
}

/// Calls `visit` with each lane that `K` reads, unrolled so that the lanes can stay in registers.
#[inline(always)]
fn for_lanes<'a, K: Kernel<'a>>(mut visit: impl FnMut(usize)) {
    if K::TEXTURED {
        visit(0);
        visit(1);
    }
    each(|i| (i < K::COLORS).then(|| visit(2 + i)));
    each(|i| (i + 3 < K::COLORS).then(|| visit(5 + i)));
}

#[inline(never)]
pub(super) fn draw<'a, P: Precision, K: Kernel<'a>>(
    kernel: K,
    paint: &Paint<'_>,
    triangle: Triangle<'_, P>,
    target: &mut Target<'_, P>,
) {
    let (area, mut perspective) = (target.area, None);
    visible_runs(&triangle, target, &mut |gradients, runs, colors| {
        let perspective = match &mut perspective {
            Some(known) => known,
            None => perspective.insert(Perspective::new::<K>(paint, gradients)),
        };
        shade(&kernel, paint, perspective, &area, runs, colors);
    });
}

impl<P: Precision> Perspective<P> {
    #[inline(always)]
    fn new<'a, K: Kernel<'a>>(paint: &Paint<'_>, gradients: &Gradients<'_, P>) -> Self {
        let (corners, nearness) = (gradients.corners, gradients.perspective());
        let base = corners[gradients.nearest()].lanes;
        let rise = |corner: usize, lane: usize| corners[corner].lanes[lane].wrapping_sub(base[lane]);
        let reach = each(|i| magnitude(rise(i, 0)) | magnitude(rise(i, 1)));
        let uv_bits = (32 - leading_zeros(reach[0] | reach[1] | reach[2])).min(29);
        let scaled = |corner: usize, lane: usize, by: i32| {
            (mul_wide(rise(corner, lane) << (30 - if lane < 2 { uv_bits } else { 16 }), by) >> 30) as i32
        };
        let mut lanes = [Plane::zero(); 8];
        if !K::TEXTURED && K::COLORS == 0 {
            return Self { nearness: Plane::zero(), least_nearness: 1, lanes, base, uv_bits, segment: 0 };
        }
        for_lanes::<K>(|lane| lanes[lane] = gradients.plane(&each(|i| scaled(i, lane, nearness[i]))));
        let plane = gradients.plane(&nearness);

        // Linear steps over n pixels err by n² / 4 · slope · tilt, where the slope is the lane's
        // change per pixel and the tilt is the relative change of nearness. Both are steepest at
        // the furthest corner. These are logarithms of the n² that each bound allows.
        let nearness_step = P::from_level(plane.dx);
        let level = logarithm(nearness[0]) - logarithm(nearness_step);
        let mut allowed = 2 * (level - 3 * OCTAVE);
        if let Some(texture) = paint.material.texture.filter(|_| K::TEXTURED) {
            let slope = |lane: usize| {
                let step = P::from_level(lanes[lane].dx).wrapping_sub(scaled(0, lane, nearness_step));
                mul_fraction(magnitude(step) as i32, u32::from(texture.size()[lane]) << 5)
            };
            let slope =
                logarithm(slope(0).max(slope(1))) - logarithm(nearness[0]) + (uv_bits as i32 - 5) * OCTAVE;
            // A quarter of a texel, or a sixteenth of a pixel where texels are smaller than that.
            allowed = allowed.min(level - slope.min(2 * OCTAVE));
        }
        let lengths =
            [2, 2, 2, 2, 2, 2, 2, 4, 4, 4, 6, 6, 8, 10, 12, 14, 16, 20, 24, 28, LONGEST_SEGMENT as u8];
        let segment = lengths[(allowed / (OCTAVE / 2)).clamp(0, 20) as usize].into();
        Self { nearness: plane, least_nearness: nearness[0], lanes, base, uv_bits, segment }
    }
}

/// What doubling adds to a [`logarithm`].
const OCTAVE: i32 = 8;

#[inline(never)]
fn logarithm(value: i32) -> i32 {
    let value = magnitude(value) | 1;
    let zeros = leading_zeros(value);
    (31 - zeros as i32) * OCTAVE + (value << zeros >> 28 & 7) as i32
}

#[inline(never)]
fn shade<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    paint: &Paint<'_>,
    perspective: &Perspective<P>,
    area: &Rect,
    runs: &[Run],
    colors: &mut [u16],
) {
    let (kernel, width) = (*kernel, i32::from(area.width()));
    for run in runs {
        keep_rolled();
        let (row, [start, end]) = (i32::from(run.row), run.columns.map(i32::from));
        let Some(mut pixels) = colors.get_mut((row * width + start) as usize..(row * width + end) as usize)
        else {
            continue;
        };
        let mut thresholds = thresholds::<K>(paint.dither, area, start, row);
        let mut paint_pixels = |pixels: &mut [u16], mut words: Words, step: Words| {
            let mut paint_one = |pixel: &mut u16| {
                *pixel = words.pixel::<K, false>(&kernel, thresholds);
                words = words.advanced(step, 1);
                thresholds = thresholds.rotate_right(8);
            };
            let (pairs, odd) = pixels.as_chunks_mut::<2>();
            for [first, second] in pairs {
                paint_one(first);
                paint_one(second);
                keep_rolled();
            }
            odd.first_mut().map(paint_one);
        };
        if !K::TEXTURED && K::COLORS == 0 {
            let nothing = Words::pack::<K, false>(0, |_| 0);
            paint_pixels(pixels, nothing, nothing);
            continue;
        }
        let exact = |column: i32| {
            let nearness = P::from_level(perspective.nearness.at(column, row));
            let (divisor, mut lanes) = (Divisor::<P>::new(nearness.max(perspective.least_nearness)), [0; 8]);
            for_lanes::<K>(|lane| {
                let rise = divisor.ratio(P::from_level(perspective.lanes[lane].at(column, row)));
                lanes[lane] = if lane < 2 {
                    perspective.base[lane].wrapping_add(rise >> (29 - perspective.uv_bits))
                } else {
                    let (scale, channel) = (paint.lighting.scale, (lane - 2) % 3);
                    (perspective.base[lane] + (rise >> 13)).max(scale.bias[channel]).min(scale.limit[channel])
                };
            });
            lanes
        };
        // The last segment ends on the span's last pixel: beyond it, the planes mean nothing.
        let (mut column, last, segment) =
            (i32::from(run.span[0]), i32::from(run.span[1]) - 1, perspective.segment);
        while column + segment <= start && column + segment < last {
            column += segment;
        }
        let (mut from, mut skipped) = (exact(column), start - column);
        while !pixels.is_empty() {
            let length = segment.min(last - column);
            column += length;
            let (to, inverse) = (exact(column), INVERSES[length as usize % 64].into());
            let step = Words::pack::<K, false>(0, |lane| {
                mul_fraction(to[lane].wrapping_sub(from[lane]), inverse) << 16
            });
            let words = Words::pack::<K, false>(0, |lane| from[lane] << 16).advanced(step, skipped);
            let count =
                if column == last { pixels.len() } else { pixels.len().min((length - skipped) as usize) };
            let (now, later) = pixels.split_at_mut(count);
            paint_pixels(now, words, step);
            (pixels, from, skipped) = (later, to, 0);
        }
    }
}
