//! Makes models and textures small enough for a chip.

mod collapse;
mod motion;
mod palette;
mod shrink;
mod simplify;
mod swatch;
mod vertices;

pub(crate) use collapse::{Goal, Role, Weights, collapse};
pub(crate) use palette::exact_palette;
pub use palette::palettize;
pub use shrink::shrink;
pub use simplify::simplify;
pub(crate) use simplify::simplify_parts;
pub(crate) use swatch::{Swatches, split_swatches};
