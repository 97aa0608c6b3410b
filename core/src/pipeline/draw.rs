//! Draws one object into one band, meshlet by meshlet.

use core::mem::MaybeUninit;

use bytemuck::Zeroable;

use super::geometry::clip::Polygon;
use super::geometry::project::{ProjectAll, Screen};
use super::geometry::select::Selection;
use super::geometry::view::{Clipping, Pose};
use super::geometry::{AllCorners, CLIPPED, Corner, Corners};
use super::needs::dithers;
use super::program::{Program, projection};
use super::shade::Paint;
use super::shade::fused::samplers;
use super::shade::lighting::{Lamp, Parts, Surroundings};
use super::shade::vertices::{Patch, map_texture};
use super::target::{Rows, Target};
use super::{Extent, Plan, Rect, Styles};
use crate::Precision;
use crate::asset::{Face, MeshletData};
use crate::math::compact::{COMPACT, afresh};
use crate::math::each;
use crate::math::hint::{rolled, zero};
use crate::scene::{Filter, Object, ToneMap};
use crate::styles::linked;

/// What drawing a band writes to, besides colour and depth: about 4 KB in [`Fast`](crate::Fast).
/// Each core or thread that draws needs its own.
pub struct Workspace<P: Precision> {
    pub(super) geometry: Geometry<P>,
    pub(super) rows: Rows,
}

pub(super) struct Geometry<P: Precision> {
    pub meshlet: MeshletRoom<P>,
    pub object: ObjectRoom<P>,
}

/// Room for the large parts of a [`Pass`], which would double the stack.
pub(super) struct ObjectRoom<P: Precision> {
    pub clipping: MaybeUninit<Clipping>,
    screen: MaybeUninit<Screen>,
    lamps: P::PerLight<Lamp>,
    lighting: Parts,
}

/// Room for the meshlet that is being drawn.
pub(super) struct MeshletRoom<P: Precision> {
    pub corners: AllCorners<P>,
    selection: Selection,
    pub polygon: Polygon,
}

impl<P: Precision> Workspace<P> {
    /// All zeros, so as a `static` it takes no flash.
    pub const fn new() -> Self {
        const fn zero<T: Zeroable>() -> T {
            bytemuck::zeroed()
        }
        let meshlet = MeshletRoom { corners: [zero::<Corner<P>>(); _], selection: zero(), polygon: zero() };
        let object = ObjectRoom {
            clipping: MaybeUninit::zeroed(),
            screen: MaybeUninit::zeroed(),
            lamps: zero(),
            lighting: zero(),
        };
        Self { geometry: Geometry { meshlet, object }, rows: zero() }
    }
}

impl<P: Precision> Default for Workspace<P> {
    fn default() -> Self {
        Self::new()
    }
}

/// [`Selection::pick`].
type Pick<P> = fn(&mut Selection, &[Face], i32, &Screen, &Corners<P>);

/// One object, ready to draw into one band.
pub(super) struct Pass<'a, P: Precision> {
    clipping: &'a Clipping,
    screen: &'a Screen,
    project_all: ProjectAll<P>,
    pub paint: Paint<'a>,
    program: Program<P>,
}

/// Draws object number `index`, whose meshlets have `extents`. `None` if it draws nothing.
#[inline(never)]
pub(super) fn draw_object<P: Precision, const LINKED: u32>(
    plan: &Plan<'_, P>,
    index: usize,
    extents: &[Extent],
    geometry: &mut Geometry<P>,
    target: &mut Target<'_, P>,
) -> Option<()> {
    let object = plan.objects.get(index)?;
    if linked!(SHADERS)
        && let Some(shader) = object.material.active_shader()
    {
        return (shader.route()?.draw)(plan, index, extents, geometry, target);
    }
    let pass = Pass::of::<LINKED>(plan, index, &mut geometry.object, target);
    let pass = pass.as_ref()?;
    let arrays = object.mesh.arrays::<P>()?;
    for (data, extent) in arrays.shares().zip(extents) {
        if extent.area.meets(&target.area) {
            pass.draw_meshlet::<LINKED>(data, extent, &mut geometry.meshlet, target);
        }
    }
    Some(())
}

impl<'a, P: Precision> Pass<'a, P> {
    /// Its own function, so that its stack is free again for drawing.
    #[inline(never)]
    fn of<const LINKED: u32>(
        plan: &'a Plan<'_, P>,
        index: usize,
        room: &'a mut ObjectRoom<P>,
        target: &Target<'_, P>,
    ) -> Option<Self> {
        // The plan has already found this free of errors.
        let (object, pose) = (plan.objects.get(index)?, Pose::of(plan.objects, index, &plan.view));
        let (styles, program) = Program::of::<LINKED>(plan, object)?;
        let code = (styles, program, projection::<P, LINKED>(plan));
        Some(Self::new(plan, object, pose.as_ref().ok()?.as_ref()?, code, room, target))
    }

    #[inline(always)]
    pub fn new(
        plan: &'a Plan<'_, P>,
        object: &'a Object<'a>,
        pose: &Pose,
        (styles, program, project_all): (Styles, Program<P>, ProjectAll<P>),
        room: &'a mut ObjectRoom<P>,
        target: &Target<'_, P>,
    ) -> Self {
        let clipping = &*Clipping::new::<P>(&mut room.clipping, &plan.view, pose);
        let (material, around) =
            (&object.material, Surroundings { lights: plan.lights, totals: &plan.totals, view: &plan.view });
        let fused_texture = material.texture.as_ref().filter(|_| !styles.contains(Styles::STAGED));
        Self {
            screen: room.screen.write(Screen::new::<P>(
                &plan.view,
                &target.area,
                clipping,
                plan.nearest_exponent,
            )),
            project_all,
            clipping,
            paint: Paint {
                material,
                mesh: &object.mesh,
                camera: (plan.camera, [0; 3]),
                lighting: (program.prepare)(
                    &around,
                    material,
                    pose,
                    program.scale,
                    (room.lamps.as_mut(), &mut room.lighting),
                ),
                aces: plan.look.tonemap == ToneMap::Aces,
                // The first part is known at compile time where the styles leave no choice.
                dither: !styles.contains(Styles::WHITE | Styles::UNDITHERED)
                    && dithers(plan.look, plan.renderer.format),
                per_pixel: styles.contains(Styles::PER_PIXEL),
                uv_offset: fused_texture.map_or([0; 2], |texture| {
                    samplers::uv_offset(texture, material.filter == Filter::Bilinear)
                }),
            },
            program,
        }
    }

    #[inline(always)]
    pub fn draw_meshlet<const LINKED: u32>(
        &self,
        data: MeshletData<'_, P>,
        extent: &Extent,
        room: &mut MeshletRoom<P>,
        target: &mut Target<'_, P>,
    ) -> Option<()> {
        let mut patch = Patch {
            paint: &self.paint,
            data,
            base: each!(|_i| zero().into()),
            sign: 0,
            face: self.program.face,
        };
        let pick = self.project(&patch.data, extent, &target.area, room.corners.first_chunk_mut()?);
        for (side, sign) in rolled(2).map(|side| (side, 1 - 2 * side as i32)) {
            let pass = afresh(self);
            if !extent.sides[side] || linked!(TRANSLUCENT) && sign == target.skipped_side {
                continue;
            }
            let (corners, winding) =
                (room.corners.first_chunk_mut()?, if pass.clipping.clockwise { sign } else { -sign });
            pick(&mut room.selection, patch.data.faces(), winding, pass.screen, corners);
            if room.selection.is_empty() {
                continue;
            }
            // What both sides share waits for the first that shows.
            if core::mem::replace(&mut patch.sign, sign) == 0 {
                if pass.paint.material.texture.is_some() {
                    map_texture(&pass.paint, &patch.data, corners);
                }
                if linked!(FULL_LIGHTING) && pass.paint.lighting.needs_position {
                    patch.base = pass.paint.lighting.place.base::<P>(&patch.data.meshlet.center);
                }
            }
            if let Some(light) = pass.program.corners {
                light(&patch, &room.selection, corners);
            }
            (pass.program.draw)(&patch, corners, room.selection.ready(), target);
            if !room.selection.cut().is_empty() {
                pass.draw_cut::<LINKED>(&mut patch, winding, room, target);
            }
        }
        Some(())
    }

    /// Projects a meshlet's vertices, and returns the way to pick from its faces.
    #[cfg_attr(not(compact), inline(never))]
    fn project(
        &self,
        data: &MeshletData<'_, P>,
        extent: &Extent,
        area: &Rect,
        corners: &mut Corners<P>,
    ) -> Pick<P> {
        let (base, offsets) =
            (&self.clipping.transform.base::<P>(&data.meshlet.center), data.of(data.arrays.offsets));
        let shift = self.clipping.short_shift.filter(|&shift| self.screen.takes_short(shift));
        let unclipped = !P::FINE && !COMPACT && extent.unclipped && self.clipping.flat.is_none();
        if let Some(shift) = shift.filter(|_| unclipped) {
            self.screen.project_short::<P>(self.clipping, shift, base, offsets, corners);
        } else {
            // At the band's sides, codes pay for themselves.
            let inside = unclipped && area.left < extent.area.left && extent.area.right < area.right;
            (self.project_all)(self.screen, self.clipping, base, offsets, corners, inside);
            if !inside {
                return Selection::pick::<P, { Selection::ANYWHERE }>;
            }
        }
        match area.top < extent.area.top && extent.area.bottom < area.bottom {
            true => Selection::pick::<P, { Selection::WITHIN_ROWS }>,
            false => Selection::pick::<P, { Selection::PAST_ROWS }>,
        }
    }

    /// Clips the selected faces that need it, and draws what is left with the winding.
    #[inline(always)]
    fn draw_cut<const LINKED: u32>(
        &self,
        patch: &mut Patch<'_, P>,
        winding: i32,
        room: &mut MeshletRoom<P>,
        target: &mut Target<'_, P>,
    ) -> Option<()> {
        let MeshletRoom { corners, selection, polygon } = room;
        for &face in selection.cut() {
            polygon.cut_face(&patch.data, face, afresh(self).clipping, self.screen);
            if linked!(FLAT) {
                patch.light_face(face, corners.first_chunk_mut()?);
            }
            // Its pieces are lit already.
            let light = patch.face.take();
            for triangle in 0..polygon.triangles() {
                let emit =
                    if linked!(PER_PIXEL) { Polygon::emit::<P, true> } else { Polygon::emit::<P, false> };
                if emit(polygon, triangle, face, winding, corners) {
                    (self.program.draw)(patch, corners.last_chunk_mut()?, &[CLIPPED], target);
                }
            }
            patch.face = light;
        }
        Some(())
    }
}
