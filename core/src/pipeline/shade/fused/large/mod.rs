//! Triangles of any size: exact values and slopes at the middle of each segment of a span, and
//! linear steps from there. One pass cuts runs into segments, one finds their values, and one colours them.
#![expect(unsafe_code, reason = "slices for runs, segments and pixels cost a textured room a twentieth")]

mod perspective;
mod segments;

use bytemuck::{Pod, Zeroable};
use perspective::Perspective;
use segments::{SEGMENTS, Segment};

use super::Kernel;
use crate::Precision;
use crate::math::compact::COMPACT;
use crate::math::each;
use crate::math::hint::{for_each, keep_rolled, opaque_address, park, parked, settled, together};
use crate::math::wide::divide;
use crate::pipeline::Rect;
use crate::pipeline::raster::{Triangle, visible_runs};
use crate::pipeline::shade::Paint;
use crate::pipeline::target::Target;
use crate::pixel::dither;

/// What this module keeps of one triangle.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Room {
    perspective: Perspective,
    segments: [Segment; SEGMENTS],
}

/// Colours segments in a target's colour buffer.
type Color<'a> = &'a dyn Fn(&[Segment], &mut [u16]);

/// If the triangle is `even`, the lanes of one corner do for all of it.
#[inline(always)]
pub(super) fn draw<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    paint: &Paint<'_>,
    triangle: &Triangle<'_, P>,
    even: bool,
    target: &mut Target<'_, P>,
) {
    let area = target.area;
    // Inlined, it would stand twice in its table of methods.
    let color: Color<'_> = &core::convert::identity(
        #[inline(never)]
        move |segments: &[Segment], colors: &mut [u16]| color(kernel, paint, &area, segments, colors),
    );
    // Kernels with the same values share this code.
    if const { K::PLAIN } {
        draw_runs(triangle, target, color);
    } else if const { !K::TEXTURED } {
        draw_segments::<P, false, 3>(paint, triangle, even, target, color);
    } else if const { K::COLORS == 0 } {
        draw_segments::<P, true, 0>(paint, triangle, even, target, color);
    } else if const { K::COLORS == 1 } {
        draw_segments::<P, true, 1>(paint, triangle, even, target, color);
    } else if const { K::COLORS == 3 } {
        draw_segments::<P, true, 3>(paint, triangle, even, target, color);
    } else {
        draw_segments::<P, true, 6>(paint, triangle, even, target, color);
    }
}

/// With no values to step, each run is one segment.
#[inline(never)]
fn draw_runs<P: Precision>(triangle: &Triangle<'_, P>, target: &mut Target<'_, P>, color: Color<'_>) {
    let stride = target.width;
    visible_runs(triangle, target, &mut |_, runs, colors| {
        for runs_now in runs.list.chunks(SEGMENTS) {
            for (segment, run) in runs.room.segments.iter_mut().zip(runs_now) {
                let row_at = (runs.first_row + i32::from(run.row)) * stride;
                segment.range = [row_at + i32::from(run.start), row_at + i32::from(run.end)];
                keep_rolled();
            }
            color(&runs.room.segments[..runs_now.len().min(SEGMENTS)], colors);
        }
    });
}

/// Segments have texture coordinates if `TEXTURED`, and `LANES` lanes.
#[inline]
fn draw_segments<P: Precision, const TEXTURED: bool, const LANES: usize>(
    paint: &Paint<'_>,
    triangle: &Triangle<'_, P>,
    even: bool,
    target: &mut Target<'_, P>,
    color: Color<'_>,
) {
    let (stride, mut fitted) = (target.width, false);
    visible_runs(triangle, target, &mut move |gradients, runs, colors| {
        if !core::mem::replace(&mut fitted, true) {
            runs.room.perspective.fit(paint, gradients, LANES, even && COMPACT);
        }
        segments::cut(
            runs,
            stride,
            #[inline(always)]
            |Room { perspective, segments }, count| {
                let segments = segments.get_mut(..count).unwrap_or_default();
                perspective.sample::<TEXTURED, LANES>(segments);
                color(segments, colors);
            },
        );
    });
}

#[inline(always)]
fn color<'a, K: Kernel<'a>>(
    kernel: &K,
    paint: &Paint<'_>,
    area: &Rect,
    segments: &[Segment],
    colors: &mut [u16],
) {
    let (mut kernel, buffer) = (*kernel, colors.as_mut_ptr());
    for_each(
        segments,
        #[inline(always)]
        |segment| {
            let range = each!(|i in 0, 1| parked(&segment.range[i]) as usize);
            let (mut words, step) =
                (segment.first.parked(K::TEXTURED, K::COLORS), segment.step.parked(K::TEXTURED, K::COLORS));
            debug_assert!(range[0] < range[1] && range[1] <= colors.len());
            let [mut at, mut end] = each!(|i in 0, 1| opaque_address(buffer.wrapping_add(range[i])));
            let mut thresholds = dither::ROUND * 0x0101_0101;
            if K::DITHERS && paint.dither {
                let (row, column) = divide(range[0] as u32, area.width().into());
                thresholds = super::thresholds::<K>(paint, area, column as i32, row as i32);
            }
            macro_rules! next_color {
                () => {{
                    let color = kernel.pixel(words.uv, words.lanes(), thresholds & 255);
                    (words, thresholds) =
                        (words.advanced(&step, 1, K::TEXTURED, K::COLORS), thresholds.rotate_right(8));
                    color
                }};
            }
            // SAFETY: segments are parts of runs, whose pixels the depth test found in the band.
            let put = |at: *mut u16, color: u16| park(unsafe { &mut *at }, color);
            // Every pixel, or the odd one that would be left over from pairs.
            if COMPACT || !K::QUICK || (end.addr() ^ at.addr()) & 2 != 0 {
                loop {
                    put(at, next_color!());
                    at = opaque_address(at.wrapping_add(1));
                    if at == end {
                        return;
                    }
                    if K::QUICK && !COMPACT {
                        break;
                    }
                }
            }
            while {
                let (mut uv, mut first) = (words.uv, true);
                let next_uv = || {
                    if !core::mem::take(&mut first) {
                        uv = (settled(uv as i32) as u32).wrapping_add(step.uv);
                    }
                    uv
                };
                if let Some(both) = kernel.two_pixels(next_uv) {
                    // SAFETY: as above, and an even number of them is left.
                    unsafe { at.cast::<[u16; 2]>().write(bytemuck::must_cast(both)) };
                    together!(end);
                    words.uv = (settled(uv as i32) as u32).wrapping_add(step.uv);
                } else {
                    put(at, next_color!());
                    kernel.turn();
                    put(at.wrapping_add(1), next_color!());
                }
                kernel.turn();
                at = opaque_address(at.wrapping_add(2));
                at != end
            } {}
        },
    );
}
