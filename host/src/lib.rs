//! Imports, bakes and previews scenes for the [`fixel`] renderer.

pub mod bake;
pub mod build;
pub mod compare;
mod error;
pub mod import;
pub mod model;
#[cfg(feature = "cli")]
pub mod output;
pub mod reduce;
pub mod reference;
pub mod render;
mod topology;
pub mod world;

pub use error::{Error, Result};
