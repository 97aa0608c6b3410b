//! What a scene says about an object's detail, and the copies that a level's file places.

use std::sync::Arc;

use fixel::parse::scene::SceneStyle;
use foldhash::HashMap;
use glam::DAffine3;

use super::{Object, ObjectEntry};
use crate::model::Model;

/// A file is read as a level if its copies of meshes add this many triangles: without levels of detail, and with them.
/// A smaller one is quicker to draw as one mesh, and keeps its named parts.
const LEAST_COPIED: [usize; 2] = [8192, 1024];

/// How much of an object is drawn, and how often.
#[derive(Clone, Debug, Default)]
pub struct Detail {
    /// The error that its levels of detail may show, in pixels. `None` always draws every triangle.
    pub lod: Option<f64>,
    /// Its own budget of triangles, which the scene's leaves alone.
    pub max_triangles: Option<usize>,
    /// Set if its model is one mesh of a level.
    pub copies: Option<Copies>,
    /// Above 0, the bake makes fewer levels of detail, to save flash.
    pub(crate) sparseness: u8,
    /// For each part, the level that the bake has put in its place. Empty until then.
    pub(crate) levels: Vec<Option<Arc<crate::bake::Level>>>,
}

/// The places of one mesh of a level. The level's first mesh is the scene's object. Each other is an object with the
/// same pose, after all of the scene's own.
#[derive(Clone, Debug)]
pub struct Copies {
    /// The number of the scene's object.
    pub owner: usize,
    /// From the mesh to the object's model space. Each is invertible.
    pub placements: Arc<[DAffine3]>,
}

impl Detail {
    pub(super) fn of(entry: &ObjectEntry, style: &SceneStyle) -> Self {
        let max_triangles = entry.render.and_then(|own| own.max_triangles).map(|most| most.0 as usize);
        Self { lod: entry.lod(style), max_triangles, ..Self::default() }
    }
}

impl Object {
    /// From the model's own coordinates to those that `to_world` takes, for each time that it is drawn.
    pub fn placements(&self) -> &[DAffine3] {
        self.detail.copies.as_ref().map_or(&[DAffine3::IDENTITY], |copies| &copies.placements)
    }
}

/// The triangles that copies must add for an object's file to be read as a level. `None` if the scene needs its nodes.
pub(super) fn least_copied(entry: &ObjectEntry, style: &SceneStyle) -> Option<usize> {
    let needs_nodes = entry.hide.is_some() || entry.separate.is_some() || entry.merge == Some(false);
    (!needs_nodes).then(|| LEAST_COPIED[usize::from(entry.lod(style).is_some())])
}

/// Gives each part of a level an object of its own.
pub(super) fn separate_copies(objects: &mut Vec<Object>) {
    // The cache goes by address, and each entry keeps its address taken.
    let mut done = HashMap::default();
    for owner in 0..objects.len() {
        let whole = objects[owner].clone();
        if let Some(super::Parent { object, node: Some(_) }) = whole.parent {
            // Levels of detail would take the node away.
            objects[object].detail.lod = None;
        }
        let placed = Vec::from_iter(whole.model.parts.iter().map_while(|part| part.placements.clone()));
        if placed.is_empty() {
            continue;
        }
        let (_, models): &(_, Vec<_>) = done.entry(Arc::as_ptr(&whole.model)).or_insert_with(|| {
            let alone = |part: &crate::model::Part| crate::model::Part { placements: None, ..part.clone() };
            let models = whole.model.parts.iter().map(|part| Arc::new(Model::new(vec![alone(part)])));
            (whole.model.clone(), models.collect())
        });
        let bare = Object { surfaces: Vec::new(), ..whole.clone() };
        let mut pieces =
            models.iter().zip(whole.surfaces).zip(placed).map(|((model, surface), placements)| Object {
                model: model.clone(),
                surfaces: vec![surface],
                detail: Detail { copies: Some(Copies { owner, placements }), ..bare.detail.clone() },
                ..bare.clone()
            });
        if let Some(first) = pieces.next() {
            objects[owner] = first;
        }
        objects.extend(pieces.map(|piece| Object { name: None, ..piece }));
    }
}
