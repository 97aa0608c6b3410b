//! A 3D renderer for microcontrollers: fixed point, `no_std`, no heap.
//!
//! Describe a [`Scene`](scene::Scene), or read one from a baked [`Pack`](pack::Pack), and let a
//! [`Renderer`] draw it band by band into buffers that you lend. The same scene gives the same bytes
//! on every CPU and at every band height.
#![cfg_attr(not(any(test, feature = "simd")), no_std)]

#[cfg(target_endian = "big")]
compile_error!("packs are read in place, so Fixel needs a little-endian CPU");

pub mod asset;
#[cfg(feature = "embedded-graphics")]
pub mod display;
pub mod error;
pub mod math;
pub mod pack;
pub mod parse;
mod pipeline;
pub mod pixel;
mod precision;
pub mod scene;
pub mod shader;

pub use error::Error;
pub use pipeline::{
    Band, Changes, Counts, Extent, Frame, Memory, Plan, Rect, Renderer, Scratch, Styles, Workspace,
};
pub use precision::{Fast, Fine, Precision};
