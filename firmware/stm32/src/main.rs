//! An attitude indicator on an STM32F411 with a 128x64 SSD1306, in under 8 KB of RAM.
//!
//! `docs/boards.md` has the wiring.
#![no_std]
#![no_main]

mod attitude;

use embassy_stm32::i2c::{self, I2c};
use embassy_stm32::rcc;
use embassy_stm32::time::khz;
use panic_halt as _;
use ssd1306::mode::BasicMode;
use ssd1306::prelude::*;
use ssd1306::{I2CDisplayInterface, Ssd1306};

fixel::include_pack!(mod model);

const CLOCK_HZ: u32 = 96_000_000;

#[cortex_m_rt::entry]
fn main() -> ! {
    // `entry` turns these into safe `&'static mut` references.
    static mut MEMORY: attitude::Memory = attitude::Memory::new();
    static mut SCENE: model::Scene = model::SCENE.unwrap();

    let (mut panel, mut step) = (start_panel(), 0u32);
    loop {
        // Put your sensor's quaternion here.
        let orientation = attitude::simulated_flight(step);
        attitude::draw(SCENE, orientation, MEMORY, |band| {
            let area = band.area();
            let (start, end) = ((area.left as u8, area.top as u8), (area.right as u8, area.bottom as u8));
            // A tile that the bus loses is sent again with the next frame.
            _ = panel.set_draw_area(start, end).and_then(|()| panel.draw(band.into_bytes()));
        })
        .unwrap();
        step = step.wrapping_add(1);
    }
}

/// Not inlined, so that its locals leave the stack before drawing starts.
#[inline(never)]
fn start_panel() -> Ssd1306<impl WriteOnlyDataCommand, DisplaySize128x64, BasicMode> {
    let chip = embassy_stm32::init(clocks());
    let mut speed = i2c::Config::default();
    speed.frequency = khz(400);
    let bus = I2CDisplayInterface::new(I2c::new_blocking(chip.I2C1, chip.PB8, chip.PB9, speed));
    let mut panel = Ssd1306::new(bus, DisplaySize128x64, DisplayRotation::Rotate0);
    // A module takes a moment to come out of its own reset.
    cortex_m::asm::delay(CLOCK_HZ / 10);
    panel.init().unwrap();
    panel
}

/// 96 MHz from the internal 16 MHz oscillator, so that any crystal or none will do.
fn clocks() -> embassy_stm32::Config {
    let mut config = embassy_stm32::Config::default();
    config.rcc.pll_src = rcc::PllSource::HSI;
    config.rcc.pll = Some(rcc::Pll {
        prediv: rcc::PllPreDiv::DIV8,
        mul: rcc::PllMul::MUL96,
        divp: Some(rcc::PllPDiv::DIV2),
        divq: Some(rcc::PllQDiv::DIV4),
        divr: None,
    });
    config.rcc.sys = rcc::Sysclk::PLL1_P;
    config.rcc.apb1_pre = rcc::APBPrescaler::DIV2;
    config
}
