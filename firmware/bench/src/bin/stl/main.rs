//! The meter's input, an STL file of any size, framed and flat-shaded in under 128,000 bytes of RAM.
//!
//! The file is copied 16 sectors at a time, as from a card. Finding its size counts towards the first frame.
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

/// Stands in for a card's driver, which would wait for its bus instead.
fn read(offset: u64, block: &mut [u8]) -> Result<usize, Infallible> {
    let rest = meter::input_bytes().get(offset as usize..).unwrap_or_default();
    // SAFETY: any bytes make words.
    match unsafe { (rest.align_to(), block.align_to_mut()) } {
        (([], from, _), ([], to, [])) if from.len() >= to.len() => copy_words(from, to),
        _ => return stl::Source::read_at(&mut meter::input_bytes(), offset, block),
    }
    Ok(block.len())
}

#[inline(never)]
fn copy_words(from: &[[u32; 16]], to: &mut [[u32; 16]]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = *from;
        // SAFETY: it does nothing. It keeps the loop from becoming a call of `memcpy`, which is three times as slow.
        unsafe { core::arch::asm!("") };
    }
}

/// Aligned, so that it is copied by words.
#[repr(align(4))]
struct Block([u8; 8192]);

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    // SAFETY: this is the only `Ram`, and a new `Memory` is all zeros.
    meter::exit(show(unsafe { meter::Ram::new().zeroed() }).is_err().into())
}

fn show(memory: &mut PartMemory) -> Result<(), stl::Error<Infallible>> {
    let (mut block, mut storage, frames) = (Block([0; _]), StreamStorage::new(), meter::argument(0));
    meter::start();
    let mut part = stl::Model::open(read, &mut block.0)?;
    let mesh = storage.mesh::<Fast>(part.bounds(), Attributes::NONE)?;
    for number in 0..frames {
        meter::start();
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
