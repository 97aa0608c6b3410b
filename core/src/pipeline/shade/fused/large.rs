//! Triangles of any size: exact perspective at the ends of each segment of a span, and linear steps
//! between them. One pass cuts runs into segments, and another colours them.

use super::{Kernel, Words, pair, thresholds};
use crate::Precision;
use crate::math::hint::keep_rolled;
use crate::math::wide::{leading_zeros, mul_fraction, mul_wide};
use crate::math::{each, magnitude};
use crate::pipeline::Rect;
use crate::pipeline::raster::{Gradients, Plane, ROWS_AT_ONCE, Runs, Triangle, visible_runs};
use crate::pipeline::shade::Paint;
use crate::pipeline::target::Target;
use crate::precision::Divisor;

const LONGEST_SEGMENT: usize = 32;

/// 65,535 / n.
static INVERSES: [u16; LONGEST_SEGMENT + 1] = {
    let (mut table, mut n) = ([0; LONGEST_SEGMENT + 1], 1);
    while n <= LONGEST_SEGMENT {
        table[n] = (0xFFFF / n) as u16;
        n += 1;
    }
    table
};

/// Pixels of one row whose values step evenly.
#[derive(Clone, Copy)]
struct Segment {
    row: i32,
    start: i32,
    end: i32,
    first: Words,
    step: Words,
}

/// Segments that wait to be coloured.
type Segments = heapless::Vec<Segment, 12>;

/// One interpolated value: its difference from `base`, divided by distance, is linear on the screen.
#[derive(Clone, Copy)]
struct Value<P: Precision> {
    plane: Plane<P>,
    base: i32,
    /// The least and the most that it is at a corner.
    limits: [i32; 2],
}

/// A triangle, ready to cut into segments.
struct Perspective<P: Precision> {
    nearness: Plane<P>,
    least_nearness: i32,
    /// Texture coordinates differ from their base by less than 2^(28 - this).
    uv_shift: u32,
    /// Pixels between exact points; 0 until the rest is set.
    segment: i32,
    /// The texture coordinates, then the lanes.
    values: [Value<P>; 8],
}

#[inline(never)]
pub(super) fn draw<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    paint: &Paint<'_>,
    triangle: &Triangle<'_, P>,
    target: &mut Target<'_, P>,
) {
    let (area, mut perspective) = (target.area, None);
    visible_runs(triangle, target, &mut |gradients, runs, colors| {
        if !K::TEXTURED && K::COLORS == 0 {
            for run in runs.list {
                let (row, none) = (runs.first_row + i32::from(run.row), Words::default());
                let segment =
                    Segment { row, start: run.start.into(), end: run.end.into(), first: none, step: none };
                color(kernel, paint, &area, &segment, colors);
            }
            return;
        }
        let perspective = match &mut perspective {
            Some(known) => known,
            None => perspective.insert(Perspective::new(paint, gradients, K::COLORS)),
        };
        let flush: &mut dyn FnMut(&[Segment]) = &mut |segments| {
            let kernel = *kernel;
            segments.iter().for_each(
                #[inline(always)]
                |segment| color(&kernel, paint, &area, segment, colors),
            );
        };
        // Kernels with the same values share this code.
        if const { !K::TEXTURED } {
            perspective.cut::<false, 3>(runs, flush);
        } else if const { K::COLORS == 0 } {
            perspective.cut::<true, 0>(runs, flush);
        } else if const { K::COLORS == 1 } {
            perspective.cut::<true, 1>(runs, flush);
        } else if const { K::COLORS == 3 } {
            perspective.cut::<true, 3>(runs, flush);
        } else {
            perspective.cut::<true, 6>(runs, flush);
        }
    });
}

#[inline(always)]
fn color<'a, K: Kernel<'a>>(
    kernel: &K,
    paint: &Paint<'_>,
    area: &Rect,
    segment: &Segment,
    colors: &mut [u16],
) {
    let row_at = segment.row * i32::from(area.right.wrapping_sub(area.left));
    let Some(mut pixels) = colors.get_mut((row_at + segment.start) as usize..(row_at + segment.end) as usize)
    else {
        return;
    };
    let (mut words, step) = (segment.first, segment.step);
    let mut thresholds = thresholds::<K>(paint, area, segment.start, segment.row);
    macro_rules! next_color {
        () => {{
            let color = kernel.pixel(words.uv, words.lanes(), thresholds & 255);
            (words, thresholds) =
                (words.advanced(&step, 1, K::TEXTURED, K::COLORS), thresholds.rotate_right(8));
            color
        }};
    }
    // Two at a time, where a pixel is so quick that the loop's own cost shows.
    if !K::HEAVY {
        while let [first, second, rest @ ..] = pixels {
            *first = next_color!();
            *second = next_color!();
            pixels = rest;
            keep_rolled();
        }
    }
    for pixel in pixels {
        *pixel = next_color!();
        keep_rolled();
    }
}

impl<P: Precision> Perspective<P> {
    /// For the texture coordinates, if there is a texture, and the first `lanes`.
    #[inline(always)]
    fn new(paint: &Paint<'_>, gradients: &Gradients<'_, P>, lanes: usize) -> Self {
        let value = Value { plane: Plane::zero(), base: 0, limits: [0; 2] };
        let mut new =
            Self { nearness: Plane::zero(), least_nearness: 0, uv_shift: 0, segment: 0, values: [value; 8] };
        new.fit(paint, gradients, lanes);
        new
    }

    #[inline(never)]
    fn fit(&mut self, paint: &Paint<'_>, gradients: &Gradients<'_, P>, lanes: usize) {
        let (corners, nearness, nearest) = (gradients.corners, gradients.perspective(), gradients.nearest());
        (self.nearness, self.least_nearness) = (gradients.plane(nearness), nearness[0]);
        let mut reach = 0;
        each!(|axis in 0, 1| each!(|i| reach |= magnitude(corners[i].uv[axis].wrapping_sub(corners[(i + 1) % 3].uv[axis]))));
        self.uv_shift = leading_zeros(reach | 1).max(4) - 4;

        // Linear steps over n pixels err by n² / 4 · slope · tilt, where the slope is the value's
        // change per pixel and the tilt is the relative change of nearness. Both are steepest at
        // the furthest corner.
        let (nearness_step, mut steepest) = (P::from_level(self.nearness.dx), 0);
        let sides = paint.material.texture.as_ref().map(|texture| texture.size());
        for (slot, value) in
            self.values.iter_mut().enumerate().take(2 + lanes).skip(if sides.is_some() { 0 } else { 2 })
        {
            keep_rolled();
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
            value.plane = gradients.plane(each!(|i| (mul_wide(rises[i], nearness[i] << 2) >> 32) as i32));
            if let Some(&side) = sides.as_ref().and_then(|sides| sides.get(slot)) {
                let step = P::from_level(value.plane.dx)
                    .wrapping_sub((mul_wide(rises[0], nearness_step) >> 30) as i32);
                steepest = steepest.max(mul_fraction(magnitude(step) as i32, u32::from(side) << 5));
            }
        }
        // Logarithms of the n² that each bound allows: a sixteenth of a tilt for light; and a quarter
        // of a texel or, where texels are smaller than that, a 32nd of a pixel.
        let scale = logarithm(nearness[0]);
        let level = scale - logarithm(nearness_step);
        let slope = logarithm(steepest) - scale + (23 - self.uv_shift as i32) * OCTAVE;
        let allowed = (2 * (level - 4 * OCTAVE)).min(level - slope.min(3 * OCTAVE));
        static LENGTHS: [u8; 21] =
            [2, 2, 2, 2, 2, 2, 2, 4, 4, 4, 6, 6, 8, 10, 12, 14, 16, 20, 24, 28, LONGEST_SEGMENT as u8];
        self.segment = LENGTHS[(allowed >> 2).clamp(0, 20) as usize].into();
    }

    /// The values at a pixel: the texture coordinates if `TEXTURED`, and `LANES` lanes.
    #[inline(always)]
    fn exact<const TEXTURED: bool, const LANES: usize>(&self, column: i32, row: i32) -> [i32; 8] {
        let divisor =
            Divisor::<P>::new(P::from_level(self.nearness.at(column, row)).max(self.least_nearness));
        each!(|slot in 0, 1, 2, 3, 4, 5, 6, 7| {
            let value = &self.values[slot];
            let rise = divisor.ratio(P::from_level(value.plane.at(column, row)));
            match slot {
                0 | 1 if TEXTURED => value.base.wrapping_add(rise.wrapping_shr(self.uv_shift)),
                2.. if slot < 2 + LANES => (value.base + (rise >> 12)).max(value.limits[0]).min(value.limits[1]),
                _ => 0,
            }
        })
    }

    /// Cuts runs into segments, and hands them to `flush` in batches.
    #[inline(never)]
    fn cut<const TEXTURED: bool, const LANES: usize>(
        &self,
        runs: &Runs<'_>,
        flush: &mut dyn FnMut(&[Segment]),
    ) {
        #[inline(always)]
        fn pack(values: [i32; 8]) -> Words {
            Words {
                uv: pair(values[0], values[1]),
                colors: each!(|i| pair(values[2 + 2 * i], values[3 + 2 * i])),
            }
        }
        let mut segments = Segments::new();
        for run in runs.list {
            let (row, mut start, end) =
                (runs.first_row + i32::from(run.row), i32::from(run.start), i32::from(run.end));
            // The last segment ends on the span's last pixel: beyond it, the planes mean nothing.
            let [mut column, after] = runs.spans[usize::from(run.row) % ROWS_AT_ONCE];
            let last = after - 1;
            while column + self.segment <= start && column + self.segment < last {
                column += self.segment;
                keep_rolled();
            }
            let mut from = self.exact::<TEXTURED, LANES>(column, row);
            while start < end {
                keep_rolled();
                let (length, skipped) = (self.segment.min(last - column), start - column);
                column += length;
                let to = self.exact::<TEXTURED, LANES>(column, row);
                let inverse = INVERSES.get(length as usize).map_or(0, |&inverse| u32::from(inverse));
                // Steps are rounded where drift would show: in a filter, or in two sums under a tone map.
                let step = pack(each!(|slot in 0, 1, 2, 3, 4, 5, 6, 7| {
                    let rounding = if TEXTURED && (slot < 2 || LANES == 6) { length >> 1 } else { 0 };
                    mul_fraction(to[slot].wrapping_sub(from[slot]).wrapping_add(rounding), inverse)
                }));
                from[0] &= 0xFFFF;
                let first = pack(from).advanced(&step, skipped, TEXTURED, LANES);
                let stop = if column == last { end } else { end.min(column) };
                if segments.is_full() {
                    flush(&segments);
                    segments.clear();
                }
                // There is room: a full list was just emptied.
                let _ = segments.push(Segment { row, start, end: stop, first, step });
                (start, from) = (stop, to);
            }
        }
        flush(&segments);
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
