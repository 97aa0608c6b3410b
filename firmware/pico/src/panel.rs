//! Lends colour buffers to both cores, and sends the drawn ones by DMA. An interrupt starts each transfer when the
//! last has ended, so no core waits for the bus while a buffer is free.

use core::cell::RefCell;

use cortex_m::peripheral::NVIC;
use critical_section::Mutex;
use fixel::Rect;
use heapless::{Deque, Vec};

use crate::board::Timer;
use crate::board::hal::dma::{CH0, Channel, ReadTarget, SingleChannel, single_buffer};
use crate::board::hal::pac::{Interrupt, interrupt};
pub use crate::st7789::Wires;
use crate::st7789::{self, Bus, Output};
use crate::{model, wait_for};

pub const COLOR_BUFFERS: usize = crate::setting(Some(env!("COLOR_BUFFERS"))) as usize;
pub type Color = [u16; model::COLOR_LEN];

static PANEL: Mutex<RefCell<Option<Panel>>> = Mutex::new(RefCell::new(None));

struct Panel {
    /// `None` only within [`Panel::advance`].
    link: Option<Link>,
    data_command: Output,
    free: Vec<&'static mut Color, COLOR_BUFFERS>,
    waiting: Deque<Drawn, COLOR_BUFFERS>,
}

enum Link {
    Idle(Channel<CH0>, Bus),
    Sending(single_buffer::Transfer<Channel<CH0>, Drawn, Bus>),
}

/// A buffer that starts with the pixels of an area.
struct Drawn(Rect, &'static mut Color);

// SAFETY: the words lie within the buffer, which is static and which nothing else can reach.
#[expect(unsafe_code, reason = "the HAL sends only whole buffers otherwise")]
unsafe impl ReadTarget for Drawn {
    type ReceivedWord = u16;

    fn rx_treq() -> Option<u8> {
        None
    }

    fn rx_address_count(&self) -> (u32, u32) {
        let Self(area, color) = self;
        (color.as_ptr() as u32, (u32::from(area.width()) * u32::from(area.height())).min(color.len() as u32))
    }

    fn rx_increment(&self) -> bool {
        true
    }
}

/// Wakes the panel. The calling core takes its interrupts.
pub fn start(mut wires: Wires, mut channel: Channel<CH0>, colors: &'static mut [Color], timer: &mut Timer) {
    wires.wake(timer);
    channel.enable_irq0();
    let panel = Panel {
        link: Some(Link::Idle(channel, wires.bus)),
        data_command: wires.data_command,
        free: colors.iter_mut().collect(),
        waiting: Deque::new(),
    };
    critical_section::with(|held| PANEL.replace(held, Some(panel)));
    #[expect(unsafe_code, reason = "cortex-m has no safe way")]
    // SAFETY: nothing here relies on a masked interrupt.
    unsafe {
        NVIC::unmask(Interrupt::DMA_IRQ_0);
    }
}

/// Waits for a free colour buffer.
pub fn take_buffer() -> &'static mut Color {
    wait_for(|| with_panel(|panel| panel.free.pop()))
}

/// Takes a buffer back. If it has a drawn `area`, that is sent after those that came before it.
pub fn return_buffer(color: &'static mut Color, area: Option<Rect>) {
    // Each list has room for all the buffers.
    with_panel(|panel| {
        match area {
            Some(area) => _ = panel.waiting.push_back(Drawn(area, color)),
            None => _ = panel.free.push(color),
        }
        panel.advance()
    });
}

#[interrupt]
fn DMA_IRQ_0() {
    with_panel(Panel::advance);
}

fn with_panel<T>(access: impl FnOnce(&mut Panel) -> Option<T>) -> Option<T> {
    critical_section::with(|held| access(PANEL.borrow_ref_mut(held).as_mut()?))
}

impl Panel {
    /// Frees the buffer of a transfer that has ended, and starts the next.
    fn advance(&mut self) -> Option<()> {
        if let Some(Link::Sending(transfer)) = &mut self.link
            && !transfer.check_irq0()
        {
            return None;
        }
        let (channel, mut bus) = match self.link.take()? {
            Link::Idle(channel, bus) => (channel, bus),
            Link::Sending(transfer) => {
                let (channel, Drawn(_, color), bus) = transfer.wait();
                _ = self.free.push(color);
                (channel, bus)
            }
        };
        self.link = Some(match self.waiting.pop_front() {
            Some(drawn) => {
                st7789::set_window(&mut bus, &mut self.data_command, drawn.0);
                Link::Sending(single_buffer::Config::new(channel, drawn, bus).start())
            }
            None => Link::Idle(channel, bus),
        });
        Some(())
    }
}
