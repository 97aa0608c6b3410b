//! An attitude indicator on an STM32F411 with a 128x64 SSD1306, in under 8 KB of RAM.
//!
//! `docs/boards.md` has the wiring.
#![no_std]
#![no_main]

mod attitude;

use embassy_stm32::gpio::{Level, OutputOpenDrain, Speed};
use embassy_stm32::i2c::{self, I2c};
use embassy_stm32::peripherals::IWDG;
use embassy_stm32::time::khz;
use embassy_stm32::wdg::IndependentWatchdog;
use embassy_stm32::{pac, rcc};
use panic_halt as _;
use ssd1306::mode::BasicMode;
use ssd1306::prelude::*;
use ssd1306::{I2CDisplayInterface, Ssd1306};

fixel::include_pack!(mod model);

const CLOCK_HZ: u32 = 96_000_000;
/// The chip restarts if no whole frame reaches the panel for this long.
const WATCHDOG_MICROSECONDS: u32 = 1_000_000;

type Watchdog = IndependentWatchdog<'static, IWDG>;

#[cortex_m_rt::entry]
fn main() -> ! {
    // `entry` turns these into safe `&'static mut` references.
    static mut MEMORY: attitude::Memory = attitude::Memory::new();
    static mut SCENE: model::Scene = model::SCENE.unwrap();

    let ((mut panel, mut watchdog), mut step) = (start_board(), 0u32);
    loop {
        // Put your sensor's quaternion here.
        let orientation = attitude::simulated_flight(step);
        let mut is_whole = true;
        attitude::draw(SCENE, orientation, MEMORY, |band| {
            let area = band.area();
            let (start, end) = ((area.left as u8, area.top as u8), (area.right as u8, area.bottom as u8));
            is_whole &= panel.set_draw_area(start, end).and_then(|()| panel.draw(band.into_bytes())).is_ok();
        })
        .unwrap();
        // A tile that the panel refuses is sent again with the next frame. On a stuck bus the driver never returns,
        // so the watchdog restarts the chip.
        if is_whole {
            watchdog.pet();
        }
        step = step.wrapping_add(1);
    }
}

/// Not inlined, so that its locals leave the stack before drawing starts.
#[inline(never)]
fn start_board() -> (Ssd1306<impl WriteOnlyDataCommand, DisplaySize128x64, BasicMode>, Watchdog) {
    let mut chip = embassy_stm32::init(clocks());
    // embassy-stm32 sets only the flash's wait states.
    pac::FLASH.acr().modify(|access| {
        access.set_icen(true);
        access.set_dcen(true);
        access.set_prften(true);
    });
    let mut watchdog = Watchdog::new(chip.IWDG, WATCHDOG_MICROSECONDS);
    watchdog.unleash();
    free_bus(
        OutputOpenDrain::new(chip.PB8.reborrow(), Level::High, Speed::Low),
        OutputOpenDrain::new(chip.PB9.reborrow(), Level::High, Speed::Low),
    );
    let mut speed = i2c::Config::default();
    speed.frequency = khz(400);
    let bus = I2CDisplayInterface::new(I2c::new_blocking(chip.I2C1, chip.PB8, chip.PB9, speed));
    let mut panel = Ssd1306::new(bus, DisplaySize128x64, DisplayRotation::Rotate0);
    // A module takes a moment to come out of its own reset.
    cortex_m::asm::delay(CLOCK_HZ / 10);
    panel.init().unwrap();
    (panel, watchdog)
}

/// A device that has lost count of the clock holds the data line low. It lets go within nine more pulses.
fn free_bus(mut clock: OutputOpenDrain<'_>, data: OutputOpenDrain<'_>) {
    for _ in (0..9).take_while(|_| data.is_low()) {
        for level in [Level::Low, Level::High] {
            clock.set_level(level);
            cortex_m::asm::delay(CLOCK_HZ / 200_000);
        }
    }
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
