//! Walks the node hierarchy: where each node is, and which meshes the scene shows.

use glam::{DMat4, DQuat, DVec3, DVec4, Vec3, Vec4};

use super::accessor::Accessors;
use super::document::{Document, Node, Whole};
use crate::{Error, Result};

/// A node of the scene that shows a mesh.
pub struct Placement<'a> {
    pub node: &'a Node,
    pub mesh: Whole,
    pub to_world: DMat4,
}

/// The nodes in the pose that the file gives them.
pub struct Hierarchy<'a> {
    nodes: &'a [Node],
    /// By node. Nodes outside the scene have one too, since they may be joints of a skin.
    pub to_world: Vec<DMat4>,
    /// By node: whether it is in the scene and visible. `None` until the walk reaches it.
    is_shown: Vec<Option<bool>>,
}

impl<'a> Hierarchy<'a> {
    pub fn walk(document: &'a Document) -> Result<Self> {
        let nodes = &document.nodes[..];
        let mut is_child = vec![false; nodes.len()];
        for child in nodes.iter().flat_map(|node| &node.children) {
            child.item_of(nodes, "node")?;
            is_child[child.0] = true;
        }
        let roots = || (0..nodes.len()).filter(|&node| !is_child[node]);
        let mut listed: Vec<usize> = match shown_scene(document)? {
            Some(listed) => listed
                .iter()
                .map(|node| node.item_of(nodes, "node").map(|_| node.0))
                .collect::<Result<_>>()?,
            None => roots().collect(),
        };
        // A scene should list only roots, but some exporters list their children too.
        listed.sort_by_key(|&node| is_child[node]);

        let mut hierarchy =
            Self { nodes, to_world: vec![DMat4::IDENTITY; nodes.len()], is_shown: vec![None; nodes.len()] };
        listed.into_iter().try_for_each(|root| hierarchy.descend(root, true))?;
        roots().try_for_each(|root| hierarchy.descend(root, false))?;
        Ok(hierarchy)
    }

    /// In the order of the nodes.
    pub fn placements(&self) -> Vec<Placement<'a>> {
        let shown = (0..self.nodes.len()).filter(|&index| self.is_shown[index] == Some(true));
        let placement = |index: usize| {
            let node = &self.nodes[index];
            Some(Placement { node, mesh: node.mesh?, to_world: self.to_world[index] })
        };
        shown.filter_map(placement).collect()
    }

    /// Places `root` and its descendants. It keeps its own stack, because hierarchies can be very deep.
    fn descend(&mut self, root: usize, is_in_scene: bool) -> Result<()> {
        let mut pending =
            Vec::from_iter(self.is_shown[root].is_none().then_some((root, DMat4::IDENTITY, is_in_scene)));
        while let Some((index, parent_to_world, is_parent_shown)) = pending.pop() {
            if self.is_shown[index].is_some() {
                if is_in_scene {
                    return Err(Error::new(format!("node {index} is in the scene twice, or inside itself")));
                }
                continue;
            }
            let node = &self.nodes[index];
            let is_shown = is_parent_shown && node.extensions.visibility.visible != Some(false);
            let to_world = parent_to_world * local_transform(node);
            (self.to_world[index], self.is_shown[index]) = (to_world, Some(is_shown));
            pending.extend(node.children.iter().map(|child| (child.0, to_world, is_shown)));
        }
        Ok(())
    }
}

/// The nodes of the default scene, or else of the first scene that has any.
fn shown_scene(document: &Document) -> Result<Option<&[Whole]>> {
    let default = document.scene.filter(|_| !document.scenes.is_empty());
    let default = default.map(|index| index.item_of(&document.scenes, "scene")).transpose()?;
    Ok(default
        .into_iter()
        .chain(&document.scenes)
        .map(|scene| &scene.nodes[..])
        .find(|nodes| !nodes.is_empty()))
}

fn local_transform(node: &Node) -> DMat4 {
    match &node.matrix {
        Some(matrix) => DMat4::from_cols_array(matrix),
        None => {
            compose(node.translation.into(), node.rotation.into(), node.scale.map_or(DVec3::ONE, DVec3::from))
        }
    }
}

/// `rotation` is a quaternion of any length. Zero stands for none.
fn compose(translation: DVec3, rotation: DVec4, scale: DVec3) -> DMat4 {
    let rotation = rotation.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DMat4::from_scale_rotation_translation(scale, rotation, translation)
}

/// One copy of a node's mesh.
pub struct Instance {
    pub to_world: DMat4,
    /// Multiplies the vertex colours. Linear RGB, and alpha.
    pub color: Option<Vec4>,
}

impl Placement<'_> {
    /// 1, unless the node has `EXT_mesh_gpu_instancing`.
    pub fn instance_count(&self, document: &Document) -> Result<usize> {
        let attributes = self.node.extensions.instancing.attributes.values();
        let counts = attributes.map(|index| Ok(index.item_of(&document.accessors, "accessor")?.count.0));
        Ok(counts.collect::<Result<Vec<_>>>()?.into_iter().min().unwrap_or(1))
    }

    pub fn instances(&self, accessors: &Accessors<'_>) -> Result<impl Iterator<Item = Instance>> {
        let attributes = &self.node.extensions.instancing.attributes;
        let accessor = |name: &str| attributes.get(name).map(|&index| accessors.get(index)).transpose();
        let translations = accessor("TRANSLATION")?.map(|accessor| accessor.floats()).transpose()?;
        let rotations = accessor("ROTATION")?.map(|accessor| accessor.floats()).transpose()?;
        let scales = accessor("SCALE")?.map(|accessor| accessor.floats()).transpose()?;
        // three.js and gltfpack write this one.
        let colors = accessor("_COLOR_0")?.map(|accessor| accessor.colors()).transpose()?;
        Ok((0..self.instance_count(accessors.buffers.document)? as u32).map(move |at| {
            let translation = translations.as_ref().map_or(Vec3::ZERO, |read| read(at).into());
            let rotation = rotations.as_ref().map_or(Vec4::W, |read| read(at).into());
            let scale = scales.as_ref().map_or(Vec3::ONE, |read| read(at).into());
            Instance {
                to_world: self.to_world * compose(translation.into(), rotation.into(), scale.into()),
                color: colors.as_ref().map(|read| read(at).into()),
            }
        }))
    }
}
