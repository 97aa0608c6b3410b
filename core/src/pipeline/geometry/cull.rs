//! Finds, once per frame, which meshlets can show and where.

use super::view::{Clipping, Pose, View};
use crate::Precision;
use crate::asset::Meshlet;
use crate::math::hint::keep_rolled;
use crate::math::wide::{leading_zeros, mul_short, mul_wide};
use crate::math::{Ints, dot, each, magnitude};
use crate::pipeline::Rect;
use crate::precision::{Divisor, Unit};

/// Where an object or a meshlet can show in this frame. A band that it misses skips it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub(crate) area: Rect,
    /// Whether it can show front faces, and back faces.
    pub(crate) sides: [bool; 2],
    /// Whether it needs no clipping.
    pub(crate) unclipped: bool,
    /// How far away a translucent layer is; see `veil`.
    pub(crate) layer: i32,
}

impl Extent {
    /// Nowhere.
    pub const EMPTY: Self = Self { area: Rect::EMPTY, sides: [false; 2], unclipped: false, layer: 0 };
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
        let mut clipping = Clipping::new::<P>(view, pose);
        if let Some(flat) = clipping.flat {
            // Everything lands as if it were at one distance. Near and far are left to the vertices.
            (clipping.transform.rows[2], clipping.transform.offset[2]) = ([0; 3], flat.span);
            (clipping.near, clipping.far) = (1, 1 << 30);
        }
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
        let sides = meshlet.half_sides();
        let reach = |row: &Ints, stretch: i32| {
            let along_sides = dot(each!(|axis| (magnitude(row[axis]) >> 5) as i32 + 1), sides);
            // The extra steps cover the rounding of the sides.
            (mul_wide(meshlet.radius::<P>() + 32, along_sides.min(stretch)) >> P::MATRIX_BITS) as i32 + 2
        };
        let (depth_row, depth_stretch) = (&transform.rows[2], self.stretch[2]);
        let depth = reach(depth_row, depth_stretch);
        let (front, back) = (center[2] - depth, center[2] + depth);
        if back < *near {
            return Err(Hidden::Behind);
        }
        if front > *far {
            return Err(Hidden::OffScreen);
        }
        let mut unclipped = front >= *near && back <= *far;
        let divisors = each!(|i in 0, 1| Divisor::<P>::new([center[2], front][i].max(*near)));
        let mut limits = [[0; 2]; 2];
        for axis in 0..2 {
            keep_rolled();
            // The centre's place in the guard band, and how far the box reaches from the plane
            // through that place and the eye.
            let guarded = center[axis].min(center[2]).max(-center[2]);
            let place =
                if center[2] >= *near { divisors[0].ratio(guarded) } else { center[axis].signum() << 28 };
            let tilted = each!(|i| transform.rows[axis][i] - 2 * mul_short(depth_row[i], place >> 13));
            let slack = depth_stretch >> 12;
            let spread = reach(
                &tilted,
                self.stretch[axis] + 2 * mul_short(depth_stretch, (magnitude(place) >> 13) as i32) + slack,
            ) + (depth >> 12);
            let outside = center[axis].abs() - center[2];
            if outside > spread && place != 0 {
                return Err(Hidden::OffScreen);
            }
            let half = if front >= *near && outside <= 0 && spread <= 2 * front {
                divisors[1].ratio(spread)
            } else {
                1 << 30
            };
            let half = half + (half >> 13) + (1 << 14);
            unclipped &= magnitude(place) as i32 + half < 1 << 28;
            each!(|end in 0, 1| {
                let outwards = 2 * end as i32 - 1;
                let from_center = (place + outwards * half) >> (28 - self.view.guard_bits);
                let pixel = ((self.view.center[axis] + from_center + self.slack * outwards) >> P::SUBPIXEL_BITS) + 1;
                limits[axis][end] = pixel.max(0).min(self.size[axis].into()) as u16;

            });
        }
        let [[left, right], [top, bottom]] = limits;
        let area = Rect { left, top, right, bottom };
        if area.is_empty() {
            return Err(Hidden::OffScreen);
        }
        self.nearest = self.nearest.min(front.max(*near));
        Ok(Extent { area, sides: [front_shows, back_shows && self.two_sided], unclipped, layer: 0 })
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
