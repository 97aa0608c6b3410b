//! Draws one object into one band, meshlet by meshlet.

use core::slice;

use super::choice::Program;
use super::memory::{MeshletBuffers, ObjectBuffers};
use super::prebuilt::pass;
use super::shadow::Shade;
use super::{Plan, level};
use crate::Precision;
use crate::asset::MeshletData;
use crate::math::each;
use crate::math::scaled::Vector;
use crate::pipeline::geometry::CLIPPED;
use crate::pipeline::geometry::cull::Culler;
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::project::Viewport;
use crate::pipeline::geometry::select::Overlap;
use crate::pipeline::geometry::transform::ClipTransform;
use crate::pipeline::geometry::{Outcodes, Vertices};
use crate::pipeline::raster::Rasterizer;
use crate::pipeline::shade::fog::FogCurve;
use crate::pipeline::shade::lighting::{Environment, ObjectLight};
use crate::pipeline::shade::vertices::{set_alphas, set_uvs};
use crate::pipeline::shade::{DrawState, MeshletContext, kernel};
use crate::pipeline::vertex::VertexSource;
use crate::pipeline::{Extent, Rect};
use crate::scene::{Filter, Object, Shading, ToneMap};
use crate::styles::linked;

/// What is drawn of an object's faces.
#[derive(Clone, Copy)]
pub(super) enum Pass<'a> {
    /// The pixels that are opaque.
    Opaque,
    /// Only their depth.
    Depth,
    /// The fronts or the backs, blended over what is there.
    Blend { backs: bool, fog: Option<&'a FogCurve> },
}

impl Pass<'_> {
    /// Whether it draws fronts, and backs.
    #[inline(always)]
    pub fn sides<const LINKED: u64>(self) -> [bool; 2] {
        match self {
            Self::Blend { backs, .. } if linked!(TRANSLUCENT) => [!backs, backs],
            _ => [true; 2],
        }
    }
}

/// One object, placed in one band.
pub(super) struct Placement<'a, P: Precision> {
    pub object: &'a Object<'a>,
    pub to_clip: ClipTransform,
    pub viewport: Viewport,
    pub pose: Pose,
    source: VertexSource<'a, P>,
    pub area: Rect,
}

impl<'a, P: Precision> Placement<'a, P> {
    /// For object number `index`. `None` if it is hidden: the plan has already found it free of errors.
    #[inline(never)]
    pub fn new<const LINKED: u64>(plan: &Plan<'a, P>, index: usize, area: Rect) -> Option<Self> {
        let (object, pose) = (plan.objects.get(index)?, Pose::of(plan.objects, index, &plan.view).ok()??);
        Some(Self::posed::<LINKED>(plan, object, pose, area))
    }

    /// For an object with this `pose`.
    #[inline(always)]
    pub fn posed<const LINKED: u64>(
        plan: &Plan<'a, P>,
        object: &'a Object<'a>,
        mut pose: Pose,
        area: Rect,
    ) -> Self {
        let source = plan.vertex_source::<LINKED>(object);
        source.adjust(&mut pose);
        let to_clip = ClipTransform::new::<P>(&plan.view, &pose);
        let viewport = Viewport::new::<P>(&plan.view, &area, &to_clip, plan.nearest_exponent);
        Self { object, to_clip, viewport, pose, source, area }
    }

    /// Takes up a change to its pose.
    pub fn follow_pose(&mut self, plan: &Plan<'_, P>) {
        self.to_clip = ClipTransform::new::<P>(&plan.view, &self.pose);
        self.viewport = Viewport::new::<P>(&plan.view, &self.area, &self.to_clip, plan.nearest_exponent);
    }

    /// Sets the `extents` of its meshlets, wherever they are.
    pub fn cull_meshlets<const LINKED: u64>(&self, culler: &mut Culler<'_>, extents: &mut [Extent]) {
        let Some(arrays) = self.object.mesh.arrays::<P>() else { return };
        for (range, extent) in arrays.ranges().zip(extents) {
            let moved = self.source.bounds::<LINKED>(range.meshlet);
            culler.test::<P>(moved.as_ref().unwrap_or(range.meshlet), extent);
        }
    }

    /// Calls `draw` for each meshlet that meets the band. This one loop serves faces, lines and vertex hooks.
    #[inline(always)]
    pub fn for_each_meshlet<const LINKED: u64>(
        &self,
        extents: &[Extent],
        mut draw: impl FnMut(&MeshletData<'_, P>, &Extent),
    ) {
        if linked!(LIVE) && self.object.mesh.is_live() {
            let band = (&self.area, &self.to_clip, &self.viewport);
            self.source.fetch_live((self.object, extents), band, &mut draw);
            return;
        }
        let Some(arrays) = self.object.mesh.arrays::<P>() else { return };
        debug_assert!(extents.len() == self.object.mesh.meshlet_count());
        let (mut later, mut cursor) = (extents.iter(), arrays.cursor());
        while let Some(extent) = next_in(&mut later, &self.area)
            && let Some(range) = cursor.advance_to(later.len())
        {
            let stored = (&arrays.slice(range), range.first_vertex);
            self.source.fetch::<LINKED>(self.object, stored, |data| draw(data, extent));
        }
    }

    /// Projects a meshlet's vertices. Those that need no outcodes may get none.
    #[inline(always)]
    pub fn project(
        &self,
        data: &MeshletData<'_, P>,
        extent: &Extent,
        vertices: &mut Vertices<P>,
        outcodes: &mut Outcodes,
    ) -> Overlap {
        let Self { to_clip, viewport, area, .. } = self;
        let base = &to_clip.transform.base_inline::<P>(&data.meshlet.center);
        let unclipped = !P::FINE && extent.unclipped && to_clip.orthographic.is_none();
        if let Some(shift) = to_clip.short_shift.filter(|&shift| unclipped && viewport.takes_short(shift)) {
            viewport.project_short::<P>(to_clip, shift, base, data.offsets, vertices);
        } else {
            // A meshlet that crosses the band's left or right side gets outcodes, which reject faces beyond it.
            let inside = unclipped && area.left < extent.area.left && extent.area.right < area.right;
            viewport.project::<P>(to_clip, base, data.offsets, vertices, (!inside).then_some(outcodes));
            if !inside {
                return Overlap::Anywhere;
            }
        }
        if area.top < extent.area.top && extent.area.bottom < area.bottom {
            Overlap::Inside
        } else {
            Overlap::PastRows
        }
    }
}

/// The next meshlet that meets `area`. Most do not, and a function of its own keeps that search in registers.
#[inline(never)]
fn next_in<'e>(extents: &mut slice::Iter<'e, Extent>, &area: &Rect) -> Option<&'e Extent> {
    let mut rest = extents.clone();
    loop {
        let extent = rest.next()?;
        if extent.area.meets(&area) {
            *extents = rest;
            return Some(extent);
        }
    }
}

/// Draws the faces of object number `index`, whose meshlets have `extents`. `None` if it draws nothing.
#[inline(never)]
pub(super) fn draw_faces<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    (index, extents): (usize, &[Extent]),
    pass: Pass<'_>,
    buffers: &mut ObjectBuffers<P>,
    rasterizer: &mut Rasterizer<'_, P>,
) -> Option<()> {
    if linked!(LEVELS) && extents.is_empty() {
        return pass!(plan, level, level::draw::<P, LINKED>(plan, index, pass, buffers, rasterizer));
    }
    let ObjectBuffers { meshlet, lights } = buffers;
    let placement = Placement::new::<LINKED>(plan, index, rasterizer.target.area);
    let placement = placement.as_ref()?;
    let program = Program::of::<LINKED>(plan, placement.object, pass)?;
    let state =
        draw_state::<P, LINKED>(plan, placement.object, &placement.pose, (&program, pass), lights.as_mut());
    let faces =
        Faces { placement, program: &program, state: &state, sides: pass.sides::<LINKED>(), size: plan.size };
    placement.for_each_meshlet::<LINKED>(extents, |data, extent| {
        faces.draw_meshlet::<LINKED>(data, extent, meshlet, rasterizer);
    });
    Some(())
}

/// Readies the material of an object with this `pose` for a program. Its lights are kept in `lights`.
#[inline(always)]
pub(super) fn draw_state<'a, P: Precision, const LINKED: u64>(
    plan: &'a Plan<'_, P>,
    Object { material, mesh, .. }: &'a Object<'a>,
    pose: &Pose,
    (program, pass): (&Program<P>, Pass<'a>),
    lights: &'a mut [ObjectLight],
) -> DrawState<'a> {
    let environment = Environment { lights: plan.lights, totals: &plan.totals, view: &plan.view };
    let (blends, fog) = match pass {
        Pass::Blend { fog, .. } if linked!(TRANSLUCENT) => (true, fog),
        _ => (false, None),
    };
    let mut state = DrawState {
        material,
        mesh,
        lighting: (program.prepare)(&environment, material, pose, program.scale, lights),
        aces: plan.look.tonemap == ToneMap::Aces,
        per_pixel: program.per_pixel,
        blends,
        uv_offset: material.texture.as_ref().filter(|_| program.offsets_uv).map_or([0; 2], |texture| {
            kernel::uv_offset(each!(|axis in 0, 1| texture.side(axis)), material.filter == Filter::Bilinear)
        }),
        read_texture: program.read_texture,
        fog,
        camera: (plan.camera, [0; 3]),
    };
    if linked!(SHADOWS)
        && let (Shade::Inside(share), Shading::Unlit) = (plan.shade, material.shading)
    {
        state.lighting.dim(share);
    }
    if linked!(SHADERS) && material.shader.is_some() {
        state.camera.1 =
            Vector::from(&plan.camera.position).plus(&plan.view.origin).in_units(state.lighting.exponent());
    }
    state
}

/// One object's faces, ready to draw into one band.
pub(super) struct Faces<'a, P: Precision> {
    pub placement: &'a Placement<'a, P>,
    pub program: &'a Program<P>,
    pub state: &'a DrawState<'a>,
    /// Whether fronts, and backs, are wanted.
    pub sides: [bool; 2],
    /// The picture's.
    pub size: [u16; 2],
}

impl<P: Precision> Faces<'_, P> {
    /// Projects a meshlet. Then, for each side: selects its faces, shades their vertices, and draws them.
    #[inline(never)]
    pub fn draw_meshlet<const LINKED: u64>(
        &self,
        data: &MeshletData<'_, P>,
        extent: &Extent,
        buffers: &mut MeshletBuffers<P>,
        rasterizer: &mut Rasterizer<'_, P>,
    ) -> Option<()> {
        let Self { placement, program, state, .. } = *self;
        let overlap = placement.project(
            data,
            extent,
            buffers.vertices.first_chunk_mut()?,
            &mut buffers.selection.outcodes,
        );
        let (face_shader, draw_large) = (program.face_shader, program.draw_large);
        let mut context = MeshletContext { state, data, base: [0; 3], sign: 0, face_shader, draw_large };
        let (vertex_shader, draw) = match program.dense_toon {
            Some((shade, draw)) if linked!(TOON) && self.is_dense_toon(data, extent) => (Some(shade), draw),
            _ => (program.vertex_shader, program.draw),
        };
        for side in (0..2).filter(|&side| extent.sides[side] && self.sides[side]) {
            let (vertices, selection, sign) =
                (buffers.vertices.first_chunk_mut()?, &mut buffers.selection, 1 - 2 * side as i32);
            let winding = if placement.to_clip.clockwise { sign } else { -sign };
            selection.pick(data.faces, winding, overlap, &placement.viewport, vertices);
            if selection.is_empty() {
                continue;
            }
            // This work is the same for fronts and backs. It runs once, for the first side that has a face to draw.
            if core::mem::replace(&mut context.sign, sign) == 0 {
                if program.reads_uv {
                    set_uvs(state, data, vertices);
                }
                if linked!(SOFT_ALPHA) {
                    set_alphas(data, vertices);
                }
                if let Some(transform) = &state.lighting.transform {
                    context.base = transform.base::<P>(&data.meshlet.center);
                }
            }
            if let Some(shade) = vertex_shader {
                shade(&context, selection, vertices);
            }
            draw(&context, vertices, selection.ready(), rasterizer);
            if !selection.to_clip().is_empty() {
                self.draw_clipped::<LINKED>(&context, winding, buffers, rasterizer);
            }
        }
        Some(())
    }

    /// Whether the meshlet is all in the picture, with few pixels to a triangle, under a light that `kernel::toon` takes.
    fn is_dense_toon(&self, data: &MeshletData<'_, P>, Extent { area, unclipped, .. }: &Extent) -> bool {
        let inside = *unclipped
            && area.left > 0
            && area.top > 0
            && area.right < self.size[0]
            && area.bottom < self.size[1];
        inside
            && self.placement.to_clip.orthographic.is_none()
            && (self.state.lighting.has_model_axes() && self.state.lighting.shininess.is_none())
            && kernel::toon::toon_sun(&self.state.lighting).is_some()
            && kernel::toon::cosines_suffice(data, area.pixels())
    }

    /// Clips the selected faces that need it, and draws what is left with the `winding`.
    #[inline(never)]
    fn draw_clipped<const LINKED: u64>(
        &self,
        context: &MeshletContext<'_, P>,
        winding: i32,
        MeshletBuffers { vertices, selection, polygon }: &mut MeshletBuffers<P>,
        rasterizer: &mut Rasterizer<'_, P>,
    ) -> Option<()> {
        // A flat face is lit before it is clipped, so the resulting triangles skip the face shader.
        let shaded = MeshletContext { face_shader: None, ..*context };
        for &face in selection.to_clip() {
            polygon.clip_face(context.data, face, &self.placement.to_clip, &self.placement.viewport);
            context.shade_face(face, vertices.first_chunk_mut()?);
            for triangle in 0..polygon.triangles() {
                // The camera stands in the middle of a level, where each band has many faces to clip.
                let misses = linked!(LEVELS) && polygon.misses::<P>(triangle, &self.placement.viewport);
                if !misses && polygon.emit(triangle, face, winding, vertices) {
                    (self.program.draw)(&shaded, vertices.last_chunk_mut()?, &[CLIPPED], rasterizer);
                }
            }
        }
        Some(())
    }
}
