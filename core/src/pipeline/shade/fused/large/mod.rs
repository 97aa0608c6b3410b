//! Triangles of any size: exact values and slopes at the middle of each segment of a span, and
//! linear steps from there. One pass cuts runs into segments, one finds their values, and one colours them.
#![expect(unsafe_code, reason = "a bounds check per segment costs a textured room a fortieth")]

mod perspective;
mod segments;

use bytemuck::{Pod, Zeroable};
use perspective::Perspective;
use segments::{Cutter, SEGMENTS, Segment};

use super::Kernel;
use crate::Precision;
use crate::math::hint::{for_each_mut, keep_rolled};
use crate::math::wide::divide;
use crate::pipeline::Rect;
use crate::pipeline::raster::{Runs, Triangle, visible_runs};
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

#[inline(never)]
pub(super) fn draw<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    paint: &Paint<'_>,
    triangle: &Triangle<'_, P>,
    target: &mut Target<'_, P>,
) {
    let (area, stride, mut fitted) = (target.area, target.width, false);
    visible_runs(triangle, target, &mut |gradients, runs, colors| {
        // Inlined into `cut`, the pixel loop would lose its registers.
        let flush: &mut dyn FnMut(&[Segment]) = &mut core::convert::identity(
            #[inline(never)]
            |segments: &[Segment]| color(kernel, paint, &area, segments, colors),
        );
        if K::PLAIN {
            for runs_now in runs.list.chunks(SEGMENTS) {
                for (segment, run) in runs.room.segments.iter_mut().zip(runs_now) {
                    let row_at = (runs.first_row + i32::from(run.row)) * stride;
                    segment.range = [row_at + i32::from(run.start), row_at + i32::from(run.end)];
                    keep_rolled();
                }
                flush(&runs.room.segments[..runs_now.len().min(SEGMENTS)]);
            }
            return;
        }
        if !core::mem::replace(&mut fitted, true) {
            runs.room.perspective.fit(paint, gradients, K::COLORS);
        }
        // Kernels with the same values share this code.
        if const { !K::TEXTURED } {
            cut::<false, 3>(runs, stride, flush);
        } else if const { K::COLORS == 0 } {
            cut::<true, 0>(runs, stride, flush);
        } else if const { K::COLORS == 1 } {
            cut::<true, 1>(runs, stride, flush);
        } else if const { K::COLORS == 3 } {
            cut::<true, 3>(runs, stride, flush);
        } else {
            cut::<true, 6>(runs, stride, flush);
        }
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
    let mut kernel = *kernel;
    for segment in segments {
        debug_assert!(segment.range[0] < segment.range[1] && segment.range[1] as usize <= colors.len());
        // SAFETY: segments are parts of runs, whose pixels the depth test found in the band.
        let mut pixels =
            unsafe { colors.get_unchecked_mut(segment.range[0] as usize..segment.range[1] as usize) };
        let (mut words, step) = (segment.first, segment.step);
        let mut thresholds = dither::ROUND * 0x0101_0101;
        if K::DITHERS && paint.dither {
            let (row, column) = divide(segment.range[0] as u32, area.width().into());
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
        if !K::QUICK {
            pixels.iter_mut().for_each(
                #[inline(always)]
                |pixel| *pixel = next_color!(),
            );
            continue;
        }
        if pixels.len() % 2 == 1
            && let [first, rest @ ..] = pixels
        {
            (*first, pixels) = (next_color!(), rest);
        }
        for_each_mut(
            pixels.as_chunks_mut::<2>().0,
            #[inline(always)]
            |two| {
                let mut later = words;
                let next_uv = || {
                    let uv = later.uv;
                    later = later.advanced(&step, 1, K::TEXTURED, K::COLORS);
                    uv
                };
                if let Some(both) = kernel.two_pixels(next_uv) {
                    (*two, words) = (bytemuck::must_cast(both), later);
                    kernel.turn();
                } else {
                    two[0] = next_color!();
                    two[1] = next_color!();
                }
            },
        );
    }
}

/// Cuts runs into segments with texture coordinates if `TEXTURED`, and with `LANES` lanes. Hands
/// them to `flush` in batches.
#[inline(never)]
fn cut<const TEXTURED: bool, const LANES: usize>(
    runs: &mut Runs<'_>,
    stride: i32,
    flush: &mut dyn FnMut(&[Segment]),
) {
    let Room { perspective, segments } = &mut *runs.room;
    let mut cutter = Cutter {
        runs: runs.list,
        spans: runs.spans,
        first_row: runs.first_row,
        stride,
        length: perspective.segment,
        resume: 0,
    };
    while !cutter.runs.is_empty() {
        let count = cutter.cut(segments);
        let segments = segments.get_mut(..count).unwrap_or_default();
        perspective.sample::<TEXTURED, LANES>(segments);
        flush(segments);
    }
}
