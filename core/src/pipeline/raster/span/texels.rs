//! Large triangles with nearest texels, under light that is the same all over: floors and walls. Only the plainest,
//! with grey light and no dither or mipmaps, take an ordinary kernel.
//!
//! Each segment's texels are copied as they are, and then whole runs are lit in place. Each loop fits a Cortex-M's
//! registers, which one loop for both does not.

use super::perspective::{Perspective, SEGMENT_LENGTH};
use super::segments::{Cutter, Segment};
use super::{Buffers, Runs, runs};
use crate::Precision;
use crate::pipeline::bulk::map_pairs;
use crate::pipeline::pairs::{Thresholds, odd_start};
use crate::pipeline::raster::words::UV;
use crate::pipeline::raster::{Rasterizer, TexelSource, Tolerance, Triangle};
use crate::pipeline::target::Target;

/// [`light_runs`], with a triangle's light.
type LightRuns<'a, P> = &'a dyn Fn(&Runs<'_, P>, &mut Target<'_, P>) -> Option<()>;

/// Draws one opaque triangle. Without a `light`, texels show as they are.
#[inline(never)]
pub(crate) fn draw_texels<P: Precision, T: TexelSource>(
    source: &mut T,
    light: Option<LightRuns<'_, P>>,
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
                    .for_each(|segment| copy_from_levels(source, perspective, segment, target.color));
            } else {
                perspective.sample::<true, 0, false>(segments);
                copy(source, segments, target.color);
            }
        }
        light.inspect(|light| _ = light(runs, target));
    });
}

#[inline(never)]
fn copy(source: &impl TexelSource, segments: &[Segment], colors: &mut [u16]) -> Option<()> {
    for Segment { range, first, step, .. } in segments {
        source.copy(first.0[UV], step.0[UV], colors.get_mut(range[0] as usize..range[1] as usize)?);
    }
    Some(())
}

/// The mipmap level can change along a long segment, so it is chosen in the middle of each [`SEGMENT_LENGTH`] pixels.
#[inline(never)]
fn copy_from_levels(
    source: &mut impl TexelSource,
    perspective: &Perspective,
    segment: &Segment,
    colors: &mut [u16],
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
            let range = (middle + start) as usize..(middle + right.min(end)) as usize;
            source.copy(tangent.uv_at(start), tangent.step, colors.get_mut(range).unwrap_or_default());
            start = right;
        }
        left += SEGMENT_LENGTH;
    }
}

/// Lights the texels of `runs` in place. `light` gives what does that for two of them.
#[inline(always)]
pub(crate) fn light_runs<P: Precision, F: Fn(u32) -> u32 + Copy>(
    light: impl Fn(Thresholds) -> F,
    runs: &Runs<'_, P>,
    target: &mut Target<'_, P>,
) -> Option<()> {
    // For each fourth row, and for words that start in an even column or an odd one.
    let lights: [F; 8] =
        core::array::from_fn(|at| light(target.dither.paired_thresholds(at as i32 % 2, at as i32 / 2)));
    for run in runs.list {
        let (row, start) = ((runs.first_row + i32::from(run.row)) as usize, usize::from(run.start));
        let left = row * target.width as usize;
        let texels = target.color.get_mut(left + start..left + usize::from(run.end))?;
        map_pairs(texels, &lights[row % 4 * 2 + (start + odd_start(texels)) % 2]);
    }
    Some(())
}
