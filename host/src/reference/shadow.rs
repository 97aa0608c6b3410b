//! Finds the pixels at which the ground lies in shadow.

use std::ops::Range;

use fixel::scene::Wireframe;
use glam::DVec3;

use super::raster::{self, Hit, Mesh, Triangle};
use crate::world::{Light, World};

/// A point lies in the ground plane within this share of its distance from the eye.
const ON_GROUND: f64 = 1e-5;

/// The casters, each with its copy that is flattened onto the ground. Empty if no shadow can show.
pub(super) fn flattened<'a>(world: &World, meshes: &'a [Mesh<'a>]) -> Vec<(&'a Mesh<'a>, Mesh<'a>)> {
    let sun = world.lights.iter().find_map(|light| match light {
        Light::Directional { direction, .. } => Some(*direction),
        _ => None,
    });
    let is_above = world.camera.toward_eye(DVec3::Y * world.ground).y > 0.0;
    let Some(travel) = sun.filter(|travel| travel.y < 0.0 && is_above) else { return Vec::new() };
    let flatten = |point: &DVec3| point + travel * (world.ground - point.y) / travel.y;
    let casters =
        meshes.iter().filter(|mesh| mesh.surface.shadow && mesh.surface.wireframe == Wireframe::None);
    casters.map(|mesh| (mesh, mesh.moved_to(world, mesh.positions.iter().map(flatten).collect()))).collect()
}

/// For each pixel of `rows`, whether the ground there is in shadow, seen or not. Empty if nothing casts.
pub(super) fn mask(world: &World, casters: &[(&Mesh, Mesh)], rows: Range<usize>) -> Vec<bool> {
    let mut mask = vec![false; if casters.is_empty() { 0 } else { rows.len() * world.width }];
    for (caster, flat) in casters {
        let triangles: Vec<Triangle> = flat.all_triangles(world).collect();
        raster::each_hit(world, triangles.iter(), rows.clone(), |at, hit| {
            // Only what is above the ground casts.
            mask[at] |= height(world, caster, &hit) > ON_GROUND;
        });
    }
    mask
}

pub(super) fn is_on_ground(world: &World, hit: &Hit) -> bool {
    height(world, hit.triangle.mesh, hit).abs() <= ON_GROUND
}

/// How far above the ground `mesh` is at the place of `hit`, as a share of the distance from the eye.
fn height(world: &World, mesh: &Mesh, hit: &Hit) -> f64 {
    let heights = DVec3::from(hit.triangle.corners.map(|corner| mesh.positions[corner].y - world.ground));
    heights.dot(hit.weights) / hit.depth.max(world.camera.orthographic.unwrap_or(0.0))
}
