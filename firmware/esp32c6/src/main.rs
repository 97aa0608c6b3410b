//! A walk through a textured room, on an ESP32-C6 with a 320x240 ILI9341.
//!
//! `docs/boards.md` has the wiring.
#![no_std]
#![no_main]

mod walk;

use embedded_hal_bus::spi::ExclusiveDevice;
use esp_hal::clock::CpuClock;
use esp_hal::delay::Delay;
use esp_hal::gpio::{Level, Output, OutputConfig};
use esp_hal::spi::master::{self, Spi};
use esp_hal::time::{Instant, Rate};
use mipidsi::interface::SpiInterface;
use mipidsi::models::ILI9341Rgb565;
use mipidsi::options::{ColorOrder, Orientation, Rotation};
use panic_halt as _;
use static_cell::ConstStaticCell;

esp_bootloader_esp_idf::esp_app_desc!();
fixel::include_pack!(mod model, rows = 48);

static MEMORY: ConstStaticCell<model::Memory> = ConstStaticCell::new(model::Memory::new());

#[esp_hal::main]
fn main() -> ! {
    let chip = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::max()));
    let speed = master::Config::default().with_frequency(Rate::from_mhz(40));
    let bus = Spi::new(chip.SPI2, speed).unwrap().with_sck(chip.GPIO6).with_mosi(chip.GPIO7);
    let select = Output::new(chip.GPIO18, Level::High, OutputConfig::default());
    let data_command = Output::new(chip.GPIO19, Level::Low, OutputConfig::default());
    let reset = Output::new(chip.GPIO20, Level::High, OutputConfig::default());

    let (device, mut staging) = (ExclusiveDevice::new_no_delay(bus, select).unwrap(), [0; 2048]);
    let mut display =
        mipidsi::Builder::new(ILI9341Rgb565, SpiInterface::new(device, data_command, &mut staging))
            .color_order(ColorOrder::Bgr)
            .orientation(Orientation::new().rotate(Rotation::Deg90).flip_horizontal())
            .reset_pin(reset)
            .init(&mut Delay::new())
            .unwrap();

    let (mut scene, memory, started) = (model::scene().unwrap(), MEMORY.take(), Instant::now());
    loop {
        walk::draw(&mut scene, started.elapsed().as_millis() as u32, memory, &mut display).unwrap();
    }
}
