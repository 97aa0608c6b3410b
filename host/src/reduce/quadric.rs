//! Sums of squared errors that can be added together and evaluated at any point.
//!
//! After Garland and Heckbert for shape, and Hoppe for attributes.

use std::ops::AddAssign;

use glam::{DVec3, DVec4};

use crate::topology::area_normal;

/// u, v, red, green, blue and alpha, each scaled to the distance that would look as wrong.
pub(super) type Attributes = [f64; 6];

/// A weighted sum of squared linear functions of a point.
#[derive(Clone, Copy, Default)]
pub(super) struct Quadric {
    /// The factors of xx, yy and zz.
    squares: DVec3,
    /// The factors of xy, yz and zx.
    products: DVec3,
    /// The factors of x, y, z and 1.
    linear: DVec4,
}

fn rotated(vector: DVec3) -> DVec3 {
    DVec3::new(vector.y, vector.z, vector.x)
}

impl Quadric {
    /// The squared distance from the plane through `point` with the unit `normal`.
    pub fn plane(normal: DVec3, point: DVec3, weight: f64) -> Self {
        Self::square(normal.extend(-normal.dot(point)), weight)
    }

    fn square(function: DVec4, weight: f64) -> Self {
        let (slope, offset) = (function.truncate(), function.w);
        Self {
            squares: slope * slope * weight,
            products: slope * rotated(slope) * 2.0 * weight,
            linear: (slope * 2.0).extend(offset) * offset * weight,
        }
    }

    pub fn at(&self, point: DVec3) -> f64 {
        point.dot(self.squares * point + self.products * rotated(point)) + self.linear.dot(point.extend(1.0))
    }
}

impl AddAssign for Quadric {
    fn add_assign(&mut self, other: Self) {
        self.squares += other.squares;
        self.products += other.products;
        self.linear += other.linear;
    }
}

/// How far attributes at a point are from what some triangles would have there, squared and
/// weighted by area.
#[derive(Clone, Copy, Default)]
pub(super) struct AttributeQuadric {
    squares: Quadric,
    functions: [DVec4; 6],
    area: f64,
}

impl AttributeQuadric {
    pub fn triangle(points: [DVec3; 3], attributes: [Attributes; 3]) -> Self {
        let ([a, b, c], normal) = (points, area_normal(points));
        // The gradients of the barycentric weights of b and c.
        let [of_b, of_c] = [(c - a).cross(normal), normal.cross(b - a)].map(|v| v / normal.length_squared());
        if !(of_b + of_c).is_finite() {
            return Self::default();
        }
        let mut quadric = Self { area: normal.length() / 2.0, ..Self::default() };
        for (channel, weighted) in quadric.functions.iter_mut().enumerate() {
            let [at_a, at_b, at_c] = attributes.map(|attributes| attributes[channel]);
            let slope = of_b * (at_b - at_a) + of_c * (at_c - at_a);
            let function = slope.extend(at_a - slope.dot(a));
            quadric.squares += Quadric::square(function, quadric.area);
            *weighted = function * quadric.area;
        }
        quadric
    }

    pub fn at(&self, point: DVec3, attributes: Attributes) -> f64 {
        let channels = self.functions.iter().zip(attributes);
        let rest = channels
            .map(|(function, value)| value * (value * self.area - 2.0 * function.dot(point.extend(1.0))));
        self.squares.at(point) + rest.sum::<f64>()
    }
}

impl AddAssign for AttributeQuadric {
    fn add_assign(&mut self, other: Self) {
        self.squares += other.squares;
        self.functions.iter_mut().zip(other.functions).for_each(|(sum, function)| *sum += function);
        self.area += other.area;
    }
}
