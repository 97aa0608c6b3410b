//! Levels: objects whose mesh is made of placed pieces.
//!
//! Nothing is kept of a piece. The plan, and then each band, `walk` the level's tree from near to far, and leave out
//! the branches that cannot matter to them. So a level takes one extent, however large it is. A piece's level of detail
//! and its place in the order follow from the plan alone, and are the same in every band.

mod draw;
mod edges;
mod plan;
mod walk;

pub(super) use draw::draw;
pub(super) use edges::for_each_meshlet;
pub(super) use plan::{count, cull};
