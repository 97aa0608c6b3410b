//! Brings the colours of model files to Fixel's scale.

use glam::DVec3;

/// The most that a channel of a material's colour may be, as in a scene file.
const BRIGHTEST: f64 = 16.0;

/// The factor that brings colours to 0..1, given their largest channel. Some files use 0..255. Values from
/// 1 to 16 are taken as overbright, since they would be nearly black on that scale.
pub(super) fn color_scale(largest: f64) -> f64 {
    if largest > BRIGHTEST { 1.0 / 255.0 } else { 1.0 }
}

/// Encodes linear light as sRGB. The curve goes on above 1, for light that a surface gives off.
///
/// glTF and Blender give colours as linear light, but textures as sRGB. Fixel has no gamma step, so all
/// must be sRGB to look as they do in other viewers.
pub(super) fn srgb_light(linear: DVec3) -> DVec3 {
    linear.map(|value| match value {
        // Rounding would leave white just below 1, and so off the fast paths for white.
        1.0 => 1.0,
        0.003_130_8.. => (1.055 * value.powf(1.0 / 2.4) - 0.055).min(BRIGHTEST),
        _ => 12.92 * value.max(0.0),
    })
}

/// Encodes a linear reflectance as sRGB, from 0 to 1.
pub(super) fn srgb_color(linear: DVec3) -> DVec3 {
    srgb_light(linear).min(DVec3::ONE)
}
