//! A 3D renderer for microcontrollers: fixed point, `no_std`, no heap.
//!
//! Describe a [`Scene`](scene::Scene), or read one from a baked [`Pack`](pack::Pack), and let a
//! [`Renderer`] draw it band by band into buffers that you lend. The same scene gives the same bytes
//! on every CPU and at every band height.
//!
//! | To | Start at |
//! | --- | --- |
//! | draw a model that a build script baked | [`include_pack!`] |
//! | draw a mesh that is written in code | [`Renderer`], [`asset::MeshBuilder`] |
//! | move things | [`scene::Object`], [`math::Rotation`], [`scene::Camera`] |
//! | draw live data, or a file too big for RAM | [`live`] |
//! | play clips, and move a model's parts | [`animation`] |
//! | ask what is under a pixel, or where the ground is | [`Renderer::pick`], [`scene::Scene::raycast`] |
//! | add and remove models | [`scene::Scene::spawn`] |
//! | send only what changed | [`Changes`] |
//! | write a shader | [`shader`] |
//! | read OBJ and PNM files on the device | [`parse::load`] |
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `embedded-graphics` | drawing to any `DrawTarget`, and each band as one |
//! | `micromath` | conversions of its vectors and quaternions |
//! | `multicore` | `BandQueue`, which shares a frame's bands among cores |
//! | `defmt` | `defmt::Format` for errors, counts and rectangles |
//! | `json` | scene files, without a heap |
//! | `schema`, `simd` | for hosts only: the JSON Schema, and wider vectors chosen at run time |
#![cfg_attr(not(any(test, feature = "simd")), no_std)]

#[cfg(target_endian = "big")]
compile_error!("packs are read in place, so Fixel needs a little-endian CPU");

pub mod animation;
pub mod asset;
#[cfg(feature = "embedded-graphics")]
pub mod display;
pub mod error;
pub mod live;
pub mod math;
pub mod pack;
pub mod parse;
mod pipeline;
pub mod pixel;
mod precision;
pub mod scene;
pub mod shader;
mod styles;

pub use error::Error;
#[doc(hidden)]
pub use pipeline::frame::prebuilt;
#[cfg(feature = "multicore")]
pub use pipeline::frame::queue::{BandQueue, Share};
pub use pipeline::{
    Band, Changes, Counts, Extent, Frame, Memory, Plan, Rect, Renderer, Scratch, SpriteSlot, Workspace,
};
pub use precision::{Fast, Fine, Precision, Wide};
pub use styles::Styles;
