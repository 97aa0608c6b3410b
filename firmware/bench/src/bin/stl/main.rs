//! The meter's input, an STL file of any size, framed and flat-shaded in under 128,000 bytes of RAM.
//!
//! The file is copied a sector at a time, as from a card. Each frame opens it anew, so finding its size is counted.
//! The meter's first argument is the number of frames.
#![no_std]
#![no_main]

mod preview;

use core::convert::Infallible;

use fixel::live::{Attributes, StreamStorage};
use fixel::math::Angle;
use fixel::parse::stl;
use fixel::{Fast, Memory};
use fixel_bench::meter;
use preview::RENDERER;

const BAND_ROWS: u16 = 80;

type PartMemory = Memory<Fast, 2, { RENDERER.color_len(BAND_ROWS) }, { RENDERER.depth_len(BAND_ROWS) }>;

/// Aligned, so that it is copied by words.
#[repr(align(4))]
struct Sector([u8; 512]);

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    // SAFETY: this is the only `Ram`, and a new `Memory` is all zeros.
    meter::exit(show(unsafe { meter::Ram::new().zeroed() }).is_err().into())
}

fn show(memory: &mut PartMemory) -> Result<(), stl::Error<Infallible>> {
    let (mut sector, mut storage, frames) = (Sector([0; _]), StreamStorage::new(), meter::argument(0));
    for number in 0..frames {
        meter::start();
        let mut part = stl::Model::open(meter::input_bytes(), &mut sector.0)?;
        let mesh = storage.mesh::<Fast>(part.bounds(), Attributes::NONE)?;
        let scene = preview::scene(mesh, Angle::of_turn(number, frames));
        let mut frame = RENDERER.frame(&scene, &mut memory.scratch)?;
        while let Some(band) =
            frame.next_band_with(&mut memory.color, &mut memory.depth, |stream| part.draw(stream))?
        {
            meter::emit(band.into_bytes());
        }
        meter::finish_frame();
    }
    Ok(())
}
