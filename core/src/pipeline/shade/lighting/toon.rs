//! What toon shading changes in the lighting equation.

use crate::math::Ints;
use crate::math::curves::power;
use crate::math::wide::mul_fraction;
use crate::scene::Material;

/// A material's toon steps. Cosines have 15 fraction bits.
pub(crate) struct ToonSteps {
    pub count: i32,
    /// The change of cosine from one step to the next.
    pub size: i32,
    /// The shadow's tint, times the material's colour.
    shadow: Ints,
    pub has_tint: bool,
    /// A highlight is on up to this `highlight_gap`, where a smooth one would be at half.
    highlight_edge: u32,
}

impl ToonSteps {
    #[inline(never)]
    pub fn new(material: &Material<'_>, shadow: Ints, shiny: bool) -> Self {
        let (count, mut highlight_edge) = (material.toon.steps.max(1), 0);
        for bit in (10..if shiny { 29 } else { 0 }).rev() {
            if power(highlight_edge | 1 << bit, material.shininess.to_bits()) > 0x4000 {
                highlight_edge |= 1 << bit;
            }
        }
        let size = (0x8000 / u32::from(count)) as i32;
        Self {
            count: count.into(),
            size,
            shadow,
            has_tint: shadow[0] | shadow[1] | shadow[2] != 0,
            highlight_edge,
        }
    }

    /// The cosine of the step that holds `cosine`.
    #[inline(always)]
    pub fn rounded_up(&self, cosine: i32) -> i32 {
        ((cosine * self.count + 0x7FFF) >> 15) * self.size
    }

    #[inline(always)]
    pub fn highlight(&self, gap: u32) -> i32 {
        i32::from(gap <= self.highlight_edge) << 15
    }

    /// How far these unit vectors lie inside the highlight: n·h less that at its edge, with 29 fraction bits.
    #[inline(always)]
    pub fn highlight_margin(&self, normal: Ints, halfway: Ints) -> i32 {
        self.highlight_edge as i32 - super::highlight_gap(normal, halfway).min(1 << 30) as i32
    }

    /// The tint where the most direct light has this rounded cosine.
    #[inline(always)]
    pub fn shadow(&self, channel: usize, cosine: i32) -> i32 {
        mul_fraction(self.shadow[channel] << 1, (0x8000 - cosine) as u32)
    }
}
