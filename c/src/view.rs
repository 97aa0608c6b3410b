//! The camera, the lights and the background.

use fixel_core::math::{Angle, Fx, Vec3};
use fixel_core::scene::{Camera, Light};

use crate::math::{fixel_angle, fixel_color, fixel_fx, fixel_rotation, fixel_vec3};
use crate::memory::{list, out, read};
use crate::scene::{fixel_scene, with_scene};
use crate::status::fixel_status::{self, *};
use crate::status::status_of;

/// Where the picture is taken from. `fixel_begin_frame` checks its ranges.
#[repr(C)]
pub struct fixel_camera {
    /// The eye.
    position: fixel_vec3,
    /// Its x axis is screen right and its y axis screen up. The camera looks along -z.
    rotation: fixel_rotation,
    /// From the picture's bottom edge to its top: 0.01 to 179.99 degrees.
    fov: fixel_angle,
    /// Unless it is 0, the view is parallel and this many units high.
    orthographic_height: fixel_fx,
    /// Nothing nearer is drawn. With 0, nothing ahead of the eye is cut away.
    near_plane: fixel_fx,
    /// Nothing further is drawn. With `INT32_MAX`, nothing is too far.
    far_plane: fixel_fx,
}

/// A light that reaches every surface alike.
pub const FIXEL_AMBIENT_LIGHT: u32 = 0;
/// Parallel rays, like the sun's.
pub const FIXEL_DIRECTIONAL_LIGHT: u32 = 1;
/// A light that spreads from a point, and falls with the square of the distance.
pub const FIXEL_POINT_LIGHT: u32 = 2;
/// A point light that shines in a cone.
pub const FIXEL_SPOT_LIGHT: u32 = 3;

/// A source of light. Each kind reads only its own fields.
#[repr(C)]
#[derive(Default)]
pub struct fixel_light {
    /// Such as `FIXEL_DIRECTIONAL_LIGHT`.
    kind: u32,
    /// The light on a surface that faces it.
    color: fixel_color,
    /// Directional and spot lights: the way that the light travels, at any length.
    direction: fixel_vec3,
    /// Point and spot lights: where it is.
    position: fixel_vec3,
    /// Point and spot lights: how far away `color` is measured.
    distance: fixel_fx,
    /// Spot lights: the angle from the axis at which it starts to fade.
    inner: fixel_angle,
    /// Spot lights: the angle at which it ends, up to 90 degrees.
    outer: fixel_angle,
}

/// Reads the camera.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_get_camera(
    scene: *const fixel_scene,
    camera: *mut fixel_camera,
) -> fixel_status {
    status_of(|| {
        let Camera { position, rotation, fov, orthographic, near, far } = read(scene)?.contents().camera;
        Ok(out(camera)?.write(fixel_camera {
            position: position.into(),
            rotation: rotation.into(),
            fov: fov.to_bits(),
            orthographic_height: orthographic.unwrap_or_default().to_bits(),
            near_plane: near.to_bits(),
            far_plane: far.to_bits(),
        }))
    })
}

/// Replaces the camera.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_camera(
    scene: *mut fixel_scene,
    camera: *const fixel_camera,
) -> fixel_status {
    with_scene(scene, |scene| {
        let camera = read(camera)?;
        scene.edit().camera = Camera {
            position: camera.position.into(),
            rotation: camera.rotation.into(),
            fov: Angle::from_bits(camera.fov),
            orthographic: Some(Fx::from_bits(camera.orthographic_height)).filter(|&height| height != 0),
            near: Fx::from_bits(camera.near_plane),
            far: Fx::from_bits(camera.far_plane),
        };
        Ok(())
    })
}

/// Moves the camera to `eye` and turns it to `target`, with y up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_look_at(
    scene: *mut fixel_scene,
    eye: fixel_vec3,
    target: fixel_vec3,
) -> fixel_status {
    with_scene(scene, |scene| {
        let camera = &mut scene.edit().camera;
        camera.position = eye.into();
        camera.look_at(target.into(), Vec3::Y);
        Ok(())
    })
}

/// Looks at `target` from `distance` away: from +z, swung by `yaw` about y and raised by `pitch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_orbit(
    scene: *mut fixel_scene,
    target: fixel_vec3,
    distance: fixel_fx,
    yaw: fixel_angle,
    pitch: fixel_angle,
) -> fixel_status {
    with_scene(scene, |scene| {
        let [yaw, pitch] = [yaw, pitch].map(Angle::from_bits);
        scene.edit().camera.orbit(target.into(), Fx::from_bits(distance), yaw, pitch);
        Ok(())
    })
}

/// Reads light number `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_get_light(
    scene: *const fixel_scene,
    index: u32,
    light: *mut fixel_light,
) -> fixel_status {
    status_of(|| {
        let own = read(scene)?.contents().lights.as_ref().get(index as usize).ok_or(FIXEL_NOT_FOUND)?;
        Ok(out(light)?.write(fixel_light::of(own).ok_or(FIXEL_INVALID)?))
    })
}

/// Replaces all the lights. There is room for the pack's number, and the `fixel_room`'s.
///
/// Lights of another kind, colour or brightness than the pack's may need other drawing code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_lights(
    scene: *mut fixel_scene,
    lights: *const fixel_light,
    count: u32,
) -> fixel_status {
    with_scene(scene, |scene| {
        if count as usize > scene.contents().lights.slots.len() {
            return Err(FIXEL_NO_ROOM.into());
        }
        let lights = list(lights, count as usize)?;
        if lights.iter().any(|light| light.kind > FIXEL_SPOT_LIGHT) {
            return Err(FIXEL_OUT_OF_RANGE.into());
        }
        let own = &mut scene.edit().lights;
        own.slots.iter_mut().zip(lights).for_each(|(slot, light)| *slot = light.to_light());
        own.len = lights.len();
        Ok(())
    })
}

/// Sets the colour where nothing is drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_background(scene: *mut fixel_scene, color: fixel_color) -> fixel_status {
    with_scene(scene, |scene| {
        scene.edit().look.background = color.into();
        Ok(())
    })
}

impl fixel_light {
    fn of(light: &Light) -> Option<Self> {
        let mut own = Self::default();
        (own.kind, own.color) = match *light {
            Light::Ambient { color } => (FIXEL_AMBIENT_LIGHT, color.into()),
            Light::Directional { color, .. } => (FIXEL_DIRECTIONAL_LIGHT, color.into()),
            Light::Point { color, .. } => (FIXEL_POINT_LIGHT, color.into()),
            Light::Spot { color, .. } => (FIXEL_SPOT_LIGHT, color.into()),
            _ => return None,
        };
        if let Light::Directional { direction, .. } | Light::Spot { direction, .. } = *light {
            own.direction = direction.into();
        }
        if let Light::Point { position, distance, .. } | Light::Spot { position, distance, .. } = *light {
            (own.position, own.distance) = (position.into(), distance.to_bits());
        }
        if let Light::Spot { inner, outer, .. } = *light {
            (own.inner, own.outer) = (inner.to_bits(), outer.to_bits());
        }
        Some(own)
    }

    fn to_light(&self) -> Light {
        let (color, direction, position) = (self.color.into(), self.direction.into(), self.position.into());
        let (distance, [inner, outer]) =
            (Fx::from_bits(self.distance), [self.inner, self.outer].map(Angle::from_bits));
        match self.kind {
            FIXEL_DIRECTIONAL_LIGHT => Light::Directional { direction, color },
            FIXEL_POINT_LIGHT => Light::Point { position, color, distance },
            FIXEL_SPOT_LIGHT => Light::Spot { position, direction, color, distance, inner, outer },
            _ => Light::Ambient { color },
        }
    }
}
