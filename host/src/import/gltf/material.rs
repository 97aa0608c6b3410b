//! Approximates glTF's physically based materials with Blinn-Phong ones.

use std::sync::Arc;

use fixel::scene::Cull;
use glam::{DVec3, DVec4};

use super::document::{self, Volume};
use super::texture::{Binding, FLIP_V, Textures};
use crate::Result;
use crate::import::color::{srgb_color, srgb_light};
use crate::import::dropped::Dropped;
use crate::import::emission::Emission;
use crate::import::soup::Group;
use crate::import::texture::with_alpha;
use crate::model::{AlphaMode, Lighting, Material};

/// The opacity of perfectly clear glass. Real glass shows by reflection and refraction, which are not drawn.
const CLEAR_GLASS_OPACITY: f64 = 0.2;
/// The opacity of glass that absorbs all of one colour channel.
const TINTED_GLASS_OPACITY: f64 = 0.6;

/// A material, as a group that has no triangles yet.
pub struct Converted {
    pub group: Group,
    /// The n of the `TEXCOORD_n` that the base colour texture and the emissive texture use.
    pub uv_sets: [Option<u32>; 2],
}

/// The material of a primitive that names none.
pub fn default() -> Converted {
    let material = Material { cull: Some(Cull::Back), ..Material::default() };
    Converted {
        group: Group { material, uv_transform: FLIP_V, ..Group::default() },
        uv_sets: [Some(0), None],
    }
}

pub fn convert(
    source: &document::Material,
    textures: &mut Textures<'_>,
    dropped: &mut Dropped,
) -> Result<Converted> {
    let metallic = &source.pbr_metallic_roughness;
    let (factor, info) = match &source.extensions.specular_glossiness {
        Some(glossy) => (glossy.diffuse_factor, &glossy.diffuse_texture),
        None => (metallic.base_color_factor, &metallic.base_color_texture),
    };
    let factor = factor.map_or(DVec4::ONE, DVec4::from).clamp(DVec4::ZERO, DVec4::ONE);
    let mut material = Material {
        color: Some(srgb_color(factor.truncate())),
        cull: Some(if source.double_sided { Cull::None } else { Cull::Back }),
        ..Material::default()
    };
    // The factor's alpha multiplies each pixel's, which is the same as dividing the cutoff by it.
    match (source.alpha_mode, source.alpha_cutoff.unwrap_or(0.5)) {
        (document::AlphaMode::Blend, _) => {
            (material.alpha_mode, material.opacity) = (AlphaMode::Blend, factor.w)
        }
        (document::AlphaMode::Mask, cutoff) if cutoff > 0.0 => {
            material.alpha_mode = AlphaMode::Mask { cutoff: (cutoff / factor.w) as f32 };
        }
        _ => {}
    }
    let mut base = textures.bind(info.as_ref(), material.alpha_mode != AlphaMode::Opaque)?;
    let mut emissive = None;
    if source.extensions.unlit.is_some() {
        material.lighting = Lighting::Unlit;
    } else {
        add_highlight(&mut material, metallic.roughness_factor.unwrap_or(1.0));
        add_transmission(&mut material, &mut base, source, textures, dropped)?;
        emissive = add_emission(&mut material, source, textures)?;
        name_other_maps(source, dropped);
    }

    // A scene may give the model a texture, so it keeps its coordinates even without one.
    let uv_sets = [
        Some(base.as_ref().map_or(0, |base| base.mapping.uv_set)),
        emissive.as_ref().map(|(binding, _)| binding.mapping.uv_set),
    ];
    let mut group = Group { material, uv_transform: FLIP_V, ..Group::default() };
    if let Some(Binding { image, mapping, filter }) = base {
        group.material = Material { texture: Some(image), wrap: mapping.wrap, filter, ..group.material };
        group.uv_transform = mapping.uv_transform;
    }
    group.emission = emissive.map(|(Binding { image, mapping, filter }, color)| Emission {
        image,
        color,
        uv_transform: mapping.uv_transform,
        wrap: mapping.wrap,
        filter,
        has_own_uvs: uv_sets[0] != uv_sets[1],
    });
    // The same set is read only once.
    Ok(Converted { group, uv_sets: [uv_sets[0], uv_sets[1].filter(|_| uv_sets[0] != uv_sets[1])] })
}

fn add_highlight(material: &mut Material, roughness: f64) {
    let roughness = roughness.clamp(0.0, 1.0);
    if roughness < 1.0 {
        material.specular = DVec3::splat((1.0 - roughness) / 2.0);
        // The exponent whose highlight is as wide as that of the microfacet model.
        material.shininess = (2.0 / roughness.powi(4) - 2.0).clamp(4.0, 256.0);
    }
}

/// Sets the emissive colour, or returns the emissive texture and the colour that multiplies it.
fn add_emission(
    material: &mut Material,
    source: &document::Material,
    textures: &mut Textures<'_>,
) -> Result<Option<(Binding, DVec3)>> {
    let strength = source.extensions.emissive_strength.emissive_strength.unwrap_or(1.0);
    let color = srgb_light(DVec3::from(source.emissive_factor) * strength);
    // If the texture is missing, the colour is dropped too: alone it would light up the whole surface.
    if source.emissive_texture.is_none() || color == DVec3::ZERO {
        material.emissive = color;
        return Ok(None);
    }
    Ok(textures.bind(source.emissive_texture.as_ref(), false)?.map(|binding| (binding, color)))
}

/// Draws transmissive glass as a translucent surface. The stronger its tint, the more opaque it is.
fn add_transmission(
    material: &mut Material,
    base: &mut Option<Binding>,
    source: &document::Material,
    textures: &mut Textures<'_>,
    dropped: &mut Dropped,
) -> Result<()> {
    let transmission = &source.extensions.transmission;
    let factor = transmission.transmission_factor.clamp(0.0, 1.0);
    if factor == 0.0 {
        return Ok(());
    }
    dropped.add("refraction");
    let tint = material.color.unwrap_or(DVec3::ONE) * srgb_color(attenuation(&source.extensions.volume));
    material.color = Some(tint);
    let glass_opacity =
        TINTED_GLASS_OPACITY + (CLEAR_GLASS_OPACITY - TINTED_GLASS_OPACITY) * tint.min_element();
    let see_through = factor * (1.0 - glass_opacity);

    // The red channel of the transmission texture says where the glass is. It goes into the base alpha.
    let Some(map) = textures.bind(transmission.transmission_texture.as_ref(), true)? else {
        material.opacity *= 1.0 - see_through;
        return Ok(());
    };
    if base.as_ref().is_some_and(|base| base.mapping != map.mapping) {
        dropped.add("transmission maps that are placed differently from the base colour");
        material.opacity *= 1.0 - see_through * f64::from(map.image.mean()[0]) / 255.0;
        return Ok(());
    }
    let old_mode = std::mem::replace(&mut material.alpha_mode, AlphaMode::Blend);
    let alpha_of = |alpha: u8, [red, ..]: [u8; 4]| {
        let coverage = match old_mode {
            AlphaMode::Mask { cutoff } => {
                if f32::from(alpha) >= 255.0 * cutoff {
                    255
                } else {
                    0
                }
            }
            _ => alpha,
        };
        (f64::from(coverage) * (1.0 - see_through * f64::from(red) / 255.0)).round() as u8
    };
    let image = Arc::new(with_alpha(base.as_ref().map(|base| &*base.image), &map.image, alpha_of));
    *base = Some(Binding { image, ..base.take().unwrap_or(map) });
    Ok(())
}

/// The share of each linear colour channel that is left after passing through the volume.
fn attenuation(volume: &Volume) -> DVec3 {
    match (volume.attenuation_color, volume.attenuation_distance) {
        (Some(color), Some(distance)) if distance > 0.0 && volume.thickness_factor > 0.0 => {
            DVec3::from(color).clamp(DVec3::ZERO, DVec3::ONE).powf(volume.thickness_factor / distance)
        }
        _ => DVec3::ONE,
    }
}

fn name_other_maps(source: &document::Material, dropped: &mut Dropped) {
    let glossy = source.extensions.specular_glossiness.as_ref();
    let maps = [
        (source.normal_texture, "normal maps"),
        (source.occlusion_texture, "occlusion maps"),
        (source.pbr_metallic_roughness.metallic_roughness_texture, "metallic-roughness maps"),
        (glossy.and_then(|glossy| glossy.specular_glossiness_texture), "specular-glossiness maps"),
        (source.extensions.volume.thickness_texture, "thickness maps"),
    ];
    maps.into_iter().filter(|(map, _)| map.is_some()).for_each(|(_, name)| dropped.add(name));
}
