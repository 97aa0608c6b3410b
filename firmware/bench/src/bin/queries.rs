//! Asks about the scene of the meter's input pack, and counts each question as a frame.
//!
//! The meter's arguments are the kind of question, the number of the first one, and how many to ask. Their places are
//! spread evenly over the picture, or over the scene at the camera's height.
//!
//! | Kind | Question |
//! | --- | --- |
//! | 0 | what is under a pixel |
//! | 1 | what a level ray meets first, in any direction |
//! | 2 | the ground's height |
//! | 3 | what overlaps a box of one unit on the ground |
//! | 4 | as 1, within 10 units |
#![no_std]
#![no_main]

use core::hint::black_box;

use fixel::math::{Angle, Bounds, Fx, Rotation, Vec3};
use fixel::pack::Pack;
use fixel::scene::Ray;
use fixel::{Error, Fast, Renderer};
use fixel_bench::meter::{self, Ram};

fn ask(pack: &Pack<'static>) -> Result<(), Error> {
    // SAFETY: this is the only `Ram`.
    let scene = fixel_bench::load(pack, &mut unsafe { Ram::new() })?;
    let renderer = Renderer::<Fast>::with_styles::<0>(pack.width(), pack.height(), pack.format());
    let (kind, first, count, all) =
        (meter::argument(0), meter::argument(1), meter::argument(2), scene.bounds());
    for number in first..first + count {
        // Multiples of irrational numbers fill 0..1 evenly, however many are taken.
        let [u, v, turn] =
            [0xD1B5_4A32u32, 0xABC9_8388, 0x8CB9_2BA7].map(|step| step.wrapping_mul(number + 1));
        let [u, v] = [u, v].map(|share| Fx::from_bits((share >> 16) as i32));
        let pixel = [u * i32::from(pack.width()), v * i32::from(pack.height())].map(Fx::to_num);
        let place = Vec3 { y: scene.camera.position.y, ..all.min + all.size().times(Vec3::new(u, u, v)) };
        let heading = Rotation::about_y(Angle::from_bits(turn)) * Vec3::Z;
        let ground = Vec3 { y: scene.ground_height(place).unwrap_or(all.min.y), ..place };
        let near_ground = Bounds::around(ground, pack.units().offset(0.5, 0.5, 0.5));
        let (pixel, place, heading, near_ground) = black_box((pixel, place, heading, near_ground));
        let short = black_box(pack.units().length(10.0));
        meter::start();
        let is_found = match kind {
            0 => black_box(renderer.pick(&scene, pixel)).is_some(),
            1 => black_box(scene.raycast(Ray::new(place, heading))).is_some(),
            2 => black_box(scene.ground_height(place)).is_some(),
            3 => scene.overlapping(near_ground).count() > 0,
            _ => black_box(scene.raycast(Ray::new(place, heading).within(short))).is_some(),
        };
        meter::emit(&[is_found.into()]);
        meter::finish_frame();
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    fixel_bench::run(ask)
}
