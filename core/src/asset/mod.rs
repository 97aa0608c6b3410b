//! Meshes and textures: borrowed views of words, in flash or in storage that the caller lends.

mod check;
#[doc(hidden)]
pub mod level;
pub(crate) mod live;
mod mesh;
mod mesh_builder;
mod mipmaps;
pub(crate) mod posed;
mod refit;
mod shape;
mod texture;

pub use mesh::Mesh;
pub(crate) use mesh::{Face, Meshlet, MeshletData, face_normal, widen};
pub use mesh_builder::{Grid, MeshBuilder, Vertex};
pub use shape::{DividedShape, Shape};
pub use texture::{TexelFormat, Texture};

/// What follows the first `count` words, if there are that many.
pub(crate) const fn after(words: &[u32], count: usize) -> &[u32] {
    if let Some((_, rest)) = words.split_at_checked(count) { rest } else { &[] }
}

/// `a == b`, without reading an asset that is compared with itself.
fn same_words(a: &[u32], b: &[u32]) -> bool {
    core::ptr::eq(a, b) || a == b
}
