//! Poses a world at one time, straight from the glTF specification. It reads the file's own keys.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};

use crate::model::{Channel, Clip, Interpolation, Model, Part, Property, Rig};
use crate::world::{Motion, Object, Parent, World};

/// `world` after `seconds`, with each object's clip looping. Nothing in the result moves.
pub fn posed(world: &World, seconds: f64) -> World {
    World { objects: posed_objects(&world.objects, |_| seconds), ..world.clone() }
}

/// `time` tells how far each clip has played.
pub(crate) fn posed_objects(objects: &[Object], time: impl Fn(&Clip) -> f64) -> Vec<Object> {
    let (mut posed, mut poses) = (Vec::<Object>::new(), Vec::<Option<Pose>>::new());
    for object in objects {
        let mut new = Object { motion: Motion::default(), ..object.clone() };
        if let Some(Parent { object: parent, node }) = object.parent {
            let part = poses[parent].as_ref().zip(node).map_or(DAffine3::IDENTITY, |(pose, node)| {
                pose.nodes[node] * pose.rest_nodes[node].inverse()
            });
            let moved = posed[parent].to_world(0.0) * part * objects[parent].to_world(0.0).inverse();
            (new.position, new.axes) = (moved.transform_point3(new.position), moved.matrix3 * new.axes);
        }
        let playing = object.model.rig.as_deref().zip(object.motion.animation);
        let pose = playing.map(|(rig, clip)| Pose::new(rig, &rig.clips[clip], time(&rig.clips[clip])));
        if let Some(pose) = &pose {
            new.model = Arc::new(Model::new(object.model.parts.iter().map(|part| pose.part(part)).collect()));
        }
        posed.push(new);
        poses.push(pose);
    }
    posed
}

/// From the model of object number `index` to the world, with the turntable at `turn` degrees. A child goes round with
/// its topmost ancestor.
pub(super) fn to_world(objects: &[Object], index: usize, turn: f64) -> DAffine3 {
    let ancestors = std::iter::successors(objects[index].parent, |parent| objects[parent.object].parent);
    match ancestors.last().map(|top| &objects[top.object]) {
        Some(top) => top.to_world(turn) * top.to_world(0.0).inverse() * objects[index].to_world(0.0),
        None => objects[index].to_world(turn),
    }
}

struct Pose<'a> {
    rig: &'a Rig,
    /// From each node's space to the model's: now, and at rest.
    nodes: Vec<DAffine3>,
    rest_nodes: Vec<DAffine3>,
    weights: Vec<f64>,
}

impl<'a> Pose<'a> {
    fn new(rig: &'a Rig, clip: &Clip, seconds: f64) -> Self {
        let time = if clip.duration() > 0.0 { seconds.rem_euclid(clip.duration()) } else { 0.0 };
        let mut moved =
            Rig { root: rig.root, nodes: rig.nodes.clone(), weights: rig.weights.clone(), ..Rig::default() };
        for channel in &clip.channels {
            let (node, value) = (&mut moved.nodes[channel.node], sample(channel, time));
            match channel.property {
                Property::Translation => node.translation = DVec3::from_slice(&value),
                Property::Rotation => node.rotation = unit_quaternion(&value),
                Property::Scale => node.scale = DVec3::from_slice(&value),
                Property::Weights => moved.weights[node.targets.clone()].copy_from_slice(&value),
            }
        }
        Self { rig, nodes: moved.rest_pose(), rest_nodes: rig.rest_pose(), weights: moved.weights }
    }

    /// Takes each vertex back from the rest pose to its mesh's space, morphs it, and skins it.
    fn part(&self, rest: &Part) -> Part {
        let mut part = rest.clone();
        for ((position, normal), &binding) in
            part.positions.iter_mut().zip(&mut part.normals).zip(&rest.bindings)
        {
            let binding = &self.rig.bindings[binding as usize];
            let [before, now] = [&self.rest_nodes, &self.nodes].map(|nodes| {
                let weighted = |&(joint, weight): &(usize, f32)| {
                    let joint = &self.rig.joints[joint];
                    DMat4::from(nodes[joint.node] * joint.inverse_bind) * f64::from(weight)
                };
                DAffine3::from_mat4(binding.influences.iter().map(weighted).sum())
            });
            let mut point = before.inverse().transform_point3(*position);
            let mut direction = (before.matrix3.transpose() * normal.as_dvec3()).normalize_or_zero();
            for &(target, [of_point, of_direction]) in &binding.deltas {
                let change = self.weights[target] - self.rig.weights[target];
                point += change * of_point.as_dvec3();
                direction += change * of_direction.as_dvec3();
            }
            *position = now.transform_point3(point);
            let inverse = Some(now.matrix3.inverse()).filter(DMat3::is_finite).unwrap_or(DMat3::IDENTITY);
            *normal = (inverse.transpose() * direction).normalize_or_zero().as_vec3();
        }
        if self.rig.is_flat(rest) { with_face_normals(&part) } else { part }
    }
}

fn with_face_normals(part: &Part) -> Part {
    let mut flat = part.without_geometry();
    for triangle in &part.triangles {
        let [a, b, c] = triangle.map(|at| part.positions[at as usize]);
        let corners = triangle.map(|at| flat.copy_vertex(part, at));
        corners
            .iter()
            .for_each(|&at| flat.normals[at as usize] = (b - a).cross(c - a).normalize_or_zero().as_vec3());
        flat.triangles.push(corners);
    }
    flat
}

fn unit_quaternion(parts: &[f64]) -> DQuat {
    DQuat::from_vec4(DVec4::from_slice(parts).normalize_or(DVec4::W))
}

/// Appendix C of the glTF specification.
fn sample(channel: &Channel, time: f64) -> Vec<f64> {
    let Channel { times, values, interpolation, property, .. } = channel;
    let keys = Vec::from_iter(values.chunks(values.len() / times.len()));
    let third = keys[0].len() / 3;
    let value = |key: usize| {
        if *interpolation == Interpolation::Cubic { &keys[key][third..2 * third] } else { keys[key] }
    };
    let Some(key) = times.iter().rposition(|&own| own <= time) else { return value(0).to_vec() };
    let Some(span) = times.get(key + 1).map(|next| next - times[key]) else { return value(key).to_vec() };
    let (t, from, to) = ((time - times[key]) / span, value(key), value(key + 1));
    let each = |component: &dyn Fn(usize) -> f64| (0..from.len()).map(component).collect();
    match interpolation {
        Interpolation::Step => from.to_vec(),
        Interpolation::Linear if *property == Property::Rotation => {
            unit_quaternion(from).slerp(unit_quaternion(to), t).to_array().to_vec()
        }
        Interpolation::Linear => each(&|at| (1.0 - t) * from[at] + t * to[at]),
        Interpolation::Cubic => each(&|at| {
            (2.0 * t.powi(3) - 3.0 * t * t + 1.0) * from[at]
                + span * (t.powi(3) - 2.0 * t * t + t) * keys[key][2 * third + at]
                + (3.0 * t * t - 2.0 * t.powi(3)) * to[at]
                + span * (t.powi(3) - t * t) * keys[key + 1][at]
        }),
    }
}
