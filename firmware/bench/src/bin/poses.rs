//! Counts only the posing and skinning of the meter's input pack, and draws nothing.
//!
//! The meter's first argument is the number of frames, which run through the pack's longest clip.
#![no_std]
#![no_main]

use fixel_bench::meter::{self, Ram};

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    fixel_bench::run(|pack| {
        // SAFETY: this is the only `Ram`.
        let mut ram = unsafe { Ram::new() };
        let (actors, frames) = (ram.list(pack.actor_count(), pack.actors())?, meter::argument(0));
        for frame in 0..frames {
            let objects = ram.list(pack.object_count(), pack.objects())?;
            // SAFETY: words are integers.
            let words = unsafe { ram.buffer(pack.pose_words()) };
            meter::start();
            actors.iter_mut().for_each(|actor| actor.seek(pack.frame_time(frame, frames)));
            fixel::animation::pose(objects, &*actors, words)?;
            core::hint::black_box(objects);
            meter::finish_frame();
        }
        Ok(())
    })
}
