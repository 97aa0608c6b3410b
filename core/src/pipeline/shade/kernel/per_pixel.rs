//! A kernel's middle stage, where light is worked out at each pixel.

use super::Light;
use crate::math::{Ints, each};
use crate::pipeline::raster::Fragment;
use crate::pipeline::shade::MeshletContext;
use crate::pipeline::shade::lighting::{HighlightCones, Lighting, VaryingScale, pick, renormalized};
use crate::pipeline::shade::vertices::signed_bias;
use crate::pixel::Spread;
use crate::pixel::radiance::Radiance;
use crate::{Fast, Precision};

/// Its varyings are a normal and, with `POSITION`, an offset from the meshlet's centre.
#[derive(Clone, Copy)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(crate) struct PerPixel<'a, const POSITION: bool> {
    aces: bool,
    lighting: &'a Lighting<'a>,
    /// The emission, unless the sun's light includes it.
    emission: Radiance,
    /// Where the meshlet's centre lands in lighting space.
    base: [i64; 3],
    highlights: Option<HighlightCones>,
}

impl<'a, const POSITION: bool> Light<'a> for PerPixel<'a, POSITION> {
    const VARYINGS: usize = if POSITION { 6 } else { 3 };
    const SCALE: &'static VaryingScale = &VaryingScale::LIGHT;
    type Uniform = UniformLight;

    #[inline(always)]
    fn new<P: Precision>(context: &MeshletContext<'a, P>) -> Self {
        let (state, lighting) = (context.state, &context.state.lighting);
        let emissive = if lighting.sun.is_some() && state.material.texture.is_none() {
            [0; 3]
        } else {
            lighting.emissive
        };
        Self {
            aces: state.aces,
            lighting,
            emission: Radiance::NONE.plus(Spread::WHITE, Radiance::clamp_light(emissive)),
            base: context.base,
            highlights: (POSITION && lighting.shininess.is_some()).then(|| {
                HighlightCones::new::<P>(lighting, context.data.meshlet.radius::<P>(), &context.center())
            }),
        }
    }

    #[inline(always)]
    fn apply(&self, texel: Spread, fragment: &Fragment) -> Spread {
        let words = each!(|i| fragment.varyings[2 * i + 1] << 16 | fragment.varyings[2 * i]);
        self.lit(texel, words[0], words[1], if POSITION { words[2] } else { 0 })
    }

    #[inline(always)]
    fn uniform(&self, fragment: &Fragment, _dithers: bool) -> Option<UniformLight> {
        let light = self.diffuse(renormalized(signed(each!(|i| fragment.varyings[i]))));
        Some(UniformLight { light, emission: self.emission, aces: self.aces })
    }
}

/// The signed values of three varyings.
#[inline(always)]
fn signed(varyings: [u32; 3]) -> Ints {
    each!(|i| (varyings[i] & 0xFFFF) as i32 - signed_bias::<Fast>())
}

impl<const POSITION: bool> PerPixel<'_, POSITION> {
    /// A pixel costs so much that one copy serves every kernel. Varyings come two to a word, to fit in registers.
    #[inline(never)]
    fn lit(&self, texel: Spread, first: u32, second: u32, third: u32) -> Spread {
        let normal = renormalized(signed([first, first >> 16, second]));
        let highlights = POSITION && self.highlights.as_ref().is_some_and(|cones| cones.contain(normal));
        if highlights || POSITION && self.lighting.any_point {
            let position =
                self.lighting.position::<Fast>(&self.base, signed([second >> 16, third, third >> 16]));
            let sums = self.lighting.at_point::<Fast>(&{ normal }, &position, highlights);
            let [diffuse, added] =
                [&sums.diffuse, &sums.added].map(|light| Radiance::clamp_light(pick(light, 0)));
            return Radiance::NONE.plus(texel, diffuse).plus(Spread::WHITE, added).displayed(self.aces);
        }
        self.emission.plus(texel, self.diffuse(normal)).displayed(self.aces)
    }

    /// The diffuse light of directional lights.
    #[inline(always)]
    fn diffuse(&self, normal: Ints) -> Ints {
        match &self.lighting.sun {
            Some(sun) => sun.at(normal, self.lighting.toon.as_ref()),
            None => Radiance::clamp_light(self.lighting.diffuse_at::<Fast>(&{ normal })),
        }
    }
}

/// The light of [`PerPixel`] on a flat triangle, where it does not depend on position.
#[derive(Clone, Copy)]
pub(crate) struct UniformLight {
    light: Ints,
    emission: Radiance,
    aces: bool,
}

impl Light<'_> for UniformLight {
    const VARYINGS: usize = 0;
    const SCALE: &'static VaryingScale = &VaryingScale::LIGHT;
    type Uniform = Self;

    fn new<P: Precision>(context: &MeshletContext<'_, P>) -> Self {
        Self { light: Self::SCALE.gain, emission: Radiance::NONE, aces: context.state.aces }
    }

    #[inline(always)]
    fn apply(&self, texel: Spread, _: &Fragment) -> Spread {
        self.emission.plus(texel, self.light).displayed(self.aces)
    }
}
