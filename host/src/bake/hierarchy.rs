//! Puts objects into the space of their parents.

use fixel::math::{Vec3, fx};
use fixel::scene::Object;
use glam::{DAffine3, DMat3, DVec3};

use super::placement::{axis_bits, vector};
use crate::world::World;
use crate::{Error, Result};

fn exact(vector: Vec3) -> DVec3 {
    DVec3::from(vector.to_bits().map(f64::from)) / 65_536.0
}

/// From an object's model space to its parent's, or to the world.
pub(super) fn to_parent(object: &Object<'_>) -> DAffine3 {
    let axes =
        object.rotation.to_axis_bits().map(|axis| axis.map(|entry| f64::from(entry) / f64::from(1 << 30)));
    let linear = DMat3::from_cols_array_2d(&axes) * DMat3::from_diagonal(exact(object.scale));
    DAffine3::from_mat3_translation(linear, exact(object.position) - linear * exact(object.pivot))
}

/// The index of an object, and then those of its ancestors.
pub(super) fn lineage(placed: &[Object<'_>], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |&at| Some(placed[at].parent? as usize))
}

/// Gives each of `placed` the parent that its object has in `world`, and leaves it where it is.
pub(super) fn adopt(world: &World, placed: &mut [Object<'_>]) -> Result<()> {
    // Backwards, so that a parent is still in the world's space.
    for (index, object) in world.objects.iter().enumerate().rev() {
        let Some(parent) = object.parent else { continue };
        let (from_world, child) = (to_parent(&placed[parent.object]).inverse(), &mut placed[index]);
        let linear = from_world.matrix3 * to_parent(child).matrix3;
        let position = from_world.transform_point3(exact(child.position));
        let lengths = DVec3::new(linear.x_axis.length(), linear.y_axis.length(), linear.z_axis.length());
        if !(position.abs().max(lengths).max_element() < 32_000.0 && fx(lengths.min_element()) > 0) {
            return Err(Error::new(format!(
                "object[{index}] is too far from its parent, or too different in size"
            )));
        }
        child.scale = vector(lengths * exact(child.scale).signum());
        // The axes have 14 more bits than the scale, and make up for its rounding.
        child.rotation = axis_bits(linear * DMat3::from_diagonal(exact(child.scale).recip()));
        (child.position, child.parent) = (vector(position), Some(parent.object as u32));
    }
    Ok(())
}
