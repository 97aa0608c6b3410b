//! One ray against one mesh.
//!
//! Points are projected onto the ray's axes, where the ray is the line x = y = 0 and z runs along it.

use super::Ray;
use crate::asset::{Face, Mesh, Meshlet, MeshletData, widen};
use crate::math::scaled::{Affine, Matrix, Vector, saturating_shift, shift};
use crate::math::wide::{leading_zeros, mul_wide, saturate, shared_dot};
use crate::math::{Fx, Ints, Vec3, dot, each};
use crate::scene::Cull;
use crate::{Fast, Fine, Precision};

/// A ray under way, with the nearest triangle so far.
pub(super) struct Probe {
    /// See [`Ray::axes`].
    pub axes: Matrix,
    /// The distance of that triangle or, until there is one, the ray's length. As the bits of an `Fx`.
    pub limit: i32,
    /// The triangle's corners, on the ray's axes.
    corners: [Ints; 3],
}

impl Probe {
    pub fn new(ray: &Ray) -> Self {
        Self { axes: ray.axes(), limit: ray.length.to_bits(), corners: [[0; 3]; 3] }
    }

    /// Whether `mesh` has a triangle within the limit, which then becomes the nearest. `map` takes its grid to the
    /// world's axes, with the ray's origin as the origin.
    #[inline(never)]
    pub fn cast(&mut self, mesh: &Mesh<'_>, map: &Affine, mirrors: bool, cull: Cull) -> bool {
        let map = Affine { linear: self.axes.times(&map.linear), offset: self.axes.apply(&map.offset) };
        let hidden_side = if cull == Cull::None { 0 } else { 2 * i64::from(mirrors) - 1 };
        if mesh.is_fine() {
            self.cast_in::<Fine>(mesh, &map, hidden_side)
        } else {
            self.cast_in::<Fast>(mesh, &map, hidden_side)
        }
    }

    #[inline(never)]
    fn cast_in<P: Precision>(&mut self, mesh: &Mesh<'_>, map: &Affine, hidden_side: i64) -> bool {
        let Some(arrays) = mesh.arrays::<P>() else { return false };
        let mut search = Search::new(map, mesh.reach_bits(), P::MATRIX_BITS, self.limit, hidden_side);
        for range in arrays.ranges() {
            if search.may_touch(range.meshlet, range.meshlet.radius::<P>()) {
                search.meshlet(&arrays.slice(range));
            }
        }
        let Some(corners) = search.nearest else { return false };
        (self.corners, self.limit) = (corners, search.distance().clamp(0, self.limit.max(0)));
        true
    }

    /// The distance of the nearest triangle, and its normal on the ray's side.
    pub fn finish(&self) -> (Fx, Vec3) {
        let [a, b, c] = &self.corners;
        let [first, second] = [b, c].map(|end| Vector::new(each!(|i| end[i] - a[i]), 0));
        let normal = first.cross(&second);
        let normal = if normal.entries[2] > 0 { normal.negated() } else { normal };
        let unit = self.axes.transposed().apply(&normal).direction().unwrap_or_default();
        (Fx::from_bits(self.limit), Vec3::from_unit_bits(unit))
    }
}

/// The grid's origin is kept within this of the ray. Any vertex lies within 3/4 of it from that origin.
const REACH: i32 = 1 << 29;
/// Covers the bits that a coarse projection drops.
const COARSE_ERROR: i32 = 1 << 16;

/// The search of one mesh, in a unit that suits its size.
struct Search {
    /// From the grid to the ray's axes, with `matrix_bits` of fraction.
    rows: [Ints; 3],
    matrix_bits: u32,
    /// The same with 14 bits, for coordinates that are shifted right by `coarse_shift`. It gives quarters of a unit.
    coarse: [Ints; 3],
    coarse_shift: u32,
    /// At least the length of `coarse[0]`.
    coarse_length: i32,
    /// Where the grid's origin lies. z is measured from it, so that a distant mesh keeps its detail.
    origin: Ints,
    /// The distance of the grid's origin along the ray, as the bits of an `Fx`.
    base: i64,
    /// A unit is 2^this of those bits.
    unit_bits: i32,
    /// The ray counts as this thick: the rounding of a mesh and its pose must open no gap to its neighbour.
    slack: i32,
    /// The z of the ray's start, and of its end or the nearest triangle.
    range: [i32; 2],
    /// The sign of the area of a face that is culled.
    hidden_side: i64,
    nearest: Option<[Ints; 3]>,
}

/// `value · 2^by`, held within ±2^62.
#[inline(never)]
fn wide_shift(value: i64, by: i32) -> i64 {
    let most = (1 << 62) >> by.clamp(0, 62);
    if by >= 0 { value.max(-most).min(most) << by.min(62) } else { value >> (-by).min(63) }
}

impl Search {
    #[inline(never)]
    fn new(map: &Affine, reach_bits: i32, matrix_bits: u32, limit: i32, hidden_side: i64) -> Self {
        // Entries have 30 bits, a coordinate has one more than its reach, and there are three products.
        let dropped = (reach_bits.max(15) + 4).max(matrix_bits as i32);
        let unit = map.linear.exponent + dropped;
        let shifted = |by: i32| each!(|row| each!(|i| map.linear.rows[row][i] >> (by & 31)));
        let coarse = shifted(17);
        let sizes = coarse[0].map(i32::abs);
        let base = wide_shift(map.offset.entries[2].into(), map.offset.exponent + 16);
        let z_at = |distance: i32| saturate(wide_shift(i64::from(distance) - base, -unit - 16));
        let across = |axis: usize| saturating_shift(map.offset.entries[axis], map.offset.exponent - unit);
        // A step of the grid, a step of `Fx`, and the last bits of the pose.
        let errors = [30 - dropped, -16 - unit, map.offset.exponent + 2 - unit, 4];
        let slack = errors.iter().map(|&bits| shift(1, bits.min(22))).sum();
        Self {
            rows: shifted(dropped - matrix_bits as i32),
            matrix_bits,
            coarse,
            coarse_shift: (dropped - 19) as u32,
            coarse_length: (sizes[0] + sizes[1] + sizes[2] + sizes[0].max(sizes[1]).max(sizes[2])) / 2 + 2,
            origin: [across(0).clamp(-REACH, REACH), across(1).clamp(-REACH, REACH), 0],
            base,
            unit_bits: unit + 16,
            slack,
            range: [z_at(0).saturating_sub(slack), z_at(limit)],
            hidden_side,
            nearest: None,
        }
    }

    /// Of the nearest triangle, as the bits of an `Fx`.
    fn distance(&self) -> i32 {
        let along = (wide_shift(self.range[1].into(), self.unit_bits + 1) + 1) >> 1;
        saturate(self.base.saturating_add(along))
    }

    /// False if the ray misses a meshlet's box. Most are told by their sphere, on one axis.
    #[inline(always)]
    fn may_touch(&self, meshlet: &Meshlet, radius: i32) -> bool {
        let center = each!(|i| meshlet.center[i] >> self.coarse_shift);
        let gap = ((dot(self.coarse[0], center) >> 2) + self.origin[0]).abs() - COARSE_ERROR - self.slack;
        gap <= (((radius >> self.coarse_shift) + 1) * self.coarse_length) >> 2
            && self.may_touch_box(meshlet, radius)
    }

    #[inline(never)]
    fn may_touch_box(&self, meshlet: &Meshlet, radius: i32) -> bool {
        let center = each!(|i| meshlet.center[i] >> self.coarse_shift);
        let half = each!(|i| (meshlet.half_length(i, radius) >> self.coarse_shift) + 1);
        let reaches = |axis: usize, [low, high]: [i32; 2]| {
            let row = &self.coarse[axis];
            let middle = (dot(*row, center) >> 2) + self.origin[axis];
            let spread = (dot(each!(|i| row[i].abs() + 1), half) >> 2) + COARSE_ERROR + self.slack;
            middle + spread >= low && middle - spread <= high
        };
        reaches(1, [0; 2]) && reaches(0, [0; 2]) && reaches(2, self.range)
    }

    /// What a meshlet's offsets are added to on one axis.
    #[inline(never)]
    fn base_of(&self, meshlet: &Meshlet, axis: usize) -> i64 {
        shared_dot(&self.rows[axis % 3], &meshlet.center)
            + (i64::from(self.origin[axis % 3]) << self.matrix_bits)
    }

    #[inline(never)]
    fn meshlet<P: Precision>(&mut self, data: &MeshletData<'_, P>) {
        let mut points = [[0; 3]; Mesh::MESHLET_VERTICES];
        // Each axis leaves fewer faces, and so fewer vertices for the next.
        let (mut faces, mut wanted) = (heapless::Vec::<Face, { Mesh::MESHLET_TRIANGLES }>::new(), u32::MAX);
        for axis in 0..3 {
            let [low, high] = if axis == 2 { self.range } else { [-self.slack, self.slack] };
            let (base, row) = (self.base_of(data.meshlet, axis), self.rows[axis]);
            // As in `Face::mask`: the vertices that are not below the range, and those not above it.
            let (mut not_below, mut not_above, mut bit) = (0, 0, 1 << 31);
            for (offset, point) in data.offsets.iter().zip(&mut points) {
                if wanted & bit != 0 {
                    point[axis] = P::transform(base, row, widen(offset));
                    not_below |= if point[axis] >= low { bit } else { 0 };
                    not_above |= if point[axis] <= high { bit } else { 0 };
                }
                bit >>= 1;
            }
            wanted = 0;
            let mut straddles = |face: &Face| {
                let mask = face.mask();
                let straddles = mask & not_below != 0 && mask & not_above != 0;
                wanted |= if straddles { mask } else { 0 };
                straddles
            };
            if axis == 0 {
                data.faces.iter().filter(|face| straddles(face)).for_each(|&face| _ = faces.push(face));
            } else {
                faces.retain(straddles);
            }
            if wanted == 0 {
                return;
            }
        }
        for face in faces {
            self.triangle(&each!(|i| points[face.index(i)]));
        }
    }

    #[inline(never)]
    fn triangle(&mut self, corners: &[Ints; 3]) {
        let edge = |corner: usize| (&corners[(corner + 1) % 3], &corners[(corner + 2) % 3]);
        // Twice the area between the ray and the edge opposite each corner. They are exact, so no ray slips between
        // two triangles.
        let weights = each!(|i| {
            let (a, b) = edge(i);
            mul_wide(a[0], b[1]) - mul_wide(a[1], b[0])
        });
        let side = (weights[0] + weights[1] + weights[2]).signum();
        if side == 0 || side == self.hidden_side {
            return;
        }
        let weights = if side < 0 { weights.map(|weight| -weight) } else { weights };
        let area = weights[0] + weights[1] + weights[2];
        // A face that is seen edge-on gets less slack, or the ray would meet its plane far from the face.
        let is_outside = |i: usize| {
            let (a, b) = edge(i);
            let length = (a[0] - b[0]).abs().saturating_add((a[1] - b[1]).abs());
            weights[i] < 0 && (-weights[i] > area >> 6 || -weights[i] > mul_wide(length, self.slack))
        };
        if (0..3).any(is_outside) {
            return;
        }
        let excess = (32 - leading_zeros((area >> 29) as u32)) & 63;
        let shares = weights.map(|weight| (weight >> excess) as i32);
        let total = (shares[0] + shares[1] + shares[2]).max(1);
        let z = (shared_dot(&shares, &each!(|i| corners[i][2])) / i64::from(total)) as i32;
        if (self.range[0]..=self.range[1]).contains(&z) {
            (self.range[1], self.nearest) = (z, Some(*corners));
        }
    }
}
