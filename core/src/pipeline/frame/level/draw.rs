//! Draws a level into one band, and skips the branches and meshlets that nearer ones hide.

use super::walk::{Visitor, Walk, for_culling};
use crate::Precision;
use crate::asset::MeshletData;
use crate::asset::level::Piece;
use crate::pipeline::frame::Plan;
use crate::pipeline::frame::choice::Program;
use crate::pipeline::frame::memory::ObjectBuffers;
use crate::pipeline::frame::object::{Faces, Pass, Placement, draw_state};
use crate::pipeline::geometry::cull::{Culler, Visibility};
use crate::pipeline::geometry::frustum::Frustum;
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::project::Viewport;
use crate::pipeline::geometry::transform::ClipTransform;
use crate::pipeline::raster::{Rasterizer, occlusion};
use crate::pipeline::shade::kernel::SOLID_SCALE;
use crate::pipeline::shade::paint;
use crate::pipeline::target::Target;
use crate::pipeline::{Extent, Rect};
use crate::scene::{Cull, Object, Shading};
use crate::styles::linked;

/// Draws the level that is object number `index`. `None` if it draws nothing.
#[inline(never)]
pub(in crate::pipeline::frame) fn draw<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    index: usize,
    pass: Pass<'_>,
    buffers: &mut ObjectBuffers<P>,
    rasterizer: &mut Rasterizer<'_, P>,
) -> Option<()> {
    let (mut walk, area) = (Walk::new(plan, index), rasterizer.target.area);
    let walk = walk.as_mut()?;
    walk.backwards = matches!(pass, Pass::Blend { .. });
    let program = &Program::of::<LINKED>(plan, walk.object, pass)?;
    walk.run::<P, LINKED>(&area, &mut Painter::<P, LINKED> { plan, pass, program, buffers, rasterizer });
    Some(())
}

struct Painter<'p, 't, P: Precision, const LINKED: u64> {
    plan: &'p Plan<'p, P>,
    pass: Pass<'p>,
    /// For the smooth meshes.
    program: &'p Program<P>,
    buffers: &'p mut ObjectBuffers<P>,
    rasterizer: &'p mut Rasterizer<'t, P>,
}

impl<'a, P: Precision, const LINKED: u64> Visitor<'a> for Painter<'_, '_, P, LINKED> {
    fn wants(&mut self, area: &Rect, front: i32, to_clip: &ClipTransform) -> bool {
        let (plan, target) = (self.plan, &self.rasterizer.target);
        let viewport = Viewport::new::<P>(&plan.view, &target.area, to_clip, plan.nearest_exponent);
        !is_hidden(target, area, front, to_clip, &viewport)
    }

    fn visit(&mut self, object: &mut Object<'a>, piece: &Piece<'a>, pose: Pose) {
        let (Plan { view, size, look, .. }, area) = (self.plan, self.rasterizer.target.area);
        let placement = &Placement::posed::<LINKED>(self.plan, object, pose, area);
        let to_clip = &for_culling::<LINKED>(&placement.to_clip);
        let frustum = &Frustum::new::<P>(view, &area, &to_clip.transform, placement.pose.reach_bits);
        let two_sided = object.material.cull == Cull::None;
        let culler = &mut Culler::new(view, *size, &placement.pose, to_clip, two_sided);
        if look.antialias {
            culler.margin += 1 << P::SUBPIXEL_BITS;
        }
        self.draw_mesh(placement, (object, self.program, None), frustum, culler);
        if linked!(FACE_COLORS) && piece.painted.meshlet_count() > 0 {
            let mut object = Object { mesh: piece.painted, ..*object };
            object.material.texture = None;
            if object.material.shading != Shading::Unlit {
                object.material.shading = Shading::Flat;
            }
            self.draw_mesh(
                placement,
                (&object, &self.painted_program(), Some(piece.paints())),
                frustum,
                culler,
            );
        }
    }
}

impl<P: Precision, const LINKED: u64> Painter<'_, '_, P, LINKED> {
    /// The smooth meshes' program with light for each face. On a panel it also gets the kernel for one colour.
    fn painted_program(&self) -> Program<P> {
        let face_shader = match linked!(any POINT_LIGHTS | HIGHLIGHTS) {
            true if self.plan.totals.any_point || linked!(HIGHLIGHTS) => paint::light_face::<P, true>,
            _ => paint::light_face::<P, false>,
        };
        if linked!(LINES) && matches!(self.pass, Pass::Depth) {
            return *self.program;
        }
        let Program { prepare, scale, draw, reads_uv, per_pixel, .. } = *self.program;
        let blends =
            linked!(TRANSLUCENT) && matches!(self.pass, Pass::Blend { .. }) && !reads_uv && !per_pixel;
        let (scale, draw) = if const { P::FINE } || blends || self.rasterizer.target.rgb888 {
            (scale, draw)
        } else {
            (SOLID_SCALE, paint::draw::<P> as _)
        };
        Program { prepare, scale, face_shader: Some(face_shader), ..Program::drawing(draw) }
    }

    /// Draws the meshlets of `object` that show. They are painted if there are paints.
    #[inline(never)]
    fn draw_mesh(
        &mut self,
        placement: &Placement<'_, P>,
        (object, program, paints): (&Object<'_>, &Program<P>, Option<&[[u8; 3]]>),
        frustum: &Frustum,
        culler: &mut Culler<'_>,
    ) -> Option<()> {
        let Self { plan, pass, buffers: ObjectBuffers { meshlet, lights }, rasterizer, .. } = self;
        let (arrays, mut extent) = (object.mesh.arrays::<P>()?, Extent::EMPTY);
        // The meshlets that face the eye come first, as they tend to hide the others.
        let (mut ranges, mut turned_away) = (arrays.ranges(), false);
        let mut next = |target: &Target<'_, P>, extent: &mut Extent| loop {
            let found = ranges.find(|range| {
                culler.is_turned_away(range.meshlet) == turned_away
                    && frustum.meets::<P>(range.meshlet)
                    && culler.test::<P>(range.meshlet, extent) == Visibility::Drawn
                    && extent.area.meets(&target.area)
                    && !is_hidden(
                        target,
                        &extent.area,
                        culler.w_range[0],
                        &placement.to_clip,
                        &placement.viewport,
                    )
            });
            if found.is_some() || core::mem::replace(&mut turned_away, true) {
                return found;
            }
            ranges = arrays.ranges();
        };
        // Many pieces have nothing in the band, and need no light.
        let mut range = next(&rasterizer.target, &mut extent)?;
        let state =
            &draw_state::<P, LINKED>(plan, object, &placement.pose, (program, *pass), lights.as_mut());
        let faces = Faces { placement, program, state, sides: pass.sides::<LINKED>(), size: plan.size };
        loop {
            let mut data = arrays.slice(range);
            if let Some(paints) = paints {
                let colors = paints.get(2 * range.first_face..2 * (range.first_face + data.faces.len()))?;
                data = MeshletData { colors, ..data };
            }
            faces.draw_meshlet::<LINKED>(&data, &extent, meshlet, rasterizer);
            range = next(&rasterizer.target, &mut extent)?;
        }
    }
}

/// Whether the band is nearer than `front` all over `area`. The culler knows no depth in an orthographic view.
#[inline(never)]
fn is_hidden<P: Precision>(
    target: &Target<'_, P>,
    area: &Rect,
    front: i32,
    to_clip: &ClipTransform,
    viewport: &Viewport,
) -> bool {
    to_clip.orthographic.is_none()
        && front > to_clip.near
        && occlusion::is_hidden(target, area, viewport.depth_at::<P>(front))
}
