//! From a scene to bands of pixels.
//!
//! Read it in this order:
//!
//! 1. `renderer`, `plan` and `survey`: once per frame, check the scene and find where each meshlet lands.
//! 2. `geometry`: for each band, project a meshlet's vertices, drop hidden triangles and clip.
//! 3. `raster`: walk a triangle's edges and test depth.
//! 4. `shade`: light the vertices and colour the pixels.
//! 5. `veil`, `outline`, `antialias` and `band`: finish the band and hand it over.
//!
//! `compose` runs steps 2 to 5 for one band, and `draw` steps 2 to 4 for one object. `needs` and `program`
//! pick the code for step 4.
//! `frame` is the caller's loop over bands, and `changes` finds the part of the picture that needs
//! one. `lines` takes the place of steps 3 and 4 for a wireframe.
#![expect(
    clippy::needless_range_loop,
    reason = "one index runs through several arrays, in loops that must vectorise"
)]

mod antialias;
mod band;
mod changes;
mod compose;
mod draw;
mod fog;
mod frame;
mod geometry;
pub(crate) mod hooks;
mod label;
mod lines;
mod memory;
mod needs;
mod outline;
mod plan;
mod program;
mod raster;
mod rect;
mod renderer;
mod shade;
mod survey;
mod target;
mod veil;

pub use band::Band;
pub use changes::Changes;
pub use draw::Workspace;
pub use frame::Frame;
pub use geometry::cull::Extent;
pub use memory::{Memory, Scratch};
pub use plan::{Counts, Plan};
pub use rect::Rect;
pub use renderer::Renderer;

use crate::Styles;
