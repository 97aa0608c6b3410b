//! Wireframes, lines and points.
//!
//! A line is a triangle with two equal vertices and a point one with three, so they are stored, culled
//! and clipped as any triangle is. They are drawn before the solid objects, and write depth.

use super::memory::{MeshletBuffers, ObjectBuffers};
use super::object::{Pass, Placement, draw_faces};
use super::points::{self, Scatter};
use super::shadow::Shade;
use super::{Plan, level};
use crate::asset::{Mesh, MeshletData};
use crate::math::scaled::Matrix;
use crate::math::{Ints, each};
use crate::pipeline::Extent;
use crate::pipeline::geometry::orthographic::Orthographic;
use crate::pipeline::geometry::project::CLIP;
use crate::pipeline::geometry::select::{Overlap, winds};
use crate::pipeline::geometry::transform::ClipTransform;
use crate::pipeline::geometry::view::{PixelDepth, View};
use crate::pipeline::raster::point::Plotter;
use crate::pipeline::raster::{Rasterizer, line};
use crate::pipeline::target::Target;
use crate::precision::Divisor;
use crate::scene::{Cull, Wireframe};
use crate::styles::linked;
use crate::{Fine, Precision};

/// A line's depth bias: it is moved towards the eye by the width of this many pixels, so that a face which it lies on
/// cannot hide it.
const BIAS_PIXELS: i32 = 3;

/// Draws every wireframe into a target that has just been cleared.
#[inline(never)]
pub(super) fn draw<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    buffers: &mut ObjectBuffers<P>,
    rasterizer: &mut Rasterizer<'_, P>,
) {
    let area = rasterizer.target.area;
    let shown = || {
        plan.placed().filter(|(_, object, own, _)| {
            own.area.meets(&area) && object.material.wireframe != Wireframe::None
        })
    };
    for (index, _, _, extents) in
        shown().filter(|(_, object, ..)| object.material.wireframe == Wireframe::Visible)
    {
        draw_faces::<P, LINKED>(plan, (index, extents), Pass::Depth, buffers, rasterizer);
    }
    // No shadow falls on a line.
    if linked!(SHADOWS) && matches!(plan.shade, Shade::Inside(_)) {
        return;
    }
    for (index, object, _, extents) in shown() {
        let pixel_depth = PixelDepth::of::<P>(&plan.view);
        let edges = Edges {
            pixel_depth,
            extra_bias: if plan.look.outline.is_some() {
                extra_bias::<P>(&plan.view, pixel_depth)
            } else {
                0
            },
            color: object.material.color.to_rgb888(),
            width: object.material.line_pixels(),
            culls: object.material.wireframe == Wireframe::Visible && object.material.cull == Cull::Back,
        };
        let (buffers, target) = (&mut buffers.meshlet, &mut rasterizer.target);
        if linked!(LEVELS) && object.mesh.is_level() {
            level::for_each_meshlet::<P, LINKED>(plan, index, area, &mut |placement, data| {
                edges.draw_meshlet(placement, (data, &Extent::EMPTY), buffers, target);
            });
        } else if let Some(placement) = &Placement::new::<LINKED>(plan, index, area) {
            if linked!(LIVE)
                && object.mesh.is_live()
                && edges.draw_cloud(placement, extents, target).is_some()
            {
                continue;
            }
            placement.for_each_meshlet::<LINKED>(extents, |data, extent| {
                if !(linked!(LIVE)
                    && object.mesh.is_streamed()
                    && edges.draw_points(placement, data, target).is_some())
                {
                    edges.draw_meshlet(placement, (data, extent), buffers, target);
                }
            });
        }
    }
}

/// More depth bias, in 16ths of a pixel, that keeps lines clear of the outline's threshold. A bias close to that
/// threshold is raised to a quarter above it. Otherwise rounding would decide, pixel by pixel, whether a line on a face
/// gets an outline.
#[inline(always)]
fn extra_bias<P: Precision>(view: &View, pixel_depth: PixelDepth) -> i32 {
    const DEPTH: i32 = 1 << 29;
    let threshold = view.orthographic.map_or(DEPTH / i32::from(Orthographic::JUMP_PARTS), |view| view.jump);
    let pixel = pixel_depth.at::<P>(DEPTH);
    // In 16ths of a pixel, with 20 fraction bits.
    let wanted = 20 * (Divisor::<Fine>::new(pixel.clamp(1, 1 << 28)).ratio((threshold >> 2).min(pixel)) >> 6);
    let bias = BIAS_PIXELS << 24;
    if (bias..bias / 16 * 25).contains(&wanted) { (wanted - bias + (1 << 19)) >> 20 } else { 0 }
}

/// One object's edges, ready to draw into one band.
struct Edges {
    pixel_depth: PixelDepth,
    extra_bias: i32,
    color: [u8; 3],
    width: i32,
    /// Whether the edges of back faces are left out.
    culls: bool,
}

impl Edges {
    /// Whether the triangle with these clip-space vertices shows its back.
    #[inline(never)]
    fn looks_away(to_clip: &ClipTransform, points: &[Ints; 3]) -> bool {
        Matrix::new(&points.map(|[x, y, w]| [x, y, to_clip.guard(w)]), 0).mirrors() == to_clip.clockwise
    }

    /// The colour of the line between two vertices.
    #[inline(never)]
    fn levels(&self, colors: &[[u8; 3]], ends: [usize; 2]) -> [u32; 3] {
        let [one, other] = ends.map(|end| colors.get(end).unwrap_or(&[255; 3]));
        each!(
            |c| (u32::from(self.color[c]) * (u32::from(one[c]) + u32::from(other[c])) * 257 + 0x1_0100) >> 17
        )
    }

    /// What is added to a depth before its test.
    #[inline(always)]
    fn bias<P: Precision>(&self, depth: i32) -> i32 {
        let pixel = self.pixel_depth.at::<P>(depth);
        BIAS_PIXELS * pixel + self.extra_bias * (pixel >> 4)
    }

    /// `None` unless its points are single pixels on a panel, and the material does not tint vertex colours.
    #[inline(never)]
    fn plotter<'t, P: Precision>(
        &self,
        mesh: &Mesh<'_>,
        target: &'t mut Target<'_, P>,
    ) -> Option<Plotter<'t, P>> {
        let is_untinted = !mesh.has_colors() || self.color.iter().all(|&level| level == 255);
        (!P::FINE && !target.rgb888 && self.width == 1 && is_untinted)
            .then(|| Plotter::new(target, |depth| self.bias::<P>(depth)))
    }

    /// The short cut for a point cloud. `None` if it does not apply.
    #[inline(never)]
    fn draw_cloud<P: Precision>(
        &self,
        placement: &Placement<'_, P>,
        extents: &[Extent],
        target: &mut Target<'_, P>,
    ) -> Option<()> {
        Scatter::new(placement, self.plotter(&placement.object.mesh, target)?)?.draw_cloud(placement, extents)
    }

    /// The short cut for a stream's batch of points. `None` if it does not apply.
    #[inline(never)]
    fn draw_points<P: Precision>(
        &self,
        placement: &Placement<'_, P>,
        data: &MeshletData<'_, P>,
        target: &mut Target<'_, P>,
    ) -> Option<()> {
        let plotter = self
            .plotter(&placement.object.mesh, target)
            .filter(|_| data.faces.len() == data.offsets.len())?;
        Scatter::new(placement, plotter).map(|mut scatter| scatter.draw_batch(data, &self.color))
    }

    #[inline(never)]
    fn draw_meshlet<P: Precision>(
        &self,
        placement @ Placement { to_clip, viewport, .. }: &Placement<'_, P>,
        (data, extent): (&MeshletData<'_, P>, &Extent),
        buffers: &mut MeshletBuffers<P>,
        target: &mut Target<'_, P>,
    ) -> Option<()> {
        let (outcodes, vertices) = (&mut buffers.selection.outcodes, buffers.vertices.first_chunk_mut()?);
        if placement.project(data, extent, vertices, outcodes) != Overlap::Anywhere {
            *outcodes = [0; _];
        }
        let mut faces = data.faces;
        if faces.first()?.is_point()
            && let Some(plotter) = &mut self.plotter(&placement.object.mesh, target)
        {
            faces = points::draw_projected(faces, (vertices, outcodes), (data.colors, &self.color), plotter);
            faces.first()?;
        }
        let (base, bias) = (to_clip.transform.base::<P>(&data.meshlet.center), |depth| self.bias::<P>(depth));
        let reach = (self.width + 1) << (P::SUBPIXEL_BITS - 1);
        // For each vertex, a bit for each later one that it has been joined to.
        let mut joined = [0u32; Mesh::MESHLET_VERTICES];
        for face in faces {
            let indices @ [a, b, c] = each!(|i| face.index(i));
            let needs_clipping = (outcodes[a] | outcodes[b] | outcodes[c]) & CLIP != 0;
            if a == b && b == c && !needs_clipping {
                let [x, y] = P::coordinates(vertices[a].position);
                if x < viewport.ends[0] + reach && (y + reach) as u32 <= (viewport.ends[1] + 2 * reach) as u32
                {
                    line::draw_point(
                        [x, y, vertices[a].depth],
                        bias,
                        (self.levels(data.colors, [a; 2]), self.width),
                        target,
                    );
                }
                continue;
            }
            let in_clip_space = |index: usize| to_clip.transform.apply::<P>(&base, data.offset(index));
            let points = if needs_clipping { indices.map(in_clip_space) } else { [[0; 3]; 3] };
            let faces_away = || match needs_clipping {
                true => a != b && b != c && c != a && Self::looks_away(to_clip, &points),
                false => winds::<P>(each!(|i| &vertices[indices[i]]), if to_clip.clockwise { -1 } else { 1 }),
            };
            if self.culls && faces_away() {
                continue;
            }
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                let (one, other) = (indices[from % 3] % 32, indices[to % 3] % 32);
                let (seen, bit) = (&mut joined[one.min(other)], 1 << one.max(other));
                if (one == other && (a != b || b != c)) || core::mem::replace(seen, *seen | bit) & bit != 0 {
                    continue;
                }
                let ends = if (outcodes[one] | outcodes[other]) & CLIP == 0 {
                    Some([one, other].map(|index| {
                        let [x, y] = P::coordinates(vertices[index].position);
                        [x, y, vertices[index].depth]
                    }))
                } else {
                    buffers.polygon.clip_line::<P>(points[from % 3], points[to % 3], to_clip, viewport)
                };
                if let Some(ends) = ends {
                    line::draw(ends, bias, (self.levels(data.colors, [one, other]), self.width), target);
                }
            }
        }
        Some(())
    }
}
