//! Reads the styles of a version 1 pack, whose bits named kernels and passes.

use crate::Styles;
use crate::styles::set_of;

/// Every kind of texture and light, for a kernel that drew them all.
const ANY_MATERIAL: Styles = set_of!(
    UNTEXTURED
        | NEAREST
        | BILINEAR
        | DIRECT
        | INDEXED
        | WHITE_LIGHT
        | COLORED_LIGHT
        | BRIGHT_LIGHT
        | EMISSION
        | DITHERED
        | UNDITHERED
);

/// For each bit, all that a scene which needed that kernel may use.
const USES: [Styles; 31] = [
    Styles::GOURAUD,
    Styles::FLAT,
    Styles::PER_PIXEL,
    Styles::FULL_LIGHTING,
    // The kernels for one colour, white light, coloured light, bright light, and added light.
    set_of!(UNTEXTURED | UNLIT),
    Styles::WHITE_LIGHT,
    Styles::COLORED_LIGHT,
    Styles::BRIGHT_LIGHT,
    Styles::EMISSION,
    // The general shader.
    ANY_MATERIAL.with(set_of!(UNLIT | VERTEX_COLORS | RGBA | LARGE_TEXTURES | CLAMP | TRUE_COLOR)),
    Styles::UNTEXTURED,
    Styles::NEAREST,
    Styles::BILINEAR,
    Styles::DIRECT,
    Styles::INDEXED,
    Styles::DITHERED,
    Styles::UNDITHERED,
    Styles::OUTLINE,
    Styles::PACKING,
    Styles::CUTOUT,
    Styles::TRANSLUCENT,
    Styles::MIPMAPS,
    Styles::FOG,
    Styles::SHADERS,
    // The kernel for light per pixel, and its way with point lights.
    ANY_MATERIAL,
    Styles::POINT_LIGHTS,
    Styles::LINES,
    Styles::ANTIALIAS,
    Styles::CREASES,
    Styles::WIDE_OUTLINE,
    Styles::ORTHOGRAPHIC,
];

/// Styles that link enough to draw whatever those `kernels` drew.
pub(super) const fn styles(kernels: u32) -> Styles {
    let (mut styles, mut bit) = (Styles::NONE, 0);
    while bit < USES.len() {
        styles = styles.with(USES[bit].when(kernels >> bit & 1 != 0));
        bit += 1;
    }
    styles
}
