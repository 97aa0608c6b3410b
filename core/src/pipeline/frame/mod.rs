//! A frame, from the scene to its bands.
//!
//! Once per frame, the `renderer` makes a `plan`, and `cull` fills it in. For each band, `compose` then runs the
//! passes. Each pass draws an `object` with the code that `choice` picks for its `styles`.

mod background;
mod band;
mod bands;
mod changes;
mod choice;
mod compose;
mod cull;
mod label;
mod level;
mod live;
mod memory;
mod object;
mod one_buffer;
mod order;
mod plan;
mod points;
pub mod prebuilt;
#[cfg(feature = "multicore")]
pub(crate) mod queue;
mod renderer;
pub(crate) mod shaders;
mod shadow;
mod sprites;
mod styles;
mod transparency;
mod wireframe;

pub use band::Band;
pub use bands::Frame;
pub use changes::Changes;
pub use memory::{Memory, Scratch, Workspace};
pub use plan::{Counts, Plan};
pub use renderer::Renderer;
pub use sprites::SpriteSlot;
