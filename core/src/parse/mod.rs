//! Readers for OBJ, STL, PNM and scene JSON that need no heap.

mod error;
pub mod load;
pub mod mtl;
mod number;
pub mod obj;
pub mod pnm;
#[cfg(feature = "json")]
pub mod scene;
pub mod stl;
mod text;

pub use error::{Error, ErrorKind};
pub use number::{Decimal, Number};
