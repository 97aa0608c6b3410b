//! Models that move: clips, skins, morph targets and named parts.
//!
//! An [`Actor`] says how one object's model is posed. Once a frame, [`Scene::posed`] moves its vertices into words
//! that the caller lends. The result is an ordinary scene, so culling, bands, shadows and picking need no more.
//!
//! ```
//! use fixel::math::{Angle, Rotation, fx};
//! # fixel::include_pack!(mod pet = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/stored/v2/pup.fxl"));
//!
//! fn main() -> Result<(), fixel::Error> {
//!     let (scene, mut memory, mut poses) = (pet::scene()?, pet::Memory::new(), [0; pet::POSE_WORDS]);
//!     // A build script generates these, as `pet::object::PUP` and so on.
//!     let (run, head) = (const { pet::clip("Run") }, const { pet::part("Head") });
//!     let mut pup = pet::PACK.actor(const { pet::object("pup") })?;
//!     pup.cross_fade(run, fx(0.3))?;
//!     pup.part(head)?.rotation = Rotation::about_y(Angle::degrees(30.0));
//!     for _ in 0..3 {
//!         pup.advance(fx(1.0 / 30.0));
//!         let posed = scene.posed([&pup], &mut poses)?;
//!         let frame = pet::RENDERER.frame(&posed, &mut memory.scratch)?;
//!         assert!(frame.plan().counts().drawn > 0);
//!     }
//!     Ok(())
//! }
//! ```
//!
//! [`Scene::posed`]: crate::scene::Scene::posed

mod actor;
mod pack;
mod pose;
mod skeleton;
mod skin;
#[doc(hidden)]
pub mod stored;
mod tracks;
mod transform;

pub use actor::{Actor, Clip, Part, PartPose};
pub use pose::pose;
