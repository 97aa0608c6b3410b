//! Colours and pixel formats.

mod color;
pub(crate) mod dither;
pub(crate) mod exposure;
mod format;
pub(crate) mod packing;
pub(crate) mod tone;

pub use color::Color;
pub(crate) use color::{HALF, SPREAD, fold, from_565, mix, spread, to_565};
pub use format::Format;
