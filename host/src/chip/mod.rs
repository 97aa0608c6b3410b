//! Fits a pack to a chip: how its RAM is best spent, and how many frames a second that gives.

mod cause;
mod estimate;
mod layout;
mod linker;
mod survey;
mod work;

use cause::Cause;
pub use estimate::Estimate;
pub use layout::{Budget, Layout};
pub(crate) use linker::{code_fragment, fragment};

/// A microcontroller whose speed is modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chip {
    /// The Raspberry Pi Pico's, at 125 MHz.
    Rp2040,
    /// The Raspberry Pi Pico 2's, on an Arm core at 150 MHz.
    Rp2350,
    /// At 100 MHz, with its flash caches and prefetch on.
    Stm32f411,
}

impl Chip {
    /// Every chip.
    pub const ALL: [Self; 3] = [Self::Rp2040, Self::Rp2350, Self::Stm32f411];

    /// Its name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Rp2040 => "rp2040",
            Self::Rp2350 => "rp2350",
            Self::Stm32f411 => "stm32f411",
        }
    }

    /// The clock that estimates assume.
    pub const fn megahertz(self) -> u32 {
        match self {
            Self::Rp2040 => 125,
            Self::Rp2350 => 150,
            Self::Stm32f411 => 100,
        }
    }

    /// The RAM that drawing gets unless a budget says otherwise: half of the chip's main RAM.
    pub const fn default_ram(self) -> usize {
        match self {
            Self::Rp2040 => 128 * 1024,
            Self::Rp2350 => 256 * 1024,
            Self::Stm32f411 => 64 * 1024,
        }
    }

    /// Whether its flash is a separate chip behind a small cache. Only then is code or data faster in RAM.
    const fn has_serial_flash(self) -> bool {
        matches!(self, Self::Rp2040 | Self::Rp2350)
    }
}
