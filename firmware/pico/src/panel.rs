//! An ST7789 that takes rectangles of pixels by DMA.

use core::cell::RefMut;

use embedded_hal::digital::OutputPin;
use embedded_hal::spi::SpiBus;
use embedded_hal_bus::spi::ExclusiveDevice;
use fixel::Rect;
use mipidsi::interface::SpiInterface;
use mipidsi::models::ST7789;
use mipidsi::options::ColorInversion;
use rp2040_hal::dma::{CH0, Channel, single_buffer};
use rp2040_hal::gpio::bank0::{Gpio10, Gpio11};
use rp2040_hal::gpio::{DynPinId, FunctionSioOutput, FunctionSpi, Pin, PullDown};
use rp2040_hal::{Spi, Timer, pac, spi};

const SET_COLUMNS: u8 = 0x2A;
const SET_ROWS: u8 = 0x2B;
const WRITE_PIXELS: u8 = 0x2C;

type Bus =
    Spi<spi::Enabled, pac::SPI1, (Pin<Gpio11, FunctionSpi, PullDown>, Pin<Gpio10, FunctionSpi, PullDown>)>;
type Output = Pin<DynPinId, FunctionSioOutput, PullDown>;
type Bytes = RefMut<'static, [u8]>;

pub struct Wires {
    pub bus: Bus,
    pub data_command: Output,
    pub select: Output,
    pub reset: Output,
}

pub struct Panel {
    link: Link,
    data_command: Output,
}

enum Link {
    Idle(Channel<CH0>, Bus),
    Sending(single_buffer::Transfer<Channel<CH0>, Bytes, Bus>),
}

impl Panel {
    /// mipidsi only borrows the wires, to wake the panel. After that the bus belongs to DMA.
    pub fn new(wires: Wires, channel: Channel<CH0>, timer: &mut Timer) -> Self {
        let Wires { mut bus, mut data_command, mut select, mut reset } = wires;
        let Ok(device) = ExclusiveDevice::new_no_delay(&mut bus, &mut select);
        mipidsi::Builder::new(ST7789, SpiInterface::new(device, &mut data_command, &mut [0; 4]))
            .display_size(240, 240)
            .invert_colors(ColorInversion::Inverted)
            .reset_pin(&mut reset)
            .init(timer)
            .unwrap();
        let Ok(()) = select.set_low();
        Self { link: Link::Idle(channel, bus), data_command }
    }

    /// Waits for the last rectangle and gives up its bytes, then starts sending this one.
    pub fn send(self, area: Rect, bytes: Bytes) -> Self {
        let Self { link, mut data_command } = self;
        let (channel, mut bus) = match link {
            Link::Idle(channel, bus) => (channel, bus),
            Link::Sending(transfer) => {
                let (channel, _sent, bus) = transfer.wait();
                (channel, bus)
            }
        };
        let mut command = |code: u8, arguments: &[u8]| {
            // Writes and DMA both finish before the wire does, and D/C must not change until it has.
            let Ok(()) = bus.flush();
            let Ok(()) = data_command.set_low();
            let Ok(()) = bus.write(&[code]).and_then(|()| bus.flush());
            let Ok(()) = data_command.set_high();
            let Ok(()) = bus.write(arguments);
        };
        command(SET_COLUMNS, [area.left, area.right - 1].map(u16::to_be_bytes).as_flattened());
        command(SET_ROWS, [area.top, area.bottom - 1].map(u16::to_be_bytes).as_flattened());
        command(WRITE_PIXELS, &[]);
        Self { link: Link::Sending(single_buffer::Config::new(channel, bytes, bus).start()), data_command }
    }
}
