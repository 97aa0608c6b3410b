//! Random rigged models, and the vertices that the core holds for them.

use std::sync::Arc;

use fixel::pack::Units;
use fixel::scene::Object;
use fixel_host::model::{Binding, Channel, Clip, Interpolation, Joint, Model, Node, Part, Property, Rig};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use crate::runner::Noise;

/// Keys lie on multiples of this share of a clip.
pub const KEY_STEP: f64 = 1.0 / 32.0;
/// The morph targets of the first node: more than one track holds.
const TARGETS: usize = 4;

fn turn(noise: &mut Noise, most_radians: f64) -> DQuat {
    DQuat::from_axis_angle(noise.vector(-1.0..1.0).normalize_or(DVec3::X), noise.within(0.0..most_radians))
}

/// A skeleton of `depth` levels with a skin, rigid pieces and morph targets, and no clips.
///
/// As in real files, its armature may be mirrored or scaled by 100, and it does not rest in its bind pose.
pub fn model(noise: &mut Noise, depth: usize) -> (Part, Rig) {
    let armature = noise.pick(&[1.0, 0.01, 100.0, -1.0]);
    let (root, length) = (DAffine3::from_quat(turn(noise, 3.0)), 1.0 / (depth as f64).sqrt() / armature);
    let mut rig = Rig { root, weights: vec![0.0, 0.4, 0.0, 0.0], ..Rig::default() };
    rig.nodes.push(Node {
        scale: DVec3::splat(armature),
        targets: 0..TARGETS,
        ..Node::new("armature", None)
    });
    // One chain, and a few branches.
    for number in 1..depth + 3 {
        let parent = if number < depth { number - 1 } else { (noise.next() * (depth - 1) as f64) as usize };
        let (translation, rotation) = (noise.vector(-1.0..1.0) * length, turn(noise, 3.0));
        rig.nodes.push(Node { translation, rotation, ..Node::new(format!("bone{number}"), Some(parent)) });
    }
    let (rest, count) = (rig.rest_pose(), rig.nodes.len());
    for (node, rest) in rest.iter().enumerate() {
        let inverse_bind = (*rest * DAffine3::from_quat(turn(noise, 0.2))).inverse();
        rig.joints.push(Joint { node, inverse_bind, skin: 0 });
    }
    rig.joints.push(Joint { node: count - 1, inverse_bind: DAffine3::IDENTITY, skin: count });

    let mut part = Part::default();
    for vertex in 0..60 {
        let (node, binding) = if vertex < 6 {
            (count - 1, Binding { node: count - 1, influences: vec![(count, 1.0)], ..Binding::default() })
        } else {
            let node = (noise.next() * count as f64) as usize;
            (node, skinned(noise, &rig, node))
        };
        part.positions.push(rest[node].translation + noise.vector(-0.3..0.3));
        part.normals.push(noise.vector(-1.0..1.0).normalize_or(DVec3::Y).as_vec3());
        part.bindings.push(vertex);
        rig.bindings.push(binding);
    }
    part.triangles = (0..20).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
    (part, rig)
}

/// A vertex that follows `node` and up to three of its ancestors.
fn skinned(noise: &mut Noise, rig: &Rig, node: usize) -> Binding {
    let chain =
        std::iter::successors(Some(node), |&node| rig.nodes[node].parent).take(noise.pick(&[1, 2, 3, 4]));
    let mut influences = Vec::from_iter(chain.map(|joint| (joint, noise.within(0.01..1.0) as f32)));
    let total: f32 = influences.iter().map(|(_, weight)| weight).sum();
    influences.iter_mut().for_each(|(_, weight)| *weight /= total);
    influences.sort_by(|a, b| b.1.total_cmp(&a.1));
    let targets = Vec::from_iter((0..TARGETS).filter(|_| noise.chance(0.2)));
    let deltas = targets.into_iter().map(|at| (at, [(); 2].map(|()| noise.vector(-0.1..0.1).as_vec3())));
    Binding { node: 0, influences, deltas: deltas.collect(), is_flat: false }
}

/// The numbers of a key that takes `node` a little way from its rest pose.
pub fn value(noise: &mut Noise, node: &Node, property: Property) -> Vec<f64> {
    match property {
        Property::Translation => (node.translation * noise.vector(0.5..1.5)).to_array().into(),
        // A quaternion and its negation are the same turn.
        Property::Rotation => (node.rotation * turn(noise, 0.6) * noise.pick(&[1.0, -1.0])).to_array().into(),
        Property::Scale => (node.scale * noise.vector(0.7..1.3)).to_array().into(),
        Property::Weights => (0..TARGETS).map(|_| noise.within(-0.3..1.2)).collect(),
    }
}

/// What a clip might move: most rotations, and a few other things.
pub fn tracks(noise: &mut Noise, rig: &Rig) -> Vec<(usize, Property)> {
    let rare = 2.0 / rig.nodes.len() as f64;
    let chances = [(Property::Rotation, 0.8), (Property::Translation, 0.3), (Property::Scale, rare)];
    let all =
        (0..rig.nodes.len()).flat_map(|node| chances.map(|(property, chance)| (node, property, chance)));
    let some = all.filter(|&(.., chance)| noise.chance(chance)).map(|(node, property, _)| (node, property));
    some.chain([(0, Property::Weights)]).collect()
}

/// A clip of this `duration`, with every kind of interpolation and unevenly spaced keys.
pub fn clip(noise: &mut Noise, rig: &Rig, duration: f64) -> Clip {
    let channels = tracks(noise, rig).into_iter().map(|(node, property)| {
        let interpolation = noise.pick(&[Interpolation::Step, Interpolation::Linear, Interpolation::Cubic]);
        let density = noise.pick(&[0.05, 0.3]);
        // Other channels may start late and end early.
        let is_kept =
            |&key: &u32| noise.chance(density) || key == if property == Property::Weights { 32 } else { 9 };
        let times = Vec::from_iter((0..=32).filter(is_kept).map(|key| f64::from(key) * KEY_STEP * duration));
        let (mut values, mut last) = (Vec::new(), Vec::new());
        for _ in &times {
            let mut own = value(noise, &rig.nodes[node], property);
            if interpolation != Interpolation::Cubic {
                values.extend(own);
                continue;
            }
            // A spline has no short way round, so exporters keep neighbours on one side.
            if property == Property::Rotation && own.iter().zip(&last).map(|(a, b)| a * b).sum::<f64>() < 0.0
            {
                own.iter_mut().for_each(|part| *part = -*part);
            }
            let [arriving, leaving] = [(); 2]
                .map(|()| Vec::from_iter(own.iter().map(|part| part * noise.within(-1.0..1.0) / duration)));
            values.extend(arriving.iter().chain(&own).chain(&leaving));
            last = own;
        }
        Channel { node, property, interpolation, times, values }
    });
    Clip { name: "clip".into(), channels: channels.collect(), fault: None }
}

pub fn rigged(part: Part, rig: Rig) -> Arc<Model> {
    Arc::new(Model { parts: vec![part], rig: Some(Arc::new(rig)) })
}

/// The place in the scene file's world and the normal of each vertex, read as `docs/pack-format.md` describes them.
/// The object has no parent, and is not turned.
pub fn vertices(object: &Object<'_>, units: Units) -> Vec<[DVec3; 2]> {
    let (mesh, (header, arrays)) = (object.mesh, object.mesh.words().split_at(5));
    let (meshlets, arrays) = arrays.split_at(6 * header[2] as usize);
    let (count, width) = (3 * header[3] as usize, if mesh.is_fine() { 2 } else { 1 });
    let (offsets, normals) = arrays.split_at((2 * width * count).div_ceil(4));
    let number = |words: &[u32], bytes: usize, at: usize| {
        let bit = 8 * bytes * at;
        f64::from((words[bit / 32] << (32 - 8 * bytes - bit % 32)) as i32 >> (32 - 8 * bytes))
    };
    let vector =
        |words, bytes, at: usize| DVec3::from([0, 1, 2].map(|axis| number(words, bytes, 3 * at + axis)));
    let [position, scale, pivot] = [object.position, object.scale, object.pivot]
        .map(|vector| DVec3::from(vector.to_bits().map(f64::from)) / 65_536.0);
    let axes = object.rotation.to_axis_bits().map(|axis| axis.map(|entry| f64::from(entry) / 2f64.powi(30)));
    let (linear, step) = (
        DMat3::from_cols_array_2d(&axes) * DMat3::from_diagonal(scale),
        2f64.powi(header[1] as i32 + mesh.doublings()),
    );
    let centers = meshlets.chunks(6).flat_map(|own| vec![vector(own, 4, 0); (own[5] >> 16 & 63) as usize]);
    let vertex = |(at, center): (usize, DVec3)| {
        let point = position + linear * ((center + vector(offsets, 2 * width, at)) * step - pivot);
        let normal = vector(normals, width, at) / if mesh.is_fine() { 16_384.0 } else { 127.0 };
        [DVec3::from(units.origin) + point / 2f64.powi(units.doublings), normal]
    };
    centers.enumerate().map(vertex).collect()
}
