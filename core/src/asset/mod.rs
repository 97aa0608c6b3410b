//! Meshes and textures: borrowed views of words, in flash or in storage that the caller lends.

mod cells;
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

use bytemuck::Pod;
pub use mesh::Mesh;
pub(crate) use mesh::{Face, Meshlet, MeshletData, face_normal, widen};
pub use mesh_builder::{Grid, MeshBuilder, Vertex};
pub use shape::{DividedShape, Shape};
pub use texture::{TexelFormat, Texture};

/// What follows the first `count` words, if there are that many.
pub(crate) const fn after(words: &[u32], count: usize) -> &[u32] {
    if let Some((_, rest)) = words.split_at_checked(count) { rest } else { &[] }
}

/// Takes `count` records off the front of `words`. A record's size is a whole number of words.
#[inline(always)]
pub(crate) fn take<'a, T: Pod>(words: &mut &'a [u32], count: usize) -> Option<&'a [T]> {
    bytemuck::try_cast_slice(words.split_off(..count.checked_mul(size_of::<T>() / 4)?)?).ok()
}

/// The same for one record.
#[inline(always)]
pub(crate) fn take_one<'a, T: Pod>(words: &mut &'a [u32]) -> Option<&'a T> {
    take(words, 1)?.first()
}

/// As [`take`], to write.
#[inline(always)]
pub(crate) fn take_mut<'a, T: Pod>(words: &mut &'a mut [u32], count: usize) -> Option<&'a mut [T]> {
    bytemuck::try_cast_slice_mut(words.split_off_mut(..count.checked_mul(size_of::<T>() / 4)?)?).ok()
}

/// `a == b`, without reading an asset that is compared with itself.
fn same_words(a: &[u32], b: &[u32]) -> bool {
    core::ptr::eq(a, b) || a == b
}
