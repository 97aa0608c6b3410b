//! Colours and pixel formats.

mod color;
pub(crate) mod dither;
mod format;
pub(crate) mod packing;
pub(crate) mod radiance;
mod spread;
pub(crate) mod tone;

pub use color::Color;
pub(crate) use color::{from_565, mix, to_565};
pub use format::Format;
pub(crate) use spread::{SPREAD, Spread, spread};
