//! What lies behind everything: a panorama, a gradient or one colour.

use std::f64::consts::{PI, TAU};

use fixel::scene::Form;
use glam::{DMat3, DVec2, DVec3};

use super::Perturbation;
use super::raster::Mesh;
use crate::world::World;

/// An orthographic camera sees the sky that this field of view would, in degrees.
const ORTHOGRAPHIC_FOV: f64 = 60.0;

pub(super) fn color(
    world: &World,
    pictures: &[Mesh],
    perturbation: &Perturbation,
    pixel: [usize; 2],
) -> DVec3 {
    let panorama = pictures.iter().filter(|mesh| mesh.surface.form == Form::Sky);
    let panorama = panorama.filter_map(|mesh| Some((mesh, mesh.surface.texture.as_ref()?))).next();
    if panorama.is_none() && world.sky.is_none() {
        return world.background;
    }
    let ray = ray(world, DVec2::from(pixel.map(|at| at as f64 + 0.5)) + perturbation.pixels);
    if let Some((mesh, image)) = panorama {
        let [x, y] = [0, 2].map(|at| (mesh.positions[at + 1] - mesh.positions[at]).normalize());
        let local = DVec3::new(ray.dot(x), ray.dot(y), ray.dot(x.cross(y)));
        let (across, down) = (local.x.atan2(-local.z) / TAU + 0.5, local.y.clamp(-1.0, 1.0).acos() / PI);
        let column = ((across + 1.0) * image.width as f64 + perturbation.texels.x) as usize % image.width;
        let row = ((down * image.height as f64 + perturbation.texels.y) as usize).min(image.height - 1);
        let [red, green, blue, _] = image.pixels[row * image.width + column];
        return DVec3::new(red.into(), green.into(), blue.into()) / 255.0;
    }
    let sky = world.sky.unwrap_or_default();
    sky.horizon.lerp(if ray.y < 0.0 { sky.nadir } else { sky.zenith }, 1.0 - (1.0 - ray.y.abs()).powi(2))
}

/// The unit line of sight through a point of the picture.
fn ray(world: &World, point: DVec2) -> DVec3 {
    let camera = &world.camera;
    let fov = if camera.orthographic.is_some() { ORTHOGRAPHIC_FOV } else { camera.fov };
    let size = DVec2::new(world.width as f64, world.height as f64);
    let slopes = (point - size / 2.0) * 2.0 * (fov.to_radians() / 2.0).tan() / size.y;
    let to_view = DMat3::from_cols(camera.right, camera.up, camera.forward).transpose();
    (to_view.inverse() * DVec3::new(slopes.x, -slopes.y, 1.0)).normalize()
}
