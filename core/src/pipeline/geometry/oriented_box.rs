//! A tight box around an object, and which of two such boxes lies in front.

use crate::Precision;
use crate::asset::Mesh;
use crate::math::scaled::{Affine, Vector, saturating_shift};
use crate::math::wide::{mul_wide, shared_dot};
use crate::math::{Ints, each, magnitude};

/// A length of 1 in a direction.
const UNIT: i32 = 1 << 30;
const MODEL_AXES: [Ints; 3] = [[UNIT, 0, 0], [0, UNIT, 0], [0, 0, UNIT]];

/// A box in view space, where the eye is at the origin and looks along -z. Uneven scaling may have skewed it.
#[derive(Clone, Copy)]
pub(crate) struct OrientedBox {
    /// The directions of its edges, [`UNIT`] long.
    axes: [Ints; 3],
    /// Both are in units of `2^exponent`, and within ±2^29.
    center: Ints,
    half_sides: Ints,
    exponent: i32,
}

/// How one box lies to another, seen from the eye.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    Behind,
    InFront,
    /// Neither covers any of the other.
    Beside,
    Inside,
    Around,
    /// They cross.
    Unknown,
}

impl Order {
    /// What two separating planes say together. If they disagree, no ray from the eye meets both boxes.
    fn and(self, other: Self) -> Self {
        if self == Self::Unknown || self == other { other } else { Self::Beside }
    }
}

impl OrientedBox {
    pub const EMPTY: Self = Self { axes: [[0; 3]; 3], center: [0; 3], half_sides: [0; 3], exponent: 0 };

    /// The box of `mesh`, whose grid `to_view` maps. It follows the model's axes, unless one that follows the first
    /// face is clearly smaller. So a tilted pane gets a flat box too.
    #[inline(never)]
    pub fn of<P: Precision>(mesh: &Mesh<'_>, to_view: &Affine) -> Option<Self> {
        let arrays = mesh.arrays::<P>().filter(|_| !mesh.is_live())?;
        // Coordinates get 28 bits, so that turning them loses nothing and cannot overflow.
        let scale = 28 - mesh.reach_bits();
        let point = |center: &Ints, offset: &[P::Offset; 3]| {
            each!(|i| saturating_shift(center[i].saturating_add(offset[i].into()), scale)
                .clamp(-1 << 28, 1 << 28))
        };
        let first = arrays.slice(arrays.ranges().next()?);
        let corners = first.faces.first()?.indices().map(|at| first.offsets.get(at));
        let corners =
            corners.map(|offset| offset.map_or([0; 3], |offset| point(&first.meshlet.center, offset)));
        let face_axes = face_axes(&corners).unwrap_or(MODEL_AXES);
        let (mut upright, mut tilted) = (Span::EMPTY, Span::EMPTY);
        for data in arrays.ranges().map(|range| arrays.slice(range)) {
            for point in data.offsets.iter().map(|offset| point(&data.meshlet.center, offset)) {
                upright.add(&point);
                tilted.add(&each!(|i| along(&face_axes[i], &point)));
            }
        }
        let is_tilted = tilted.volume() < upright.volume() / 4 * 3;
        let (axes, span) = if is_tilted { (&face_axes, &tilted) } else { (&MODEL_AXES, &upright) };
        Some(Self::placed(axes, span, -scale, to_view))
    }

    /// The box that has `span` along `axes`, in `2^exponent` steps of the grid.
    #[inline(never)]
    fn placed(axes: &[Ints; 3], span: &Span, exponent: i32, to_view: &Affine) -> Self {
        let stretched = |axis: usize, length: i32| {
            Vector::new(axes[axis], -30).times(&Vector::new([length; 3], exponent))
        };
        let middle = each!(|i| stretched(i, span.low[i].midpoint(span.high[i])));
        let center = to_view.apply(&middle[0].plus(&middle[1]).plus(&middle[2]));
        let edges = each!(|i| to_view.linear.apply(&stretched(i, span.half_side(i))));
        let exponent = edges.iter().fold(center.exponent, |most, edge| most.max(edge.exponent)) + 2;
        let axes = each!(|i| to_view.linear.apply(&Vector::new(axes[i], 0)).direction().unwrap_or_default());
        let half_sides = each!(|i| along(&axes[i], &edges[i].in_units(exponent)).max(0));
        Self { axes, center: center.in_units(exponent), half_sides, exponent }
    }

    /// Its least and greatest depth, in units of `2^exponent`.
    pub fn depths(&self, exponent: i32) -> [i32; 2] {
        let (middle, reach) = self.shadow(&[0, 0, -UNIT], self.exponent + 1);
        [middle - reach, middle + reach]
            .map(|depth| saturating_shift((depth >> 30) as i32, self.exponent + 1 - exponent))
    }

    /// The middle and half the length of its projection on `normal`, in units of `2^(exponent - 30)`.
    #[inline(never)]
    fn shadow(&self, normal: &Ints, exponent: i32) -> (i64, i64) {
        let shift = (exponent - self.exponent).clamp(0, 63);
        let shares = each!(|i| along(normal, &self.axes[i]).saturating_abs());
        (shared_dot(normal, &self.center) >> shift, shared_dot(&shares, &self.half_sides) >> shift)
    }

    /// How it lies to `other`, by the planes that separate them. Where there are any, one is parallel to two edges.
    #[inline(never)]
    pub fn order(&self, other: &Self, is_orthographic: bool) -> Order {
        /// Far more than the rounding in a [`shadow`](Self::shadow), so that coplanar faces are not separated.
        const ROUNDING: i64 = 64 << 30;
        let exponent = self.exponent.max(other.exponent);
        let size = |each: &Self| {
            each.half_sides.iter().fold(0, |most, &side| side.max(most)) >> (exponent - each.exponent).min(31)
        };
        let (is_larger, mut is_nested) = (size(self) > size(other), size(self) != size(other));
        let edges = || self.axes.iter().chain(&other.axes);
        let (mut by_gaps, mut by_contact) = (Order::Unknown, Order::Unknown);
        for (number, first) in edges().enumerate() {
            for normal in edges().skip(number + 1).filter_map(|second| normal_of(first, second)) {
                let [(own, own_reach), (others, other_reach)] =
                    [self, other].map(|each| each.shadow(&normal, exponent));
                let (distance, overlap) =
                    ((others - own).abs(), own_reach + other_reach - (others - own).abs());
                let (large, small) =
                    if is_larger { (own_reach, other_reach) } else { (other_reach, own_reach) };
                is_nested &= distance + small + ROUNDING <= large + large / 16;
                // Things that touch overlap a little, and a turned ball's box may reach far through a thin sheet.
                // But a box whose centre is within a larger one is inside it.
                if distance <= large + ROUNDING
                    || overlap > large.max(small) / 32 + (small / 2 - large).max(0)
                {
                    continue;
                }
                // From here on, the normal points from this box to the other. The eye is at 0.
                let sign = (others - own).signum();
                let (own_end, other_start) = (sign * own + own_reach, sign * others - other_reach);
                let (before, after) = match (is_orthographic, overlap > 0, is_larger) {
                    (true, ..) => (-sign * i64::from(normal[2]), -sign * i64::from(normal[2])),
                    (_, false, _) => (own_end, other_start),
                    (_, true, true) => (own_end, own_end),
                    (_, true, false) => (other_start, other_start),
                };
                let order = match (before > 0, after < 0) {
                    (true, _) => Order::InFront,
                    (_, true) => Order::Behind,
                    _ => Order::Beside,
                };
                let all = if overlap > 0 { &mut by_contact } else { &mut by_gaps };
                *all = all.and(order);
            }
        }
        match (by_gaps, by_contact) {
            (Order::Unknown, Order::Unknown) if is_nested && is_larger => Order::Around,
            (Order::Unknown, Order::Unknown) if is_nested => Order::Inside,
            (Order::Unknown, order) | (order, _) => order,
        }
    }
}

/// The least and the greatest of some coordinates, which lie within ±2^29.
struct Span {
    low: Ints,
    high: Ints,
}

impl Span {
    const EMPTY: Self = Self { low: [1 << 29; 3], high: [-1 << 29; 3] };

    fn add(&mut self, point: &Ints) {
        each!(|i| (self.low[i], self.high[i]) = (self.low[i].min(point[i]), self.high[i].max(point[i])));
    }

    fn half_side(&self, axis: usize) -> i32 {
        (self.high[axis] - self.low[axis]) / 2
    }

    /// In proportion to its box's volume.
    fn volume(&self) -> i64 {
        mul_wide((mul_wide(self.half_side(0), self.half_side(1)) >> 29) as i32, self.half_side(2))
    }
}

/// How far `vector` reaches in a `direction` that is up to [`UNIT`] long.
fn along(direction: &Ints, vector: &Ints) -> i32 {
    (shared_dot(direction, vector) >> 30) as i32
}

/// The cross product of two directions. `None` if they are within about a quarter of a degree of parallel.
#[inline(never)]
fn normal_of(a: &Ints, b: &Ints) -> Option<Ints> {
    let entry = |i: usize, j: usize| ((mul_wide(a[i], b[j]) - mul_wide(a[j], b[i])) >> 30) as i32;
    Some([entry(1, 2), entry(2, 0), entry(0, 1)])
        .filter(|normal| normal.iter().any(|&part| magnitude(part) > 1 << 22))
}

/// A face's shortest edge, which in half of a rectangle is no diagonal, its normal, and the direction across both.
#[inline(never)]
fn face_axes([a, b, c]: &[Ints; 3]) -> Option<[Ints; 3]> {
    let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| each!(|i| to[i] - from[i]));
    let shortest = Vector::new(*edges.iter().min_by_key(|edge| shared_dot(edge, edge))?, 0);
    let normal = Vector::new(edges[0], 0).cross(&Vector::new(edges[1], 0));
    let across = normal.cross(&shortest);
    // The normal is taken again, since rounding can leave a sliver's far from square to its edge.
    Some([shortest.direction()?, across.direction()?, shortest.cross(&across).direction()?])
}
