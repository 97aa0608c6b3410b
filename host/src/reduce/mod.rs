//! Makes models and textures small enough for a chip.

mod collapse;
mod palette;
mod quadric;
mod shrink;
mod simplify;

pub use palette::palettize;
pub use shrink::shrink;
pub use simplify::simplify;
