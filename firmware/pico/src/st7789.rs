//! An ST7789 on a 16-bit SPI bus, which sends each RGB565 pixel high byte first with no swapping.

use core::convert::Infallible;

use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiBus;
use fixel::Rect;
use mipidsi::interface::{Interface, InterfaceKind};
use mipidsi::models::ST7789;
use mipidsi::options::ColorInversion;

use crate::board::Timer;
use crate::board::hal::gpio::bank0::{Gpio10, Gpio11};
use crate::board::hal::gpio::{DynPinId, FunctionSioOutput, FunctionSpi, Pin, PullDown};
use crate::board::hal::{Spi, pac, spi};
use crate::model::PACK;

/// The column and row of the controller's 240x320 memory at which the glass starts: `[0, 80]` on some 240x240
/// modules, `[0, 20]` on 240x280 ones and `[52, 40]` on 135x240 ones.
const OFFSET: [u16; 2] =
    [crate::setting(option_env!("PANEL_LEFT")), crate::setting(option_env!("PANEL_TOP"))];

// In 16 bits, each command follows a zero byte: the controller's NOP.
const SET_COLUMNS: u16 = 0x2A;
const SET_ROWS: u16 = 0x2B;
const WRITE_PIXELS: u16 = 0x2C;

type BusPins = (Pin<Gpio11, FunctionSpi, PullDown>, Pin<Gpio10, FunctionSpi, PullDown>);
pub type Bus = Spi<spi::Enabled, pac::SPI1, BusPins, 16>;
pub type Output = Pin<DynPinId, FunctionSioOutput, PullDown>;

pub struct Wires {
    pub bus: Bus,
    pub data_command: Output,
    pub select: Output,
    pub reset: Output,
}

impl Wires {
    /// Resets the panel and turns it on. It stays selected.
    pub fn wake(&mut self, timer: &mut Timer) {
        let Ok(()) = self.select.set_low();
        set_word_bits(8);
        mipidsi::Builder::new(ST7789, Setup(&mut self.bus, &mut self.data_command))
            .display_size(PACK.width(), PACK.height())
            .display_offset(OFFSET[0], OFFSET[1])
            .invert_colors(ColorInversion::Inverted)
            .reset_pin(&mut self.reset)
            .init(timer)
            .unwrap();
        let Ok(()) = self.bus.flush();
        set_word_bits(16);
    }
}

/// The pixels that the bus sends next fill `area`.
pub fn set_window(bus: &mut Bus, data_command: &mut Output, area: Rect) {
    command(bus, data_command, SET_COLUMNS, [area.left, area.right - 1].map(|x| x + OFFSET[0]));
    command(bus, data_command, SET_ROWS, [area.top, area.bottom - 1].map(|y| y + OFFSET[1]));
    command(bus, data_command, WRITE_PIXELS, []);
}

fn command(bus: &mut Bus, data_command: &mut Output, code: u16, arguments: impl IntoIterator<Item = u16>) {
    // Writes and DMA both finish before the wire does, and D/C must not change until it has.
    let Ok(()) = bus.flush();
    let Ok(()) = data_command.set_low();
    let Ok(()) = bus.write(&[code]).and_then(|()| bus.flush());
    let Ok(()) = data_command.set_high();
    for argument in arguments {
        let Ok(()) = bus.write(&[argument]);
    }
}

/// The HAL changes this only by resetting the bus. That would pulse the clock, and put a module without a chip
/// select pin out of step.
#[expect(unsafe_code, reason = "the HAL has no method for it")]
fn set_word_bits(bits: u8) {
    // SAFETY: the caller owns the bus, which is idle. 8 and 16 are valid sizes.
    unsafe { pac::SPI1::steal().sspcr0().modify(|_, control| control.dss().bits(bits - 1)) };
}

/// What mipidsi sends its set-up through, while words have 8 bits.
struct Setup<'a>(&'a mut Bus, &'a mut Output);

impl Interface for Setup<'_> {
    type Word = u8;
    type Error = Infallible;
    const KIND: InterfaceKind = InterfaceKind::Serial4Line;

    fn send_command(&mut self, code: u8, arguments: &[u8]) -> Result<(), Infallible> {
        command(self.0, self.1, code.into(), arguments.iter().copied().map(u16::from));
        Ok(())
    }

    fn send_pixels<const N: usize>(
        &mut self,
        pixels: impl IntoIterator<Item = [u8; N]>,
    ) -> Result<(), Infallible> {
        pixels.into_iter().flatten().try_for_each(|byte| self.0.write(&[byte.into()]))
    }

    fn send_repeated_pixel<const N: usize>(&mut self, pixel: [u8; N], count: u32) -> Result<(), Infallible> {
        self.send_pixels((0..count).map(|_| pixel))
    }
}
