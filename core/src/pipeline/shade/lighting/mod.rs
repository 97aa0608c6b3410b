//! The lighting equation, for a vertex, a face or a batch of pixels.

mod ground;
mod light;
mod normalize;
mod prepare;
mod smoothness;
mod specular;
mod spot;
mod sun;
mod toon;

pub(crate) use ground::GroundLight;
pub(crate) use light::ObjectLight;
pub(crate) use normalize::renormalized;
use normalize::unit;
pub(crate) use prepare::{Environment, LightTotals, PrepareLighting, prepare};
pub(crate) use smoothness::SurfacePoint;
pub(crate) use specular::HighlightCones;
pub(crate) use sun::Sun;
use toon::ToonSteps;

use crate::Precision;
use crate::math::curves::power;
use crate::math::wide::mul_short;
use crate::math::{Ints, dot, each};
use crate::pipeline::geometry::transform::Transform;
use crate::pixel::tone::LIGHT_BITS;
use crate::precision::{Unit, direction_of};

/// How light is scaled in a vertex's varyings, so that a shader can use it as it is.
#[derive(Clone, Copy)]
pub(crate) struct VaryingScale {
    /// The value of light 1 in each channel.
    pub gain: Ints,
    /// Added to all, so that rounding errors cannot take a varying below zero.
    pub bias: Ints,
}

impl VaryingScale {
    /// Light as the tone map takes it.
    pub const LIGHT: Self = Self { gain: [1 << LIGHT_BITS; 3], bias: [0; 3] };
}

/// The lights as one object sees them.
///
/// Lighting space has the eye as its origin. Where it can, it has the mesh's own axes, so that
/// normals need no transform. Otherwise it has the world's.
pub(crate) struct Lighting<'a> {
    lights: &'a [ObjectLight],
    ambient: Ints,
    pub emissive: Ints,
    pub scale: &'static VaryingScale,
    /// The exponent of highlights, if there are any.
    pub shininess: Option<i32>,
    pub toon: Option<ToonSteps>,
    /// The fast path, if there is just one directional light.
    pub sun: Option<Sun>,
    /// Takes normals to the world's axes, if lighting space has those.
    normal_matrix: Option<[Ints; 3]>,
    /// Whether that matrix only turns. Its entries then have 14 fraction bits.
    is_rigid: bool,
    /// Whether any light is a point or a spot.
    pub any_point: bool,
    /// A step of the mesh's grid, as an entry of `transform`. It holds unless the pose stretches the mesh.
    pub grid_step: i32,
    /// From the mesh's grid to lighting space, if light depends on position.
    pub transform: Option<Transform>,
}

/// Light at N points, channel by channel: `texel · diffuse + added` reaches the eye. The
/// material's colour is already in `diffuse`, and `added` is highlights and emission.
pub(crate) struct LightSums<const N: usize> {
    pub diffuse: [[i32; N]; 3],
    pub added: [[i32; N]; 3],
}

/// N vectors, axis by axis.
pub(crate) type Vectors<const N: usize> = [[i32; N]; 3];

impl Lighting<'_> {
    /// No light at all.
    #[inline(always)]
    pub fn dark(scale: &'static VaryingScale) -> Self {
        let (lights, ambient, emissive) = (&[], [0; 3], [0; 3]);
        Self {
            lights,
            ambient,
            emissive,
            scale,
            shininess: None,
            toon: None,
            sun: None,
            normal_matrix: None,
            is_rigid: false,
            any_point: false,
            grid_step: 0,
            transform: None,
        }
    }

    /// Whether lighting space has the mesh's own axes.
    #[inline(always)]
    pub fn has_model_axes(&self) -> bool {
        self.normal_matrix.is_none()
    }

    /// A unit normal of the mesh, in lighting space.
    #[inline(always)]
    pub fn normal<P: Precision>(&self, normal: Ints) -> Ints {
        #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
        fn apply<P: Precision>(rows: &[Ints; 3], x: i32, y: i32, z: i32) -> Ints {
            let turned =
                each!(|i| mul_short(rows[i][0], x) + mul_short(rows[i][1], y) + mul_short(rows[i][2], z));
            if P::FINE { Unit::of::<P>(turned).direction } else { direction_of(&turned) }
        }
        match &self.normal_matrix {
            None => normal,
            Some(rows) if self.is_rigid => each!(|i| dot(rows[i], normal) >> 14),
            Some(rows) => apply::<P>(rows, normal[0], normal[1], normal[2]),
        }
    }

    /// Where `offset` lies in lighting space, from a meshlet's centre that lands at `base`. Zero if light does not
    /// depend on position.
    #[inline(always)]
    pub fn position<P: Precision>(&self, base: &[i64; 3], offset: Ints) -> Ints {
        self.transform.as_ref().map_or([0; 3], |transform| transform.apply::<P>(base, offset))
    }

    /// A unit of lighting space is 2^this of the world's.
    #[inline(always)]
    pub fn exponent(&self) -> i32 {
        self.transform.as_ref().map_or(0, |transform| transform.exponent)
    }

    /// All of the light at one point, or all but the `highlights`.
    #[inline(never)]
    pub fn at_point<P: Precision>(&self, normal: &Ints, position: &Ints, highlights: bool) -> LightSums<1> {
        self.at::<P, 1, 3, true>(&each!(|i| [normal[i]]), &each!(|i| [position[i]]), highlights)
    }

    /// The diffuse light of directional lights at one point.
    #[inline(never)]
    pub fn diffuse_at<P: Precision>(&self, normal: &Ints) -> Ints {
        pick(&self.at::<P, 1, 3, false>(&each!(|i| [normal[i]]), &[[0]; 3], false).diffuse, 0)
    }

    /// The light at N points with these unit normals and positions, in the first `CHANNELS`
    /// channels. With `FULL` off, it knows only the diffuse term of directional lights.
    ///
    /// Each loop over N is simple enough for a desktop compiler to vectorise.
    #[inline(always)]
    pub fn at<P: Precision, const N: usize, const CHANNELS: usize, const FULL: bool>(
        &self,
        normals: &Vectors<N>,
        positions: &Vectors<N>,
        highlights: bool,
    ) -> LightSums<N> {
        let mut sums =
            LightSums { diffuse: each!(|c| [self.ambient[c]; N]), added: each!(|c| [self.emissive[c]; N]) };
        let shininess = self.shininess.filter(|_| FULL && highlights);
        let mut to_eye: Option<Vectors<N>> = None;
        let (toon, mut most_direct) = (self.toon.as_ref(), [0; N]);
        for light in self.lights {
            let mut to_light = each!(|axis| [light.vector[axis]; N]);
            let (mut falloff, mut falloff_shift) = ([1 << 15; N], [0; N]);
            if FULL && light.kind != ObjectLight::DIRECTIONAL {
                for i in 0..N {
                    let unit =
                        Unit::of::<P>(each!(|axis| light.vector[axis].wrapping_sub(positions[axis][i])));
                    each!(|axis| to_light[axis][i] = unit.direction[axis]);
                    (falloff[i], falloff_shift[i]) = (unit.falloff, unit.falloff_shift);
                }
                if light.kind == ObjectLight::SPOT {
                    // A copy, or a desktop reads it for each point and does not vectorise.
                    let (cone, mut depths, mut any_inside) = (light.cone, [0; N], 0);
                    for i in 0..N {
                        depths[i] = cone.depth(pick(&to_light, i));
                        any_inside |= depths[i];
                    }
                    if any_inside == 0 {
                        continue;
                    }
                    for i in 0..N {
                        falloff[i] = (falloff[i] * cone.attenuation::<P>(depths[i])) >> 15;
                    }
                }
            }
            let (mut cosines, mut any_lit) = ([0; N], 0);
            for i in 0..N {
                cosines[i] = cosine(pick(normals, i), pick(&to_light, i));
                any_lit |= cosines[i];
            }
            if FULL && any_lit == 0 {
                continue;
            }
            if let Some(toon) = toon {
                for i in 0..N {
                    cosines[i] = toon.rounded_up(cosines[i]);
                    most_direct[i] = most_direct[i].max(if falloff[i] > 0 { cosines[i] } else { 0 });
                }
            }
            for i in 0..N {
                let factor = (cosines[i] * falloff[i]) >> 15;
                each!(|c| if c < CHANNELS {
                    sums.diffuse[c][i] += if FULL {
                        light.diffuse.term(c, factor, falloff_shift[i])
                    } else {
                        light.diffuse.directional_term(c, factor)
                    }
                });
            }
            let Some(shininess) = shininess else { continue };
            let to_eye = match &mut to_eye {
                Some(known) => known,
                None => to_eye.insert(units::<P, N>(|i| each!(|axis| positions[axis][i].wrapping_neg()))),
            };
            let (mut gaps, mut highlights) = ([0; N], [0; N]);
            for i in 0..N {
                let halfway = unit::<P>(each!(|axis| to_light[axis][i] + to_eye[axis][i]));
                gaps[i] = highlight_gap(pick(normals, i), halfway);
            }
            for i in 0..N {
                let highlight = highlight(toon, gaps[i], shininess);
                highlights[i] = if cosines[i] > 0 { highlight } else { 0 };
            }
            for i in 0..N {
                let factor = (highlights[i] * falloff[i]) >> 15;
                each!(|c| sums.added[c][i] += light.specular.term(c, factor, falloff_shift[i]));
            }
        }
        if let Some(toon) = toon.filter(|toon| toon.has_tint) {
            each!(|c| for i in 0..N {
                sums.diffuse[c][i] += toon.shadow(c, most_direct[i]);
            });
        }
        sums
    }
}

/// How much of a highlight there is at a [`highlight_gap`], with 15 fraction bits.
#[inline(always)]
fn highlight(toon: Option<&ToonSteps>, gap: u32, shininess: i32) -> i32 {
    match toon {
        Some(toon) => toon.highlight(gap),
        None => power(gap, shininess),
    }
}

/// Between two unit vectors, with 15 fraction bits, and clamped to 0..1.
#[inline(always)]
fn cosine(normal: Ints, to_light: Ints) -> i32 {
    (dot(normal, to_light) >> 13).clamp(0, 0x7FFF)
}

/// 1 - n·h for two unit vectors, with 29 fraction bits. It is |n - h|² / 2, which keeps more of them.
#[inline(always)]
pub(super) fn highlight_gap(normal: Ints, halfway: Ints) -> u32 {
    let gap = each!(|axis| normal[axis] - halfway[axis]);
    dot(gap, gap) as u32
}

#[inline(always)]
pub(crate) fn pick<const N: usize>(vectors: &Vectors<N>, i: usize) -> Ints {
    each!(|axis| vectors[axis][i])
}

/// The directions of N vectors.
#[inline(always)]
pub(crate) fn units<P: Precision, const N: usize>(vector: impl Fn(usize) -> Ints) -> Vectors<N> {
    let mut units = [[0; N]; 3];
    for i in 0..N {
        let direction = Unit::of::<P>(vector(i)).direction;
        each!(|axis| units[axis][i] = direction[axis]);
    }
    units
}

/// Light times a fraction with 12 bits. It is clamped to 256, so that the product fits.
#[inline(always)]
pub(crate) fn tinted(light: i32, fraction: u32) -> i32 {
    ((light.clamp(0, (1 << 20) - 1) as u32).wrapping_mul(fraction) >> LIGHT_BITS) as i32
}
