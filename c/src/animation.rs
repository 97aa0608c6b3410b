//! Clips, and the parts of a model.

use core::ffi::c_void;

use fixel_core::animation::{Actor, Clip, Part, PartPose, pose};
use fixel_core::math::Fx;

use crate::math::fixel_fx;
use crate::memory::{Arena, change, list, out, read};
use crate::objects::fixel_transform;
use crate::scene::{NO_OBJECT, fixel_scene, with_scene};
use crate::status::fixel_status::{self, *};
use crate::status::status_of;

/// The pose of one object's model: the clip that it plays, and what the program has done to its parts. Declare one,
/// and fill it with `fixel_get_actor`. It may be copied.
#[repr(C)]
pub struct fixel_actor {
    opaque: [u64; 120],
}

/// What lies in a `fixel_actor`.
#[repr(C)]
struct Marked {
    mark: u64,
    actor: Actor<'static>,
}

/// Tells an actor from one that was never filled.
const MARK: u64 = u64::from_le_bytes(*b"an actor");
const _: () = assert!(size_of::<Marked>() <= size_of::<fixel_actor>());

impl fixel_actor {
    fn is_filled(&self) -> bool {
        self.opaque[0] == MARK
    }

    unsafe fn fill(place: *mut Self, actor: Actor<'static>) -> Result<(), fixel_status> {
        out(place)?.as_mut_ptr().cast::<Marked>().write(Marked { mark: MARK, actor });
        Ok(())
    }

    /// It must be filled.
    unsafe fn get(&self) -> &Actor<'static> {
        &(*core::ptr::from_ref(self).cast::<Marked>()).actor
    }
}

#[inline(always)]
unsafe fn with_actor<T>(
    actor: *mut fixel_actor,
    body: impl FnOnce(&mut Actor<'static>) -> Result<T, fixel_status>,
) -> fixel_status {
    status_of(|| match change(actor)?.is_filled() {
        true => body(&mut (*actor.cast::<Marked>()).actor),
        false => Err(FIXEL_INVALID),
    })
}

/// Numbers past those of any pack become one that no pack has.
fn narrow(number: u32) -> u16 {
    number.try_into().unwrap_or(u16::MAX)
}

/// Makes an actor for an object, or for the first object of a spawned copy. It plays the scene file's clip, if any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_get_actor(
    scene: *mut fixel_scene,
    object: u32,
    actor: *mut fixel_actor,
) -> fixel_status {
    with_scene(scene, |scene| {
        scene.object(object)?;
        let contents = scene.contents();
        let made = match contents.handle_of(object as usize) {
            Some(copy) => contents.actor(copy),
            None => scene.pack.actor(object as usize),
        };
        Ok(fixel_actor::fill(actor, made?)?)
    })
}

/// Makes an actor for each placed object that has an `animation` in the scene file, and gives their `count`.
///
/// `actors` has room for `capacity`. `fixel_info.actor_count` is enough. After a failure, those before it are filled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_get_actors(
    scene: *mut fixel_scene,
    actors: *mut fixel_actor,
    capacity: u32,
    count: *mut u32,
) -> fixel_status {
    with_scene(scene, |scene| {
        let count = out(count)?.write(0);
        let placed = scene.contents().objects.get(..scene.pack.pool_len(0)).unwrap_or_default();
        for actor in scene.pack.actors() {
            let actor = actor?;
            // A model of the library has no slot, or an empty one.
            if placed.get(actor.object()).is_none_or(|object| object.mesh.meshlet_count() == 0) {
                continue;
            } else if *count == capacity {
                return Err(FIXEL_MEMORY_TOO_SMALL.into());
            }
            fixel_actor::fill(actors.wrapping_add(*count as usize), actor)?;
            *count += 1;
        }
        Ok(())
    })
}

/// Starts a clip, and fades the present pose out over `fade_seconds`. Unless it loops, it holds its last pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_play(
    actor: *mut fixel_actor,
    clip: u32,
    fade_seconds: fixel_fx,
    looping: bool,
) -> fixel_status {
    with_actor(actor, |actor| {
        actor.cross_fade(Clip::numbered(narrow(clip)), Fx::from_bits(fade_seconds))?;
        actor.set_looping(looping);
        Ok(())
    })
}

/// Mixes a second clip into the one that plays, until the next `fixel_play`. `share` is the second's, from 0 to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_blend(actor: *mut fixel_actor, clip: u32, share: fixel_fx) -> fixel_status {
    with_actor(actor, |actor| Ok(actor.blend(Clip::numbered(narrow(clip)), Fx::from_bits(share))?))
}

/// Lets `seconds` pass. Scale them to change the speed; below 0 it plays backwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_advance(actor: *mut fixel_actor, seconds: fixel_fx) -> fixel_status {
    with_actor(actor, |actor| {
        actor.advance(Fx::from_bits(seconds));
        Ok(())
    })
}

/// Jumps to a time in the present clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_seek(actor: *mut fixel_actor, seconds: fixel_fx) -> fixel_status {
    with_actor(actor, |actor| {
        actor.seek(Fx::from_bits(seconds));
        Ok(())
    })
}

/// Whether a clip that does not loop has reached its end. False if the actor is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_is_finished(actor: *const fixel_actor) -> bool {
    read(actor).is_ok_and(|actor| actor.is_filled() && actor.get().is_finished())
}

/// Moves, turns and scales a part on top of the clip, in the model's own axes. Null undoes that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_move_part(
    actor: *mut fixel_actor,
    part: u32,
    change: *const fixel_transform,
) -> fixel_status {
    with_actor(actor, |actor| {
        let mut pose = PartPose::REST;
        if !change.is_null() {
            let &fixel_transform { position, rotation, scale } = read(change)?;
            pose = PartPose { position: position.into(), rotation: rotation.into(), scale: scale.into() };
        }
        *actor.part(Part::numbered(narrow(part)))? = pose;
        Ok(())
    })
}

/// Shows or hides a part, with its children and what they carry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_set_part_visible(
    actor: *mut fixel_actor,
    part: u32,
    visible: bool,
) -> fixel_status {
    with_actor(actor, |actor| Ok(actor.set_visible(Part::numbered(narrow(part)), visible)?))
}

/// Makes a part carry an object, which must come after the actor's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_attach(actor: *mut fixel_actor, object: u32, part: u32) -> fixel_status {
    with_actor(actor, |actor| Ok(actor.attach(object as usize, Part::numbered(narrow(part)))?))
}

/// Undoes `fixel_attach`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_detach(actor: *mut fixel_actor, object: u32) -> fixel_status {
    with_actor(actor, |actor| {
        actor.detach(object as usize);
        Ok(())
    })
}

/// `fixel_begin_frame`, with the model of each actor posed. The poses lie in `memory` until the frame ends, which a
/// failure does too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fixel_begin_posed_frame(
    scene: *mut fixel_scene,
    actors: *const fixel_actor,
    count: u32,
    memory: *mut c_void,
    bytes: usize,
) -> fixel_status {
    with_scene(scene, |scene| {
        // The last frame may lie in the same memory.
        let objects = &scene.edit().objects;
        let (actors, mut arena) = (list(actors, count as usize)?, Arena::new(memory, bytes)?);
        if !actors.iter().all(fixel_actor::is_filled) {
            return Err(FIXEL_INVALID.into());
        }
        let posed = arena.repeat(objects.len(), &NO_OBJECT)?;
        posed.iter_mut().zip(objects.iter()).for_each(|(copy, object)| *copy = *object);
        pose(posed, actors.iter().map(|actor| actor.get()), arena.into_words())?;
        scene.begin(Some(posed))
    })
}
