//! Checks how large a model will be before it is built, since a small file can describe a huge one.

use foldhash::HashSet;

use super::buffers::Buffers;
use super::document::{Document, Mode, Primitive};
use super::geometry::element_count;
use super::nodes::Placement;
use crate::import::{MAX_INSTANCED_TRIANGLES, MAX_INSTANCED_VERTICES, check_triangle_count};
use crate::{Error, Result};

/// No encoding stores more triangles or vertices than this in a byte of a real mesh. Any beyond that come
/// from accessors that overlap or have no data, and count as copies.
const MAX_STORED_PER_BYTE: usize = 8;

pub fn check(placements: &[Placement<'_>], buffers: &Buffers<'_>) -> Result<()> {
    let document = buffers.document;
    let most_stored = buffers.byte_count().saturating_mul(MAX_STORED_PER_BYTE);
    let mut triangles = Tally::new("triangles", MAX_INSTANCED_TRIANGLES, most_stored);
    let mut vertices = Tally::new("vertices", MAX_INSTANCED_VERTICES, most_stored);
    let mut seen = HashSet::default();
    for placement in placements {
        // Empty primitives and instance lists count as 1, which bounds the time that this loop takes.
        let instances = placement.instance_count(document)?.max(1);
        for primitive in &placement.mesh.item_of(&document.meshes, "mesh")?.primitives {
            let elements = element_count(primitive, document)?.max(1);
            let is_new = seen.insert((primitive.indices, primitive.attributes.get("POSITION")));
            triangles.add(elements, instances, is_new);
            vertices.add(vertex_count(primitive, elements, document), instances, is_new);
            check_triangle_count(triangles.total)?;
            triangles.check()?;
            vertices.check()?;
        }
    }
    Ok(())
}

/// At most how many vertices a primitive with this many triangles, lines or points gives the model.
fn vertex_count(primitive: &Primitive, elements: usize, document: &Document) -> usize {
    let positions = primitive.attributes.get("POSITION").and_then(|index| document.accessors.get(index.0));
    let has_faces = matches!(primitive.mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
    let corners = elements.saturating_mul(3);
    // Without normals, each face is flat and so has vertices of its own.
    let shares_vertices = !has_faces || primitive.attributes.contains_key("NORMAL");
    positions.filter(|_| shares_vertices).map_or(corners, |positions| positions.count.0.min(corners))
}

/// Counts triangles or vertices: all of them, and those that the file stores. The rest are copies.
struct Tally {
    name: &'static str,
    most_copies: usize,
    most_stored: usize,
    total: usize,
    stored: usize,
}

impl Tally {
    fn new(name: &'static str, most_copies: usize, most_stored: usize) -> Self {
        Self { name, most_copies, most_stored, total: 0, stored: 0 }
    }

    fn add(&mut self, count: usize, instances: usize, is_new: bool) {
        self.total = self.total.saturating_add(count.saturating_mul(instances));
        if is_new {
            self.stored = self.most_stored.min(self.stored.saturating_add(count));
        }
    }

    fn check(&self) -> Result<()> {
        let Self { name, most_copies, .. } = *self;
        if self.total - self.stored > most_copies {
            return Err(Error::new(format!(
                "too many {name} in copies of meshes: the limit is {most_copies}. \
                 Export the mesh once and place it in a scene file, whose objects share it"
            )));
        }
        Ok(())
    }
}
