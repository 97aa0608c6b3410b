//! Questions about a scene that draw nothing.
//!
//! A ray is treated as the line of sight of a camera with parallel rays. `cast` finds the objects that lie near it,
//! and `probe` projects their meshlets onto its axes, as drawing projects them onto the screen. So no pose is ever
//! inverted, and a vertex that two triangles share lands on one point.

mod bounds;
mod cast;
mod pick;
mod probe;
mod ray;

pub use ray::{Hit, Ray};
