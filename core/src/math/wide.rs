//! Integer operations that Cortex-M0 has no instruction for.
//!
//! Each has a version built from 32-bit products, several times faster there than the compiler's
//! library call. Both versions give the same bits.

use super::{Ints, hint};

/// Whether this CPU runs Thumb-1, as Cortex-M0 does: it lacks long multiplies, division and a leading-zero count.
///
/// Stable Rust cannot ask for it by name, but it is the Arm instruction set without atomics. `--cfg thumb1` takes the
/// same branches on any CPU, for tests.
pub(crate) const THUMB1: bool = cfg!(any(thumb1, all(target_arch = "arm", not(target_has_atomic = "32"))));

/// The whole product.
#[inline(always)]
pub(crate) fn mul_wide(a: i32, b: i32) -> i64 {
    if THUMB1 { thumb1::mul_wide(a, b) } else { i64::from(a) * i64::from(b) }
}

/// `a · b / 2^30`, rounded down: the product where `b` has 30 fraction bits.
#[inline(always)]
pub(crate) fn mul_30(a: i32, b: i32) -> i32 {
    (mul_wide(a, b) >> 30) as i32
}

/// `a · fraction / 65,536`, rounded down, for a `fraction` below 65,536.
#[inline(always)]
pub(crate) fn mul_fraction(a: i32, fraction: u32) -> i32 {
    if THUMB1 { thumb1::mul_fraction(a, fraction) } else { (mul_wide(a, fraction as i32) >> 16) as i32 }
}

/// Half of [`mul_fraction`], rounded down. Where there is a long multiply, this is its high word.
#[inline(always)]
pub(crate) fn mul_half_fraction(a: i32, fraction: u32) -> i32 {
    if THUMB1 {
        mul_fraction(a, fraction) >> 1
    } else {
        (mul_wide(a, hint::opaque(fraction << 15) as i32) >> 32) as i32
    }
}

/// `a · b / 65,536`, rounded down, for a `b` within ±32,768.
#[inline(always)]
pub(crate) fn mul_short(a: i32, b: i32) -> i32 {
    if THUMB1 { thumb1::mul_short(a, b) } else { (mul_wide(a, b) >> 16) as i32 }
}

/// The low 32 bits of `(base + row · short) / 65,536`, for components of `short` within ±16,384.
#[inline(always)]
pub(crate) fn dot_short(base: i64, row: Ints, short: Ints) -> i32 {
    if THUMB1 {
        thumb1::dot_short(base, row, short)
    } else {
        (base.wrapping_add(dot_wide(row, short)) >> 16) as i32
    }
}

/// The whole dot product. It wraps, but not for components within ±2^30 on one side.
#[inline(always)]
pub(crate) fn dot_wide(a: Ints, b: Ints) -> i64 {
    mul_wide(a[0], b[0]).wrapping_add(mul_wide(a[1], b[1])).wrapping_add(mul_wide(a[2], b[2]))
}

/// [`dot_wide`], for work outside the hot loops. Where it is long, one copy serves every caller.
#[inline(always)]
pub(crate) fn shared_dot(a: &Ints, b: &Ints) -> i64 {
    #[inline(never)]
    fn shared(a: &Ints, b: &Ints) -> i64 {
        dot_wide(*a, *b)
    }
    if THUMB1 { shared(a, b) } else { dot_wide(*a, *b) }
}

/// The product over 2^32, within 2, for factors within ±2^30. It leaves out the product of the low halves, which makes it
/// three times as quick as [`mul_wide`] on a Cortex-M0.
#[inline(always)]
pub(crate) fn mul_high(a: i32, b: i32) -> i32 {
    let (a_high, a_low, b_high, b_low) = (a >> 16, a & 0xFFFF, b >> 16, b & 0xFFFF);
    a_high * b_high + ((a_high * b_low).wrapping_add(a_low * b_high) >> 16)
}

/// The dot product by [`mul_high`].
#[inline(never)]
pub(crate) fn dot_high(a: &Ints, b: &Ints) -> i32 {
    mul_high(a[0], b[0]) + mul_high(a[1], b[1]) + mul_high(a[2], b[2])
}

/// `dividend / divisor`, saturating. A divisor below 1 counts as 1. It is slow on any microcontroller.
#[inline(never)]
pub(crate) fn quotient(dividend: i64, divisor: i32) -> i32 {
    saturate(dividend / i64::from(divisor.max(1)))
}

/// The nearest `i32`.
#[inline(always)]
pub(crate) fn saturate(value: i64) -> i32 {
    i32::try_from(value).unwrap_or((value >> 63) as i32 ^ i32::MAX)
}

/// The number of leading zero bits; 32 for zero.
#[inline(always)]
pub(crate) fn leading_zeros(value: u32) -> u32 {
    if THUMB1 { thumb1::shared_leading_zeros(value) } else { value.leading_zeros() }
}

/// The same, for hot loops: no call.
#[inline(always)]
pub(crate) fn quick_leading_zeros(value: u32) -> u32 {
    if THUMB1 { thumb1::leading_zeros(value) } else { leading_zeros(value) }
}

/// The same, for a value below 2^30 that is usually above 2^22.
#[inline(always)]
pub(crate) fn few_leading_zeros(value: u32) -> u32 {
    if THUMB1 { thumb1::few_leading_zeros(value) } else { value.leading_zeros() }
}

/// The largest denominator of [`small_ratio`].
pub(crate) const SMALL_DIVISORS: i32 = if THUMB1 { thumb1::DIVISORS } else { 1024 };
/// The most by which a [`small_ratio`] is too high, times anything below its denominator.
pub(crate) const RATIO_EXCESS: i32 = if THUMB1 { thumb1::DIVISORS - 1 } else { 0 };

/// `numerator · 2^20 / denominator`, at most 1 off, for a numerator within ±2,047. `None` unless the
/// denominator is from 1 to [`SMALL_DIVISORS`]. The last bit differs between CPUs, and callers must
/// not depend on it.
#[inline(always)]
pub(crate) fn small_ratio(numerator: i32, denominator: i32) -> Option<i32> {
    if THUMB1 {
        return thumb1::small_ratio(numerator, denominator);
    }
    (1..=SMALL_DIVISORS).contains(&denominator).then(|| (numerator >> 31) + (numerator << 20) / denominator)
}

/// `numerator · 2^25 / denominator`, less than 2 off, for a numerator within ±2,047 and a denominator
/// above [`SMALL_DIVISORS`] and below 2,048. As for [`small_ratio`], the last bit differs.
#[inline(always)]
pub(crate) fn long_ratio(numerator: i32, denominator: i32) -> i32 {
    if THUMB1 {
        return thumb1::long_ratio(numerator, denominator);
    }
    let (scaled, denominator) = (numerator << 20, denominator.max(1));
    ((scaled / denominator) << 5) + ((scaled % denominator) << 5) / denominator
}

/// The quotient and remainder, for a quotient below 2^17.
#[inline(always)]
pub(crate) fn divide(dividend: u32, divisor: u32) -> (u32, u32) {
    if THUMB1 {
        thumb1::divide(dividend, divisor)
    } else {
        (dividend / divisor.max(1), dividend % divisor.max(1))
    }
}

mod thumb1 {
    use crate::math::curves::reciprocal_table;
    use crate::math::{Ints, each, hint};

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

    static LEADING_ZEROS: [u8; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < 256 {
            table[byte] = (byte as u32).leading_zeros() as u8;
            byte += 1;
        }
        table
    };

    #[inline(always)]
    pub(super) fn leading_zeros(value: u32) -> u32 {
        let of_byte =
            |dropped: u32| u32::from(LEADING_ZEROS[(value >> dropped) as usize % 256]).wrapping_sub(dropped);
        match (value >> 16 != 0, value >> 24 != 0, value >> 8 != 0) {
            (true, true, _) => of_byte(24),
            (true, false, _) => of_byte(16),
            (false, _, true) => of_byte(8),
            (false, _, false) => of_byte(0),
        }
    }

    #[inline(never)]
    pub(super) fn shared_leading_zeros(value: u32) -> u32 {
        leading_zeros(value)
    }

    #[inline(always)]
    pub(super) fn few_leading_zeros(value: u32) -> u32 {
        match LEADING_ZEROS.get(value as usize >> 22) {
            Some(&zeros @ ..32) => u32::from(zeros) - 22,
            _ => shared_leading_zeros(value),
        }
    }

    pub(super) const DIVISORS: i32 = 512;

    #[inline(always)]
    pub(super) fn small_ratio(numerator: i32, denominator: i32) -> Option<i32> {
        static INVERSES: [u32; DIVISORS as usize] = {
            let (mut table, mut n) = ([0; DIVISORS as usize], 1);
            while n <= DIVISORS as u32 {
                table[n as usize - 1] = ((1 << 31) + n / 2) / n;
                n += 1;
            }
            table
        };
        let inverse = INVERSES.get((denominator as usize).wrapping_sub(1))?;
        Some(numerator * (inverse >> 11) as i32 + ((numerator * (inverse << 21 >> 21) as i32 + 1024) >> 11))
    }

    #[inline(never)]
    pub(super) fn long_ratio(numerator: i32, denominator: i32) -> i32 {
        // The inverse has 15 good bits, and a second go at the remainder doubles them.
        let zeros = leading_zeros(denominator as u32 & 0x7FF | 0x100);
        let inverse = reciprocal_table((denominator as u32) << zeros) as i32;
        let first = (numerator * inverse) >> (35 - zeros);
        let rest = (numerator << 12) - first * denominator;
        (first << 13) + ((((rest * (inverse >> 1)) >> (32 - zeros)) + 1) >> 1)
    }

    #[inline(never)]
    pub(super) fn divide(dividend: u32, divisor: u32) -> (u32, u32) {
        let zeros = super::quick_leading_zeros(divisor | 1);
        let inverse = reciprocal_table(divisor << zeros);
        // At most a few too small.
        let product = (dividend >> 16) * (inverse - 2) + (((dividend & 0xFFFF) * (inverse - 2)) >> 16);
        let mut quotient = product >> (31 - zeros);
        let mut rest = dividend.wrapping_sub(quotient.wrapping_mul(divisor));
        for _ in 0..32 {
            if rest < divisor {
                break;
            }
            (quotient, rest) = (quotient + 1, rest - divisor);
            hint::keep_rolled();
        }
        (quotient, rest)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn thumb1_products_are_exact(a: i32, b: i32, fraction: u16, short in -32768..=32768) {
            prop_assert_eq!(thumb1::mul_wide(a, b), mul_wide(a, b));
            prop_assert_eq!(thumb1::mul_fraction(a, fraction.into()), mul_fraction(a, fraction.into()));
            prop_assert_eq!(thumb1::mul_short(a, short), mul_short(a, short));
        }

        #[test]
        fn thumb1_division_is_exact(quotient in 0..1u32 << 17, bits in 1..=15u32, divisor: u16, rest: u32) {
            let divisor = (u32::from(divisor) >> (16 - bits)).max(1);
            prop_assert_eq!(thumb1::divide(quotient * divisor + rest % divisor, divisor), (quotient, rest % divisor));
        }

        #[test]
        fn thumb1_dot_is_exact(
            base: i64,
            row in prop::array::uniform3(-(1 << 30)..=1 << 30),
            short in prop::array::uniform3(-16384..=16384),
        ) {
            prop_assert_eq!(thumb1::dot_short(base, row, short), dot_short(base, row, short));
        }
    }

    #[test]
    fn thumb1_leading_zeros_match_at_every_length() {
        for value in (0..32).flat_map(|bit| [1 << bit, (1 << bit) - 1, u32::MAX >> bit]) {
            assert_eq!(
                [thumb1::leading_zeros(value), thumb1::few_leading_zeros(value)],
                [value.leading_zeros(); 2]
            );
        }
    }

    #[test]
    fn every_ratio_keeps_its_bound() {
        for (n, d) in (-2047..2048).flat_map(|n| (1..2048).map(move |d| (n, d))) {
            let error = |ratio: i32, bits: u32| i64::from(ratio) * i64::from(d) - (i64::from(n) << bits);
            let one = i64::from(d);
            let holds = small_ratio(n, d).map_or_else(
                || error(long_ratio(n, d), 25).abs() < 2 * one,
                |ratio| THUMB1 || (-one..=0).contains(&error(ratio, 20)),
            );
            let thumb1_holds = thumb1::small_ratio(n, d).map_or_else(
                || error(thumb1::long_ratio(n, d), 25).abs() < 2 * one,
                |ratio| error(ratio, 20).abs() < one,
            );
            assert!(holds && thumb1_holds, "{n}/{d}");
        }
    }
}
