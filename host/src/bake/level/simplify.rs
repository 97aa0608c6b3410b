//! Simplifies a shape to ever larger errors.

use foldhash::HashSet;
use glam::DVec3;

use super::gather::Shape;
use crate::model::{Aabb, Part};
use crate::reduce::{Goal, Role, Weights, collapse};

/// The first error that is tried, as a share of the shape's size.
const LEAST_ERROR: f64 = 1.0 / 1024.0;
/// Starting from the shape itself each time is best, but too slow above this many triangles.
const MOST_REPEATED: usize = 8192;
const COLOR_WEIGHT: f32 = 1.0;
const UV_WEIGHT: f32 = 2.0;

/// Errors in the shape's own units, each `step` times the one before, and the shape with as few triangles as each
/// allows. Its locked vertices stay.
pub(super) fn series(
    shape: &Shape,
    is_textured: bool,
    normal_weight: f32,
    step: f64,
) -> impl Iterator<Item = (f64, Part)> {
    let (bounds, mut source) = (Aabb::of(&shape.part), shape.part.clone());
    let (size, key) = (bounds.size().max_element(), |position: &DVec3| position.to_array().map(f64::to_bits));
    let locked = shape.part.positions.iter().zip(&shape.locks).filter(|(_, is_locked)| **is_locked);
    let locked = HashSet::from_iter(locked.map(|(position, _)| key(position)));
    let errors = std::iter::successors(Some(size * LEAST_ERROR), move |error| Some(error * step));
    errors.take_while(move |&error| error > 0.0 && error < 2.0 * size).map_while(move |error| {
        let uv_weight = if is_textured { UV_WEIGHT } else { 0.0 };
        let role =
            |position| Role { is_locked: locked.contains(&key(position)), uv_weight, ..Role::default() };
        let (roles, weights) = (
            Vec::from_iter(source.positions.iter().map(role)),
            Weights { normal: normal_weight, color: COLOR_WEIGHT },
        );
        let mut part = (!source.triangles.is_empty()).then(|| source.clone())?;
        collapse(&mut part, &roles, weights, Goal::Error(error));
        let part = part.with_only(&part.triangles);
        if source.triangles.len() > MOST_REPEATED || part.triangles.is_empty() {
            source = part.clone();
        }
        Some((error, part))
    })
}
