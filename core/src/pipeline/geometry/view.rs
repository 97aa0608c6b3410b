//! The camera's transform.
//!
//! In clip space x points right, y down and w ahead, and the guard band is |x| <= w, |y| <= w: a
//! square of at least ±512 pixels that holds the picture. Only triangles that leave it are clipped.

use super::orthographic::Orthographic;
use crate::Precision;
use crate::error::Value;
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::scaled::{Affine, Length, Matrix, Vector};
use crate::math::wide::{leading_zeros, mul_wide};
use crate::math::{Angle, Fx, Vec3, each};
use crate::precision::{direction_of, length_above};
use crate::scene::Camera;

/// What the camera does to every object.
#[derive(Clone, Copy)]
pub(crate) struct View {
    /// From the world's axes to clip space.
    pub lens: Matrix,
    /// The world's origin, seen from the eye.
    pub origin: Vector,
    /// The same from the camera. They differ only in an orthographic view, whose eye lies far behind it.
    pub camera_origin: Vector,
    /// w at the near and far planes.
    pub range: [Length; 2],
    /// The picture's centre, in sub-pixels from the centre of its first pixel.
    pub center: [i32; 2],
    /// The guard band reaches 2^this sub-pixels from the centre.
    pub guard_bits: u32,
    /// Whether it flips handedness.
    pub mirrors: bool,
    /// Whether the scene has several objects, which may share edges.
    pub has_neighbors: bool,
    pub orthographic: Option<Orthographic>,
}

impl View {
    /// Whether the camera's values are in range. `height` is an orthographic one's.
    #[inline(always)]
    pub fn check(camera: &Camera, height: Option<Fx>) -> Result<(), Value> {
        const FOV: [u32; 2] = [Angle::degrees(0.01).to_bits(), Angle::degrees(179.99).to_bits()];
        if height.is_none() && !(FOV[0]..=FOV[1]).contains(&camera.fov.to_bits()) {
            Err(Value::FieldOfView)
        } else if camera.near.to_bits() < 0 || camera.far.to_bits() <= camera.near.to_bits() {
            Err(Value::ClipRange)
        } else if height.is_some_and(|height| height.to_bits() <= 0) {
            Err(Value::ViewHeight)
        } else {
            Ok(())
        }
    }

    /// It makes sense only for a camera that passes [`View::check`]. `size` is the panel's, and the picture
    /// is turned clockwise on it by `quarter_turns`. An orthographic camera's view needs `orthographic::apply` afterwards.
    #[inline(always)]
    pub fn new<P: Precision>(camera: &Camera, size: [u16; 2], quarter_turns: u8) -> Self {
        let fov = if camera.orthographic.is_some() { Orthographic::FOV } else { camera.fov };
        let longest = u32::from(size[0].max(size[1])).max(1024);
        let guard = if P::FINE { 31 - leading_zeros(longest - 1) } else { 9 };
        // w is the distance times sin(fov / 2), which spares dividing x and y by it.
        let (sin, cos) = Angle::from_bits(fov.to_bits() / 2).sin_cos_bits();
        let height = i32::from(size[usize::from(quarter_turns.is_multiple_of(2))]);
        let focal = (mul_wide(cos, height << (29 - guard)) >> 30) as i32;
        let focal = if quarter_turns & 2 == 0 { focal } else { focal.wrapping_neg() };
        let (upright, sideways) = if quarter_turns & 1 == 0 { (focal, 0) } else { (0, focal) };
        let lens =
            Matrix::new(&[[upright, sideways, 0], [sideways, upright.wrapping_neg(), 0], [0, 0, -sin]], -30);
        let to_view = camera.rotation.inverse_matrix();
        let origin = Vector::from(&camera.position).negated();
        let w_at = |distance: Fx| Length::product(distance.to_bits(), sin, -46);
        Self {
            lens: lens.times(&to_view),
            origin,
            camera_origin: origin,
            range: [
                w_at(camera.near),
                if camera.far == Fx::MAX { Length::ENDLESS } else { w_at(camera.far) },
            ],
            center: each!(|axis in 0, 1| (i32::from(size[axis]) - 1) << (P::SUBPIXEL_BITS - 1)),
            guard_bits: guard + P::SUBPIXEL_BITS,
            mirrors: to_view.mirrors(),
            has_neighbors: false,
            orthographic: None,
        }
    }

    /// Has no lens, and only measures poses from `eye`. Queries use it.
    pub fn from_point(eye: Vec3) -> Self {
        let origin = Vector::from(&eye).negated();
        Self {
            lens: Affine::IDENTITY.linear,
            origin,
            camera_origin: origin,
            range: [Length::ENDLESS; 2],
            center: [0; 2],
            guard_bits: 0,
            mirrors: false,
            has_neighbors: false,
            orthographic: None,
        }
    }

    /// Readies it for objects that may share edges. With a lens of few bits, its products with an object's scale and
    /// position are exact, so both objects put a shared vertex in the very same place. Rounding the lens moves the
    /// picture by under 1/32 of a pixel, or 1/1,024 in `Fine`.
    pub fn allow_neighbors<P: Precision>(&mut self, camera: &Camera, size: [u16; 2]) {
        // About the logarithm of the focal length in pixels.
        let focal_bits =
            (logarithm(size[0].min(size[1]).into()) - logarithm((camera.fov.to_bits() >> 1) as i32)) / OCTAVE
                + 28;
        let bits = if camera.orthographic.is_some() { 22 } else { focal_bits.max(9) as u32 + 6 };
        (self.lens, self.has_neighbors) =
            (self.lens.rounded((bits + if P::FINE { 6 } else { 0 }).min(29)), true);
    }
}

/// How much depth changes over a distance as long as a pixel is wide.
#[derive(Clone, Copy)]
pub(crate) struct PixelDepth {
    /// Under perspective, the change as a share of the depth, for `P::mul_fraction`: at most a quarter.
    share: u32,
    /// With an orthographic camera, the change at any depth.
    fixed: i32,
}

impl PixelDepth {
    pub fn of<P: Precision>(view: &View) -> Self {
        Self::with_bits(view, P::FRACTION_BITS, view.guard_bits - P::SUBPIXEL_BITS)
    }

    /// The guard band reaches 2^`guard` pixels.
    #[inline(never)]
    fn with_bits(view: &View, fraction_bits: u32, guard: u32) -> Self {
        if let Some(orthographic) = &view.orthographic {
            return Self { share: 0, fixed: orthographic.pixel };
        }
        let [across, _, ahead] = view.lens.rows.each_ref().map(|row| {
            let half = each!(|i| row[i] >> 1);
            length_above(&half, &direction_of(&half)).max(1)
        });
        // The guard band's edge is where x equals w.
        let share = ((ahead as u64) << (fraction_bits - guard)) / across as u64;
        Self { share: share.min(1 << (fraction_bits - 2)) as u32, fixed: 0 }
    }

    /// For depth as the depth buffer holds it.
    pub fn stored<P: Precision>(self) -> Self {
        Self { fixed: if P::FINE { self.fixed } else { (self.fixed + (1 << 13)) >> 14 }, ..self }
    }

    #[inline(always)]
    pub fn at<P: Precision>(self, depth: i32) -> i32 {
        P::mul_fraction(depth, self.share) + self.fixed
    }
}
