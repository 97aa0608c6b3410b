//! Vectors and matrices that share one binary exponent.
//!
//! They carry the work that is done once per object. Every operation leaves the largest entry
//! between 2^29 and 2^30 in size, so none can overflow, and about 28 bits hold at any scale.

use super::curves::inverse_root_newton;
use super::wide::{leading_zeros, mul_30, mul_wide, shared_dot};
use super::{Ints, Vec3, each, magnitude};
use crate::Fine;
use crate::precision::{Divisor, direction_of};

/// One value above zero, `entry · 2^exponent`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Length {
    entry: i32,
    pub exponent: i32,
}

/// Three values, each `entries[i] · 2^exponent`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vector {
    pub entries: Ints,
    pub exponent: i32,
}

/// Nine values, each `rows[i][j] · 2^exponent`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix {
    pub rows: [Ints; 3],
    pub exponent: i32,
}

/// The map `linear · point + offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    pub linear: Matrix,
    pub offset: Vector,
}

/// The exponent of zero: below any other, so that zero never sets the scale of a sum.
const ZERO_EXPONENT: i32 = -100_000;

/// `value · 2^by`, where the result fits.
#[inline]
pub(crate) fn shift(value: i32, by: i32) -> i32 {
    if by >= 0 { value << by.min(31) } else { value >> (-by).min(31) }
}

/// `value · 2^by`, or the nearest number that fits.
#[inline(always)]
pub(crate) fn saturating_shift(value: i32, by: i32) -> i32 {
    let most = i32::MAX >> by.clamp(0, 31);
    shift(value.min(most).max(!most), by)
}

/// Shifts `entries` until the largest has 30 bits, and returns their new exponent.
#[inline(always)]
fn normalize(entries: &mut [i32], exponent: i32) -> i32 {
    let (mut any, mut sizes) = (0, 0);
    entries.iter().for_each(|&entry| (any, sizes) = (any | entry, sizes | magnitude(entry)));
    // At least 1, as no magnitude has the top bit.
    let zeros = leading_zeros(sizes);
    entries.iter_mut().for_each(|entry| *entry = *entry << (zeros - 1) >> 1);
    if any == 0 { ZERO_EXPONENT } else { (exponent + 2 - zeros as i32).max(ZERO_EXPONENT) }
}

/// `a · b / 2^31`, which is below 2^31 for entries within ±2^30.
#[inline(always)]
fn dot(a: &Ints, b: &Ints) -> i32 {
    (shared_dot(a, b) >> 31) as i32
}

/// `a × b / 2^31`.
#[inline(never)]
fn cross(a: &Ints, b: &Ints) -> Ints {
    let [x, y, z] = *a;
    let turned = [[0, -z, y], [z, 0, -x], [-y, x, 0]];
    dots(&turned, b)
}

/// The [`dot`] of each row with `entries`.
#[inline(never)]
fn dots(rows: &[Ints; 3], entries: &Ints) -> Ints {
    each!(|i| dot(&rows[i], entries))
}

/// `a · b / 2^30`, entry by entry.
#[inline(never)]
fn products(a: &Ints, b: &Ints) -> Ints {
    each!(|i| mul_30(a[i], b[i]))
}

impl Length {
    /// Longer than any other.
    pub const ENDLESS: Self = Self { entry: 1 << 29, exponent: -ZERO_EXPONENT };

    #[inline(never)]
    fn new(mut entry: i32, exponent: i32) -> Self {
        let exponent = normalize(core::slice::from_mut(&mut entry), exponent);
        Self { entry, exponent }
    }

    /// `a · b · 2^exponent`.
    #[inline(never)]
    pub fn product(a: i32, b: i32, exponent: i32) -> Self {
        let [a, b] = [Self::new(a, exponent), Self::new(b, 0)];
        Self::new(mul_30(a.entry, b.entry), a.exponent + b.exponent + 30)
    }

    /// In units of `2^exponent`, and clamped to 1..=2^30.
    #[inline(never)]
    pub fn in_units(self, exponent: i32) -> i32 {
        if exponent < self.exponent {
            1 << 30
        } else {
            (self.entry >> (exponent - self.exponent).min(31)).max(1)
        }
    }
}

impl Vector {
    #[inline(always)]
    pub fn new(entries: Ints, exponent: i32) -> Self {
        Self::of(&entries, exponent)
    }

    /// By reference, which spares each caller a copy.
    #[inline(never)]
    fn of(&(mut entries): &Ints, exponent: i32) -> Self {
        let exponent = normalize(&mut entries, exponent);
        Self { entries, exponent }
    }

    /// The entries in units of `2^exponent`. If the largest would pass 2^30, all are scaled to fit.
    #[inline(never)]
    pub fn in_units(&self, exponent: i32) -> Ints {
        let by = (exponent - self.exponent).clamp(0, 31);
        each!(|i| self.entries[i] >> by)
    }

    #[inline(never)]
    pub fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let (a, b) = (self.in_units(exponent), other.in_units(exponent));
        Self::new(each!(|i| a[i].saturating_add(b[i])), exponent)
    }

    #[inline(never)]
    pub fn negated(&self) -> Self {
        Self { entries: each!(|i| -self.entries[i]), ..*self }
    }

    /// Entry by entry.
    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        Self::new(products(&self.entries, &other.entries), self.exponent + other.exponent + 30)
    }

    pub fn cross(&self, other: &Self) -> Self {
        Self::new(cross(&self.entries, &other.entries), self.exponent + other.exponent + 31)
    }

    /// The nearest that the world's numbers hold.
    #[inline(never)]
    pub fn to_vec3(self) -> Vec3 {
        let by = self.exponent + 16;
        let half = if by < 0 { 1 << (-by - 1).min(29) } else { 0 };
        Vec3::from_bits(each!(|i| saturating_shift(self.entries[i] + half, by)))
    }

    /// `1 / (value · 2^exponent)` in every entry. For 0, it is very large.
    #[inline(never)]
    pub fn reciprocal(value: i32, exponent: i32) -> Self {
        let Length { entry, exponent } = Length::new(value, exponent);
        let inverse = Divisor::<Fine>::shared(entry.abs().clamp(1 << 29, (1 << 30) - 1)).ratio(1 << 29);
        Self::new([if entry < 0 { -inverse } else { inverse }; 3], -57 - exponent)
    }

    /// The dot product, in every entry.
    #[inline(never)]
    pub fn dot(&self, other: &Self) -> Self {
        Self::new([dot(&self.entries, &other.entries); 3], self.exponent + other.exponent + 31)
    }

    /// Its length to about 13 bits, in every entry.
    #[inline(never)]
    pub fn length(&self) -> Self {
        self.dot(&Self::new(direction_of(&self.entries), -14))
    }

    /// The first entry of each, and then 0.
    #[inline(never)]
    pub fn pair(x: &Self, y: &Self) -> Self {
        Self::new([x.entries[0], 0, 0], x.exponent).plus(&Self::new([0, y.entries[0], 0], y.exponent))
    }

    /// One entry in units of `2^exponent`, or the nearest number that fits.
    #[inline(never)]
    pub fn saturated(&self, axis: usize, exponent: i32) -> i32 {
        saturating_shift(self.entries[axis % 3], self.exponent - exponent)
    }

    /// One entry in units of `2^exponent`. `None` if the largest could pass 2^60.
    #[inline(never)]
    pub fn whole(&self, axis: usize, exponent: i32) -> Option<i64> {
        let by = 30 + exponent - self.exponent;
        (by >= 0).then(|| i64::from(self.entries[axis % 3]) << 30 >> by.min(63))
    }

    /// The same direction at unit length, with 30 fraction bits; `None` for zero.
    pub fn direction(&self) -> Option<Ints> {
        let mut entries = self.entries;
        unit_length(core::slice::from_mut(&mut entries)).then_some(entries)
    }
}

impl From<Length> for Vector {
    /// In every entry.
    fn from(length: Length) -> Self {
        Self { entries: [length.entry; 3], exponent: length.exponent }
    }
}

impl From<&Vec3> for Vector {
    #[inline(always)]
    fn from(vector: &Vec3) -> Self {
        Self::of(bytemuck::must_cast_ref(vector), -16)
    }
}

/// Scales a vector to unit length, with 30 fraction bits. At most four of its entries are other than
/// zero. False if none is.
#[inline(never)]
pub(crate) fn unit_length(rows: &mut [Ints]) -> bool {
    let entries = rows.as_flattened_mut();
    if normalize(entries, 0) == ZERO_EXPONENT {
        return false;
    }
    // The square has 28 fraction bits and lies in 1/4..4; its inverse root has 29.
    let square = (entries.iter().map(|&entry| mul_wide(entry, entry)).sum::<i64>() >> 32) as i32;
    let is_short = u32::from(square < 1 << 28);
    let mut inverse = (inverse_root_newton((square.min((1 << 30) - 1) as u32) << (2 + 2 * is_short))
        << (13 + is_short)) as i32;
    for _ in 0..2 {
        let product = mul_wide((mul_wide(square, inverse) >> 28) as i32, inverse);
        inverse += mul_30(inverse, (((1 << 58) - product) >> 29) as i32);
    }
    for entry in entries {
        *entry = ((mul_wide(*entry, inverse) >> 29) as i32).clamp(-(1 << 30), 1 << 30);
    }
    true
}

impl Matrix {
    #[inline(never)]
    pub fn new(&(mut rows): &[Ints; 3], exponent: i32) -> Self {
        let exponent = normalize(rows.as_flattened_mut(), exponent);
        Self { rows, exponent }
    }

    /// With only the top `bits` of the largest entry's 30, and as many places of the others.
    pub fn rounded(mut self, bits: u32) -> Self {
        let step = 1 << (30 - bits);
        for entry in self.rows.as_flattened_mut() {
            *entry = ((*entry + step / 2) & -step).min((1 << 30) - step);
        }
        self
    }

    /// Whether it takes each axis to an axis.
    pub fn is_axis_aligned(&self) -> bool {
        self.rows.as_flattened().iter().filter(|&&entry| entry != 0).count() <= 3
    }

    /// The matrix that scales each axis by its factor, then applies `self`.
    #[inline(always)]
    pub fn scaled(&self, factors: &Vector) -> Self {
        Self::new(
            &each!(|i| products(&self.rows[i], &factors.entries)),
            self.exponent + factors.exponent + 30,
        )
    }

    #[inline(never)]
    pub fn transposed(&self) -> Self {
        Self { rows: each!(|i| each!(|j| self.rows[j][i])), ..*self }
    }

    #[inline(never)]
    pub fn apply(&self, vector: &Vector) -> Vector {
        Vector::new(dots(&self.rows, &vector.entries), self.exponent + vector.exponent + 31)
    }

    /// `self · other`.
    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        let columns = other.transposed();
        Self::new(&each!(|i| dots(&columns.rows, &self.rows[i])), self.exponent + other.exponent + 31)
    }

    /// The inverse transpose times the determinant, which transforms normals.
    #[inline(always)]
    pub fn cofactors(&self) -> Self {
        let [a, b, c] = &self.rows;
        Self::new(&[cross(b, c), cross(c, a), cross(a, b)], 2 * self.exponent + 31)
    }

    /// Whether it flips handedness: its determinant is negative.
    #[inline(never)]
    pub fn mirrors(&self) -> bool {
        let [a, b, c] = &self.rows;
        dot(a, &cross(b, c)) < 0
    }

    /// Whether it keeps angles, within about 1/2,000: it only rotates, mirrors and scales uniformly.
    #[inline(never)]
    pub fn keeps_angles(&self) -> bool {
        let short = |row: &Ints| each!(|i| row[i] >> 16);
        let mut previous = short(&self.rows[2]);
        let square = super::dot(previous, previous);
        self.rows.iter().all(|row| {
            let row = short(row);
            let errors = [super::dot(row, row) - square, super::dot(row, previous)];
            previous = row;
            magnitude(errors[0]).max(magnitude(errors[1])) < square as u32 >> 11
        })
    }
}

impl Affine {
    pub const IDENTITY: Self = Self {
        linear: Matrix { rows: [[1 << 29, 0, 0], [0, 1 << 29, 0], [0, 0, 1 << 29]], exponent: -29 },
        offset: Vector { entries: [0; 3], exponent: ZERO_EXPONENT },
    };

    /// The map that applies `first`, then this.
    #[inline(always)]
    pub fn after(&self, first: &Self) -> Self {
        Self { linear: self.linear.times(&first.linear), offset: self.apply(&first.offset) }
    }

    #[inline(never)]
    pub fn apply(&self, point: &Vector) -> Vector {
        self.linear.apply(point).plus(&self.offset)
    }
}
