//! A model's nodes, skins, morph targets and clips.
//!
//! A model's parts hold its vertices in the rest pose: the one that the file gives its nodes. The rig says how they
//! leave it.

use std::ops::Range;

use glam::{DAffine3, DQuat, DVec3, Vec3};

/// What can move in a model.
#[derive(Clone, Debug, Default)]
pub struct Rig {
    /// From the space of nodes without a parent to the model's.
    pub root: DAffine3,
    /// Each comes after its parent.
    pub nodes: Vec<Node>,
    /// What vertices follow.
    pub joints: Vec<Joint>,
    /// The weight of each morph target in the rest pose.
    pub weights: Vec<f64>,
    /// What [`Part::bindings`](super::Part::bindings) index.
    pub bindings: Vec<Binding>,
    /// In the file's order.
    pub clips: Vec<Clip>,
}

/// A named place in a model's hierarchy: a bone, or a piece such as a wheel. The manual calls it a part.
#[derive(Clone, Debug)]
pub struct Node {
    /// No other node has it.
    pub name: String,
    /// An earlier node.
    pub parent: Option<usize>,
    /// In the parent's space.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Applied before the rotation.
    pub scale: DVec3,
    /// Its mesh's morph targets, among [`Rig::weights`].
    pub targets: Range<usize>,
}

impl Node {
    /// At its parent's origin.
    pub fn new(name: impl Into<String>, parent: Option<usize>) -> Self {
        let (translation, rotation, scale) = (DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE);
        Self { name: name.into(), parent, translation, rotation, scale, targets: 0..0 }
    }
}

/// A node as one mesh or skin follows it.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// Among [`Rig::nodes`].
    pub node: usize,
    /// From the mesh's own space to the node's.
    pub inverse_bind: DAffine3,
    /// Joints that move one vertex have the same number here. A rigid mesh's joint has one of its own.
    pub skin: usize,
}

/// How a vertex moves.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    /// The node that shows its mesh.
    pub node: usize,
    /// Joints and their weights, from the strongest down. There is at least one, and they add up to 1.
    pub influences: Vec<(usize, f32)>,
    /// Morph targets, with what each adds to the position and to the normal in the mesh's own space.
    pub deltas: Vec<(usize, [Vec3; 2])>,
    /// The file gives it no normal and its mesh can bend, so it has its face's normal in every pose.
    pub is_flat: bool,
}

/// One animation.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    /// No other clip has it. A clip that the file does not name has its index here.
    pub name: String,
    /// No two have the same node and property.
    pub channels: Vec<Channel>,
    /// Why it cannot be played, if so.
    pub fault: Option<String>,
}

impl Clip {
    /// The time of its last key, in seconds.
    pub fn duration(&self) -> f64 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f64::max)
    }
}

/// The keys of one property of one node.
#[derive(Clone, Debug)]
pub struct Channel {
    /// Among [`Rig::nodes`].
    pub node: usize,
    /// What it sets.
    pub property: Property,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// In seconds: finite, in rising order, and at least one.
    pub times: Vec<f64>,
    /// The same number for each key. A cubic key has its incoming tangent, its value and its outgoing tangent.
    pub values: Vec<f64>,
}

/// What a channel sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Property {
    /// x, y and z.
    Translation,
    /// A quaternion: x, y, z and w.
    Rotation,
    /// x, y and z.
    Scale,
    /// One for each of the node's morph targets.
    Weights,
}

/// What a channel does between keys, as glTF defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It holds the earlier key.
    Step,
    /// Rotations turn at an even speed, the short way.
    Linear,
    /// A Hermite spline.
    Cubic,
}

impl Rig {
    /// From each node's space to the model's, in the rest pose.
    pub fn rest_pose(&self) -> Vec<DAffine3> {
        let mut pose: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for Node { parent, translation, rotation, scale, .. } in &self.nodes {
            let local = DAffine3::from_scale_rotation_translation(*scale, *rotation, *translation);
            pose.push(parent.map_or(self.root, |parent| pose[parent]) * local);
        }
        pose
    }

    /// Follows a change of the model's coordinates by `map`.
    pub(crate) fn transform(&mut self, map: DAffine3) {
        self.root = map * self.root;
    }

    /// For each node: whether it or one of its ancestors is among `nodes`.
    pub(crate) fn subtrees(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut within = vec![false; self.nodes.len()];
        nodes.into_iter().for_each(|node| within[node] = true);
        for (number, node) in self.nodes.iter().enumerate() {
            within[number] |= node.parent.is_some_and(|parent| within[parent]);
        }
        within
    }

    /// Whether all of `part` has the normals of its faces, however it bends.
    pub(crate) fn is_flat(&self, part: &super::Part) -> bool {
        !part.is_lines && part.bindings.iter().all(|&binding| self.bindings[binding as usize].is_flat)
    }

    /// The nodes that a vertex belongs to: its mesh's, and its strongest joint's.
    pub(crate) fn owners(&self, binding: u32) -> [usize; 2] {
        let binding = &self.bindings[binding as usize];
        [binding.node, self.joints[binding.influences[0].0].node]
    }
}

/// Gives each of `names` that is empty its `fallback`, and each repeat a number: `Wheel`, `Wheel.2`.
pub(crate) fn make_unique<'a>(
    names: impl Iterator<Item = &'a mut String>,
    fallback: impl Fn(usize) -> String,
) {
    let mut names = Vec::from_iter(names);
    let mut repeats = Vec::new();
    let mut last_numbers = foldhash::HashMap::default();
    // Names that are unique already stay, so they are all entered first.
    for (index, name) in names.iter().enumerate() {
        if name.is_empty() || last_numbers.insert(String::clone(name), 1).is_some() {
            repeats.push(index);
        }
    }
    for index in repeats {
        let stem = if names[index].is_empty() { fallback(index) } else { names[index].clone() };
        let mut name = stem.clone();
        while last_numbers.contains_key(&name) {
            let number = last_numbers.entry(stem.clone()).and_modify(|number| *number += 1).or_insert(1);
            name = format!("{stem}.{number}");
        }
        last_numbers.insert(name.clone(), 1);
        *names[index] = name;
    }
}
