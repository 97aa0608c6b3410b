//! The colour of a point on a surface.

use fixel::scene::{Filter, Shading, ToneMap, Wireframe, Wrap};
use glam::{DMat3, DVec2, DVec3};

use super::raster::{Hit, Triangle};
use crate::model::Image;
use crate::world::{Light, Surface, World};

const TOON_STEPS: f64 = 3.0;

/// Tone mapped, but not yet clamped.
pub(super) fn color(world: &World, hit: &Hit) -> DVec3 {
    let &Triangle { mesh, corners, front, .. } = hit.triangle;
    let (part, surface) = (mesh.part, mesh.surface);
    if surface.wireframe == Wireframe::Visible {
        return world.background;
    }
    let blend = |[a, b, c]: [DVec3; 3]| DMat3::from_cols(a, b, c) * hit.weights;

    let mut albedo = surface.color;
    let tints = corners.map(|corner| part.colors.get(corner).map_or(DVec3::ONE, |color| color.as_dvec3()));
    if let Some(image) = &surface.texture {
        let uvs =
            corners.map(|corner| part.uvs.get(corner).copied().unwrap_or_default().as_dvec2().extend(0.0));
        albedo *= sample(image, surface, blend(uvs).truncate());
    }

    let positions = corners.map(|corner| mesh.positions[corner]);
    let normals =
        corners.map(|corner| (mesh.normal_matrix * part.normals[corner].as_dvec3()).normalize_or_zero());
    let lit = |position: DVec3, normal: DVec3, tint: DVec3| {
        let (diffuse, highlight) = light(world, surface, position, if front { normal } else { -normal });
        albedo * tint * diffuse + surface.specular * highlight + surface.emissive
    };
    let x = match surface.shading {
        Shading::Phong | Shading::Toon => {
            lit(blend(positions), blend(normals).normalize_or_zero(), blend(tints))
        }
        // `lit` is linear in the two sums, so this is the same as blending the sums.
        // A vertex's colour multiplies its own light, as in OpenGL.
        Shading::Gouraud => {
            blend([0, 1, 2].map(|corner| lit(positions[corner], normals[corner], tints[corner])))
        }
        Shading::Flat => lit(
            positions.iter().sum::<DVec3>() / 3.0,
            mesh.face_normal(corners).normalize_or_zero(),
            blend(tints),
        ),
        Shading::Unlit => albedo * blend(tints),
    };
    match world.tonemap {
        ToneMap::Aces => x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14),
        ToneMap::None => x,
    }
}

/// The sums of diffuse light and of highlights at a point.
fn light(world: &World, surface: &Surface, position: DVec3, normal: DVec3) -> (DVec3, DVec3) {
    let to_eye = (world.camera.position - position).normalize_or_zero();
    let (mut diffuse, mut highlight) = (DVec3::ZERO, DVec3::ZERO);
    for light in &world.lights {
        let (to_light, arriving) = match *light {
            Light::Ambient { color } => {
                diffuse += color;
                continue;
            }
            Light::Directional { direction, color } => (-direction, color),
            Light::Point { position: source, color } => {
                ((source - position).normalize_or_zero(), color / source.distance_squared(position))
            }
        };
        let mut facing = normal.dot(to_light).min(1.0);
        if facing <= 0.0 {
            continue;
        }
        let mut gloss = normal.dot((to_light + to_eye).normalize_or_zero()).max(0.0).powf(surface.shininess);
        if surface.shading == Shading::Toon {
            facing = (TOON_STEPS * facing).ceil() / TOON_STEPS;
            gloss = f64::from(gloss > 0.5);
        }
        diffuse += arriving * facing;
        highlight += arriving * gloss;
    }
    (diffuse, highlight)
}

fn sample(image: &Image, surface: &Surface, uv: DVec2) -> DVec3 {
    let wrap = |at: f64, side: usize| match surface.wrap {
        Wrap::Repeat => (at as i64).rem_euclid(side as i64) as usize,
        Wrap::Clamp => (at as usize).min(side - 1),
    };
    // Texels count from the bottom left, as texture coordinates do.
    let texel = |at: DVec2| {
        let row = image.height - 1 - wrap(at.y, image.height);
        let [red, green, blue, _] = image.pixels[row * image.width + wrap(at.x, image.width)];
        DVec3::new(red.into(), green.into(), blue.into()) / 255.0
    };
    let at = uv * DVec2::new(image.width as f64, image.height as f64);
    match surface.filter {
        Filter::Nearest => texel(at.floor()),
        Filter::Bilinear => {
            let first = (at - 0.5).floor();
            let share = at - 0.5 - first;
            let along_row = |start: DVec2| texel(start).lerp(texel(start + DVec2::X), share.x);
            along_row(first).lerp(along_row(first + DVec2::Y), share.y)
        }
    }
}
