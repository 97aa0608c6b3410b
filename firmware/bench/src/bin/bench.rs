//! Every style, in every precision.
#![no_std]
#![no_main]

use fixel::{Error, Fast, Fine, Precision, Renderer, Wide, pack::Pack};
use fixel_bench::{clips, run, turntable};

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    run(|pack| {
        if pack.is_fine() {
            draw::<Fine>(pack)
        } else if pack.is_wide() {
            draw::<Wide>(pack)
        } else {
            draw::<Fast>(pack)
        }
    })
}

fn draw<P: Precision>(pack: &Pack<'static>) -> Result<(), Error> {
    let renderer =
        Renderer::<P>::new(pack.width(), pack.height(), pack.format()).with_room_for(pack.styles());
    if pack.actor_count() > 0 { clips(pack, &renderer) } else { turntable(pack, &renderer) }
}
