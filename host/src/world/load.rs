//! Loads a scene file, or makes up a scene for a bare model.

use std::path::Path;
use std::sync::Arc;

use fixel::parse::scene::{Axis, OutlineEntry, SceneStyle, Section, Whole};
use fixel::scene::{Cull, Form, Shading, ToneMap};

use super::motion::{MotionOptions, Stage};
use super::text::{self, Source};
use super::{Object, ObjectEntry, SceneFile, World, detail, framing, resolve};
use crate::import::Importer;
use crate::model::{AlphaMode, Lighting, Model};
use crate::{Error, Result};

/// Choices that override a scene file, and shape the scene made up for a bare model.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoadOptions {
    /// Width and height in pixels. A bare model gets 320x240 without it.
    pub size: Option<(u32, u32)>,
    /// For every object. A bare model gets Gouraud shading without it.
    pub shading: Option<Shading>,
    /// Adds a black outline, if the scene has none.
    pub outline: bool,
    /// The axis that is up in the model files.
    pub up: Option<Axis>,
    /// The display has no colour, so a bare model stands on pure black or white.
    pub monochrome: bool,
}

impl LoadOptions {
    fn apply(&self, scene: &mut SceneFile) -> Result<()> {
        if let Some((width, height)) = self.size {
            (scene.width, scene.height) = (Some(Whole(width)), Some(Whole(height)));
        }
        let style = scene.render.get_or_insert_default();
        style.shading = self.shading.or(style.shading);
        style.outline = style.outline.or(self.outline.then(OutlineEntry::default));
        for object in &mut scene.object {
            object.up = self.up.or(object.up);
            if self.shading.is_some() {
                object.render.get_or_insert_default().shading = self.shading;
            }
        }
        scene.validate().map_err(Error::new)
    }
}

/// Whether `path` names a scene file rather than a model, by its extension.
pub fn is_scene(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

impl World {
    /// Loads a scene file, or a bare model, which is framed and lit so that it shows well while it turns.
    pub fn load(path: &Path, importer: &mut Importer, options: LoadOptions) -> Result<Self> {
        Self::load_moving(path, importer, options, &MotionOptions::default())
    }

    /// As [`World::load`], with what is to move in a bare model.
    pub fn load_moving(
        path: &Path,
        importer: &mut Importer,
        options: LoadOptions,
        motion: &MotionOptions,
    ) -> Result<Self> {
        let (scene, mut objects) = if !is_scene(path) {
            bare_model_scene(path, &path.to_string_lossy(), importer, (options, motion))?
        } else if *motion == MotionOptions::default() {
            read_scene(path, importer, options)?
        } else {
            return Err(Error::in_file(
                path,
                "a scene file names the clips and parts of each of its objects itself",
            ));
        };
        detail::separate_copies(&mut objects);
        Ok(resolve::world(&scene, objects))
    }
}

/// The JSON text of the scene that [`World::load`] makes up for `model`, in which the model's path is
/// `written_as`.
pub fn starter_scene(
    model: &Path,
    written_as: &str,
    importer: &mut Importer,
    options: LoadOptions,
    motion: &MotionOptions,
) -> Result<String> {
    text::write(&bare_model_scene(model, written_as, importer, (options, motion))?.0)
}

fn read_scene(
    path: &Path,
    importer: &mut Importer,
    options: LoadOptions,
) -> Result<(SceneFile, Vec<Object>)> {
    let source = Source::read(path)?;
    let mut scene = source.parse()?;
    options.apply(&mut scene)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    // Objects that share a model share its upright copy too, and so its flash.
    let mut uprights = foldhash::HashMap::default();
    let stand_in = Arc::new(super::stand_in());
    let mut alpha_modes = foldhash::HashMap::default();
    let mut stage = Stage::default();
    scene.object.iter().enumerate().try_for_each(|(index, entry)| {
        // Scenes travel between Windows and other systems, and / works on all of them.
        let file = |name: &str| folder.join(name.replace('\\', "/"));
        // Report a missing file at the scene's line that names it.
        let blame = |key: &str, name: &str, error: Error| match file(name).metadata() {
            Err(cause) => {
                source.error_at(Section::Object(index), key, format!("cannot open {:?}: {cause}", file(name)))
            }
            Ok(_) => error,
        };
        let model = match entry.shape {
            Some(shape) => importer.shape(shape, entry.segments.map_or(shape.default_segments(), |n| n.0)),
            None if entry.form() != Form::Mesh => Ok(stand_in.clone()),
            None => importer.model_from(
                &file(&entry.path),
                entry.lines,
                detail::least_copied(entry, &scene.render.unwrap_or_default()),
            ),
        };
        let model = model.map_err(|error| blame("path", &entry.path, error))?;
        let upright = uprights.entry((Arc::as_ptr(&model), entry.up.map(|up| up as u8), entry.alpha()));
        let model = upright.or_insert_with(|| resolve::prepared(model, entry.up, entry.alpha())).clone();
        let image = |name| importer.image(&file(name)).map_err(|error| blame("texture", name, error));
        let texture = entry.texture.as_deref().map(image).transpose()?;
        if texture.is_some()
            && entry.form() == Form::Mesh
            && model.parts.iter().all(|part| part.uvs.is_empty())
        {
            let problem = "has a texture but no texture coordinates, so it shows one colour";
            importer.warn(Error::in_file(path, format!("object[{index}] {problem}")));
        }
        let texture = texture.map(|image| {
            let mode = *alpha_modes.entry(Arc::as_ptr(&image)).or_insert_with(|| image.alpha_mode());
            (image, mode)
        });
        let place = |model| resolve::place(model, entry, texture.clone(), &scene.render.unwrap_or_default());
        stage.add(model, entry, place).map_err(|(key, problem)| {
            source.error_at(Section::Object(index), key, format!("object[{index}].{key} {problem}"))
        })
    })?;
    Ok((scene, stage.finish()))
}

/// The scene for a bare model. Its shading is cheap, since the same scene is baked for chips.
fn bare_model_scene(
    path: &Path,
    written_as: &str,
    importer: &mut Importer,
    (options, motion): (LoadOptions, &MotionOptions),
) -> Result<(SceneFile, Vec<Object>)> {
    let model = importer.model(path)?;
    let [min, max] = model.bounds();
    let pivot = framing::rounded(min.midpoint(max), (max - min).max_element() / 1000.0);
    let mut scene = SceneFile {
        version: Some(Whole(1)),
        object: vec![ObjectEntry { path: written_as.into(), pivot: Some(pivot), ..ObjectEntry::default() }],
        render: Some(SceneStyle {
            shading: Some(Shading::Gouraud),
            tonemap: Some(ToneMap::None),
            cull: bare_cull(&model),
            ..SceneStyle::default()
        }),
        ..SceneFile::default()
    };
    options.apply(&mut scene)?;
    motion.apply(&mut scene.object[0]);
    // The object's own shading is needed only to override unlit materials. In a starter scene, it would
    // also override the user's edits of the scene's shading.
    if model.parts.iter().all(|part| part.material.lighting != Lighting::Unlit) {
        scene.object[0].render = None;
    }
    let size = scene.size();
    let style = scene.render.get_or_insert_default();
    let (mut stage, entry) = (Stage::default(), &scene.object[0]);
    stage
        .add(resolve::prepared(model, options.up, None), entry, |model| {
            resolve::place(model, entry, None, style)
        })
        .map_err(|(key, problem)| Error::in_file(path, format!("`{key}` {problem}")))?;
    let objects = stage.finish();
    style.background = Some(framing::background(&objects[0], options.outline, options.monochrome));
    let camera = framing::camera(&objects, size);
    [scene.width, scene.height] = size.map(|side| Some(Whole(side)));
    scene.light = Some(framing::lights(&resolve::camera(&camera, &objects)));
    scene.camera = Some(camera);
    scene
        .validate()
        .map_err(|fault| Error::in_file(path, format!("too large or small to frame: {fault}")))?;
    Ok((scene, objects))
}

/// The `cull` for a model that is seen from outside. `None` leaves it to each material.
fn bare_cull(model: &Model) -> Option<Cull> {
    let materials = || model.parts.iter().map(|part| &part.material);
    if materials().all(|material| material.cull == Some(Cull::Back)) {
        return None;
    }
    // Blender makes materials double-sided by default, so most of those have no back face to show.
    let shows_inside = materials().any(|material| {
        material.alpha_mode != AlphaMode::Opaque || (material.opacity < 1.0 && material.cull.is_some())
    });
    if !shows_inside && model.is_closed() {
        return Some(Cull::Back);
    }
    materials().any(|material| material.cull.is_none()).then_some(Cull::None)
}
