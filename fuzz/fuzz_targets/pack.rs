#![no_main]

use fixel::Error;
use fixel::animation::{Actor, pose};
use fixel::math::{Angle, Rotation, fx};
use fixel::pack::Pack;
use fixel_fuzz::draw;

fn play(words: &[u32]) -> Result<(), Error> {
    let pack = Pack::new(words)?;
    // Damage can ask for any length.
    let mut poses = vec![0; pack.pose_words().min(1 << 16)];
    let objects = pack.objects().collect::<Result<Vec<_>, _>>()?;
    let mut scene = pack.scene_with(objects, pack.lights().collect::<Result<_, _>>()?)?;
    pack.turn(&mut scene.objects, Angle::degrees(10.0));
    let actors = pack.actors().take(4).map(|actor| direct(actor?)).collect::<Result<Vec<_>, _>>()?;
    pose(&mut scene.objects, &actors, &mut poses)?;
    draw(&scene, pack.is_fine(), [pack.width(), pack.height()], pack.format());
    Ok(())
}

/// Leaves `actor` in the middle of a fade, with one part turned and another hidden.
fn direct(mut actor: Actor<'_>) -> Result<Actor<'_>, Error> {
    if let Some(clip) = actor.clips().last() {
        actor.cross_fade(clip, fx(1.0))?;
    }
    actor.advance(fx(0.3));
    if let Some((turned, hidden)) = actor.parts().nth(2).zip(actor.parts().nth(3)) {
        actor.part(turned)?.rotation = Rotation::about_y(Angle::degrees(30.0));
        actor.set_visible(hidden, false)?;
    }
    Ok(actor)
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    _ = play(&bytemuck::pod_collect_to_vec(file));
});
