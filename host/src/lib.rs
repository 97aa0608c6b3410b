//! Imports, bakes and previews scenes for the [`fixel`] renderer.

mod error;
pub mod model;

pub use error::{Error, Result};
