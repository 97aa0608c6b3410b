//! Rays, and what they hit.

use crate::math::scaled::{Matrix, Vector};
use crate::math::wide::{mul_wide, saturate};
use crate::math::{Fx, Ints, Vec3, each};

/// A straight line from a point, for [`Scene::raycast`](crate::scene::Scene::raycast).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Nothing further away is hit.
    pub length: Fx,
    /// Of unit length with 30 fraction bits, or zero.
    pub(super) direction: Ints,
}

/// Where a ray first meets a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The index of the object that has the triangle. A model's further materials are children of its first, so
    /// compare with [`Scene::is_part_of`](crate::scene::Scene::is_part_of).
    pub object: usize,
    /// In the world.
    pub point: Vec3,
    /// The triangle's, in the world. It has length 1, and is on the side that the ray came from.
    pub normal: Vec3,
    /// From the ray's origin.
    pub distance: Fx,
}

impl Ray {
    /// As long as an [`Fx`] can be. `direction` has any length; if it is zero, the ray hits nothing.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self::along(origin, &Vector::from(&direction))
    }

    /// From one point to another, and no further: a line of sight, or one step of a bullet.
    pub fn between(from: Vec3, to: Vec3) -> Self {
        Self::new(from, to - from).within(from.distance(to))
    }

    /// Straight down, along -y.
    pub const fn down(origin: Vec3) -> Self {
        Self { origin, length: Fx::MAX, direction: [0, -1 << 30, 0] }
    }

    pub(super) fn along(origin: Vec3, direction: &Vector) -> Self {
        Self { origin, length: Fx::MAX, direction: direction.direction().unwrap_or_default() }
    }

    /// The same ray, but this long.
    #[must_use]
    pub const fn within(self, length: Fx) -> Self {
        Self { length, ..self }
    }

    /// Where it points, at length 1.
    pub fn direction(&self) -> Vec3 {
        Vec3::from_unit_bits(self.direction)
    }

    /// The point at `distance` from its origin.
    pub fn at(&self, distance: Fx) -> Vec3 {
        let (origin, distance) = (self.origin.to_bits(), distance.to_bits());
        let step = |i: usize| (mul_wide(self.direction[i], distance) + (1 << 29)) >> 30;
        Vec3::from_bits(each!(|i| saturate(i64::from(origin[i]) + step(i))))
    }

    /// From the world's axes to the ray's: right, up and ahead. Right is level, so that it tells upright boxes apart
    /// as well as any axis can.
    pub(super) fn axes(&self) -> Matrix {
        let ahead @ [x, y, z] = self.direction;
        let right = if x | z == 0 { None } else { Vector::new([-z, 0, x], 0).direction() };
        let right @ [right_x, _, right_z] = right.unwrap_or([1 << 30, 0, 0]);
        let product = |a, b| (mul_wide(a, b) >> 30) as i32;
        let level = (product(right_z, x) - product(right_x, z)).min(1 << 30);
        Matrix { rows: [right, [-product(right_z, y), level, product(right_x, y)], ahead], exponent: -30 }
    }
}
