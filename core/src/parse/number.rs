//! Decimal numbers, scanned once and converted to the caller's type.

use fixed::types::I16F16;

use super::ErrorKind;

/// A type that numbers in a file can be read as.
///
/// Only the implementation in use is linked, so reading [`I16F16`] brings in no float code.
pub trait Number: Copy + Default {
    /// The nearest value, or `None` if it is out of range.
    fn from_decimal(decimal: Decimal<'_>) -> Option<Self>;
}

/// A number as written: `digits` × 10^`exponent`.
#[derive(Clone, Copy, Debug)]
pub struct Decimal<'a> {
    pub(super) negative: bool,
    /// The first 18 or 19 significant digits.
    pub(super) digits: u64,
    pub(super) exponent: i32,
    text: &'a [u8],
}

impl<'a> Decimal<'a> {
    /// Splits a number off the front of `bytes`. The point may be a comma, as some locales write it.
    #[inline(always)]
    pub(super) fn scan(bytes: &'a [u8]) -> Result<(Self, &'a [u8]), ErrorKind> {
        /// Below this, another digit fits in a `u64`.
        const ROOM: u64 = 10u64.pow(18);

        let (negative, unsigned) = split_sign(bytes);
        let (mut rest, mut digits, mut exponent) = (unsigned, 0u64, 0i32);
        while let [digit @ b'0'..=b'9', tail @ ..] = rest {
            if digits < ROOM {
                digits = digits * 10 + u64::from(digit - b'0');
            } else {
                exponent = exponent.saturating_add(1);
            }
            rest = tail;
        }
        let mut point = 0;
        if let [b'.' | b',', tail @ ..] = rest {
            // Microsoft's C library prints `1.#QNAN`, `-1.#IND` and `1.#INF`.
            if let [b'#', b'I' | b'Q' | b'S', ..] = tail {
                return Err(ErrorKind::NotFinite);
            }
            (rest, point) = (tail, 1);
            while let [digit @ b'0'..=b'9', tail @ ..] = rest {
                if digits < ROOM {
                    digits = digits * 10 + u64::from(digit - b'0');
                    exponent = exponent.saturating_sub(1);
                }
                rest = tail;
            }
        }
        if unsigned.len() - rest.len() == point {
            let is = |name: &[u8]| unsigned.get(..3).is_some_and(|word| word.eq_ignore_ascii_case(name));
            return Err(if is(b"nan") || is(b"inf") { ErrorKind::NotFinite } else { ErrorKind::BadNumber });
        }
        if let [b'e' | b'E', tail @ ..] = rest {
            let (down, tail) = split_sign(tail);
            let (power, tail) = split_integer(tail).ok_or(ErrorKind::BadNumber)?;
            let power = i32::try_from(power).unwrap_or(i32::MAX);
            exponent = exponent.saturating_add(if down { -power } else { power });
            rest = tail;
        }
        let text = bytes.get(..bytes.len() - rest.len()).unwrap_or_default();
        Ok((Self { negative, digits, exponent, text }, rest))
    }
}

/// Whether `bytes` starts with a minus, and what follows any sign.
#[inline(always)]
pub(super) fn split_sign(bytes: &[u8]) -> (bool, &[u8]) {
    // Signs come at random, so this is written to need no branch.
    let first = bytes.first().copied().unwrap_or(0);
    let signed = (first == b'-') | (first == b'+');
    (first == b'-', bytes.get(usize::from(signed)..).unwrap_or_default())
}

/// Splits one or more digits off the front of `bytes`. The value stops at `u32::MAX`.
#[inline(always)]
pub(super) fn split_integer(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (mut rest, mut value) = (bytes, 0u32);
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        value = if value < u32::MAX / 10 { value * 10 + u32::from(digit - b'0') } else { u32::MAX };
        rest = tail;
    }
    (rest.len() < bytes.len()).then_some((value, rest))
}

impl Number for f64 {
    #[inline(always)]
    fn from_decimal(decimal: Decimal<'_>) -> Option<Self> {
        const POWERS: [f64; 16] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

        let Decimal { negative, digits, exponent, text } = decimal;
        let sign = if negative { -1 } else { 1 };
        match POWERS.get(exponent.wrapping_neg() as usize) {
            // Both operands are exact, so the quotient is correctly rounded.
            Some(power) if digits < 1 << 53 => Some((digits as i64 * sign) as f64 / power),
            _ => parse_long(text),
        }
    }
}

/// Leaves long and scaled numbers to the standard library, which needs a point for a comma.
#[cold]
fn parse_long(text: &[u8]) -> Option<f64> {
    let mut buffer = [0; 64];
    let text = match buffer.get_mut(..text.len()) {
        Some(copy) => {
            copy.iter_mut().zip(text).for_each(|(to, &byte)| *to = if byte == b',' { b'.' } else { byte });
            copy
        }
        None => text,
    };
    str::from_utf8(text).ok()?.parse().ok().filter(|value: &f64| value.is_finite())
}

impl Number for I16F16 {
    fn from_decimal(decimal: Decimal<'_>) -> Option<Self> {
        /// Nine decimal places are 15,000 times finer than the result.
        const PLACES: i32 = 9;
        const ONE: u64 = 10u64.pow(PLACES as u32);

        // Each loop ends within 20 steps, at zero or at an overflow.
        let (mut scaled, mut exponent) = (decimal.digits, decimal.exponent.saturating_add(PLACES));
        while scaled != 0 && exponent < 0 {
            (scaled, exponent) = (scaled / 10, exponent + 1);
        }
        while scaled != 0 && exponent > 0 {
            (scaled, exponent) = (scaled.checked_mul(10)?, exponent - 1);
        }
        let bits = (scaled.checked_mul(1 << 16)?.checked_add(ONE / 2)? / ONE) as i64;
        i32::try_from(if decimal.negative { -bits } else { bits }).ok().map(Self::from_bits)
    }
}
