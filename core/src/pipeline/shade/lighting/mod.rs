//! The lighting equation, for a vertex, a face or a batch of pixels.

mod distant;
mod glints;
mod lamp;
mod prepare;
mod sweep;
mod units;

pub(crate) use glints::Gloss;
pub(crate) use lamp::Lamp;
pub(crate) use prepare::{LightRoom, LightTotals, Parts, Surroundings, prepare};
pub(crate) use units::renormalized;
use units::unit;

use super::accents::Steps;
use super::sun::Sun;
use crate::Precision;
use crate::math::compact::looped;
use crate::math::curves::power;
use crate::math::hint::{keep_branch, keep_rolled, settled};
use crate::math::wide::mul_short;
use crate::math::{Ints, dot, each};
use crate::pipeline::geometry::view::Transform;
use crate::pixel::tone::LIGHT_BITS;
use crate::precision::{Unit, direction_of};

/// How the light in a vertex's lanes is scaled, so that a kernel can use it as it is.
#[derive(Clone, Copy)]
pub(crate) struct LaneScale {
    /// The value of light 1 in each channel.
    pub gain: Ints,
    /// Added to all, so that rounding errors cannot take a lane below zero.
    pub bias: Ints,
}

impl LaneScale {
    /// Plain light, for tone mapping.
    pub const LIGHT: Self = Self { gain: [1 << LIGHT_BITS; 3], bias: [0; 3] };
}

/// The lights as one object sees them.
///
/// Lighting space has the eye as its origin. Where it can, it has the mesh's own axes, so that
/// normals need no transform. Otherwise it has the world's.
pub(crate) struct Lighting<'a> {
    lamps: &'a [Lamp],
    ambient: Ints,
    pub emissive: Ints,
    pub scale: &'static LaneScale,
    /// Takes normals to the world's axes, if lighting space has those.
    turn: Option<&'a [Ints; 3]>,
    /// From the mesh's grid to lighting space, if `needs_position`.
    pub place: &'a Transform,
    pub needs_position: bool,
    /// The exponent of highlights, if there are any.
    pub shininess: Option<i32>,
    pub toon: Option<&'a Steps>,
    /// The same lighting, if it is that simple.
    pub sun: Option<&'a Sun>,
}

/// Light at N points, channel by channel: `albedo · diffuse + added` reaches the eye. The
/// material's colour is already in `diffuse`.
pub(crate) struct Sums<const N: usize> {
    pub diffuse: [[i32; N]; 3],
    pub added: [[i32; N]; 3],
}

/// N vectors, axis by axis.
pub(crate) type Vectors<const N: usize> = [[i32; N]; 3];

impl Lighting<'_> {
    /// A unit normal of the mesh, in lighting space.
    #[inline(always)]
    pub fn turned<P: Precision>(&self, normal: Ints) -> Ints {
        #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
        fn apply<P: Precision>(rows: &[Ints; 3], x: i32, y: i32, z: i32) -> Ints {
            let turned =
                looped!(|i| mul_short(rows[i][0], x) + mul_short(rows[i][1], y) + mul_short(rows[i][2], z));
            if P::FINE { Unit::of::<P>(turned).direction } else { direction_of(&turned) }
        }
        self.turn.map_or(normal, |rows| apply::<P>(rows, normal[0], normal[1], normal[2]))
    }

    /// Whether any light is a point or a spot.
    pub fn any_point(&self) -> bool {
        self.lamps.iter().any(|lamp| lamp.is_point != 0)
    }

    /// All of the light at one point: at `position` or, with a meshlet's `base`, at that offset from it.
    #[inline(never)]
    pub fn at_point<P: Precision>(&self, normal: &Ints, position: &Ints, base: Option<&[i64; 3]>) -> Sums<1> {
        let position = match base {
            Some(base) if self.needs_position => self.place.apply::<P>(base, *position),
            _ => *position,
        };
        self.at::<P, 1, 3, true>(&each!(|i| [normal[i]]), &each!(|i| [position[i]]))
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
    ) -> Sums<N> {
        let mut sums =
            Sums { diffuse: each!(|c| [self.ambient[c]; N]), added: each!(|c| [self.emissive[c]; N]) };
        let shininess = self.shininess.filter(|_| FULL);
        let mut to_eye: Option<Vectors<N>> = None;
        let (toon, mut most_direct) = (self.toon.filter(|_| FULL), [0; N]);
        for lamp in self.lamps {
            keep_rolled();
            let mut to_light = each!(|axis| [lamp.toward[axis]; N]);
            let (mut falloff, mut falloff_shift) = ([1 << 15; N], [0; N]);
            if FULL && lamp.is_point != 0 {
                for i in 0..N {
                    let unit =
                        Unit::of::<P>(each!(|axis| lamp.toward[axis].wrapping_sub(positions[axis][i])));
                    each!(|axis| to_light[axis][i] = unit.direction[axis]);
                    (falloff[i], falloff_shift[i]) = (unit.falloff, unit.falloff_shift);
                }
                if lamp.is_point == 2 {
                    keep_branch();
                    // A copy, or a desktop reads it for each point and does not vectorise.
                    let (cone, mut depths, mut any_inside) = (lamp.cone, [0; N], 0);
                    for i in 0..N {
                        depths[i] = cone.depth(pick(&to_light, i));
                        any_inside |= depths[i];
                    }
                    if any_inside == 0 {
                        continue;
                    }
                    for i in 0..N {
                        falloff[i] = (falloff[i] * cone.share::<P>(depths[i])) >> 15;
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
                keep_branch();
                for i in 0..N {
                    cosines[i] = toon.rounded_up(cosines[i]);
                    most_direct[i] = most_direct[i].max(if falloff[i] > 0 { cosines[i] } else { 0 });
                }
            }
            for i in 0..N {
                let factor = (cosines[i] * falloff[i]) >> 15;
                each!(|c| if c < CHANNELS {
                    sums.diffuse[c][i] += if FULL {
                        lamp.diffuse.term(c, factor, falloff_shift[i])
                    } else {
                        lamp.diffuse.steady_term(c, factor)
                    }
                });
            }
            let Some(shininess) = shininess else { continue };
            // Or a chip works it out before the first lamp, wanted or not.
            let position = |axis: usize, i: usize| settled(positions[axis][i]);
            let to_eye = match &mut to_eye {
                Some(known) => known,
                None => to_eye.insert(units::<P, N>(|i| each!(|axis| position(axis, i).wrapping_neg()))),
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
                each!(|c| sums.added[c][i] += lamp.specular.term(c, factor, falloff_shift[i]));
            }
        }
        if let Some(toon) = toon.filter(|toon| toon.tints) {
            keep_branch();
            each!(|c| for i in 0..N {
                sums.diffuse[c][i] += toon.shadow(c, most_direct[i]);
            });
        }
        sums
    }
}

/// How much of a highlight there is at a [`highlight_gap`], with 15 fraction bits.
#[inline(always)]
fn highlight(toon: Option<&Steps>, gap: u32, shininess: i32) -> i32 {
    match toon {
        Some(toon) => toon.highlight(gap),
        None => power(gap, shininess),
    }
}

/// Between two unit vectors, with 15 fraction bits, and held to 0..1.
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

/// Light times a fraction with 12 bits. It is held to 256, so that the product fits.
#[inline(always)]
pub(crate) fn tinted(light: i32, fraction: u32) -> i32 {
    ((light.clamp(0, (1 << 20) - 1) as u32).wrapping_mul(fraction) >> LIGHT_BITS) as i32
}
