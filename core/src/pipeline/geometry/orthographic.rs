//! The orthographic camera.
//!
//! x and y are divided by a constant in place of w, and depth falls evenly from the near plane to the far one.
//! The eye is moved far back, so that cone culling and highlights see almost parallel rays with no code of their own.

use super::pose::Pose;
use super::transform::{ClipTransform, Transform};
use super::view::View;
use crate::math::scaled::{Length, Matrix, Vector};
use crate::math::wide::leading_zeros;
use crate::math::{Angle, Fx};
use crate::precision::Divisor;
use crate::scene::Camera;
use crate::{Fine, Precision};

/// The eye stands 2^this times the view's height behind the camera.
const SETBACK_BITS: i32 = 12;
/// Depth at the near plane.
const NEAREST: i32 = (1 << 30) - (1 << 23);

/// The extra constants of an orthographic [`View`].
#[derive(Clone, Copy)]
pub(crate) struct Orthographic {
    /// [`transform`], which only a program with this camera links.
    pub transform: fn(&Self, &Matrix, &Pose) -> (Transform, LinearDepth),
    /// The guard band's edge, in clip space.
    pub guard: Length,
    near: Fx,
    /// A raw step of distance changes depth by 2^this.
    pub step_bits: i32,
    /// The change of depth over a distance as long as a pixel is wide, and over 2% of the view's height.
    pub pixel: i32,
    pub jump: i32,
    /// Whether vertices get half of their depth.
    pub is_halved: bool,
}

impl Orthographic {
    /// The outline's depth threshold is the view's height divided by this or, under perspective, the distance.
    pub const JUMP_PARTS: u16 = 50;

    /// The field of view that stands in for the camera's. With it, w is half the distance.
    pub const FOV: Angle = Angle::degrees(60.0);

    /// The depth at any distance ahead of the camera.
    pub fn depth_at(&self, distance: Fx) -> i64 {
        let ahead = i64::from(distance.to_bits()) - i64::from(self.near.to_bits());
        i64::from(NEAREST) - (ahead << (self.step_bits + 2) >> 2)
    }
}

/// A [`ClipTransform`]'s constants, if the camera is orthographic.
#[derive(Clone, Copy)]
pub(crate) struct LinearDepth {
    /// What x and y are divided by.
    pub guard: i32,
    /// Shifts that scale w to depth.
    up: u8,
    down: u8,
    is_halved: bool,
}

impl LinearDepth {
    /// For a w that lies `ahead` of the near plane. It is even, which tells it from a depth that
    /// needs perspective correction.
    #[inline(always)]
    pub fn depth(&self, ahead: i32) -> i32 {
        let fall = (ahead as u32).wrapping_shl(self.up.into()).wrapping_shr(self.down.into());
        ((NEAREST - fall.min(NEAREST as u32 - 2) as i32) >> u32::from(self.is_halved)) & !1
    }
}

/// Makes an orthographic camera's view parallel. Depth is spread evenly up to `far`. The other arguments are those of [`View::new`].
#[inline(never)]
pub(crate) fn apply<P: Precision>(
    view: &mut View,
    camera: &Camera,
    far: Fx,
    size: [u16; 2],
    quarter_turns: u8,
) {
    let rows = size[usize::from(quarter_turns.is_multiple_of(2))];
    let height = camera.orthographic.map_or(0, Fx::to_bits);
    // The w at which the picture is `height` high.
    let cos = Angle::from_bits(Orthographic::FOV.to_bits() / 2).sin_cos_bits().1;
    let guard = Length::product(height, cos, -47);

    // Along the line of sight, which skewed axes make differ from the forward one.
    let [right, down] = [0, 1].map(|axis| Vector::new(view.lens.rows[axis], 0));
    let sight = Vector::new(right.cross(&down).direction().unwrap_or_default(), -30);
    let mut ahead = sight.times(&Vector::new([height; 3], SETBACK_BITS - 16));
    if view.lens.apply(&ahead).entries[2] < 0 {
        ahead = ahead.negated();
    }
    view.origin = view.camera_origin.plus(&ahead);

    let range = far.to_bits().abs_diff(camera.near.to_bits());
    let step_bits = leading_zeros(range + (range >> 6)) as i32 - 2;
    let share_of_height = |parts: u16| {
        let share = Divisor::<Fine>::new(parts.max(1).into()).ratio(1);
        Length::product(height, share, step_bits - 28).in_units(0).min(1 << 28)
    };
    view.orthographic = Some(Orthographic {
        transform: transform::<P>,
        guard,
        near: camera.near,
        step_bits,
        pixel: share_of_height(rows),
        jump: share_of_height(Orthographic::JUMP_PARTS),
        is_halved: false,
    });
}

/// Lets the culler, which knows only perspective, test an orthographic view: w becomes a constant. Near and far are
/// left to the tests of each vertex.
pub(crate) fn fix_w(to_clip: &mut ClipTransform) {
    if let Some(linear) = to_clip.orthographic {
        (to_clip.transform.rows[2], to_clip.transform.offset[2]) = ([0; 3], linear.guard);
        (to_clip.near, to_clip.far) = (1, 1 << 30);
    }
}

/// From a mesh's grid to the clip space of the camera itself.
fn transform<P: Precision>(
    orthographic: &Orthographic,
    lens: &Matrix,
    pose: &Pose,
) -> (Transform, LinearDepth) {
    let (transform, _) = Transform::to_clip::<P>(lens, pose, orthographic.guard.exponent + 2);
    // A unit of w is two of distance, which has 16 fraction bits.
    let by = transform.exponent + 17 + orthographic.step_bits;
    let guard = orthographic.guard.in_units(transform.exponent);
    let (up, down) = (by.clamp(0, 31) as u8, (-by).clamp(0, 31) as u8);
    (transform, LinearDepth { guard, up, down, is_halved: orthographic.is_halved })
}
