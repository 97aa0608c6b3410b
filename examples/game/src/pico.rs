//! A Pico with a 240x240 ST7789. Four switches move the cursor, and a fifth throws. Each closes to ground.

use embedded_hal::digital::InputPin;
use embedded_hal_bus::spi::ExclusiveDevice;
use fetch::{Game, Input, Memory, SIZE};
use fixel::math::Fx;
use mipidsi::interface::SpiInterface;
use mipidsi::models::ST7789;
use mipidsi::options::ColorInversion;
use panic_halt as _;
use rp_pico::hal::fugit::RateExtU32;
use rp_pico::hal::gpio::FunctionSpi;
use rp_pico::hal::{self, Clock};

/// In pixels a second.
const CURSOR_SPEED: i32 = 100;

#[rp_pico::entry]
fn main() -> ! {
    // `entry` turns this into a safe `&'static mut`.
    static mut MEMORY: Memory = Memory::new();

    let mut chip = hal::pac::Peripherals::take().unwrap();
    let (resets, watchdog) = (&mut chip.RESETS, &mut hal::Watchdog::new(chip.WATCHDOG));
    let (crystal, system, usb) = (rp_pico::XOSC_CRYSTAL_FREQ, chip.PLL_SYS, chip.PLL_USB);
    let clocks =
        hal::clocks::init_clocks_and_plls(crystal, chip.XOSC, chip.CLOCKS, system, usb, resets, watchdog)
            .unwrap();
    let mut timer = hal::Timer::new(chip.TIMER, resets, &clocks);
    let pins = rp_pico::Pins::new(chip.IO_BANK0, chip.PADS_BANK0, hal::Sio::new(chip.SIO).gpio_bank0, resets);

    let wires = (pins.gpio11.into_function::<FunctionSpi>(), pins.gpio10.into_function::<FunctionSpi>());
    let bus = hal::Spi::<_, _, _, 8>::new(chip.SPI1, wires);
    let bus = bus.init(resets, clocks.peripheral_clock.freq(), 62_500.kHz(), embedded_hal::spi::MODE_3);
    let device = ExclusiveDevice::new_no_delay(bus, pins.gpio9.into_push_pull_output()).unwrap();
    let mut staging = [0; 512];
    let interface = SpiInterface::new(device, pins.gpio8.into_push_pull_output(), &mut staging);
    let mut display = mipidsi::Builder::new(ST7789, interface)
        .display_size(SIZE[0] as u16, SIZE[1] as u16)
        .invert_colors(ColorInversion::Inverted)
        .reset_pin(pins.gpio12.into_push_pull_output())
        .init(&mut timer)
        .unwrap();
    let _backlight = pins.gpio13.into_push_pull_output_in_state(true.into());
    let mut switches = [
        pins.gpio16.into_pull_up_input().into_dyn_pin(),
        pins.gpio20.into_pull_up_input().into_dyn_pin(),
        pins.gpio2.into_pull_up_input().into_dyn_pin(),
        pins.gpio18.into_pull_up_input().into_dyn_pin(),
        pins.gpio15.into_pull_up_input().into_dyn_pin(),
    ];

    let mut game = Game::new().unwrap();
    let (mut cursor, mut last) = (SIZE.map(|side| side as i32 / 2), timer.get_counter_low());
    loop {
        game.draw(MEMORY, &mut display).unwrap();

        let now = timer.get_counter_low();
        let seconds = Fx::saturating_from_num(now.wrapping_sub(last) / 1000) / 1000;
        last = now;
        let [left, right, up, down, button] = switches.each_mut().map(|pin| pin.is_low() == Ok(true));
        for (axis, (less, more)) in [(left, right), (up, down)].into_iter().enumerate() {
            let step = (i32::from(more) - i32::from(less)) * (seconds * CURSOR_SPEED).to_num::<i32>();
            cursor[axis] = (cursor[axis] + step).clamp(0, SIZE[axis] as i32 - 1);
        }
        game.update(seconds, Input { cursor, button }).unwrap();
    }
}
