//! Finds the sides of a shape's faces that can be seen from outside it.

use glam::{DVec3, Vec3};

use super::views::{View, doubled_area};
use crate::bake::optimize::spiral_direction;
use crate::model::{Aabb, Part};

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
    let side = ((bounds.size().length() / detail) as usize)
        .min(32 + 3 * part.triangles.len().isqrt())
        .clamp(32, 192);
    let mut seen = vec![[false; 2]; part.triangles.len()];
    for toward_eye in directions() {
        let picture = View::new(bounds, toward_eye, side).draw(part, two_sided);
        for (face, is_back) in picture.pixels.iter().filter_map(|pixel| pixel.1) {
            seen[face as usize][usize::from(is_back)] = true;
        }
        // A thin face can fall between the pixels. It stays if it is about at the surface near a corner.
        for (triangle, [front, _]) in part.triangles.iter().zip(&mut seen).filter(|(_, [front, _])| !front) {
            let corners @ [a, b, c] = triangle.map(|at| picture.points[at as usize]);
            let is_on_top = |corner: &Vec3| {
                let point = corner.lerp((a + b + c) / 3.0, 0.6);
                point.z + 0.25 >= picture.z_at(point)
            };
            *front = (0.0..4.0).contains(&doubled_area(corners)) && corners.iter().any(is_on_top);
        }
    }
    seen
}
