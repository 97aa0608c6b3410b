//! Takes a model's vertices out of the rest pose, and stores each point and normal once, grouped by their joints.

use std::collections::BTreeMap;

use fixel::animation::stored::{Group, MATRIX_BITS, Vector, WEIGHT_BITS};
use foldhash::HashMap;
use glam::{DAffine3, DMat3, DVec3};

use super::{append, short};
use crate::model::{Binding, Rig};

/// A vertex keeps this many joints: glTF's two sets of four.
const MOST_INFLUENCES: usize = 8;

/// A vertex of a stored mesh, in the rest pose.
#[derive(Clone, Copy)]
pub(in crate::bake) struct BoundVertex {
    pub position: DVec3,
    /// `None` if the mesh has none.
    pub normal: Option<DVec3>,
    pub binding: u32,
}

/// A vertex in its mesh's own space, with no morph target applied.
pub(super) struct Unposed<'a> {
    pub position: DVec3,
    normal: Option<DVec3>,
    /// -1 if the rest pose mirrors it. Its faces are wound for that, so its normal is reversed too.
    handedness: f64,
    pub binding: &'a Binding,
}

impl<'a> Unposed<'a> {
    /// `joints` are the matrices of the rest pose.
    pub fn new(vertex: &BoundVertex, rig: &'a Rig, joints: &[DAffine3]) -> Self {
        let binding = &rig.bindings[vertex.binding as usize];
        let (mut linear, mut offset) = (DMat3::ZERO, DVec3::ZERO);
        for &(joint, weight) in &binding.influences {
            linear += joints[joint].matrix3 * f64::from(weight);
            offset += joints[joint].translation * f64::from(weight);
        }
        let handedness = linear.determinant().signum();
        let mut position = Some(linear.inverse() * (vertex.position - offset))
            .filter(|own| own.is_finite())
            .unwrap_or_default();
        let mut normal = vertex.normal.map(|normal| (linear.transpose() * normal).normalize_or_zero());
        for &(target, deltas) in &binding.deltas {
            position -= deltas[0].as_dvec3() * rig.weights[target];
            normal = normal.map(|normal| normal - deltas[1].as_dvec3() * rig.weights[target]);
        }
        Self { position, normal, handedness, binding }
    }

    /// The joints that are kept.
    pub fn influences(&self) -> &'a [(usize, f32)] {
        &self.binding.influences[..self.binding.influences.len().min(MOST_INFLUENCES)]
    }
}

/// The stored numbers of a rig's nodes, joints and weights.
pub(super) struct Numbers {
    pub nodes: Vec<u16>,
    pub joints: HashMap<usize, u16>,
    pub weights: Vec<u16>,
}

/// The points and the normals that have the same joints, each with its deltas and its number in the group.
type Members = [HashMap<Vec<Vector>, u32>; 2];

/// What the core skins.
pub(super) struct Groups {
    pub words: Vec<u32>,
    /// Of points, and of normals.
    pub counts: [u32; 2],
    /// The point and the normal of each vertex.
    pub indices: Vec<[u32; 2]>,
}

/// `space` gives a vertex the centre and the step of the grid that it is stored on.
pub(super) fn gather(
    vertices: &[Unposed<'_>],
    numbers: &Numbers,
    space: impl Fn(&Unposed<'_>) -> (DVec3, f64),
) -> Groups {
    let mut groups: Vec<((u16, Vec<u32>), Members)> = Vec::new();
    let (mut open, mut places) = (BTreeMap::new(), Vec::new());
    for vertex in vertices {
        let key = (numbers.nodes[vertex.binding.node], influences(vertex, numbers));
        let has_room =
            |&group: &usize| groups[group].1.iter().all(|members| members.len() < usize::from(u16::MAX));
        let group = open.get(&key).copied().filter(has_room).unwrap_or_else(|| {
            open.insert(key.clone(), groups.len());
            groups.push((key, Members::default()));
            groups.len() - 1
        });
        let (center, step) = space(vertex);
        let normal_factor = vertex.handedness * f64::from(1 << MATRIX_BITS);
        let vectors = [
            Some((vertex.position - center, 1.0 / step)),
            vertex.normal.map(|normal| (normal, normal_factor)),
        ];
        let within = [0, 1].map(|kind| {
            let members = &mut groups[group].1[kind];
            let (next, (vector, factor)) = (members.len() as u32, vectors[kind]?);
            let deltas = vertex
                .binding
                .deltas
                .iter()
                .map(|(target, deltas)| (numbers.weights[*target], deltas[kind].into()));
            Some(*members.entry(with_deltas(vector, deltas, factor)).or_insert(next))
        });
        places.push((group, within));
    }
    let (mut words, mut counts, mut starts) = (Vec::new(), [0; 2], Vec::new());
    for ((node, influences), members) in &groups {
        let [points, normals] = members.each_ref().map(|members| members.len() as u16);
        let morphs = members.iter().flat_map(HashMap::keys).any(|vectors| vectors.len() > 1).into();
        append(
            &mut words,
            &[Group { node: *node, influences: influences.len() as u8, morphs, points, normals }],
        );
        words.extend(influences);
        starts.push(counts);
        for (members, count) in members.iter().zip(&mut counts) {
            let mut members = Vec::from_iter(members);
            members.sort_unstable_by_key(|&(_, number)| number);
            members.iter().for_each(|(vectors, _)| _ = append(&mut words, vectors));
            *count += members.len() as u32;
        }
    }
    let index = |(group, within): (usize, [Option<u32>; 2])| {
        [0, 1].map(|kind| within[kind].map_or(0, |at| starts[group][kind] + at))
    };
    Groups { words, counts, indices: places.into_iter().map(index).collect() }
}

/// The words of a vertex's joints. The core blends them in one after another, so each has its share of the weight so far.
fn influences(vertex: &Unposed<'_>, numbers: &Numbers) -> Vec<u32> {
    let mut total = 0.0;
    let stored = |&(joint, weight): &(usize, f32)| {
        total += weight;
        let share = (weight / total * (1 << WEIGHT_BITS) as f32).round() as u32;
        (share > 0).then(|| u32::from(numbers.joints[&joint]) | share << 16)
    };
    vertex.influences().iter().filter_map(stored).collect()
}

/// `vector` and those of its `deltas` that round to something, all times `factor`.
fn with_deltas(vector: DVec3, deltas: impl Iterator<Item = (u16, DVec3)>, factor: f64) -> Vec<Vector> {
    let stored = |(tag, vector): (u16, DVec3)| Vector {
        value: (vector * factor).to_array().map(|part| short(part, 0)),
        tag,
    };
    let mut all = vec![stored((0, vector))];
    all.extend(deltas.map(stored).filter(|delta| delta.value != [0; 3]));
    all[0].tag = all.len() as u16 - 1;
    all
}
