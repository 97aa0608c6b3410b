//! Poses a pack's actors at random. The build script runs this same file on the host.

use fixel::Error;
use fixel::animation::{Actor, pose};
use fixel::asset::Mesh;
use fixel::math::{Angle, Fx, Rotation, Vec3};
use fixel::pack::Pack;
use fixel::scene::{Material, Object};

use crate::frames::Hash;
use crate::variations::Random;

/// Enough for a small model. With the stack, they fit 16 KB.
const POSE_WORDS: usize = 1792;

/// The hash of the meshes and the places of a pack's objects, in many poses. `None` if one is refused.
pub fn poses(words: &[u32]) -> Option<Hash> {
    let (pack, mut hash, mut random) = (Pack::new(words).ok()?, Hash::EMPTY, Random(1));
    let mut storage = [0; POSE_WORDS];
    for _ in 0..32 {
        let mut objects = [Object::new(Mesh::EMPTY, Material::default()); 6];
        for (slot, object) in objects.iter_mut().zip(pack.objects()) {
            *slot = object.ok()?;
        }
        pose_at_random(&pack, &mut objects, &mut storage, &mut random).ok()?;
        for object in &objects {
            let place = object.rotation.to_axis_bits().into_iter().chain([object.position.to_bits()]);
            place.flatten().for_each(|number| hash.add(&number.to_le_bytes()));
            object.mesh.words().iter().for_each(|word| hash.add(&word.to_le_bytes()));
        }
    }
    Some(hash)
}

/// Poses the pack's first actor, if it has any.
#[inline(never)]
pub fn pose_at_random<'a>(
    pack: &Pack<'_>,
    objects: &mut [Object<'a>],
    storage: &'a mut [u32],
    random: &mut Random,
) -> Result<(), Error> {
    let Some(actor) = &mut pack.actors().next().transpose()? else { return Ok(()) };
    direct(actor, random)?;
    pose(objects, [&*actor], storage)
}

/// Fades from one clip to another, and changes a part. Sometimes its values are extreme.
fn direct(actor: &mut Actor<'_>, random: &mut Random) -> Result<(), Error> {
    for _ in 0..2 {
        let clip = actor.clips().cycle().nth(random.next() as usize % 64).ok_or(Error::Damaged)?;
        actor.cross_fade(clip, Fx::ONE)?;
        actor.advance(Fx::from_bits(random.next() as i32 & 0x1_7FFF));
    }
    let part = actor.parts().cycle().nth(random.next() as usize % 64).ok_or(Error::Damaged)?;
    let changed = actor.part(part)?;
    changed.rotation = Rotation::from_axis_angle(Vec3::ONE, Angle::from_bits(random.next()));
    if random.one_in(4) {
        (changed.position, changed.scale) = (random.vector(), random.vector());
    }
    // Most parts have no morph target.
    _ = actor.set_morph(part, 0, Some(random.number()));
    actor.set_visible(part, !random.one_in(4))
}
