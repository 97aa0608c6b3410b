//! Finds, once per frame, which meshlets can show and where.

use super::bounds::ProjectedBox;
use super::pose::Pose;
use super::transform::ClipTransform;
use super::view::View;
use crate::Precision;
use crate::asset::Meshlet;
use crate::math::wide::{mul_fraction, mul_short};
use crate::math::{Ints, dot, each, magnitude};
use crate::pipeline::Rect;
use crate::precision::{Divisor, direction_of, length_above};

/// Where an object or a meshlet can show in this frame. A band that it misses skips it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub(crate) area: Rect,
    /// Whether it can show front faces, and back faces.
    pub(crate) sides: [bool; 2],
    /// Whether it needs no clipping.
    pub(crate) unclipped: bool,
    /// An object's is [`Visibility::Drawn`] unless it is hidden, and then its meshlets' extents are stale.
    pub(crate) visibility: Visibility,
    /// How far away a translucent layer is; see `frame::order`.
    pub(crate) layer: i32,
}

impl Extent {
    /// Nowhere.
    pub const EMPTY: Self = Self {
        area: Rect::EMPTY,
        sides: [false; 2],
        unclipped: false,
        visibility: Visibility::Behind,
        layer: 0,
    };

    /// The pixels that it may cover. Empty if it is culled.
    pub const fn area(&self) -> Rect {
        self.area
    }
}

/// The result of culling a meshlet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Visibility {
    #[default]
    Behind,
    OffScreen,
    BackFacing,
    Drawn,
}

/// Tests the meshlets of one object.
pub(crate) struct Culler<'a> {
    view: &'a View,
    size: [u16; 2],
    to_clip: &'a ClipTransform,
    /// The most that a step on the grid moves each clip coordinate.
    stretch: Ints,
    /// For cone tests: the grid's origin from the eye, and the shift that takes the grid to the same
    /// units. Both then lie within ±2^13.
    in_model: Option<(Ints, u32)>,
    two_sided: bool,
    /// The sub-pixels by which drawing may pass the bounds.
    pub margin: i32,
    /// The least and the most w of the last meshlet that can show.
    pub w_range: [i32; 2],
    /// Holds every meshlet that can show. It starts inside out, so that the first replaces it.
    pub area: Rect,
}

impl<'a> Culler<'a> {
    #[inline(never)]
    pub fn new(
        view: &'a View,
        size: [u16; 2],
        pose: &Pose,
        to_clip: &'a ClipTransform,
        two_sided: bool,
    ) -> Self {
        let stretch = to_clip.transform.rows.each_ref().map(|row| length_above(row, &direction_of(row)));
        let in_model = pose.seen_in_model().as_ref().map(|origin| {
            let shift = (origin.exponent + 30).max(pose.reach_bits).max(13) - 13;
            (origin.in_units(shift), shift.min(31) as u32)
        });
        let area = Rect { left: u16::MAX, top: u16::MAX, right: 0, bottom: 0 };
        Self { view, size, to_clip, stretch, in_model, two_sided, margin: 4, w_range: [0; 2], area }
    }

    /// Sets `extent` to where the meshlet can show, all but its visibility, which it returns.
    #[inline(never)]
    pub fn test<P: Precision>(&mut self, meshlet: &Meshlet, extent: &mut Extent) -> Visibility {
        *extent = Extent::EMPTY;
        let facing = self.facing::<P>(meshlet);
        if facing > 0 && !self.two_sided {
            return Visibility::BackFacing;
        }
        let ClipTransform { transform, near, far, .. } = self.to_clip;
        let center = transform.base_inline::<P>(&meshlet.center).map(|part| (part >> P::MATRIX_BITS) as i32);
        let (depth_row, depth_stretch) = (&transform.rows[2], self.stretch[2]);
        let depth = reach::<P>(meshlet, depth_row, depth_stretch);
        let (front, back) = (center[2] - depth, center[2] + depth);
        if back < *near {
            return Visibility::Behind;
        }
        if front > *far {
            return Visibility::OffScreen;
        }
        let mut unclipped = front >= *near && back <= *far;
        // The plain bounds are too wide by about twice the depth over the distance.
        let shallow = front >= *near && depth <= front >> 1;
        let divisors = each!(|i in 0, 1| Divisor::<P>::new([center[2], front][i].max(*near)));
        let mut limits = [[0; 2]; 2];
        for axis in 0..2 {
            // How far it reaches towards lower and higher coordinates, as shares of the guard band with 28 fraction bits.
            let ends = 'plain: {
                if !shallow || magnitude(center[axis]) >= center[2] as u32 {
                    break 'plain None;
                }
                // Where the centre lands, and how far the box reaches from the plane through it and the eye.
                let position = divisors[0].ratio(center[axis]);
                let short = position << 2 >> 16;
                let tilted = each!(|i| transform.rows[axis][i] - 4 * mul_short(depth_row[i], short));
                // Besides its share of the depth, a 4,096th covers rounding.
                let stretch = self.stretch[axis] + 4 * mul_short(self.stretch[2], short).abs();
                let spread = reach::<P>(meshlet, &tilted, stretch + (self.stretch[2] >> 12)) + (depth >> 12);
                (spread <= front).then(|| {
                    let half = divisors[1].ratio(spread) + (1 << 16);
                    [half - position, half + position]
                })
            };
            let [before, after] = ends.unwrap_or_else(|| self.exact_limits::<P>(meshlet, &center, axis));
            unclipped &= before.max(after) < 1 << 28;
            let guard_bits = if P::FINE { self.view.guard_bits } else { 9 + P::SUBPIXEL_BITS };
            let pixel = |position: i32, margin: i32| {
                ((self.view.center[axis] + (position >> (28 - guard_bits)) + margin) >> P::SUBPIXEL_BITS) + 1
            };
            let start = pixel(-before, -self.margin).max(0);
            let end = pixel(after, self.margin).min(self.size[axis].into());
            if start >= end {
                return Visibility::OffScreen;
            }
            (limits[0][axis], limits[1][axis]) = (start as u16, end as u16);
        }
        let [[left, top], [right, bottom]] = limits;
        let area = Rect { left, top, right, bottom };
        (self.area, self.w_range) = (self.area.hull(&area), [front.max(*near), back]);
        (extent.area, extent.unclipped) = (area, unclipped);
        extent.sides = [facing <= 0, facing >= 0 && self.two_sided];
        Visibility::Drawn
    }

    /// At most the length in clip space that a pixel spans, wherever in the picture a box shows. With 8 fraction bits.
    /// Zero if the eye may be inside the box.
    #[inline(never)]
    pub fn pixel_size<P: Precision>(&self, bounds: &Meshlet) -> i32 {
        let transform = &self.to_clip.transform;
        let center = transform.point::<P>(&bounds.center);
        let gap = |axis: usize, from: i32| {
            (from - reach::<P>(bounds, &transform.rows[axis], self.stretch[axis])).max(0)
        };
        let ahead = gap(2, center[2]) >> (self.view.guard_bits - P::SUBPIXEL_BITS - 8);
        // What stands beside the eye comes into the picture only further ahead.
        let aside = gap(0, center[0].abs()) as u32 / (u32::from(self.size[0]) + 4);
        ahead.max((aside.min(1 << 21) << 9) as i32)
    }

    /// Whether most of a meshlet's faces point away from the eye, as far as that is known.
    #[inline(always)]
    pub fn is_turned_away(&self, meshlet: &Meshlet) -> bool {
        self.in_model.is_some_and(|(origin, _)| dot(origin, each!(|i| meshlet.cone_axis[i].into())) > 0)
    }

    /// The most that a step on the grid moves x or y in clip space.
    pub fn sideways_stretch(&self) -> i32 {
        self.stretch[0].max(self.stretch[1])
    }

    /// How far a meshlet's box reaches both ways along `axis`. Past the picture, it is past the guard band.
    #[inline(never)]
    fn exact_limits<P: Precision>(&self, meshlet: &Meshlet, center: &Ints, axis: usize) -> [i32; 2] {
        let bounds = ProjectedBox::new::<P>(meshlet, &self.to_clip.transform, center, axis);
        // Four pixels past the picture.
        let edge = (i32::from(self.size[axis % 2]) + 8) << 13 >> (self.view.guard_bits - P::SUBPIXEL_BITS);
        each!(|side in 0, 1| bounds.limit(2 * side as i32 - 1, edge))
    }

    /// Below zero if the eye sees only the fronts of its faces, and above if only their backs.
    #[inline(always)]
    fn facing<P: Precision>(&self, meshlet: &Meshlet) -> i32 {
        let Some((origin, shift)) = self.in_model else { return 0 };
        let from_eye = each!(|i| origin[i] + (meshlet.center[i] >> shift));
        let along = dot(from_eye, each!(|i| meshlet.cone_axis[i].into())) >> 7;
        // The extra steps cover rounding, and a scale that is not quite uniform.
        let reach = if along > 0 { meshlet.hollow::<P>() } else { meshlet.radius::<P>() };
        let spare = (along.abs() - (reach >> shift) - 16).max(0) as u32;
        let sine = u32::from(meshlet.cone_sine);
        let one_sided =
            sine < 128 && spare * spare > ((dot(from_eye, from_eye) as u32 >> 14) + 1) * sine * sine;
        if one_sided { along } else { 0 }
    }
}

/// How far from its centre's a meshlet takes the coordinate that `row` gives. `stretch` is at least the
/// row's length.
#[inline(always)]
fn reach<P: Precision>(meshlet: &Meshlet, row: &Ints, stretch: i32) -> i32 {
    let parts: Ints =
        each!(|axis| ((magnitude(row[axis]) >> 5) as i32 + 1).wrapping_mul(meshlet.half_side(axis)));
    let step = parts[0].wrapping_add(parts[1]).wrapping_add(parts[2]).min(stretch);
    // In either precision, the radius has 16 bits below the matrix's point. 32 more steps of the grid
    // cover the rounding of the sides.
    mul_fraction(step, meshlet.radius::<P>() as u32 >> (P::MATRIX_BITS - 16))
        + (step >> (P::MATRIX_BITS - 5))
        + 3
}
