//! Moves a primitive's vertices into the world: first its morph targets, then its skin or its node.

use glam::{DMat3, DMat4, DVec3, Mat4, Vec3};

use super::accessor::Accessors;
use super::document::{Attributes, Skin};
use super::geometry::Geometry;
use crate::{Error, Result};

/// The most morph targets of a primitive that may have a weight at once.
const MAX_ACTIVE_TARGETS: usize = 256;

/// A primitive's positions and normals after morphing, in its mesh's coordinates.
pub struct Morphed {
    pub positions: Vec<Vec3>,
    /// Empty if the primitive has none.
    pub normals: Vec<Vec3>,
}

/// Adds each target's displacements, times its weight.
pub fn morph(
    geometry: &Geometry,
    targets: &[Attributes],
    weights: &[f32],
    accessors: &Accessors<'_>,
) -> Result<Morphed> {
    let mut morphed = Morphed { positions: geometry.positions.clone(), normals: geometry.normals.clone() };
    let active = targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0);
    if active.clone().count() > MAX_ACTIVE_TARGETS {
        return Err(Error::new(format!(
            "too many morph targets have a weight: the limit is {MAX_ACTIVE_TARGETS}"
        )));
    }
    for (target, &weight) in active {
        for (name, values) in [("POSITION", &mut morphed.positions), ("NORMAL", &mut morphed.normals)] {
            let Some(&index) = target.get(name) else { continue };
            let accessor = accessors.get(index)?;
            let displacement = accessor.floats()?;
            for (value, &vertex) in values.iter_mut().zip(&geometry.source_vertices) {
                if vertex as usize >= accessor.count {
                    return Err(accessor.fault("does not have one value per position"));
                }
                *value += weight * Vec3::from(displacement(vertex));
            }
        }
    }
    Ok(morphed)
}

/// For each joint of `skin`, the transform from the mesh's coordinates to the joint's.
pub fn inverse_binds(skin: &Skin, accessors: &Accessors<'_>) -> Result<Vec<DMat4>> {
    let Some(index) = skin.inverse_bind_matrices else { return Ok(vec![DMat4::IDENTITY; skin.joints.len()]) };
    let accessor = accessors.get(index)?;
    if accessor.count < skin.joints.len() {
        return Err(accessor.fault("does not have one matrix per joint"));
    }
    let matrices = (0..skin.joints.len() as u32).map(accessor.floats()?);
    Ok(matrices.map(|matrix| Mat4::from_cols_array(&matrix).as_dmat4()).collect())
}

/// For each joint of `skin`, the transform from the bind pose to the world. `to_world` is by node.
pub fn joint_matrices(skin: &Skin, to_world: &[DMat4], accessors: &Accessors<'_>) -> Result<Vec<DMat4>> {
    let joints = skin.joints.iter().zip(inverse_binds(skin, accessors)?);
    joints.map(|(node, inverse_bind)| Ok(*node.item_of(to_world, "node")? * inverse_bind)).collect()
}

/// The joints that move a vertex, from the strongest down, with weights that add up to 1.
pub fn influences(geometry: &Geometry, vertex: usize) -> Vec<(usize, f64)> {
    let sets = geometry.influences.iter().map(|set| set[vertex]);
    let all = sets.flat_map(|set| set.joints.map(usize::from).into_iter().zip(set.weights.map(f64::from)));
    let mut used = Vec::from_iter(all.filter(|&(_, weight)| weight > 0.0 && weight.is_finite()));
    if used.is_empty() {
        // Real files have vertices whose weights are all zero or NaN. Those follow their first joint.
        used.push((geometry.influences[0][vertex].joints[0].into(), 1.0));
    }
    let total: f64 = used.iter().map(|&(_, weight)| weight).sum();
    used.iter_mut().for_each(|(_, weight)| *weight /= total);
    used.sort_by(|a, b| b.1.total_cmp(&a.1));
    used
}

/// A vertex's transform to the world: the weighted mean of its joints' matrices.
pub fn skin(geometry: &Geometry, vertex: usize, joint_matrices: &[DMat4]) -> Result<Transform> {
    let weighted = |(joint, weight): (usize, f64)| {
        let missing =
            || Error::new(format!("joint {joint} is out of range: the skin has {}", joint_matrices.len()));
        Ok(*joint_matrices.get(joint).ok_or_else(missing)? * weight)
    };
    influences(geometry, vertex).into_iter().map(weighted).sum::<Result<DMat4>>().map(Transform::new)
}

/// A transform to the world, ready for positions and normals.
#[derive(Clone, Copy)]
pub struct Transform {
    matrix: DMat4,
    normal_matrix: DMat3,
    /// Whether it reverses the winding of triangles.
    pub is_mirrored: bool,
}

impl Transform {
    pub fn new(matrix: DMat4) -> Self {
        let linear = DMat3::from_mat4(matrix);
        Self { matrix, normal_matrix: linear.inverse().transpose(), is_mirrored: linear.determinant() < 0.0 }
    }

    pub fn position(&self, position: Vec3) -> DVec3 {
        self.matrix.transform_point3(position.into())
    }

    /// Of unit length, or zero if the transform flattens the mesh.
    pub fn normal(&self, normal: Vec3) -> Vec3 {
        (self.normal_matrix * normal.as_dvec3()).normalize_or_zero().as_vec3()
    }
}
