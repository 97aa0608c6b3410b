//! A model's clip, or else a turntable, on a Raspberry Pi Pico or Pico 2 with a 240x240 ST7789. Both cores draw bands,
//! and DMA sends them.
//!
//! `FIXEL_SCENE=path/to/model cargo run --release` shows your own model. `docs/boards.md` has the wiring.
#![no_std]
#![no_main]

mod board;
mod panel;
#[cfg(all(rp2040, feature = "rom"))]
mod rom;
mod st7789;

use embedded_graphics::mono_font::ascii::FONT_8X13;
use embedded_graphics::mono_font::{MonoTextStyle, MonoTextStyleBuilder};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use fixel::animation::Actor;
use fixel::math::{Angle, Fx};
use fixel::scene::SceneOf;
use fixel::{BandQueue, Share};
use panic_halt as _;

fixel::include_pack!(mod model);

const ACTORS: usize = model::PACK.actor_count();
const POSE_WORDS: usize = if ACTORS != 0 { model::POSE_WORDS } else { 0 };
const FRAMES_PER_TURN: u32 = 120;
const TEXT_ROWS: u16 = 16;
const TEXT: MonoTextStyle<'_, Rgb565> = MonoTextStyleBuilder::new()
    .font(&FONT_8X13)
    .text_color(Rgb565::WHITE)
    .background_color(Rgb565::BLACK)
    .build();

static QUEUE: BandQueue<Moment> = BandQueue::new();

/// All that changes from frame to frame.
#[derive(Clone, Default)]
struct Moment {
    /// The turntable's.
    step: u32,
    /// The clips' time. It starts again after nine hours.
    seconds: Fx,
    /// The frame rate, once there is one.
    label: heapless::String<16>,
}

/// What each core draws with, besides its scene, its actors and a colour buffer.
struct CoreMemory {
    bands: BandMemory,
    poses: [u32; POSE_WORDS],
}

struct BandMemory {
    scratch: model::Scratch,
    depth: [model::Depth; model::DEPTH_LEN],
}

impl CoreMemory {
    const fn new() -> Self {
        Self { bands: BandMemory { scratch: model::Scratch::new(), depth: [0; _] }, poses: [0; _] }
    }
}

#[board::hal::entry]
fn main() -> ! {
    // `entry` turns these into safe `&'static mut` references.
    static mut COLORS: [panel::Color; panel::COLOR_BUFFERS] = [[0; _]; _];
    static mut MEMORY: [CoreMemory; 1 + cfg!(feature = "two-cores") as usize] =
        [const { CoreMemory::new() }; _];

    let [memory, _others @ ..] = MEMORY;
    let timer = board::start(
        COLORS,
        #[cfg(feature = "two-cores")]
        move || {
            let (mut scene, mut actors) = (model::scene().unwrap(), actors());
            loop {
                pose_and_draw(wait_for(|| QUEUE.join()), &mut scene, &mut actors, &mut _others[0]);
            }
        },
    );
    let (mut scene, mut actors) = (model::scene().unwrap(), actors());
    let (mut moment, mut started) = (Moment::default(), timer.get_counter_low());
    loop {
        pose_and_draw(QUEUE.start(moment.clone()), &mut scene, &mut actors, memory);
        wait_for(|| (!QUEUE.is_drawing()).then_some(()));

        let now = timer.get_counter_low();
        let microseconds = now.wrapping_sub(started).max(1);
        let tenths = 10_000_000 / microseconds;
        // A tick of 1/65,536 s is 15.26 microseconds.
        let ticks = (microseconds.saturating_mul(100) / 1526) as i32;
        moment.seconds = moment.seconds.checked_add(Fx::from_bits(ticks)).unwrap_or_default();
        moment.label = heapless::format!("{}.{} fps", tenths / 10, tenths % 10).unwrap_or_default();
        (moment.step, started) = ((moment.step + 1) % FRAMES_PER_TURN, now);
    }
}

/// A scene without clips links no code for them.
fn actors() -> heapless::Vec<Actor<'static>, ACTORS> {
    if const { ACTORS != 0 } { model::actors().unwrap() } else { heapless::Vec::new() }
}

#[inline(never)]
fn pose_and_draw(
    share: Share<'_, Moment>,
    scene: &mut model::Scene,
    actors: &mut [Actor<'static>],
    memory: &mut CoreMemory,
) {
    let &Moment { step, seconds, .. } = share.message();
    if const { ACTORS != 0 } {
        actors.iter_mut().for_each(|actor| actor.seek(seconds));
        draw(share, scene.posed(&*actors, &mut memory.poses).as_ref().unwrap(), &mut memory.bands);
    } else {
        model::PACK.turn(&mut scene.objects, Angle::of_turn(step, FRAMES_PER_TURN));
        draw(share, scene, &mut memory.bands);
    }
}

/// Draws one core's share of a frame.
fn draw<const OBJECTS: usize, const LIGHTS: usize>(
    mut share: Share<'_, Moment>,
    scene: &SceneOf<'_, OBJECTS, LIGHTS>,
    memory: &mut BandMemory,
) {
    let mut frame = model::RENDERER.frame(scene, &mut memory.scratch);
    let frame = frame.as_mut().unwrap();
    loop {
        let color = panel::take_buffer();
        let area = share.next_band(frame, color, &mut memory.depth).unwrap().map(|mut band| {
            if band.area().top < TEXT_ROWS {
                let label = &share.message().label;
                let Ok(_) = Text::with_baseline(label, Point::new(2, 2), TEXT, Baseline::Top).draw(&mut band);
            }
            band.area()
        });
        panel::return_buffer(color, area);
        if area.is_none() {
            return;
        }
    }
}

/// Asks until there is an answer. The pause leaves the lock that both cores share to the other one.
fn wait_for<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    loop {
        match ask() {
            Some(answer) => return answer,
            None => cortex_m::asm::delay(100),
        }
    }
}

/// A number from the build's environment, or 0.
const fn setting(digits: Option<&str>) -> u16 {
    match digits {
        None => 0,
        Some(digits) if let Ok(number) = u16::from_str_radix(digits, 10) => number,
        _ => panic!("a setting in the environment is not a whole number"),
    }
}
