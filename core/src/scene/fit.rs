//! Moves a camera so that something fills its picture.

use super::Camera;
use crate::math::wide::{mul_wide, quotient};
use crate::math::{Angle, Bounds, Fx, Vec3};

impl Camera {
    /// Moves to the nearest place from which it looks at the centre of `bounds` and shows all of them, in a
    /// picture of this width and height. It keeps its rotation. An orthographic camera gets a new height too.
    /// Empty bounds change nothing.
    ///
    /// ```
    /// use fixel::math::{Bounds, Vec3, fx};
    /// use fixel::scene::Camera;
    ///
    /// let mut camera = Camera::DEFAULT;
    /// camera.fit(Bounds::around(Vec3::Y, Vec3::ONE), [320, 240]); // or `scene.bounds()`
    /// assert!(camera.position.distance(Vec3::of(0.0, 1.0, 3.414)) < fx(0.001));
    /// ```
    pub fn fit(&mut self, bounds: Bounds, size: [u16; 2]) {
        if bounds.is_empty() {
            return;
        }
        let (center, to_view) = (bounds.center(), self.rotation.inverse());
        let (sin, cos) = self.half_fov();
        let (mut distance, mut half_height) = (0, 1);
        for corner in bounds.corners() {
            let [x, y, z] = (to_view * (corner - center)).to_bits();
            // The half height of a picture that just shows this corner.
            let needed = y.saturating_abs().max(rescale(x.saturating_abs(), size[1].into(), size[0].into()));
            let ahead = if self.orthographic.is_some() { 1 } else { rescale(needed, cos, sin) };
            distance = distance.max(z.saturating_add(ahead.max(self.near.to_bits())));
            half_height = half_height.max(needed);
        }
        self.orthographic = self.orthographic.map(|_| Fx::from_bits(half_height.saturating_mul(2)));
        self.position = center + self.rotation * Vec3::from_bits([0, 0, distance]);
    }

    /// The distance at which a sphere of `radius` just fits a perspective picture of this width and height.
    /// With [`Bounds::radius`] and [`Camera::orbit`], a thing stays in view from every side.
    pub fn fitting_distance(&self, radius: Fx, [width, height]: [u16; 2]) -> Fx {
        let (sin, cos) = self.half_fov();
        let across = rescale(sin, width.min(height).into(), height.into());
        let slant = Vec3::from_bits([across, cos, 0]).length().to_bits();
        Fx::from_bits(rescale(radius.to_bits(), slant, across))
    }

    /// The sine and cosine of half of `fov`, with 30 fraction bits.
    pub(crate) fn half_fov(&self) -> (i32, i32) {
        Angle::from_bits(self.fov.to_bits() / 2).sin_cos_bits()
    }
}

/// `value · times / over`, saturating.
fn rescale(value: i32, times: i32, over: i32) -> i32 {
    quotient(mul_wide(value, times), over)
}
