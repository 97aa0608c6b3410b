//! Builds a model's rig while its meshes are flattened: the nodes, and how each vertex follows them.

use foldhash::HashMap;
use glam::{DAffine3, Vec3};

use super::accessor::Accessors;
use super::document::{Attributes, Document, Whole};
use super::geometry::Geometry;
use super::nodes::{Hierarchy, Placement};
use super::{animation, pose};
use crate::import::MAX_MORPH_DELTAS;
use crate::import::dropped::Dropped;
use crate::model::{Binding, Joint, Node, Rig, make_unique};
use crate::{Error, Result};

pub struct RigBuilder<'a> {
    accessors: &'a Accessors<'a>,
    rig: Rig,
    /// By the file's node: its place in the rig.
    places: Vec<Option<usize>>,
    /// By skin: its first joint.
    skins: HashMap<Whole, usize>,
    /// By the file's node: the joint of its rigid mesh.
    rigid_joints: HashMap<usize, usize>,
    /// By the bits of a binding. Equal ones are stored once, so that their vertices can be welded.
    known: HashMap<Vec<u32>, u32>,
    deltas_read: usize,
}

impl<'a> RigBuilder<'a> {
    /// `None` if nothing in the file can move.
    pub fn new(accessors: &'a Accessors<'a>, hierarchy: &Hierarchy<'_>) -> Option<Self> {
        let document = accessors.buffers.document;
        let has_targets = |mesh| target_count(document, Whole(mesh)) > 0;
        let can_move = document.nodes.len() > 1
            || !document.animations.is_empty()
            || (0..document.meshes.len()).any(has_targets);
        if !can_move || document.nodes.iter().all(|node| node.mesh.is_none()) {
            return None;
        }
        // Nodes outside the scene matter only as joints.
        let mut is_kept = Vec::from_iter((0..document.nodes.len()).map(|node| hierarchy.is_shown(node)));
        for joint in document.skins.iter().flat_map(|skin| &skin.joints) {
            is_kept.get_mut(joint.0).into_iter().for_each(|is_kept| *is_kept = true);
        }
        for &(node, parent) in hierarchy.order.iter().rev() {
            if let Some(parent) = parent {
                is_kept[parent] |= is_kept[node];
            }
        }
        let (mut rig, mut places, mut numbers) = (Rig::default(), vec![None; is_kept.len()], Vec::new());
        // A joint in a cycle outside the scene was never reached. It stands alone.
        let others = (0..is_kept.len()).map(|node| (node, None));
        for (number, parent) in hierarchy.order.iter().copied().chain(others) {
            if !is_kept[number] || places[number].is_some() {
                continue;
            }
            let source = &document.nodes[number];
            let (scale, rotation, translation) = hierarchy.local_transform(number).decomposed();
            let name = source.name.as_str().unwrap_or_default();
            let parent = parent.and_then(|parent| places[parent]);
            places[number] = Some(rig.nodes.len());
            numbers.push(number);
            rig.nodes.push(Node { translation, rotation, scale, ..Node::new(name, parent) });
        }
        make_unique(rig.nodes.iter_mut().map(|node| &mut node.name), |at| format!("node{}", numbers[at]));
        let (skins, rigid_joints, known) = Default::default();
        Some(Self { accessors, rig, places, skins, rigid_joints, known, deltas_read: 0 })
    }

    /// The binding of each vertex of a primitive that `placement` shows, with these morph `targets`.
    pub fn bind(
        &mut self,
        placement: &Placement<'_>,
        geometry: &Geometry,
        targets: &[Attributes],
    ) -> Result<Vec<u32>> {
        let node = self.places[placement.number].unwrap_or_default();
        let mut deltas = self.deltas(placement, node, geometry, targets)?.into_iter();
        let skin = placement.node.skin.filter(|_| !geometry.influences.is_empty());
        let first_joint = match skin {
            Some(skin) => self.first_joint(skin)?,
            None => *self.rigid_joints.entry(placement.number).or_insert_with(|| {
                let joint = self.rig.joints.len();
                self.rig.joints.push(Joint { node, inverse_bind: DAffine3::IDENTITY, skin: joint });
                joint
            }),
        };
        let bends = skin.is_some() || !targets.is_empty();
        let is_flat = bends && geometry.normals.is_empty();
        let rigid = Binding { node, influences: vec![(first_joint, 1.0)], deltas: Vec::new(), is_flat };
        if !bends {
            return Ok(vec![self.number_of(rigid); geometry.positions.len()]);
        }
        let bindings = (0..geometry.positions.len()).map(|vertex| {
            let mut binding = Binding { deltas: deltas.next().unwrap_or_default(), ..rigid.clone() };
            if skin.is_some() {
                let influences = pose::influences(geometry, vertex).into_iter();
                binding.influences =
                    influences.map(|(joint, weight)| (first_joint + joint, weight as f32)).collect();
            }
            self.number_of(binding)
        });
        Ok(bindings.collect())
    }

    pub fn finish(mut self, dropped: &mut Dropped) -> Rig {
        self.rig.clips = animation::read(self.accessors, &self.places, &self.rig.nodes, dropped);
        self.rig
    }

    fn number_of(&mut self, binding: Binding) -> u32 {
        let mut bits = vec![binding.node as u32, binding.is_flat.into(), binding.influences.len() as u32];
        bits.extend(binding.influences.iter().flat_map(|&(joint, weight)| [joint as u32, weight.to_bits()]));
        for (target, deltas) in &binding.deltas {
            bits.push(*target as u32);
            bits.extend(deltas.iter().flat_map(|delta| delta.to_array().map(f32::to_bits)));
        }
        *self.known.entry(bits).or_insert_with(|| {
            self.rig.bindings.push(binding);
            self.rig.bindings.len() as u32 - 1
        })
    }

    fn first_joint(&mut self, index: Whole) -> Result<usize> {
        if let Some(&first) = self.skins.get(&index) {
            return Ok(first);
        }
        let (skin, first) =
            (index.item_of(&self.accessors.buffers.document.skins, "skin")?, self.rig.joints.len());
        for (node, inverse_bind) in skin.joints.iter().zip(pose::inverse_binds(skin, self.accessors)?) {
            let node = node.item_of(&self.places, "node")?.unwrap_or_default();
            self.rig.joints.push(Joint {
                node,
                inverse_bind: DAffine3::from_mat4(inverse_bind),
                skin: first,
            });
        }
        self.skins.insert(index, first);
        Ok(first)
    }

    /// For each vertex, the targets that move it. Empty if there are none.
    #[expect(clippy::type_complexity, reason = "it is a list of `Binding::deltas`")]
    fn deltas(
        &mut self,
        placement: &Placement<'_>,
        node: usize,
        geometry: &Geometry,
        targets: &[Attributes],
    ) -> Result<Vec<Vec<(usize, [Vec3; 2])>>> {
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        let document = self.accessors.buffers.document;
        if self.rig.nodes[node].targets.is_empty() {
            let given = placement.node.weights.as_ref().unwrap_or(&document.meshes[placement.mesh.0].weights);
            let (first, count) = (self.rig.weights.len(), target_count(document, placement.mesh));
            self.rig
                .weights
                .extend((0..count).map(|at| given.get(at).map_or(0.0, |&weight| f64::from(weight))));
            self.rig.nodes[node].targets = first..first + count;
        }
        self.deltas_read += targets.len() * geometry.positions.len();
        if self.deltas_read + self.rig.weights.len() > MAX_MORPH_DELTAS {
            return Err(Error::new(format!(
                "too many morph targets times vertices: the limit is {MAX_MORPH_DELTAS}"
            )));
        }
        let mut deltas = vec![Vec::new(); geometry.positions.len()];
        for (target, number) in targets.iter().zip(self.rig.nodes[node].targets.clone()) {
            // A target that cannot be read moves nothing. One that the rest pose needs has been refused already.
            let [positions, normals] = ["POSITION", "NORMAL"].map(|name| {
                self.accessors.get(*target.get(name)?).and_then(|accessor| accessor.floats()).ok()
            });
            let normals = normals.filter(|_| !geometry.normals.is_empty());
            for (own, &vertex) in deltas.iter_mut().zip(&geometry.source_vertices) {
                let delta = [&positions, &normals].map(|read| {
                    let delta = read.as_ref().map(|read| Vec3::from(read(vertex)));
                    delta.filter(|delta| delta.is_finite()).unwrap_or_default()
                });
                own.extend((delta != [Vec3::ZERO; 2]).then_some((number, delta)));
            }
        }
        Ok(deltas)
    }
}

fn target_count(document: &Document, mesh: Whole) -> usize {
    document.meshes[mesh.0].primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
}
