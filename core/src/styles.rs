//! Names for what a scene uses.

use core::fmt::{self, Debug};
use core::ops::BitOr;

/// A set of the features that a scene can use.
///
/// It says what is in the picture, and not how that is drawn. [`Renderer::with_styles`](crate::Renderer::with_styles)
/// links only the code that its styles call for. A pack records the styles of its scene, and
/// [`Error::StyleNotLinked`](crate::Error) names any that a renderer lacks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Styles(u64);

macro_rules! styles {
    ($($(#[$doc:meta])* $name:ident = $bit:literal,)*) => {
        impl Styles {
            $($(#[$doc])* pub const $name: Self = Self(1 << $bit);)*
            const NAMES: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];
        }
    };
}

// Packs store these numbers, so none may change its meaning.
styles! {
    /// Light at the vertices.
    GOURAUD = 0,
    /// Light for each face: flat shading, or a mesh without normals.
    FLAT = 1,
    /// Light at each pixel.
    PER_PIXEL = 2,
    /// Toon shading.
    TOON = 3,
    /// Point and spot lights.
    POINT_LIGHTS = 4,
    /// Specular highlights.
    HIGHLIGHTS = 5,
    /// Materials that give off light.
    EMISSION = 6,
    /// Meshes with vertex colours.
    VERTEX_COLORS = 7,
    /// Light that has no colour and stays at or below 1, on a texture that is not tinted.
    WHITE_LIGHT = 8,
    /// Any other light that stays at or below 1.
    COLORED_LIGHT = 9,
    /// Light that may pass 1, or a tone map.
    BRIGHT_LIGHT = 10,
    /// Materials without a texture.
    UNTEXTURED = 11,
    /// Textures that are read at the nearest texel.
    NEAREST = 12,
    /// Textures that are filtered.
    BILINEAR = 13,
    /// Textures with RGB565 texels.
    DIRECT = 14,
    /// Textures with a palette.
    INDEXED = 15,
    /// Textures with a side above 1,024.
    LARGE_TEXTURES = 16,
    /// Textures that clamp or mirror.
    CLAMP = 17,
    /// Textures with mipmaps.
    MIPMAPS = 18,
    /// Cut-out textures, whose holes are discarded.
    CUTOUT = 19,
    /// Materials that are blended over what lies behind them.
    TRANSLUCENT = 20,
    /// Your own vertex hooks and fragment shaders.
    SHADERS = 21,
    /// Wireframes, lines and points.
    LINES = 22,
    /// A picture with dither.
    DITHERED = 23,
    /// A picture without dither.
    UNDITHERED = 24,
    /// The pixel formats with 8 bits a channel: RGB888 and `Gray8`.
    TRUE_COLOR = 25,
    /// The pixel formats other than RGB888 and little-endian RGB565.
    PACKING = 26,
    /// Distance fog.
    FOG = 27,
    /// Anti-aliasing.
    ANTIALIAS = 28,
    /// The outline.
    OUTLINE = 29,
    /// The outline's creases.
    CREASES = 30,
    /// An outline that is wider than one pixel.
    WIDE_OUTLINE = 31,
    /// The orthographic camera.
    ORTHOGRAPHIC = 32,
    /// Materials that take no light.
    UNLIT = 33,
    /// Textures with RGBA8888 texels.
    RGBA = 34,
    /// Materials that blend by the alpha of their texture or vertices.
    SOFT_ALPHA = 35,
    /// Meshes with vertex alpha.
    VERTEX_ALPHA = 36,
    /// Levels: meshes that are made of placed pieces, or have levels of detail.
    LEVELS = 42,
    /// Coarse levels of detail whose faces have one colour each.
    FACE_COLORS = 43,
    /// Shadows on the ground.
    SHADOWS = 46,
    /// Sprites.
    SPRITES = 47,
    /// A gradient sky.
    SKY = 48,
    /// A panoramic sky.
    PANORAMA = 49,
    /// Drawing at half resolution.
    HALF_RESOLUTION = 50,
    /// Toon shading from cosines at the vertices.
    VERTEX_TOON = 51,
    /// Live and streamed meshes.
    LIVE = 55,
    /// Height fields whose cells have one colour each.
    FACETS = 56,
}

/// `set_of!(A | B)` has those styles, as a constant.
macro_rules! set_of {
    ($($style:ident)|+) => {
        $crate::Styles::NONE$(.with($crate::Styles::$style))+
    };
}
pub(crate) use set_of;

/// Whether the const parameter `LINKED` has all of these styles or, with `any`, one of them. The compiler drops the
/// code that this rules out, at every level of optimisation.
macro_rules! linked {
    (any $($style:ident)|+) => {
        const { $crate::Styles::from_bits(LINKED).intersects($crate::styles::set_of!($($style)|+)) }
    };
    ($($style:ident)|+) => {
        const { $crate::Styles::from_bits(LINKED).contains($crate::styles::set_of!($($style)|+)) }
    };
}
pub(crate) use linked;

impl Styles {
    /// Nothing.
    pub const NONE: Self = Self(0);
    /// Everything.
    pub const ALL: Self = Self(u64::MAX);
    /// Point and spot lights, highlights and toon shading.
    pub const FULL_LIGHTING: Self = set_of!(POINT_LIGHTS | HIGHLIGHTS | TOON);
    /// An RGB565 texture, nearest, lit at the vertices by white directional lights of at most 1 in
    /// all, with no tone map or dither.
    pub const TEXTURED_GOURAUD: Self = set_of!(GOURAUD | WHITE_LIGHT | NEAREST | DIRECT | UNDITHERED);

    /// The styles in either.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The styles that `other` lacks.
    #[must_use]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether it has every style of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// These styles if they are `wanted`, and otherwise none.
    pub(crate) const fn when(self, wanted: bool) -> Self {
        if wanted { self } else { Self::NONE }
    }

    /// The name of each style, as its constant has it.
    #[doc(hidden)]
    pub fn all_named() -> impl Iterator<Item = (Self, &'static str)> {
        Self::NAMES.iter().copied()
    }

    /// As a number, for a const parameter.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// From [`Styles::bits`].
    pub const fn from_bits(bits: u64) -> Self {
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
        let mut names = Self::NAMES.iter().filter(|(style, _)| self.contains(*style)).map(|(_, name)| name);
        f.write_str(names.next().unwrap_or(&"NONE"))?;
        names.try_for_each(|name| write!(f, " | {name}"))
    }
}
