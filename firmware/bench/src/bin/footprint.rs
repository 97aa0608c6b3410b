//! A turntable as a product would link it: an included pack, its styles alone, and 16-row bands.
//!
//! `FIXEL_PACK` names the pack for the build: one that has a `SCENE`. The meter's first argument is the number of frames.
#![no_std]
#![no_main]

use core::hint::black_box;

use fixel::math::Angle;
use fixel_bench::meter::{self, Ram};

fixel::include_pack!(mod model = env!("FIXEL_PACK"));

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    // SAFETY: this is the only `Ram`, and new memory is all zeros.
    let (scene, memory) = unsafe {
        let mut ram = Ram::new();
        (ram.copied(const { &model::SCENE }), ram.zeroed())
    };
    // As in a program that may change any of its scene.
    meter::exit(black_box(scene).as_mut().and_then(|scene| turntable(scene, memory)).is_none().into())
}

fn turntable(scene: &mut model::Scene, memory: &mut model::Memory) -> Option<()> {
    let frames = meter::argument(0);
    for number in 0..frames {
        meter::start();
        model::PACK.turn(&mut scene.objects, Angle::of_turn(number, frames));
        // Moving it out of its `Result` would double its stack.
        let mut frame = model::RENDERER.frame(scene, &mut memory.scratch);
        let frame = frame.as_mut().ok()?;
        while let Some(band) = frame.next_band(&mut memory.color, &mut memory.depth).ok()? {
            meter::emit(band.into_bytes());
        }
        meter::finish_frame();
    }
    Some(())
}
