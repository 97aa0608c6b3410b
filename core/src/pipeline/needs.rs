//! Which pieces of drawing code a picture and its objects need.

use super::shade::fused::samplers;
use super::shade::lighting::LightTotals;
use crate::asset::{TexelFormat, Texture};
use crate::math::each;
use crate::math::hint::rolled;
use crate::math::wide::mul_wide;
use crate::pixel::{Color, Format};
use crate::scene::shader::Shader;
use crate::scene::{Filter, Look, Material, Object, Shading, ToneMap, Wrap};
use crate::{Precision, Styles};

impl Styles {
    /// The pieces that only `staged` draws.
    pub(crate) const EXTRAS: Self = Self::CUTOUT.with(Self::TRANSLUCENT).with(Self::MIPMAPS);

    const fn when(self, wanted: bool) -> Self {
        if wanted { self } else { Self::NONE }
    }

    /// What is left of an object's needs with this shader. One that colours has all of its own stages.
    pub(crate) fn under(self, shader: Option<&Shader>) -> Self {
        let kept = |shader: &Shader| if shader.colors { Self::TRANSLUCENT } else { Self::ALL };
        shader.map_or(self, |shader| Self::from_bits(self.bits() & kept(shader).bits()) | Self::SHADERS)
    }

    /// What the picture as a whole needs.
    pub(crate) fn of_picture(look: &Look, format: Format) -> Self {
        let outline = look.outline.map_or(Self::NONE, |outline| {
            Self::OUTLINE | Self::CREASES.when(outline.creases) | Self::WIDE_OUTLINE.when(outline.width > 1)
        });
        outline
            | Self::FOG.when(look.fog.is_some())
            | Self::ANTIALIAS.when(look.antialias)
            | Self::PACKING.when(!matches!(format, Format::Rgb888 | Format::Rgb565))
    }

    /// What one object needs. It depends on no position, so moving things never changes it.
    #[inline(never)]
    pub(crate) fn of_object<P: Precision>(
        object: &Object<'_>,
        totals: &LightTotals,
        look: &Look,
        format: Format,
    ) -> Self {
        let (material, mesh) = (&object.material, &object.mesh);
        let lit = material.shading != Shading::Unlit;
        let per_pixel = matches!(material.shading, Shading::Phong | Shading::Toon);
        let flat = material.shading == Shading::Flat || (lit && !mesh.has_normals());
        let shiny = lit && material.specular != Color::BLACK;
        let points = lit && totals.any_point;
        let lighting =
            if flat { Self::FLAT } else { Self::GOURAUD } | Self::FULL_LIGHTING.when(shiny || points);
        let extras = Self::TRANSLUCENT.when(material.is_translucent())
            | material.texture.as_ref().map_or(Self::NONE, |texture| {
                Self::CUTOUT.when(material.cutout) | Self::MIPMAPS.when(texture.has_mipmaps())
            });
        let lighting = if per_pixel {
            Self::PER_PIXEL
                | Self::FLAT.when(flat)
                | Self::FULL_LIGHTING.when(shiny || points || material.shading == Shading::Toon)
        } else {
            lighting
        };
        let fused_reads = |texture: &Texture<'_>| {
            texture.format() != TexelFormat::Rgba8888
                && texture.size()[0].max(texture.size()[1]) <= samplers::LONGEST_SIDE
                && material.wrap == Wrap::Repeat
        };
        if P::FINE
            || format.is_deep()
            || extras != Self::NONE
            || (per_pixel && mesh.has_colors())
            || !material.texture.as_ref().is_none_or(fused_reads)
        {
            return lighting | Self::STAGED | extras;
        }
        if per_pixel {
            return lighting | Self::LIT | Self::LIT_NEARBY.when(points);
        }

        let dither = if dithers(look, format) { Self::DITHERED } else { Self::UNDITHERED };
        let plain = look.tonemap == ToneMap::None && !points && stays_below_one(material, totals);
        let Some(texture) = &material.texture else {
            return lighting
                | match (flat || !lit) && !mesh.has_colors() {
                    true => Self::SOLID | dither,
                    false if plain => Self::UNTEXTURED | Self::COLORED | dither,
                    false => Self::UNTEXTURED | Self::TONED,
                };
        };
        let filter = if material.filter == Filter::Bilinear { Self::BILINEAR } else { Self::NEAREST };
        let texels = if texture.format() == TexelFormat::Rgb565 { Self::DIRECT } else { Self::INDEXED };
        let gray = material.color == Color::gray(material.color.r)
            && !mesh.has_colors()
            && !(lit && totals.any_colored);
        let kernel = match (plain, gray) {
            _ if shiny || (lit && material.emissive != Color::BLACK) => Self::GLOSSY,
            (true, true) => Self::WHITE | dither,
            (true, false) => Self::COLORED,
            (false, _) => Self::TONED,
        };
        lighting | filter | texels | kernel
    }
}

/// Whether pixels are dithered as they are drawn, rather than when they are packed or not at all.
pub(crate) fn dithers(look: &Look, format: Format) -> bool {
    look.dither && !format.dithers_when_packed()
}

/// Whether directional lights cannot take the material more than 1/1,024 above 1, however it is turned.
fn stays_below_one(material: &Material<'_>, totals: &LightTotals) -> bool {
    let colors = [material.color.bits(), material.specular.bits(), material.emissive.bits()];
    rolled(3).all(|c| {
        let [color, specular, emissive] = each!(|i| colors[i][c]);
        let diffuse = mul_wide(color, totals.ambient[c].saturating_add(totals.directional[c]));
        let lit = ((diffuse + mul_wide(specular, totals.directional[c])) >> 16) + i64::from(emissive);
        (if material.shading == Shading::Unlit { color.into() } else { lit }) <= 0x1_0040
    })
}
