//! The camera.

use crate::math::scaled::Vector;
use crate::math::{Angle, Fx, Rotation, Vec3};

/// Where a picture is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Camera {
    /// The eye.
    pub position: Vec3,
    /// Its x axis is screen right and its y axis screen up. The camera looks along -z.
    pub rotation: Rotation,
    /// From the picture's bottom edge to its top: 0.01° to 179.99°.
    pub fov: Angle,
    /// Makes the view parallel and this many units high, in place of `fov`.
    pub orthographic: Option<Fx>,
    /// Nothing nearer is drawn. With 0, nothing ahead of the eye is cut away, and depth is fitted to each frame.
    pub near: Fx,
    /// Nothing further is drawn. Above `near`. With `Fx::MAX`, nothing is too far.
    pub far: Fx,
}

impl Camera {
    /// At the origin, looking along -z, with a 45° view and no near or far plane.
    pub const DEFAULT: Self = Self {
        position: Vec3::ZERO,
        rotation: Rotation::IDENTITY,
        fov: Angle::degrees(45.0),
        orthographic: None,
        near: Fx::ZERO,
        far: Fx::MAX,
    };

    /// The default camera, moved to `position` and turned to `target`, with y up.
    pub fn looking_at(position: Vec3, target: Vec3) -> Self {
        let mut camera = Self { position, ..Self::DEFAULT };
        camera.look_at(target, Vec3::Y);
        camera
    }

    /// Turns to `target`, with the top of the picture as near to `up` as it can be.
    pub fn look_at(&mut self, target: Vec3, up: Vec3) {
        let forward = Vector::from(&target).plus(&Vector::from(&self.position).negated());
        self.rotation = Rotation::looking_along(&forward, up);
    }

    /// Moves to `distance` from `target` and looks at it: from +z, swung by `yaw` about y and
    /// raised by `pitch`.
    pub fn orbit(&mut self, target: Vec3, distance: Fx, yaw: Angle, pitch: Angle) {
        self.rotation = Rotation::about_y(yaw) * Rotation::about_x(-pitch);
        self.position = target + self.rotation * Vec3::new(Fx::ZERO, Fx::ZERO, distance);
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self::DEFAULT
    }
}
