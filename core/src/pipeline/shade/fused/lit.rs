//! The kernel for lighting per pixel. Its lanes are a normal and, with `PLACED`, an offset.
//!
//! A pixel costs so much that one copy, which picks its sampler as it goes, serves every texture.

use core::hint::cold_path;

use super::Kernel;
use super::samplers::Sampler;
use crate::asset::{Face, TexelFormat};
use crate::math::hint::{keep_branch, park, parked, settled};
use crate::math::{Ints, each};
use crate::pipeline::Styles;
use crate::pipeline::geometry::Corners;
use crate::pipeline::geometry::select::Selection;
use crate::pipeline::shade::accents::Steps;
use crate::pipeline::shade::lighting::{Gloss, Lighting, pick, renormalized};
use crate::pipeline::shade::sun::Sun;
use crate::pipeline::shade::vertices::{Patch, describe_corners, map_texture};
use crate::pipeline::shade::{DrawFaces, Paint, staged};
use crate::pipeline::target::Target;
use crate::pixel::exposure::{Exposure, WHITE};
use crate::scene::Filter;
use crate::styles::linked;
use crate::{Fast, Precision};

#[derive(Clone, Copy)]
enum Texels<'a> {
    None,
    Nearest(Sampler<'a, false, false>),
    Bilinear(Sampler<'a, true, false>),
    NearestIndexed(Sampler<'a, false, true>),
    BilinearIndexed(Sampler<'a, true, true>),
}

/// The quickest way to an object's light.
#[derive(Clone, Copy)]
enum Lamps<'a> {
    Sun(&'a Sun, Option<&'a Steps>),
    Directional,
    Any,
}

#[derive(Clone, Copy)]
#[repr(C)] // Small fields first, where a Cortex-M0 reaches them in one instruction.
pub(crate) struct Lit<'a, const PLACED: bool, const LINKED: u32> {
    aces: bool,
    lighting: &'a Lighting<'a>,
    lamps: Lamps<'a>,
    /// The emission, unless the light has it.
    glow: Exposure,
    texels: Texels<'a>,
    gloss: Gloss,
    /// The meshlet's centre in lighting space.
    base: [i64; 3],
}

/// [`describe_corners`]. The kernel steps texture coordinates even without a texture, so they are set.
pub(crate) fn describe_and_map<P: Precision>(
    patch: &Patch<'_, P>,
    selection: &Selection,
    corners: &mut Corners<P>,
) {
    if patch.paint.material.texture.is_none() {
        map_texture(patch.paint, &patch.data, corners);
    }
    describe_corners(patch, selection, corners);
}

/// Draws under any lights. A toon with one lamp and no highlights can do without the lanes of the offset.
pub(crate) fn draw<P: Precision, const LINKED: u32>(
    patch: &Patch<'_, P>,
    corners: &mut Corners<P>,
    faces: &[Face],
    target: &mut Target<'_, P>,
) {
    let lighting = &patch.paint.lighting;
    if lighting.sun.is_some() && !lighting.needs_position {
        super::draw::<P, Lit<false, 0>>(patch, corners, faces, target);
    } else {
        super::draw::<P, Lit<true, LINKED>>(patch, corners, faces, target);
    }
}

impl<'a> Texels<'a> {
    #[inline(never)]
    fn of(paint: &Paint<'a>) -> Option<Self> {
        let Some(texture) = &paint.material.texture else { return Some(Self::None) };
        Some(match (texture.format() == TexelFormat::Rgb565, paint.material.filter == Filter::Bilinear) {
            (true, false) => Self::Nearest(Sampler::new(texture)?),
            (true, true) => Self::Bilinear(Sampler::new(texture)?),
            (false, false) => Self::NearestIndexed(Sampler::new(texture)?),
            (false, true) => Self::BilinearIndexed(Sampler::new(texture)?),
        })
    }

    /// A spread colour with five fraction bits.
    #[inline(always)]
    fn at(&self, uv: u32) -> u32 {
        #[inline(never)]
        fn indexed<const BILINEAR: bool>(sampler: &Sampler<'_, BILINEAR, true>, uv: u32) -> u32 {
            sampler.sample(uv, 32, false)
        }
        match self {
            Self::None => WHITE,
            Self::Nearest(sampler) => sampler.sample(uv, 32, false),
            Self::Bilinear(sampler) => sampler.sample(uv, 32, false),
            Self::NearestIndexed(sampler) => indexed(sampler, uv),
            Self::BilinearIndexed(sampler) => indexed(sampler, uv),
        }
    }
}

impl<'a, const PLACED: bool, const LINKED: u32> Kernel<'a> for Lit<'a, PLACED, LINKED> {
    const TEXTURED: bool = true;
    const COLORS: usize = if PLACED { 6 } else { 3 };
    const DITHERS: bool = true;
    type Even = Self;

    #[inline(always)]
    fn new(paint: &'a Paint<'a>) -> Option<Self> {
        let (lighting, texels) = (&paint.lighting, Texels::of(paint)?);
        let lamps = match lighting.sun {
            Some(sun) => Lamps::Sun(sun, lighting.toon),
            _ if PLACED && lighting.any_point() => Lamps::Any,
            _ => Lamps::Directional,
        };
        let glows = !matches!((lamps, texels), (Lamps::Any, _) | (Lamps::Sun(..), Texels::None));
        let glow = Exposure::NONE.plus(if glows { WHITE } else { 0 }, Exposure::held(lighting.emissive));
        Some(Self { aces: paint.aces, lighting, lamps, glow, texels, gloss: Gloss::NONE, base: [0; 3] })
    }

    #[inline(always)]
    fn place<P: Precision>(&mut self, patch: &Patch<'_, P>) {
        self.base = patch.base;
        if PLACED && self.lighting.shininess.is_some() {
            self.gloss.fit::<P>(self.lighting, patch.data.meshlet.radius::<P>(), &patch.center());
        }
    }

    #[inline(always)]
    fn pixel(&self, uv: u32, lanes: [u32; 6], threshold: u32) -> u16 {
        if PLACED {
            let words = each!(|i| lanes[2 * i + 1] << 16 | lanes[2 * i]);
            return self.placed(uv, words[0], words[1], words[2], threshold);
        }
        let albedo = settled(self.texels.at(uv) as i32) as u32;
        let normal = renormalized(vector(each!(|i| lanes[i])));
        let light = match self.lamps {
            Lamps::Sun(sun, toon) => sun.at(normal, toon),
            _ => {
                keep_branch();
                Exposure::held(self.lighting.distant::<false>(normal))
            }
        };
        self.glow.plus(albedo, light).pixel(self.aces, threshold)
    }

    #[inline(always)]
    fn general<P: Precision>(&self) -> Option<DrawFaces<P>> {
        if PLACED && linked!(LIT_NEARBY) {
            matches!(self.lamps, Lamps::Any).then_some(staged::draw::<P, staged::Standard<LINKED>>)
        } else {
            None
        }
    }
}

/// The signed values of three lanes.
#[inline(always)]
fn vector(lanes: [u32; 3]) -> Ints {
    each!(|i| (lanes[i] & 0xFFFF) as i32 - Patch::<Fast>::MIDDLE)
}

impl<const PLACED: bool, const LINKED: u32> Lit<'_, PLACED, LINKED> {
    /// One copy, for small triangles and large. Lanes come two to a word, so that most arguments fit in registers.
    #[inline(never)]
    fn placed(&self, uv: u32, first: u32, second: u32, third: u32, threshold: u32) -> u16 {
        // What the light has no need of waits in memory.
        let (mut albedo, mut own, mut added) = (0, self, Exposure::NONE);
        park(&mut own, self);
        park(&mut albedo, self.texels.at(uv));
        let (normal, mut glow) = (renormalized(vector([first, first >> 16, second])), &self.glow);
        let offset = || vector([second >> 16, third, third >> 16]);
        let diffuse = if matches!(self.lamps, Lamps::Any) {
            cold_path();
            let sums = self.lighting.at_point::<Fast>(&{ normal }, &offset(), Some(&self.base));
            added = added.plus(WHITE, Exposure::held(pick(&sums.added, 0)));
            park(&mut glow, &added);
            pick(&sums.diffuse, 0)
        } else {
            if self.gloss.may_glint(normal) {
                cold_path();
                added =
                    glow.plus(WHITE, Exposure::held(self.lighting.glints(&self.gloss, &[normal, offset()])));
                park(&mut glow, &added);
            }
            match parked(&own) {
                Self { lamps: Lamps::Sun(sun, toon), .. } => sun.at(normal, *toon),
                own => own.lighting.distant::<true>(normal),
            }
        };
        parked(&glow).plus(parked(&albedo), Exposure::held(diffuse)).pixel(parked(&own).aces, threshold)
    }
}
