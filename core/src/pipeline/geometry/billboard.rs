//! Projects a rectangle that faces the camera.

use super::orthographic::Orthographic;
use super::view::View;
use crate::Precision;
use crate::math::scaled::Vector;
use crate::math::{Angle, Fx, each};
use crate::pipeline::raster::depth_bias;
use crate::scene::Camera;

/// The fraction bits of a [`Billboard`]'s pixels.
pub(crate) const BITS: u32 = 8;

/// A rectangle on the screen, with one depth.
pub(crate) struct Billboard {
    /// For x and for y: where it starts and its length, from the centre of the picture's first pixel. Each is
    /// within ±2^29.
    pub spans: [[i32; 2]; 2],
    /// Along the line of sight.
    pub distance: Fx,
    /// As an interpolated depth, with its bias.
    pub depth: i32,
}

/// What all of a frame's billboards share.
pub(crate) struct Projector<'a> {
    view: &'a View,
    camera: &'a Camera,
    nearest_exponent: i32,
    /// Half a unit of the world along the screen's x and y in clip space, and the distance for a w of 1.
    scales: Vector,
    to_distance: Vector,
}

impl<'a> Projector<'a> {
    #[inline(never)]
    pub fn new(view: &'a View, camera: &'a Camera, nearest_exponent: i32) -> Self {
        let fov = if view.orthographic.is_some() { Orthographic::FOV } else { camera.fov };
        let sin = Angle::from_bits(fov.to_bits() / 2).sin_cos_bits().0;
        let [across, down] = [0, 1].map(|axis| Vector::new(view.lens.rows[axis], view.lens.exponent - 1));
        let scales = Vector::pair(&across.length(), &down.length());
        Self { view, camera, nearest_exponent, scales, to_distance: Vector::reciprocal(sin, -30) }
    }

    /// `center` is seen from the camera, and `size` has the lengths along the screen's x and y. `None` if it is not
    /// between the near and far planes.
    #[inline(never)]
    pub fn project<P: Precision>(&self, center: &Vector, size: &Vector) -> Option<Billboard> {
        let (view, clip) = (self.view, self.view.lens.apply(center));
        let distance = Fx::from_bits(
            Vector::new([clip.entries[2]; 3], clip.exponent).times(&self.to_distance).saturated(0, -16),
        );
        if clip.entries[2] <= 0 || !(self.camera.near..=self.camera.far).contains(&distance) {
            return None;
        }
        let (inverse, depth) = if let Some(parallel) = &view.orthographic {
            let guard = Vector::from(parallel.guard);
            (
                Vector::reciprocal(guard.entries[0], guard.exponent),
                parallel.depth_at(distance).clamp(0, 1 << 30) as i32,
            )
        } else {
            let inverse = Vector::reciprocal(clip.entries[2], clip.exponent);
            (inverse, inverse.saturated(0, -30 - self.nearest_exponent))
        };
        let unit = -((view.guard_bits - P::SUBPIXEL_BITS + BITS) as i32);
        let (middle, half) = (clip.times(&inverse), size.times(&self.scales).times(&inverse));
        // One that is a million pixels wide shrinks about the picture's centre, until it fits.
        let unit = unit.max(middle.exponent.max(half.exponent) + 3);
        let (middle, half) = (middle.in_units(unit), half.in_units(unit));
        let spans = each!(|axis in 0, 1| {
            let center = view.center[axis] << (BITS - P::SUBPIXEL_BITS);
            [center + middle[axis] - half[axis].abs(), 2 * half[axis].abs()]
        });
        let bias = depth_bias::<P>();
        Some(Billboard { spans, distance, depth: depth.min((1 << 30) - 1 - bias) + bias })
    }
}
