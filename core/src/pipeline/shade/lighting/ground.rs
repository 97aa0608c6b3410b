//! What a shadow does to the light on level ground.

use crate::math::scaled::Vector;
use crate::math::wide::mul_wide;
use crate::math::{Ints, each, fraction};
use crate::pixel::Color;
use crate::precision::direction_of;
use crate::scene::{Light, Material, Shading, Toon};

/// The diffuse light of ambient and directional lights on a surface that faces up, with 16 fraction bits.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GroundLight {
    lit: Ints,
    /// Without the first directional light.
    shaded: Ints,
}

impl GroundLight {
    /// `toon` is the surface's, if it has that shading.
    #[inline(never)]
    pub fn new(lights: &[Light], toon: Option<Toon>) -> Self {
        // In each pair, the first has the sun and the second lacks it.
        let (mut sums, mut most_direct, mut is_sun) = ([[0i32; 3]; 2], [0; 2], true);
        let add = |sum: &mut Ints, color: &Color, factor: i32| {
            *sum = each!(|c| sum[c].saturating_add((mul_wide(color.channel(c), factor) >> 14) as i32));
        };
        for light in lights {
            match light {
                Light::Ambient { color } => sums.iter_mut().for_each(|sum| add(sum, color, 1 << 14)),
                Light::Directional { direction, color } => {
                    let mut cosine = (-direction_of(&Vector::from(direction).entries)[1]).clamp(0, 1 << 14);
                    if let Some(steps) = toon.map(|toon| u32::from(toon.steps.max(1))) {
                        let step = (cosine as u32 * steps).div_ceil(1 << 14);
                        cosine = if step < steps { (fraction(step, steps) >> 18) as i32 } else { 1 << 14 };
                    }
                    for side in 0..2 - usize::from(core::mem::take(&mut is_sun)) {
                        add(&mut sums[side], color, cosine);
                        most_direct[side] = most_direct[side].max(cosine);
                    }
                }
                _ => (),
            }
        }
        if let Some(toon) = toon {
            each!(|side in 0, 1| add(&mut sums[side], &toon.shadow, (1 << 14) - most_direct[side]));
        }
        Self { lit: sums[0], shaded: sums[1] }
    }

    /// The share of each channel that is left in shadow, out of 256, and at most 255.
    #[inline(never)]
    pub fn share(&self) -> [u8; 3] {
        each!(|c| match self.shaded[c] < self.lit[c] {
            true => ((fraction(self.shaded[c] as u32, self.lit[c] as u32) >> 23).div_ceil(2)).min(255) as u8,
            false => 255,
        })
    }

    /// Whether [`GroundLight::share`] of a lit pixel of `material` is its colour in shadow, with no tone map.
    pub fn scales(&self, material: &Material<'_>) -> bool {
        let is_unlit = material.shading == Shading::Unlit;
        let is_matt = material.specular == Color::BLACK && material.emissive == Color::BLACK;
        let fits = |c: usize| {
            let light = if is_unlit { 1 << 16 } else { self.lit[c] };
            mul_wide(material.color.channel(c), light) >> 16 <= 0x1_0200 && self.shaded[c] <= self.lit[c]
        };
        (is_unlit || is_matt) && (0..3).all(fits) && !material.shader.is_some_and(|shader| shader.colors)
    }
}

impl super::Lighting<'_> {
    /// Darkens an unlit surface to `share` out of 256.
    pub fn dim(&mut self, share: [u8; 3]) {
        self.ambient = each!(|c| (mul_wide(self.ambient[c], share[c].into()) >> 8) as i32);
    }
}
