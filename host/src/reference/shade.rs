//! The colour of a point on a surface.

use fixel::scene::{Shading, ToneMap};
use glam::{DMat3, DVec3};

use super::raster::{Hit, Mesh, Triangle};
use crate::world::{Light, World};

/// Tone mapped, but not yet clamped. A point `in_shadow` lacks the first directional light.
pub(super) fn color(world: &World, hit: &Hit, in_shadow: bool) -> DVec3 {
    let &Triangle { mesh, corners, front, .. } = hit.triangle;
    let (part, surface) = (mesh.part, mesh.surface);
    let interpolate = |[a, b, c]: [DVec3; 3]| DMat3::from_cols(a, b, c) * hit.weights;

    let albedo = surface.color * hit.texel;
    let tints = corners.map(|corner| part.colors.get(corner).map_or(DVec3::ONE, |color| color.as_dvec3()));

    let positions = corners.map(|corner| mesh.positions[corner]);
    let normals =
        corners.map(|corner| (mesh.normal_matrix * part.normals[corner].as_dvec3()).normalize_or_zero());
    let lit = |position: DVec3, normal: DVec3, tint: DVec3| {
        let (diffuse, highlight) =
            light(world, mesh, position, if front { normal } else { -normal }, in_shadow);
        albedo * tint * diffuse + surface.specular * highlight + surface.emissive
    };
    let x = match surface.shading {
        Shading::Phong | Shading::Toon => {
            lit(interpolate(positions), interpolate(normals).normalize_or_zero(), interpolate(tints))
        }
        // Blending the normals and leaving them short is the same as blending their cosines.
        Shading::GouraudToon => lit(interpolate(positions), interpolate(normals), interpolate(tints)),
        // `lit` is linear in the two sums, so this is the same as interpolating the sums.
        // A vertex's colour multiplies its own light, as in OpenGL.
        Shading::Gouraud => {
            interpolate([0, 1, 2].map(|corner| lit(positions[corner], normals[corner], tints[corner])))
        }
        Shading::Flat | Shading::FlatToon => lit(
            positions.iter().sum::<DVec3>() / 3.0,
            mesh.face_normal(corners).normalize_or_zero(),
            interpolate(tints),
        ),
        Shading::Unlit if in_shadow => albedo * interpolate(tints) * share_in_shadow(world),
        Shading::Unlit => albedo * interpolate(tints),
    };
    match world.tonemap {
        ToneMap::Aces => x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14),
        ToneMap::None => x,
    }
}

/// How much of the ambient and directional light on level ground a shadow leaves.
fn share_in_shadow(world: &World) -> DVec3 {
    let on_ground = |light: &Light| match *light {
        Light::Ambient { color } => color,
        Light::Directional { direction, color } => color * (-direction.y).max(0.0),
        _ => DVec3::ZERO,
    };
    let all: DVec3 = world.lights.iter().map(on_ground).sum();
    let sun = world.lights.iter().find(|light| matches!(light, Light::Directional { .. }));
    1.0 - sun.map_or(DVec3::ZERO, on_ground) / all.max(DVec3::splat(f64::MIN_POSITIVE))
}

/// The sums of diffuse light and of highlights at a point.
fn light(world: &World, mesh: &Mesh, position: DVec3, normal: DVec3, mut skips_sun: bool) -> (DVec3, DVec3) {
    let (surface, bias) = (mesh.surface, mesh.perturbation.cosine);
    let to_eye = world.camera.toward_eye(position).normalize_or_zero();
    let (mut diffuse, mut highlight) = (DVec3::ZERO, DVec3::ZERO);
    let (steps, mut most_direct) = (f64::from(surface.toon_steps.max(1)), 0.0);
    for light in &world.lights {
        let (to_light, irradiance) = match *light {
            Light::Ambient { color } => {
                diffuse += color;
                continue;
            }
            Light::Directional { .. } if std::mem::take(&mut skips_sun) => continue,
            Light::Directional { direction, color } => (-direction, color),
            Light::Point { position: source, color } => {
                ((source - position).normalize_or_zero(), color / source.distance_squared(position))
            }
            Light::Spot { position: source, color, direction, cone } => {
                let to_light = (source - position).normalize_or_zero();
                let share = within_cone(cone, -to_light.dot(direction));
                if share == 0.0 {
                    continue;
                }
                (to_light, color * share / source.distance_squared(position))
            }
        };
        let (n_dot_l, n_dot_h) = (normal.dot(to_light), normal.dot((to_light + to_eye).normalize_or_zero()));
        if n_dot_l + bias <= 0.0 {
            continue;
        }
        let specular = |n_dot_h: f64| n_dot_h.max(0.0).powf(surface.shininess);
        if surface.shading.has_steps() {
            let stepped = (steps * (n_dot_l + bias).min(1.0)).ceil() / steps;
            most_direct = stepped.max(most_direct);
            diffuse += irradiance * stepped;
            highlight += irradiance * f64::from(specular(n_dot_h + bias) > 0.5);
        } else {
            diffuse += irradiance * n_dot_l.clamp(0.0, 1.0);
            highlight += irradiance * specular(n_dot_h);
        }
    }
    if surface.shading.has_steps() {
        diffuse += surface.toon_shadow * (1.0 - most_direct);
    }
    (diffuse, highlight)
}

/// How much of a spot light goes out at an angle with this cosine.
fn within_cone(cone: [f64; 2], cosine: f64) -> f64 {
    let [inner, outer] = cone.map(|angle| angle.to_radians().cos());
    ((cosine - outer) / (inner - outer).max(1e-12)).clamp(0.0, 1.0).powi(2)
}

/// A tone-mapped colour, clamped and then seen through `depth` of fog.
pub(super) fn fogged(world: &World, color: DVec3, depth: f64) -> DVec3 {
    let color = color.clamp(DVec3::ZERO, DVec3::ONE);
    world.fog.map_or(color, |fog| {
        color.lerp(fog.color, ((depth - fog.start) / (fog.end - fog.start)).clamp(0.0, 1.0))
    })
}
