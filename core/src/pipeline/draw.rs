//! Draws one object into one band, meshlet by meshlet.

use core::slice;

use super::geometry::clip::Polygon;
use super::geometry::project::{Screen, Selection, select, winds};
use super::geometry::view::{Clipping, Pose};
use super::geometry::{Corners, Face};
use super::shade::Paint;
use super::shade::fused::samplers;
use super::shade::lighting::{Lamp, Surroundings};
use super::shade::vertices::{Patch, map_texture};
use super::styles::{Program, dithers};
use super::target::Target;
use super::{Extent, Plan, Styles};
use crate::Precision;
use crate::asset::Mesh;
use crate::math::each;
use crate::scene::{Filter, Object, ToneMap};

/// What drawing a band writes to, besides colour and depth: about 4 KB. Each core or thread that
/// draws needs its own.
pub struct Workspace<P: Precision> {
    corners: Corners,
    selection: Selection,
    polygon: Polygon,
    lamps: P::PerLight<Lamp>,
}

impl<P: Precision> Workspace<P> {
    /// All zeros, so as a `static` it takes no flash.
    pub const fn new() -> Self {
        Self {
            corners: Corners::new(),
            selection: [[0; 3]; Mesh::MESHLET_TRIANGLES],
            polygon: Polygon::new(),
            lamps: bytemuck::zeroed(),
        }
    }
}

impl<P: Precision> Default for Workspace<P> {
    fn default() -> Self {
        Self::new()
    }
}

/// One object, ready to draw into one band.
struct Pass<'a, P: Precision> {
    clipping: Clipping,
    screen: Screen,
    paint: Paint<'a>,
    program: Program<P>,
}

/// Draws object number `index`, whose meshlets have `extents`. `None` if it draws nothing.
#[inline(never)]
pub(super) fn draw_object<P: Precision>(
    plan: &Plan<'_, P>,
    index: usize,
    extents: &[Extent],
    workspace: &mut Workspace<P>,
    target: &mut Target<'_, P>,
) -> Option<()> {
    let Workspace { corners, selection, polygon, lamps } = workspace;
    let object = plan.objects.get(index)?;
    let pass = Pass::new(plan, index, object, lamps.as_mut(), target)?;
    let arrays = object.mesh.arrays::<P>();
    for (meshlet, extent) in arrays.meshlets.iter().zip(extents) {
        if !extent.area.meets(&target.area) {
            continue;
        }
        let (data, lighting) = (arrays.of(meshlet), &pass.paint.lighting);
        let inside = extent.whole && target.area.holds(&extent.area);
        let base = pass.clipping.transform.base::<P>(&meshlet.center);
        if inside {
            pass.screen.project_all::<P, true>(&pass.clipping, &base, &data, corners);
        } else {
            pass.screen.project_all::<P, false>(&pass.clipping, &base, &data, corners);
        }
        let mut mapped = object.material.texture.is_none();
        for back in [false, true] {
            if !extent.sides[usize::from(back)] {
                continue;
            }
            let clockwise = pass.clipping.clockwise != back;
            let select = if inside { select::<P, true> } else { select::<P, false> };
            let (ready, cut) = select(data.triangles, clockwise, corners, selection);
            if ready.is_empty() && cut.is_empty() {
                continue;
            }
            if !core::mem::replace(&mut mapped, true) {
                map_texture(&pass.paint, meshlet, &data, corners);
            }
            let lit_base =
                if lighting.needs_position { lighting.place.base::<P>(&meshlet.center) } else { [0; 3] };
            let patch = Patch { data: &data, base: lit_base, back };
            pass.draw_ready(&patch, ready, corners, target);
            for &face in cut {
                pass.draw_cut(&patch, &base, face, polygon, corners, target);
            }
        }
    }
    Some(())
}

impl<'a, P: Precision> Pass<'a, P> {
    #[inline(never)]
    fn new(
        plan: &Plan<'_, P>,
        index: usize,
        object: &'a Object<'a>,
        lamps: &'a mut [Lamp],
        target: &Target<'_, P>,
    ) -> Option<Self> {
        // The plan has already found these free of errors.
        let pose = Pose::of(plan.objects, index, &plan.view).ok()??;
        let styles = Styles::of_object::<P>(object, &plan.totals, plan.look, plan.renderer.format);
        let program = (plan.renderer.link)(styles)?;
        let clipping = Clipping::new::<P>(&plan.view, &pose);
        let (material, around) =
            (&object.material, Surroundings { lights: plan.lights, totals: &plan.totals, view: &plan.view });
        let fused_texture = material.texture.as_ref().filter(|_| !styles.contains(Styles::STAGED));
        Some(Self {
            screen: Screen::new::<P>(&plan.view, &target.area, &clipping, plan.nearest_exponent),
            clipping,
            paint: Paint {
                material,
                mesh: &object.mesh,
                lighting: (program.prepare)(&around, material, &pose, program.scale, lamps),
                aces: plan.look.tonemap == ToneMap::Aces,
                dither: dithers(plan.look, plan.renderer.format),
                per_pixel: styles.contains(Styles::PER_PIXEL),
                uv_offset: fused_texture.map_or([0; 2], |texture| {
                    samplers::uv_offset(texture, material.filter == Filter::Bilinear)
                }),
            },
            program,
        })
    }

    /// Lights the wanted corners, and draws the faces that need no clipping.
    #[inline(always)]
    fn draw_ready(
        &self,
        patch: &Patch<'_, P>,
        faces: &[Face],
        corners: &mut Corners,
        target: &mut Target<'_, P>,
    ) {
        if let Some(light) = self.program.corners {
            light(&self.paint, patch, corners);
        }
        let Some(light) = self.program.face else {
            return (self.program.draw)(&self.paint, corners, faces, target);
        };
        for face in faces {
            light(&self.paint, patch, *face, corners);
            (self.program.draw)(&self.paint, corners, slice::from_ref(face), target);
        }
    }

    /// Clips a face, and draws what is left. `base` is the meshlet's centre in clip space.
    #[inline(always)]
    fn draw_cut(
        &self,
        patch: &Patch<'_, P>,
        base: &[i64; 3],
        face: Face,
        polygon: &mut Polygon,
        corners: &mut Corners,
        target: &mut Target<'_, P>,
    ) {
        let mut points = [[0; 3]; 3];
        for (point, index) in points.iter_mut().zip(face) {
            *point = self.clipping.transform.apply::<P>(base, patch.data.offset(index.into()));
            super::raster::keep_rolled();
        }
        polygon.cut::<P>(&points, &self.clipping, &self.screen);
        if let Some(light) = self.program.face {
            light(&self.paint, patch, face, corners);
        }
        for triangle in 0..polygon.triangles() {
            polygon.emit(triangle, face, corners);
            if winds::<P>(each(|i| corners.at(Corners::CLIPPED[i])), self.clipping.clockwise != patch.back) {
                (self.program.draw)(&self.paint, corners, &[Corners::CLIPPED], target);
            }
        }
    }
}
