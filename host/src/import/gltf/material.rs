//! Approximates glTF's materials with Blinn-Phong ones.

use std::sync::Arc;

use fixel::scene::{Filter, Wrap};
use foldhash::HashMap;
use glam::{Affine2, DVec3, Vec2, Vec3};
use gltf::Document;
use gltf::material::AlphaMode;
use gltf::texture::{Info, MagFilter, WrappingMode};

use super::buffers::{Buffers, Resource};
use crate::Result;
use crate::import::soup::Group;
use crate::import::{Importer, image};
use crate::model::{Image, Material};

/// What becomes of a texture's alpha.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Alpha {
    Ignored,
    /// Opaque from this value up, and invisible below it.
    CutOff(u16),
    Kept,
}

pub(super) struct Materials<'a> {
    importer: &'a mut Importer,
    document: &'a Document,
    buffers: &'a Buffers<'a>,
    /// By image.
    textures: HashMap<(usize, Alpha), Option<Arc<Image>>>,
}

/// glTF's factors and vertex colours are linear, but its textures are sRGB. Fixel has no gamma
/// step, so all must be sRGB to look as they do in other viewers.
pub(super) fn encode_srgb(linear: [f32; 3]) -> Vec3 {
    Vec3::from_array(linear).map(|value| match value {
        1.0.. => 1.0,
        0.003_130_8.. => 1.055 * value.powf(1.0 / 2.4) - 0.055,
        _ => 12.92 * value.max(0.0),
    })
}

/// Which `TEXCOORD_n` the base colour texture uses.
pub(super) fn uv_set(material: &gltf::Material<'_>) -> u32 {
    let set =
        |info: Info<'_>| info.texture_transform().and_then(|t| t.tex_coord()).unwrap_or(info.tex_coord());
    base_color(material).1.map_or(0, set)
}

fn base_color<'a>(material: &gltf::Material<'a>) -> ([f32; 4], Option<Info<'a>>) {
    let metallic = material.pbr_metallic_roughness();
    match material.pbr_specular_glossiness() {
        Some(glossy) => (glossy.diffuse_factor(), glossy.diffuse_texture()),
        None => (metallic.base_color_factor(), metallic.base_color_texture()),
    }
}

impl<'a> Materials<'a> {
    pub fn new(importer: &'a mut Importer, document: &'a Document, buffers: &'a Buffers<'a>) -> Self {
        Self { importer, document, buffers, textures: HashMap::default() }
    }

    /// An empty group with this material.
    pub fn group(&mut self, source: &gltf::Material<'_>) -> Result<Group> {
        let ([red, green, blue, opacity], info) = base_color(source);
        let mut material = Material::default();
        if source.index().is_some() {
            material.color = Some(encode_srgb([red, green, blue]).as_dvec3());
        }
        let roughness = f64::from(source.pbr_metallic_roughness().roughness_factor()).clamp(0.0, 1.0);
        if roughness < 1.0 {
            material.specular = DVec3::splat((1.0 - roughness) / 2.0);
            // The exponent whose highlight is as wide as that of the microfacet model.
            material.shininess = (2.0 / roughness.powi(4) - 2.0).clamp(4.0, 256.0);
        }
        // Without its texture, the factor would light up the whole surface.
        if source.emissive_texture().is_none() {
            material.emissive = encode_srgb(source.emissive_factor()).as_dvec3();
        }
        let alpha = match source.alpha_mode() {
            AlphaMode::Opaque => Alpha::Ignored,
            AlphaMode::Mask => {
                Alpha::CutOff((source.alpha_cutoff().unwrap_or(0.5) / opacity * 255.0).ceil() as u16)
            }
            AlphaMode::Blend => {
                material.opacity = f64::from(opacity).clamp(0.0, 1.0);
                Alpha::Kept
            }
        };

        // glTF has v = 0 at the top row.
        let mut uv_transform = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        if let Some(info) = info {
            if let Some(own) = info.texture_transform() {
                let (scale, offset) = (own.scale().into(), own.offset().into());
                uv_transform *= Affine2::from_scale_angle_translation(scale, -own.rotation(), offset);
            }
            let sampler = info.texture().sampler();
            if sampler.mag_filter() == Some(MagFilter::Nearest) {
                material.filter = Filter::Nearest;
            }
            let modes = [sampler.wrap_s(), sampler.wrap_t()];
            if modes == [WrappingMode::ClampToEdge; 2] {
                material.wrap = Wrap::Clamp;
            } else if modes.contains(&WrappingMode::MirroredRepeat) {
                self.importer.warn(self.buffers.error("a mirrored texture repeats without mirroring"));
            }
            material.texture = self.texture(info.texture().source(), alpha)?;
        }
        Ok(Group { material, uv_transform: Some(uv_transform), ..Group::default() })
    }

    fn texture(&mut self, source: Option<gltf::Image<'_>>, alpha: Alpha) -> Result<Option<Arc<Image>>> {
        let Some(index) = source.map(|image| image.index()) else {
            return Ok(self.do_without("a compressed texture"));
        };
        if let Some(texture) = self.textures.get(&(index, alpha)) {
            return Ok(texture.clone());
        }
        let mut texture = self.image(index)?;
        match (&mut texture, alpha) {
            (Some(texture), Alpha::Ignored) => image::make_opaque(texture),
            (Some(texture), Alpha::CutOff(least)) => {
                for [.., alpha] in &mut Arc::make_mut(texture).pixels {
                    *alpha = if u16::from(*alpha) >= least { 255 } else { 0 };
                }
            }
            _ => {}
        }
        self.textures.insert((index, alpha), texture.clone());
        Ok(texture)
    }

    fn image(&mut self, index: usize) -> Result<Option<Arc<Image>>> {
        // `gltf::Image::source` panics where an optional field is missing.
        let (path, json) = (self.buffers.path, &self.document.as_json().images[index]);
        let image = match json.buffer_view.and_then(|view| self.document.views().nth(view.value())) {
            Some(view) => image::decode(path, self.buffers.view(&view)?)?,
            None => match Resource::parse(json.uri.as_deref().unwrap_or_default(), path)? {
                Resource::Embedded(bytes) => image::decode(path, &bytes)?,
                Resource::File(name) => {
                    let Some(file) = self.importer.locate(&name, &[path]) else {
                        self.importer.warn_of_missing_texture(path, &name);
                        return Ok(None);
                    };
                    return self.importer.image_or_warn(&file);
                }
            },
        };
        Ok(image.map(Arc::new).or_else(|| self.do_without(&format!("image {index}"))))
    }

    fn do_without(&mut self, what: &str) -> Option<Arc<Image>> {
        self.importer
            .warn(self.buffers.error(format!("{what} is {}; drawing without it", image::UNKNOWN_FORMAT)));
        None
    }
}
