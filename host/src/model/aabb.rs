//! Boxes along the axes.

use glam::{DAffine3, DVec3};

use super::Part;

/// From its lowest corner to its highest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    pub low: DVec3,
    pub high: DVec3,
}

impl Aabb {
    pub const EMPTY: Self = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };

    pub fn of(part: &Part) -> Self {
        Self::around(part.positions.iter().copied())
    }

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().map(|point| Self { low: point, high: point }).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { low: self.low - by, high: self.high + by }
    }

    /// The box around this one, once `transform` has moved it.
    pub fn moved(self, transform: &DAffine3) -> Self {
        let (center, half) =
            (transform.transform_point3(self.center()), transform.matrix3.abs() * self.size() / 2.0);
        Self { low: center - half, high: center + half }
    }

    /// The centre and the radius of a sphere that holds the box, once `transform` has moved it.
    pub fn moved_sphere(self, transform: &DAffine3) -> (DVec3, f64) {
        (transform.transform_point3(self.center()), (transform.matrix3.abs() * self.size() / 2.0).length())
    }

    pub fn center(self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    pub fn size(self) -> DVec3 {
        self.high - self.low
    }

    pub fn is_empty(self) -> bool {
        self.low.cmpgt(self.high).any()
    }

    pub fn holds(self, point: DVec3) -> bool {
        self.low.cmple(point).all() && point.cmple(self.high).all()
    }

    /// Half of it.
    pub fn area(self) -> f64 {
        let size = self.size();
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}
