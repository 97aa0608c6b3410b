//! Integer operations that Cortex-M0 has no instruction for.
//!
//! Each has a version built from 32-bit products, several times faster there than the compiler's
//! library call. Both versions give the same bits.

use super::Ints;
use super::hint::opaque;

/// Whether this CPU lacks long multiplies, division and a leading-zero count. Stable Rust cannot ask
/// for Thumb-1 by name, but it is the Arm instruction set without atomics.
pub(crate) const NARROW: bool = cfg!(all(target_arch = "arm", not(target_has_atomic = "32")));

/// The whole product.
#[inline(always)]
pub(crate) fn mul_wide(a: i32, b: i32) -> i64 {
    if NARROW { narrow::mul_wide(a, b) } else { i64::from(a) * i64::from(b) }
}

/// `a · fraction / 65,536`, rounded down, for a `fraction` below 65,536.
#[inline(always)]
pub(crate) fn mul_fraction(a: i32, fraction: u32) -> i32 {
    if NARROW { narrow::mul_fraction(a, fraction) } else { (mul_wide(a, fraction as i32) >> 16) as i32 }
}

/// Half of [`mul_fraction`], rounded down. Where there is a long multiply, this is its high word.
#[inline(always)]
pub(crate) fn mul_half_fraction(a: i32, fraction: u32) -> i32 {
    if NARROW {
        mul_fraction(a, fraction) >> 1
    } else {
        (mul_wide(a, opaque(fraction << 15) as i32) >> 32) as i32
    }
}

/// `a · b / 65,536`, rounded down, for a `b` within ±32,768.
#[inline(always)]
pub(crate) fn mul_short(a: i32, b: i32) -> i32 {
    if NARROW { narrow::mul_short(a, b) } else { (mul_wide(a, b) >> 16) as i32 }
}

/// The low 32 bits of `(base + row · short) / 65,536`, for components of `short` within ±16,384.
#[inline(always)]
pub(crate) fn dot_short(base: i64, row: Ints, short: Ints) -> i32 {
    if NARROW {
        narrow::dot_short(base, row, short)
    } else {
        (base.wrapping_add(dot_wide(row, short)) >> 16) as i32
    }
}

/// The whole dot product, for components within ±2^30 on one side.
#[inline(always)]
pub(crate) fn dot_wide(a: Ints, b: Ints) -> i64 {
    mul_wide(a[0], b[0]) + mul_wide(a[1], b[1]) + mul_wide(a[2], b[2])
}

/// The number of leading zero bits; 32 for zero.
#[inline(always)]
pub(crate) fn leading_zeros(value: u32) -> u32 {
    if NARROW { narrow::leading_zeros(value) } else { value.leading_zeros() }
}

/// `numerator · 2^21 / denominator`, less than 1 off, for both within ±1,023 and a positive
/// denominator. The last bit differs between CPUs, and callers must not depend on it.
#[inline(always)]
pub(crate) fn small_ratio(numerator: i32, denominator: i32) -> i32 {
    if NARROW {
        narrow::small_ratio(numerator, denominator)
    } else if denominator > 0 {
        (numerator << 21) / denominator
    } else {
        0
    }
}

mod narrow {
    use crate::math::{Ints, each};

    #[inline(never)]
    pub(super) fn mul_wide(a: i32, b: i32) -> i64 {
        let (a_high, a_low, b_high, b_low) = (a >> 16, a & 0xFFFF, b >> 16, b & 0xFFFF);
        let low = a_low as u32 * b_low as u32;
        let first = a_high * b_low + (low >> 16) as i32;
        let second = a_low * b_high + (first & 0xFFFF);
        let high = a_high * b_high + (first >> 16) + (second >> 16);
        i64::from(high) << 32 | i64::from(a.wrapping_mul(b) as u32)
    }

    #[inline(always)]
    pub(super) fn mul_fraction(a: i32, fraction: u32) -> i32 {
        (a >> 16) * fraction as i32 + (((a as u32 & 0xFFFF) * fraction) >> 16) as i32
    }

    #[inline(always)]
    pub(super) fn mul_short(a: i32, b: i32) -> i32 {
        (a >> 16) * b + (((a & 0xFFFF) * b) >> 16)
    }

    #[inline(always)]
    pub(super) fn dot_short(base: i64, row: Ints, short: Ints) -> i32 {
        let (mut high, mut low) = ((base >> 16) as i32, base as i32 & 0xFFFF);
        each!(|i| {
            // Signed low halves keep the sum of three products within 32 bits.
            high = high.wrapping_add((row[i].wrapping_add(0x8000) >> 16).wrapping_mul(short[i]));
            low = low.wrapping_add(i32::from(row[i] as i16).wrapping_mul(short[i]));
        });
        high.wrapping_add(low >> 16)
    }

    #[inline(always)]
    pub(super) fn leading_zeros(mut value: u32) -> u32 {
        static OF_BYTE: [u8; 256] = {
            let (mut table, mut byte) = ([0; 256], 0);
            while byte < 256 {
                table[byte] = (byte as u32).leading_zeros() as u8;
                byte += 1;
            }
            table
        };
        let mut dropped = 0;
        each!(|bits in 16, 8| if value >> bits != 0 {
            value >>= bits;
            dropped += bits as u32;
        });
        u32::from(OF_BYTE[value as usize & 255]) - dropped
    }

    #[inline(always)]
    pub(super) fn small_ratio(numerator: i32, denominator: i32) -> i32 {
        static INVERSES: [u32; 1024] = {
            let (mut table, mut n) = ([0; 1024], 1);
            while n < 1024 {
                table[n] = ((1 << 31) + n as u32 / 2) / n as u32;
                n += 1;
            }
            table
        };
        let inverse = INVERSES[denominator as usize & 1023];
        numerator * (inverse >> 10) as i32 + ((numerator * (inverse & 1023) as i32 + 512) >> 10)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn narrow_products_are_exact(a: i32, b: i32, fraction: u16, short in -32768..=32768) {
            prop_assert_eq!(narrow::mul_wide(a, b), mul_wide(a, b));
            prop_assert_eq!(narrow::mul_fraction(a, fraction.into()), mul_fraction(a, fraction.into()));
            prop_assert_eq!(narrow::mul_short(a, short), mul_short(a, short));
        }

        #[test]
        fn narrow_dot_is_exact(
            base: i64,
            row in prop::array::uniform3(-(1 << 30)..=1 << 30),
            short in prop::array::uniform3(-16384..=16384),
        ) {
            prop_assert_eq!(narrow::dot_short(base, row, short), dot_short(base, row, short));
        }
    }

    #[test]
    fn narrow_leading_zeros_match_at_every_length() {
        for value in (0..32).flat_map(|bit| [1 << bit, (1 << bit) - 1, u32::MAX >> bit]) {
            assert_eq!(narrow::leading_zeros(value), value.leading_zeros());
        }
    }

    #[test]
    fn every_small_ratio_is_less_than_one_off() {
        for (n, d) in (-1023..1024).flat_map(|n| (1..1024).map(move |d| (n, d))) {
            for ratio in [small_ratio(n, d), narrow::small_ratio(n, d)] {
                assert!(
                    (i64::from(ratio) * i64::from(d) - (i64::from(n) << 21)).abs() < i64::from(d),
                    "{n}/{d}"
                );
            }
        }
    }
}
