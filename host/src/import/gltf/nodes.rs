//! Walks the node hierarchy: where each node is, and which meshes the scene shows.

use glam::{DMat4, DQuat, DVec3, DVec4, Vec3, Vec4};

use super::accessor::Accessors;
use super::document::{Document, Node, Whole};
use crate::{Error, Result};

/// A mesh that an animation grows from nothing rests at this scale, so that its triangles keep their shape.
const LEAST_SCALE: f64 = 1e-5;

/// A node of the scene that shows a mesh.
pub struct Placement<'a> {
    /// Among the file's nodes.
    pub number: usize,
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
    /// Each node that the walk reached and its parent, which comes before it.
    pub order: Vec<(usize, Option<usize>)>,
    /// By node: whether an animation scales it.
    is_scaled: Vec<bool>,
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

        let mut is_scaled = vec![false; nodes.len()];
        let channels = document.animations.iter().flat_map(|animation| &animation.channels);
        for node in channels
            .filter(|channel| channel.target.path == "scale")
            .filter_map(|channel| channel.target.node)
        {
            is_scaled.get_mut(node.0).into_iter().for_each(|is_scaled| *is_scaled = true);
        }
        let (to_world, is_shown) = (vec![DMat4::IDENTITY; nodes.len()], vec![None; nodes.len()]);
        let mut hierarchy = Self { nodes, to_world, is_shown, order: Vec::new(), is_scaled };
        listed.into_iter().try_for_each(|root| hierarchy.descend(root, true))?;
        roots().try_for_each(|root| hierarchy.descend(root, false))?;
        Ok(hierarchy)
    }

    /// In the order of the nodes.
    pub fn placements(&self) -> Vec<Placement<'a>> {
        let shown = (0..self.nodes.len()).filter(|&index| self.is_shown[index] == Some(true));
        let placement = |index: usize| {
            let node = &self.nodes[index];
            Some(Placement { number: index, node, mesh: node.mesh?, to_world: self.to_world[index] })
        };
        shown.filter_map(placement).collect()
    }

    /// Whether `node` is in the scene and visible.
    pub fn is_shown(&self, node: usize) -> bool {
        self.is_shown[node] == Some(true)
    }

    /// From the space of node number `index` to its parent's.
    pub fn local_transform(&self, index: usize) -> Local {
        let node = &self.nodes[index];
        if let Some(matrix) = &node.matrix {
            return Local::Matrix(DMat4::from_cols_array(matrix));
        }
        let mut scale = node.scale.map_or(DVec3::ONE, DVec3::from);
        if self.is_scaled[index] {
            scale = scale.map(|factor| if factor.abs() < LEAST_SCALE { LEAST_SCALE } else { factor });
        }
        Local::Parts(scale, unit_rotation(node.rotation.into()), node.translation.into())
    }

    /// Places `root` and its descendants. It keeps its own stack, because hierarchies can be very deep.
    fn descend(&mut self, root: usize, is_in_scene: bool) -> Result<()> {
        let mut pending = Vec::from_iter(self.is_shown[root].is_none().then_some((root, None, is_in_scene)));
        while let Some((index, parent, is_parent_shown)) = pending.pop() {
            if self.is_shown[index].is_some() {
                if is_in_scene {
                    return Err(Error::new(format!("node {index} is in the scene twice, or inside itself")));
                }
                continue;
            }
            let node = &self.nodes[index];
            let is_shown = is_parent_shown && node.extensions.visibility.visible != Some(false);
            let to_world = parent.map_or(DMat4::IDENTITY, |parent: usize| self.to_world[parent])
                * self.local_transform(index).matrix();
            self.order.push((index, parent));
            (self.to_world[index], self.is_shown[index]) = (to_world, Some(is_shown));
            pending.extend(node.children.iter().rev().map(|child| (child.0, Some(index), is_shown)));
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

/// A node's transform, in the form that the file gives it.
pub enum Local {
    Matrix(DMat4),
    /// Scale, rotation and translation.
    Parts(DVec3, DQuat, DVec3),
}

impl Local {
    fn matrix(&self) -> DMat4 {
        match *self {
            Self::Matrix(matrix) => matrix,
            Self::Parts(scale, rotation, translation) => {
                DMat4::from_scale_rotation_translation(scale, rotation, translation)
            }
        }
    }

    /// Scale, rotation and translation. A matrix that flattens gets only its translation.
    pub fn decomposed(&self) -> (DVec3, DQuat, DVec3) {
        match *self {
            Self::Parts(scale, rotation, translation) => (scale, rotation, translation),
            Self::Matrix(matrix) if matrix.determinant().is_normal() => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                (scale, rotation.normalize(), translation)
            }
            Self::Matrix(matrix) => (DVec3::ONE, DQuat::IDENTITY, matrix.w_axis.truncate()),
        }
    }
}

/// From a quaternion of any length. Zero stands for none.
fn unit_rotation(quaternion: DVec4) -> DQuat {
    quaternion.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

fn compose(translation: DVec3, rotation: DVec4, scale: DVec3) -> DMat4 {
    Local::Parts(scale, unit_rotation(rotation), translation).matrix()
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
