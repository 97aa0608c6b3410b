//! Finds the image, sampler and texture coordinates that a material's texture stands for.

use std::path::Path;
use std::sync::Arc;

use fixel::scene::{Filter, Wrap};
use foldhash::HashMap;
use glam::{Affine2, Vec2};

use super::buffers::{Buffers, Resource};
use super::document::{Sampler, Texture, TextureInfo, Whole};
use crate::import::{Importer, image};
use crate::model::Image;
use crate::{Error, Result};

// OpenGL's constants.
const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// glTF has v = 0 at an image's top row, and Fixel at its bottom row.
pub const FLIP_V: Affine2 = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);

/// An image, and how it lies on a surface.
#[derive(Clone)]
pub struct Binding {
    pub image: Arc<Image>,
    pub mapping: Mapping,
    pub filter: Filter,
}

/// Which texel each point of a surface shows.
#[derive(Clone, Copy, PartialEq)]
pub struct Mapping {
    /// The n of `TEXCOORD_n`.
    pub uv_set: u32,
    /// From the file's coordinates to Fixel's.
    pub uv_transform: Affine2,
    pub wrap: [Wrap; 2],
}

pub struct Textures<'a> {
    importer: &'a mut Importer,
    /// The glTF file.
    path: &'a Path,
    buffers: &'a Buffers<'a>,
    /// By index, and whether the alpha is kept. `None` for one that is missing or in an unknown format.
    images: HashMap<(Whole, bool), Option<Arc<Image>>>,
}

impl<'a> Textures<'a> {
    pub fn new(importer: &'a mut Importer, path: &'a Path, buffers: &'a Buffers<'a>) -> Self {
        Self { importer, path, buffers, images: HashMap::default() }
    }

    /// `None`, with a warning, if the image is missing or in an unknown format.
    pub fn bind(&mut self, info: Option<&TextureInfo>, keeps_alpha: bool) -> Result<Option<Binding>> {
        let Some((info, index)) = info.and_then(|info| Some((info, info.index?))) else { return Ok(None) };
        let document = self.buffers.document;
        let texture = index.item_of(&document.textures, "texture")?;
        let Some(source) = best_source(texture) else {
            self.warn_of_format(&format!("texture {}", index.0));
            return Ok(None);
        };
        let Some(image) = self.image(source, keeps_alpha)? else { return Ok(None) };

        // Some exporters name a sampler without writing any.
        let default = Sampler::default();
        let sampler = texture.sampler.and_then(|index| document.samplers.get(index.0)).unwrap_or(&default);
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode as u32 {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let filter = if sampler.mag_filter as u32 == NEAREST { Filter::Nearest } else { Filter::Bilinear };

        let own = &info.extensions.transform;
        let scale = own.scale.map_or(Vec2::ONE, Vec2::from);
        let uv_transform =
            FLIP_V * Affine2::from_scale_angle_translation(scale, -own.rotation, own.offset.into());
        // The cast turns a negative set into 0.
        let uv_set = own.tex_coord.unwrap_or(info.tex_coord) as u32;
        Ok(Some(Binding { image, mapping: Mapping { uv_set, uv_transform, wrap }, filter }))
    }

    fn image(&mut self, index: Whole, keeps_alpha: bool) -> Result<Option<Arc<Image>>> {
        if let Some(image) = self.images.get(&(index, keeps_alpha)) {
            return Ok(image.clone());
        }
        let mut image = if keeps_alpha { self.decode(index)? } else { self.image(index, true)? };
        if let Some(image) = image.as_mut().filter(|_| !keeps_alpha) {
            Image::make_opaque(image);
        }
        self.images.insert((index, keeps_alpha), image.clone());
        Ok(image)
    }

    fn decode(&mut self, index: Whole) -> Result<Option<Arc<Image>>> {
        let source = index.item_of(&self.buffers.document.images, "image")?;
        let image = match source.buffer_view {
            Some(view) => image::decode(self.path, self.buffers.view(view)?)?,
            None => {
                match Resource::find(source.uri.as_deref().unwrap_or_default(), self.importer, self.path)? {
                    Resource::Embedded(bytes) => image::decode(self.path, &bytes)?,
                    Resource::File(file) => return self.importer.image_or_warn(&file),
                    Resource::Missing(name) => {
                        self.importer.warn_of_missing_texture(self.path, &name);
                        return Ok(None);
                    }
                }
            }
        };
        if image.is_none() {
            self.warn_of_format(&format!("image {}", index.0));
        }
        Ok(image.map(Arc::new))
    }

    fn warn_of_format(&mut self, what: &str) {
        let cause = format!("{what} is {}; drawing without it", image::UNKNOWN_FORMAT);
        self.importer.warn(Error::in_file(self.path, cause));
    }
}

/// The plain image comes first where there is one, so that a model looks the same with any cargo features.
fn best_source(texture: &Texture) -> Option<Whole> {
    texture.source.or(texture.extensions.webp.source).or(texture.extensions.ktx2.source)
}
