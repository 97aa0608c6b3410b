//! Imports, bakes and previews scenes for the [`fixel`] renderer.

mod error;
pub mod import;
pub mod model;
mod topology;

pub use error::{Error, Result};
