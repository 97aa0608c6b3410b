//! From files to something drawable, on the device: no heap and no bake.
//!
//! A [`Storage`] turns OBJ and PNM bytes into meshes and textures. With the `json` feature, a parsed
//! scene file's `load` does so for all that it names. `docs/loading.md` says how this differs from a bake.
//!
//! ```
//! use fixel::Fast;
//! use fixel::parse::load::Storage;
//! use fixel::scene::{Material, Object};
//!
//! let mut words = [0; 256];
//! let mut storage = Storage::new(&mut words);
//! let mesh = storage.mesh::<Fast>(b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")?;
//! let texture = storage.texture(b"P2 2 1 15  0 15")?;
//! let object = Object::new(mesh, Material::textured(texture));
//! assert_eq!(object.mesh.triangle_count(), 2);
//! # Ok::<(), fixel::parse::Error>(())
//! ```

#[cfg(feature = "json")]
mod files;
mod mesh;
#[cfg(feature = "json")]
mod scene;

#[cfg(feature = "json")]
pub use files::{Files, LoadError};
use mesh::Elements;

use super::{Error, ErrorKind, pnm};
use crate::Precision;
use crate::asset::{Mesh, TexelFormat, Texture};

/// A bump allocator for meshes and textures, over words that the caller provides. A load that fails
/// takes none.
#[derive(Debug)]
pub struct Storage<'a> {
    unused: &'a mut [u32],
}

impl<'a> Storage<'a> {
    /// The words need not be cleared.
    pub const fn new(words: &'a mut [u32]) -> Self {
        Self { unused: words }
    }

    /// The words that nothing has taken.
    pub fn into_unused(self) -> &'a mut [u32] {
        self.unused
    }

    /// Reads the faces of an OBJ file as one mesh. Materials are left to the caller.
    ///
    /// While it works, it also needs 3 words for each triangle, 4 for each `v`, `vt` and `vn`, and 9 for
    /// each distinct corner.
    ///
    /// # Errors
    /// The file has a fault or no faces, a number is out of range, or the storage is too small.
    pub fn mesh<P: Precision>(&mut self, obj: &[u8]) -> Result<Mesh<'a>, Error> {
        let len = mesh::build::<P>(obj, Elements::Faces, self.unused)?;
        self.take_mesh(len)
    }

    /// Reads the lines and points of an OBJ file as one mesh, to be drawn with
    /// [`Wireframe::All`](crate::scene::Wireframe::All).
    ///
    /// # Errors
    /// As for [`Storage::mesh`], with each line or point in place of a triangle.
    pub fn lines<P: Precision>(&mut self, obj: &[u8]) -> Result<Mesh<'a>, Error> {
        let len = mesh::build::<P>(obj, Elements::Lines, self.unused)?;
        self.take_mesh(len)
    }

    /// Reads a PNM image as an RGB565 texture, the kind for a panel.
    ///
    /// # Errors
    /// The file has a fault, a side is above [`Texture::MAX_SIDE`], or the storage is too small.
    pub fn texture(&mut self, pnm: &[u8]) -> Result<Texture<'a>, Error> {
        self.build_texture(pnm).and_then(|len| self.take_texture(len))
    }

    /// As [`Storage::texture`], but keeps eight bits a channel in twice the room.
    ///
    /// # Errors
    /// As for [`Storage::texture`].
    pub fn deep_texture(&mut self, pnm: &[u8]) -> Result<Texture<'a>, Error> {
        self.build_deep_texture(pnm).and_then(|len| self.take_texture(len))
    }

    /// Leaves the texture at the start of the unused words, and returns its length.
    fn build_texture(&mut self, pnm: &[u8]) -> Result<usize, Error> {
        self.image(pnm, TexelFormat::Rgb565, |size, pixels, words| {
            Texture::build(size, pixels, words).is_ok()
        })
    }

    fn build_deep_texture(&mut self, pnm: &[u8]) -> Result<usize, Error> {
        self.image(pnm, TexelFormat::Rgba8888, |size, pixels, words| {
            Texture::build_deep(size, pixels.map(|[r, g, b]| [r, g, b, 255]), words).is_ok()
        })
    }

    fn image(
        &mut self,
        pnm: &[u8],
        format: TexelFormat,
        build: impl FnOnce([u16; 2], &mut dyn Iterator<Item = [u8; 3]>, &mut [u32]) -> bool,
    ) -> Result<usize, Error> {
        let (reader, mut fault) = (pnm::Reader::new(pnm)?, whole_file(ErrorKind::StorageFull));
        let size @ [width, height] = [reader.width(), reader.height()];
        if width.max(height) > Texture::MAX_SIDE {
            return Err(whole_file(ErrorKind::TextureTooLarge));
        }
        let mut pixels = reader.map_while(|pixel| pixel.map_err(|error| fault = error).ok());
        if !build(size, &mut pixels, self.unused) {
            return Err(fault);
        }
        Ok(Texture::words_needed(format, width, height))
    }

    fn take_mesh(&mut self, len: usize) -> Result<Mesh<'a>, Error> {
        Mesh::new(self.take(len)).map_err(|_| whole_file(ErrorKind::StorageFull))
    }

    fn take_texture(&mut self, len: usize) -> Result<Texture<'a>, Error> {
        Texture::new(self.take(len)).map_err(|_| whole_file(ErrorKind::StorageFull))
    }

    fn take(&mut self, len: usize) -> &'a [u32] {
        self.unused.split_off_mut(..len).unwrap_or_default()
    }
}

/// An error in the file as a whole.
fn whole_file(kind: ErrorKind) -> Error {
    Error { line: 1, kind }
}
