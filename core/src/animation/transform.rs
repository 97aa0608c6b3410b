//! The matrices of joints, which need only 32-bit products.
//!
//! Sums wrap and results are clamped, so no stored value can make them overflow.

use bytemuck::{Pod, Zeroable};

use super::stored::{MATRIX_BITS, REACH, ShortTransform};
use crate::math::wide::{leading_zeros, mul_short};
use crate::math::{Ints, Rotation, cross, dot, each, magnitude};

/// `value`, within ±32,767.
#[inline(always)]
pub(super) fn short(value: i32) -> i32 {
    if value as i16 as i32 == value { value } else { 0x7FFF ^ (value >> 31) }
}

/// `value / 2^bits`, rounded.
#[inline(always)]
pub(super) fn rounded(value: i32, bits: u32) -> i32 {
    ((value >> (bits - 1)) + 1) >> 1
}

/// Rows of 16-bit entries with 14 fraction bits, so that they lie within ±2.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Matrix(pub [Ints; 3]);

/// An affine map, in a rig's units.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Transform {
    pub linear: Matrix,
    /// Within ±[`REACH`].
    pub offset: Ints,
}

impl Matrix {
    #[inline(never)]
    pub fn from_rows(rows: &[[i16; 3]; 3]) -> Self {
        Self(each!(|row| each!(|column| rows[row][column].into())))
    }

    #[inline(never)]
    pub fn from_rotation(rotation: &Rotation) -> Self {
        let axes = rotation.to_axis_bits();
        Self(each!(|row| each!(|column| short(rounded(axes[column][row], 30 - MATRIX_BITS)))))
    }

    #[inline(never)]
    pub fn transposed(&self) -> Self {
        Self(each!(|row| each!(|column| self.0[column][row])))
    }

    /// `self · other`.
    #[inline(never)]
    pub fn times(&self, other: &Self) -> Self {
        let mut product = *self;
        for row in &mut product.0 {
            *row = each!(|column| short(rounded(dot(*row, each!(|i| other.0[i][column])), MATRIX_BITS)));
        }
        product
    }

    /// Multiplies each column by its factor, which has 14 fraction bits.
    #[inline(never)]
    pub fn scale(&mut self, factors: &Ints) {
        for row in &mut self.0 {
            *row = each!(|column| short(rounded(row[column] * short(factors[column]), MATRIX_BITS)));
        }
    }

    /// For a `vector` within ±2^29.
    #[inline(never)]
    pub fn apply(&self, vector: &Ints) -> Ints {
        let term = |row: usize, i: usize| mul_short(vector[i] << (16 - MATRIX_BITS), self.0[row][i]);
        each!(|row| term(row, 0).wrapping_add(term(row, 1)).wrapping_add(term(row, 2)))
    }

    /// The matrix for normals. It is right but for a factor, and keeps its precision however small this one is.
    #[inline(never)]
    pub fn cofactors(&self) -> Self {
        let enlarged;
        let mut rows = &self.0;
        if size(&rows[0]) < 1 << (MATRIX_BITS - 2) {
            enlarged = self.enlarged();
            rows = &enlarged.0;
        }
        Self(each!(|row| {
            let products = cross(rows[(row + 1) % 3], rows[(row + 2) % 3]);
            each!(|column| products[column] >> MATRIX_BITS)
        }))
    }

    /// Doubled until its largest entry is at least 1/2.
    #[cold]
    #[inline(never)]
    fn enlarged(&self) -> Self {
        let largest = self.0.iter().fold(1, |all, row| all | size(row));
        let doublings = leading_zeros(largest).saturating_sub(32 - MATRIX_BITS);
        Self(self.0.map(|row| row.map(|entry| entry << doublings)))
    }
}

/// A number with as many bits as the largest entry of `row`.
#[inline(always)]
fn size(row: &Ints) -> u32 {
    magnitude(row[0]) | magnitude(row[1]) | magnitude(row[2])
}

impl Transform {
    #[inline(always)]
    pub fn from_stored(stored: &ShortTransform) -> Self {
        Self { linear: Matrix::from_rows(&stored.rows), offset: stored.offset }
    }

    /// The map that applies `first`, then this.
    #[inline(never)]
    pub fn after(&self, first: &Self) -> Self {
        let mut map = Self { linear: self.linear.times(&first.linear), offset: self.offset };
        map.move_by(&self.linear.apply(&first.offset));
        map
    }

    #[inline(always)]
    pub fn move_by(&mut self, step: &Ints) {
        self.offset = each!(|i| self.offset[i].wrapping_add(step[i]).clamp(-REACH, REACH));
    }
}
