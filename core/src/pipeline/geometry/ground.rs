//! The ground plane: flattening a mesh onto it along the sun's rays, and its depth on the screen.

use super::pose::Pose;
use super::transform::Transform;
use super::view::View;
use crate::Precision;
use crate::math::scaled::{Affine, Matrix, Vector};
use crate::math::{Fx, Vec3, each};

/// A level plane below the eye, under a light that shines down on it.
pub(crate) struct Ground {
    /// Its y, from the camera.
    level: Vector,
    /// Slides a point along the light until its y is 0.
    flatten: Matrix,
}

/// The depth of the ground at each pixel of the picture, in a vertex's units. The sum wraps, and is right wherever
/// the ground can show.
#[derive(Clone, Copy)]
pub(crate) struct GroundDepth {
    pub origin: i32,
    pub dx: i32,
    pub dy: i32,
}

impl Ground {
    /// `None` if the eye or the light cannot reach its upper side. `travel` is the light's direction.
    #[inline(never)]
    pub fn new(view: &View, y: Fx, travel: &Vec3) -> Option<Self> {
        let own = Vector::new([0, y.to_bits(), 0], -16);
        let from = |origin: &Vector| own.plus(&Vector::new([0, origin.entries[1], 0], origin.exponent));
        let [x, y, z] = Vector::from(travel).entries;
        if y >= 0 || from(&view.origin).entries[1] >= 0 {
            return None;
        }
        let flatten = Matrix::new(&[[-y, x, 0], [0; 3], [0, z, -y]], 0).scaled(&Vector::reciprocal(-y, 0));
        Some(Self { level: from(&view.camera_origin), flatten })
    }

    /// Makes `pose` that of the mesh's shadow.
    #[inline(never)]
    pub fn flatten(&self, pose: &mut Pose) {
        pose.map.linear = self.flatten.times(&pose.map.linear);
        pose.from_camera =
            self.flatten.apply(&pose.from_camera.plus(&self.level.negated())).plus(&self.level);
    }

    /// A transform whose y is above 0 for the points of a mesh that cast a shadow.
    ///
    /// It leaves out the lowest 1/8,192 of the mesh's reach. Otherwise a floor that was rounded up would shade itself.
    #[inline(never)]
    pub fn heights<P: Precision>(&self, pose: &Pose) -> Transform {
        let Matrix { rows, exponent } = pose.map.linear;
        let linear = Matrix::new(&[[0; 3], rows[1], [0; 3]], exponent);
        let clearance = Vector::new([0, -1, 0], (linear.exponent + 30 + pose.reach_bits - 13).max(-16));
        let offset = Vector::new([0, pose.from_camera.entries[1], 0], pose.from_camera.exponent);
        let offset = offset.plus(&self.level.negated()).plus(&clearance);
        Transform::new::<P>(&Affine { linear, offset }, pose.reach_bits, i32::MIN)
    }

    /// `None` if the ground is seen so nearly edge-on that one pixel spans all depths.
    #[inline(never)]
    pub fn depth<P: Precision>(&self, view: &View, nearest_exponent: i32) -> Option<GroundDepth> {
        // In clip space the ground is `normal · point = distance`.
        let axes = view.lens.transposed();
        let normal = Vector::new(axes.rows[2], 0).cross(&Vector::new(axes.rows[0], 0));
        let distance = normal.dot(&view.lens.apply(&self.level));
        // Depth as a function of x and y over the guard band's edge, and of 1.
        let (plane, constant) = if let Some(parallel) = &view.orthographic {
            let scale = Vector::reciprocal(normal.entries[2], normal.exponent - 17 - parallel.step_bits);
            let plane = Vector::new([normal.entries[0], normal.entries[1], 0], normal.exponent);
            let constant = parallel.depth_at(Fx::ZERO) - distance.times(&scale).whole(0, 0)?;
            (plane.times(&scale).times(&parallel.guard.into()), constant)
        } else {
            let scale = Vector::reciprocal(distance.entries[0], distance.exponent - 30 - nearest_exponent);
            let plane = normal.times(&scale);
            (plane, plane.whole(2, 0)?)
        };
        let pixels = (view.guard_bits - P::SUBPIXEL_BITS) as i32;
        let steps = [plane.whole(0, pixels)?, plane.whole(1, pixels)?];
        if steps.iter().any(|step| step.unsigned_abs() >> 30 != 0) {
            return None;
        }
        let to_center = each!(|axis in 0, 1| steps[axis] * i64::from(view.center[axis]));
        let origin = constant - ((to_center[0] + to_center[1]) >> P::SUBPIXEL_BITS);
        Some(GroundDepth { origin: origin as i32, dx: steps[0] as i32, dy: steps[1] as i32 })
    }
}
