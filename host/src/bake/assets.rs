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
use super::split::EdgeLimits;
use crate::model::{Image, Model, Part};
use crate::world::{Alpha, Surface, World};
use crate::{Result, reduce};

/// The words of every mesh and texture, and where each starts.
pub(super) struct Assets {
    pub words: Vec<u32>,
    models: HashMap<*const Model, EncodedModel>,
    /// With whether it has holes.
    textures: HashMap<TextureKey, (usize, bool)>,
    pub rounding: Rounding,
}

/// An image, what its alpha does, and whether it has mipmaps.
type TextureKey = (*const Image, Alpha, bool);

fn texture_key(image: &Arc<Image>, surface: &Surface) -> TextureKey {
    (Arc::as_ptr(image), surface.alpha, surface.mipmaps)
}

/// What storing the models lost.
#[derive(Default)]
pub(super) struct Rounding {
    /// For each object of the world: its model's grid.
    pub grids: Vec<meshes::ModelGrid>,
    /// For each object: the furthest that a texture coordinate may have moved, in texels.
    pub texels: Vec<f64>,
}

impl Assets {
    pub fn build<P: Precision>(world: &World, options: &BakeOptions, limits: &EdgeLimits) -> Result<Self> {
        let mut needs = HashMap::<*const Model, Vec<Needs>>::default();
        for object in &world.objects {
            let parts = needs
                .entry(Arc::as_ptr(&object.model))
                .or_insert_with(|| vec![Needs::default(); object.surfaces.len()]);
            let rig = super::animation::kept_rig(object);
            parts.iter_mut().for_each(|needs| needs.is_posed |= rig.is_some() && object.motion.moves());
            for ((needs, surface), part) in parts.iter_mut().zip(&object.surfaces).zip(&object.model.parts) {
                // Without normals, the core lights each face as it is posed.
                let is_flat = object.motion.moves() && rig.is_some_and(|rig| rig.is_flat(part));
                needs.bindings |= rig.is_some();
                needs.keeps_order |= surface.opacity < 1.0 || surface.alpha == Alpha::Blend;
                needs.normals |= !is_flat && !surface.shading.is_flat() && surface.shading != Shading::Unlit;
                needs.face_normals |= surface.shading == Shading::Flat && surface.texture.is_none();
                needs.uvs |= surface.texture.is_some();
                needs.alphas |= surface.alpha == Alpha::Blend;
            }
        }
        let mut assets = Self {
            words: Vec::new(),
            models: HashMap::default(),
            textures: HashMap::default(),
            rounding: Rounding::default(),
        };
        for (number, object) in world.objects.iter().enumerate() {
            let key = Arc::as_ptr(&object.model);
            if !assets.models.contains_key(&key) {
                assets.models.insert(
                    key,
                    meshes::encode::<P>(
                        object,
                        &needs[&key],
                        limits.get(&number).copied(),
                        &mut assets.words,
                    )?,
                );
            }
            let model = &assets.models[&key];
            assets.rounding.grids.push(model.grid);
            assets.rounding.texels.push(0.0);
            for (surface, part) in object.surfaces.iter().zip(&model.parts) {
                let Some(image) = &surface.texture else { continue };
                assets.rounding.texels[number] =
                    assets.rounding.texels[number].max(part.uv_error * image.longer_side() as f64);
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
    let is_soft = surface.alpha == Alpha::Blend && !image.is_opaque();
    let format =
        if options.format.is_deep() || is_soft { TexelFormat::Rgba8888 } else { TexelFormat::Rgb565 };
    let holes = surface.alpha == Alpha::Mask && image.pixels.iter().any(|&[.., alpha]| alpha < 128);
    let keyed = |pixel: [u8; 4], format| match pixel {
        _ if holes => Texture::keyed(pixel, format),
        [r, g, b, alpha] => [r, g, b, if is_soft { alpha } else { 255 }],
    };
    let start = words.len();
    // A palette of 256 colours makes a small texture longer than its plain form.
    let room = [format, TexelFormat::Indexed8]
        .map(|format| Texture::words_needed_with_mipmaps(format, size[0], size[1]));
    words.resize(start + room[0].max(room[1]), 0);
    let (storage, pixels) = (&mut words[start..], image.pixels.iter().map(|&pixel| keyed(pixel, format)));
    // Only a swatch is left with more colours than the palette has, and it stays as it is.
    let indexed = options
        .palette
        .filter(|_| !is_soft)
        .and_then(|bits| reduce::exact_palette(pixels.clone(), 1 << bits));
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
    if is_soft {
        Texture::bleed_colors(&mut words[start..])?;
    }
    words.truncate(start + len);
    Ok(holes)
}

/// The surface's wrap modes, or the faster `Repeat` along an axis where the part never reaches the texture's edge.
pub(super) fn wraps_of(surface: &Surface, part: &Part, texture: Option<&Texture<'_>>) -> [Wrap; 2] {
    let Some(texture) = texture.filter(|_| !surface.mipmaps && !part.uvs.is_empty()) else {
        return surface.wrap;
    };
    [0, 1].map(|axis| {
        let margin = 0.5 / f32::from(texture.size()[axis]);
        let inside = |uv: &Vec2| (margin..=1.0 - margin).contains(&uv[axis]);
        if surface.wrap[axis] == Wrap::Repeat || part.uvs.iter().all(inside) {
            Wrap::Repeat
        } else {
            surface.wrap[axis]
        }
    })
}
