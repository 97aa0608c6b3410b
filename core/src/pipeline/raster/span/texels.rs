//! Large triangles with nearest texels, under light that is the same all over: floors and walls.
//!
//! Texels are lit two at a time. A Cortex-M0 has too few registers to do that as it reads them, so it copies each
//! segment's texels as they are, and then lights whole runs in place.

use super::perspective::{Perspective, SEGMENT_LENGTH};
use super::segments::{Cutter, Segment};
use super::{Buffers, Runs, runs};
use crate::Precision;
use crate::math::wide::THUMB1;
use crate::pipeline::raster::words::UV;
use crate::pipeline::raster::{Rasterizer, TexelSource, Tolerance, Triangle};
use crate::pipeline::target::Target;
use crate::pixel::pairs::{self, Thresholds};

/// Draws one opaque triangle. `light` gives what lights a pair of texels, which changes nothing if it `is_white`.
#[inline(never)]
pub(crate) fn draw_texels<P: Precision, T: TexelSource, F: Fn(u32) -> u32>(
    source: &mut T,
    (light, is_white): (impl Fn(Thresholds) -> F, bool),
    tolerance: &Tolerance,
    triangle: &Triangle<'_, P>,
    Rasterizer { target, buffers }: &mut Rasterizer<'_, P>,
) {
    let (Buffers { rows, perspective, segments }, mut fitted) = (&mut buffers.span, false);
    runs::find(triangle, true, target, rows, &mut move |runs, target| {
        if !core::mem::replace(&mut fitted, true) {
            perspective.fit(runs.gradients, tolerance, true, 0);
        }
        let mut cutter = Cutter::new(runs, target.width, perspective.long_segment_length);
        while let Some(segments) = cutter.next(segments) {
            if T::MIPMAPS {
                segments
                    .iter()
                    .for_each(|segment| copy_from_levels(source, &light, perspective, segment, target));
            } else {
                perspective.sample::<true, 0, false>(segments);
                copy(source, &light, segments, target);
            }
        }
        if THUMB1 && !is_white {
            light_runs(&light, runs, target);
        }
    });
}

/// The light for texels that are copied from this `offset` in a segment on, unless a later pass lights them.
#[inline(always)]
fn light_at<P: Precision, F>(
    light: &impl Fn(Thresholds) -> F,
    (segment, offset): (&Segment, i32),
    target: &Target<'_, P>,
) -> Option<F> {
    (!THUMB1).then(|| light(target.dither.paired_thresholds(segment.column + offset, segment.row)))
}

#[inline(never)]
fn copy<P: Precision, F: Fn(u32) -> u32>(
    source: &impl TexelSource,
    light: &impl Fn(Thresholds) -> F,
    segments: &[Segment],
    target: &mut Target<'_, P>,
) -> Option<()> {
    for segment @ Segment { range, first, step, .. } in segments {
        let light = light_at(light, (segment, segment.to_first), target);
        source.copy(
            first.0[UV],
            step.0[UV],
            target.color.get_mut(range[0] as usize..range[1] as usize)?,
            light,
        );
    }
    Some(())
}

/// The mipmap level can change along a long segment, so it is chosen in the middle of each [`SEGMENT_LENGTH`] pixels.
#[inline(never)]
fn copy_from_levels<P: Precision, F: Fn(u32) -> u32>(
    source: &mut impl TexelSource,
    light: &impl Fn(Thresholds) -> F,
    perspective: &Perspective,
    segment: &Segment,
    target: &mut Target<'_, P>,
) {
    let tangent = perspective.tangent(segment);
    // Columns are counted from the middle of the division.
    let middle = segment.range[0] - segment.to_first;
    let (mut start, end) = (segment.to_first, segment.range[1] - middle);
    let (mut left, division_end) = (-(segment.length >> 1), (segment.length + 1) >> 1);
    while start < end {
        let right = (left + SEGMENT_LENGTH).min(division_end);
        if start < right {
            source.choose_level(tangent.steps_at((left + right) >> 1));
            let light = light_at(light, (segment, start), target);
            let range = (middle + start) as usize..(middle + right.min(end)) as usize;
            let Some(pixels) = target.color.get_mut(range) else { return };
            source.copy(tangent.uv_at(start), tangent.step, pixels, light);
            start = right;
        }
        left += SEGMENT_LENGTH;
    }
}

#[inline(never)]
fn light_runs<P: Precision, F: Fn(u32) -> u32>(
    light: &impl Fn(Thresholds) -> F,
    runs: &Runs<'_, P>,
    target: &mut Target<'_, P>,
) -> Option<()> {
    for run in runs.list {
        let row = runs.first_row + i32::from(run.row);
        let [start, end] =
            [run.start, run.end].map(|column| (row * target.width) as usize + usize::from(column));
        let thresholds = target.dither.paired_thresholds(run.start.into(), row);
        pairs::map(target.color.get_mut(start..end)?, thresholds, light);
    }
    Some(())
}
