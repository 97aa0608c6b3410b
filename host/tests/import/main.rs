//! Imports small files that each have one trait of real exports.

mod gltf;
mod images;
mod materials;
mod obj;
mod stl;

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use fixel_host::import::Importer;
use fixel_host::model::Model;
use image::{ImageFormat, RgbaImage};
use tempfile::TempDir;

/// A temporary folder, and an importer to read from it.
struct Folder {
    root: TempDir,
    importer: Importer,
}

impl Folder {
    fn new() -> Self {
        Self { root: TempDir::new().unwrap(), importer: Importer::default() }
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    fn model(&mut self, name: &str, content: impl AsRef<[u8]>) -> Model {
        let path = self.write(name, content);
        Model::clone(&self.importer.model(&path).unwrap())
    }

    /// The message for a model that is refused, from the file's name on.
    fn refusal(&mut self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.write(name, content);
        let message = self.importer.model(&path).unwrap_err().to_string();
        message[self.root.path().as_os_str().len() + 1..].to_owned()
    }
}

/// An image file of one row.
fn encode(pixels: &[[u8; 4]], format: ImageFormat) -> Vec<u8> {
    let image = RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap();
    let mut file = Cursor::new(Vec::new());
    image::DynamicImage::from(image).write_to(&mut file, format).unwrap();
    file.into_inner()
}
