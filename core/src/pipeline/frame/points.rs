//! Short cuts for points of one pixel on a panel. `wireframe` draws all others.

use super::object::Placement;
use crate::Precision;
use crate::asset::live::{GROUP, Kind, LiveData, VertexSlot};
use crate::asset::{Face, MeshletData};
use crate::math::each;
use crate::pipeline::Extent;
use crate::pipeline::geometry::project::CLIP;
use crate::pipeline::geometry::rough::RoughProjection;
use crate::pipeline::geometry::rows::{RowPlane, RowPlanes};
use crate::pipeline::geometry::{Outcodes, Vertices};
use crate::pipeline::raster::point::Plotter;

/// Draws `faces` for as long as they are points, and returns the rest. Their vertices are projected, and each has one
/// of `colors`, or else is `plain`.
#[inline(never)]
pub(super) fn draw_projected<'a, P: Precision>(
    mut faces: &'a [Face],
    (vertices, outcodes): (&Vertices<P>, &Outcodes),
    (colors, plain): (&[[u8; 3]], &[u8; 3]),
    plotter: &mut Plotter<'_, P>,
) -> &'a [Face] {
    while let [face, rest @ ..] = faces
        && face.is_point()
    {
        faces = rest;
        let index = face.index(0);
        if outcodes[index] & CLIP == 0 {
            let [x, y] = P::coordinates(vertices[index].position);
            plotter.plot([x, y, vertices[index].depth], || levels(colors.get(index).unwrap_or(plain)));
        }
    }
    faces
}

/// Draws the points of a live or a streamed object one by one, straight from their offsets.
pub(super) struct Scatter<'a, P: Precision> {
    projection: RoughProjection,
    plotter: Plotter<'a, P>,
}

impl<'a, P: Precision> Scatter<'a, P> {
    /// `None` for an orthographic camera.
    #[inline(always)]
    pub fn new(placement: &Placement<'_, P>, plotter: Plotter<'a, P>) -> Option<Self> {
        let Placement { object, to_clip, viewport, .. } = placement;
        let center = &object.mesh.meshlets().first().filter(|_| to_clip.orthographic.is_none())?.center;
        Some(Self { projection: RoughProjection::new::<P>(to_clip, viewport, center), plotter })
    }

    /// Draws a whole cloud, whose groups have these `extents`. `None` if the object is no cloud.
    ///
    /// It needs no copy that is checked against the revision, as any offsets are safe to plot.
    #[inline(never)]
    pub fn draw_cloud(&mut self, placement: &Placement<'_, P>, extents: &[Extent]) -> Option<()> {
        let live = LiveData::of(&placement.object.mesh).filter(|live| live.kind == Kind::Points)?;
        let (band, center) = (placement.area, live.grid.on_mesh::<P>([0; 3]));
        let [top, bottom] =
            RowPlanes::new::<P>(&placement.to_clip, &placement.viewport, (&center, 1), 2).planes;
        let mut room = [None; GROUP];
        for (number, Extent { area, .. }) in
            extents.iter().enumerate().filter(|(_, extent)| extent.area.meets(&band))
        {
            let slots = live.points(number);
            let count = match (area.top < band.top, band.bottom < area.bottom) {
                (false, false) => select(slots, &[], &mut room),
                (true, false) => select(slots, &[top], &mut room),
                (false, true) => select(slots, &[bottom], &mut room),
                (true, true) => select(slots, &[top, bottom], &mut room),
            };
            self.draw_slots(room.get(..count)?);
        }
        Some(())
    }

    #[inline(never)]
    fn draw_slots(&mut self, slots: &[Option<&VertexSlot>]) {
        for slot in slots.iter().flatten() {
            if let Some(point) = self.projection.project::<P>(slot.steps()) {
                self.plotter.plot(point, || slot.color());
            }
        }
    }

    /// Draws a point at each of a batch's vertices.
    #[inline(never)]
    pub fn draw_batch(&mut self, data: &MeshletData<'_, P>, plain: &[u8; 3]) {
        for index in 0..data.offsets.len() {
            if let Some(point) = self.projection.project::<P>(data.offset(index)) {
                self.plotter.plot(point, || levels(data.colors.get(index).unwrap_or(plain)));
            }
        }
    }
}

/// Puts those `slots` that lie on the band's side of the `planes` in `room`, and counts them.
#[inline(never)]
fn select<'a, const PLANES: usize>(
    slots: &'a [VertexSlot],
    planes: &[RowPlane; PLANES],
    room: &mut [Option<&'a VertexSlot>; GROUP],
) -> usize {
    let mut count = 0;
    for slot in slots.iter().filter(|slot| planes.iter().all(|plane| plane.holds(slot.steps()))) {
        room[count % GROUP] = Some(slot);
        count += 1;
    }
    count
}

#[inline(always)]
fn levels(color: &[u8; 3]) -> [u32; 3] {
    each!(|c| color[c].into())
}
