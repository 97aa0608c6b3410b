//! A turntable on a Raspberry Pi Pico with a 240x240 ST7789. DMA sends one band while the next is drawn.
//!
//! `FIXEL_SCENE=path/to/model cargo run --release` shows your own model. `docs/boards.md` has the wiring.
#![no_std]
#![no_main]

mod panel;

use core::cell::{RefCell, RefMut};

use embedded_graphics::mono_font::ascii::FONT_8X13;
use embedded_graphics::mono_font::{MonoTextStyle, MonoTextStyleBuilder};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};
use fixel::math::Angle;
use panel::Panel;
use panic_halt as _;
use rp2040_hal::dma::DMAExt;
use rp2040_hal::fugit::RateExtU32;
use rp2040_hal::gpio::{FunctionSpi, PinState, Pins};
use rp2040_hal::{self as hal, Clock, pac};

fixel::include_pack!(mod model);

#[expect(unsafe_code, reason = "the boot ROM looks for this loader at the start of flash")]
#[unsafe(link_section = ".boot2")]
#[used]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

const CRYSTAL_HZ: u32 = 12_000_000;
const FRAMES_PER_TURN: u32 = 120;
const TEXT_ROWS: u16 = 16;
const TEXT: MonoTextStyle<'_, Rgb565> = MonoTextStyleBuilder::new()
    .font(&FONT_8X13)
    .text_color(Rgb565::WHITE)
    .background_color(Rgb565::BLACK)
    .build();

/// The panel holds a borrow of one while DMA reads it, so nothing can draw there meanwhile.
type ColorBuffer = RefCell<[u16; model::COLOR_LEN]>;

#[hal::entry]
fn main() -> ! {
    // `entry` turns these into safe `&'static mut` references.
    static mut SCRATCH: model::Scratch = model::Scratch::new();
    static mut COLORS: [ColorBuffer; 2] = [const { RefCell::new([0; model::COLOR_LEN]) }; 2];
    static mut DEPTH: [model::Depth; model::DEPTH_LEN] = [0; model::DEPTH_LEN];

    let (mut panel, timer) = start_board();
    let mut scene = model::scene().unwrap();
    let [mut free, mut sending] = (*COLORS).each_ref();
    let (mut step, mut started, mut rate) = (0, timer.get_counter_low(), heapless::String::<16>::new());
    loop {
        model::PACK.turn(&mut scene.objects, Angle::of_turn(step, FRAMES_PER_TURN));
        let label = Text::with_baseline(
            if rate.is_empty() { "-- fps" } else { &rate },
            Point::new(2, 2),
            TEXT,
            Baseline::Top,
        );
        let mut frame = model::RENDERER.frame(&scene, SCRATCH).unwrap();
        loop {
            let mut color = free.borrow_mut();
            let Some(mut band) = frame.next_band(&mut *color, DEPTH).unwrap() else { break };
            if band.area().top < TEXT_ROWS {
                let Ok(_) = label.draw(&mut band);
            }
            let (area, len) = (band.area(), band.into_bytes().len());
            panel = panel
                .send(area, RefMut::map(color, |color| &mut bytemuck::must_cast_slice_mut(color)[..len]));
            (free, sending) = (sending, free);
        }

        let now = timer.get_counter_low();
        let tenths = 10_000_000 / now.wrapping_sub(started).max(1);
        rate = heapless::format!("{}.{} fps", tenths / 10, tenths % 10).unwrap_or_default();
        (step, started) = ((step + 1) % FRAMES_PER_TURN, now);
    }
}

/// Sets the clock to 125 MHz, and wakes the panel.
fn start_board() -> (Panel, hal::Timer) {
    let mut chip = pac::Peripherals::take().unwrap();
    let resets = &mut chip.RESETS;
    let watchdog = &mut hal::Watchdog::new(chip.WATCHDOG);
    let clocks = hal::clocks::init_clocks_and_plls(
        CRYSTAL_HZ,
        chip.XOSC,
        chip.CLOCKS,
        chip.PLL_SYS,
        chip.PLL_USB,
        resets,
        watchdog,
    )
    .unwrap();
    let mut timer = hal::Timer::new(chip.TIMER, resets, &clocks);
    let pins = Pins::new(chip.IO_BANK0, chip.PADS_BANK0, hal::Sio::new(chip.SIO).gpio_bank0, resets);

    let (clock, data) =
        (pins.gpio10.into_function::<FunctionSpi>(), pins.gpio11.into_function::<FunctionSpi>());
    let wires = panel::Wires {
        // Mode 3 also suits modules that have no chip select pin.
        bus: hal::Spi::new(chip.SPI1, (data, clock)).init(
            resets,
            clocks.peripheral_clock.freq(),
            62_500.kHz(),
            embedded_hal::spi::MODE_3,
        ),
        data_command: pins.gpio8.into_push_pull_output().into_dyn_pin(),
        select: pins.gpio9.into_push_pull_output_in_state(PinState::High).into_dyn_pin(),
        reset: pins.gpio12.into_push_pull_output().into_dyn_pin(),
    };
    let panel = Panel::new(wires, chip.DMA.split(resets).ch0, &mut timer);
    let _backlight = pins.gpio13.into_push_pull_output_in_state(PinState::High);
    (panel, timer)
}
