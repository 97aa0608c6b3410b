//! glTF 2.0 and GLB: the meshes of the default scene, in the pose that the file gives its nodes, and the rig that moves them.

mod accessor;
mod animation;
mod buffers;
mod container;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod flatten;
mod geometry;
mod material;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod pieces;
mod pose;
mod rig;
mod size;
mod texture;

use std::cell::OnceCell;
use std::path::Path;

use glam::DMat4;

use self::accessor::Accessors;
use self::buffers::Buffers;
use self::document::{Document, Node, Whole};
use self::flatten::Flattener;
use self::nodes::{Hierarchy, Placement};
use self::texture::Textures;
use super::Importer;
use super::dropped::Dropped;
use super::soup::Soup;
use crate::Result;

/// Errors in the glTF file itself leave it to the caller to name the file. It is read as a level if copies of meshes add
/// `least_copied` triangles.
pub(super) fn read(
    importer: &mut Importer,
    path: &Path,
    least_copied: Option<usize>,
    dropped: &mut Dropped,
) -> Result<Soup> {
    let file = importer.read_text(path)?;
    let (document, binary) = container::parse(&file)?;
    extensions::check(&document, dropped)?;
    name_unused_content(&document, dropped);
    let buffers = Buffers::load(importer, path, &document, binary)?;
    let accessors = Accessors::new(&buffers);

    let hierarchy = Hierarchy::walk(&document)?;
    let (mut placements, plain_node) = (hierarchy.placements(), Node::default());
    if document.nodes.iter().all(|node| node.mesh.is_none()) {
        // The file is a library of meshes.
        let at_origin =
            |mesh| Placement { number: 0, node: &plain_node, mesh: Whole(mesh), to_world: DMat4::IDENTITY };
        placements.extend((0..document.meshes.len()).map(at_origin));
    }
    let pieces = least_copied.map_or(Ok(None), |least| pieces::find(&placements, &accessors, least))?;
    if pieces.is_none() {
        size::check(&placements, &buffers)?;
    }

    let textures = Textures::new(importer, path, &buffers);
    let mut flattener = Flattener::new(&accessors, &hierarchy, textures, dropped);
    if let Some(pieces) = pieces {
        return pieces::read(pieces, &accessors, flattener);
    }
    placements.iter().try_for_each(|placement| flattener.add(placement))?;
    Ok(flattener.into_soup())
}

fn name_unused_content(document: &Document, dropped: &mut Dropped) {
    let content = [
        (!document.cameras.is_empty(), "cameras"),
        (
            document.scenes.iter().filter(|scene| !scene.nodes.is_empty()).count() > 1,
            "all scenes but the default",
        ),
    ];
    content.into_iter().filter(|&(is_present, _)| is_present).for_each(|(_, name)| dropped.add(name));
}

/// `OnceCell`'s method of this name is not stable yet.
fn get_or_try_init<T>(cell: &OnceCell<T>, init: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => init().map(|value| cell.get_or_init(|| value)),
    }
}
