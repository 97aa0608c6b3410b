//! Vectors and matrices that share one binary exponent.
//!
//! They carry the work that is done once per object. Every operation leaves the largest entry just
//! below 2^30, so none can overflow, and about 28 bits hold at any scale.

use super::wide::{dot_wide, leading_zeros, mul_wide};
use super::{Ints, Vec3, each, magnitude};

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
#[inline(never)]
pub(crate) fn normalize(entries: &mut [i32], exponent: i32) -> i32 {
    let all = entries.iter().fold(0, |all, &entry| all | entry.unsigned_abs());
    let by = leading_zeros(all) as i32 - 2;
    for entry in entries {
        *entry = shift(*entry, by);
    }
    if all == 0 { ZERO_EXPONENT } else { (exponent - by).max(ZERO_EXPONENT) }
}

/// `a · b / 2^31`, which is below 2^31 for entries within ±2^30.
#[inline(never)]
fn dot(a: &Ints, b: &Ints) -> i32 {
    (dot_wide(*a, *b) >> 31) as i32
}

/// `a × b / 2^31`.
#[inline(never)]
fn cross(a: &Ints, b: &Ints) -> Ints {
    let mut result = [0; 3];
    for (out, (i, j)) in result.iter_mut().zip([(1, 2), (2, 0), (0, 1)]) {
        *out = dot(&[a[i % 3], -a[j % 3], 0], &[b[j % 3], b[i % 3], 0]);
    }
    result
}

impl Vector {
    pub fn new(mut entries: Ints, exponent: i32) -> Self {
        let exponent = normalize(&mut entries, exponent);
        Self { entries, exponent }
    }

    /// The entries in units of `2^exponent`. If the largest would pass 2^30, all are scaled to fit.
    #[inline(never)]
    pub fn in_units(&self, exponent: i32) -> Ints {
        let by = (exponent - self.exponent).clamp(0, 31);
        each!(|i| self.entries[i] >> by)
    }

    pub fn is_zero(&self) -> bool {
        self.exponent == ZERO_EXPONENT
    }

    #[inline(never)]
    pub fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let (a, b) = (self.in_units(exponent), other.in_units(exponent));
        Self::new(each!(|i| a[i].saturating_add(b[i])), exponent)
    }

    pub fn negated(&self) -> Self {
        Self { entries: each!(|i| -self.entries[i]), ..*self }
    }

    /// Entry by entry.
    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        let product = |i: usize| (mul_wide(self.entries[i], other.entries[i]) >> 30) as i32;
        Self::new(each!(|i| product(i)), self.exponent + other.exponent + 30)
    }

    pub fn cross(&self, other: &Self) -> Self {
        Self::new(cross(&self.entries, &other.entries), self.exponent + other.exponent + 31)
    }

    /// The same direction at unit length, with 30 fraction bits; `None` for zero.
    pub fn direction(&self) -> Option<Ints> {
        let mut entries = self.entries;
        unit_length(&mut entries).then_some(entries)
    }
}

impl From<Vec3> for Vector {
    fn from(vector: Vec3) -> Self {
        Self::new(vector.to_bits(), -16)
    }
}

/// Scales up to four entries to unit length, with 30 fraction bits. False if all are zero.
#[inline(never)]
pub(crate) fn unit_length(entries: &mut [i32]) -> bool {
    if normalize(entries, 0) == ZERO_EXPONENT {
        return false;
    }
    // The square has 28 fraction bits and lies in 1/4..4; its inverse root has 29.
    let square = (entries.iter().map(|&entry| mul_wide(entry, entry)).sum::<i64>() >> 32) as i32;
    let mut inverse = if square < 1 << 28 { 700 << 20 } else { 350 << 20 };
    for _ in 0..6 {
        let product = mul_wide((mul_wide(square, inverse) >> 28) as i32, inverse);
        inverse += (mul_wide(inverse, (((1 << 58) - product) >> 29) as i32) >> 30) as i32;
    }
    for entry in entries {
        *entry = ((mul_wide(*entry, inverse) >> 29) as i32).clamp(-(1 << 30), 1 << 30);
    }
    true
}

impl Matrix {
    pub fn new(mut rows: [Ints; 3], exponent: i32) -> Self {
        let exponent = normalize(rows.as_flattened_mut(), exponent);
        Self { rows, exponent }
    }

    pub fn diagonal(vector: &Vector) -> Self {
        let [x, y, z] = vector.entries;
        Self { rows: [[x, 0, 0], [0, y, 0], [0, 0, z]], exponent: vector.exponent }
    }

    pub fn transposed(&self) -> Self {
        Self { rows: each!(|i| each!(|j| self.rows[j][i])), ..*self }
    }

    #[inline(never)]
    fn apply_raw(&self, entries: &Ints) -> Ints {
        each!(|i| dot(&self.rows[i], entries))
    }

    #[inline(never)]
    pub fn apply(&self, vector: &Vector) -> Vector {
        Vector::new(self.apply_raw(&vector.entries), self.exponent + vector.exponent + 31)
    }

    /// `self · other`.
    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        let columns = other.transposed();
        Self::new(each!(|i| columns.apply_raw(&self.rows[i])), self.exponent + other.exponent + 31)
    }

    /// The inverse transpose times the determinant, which takes normals along.
    #[inline(never)]
    pub fn cofactors(&self) -> Self {
        let [a, b, c] = &self.rows;
        Self::new([cross(b, c), cross(c, a), cross(a, b)], 2 * self.exponent + 31)
    }

    /// Whether it turns a right hand into a left.
    #[inline(never)]
    pub fn mirrors(&self) -> bool {
        let [a, b, c] = &self.rows;
        dot(a, &cross(b, c)) < 0
    }

    /// Whether it keeps angles, within about 1/2,000: it only turns, mirrors and scales evenly.
    #[inline(never)]
    pub fn keeps_angles(&self) -> bool {
        let [a, b, c] = self.rows.map(|row| each!(|i| row[i] >> 16));
        let square = super::dot(a, a);
        let errors = [(b, b, square), (c, c, square), (a, b, 0), (b, c, 0), (c, a, 0)];
        errors.iter().all(|&(p, q, due)| magnitude(super::dot(p, q) - due) < square as u32 >> 11)
    }
}

impl Affine {
    pub const IDENTITY: Self = Self {
        linear: Matrix { rows: [[1 << 29, 0, 0], [0, 1 << 29, 0], [0, 0, 1 << 29]], exponent: -29 },
        offset: Vector { entries: [0; 3], exponent: ZERO_EXPONENT },
    };

    /// The map that adds `by`, then applies `self`.
    pub fn shifted(&self, by: &Vector) -> Self {
        Self { offset: if by.is_zero() { self.offset } else { self.apply(by) }, ..*self }
    }

    /// The map that applies `inner`, then `self`.
    #[inline(never)]
    pub fn after(&self, inner: &Self) -> Self {
        Self { linear: self.linear.times(&inner.linear), offset: self.apply(&inner.offset) }
    }

    pub fn apply(&self, point: &Vector) -> Vector {
        self.linear.apply(point).plus(&self.offset)
    }
}
