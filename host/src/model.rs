//! Models and images as imported: unquantised, and in the file's own units.

use std::sync::Arc;

use fixel::scene::Wrap;
use glam::{DVec3, Vec2, Vec3};

/// A model file's geometry, in one part per material.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Never empty after an import.
    pub parts: Vec<Part>,
}

/// Indexed triangles that share a material. Vertices are welded, and every one is used.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// How the part looks.
    pub material: Material,
    /// Finite.
    pub positions: Vec<DVec3>,
    /// Unit length, one per position.
    pub normals: Vec<Vec3>,
    /// One per position, with v = 0 at the image's bottom row. Empty if the file has none.
    pub uvs: Vec<Vec2>,
    /// One per position, 0..1; they multiply the albedo. Empty if the file has none.
    pub colors: Vec<Vec3>,
    /// Counter-clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
}

/// A surface as its model file describes it.
#[derive(Clone, Debug)]
pub struct Material {
    /// Multiplies the texture. `None` means 1 with a texture or vertex colours, and 0.9 without.
    pub color: Option<DVec3>,
    /// The colour of highlights.
    pub specular: DVec3,
    /// The Blinn-Phong exponent.
    pub shininess: f64,
    /// Light that the surface gives off.
    pub emissive: DVec3,
    /// From 0 (invisible) to 1 (opaque).
    pub opacity: f64,
    /// The diffuse texture.
    pub texture: Option<Arc<Image>>,
    /// What the texture shows outside 0..1.
    pub wrap: Wrap,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: None,
            specular: DVec3::ZERO,
            shininess: 32.0,
            emissive: DVec3::ZERO,
            opacity: 1.0,
            texture: None,
            wrap: Wrap::Repeat,
        }
    }
}

/// An 8-bit RGBA picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// At least 1.
    pub width: usize,
    /// At least 1.
    pub height: usize,
    /// Rows from the top down.
    pub pixels: Vec<[u8; 4]>,
}
