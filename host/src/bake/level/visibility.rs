//! Finds the sides of a shape's faces that can be seen from outside it.

use glam::{DVec3, Vec3};

use super::tree::Aabb;
use crate::bake::optimize::{rasterize, spiral_direction};
use crate::model::Part;

const VIEWS: usize = 40;
/// Things that stand on the ground show their undersides only to an eye that is about level with them.
const LOW_VIEWS: usize = 16;

fn directions() -> impl Iterator<Item = DVec3> {
    let low = |view: usize| {
        let (sin, cos) = (std::f64::consts::TAU * (view as f64 + 0.3) / LOW_VIEWS as f64).sin_cos();
        DVec3::new(cos, [-0.04, -0.15][view % 2], sin).normalize()
    };
    (0..VIEWS).map(|view| spiral_direction(view, VIEWS)).chain((0..LOW_VIEWS).map(low))
}

/// For each face, whether its front and its back show. Backs are drawn only if it is `two_sided`. `detail` is the
/// size of what matters.
pub(super) fn sides(part: &Part, two_sided: bool, detail: f64) -> Vec<[bool; 2]> {
    let bounds = Aabb::of(part);
    let diameter = bounds.size().length().max(1e-100);
    let side = ((diameter / detail) as usize).min(32 + 3 * part.triangles.len().isqrt()).clamp(32, 192);
    let scale = (side as f64 - 2.0) / diameter;
    let (mut seen, mut nearest) = (vec![[false; 2]; part.triangles.len()], Vec::new());
    for toward_eye in directions() {
        let (right, up) = toward_eye.any_orthonormal_pair();
        let project = |point: &DVec3| {
            let point = (*point - bounds.center()) * scale;
            DVec3::new(point.dot(right), point.dot(up), point.dot(toward_eye)).as_vec3() + side as f32 / 2.0
        };
        let points = Vec::from_iter(part.positions.iter().map(project));
        let faces = part.triangles.iter().enumerate().map(|(face, triangle)| {
            let corners @ [a, b, c] = triangle.map(|at| points[at as usize]);
            (face, corners, (b - a).cross(c - a).z < 0.0)
        });
        nearest.clear();
        nearest.resize(side * side, (f32::NEG_INFINITY, usize::MAX));
        for (face, corners, is_back) in faces.clone().filter(|&(.., is_back)| two_sided || !is_back) {
            // Where a back and a front coincide, the front wins.
            let bias = if is_back { -0.02 } else { 0.0 };
            rasterize(corners, side, |pixel, depth| {
                if depth + bias > nearest[pixel].0 {
                    nearest[pixel] = (depth + bias, 2 * face + usize::from(is_back));
                }
            });
        }
        for &(_, shown) in nearest.iter().filter(|pixel| pixel.1 != usize::MAX) {
            seen[shown / 2][shown % 2] = true;
        }
        // A small face can fall between the pixels. It stays if its middle or a corner is about at the surface.
        for (face, corners @ [a, b, c], _) in faces.filter(|&(.., is_back)| !is_back) {
            let (middle, is_small) = ((a + b + c) / 3.0, (b - a).cross(c - a).z < 4.0);
            let is_on_top =
                |point: Vec3| point.z + 0.25 >= nearest[point.y as usize * side + point.x as usize].0;
            seen[face][0] |= is_small && corners.iter().any(|corner| is_on_top(corner.lerp(middle, 0.6)));
        }
    }
    seen
}
