//! Objects and their materials.

use super::shader::{Shader, ShaderData};
use super::{Cull, Filter, Form, Shading, Shadow, Wireframe, Wrap};
use crate::asset::{Mesh, Texture};
use crate::math::{Fx, Rotation, Vec3, fx};
use crate::pixel::Color;

/// A mesh with one material, placed in the world or in its parent.
///
/// A model point `p` lands at `position + rotation · (scale · (p - pivot))`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object<'a> {
    /// Its shape.
    pub mesh: Mesh<'a>,
    /// Its surface.
    pub material: Material<'a>,
    /// Where the pivot is put.
    pub position: Vec3,
    /// Where the model's axes point.
    pub rotation: Rotation,
    /// Along the model's axes. A negative factor mirrors.
    pub scale: Vec3,
    /// The centre of scaling and rotation, in model space.
    pub pivot: Vec3,
    /// The index of an earlier object, in whose model space this one is placed.
    pub parent: Option<u32>,
    /// Whether it is drawn. Hiding an object hides its children.
    pub visible: bool,
}

impl<'a> Object<'a> {
    /// At the origin, with no rotation or scaling.
    pub const fn new(mesh: Mesh<'a>, material: Material<'a>) -> Self {
        Self {
            mesh,
            material,
            position: Vec3::ZERO,
            rotation: Rotation::IDENTITY,
            scale: Vec3::ONE,
            pivot: Vec3::ZERO,
            parent: None,
            visible: true,
        }
    }

    /// The extents that its shadow takes.
    pub(crate) fn shadow_extents(&self) -> usize {
        let casts = self.material.shadow != Shadow::None && self.material.wireframe == Wireframe::None;
        if casts { 1 + self.mesh.meshlet_count() } else { 0 }
    }
}

/// How a surface looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Material<'a> {
    /// Multiplies the texture and the diffuse light.
    pub color: Color,
    /// The image on the surface.
    pub texture: Option<Texture<'a>>,
    /// The colour of highlights.
    pub specular: Color,
    /// The Blinn-Phong exponent: higher is sharper.
    pub shininess: Fx,
    /// Light that the surface gives off.
    pub emissive: Color,
    /// Where lighting is worked out.
    pub shading: Shading,
    /// How the texture is read between texel centres.
    pub filter: Filter,
    /// What the texture shows outside 0..1.
    pub wrap: Wrap,
    /// The same for v, if that differs from u.
    pub wrap_v: Option<Wrap>,
    /// Which faces are left out.
    pub cull: Cull,
    /// Whether edges are drawn instead of faces.
    pub wireframe: Wireframe,
    /// The width of its lines and points, in pixels: up to [`Material::MAX_LINE_WIDTH`]. 0 counts as 1.
    pub line_width: u8,
    /// Whether it casts a shadow. An object that does takes twice as many [extents](super::Scene::extent_count).
    pub shadow: Shadow,
    /// Makes its object a sprite or a sky.
    pub form: Form,
    /// From 0 to 1. Below 1 it is blended over what lies behind it, and writes no depth.
    pub opacity: Fx,
    /// Whether black texels are holes, which write neither colour nor depth. See [`Texture::keyed`].
    pub cutout: bool,
    /// Whether the alpha of an RGBA8888 texture, and of the vertices, multiplies the opacity.
    pub soft_alpha: bool,
    /// The steps of [`Shading::Toon`].
    pub toon: Toon,
    /// Your own code. A wireframe ignores it.
    pub shader: Option<Shader>,
    /// What that code can read.
    pub shader_data: ShaderData<'a>,
}

/// How [`Shading::Toon`] divides light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Toon {
    /// The number of brightness levels for each light, not counting the unlit one. 0 counts as 1.
    pub steps: u8,
    /// A tint that is added to shaded areas. It fades in steps as the most direct light grows.
    pub shadow: Color,
}

impl Toon {
    /// Three steps, with no tint.
    pub const DEFAULT: Self = Self { steps: 3, shadow: Color::BLACK };
}

impl<'a> Material<'a> {
    /// Wider lines and points are drawn this wide.
    pub const MAX_LINE_WIDTH: u8 = 32;

    /// A plain, matt colour, otherwise with a scene file's defaults.
    pub const fn colored(color: Color) -> Self {
        Self {
            color,
            texture: None,
            specular: Color::BLACK,
            shininess: fx(32.0),
            emissive: Color::BLACK,
            shading: Shading::Phong,
            filter: Filter::Bilinear,
            wrap: Wrap::Repeat,
            wrap_v: None,
            cull: Cull::Back,
            wireframe: Wireframe::None,
            line_width: 1,
            shadow: Shadow::None,
            form: Form::Mesh,
            opacity: Fx::ONE,
            cutout: false,
            soft_alpha: false,
            toon: Toon::DEFAULT,
            shader: None,
            shader_data: ShaderData::NONE,
        }
    }

    /// A matt texture, otherwise with a scene file's defaults.
    pub const fn textured(texture: Texture<'a>) -> Self {
        Self { texture: Some(texture), ..Self::colored(Color::WHITE) }
    }

    pub(crate) fn active_shader(&self) -> Option<&Shader> {
        self.shader.as_ref().filter(|_| self.wireframe == Wireframe::None)
    }

    /// The width that its lines are drawn with.
    pub(crate) fn line_pixels(&self) -> i32 {
        self.line_width.clamp(1, Self::MAX_LINE_WIDTH).into()
    }

    /// The wrap modes of u and v.
    pub(crate) fn wraps(&self) -> [Wrap; 2] {
        [self.wrap, self.wrap_v.unwrap_or(self.wrap)]
    }

    pub(crate) fn repeats(&self) -> bool {
        matches!(self.wraps(), [Wrap::Repeat, Wrap::Repeat])
    }

    pub(crate) fn has_holes(&self) -> bool {
        self.cutout && self.texture.is_some()
    }

    /// Whether any of its pixels can be opaque.
    pub(crate) fn has_opaque_faces(&self) -> bool {
        self.opacity >= Fx::ONE && self.wireframe == Wireframe::None
    }

    /// Whether any of its pixels can be blended.
    pub(crate) fn is_translucent(&self) -> bool {
        (self.opacity < Fx::ONE || self.soft_alpha) && self.wireframe == Wireframe::None
    }
}

impl Default for Material<'_> {
    fn default() -> Self {
        Self::colored(Color::gray(fx(0.9)))
    }
}
