//! Names for the pieces of drawing code.

use core::fmt::{self, Debug};
use core::ops::BitOr;

/// A set of pieces of drawing code.
///
/// [`Renderer::with_styles`](crate::Renderer::with_styles) links only the pieces that it is given.
/// A pack records those that its scene needs, and [`Error::StyleNotLinked`](crate::Error) names any
/// that are missing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Styles(u32);

macro_rules! pieces {
    ($($(#[$doc:meta])* $name:ident = $bit:literal,)*) => {
        impl Styles {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit);)*
            const NAMES: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];
        }
    };
}

/// Whether the const parameter `LINKED` has these pieces. The compiler drops what that rules out, at every
/// level of optimisation.
macro_rules! linked {
    ($($piece:ident)|+) => {
        const { Styles::from_bits(LINKED).contains(Styles::NONE$(.with(Styles::$piece))+) }
    };
}
pub(crate) use linked;

pieces! {
    /// Light worked out at vertices, or none.
    GOURAUD = 0,
    /// Light worked out for each face.
    FLAT = 1,
    /// Light worked out at pixels.
    PER_PIXEL = 2,
    /// Point and spot lights, highlights and toon steps.
    FULL_LIGHTING = 3,
    /// The kernel for one colour to a triangle.
    SOLID = 4,
    /// The kernel for a texture under white light of at most 1.
    WHITE = 5,
    /// The kernels for coloured light of at most 1.
    COLORED = 6,
    /// The kernels for brighter light, and for tone mapping.
    TONED = 7,
    /// The kernel for a texture with highlights or emission.
    GLOSSY = 8,
    /// The shader for every other case.
    STAGED = 9,
    /// Kernels without a texture.
    UNTEXTURED = 10,
    /// Kernels that take the nearest texel.
    NEAREST = 11,
    /// Kernels that blend four texels.
    BILINEAR = 12,
    /// Kernels for RGB565 texels.
    DIRECT = 13,
    /// Kernels for palettes.
    INDEXED = 14,
    /// Kernels with dither.
    DITHERED = 15,
    /// Kernels without dither.
    UNDITHERED = 16,
    /// The outline.
    OUTLINE = 17,
    /// The pixel formats other than RGB888 and little-endian RGB565.
    PACKING = 18,
    /// Textures with holes.
    CUTOUT = 19,
    /// Materials with an opacity below 1.
    TRANSLUCENT = 20,
    /// Textures with mipmaps.
    MIPMAPS = 21,
    /// Distance fog.
    FOG = 22,
    /// The way in to your own shaders. Each brings its code along.
    SHADERS = 23,
    /// The kernel for light worked out at pixels.
    LIT = 24,
    /// The exact positions that it needs on large triangles under point and spot lights.
    LIT_NEARBY = 25,
    /// Wireframes, lines and points.
    LINES = 26,
    /// Anti-aliasing.
    ANTIALIAS = 27,
    /// The outline's creases.
    CREASES = 28,
    /// Room for an outline that is wider than one pixel.
    WIDE_OUTLINE = 29,
    /// The orthographic camera.
    ORTHOGRAPHIC = 30,
}

impl Styles {
    /// Nothing.
    pub const NONE: Self = Self(0);
    /// Everything.
    pub const ALL: Self = Self(u32::MAX);
    /// An RGB565 texture, nearest, lit at the vertices by white directional lights of at most 1 in
    /// all, with no tone map or dither.
    pub const TEXTURED_GOURAUD: Self =
        Self::GOURAUD.with(Self::WHITE).with(Self::NEAREST).with(Self::DIRECT).with(Self::UNDITHERED);

    /// The pieces in either.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The pieces that `other` lacks.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether it has every piece of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// As a number, for a const parameter.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// From [`Styles::bits`].
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

impl BitOr for Styles {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl Debug for Styles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names = Self::NAMES.iter().filter(|(piece, _)| self.contains(*piece)).map(|(_, name)| name);
        f.write_str(names.next().unwrap_or(&"NONE"))?;
        names.try_for_each(|name| write!(f, " | {name}"))
    }
}
