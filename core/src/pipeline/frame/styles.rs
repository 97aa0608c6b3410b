//! The [`Styles`] that a picture and its objects use. They depend on no position, so moving things never changes them.

use crate::Styles;
use crate::asset::TexelFormat;
use crate::math::wide::mul_wide;
use crate::pipeline::shade::kernel;
use crate::pipeline::shade::lighting::LightTotals;
use crate::pixel::{Color, Format};
use crate::scene::{Camera, Filter, Form, Look, Material, Object, Shading, ToneMap, Wireframe};
use crate::styles::set_of;

impl Styles {
    /// What the picture as a whole uses.
    #[inline(never)]
    pub(super) fn of_picture(camera: &Camera, look: &Look, format: Format) -> Self {
        let outline = look.outline.map_or(Self::NONE, |outline| {
            Self::OUTLINE | Self::CREASES.when(outline.creases) | Self::WIDE_OUTLINE.when(outline.width > 1)
        });
        outline
            | Self::ORTHOGRAPHIC.when(camera.orthographic.is_some())
            | Self::FOG.when(look.fog.is_some())
            | Self::SKY.when(look.sky.is_some())
            | Self::HALF_RESOLUTION.when(look.half_resolution)
            | Self::ANTIALIAS.when(look.antialias)
            | Self::PACKING.when(!matches!(format, Format::Rgb888 | Format::Rgb565))
    }

    /// What one object uses.
    pub(super) fn of_object(object: &Object<'_>, totals: &LightTotals, look: &Look, format: Format) -> Self {
        let level =
            Self::LEVELS.when(object.mesh.is_level()) | Self::FACE_COLORS.when(object.mesh.has_paint());
        let faces = || Self::of_faces(object, totals, look, format) | level;
        let live = Self::LIVE.when(object.mesh.is_live());
        let form = match object.material.form {
            Form::Mesh => Self::NONE,
            Form::Sprite { .. } => Self::SPRITES,
            Form::Sky => Self::PANORAMA,
        };
        let mesh = live
            | match object.material.shader {
                _ if object.mesh.is_empty() => Self::NONE,
                _ if object.material.wireframe != Wireframe::None => Self::LINES | level,
                // A fragment shader links its own code, so the material's shading styles are not needed.
                Some(shader) if shader.colors => {
                    Self::SHADERS | Self::TRANSLUCENT.when(object.material.is_translucent())
                }
                Some(_) => Self::SHADERS | faces(),
                None => faces(),
            };
        mesh | form | Self::SHADOWS.when(object.shadow_extents() > 0)
    }

    /// What the shading of an object's faces uses.
    #[inline(never)]
    pub(super) fn of_faces(object: &Object<'_>, totals: &LightTotals, look: &Look, format: Format) -> Self {
        let (material, mesh) = (&object.material, &object.mesh);
        let lit = material.shading != Shading::Unlit;
        let is_faceted = mesh.is_faceted();
        let shading = match material.shading {
            Shading::Toon if is_faceted => set_of!(FLAT | TOON),
            Shading::Phong | Shading::Gouraud if is_faceted => Self::FLAT,
            Shading::Phong => Self::PER_PIXEL,
            Shading::GouraudToon if takes_cosines(object, totals, format) => set_of!(VERTEX_TOON | TOON),
            Shading::Toon | Shading::GouraudToon => set_of!(PER_PIXEL | TOON),
            Shading::FlatToon => set_of!(FLAT | TOON),
            Shading::Gouraud if mesh.has_normals() => Self::GOURAUD,
            Shading::Gouraud | Shading::Flat => Self::FLAT,
            Shading::Unlit => Self::UNLIT,
        };
        let lighting = Self::FLAT.when(!mesh.has_normals())
            | Self::POINT_LIGHTS.when(totals.any_point)
            | Self::HIGHLIGHTS.when(material.specular != Color::BLACK)
            | Self::EMISSION.when(material.emissive != Color::BLACK);
        let is_tinted = material.shading.has_steps() && material.toon.shadow != Color::BLACK;
        let has_hue = is_tinted || mesh.has_colors() || lit && totals.any_colored;
        let is_gray = !has_hue && material.color == Color::gray(material.color.r);
        let range = if look.tonemap != ToneMap::None
            || is_tinted && material.shading.is_flat()
            || lit && totals.any_point
            || !stays_below_one(material, totals)
        {
            Self::BRIGHT_LIGHT
        } else if is_gray && material.texture.is_some() {
            Self::WHITE_LIGHT
        } else {
            Self::COLORED_LIGHT
        };
        let translucency = Self::TRANSLUCENT
            | Self::FOG.when(look.fog.is_some())
            | Self::SOFT_ALPHA.when(material.soft_alpha);
        shading
            | lighting.when(lit)
            | range
            | Self::of_texture(material)
            | if is_faceted { Self::FACETS } else { Self::VERTEX_COLORS.when(mesh.has_colors()) }
            | Self::VERTEX_ALPHA.when(material.soft_alpha && mesh.has_alphas())
            | translucency.when(material.is_translucent())
            | Self::TRUE_COLOR.when(format.is_deep())
            | if look.dithers_in(format) { Self::DITHERED } else { Self::UNDITHERED }
    }

    fn of_texture(material: &Material<'_>) -> Self {
        let Some(texture) = &material.texture else { return Self::UNTEXTURED };
        let format = match texture.format() {
            TexelFormat::Rgb565 => Self::DIRECT,
            TexelFormat::Rgba8888 => Self::RGBA,
            TexelFormat::Indexed8 | TexelFormat::Indexed4 => Self::INDEXED,
        };
        format
            | Self::LARGE_TEXTURES.when(texture.side(0).max(texture.side(1)) > kernel::MAX_SIDE)
            | Self::CLAMP.when(!material.repeats())
            | Self::MIPMAPS.when(texture.has_mipmaps())
            | Self::CUTOUT.when(material.cutout)
            | if material.filter == Filter::Bilinear { Self::BILINEAR } else { Self::NEAREST }
    }
}

/// Whether a kernel can draw the object's toon steps from cosines at its vertices.
#[inline(never)]
fn takes_cosines(Object { material, mesh, .. }: &Object<'_>, totals: &LightTotals, format: Format) -> bool {
    // The sun's short cut needs all of the light to stay below 15.
    let colors = [material.color, material.specular, material.toon.shadow];
    let is_dim = |c: usize| {
        totals.ambient[c].max(totals.direct[c]) < 5 << 15
            && colors.iter().all(|color| color.channel(c) < 5 << 14)
    };
    let unusual = set_of!(INDEXED | RGBA | LARGE_TEXTURES | CLAMP | MIPMAPS | CUTOUT);
    (totals.count == 1 && !totals.any_point && (0..3).all(is_dim))
        && (mesh.has_normals() && !mesh.has_colors() && !mesh.is_fine() && !format.is_deep())
        && (!material.is_translucent() && material.emissive == Color::BLACK)
        && i32::from(material.toon.steps) <= kernel::toon::MOST_STEPS
        && !Styles::of_texture(material).intersects(unusual)
}

/// Whether directional lights cannot take the material more than 1/1,024 above 1, however it is turned.
#[inline(never)]
fn stays_below_one(material: &Material<'_>, totals: &LightTotals) -> bool {
    const MOST: i32 = 0x1_0040;
    (0..3).all(|c| {
        let (direct, color) = (totals.direct[c], material.color.channel(c));
        if material.shading == Shading::Unlit {
            return color <= MOST;
        }
        let lit = mul_wide(color, totals.ambient[c].saturating_add(direct))
            + mul_wide(material.specular.channel(c), direct);
        lit >> 16 <= i64::from(MOST - material.emissive.channel(c))
    })
}
