//! Every style, in every precision.
#![no_std]
#![no_main]

use fixel::{Fast, Fine, Precision, Renderer, Wide, pack::Pack};
use fixel_bench::{run, turntable};

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    run(|pack| {
        if pack.is_fine() {
            turntable(pack, &renderer::<Fine>(pack))
        } else if pack.is_wide() {
            turntable(pack, &renderer::<Wide>(pack))
        } else {
            turntable(pack, &renderer::<Fast>(pack))
        }
    })
}

fn renderer<P: Precision>(pack: &Pack<'_>) -> Renderer<P> {
    Renderer::new(pack.width(), pack.height(), pack.format()).with_room_for(pack.styles())
}
