//! Which pixels a triangle covers, and which of those are nearest.
//!
//! A pixel is covered if its centre is inside the triangle, or on a top or left edge. Coverage is
//! exact, so triangles that share an edge draw each pixel along it once.

pub(crate) mod cover;
mod depth;
mod edges;
mod planes;
mod runs;

pub(crate) use edges::Triangle;
pub(crate) use planes::{Gradients, Plane};
pub(crate) use runs::{Run, Runs, visible_runs};

use crate::Precision;

/// The rows whose edges are walked in one pass.
pub(crate) const ROWS_AT_ONCE: usize = 32;

/// A triangle's first column in a row, and the one after its last.
pub(crate) type Span = [i32; 2];

/// Added to every nearness, so that no rounding takes one down to the background's 0.
#[inline(always)]
pub(crate) fn depth_bias<P: Precision>() -> i32 {
    if P::FINE { 16 } else { 16 << 14 }
}
