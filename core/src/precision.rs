//! The number formats that the pipeline is compiled for.

use core::fmt::Debug;

use bytemuck::Pod;

use crate::math::wide::{
    THUMB1, divide, dot_short, dot_wide, few_leading_zeros, mul_fraction, mul_half_fraction, mul_short,
    mul_wide, quick_leading_zeros,
};
use crate::math::{Ints, curves, each, magnitude};

/// For panels: 32-bit products in hot paths, 16-bit depth, 5 sub-pixel bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fast;

/// [`Fast`] with 32-bit depth, for a panel's scene that is deep or has decals. It draws the same meshes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wide;

/// For reference images and large worlds: 32-bit depth, 8 sub-pixel bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fine;

/// [`Fast`], [`Wide`] or [`Fine`].
pub trait Precision: Arithmetic {
    /// One entry of the depth buffer.
    type Depth: Pod + Ord + Default + Debug + Into<u32> + Send + Sync;
    /// Whether this is [`Fine`].
    const FINE: bool;
    /// The longest side of a picture, in pixels.
    const MAX_SIDE: u16;
    /// The most lights in a scene, ambient ones aside.
    const MAX_LIGHTS: usize;

    /// The stored form of an interpolated depth.
    #[doc(hidden)]
    fn depth(value: Self::Interpolant) -> Self::Depth;
}

impl Precision for Fast {
    type Depth = u16;
    const FINE: bool = false;
    const MAX_SIDE: u16 = 1024;
    const MAX_LIGHTS: usize = 8;

    #[inline(always)]
    fn depth(value: i32) -> u16 {
        (value as u32 >> 16) as u16
    }
}

impl Precision for Wide {
    type Depth = u32;
    const FINE: bool = false;
    const MAX_SIDE: u16 = Fast::MAX_SIDE;
    const MAX_LIGHTS: usize = Fast::MAX_LIGHTS;

    #[inline(always)]
    fn depth(value: i32) -> u32 {
        value as u32
    }
}

impl Precision for Fine {
    type Depth = u32;
    const FINE: bool = true;
    const MAX_SIDE: u16 = 8192;
    const MAX_LIGHTS: usize = 64;

    #[inline(always)]
    fn depth(value: i64) -> u32 {
        Self::whole_part(value) as u32
    }
}

/// The number formats that differ between the precisions. Not part of the API.
#[doc(hidden)]
pub trait Arithmetic: Copy + Default + Send + Sync + 'static {
    /// A mesh position, from its meshlet's centre.
    type Offset: Stored;
    /// A component of a mesh normal.
    type Normal: Stored;
    /// A mesh texture coordinate, from its meshlet's base.
    type Uv: Stored;
    /// A position on the screen, in sub-pixels. Positions sort by y, then by x.
    type Position: Pod + Ord + Send;
    /// A vertex's value that is interpolated across a triangle: from 0 to [`Self::VARYING_LIMIT`].
    type Varying: Pod + Into<i32> + Send;
    /// A value that is linear on the screen, as it is stepped. It wraps outside its triangle.
    type Interpolant: Copy;
    /// Room for one `T` per light.
    type PerLight<T: Pod + Send>: Pod + Send + AsRef<[T]> + AsMut<[T]>;

    /// The most that a varying holds, with room above it for rounding errors.
    const VARYING_LIMIT: i32;
    /// The low bits of a vertex's depth that the depth buffer lacks.
    const DROPPED_DEPTH_BITS: u32;
    /// Fraction bits of a screen coordinate.
    const SUBPIXEL_BITS: u32;
    /// An offset lies within ±2^this.
    const OFFSET_BITS: u32;
    /// Times this, a stored normal has 14 fraction bits.
    const NORMAL_FACTOR: i32;
    /// Fraction bits of a vertex matrix.
    const MATRIX_BITS: u32;
    /// Fraction bits of the factor in [`Self::mul_fraction`].
    const FRACTION_BITS: u32;

    /// Joins x and y, which lie in a guard band.
    fn position(x: i32, y: i32) -> Self::Position;
    /// The x and y of a position.
    fn coordinates(position: Self::Position) -> [i32; 2];
    /// `value`, which is in range, as a varying.
    fn varying(value: i32) -> Self::Varying;
    /// Half of [`Self::mul_fraction`], which is cheaper.
    fn mul_half_fraction(value: i32, fraction: u32) -> i32;
    /// `2^31 / m` as a factor for [`Self::mul_fraction`], for `m` of at least 2^31.
    fn reciprocal(m: u32) -> u32;
    /// `value · fraction`, rounded down, for a fraction below 1.
    fn mul_fraction(value: i32, fraction: u32) -> i32;
    /// `a · a_share + b · b_share`, for shares as in [`Self::mul_fraction`].
    fn weighted_sum(a: i32, a_share: u32, b: i32, b_share: u32) -> i32;
    /// `2^31 / sqrt(m)`, below 65,536, for `m` of at least 2^30.
    fn inverse_root(m: u32) -> u32;
    /// `(base + row · offset) >> MATRIX_BITS`.
    fn transform(base: i64, row: Ints, offset: Ints) -> i32;
    /// `a · b - c · d`, for differences of screen coordinates in one triangle.
    fn determinant(a: i32, b: i32, c: i32, d: i32) -> i64;
    /// The rounded-down quotient and the remainder, for a positive divisor and a quotient that fits.
    fn divide(dividend: i64, divisor: i32) -> (i32, i32);
    /// `(a · factors[0] + b · factors[1]) >> shift`, where factors are coordinates times reciprocals.
    /// In [`Fast`] the shift is below 32.
    fn gradient(a: i32, b: i32, factors: [Self::Interpolant; 2], shift: u32) -> Self::Interpolant;
    /// One of those factors, which has as many bits as an interpolant.
    fn factor(wide: i64) -> Self::Interpolant;
    /// Extra fraction bits of an interpolant.
    const INTERPOLANT_BITS: u32;
    /// `value` as an interpolant.
    fn to_interpolant(value: i32) -> Self::Interpolant;
    /// The whole part of an interpolant.
    fn whole_part(value: Self::Interpolant) -> i32;
    /// `value + step · count`.
    fn advance(value: Self::Interpolant, step: Self::Interpolant, count: i32) -> Self::Interpolant;
    /// Scales a vertex's depth, or a step of it, for [`Precision::depth`].
    fn scale_depth(depth: Self::Interpolant) -> Self::Interpolant;
}

/// An integer type that a mesh stores.
pub trait Stored: Pod + Into<i32> + TryFrom<i32> + Default {
    /// The low bits of `value`.
    #[inline(always)]
    fn wrapped(value: i32) -> Self {
        bytemuck::try_pod_read_unaligned(&value.to_le_bytes()[..size_of::<Self>()]).unwrap_or_default()
    }
}
impl Stored for i8 {}
impl Stored for i16 {}
impl Stored for i32 {}

/// The precisions that compute in 32 bits. They differ only in what the depth buffer keeps.
#[doc(hidden)]
pub trait Short: Copy + Default + Send + Sync + 'static {
    /// Whether it keeps all 30 bits of a vertex's depth.
    const WIDE_DEPTH: bool;
}

impl Short for Fast {
    const WIDE_DEPTH: bool = false;
}

impl Short for Wide {
    const WIDE_DEPTH: bool = true;
}

impl<S: Short> Arithmetic for S {
    type Offset = i16;
    type Normal = i8;
    type Uv = i16;
    type Position = i32;
    type Varying = u16;
    type Interpolant = i32;
    type PerLight<T: Pod + Send> = [T; <Fast as Precision>::MAX_LIGHTS];

    const DROPPED_DEPTH_BITS: u32 = if S::WIDE_DEPTH { 0 } else { 14 };
    const SUBPIXEL_BITS: u32 = 5;
    const OFFSET_BITS: u32 = 14;
    const NORMAL_FACTOR: i32 = 129;
    const MATRIX_BITS: u32 = 16;
    const FRACTION_BITS: u32 = 16;
    const INTERPOLANT_BITS: u32 = 0;
    const VARYING_LIMIT: i32 = 0xFF00;

    #[inline(always)]
    fn position(x: i32, y: i32) -> i32 {
        (y << 16) + (x + 0x8000)
    }

    #[inline(always)]
    fn coordinates(position: i32) -> [i32; 2] {
        [(position & 0xFFFF) - 0x8000, position >> 16]
    }

    #[inline(always)]
    fn varying(value: i32) -> u16 {
        value as u16
    }

    #[inline(always)]
    fn mul_half_fraction(value: i32, fraction: u32) -> i32 {
        mul_half_fraction(value, fraction)
    }

    #[inline(always)]
    fn reciprocal(m: u32) -> u32 {
        curves::reciprocal_table(m)
    }

    #[inline(always)]
    fn mul_fraction(value: i32, fraction: u32) -> i32 {
        mul_fraction(value, fraction)
    }

    #[inline(always)]
    fn weighted_sum(a: i32, a_share: u32, b: i32, b_share: u32) -> i32 {
        mul_fraction(a, a_share).wrapping_add(mul_fraction(b, b_share))
    }

    #[inline(always)]
    fn inverse_root(m: u32) -> u32 {
        curves::inverse_root_table(m)
    }

    #[inline(always)]
    fn transform(base: i64, row: Ints, offset: Ints) -> i32 {
        dot_short(base, row, offset)
    }

    /// Coordinates span at most 2^15, and twice a triangle's area is at most its box's.
    #[inline(always)]
    fn determinant(a: i32, b: i32, c: i32, d: i32) -> i64 {
        a.wrapping_mul(b).wrapping_sub(c.wrapping_mul(d)).into()
    }

    #[inline(always)]
    fn divide(dividend: i64, divisor: i32) -> (i32, i32) {
        let (dividend, divisor) = (dividend as i32, divisor.max(1));
        // Flipping the bits of a negative dividend turns rounding down into unsigned division.
        let quotient = divide(magnitude(dividend), divisor as u32).0 as i32 ^ (dividend >> 31);
        (quotient, dividend - quotient * divisor)
    }

    #[inline(always)]
    fn factor(wide: i64) -> i32 {
        wide as i32
    }

    #[inline(always)]
    fn gradient(a: i32, b: i32, factors: [i32; 2], shift: u32) -> i32 {
        let sum = mul_wide(a, factors[0]) + mul_wide(b, factors[1]) + i64::from(1u32 << (shift % 32) >> 1);
        (sum >> (shift % 32)) as i32
    }

    #[inline(always)]
    fn to_interpolant(value: i32) -> i32 {
        value
    }

    #[inline(always)]
    fn whole_part(value: i32) -> i32 {
        value
    }

    #[inline(always)]
    fn advance(value: i32, step: i32, count: i32) -> i32 {
        value.wrapping_add(step.wrapping_mul(count))
    }

    /// A 16-bit depth is the high half of its word.
    #[inline(always)]
    fn scale_depth(depth: i32) -> i32 {
        if S::WIDE_DEPTH { depth } else { depth << 2 }
    }
}

impl Arithmetic for Fine {
    type Offset = i32;
    type Normal = i16;
    type Uv = i32;
    type Position = i64;
    type Varying = i32;
    type Interpolant = i64;
    type PerLight<T: Pod + Send> = [T; <Fine as Precision>::MAX_LIGHTS];

    const DROPPED_DEPTH_BITS: u32 = 0;
    const SUBPIXEL_BITS: u32 = 8;
    const OFFSET_BITS: u32 = 29;
    const NORMAL_FACTOR: i32 = 1;
    const MATRIX_BITS: u32 = 30;
    const FRACTION_BITS: u32 = 31;
    const INTERPOLANT_BITS: u32 = 22;
    const VARYING_LIMIT: i32 = 1 << 30;

    #[inline(always)]
    fn position(x: i32, y: i32) -> i64 {
        (i64::from(y) << 32) + i64::from(x + (1 << 30))
    }

    #[inline(always)]
    fn coordinates(position: i64) -> [i32; 2] {
        [position as i32 - (1 << 30), (position >> 32) as i32]
    }

    #[inline(always)]
    fn varying(value: i32) -> i32 {
        value
    }

    #[inline(always)]
    fn mul_half_fraction(value: i32, fraction: u32) -> i32 {
        (mul_wide(value, fraction as i32) >> 32) as i32
    }

    #[inline(always)]
    fn reciprocal(m: u32) -> u32 {
        curves::reciprocal_newton(m)
    }

    #[inline(always)]
    fn mul_fraction(value: i32, fraction: u32) -> i32 {
        (mul_wide(value, fraction as i32) >> 31) as i32
    }

    #[inline(always)]
    fn weighted_sum(a: i32, a_share: u32, b: i32, b_share: u32) -> i32 {
        (mul_wide(a, a_share as i32).wrapping_add(mul_wide(b, b_share as i32)) >> 31) as i32
    }

    #[inline(always)]
    fn inverse_root(m: u32) -> u32 {
        curves::inverse_root_newton(m)
    }

    #[inline(always)]
    fn transform(base: i64, row: Ints, offset: Ints) -> i32 {
        (base.wrapping_add(dot_wide(row, offset)) >> Self::MATRIX_BITS) as i32
    }

    #[inline(always)]
    fn determinant(a: i32, b: i32, c: i32, d: i32) -> i64 {
        mul_wide(a, b) - mul_wide(c, d)
    }

    #[inline(always)]
    fn divide(dividend: i64, divisor: i32) -> (i32, i32) {
        let (sign, divisor) = (dividend >> 63, i64::from(divisor.max(1)));
        let quotient = ((dividend ^ sign) as u64 / divisor as u64) as i64 ^ sign;
        (quotient as i32, (dividend - quotient * divisor) as i32)
    }

    #[inline(always)]
    fn factor(wide: i64) -> i64 {
        wide
    }

    #[inline(always)]
    fn gradient(a: i32, b: i32, factors: [i64; 2], shift: u32) -> i64 {
        let sum = i128::from(a) * i128::from(factors[0]) + i128::from(b) * i128::from(factors[1]);
        (sum >> (shift & 63)) as i64
    }

    #[inline(always)]
    fn to_interpolant(value: i32) -> i64 {
        i64::from(value) << Self::INTERPOLANT_BITS
    }

    #[inline(always)]
    fn whole_part(value: i64) -> i32 {
        (value >> Self::INTERPOLANT_BITS) as i32
    }

    #[inline(always)]
    fn advance(value: i64, step: i64, count: i32) -> i64 {
        value.wrapping_add(step.wrapping_mul(count.into()))
    }

    #[inline(always)]
    fn scale_depth(depth: i64) -> i64 {
        depth
    }
}

/// Divides several numbers by one.
#[derive(Clone, Copy)]
pub(crate) struct Divisor<P> {
    pub reciprocal: u32,
    /// The divisor's leading zeros, less two.
    pub headroom: u32,
    precision: core::marker::PhantomData<P>,
}

impl<P: Arithmetic> Divisor<P> {
    /// Stands in where nothing is divided.
    pub const UNUSED: Self = Self { reciprocal: 0, headroom: 0, precision: core::marker::PhantomData };

    /// For a `divisor` in 1..2^30.
    #[inline(always)]
    pub fn new(divisor: i32) -> Self {
        // The second form tells the compiler that the count is a valid shift.
        let headroom = if THUMB1 {
            few_leading_zeros(divisor as u32).wrapping_sub(2)
        } else {
            (divisor << 2 | 1).leading_zeros()
        };
        let reciprocal = P::reciprocal((divisor as u32).wrapping_shl(headroom) << 2);
        Self { reciprocal, headroom, precision: core::marker::PhantomData }
    }

    /// The same, for work outside the hot loops: one copy serves every caller.
    #[inline(never)]
    pub fn shared(divisor: i32) -> Self {
        Self::new(divisor)
    }

    /// `value / divisor` with 28 fraction bits, for a value up to twice the divisor.
    #[inline(always)]
    pub fn ratio(self, value: i32) -> i32 {
        P::mul_half_fraction(value.wrapping_shl(self.headroom), self.reciprocal)
    }
}

/// A vector's direction, and the inverse square of its length.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    /// With 14 fraction bits. Zero for the zero vector.
    pub direction: Ints,
    /// 1 / length² is `falloff / 2^15 · 2^-falloff_shift`.
    pub falloff: i32,
    pub falloff_shift: i32,
}

impl Unit {
    #[inline(always)]
    pub fn of<P: Arithmetic>(vector: Ints) -> Self {
        let zeros =
            quick_leading_zeros(magnitude(vector[0]) | magnitude(vector[1]) | magnitude(vector[2]) | 1);
        let short = each!(|i| (vector[i] << (zeros - 1)) >> 16);
        let square = crate::math::dot(short, short) as u32;
        let small = u32::from(square < 1 << 30);
        let inverse = P::inverse_root(square << (2 * small));
        Self {
            direction: each!(|i| (((short[i] * inverse as i32) >> (16 - small)) + 1) >> 1),
            falloff: ((inverse * inverse) >> 17) as i32,
            falloff_shift: 64 - 2 * (zeros + small) as i32,
        }
    }
}

/// The direction of [`Unit::of`], for work outside the hot loops: one copy serves every caller.
#[inline(never)]
pub(crate) fn direction_of(vector: &Ints) -> Ints {
    // This precision needs no table.
    Unit::of::<Fine>(*vector).direction
}

/// A little more than the length of `vector`, which has this `direction` and whose length fits.
#[inline(always)]
pub(crate) fn length_above(vector: &Ints, direction: &Ints) -> i32 {
    let parts: Ints = each!(|i| mul_short(vector[i], direction[i]));
    let length = (parts[0] + parts[1] + parts[2] + 3) << 2;
    length + (length >> 10)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of_any_length() -> impl Strategy<Value = i32> {
        (any::<i32>(), 0..32).prop_map(|(bits, dropped)| bits >> dropped)
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(10_000))]

        #[test]
        fn ratios_keep_their_bounds(divisor in of_any_length(), share in -1.0..=1.0) {
            let divisor = (divisor.unsigned_abs() >> 1).clamp(1, (1 << 30) - 1) as i32;
            let value = (f64::from(divisor) * share) as i32;
            let error = |ratio: i32| (f64::from(ratio) / 2f64.powi(28) - f64::from(value) / f64::from(divisor)).abs();
            prop_assert!(error(Divisor::<Fast>::new(divisor).ratio(value)) <= 2f64.powi(-15));
            prop_assert!(error(Divisor::<Fine>::new(divisor).ratio(value)) <= 2f64.powi(-26));
        }

        #[test]
        fn directions_and_falloffs_keep_their_bounds(vector in prop::array::uniform3(of_any_length())) {
            let square: f64 = vector.iter().map(|&part| f64::from(part).powi(2)).sum();
            prop_assume!(square > 0.0);
            for unit in [Unit::of::<Fast>(vector), Unit::of::<Fine>(vector)] {
                for (ours, part) in unit.direction.into_iter().zip(vector) {
                    prop_assert!((f64::from(ours) - f64::from(part) / square.sqrt() * 16384.0).abs() <= 2.0);
                }
                let falloff = f64::from(unit.falloff) * 2f64.powi(-15 - unit.falloff_shift);
                prop_assert!((falloff * square - 1.0).abs() <= 1e-3, "{}", falloff * square);
            }
        }
    }
}
