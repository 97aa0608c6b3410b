//! Reads a file that lays out many copies of its meshes as a level: each mesh once, with the places of its copies.

use std::collections::BTreeMap;
use std::sync::Arc;

use fixel::asset::level::MAX_PIECES;
use glam::{DAffine3, DMat4};

use super::accessor::Accessors;
use super::document::{Node, Whole};
use super::flatten::Flattener;
use super::geometry::element_count;
use super::nodes::Placement;
use super::size;
use crate::import::soup::Soup;
use crate::import::{MAX_COORDINATE, check_triangle_count};
use crate::{Error, Result};

/// The places of each mesh, by its number.
pub type Pieces = BTreeMap<usize, Vec<DAffine3>>;

/// `None` if the copies add fewer than `least_copied` triangles, or if they can move or differ.
pub fn find(
    placements: &[Placement<'_>],
    accessors: &Accessors<'_>,
    least_copied: usize,
) -> Result<Option<Pieces>> {
    let document = accessors.buffers.document;
    let differs = |Placement { node, .. }: &Placement<'_>| {
        node.skin.is_some()
            || node.weights.is_some()
            || node.extensions.instancing.attributes.contains_key("_COLOR_0")
    };
    if !document.animations.is_empty() || placements.iter().any(differs) {
        return Ok(None);
    }
    let (mut sizes, mut total, mut count) = (BTreeMap::new(), 0usize, 0usize);
    for placement in placements {
        if let std::collections::btree_map::Entry::Vacant(entry) = sizes.entry(placement.mesh.0) {
            let primitives = &placement.mesh.item_of(&document.meshes, "mesh")?.primitives;
            let counts = primitives.iter().map(|primitive| element_count(primitive, document));
            entry.insert(
                counts.collect::<Result<Vec<_>>>()?.into_iter().fold(0, usize::saturating_add).max(1),
            );
        }
        let instances = placement.instance_count(document)?;
        total = total.saturating_add(sizes[&placement.mesh.0].saturating_mul(instances));
        count = count.saturating_add(instances);
    }
    if total.saturating_sub(sizes.values().copied().fold(0, usize::saturating_add)) < least_copied {
        return Ok(None);
    }
    check_triangle_count(total)?;
    if count > MAX_PIECES as usize {
        return Err(Error::new(format!("too many copies of meshes: the limit is {MAX_PIECES}")));
    }
    let mut pieces = Pieces::new();
    for placement in placements {
        for to_world in placement.instances(accessors)?.map(|instance| instance.to_world) {
            let is_plain = to_world.to_cols_array().iter().all(|entry| entry.abs() <= MAX_COORDINATE);
            if !is_plain || !to_world.determinant().is_normal() {
                // A mesh that is squashed flat can still show. Writing it out also reports any bad number.
                return Ok(None);
            }
            pieces.entry(placement.mesh.0).or_default().push(DAffine3::from_mat4(to_world));
        }
    }
    Ok(Some(pieces))
}

/// A soup whose own `pieces` are the meshes.
pub fn read(pieces: Pieces, accessors: &Accessors<'_>, mut flattener: Flattener<'_>) -> Result<Soup> {
    let node = &Node::default();
    let at_origin =
        |&mesh: &usize| Placement { number: 0, node, mesh: Whole(mesh), to_world: DMat4::IDENTITY };
    let meshes = Vec::from_iter(pieces.keys().map(at_origin));
    size::check(&meshes, accessors.buffers)?;
    let piece =
        |(mesh, places): (&Placement<'_>, Vec<DAffine3>)| Ok((flattener.alone(mesh)?, Arc::from(places)));
    Ok(Soup {
        pieces: meshes.iter().zip(pieces.into_values()).map(piece).collect::<Result<_>>()?,
        ..Soup::default()
    })
}
