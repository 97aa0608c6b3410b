//! Finds, once per frame, which meshlets can show and where.

use super::view::{Clipping, Pose, Transform, View};
use crate::Precision;
use crate::asset::Meshlet;
use crate::math::wide::{leading_zeros, mul_short, mul_wide};
use crate::math::{Ints, dot, each};
use crate::pipeline::Rect;
use crate::precision::{Divisor, Unit};

/// Where an object or a meshlet can show in this frame. A band that it misses skips it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub(crate) area: Rect,
    /// Whether it can show front faces, and back faces.
    pub(crate) sides: [bool; 2],
    /// Whether it lies wholly within the picture and between near and far.
    pub(crate) whole: bool,
}

impl Extent {
    /// Nowhere.
    pub const EMPTY: Self = Self { area: Rect::EMPTY, sides: [false; 2], whole: false };
}

/// Why a meshlet cannot show.
pub(crate) enum Hidden {
    Behind,
    OffScreen,
    BackFacing,
}

/// Tests the meshlets of one object.
pub(crate) struct Culler<'a> {
    view: &'a View,
    size: [u16; 2],
    clipping: Clipping,
    /// The most that a step on the grid moves each clip coordinate.
    stretch: Ints,
    /// For cone tests: to the model's axes, from the eye.
    in_model: Option<Transform>,
    two_sided: bool,
    /// The least w of a meshlet that can show.
    nearest: i32,
}

impl<'a> Culler<'a> {
    #[inline(always)]
    pub fn new<P: Precision>(view: &'a View, size: [u16; 2], pose: &Pose, two_sided: bool) -> Self {
        let clipping = Clipping::new::<P>(view, pose);
        let stretch = clipping.transform.rows.each_ref().map(|row| Unit::shared::<P>(row).length_above(*row));
        let in_model = pose.seen_in_model().map(|map| Transform::new::<P>(&map, pose.reach_bits, i32::MIN));
        Self { view, size, clipping, stretch, in_model, two_sided, nearest: i32::MAX }
    }

    #[inline(always)]
    pub fn extent<P: Precision>(&mut self, meshlet: &Meshlet) -> Result<Extent, Hidden> {
        let Clipping { transform, near, far, .. } = &self.clipping;
        let center = transform.point::<P>(&meshlet.center);
        let radius = each(|i| stretched::<P>(meshlet, self.stretch[i]));
        let (front, back) = (center[2] - radius[2], center[2] + radius[2]);
        if back < *near {
            return Err(Hidden::Behind);
        }
        if front > *far {
            return Err(Hidden::OffScreen);
        }
        let mut whole = front >= *near && back <= *far;
        let distances = [front.max(*near), back].map(|w| (w, Divisor::<P>::new(w)));
        let mut limits = [[0; 2]; 2];
        for (axis, limits) in limits.iter_mut().enumerate() {
            for (limit, outwards) in limits.iter_mut().zip([-1, 1]) {
                // A side that is off centre looks furthest out when it is nearest.
                let side = center[axis] + outwards * radius[axis];
                let (w, divisor) = distances[usize::from((side ^ outwards) < 0)];
                let from_center = divisor.ratio(side.max(-w).min(w)) >> (29 - self.view.guard_bits);
                let pixel = ((self.view.center[axis] + from_center) >> P::SUBPIXEL_BITS) + outwards + 1;
                *limit = pixel.max(0).min(self.size[axis].into()) as u16;
                whole &= pixel == i32::from(*limit);
            }
        }
        let [[left, right], [top, bottom]] = limits;
        let area = Rect { left, top, right, bottom };
        if area.is_empty() {
            return Err(Hidden::OffScreen);
        }
        let [front_shows, back_shows] = self.sides::<P>(meshlet);
        if !front_shows && !self.two_sided {
            return Err(Hidden::BackFacing);
        }
        self.nearest = self.nearest.min(distances[0].0);
        Ok(Extent { area, sides: [front_shows, back_shows && self.two_sided], whole })
    }

    /// Whether the eye can see the front of any face, and the back of any.
    #[inline(always)]
    fn sides<P: Precision>(&self, meshlet: &Meshlet) -> [bool; 2] {
        let Some(transform) = self.in_model.as_ref().filter(|_| meshlet.cone_sine < 128) else {
            return [true; 2];
        };
        let from_eye = transform.point::<P>(&meshlet.center);
        let unit = Unit::shared::<P>(&from_eye);
        // With 15 fraction bits. The extra 128th covers rounding.
        let along = dot(unit.direction, each(|i| meshlet.cone_axis[i].into())) >> 6;
        let spare = along.abs() - ((i32::from(meshlet.cone_sine) + 1) << 8);
        let radius = stretched::<P>(meshlet, transform.rows[0][0]);
        let one_sided = mul_short(unit.length_above(from_eye), spare.clamp(0, 1 << 15)) * 2 > radius;
        [!one_sided || along < 0, !one_sided || along > 0]
    }

    /// The largest `n` such that everything that can show has a w above 2^n, with 1/128 to spare.
    pub fn nearest_exponent(&self) -> Option<i32> {
        let twice = (self.nearest != i32::MAX).then(|| 2 * self.nearest as u32)?;
        Some(30 - leading_zeros(twice - (twice >> 7) - 1) as i32 + self.clipping.transform.exponent)
    }
}

/// The meshlet's radius after a transform, rounded up.
#[inline(always)]
fn stretched<P: Precision>(meshlet: &Meshlet, stretch: i32) -> i32 {
    (mul_wide(meshlet.radius as i32, stretch) >> P::MATRIX_BITS) as i32 + 2
}
