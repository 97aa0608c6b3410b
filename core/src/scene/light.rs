//! Lights.

use crate::math::{Angle, Fx, Vec3};
use crate::pixel::Color;

/// A source of light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Light {
    /// Reaches every surface alike.
    Ambient {
        /// Added to the diffuse sum.
        color: Color,
    },
    /// Parallel rays, like the sun's.
    Directional {
        /// The way that the light travels, at any length.
        direction: Vec3,
        /// The light on a surface that faces it.
        color: Color,
    },
    /// Spreads from a point and falls with the square of the distance.
    Point {
        /// Where it is.
        position: Vec3,
        /// The light on a surface that faces it from `distance` away.
        color: Color,
        /// Where `color` is measured. A scene file's lights have 1.
        distance: Fx,
    },
    /// A point light that shines in a cone.
    Spot {
        /// Where it is.
        position: Vec3,
        /// The cone's axis, at any length.
        direction: Vec3,
        /// The light on a surface that faces it from `distance` away, within `inner`.
        color: Color,
        /// Where `color` is measured.
        distance: Fx,
        /// The angle from the axis at which it starts to fade.
        inner: Angle,
        /// The angle from the axis at which it ends: up to 90°.
        outer: Angle,
    },
}
