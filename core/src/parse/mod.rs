//! Readers for OBJ, PNM and scene JSON that need no heap.

mod error;
pub mod mtl;
mod number;
pub mod obj;
pub mod pnm;
mod text;

pub use error::{Error, ErrorKind};
pub use number::{Decimal, Number};
