//! From a scene to bands of pixels.
//!
//! The modules are listed in the order that a frame runs, and each uses only those above it.
//!
//! | Module | Job |
//! | --- | --- |
//! | `bulk`, `pairs` | filling, scanning and tinting runs of pixels |
//! | `target` | a band's colour and depth |
//! | `geometry` | view, culling, projection and clipping |
//! | `vertex` | where a meshlet's vertices come from |
//! | `raster` | which pixels a triangle covers, the depth test, and interpolation |
//! | `shade` | lighting, textures and blending |
//! | `sky` | backgrounds that depend on the line of sight |
//! | `post` | shadows, fog, outline, anti-aliasing and doubled pixels |
//! | `frame` | the plan, the choice of kernels, and the loops over bands, objects and meshlets |
//! | `query` | bounds, rays and picking, which draw nothing |
//!
//! To follow a frame, start at `frame/plan.rs`, then read `frame/compose.rs` and `frame/object.rs`.
#![expect(
    clippy::needless_range_loop,
    reason = "one index runs through several arrays, in loops that must vectorise"
)]

mod bulk;
pub(crate) mod frame;
mod geometry;
mod pairs;
mod post;
pub(crate) mod query;
mod raster;
mod rect;
mod shade;
mod sky;
mod target;
mod vertex;

pub use frame::{Band, Changes, Counts, Frame, Memory, Plan, Renderer, Scratch, SpriteSlot, Workspace};
pub use geometry::cull::Extent;
pub use rect::Rect;
pub use vertex::{Stream, StreamStorage};
