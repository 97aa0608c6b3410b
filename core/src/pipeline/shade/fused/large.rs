//! Triangles of any size: exact perspective at the ends of each segment of a span, and linear steps
//! between them. One pass cuts runs into segments, and another colours them.
#![expect(unsafe_code, reason = "a bounds check per segment costs a textured room a fortieth")]

use super::{Kernel, Words, pair};
use crate::math::hint::keep_rolled;
use crate::math::wide::{divide, leading_zeros, mul_fraction, mul_wide};
use crate::math::{each, magnitude};
use crate::pipeline::Rect;
use crate::pipeline::raster::{Gradients, Plane, ROWS_AT_ONCE, Runs, Triangle, visible_runs};
use crate::pipeline::shade::Paint;
use crate::pipeline::target::Target;
use crate::pixel::dither;
use crate::precision::Divisor;
use crate::{Fast, Precision};
use bytemuck::Zeroable;

const LONGEST_SEGMENT: usize = 32;
/// The segments that are coloured in one pass.
const SEGMENTS: usize = 16;

/// 65,535 / n.
static INVERSES: [u16; 2 * LONGEST_SEGMENT] = {
    let (mut table, mut n) = ([0; 2 * LONGEST_SEGMENT], 1);
    while n <= LONGEST_SEGMENT {
        table[n] = (0xFFFF / n) as u16;
        n += 1;
    }
    table
};

/// Pixels of one row whose values step evenly: at least one, and all within the band.
#[derive(Clone, Copy, Zeroable)]
struct Segment {
    /// The numbers of its first pixel and of the one after its last.
    range: [i32; 2],
    first: Words,
    step: Words,
}

/// A value that is linear on the screen.
#[derive(Clone, Copy, Zeroable)]
struct Linear {
    across: i32,
    down: i32,
    origin: i32,
    /// At column 0 of the cursor's row.
    in_row: i32,
}

impl Linear {
    #[inline(always)]
    fn of<P: Precision>(plane: Plane<P>) -> Self {
        Self {
            across: P::from_level(plane.dx),
            down: P::from_level(plane.dy),
            origin: P::from_level(plane.origin),
            in_row: 0,
        }
    }

    #[inline(always)]
    fn start_row(&mut self, row: i32) {
        self.in_row = self.origin.wrapping_add(self.down.wrapping_mul(row));
    }

    #[inline(always)]
    fn at(&self, column: i32) -> i32 {
        self.in_row.wrapping_add(self.across.wrapping_mul(column))
    }
}

/// The run that is being cut. It is kept in memory, where it takes no registers.
#[derive(Clone, Copy, Zeroable)]
struct Cursor {
    row: i32,
    /// The number of the row's first pixel.
    row_at: i32,
    /// The span's last column.
    last: i32,
    /// The segment that reaches this column is the run's last.
    enough: i32,
}

/// One interpolated value: its difference from `base`, divided by distance, is linear on the screen.
#[derive(Clone, Copy, Zeroable)]
struct Value {
    rise: Linear,
    base: i32,
    /// The least and the most that it is at a corner.
    limits: [i32; 2],
}

/// A triangle, ready to cut into segments.
#[derive(Zeroable)]
struct Perspective {
    cursor: Cursor,
    nearness: Linear,
    least_nearness: i32,
    /// Texture coordinates differ from their base by less than 2^(28 - this).
    uv_shift: u32,
    /// Pixels between exact points.
    segment: i32,
    /// A sixth of the step of nearness; 0 where segments are too short to need it.
    bow: i32,
    /// The texture coordinates, then the lanes.
    values: [Value; 8],
}

/// What this module keeps of one triangle.
#[derive(Zeroable)]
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
        let flush: &mut dyn FnMut(&[Segment]) = &mut |segments| color(kernel, paint, &area, segments, colors);
        if const { !K::TEXTURED && K::COLORS == 0 } {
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
    let kernel = *kernel;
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
        for two in pixels.as_chunks_mut::<2>().0 {
            let later = words.advanced(&step, 1, K::TEXTURED, K::COLORS);
            if let Some(both) = kernel.two_pixels([words.uv, later.uv]) {
                *two = bytemuck::must_cast(both);
                words = later.advanced(&step, 1, K::TEXTURED, K::COLORS);
            } else {
                two[0] = next_color!();
                two[1] = next_color!();
            }
        }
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
    let (Room { perspective, segments }, mut count) = (&mut *runs.room, 0);
    for run in runs.list {
        let (row, mut start, end) =
            (runs.first_row + i32::from(run.row), i32::from(run.start), i32::from(run.end));
        // The last segment ends on the span's last pixel: beyond it, the planes mean nothing.
        let [mut column, after] = runs.spans[usize::from(run.row) % ROWS_AT_ONCE];
        perspective.cursor =
            Cursor { row, row_at: row * stride, last: after - 1, enough: end.min(after - 1) };
        while column != start && column + perspective.segment <= start.min(after - 2) {
            column += perspective.segment;
            keep_rolled();
        }
        loop {
            let free = &mut segments[count % SEGMENTS..];
            let made = perspective.emit::<TEXTURED, LANES>(column, free).wrapping_sub(1) % SEGMENTS;
            if column != start {
                free[0].range[0] += start - column;
                free[0].first = free[0].first.advanced(&free[0].step, start - column, TEXTURED, LANES);
            }
            let (Cursor { row_at, enough, .. }, last_made) =
                (perspective.cursor, &mut segments[(count + made) % SEGMENTS]);
            (count, start) = (count + made + 1, last_made.range[1] - row_at);
            let done = start >= enough;
            if done {
                last_made.range[1] = row_at + end;
            }
            if count == SEGMENTS {
                flush(segments);
                count = 0;
            }
            if done {
                break;
            }
            column = start;
        }
    }
    flush(segments.get(..count).unwrap_or_default());
}

impl Words {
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

        // Linear steps over n pixels err by n² / 4 · slope · tilt, where the slope is the value's
        // change per pixel and the tilt is the relative change of nearness. Both are steepest at
        // the furthest corner.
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
            (value.base, value.limits) =
                (at[nearest], [at[0].min(at[1]).min(at[2]), at[0].max(at[1]).max(at[2])]);
            let rises = each!(|i| at[i].wrapping_sub(value.base).wrapping_shl(if slot < 2 {
                self.uv_shift + 2
            } else {
                14
            }));
            value.rise =
                Linear::of(gradients.plane(each!(|i| (mul_wide(rises[i], nearness[i] << 2) >> 32) as i32)));
            if let Some(&side) = sides.as_ref().and_then(|sides| sides.get(slot)) {
                let step = value.rise.across.wrapping_sub((mul_wide(rises[0], nearness_step) >> 30) as i32);
                steepest = steepest.max(mul_fraction(magnitude(step) as i32, u32::from(side) << 5));
            }
        }
        // Logarithms of the n² that each bound allows: a sixteenth of a tilt for light; and half a
        // texel or, where texels are smaller than that, a sixteenth of a pixel. A third of that is
        // taken back in `emit`.
        let scale = logarithm(nearness[0]);
        let level = scale - logarithm(nearness_step);
        let slope = logarithm(steepest) - scale + (23 - self.uv_shift as i32) * OCTAVE;
        let allowed = (2 * (level - 4 * OCTAVE)).min(level + OCTAVE - slope.min(3 * OCTAVE));
        static LENGTHS: [u8; 21] =
            [2, 2, 2, 2, 2, 2, 2, 4, 4, 4, 6, 6, 8, 10, 12, 14, 16, 20, 24, 28, LONGEST_SEGMENT as u8];
        self.segment = LENGTHS[(allowed >> 2).clamp(0, 20) as usize].into();
        self.bow = if self.segment > 2 { mul_fraction(nearness_step, 0x1_0000 / 6) } else { 0 };
    }

    /// Fills `segments` from `column` on, until they have reached the cursor's `enough` or are all
    /// filled. Returns how many were.
    #[inline(always)]
    fn emit<const TEXTURED: bool, const LANES: usize>(
        &mut self,
        mut column: i32,
        segments: &mut [Segment],
    ) -> usize {
        let row = self.cursor.row;
        self.nearness.start_row(row);
        each!(|slot in 0, 1, 2, 3, 4, 5, 6, 7| if if slot < 2 { TEXTURED } else { slot < 2 + LANES } {
            self.values[slot].rise.start_row(row);
        });
        let (mut from, mut made) = (self.exact::<TEXTURED, LANES>(column).0, 0);
        for segment in segments {
            let next = (column + self.segment).min(self.cursor.last);
            segment.range = [self.cursor.row_at + column, self.cursor.row_at + next];
            keep_rolled();
            let ((to, divisor), length) = (self.exact::<TEXTURED, LANES>(next), next - column);
            let rises = each!(|slot in 0, 1, 2, 3, 4, 5, 6, 7| to[slot].wrapping_sub(from[slot]));
            // The true coordinates bow away from a straight line by `rise · tilt / 4` at most. Moving
            // the line by their mean distance lets a segment be half as long again.
            let bow = divisor.rough_ratio(self.bow.wrapping_mul(length));
            each!(|axis in 0, 1| from[axis] = from[axis].wrapping_add(rises[axis].wrapping_mul(bow) >> 13));
            from[0] &= 0xFFFF;
            segment.first.set::<TEXTURED, LANES>(from);
            // Only the low 16 bits of a step count, so the product may wrap.
            let inverse = i32::from(INVERSES[length as usize % INVERSES.len()]);
            segment.step.set::<TEXTURED, LANES>(each!(|slot in 0, 1, 2, 3, 4, 5, 6, 7| {
 // Steps are rounded where drift would show: in a filter, or in two sums under a tone map.
 let half = if TEXTURED && (slot < 2 || LANES == 6) { 0x8000 } else { 0 };
 rises[slot].wrapping_mul(inverse).wrapping_add(half) >> 16 }));
            (column, from, made) = (next, to, made + 1);
            if next >= self.cursor.enough {
                break;
            }
        }
        made
    }

    /// The values at a pixel of the cursor's row: the texture coordinates if `TEXTURED`, and `LANES` lanes.
    #[inline(always)]
    fn exact<const TEXTURED: bool, const LANES: usize>(&self, column: i32) -> ([i32; 8], Divisor<Fast>) {
        let divisor = Divisor::<Fast>::new(self.nearness.at(column).max(self.least_nearness));
        let values = each!(|slot in 0, 1, 2, 3, 4, 5, 6, 7| {
            let value = &self.values[slot];
            let rise = divisor.ratio(value.rise.at(column));
            match slot {
                0 | 1 if TEXTURED => value.base.wrapping_add(rise.wrapping_shr(self.uv_shift)),
                2.. if slot < 2 + LANES => (value.base + (rise >> 12)).max(value.limits[0]).min(value.limits[1]),
                _ => 0,
            }
        });
        (values, divisor)
    }
}

/// What doubling adds to a [`logarithm`].
const OCTAVE: i32 = 8;

#[inline(never)]
fn logarithm(value: i32) -> i32 {
    let value = magnitude(value) | 1;
    let zeros = leading_zeros(value);
    (31 - zeros as i32) * OCTAVE + (value.wrapping_shl(zeros) >> 28 & 7) as i32
}
