//! Finds objects, models, parts and clips by their names.

use core::ffi::{CStr, c_char};

use fixel_core::pack::Named;

use crate::memory::{out, read};
use crate::scene::fixel_scene;
use crate::status::fixel_status::{self, FIXEL_NOT_FOUND};
use crate::status::status_of;

/// The index of the object with this name in the scene file. Unnamed ones count from 0, in the file's order.
///
/// The header that `fixel bake` writes has a constant for each name, as it has for the next three functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_find_object(
    scene: *const fixel_scene,
    name: *const c_char,
    object: *mut u32,
) -> fixel_status {
    find(scene, Named::Object, name, object)
}

/// The number of the library's model with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_find_model(
    scene: *const fixel_scene,
    name: *const c_char,
    model: *mut u32,
) -> fixel_status {
    find(scene, Named::Model, name, model)
}

/// The number of the part with this name: a bone, a glTF node or an OBJ `o`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_find_part(
    scene: *const fixel_scene,
    name: *const c_char,
    part: *mut u32,
) -> fixel_status {
    find(scene, Named::Part, name, part)
}

/// The number of the clip with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_find_clip(
    scene: *const fixel_scene,
    name: *const c_char,
    clip: *mut u32,
) -> fixel_status {
    find(scene, Named::Clip, name, clip)
}

unsafe fn find(
    scene: *const fixel_scene,
    kind: Named,
    name: *const c_char,
    number: *mut u32,
) -> fixel_status {
    status_of(|| {
        read(name)?;
        let (name, number) = (CStr::from_ptr(name).to_bytes(), out(number)?);
        let found = read(scene)?.pack.names(kind).find(|(own, _)| own.as_bytes() == name);
        Ok(number.write(found.ok_or(FIXEL_NOT_FOUND)?.1))
    })
}
