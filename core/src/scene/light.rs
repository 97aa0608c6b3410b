//! Lights.

use crate::math::{Fx, Vec3};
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
}
