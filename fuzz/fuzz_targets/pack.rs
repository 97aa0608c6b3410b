#![no_main]

use fixel::Error;
use fixel::math::Angle;
use fixel::pack::Pack;
use fixel_fuzz::draw;

fn play(words: &[u32]) -> Result<(), Error> {
    let pack = Pack::new(words)?;
    let objects = pack.objects().collect::<Result<Vec<_>, _>>()?;
    let mut scene = pack.scene_with(objects, pack.lights().collect::<Result<_, _>>()?)?;
    pack.turn(&mut scene.objects, Angle::degrees(10.0));
    draw(&scene, pack.is_fine(), [pack.width(), pack.height()], pack.format());
    Ok(())
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    _ = play(&bytemuck::pod_collect_to_vec(file));
});
