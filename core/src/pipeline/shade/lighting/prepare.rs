//! Multiplies a scene's lights by one object's material, and moves them to its lighting space.

use bytemuck::Zeroable;

use super::lamp::Tint;
use super::{Lamp, LaneScale, Lighting};
use crate::Precision;
use crate::math::compact::COMPACT;
use crate::math::curves::OCTAVE;
use crate::math::hint::{for_each_mut, keep_branch, keep_rolled, opaque, rolled, zero};
use crate::math::scaled::{Affine, Vector, saturating_shift};
use crate::math::{Ints, each, held_sum};
use crate::pipeline::geometry::view::{Pose, Transform, View};
use crate::pipeline::shade::accents::{Cone, Steps};
use crate::pipeline::shade::sun::Sun;
use crate::pixel::Color;
use crate::precision::direction_of;
use crate::scene::{Light, Material, Shading};

/// What a scene's lights add up to, with 16 fraction bits.
#[derive(Clone, Copy)]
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
        let none = each!(|_c| zero());
        let mut totals =
            Self { ambient: none, directional: none, lamps: 0, any_point: false, any_colored: false };
        for light in lights {
            let (sum, color) = match light {
                Light::Ambient { color } => (&mut totals.ambient, color),
                Light::Directional { color, .. } | Light::Point { color, .. } | Light::Spot { color, .. } => {
                    totals.lamps += 1;
                    totals.any_point |= !matches!(light, Light::Directional { .. });
                    (&mut totals.directional, color)
                }
            };
            for c in rolled(3) {
                sum[c] = held_sum(sum[c], color.channel(c));
                if color.channel(c) != color.channel(0) {
                    keep_branch();
                    totals.any_colored = true;
                }
            }
        }
        totals
    }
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

#[inline(never)]
fn amount(color: &Color) -> Vector {
    Vector::new(color.bits(), -16)
}

/// `color` times `factors`.
#[inline(never)]
fn filtered(color: &Color, factors: &Vector) -> Vector {
    amount(color).times(factors)
}

/// Light in whole steps of a lane, held so that sums of it fit.
#[inline(never)]
fn whole(light: &Vector) -> Ints {
    let mut channels = light.in_units(0);
    for_each_mut(&mut channels, |channel| *channel = (*channel).min(1 << 24));
    channels
}

/// The scene around an object.
pub(crate) struct Surroundings<'a> {
    pub lights: &'a [Light],
    pub totals: &'a LightTotals,
    pub view: &'a View,
}

/// The lights as an object with this material and pose sees them. With `FULL` off, it leaves out the code for
/// point lights and highlights, and with `SUN` off that for a [`Sun`].
#[inline(never)]
pub(crate) fn prepare<'a, P: Precision, const FULL: bool, const SUN: bool>(
    around: &Surroundings<'_>,
    material: &Material<'_>,
    pose: &Pose,
    scale: &'static LaneScale,
    (room, Parts { turn, place, toon, sun }): LightRoom<'a>,
) -> Lighting<'a> {
    let gain = Vector::new(scale.gain, 0);
    let albedo = filtered(&material.color, &gain);
    let mut lighting = Lighting {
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
    if COMPACT || material.emissive != Color::BLACK {
        lighting.emissive = whole(&filtered(&material.emissive, &gain));
    }
    let shiny = FULL && material.specular != Color::BLACK;
    let any_point = FULL && around.totals.any_point;
    if shiny {
        lighting.shininess = Some(material.shininess.to_bits());
    }
    if FULL && material.shading == Shading::Toon {
        *toon = Steps::new(material, whole(&filtered(&material.toon.shadow, &albedo)));
        lighting.toon = Some(toon);
    }
    lighting.needs_position = shiny || any_point;

    let in_model = !P::FINE && !any_point && pose.map.linear.keeps_angles();
    if !in_model {
        *turn = pose.map.linear.cofactors().rows;
        if pose.mirrors {
            for_each_mut(turn.as_flattened_mut(), |entry| *entry = -*entry);
        }
        lighting.turn = Some(turn);
    }
    let from_eye = |position| Vector::from(&position).plus(&around.view.origin);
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
            Light::Directional { ref direction, ref color } => {
                let mut toward = Vector::from(direction).negated();
                if in_model {
                    toward = pose.map.linear.transposed().apply(&toward);
                }
                (direction_of(&toward.entries), amount(color), 0)
            }
            Light::Point { position, ref color, distance }
            | Light::Spot { position, ref color, distance, .. }
                if FULL =>
            {
                let distance = Vector::new([distance.to_bits(); 3], -16 - lighting.place.exponent);
                let color = amount(color).times(&distance.times(&distance));
                (from_eye(position).in_units(lighting.place.exponent), color, 1)
            }
            _ => continue,
        };
        let Some(lamp) = room.get_mut(count) else { break };
        let specular = specular.map_or(Tint::zeroed(), |specular| Tint::new(&color, &specular));
        let glint_chord = if shiny { specular.glint_chord(scale, material.shininess.to_bits()) } else { 0 };
        let mut diffuse = Tint::new(&color, &albedo);
        if is_point == 0 {
            diffuse.make_steady(!P::FINE && around.totals.lamps == 1);
        }
        (lamp.toward, lamp.diffuse, lamp.specular) = (toward, diffuse, specular);
        (lamp.is_point, lamp.glint_chord) = (is_point, glint_chord);
        if FULL && let Light::Spot { direction, inner, outer, .. } = light {
            (lamp.is_point, lamp.cone) = (2, Cone::new(direction, [*inner, *outer]));
        }
        count += 1;
    }
    lighting.lamps = &room[..count.min(room.len())];
    if SUN
        && in_model
        && let [lamp] = lighting.lamps
    {
        // As a mask: for a condition, the compiler makes two copies of the loop.
        let (mut peak, untextured) = (0, opaque(u32::from(material.texture.is_none()).wrapping_neg()) as i32);
        for c in rolled(3) {
            // A toon's shadow tint fades as the light grows.
            let tint = lighting.toon.filter(|_| FULL).map_or(0, |toon| toon.shadow(c, 0));
            let (shade, emissive) = (lighting.ambient[c] + scale.bias[c] + tint, lighting.emissive[c]);
            sun.shade[c] = (shade + (emissive & untextured)).wrapping_shl(15);
            sun.toward[c] = lamp.toward[c];
            sun.gain[c] = lamp.diffuse.steady_term(c, 1 << 15) - tint;
            let glint = if shiny { lamp.specular.term(c, 1 << 15, 0) } else { 0 };
            if FULL {
                sun.glint[c] = glint;
            }
            peak = peak.max(shade + emissive + sun.gain[c] + tint + glint);
        }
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
