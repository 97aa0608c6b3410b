//! Meshes and textures: borrowed views of words, in flash or in storage that the caller lends.

mod mesh;
mod mesh_builder;
mod texture;

pub use mesh::Mesh;
pub(crate) use mesh::{Meshlet, MeshletData, face_normal};
pub use mesh_builder::{Grid, MeshBuilder, Vertex};
pub use texture::{TexelFormat, Texture};
