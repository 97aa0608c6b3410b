//! The lighting equation, for a vertex, a face or a batch of pixels.

use bytemuck::{Pod, Zeroable};

use super::accents::{Cone, Steps};
use super::sun::{Glint, Sun};
use crate::asset::MeshletData;
use crate::math::curves::{OCTAVE, logarithm, power};
use crate::math::hint::{keep_branch, keep_rolled, opaque, parked, rolled, settled, together};
use crate::math::scaled::{Affine, Vector, saturating_shift};
use crate::math::wide::{mul_short, mul_wide};
use crate::math::{Ints, dot, each};
use crate::pipeline::geometry::view::{Pose, Transform, View};
use crate::pixel::Color;
use crate::pixel::tone::LIGHT_BITS;
use crate::precision::{Divisor, Unit};
use crate::scene::{Light, Material, Shading};
use crate::{Fast, Precision};

/// What a scene's lights add up to, with 16 fraction bits.
#[derive(Clone, Copy, Default)]
pub(crate) struct LightTotals {
    pub ambient: Ints,
    pub directional: Ints,
    /// The lights that are not ambient.
    pub lamps: usize,
    pub any_point: bool,
    pub any_colored: bool,
}

impl LightTotals {
    #[inline(never)]
    pub fn of(lights: &[Light]) -> Self {
        let mut totals = Self::default();
        for light in lights {
            let (sum, color) = match light {
                Light::Ambient { color } => (&mut totals.ambient, color),
                Light::Directional { color, .. } | Light::Point { color, .. } | Light::Spot { color, .. } => {
                    totals.lamps += 1;
                    totals.any_point |= !matches!(light, Light::Directional { .. });
                    (&mut totals.directional, color)
                }
            };
            let bits = color.bits();
            *sum = each!(|i| sum[i].saturating_add(bits[i]));
            totals.any_colored |= bits[0] != bits[1] || bits[0] != bits[2];
        }
        totals
    }
}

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

/// A colour that is multiplied by a factor with 15 fraction bits, then shifted right.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tint {
    channels: [u16; 3],
    shift: i16,
}

impl Tint {
    #[inline(never)]
    fn new(light: &Vector, surface: &Vector) -> Self {
        let color = light.times(surface);
        Self {
            channels: each!(|i| (color.entries[i] >> 15) as u16),
            shift: (-color.exponent).clamp(-9999, 9999) as i16,
        }
    }

    /// At least the [`logarithm`] of its brightest channel over white.
    fn peak(&self, scale: &LaneScale) -> i32 {
        let peak = self.channels.iter().fold(1, |peak, &channel| peak.max(i32::from(channel)));
        logarithm(peak) + 2 + (15 - i32::from(self.shift)) * OCTAVE - logarithm(scale.gain[0])
    }

    /// The distance between unit vectors, in 2^-14, at which a highlight of this colour has faded to
    /// 1/128. With d for that distance, it falls faster than e^(-shininess · d² / 2).
    fn glint_chord(&self, scale: &LaneScale, shininess: i32) -> i32 {
        // Times 2 · ln 2, with 16 fraction bits.
        let (wanted, shininess) = (
            (self.peak(scale) + 7 * OCTAVE).clamp(0, 32 * OCTAVE) * (90_856 / OCTAVE),
            shininess.clamp(1, 1 << 29),
        );
        if wanted >= 2 * shininess {
            1 << 15
        } else {
            (Divisor::<Fast>::new(shininess).ratio(wanted) as u32).isqrt() as i32
        }
    }

    /// One light's term is held below 2^23, so that both terms of 64 lights fit in one sum.
    #[inline(always)]
    fn term(&self, channel: usize, factor: i32, extra_shift: i32) -> i32 {
        (factor * i32::from(self.channels[channel]))
            >> ((i32::from(self.shift) + extra_shift - 7).clamp(0, 24) + 7)
    }

    /// The same, for a light that does not fall off: its shift has been clamped once and for all.
    #[inline(always)]
    fn steady_term(&self, channel: usize, factor: i32) -> i32 {
        (factor * i32::from(self.channels[channel])).wrapping_shr(self.shift as u32)
    }
}

/// A light, multiplied by one object's material and moved to its lighting space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Lamp {
    /// A point light's position, or the direction to any other with 14 fraction bits.
    toward: Ints,
    diffuse: Tint,
    specular: Tint,
    /// 1 for a point light, and 2 for one with a cone.
    is_point: u32,
    cone: Cone,
    /// Where a normal is further than this from the halfway vector, in 2^-14, the highlight is too
    /// faint to show in [`Fast`] precision.
    glint_chord: i32,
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

/// Room for the large parts of a [`Lighting`], besides its lamps.
#[derive(Zeroable)]
pub(crate) struct Parts {
    turn: [Ints; 3],
    place: Transform,
    toon: Steps,
    sun: Sun,
}

/// What a [`Lighting`] borrows, to spare the stack.
pub(crate) type LightRoom<'a> = (&'a mut [Lamp], &'a mut Parts);

/// Light at N points, channel by channel: `albedo · diffuse + added` reaches the eye. The
/// material's colour is already in `diffuse`.
pub(crate) struct Sums<const N: usize> {
    pub diffuse: [[i32; N]; 3],
    pub added: [[i32; N]; 3],
}

/// N vectors, axis by axis.
pub(crate) type Vectors<const N: usize> = [[i32; N]; 3];

/// `color` times `factors`.
#[inline(never)]
fn filtered(color: &Color, factors: &Vector) -> Vector {
    Vector::new(color.bits(), -16).times(factors)
}

/// Light in whole steps of a lane, held so that sums of it fit.
#[inline(never)]
fn whole(light: &Vector) -> Ints {
    light.in_units(0).map(|channel| channel.min(1 << 24))
}

/// The scene around an object.
pub(crate) struct Surroundings<'a> {
    pub lights: &'a [Light],
    pub totals: &'a LightTotals,
    pub view: &'a View,
}

impl<'a> Lighting<'a> {
    /// With `FULL` off, it leaves out the code for point lights and highlights.
    #[inline(never)]
    pub fn new<P: Precision, const FULL: bool>(
        around: &Surroundings<'_>,
        material: &Material<'_>,
        pose: &Pose,
        scale: &'static LaneScale,
        (room, Parts { turn, place, toon, sun }): LightRoom<'a>,
    ) -> Self {
        let gain = Vector::new(scale.gain, 0);
        let albedo = filtered(&material.color, &gain);
        let mut lighting = Self {
            lamps: &[],
            ambient: [0; 3],
            emissive: [0; 3],
            scale,
            turn: None,
            place: &Transform::NOTHING,
            needs_position: false,
            shininess: None,
            toon: None,
            sun: None,
        };
        if material.shading == Shading::Unlit {
            lighting.ambient = whole(&albedo);
            return lighting;
        }
        lighting.ambient = whole(&albedo.times(&Vector::new(around.totals.ambient, -16)));
        if material.emissive != Color::BLACK {
            lighting.emissive = whole(&filtered(&material.emissive, &gain));
        }
        let shiny = FULL && material.specular != Color::BLACK;
        let any_point = FULL && around.totals.any_point;
        lighting.shininess = shiny.then_some(material.shininess.to_bits());
        if FULL && material.shading == Shading::Toon {
            *toon = Steps::new(material, whole(&filtered(&material.toon.shadow, &albedo)));
            lighting.toon = Some(toon);
        }
        lighting.needs_position = shiny || any_point;

        let in_model = !P::FINE && !any_point && pose.map.linear.keeps_angles();
        if !in_model {
            *turn = pose.map.linear.cofactors().rows;
            if pose.mirrors {
                rolled(3).for_each(|row| turn[row] = each!(|i| -turn[row][i]));
            }
            lighting.turn = Some(turn);
        }
        let from_eye = |position| Vector::from(position).plus(&around.view.origin);
        if lighting.needs_position {
            let reach = around.lights.iter().fold(i32::MIN, |reach, light| match *light {
                Light::Point { position, .. } | Light::Spot { position, .. } => {
                    reach.max(from_eye(position).exponent + 1)
                }
                _ => reach,
            });
            let in_grid = in_model
                .then(|| pose.seen_in_model())
                .flatten()
                .map(|offset| Affine { offset, ..Affine::IDENTITY });
            *place = Transform::new::<P>(in_grid.as_ref().unwrap_or(&pose.map), pose.reach_bits, reach);
            lighting.place = place;
        }

        let specular = shiny.then(|| filtered(&material.specular, &gain));
        let mut count = 0;
        for light in around.lights {
            keep_rolled();
            let (toward, color, is_point) = match *light {
                Light::Directional { direction, ref color } => {
                    let mut toward = Vector::from(direction).negated();
                    if in_model {
                        toward = pose.map.linear.transposed().apply(&toward);
                    }
                    (Unit::shared(&toward.entries).direction, Vector::new(color.bits(), -16), 0)
                }
                Light::Point { position, ref color, distance }
                | Light::Spot { position, ref color, distance, .. }
                    if FULL =>
                {
                    let distance = Vector::new([distance.to_bits(); 3], -16 - lighting.place.exponent);
                    let color = Vector::new(color.bits(), -16).times(&distance.times(&distance));
                    (from_eye(position).in_units(lighting.place.exponent), color, 1)
                }
                _ => continue,
            };
            let Some(lamp) = room.get_mut(count) else { break };
            let specular = specular.map_or(Tint::zeroed(), |specular| Tint::new(&color, &specular));
            let glint_chord =
                if shiny { specular.glint_chord(scale, material.shininess.to_bits()) } else { 0 };
            let mut diffuse = Tint::new(&color, &albedo);
            if is_point == 0 {
                diffuse.shift = diffuse.shift.clamp(7, 31);
            }
            *lamp = Lamp { toward, diffuse, specular, is_point, glint_chord, ..*lamp };
            if FULL && let Light::Spot { direction, inner, outer, .. } = light {
                (lamp.is_point, lamp.cone) = (2, Cone::new(direction, [*inner, *outer]));
            }
            count += 1;
        }
        lighting.lamps = room.get(..count).unwrap_or_default();
        if let ([lamp], true) = (lighting.lamps, in_model) {
            let mut peak = 0;
            for c in rolled(3) {
                // A toon's shadow tint fades as the light grows.
                let tint = lighting.toon.map_or(0, |toon| toon.shadow(c, 0));
                let (shade, emissive) = (lighting.ambient[c] + scale.bias[c] + tint, lighting.emissive[c]);
                sun.shade[c] =
                    (shade + if material.texture.is_none() { emissive } else { 0 }).wrapping_shl(15);
                sun.gain[c] = lamp.diffuse.steady_term(c, 1 << 15) - tint;
                sun.glint[c] = if shiny { lamp.specular.term(c, 1 << 15, 0) } else { 0 };
                peak = peak.max(shade + emissive + sun.gain[c].max(0) + sun.glint[c]);
            }
            sun.toward = lamp.toward;
            if shiny {
                let (exponent, peak) =
                    ((material.shininess.to_bits() >> 16).max(0) + 1, lamp.specular.peak(scale));
                sun.glint_gap = lamp.glint_chord.pow(2) as u32;
                sun.sharpness = saturating_shift(exponent, (peak + OCTAVE / 2 - 1) >> 2).saturating_add(1);
            }
            lighting.sun = (peak <= P::LANE_LIMIT).then_some(sun);
        }
        lighting
    }

    /// The vertices of a meshlet, as a mask, that may need more than the diffuse term of directional
    /// lights. `center` is the meshlet's in lighting space, and `sign` is -1 for its back. `glint` gets the
    /// last lamp's, where that is known.
    #[inline(never)]
    pub fn needs_more<P: Precision>(
        &self,
        data: &MeshletData<'_, P>,
        center: &Ints,
        sign: i32,
        glint: &mut Option<Glint>,
    ) -> u32 {
        if self.turn.is_some() {
            return u32::MAX;
        }
        let from_eye = Unit::of::<P>(*center);
        let radius = (mul_wide(data.meshlet.radius::<P>(), self.place.rows[0][0]) >> P::MATRIX_BITS) as i32;
        let distance = from_eye.length_above(*center).max(1);
        if radius > distance / 4 {
            return u32::MAX;
        }
        // From vertex to vertex, the direction to the eye differs by less than this, in 2^-14.
        let spread = Divisor::<P>::new(distance).ratio(radius + radius / 16) >> 14;
        let mut mask = 0;
        for lamp in self.lamps {
            let sum = each!(|axis| lamp.toward[axis] - from_eye.direction[axis]);
            let halfway = Unit::of::<P>(sum).direction;
            let length = dot(sum, halfway) >> 14;
            if length <= 2 * spread {
                return u32::MAX;
            }
            // No vertex whose normal is further than this from the halfway vector has a highlight.
            let swing = Divisor::<P>::new(length - spread).ratio(spread) >> 14;
            let chord = lamp.glint_chord + swing + 128;
            *glint = Some(Glint { from_eye: from_eye.direction, halfway, length, distance, swing });
            let least = ((1 << 28) - chord.min(1 << 15).pow(2) / 2) / P::NORMAL_FACTOR;
            let (away, normals, mut near) = (
                each!(|axis| opaque((halfway[axis] * -sign) as u32) as i32),
                data.of(data.arrays.normals),
                0u32,
            );
            for normal in normals {
                let mut spare = least;
                let mut normal: Ints = each!(|axis| parked(&normal[axis]).into());
                together!(normal[0], normal[1], normal[2]);
                each!(|axis| spare = settled(spare + normal[axis] * away[axis]));
                near = near << 1 | spare as u32 >> 31;
            }
            mask |= near.unbounded_shl(32 - normals.len() as u32);
        }
        mask
    }

    /// A unit normal of the mesh, in lighting space.
    #[inline(always)]
    pub fn turned<P: Precision>(&self, normal: Ints) -> Ints {
        #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
        fn apply<P: Precision>(rows: &[Ints; 3], x: i32, y: i32, z: i32) -> Ints {
            let turned =
                each!(|i| mul_short(rows[i][0], x) + mul_short(rows[i][1], y) + mul_short(rows[i][2], z));
            if P::FINE { Unit::of::<P>(turned) } else { Unit::shared(&turned) }.direction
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
                    for i in 0..N {
                        falloff[i] = (falloff[i] * lamp.cone.share::<P>(pick(&to_light, i))) >> 15;
                    }
                }
            }
            let (mut cosines, mut any_lit) = ([0; N], 0);
            for i in 0..N {
                cosines[i] = (dot(pick(normals, i), pick(&to_light, i)) >> 13).clamp(0, 0x7FFF);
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
            let to_eye = match &mut to_eye {
                Some(known) => known,
                None => to_eye.insert(units::<P, N>(|i| each!(|axis| positions[axis][i].wrapping_neg()))),
            };
            let halfway = units::<P, N>(|i| each!(|axis| to_light[axis][i] + to_eye[axis][i]));
            let mut highlights = [0; N];
            for i in 0..N {
                let gap = highlight_gap(pick(normals, i), pick(&halfway, i));
                let highlight = match toon {
                    Some(toon) => toon.highlight(gap),
                    None => power(gap, shininess),
                };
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
