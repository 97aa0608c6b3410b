//! Which pieces of drawing code a picture and its objects need.

use super::shade::fused::samplers;
use super::shade::lighting::LightTotals;
use crate::asset::TexelFormat;
use crate::math::compact::afresh;
use crate::math::held_sum;
use crate::math::hint::{keep_branch, opaque, rolled};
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

    /// With a branch, which is shorter than working out both ways.
    #[inline(always)]
    fn add(&mut self, pieces: Self, wanted: bool) {
        if wanted {
            keep_branch();
            *self = *self | pieces;
        }
        *self = Self::from_bits(opaque(self.bits()));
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
        let (mut styles, lit) = (Self::NONE, material.shading != Shading::Unlit);
        let shiny = lit && material.specular != Color::BLACK;
        styles.add(Self::FLAT, material.shading == Shading::Flat || lit && !mesh.has_normals());
        styles.add(Self::PER_PIXEL, matches!(material.shading, Shading::Phong | Shading::Toon));
        styles.add(Self::GOURAUD, styles == Self::NONE);
        styles
            .add(Self::FULL_LIGHTING, shiny || lit && totals.any_point || material.shading == Shading::Toon);
        styles.add(
            Self::STAGED,
            P::FINE || format.is_deep() || styles.contains(Self::PER_PIXEL) && mesh.has_colors(),
        );
        styles.add(Self::STAGED | Self::TRANSLUCENT, material.is_translucent());
        if let Some(texture) = &material.texture {
            styles.add(Self::STAGED | Self::CUTOUT, material.cutout);
            styles.add(Self::STAGED | Self::MIPMAPS, texture.has_mipmaps());
            styles.add(Self::STAGED, !samplers::reads(texture) || material.wrap != Wrap::Repeat);
        }
        if styles.contains(Self::STAGED) {
            return styles;
        } else if styles.contains(Self::PER_PIXEL) {
            styles.add(Self::LIT_NEARBY, totals.any_point);
            return styles | Self::LIT;
        }

        let plain =
            look.tonemap == ToneMap::None && !(lit && totals.any_point) && stays_below_one(material, totals);
        let kernel = if let Some(texture) = &material.texture {
            styles =
                styles | if material.filter == Filter::Bilinear { Self::BILINEAR } else { Self::NEAREST };
            styles =
                styles | if texture.format() == TexelFormat::Rgb565 { Self::DIRECT } else { Self::INDEXED };
            if shiny || lit && material.emissive != Color::BLACK {
                return styles | Self::GLOSSY;
            } else if !plain {
                return styles | Self::TONED;
            } else if material.color != Color::gray(material.color.r)
                || mesh.has_colors()
                || lit && totals.any_colored
            {
                return styles | Self::COLORED;
            }
            Self::WHITE
        } else if (styles.contains(Self::FLAT) || !lit) && !mesh.has_colors() {
            Self::SOLID
        } else if plain {
            Self::UNTEXTURED | Self::COLORED
        } else {
            return styles | Self::UNTEXTURED | Self::TONED;
        };
        styles | kernel | if dithers(look, format) { Self::DITHERED } else { Self::UNDITHERED }
    }
}

/// Whether pixels are dithered as they are drawn, rather than when they are packed or not at all.
pub(crate) fn dithers(look: &Look, format: Format) -> bool {
    look.dither && !format.dithers_when_packed()
}

/// Whether directional lights cannot take the material more than 1/1,024 above 1, however it is turned.
#[inline(never)]
fn stays_below_one(material: &Material<'_>, totals: &LightTotals) -> bool {
    const MOST: i32 = 0x1_0040;
    rolled(3).all(|c| {
        let (material, totals) = (afresh(material), afresh(totals));
        let (directional, color) = (totals.directional[c], material.color.channel(c));
        if material.shading == Shading::Unlit {
            return color <= MOST;
        }
        let diffuse = held_sum(totals.ambient[c], directional);
        let lit = mul_wide(color, diffuse) + mul_wide(material.specular.channel(c), directional);
        lit >> 16 <= i64::from(MOST - material.emissive.channel(c))
    })
}
