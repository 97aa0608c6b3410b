//! Turns MTL libraries into materials, allowing for the habits of exporters.

use std::path::{Path, PathBuf};

use fixel::parse::mtl::{Map, Reader, Statement};
use fixel::scene::{Filter, Wrap};
use foldhash::{HashMap, HashSet};
use glam::{Affine2, DVec2, DVec3};

use super::color::{color_scale, srgb_color, srgb_light};
use super::dropped::Dropped;
use super::emission::Emission;
use super::soup::Group;
use super::texture::{Recipe, Texture};
use super::{Importer, extension, parse_error};
use crate::model::Material;
use crate::{Error, Result};

/// A material as its library has it.
#[derive(Clone, Default)]
struct Definition {
    library: PathBuf,
    is_from_blender: bool,
    diffuse: Option<DVec3>,
    specular: DVec3,
    emissive: DVec3,
    shininess: Option<f64>,
    opacity: Option<f64>,
    transparency: Option<f64>,
    is_matte: bool,
    texture: Option<TextureMap>,
    mask: Option<TextureMap>,
    emissive_map: Option<TextureMap>,
    /// The kinds of map that it has and that are not drawn.
    other_maps: Vec<&'static str>,
}

/// An image file, and where it lies on the faces.
#[derive(Clone)]
struct TextureMap {
    file: String,
    uv_transform: Affine2,
    wrap: [Wrap; 2],
}

/// The materials that one OBJ file can use.
pub(super) struct Materials<'a> {
    importer: &'a mut Importer,
    model: &'a Path,
    definitions: HashMap<Vec<u8>, Definition>,
    /// The names in `definitions`, by their [`normalized`] form.
    normalized_names: HashMap<String, Vec<u8>>,
    loaded: HashSet<PathBuf>,
    lacks_library: bool,
}

impl<'a> Materials<'a> {
    /// Reads the libraries on the model's `mtllib` lines.
    pub fn load(importer: &'a mut Importer, model: &'a Path, lines: &[&[u8]]) -> Result<Self> {
        let (definitions, normalized_names, loaded) = Default::default();
        let mut materials =
            Self { importer, model, definitions, normalized_names, loaded, lacks_library: false };
        for line in lines.iter().filter(|line| !line.is_empty()) {
            materials.load_line(&String::from_utf8_lossy(line))?;
        }
        Ok(materials)
    }

    fn load_line(&mut self, line: &str) -> Result<()> {
        let mut found = Vec::from_iter(self.locate(line, self.model));
        if found.is_empty() {
            // `\ ` is a space within a name. NUL is in no name, so it can stand in for one.
            let escaped = line.replace("\\ ", "\0");
            let names = escaped.split_whitespace().map(|name| name.replace('\0', " "));
            found.extend(names.filter_map(|name| self.locate(&name, self.model)));
        }
        if found.is_empty() {
            // The two files were often renamed together after the export.
            let sibling = self.model.with_extension("mtl");
            self.importer.files.insert(sibling.clone());
            found.extend(sibling.is_file().then_some(sibling));
        }
        if found.is_empty() {
            self.lacks_library = true;
            let cause = format!("material library {line:?} not found; using a default material");
            self.importer.warn(Error::in_file(self.model, cause));
        }
        found.into_iter().try_for_each(|path| self.load_file(path))
    }

    fn load_file(&mut self, path: PathBuf) -> Result<()> {
        if !self.loaded.insert(path.clone()) {
            return Ok(());
        }
        let text = self.importer.read_text(&path)?;
        let mut definitions: Vec<(&[u8], Definition)> = Vec::new();
        let reader = Reader::new(&text).map_err(|error| parse_error(&path, error))?;
        let blank = Definition {
            library: path.clone(),
            is_from_blender: reader.is_from_blender(),
            ..Default::default()
        };
        for statement in reader {
            match (statement, definitions.last_mut()) {
                (Ok(Statement::NewMaterial(name)), _) => definitions.push((name, blank.clone())),
                (Ok(statement), Some((_, definition))) => definition.apply(statement),
                (Ok(_), None) => {}
                (Err(error), _) => {
                    let cause = format!("{}; ignoring this line", error.kind);
                    self.importer.warn(Error::at_line(&path, error.line as usize, cause));
                }
            }
        }
        // Libraries are searched in order, so the first of a name counts.
        for (name, definition) in definitions {
            self.normalized_names.entry(normalized(name)).or_insert_with(|| name.to_vec());
            self.definitions.entry(name.to_vec()).or_insert(definition);
        }
        Ok(())
    }

    /// Gives `group` the material that `usemtl name` selects.
    pub fn assign(&mut self, name: &[u8], group: &mut Group, dropped: &mut Dropped) -> Result<()> {
        let by_normalized_name = || self.definitions.get(self.normalized_names.get(&normalized(name))?);
        let Some(definition) = self.definitions.get(name).or_else(by_normalized_name).cloned() else {
            return self.assign_undefined(&String::from_utf8_lossy(name), group);
        };
        group.material = definition.untextured();
        definition.other_maps.iter().for_each(|kind| dropped.add(format!("{kind} maps")));
        self.assign_texture(&definition, group)?;
        self.assign_emissive_texture(&definition, group)
    }

    fn assign_texture(&mut self, definition: &Definition, group: &mut Group) -> Result<()> {
        let [color, mask] = [&definition.texture, &definition.mask].map(|map| {
            let map = map.as_ref()?;
            Some((self.locate_texture(&map.file, &definition.library)?, map))
        });
        // Blender's image takes the place of the colour, yet old versions write both.
        if color.is_some() && definition.is_from_blender {
            group.material.color = None;
        }
        let (recipe, map) = match (color, mask) {
            (None, None) => return Ok(()),
            (None, Some((mask, map))) => (Recipe::Masked { color: None, mask }, map),
            (Some((color, map)), Some((mask, _))) => (Recipe::Masked { color: Some(color), mask }, map),
            (Some((color, map)), None) => (Recipe::WithAlpha(color), map),
        };
        if let Some(Texture { image, alpha_mode }) = self.importer.texture(recipe)? {
            (group.material.texture, group.material.alpha_mode) = (Some(image), alpha_mode);
            (group.material.wrap, group.uv_transform) = (map.wrap, map.uv_transform);
        }
        Ok(())
    }

    fn assign_emissive_texture(&mut self, definition: &Definition, group: &mut Group) -> Result<()> {
        let Some(map) = &definition.emissive_map else { return Ok(()) };
        let Some(path) = self.locate_texture(&map.file, &definition.library) else { return Ok(()) };
        // As with `Kd`, exporters leave the colour black where the image takes its place.
        let color = if definition.emissive == DVec3::ZERO { DVec3::ONE } else { definition.emissive };
        let texture = self.importer.texture(Recipe::Opaque(path))?;
        group.emission = texture.map(|Texture { image, .. }| Emission {
            image,
            color,
            wrap: map.wrap,
            uv_transform: map.uv_transform,
            filter: Filter::Bilinear,
            has_own_uvs: false,
        });
        Ok(())
    }

    fn assign_undefined(&mut self, name: &str, group: &mut Group) -> Result<()> {
        const IMAGES: [&str; 10] = ["ppm", "pgm", "pbm", "pnm", "png", "jpg", "jpeg", "bmp", "tga", "webp"];

        if !self.lacks_library && IMAGES.contains(&extension(Path::new(name)).as_str()) {
            // The Aurora renderer's convention.
            if let Some(path) = self.locate_texture(name, self.model) {
                group.material.texture =
                    self.importer.texture(Recipe::UpsideDown(path))?.map(|texture| texture.image);
            }
        } else if !self.loaded.is_empty() && !self.lacks_library && !matches!(name, "" | "(null)") {
            let cause = format!("material {name:?} is in no library; using a default material");
            self.importer.warn(Error::in_file(self.model, cause));
        }
        Ok(())
    }

    fn locate(&mut self, name: &str, referrer: &Path) -> Option<PathBuf> {
        let referrers = [referrer, self.model];
        let found = self.importer.locate(name, &referrers);
        found.or_else(|| self.importer.locate(name.split_once(" #")?.0.trim_end(), &referrers))
    }

    fn locate_texture(&mut self, name: &str, referrer: &Path) -> Option<PathBuf> {
        let found = self.locate(name, referrer);
        if found.is_none() {
            self.importer.warn_of_missing_texture(referrer, name);
        }
        found
    }
}

/// A name without what may differ between the two files: case, quotes and a trailing `#comment`.
fn normalized(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name).to_lowercase();
    let is_comment = |(_, after): &(&str, &str)| !after.starts_with(|first: char| first.is_ascii_digit());
    let name = name.split_once(" #").filter(is_comment).map_or(&*name, |(before, _)| before);
    name.trim_end().trim_matches('"').to_owned()
}

impl TextureMap {
    /// `None` if it names no file. Blender writes `.` for an image that has none.
    fn of(map: Map<'_, f64>) -> Option<Self> {
        let scale = DVec2::from_array(map.scale.map(|scale| scale.unwrap_or(1.0))).as_vec2();
        let offset = DVec2::from_array(map.offset.map(Option::unwrap_or_default)).as_vec2();
        (!matches!(map.file, b"" | b".")).then(|| Self {
            file: String::from_utf8_lossy(map.file).into_owned(),
            uv_transform: Affine2::from_scale_angle_translation(scale, 0.0, offset),
            wrap: [if map.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2],
        })
    }
}

impl Definition {
    fn apply(&mut self, statement: Statement<'_, f64>) {
        let reflectance = |rgb| {
            let color = DVec3::from_array(rgb).max(DVec3::ZERO);
            color * color_scale(color.max_element())
        };
        let light = |rgb| DVec3::from_array(rgb).max(DVec3::ZERO);
        match statement {
            Statement::NewMaterial(_) => {}
            Statement::Diffuse(rgb) if self.is_from_blender => {
                self.diffuse = Some(srgb_color(reflectance(rgb)))
            }
            Statement::Diffuse(rgb) => self.diffuse = Some(reflectance(rgb)),
            Statement::Specular(rgb) => self.specular = reflectance(rgb),
            Statement::Emissive(rgb) if self.is_from_blender => self.emissive = srgb_light(light(rgb)),
            Statement::Emissive(rgb) => self.emissive = light(rgb),
            Statement::Shininess(exponent) => self.shininess = Some(exponent),
            Statement::Opacity(opacity) => self.opacity = Some(opacity),
            Statement::Transparency(transparency) => self.transparency = Some(transparency),
            Statement::Illumination(model) => self.is_matte = model < 2.0,
            Statement::DiffuseMap(map) => self.texture = TextureMap::of(map),
            Statement::OpacityMap(map) => self.mask = TextureMap::of(map),
            Statement::EmissiveMap(map) => self.emissive_map = TextureMap::of(map),
            Statement::OtherMap(kind) => self.other_maps.push(kind),
        }
    }

    fn untextured(&self) -> Material {
        let default = Material::default();
        // Exporters write `Ns 0` for no highlight. As an exponent, 0 would wash out every lit pixel.
        let shininess = self.shininess.unwrap_or(default.shininess);
        let shines = !self.is_matte && shininess >= 1.0;
        // Exporters disagree on which end of `d` and `Tr` is opaque. None wants an invisible surface.
        let opacity = self.opacity.or(self.transparency.map(|transparency| 1.0 - transparency));
        Material {
            // Maya and others write `Kd 0 0 0` where the texture takes the colour's place.
            color: self.diffuse.filter(|&color| self.texture.is_none() || color != DVec3::ZERO),
            specular: if shines { self.specular } else { DVec3::ZERO },
            shininess: if shines { shininess } else { default.shininess },
            // Beside a map, `Ke` only tints that map.
            emissive: if self.emissive_map.is_some() { DVec3::ZERO } else { self.emissive },
            opacity: opacity.filter(|&opacity| opacity > 0.0).map_or(1.0, |opacity| opacity.min(1.0)),
            ..default
        }
    }
}
