//! Rays, and what they hit.

use crate::math::curves::inverse_root_table;
use crate::math::scaled::{Matrix, Vector};
use crate::math::wide::{dot_high, mul_30, mul_fraction, mul_wide, saturate};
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
    pub(super) spread: Fx,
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
        Self { origin, length: Fx::MAX, direction: [0, -1 << 30, 0], spread: Fx::ZERO }
    }

    pub(super) fn along(origin: Vec3, direction: &Vector) -> Self {
        Self { direction: direction.direction().unwrap_or_default(), ..Self::down(origin) }
    }

    /// The same ray, but this long.
    #[must_use]
    pub const fn within(self, length: Fx) -> Self {
        Self { length, ..self }
    }

    /// Lets it meet the pieces of a level at a coarser level of detail, which is quicker: the one that a camera would
    /// draw if its pixels were `spread` wide at a distance of 1. With 0, the default, it meets every triangle.
    #[must_use]
    pub const fn with_spread(self, spread: Fx) -> Self {
        Self { spread, ..self }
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
        let level = if x | z == 0 { [1 << 30, 0, 0] } else { Vector::new([-z, 0, x], 0).entries };
        // The axes need not have one length. These two are a little under 1, so that no entry passes 2^30.
        let square = dot_high(&level, &level) as u32;
        let is_short = u32::from(square < 1 << 28);
        let inverse = (inverse_root_table((square << (2 + 2 * is_short)).max(1 << 30)).saturating_sub(4))
            >> (1 - is_short);
        let right @ [right_x, _, right_z] = each!(|i| mul_fraction(level[i], inverse) * 2);
        let up = [-mul_30(right_z, y), mul_30(right_z, x) - mul_30(right_x, z), mul_30(right_x, y)];
        Matrix { rows: [right, up, ahead], exponent: -30 }
    }
}
