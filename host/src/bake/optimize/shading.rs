//! Lowers each surface's shading to the cheapest mode that gives the same picture under the scene's lights.

use std::sync::Arc;

use fixel::scene::{Shading, Wireframe};
use glam::DVec3;

use crate::compare::Difference;
use crate::model::{Model, Part};
use crate::reference;
use crate::topology::area_normal;
use crate::world::{Camera, Light, Object, Surface, World};

/// Normals this close to their face's count as equal to it. Rounding them to 8 bits turns them as far: 0.4°.
const LEAST_COSINE: f64 = 0.999_975;
/// The mean angle from a small face's centre to its corners, as the eye sees it, in radians.
const MOST_FACE_ANGLE: f64 = 0.04;
/// The trial draws a surface this many pixels a side, at this many steps of its turntable.
const TRIAL_SIDE: usize = 64;
const TRIAL_FRAMES: u32 = 4;
/// A surface that shows fewer pixels than this in all has not been tested.
const LEAST_PIXELS: usize = 256;
/// Later surfaces get no trial, which bounds the bake's time.
const MOST_TRIALS: usize = 64;
/// A pixel of the trial is wrong if it is off by more than one 5-bit step, in levels of 255.
const TOLERANCE: u8 = 8;
/// The share of a surface's pixels that may be wrong.
const MOST_WRONG: f64 = 0.02;
/// Over the surface's pixels, in dB. RGB565 itself gives about 42. This catches a small highlight that is lost.
const LEAST_PSNR: f64 = 40.0;
/// Toon shading errs only where the edge of a step moves, but there by the whole step.
const LEAST_TOON_PSNR: f64 = 35.0;

pub(super) fn lower(world: &mut World) {
    let distant =
        world.lights.iter().all(|light| matches!(light, Light::Ambient { .. } | Light::Directional { .. }));
    let has_one_sun = distant
        && world.lights.iter().filter(|light| matches!(light, Light::Directional { .. })).count() == 1;
    let (mut faceted, mut trials) = (foldhash::HashMap::default(), 0);
    let mut objects = std::mem::take(&mut world.objects);
    for object in &mut objects {
        for number in 0..object.surfaces.len() {
            let (surface, part) = (&object.surfaces[number], &object.model.parts[number]);
            if !matches!(surface.shading, Shading::Gouraud | Shading::Phong | Shading::Toon)
                || surface.wireframe != Wireframe::None
            {
                continue;
            }
            let is_matt = surface.specular == DVec3::ZERO;
            let is_toon = surface.shading == Shading::Toon;
            if distant
                && (is_matt || is_toon && has_small_faces(part, object, &world.camera))
                && *faceted.entry(std::ptr::from_ref(part)).or_insert_with(|| is_faceted(part))
            {
                object.surfaces[number].shading = if is_toon { Shading::FlatToon } else { Shading::Flat };
            } else if (surface.shading == Shading::Phong || is_toon && has_one_sun) && trials < MOST_TRIALS {
                trials += 1;
                let cheaper = if is_toon { Shading::GouraudToon } else { Shading::Gouraud };
                if will_do(cheaper, world, object, number) {
                    object.surfaces[number].shading = cheaper;
                }
            }
        }
    }
    world.objects = objects;
}

/// Whether every vertex has the normal of its face.
fn is_faceted(part: &Part) -> bool {
    part.triangles.iter().all(|triangle| {
        let facing = area_normal(triangle.map(|at| part.positions[at as usize])).try_normalize();
        let fits = |at: &u32| {
            facing.is_none_or(|facing| facing.dot(part.normals[*at as usize].as_dvec3()) >= LEAST_COSINE)
        };
        triangle.iter().all(fits)
    })
}

/// Whether a toon highlight may be on or off for a whole face. Across a small one, the halfway vector turns about as
/// little as rounding turns a normal.
fn has_small_faces(part: &Part, object: &Object, camera: &Camera) -> bool {
    let (to_world, mut sums) = (object.to_world(0.0), [0.0; 2]);
    for triangle in &part.triangles {
        let corners = triangle.map(|at| to_world.transform_point3(part.positions[at as usize]));
        let (center, area) = (corners.iter().sum::<DVec3>() / 3.0, area_normal(corners).length());
        let radius = corners.iter().map(|corner| corner.distance(center)).sum::<f64>() / 3.0;
        sums = [sums[0] + area * radius / center.distance(camera.position), sums[1] + area];
    }
    camera.orthographic.is_some() || sums[0] <= MOST_FACE_ANGLE * sums[1]
}

/// Draws one part of an object alone with the reference renderer, as it is and lit `per_vertex`, and compares them.
/// `setting` is the world without its objects.
fn will_do(per_vertex: Shading, setting: &World, object: &Object, number: usize) -> bool {
    let model = Arc::new(Model::new(vec![object.model.parts[number].clone()]));
    let alone = |surface: Surface| {
        let object = Object {
            model: model.clone(),
            surfaces: vec![surface],
            parent: None,
            in_library: false,
            detail: Default::default(),
            ..object.clone()
        };
        let (width, height, background) = (TRIAL_SIDE, TRIAL_SIDE, DVec3::ZERO);
        let plain = World {
            width,
            height,
            background,
            outline: None,
            antialias: false,
            fog: None,
            sky: None,
            half_resolution: false,
            ..setting.clone()
        };
        World { objects: vec![object], ..plain }
    };
    let surface = Surface { mipmaps: false, shadow: false, ..object.surfaces[number].clone() };
    let mut worlds = [
        alone(Surface { shading: per_vertex, ..surface.clone() }),
        alone(surface.clone()),
        // A mask of the pixels that it covers.
        alone(Surface { shading: Shading::Unlit, color: DVec3::ONE, texture: None, ..surface }),
    ];
    let (mut pixels, mut covered) = ([Vec::new(), Vec::new()], 0);
    for frame in 0..TRIAL_FRAMES {
        let camera = zoomed_in(
            &setting.camera,
            &worlds[0].objects[0],
            360.0 * f64::from(frame) / f64::from(TRIAL_FRAMES),
        );
        let [cheap, exact, mask] = worlds.each_mut().map(|world| {
            world.camera = camera;
            reference::render(world, frame, TRIAL_FRAMES, Some(1))
        });
        for at in (0..mask.len()).step_by(3).filter(|&at| mask[at..at + 3] != [0; 3]) {
            pixels[0].extend(&cheap[at..at + 3]);
            pixels[1].extend(&exact[at..at + 3]);
            covered += 1;
        }
    }
    covered >= LEAST_PIXELS
        && Difference::between(&pixels[0], &pixels[1]).is_ok_and(|difference| {
            let least_psnr = if per_vertex.has_steps() { LEAST_TOON_PSNR } else { LEAST_PSNR };
            difference.share_over(TOLERANCE) <= MOST_WRONG && difference.psnr() >= least_psnr
        })
}

/// A camera at the same place, which sees the same highlights, turned and zoomed so that the object fills its view.
fn zoomed_in(camera: &Camera, object: &Object, turn: f64) -> Camera {
    let (center, radius) = object.model.aabb().moved_sphere(&object.to_world(turn));
    let offset = center - camera.position;
    if camera.orthographic.is_some() {
        let position = center - offset.project_onto(camera.forward);
        return Camera { position, orthographic: Some(2.0 * radius), ..*camera };
    }
    if offset.length() <= 1.1 * radius {
        return *camera;
    }
    let Camera { right, up, forward, .. } =
        Camera::looking_at(camera.position, center, offset.any_orthogonal_vector());
    Camera { right, up, forward, fov: 2.0 * (radius / offset.length()).asin().to_degrees(), ..*camera }
}
