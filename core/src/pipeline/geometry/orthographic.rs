//! The orthographic camera.
//!
//! x and y are divided by a constant, the *span*, in place of w, and nearness falls evenly from the near
//! plane to the far one. The eye is moved far back, so that cone culling and highlights, which look from
//! it, need not know.

use super::view::{Clipping, Transform, View};
use crate::math::scaled::{Affine, Length, Vector};
use crate::math::wide::leading_zeros;
use crate::math::{Angle, Fx};
use crate::precision::Divisor;
use crate::scene::Camera;
use crate::{Fine, Precision};

/// The eye stands 2^this times the view's height behind the camera.
const SETBACK_BITS: i32 = 12;
/// Nearness at the near plane.
const NEAREST: i32 = (1 << 30) - (1 << 23);

/// What an orthographic [`View`] has besides.
#[derive(Clone, Copy)]
pub(crate) struct Orthographic {
    /// [`fit`], which only a program with this camera links.
    pub fit: fn(&Self, &Affine, i32, &mut Clipping),
    /// In clip space: from the eye's origin back to the camera's, and the span.
    setback: Vector,
    span: Length,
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
#[inline(never)]
pub(crate) fn flatten<P: Precision>(view: &mut View, camera: &Camera, size: [u16; 2], quarter_turns: u8) {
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
        fit: fit::<P>,
        setback: view.lens.apply(&ahead).negated(),
        span,
        near: camera.near,
        step_bits,
        pixel: share_of_height(rows),
        jump: share_of_height(Orthographic::JUMP_PARTS),
    });
}

/// Readies a clipping for culling. With this camera, everything then lands as if it were at one distance. Near and far
/// are left to the vertices.
pub(crate) fn level(clipping: &mut Clipping) {
    if let Some(flat) = clipping.flat {
        (clipping.transform.rows[2], clipping.transform.offset[2]) = ([0; 3], flat.span);
        (clipping.near, clipping.far) = (1, 1 << 30);
    }
}

/// Makes a clipping that of the camera itself. `map` leads from a grid of `reach_bits` to the eye's clip space.
fn fit<P: Precision>(orthographic: &Orthographic, map: &Affine, reach_bits: i32, clipping: &mut Clipping) {
    let map = Affine { offset: map.offset.plus(&orthographic.setback), ..*map };
    clipping.transform = Transform::new::<P>(&map, reach_bits, orthographic.span.exponent + 2);
    // A unit of w is two of distance, which has 16 fraction bits.
    let by = clipping.transform.exponent + 17 + orthographic.step_bits;
    clipping.flat = Some(Flat {
        span: orthographic.span.in_units(clipping.transform.exponent),
        up: by.clamp(0, 31) as u8,
        down: (-by).clamp(0, 31) as u8,
    });
}
