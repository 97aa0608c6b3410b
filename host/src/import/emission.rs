//! Bakes emissive textures into ordinary ones, because the renderer reads one texture per surface.
//!
//! The true colour is `albedo * light + emission`. At each texel, the larger term is drawn exactly and the
//! other as it would look in average light:
//!
//! - Where the emission is larger, the texel goes into an unlit texture.
//! - Elsewhere the emission is added to the albedo, and the texel is lit as usual.
//!
//! A triangle that shows both kinds is drawn twice, lit and unlit, each with holes where the other shows.
//! A black surface, such as a screen or a scan with baked light, comes out exactly and is drawn once.

use std::sync::Arc;

use fixel::scene::{Filter, Wrap};
use foldhash::HashMap;
use glam::{Affine2, DVec3, Vec2, Vec3};

use super::dropped::Dropped;
use super::soup::{Group, Soup, Triangle};
use crate::model::{AlphaMode, Image, Lighting, Material, TexelSet};

/// Halfway between the shade and the full light of the default lights.
const AVERAGE_LIGHT: f32 = 0.65;
/// A term counts as the larger only by this margin, so that noise in a dark JPEG splits no triangles.
const MARGIN: f32 = 4.0 / 255.0;

/// A texture of the light that a surface gives off.
#[derive(Clone)]
pub(crate) struct Emission {
    pub image: Arc<Image>,
    /// Multiplies the image. It may be above 1.
    pub color: DVec3,
    pub uv_transform: Affine2,
    pub wrap: [Wrap; 2],
    pub filter: Filter,
    /// Whether it is read at [`Soup::emissive_uvs`].
    pub has_own_uvs: bool,
}

/// Replaces each group that has an [`Emission`] by up to three groups that have none.
pub(super) fn bake(soup: &mut Soup, dropped: &mut Dropped) {
    let own_uvs_start = soup.uvs.len() as u32;
    soup.uvs.append(&mut soup.emissive_uvs);
    let mut results = Vec::new();
    // Groups with equal layers share their textures. Each batch's tables are freed before the next is made.
    let mut batches = HashMap::default();
    for mut group in std::mem::take(&mut soup.groups) {
        if let Some(emission) = group.emission.take() {
            let Some(texel) = emission.image.only_color() else {
                let layers = Layers::of(&group, &emission);
                let (_, batch) = batches.entry(layers.key()).or_insert((layers, Vec::new()));
                batch.push((results.len(), group, emission));
                results.push(Vec::new());
                continue;
            };
            group.material.emissive = rgb(texel).as_dvec3() * emission.color;
        }
        results.push(vec![group]);
    }
    let mut batches = Vec::from_iter(batches.into_values());
    batches.sort_by_key(|(_, batch)| batch[0].0);
    for (layers, batch) in batches {
        let baked = &mut Baked::new(layers);
        for (number, group, emission) in batch {
            let uv_offset = if emission.has_own_uvs { own_uvs_start } else { 0 };
            results[number] =
                Splitter { baked, emission: &emission, uvs: &soup.uvs, uv_offset }.split(group, dropped);
        }
    }
    soup.groups = results.into_iter().flatten().collect();
}

fn rgb([red, green, blue, _]: [u8; 4]) -> Vec3 {
    Vec3::from([red, green, blue].map(f32::from)) / 255.0
}

/// The two textures that are combined, and the colours that multiply them.
struct Layers {
    base: Option<Arc<Image>>,
    base_color: Vec3,
    /// Whether the base texture lies on the surface as the emissive one does. If not, its mean stands in.
    is_aligned: bool,
    emissive: Arc<Image>,
    emissive_color: Vec3,
}

impl Layers {
    fn of(Group { material, uv_transform, .. }: &Group, emission: &Emission) -> Self {
        let is_aligned =
            !emission.has_own_uvs && (*uv_transform, material.wrap) == (emission.uv_transform, emission.wrap);
        Self {
            base: material.texture.clone(),
            base_color: material.color.unwrap_or(DVec3::ONE).as_vec3(),
            is_aligned: is_aligned || material.texture.is_none(),
            emissive: emission.image.clone(),
            emissive_color: emission.color.as_vec3(),
        }
    }

    /// Equal for equal layers. The images are told apart by address, which holds while they are kept.
    fn key(&self) -> impl Eq + std::hash::Hash + use<> {
        let colors = [self.base_color, self.emissive_color].map(|color| color.to_array().map(f32::to_bits));
        (self.base.as_ref().map(Arc::as_ptr), Arc::as_ptr(&self.emissive), colors, self.is_aligned)
    }

    /// That of the larger image.
    fn size(&self) -> [usize; 2] {
        let base = self
            .base
            .as_ref()
            .filter(|base| self.is_aligned && base.pixels.len() > self.emissive.pixels.len());
        let image = base.unwrap_or(&self.emissive);
        [image.width, image.height]
    }

    /// Row by row from the top.
    fn texels(&self) -> impl Iterator<Item = Texel> + Clone {
        let size @ [width, height] = self.size();
        let aligned_base = self.base.as_ref().filter(|_| self.is_aligned);
        let plain_base = self.base.as_ref().filter(|_| !self.is_aligned).map_or([255; 4], |base| {
            let [red, green, blue, _] = base.mean();
            [red, green, blue, 255]
        });
        (0..width * height).map(move |at| {
            let base = aligned_base.map_or(plain_base, |base| base.resized_pixel(at, size));
            Texel {
                albedo: rgb(base) * self.base_color,
                emission: rgb(self.emissive.resized_pixel(at, size)) * self.emissive_color,
                alpha: base[3],
            }
        })
    }
}

#[derive(Clone, Copy)]
struct Texel {
    albedo: Vec3,
    emission: Vec3,
    alpha: u8,
}

impl Texel {
    /// How much brighter the emission is than the albedo in average light.
    fn emission_lead(self) -> f32 {
        self.emission.max_element() - AVERAGE_LIGHT * self.albedo.max_element()
    }

    /// The colour that looks right in average light when it is drawn with `lighting`.
    fn color(self, lighting: Lighting) -> Vec3 {
        let unlit = self.emission + AVERAGE_LIGHT * self.albedo;
        if lighting == Lighting::Emissive { unlit } else { unlit / AVERAGE_LIGHT }
    }
}

/// What is worked out once for each distinct [`Layers`].
struct Baked {
    layers: Layers,
    /// Texels that must be drawn unlit.
    glowing: TexelSet,
    /// Texels that must be lit.
    reflecting: TexelSet,
    /// By lighting and whether it has holes: the texture, and the colour that multiplies it.
    textures: HashMap<(Lighting, bool), (Arc<Image>, Vec3)>,
}

impl Baked {
    fn new(layers: Layers) -> Self {
        let leads = || layers.texels().map(Texel::emission_lead);
        let glowing = TexelSet::new(layers.size(), leads().map(|lead| lead > MARGIN));
        let reflecting = TexelSet::new(layers.size(), leads().map(|lead| lead < -MARGIN));
        Self { layers, glowing, reflecting, textures: HashMap::default() }
    }

    fn texture(&mut self, lighting: Lighting, has_holes: bool) -> (Arc<Image>, Vec3) {
        let Layers { base, base_color, emissive, emissive_color, .. } = &self.layers;
        if *base_color == Vec3::ZERO && base.as_ref().is_none_or(|base| base.is_opaque()) {
            // There is nothing to add, so materials of different colours can go on sharing the image.
            return (emissive.clone(), *emissive_color);
        }
        let make = || {
            let [width, height] = self.layers.size();
            let texels = self.layers.texels();
            let is_own = |texel: &Texel| (texel.emission_lead() > MARGIN) == (lighting == Lighting::Emissive);
            let brightness = texels.clone().filter(is_own).map(|texel| texel.color(lighting).max_element());
            // Colours above 1 do not fit a texel, so the material's colour takes that factor.
            let scale = brightness.fold(1.0, f32::max);
            let pixel = |texel: Texel| {
                let [red, green, blue] =
                    (texel.color(lighting) * (255.0 / scale) + 0.5).to_array().map(|value| value as u8);
                [red, green, blue, if has_holes && !is_own(&texel) { 0 } else { texel.alpha }]
            };
            (Arc::new(Image { width, height, pixels: texels.map(pixel).collect() }), Vec3::splat(scale))
        };
        self.textures.entry((lighting, has_holes)).or_insert_with(make).clone()
    }
}

/// Sorts one group's triangles by the texels that they show.
struct Splitter<'a> {
    baked: &'a mut Baked,
    emission: &'a Emission,
    uvs: &'a [Vec2],
    /// What to add to a corner's uv index to find its emissive coordinates.
    uv_offset: u32,
}

impl Splitter<'_> {
    fn split(mut self, mut group: Group, dropped: &mut Dropped) -> Vec<Group> {
        let (mapped, unmapped): (Vec<_>, _) =
            group.triangles.iter().partition(|triangle| self.uv_bounds(triangle).is_some());
        group.triangles = unmapped;
        if !group.triangles.is_empty() {
            dropped.add("textures on faces without texture coordinates");
        }
        let shows = |texels: &TexelSet, triangle: &Triangle| {
            self.uv_bounds(triangle).is_some_and(|bounds| texels.any_within(bounds, self.emission.wrap))
        };
        let is_any_lit = mapped.iter().any(|triangle| shows(&self.baked.reflecting, triangle));
        let (glowing, lit): (Vec<_>, Vec<_>) =
            mapped.into_iter().partition(|triangle| !is_any_lit || shows(&self.baked.glowing, triangle));
        let is_mixed = glowing.iter().any(|triangle| shows(&self.baked.reflecting, triangle));

        let mut layers = vec![(Lighting::Emissive, is_mixed, &glowing)];
        layers.extend(is_mixed.then_some((Lighting::Lit, true, &glowing)));
        if self.baked.layers.is_aligned {
            layers.push((Lighting::Lit, false, &lit));
        } else {
            group.triangles.extend(&lit);
            if is_any_lit || group.material.alpha_mode != AlphaMode::Opaque {
                dropped.add("some detail where an emissive map is placed differently from the base colour");
            }
        }
        layers.retain(|(.., triangles)| !triangles.is_empty());
        let layer = |(lighting, has_holes, triangles): (_, _, &Vec<_>)| {
            self.layer(&group, lighting, has_holes, triangles)
        };
        let mut groups: Vec<_> = layers.into_iter().map(layer).collect();
        groups.push(group);
        groups
    }

    fn layer(
        &mut self,
        source: &Group,
        lighting: Lighting,
        has_holes: bool,
        triangles: &[Triangle],
    ) -> Group {
        let (texture, color) = self.baked.texture(lighting, has_holes);
        let mut material = Material {
            color: Some(color.into()),
            texture: Some(texture),
            wrap: self.emission.wrap,
            filter: self.emission.filter,
            lighting,
            ..source.material.clone()
        };
        if has_holes && material.alpha_mode == AlphaMode::Opaque {
            material.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
        }
        let mut triangles = triangles.to_vec();
        triangles
            .iter_mut()
            .flat_map(|triangle| &mut triangle.corners)
            .for_each(|corner| corner.uv += self.uv_offset);
        Group { material, uv_transform: self.emission.uv_transform, triangles, ..Group::default() }
    }

    /// The lowest and the highest emissive coordinates of a triangle, if it has any.
    fn uv_bounds(&self, triangle: &Triangle) -> Option<[Vec2; 2]> {
        let [a, b, c] = triangle.corners.map(|corner| {
            let uv = self.uvs.get(corner.uv.saturating_add(self.uv_offset) as usize)?;
            Some(self.emission.uv_transform.transform_point2(*uv))
        });
        Some([a?.min(b?).min(c?), a?.max(b?).max(c?)])
    }
}
