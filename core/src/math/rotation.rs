//! Orientations.

use core::ops::Mul;

use super::scaled::{Matrix, Vector, unit_length};
use super::wide::{mul_30, mul_wide, saturate, shared_dot};
use super::{Angle, Fx, Ints, Vec3, each, same};

const ONE: i32 = 1 << 30;

/// An orientation: where the x, y and z axes point.
///
/// `a * b` rotates by `b`, then by `a`. No input makes a constructor panic: one that names no
/// direction gives [`Rotation::IDENTITY`].
///
/// ```
/// use fixel::math::{Angle, Rotation, Vec3};
///
/// let quarter = Rotation::about_y(Angle::degrees(90.0));
/// assert_eq!(quarter * Vec3::Z, Vec3::X);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rotation {
    /// With 30 fraction bits.
    axes: [Ints; 3],
}

impl Default for Rotation {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Rotation {
    /// No rotation.
    pub const IDENTITY: Self = Self { axes: [[ONE, 0, 0], [0, ONE, 0], [0, 0, ONE]] };

    /// Counter-clockwise, seen from the tip of the x axis.
    pub fn about_x(angle: Angle) -> Self {
        let (sin, cos) = angle.sin_cos_bits();
        Self { axes: [[ONE, 0, 0], [0, cos, sin], [0, -sin, cos]] }
    }

    /// Counter-clockwise, seen from the tip of the y axis.
    pub fn about_y(angle: Angle) -> Self {
        let (sin, cos) = angle.sin_cos_bits();
        Self { axes: [[cos, 0, -sin], [0, ONE, 0], [sin, 0, cos]] }
    }

    /// Counter-clockwise, seen from the tip of the z axis.
    pub fn about_z(angle: Angle) -> Self {
        let (sin, cos) = angle.sin_cos_bits();
        Self { axes: [[cos, sin, 0], [-sin, cos, 0], [0, 0, ONE]] }
    }

    /// About x, then y, then z, as a scene file's `rotation`.
    pub fn from_angles(x: Angle, y: Angle, z: Angle) -> Self {
        Self::about_z(z) * Self::about_y(y) * Self::about_x(x)
    }

    /// Counter-clockwise, seen from the tip of `axis`, which has any length.
    pub fn from_axis_angle(axis: Vec3, angle: Angle) -> Self {
        let Some(axis) = Vector::from(&axis).direction() else { return Self::IDENTITY };
        let (sin, cos) = Angle::from_bits(angle.to_bits() / 2).sin_cos_bits();
        let [x, y, z] = axis.map(|entry| mul_30(entry, sin));
        Self::from_quaternion_bits([cos, x, y, z])
    }

    /// From the quaternion `w + xi + yj + zk`, which has any length.
    pub fn from_quaternion(w: Fx, x: Fx, y: Fx, z: Fx) -> Self {
        Self::from_quaternion_bits([w, x, y, z].map(Fx::to_bits))
    }

    /// From a quaternion `[w, x, y, z]` of raw integers at any common scale, as sensors give them.
    pub fn from_quaternion_bits([w, x, y, z]: [i32; 4]) -> Self {
        let mut parts = [[w, 0, 0], [x, y, z]];
        if !unit_length(&mut parts) {
            return Self::IDENTITY;
        }
        let [[w, ..], [x, y, z]] = parts;
        Self::from_unit_quaternion([w, x, y, z], mul_30)
    }

    /// `product` multiplies two parts, and gives 30 fraction bits. Sums wrap only far from unit length.
    #[inline(always)]
    pub(super) fn from_unit_quaternion([w, x, y, z]: [i32; 4], product: impl Fn(i32, i32) -> i32) -> Self {
        let twice = |a, b, c, d| product(a, b).wrapping_add(product(c, d)) << 1;
        let diagonal = |a, b| ONE.wrapping_sub(twice(a, a, b, b));
        Self {
            axes: [
                [diagonal(y, z), twice(x, y, w, z), twice(x, z, -w, y)],
                [twice(x, y, -w, z), diagonal(x, z), twice(y, z, w, x)],
                [twice(x, z, w, y), twice(y, z, -w, x), diagonal(x, y)],
            ],
        }
    }

    /// Points -z along `forward`, and y as near to `up` as it can. This is how a camera looks.
    pub fn looking(forward: Vec3, up: Vec3) -> Self {
        Self::looking_along(&Vector::from(&forward), up)
    }

    pub(crate) fn looking_along(forward: &Vector, up: Vec3) -> Self {
        let back = forward.negated();
        // Straight up or down, any other axis serves as `up`.
        let sideways = [up, -Vec3::Z, Vec3::Y].map(|up| Vector::from(&up).cross(&back));
        let axes = sideways.iter().find_map(|right| {
            // Made orthogonal once more, as `right` is mostly rounding where `up` is almost along the view.
            let up = back.cross(&back.cross(right).cross(&back));
            Some([up.cross(&back).direction()?, up.direction()?, back.direction()?])
        });
        axes.map_or(Self::IDENTITY, |axes| Self { axes })
    }

    /// From the x, y and z axes as raw integers with 30 fraction bits. They are used as given, so
    /// they may mirror or skew.
    pub const fn from_axis_bits(axes: [[i32; 3]; 3]) -> Self {
        Self { axes }
    }

    /// The x, y and z axes as raw integers with 30 fraction bits.
    pub const fn to_axis_bits(self) -> [[i32; 3]; 3] {
        self.axes
    }

    /// The rotation that undoes this one.
    pub fn inverse(self) -> Self {
        Self { axes: each!(|i| each!(|j| self.axes[j][i])) }
    }

    /// The rotation that is `t` of the way to `other`, by the shorter way round and at an even speed. A `t`
    /// outside 0..1 goes on past the ends. [`Quat::nlerp`](super::Quat::nlerp) is many times quicker.
    #[must_use]
    pub fn slerp(self, other: Self, t: Fx) -> Self {
        let [w, x, y, z] = (self.inverse() * other).scaled_quaternion();
        let axis = Vec3::from_bits([x, y, z]);
        let half = Angle::atan2(axis.length(), Fx::from_bits(w.saturating_abs()));
        let angle = Angle::from_bits((mul_wide(half.to_bits() as i32, t.to_bits()) >> 15) as u32);
        // Through a quaternion, so that errors do not grow when each result is the next one's start.
        let turned = self * Self::from_axis_angle(axis, if w < 0 { -angle } else { angle });
        Self::from_quaternion_bits(turned.scaled_quaternion())
    }

    /// Its quaternion `[w, x, y, z]`, at a length from 2^29 to 2^30.
    #[inline(never)]
    pub(super) fn scaled_quaternion(&self) -> [i32; 4] {
        let [[xx, xy, xz], [yx, yy, yz], [zx, zy, zz]] = self.axes.map(|axis| axis.map(|entry| entry >> 2));
        // Each row is the quaternion times one of its own parts. The largest part gives the most exact row.
        let rows = [
            [ONE / 4 + xx + yy + zz, yz - zy, zx - xz, xy - yx],
            [yz - zy, ONE / 4 + xx - yy - zz, xy + yx, zx + xz],
            [zx - xz, xy + yx, ONE / 4 - xx + yy - zz, yz + zy],
            [xy - yx, zx + xz, yz + zy, ONE / 4 - xx - yy + zz],
        ];
        rows.iter().enumerate().max_by_key(|(i, row)| row[i % 4]).map_or(rows[0], |(_, row)| *row)
    }

    /// The inverse as a matrix: its rows are the axes.
    pub(crate) fn inverse_matrix(&self) -> Matrix {
        Matrix::new(&self.axes, -30)
    }

    /// `== IDENTITY`, without the library's slow comparison of bytes.
    pub(crate) fn is_identity(&self) -> bool {
        same(self.axes.as_flattened(), Self::IDENTITY.axes.as_flattened())
    }

    /// `vector`, rotated; rounded and saturating.
    #[inline(never)]
    fn turn(&self, vector: &Ints) -> Ints {
        core::array::from_fn(|i| {
            saturate(shared_dot(&each!(|j| self.axes[j][i]), vector).wrapping_add(1 << 29) >> 30)
        })
    }
}

impl Mul for Rotation {
    type Output = Self;
    #[inline(never)]
    fn mul(self, first: Self) -> Self {
        Self { axes: each!(|i| self.turn(&first.axes[i])) }
    }
}

impl Mul<Vec3> for Rotation {
    type Output = Vec3;
    fn mul(self, vector: Vec3) -> Vec3 {
        Vec3::from_bits(self.turn(&vector.to_bits()))
    }
}
