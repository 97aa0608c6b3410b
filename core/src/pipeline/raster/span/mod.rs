//! Triangles of any size.
//!
//! Each pass is a small loop over many rows, so that it fits a chip's registers:
//!
//! 1. `runs` walks the edges, and `depth` tests each span and finds its runs of visible pixels.
//! 2. `segments` cuts those runs into segments that are short enough for linear steps.
//! 3. `perspective` finds the exact values and slopes in the middle of each segment.
//! 4. `fill` steps along each segment, and shades it.
//!
//! `solid`, `floor` and `texels` are short cuts for evenly lit triangles. The shader in `shade::batch` takes the runs, and
//! interpolates every pixel itself.

mod depth;
mod fill;
mod floor;
mod gradients;

mod perspective;
mod runs;
mod segments;
mod solid;
mod texels;

use bytemuck::Zeroable;
pub(crate) use gradients::{Gradients, Plane};
use perspective::Perspective;
pub(crate) use runs::{Run, Runs, visible_runs};
use segments::{SEGMENTS, Segment};
pub(crate) use texels::{draw_texels, light_runs};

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

/// [`Perspective::sample`].
type Sample = fn(&Perspective, &mut [Segment]);

/// Shades segments of one triangle.
type Fill<'a, P> = &'a mut dyn FnMut(&[Segment], &Plane<P>, &mut Target<'_, P>);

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
    if const { S::UNIFORM && matches!(S::DEPTH_WRITE, DepthWrite::Always) } {
        return solid::draw(solid::patterns(&shader, &rasterizer.target).as_ref(), triangle, rasterizer);
    }
    let fill: Fill<'_, P> =
        &mut move |segments, depth, target| fill::fill(&mut shader, segments, depth, target);
    // Shaders that read the same values share the other passes.
    let sample: Sample = const {
        match (S::UV, S::VARYINGS, S::FOOTPRINT) {
            (false, 0, _) => |_, _| (),
            (false, 1, _) => Perspective::sample::<false, 1, false>,
            (false, 2 | 3, _) => Perspective::sample::<false, 3, false>,
            (false, _, _) => Perspective::sample::<false, 6, false>,
            (true, 0, false) => Perspective::sample::<true, 0, false>,
            (true, 0, true) => Perspective::sample::<true, 0, true>,
            (true, 1, false) => Perspective::sample::<true, 1, false>,
            (true, 1, true) => Perspective::sample::<true, 1, true>,
            (true, 2 | 3, false) => Perspective::sample::<true, 3, false>,
            (true, 2 | 3, true) => Perspective::sample::<true, 3, true>,
            (true, _, false) => Perspective::sample::<true, 6, false>,
            (true, _, true) => Perspective::sample::<true, 6, true>,
        }
    };
    draw_segments(
        tolerance,
        triangle,
        (layout::<S>(), S::DEPTH_WRITE == DepthWrite::Always),
        rasterizer,
        (sample, fill),
    );
}

#[inline(never)]
fn draw_segments<P: Precision>(
    tolerance: &Tolerance,
    triangle: &Triangle<'_, P>,
    (layout, writes_depth): (Layout, bool),
    Rasterizer { target, buffers }: &mut Rasterizer<'_, P>,
    (sample, fill): (Sample, Fill<'_, P>),
) {
    let (Buffers { rows, perspective, segments }, mut fitted) = (&mut buffers.span, false);
    let interpolates = layout.uv || layout.varyings > 0;
    runs::find(triangle, writes_depth, target, rows, &mut move |runs, target| {
        if interpolates && !core::mem::replace(&mut fitted, true) {
            perspective.fit(runs.gradients, tolerance, layout.uv, layout.varyings);
        }
        let length = if interpolates { perspective.segment_length } else { P::MAX_SIDE.into() };
        let mut cutter = segments::Cutter::new(runs, target.width, length);
        while let Some(segments) = cutter.next(segments) {
            sample(perspective, segments);
            fill(segments, runs.depth, target);
        }
    });
}
