//! Properties of the fixed-point pipeline, through the public API. `docs/accuracy.md` states each
//! bound and its conditions.
//!
//! `FIXEL_CASES=n` runs n times as many cases, and `FIXEL_SEED=n` other ones. With `--nocapture`,
//! each bound prints its worst case.

mod alpha;
mod animation;
mod canvas;
mod compare;
mod defaults;
mod edits;
mod effects;
mod exact;
mod extreme_scene;
mod extremes;
mod geometry;
mod levels;
mod lighting;
mod live;
mod loading;
mod looks;
mod math;
mod queries;
mod random_rig;
mod random_scene;
mod random_triangle;
mod runner;
mod scenery;
mod shaders;
mod shapes;
mod texturing;
mod transparency;
mod watertight;
mod whole_scenes;
