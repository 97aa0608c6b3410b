//! A shortcut for [`Fast`](crate::Fast) surfaces that are drawn in RGB565.
//!
//! Rows are cut into segments. Only their ends have exact perspective and a mipmap level, and values
//! step evenly between them. Each stage is a small loop over a segment, which fits a chip's registers.

mod knots;
mod pixels;
mod texels;

use core::hint::cold_path;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use knots::{Knots, Row};
use pixels::Pen;
use texels::{Dot, Tiled};

use super::interpolate::Slopes;
use super::store::Canvas;
use super::{Job, Stages, lane};
use crate::Precision;
use crate::asset::TexelFormat;
use crate::math::each;
use crate::math::hint::{keep_rolled, rolled};
use crate::math::wide::mul_fraction;
use crate::pipeline::Styles;
use crate::pipeline::raster::{Gradients, Plane, ROWS_AT_ONCE, Runs, Span};
use crate::pipeline::shade::fused::large::Room;
use crate::pipeline::shade::vertices::Patch;
use crate::pixel::dither;
use crate::pixel::tone::LIGHT_BITS;

/// A segment has at most 2^this pixels.
const SEGMENT_BITS: u32 = 5;
const SEGMENT: usize = 1 << SEGMENT_BITS;
/// The texture coordinates, the diffuse light and the added light.
const LANES: usize = lane::COLOR;
/// The fraction bits that a [`Ramp`] adds to its lane.
const RAMP_BITS: u32 = SEGMENT_BITS + 1;

/// What a segment needs room for.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Scratch {
    knots: Knots,
    /// A row's last segment has both of its ends.
    dots: [Dot; SEGMENT + 1],
}

/// A lane along a segment.
#[derive(Clone, Copy, Zeroable)]
struct Ramp {
    first: i32,
    step: i32,
}

/// `1 / length` with 16 fraction bits, for the length of a segment or less.
#[inline(always)]
fn inverse(length: i32) -> u32 {
    static INVERSES: [u16; SEGMENT + 1] = {
        let (mut table, mut length) = ([u16::MAX; SEGMENT + 1], 2);
        while length <= SEGMENT {
            table[length] = (0x1_0000 / length) as u16;
            length += 1;
        }
        table
    };
    INVERSES[(length as usize).min(SEGMENT)].into()
}

impl Ramp {
    /// From one end to the other, in steps of an [`inverse`] length. The first are `skipped`.
    #[inline(always)]
    fn between([from, to]: [i32; 2], inverse: u32, skipped: i32) -> Self {
        let step = mul_fraction(to.wrapping_sub(from) << RAMP_BITS, inverse);
        // Each step is rounded down, and this makes up for all of them.
        let first = from << RAMP_BITS | SEGMENT as i32;
        Self { first: first.wrapping_add(step.wrapping_mul(skipped)), step }
    }
}

/// The least doubled area, in sub-pixels, of the job's triangles that take this shortcut.
#[inline(always)]
pub(super) fn least_area(job: &Job<'_>) -> u32 {
    let readable = job.texture.as_ref().is_none_or(|texture| texture.format != TexelFormat::Rgba8888);
    match (readable && !job.deep && job.haze.is_none(), job.paint.per_pixel) {
        (true, false) => 0,
        // Below 128 pixels, nearly every one would be a knot. A toon's steps could lie between two.
        (true, true) if !job.colored && job.paint.lighting.toon.is_none() => 256 << 10,
        _ => u32::MAX,
    }
}

/// Draws runs of one triangle. Segments are anchored to its `spans`, so that neither the band's sides
/// nor what lies in front changes a pixel.
#[inline(never)]
pub(super) fn draw<P: Precision, S: Stages>(
    job: &Job<'_>,
    patch: &Patch<'_, P>,
    gradients: &Gradients<'_, P>,
    runs: &mut Runs<'_>,
    canvas: &mut Canvas<'_, P>,
) {
    // No kernel is using its room, and a chip's stack has none to spare.
    const { assert!(size_of::<Room>() >= size_of::<Scratch>()) };
    let room: &mut [u32] = bytemuck::must_cast_slice_mut(core::slice::from_mut(runs.room));
    let Some(scratch) = room.first_chunk_mut::<{ size_of::<Scratch>() / 4 }>() else { return };
    let (runs, first_row, spans) = (runs.list, runs.first_row, runs.spans);
    let mut slopes = Slopes::empty();
    slopes.fit::<S>(job, patch, gradients);
    let late = job.is_late(S::LOOKS);
    let mut stepper = Stepper {
        job,
        slopes: &slopes,
        depth: if late { gradients.depth() } else { Plane::zero() },
        varying: 0..0,
        plain: false,
        pen: Pen::new::<S>(job),
        tiled: Tiled::of(job),
        reach: 0,
        levels: [0; 2],
        far: [0; LANES],
        ramps: bytemuck::zeroed(),
        scratch: bytemuck::must_cast_mut(scratch),
    };
    stepper.survey();
    for run in runs {
        keep_rolled();
        let (row, span) = (first_row + i32::from(run.row), &spans[usize::from(run.row) % ROWS_AT_ONCE]);
        let mut rest = i32::from(run.start)..i32::from(run.end);
        while !rest.is_empty() {
            let shown = match late {
                true => first_shown(&stepper.depth, canvas.depth, row, row * job.width as i32, &rest),
                false => rest.clone(),
            };
            if shown.is_empty() {
                break;
            }
            rest.start = shown.end;
            stepper.draw::<S>(row, span, shown, canvas);
        }
    }
}

/// The first stretch of `columns` that nothing hides, in the row that starts at pixel `row_at`.
#[inline(never)]
fn first_shown<P: Precision>(
    plane: &Plane<P>,
    depths: &[P::Depth],
    row: i32,
    row_at: i32,
    columns: &Range<i32>,
) -> Range<i32> {
    let mut rest =
        depths.get((row_at + columns.start) as usize..(row_at + columns.end) as usize).unwrap_or(&[]);
    let (mut level, step) = (plane.at(columns.start, row), plane.dx);
    let [start, end] = each!(|shown in 0, 1| {
        while let [old, later @ ..] = rest
            && usize::from(*old <= P::depth(level)) == shown
        {
            (level, rest) = (P::advance(level, step, 1), later);
            keep_rolled();
        }
        columns.end - rest.len() as i32
    });
    start..end
}

/// One triangle, and the segment of it that is being drawn.
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
struct Stepper<'a, P: Precision> {
    job: &'a Job<'a>,
    slopes: &'a Slopes<P>,
    scratch: &'a mut Scratch,
    /// Zero unless depth is tested late.
    depth: Plane<P>,
    /// The lanes that may change across the triangle.
    varying: Range<usize>,
    /// Whether texels are stored as they are.
    plain: bool,
    pen: Pen,
    tiled: Option<Tiled<'a>>,
    /// How far from zero a texture coordinate may be: a clamped one must not wrap in its ramp.
    reach: i32,
    /// The mipmap levels at both ends of the segment, and the lanes at the far one.
    levels: [i32; 2],
    far: [i32; LANES],
    ramps: [Ramp; LANES],
}

impl<P: Precision> Stepper<'_, P> {
    /// Finds what is the same all over the triangle.
    #[inline(always)]
    fn survey(&mut self) {
        let (job, texture) = (self.job, self.job.texture.as_ref());
        self.varying = if texture.is_some() { lane::UV } else { lane::FIRST }..lane::FIRST;
        self.reach =
            if texture.is_some_and(|texture| texture.clamps) { 1 << (29 - RAMP_BITS) } else { i32::MAX };
        if job.paint.per_pixel {
            let lighting = &job.paint.lighting;
            self.pen.glossy =
                texture.is_some() && (lighting.shininess.is_some() || lighting.emissive != [0; 3]);
            return;
        }
        self.plain = texture.is_some() && !job.paint.aces && job.opacity.is_none();
        for index in rolled(LANES - lane::FIRST).map(|index| lane::FIRST + index) {
            let [base, first, second] = self.slopes.lanes[index];
            self.ramps[index].first = base << RAMP_BITS;
            if first | second != 0 {
                (self.varying.end, self.plain) = (index + 1, false);
            }
            self.pen.glossy |= index >= lane::SECOND && base | first | second != 0;
            self.plain &= base == i32::from(index < lane::SECOND) << LIGHT_BITS;
        }
    }

    /// Draws `columns` of a row, where the triangle covers `span`.
    #[inline(never)]
    fn draw<S: Stages>(
        &mut self,
        row: i32,
        span: &Span,
        mut columns: Range<i32>,
        canvas: &mut Canvas<'_, P>,
    ) {
        let (last, bits) = (span[1] - 1, self.segment_bits(row, span));
        let mut from = span[0] + ((columns.start - span[0]).min(last - span[0] - 1).max(0) >> bits << bits);
        self.aim::<S>([from, row], 0, 0);
        self.tie([from, row], 0);
        while !columns.is_empty() {
            let to = (from + (1 << bits)).min(last);
            self.aim::<S>([to, row], to - from, columns.start - from);
            self.tie([to, row], to - from);
            let stop = if to == last { columns.end } else { to.min(columns.end) };
            self.color::<S>(row, columns.start..stop, canvas);
            (from, columns.start) = (to, stop);
        }
    }

    /// Over n pixels, even steps stray by n² / 4 times the share by which nearness changes in one. This
    /// is the base-2 logarithm of an n that keeps that within a quarter of a pixel, or an eighth for
    /// the hard edges of a cut-out.
    #[inline(always)]
    fn segment_bits(&self, row: i32, span: &Span) -> u32 {
        let plane = &self.slopes.weights[2];
        let change = P::from_level(plane.dx);
        let least = P::from_level(plane.at(if change < 0 { span[1] - 1 } else { span[0] }, row));
        let least = least.max(0) as u32 >> u32::from(self.job.cutout);
        // All of a segment has one mipmap level.
        let mut bits = SEGMENT_BITS - u32::from(self.slopes.footprint.is_some());
        while bits > 0 && change.unsigned_abs() > least >> (2 * bits) && !self.varying.is_empty() {
            bits -= 1;
            keep_rolled();
        }
        bits
    }

    /// Makes a pixel of the triangle the far end of a segment, `length` steps from the last one. The ramps
    /// start `skipped` steps in.
    #[inline(never)]
    fn aim<S: Stages>(&mut self, [column, row]: [i32; 2], length: i32, skipped: i32) {
        if self.varying.is_empty() {
            return;
        }
        let slopes = self.slopes;
        let (shares, nearness) = slopes.shares_at(column, row);
        if let (true, Some(footprint)) = (S::LOOKS.contains(Styles::MIPMAPS), &slopes.footprint) {
            self.levels = [self.levels[1], footprint.level::<P>(shares, nearness)];
        }
        let inverse = inverse(length);
        for index in self.varying.start..self.varying.end.min(LANES) {
            keep_rolled();
            let to = slopes.lane(index, shares);
            let to = to.min(self.reach).max(if index < lane::FIRST { !self.reach } else { 0 });
            self.ramps[index] =
                Ramp::between([core::mem::replace(&mut self.far[index], to), to], inverse, skipped);
        }
    }

    /// The same for light per pixel.
    #[inline(always)]
    fn tie(&mut self, [column, row]: [i32; 2], length: i32) {
        if self.job.paint.per_pixel {
            cold_path();
            let row = Row { job: self.job, slopes: self.slopes, pen: &self.pen, row };
            self.scratch.knots.aim(&row, column, length);
        }
    }

    /// Colours the pixels that the ramps start at.
    #[inline(always)]
    fn color<S: Stages>(&mut self, row: i32, columns: Range<i32>, canvas: &mut Canvas<'_, P>) {
        let (job, row_at) = (self.job, row * self.job.width as i32);
        let pixels = (row_at + columns.start) as usize..(row_at + columns.end) as usize;
        let (Some(colors), Some(dots)) =
            (canvas.color.get_mut(pixels.clone()), self.scratch.dots.get_mut(..pixels.len()))
        else {
            return;
        };
        let thresholds = match job.paint.dither {
            true => {
                dither::thresholds(columns.start + i32::from(job.area.left), row + i32::from(job.area.top))
            }
            false => dither::ROUND * 0x0101_0101,
        };
        if let Some(tiled) = &self.tiled {
            tiled.read(&self.ramps, dots);
        } else if let Some(texture) = &job.texture {
            texels::read::<S>(texture, &self.ramps, (self.levels[0] + self.levels[1]) >> 1, dots);
        }
        if S::LOOKS.contains(Styles::CUTOUT) && job.cutout {
            let depths = canvas.depth.get_mut(pixels).unwrap_or_default();
            let levels = [self.depth.at(columns.start, row), self.depth.dx];
            if !texels::cut::<P>(dots, levels, depths, job.opacity.is_none()) {
                return;
            }
        }
        if self.plain {
            pixels::copy(dots, thresholds, colors);
        } else if job.paint.per_pixel {
            cold_path();
            let row = Row { job, slopes: self.slopes, pen: &self.pen, row };
            self.scratch.knots.draw(&row, columns.start, &mut self.ramps, thresholds, dots, colors);
        } else {
            self.pen.draw(&self.ramps, thresholds, dots, colors);
        }
    }
}
