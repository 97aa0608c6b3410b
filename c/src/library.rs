//! Spawning and removing the models of a pack's library.

use fixel_core::pack::Model;

use crate::memory::out;
use crate::scene::{fixel_scene, with_scene};
use crate::status::fixel_status::{self, FIXEL_NOT_FOUND};

/// Adds a copy of a model, and gives the index of its first object. That carries the others, and moves as any object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_spawn(scene: *mut fixel_scene, model: u32, object: *mut u32) -> fixel_status {
    with_scene(scene, |scene| {
        let (object, contents) = (out(object)?, scene.edit());
        let copy = contents.spawn(Model::numbered(model))?;
        Ok(object.write(contents.index_of(copy).ok_or(FIXEL_NOT_FOUND)? as u32))
    })
}

/// Removes the copy that `object` belongs to. A later copy may take its indices, so stop posing its actor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_remove(scene: *mut fixel_scene, object: u32) -> fixel_status {
    with_scene(scene, |scene| {
        let copy = scene.contents().handle_of(object as usize).ok_or(FIXEL_NOT_FOUND)?;
        Ok(scene.edit().remove(copy))
    })
}
