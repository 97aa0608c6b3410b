//! A 32x24 height field whose heights and colours all change in every frame, in under 96,000 bytes of RAM. Its drawing
//! code runs from RAM, as `docs/chips.md` says.
//!
//! The meter's first argument is the number of frames.
#![no_std]
#![no_main]

mod waves;

use fixel::live::HeightField;
use fixel::{Fast, Memory};
use fixel_bench::meter;
use waves::{COLUMNS, RENDERER, ROWS};

const BAND_ROWS: u16 = 40;

type PlotMemory = Memory<
    Fast,
    { HeightField::extent_count(COLUMNS, ROWS) },
    { RENDERER.color_len(BAND_ROWS) },
    { RENDERER.depth_len(BAND_ROWS) },
>;

#[cortex_m_rt::entry]
fn main() -> ! {
    // `entry` turns these into safe `&'static mut`.
    static mut MEMORY: PlotMemory = Memory::new();
    static mut STORAGE: [u32; HeightField::words(COLUMNS, ROWS)] = [0; _];

    meter::exit(plot(MEMORY, STORAGE).is_err().into())
}

fn plot(memory: &mut PlotMemory, storage: &mut [u32]) -> Result<(), fixel::Error> {
    let mut surface = waves::surface(storage)?;
    let mut scene = waves::scene(&surface);
    for number in 0..meter::argument(0) {
        meter::start();
        waves::update(&mut surface, &mut scene, number);
        let mut frame = RENDERER.frame(&scene, &mut memory.scratch)?;
        while let Some(band) = frame.next_band(&mut memory.color, &mut memory.depth)? {
            meter::emit(band.into_bytes());
        }
        meter::finish_frame();
    }
    Ok(())
}
