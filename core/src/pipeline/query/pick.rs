//! From a pixel back into the world.

use super::cast::cast;
use super::{Hit, Ray};
use crate::math::scaled::{Matrix, Vector};
use crate::math::wide::{mul_wide, quotient, saturate, shared_dot};
use crate::math::{Fx, Vec3};
use crate::scene::{Camera, Object, Scene};
use crate::{Plan, Precision, Renderer};

impl<P: Precision> Renderer<P> {
    /// What shows in a pixel, given as the panel's column and row. No frame is drawn or planned.
    pub fn pick<'a, Lights>(
        &self,
        scene: &Scene<impl AsRef<[Object<'a>]>, Lights>,
        pixel: [i32; 2],
    ) -> Option<Hit> {
        scene.raycast(self.ray_through(&scene.camera, pixel))
    }

    /// The ray from `camera` through the centre of a pixel. It runs from the near plane to the far one.
    pub fn ray_through(&self, camera: &Camera, pixel: [i32; 2]) -> Ray {
        ray_through(camera, self.size(), self.quarter_turns, pixel)
    }
}

impl<P: Precision> Plan<'_, P> {
    /// As [`Renderer::pick`], for this frame's scene.
    pub fn pick(&self, pixel: [i32; 2]) -> Option<Hit> {
        cast(self.objects, &self.renderer.ray_through(self.camera, pixel), &|_| false)
    }
}

#[inline(never)]
fn ray_through(camera: &Camera, size: [u16; 2], quarter_turns: u8, pixel: [i32; 2]) -> Ray {
    // In half pixels from the centre, to the right and downwards on the panel.
    let [x, y] = [0, 1].map(|axis| 2 * pixel[axis].clamp(-1 << 20, 1 << 20) + 1 - i32::from(size[axis]));
    let (right, up) = [(x, -y), (y, x), (-x, y), (-y, -x)][usize::from(quarter_turns % 4)];
    let rows = i32::from(size[usize::from(quarter_turns.is_multiple_of(2))]).max(1);
    let to_view = camera.rotation.inverse_matrix();
    let to_world = if to_view.keeps_angles() { to_view.transposed() } else { inverse_direction(&to_view) };
    let (sin, cos) = camera.half_fov();
    let (origin, sight) = if let Some(height) = camera.orthographic {
        let across = |halves: i32| quotient(mul_wide(height.to_bits(), halves), 2 * rows);
        (
            camera.position + camera.rotation * Vec3::from_bits([across(right), across(up), 0]),
            Vector::from(&-Vec3::Z),
        )
    } else {
        (camera.position, Vector::new([right, up, -rows], 0).times(&Vector::new([sin, sin, cos], 0)))
    };
    let ray = Ray::along(origin, &to_world.apply(&sight));
    // The planes lie at depths along the camera's axis, which the ray crosses at a slant.
    let slant = saturate(-(shared_dot(&camera.rotation.to_axis_bits()[2], &ray.direction) >> 30));
    let [near, far] = [camera.near, camera.far].map(|depth| {
        let is_unset = depth == Fx::ZERO || depth == Fx::MAX;
        if is_unset { depth } else { Fx::from_bits(quotient(i64::from(depth.to_bits()) << 30, slant)) }
    });
    // A pixel's width over its distance: 2 tan(fov / 2) / rows, times the slant.
    let spread = ((sin >> 15) * (slant.min(1 << 30) >> 15).max(0)) / (rows * (cos >> 17)).max(1);
    let spread = Fx::from_bits(if camera.orthographic.is_some() { 0 } else { spread });
    let origin = if near == Fx::ZERO { origin } else { ray.at(near) };
    Ray { origin, length: far.saturating_sub(near), spread, ..ray }
}

/// The inverse of `matrix`, times some number above zero.
fn inverse_direction(matrix: &Matrix) -> Matrix {
    let adjugate = matrix.cofactors().transposed();
    if matrix.mirrors() { adjugate.scaled(&Vector::new([-1; 3], 0)) } else { adjugate }
}
