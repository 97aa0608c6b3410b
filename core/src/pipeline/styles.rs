//! Which drawing code an object needs, and which a program links.

use core::fmt::{self, Debug};
use core::ops::BitOr;

use super::geometry::view::Pose;
use super::shade::fused::kernels::{self, Colored, Smooth, SmoothToned, Solid, Toned, White};
use super::shade::fused::lit::{Lit, describe_and_map};
use super::shade::fused::{self, samplers};
use super::shade::lighting::{LaneScale, LightRoom, LightTotals, Lighting, Surroundings};
use super::shade::vertices::{self, LightCorners, LightFace};
use super::shade::{DrawFaces, staged};
use crate::Precision;
use crate::asset::TexelFormat;
use crate::math::each;
use crate::math::hint::rolled;
use crate::math::wide::mul_wide;
use crate::pixel::{Color, Format};
use crate::scene::{Filter, Look, Material, Object, Shading, ToneMap, Wrap};
use crate::shader::Shader;

/// A set of pieces of drawing code.
///
/// [`Renderer::with_styles`](super::Renderer::with_styles) links only the pieces that it is given.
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

    /// The pieces that only `staged` draws.
    pub(crate) const EXTRAS: Self = Self::CUTOUT.with(Self::TRANSLUCENT).with(Self::MIPMAPS);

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

    const fn when(self, wanted: bool) -> Self {
        if wanted { self } else { Self::NONE }
    }

    /// What is left of an object's needs with this shader. One that colours has all of its own stages.
    pub(crate) fn under(self, shader: Option<&Shader>) -> Self {
        let kept = |shader: &Shader| if shader.colors { Self::TRANSLUCENT.0 } else { u32::MAX };
        shader.map_or(self, |shader| Self(self.0 & kept(shader)) | Self::SHADERS)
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
        let fused_reads = |texture: &crate::asset::Texture<'_>| {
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

type PrepareLighting =
    for<'a> fn(&Surroundings<'_>, &Material<'_>, &Pose, &'static LaneScale, LightRoom<'a>) -> Lighting<'a>;

/// The code that draws one object.
pub(crate) struct Program<P: Precision> {
    pub scale: &'static LaneScale,
    pub prepare: PrepareLighting,
    pub corners: Option<LightCorners<P>>,
    pub face: Option<LightFace<P>>,
    pub draw: DrawFaces<P>,
}

/// The first `$code` whose pieces are all `$needed`. Code is only compiled if its pieces are linked.
macro_rules! first_linked {
    ($needed:expr; $($($piece:ident)|+ => $code:expr,)*) => {
        $(if const { Styles(LINKED).contains(Styles::NONE$(.with(Styles::$piece))+) }
            && $needed.contains(Styles::NONE$(.with(Styles::$piece))+)
        {
            Some($code)
        } else)* {
            None
        }
    };
}

impl<P: Precision> Program<P> {
    /// The program for an object's styles, out of those that are `LINKED`.
    pub fn link<const LINKED: u32>(needed: Styles) -> Option<Self> {
        let (scale, draw) = if P::FINE || needed.contains(Styles::STAGED) {
            // A desktop has room for a second, quicker copy without the extras.
            first_linked!(needed;
                STAGED => if const { !staged::DESKTOP } || needed.0 & Styles::EXTRAS.0 != 0 {
                    (&LaneScale::LIGHT, staged::draw::<P, staged::Standard<LINKED>> as DrawFaces<P>)
                } else {
                    (&LaneScale::LIGHT, staged::draw::<P, staged::Standard<0>> as DrawFaces<P>)
                },
            )
        } else {
            Self::kernel::<LINKED>(needed)
        }?;
        // The three-channel code is only linked if a kernel other than `White` is.
        const COLOR: Styles =
            Styles::SOLID.with(Styles::COLORED).with(Styles::TONED).with(Styles::GLOSSY).with(Styles::STAGED);
        let corners: Option<LightCorners<P>> = first_linked!(needed;
            LIT => describe_and_map,
            PER_PIXEL => vertices::describe_corners,
            GOURAUD | FULL_LIGHTING => vertices::light_corners::<P, 3, true>,
            GOURAUD | WHITE => vertices::light_corners::<P, 1, false>,
            GOURAUD => if const { LINKED & COLOR.0 != 0 } { vertices::light_corners::<P, 3, false> } else { return None },
        );
        let face: Option<LightFace<P>> = first_linked!(needed;
            FLAT | PER_PIXEL => vertices::describe_face,
            FLAT | FULL_LIGHTING => vertices::light_face::<P, true>,
            FLAT => vertices::light_face::<P, false>,
        );
        let prepare: PrepareLighting = if const { Styles(LINKED).contains(Styles::FULL_LIGHTING) } {
            |around, material, pose, scale, room| {
                Lighting::new::<P, true>(around, material, pose, scale, room)
            }
        } else {
            |around, material, pose, scale, room| {
                Lighting::new::<P, false>(around, material, pose, scale, room)
            }
        };
        Some(Self { scale, prepare, corners, face, draw })
    }

    fn kernel<const LINKED: u32>(needed: Styles) -> Option<(&'static LaneScale, DrawFaces<P>)> {
        first_linked!(needed;
            LIT | FULL_LIGHTING => kernel!(LaneScale::LIGHT, Lit<true, LINKED>),
            LIT => kernel!(LaneScale::LIGHT, Lit<false, 0>),
            SOLID | UNDITHERED => kernel!(kernels::SOLID_LANES, Solid<false>),
            SOLID | DITHERED => kernel!(kernels::SOLID_LANES, Solid<true>),
            UNTEXTURED | COLORED | UNDITHERED => kernel!(kernels::CHANNEL_LANES, Smooth<false>),
            UNTEXTURED | COLORED | DITHERED => kernel!(kernels::CHANNEL_LANES, Smooth<true>),
            UNTEXTURED | TONED => kernel!(kernels::TONED_LANES, SmoothToned),
            NEAREST | DIRECT => Self::textured::<LINKED, false, false>(needed)?,
            BILINEAR | DIRECT => Self::textured::<LINKED, true, false>(needed)?,
            NEAREST | INDEXED => Self::textured::<LINKED, false, true>(needed)?,
            BILINEAR | INDEXED => Self::textured::<LINKED, true, true>(needed)?,
        )
    }

    fn textured<const LINKED: u32, const BILINEAR: bool, const INDEXED: bool>(
        needed: Styles,
    ) -> Option<(&'static LaneScale, DrawFaces<P>)> {
        first_linked!(needed;
            WHITE | UNDITHERED => kernel!(kernels::FACTOR_LANES, White<BILINEAR, INDEXED, false>),
            WHITE | DITHERED => kernel!(kernels::FACTOR_LANES, White<BILINEAR, INDEXED, true>),
            COLORED => kernel!(kernels::COLORED_LANES, Colored<BILINEAR, INDEXED>),
            TONED => kernel!(kernels::TONED_LANES, Toned<BILINEAR, INDEXED, false>),
            GLOSSY => kernel!(kernels::TONED_LANES, Toned<BILINEAR, INDEXED, true>),
        )
    }
}

/// A kernel's lane scale, and the function that draws with it.
macro_rules! kernel {
    ($scale:expr, $kernel:ty) => {
        (
            &$scale,
            (|patch, corners, faces, target| fused::draw::<P, $kernel>(patch, corners, faces, target))
                as DrawFaces<P>,
        )
    };
}
use kernel;
