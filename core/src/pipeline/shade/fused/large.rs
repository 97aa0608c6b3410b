//! Triangles of any size: exact values and slopes at the middle of each segment of a span, and
//! linear steps from there. One pass cuts runs into segments, and another colours them.
#![expect(unsafe_code, reason = "a bounds check per segment costs a textured room a fortieth")]

use core::hint::cold_path;

use super::{Kernel, Words, pair};
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::hint::{for_each_mut, keep_rolled, park, parked, pinned, settled, together};
use crate::math::wide::{divide, leading_zeros, mul_fraction, mul_short, mul_wide};
use crate::math::{each, magnitude};
use crate::pipeline::Rect;
use crate::pipeline::raster::{Gradients, Plane, ROWS_AT_ONCE, Run, Runs, Span, Triangle, visible_runs};
use crate::pipeline::shade::Paint;
use crate::pipeline::target::Target;
use crate::pixel::dither;
use crate::precision::Divisor;
use crate::{Fast, Precision};
use bytemuck::{Pod, Zeroable};

const LONGEST_SEGMENT: usize = 32;
/// The segments that are coloured in one pass.
const SEGMENTS: usize = 16;
/// How far a lane may stray from its range. Every kernel's scale has room for it.
const SLACK: i32 = 96;

/// Pixels of one row whose values step evenly: at least one, and all within the band.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Segment {
    /// The numbers of its first pixel and of the one after its last.
    range: [i32; 2],
    first: Words,
    step: Words,
}

/// A value that is linear on the screen.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Linear {
    across: i32,
    down: i32,
    origin: i32,
}

impl Linear {
    #[inline(always)]
    fn of<P: Precision>(plane: Plane<P>) -> Self {
        Self {
            across: P::from_level(plane.dx),
            down: P::from_level(plane.dy),
            origin: P::from_level(plane.origin),
        }
    }

    /// `across` is its own, which callers have at hand.
    #[inline(always)]
    fn at(&self, across: i32, column: i32, row: i32) -> i32 {
        let (mut origin, mut down) = (parked(&self.origin), parked(&self.down));
        together!(origin, down);
        origin.wrapping_add(down.wrapping_mul(row)).wrapping_add(across.wrapping_mul(column))
    }
}

/// One interpolated value: its difference from `base`, divided by distance, is linear on the screen.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Value {
    rise: Linear,
    base: i32,
    /// The least and the most that it may be: a little beyond what it is at the corners.
    limits: [i32; 2],
}

/// A triangle, ready to cut into segments.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Perspective {
    nearness: Linear,
    least_nearness: i32,
    /// Texture coordinates differ from their base by less than 2^(28 - this).
    uv_shift: u32,
    /// Rounds a shift by `uv_shift`.
    uv_half: i32,
    /// The pixels in a whole segment.
    segment: i32,
    /// The texture coordinates, then the lanes.
    values: [Value; 8],
}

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

/// Runs that are still to be cut into segments.
struct Cutter<'a> {
    runs: &'a [Run],
    spans: &'a [Span; ROWS_AT_ONCE],
    first_row: i32,
    stride: i32,
    /// The pixels in a whole segment.
    length: i32,
    /// The column where the first run goes on, if it has been cut into already; else 0.
    resume: i32,
}

impl Cutter<'_> {
    /// Fills in the range and the [`Seed`] of as many segments as there are or fit, and returns their number.
    #[inline(never)]
    fn cut(&mut self, segments: &mut [Segment; SEGMENTS]) -> usize {
        let (mut free, mut runs, mut resume) =
            (segments.iter_mut(), self.runs.iter(), core::mem::take(&mut self.resume));
        while let Some(run) = runs.as_slice().first() {
            keep_rolled();
            let (row, mut start, run_end) =
                (i32::from(run.row), i32::from(run.start).max(resume), i32::from(run.end));
            let [mut column, span_end] = self.spans[row as usize % ROWS_AT_ONCE];
            let (row, length) = (row + self.first_row, self.length);
            let row_at = row * self.stride;
            while column + length <= start {
                cold_path();
                column += length;
                keep_rolled();
            }
            loop {
                let Some(segment) = free.next() else {
                    (self.runs, self.resume) = (runs.as_slice(), start);
                    return SEGMENTS;
                };
                let next = (column + length).min(span_end);
                let middle = (column + next) >> 1;
                let seed: &mut Seed = bytemuck::must_cast_mut(&mut segment.first);
                park(&mut seed.column, middle);
                park(&mut seed.row, row);
                park(&mut seed.lead, start - middle);
                park(&mut seed.reach, middle - column);
                park(&mut segment.range[0], row_at + start);
                if next >= run_end {
                    park(&mut segment.range[1], row_at + run_end);
                    break;
                }
                park(&mut segment.range[1], row_at + next);
                (column, start) = (next, next);
            }
            (_, resume) = (runs.next(), 0);
        }
        self.runs = &[];
        SEGMENTS - free.len()
    }
}

/// Where a segment's values are worked out. It stands in the place of the first ones until they are.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Seed {
    column: i32,
    row: i32,
    /// From that column to the segment's first pixel.
    lead: i32,
    /// No pixel of the segment is further from that column.
    reach: i32,
}

impl Words {
    #[inline(always)]
    fn copy_to<const TEXTURED: bool, const LANES: usize>(&self, other: &mut Self) {
        if TEXTURED {
            other.uv = self.uv;
        }
        each!(|i| if 2 * i < LANES {
            other.colors[i] = self.colors[i];
        });
    }

    #[inline(always)]
    fn set<const TEXTURED: bool, const LANES: usize>(&mut self, values: [i32; 8]) {
        if TEXTURED {
            self.uv = pair(values[0], values[1]);
        }
        each!(|i| if 2 * i < LANES {
            self.colors[i] = pair(values[2 + 2 * i], values[3 + 2 * i]);
        });
    }
}

impl Perspective {
    /// Fits the texture coordinates, if there is a texture, and the first `lanes`.
    #[inline(never)]
    fn fit<P: Precision>(&mut self, paint: &Paint<'_>, gradients: &Gradients<'_, P>, lanes: usize) {
        let (corners, nearness, nearest) = (gradients.corners, gradients.perspective(), gradients.nearest());
        (self.nearness, self.least_nearness) = (Linear::of(gradients.plane(nearness)), nearness[0]);
        let mut reach = 0;
        each!(|axis in 0, 1| each!(|i| reach |= magnitude(corners[i].uv[axis].wrapping_sub(corners[(i + 1) % 3].uv[axis]))));
        self.uv_shift = leading_zeros(reach | 1).max(4) - 4;
        self.uv_half = 1 << self.uv_shift >> 1;

        // Linear steps over n pixels err by n² / 4 · slope · tilt, where the slope is the value's
        // change per pixel and the tilt is the relative change of nearness. Both are a step over
        // the nearness, so the largest step and the furthest corner bound them.
        let (nearness_step, mut steepest) = (self.nearness.across, 0);
        let sides = paint.material.texture.as_ref().map(|texture| texture.size());
        for slot in if sides.is_some() { 0 } else { 2 }..2 + lanes.min(6) {
            keep_rolled();
            let value = &mut self.values[slot];
            let at = each!(|i| if slot < 2 {
                corners[i].uv[slot]
            } else {
                corners[i].lanes[(slot - 2).min(5)].into()
            });
            (value.base, value.limits) = (
                at[nearest],
                [
                    at[0].min(at[1]).min(at[2]).wrapping_sub(SLACK),
                    at[0].max(at[1]).max(at[2]).wrapping_add(SLACK),
                ],
            );
            let rises = each!(|i| at[i].wrapping_sub(value.base).wrapping_shl(if slot < 2 {
                self.uv_shift + 2
            } else {
                14
            }));
            value.rise =
                Linear::of(gradients.plane(each!(|i| (mul_wide(rises[i], nearness[i] << 2) >> 32) as i32)));
            if let Some(&side) = sides.as_ref().and_then(|sides| sides.get(slot)) {
                let steps = each!(|i| magnitude(
                    value.rise.across.wrapping_sub((rises[i] >> 16).wrapping_mul(nearness_step >> 14))
                ));
                let step = steps[0].max(steps[1]).max(steps[2]);
                steepest = steepest.max(mul_fraction(step as i32, u32::from(side) << 5));
            }
        }
        // Logarithms of the n² that each bound allows: a sixteenth of a tilt for light, or an eighth
        // without; and a third of a texel or, where texels are smaller than that, a 22nd of a pixel.
        let scale = logarithm(nearness[0]);
        let level = scale - logarithm(nearness_step);
        let slope = logarithm(steepest) - scale + (23 - self.uv_shift as i32) * OCTAVE;
        let allowed = (2 * (level - if lanes > 0 { 4 } else { 3 } * OCTAVE))
            .min(level + OCTAVE / 2 - slope.min(3 * OCTAVE));
        static LENGTHS: [u8; 21] =
            [1, 1, 1, 1, 2, 2, 2, 4, 4, 4, 6, 6, 8, 10, 12, 14, 16, 20, 24, 28, LONGEST_SEGMENT as u8];
        self.segment = LENGTHS[(allowed >> 2).clamp(0, 20) as usize].into();
    }

    /// Turns each segment's [`Seed`] into its first values and their steps: the texture coordinates if
    /// `TEXTURED`, and `LANES` lanes.
    #[inline(never)]
    fn sample<const TEXTURED: bool, const LANES: usize>(&self, segments: &mut [Segment]) {
        for segment in segments {
            keep_rolled();
            let seed: &Seed = bytemuck::must_cast_ref(&segment.first);
            let (column, row, tilt) =
                (parked(&seed.column), parked(&seed.row), parked(&self.nearness.across));
            let divisor =
                Divisor::<Fast>::new(self.nearness.at(tilt, column, row).max(parked(&self.least_nearness)));
            let (mut values, mut steps) = ([0; 8], [0; 8]);
            each!(|slot in 0, 1, 2, 3, 4, 5, 6, 7| if if slot < 2 { TEXTURED } else { slot < 2 + LANES } {
                let (value, across) = (&self.values[slot], parked(&self.values[slot].rise.across));
                let rise = divisor.ratio(value.rise.at(across, column, row));
                // The slope of a quotient.
                let slope = across.wrapping_sub((pinned(mul_short(tilt, pinned((rise << 2) as u32) as i32 >> 16) as u32) << 2) as i32);
                let mut slope = settled(slope);
                let (mut shift, mut half, mut base) = (if slot < 2 { parked(&self.uv_shift) } else { 12 }, if slot < 2 { parked(&self.uv_half) } else { 1 << 11 }, parked(&value.base));
                if slot < 2 {
                    together!(slope, shift, half, base);
                }
                values[slot] = settled(base.wrapping_add(rise.wrapping_shr(shift)));
                steps[slot] = settled(divisor.ratio(slope).wrapping_add(half).wrapping_shr(shift));
                if slot >= 2 {
                    let room = (values[slot] - value.limits[0]).min(value.limits[1] - values[slot]);
                    if steps[slot].abs() * seed.reach > room {
                        (values[slot], steps[slot]) = value.held(values[slot], steps[slot], seed.reach);
                    }
                }
            });
            values[0] &= 0xFFFF;
            let (mut exact, lead) = (Words::default(), seed.lead);
            exact.set::<TEXTURED, LANES>(values);
            segment.step.set::<TEXTURED, LANES>(steps);
            exact
                .advanced(&segment.step, lead, TEXTURED, LANES)
                .copy_to::<TEXTURED, LANES>(&mut segment.first);
        }
    }
}

impl Value {
    /// A lane and its step, changed so that `reach` steps either way stay within the limits.
    #[cold]
    #[inline(never)]
    fn held(&self, lane: i32, step: i32, reach: i32) -> (i32, i32) {
        let lane = lane.max(self.limits[0]).min(self.limits[1]);
        let room = (lane - self.limits[0]).min(self.limits[1] - lane);
        (lane, step.signum() * divide(room as u32, reach.max(1) as u32).0.min(step.unsigned_abs()) as i32)
    }
}
