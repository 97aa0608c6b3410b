//! Imports, bakes and previews scenes for the [`fixel`] renderer.
//!
//! A build script needs only [`build::Bake`], and no default features. A test can take the steps one
//! by one:
//!
//! ```
//! use fixel_host::bake::{BakeOptions, bake};
//! use fixel_host::compare::Difference;
//! use fixel_host::import::Importer;
//! use fixel_host::reference;
//! use fixel_host::render::{Player, RenderOptions};
//! use fixel_host::world::{LoadOptions, World};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("ball.json");
//! std::fs::write(&path, r#"{"object": [{"shape": "sphere", "color": [1, 0.5, 0]}]}"#)?;
//! let world = World::load(&path, &mut Importer::default(), LoadOptions::default())?;
//! let baked = bake(&world, &BakeOptions::default())?;
//! let mut player = Player::new(&baked, RenderOptions::default())?;
//!
//! let difference = Difference::between(player.draw(0, 1)?, &reference::render(&world, 0, 1, None))?;
//! assert!(difference.psnr() > 40.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bake;
pub mod build;
pub mod c_source;
pub mod chip;
pub mod compare;
pub mod constants;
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

pub use error::{Error, Result, one_line};
