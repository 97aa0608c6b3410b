//! Edits that add shadows, sprites and skies to a random scene, as those in `edits.rs` add other looks.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use fixel::scene::{Form, Shading};
use fixel_host::world::{Alpha, Light, Object, Sky, World, stand_in};
use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::edits::surfaces;
use crate::runner::Noise;
use crate::shapes::{floor, image, plain_object, unproject, widened};

/// Puts a floor below the eye, as the last object, and makes all others cast on it. Some reach through it.
pub fn shadows(world: &mut World, noise: &mut Noise) {
    surfaces(world).for_each(|surface| surface.shadow = true);
    world.ground = world.camera.position.y.min(0.0) - noise.within(0.5..2.0);
    let mut ground = plain_object(vec![floor(noise.pick(&[1, 4]))]);
    (ground.position, ground.scale) = (DVec3::Y * world.ground, DVec3::splat(6.0));
    ground.surfaces[0].color = noise.vector(0.5..1.0);
    ground.surfaces[0].shading =
        noise.pick(&[Shading::Unlit, Shading::Flat, Shading::Gouraud, Shading::Toon]);
    world.objects.push(ground);
    let direction = noise.vector(-0.8..0.8).with_y(-1.0).normalize();
    world.lights = vec![
        Light::Ambient { color: noise.vector(0.1..0.3) },
        Light::Directional { direction, color: noise.vector(0.5..0.7) },
    ];
}

/// A sprite or a panorama, with no texture yet.
fn picture(form: Form) -> Object {
    let mut object = Object::new(Arc::new(stand_in()));
    object.surfaces[0].form = form;
    object
}

/// Adds three sprites around the depth of the objects. Their sheet has six frames, and alpha that runs across each.
pub fn sprites(world: &mut World, noise: &mut Noise) {
    let mut sheet = image([24, 12], |x, y| widened([8 + x as u8, 10 + 4 * y as u8, 28 - 9 * (x / 8) as u8]));
    for (at, pixel) in Arc::make_mut(&mut sheet).pixels.iter_mut().enumerate() {
        pixel[3] = [0, 60, 100, 140, 180, 220, 255, 255][at % 8];
    }
    let size = DVec2::new(world.width as f64, world.height as f64);
    for _ in 0..3 {
        let mut sprite =
            picture(Form::Sprite { grid: [3, 2], frame: noise.within(0.0..6.0) as u8, additive: false });
        let distance = world.camera.position.length() * noise.within(0.5..1.3);
        sprite.position = unproject(world, size * DVec2::new(noise.next(), noise.next()), distance);
        sprite.scale = noise.vector(0.1..0.4)
            * distance
            * DVec3::new(noise.pick(&[1.0, -1.0]), noise.pick(&[1.0, -1.0]), 1.0);
        let surface = &mut sprite.surfaces[0];
        (surface.texture, surface.alpha) =
            (Some(sheet.clone()), noise.pick(&[Alpha::Blend, Alpha::Blend, Alpha::Mask]));
        if noise.chance(0.5) {
            (surface.color, surface.opacity) = (noise.vector(0.3..1.0), noise.within(0.3..1.0));
        }
        world.objects.push(sprite);
    }
}

pub fn set_additive(world: &mut World, wanted: bool) {
    for surface in surfaces(world) {
        if let Form::Sprite { additive, .. } = &mut surface.form {
            *additive = wanted;
        }
    }
}

pub fn additive(world: &mut World, _: &mut Noise) {
    set_additive(world, true);
}

pub fn sky(world: &mut World, noise: &mut Noise) {
    let [zenith, horizon, nadir] = [(); 3].map(|()| noise.vector(0.0..1.0));
    world.sky = Some(Sky { zenith, horizon, nadir });
}

/// Adds a panorama that is turned any way, as the last object. Its colour is a smooth function of the direction.
pub fn panorama(world: &mut World, noise: &mut Noise) {
    let mut sky = picture(Form::Sky);
    sky.axes = DMat3::from_quat(DQuat::from_scaled_axis(noise.vector(-3.0..3.0)));
    sky.surfaces[0].texture = Some(image([128, 64], |x, y| {
        let ((sin, cos), (ring, up)) = ((x as f64 / 128.0 * TAU).sin_cos(), (y as f64 / 64.0 * PI).sin_cos());
        widened(
            [16.0 + 15.0 * ring * sin, 32.0 + 30.0 * up, 16.0 + 15.0 * ring * cos].map(|level| level as u8),
        )
    }));
    world.objects.push(sky);
}
