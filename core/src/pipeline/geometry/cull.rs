//! Finds, once per frame, which meshlets can show and where.

use super::view::{Clipping, Pose, View};
use crate::Precision;
use crate::asset::Meshlet;
use crate::math::hint::keep_rolled;
use crate::math::wide::{leading_zeros, mul_wide};
use crate::math::{Ints, dot, each};
use crate::pipeline::Rect;
use crate::precision::{Divisor, Unit};

/// Where an object or a meshlet can show in this frame. A band that it misses skips it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub(crate) area: Rect,
    /// Whether it can show front faces, and back faces.
    pub(crate) sides: [bool; 2],
    /// Whether it needs no clipping, and whether it also lies wholly in the picture.
    pub(crate) unclipped: bool,
    pub(crate) in_picture: bool,
}

impl Extent {
    /// Nowhere.
    pub const EMPTY: Self =
        Self { area: Rect::EMPTY, sides: [false; 2], unclipped: false, in_picture: false };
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
    /// For cone tests: the grid's origin from the eye, and the shift that takes the grid to the same
    /// units. Both then lie within ±2^13.
    in_model: Option<(Ints, u32)>,
    two_sided: bool,
    /// The sub-pixels by which drawing may pass the bounds.
    pub slack: i32,
    /// The least w of a meshlet that can show.
    nearest: i32,
}

impl<'a> Culler<'a> {
    #[inline(always)]
    pub fn new<P: Precision>(view: &'a View, size: [u16; 2], pose: &Pose, two_sided: bool) -> Self {
        let clipping = Clipping::new::<P>(view, pose);
        let stretch = clipping.transform.rows.each_ref().map(|row| Unit::shared(row).length_above(*row));
        let in_model = pose.seen_in_model().map(|origin| {
            let shift = (origin.exponent + 30).max(pose.reach_bits).max(13) - 13;
            (origin.in_units(shift), shift.min(31) as u32)
        });
        Self { view, size, clipping, stretch, in_model, two_sided, slack: 4, nearest: i32::MAX }
    }

    #[inline(always)]
    pub fn extent<P: Precision>(&mut self, meshlet: &Meshlet) -> Result<Extent, Hidden> {
        let [front_shows, back_shows] = self.sides::<P>(meshlet);
        if !front_shows && !self.two_sided {
            return Err(Hidden::BackFacing);
        }
        let Clipping { transform, near, far, .. } = &self.clipping;
        let center = transform.point::<P>(&meshlet.center);
        let radius = each!(|i| stretched::<P>(meshlet, self.stretch[i]));
        let (front, back) = (center[2] - radius[2], center[2] + radius[2]);
        if back < *near {
            return Err(Hidden::Behind);
        }
        if front > *far {
            return Err(Hidden::OffScreen);
        }
        let (mut unclipped, mut in_picture) = (front >= *near && back <= *far, true);
        let distances = [front.max(*near), back];
        let divisors = each!(|i in 0, 1| Divisor::<P>::new(distances[i]));
        let mut limits = [[0; 2]; 2];
        for axis in 0..2 {
            each!(|end in 0, 1| {
                // A side that is off centre looks furthest out when it is nearest.
                let outwards = 2 * end as i32 - 1;
                let side = center[axis] + outwards * radius[axis];
                let (w, divisor) = if (side ^ outwards) < 0 { (distances[1], divisors[1]) } else { (distances[0], divisors[0]) };
                let guarded = side.max(-w).min(w);
                let from_center = divisor.ratio(guarded) >> (28 - self.view.guard_bits);
                let pixel = ((self.view.center[axis] + from_center + self.slack * outwards) >> P::SUBPIXEL_BITS) + 1;
                limits[axis][end] = pixel.max(0).min(self.size[axis].into()) as u16;
                unclipped &= guarded == side;
                in_picture &= pixel == i32::from(limits[axis][end]);
            });
            keep_rolled();
        }
        let [[left, right], [top, bottom]] = limits;
        let area = Rect { left, top, right, bottom };
        if area.is_empty() {
            return Err(Hidden::OffScreen);
        }
        self.nearest = self.nearest.min(distances[0]);
        Ok(Extent {
            area,
            sides: [front_shows, back_shows && self.two_sided],
            unclipped,
            in_picture: in_picture && unclipped,
        })
    }

    /// Whether the eye can see the front of any face, and the back of any.
    #[inline(always)]
    fn sides<P: Precision>(&self, meshlet: &Meshlet) -> [bool; 2] {
        let Some((origin, shift)) = self.in_model else { return [true; 2] };
        let from_eye = each!(|i| origin[i] + (meshlet.center[i] >> shift));
        let along = dot(from_eye, each!(|i| meshlet.cone_axis[i].into())) >> 7;
        // The extra steps cover rounding, and a pose that is not quite even.
        let spare = (along.abs() - (meshlet.radius::<P>() >> shift) - 16).max(0) as u32;
        let sine = u32::from(meshlet.cone_sine);
        let one_sided =
            sine < 128 && spare * spare > ((dot(from_eye, from_eye) as u32 >> 14) + 1) * sine * sine;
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
    (mul_wide(meshlet.radius::<P>(), stretch) >> P::MATRIX_BITS) as i32 + 2
}
