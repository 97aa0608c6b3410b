//! Simplifies a shape to an error, with the `optimesh` crate.

use glam::{DVec3, Vec2, Vec3};
use optimesh::simplifier::{
    AttributesMut, SIMPLIFY_ERROR_ABSOLUTE, SIMPLIFY_PERMISSIVE, SIMPLIFY_PRUNE, SIMPLIFY_VERTEX_LOCK,
    SIMPLIFY_VERTEX_PROTECT, SimplifyTarget, VertexDataMut, simplify_with_update,
};

use super::gather::Shape;
use super::tree::Aabb;
use crate::model::Part;
use crate::topology::first_at_each_position;

/// A normal, a colour and texture coordinates.
const ATTRIBUTES: usize = 8;
/// What an error in each of those costs, next to one in position.
const WEIGHTS: [f32; 3] = [0.1, 1.0, 2.0];

/// The shape with as few triangles as an `error` in its own units allows. Its locked vertices stay.
pub(super) fn simplify(Shape { part, locks, .. }: &Shape, is_textured: bool, error: f64) -> Part {
    let bounds = Aabb::of(part);
    let (center, size) = (bounds.center(), bounds.size().max_element().max(1e-100));
    let local = |position: &DVec3| ((*position - center) / size).as_vec3().to_array();
    let before = Vec::from_iter(part.positions.iter().map(local));
    let mut positions = before.clone();
    let color = |at: usize| part.colors.get(at).copied().unwrap_or(Vec3::ONE);
    let uv = |at: usize| part.uvs.get(at).copied().filter(|_| is_textured).unwrap_or(Vec2::ZERO);
    let mut attributes = Vec::from_iter((0..positions.len()).map(|at| {
        let (normal, color, uv) = (part.normals[at], color(at), uv(at));
        [normal.x, normal.y, normal.z, color.x, color.y, color.z, uv.x, uv.y]
    }));
    let weights: [f32; ATTRIBUTES] = std::array::from_fn(|at| WEIGHTS[at / 3]);

    // A seam in the texture must stay a seam. The flag goes on each vertex at its place.
    let places = first_at_each_position(&part.positions);
    let mut flags = vec![0; places.len()];
    for (at, &place) in places.iter().enumerate() {
        let is_seam = uv(at) != uv(place as usize);
        flags[place as usize] |=
            u8::from(locks[at]) * SIMPLIFY_VERTEX_LOCK | u8::from(is_seam) * SIMPLIFY_VERTEX_PROTECT;
    }
    let flags = Vec::from_iter(places.iter().map(|&place| flags[place as usize]));

    let (mut indices, count) = (part.triangles.as_flattened().to_vec(), positions.len());
    let (kept, _) = simplify_with_update(
        &mut indices,
        &mut VertexDataMut { positions: positions.as_flattened_mut(), count, stride: 12 },
        &mut AttributesMut {
            data: attributes.as_flattened_mut(),
            stride: 4 * ATTRIBUTES,
            weights: &weights,
            count: ATTRIBUTES,
        },
        Some(&flags),
        &SimplifyTarget {
            target_index_count: 0,
            target_error: (error / size) as f32,
            options: SIMPLIFY_ERROR_ABSOLUTE | SIMPLIFY_PERMISSIVE | SIMPLIFY_PRUNE,
        },
    );

    let mut moved = part.clone();
    for (at, [nx, ny, nz, red, green, blue, u, v]) in attributes.into_iter().enumerate() {
        if positions[at] != before[at] && flags[at] & SIMPLIFY_VERTEX_LOCK == 0 {
            let position = center + Vec3::from(positions[at]).as_dvec3() * size;
            moved.positions[at] = position.clamp(bounds.low, bounds.high);
        }
        moved.normals[at] = Vec3::new(nx, ny, nz).normalize_or(part.normals[at]);
        if let Some(color) = moved.colors.get_mut(at) {
            *color = Vec3::new(red, green, blue).clamp(Vec3::ZERO, Vec3::ONE);
        }
        if let Some(uv) = moved.uvs.get_mut(at).filter(|_| is_textured) {
            *uv = Vec2::new(u, v);
        }
    }
    moved.with_only(indices[..kept].as_chunks().0)
}
