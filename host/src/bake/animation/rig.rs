//! Fits a rig into 16-bit matrices, and writes it with its clips.
//!
//! Files scale their nodes by anything from 0.0001 to 10,000. So each node's largest scale in any clip is divided out of
//! it, and multiplied into the lengths below it. No matrix then has an entry above 1, and all lengths are the model's.

use std::collections::BTreeMap;
use std::sync::Arc;

use fixel::animation::stored::{
    self, ClipRecord, MATRIX_BITS, MAX_NODES, MORPH_BITS, MeshRecord, POINT_SHIFT, REACH, RigHeader,
    ShortTransform,
};
use fixel::asset::Mesh;
use fixel::math::{Quat, fx};
use fixel::pack::Named;
use glam::{DAffine3, DMat3, DVec3, DVec4};

use super::curves::{self, Curve};
use super::groups::{self, Numbers, Unposed};
use super::keys::Target;
use super::names::Names;
use super::{Wishes, append, narrow, short};
use crate::bake::assets::Assets;
use crate::model::{Aabb, Model, Property, Rig};
use crate::topology::longest_axis;
use crate::{Error, Result};

/// The most morph targets in a model.
const MAX_TARGETS: usize = 8192;
/// The error is shared among at least this many tracks, since a small part that moves alone is watched closely.
const FEWEST_SHARES: f64 = 4.0;

pub(super) struct EncodedRig {
    /// Its first word in the section.
    pub start: u32,
    /// For each of the model's nodes: its stored number, and its origin in the rest pose, from that of the meshes.
    pub nodes: Vec<(u32, DVec3)>,
    /// What posing it takes.
    pub mesh_words: usize,
    pub scratch_words: usize,
}

/// Appends the rig of `model` to the section's `words`.
pub(super) fn encode(
    model: &Arc<Model>,
    rig: &Rig,
    assets: &Assets,
    wishes: &Wishes,
    names: &mut Names,
    words: &mut Vec<u32>,
) -> Result<EncodedRig> {
    for (count, what, most) in
        [(rig.nodes.len(), "parts", MAX_NODES), (rig.weights.len(), "morph targets", MAX_TARGETS)]
    {
        if count > most {
            return Err(Error::new(format!(
                "has {count} {what}, and the limit for a model that moves is {most}"
            )));
        }
    }
    let encoded = assets.model(model);
    let rest = rig.rest_pose();
    let joints = Vec::from_iter(rig.joints.iter().map(|joint| rest[joint.node] * joint.inverse_bind));
    let bound = encoded.parts.iter().flat_map(|part| &part.bound_vertices);
    let vertices = Vec::from_iter(bound.map(|vertex| Unposed::new(vertex, rig, &joints)));
    let clips =
        Vec::from_iter(wishes.clips.iter().map(|&clip| (&rig.clips[clip], curves::sample(&rig.clips[clip]))));
    let sizes = Sizes::of(rig, clips.iter().flat_map(|(_, curves)| curves), &vertices);
    let root_offset = rig.root.translation - encoded.grid.origin;
    let exponent = (sizes.least_unit(rig, root_offset.length()) / encoded.grid.step).log2().ceil();
    if !(-200.0..200.0).contains(&exponent) {
        return Err(Error::new("has a rig whose sizes are zero, infinite or NaN"));
    }
    let layout = Layout::new(rig, sizes, &vertices, encoded.grid.step * exponent.exp2())?;
    let groups = groups::gather(&vertices, &layout.numbers, |vertex| layout.grid(vertex.influences()[0].0));

    let (mut meshes, mut indices, mut mesh_words, mut is_fine) = (Vec::new(), &groups.indices[..], 0, false);
    for part in &encoded.parts {
        let (mesh, own) =
            (Mesh::new(&assets.words[part.start..])?, indices.split_off(..part.bound_vertices.len()));
        let list = |kind: usize| own.unwrap_or_default().iter().map(move |pair| pair[kind]);
        let own = Vec::from_iter(list(0).chain(list(1).filter(|_| mesh.has_normals())));
        (mesh_words, is_fine) = (mesh_words + mesh.posed_words(), mesh.is_fine());
        let indices = match is_fine {
            true => append(words, &own),
            false => {
                let halves =
                    own.iter().map(|&index| narrow(index as usize, "vertices to move in `fast` precision"));
                append(words, &halves.collect::<Result<Vec<_>>>()?)
            }
        };
        meshes.push(MeshRecord { fingerprint: stored::fingerprint(&mesh), indices });
    }
    let [low, high] = encoded.bounds;
    let size = (high - low).max_element();
    let mut records = Vec::new();
    for (clip, curves) in &clips {
        let start = words.len();
        layout.write_tracks(curves, wishes.error * size, size, words);
        let (name, duration) = (names.number(Named::Clip, &clip.name)?.into(), fx(clip.duration()));
        records.push(ClipRecord { name, duration, start: start as u32, len: (words.len() - start) as u32 });
    }

    let nodes = layout
        .order
        .iter()
        .map(|&node| Ok(layout.node(node, &rest[node], names.number(Named::Part, &rig.nodes[node].name)?)));
    let nodes = nodes.collect::<Result<Vec<_>>>()?;
    let header = RigHeader {
        root: layout.transform(rig.root.matrix3 / layout.sizes.root, root_offset, 0),
        exponent: exponent as i32,
        nodes: nodes.len() as u16,
        used_nodes: layout.used_nodes as u16,
        joints: layout.joints.len() as u16,
        weight_triples: (layout.rest_weights.len() / 3) as u16,
        clips: narrow(records.len(), "clips")?,
        meshes: narrow(meshes.len(), "materials")?,
        points: groups.counts[0],
        normals: groups.counts[1],
        group_words: groups.words.len() as u32,
    };
    let start = append(words, &[header]);
    append(words, &nodes);
    append(words, &Vec::from_iter(layout.joints.iter().map(|&joint| layout.joint(joint))));
    append(words, &layout.rest_weights);
    append(words, &records);
    append(words, &meshes);
    words.extend(groups.words);
    let places = layout.numbers.nodes.iter().zip(&rest);
    let nodes =
        places.map(|(&number, rest)| (number.into(), rest.translation - encoded.grid.origin)).collect();
    Ok(EncodedRig { start, nodes, mesh_words, scratch_words: header.scratch_words(is_fine) })
}

/// The box around the vertices of a skin or a rigid mesh, however they morph, in the mesh's own space.
struct Space {
    bounds: Aabb,
    /// The most that any of its joints ever scales it.
    scale: f64,
}

/// How large a rig's pieces get in any of its clips.
struct Sizes {
    /// The root's scale.
    root: f64,
    /// By node: its own largest scale, and the product of those down to it.
    scales: Vec<f64>,
    total_scales: Vec<f64>,
    /// By node: its longest translation, and the furthest that a vertex which it moves gets from it. In model units.
    lengths: Vec<f64>,
    levers: Vec<f64>,
    /// By morph target: the furthest that a weight of 1 moves a vertex, in model units.
    morphs: Vec<f64>,
    /// By [`Joint::skin`](crate::model::Joint::skin).
    spaces: BTreeMap<usize, Space>,
}

impl Sizes {
    fn of<'a>(rig: &Rig, curves: impl Iterator<Item = &'a Curve>, vertices: &[Unposed<'_>]) -> Self {
        let mut scales =
            Vec::from_iter(rig.nodes.iter().map(|node| node.scale.abs().max_element().max(1e-30)));
        let mut lengths = Vec::from_iter(rig.nodes.iter().map(|node| node.translation.length()));
        // A program may set any weight to 1.
        let mut weights = Vec::from_iter(rig.weights.iter().map(|weight| weight.abs().max(1.0)));
        for Curve { node, property, triple, samples, .. } in curves {
            let most = samples.iter().fold(DVec4::ZERO, |most, (_, value)| most.max(value.abs()));
            match property {
                Property::Translation => lengths[*node] = lengths[*node].max(most.length()),
                Property::Rotation => {}
                Property::Scale => scales[*node] = scales[*node].max(most.max_element()),
                Property::Weights => {
                    let own = weights[rig.nodes[*node].targets.clone()].iter_mut().skip(3 * triple);
                    own.zip(most.truncate().to_array()).for_each(|(weight, most)| *weight = weight.max(most));
                }
            }
        }
        let (root, mut total_scales) = (longest_axis(rig.root.matrix3), Vec::new());
        for (number, node) in rig.nodes.iter().enumerate() {
            let above: f64 = node.parent.map_or(root, |parent| total_scales[parent]);
            lengths[number] *= above;
            total_scales.push(above * scales[number]);
        }
        let (levers, morphs) = (vec![0.0; rig.nodes.len()], vec![0.0; weights.len()]);
        let mut sizes = Self { root, scales, total_scales, lengths, levers, morphs, spaces: BTreeMap::new() };
        vertices.iter().for_each(|vertex| sizes.add(rig, vertex, &weights));
        for (number, node) in rig.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.filter(|_| sizes.levers[number] > 0.0) {
                sizes.levers[parent] = sizes.levers[parent].max(sizes.lengths[number] + sizes.levers[number]);
            }
        }
        sizes
    }

    /// `weights` are the largest that each morph target gets.
    fn add(&mut self, rig: &Rig, vertex: &Unposed<'_>, weights: &[f64]) {
        let deltas = || vertex.binding.deltas.iter().map(|&(target, [delta, _])| (target, delta.as_dvec3()));
        let spread: DVec3 = deltas().map(|(target, delta)| delta.abs() * weights[target]).sum();
        for &(joint, _) in vertex.influences() {
            let joint = &rig.joints[joint];
            let total = self.total_scales[joint.node];
            let scale = total * longest_axis(joint.inverse_bind.matrix3);
            let lever = total * joint.inverse_bind.transform_point3(vertex.position).length()
                + scale * spread.length();
            self.levers[joint.node] = self.levers[joint.node].max(lever);
            deltas().for_each(|(target, delta)| {
                self.morphs[target] = self.morphs[target].max(scale * delta.length())
            });
            let space = self.spaces.entry(joint.skin).or_insert(Space { bounds: Aabb::EMPTY, scale });
            *space = Space {
                bounds: space
                    .bounds
                    .union(Aabb::around([vertex.position - spread, vertex.position + spread])),
                scale: space.scale.max(scale),
            };
        }
    }

    /// The shortest unit in which points fit 15 bits, and joints half of their reach.
    fn least_unit(&self, rig: &Rig, root_offset: f64) -> f64 {
        let radius = |Space { bounds, scale }: &Space| bounds.size().max_element() / 2.0 * scale;
        let radius = self.spaces.values().map(radius).fold(0.0, f64::max);
        let tops =
            (0..rig.nodes.len()).filter(|&node| rig.nodes[node].parent.is_none() && self.levers[node] > 0.0);
        let reach = root_offset + tops.map(|node| self.lengths[node] + self.levers[node]).fold(0.0, f64::max);
        (radius / f64::from(16_383 << POINT_SHIFT)).max(reach / f64::from(REACH / 2))
    }
}

/// How a rig is stored.
struct Layout<'a> {
    rig: &'a Rig,
    sizes: Sizes,
    /// In model units.
    unit: f64,
    /// The nodes in their stored order, and how many at its start a vertex needs.
    order: Vec<usize>,
    used_nodes: usize,
    /// Those that move a vertex.
    joints: Vec<usize>,
    /// Each node's are padded to a multiple of three.
    rest_weights: Vec<i32>,
    numbers: Numbers,
}

impl<'a> Layout<'a> {
    fn new(rig: &'a Rig, sizes: Sizes, vertices: &[Unposed<'_>], unit: f64) -> Result<Self> {
        let mut joints =
            Vec::from_iter(vertices.iter().flat_map(Unposed::influences).map(|&(joint, _)| joint));
        joints.sort_unstable();
        joints.dedup();
        narrow(joints.len(), "joints")?;
        let mut is_used = vec![false; rig.nodes.len()];
        let owners = vertices.iter().map(|vertex| vertex.binding.node);
        joints
            .iter()
            .map(|&joint| rig.joints[joint].node)
            .chain(owners)
            .for_each(|node| is_used[node] = true);
        for (number, node) in rig.nodes.iter().enumerate().rev() {
            node.parent.into_iter().for_each(|parent| is_used[parent] |= is_used[number]);
        }
        let mut order = Vec::from_iter(0..rig.nodes.len());
        order.sort_by_key(|&node| !is_used[node]);
        let mut numbers = Numbers {
            nodes: vec![0; order.len()],
            joints: joints.iter().copied().zip(0..).collect(),
            weights: vec![0; rig.weights.len()],
        };
        let mut rest_weights = Vec::new();
        for (&node, number) in order.iter().zip(0..) {
            numbers.nodes[node] = number;
            for target in rig.nodes[node].targets.clone() {
                numbers.weights[target] = rest_weights.len() as u16;
                rest_weights.push(short(rig.weights[target], MORPH_BITS).into());
            }
            rest_weights.resize(rest_weights.len().next_multiple_of(3), 0);
        }
        let used_nodes = is_used.iter().filter(|&&is_used| is_used).count();
        Ok(Self { rig, sizes, unit, order, used_nodes, joints, rest_weights, numbers })
    }

    /// The centre and the step of the grid that the points of `joint` are stored on, in their mesh's own space.
    fn grid(&self, joint: usize) -> (DVec3, f64) {
        let Space { bounds, scale } = self.sizes.spaces[&self.rig.joints[joint].skin];
        (bounds.center(), self.unit * f64::from(1 << POINT_SHIFT) / scale)
    }

    fn lengths(&self, vector: DVec3) -> [i32; 3] {
        (vector / self.unit).round().to_array().map(|part| (part as i32).clamp(-REACH, REACH))
    }

    fn transform(&self, linear: DMat3, offset: DVec3, node: u16) -> ShortTransform {
        let rows =
            linear.transpose().to_cols_array_2d().map(|row| row.map(|entry| short(entry, MATRIX_BITS)));
        ShortTransform { offset: self.lengths(offset), rows, node }
    }

    fn joint(&self, number: usize) -> ShortTransform {
        let (joint, (center, step)) = (&self.rig.joints[number], self.grid(number));
        let total = self.sizes.total_scales[joint.node];
        let linear = joint.inverse_bind.matrix3 * (total * step / self.unit / f64::from(1 << POINT_SHIFT));
        self.transform(
            linear,
            joint.inverse_bind.transform_point3(center) * total,
            self.numbers.nodes[joint.node],
        )
    }

    /// What a node's translation is multiplied by to be in model units.
    fn scale_above(&self, node: usize) -> f64 {
        self.rig.nodes[node].parent.map_or(self.sizes.root, |parent| self.sizes.total_scales[parent])
    }

    /// `rest` is its transform in the rest pose.
    fn node(&self, number: usize, rest: &DAffine3, name: u16) -> stored::Node {
        let (node, linear) = (&self.rig.nodes[number], rest.matrix3);
        let axes = [linear.x_axis, linear.y_axis, linear.z_axis];
        let inverse_length = |axis: DVec3| {
            // A node that rests at no size counts from its largest.
            let inverse = self.sizes.total_scales[number] / axis.length();
            fx(if inverse < 1024.0 { inverse } else { 1.0 }).to_bits()
        };
        let [x, y, z, w] = node.rotation.to_array().map(|part| short(part, Quat::FRACTION_BITS));
        let first_target = node.targets.clone().next().map_or(0, |target| self.numbers.weights[target]);
        stored::Node {
            parent: node.parent.map_or(stored::NONE, |parent| self.numbers.nodes[parent]),
            name,
            translation: self.lengths(node.translation * self.scale_above(number)),
            rotation: Quat::from_bits([w, x, y, z]),
            scale: (node.scale / self.sizes.scales[number])
                .to_array()
                .map(|factor| short(factor, MATRIX_BITS)),
            axes: axes.map(|axis| axis.normalize_or_zero().to_array().map(|part| short(part, MATRIX_BITS))),
            inverse_lengths: axes.map(inverse_length),
            targets: [first_target, node.targets.len() as u16],
        }
    }

    /// For each node: the most curves that move any vertex which it moves. They share the error.
    fn shares(&self, curves: &[Curve]) -> Vec<f64> {
        let mut own = vec![0.0; self.rig.nodes.len()];
        let moving = || curves.iter().filter(|curve| !curve.is_constant());
        moving().filter(|curve| curve.property != Property::Weights).for_each(|curve| own[curve.node] += 1.0);
        for (number, node) in self.rig.nodes.iter().enumerate() {
            own[number] += node.parent.map_or(0.0, |parent| own[parent]);
        }
        for (number, node) in self.rig.nodes.iter().enumerate().rev() {
            node.parent.into_iter().for_each(|parent| own[parent] = f64::max(own[parent], own[number]));
        }
        let morphs = moving().filter(|curve| curve.property == Property::Weights).count() as f64;
        own.into_iter().map(|count| (count + morphs).max(FEWEST_SHARES)).collect()
    }

    /// Appends the tracks of one clip, which move no vertex by more than `error`. The model has this `size`.
    fn write_tracks(&self, curves: &[Curve], error: f64, size: f64, words: &mut Vec<u32>) {
        let shares = self.shares(curves);
        let most_shares = shares.iter().copied().fold(0.0, f64::max);
        let target = |curve: &Curve| {
            let (number, node) = (curve.node, &self.rig.nodes[curve.node]);
            let channel = self.rest_weights.len() as u16 / 3 + 3 * self.numbers.nodes[number];
            // A node without vertices may be given an object to carry.
            let (error_share, lever) = (error / shares[number], self.sizes.levers[number].max(size / 8.0));
            let (channel, rest, factor, tolerance) = match curve.property {
                Property::Translation => {
                    let above = self.scale_above(number);
                    (channel, node.translation.extend(0.0), above / self.unit, error_share / above)
                }
                Property::Rotation => (channel + 1, node.rotation.into(), 1.0, error_share / lever),
                Property::Scale => {
                    let largest = self.sizes.scales[number];
                    let factor = f64::from(1 << MATRIX_BITS) / largest;
                    (channel + 2, node.scale.extend(0.0), factor, error_share / lever * largest)
                }
                Property::Weights => {
                    let first = node.targets.start + 3 * curve.triple;
                    let three = |all: &[f64]| {
                        DVec3::from(
                            [0, 1, 2]
                                .map(|at| all[..node.targets.end].get(first + at).copied().unwrap_or(0.0)),
                        )
                    };
                    let tolerance = (error / most_shares / three(&self.sizes.morphs).length()).min(0.01);
                    let rest = three(&self.rig.weights).extend(0.0);
                    (self.numbers.weights[first] / 3, rest, f64::from(1 << MORPH_BITS), tolerance)
                }
            };
            Target { channel, rest, factor, tolerance }
        };
        let mut tracks = Vec::from_iter(curves.iter().map(|curve| (curve, target(curve))));
        tracks.sort_by_key(|(_, target)| target.channel);
        tracks.iter().for_each(|(curve, target)| curve.write(target, words));
    }
}
