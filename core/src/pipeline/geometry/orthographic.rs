//! The orthographic camera.
//!
//! x and y are divided by a constant, the *span*, in place of w, and nearness falls evenly from the near
//! plane to the far one. The eye is moved far back, so that cone culling and highlights, which look from
//! it, need not know.

use super::view::View;
use crate::Fine;
use crate::math::scaled::{Length, Vector};
use crate::math::wide::leading_zeros;
use crate::math::{Angle, Fx};
use crate::precision::Divisor;
use crate::scene::Camera;

/// The eye stands 2^this times the view's height behind the camera.
const SETBACK_BITS: i32 = 12;
/// Nearness at the near plane.
const NEAREST: i32 = (1 << 30) - (1 << 23);

/// [`flatten`], where it is linked.
pub(crate) type Flatten = fn(&mut View, &Camera, [u16; 2], u8);

/// What an orthographic [`View`] has besides.
#[derive(Clone, Copy)]
pub(crate) struct Orthographic {
    /// [`flat`], which only a program with this camera links.
    pub flat: fn(&Self, i32) -> Flat,
    /// In clip space: from the eye's origin back to the camera's, and the span.
    pub setback: Vector,
    pub span: Length,
    near: Fx,
    /// A raw step of distance changes nearness by 2^this.
    step_bits: i32,
    /// The change of nearness over a distance as long as a pixel is wide, and over 2% of the view's height.
    pub pixel: i32,
    pub jump: i32,
}

impl Orthographic {
    /// An outline's least jump is one in this many of the view's height or, under perspective, of the distance.
    pub const JUMP_PARTS: u16 = 50;

    /// With this lens, w is half the distance.
    pub const FOV: Angle = Angle::degrees(60.0);

    /// The nearness at any distance ahead of the camera.
    pub fn nearness_at(&self, distance: Fx) -> i64 {
        let ahead = i64::from(distance.to_bits()) - i64::from(self.near.to_bits());
        i64::from(NEAREST) - (ahead << (self.step_bits + 2) >> 2)
    }
}

/// A [`Clipping`]'s constants, if the camera is orthographic.
#[derive(Clone, Copy)]
pub(crate) struct Flat {
    pub span: i32,
    /// From w to nearness.
    up: u8,
    down: u8,
}

impl Flat {
    /// For a w that lies `ahead` of the near plane. It is even, which tells it from a nearness that
    /// needs perspective correction.
    #[inline(always)]
    pub fn nearness(&self, ahead: i32) -> i32 {
        let fall = (ahead as u32).wrapping_shl(self.up.into()).wrapping_shr(self.down.into());
        (NEAREST - fall.min(NEAREST as u32 - 2) as i32) & !1
    }
}

/// Makes an orthographic camera's view parallel. The other arguments are those of [`View::new`].
pub(crate) fn flatten(view: &mut View, camera: &Camera, size: [u16; 2], quarter_turns: u8) {
    let rows = size[usize::from(quarter_turns.is_multiple_of(2))];
    let height = camera.orthographic.map_or(0, Fx::to_bits);
    // The w at which the picture is `height` high.
    let cos = Angle::from_bits(Orthographic::FOV.to_bits() / 2).sin_cos_bits().1;
    let span = Length::product(height, cos, -47);

    // Along the line of sight, which skewed axes make differ from the forward one.
    let [right, down] = [0, 1].map(|axis| Vector::new(view.lens.rows[axis], 0));
    let sight = Vector::new(right.cross(&down).direction().unwrap_or_default(), -30);
    let mut ahead = sight.times(&Vector::new([height; 3], SETBACK_BITS - 16));
    if view.lens.apply(&ahead).entries[2] < 0 {
        ahead = ahead.negated();
    }
    view.origin = view.origin.plus(&ahead);

    let range = camera.far.to_bits().abs_diff(camera.near.to_bits());
    let step_bits = leading_zeros(range + (range >> 6)) as i32 - 2;
    let share_of_height = |parts: u16| {
        let share = Divisor::<Fine>::new(parts.max(1).into()).ratio(1);
        Length::product(height, share, step_bits - 28).in_units(0).min(1 << 28)
    };
    view.orthographic = Some(Orthographic {
        flat,
        setback: view.lens.apply(&ahead).negated(),
        span,
        near: camera.near,
        step_bits,
        pixel: share_of_height(rows),
        jump: share_of_height(Orthographic::JUMP_PARTS),
    });
}

/// For a clip space whose unit is 2^`exponent`.
fn flat(orthographic: &Orthographic, exponent: i32) -> Flat {
    // A unit of w is two of distance, which has 16 fraction bits.
    let by = exponent + 17 + orthographic.step_bits;
    Flat {
        span: orthographic.span.in_units(exponent),
        up: by.clamp(0, 31) as u8,
        down: (-by).clamp(0, 31) as u8,
    }
}
