//! Your own data: meshes that change between frames, and triangles that are never in RAM together.
//!
//! | To draw | Use |
//! | --- | --- |
//! | a grid of values, as a surface | [`HeightField`], with a [`ColorRamp`] |
//! | a scan | [`PointCloud`] |
//! | any mesh whose vertices move | [`LiveMesh`] |
//! | triangles, lines or points from an iterator or a file | [`Stream`] |
//!
//! Each gives a [`Mesh`](crate::asset::Mesh) that a lasting scene keeps. They need [`Styles::LIVE`](crate::Styles::LIVE).
//! `docs/live.md` is the manual.

pub use crate::asset::live::{
    Attributes, ColorRamp, ColorScale, HeightField, LiveMesh, LiveVertex, PointCloud,
};
pub use crate::pipeline::{Stream, StreamStorage};
