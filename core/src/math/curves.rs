//! Reciprocal, inverse square root, power and logarithm.
//!
//! The `table` versions are the quickest on a microcontroller. The `newton` versions load nothing,
//! so a desktop compiler vectorises them.

use super::wide::{THUMB1, leading_zeros, mul_fraction, mul_wide, quick_leading_zeros};
use super::{each, magnitude};

/// Fills a table for [`interpolate`] from `$curve`, an expression of `$x` in 32-bit fractions that
/// gives the result times 65,536.
macro_rules! falling_table {
    ($first:expr, $step_bits:expr, $entries:expr, |$x:ident| $curve:expr) => {{
        const fn at($x: u128) -> u128 {
            $curve
        }
        let (mut table, mut i) = ([0; $entries], 0);
        while i < $entries {
            let x = $first + ((i as u128) << $step_bits);
            let (first, middle, last) = (at(x), at(x + (1 << ($step_bits - 1))), at(x + (1 << $step_bits)));
            let slope = (first - last + 0x8000) >> 16;
            // Halfway between chord and tangent, and raised by half a unit so that the shift rounds.
            let start = (first + 2 * middle + last) / 4 + ((slope + 1) << 15);
            table[i] = if start > 0xFFFF_FE00 { 0xFFFF_FE00 } else { start as u32 } & !0x1FF | slope as u32;
            i += 1;
        }
        table
    }};
}

/// An entry holds a 16-bit value with 7 more bits below it, then its 9-bit drop to the next entry.
#[inline(always)]
fn interpolate(entry: u32, fraction: u32) -> u32 {
    // Cortex-M0 would load a mask.
    let drop = if THUMB1 { (entry << 23) >> 23 } else { entry & 0x1FF };
    (entry - drop * (fraction & 0xFFFF)) >> 16
}

/// `2^47 / m`, within 1, for `m` of at least 2^31. Always below 65,536.
#[inline(always)]
pub(crate) fn reciprocal_table(m: u32) -> u32 {
    static TABLE: [u32; 256] = falling_table!(1 << 31, 23, 256, |x| (1 << 63) / x);
    interpolate(TABLE[if THUMB1 { (m << 1) >> 24 } else { m >> 23 & 255 } as usize], m >> 7)
}

/// `2^62 / m`, within 8, for `m` of at least 2^31. Always below 2^31.
#[inline(always)]
pub(crate) fn reciprocal_newton(m: u32) -> u32 {
    // A straight line is within 1/17, and each step squares the error. Here 1 is 2^15.
    let x = m >> 16 | 0x8000;
    let mut y = 92521 - ((x * 61681) >> 16);
    each!(|_step in 0, 1| y = (y * ((x * y).wrapping_neg() >> 16)) >> 15);
    let y = (y.min(0xFFFF) << 15) as i32;
    let error = ((1 << 60) - mul_wide((m >> 2) as i32, y) - i64::from((y >> 2) * (m & 3) as i32)) >> 20;
    (y.wrapping_add((mul_wide(y, error as i32) >> 40) as i32).wrapping_sub(1)) as u32 & 0x7FFF_FFFF
}

/// `2^31 / sqrt(m)`, within 1.5, for `m` of at least 2^30. Always below 65,536.
#[inline(always)]
pub(crate) fn inverse_root_table(m: u32) -> u32 {
    static TABLE: [u32; 192] = falling_table!(1 << 30, 24, 192, |x| ((1 << 94) / x).isqrt());
    let entry = TABLE.get(((m >> 24) as usize).wrapping_sub(64));
    entry.map_or(0, |&entry| interpolate(entry, m >> 8))
}

/// `2^31 / sqrt(m)`, within 2, for `m` of at least 2^30. Always below 65,536.
#[inline(always)]
pub(crate) fn inverse_root_newton(m: u32) -> u32 {
    // A parabola is within 2.5%, and each step squares the error. Here 1 is 2^15.
    let x = (m >> 16).max(0x4000);
    let mut y = 87517 - ((x * (53826 - ((x * 26847) >> 16))) >> 15);
    for _ in 0..2 {
        let error = (1u32 << 30).wrapping_sub(x.wrapping_mul((y * y) >> 16)) as i32;
        y = (y.wrapping_add(((y as i32).wrapping_mul(error >> 15) >> 16) as u32)).min(0xFFFF);
    }
    y
}

/// `(1 - deficit)^exponent` with 15 fraction bits. The deficit has 29, and is at most 1; the exponent
/// has 16. Taking the distance from 1 keeps the detail that a sharp highlight needs.
#[inline(always)]
pub(crate) fn power(deficit: u32, exponent: i32) -> i32 {
    // Doubling the base until it is above 1/2 leaves t, a deficit below 1/2, with 30 fraction bits.
    let base = ((1 << 29) - deficit.min((1 << 29) - 1)) * 2 - 1;
    let doublings = quick_leading_zeros(base) - 2;
    let t = (1 << 30) - (base << doublings);
    // -log2(1 - t) / t - 1, as a cubic in t, with 16 fraction bits.
    let s = t >> 14;
    let excess = 28_959 + ((s * (49_285 + ((s * (15_295 + ((s * 64_297) >> 16))) >> 16))) >> 16);
    let logarithm = (doublings << 26) as i32 + ((t as i32 + mul_fraction(t as i32, excess.min(0xFFFF))) >> 4);
    let halvings = (mul_wide(logarithm, exponent.max(0)) >> 27).min(16 << 15) as u32;
    // 2^-f, as a cubic in f, with 15 fraction bits.
    let f = halvings & 0x7FFF;
    let mantissa = 32_768 - ((f * (22_662 - ((f * (7_574 - ((f * 1_296) >> 15))) >> 15))) >> 15);
    (mantissa >> (halvings >> 15)) as i32
}

/// What doubling adds to a [`logarithm`].
pub(crate) const OCTAVE: i32 = 8;

/// Of a value's magnitude, too low by less than 1.7.
#[inline(never)]
pub(crate) fn logarithm(value: i32) -> i32 {
    let value = magnitude(value) | 1;
    let zeros = leading_zeros(value);
    (31 - zeros as i32) * OCTAVE + (value.wrapping_shl(zeros) >> 28 & 7) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest distance between `ours` and `exact` over a fine comb of inputs from `first` up.
    fn worst(first: u32, ours: fn(u32) -> u32, exact: fn(f64) -> f64, limit: u32) -> f64 {
        let inputs = (first..=u32::MAX).step_by(997).chain([u32::MAX]);
        inputs.fold(0.0, |worst, m| {
            assert!(ours(m) < limit, "{m}");
            (f64::from(ours(m)) - exact(m.into())).abs().max(worst)
        })
    }

    #[test]
    fn reciprocals_keep_their_bounds() {
        let table = worst(1 << 31, reciprocal_table, |m| 2f64.powi(47) / m, 1 << 16);
        let newton = worst(1 << 31, reciprocal_newton, |m| 2f64.powi(62) / m, 1 << 31);
        assert!(table <= 1.0 && newton <= 8.0, "{table} {newton}");
    }

    #[test]
    fn inverse_roots_keep_their_bounds() {
        let table = worst(1 << 30, inverse_root_table, |m| 2f64.powi(31) / m.sqrt(), 1 << 16);
        let newton = worst(1 << 30, inverse_root_newton, |m| 2f64.powi(31) / m.sqrt(), 1 << 16);
        assert!(table <= 1.5 && newton <= 2.0, "{table} {newton}");
    }

    #[test]
    fn power_is_within_a_thousandth() {
        for exponent in [0.5, 1.0, 2.2, 16.0, 150.0, 1000.0, 32767.0] {
            for step in 0..4000 {
                let deficit = (f64::from(step) / 4000.0).powi(4);
                let ours = power((deficit * 2f64.powi(29)) as u32, (exponent * 65536.0) as i32);
                let error = f64::from(ours) / 32768.0 - (1.0 - deficit).powf(exponent);
                assert!(error.abs() < 0.001, "{deficit} to {exponent}: {error}");
            }
        }
    }
}
