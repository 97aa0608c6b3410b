//! Reads model and image files.

mod color;
mod dropped;
mod emission;
mod finish;
mod gltf;
mod image;
mod locate;
mod mtl;
mod normals;
mod obj;
mod obj_objects;
mod polygon;
mod shape;
pub(crate) mod soup;
mod stl;
mod texture;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fixel::asset::Shape;
use foldhash::{HashMap, HashSet};

use self::dropped::Dropped;
use crate::model::{Image, Model};
use crate::{Error, Result};

/// The most triangles in one model.
pub const MAX_TRIANGLES: usize = 20_000_000;
/// The most triangles that a glTF file may add by placing its meshes more than once. Each copy takes
/// memory, so without this a file of a few kilobytes could ask for gigabytes.
pub const MAX_INSTANCED_TRIANGLES: usize = 2_000_000;
/// As [`MAX_INSTANCED_TRIANGLES`], for vertices. A model at both limits renders within 1 GiB.
pub const MAX_INSTANCED_VERTICES: usize = 1_500_000;
/// The most morph targets times vertices in a glTF file.
pub const MAX_MORPH_DELTAS: usize = 20_000_000;
/// The most times and values in all the animations of a glTF file.
pub const MAX_CLIP_VALUES: usize = 32_000_000;
/// The length of the longest clip.
pub const MAX_CLIP_SECONDS: f64 = 16_000.0;
/// The most pixels along a side of an image.
pub const MAX_IMAGE_SIDE: usize = 16_384;
/// The most pixels in an image.
pub const MAX_IMAGE_PIXELS: usize = 8192 * 8192;
/// The furthest from the origin that a vertex may be, so that volumes stay finite.
pub const MAX_COORDINATE: f64 = 1e30;
/// The size of the largest file.
pub const MAX_FILE_BYTES: u64 = 1 << 31;

/// Imports models and images. It reads each file once, and collects warnings and the list of files it read.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("sail.obj");
/// std::fs::write(&path, "mtllib lost.mtl\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4\n")?;
/// let mut importer = fixel_host::import::Importer::default();
/// let model = importer.model(&path)?;
/// assert_eq!((model.triangle_count(), model.area()), (2, 2.0));
/// assert!(importer.warnings()[0].contains("lost.mtl"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Importer {
    /// By path, whether lines are kept beside faces, and what makes it a level.
    models: HashMap<(PathBuf, bool, Option<usize>), Arc<Model>>,
    shapes: HashMap<(Shape, u32), Arc<Model>>,
    images: HashMap<PathBuf, Arc<Image>>,
    /// So that materials which use an image in the same way share one texture.
    textures: HashMap<texture::Recipe, texture::Texture>,
    listings: locate::Listings,
    warnings: Unique<String>,
    files: Unique<PathBuf>,
}

impl Importer {
    /// Reads an OBJ, STL, glTF or GLB file, as its extension says, with its materials and textures.
    ///
    /// An OBJ file's lines and points are left out if it has faces: exporters write stray edges as lines.
    pub fn model(&mut self, path: &Path) -> Result<Arc<Model>> {
        self.model_from(path, None, None)
    }

    /// As [`Importer::model`], with all lines and points.
    pub fn model_with_lines(&mut self, path: &Path) -> Result<Arc<Model>> {
        self.model_from(path, Some(true), None)
    }

    /// One of the built-in shapes, such as a cube or a sphere.
    pub fn shape(&mut self, shape: Shape, segments: u32) -> Result<Arc<Model>> {
        let divided = shape.divided(segments)?;
        Ok(self.shapes.entry((shape, segments)).or_insert_with(|| Arc::new(shape::model(&divided))).clone())
    }

    /// `lines` says whether lines and points are kept beside faces. `None` leaves that to the format. If copies of
    /// meshes add `least_copied` triangles, each part is there once, with its placements.
    pub(crate) fn model_from(
        &mut self,
        path: &Path,
        lines: Option<bool>,
        least_copied: Option<usize>,
    ) -> Result<Arc<Model>> {
        let format = extension(path);
        let keeps_lines = lines.unwrap_or(format != "obj");
        let key = (path.to_owned(), keeps_lines, least_copied.filter(|_| format.starts_with("gl")));
        if let Some(model) = self.models.get(&key) {
            return Ok(model.clone());
        }
        let mut dropped = Dropped::default();
        let soup = match format.as_str() {
            "obj" => obj::read(self, path, &mut dropped),
            "stl" => stl::read(path, &self.read(path)?, &mut dropped),
            "gltf" | "glb" => gltf::read(self, path, least_copied, &mut dropped),
            _ => Err(Error::new("not a model: expected .obj, .stl, .gltf or .glb")),
        };
        let mut model = soup.map_err(|error| error.or_in_file(path))?.into_model_noting(&mut dropped);
        if !keeps_lines && (1..model.triangle_count()).contains(&model.line_count()) {
            model.parts.retain(|part| !part.is_lines);
            if lines.is_none() {
                dropped.add("lines and points (a scene can ask for them with \"lines\": true)");
            }
        }
        finish::simplify_materials(&mut model, &mut dropped);
        let model = Arc::new(model);
        if model.parts.is_empty() {
            return Err(Error::in_file(path, "the model has no faces to draw"));
        }
        if model.positions().any(|position| position.abs().max_element() > MAX_COORDINATE) {
            return Err(Error::in_file(
                path,
                format!("a coordinate is too large: the limit is {MAX_COORDINATE:e}"),
            ));
        }
        if let Some(warning) = dropped.warning() {
            self.warn(Error::in_file(path, warning));
        }
        self.models.insert(key, model.clone());
        Ok(model)
    }

    /// Reads a PNM, PNG, JPEG, BMP, TGA, WebP or KTX2 file, with its alpha channel if it has one.
    pub fn image(&mut self, path: &Path) -> Result<Arc<Image>> {
        self.image_if_known(path)?.ok_or_else(|| Error::in_file(path, image::UNKNOWN_FORMAT))
    }

    /// What was missing or left out, without repeats.
    pub fn warnings(&self) -> &[String] {
        &self.warnings.in_order
    }

    /// The files to watch for changes: all that were read, and all that were looked for and not found.
    pub fn files(&self) -> &[PathBuf] {
        &self.files.in_order
    }

    fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.files.insert(path.to_owned());
        let metadata = fs::metadata(path).map_err(|cause| Error::in_file(path, cause))?;
        if !metadata.is_file() {
            return Err(Error::in_file(path, "not a regular file"));
        }
        if metadata.len() > MAX_FILE_BYTES {
            let limit = MAX_FILE_BYTES >> 30;
            return Err(Error::in_file(path, format!("the file is too large: the limit is {limit} GiB")));
        }
        fs::read(path).map_err(|cause| Error::in_file(path, cause))
    }

    /// Converts the file to UTF-8 if it has a byte order mark. Otherwise its bytes are kept, because a lossy
    /// conversion could make different names in a legacy encoding equal.
    fn read_text(&mut self, path: &Path) -> Result<Vec<u8>> {
        let bytes = self.read(path)?;
        Ok(match encoding_rs::Encoding::for_bom(&bytes) {
            Some((encoding, _)) => encoding.decode(&bytes).0.into_owned().into_bytes(),
            None => bytes,
        })
    }

    pub(crate) fn warn(&mut self, warning: Error) {
        self.warnings.insert(warning.to_string());
    }
}

/// A list that ignores repeats.
#[derive(Debug, Default)]
struct Unique<T> {
    in_order: Vec<T>,
    seen: HashSet<T>,
}

impl<T: Clone + Eq + std::hash::Hash> Unique<T> {
    fn insert(&mut self, item: T) {
        if self.seen.insert(item.clone()) {
            self.in_order.push(item);
        }
    }
}

/// The cause of an error for data that a cargo feature of this crate would decode.
#[cfg(not(all(feature = "draco", feature = "meshopt", feature = "webp", feature = "ktx2")))]
fn needs_feature(what: &str, feature: &str) -> String {
    format!("{what} needs a cargo feature: add `features = [\"{feature}\"]` to fixel-host in Cargo.toml")
}

/// In lower case, and empty if there is none.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn parse_error(path: &Path, error: fixel::parse::Error) -> Error {
    Error::at_line(path, error.line as usize, error.kind)
}

fn check_triangle_count(count: usize) -> Result<()> {
    if count > MAX_TRIANGLES {
        return Err(Error::new(format!("too many triangles: the limit is {MAX_TRIANGLES}")));
    }
    Ok(())
}
