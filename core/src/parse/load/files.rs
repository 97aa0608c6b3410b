//! Loads all that a scene file names: models, their lines, shapes and textures.

use core::fmt;

use super::scene::{NOT_FOUND, object};
use super::{Storage, whole_file};
use crate::Precision;
use crate::asset::{Mesh, Texture};
use crate::parse::scene::{BoundedScene, Fault, ObjectEntry, SceneStyle, Section};
use crate::parse::{Error, ErrorKind};
use crate::scene::{Form, Material, Object, SceneOf, Shading, Wireframe};

/// Where the files that a scene names come from.
pub trait Files {
    /// The bytes of the file at `path`, as the scene writes it. They are not needed after the next
    /// call, so one buffer can serve every file.
    fn read(&mut self, path: &str) -> Option<&[u8]>;
}

/// Names and bytes, such as those of `include_bytes!`.
impl<const N: usize> Files for [(&str, &[u8]); N] {
    fn read(&mut self, path: &str) -> Option<&[u8]> {
        self.iter().find(|(name, _)| *name == path).map(|&(_, bytes)| bytes)
    }
}

/// Why a scene could not be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadError {
    /// A key of the scene is at fault.
    Scene(Fault),
    /// A file that it names is, or the storage is too small.
    File {
        /// The index of the object that names it.
        object: usize,
        /// The key that does.
        key: &'static str,
        /// The line in that file, and the cause.
        error: Error,
    },
}

impl From<Fault> for LoadError {
    fn from(fault: Fault) -> Self {
        Self::Scene(fault)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scene(fault) => fault.fmt(f),
            Self::File { object, key, error } => write!(f, "object[{object}].{key}: {error}"),
        }
    }
}

impl core::error::Error for LoadError {}

impl<const OBJECTS: usize, const LIGHTS: usize, const PATH: usize> BoundedScene<OBJECTS, LIGHTS, PATH> {
    /// The scene that this file describes, with its meshes and textures in `storage`. Objects that name the
    /// same file or shape share it. Textures keep 8 bits a channel in [`Fine`](crate::Fine), and are RGB565 in
    /// [`Fast`](crate::Fast).
    ///
    /// ```
    /// use fixel::parse::{load::Storage, scene};
    ///
    /// let file = scene::parse::<2, 2, 16>(
    ///     br#"{"camera": {"position": [0, 1, 5]}, "object": [{"path": "mast.obj"}, {"shape": "cube"}]}"#,
    /// )?;
    /// let mut files = [("mast.obj", &b"v 0 0 0\nv 0 2 0\nl 1 2\n"[..])];
    /// let mut words = [0; 256];
    /// let scene = file.load::<fixel::Fast>(&mut files, &mut Storage::new(&mut words))?;
    /// assert_eq!(scene.objects[1].mesh.triangle_count(), 12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`to_scene`](Self::to_scene) and [`Storage::mesh`]. An object with both faces and `lines` takes two
    /// of `OBJECTS`. What was loaded before the error stays in `storage`.
    #[inline(never)]
    pub fn load<'a, P: Precision>(
        &self,
        files: &mut dyn Files,
        storage: &mut Storage<'a>,
    ) -> Result<SceneOf<'a, OBJECTS, LIGHTS>, LoadError> {
        let (style, mut scene) = (self.render.unwrap_or_default(), self.empty_scene()?);
        let mut models = heapless::Vec::<Model<'a>, OBJECTS>::new();
        for (index, entry) in self.object.iter().enumerate() {
            let mut source = Source { files, storage, object: index };
            let same_model = |other: &ObjectEntry<_>| {
                (&other.path, other.shape, other.segments, other.lines)
                    == (&entry.path, entry.shape, entry.segments, entry.lines)
            };
            let model = match self.object.iter().zip(&models).find(|(other, _)| same_model(other)) {
                Some((_, &model)) => model,
                None => source.model::<P, PATH>(entry)?,
            };
            let (at, mipmaps) = (Section::Object(index), entry.mipmaps(&style));
            let placed = if model.is_lines {
                line_object(at, entry, &style, model.mesh)?
            } else {
                let known = (self.object.iter().zip(&scene.objects))
                    .filter(|(other, _)| other.texture == entry.texture && other.mipmaps(&style) == mipmaps)
                    .find_map(|(_, object)| object.material.texture);
                let texture = match (known, &entry.texture) {
                    (None, Some(path)) => Some(source.texture::<P>(path, mipmaps)?),
                    _ => known,
                };
                object(at, entry, &style, model.mesh, texture)?
            };
            // The three lists have the same capacity.
            _ = (models.push(model), scene.objects.push(placed));
        }
        // As in a pack, the file's objects keep their numbers and the children follow.
        for (index, (entry, model)) in self.object.iter().zip(&models).enumerate() {
            let Some(lines) = model.lines else { continue };
            let at = Section::Object(index);
            let child = Object { parent: Some(index as u32), ..line_object(at, entry, &style, lines)? };
            scene.objects.push(child).map_err(|_| at.fault("lines", "needs room for one more object"))?;
        }
        // The camera's range is fitted to objects in the world, so only then do the children lose their pose.
        self.add_camera_and_lights(&mut scene)?;
        for child in scene.objects.iter_mut().skip(self.object.len()) {
            *child = Object { parent: child.parent, ..Object::new(child.mesh, child.material) };
        }
        Ok(scene)
    }
}

fn line_object<'a, Path>(
    at: Section,
    entry: &ObjectEntry<Path>,
    style: &SceneStyle,
    mesh: Mesh<'a>,
) -> Result<Object<'a>, Fault> {
    let plain = object(at, entry, style, mesh, None)?;
    let material = Material { wireframe: Wireframe::All, shading: Shading::Unlit, ..plain.material };
    Ok(Object { material, ..plain })
}

/// What an object's `path` or `shape` gives.
#[derive(Clone, Copy)]
struct Model<'a> {
    mesh: Mesh<'a>,
    /// Whether `mesh` is lines and points, because the file has no faces.
    is_lines: bool,
    /// Those that are drawn beside faces.
    lines: Option<Mesh<'a>>,
}

/// Reads the files of one object.
struct Source<'s, 'a> {
    files: &'s mut dyn Files,
    storage: &'s mut Storage<'a>,
    object: usize,
}

impl<'a> Source<'_, 'a> {
    fn model<P: Precision, const PATH: usize>(
        &mut self,
        entry: &ObjectEntry<heapless::String<PATH>>,
    ) -> Result<Model<'a>, LoadError> {
        let (object, faces) = (self.object, |mesh, lines| Model { mesh, is_lines: false, lines });
        if entry.form() != Form::Mesh {
            return Ok(faces(Mesh::EMPTY, None));
        } else if let Some(shape) = entry.shape {
            let segments = entry.segments.map_or(shape.default_segments(), |segments| segments.0);
            let built = shape.build::<P>(segments, self.storage.unused).map(|mesh| mesh.words().len());
            let mesh = built
                .map_err(|_| whole_file(ErrorKind::StorageFull))
                .and_then(|len| self.storage.take_mesh(len));
            return mesh.map(|mesh| faces(mesh, None)).map_err(|error| LoadError::File {
                object,
                key: "shape",
                error,
            });
        }
        let obj = self.files.read(&entry.path).ok_or(Section::Object(object).fault("path", NOT_FOUND))?;
        let blame = |error| LoadError::File { object, key: "path", error };
        let if_any = |mesh: Result<_, Error>| match mesh {
            Err(Error { kind: ErrorKind::NoFaces, .. }) => Ok(None),
            other => other.map(Some).map_err(blame),
        };
        Ok(match if_any(self.storage.mesh::<P>(obj))? {
            Some(mesh) if entry.lines == Some(true) => faces(mesh, if_any(self.storage.lines::<P>(obj))?),
            Some(mesh) => faces(mesh, None),
            None => Model { mesh: self.storage.lines::<P>(obj).map_err(blame)?, is_lines: true, lines: None },
        })
    }

    fn texture<P: Precision>(&mut self, path: &str, mipmaps: bool) -> Result<Texture<'a>, LoadError> {
        let pnm = self.files.read(path).ok_or(Section::Object(self.object).fault("texture", NOT_FOUND))?;
        let built =
            if P::FINE { self.storage.build_deep_texture(pnm) } else { self.storage.build_texture(pnm) };
        let texture = built.and_then(|mut len| {
            if mipmaps {
                let grown = Texture::add_mipmaps(self.storage.unused, false);
                len = grown.map_err(|_| whole_file(ErrorKind::StorageFull))?.words().len();
            }
            self.storage.take_texture(len)
        });
        texture.map_err(|error| LoadError::File { object: self.object, key: "texture", error })
    }
}
