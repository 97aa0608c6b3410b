//! The choices that decide how a surface is drawn.

/// Where lighting is worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Shading {
    /// At every pixel.
    #[default]
    Phong,
    /// At every vertex, and blended between them.
    Gouraud,
    /// Once per face, at its centre.
    Flat,
    /// Nowhere: the surface shows its own colour.
    Unlit,
    /// At every pixel, with diffuse light in a few steps.
    Toon,
    /// Once per face, at its centre, in the same steps.
    #[cfg_attr(feature = "json", serde(rename = "flat-toon"))]
    FlatToon,
    /// As `Toon`, for a mesh whose normals turn little across each face. Under one directional light, cosines are
    /// then found at the vertices and blended, which is much quicker. Only the bake picks it.
    #[cfg_attr(feature = "json", serde(skip))]
    GouraudToon,
}

impl Shading {
    /// Whether diffuse light comes in [steps](super::Toon).
    pub const fn has_steps(self) -> bool {
        matches!(self, Self::Toon | Self::FlatToon | Self::GouraudToon)
    }

    /// Whether each face is lit once, by its own normal.
    pub const fn is_flat(self) -> bool {
        matches!(self, Self::Flat | Self::FlatToon)
    }
}

/// How a texture is read between texel centres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Filter {
    /// Blends the four nearest texels.
    #[default]
    Bilinear,
    /// Takes the nearest texel.
    Nearest,
}

/// What a texture shows outside 0..1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Wrap {
    /// The texture tiles.
    #[default]
    Repeat,
    /// The edge texels are extended.
    Clamp,
    /// The texture tiles, with every other tile flipped.
    Mirror,
}

/// Which faces are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Cull {
    /// Faces that point away from the camera.
    #[default]
    Back,
    /// None: a back face is lit with its normal reversed.
    None,
}

/// Whether triangles are drawn as their edges: in the material's and the vertices'
/// colour, with no light, texture or tone map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum Wireframe {
    /// Faces are filled.
    #[default]
    None,
    /// Every edge, whichever way its face points. A triangle `[a, b, b]` is a line, and `[a, a, a]` a point.
    All,
    /// Faces show the background, and hide what lies behind them.
    Visible,
}

/// Whether an object casts a shadow on the [ground](super::Look::ground), from the first directional light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shadow {
    /// It casts none.
    #[default]
    None,
    /// Every face casts, whichever way it points.
    Open,
    /// Only faces that point towards the light cast. A watertight mesh has the same shadow, for half the work.
    Closed,
}

/// How light above 1 is brought into the display's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum ToneMap {
    /// The filmic curve `x(2.51x + 0.03) / (x(2.43x + 0.59) + 0.14)`.
    #[default]
    Aces,
    /// Clamped at 1.
    None,
}
