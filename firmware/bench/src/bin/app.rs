//! An animation or a turntable that is built, included and linked as `docs/chips.md` tells a user to.
//!
//! For the build, `FIXEL_PACK` names the pack, `FIXEL_CHIP` the chip and `FIXEL_RAM` the RAM budget in bytes. The meter's
//! first argument is the number of frames.
#![no_std]
#![no_main]

use fixel::math::Angle;
use fixel_bench::meter;

fixel::include_pack!(mod model);

const ACTORS: usize = model::PACK.actor_count();
const POSE_WORDS: usize = if ACTORS != 0 { model::POSE_WORDS } else { 0 };

#[cortex_m_rt::entry]
fn main() -> ! {
    // `entry` turns this into a safe `&'static mut`.
    static mut MEMORY: model::Memory = model::Memory::new();
    static mut POSES: [u32; POSE_WORDS] = [0; _];

    let result = if const { ACTORS != 0 } { clips(MEMORY, POSES) } else { turntable(MEMORY) };
    meter::exit(result.is_err().into())
}

fn clips(memory: &mut model::Memory, poses: &mut [u32]) -> Result<(), fixel::Error> {
    let (scene, frames) = (model::scene()?, meter::argument(0));
    let mut actors = model::actors()?;
    for number in 0..frames {
        meter::start();
        actors.iter_mut().for_each(|actor| actor.seek(model::PACK.frame_time(number, frames)));
        let posed = scene.posed(&actors, poses)?;
        let mut frame = model::RENDERER.frame(&posed, &mut memory.scratch)?;
        while let Some(band) = frame.next_band(&mut memory.color, &mut memory.depth)? {
            meter::emit(band.into_bytes());
        }
        meter::finish_frame();
    }
    Ok(())
}

fn turntable(memory: &mut model::Memory) -> Result<(), fixel::Error> {
    let (mut scene, frames) = (model::scene()?, meter::argument(0));
    for number in 0..frames {
        meter::start();
        model::PACK.turn(&mut scene.objects, Angle::of_turn(number, frames));
        let mut frame = model::RENDERER.frame(&scene, &mut memory.scratch)?;
        while let Some(band) = frame.next_band(&mut memory.color, &mut memory.depth)? {
            meter::emit(band.into_bytes());
        }
        meter::finish_frame();
    }
    Ok(())
}
