//! Multiplies a scene's lights by one object's material, and moves them to its lighting space.

use bytemuck::Zeroable;

use super::light::Intensity;
use super::spot::Cone;
use super::{Lighting, ObjectLight, Sun, ToonSteps, VaryingScale};
use crate::Precision;
use crate::math::curves::OCTAVE;
use crate::math::scaled::{Affine, Vector, saturating_shift};
use crate::math::{Ints, each};
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::geometry::transform::Transform;
use crate::pipeline::geometry::view::View;
use crate::pixel::Color;
use crate::precision::{direction_of, length_above};
use crate::scene::{Light, Material, Shading};

/// What a scene's lights add up to, with 16 fraction bits.
#[derive(Clone, Copy, Default)]
pub(crate) struct LightTotals {
    pub ambient: Ints,
    /// The sum and the number of the lights that are not ambient.
    pub direct: Ints,
    pub count: usize,
    pub any_point: bool,
    pub any_colored: bool,
}

impl LightTotals {
    #[inline(never)]
    pub fn of(lights: &[Light]) -> Self {
        let mut totals = Self::default();
        for light in lights {
            let (sum, color) = match light {
                Light::Ambient { color } => (&mut totals.ambient, color.bits()),
                Light::Directional { color, .. } | Light::Point { color, .. } | Light::Spot { color, .. } => {
                    totals.count += 1;
                    totals.any_point |= !matches!(light, Light::Directional { .. });
                    (&mut totals.direct, color.bits())
                }
            };
            *sum = each!(|c| sum[c].saturating_add(color[c]));
            totals.any_colored |= color[0] != color[1] || color[0] != color[2];
        }
        totals
    }
}

/// The scene around an object.
pub(crate) struct Environment<'a> {
    pub lights: &'a [Light],
    pub totals: &'a LightTotals,
    pub view: &'a View,
}

/// The signature of [`prepare`].
pub(crate) type PrepareLighting = for<'a> fn(
    &Environment<'_>,
    &Material<'_>,
    &Pose,
    &'static VaryingScale,
    &'a mut [ObjectLight],
) -> Lighting<'a>;

#[inline(never)]
fn vector_of(color: &Color) -> Vector {
    Vector::new(color.bits(), -16)
}

/// `color` times `factors` in the units of a varying, clamped so that sums of it fit.
#[inline(never)]
fn product(color: &Vector, factors: &Vector) -> Ints {
    color.times(factors).in_units(0).map(|channel| channel.min(1 << 24))
}

/// The lights as an object with this material and pose sees them. They are kept in `room`. With `FULL` off, it leaves
/// out the code for point lights, highlights and toon steps.
#[inline(never)]
pub(crate) fn prepare<'a, P: Precision, const FULL: bool>(
    environment: &Environment<'_>,
    material: &Material<'_>,
    pose: &Pose,
    scale: &'static VaryingScale,
    room: &'a mut [ObjectLight],
) -> Lighting<'a> {
    let (gain, totals) = (Vector::new(scale.gain, 0), environment.totals);
    let (albedo, mut lighting) = (vector_of(&material.color).times(&gain), Lighting::dark(scale));
    if material.shading == Shading::Unlit {
        lighting.ambient = product(&vector_of(&material.color), &gain);
        return lighting;
    }
    lighting.ambient = product(&albedo, &Vector::new(totals.ambient, -16));
    if material.emissive != Color::BLACK {
        lighting.emissive = product(&vector_of(&material.emissive), &gain);
    }
    let (shiny, any_point) = (FULL && material.specular != Color::BLACK, FULL && totals.any_point);
    lighting.shininess = shiny.then(|| material.shininess.to_bits());
    if FULL && material.shading.has_steps() {
        lighting.toon =
            Some(ToonSteps::new(material, product(&vector_of(&material.toon.shadow), &albedo), shiny));
    }
    let keeps_angles = !P::FINE && pose.map.linear.keeps_angles();
    let model_axes = keeps_angles && !any_point;
    if keeps_angles && any_point {
        (lighting.normal_matrix, lighting.is_rigid) =
            (Some(pose.map.linear.rows.each_ref().map(direction_of)), true);
    } else if !model_axes {
        let sign = if pose.mirrors { -1 } else { 1 };
        lighting.normal_matrix =
            Some(pose.map.linear.cofactors().rows.map(|row| row.map(|entry| entry * sign)));
    }
    lighting.any_point = any_point;
    if shiny || any_point {
        let transform = lighting.transform.insert(environment.to_lighting_space::<P>(pose, model_axes));
        let row = &transform.rows[0];
        lighting.grid_step = if lighting.is_rigid { length_above(row, &direction_of(row)) } else { row[0] };
    }

    let specular = shiny.then(|| vector_of(&material.specular).times(&gain));
    let (exponent, mut count) = (lighting.exponent(), 0);
    for light in environment.lights {
        let Some(slot) = room.get_mut(count) else { break };
        let color;
        (slot.kind, slot.vector, color) = match light {
            Light::Directional { direction, color } => {
                let mut to_light = Vector::from(direction).negated();
                if model_axes {
                    to_light = pose.map.linear.transposed().apply(&to_light);
                }
                (ObjectLight::DIRECTIONAL, direction_of(&to_light.entries), vector_of(color))
            }
            Light::Point { position, color, distance } | Light::Spot { position, color, distance, .. }
                if FULL =>
            {
                let distance = Vector::new([distance.to_bits(); 3], -16 - exponent);
                let position = Vector::from(position).plus(&environment.view.origin).in_units(exponent);
                (ObjectLight::POINT, position, vector_of(color).times(&distance.times(&distance)))
            }
            _ => continue,
        };
        slot.diffuse = Intensity::new(&color, &albedo);
        slot.specular = specular.map_or(Intensity::zeroed(), |specular| Intensity::new(&color, &specular));
        slot.highlight_radius =
            lighting.shininess.map_or(0, |shininess| slot.specular.highlight_radius(scale, shininess, 0));
        match light {
            Light::Directional { .. } => slot.diffuse.make_directional(!P::FINE && totals.count == 1),
            Light::Spot { direction, inner, outer, .. } if FULL => {
                (slot.kind, slot.cone) = (ObjectLight::SPOT, Cone::new(direction, [*inner, *outer]));
            }
            _ => (),
        }
        count += 1;
    }
    lighting.lights = room.get(..count).unwrap_or_default();
    // Toon shading turns each normal to lighting space first, so its sun need not be in the mesh's axes.
    if let (true, [light]) =
        (model_axes || !P::FINE && !any_point && lighting.toon.is_some(), lighting.lights)
    {
        lighting.sun = sun::<P>(&lighting, light, material.texture.is_some());
    }
    lighting
}

impl Environment<'_> {
    /// From a mesh's grid to a lighting space that also holds every point light.
    fn to_lighting_space<P: Precision>(&self, pose: &Pose, model_axes: bool) -> Transform {
        let least_exponent = self.lights.iter().fold(i32::MIN, |least, light| match light {
            Light::Point { position, .. } | Light::Spot { position, .. } => {
                least.max(Vector::from(position).plus(&self.view.origin).exponent + 1)
            }
            _ => least,
        });
        let offset = model_axes.then(|| pose.seen_in_model()).flatten();
        let moved = offset.map(|offset| Affine { offset, ..Affine::IDENTITY });
        Transform::new::<P>(moved.as_ref().unwrap_or(&pose.map), pose.reach_bits, least_exponent)
    }
}

/// The short cut for a lighting with this one `light`. `None` if it could take a varying past its limit.
#[inline(always)]
fn sun<P: Precision>(lighting: &Lighting<'_>, light: &ObjectLight, textured: bool) -> Option<Sun> {
    let none = [0; 3];
    let mut sun = Sun {
        direction: light.vector,
        ambient: none,
        diffuse: none,
        specular: none,
        highlight_limit: 0,
        sharpness: 0,
    };
    for c in 0..3 {
        // A toon's shadow tint fades as the light grows.
        let tint = lighting.toon.as_ref().map_or(0, |toon| toon.shadow(c, 0));
        let (ambient, emissive) = (lighting.ambient[c] + lighting.scale.bias[c] + tint, lighting.emissive[c]);
        let diffuse = light.diffuse.directional_term(c, 1 << 15);
        sun.ambient[c] = (ambient + if textured { 0 } else { emissive }).wrapping_shl(15);
        (sun.diffuse[c], sun.specular[c]) = (diffuse - tint, light.specular.term(c, 1 << 15, 0));
        if ambient + emissive + diffuse + sun.specular[c] > P::VARYING_LIMIT {
            return None;
        }
    }
    if let Some(shininess) = lighting.shininess {
        let (exponent, peak) = ((shininess >> 16).max(0) + 1, light.specular.peak(lighting.scale));
        sun.highlight_limit = light.highlight_radius.pow(2) as u32;
        sun.sharpness = saturating_shift(exponent, (peak + OCTAVE / 2 - 1) >> 2).saturating_add(1);
    }
    Some(sun)
}
