//! Shadows on the ground plane.
//!
//! Each caster's triangles are flattened onto the ground along the sun's rays, and fill a mask. Where the ground
//! shows under it, pixels are then darkened, or drawn again without the sun.
//!
//! A caster has a second set of extents, for its shadow. Those of all casters come after all the others.

use super::memory::{MeshletBuffers, ObjectBuffers};
use super::object::Placement;
use super::{Plan, compose};
use crate::asset::{Face, Mesh, MeshletData};
use crate::math::scaled::shift;
use crate::math::wide::mul_wide;
use crate::math::{Ints, Vec3, each, fraction};
use crate::pipeline::geometry::cull::Culler;
use crate::pipeline::geometry::ground::Ground;
use crate::pipeline::geometry::select::winds;
use crate::pipeline::geometry::transform::Transform;
use crate::pipeline::geometry::{CLIPPED, Vertices, orthographic};
use crate::pipeline::post::mask::{Mask, MaskWords};
use crate::pipeline::post::shadow::{Stencil, lock, round_down};
use crate::pipeline::raster::{RasterBuffers, Rasterizer, Triangle};
use crate::pipeline::shade::lighting::GroundLight;
use crate::pipeline::{Extent, Rect};
use crate::pixel::Color;
use crate::scene::{Light, Object, Shadow, ToneMap, Wireframe};
use crate::styles::linked;
use crate::{Fast, Fine, Precision};

/// Stands in for the sun, in its shadow.
const DARK: Light = Light::Directional { direction: Vec3::ZERO, color: Color::BLACK };

/// What becomes of the pixels in shadow.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shade {
    /// No shadow shows.
    None,
    /// They keep this share of their colour, out of 256. It is quick, and right if colour is proportional to light.
    Dim([u8; 3]),
    /// They are drawn again without the sun.
    Relight,
    /// The plan is the one that draws them again. Unlit surfaces keep this share.
    Inside([u8; 3]),
}

/// Each caster's index, and the number of extents that its shadow has.
fn casters<'a>(objects: &'a [Object<'_>]) -> impl Iterator<Item = (usize, usize)> + use<'a> {
    objects.iter().map(Object::shadow_extents).enumerate().filter(|&(_, count)| count > 0)
}

/// Where the shadows' extents start, among `len` in all.
fn first_extent(objects: &[Object<'_>], len: usize) -> usize {
    casters(objects).fold(len, |first, (_, count)| first.saturating_sub(count))
}

impl<'a, P: Precision> Plan<'a, P> {
    /// `None` if no shadow can show on it.
    fn ground(&self) -> Option<Ground> {
        let travel = self.lights.iter().find_map(|light| match light {
            Light::Directional { direction, .. } => Some(direction),
            _ => None,
        });
        Ground::new(&self.view, self.look.ground, travel?)
    }

    /// Each caster's index, its shadow's extent, and those of its meshlets' shadows.
    pub(super) fn shadows(&self) -> impl Iterator<Item = (usize, &'a Extent, &'a [Extent])> + use<'a, P> {
        let first = first_extent(self.objects, self.extents.len());
        let mut extents = self.extents.get(first..).filter(|_| self.shade != Shade::None).unwrap_or_default();
        casters(self.objects).map_while(move |(index, count)| {
            let (own, meshlets) = extents.split_off(..count)?.split_first()?;
            Some((index, own, meshlets))
        })
    }

    /// The shadow of object number `index` in `area`, and the transform that gives its vertices' heights.
    #[inline(never)]
    fn flattened<const LINKED: u64>(
        &self,
        ground: &Ground,
        index: usize,
        area: Rect,
    ) -> Option<(Placement<'a, P>, Transform)> {
        let mut placement = Placement::new::<LINKED>(self, index, area)?;
        let heights = ground.heights::<P>(&placement.pose);
        ground.flatten(&mut placement.pose);
        placement.follow_pose(self);
        if self.view.orthographic.is_none() {
            // Nothing shows nearer than this, and the ground's depth would wrap there.
            let by = (self.nearest_exponent - placement.to_clip.transform.exponent).min(30);
            placement.to_clip.near = placement.to_clip.near.max(shift(1, by)).min(placement.to_clip.far);
        }
        Some((placement, heights))
    }

    /// Dimming is right if it is right for every surface that may be ground. Casters seldom are, unless all objects cast.
    #[inline(never)]
    fn choose_shade(&self) -> Shade {
        let solids = || {
            let has_faces = |object: &&Object<'_>| !object.mesh.is_empty();
            self.objects
                .iter()
                .filter(has_faces)
                .map(|object| &object.material)
                .filter(|it| it.has_opaque_faces())
        };
        if self.objects.iter().any(|object| object.material.wireframe == Wireframe::Visible) {
            // Its faces have depth but show the background, which no shadow darkens.
            return Shade::Relight;
        }
        let all_cast = solids().all(|material| material.shadow != Shadow::None);
        let mut shared = None;
        for material in solids().filter(|material| all_cast || material.shadow == Shadow::None) {
            let toon = material.shading.has_steps().then_some(material.toon);
            let (first, light) = *shared.get_or_insert_with(|| (toon, GroundLight::new(self.lights, toon)));
            if self.look.tonemap != ToneMap::None
                || self.totals.any_point
                || toon != first
                || !light.scales(material)
            {
                return Shade::Relight;
            }
        }
        shared.map_or(Shade::Relight, |(_, light)| Shade::Dim(light.share()))
    }
}

/// Finds where each shadow can fall. All else in the plan is settled.
#[inline(never)]
pub(super) fn cull<P: Precision, const LINKED: u64>(
    plan: &mut Plan<'_, P>,
    extents: &mut [Extent],
) -> Option<()> {
    let ground = plan.ground().filter(|_| !plan.bounds.is_empty())?;
    let mut rest =
        extents.get_mut(first_extent(plan.objects, extents.len())..).filter(|rest| !rest.is_empty())?;
    for (index, count) in casters(plan.objects) {
        let (own, meshlets) = rest.split_off_mut(..count)?.split_first_mut()?;
        *own = Extent::EMPTY;
        let Some((placement, _)) = &plan.flattened::<LINKED>(&ground, index, plan.bounds) else { continue };
        let mut to_clip = placement.to_clip;
        if linked!(ORTHOGRAPHIC) {
            orthographic::fix_w(&mut to_clip);
        }
        let mut culler = Culler::new(&plan.view, plan.size, &placement.pose, &to_clip, true);
        if plan.look.antialias {
            culler.margin += 1 << P::SUBPIXEL_BITS;
        }
        placement.cull_meshlets::<LINKED>(&mut culler, meshlets);
        if !culler.area.is_empty() {
            own.area = culler.area;
        }
    }
    plan.shade = plan.choose_shade();
    Some(())
}

/// Shades a band whose opaque surfaces are drawn.
#[inline(never)]
pub(super) fn draw<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    buffers: &mut ObjectBuffers<P>,
    rasterizer: &mut Rasterizer<'_, P>,
) -> Option<()> {
    let Some(stencil) = mark::<P, LINKED>(plan, &mut buffers.meshlet, rasterizer) else {
        if linked!(any FOG | TRANSLUCENT | SPRITES | OUTLINE) && plan.shade == Shade::Relight {
            round_down::<P>(rasterizer.target.depth);
        }
        return None;
    };
    lock::<P>(rasterizer.target.depth);
    if const { P::FINE } {
        relight::<P, LINKED, { Fine::MAX_LIGHTS }>(plan, buffers, rasterizer);
    } else {
        relight::<P, LINKED, { Fast::MAX_LIGHTS }>(plan, buffers, rasterizer);
    }
    stencil.unlock(&mut rasterizer.target);
    Some(())
}

/// Dims the ground in shadow, or marks it to be drawn again. `None` if nothing is marked.
#[inline(never)]
fn mark<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    buffers: &mut MeshletBuffers<P>,
    rasterizer: &mut Rasterizer<'_, P>,
) -> Option<Stencil> {
    let area = rasterizer.target.area;
    // Depth has been cleared within the plan's bounds.
    let part = plan.bounds.intersection(&area);
    let mut rest =
        plan.shadows().fold(Rect::EMPTY, |all, (_, own, _)| all.union(&own.area.intersection(&part)));
    let ground = (!rest.is_empty()).then(|| plan.ground())??;
    let stencil = Stencil::new::<P>(ground.depth::<P>(&plan.view, plan.nearest_exponent)?, &area);
    let columns = i32::from(rest.left - area.left)..i32::from(rest.right - area.left);
    let (mut words, mut any): (MaskWords, _) = ([0; _], false);
    // One mask holds the shadows of most bands.
    while !rest.is_empty() {
        let mask = &mut Mask::new(&mut words, columns.clone(), rest.height());
        let strip = Rect { top: rest.top, bottom: rest.top + mask.height().max(1), ..area };
        for (index, _, extents) in plan.shadows().filter(|(_, own, _)| own.area.meets(&strip)) {
            let Some((placement, heights)) = &plan.flattened::<LINKED>(&ground, index, strip) else {
                continue;
            };
            let mut caster = Caster { placement, heights, mask, raster: rasterizer.buffers };
            placement.for_each_meshlet::<LINKED>(extents, |data, extent| {
                caster.mark_meshlet(data, extent, buffers);
            });
        }
        let top = (strip.top - area.top).into();
        match plan.shade {
            Shade::Dim(share) => stencil.dim(mask, top, share, &mut rasterizer.target),
            _ => any |= stencil.mark(mask, top, &mut rasterizer.target),
        }
        rest.top = strip.bottom;
    }
    any.then_some(stencil)
}

/// Draws the opaque surfaces again without the sun. They get half of their depth, and so show only at the marks.
#[inline(never)]
fn relight<P: Precision, const LINKED: u64, const LIGHTS: usize>(
    plan: &Plan<'_, P>,
    buffers: &mut ObjectBuffers<P>,
    rasterizer: &mut Rasterizer<'_, P>,
) {
    // The plan's totals hold the ambient lights. They stay as they are, and so does each object's program.
    let (mut lights, mut count, mut is_sun) = ([DARK; LIGHTS], 0, true);
    let sources = plan.lights.iter().filter(|light| !matches!(light, Light::Ambient { .. }));
    for (place, light) in lights.iter_mut().zip(sources) {
        if !(matches!(light, Light::Directional { .. }) && core::mem::take(&mut is_sun)) {
            *place = *light;
        }
        count += 1;
    }
    let shade = Shade::Inside(GroundLight::new(plan.lights, None).share());
    let mut shaded = Plan { lights: lights.get(..count).unwrap_or_default(), shade, ..*plan };
    shaded.nearest_exponent -= 1;
    if let Some(parallel) = &mut shaded.view.orthographic {
        parallel.is_halved = true;
    }
    compose::draw_opaque::<P, LINKED>(&shaded, buffers, rasterizer);
}

/// One object's shadow, ready to add to a mask.
struct Caster<'a, 'm, P: Precision> {
    placement: &'a Placement<'a, P>,
    heights: &'a Transform,
    mask: &'a mut Mask<'m>,
    raster: &'a mut RasterBuffers,
}

impl<P: Precision> Caster<'_, '_, P> {
    #[inline(never)]
    fn mark_meshlet(
        &mut self,
        data: &MeshletData<'_, P>,
        extent: &Extent,
        buffers: &mut MeshletBuffers<P>,
    ) -> Option<()> {
        let (placement, base) = (self.placement, self.heights.base::<P>(&data.meshlet.center)[1]);
        let row = self.heights.rows[1];
        let height = |index: usize| P::transform(base, row, data.offset(index));
        let radius = data.meshlet.radius::<P>();
        let lowest = (0..3).fold(base, |sum, axis| {
            sum.saturating_sub(mul_wide(row[axis].abs(), data.meshlet.half_length(axis, radius)))
        });
        // The vertices that are not above the ground, as in `Face::mask`. Most meshlets have none.
        let in_doubt = if lowest >> P::MATRIX_BITS > 0 { 0 } else { data.offsets.len() };
        let sunken = (0..in_doubt.min(Mesh::MESHLET_VERTICES))
            .fold(0, |mask, index| mask | u32::from(height(index) <= 0) << 31 >> index);
        let vertices = buffers.vertices.first_chunk_mut()?;
        let overlap = placement.project(data, extent, vertices, &mut buffers.selection.outcodes);
        // The faces towards the light cover all of a closed mesh's shadow.
        let sides = if placement.object.material.shadow == Shadow::Closed { 1 } else { 2 };
        for sign in [1, -1].into_iter().take(sides) {
            let winding = if placement.to_clip.clockwise { sign } else { -sign };
            let (vertices, selection) = (buffers.vertices.first_chunk()?, &mut buffers.selection);
            selection.pick(data.faces, winding, overlap, &placement.viewport, vertices);
            for &face in selection.ready().iter().filter(|face| face.mask() & sunken == 0) {
                self.mark_face(vertices, face);
            }
            let (ready, to_clip) = (selection.ready().len(), selection.to_clip().len());
            for number in (if sunken == 0 { ready } else { 0 })..ready + to_clip {
                let selection = &buffers.selection;
                let face =
                    *selection.ready().get(number).or_else(|| selection.to_clip().get(number - ready))?;
                if face.mask() & !sunken != 0 && (number >= ready || face.mask() & sunken != 0) {
                    self.mark_cut(data, face, face.indices().map(height), (winding, number < ready), buffers);
                }
            }
        }
        Some(())
    }

    #[inline(never)]
    fn mark_face(&mut self, vertices: &Vertices<P>, face: Face) {
        self.mask.cover(&Triangle::new(vertices, face), self.raster);
    }

    /// Marks the shadow of a face that needs clipping, or that reaches below the ground.
    #[inline(never)]
    fn mark_cut(
        &mut self,
        data: &MeshletData<'_, P>,
        face: Face,
        heights: Ints,
        (winding, is_unclipped): (i32, bool),
        MeshletBuffers { vertices, polygon, .. }: &mut MeshletBuffers<P>,
    ) -> Option<()> {
        let Placement { to_clip, viewport, .. } = self.placement;
        let base = to_clip.transform.base::<P>(&data.meshlet.center);
        let corners = face.indices().map(|index| to_clip.transform.apply::<P>(&base, data.offset(index)));
        let above = part_above(&corners, &heights);
        let (first, rest) = above.split_first()?;
        for pair in rest.array_windows::<2>() {
            let corners = [*first, pair[0], pair[1]];
            if is_unclipped {
                let made = vertices.last_chunk_mut::<3>()?;
                for (vertex, corner) in made.iter_mut().zip(&corners) {
                    vertex.position = viewport.position_of::<P>(to_clip, corner);
                }
                if winds::<P>(made.each_ref(), winding) {
                    self.mark_face(vertices.last_chunk()?, CLIPPED);
                }
                continue;
            }
            polygon.clip_triangle::<P>(corners, to_clip, viewport);
            for triangle in 0..polygon.triangles() {
                if polygon.emit(triangle, face, winding, vertices) {
                    self.mark_face(vertices.last_chunk()?, CLIPPED);
                }
            }
        }
        Some(())
    }
}

/// The part of a triangle whose height is above 0.
fn part_above(corners: &[Ints; 3], heights: &Ints) -> heapless::Vec<Ints, 4> {
    let mut kept = heapless::Vec::new();
    for (one, other) in [(2, 0), (0, 1), (1, 2)] {
        if (heights[one] > 0) != (heights[other] > 0) {
            // Always from the upper end, so that both triangles on an edge get the same point.
            let (from, to) = if heights[one] > 0 { (one, other) } else { (other, one) };
            let share = (fraction(heights[from] as u32, heights[from].abs_diff(heights[to]) + 1) >> 2) as i32;
            let step = |i: usize| (mul_wide(corners[to][i] - corners[from][i], share) >> 30) as i32;
            _ = kept.push(each!(|i| corners[from][i] + step(i)));
        }
        if heights[other] > 0 {
            _ = kept.push(corners[other]);
        }
    }
    kept
}
