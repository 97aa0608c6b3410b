//! Boxes along the axes.

use super::{Fx, Vec3};

/// A box whose sides lie along the axes. It includes its faces.
///
/// ```
/// use fixel::math::{Bounds, Vec3};
///
/// let player = Bounds::around(Vec3::of(0.0, 1.0, 0.0), Vec3::of(0.5, 1.0, 0.5));
/// assert!(player.overlaps(Bounds::around(Vec3::X, Vec3::ONE)));
/// assert!(!player.contains(Vec3::X));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The opposite corner.
    pub max: Vec3,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    /// Holds nothing and overlaps nothing. Its centre and its size are zero.
    pub const EMPTY: Self = Self { min: Vec3::splat(Fx::MAX), max: Vec3::splat(Fx::MIN) };

    /// The box that reaches `half_size` to either side of `center`.
    pub fn around(center: Vec3, half_size: Vec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// Whether it holds no point at all.
    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x || self.min.y > self.max.y || self.min.z > self.max.z
    }

    /// Its middle.
    pub fn center(self) -> Vec3 {
        self.min.zip(self.max, i32::midpoint)
    }

    /// The lengths of its sides.
    pub fn size(self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    /// The distance from its centre to a corner.
    pub fn radius(self) -> Fx {
        (self.max - self.center()).max(Vec3::ZERO).length()
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether `point` lies in it or on it.
    pub fn contains(self, point: Vec3) -> bool {
        self.overlaps(Self { min: point, max: point })
    }

    /// Whether they share a point. Boxes that only touch do.
    pub fn overlaps(self, other: Self) -> bool {
        !Self { min: self.min.max(other.min), max: self.max.min(other.max) }.is_empty()
    }

    /// Its eight corners.
    pub fn corners(self) -> [Vec3; 8] {
        core::array::from_fn(|corner| {
            let [x, y, z] = [1, 2, 4].map(|bit| if corner & bit == 0 { self.min } else { self.max });
            Vec3::new(x.x, y.y, z.z)
        })
    }
}
