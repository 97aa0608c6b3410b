//! Takes a triangle of any size from its vertices to runs of visible pixels.

use bytemuck::Zeroable;

use super::depth::DepthTest;
use super::{Gradients, Plane};
use crate::Precision;
use crate::math::each;
use crate::pipeline::raster::triangle::{Span, crop};
use crate::pipeline::raster::{Rasterizer, Triangle};
use crate::pipeline::target::Target;

/// The rows whose edges are walked in one pass.
pub(super) const ROWS_AT_ONCE: usize = 32;

/// Neighbouring pixels of one row that pass the depth test.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Run {
    /// Counted from [`Runs::first_row`].
    pub row: u16,
    pub start: u16,
    pub end: u16,
}

/// Some of a triangle's runs: at least one, and each with a pixel or more, all in the band.
pub(crate) struct Runs<'a, P: Precision> {
    pub list: &'a [Run],
    pub first_row: i32,
    /// All that the triangle covers of each row of the picture. Interpolation is anchored to it, so
    /// that neither the band's sides nor what lies in front changes a pixel.
    pub(super) spans: &'a [Span; ROWS_AT_ONCE],
    pub gradients: &'a Gradients<'a, P>,
    pub depth: &'a Plane<P>,
}

impl<P: Precision> Runs<'_, P> {
    /// All that the triangle covers of a run's row.
    #[inline(always)]
    pub fn span(&self, run: &Run) -> Span {
        self.spans[usize::from(run.row) % ROWS_AT_ONCE]
    }
}

/// The rows of one pass.
#[derive(Zeroable)]
pub(in crate::pipeline::raster) struct Rows {
    pub spans: [Span; ROWS_AT_ONCE],
    /// The same, cut to the band's columns.
    cropped: [Span; ROWS_AT_ONCE],
    runs: [Run; ROWS_AT_ONCE],
}

type Visit<'a, P> = &'a mut dyn FnMut(&Runs<'_, P>, &mut Target<'_, P>);

/// Tests the triangle's depth, and hands the pixels that pass to `visit`, some rows at a time.
#[inline(always)]
pub(crate) fn visible_runs<P: Precision>(
    triangle: &Triangle<'_, P>,
    writes_depth: bool,
    Rasterizer { target, buffers }: &mut Rasterizer<'_, P>,
    visit: Visit<'_, P>,
) {
    find(triangle, writes_depth, target, &mut buffers.span.rows, visit);
}

/// [`visible_runs`], for a caller that uses the rasterizer's other buffers.
#[inline(never)]
pub(super) fn find<P: Precision>(
    triangle: &Triangle<'_, P>,
    writes_depth: bool,
    target: &mut Target<'_, P>,
    Rows { spans, cropped, runs }: &mut Rows,
    visit: Visit<'_, P>,
) {
    let mut rows = triangle.rows(target.height);
    if rows.is_empty() {
        return;
    }
    let gradients = &Gradients::new(triangle);
    let (depth, points) = (&gradients.depth(), triangle.points());
    let outside = each!(|i| (points[i][0] >> P::SUBPIXEL_BITS) as u32 >= target.width as u32);
    while !rows.is_empty() {
        let (first_row, count) = (rows.start, rows.len().min(ROWS_AT_ONCE));
        triangle.walk(first_row, &mut spans[..count]);
        let mut tested = &*spans;
        if outside[0] | outside[1] | outside[2] {
            crop(&mut spans[..count], cropped, &[target.picture_columns, [0, target.width]]);
            tested = cropped;
        }
        let mut test = DepthTest::<P> {
            plane: Plane { origin: depth.row(first_row), ..*depth },
            stride: target.width as usize,
            spans: tested,
            rows: 0..count,
            column: tested[0][0],
            writes: writes_depth,
        };
        while !test.rows.is_empty() {
            let depths = target.depth.get_mut((first_row * target.width) as usize..).unwrap_or_default();
            let found = test.find_runs(depths, runs);
            if let Some(list @ [_, ..]) = runs.get(..found) {
                visit(&Runs { list, first_row, spans, gradients, depth }, target);
            }
        }
        rows.start += count as i32;
    }
}
