//! One style, as a product would link it: textured Gouraud in RGB565.
#![no_std]
#![no_main]

use fixel::pixel::Format;
use fixel::{Fast, Renderer, Styles};
use fixel_bench::{run, turntable};

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    const STYLES: u32 = Styles::TEXTURED_GOURAUD.bits();
    run(|pack| {
        turntable(pack, &Renderer::<Fast>::with_styles::<STYLES>(pack.width(), pack.height(), Format::Rgb565))
    })
}
