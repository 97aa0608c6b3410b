//! Vertices that the program rewrites between frames.

use crate::Precision;
use crate::asset::live::{Batch, Kind, LiveData, PackedVertex, Primitive, VertexSlot};
use crate::asset::{Face, Mesh, Meshlet, MeshletData};
use crate::pipeline::geometry::rows::RowPlanes;
use crate::pipeline::{Extent, Rect};
use crate::precision::Stored;

/// Copies the meshlets of one revision of a live mesh to the stack.
pub(crate) struct LiveReader<'a, P: Precision> {
    live: LiveData<'a>,
    revision: u32,
    /// A cloud's points beyond these are left out.
    pub planes: RowPlanes,
    batch: Batch<P>,
}

impl<'a, P: Precision> LiveReader<'a, P> {
    #[inline(always)]
    pub fn new(live: LiveData<'a>, revision: u32) -> Self {
        Self { live, revision, planes: RowPlanes::NONE, batch: Batch::new() }
    }

    /// Calls `draw` with the vertices of each meshlet whose extent meets `area`.
    #[inline(never)]
    pub fn read_all(
        &mut self,
        extents: &[Extent],
        area: &Rect,
        draw: &mut dyn FnMut(&MeshletData<'_, P>, &Extent),
    ) {
        let mut faces = self.live.mesh.arrays::<P>().map_or(&[][..], |arrays| arrays.faces);
        for (number, (meshlet, extent)) in self.live.mesh.meshlets().iter().zip(extents).enumerate() {
            let own = faces.split_off(..meshlet.triangles()).unwrap_or_default();
            if extent.area.meets(area) {
                self.read(number, (meshlet, own), &mut |data| draw(data, extent));
            }
        }
    }

    /// Calls `read` with the vertices of meshlet number `number`, unless the mesh has changed. A cloud's come in parts.
    #[inline(never)]
    pub fn read(
        &mut self,
        number: usize,
        (meshlet, faces): (&Meshlet, &[Face]),
        read: &mut dyn FnMut(&MeshletData<'_, P>),
    ) {
        if self.live.kind == Kind::Points {
            return self.read_points(number, meshlet, read);
        }
        let count = meshlet.vertices();
        self.copy(number, count);
        let data = &self.batch.data(&self.live.mesh, meshlet, count, faces);
        match self.live.uvs {
            _ if !self.live.is_still(self.revision) => {}
            [] => read(data),
            _ => self.add_uvs(number, data, read),
        }
    }

    /// In two loops, as each then fits a small CPU's registers.
    #[inline(always)]
    fn copy(&mut self, number: usize, count: usize) {
        let (live, Batch { offsets, normals, colors }) = (&self.live, &mut self.batch);
        let numbers = live.numbers.get(number).and_then(|all| all.get(..count)).unwrap_or_default();
        gather_offsets::<P>(numbers, live, offsets);
        if live.mesh.has_normals() || live.mesh.has_colors() {
            gather_shading::<P>(numbers, live.vertices, normals, colors);
        }
    }

    /// A function of its own, so that a mesh without texture coordinates spares their stack.
    #[inline(never)]
    fn add_uvs(&self, number: usize, data: &MeshletData<'_, P>, read: &mut dyn FnMut(&MeshletData<'_, P>)) {
        let mut uvs = [[P::Uv::default(); 2]; Mesh::MESHLET_VERTICES];
        let numbers = self.live.numbers.get(number).and_then(|all| all.get(..data.offsets.len()));
        for (&number, uv) in numbers.unwrap_or_default().iter().zip(&mut uvs) {
            *uv = self
                .live
                .uvs
                .get(usize::from(number))
                .unwrap_or(&[0; 2])
                .map(|part| Stored::wrapped(part.into()));
        }
        read(&MeshletData { uvs: uvs.get(..data.offsets.len()).unwrap_or_default(), ..*data });
    }

    #[inline(never)]
    fn read_points(&mut self, number: usize, meshlet: &Meshlet, read: &mut dyn FnMut(&MeshletData<'_, P>)) {
        let mut slots = self.live.points(number).iter();
        while slots.len() > 0 {
            let mut count = 0;
            for slot in &mut slots {
                let steps = slot.steps();
                if !self.planes.miss(steps) {
                    let (place, PackedVertex { color, .. }) = (count % Mesh::MESHLET_VERTICES, slot.get());
                    (self.batch.offsets[place], self.batch.colors[place]) =
                        (self.live.grid.offset::<P>(steps), color);
                    count += 1;
                    if count == Mesh::MESHLET_VERTICES {
                        break;
                    }
                }
            }
            if count > 0 && self.live.is_still(self.revision) {
                read(&self.batch.data(&self.live.mesh, meshlet, count, Primitive::Point.faces(count)));
            }
        }
    }
}

/// Sets `offsets` from the vertices that have these `numbers`.
#[inline(never)]
fn gather_offsets<P: Precision>(numbers: &[u16], live: &LiveData<'_>, offsets: &mut [[P::Offset; 3]]) {
    for (&number, offset) in numbers.iter().zip(offsets) {
        let Some(slot) = live.vertices.get(usize::from(number)) else { return };
        *offset = live.grid.offset::<P>(slot.steps());
    }
}

/// The same for normals and colours.
#[inline(never)]
fn gather_shading<P: Precision>(
    numbers: &[u16],
    vertices: &[VertexSlot],
    normals: &mut [[P::Normal; 3]; Mesh::MESHLET_VERTICES],
    colors: &mut [[u8; 3]; Mesh::MESHLET_VERTICES],
) {
    for (&number, (normal, color)) in numbers.iter().zip(normals.iter_mut().zip(colors)) {
        let Some(slot) = vertices.get(usize::from(number)) else { return };
        let (own_normal, own_color) = slot.shading();
        (*normal, *color) = (Batch::<P>::normal(own_normal), own_color);
    }
}
