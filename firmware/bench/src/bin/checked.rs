//! `footprint`, but it reads and checks its pack at run time, as a C program does. `.ci/c` compares the two.
#![no_std]
#![no_main]

use core::hint::black_box;

use fixel::math::Angle;
use fixel::pack::Pack;
use fixel_bench::meter::{self, Ram};

fixel::include_pack!(mod model = env!("FIXEL_PACK"));

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    // SAFETY: this is the only `Ram`, and new memory is all zeros.
    meter::exit(turntable(unsafe { Ram::new().zeroed() }).is_none().into())
}

fn turntable(memory: &mut model::Memory) -> Option<()> {
    let (pack, frames) = (Pack::new(black_box(model::PACK.words())).ok()?, meter::argument(0));
    // Both are borrowed where they are. Moving one out of its `Result` would double its stack.
    let mut scene = model::Scene::from_pack(&pack);
    let scene = scene.as_mut().ok()?;
    for number in 0..frames {
        meter::start();
        pack.turn(&mut scene.objects, Angle::of_turn(number, frames));
        let mut frame = model::RENDERER.frame(scene, &mut memory.scratch);
        let frame = frame.as_mut().ok()?;
        while let Some(band) = frame.next_band(&mut memory.color, &mut memory.depth).ok()? {
            meter::emit(band.into_bytes());
        }
        meter::finish_frame();
    }
    Some(())
}
