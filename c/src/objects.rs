//! Moves and colours objects.

use fixel_core::math::Angle;

use crate::math::{fixel_angle, fixel_color, fixel_rotation, fixel_vec3};
use crate::memory::{out, read};
use crate::scene::{fixel_scene, with_scene};
use crate::status::fixel_status;
use crate::status::status_of;

/// Where an object is in the world, or in its parent.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct fixel_transform {
    /// Where its pivot is put.
    pub(crate) position: fixel_vec3,
    /// About its pivot.
    pub(crate) rotation: fixel_rotation,
    /// Along its own axes. A negative factor mirrors.
    pub(crate) scale: fixel_vec3,
}

/// Reads an object's position, rotation and scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_get_transform(
    scene: *const fixel_scene,
    object: u32,
    transform: *mut fixel_transform,
) -> fixel_status {
    status_of(|| {
        let object = read(scene)?.object(object)?;
        let (position, rotation, scale) =
            (object.position.into(), object.rotation.into(), object.scale.into());
        Ok(out(transform)?.write(fixel_transform { position, rotation, scale }))
    })
}

/// Moves an object, with its children.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_position(
    scene: *mut fixel_scene,
    object: u32,
    position: fixel_vec3,
) -> fixel_status {
    with_scene(scene, |scene| {
        Ok(scene.edit_object(object).map(|object| object.position = position.into())?)
    })
}

/// Turns an object, with its children.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_rotation(
    scene: *mut fixel_scene,
    object: u32,
    rotation: fixel_rotation,
) -> fixel_status {
    with_scene(scene, |scene| {
        Ok(scene.edit_object(object).map(|object| object.rotation = rotation.into())?)
    })
}

/// Scales an object, with its children.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_scale(
    scene: *mut fixel_scene,
    object: u32,
    scale: fixel_vec3,
) -> fixel_status {
    with_scene(scene, |scene| Ok(scene.edit_object(object).map(|object| object.scale = scale.into())?))
}

/// Shows or hides an object, with its children.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_visible(
    scene: *mut fixel_scene,
    object: u32,
    visible: bool,
) -> fixel_status {
    with_scene(scene, |scene| Ok(scene.edit_object(object).map(|object| object.visible = visible)?))
}

/// Sets the colour of an object's material. A model's further materials are objects of their own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_color(
    scene: *mut fixel_scene,
    object: u32,
    color: fixel_color,
) -> fixel_status {
    with_scene(scene, |scene| {
        Ok(scene.edit_object(object).map(|object| object.material.color = color.into())?)
    })
}

/// A turntable, as in `fixel render --frames`: turns each of the pack's objects that has no parent about its y axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_turn(scene: *mut fixel_scene, angle: fixel_angle) -> fixel_status {
    with_scene(scene, |scene| {
        let pack = scene.pack;
        pack.turn(&mut scene.edit().objects, Angle::from_bits(angle));
        Ok(())
    })
}
