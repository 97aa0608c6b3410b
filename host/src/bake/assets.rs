//! Encodes each model and texture of a world once.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use fixel::Precision;
use fixel::asset::{TexelFormat, Texture};
use fixel::scene::{Shading, Wrap};
use foldhash::HashMap;
use glam::Vec2;

use super::BakeOptions;
use super::meshes::{self, EncodedModel, Needs};
use crate::model::{Image, Model, Part};
use crate::world::{Surface, World};
use crate::{Result, reduce};

/// The words of every mesh and texture, and where each starts.
pub(super) struct Assets {
    pub words: Vec<u32>,
    models: HashMap<*const Model, EncodedModel>,
    /// With whether it has holes.
    textures: HashMap<TextureKey, (usize, bool)>,
    pub rounding: Rounding,
}

/// An image, whether it is cut out and whether it has mipmaps.
type TextureKey = (*const Image, bool, bool);

fn texture_key(image: &Arc<Image>, surface: &Surface) -> TextureKey {
    (Arc::as_ptr(image), surface.cutout, surface.mipmaps)
}

/// What storing the models lost.
#[derive(Default)]
pub(super) struct Rounding {
    /// For each object of the world: its model's grid.
    pub grids: Vec<meshes::ModelGrid>,
    /// The furthest that a texture coordinate may have moved, in texels.
    pub texels: f64,
}

impl Assets {
    pub fn build<P: Precision>(world: &World, options: &BakeOptions) -> Result<Self> {
        let mut needs = HashMap::<*const Model, Vec<Needs>>::default();
        for object in &world.objects {
            let parts = needs
                .entry(Arc::as_ptr(&object.model))
                .or_insert_with(|| vec![Needs::default(); object.surfaces.len()]);
            for (needs, surface) in parts.iter_mut().zip(&object.surfaces) {
                needs.normals |= !matches!(surface.shading, Shading::Flat | Shading::Unlit);
                needs.face_normals |= surface.shading == Shading::Flat && surface.texture.is_none();
                needs.uvs |= surface.texture.is_some();
            }
        }
        let mut assets = Self {
            words: Vec::new(),
            models: HashMap::default(),
            textures: HashMap::default(),
            rounding: Rounding::default(),
        };
        for object in &world.objects {
            let key = Arc::as_ptr(&object.model);
            if !assets.models.contains_key(&key) {
                assets
                    .models
                    .insert(key, meshes::encode::<P>(&object.model, &needs[&key], &mut assets.words)?);
            }
            let model = &assets.models[&key];
            assets.rounding.grids.push(model.grid);
            for (surface, part) in object.surfaces.iter().zip(&model.parts) {
                let Some(image) = &surface.texture else { continue };
                assets.rounding.texels =
                    assets.rounding.texels.max(part.uv_error * image.longer_side() as f64);
                if let Entry::Vacant(entry) = assets.textures.entry(texture_key(image, surface)) {
                    entry.insert((
                        assets.words.len(),
                        encode_texture(image, surface, options, &mut assets.words)?,
                    ));
                }
            }
        }
        Ok(assets)
    }

    pub fn model(&self, model: &Arc<Model>) -> &EncodedModel {
        &self.models[&Arc::as_ptr(model)]
    }

    /// The surface's texture, and whether it has holes.
    pub fn texture(&self, surface: &Surface) -> Result<Option<(Texture<'_>, bool)>> {
        let Some(image) = &surface.texture else { return Ok(None) };
        let (start, holes) = self.textures[&texture_key(image, surface)];
        Ok(Some((Texture::new(&self.words[start..])?, holes)))
    }
}

/// Returns whether it has holes.
fn encode_texture(
    image: &Image,
    surface: &Surface,
    options: &BakeOptions,
    words: &mut Vec<u32>,
) -> Result<bool> {
    let size = [image.width, image.height].map(|side| u16::try_from(side).unwrap_or(0));
    let opaque = |[r, g, b, _]: [u8; 4]| [r, g, b];
    let format = if options.format.is_deep() { TexelFormat::Rgba8888 } else { TexelFormat::Rgb565 };
    let holes = surface.cutout && image.pixels.iter().any(|&[.., alpha]| alpha < 128);
    let keyed = |pixel: [u8; 4], format| if holes { Texture::keyed(pixel, format) } else { pixel };
    let start = words.len();
    // A palette of 256 colours makes a small texture longer than its plain form.
    let room = [format, TexelFormat::Indexed8]
        .map(|format| Texture::words_needed_with_mipmaps(format, size[0], size[1]));
    words.resize(start + room[0].max(room[1]), 0);
    let (storage, pixels) = (&mut words[start..], image.pixels.iter().map(|&pixel| keyed(pixel, format)));
    // Only a swatch is left with more colours than the palette has, and it stays as it is.
    let indexed = options.palette.and_then(|bits| reduce::exact_palette(pixels.clone(), 1 << bits));
    let texture = match indexed {
        Some((palette, indices)) => Texture::build_indexed(
            size,
            &palette.into_iter().map(|entry| opaque(keyed(entry, TexelFormat::Rgb565))).collect::<Vec<_>>(),
            indices,
            storage,
        ),
        None if format == TexelFormat::Rgba8888 => Texture::build_deep(size, pixels, storage),
        None => Texture::build(size, pixels.map(opaque), storage),
    };
    let mut len = texture?.words().len();
    if surface.mipmaps {
        len = Texture::add_mipmaps(&mut words[start..], holes)?.words().len();
    }
    words.truncate(start + len);
    Ok(holes)
}

/// The surface's wrap mode, or the faster `Repeat` where the part never reaches the texture's edge.
pub(super) fn wrap_of(surface: &Surface, part: &Part, texture: &Texture<'_>) -> Wrap {
    let margin = 0.5 / Vec2::from(texture.size().map(f32::from));
    let inside = |uv: &Vec2| uv.cmpge(margin).all() && uv.cmple(1.0 - margin).all();
    if surface.wrap == Wrap::Clamp && !surface.mipmaps && !part.uvs.is_empty() && part.uvs.iter().all(inside)
    {
        Wrap::Repeat
    } else {
        surface.wrap
    }
}
