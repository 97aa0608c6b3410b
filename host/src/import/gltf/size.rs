//! Checks how large a model will be before it is built, since a small file can describe a huge one.

use foldhash::HashSet;

use super::buffers::Buffers;
use super::geometry::element_count;
use super::nodes::Placement;
use crate::import::{MAX_INSTANCED_TRIANGLES, check_triangle_count};
use crate::{Error, Result};

/// No encoding stores a real mesh in less than a byte for this many triangles. Any beyond that come from
/// accessors that overlap or have no data, and count as copies.
const MAX_TRIANGLES_PER_BYTE: usize = 8;

pub fn check(placements: &[Placement<'_>], buffers: &Buffers<'_>) -> Result<()> {
    let document = buffers.document;
    let most_stored = buffers.byte_count().saturating_mul(MAX_TRIANGLES_PER_BYTE);
    let (mut total, mut stored, mut seen) = (0usize, 0usize, HashSet::default());
    for placement in placements {
        // Empty primitives and instance lists count as 1, which bounds the time that this loop takes.
        let instances = placement.instance_count(document)?.max(1);
        for primitive in &placement.mesh.item_of(&document.meshes, "mesh")?.primitives {
            let count = element_count(primitive, document)?.max(1);
            total = total.saturating_add(count.saturating_mul(instances));
            check_triangle_count(total)?;
            if seen.insert((primitive.indices, primitive.attributes.get("POSITION"))) {
                stored = most_stored.min(stored + count);
            }
            if total - stored > MAX_INSTANCED_TRIANGLES {
                return Err(Error::new(format!(
                    "too many triangles in copies of meshes: the limit is {MAX_INSTANCED_TRIANGLES}. \
                     Export the mesh once and place it in a scene file, whose objects share it"
                )));
            }
        }
    }
    Ok(())
}
