//! Single-precision floats, handled with integers alone.

use crate::math::Fx;
use crate::parse::{Decimal, Number};

/// A type that a file's coordinates can be read as.
pub trait Coordinate: Number {
    /// The nearest value, or `None` if it is out of range.
    fn from_single(single: Single) -> Option<Self>;
}

/// The bits of a finite `f32`. It holds any file's coordinates, and links no float code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Single(pub(super) u32);

impl Single {
    /// With 30 bits, a float's mantissa counts in 2^(its stored exponent + this).
    const EXPONENT_OFFSET: i32 = -127 - 29;

    /// `None` for a NaN or an infinity.
    #[inline(always)]
    pub fn from_bits(bits: u32) -> Option<Self> {
        (bits << 1 >> 24 != 255).then_some(Self(bits))
    }

    /// For `f32::from_bits`.
    pub fn to_bits(self) -> u32 {
        self.0
    }

    /// An integer that sorts as the float does.
    #[inline(always)]
    pub(super) fn rank(self) -> i32 {
        (self.0 ^ ((self.0 as i32 >> 31) as u32 >> 1)) as i32
    }

    /// The inverse of [`Single::rank`].
    pub(super) fn from_rank(rank: i32) -> Self {
        Self(Self(rank as u32).rank() as u32)
    }

    #[inline(always)]
    pub(super) fn stored_exponent(self) -> i32 {
        (self.0 << 1 >> 24) as i32
    }

    /// The least exponent with which [`Single::in_units`] holds all of these.
    pub(super) fn exponent_for(all: &[Self]) -> i32 {
        // Zero would otherwise get a mantissa's leading bit.
        all.iter().fold(32, |most, single| most.max(single.stored_exponent())) + Self::EXPONENT_OFFSET
    }

    /// How far a mantissa with this `stored` exponent is shifted right to count in 2^`exponent`.
    #[inline(always)]
    pub(super) fn shift_for(stored: i32, exponent: i32) -> u8 {
        (exponent - Self::EXPONENT_OFFSET - stored).clamp(0, 30) as u8 + 1
    }

    /// In units of 2^`exponent`, less than one off. One that needs over 30 bits gets a value that has 30.
    pub(super) fn in_units(self, exponent: i32) -> i32 {
        self.shifted(Self::shift_for(self.stored_exponent(), exponent))
    }

    /// Its sign and its mantissa, shifted by what [`Single::shift_for`] gives.
    #[inline(always)]
    pub(super) fn shifted(self, shift: u8) -> i32 {
        // With 31 bits, the longest shift leaves none. So 0 and -0 meet.
        let mantissa = (self.0 << 8 | 1 << 31) >> 1;
        let (size, sign) = (mantissa.wrapping_shr(shift.into()) as i32, self.0 as i32 >> 31);
        (size ^ sign).wrapping_sub(sign)
    }
}

impl Coordinate for Single {
    #[inline(always)]
    fn from_single(single: Single) -> Option<Self> {
        Some(single)
    }
}

impl Coordinate for f64 {
    #[inline(always)]
    fn from_single(single: Single) -> Option<Self> {
        Some(f32::from_bits(single.0).into())
    }
}

impl Coordinate for Fx {
    fn from_single(single: Single) -> Option<Self> {
        // In halves of a step, which leaves a bit to round by. From 4,096 on, a float has no such bit.
        let exponent = Single::exponent_for(&[single]).max(-17);
        let halves = i64::from(single.in_units(exponent)) << (exponent + 17).min(8);
        i32::try_from((halves + 1) >> 1).ok().map(Self::from_bits)
    }
}

/// A number as 32 bits, of which the highest is set, times 2^the second.
type Binary = (u32, i32);

/// 10^1, 10^2, 10^4 and so on up to 10^64, or their inverses.
const fn powers(mut power: f64) -> [Binary; 7] {
    let (mut table, mut place) = ([(0, 0); 7], 0);
    while place < table.len() {
        let bits = power.to_bits();
        table[place] = (((bits << 11 | 1 << 63) >> 32) as u32, (bits >> 52) as i32 - 1023 - 31);
        (power, place) = (power * power, place + 1);
    }
    table
}

/// The highest 32 bits of `wide`, which is not zero, times 2^`exponent`.
fn normalized(wide: u64, exponent: i32) -> Binary {
    let zeros = wide.leading_zeros() % 64;
    ((wide << zeros >> 32) as u32, exponent + 32 - zeros as i32)
}

impl Number for Single {
    /// It is at most a unit in the last place from the nearest float. Numbers below 10^-38 become zero.
    fn from_decimal(decimal: Decimal<'_>) -> Option<Self> {
        let (sign, power) = (u32::from(decimal.negative) << 31, decimal.exponent.clamp(-127, 127));
        if decimal.digits == 0 {
            return Some(Self(sign));
        }
        let table = if power < 0 { &const { powers(0.1) } } else { &const { powers(10.0) } };
        let factors = (0..).zip(table).filter(|(bit, _)| power.unsigned_abs() >> bit & 1 != 0);
        let (mantissa, exponent) = factors.fold(normalized(decimal.digits, 0), |product, (_, factor)| {
            normalized(u64::from(product.0) * u64::from(factor.0), product.1 + factor.1)
        });
        // The mantissa's leading bit, and a carry out of it, are added to the stored exponent.
        match exponent + 31 + 127 {
            ..=0 => Some(Self(sign)),
            255.. => None,
            stored => Self::from_bits(sign | ((((stored - 1) as u32) << 23) + (mantissa >> 7).div_ceil(2))),
        }
    }
}
