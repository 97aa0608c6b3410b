//! The two precisions of the one pipeline.

use core::fmt::Debug;

use bytemuck::Pod;

use crate::math::compact::{COMPACT, looped};
use crate::math::wide::{
    NARROW, divide, dot_short, dot_wide, few_leading_zeros, mul_fraction, mul_half_fraction, mul_short,
    mul_wide, quick_leading_zeros,
};
use crate::math::{Ints, curves, each, magnitude};

/// For panels: 32-bit products in hot paths, 16-bit depth, 5 sub-pixel bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fast;

/// For reference images and large worlds: 32-bit depth, 8 sub-pixel bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fine;

/// [`Fast`] or [`Fine`].
pub trait Precision: Arithmetic {
    /// One entry of the depth buffer.
    type Depth: Pod + Ord + Default + Debug + Into<u32> + Send + Sync;
    /// Whether this is [`Fine`].
    const FINE: bool;
    /// The longest side of a picture, in pixels.
    const MAX_SIDE: u16;
    /// The most lights in a scene, ambient ones aside.
    const MAX_LIGHTS: usize;

    /// The stored form of a level of nearness.
    #[doc(hidden)]
    fn depth(level: Self::Level) -> Self::Depth;
}

impl Precision for Fast {
    type Depth = u16;
    const FINE: bool = false;
    const MAX_SIDE: u16 = 1024;
    const MAX_LIGHTS: usize = 8;

    #[inline(always)]
    fn depth(level: i32) -> u16 {
        (level as u32 >> 16) as u16
    }
}

impl Precision for Fine {
    type Depth = u32;
    const FINE: bool = true;
    const MAX_SIDE: u16 = 8192;
    const MAX_LIGHTS: usize = 64;

    #[inline(always)]
    fn depth(level: i64) -> u32 {
        Self::from_level(level) as u32
    }
}

/// The number formats that differ between the precisions. Not part of the API.
pub trait Arithmetic: Copy + Default + Send + Sync + 'static {
    /// A mesh position, from its meshlet's centre.
    type Offset: Stored;
    /// A component of a mesh normal.
    type Normal: Stored;
    /// A mesh texture coordinate, from its meshlet's base.
    type Uv: Stored;
    /// A position on the screen, in sub-pixels. Places sort by y, then by x.
    type Place: Pod + Ord + Send;
    /// A value that is blended across a triangle: from 0 to [`Self::LANE_LIMIT`].
    type Lane: Pod + Into<i32> + Send;
    /// A value that is linear on screen. It wraps outside its triangle.
    type Level: Copy;
    /// Room for one `T` per light.
    type PerLight<T: Pod + Send>: Pod + Send + AsRef<[T]> + AsMut<[T]>;

    /// The most that a lane holds, with room above it for rounding errors.
    const LANE_LIMIT: i32;
    /// Fraction bits of a screen coordinate.
    const SUBPIXEL_BITS: u32;
    /// An offset lies within ±2^this.
    const OFFSET_BITS: u32;
    /// Times this, a stored normal has 14 fraction bits.
    const NORMAL_FACTOR: i32;
    /// Fraction bits of a vertex matrix.
    const MATRIX_BITS: u32;
    /// Fraction bits of the factor in [`Self::times`].
    const FRACTION_BITS: u32;

    /// Joins x and y, which lie in a guard band.
    fn place(x: i32, y: i32) -> Self::Place;
    /// The x and y of a place.
    fn coordinates(place: Self::Place) -> [i32; 2];
    /// `value`, which is in range, as a lane.
    fn lane(value: i32) -> Self::Lane;
    /// Half of [`Self::times`], which is cheaper.
    fn half_times(value: i32, fraction: u32) -> i32;
    /// `2^31 / m` as a factor for [`Self::times`], for `m` of at least 2^31.
    fn reciprocal(m: u32) -> u32;
    /// `value · fraction`, rounded down, for a fraction below 1.
    fn times(value: i32, fraction: u32) -> i32;
    /// `a · a_share + b · b_share`, for shares as in [`Self::times`].
    fn blend(a: i32, a_share: u32, b: i32, b_share: u32) -> i32;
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
    fn level(a: i32, b: i32, factors: [Self::Level; 2], shift: u32) -> Self::Level;
    /// One of those factors, which has as many bits as a level.
    fn factor(wide: i64) -> Self::Level;
    /// Extra fraction bits of a level.
    const LEVEL_BITS: u32;
    /// `value` as a level.
    fn to_level(value: i32) -> Self::Level;
    /// The whole part of a level.
    fn from_level(level: Self::Level) -> i32;
    /// `level + step · count`.
    fn advance(level: Self::Level, step: Self::Level, count: i32) -> Self::Level;
}

/// An integer type that a mesh stores.
pub trait Stored: Pod + Into<i32> + TryFrom<i32> + Default {}
impl Stored for i8 {}
impl Stored for i16 {}
impl Stored for i32 {}

impl Arithmetic for Fast {
    type Offset = i16;
    type Normal = i8;
    type Uv = i16;
    type Place = i32;
    type Lane = u16;
    type Level = i32;
    type PerLight<T: Pod + Send> = [T; <Fast as Precision>::MAX_LIGHTS];

    const SUBPIXEL_BITS: u32 = 5;
    const OFFSET_BITS: u32 = 14;
    const NORMAL_FACTOR: i32 = 129;
    const MATRIX_BITS: u32 = 16;
    const FRACTION_BITS: u32 = 16;
    const LEVEL_BITS: u32 = 0;
    const LANE_LIMIT: i32 = 0xFF00;

    #[inline(always)]
    fn place(x: i32, y: i32) -> i32 {
        (y << 16) + (x + 0x8000)
    }

    #[inline(always)]
    fn coordinates(place: i32) -> [i32; 2] {
        [(place & 0xFFFF) - 0x8000, place >> 16]
    }

    #[inline(always)]
    fn lane(value: i32) -> u16 {
        value as u16
    }

    #[inline(always)]
    fn half_times(value: i32, fraction: u32) -> i32 {
        mul_half_fraction(value, fraction)
    }

    #[inline(always)]
    fn reciprocal(m: u32) -> u32 {
        curves::reciprocal_table(m)
    }

    #[inline(always)]
    fn times(value: i32, fraction: u32) -> i32 {
        mul_fraction(value, fraction)
    }

    #[inline(always)]
    fn blend(a: i32, a_share: u32, b: i32, b_share: u32) -> i32 {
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

    #[cfg_attr(compact, inline(never))]
    #[cfg_attr(not(compact), inline(always))]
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
    fn level(a: i32, b: i32, factors: [i32; 2], shift: u32) -> i32 {
        let sum = mul_wide(a, factors[0]) + mul_wide(b, factors[1]) + i64::from(1u32 << (shift % 32) >> 1);
        (sum >> (shift % 32)) as i32
    }

    #[inline(always)]
    fn to_level(value: i32) -> i32 {
        value
    }

    #[inline(always)]
    fn from_level(level: i32) -> i32 {
        level
    }

    #[inline(always)]
    fn advance(level: i32, step: i32, count: i32) -> i32 {
        level.wrapping_add(step.wrapping_mul(count))
    }
}

impl Arithmetic for Fine {
    type Offset = i32;
    type Normal = i16;
    type Uv = i32;
    type Place = i64;
    type Lane = i32;
    type Level = i64;
    type PerLight<T: Pod + Send> = [T; <Fine as Precision>::MAX_LIGHTS];

    const SUBPIXEL_BITS: u32 = 8;
    const OFFSET_BITS: u32 = 29;
    const NORMAL_FACTOR: i32 = 1;
    const MATRIX_BITS: u32 = 30;
    const FRACTION_BITS: u32 = 31;
    const LEVEL_BITS: u32 = 22;
    const LANE_LIMIT: i32 = 1 << 30;

    #[inline(always)]
    fn place(x: i32, y: i32) -> i64 {
        (i64::from(y) << 32) + i64::from(x + (1 << 30))
    }

    #[inline(always)]
    fn coordinates(place: i64) -> [i32; 2] {
        [place as i32 - (1 << 30), (place >> 32) as i32]
    }

    #[inline(always)]
    fn lane(value: i32) -> i32 {
        value
    }

    #[inline(always)]
    fn half_times(value: i32, fraction: u32) -> i32 {
        (mul_wide(value, fraction as i32) >> 32) as i32
    }

    #[inline(always)]
    fn reciprocal(m: u32) -> u32 {
        curves::reciprocal_newton(m)
    }

    #[inline(always)]
    fn times(value: i32, fraction: u32) -> i32 {
        (mul_wide(value, fraction as i32) >> 31) as i32
    }

    #[inline(always)]
    fn blend(a: i32, a_share: u32, b: i32, b_share: u32) -> i32 {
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
    fn level(a: i32, b: i32, factors: [i64; 2], shift: u32) -> i64 {
        let sum = i128::from(a) * i128::from(factors[0]) + i128::from(b) * i128::from(factors[1]);
        (sum >> (shift & 63)) as i64
    }

    #[inline(always)]
    fn to_level(value: i32) -> i64 {
        i64::from(value) << Self::LEVEL_BITS
    }

    #[inline(always)]
    fn from_level(level: i64) -> i32 {
        (level >> Self::LEVEL_BITS) as i32
    }

    #[inline(always)]
    fn advance(level: i64, step: i64, count: i32) -> i64 {
        level.wrapping_add(step.wrapping_mul(count.into()))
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
    /// For a `divisor` in 1..2^30.
    #[inline(always)]
    pub fn new(divisor: i32) -> Self {
        if COMPACT { Self::shared(divisor) } else { Self::inlined(divisor) }
    }

    /// The same, for work outside the hot loops: one copy serves every caller.
    #[inline(never)]
    pub fn shared(divisor: i32) -> Self {
        Self::inlined(divisor)
    }

    #[inline(always)]
    fn inlined(divisor: i32) -> Self {
        // The second form tells the compiler that the count is a valid shift.
        let headroom = if NARROW {
            few_leading_zeros(divisor as u32).wrapping_sub(2)
        } else {
            (divisor << 2 | 1).leading_zeros()
        };
        let reciprocal = P::reciprocal((divisor as u32).wrapping_shl(headroom) << 2);
        Self { reciprocal, headroom, precision: core::marker::PhantomData }
    }

    /// `value / divisor` with 28 fraction bits, for a value up to twice the divisor.
    #[inline(always)]
    pub fn ratio(self, value: i32) -> i32 {
        P::half_times(value.wrapping_shl(self.headroom), self.reciprocal)
    }
}

/// A vector split into direction and length.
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
    let parts: Ints = looped!(|i| mul_short(vector[i], direction[i]));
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
