//! Questions about a scene that draw nothing.
//!
//! A ray is treated as the line of sight of a camera with parallel rays. `cast` finds the objects that lie near it,
//! `probe` and `sieve` their pieces and meshlets, and `search` projects those onto its axes, as drawing projects them
//! onto the screen. So no pose is ever inverted.

mod bounds;
mod cast;
mod crossing;
mod overlap;
mod pick;
mod probe;
mod ray;
mod search;
mod sieve;

pub use overlap::Overlap;
pub use ray::{Hit, Ray};
