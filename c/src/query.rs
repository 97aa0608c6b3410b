//! Picking, rays and bounds. They see posed models while a posed frame lasts, and the rest pose otherwise.

use fixel_core::scene::{Hit, Ray};
use fixel_core::{Fast, Renderer};

use crate::math::{fixel_bounds, fixel_fx, fixel_vec3};
use crate::memory::{out, read};
use crate::scene::fixel_scene;
use crate::status::fixel_status::{self, FIXEL_NONE};
use crate::status::status_of;

/// Where a ray first meets a surface.
#[repr(C)]
pub struct fixel_hit {
    /// The object that has the triangle. It may be a child of the one that you know: ask `fixel_is_part_of`.
    object: u32,
    /// In the world.
    point: fixel_vec3,
    /// Of length 1, on the side that the ray came from.
    normal: fixel_vec3,
    /// From the ray's origin.
    distance: fixel_fx,
}

/// What shows in a pixel, or `FIXEL_NONE`. It draws nothing. While a posed frame lasts, it sees that pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_pick(
    scene: *const fixel_scene,
    x: i32,
    y: i32,
    hit: *mut fixel_hit,
) -> fixel_status {
    status_of(|| {
        let (scene, hit) = (read(scene)?, out(hit)?);
        let picture =
            Renderer::<Fast>::with_styles::<0>(scene.pack.width(), scene.pack.height(), scene.pack.format());
        let ray = picture.turned(scene.quarter_turns).ray_through(&scene.contents().camera, [x, y]);
        Ok(hit.write(cast(scene, ray)?))
    })
}

/// The first surface along a ray, or `FIXEL_NONE`. `direction` has any length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_raycast(
    scene: *const fixel_scene,
    origin: fixel_vec3,
    direction: fixel_vec3,
    hit: *mut fixel_hit,
) -> fixel_status {
    status_of(|| Ok(out(hit)?.write(cast(read(scene)?, Ray::new(origin.into(), direction.into()))?)))
}

/// A box in the world that holds an object and its descendants. If they are hidden, `min` is above `max`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_get_bounds(
    scene: *const fixel_scene,
    object: u32,
    bounds: *mut fixel_bounds,
) -> fixel_status {
    status_of(|| {
        let scene = read(scene)?;
        scene.object(object)?;
        Ok(out(bounds)?.write(scene.shown().bounds_of(object as usize).into()))
    })
}

/// Whether object `part` is object `whole`, or one of its descendants. False if the scene is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_is_part_of(scene: *const fixel_scene, part: u32, whole: u32) -> bool {
    read(scene).is_ok_and(|scene| scene.shown().is_part_of(part as usize, whole as usize))
}

fn cast(scene: &fixel_scene, ray: Ray) -> Result<fixel_hit, fixel_status> {
    let Hit { object, point, normal, distance, .. } = scene.shown().raycast(ray).ok_or(FIXEL_NONE)?;
    Ok(fixel_hit {
        object: object as u32,
        point: point.into(),
        normal: normal.into(),
        distance: distance.to_bits(),
    })
}
