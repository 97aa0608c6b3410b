//! Every style, in both precisions.
#![no_std]
#![no_main]

use fixel::{Fast, Fine, Renderer};
use fixel_bench::{run, turntable};

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    run(|pack| {
        if pack.is_fine() {
            turntable(
                pack,
                &Renderer::<Fine>::new(pack.width(), pack.height(), pack.format())
                    .with_room_for(pack.styles()),
            )
        } else {
            turntable(
                pack,
                &Renderer::<Fast>::new(pack.width(), pack.height(), pack.format())
                    .with_room_for(pack.styles()),
            )
        }
    })
}
