//! What to draw: camera, lights, materials and objects.

mod style;

pub use style::{Cull, Filter, Shading, ToneMap, Wrap};
