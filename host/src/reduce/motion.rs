//! Tells the simplifier where a surface bends or morphs, so that a straight arm keeps its elbow.

use glam::DVec3;

use crate::model::{Binding, Rig};

/// Following the wrong joint costs about as much as a position error of this share of the model's size.
const JOINT_WEIGHT: f64 = 0.2;

/// For each binding, a vector that differs between vertices which move differently, in shares of the model's `size`.
/// Empty if nothing bends.
pub(super) fn signatures(rig: &Rig, size: f64) -> Vec<DVec3> {
    let is_rigid = |binding: &Binding| binding.deltas.is_empty() && binding.influences.len() == 1;
    if rig.bindings.iter().all(is_rigid) && rig.joints.iter().enumerate().all(|(at, joint)| joint.skin == at)
    {
        return Vec::new();
    }
    // Steps of irrational length keep any two joints or targets apart.
    let scatter = |number: usize| (DVec3::new(0.819_173, 0.671_044, 0.549_700) * (number + 1) as f64).fract();
    let pose = rig.rest_pose();
    let signature = |binding: &Binding| {
        let joints = binding.influences.iter().map(|&(joint, weight)| scatter(joint) * f64::from(weight));
        let joint = &rig.joints[binding.influences[0].0];
        let to_model = pose[joint.node] * joint.inverse_bind;
        let targets = binding
            .deltas
            .iter()
            .map(|&(target, [delta, _])| to_model.transform_vector3(delta.into()) * (scatter(target) + 0.5));
        joints.sum::<DVec3>() * JOINT_WEIGHT + targets.sum::<DVec3>() / size
    };
    rig.bindings.iter().map(signature).collect()
}
