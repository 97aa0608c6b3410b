//! How a model file says that a surface looks.

use std::sync::Arc;

use fixel::scene::{Cull, Filter, Wrap};
use glam::DVec3;

use super::Image;

/// A surface as its model file describes it. Colours are sRGB, like textures.
#[derive(Clone, Debug)]
pub struct Material {
    /// Multiplies the texture. `None` means 1 with a texture or vertex colours, and 0.9 without.
    pub color: Option<DVec3>,
    /// The colour of highlights.
    pub specular: DVec3,
    /// The Blinn-Phong exponent.
    pub shininess: f64,
    /// Light that the whole surface gives off.
    pub emissive: DVec3,
    /// Whether lights change its colour.
    pub lighting: Lighting,
    /// Of the whole surface, from 0 (invisible) to 1 (opaque). It applies in every alpha mode.
    pub opacity: f64,
    /// What the alpha of the texture and the vertices does.
    pub alpha_mode: AlphaMode,
    /// The diffuse texture, with all 8 bits of its alpha.
    pub texture: Option<Arc<Image>>,
    /// What the texture shows outside 0..1, along u and along v.
    pub wrap: [Wrap; 2],
    /// How the texture is read, unless a scene says.
    pub filter: Filter,
    /// Which faces are left out, unless a scene says. `None` for OBJ and STL, which cannot tell.
    pub cull: Option<Cull>,
}

impl Material {
    /// Whether `other` is a copy of it.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let look =
            |own: &Self| (own.color, own.specular, own.shininess, own.emissive, own.lighting, own.opacity);
        let sampling = |own: &Self| {
            (own.alpha_mode, own.texture.as_ref().map(Arc::as_ptr), own.wrap, own.filter, own.cull)
        };
        look(self) == look(other) && sampling(self) == sampling(other)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: None,
            specular: DVec3::ZERO,
            shininess: 32.0,
            emissive: DVec3::ZERO,
            lighting: Lighting::Lit,
            opacity: 1.0,
            alpha_mode: AlphaMode::Opaque,
            texture: None,
            wrap: [Wrap::Repeat; 2],
            filter: Filter::Bilinear,
            cull: None,
        }
    }
}

/// Whether a surface is lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Lighting {
    /// With the scene's shading.
    #[default]
    Lit,
    /// The file asks for no lighting. An object's own shading overrides that.
    Unlit,
    /// Its colour and texture are the light that it gives off, so it is always drawn unlit.
    Emissive,
}

/// What a pixel's alpha does. That alpha is the texture's times the vertices'.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum AlphaMode {
    /// It is ignored. After an import, such a part has no vertex alpha, and its texture's alpha is 255.
    #[default]
    Opaque,
    /// It cuts holes.
    Mask {
        /// A pixel with less alpha is a hole, and any other is solid. Above 0, and at most 1.
        cutoff: f32,
    },
    /// It multiplies the opacity.
    Blend,
}
