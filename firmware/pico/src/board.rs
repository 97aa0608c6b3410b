//! All that differs between a Pico and a Pico 2, and the wiring.

use embedded_hal::digital::PinState;
use hal::dma::DMAExt;
use hal::fugit::RateExtU32;
use hal::gpio::{FunctionSpi, Pins};
use hal::{Clock, pac};
#[cfg(rp2350)]
pub use rp235x_hal as hal;
#[cfg(rp2040)]
pub use rp2040_hal as hal;

use crate::panel::{self, Color};

#[cfg(rp2040)]
#[expect(unsafe_code, reason = "the boot ROM looks for this loader at the start of flash")]
#[unsafe(link_section = ".boot2")]
#[used]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

#[cfg(rp2350)]
#[expect(unsafe_code, reason = "the boot ROM looks for this block near the start of flash")]
#[unsafe(link_section = ".start_block")]
#[used]
static IMAGE: hal::block::ImageDef = hal::block::ImageDef::secure_exe();

#[cfg(rp2040)]
pub type Timer = hal::Timer;
#[cfg(rp2350)]
pub type Timer = hal::Timer<hal::timer::CopyableTimer0>;

const CRYSTAL_HZ: u32 = 12_000_000;
/// The ST7789's limit. The bus divides the system clock by an even number, so a Pico 2 reaches 37.5 MHz.
const SPI_KHZ: u32 = 62_500;

/// Sets the clock to 125 MHz, or 150 MHz on a Pico 2, wakes the panel, and runs `second_core` there.
#[inline(never)]
pub fn start(
    colors: &'static mut [Color],
    #[cfg(feature = "two-cores")] second_core: impl FnOnce() + Send + 'static,
) -> Timer {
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
    #[cfg(rp2040)]
    let mut timer = Timer::new(chip.TIMER, resets, &clocks);
    #[cfg(rp2350)]
    let mut timer = Timer::new_timer0(chip.TIMER0, resets, &clocks);
    let sio = hal::Sio::new(chip.SIO);
    let pins = Pins::new(chip.IO_BANK0, chip.PADS_BANK0, sio.gpio_bank0, resets);

    let (clock, data) =
        (pins.gpio10.into_function::<FunctionSpi>(), pins.gpio11.into_function::<FunctionSpi>());
    let wires = panel::Wires {
        // Mode 3 also suits modules that have no chip select pin.
        bus: hal::Spi::new(chip.SPI1, (data, clock)).init(
            resets,
            clocks.peripheral_clock.freq(),
            SPI_KHZ.kHz(),
            embedded_hal::spi::MODE_3,
        ),
        data_command: pins.gpio8.into_push_pull_output().into_dyn_pin(),
        select: pins.gpio9.into_push_pull_output_in_state(PinState::High).into_dyn_pin(),
        reset: pins.gpio12.into_push_pull_output().into_dyn_pin(),
    };
    panel::start(wires, chip.DMA.split(resets).ch0, colors, &mut timer);
    let _backlight = pins.gpio13.into_push_pull_output_in_state(PinState::High);

    #[cfg(feature = "two-cores")]
    {
        use hal::multicore::{Multicore, Stack};

        /// Making the scene and its actors takes up to three copies of them, and posing takes another.
        const COPIED: usize =
            size_of::<(crate::model::Scene, [fixel::animation::Actor<'_>; crate::ACTORS])>();
        /// Drawing takes about 4 KB, and up to 9 KB for a level.
        static STACK: Stack<{ (10 * 1024 + 4 * COPIED) / 4 }> = Stack::new();
        let mut fifo = sio.fifo;
        let mut cores = Multicore::new(&mut chip.PSM, &mut chip.PPB, &mut fifo);
        cores.cores()[1].spawn(STACK.take().unwrap(), second_core).unwrap();
    }
    timer
}
