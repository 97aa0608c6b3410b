//! From the mouse and keys to a camera.

use std::time::Instant;

use fixel::math::{Angle, Rotation, Vec3, fx};
use fixel::scene::{Camera, Object};
use glam::{DVec2, DVec3};
use minifb::{Key, KeyRepeat, MouseButton, MouseMode, Window};

/// One turn takes six seconds at 60 frames a second.
pub const TURNTABLE_FRAMES: u32 = 360;
const DEGREES_PER_PIXEL: f64 = 0.4;
const ZOOM_PER_STEP: f64 = 1.1;

/// What the user has done to the scene's own view.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pose {
    /// Yaw and pitch, in degrees.
    orbit: DVec2,
    /// Steps of the wheel.
    zoom: f64,
    pub frame: u32,
    /// How long the clips have played.
    pub seconds: f64,
}

impl Pose {
    /// The scene's camera `home`, swung about the point of its line of sight that is nearest to `objects`.
    pub fn camera(&self, home: Camera, objects: &[Object]) -> Camera {
        let mut camera = home;
        if self.orbit != DVec2::ZERO {
            let to_view = |vector: Vec3| float(home.rotation.inverse() * vector);
            let roots = objects.iter().filter(|object| object.parent.is_none());
            let depths: Vec<f64> = roots.map(|object| -to_view(object.position - home.position).z).collect();
            let depth = depths.iter().sum::<f64>() / depths.len().max(1) as f64;
            let arm = Vec3::new(fx(0.0), fx(0.0), fx(depth.max(0.0)));
            // The scene's vertical is whichever of its axes is most nearly up on the screen.
            let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(to_view).into_iter().flat_map(|axis| [axis, -axis]);
            let up = axes.max_by(|a, b| a.y.total_cmp(&b.y)).unwrap_or(DVec3::Y);
            let yaw = Rotation::from_axis_angle(Vec3::of(up.x, up.y, up.z), Angle::degrees(self.orbit.x));
            camera.rotation = home.rotation * yaw * Rotation::about_x(Angle::degrees(-self.orbit.y));
            camera.position = home.position - home.rotation * arm + camera.rotation * arm;
        }
        if self.zoom != 0.0 {
            // With the lens, so that nothing moves through the near plane.
            let half = f64::from(home.fov.to_bits()) / 2_f64.powi(32) * std::f64::consts::PI;
            let fov = 2.0 * (half.tan() / ZOOM_PER_STEP.powf(self.zoom)).atan().to_degrees();
            camera.fov = Angle::degrees(fov.clamp(0.1, 170.0));
            let zoomed = |height: fixel::math::Fx| height.to_num::<f64>() / ZOOM_PER_STEP.powf(self.zoom);
            camera.orthographic = home.orthographic.map(|height| fixel::math::fx(zoomed(height).max(1e-4)));
        }
        camera
    }
}

fn float(vector: Vec3) -> DVec3 {
    DVec3::new(vector.x.to_num(), vector.y.to_num(), vector.z.to_num())
}

#[derive(Default)]
pub struct Controls {
    pose: Pose,
    /// Clips play at first, and a turntable waits.
    pub has_clips: bool,
    /// Whether Space has reversed that.
    toggled: bool,
    last_update: Option<Instant>,
    /// Where the pointer was, while its button is down.
    grip: Option<DVec2>,
}

impl Controls {
    pub fn update(&mut self, window: &Window) -> Pose {
        let pointer =
            window.get_mouse_pos(MouseMode::Pass).filter(|_| window.get_mouse_down(MouseButton::Left));
        let grip = pointer.map(|(x, y)| DVec2::new(x.into(), y.into()));
        if let Some((from, to)) = self.grip.zip(grip) {
            // The scene follows the pointer, so the camera goes the other way.
            self.pose.orbit += (to - from) * DVec2::new(-DEGREES_PER_PIXEL, DEGREES_PER_PIXEL);
            self.pose.orbit.y = self.pose.orbit.y.clamp(-90.0, 90.0);
        }
        self.grip = grip;
        // Systems disagree on the size of a step, so only its direction counts.
        if let Some((_, steps)) = window.get_scroll_wheel().filter(|&(_, steps)| steps != 0.0) {
            self.pose.zoom = (self.pose.zoom + f64::from(steps.signum())).clamp(-20.0, 20.0);
        }
        self.toggled ^= window.is_key_pressed(Key::Space, KeyRepeat::No);
        let now = Instant::now();
        let elapsed = now - self.last_update.replace(now).unwrap_or(now);
        match (self.has_clips, self.toggled) {
            (true, false) => self.pose.seconds += elapsed.as_secs_f64(),
            (false, true) => self.pose.frame = (self.pose.frame + 1) % TURNTABLE_FRAMES,
            _ => {}
        }
        if window.is_key_pressed(Key::R, KeyRepeat::No) {
            *self = Self { has_clips: self.has_clips, ..Self::default() };
        }
        self.pose
    }
}

#[cfg(test)]
mod tests {
    use fixel::asset::Mesh;
    use fixel::scene::Material;

    use super::*;

    #[test]
    fn orbits_about_the_object_and_the_scenes_vertical() {
        let object = Object { position: Vec3::X, ..Object::new(Mesh::EMPTY, Material::default()) };
        let mut home = Camera { position: Vec3::of(1.0, -5.0, 0.0), ..Camera::DEFAULT };
        home.look_at(Vec3::X, Vec3::Z);
        assert_eq!(Pose::default().camera(home, &[object]), home);
        for (orbit, position) in [([90.0, 0.0], [6.0, 0.0, 0.0]), ([0.0, 90.0], [1.0, 0.0, 5.0])] {
            let camera = Pose { orbit: orbit.into(), ..Pose::default() }.camera(home, &[object]);
            assert!(float(camera.position).abs_diff_eq(position.into(), 1e-3), "{camera:?}");
        }
    }
}
