//! Triangles of any size.
//!
//! Each pass is a small loop over many rows, so that it fits a chip's registers:
//!
//! 1. `runs` walks the edges, and `depth` tests each span and finds its runs of visible pixels.
//! 2. `segments` cuts those runs into segments that are short enough for linear steps.
//! 3. `perspective` finds the exact values and slopes in the middle of each segment.
//! 4. `fill` steps along each segment, and shades it.
//!
//! The shader in `shade::batch` takes the runs, and interpolates every pixel itself.

mod depth;
mod fill;
mod gradients;
mod perspective;
mod runs;
mod segments;

use bytemuck::Zeroable;
pub(crate) use gradients::{Gradients, Plane};
use perspective::Perspective;
pub(crate) use runs::{Run, Runs, visible_runs};
use segments::{SEGMENTS, Segment};

use super::words::Layout;
use super::{DepthWrite, PixelShader, Rasterizer, Tolerance, Triangle};
use crate::Precision;
use crate::pipeline::target::Target;

#[derive(Zeroable)]
pub(super) struct Buffers {
    pub(super) rows: runs::Rows,
    perspective: Perspective,
    segments: [Segment; SEGMENTS],
}

/// Shades segments of one triangle.
type Fill<'a, P> = &'a mut dyn FnMut(&[Segment], &Perspective, &Plane<P>, &mut Target<'_, P>);

const fn layout<S: PixelShader>() -> Layout {
    Layout { depth: false, uv: S::UV, varyings: S::VARYINGS }
}

/// Draws one triangle.
#[inline(always)]
pub(crate) fn draw<P: Precision, S: PixelShader>(
    mut shader: S,
    tolerance: &Tolerance,
    triangle: &Triangle<'_, P>,
    rasterizer: &mut Rasterizer<'_, P>,
) {
    let fill: Fill<'_, P> = &mut move |segments, perspective, depth, target| {
        fill::fill(&mut shader, segments, perspective, depth, target)
    };
    // Shaders that read the same values share the other passes.
    let draw = const {
        match (S::UV, S::VARYINGS) {
            (false, 0) => draw_segments::<P, false, 0>,
            (false, 1..=3) => draw_segments::<P, false, 3>,
            (false, _) => draw_segments::<P, false, 6>,
            (true, 0) => draw_segments::<P, true, 0>,
            (true, 1) => draw_segments::<P, true, 1>,
            (true, 2 | 3) => draw_segments::<P, true, 3>,
            (true, _) => draw_segments::<P, true, 6>,
        }
    };
    draw(tolerance, triangle, S::DEPTH_WRITE == DepthWrite::Always, rasterizer, fill);
}

#[inline(never)]
fn draw_segments<P: Precision, const UV: bool, const VARYINGS: usize>(
    tolerance: &Tolerance,
    triangle: &Triangle<'_, P>,
    writes_depth: bool,
    Rasterizer { target, buffers }: &mut Rasterizer<'_, P>,
    fill: Fill<'_, P>,
) {
    let (Buffers { rows, perspective, segments }, mut fitted) = (&mut buffers.span, false);
    let interpolates = UV || VARYINGS > 0;
    runs::find(triangle, writes_depth, target, rows, &mut move |runs, target| {
        if interpolates && !core::mem::replace(&mut fitted, true) {
            perspective.fit(runs.gradients, tolerance, UV, VARYINGS);
        }
        let length = if interpolates { perspective.segment_length } else { P::MAX_SIDE.into() };
        let mut cutter = segments::Cutter::new(runs, target.width, length);
        while let Some(segments) = cutter.next(segments) {
            if interpolates {
                perspective.sample::<UV, VARYINGS>(segments);
            }
            fill(segments, perspective, runs.depth, target);
        }
    });
}
