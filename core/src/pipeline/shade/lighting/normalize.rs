//! Unit vectors, with 14 fraction bits, from vectors that are shorter than 2^16.

use crate::math::wide::quick_leading_zeros;
use crate::math::{Ints, dot, each};
use crate::{Fast, Precision};

/// `2^29 / sqrt(square)`.
#[inline(always)]
fn inverse_length<P: Precision>(square: u32) -> i32 {
    let halves = quick_leading_zeros(square | 1) / 2 % 16;
    (P::inverse_root(square << (2 * halves)) << halves >> 2) as i32
}

/// The same in [`Fast`] precision, in one copy.
#[cold]
#[inline(never)]
fn shared_inverse_length(square: u32) -> i32 {
    inverse_length::<Fast>(square)
}

#[inline(always)]
fn scaled(vector: Ints, gain: i32) -> Ints {
    each!(|i| vector[i].wrapping_mul(gain) >> 15)
}

/// The direction of `vector`; zero for the zero vector.
#[inline(always)]
pub(super) fn unit<P: Precision>(vector: Ints) -> Ints {
    scaled(vector, inverse_length::<P>(dot(vector, vector) as u32))
}

/// The same in [`Fast`] precision, and quicker for a blend of unit vectors that lie within 50° of each other.
#[inline(always)]
pub(crate) fn renormalized(normal: Ints) -> Ints {
    // How far the square is below 1, with 15 fraction bits.
    let square = dot(normal, normal);
    let lack = (1i32 << 28).wrapping_sub(square) >> 13;
    let gain = if (-1024..6144).contains(&lack) {
        // Here 1 + x / 2 + 7 x² / 16 is within 1/2,000 of the inverse root of 1 - x.
        0x8000 + (lack >> 1) + ((lack * lack * 7) >> 19)
    } else {
        shared_inverse_length(square as u32)
    };
    scaled(normal, gain)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Fine;

    proptest! {
        #[test]
        fn directions_keep_their_bounds(
            direction in prop::array::uniform3(-1.0..1.0f64),
            length in prop_oneof![14_000.0..17_000.0, 2.0..65_000.0],
        ) {
            let length_of = |vector: [f64; 3]| vector.iter().map(|part| part * part).sum::<f64>().sqrt();
            let vector = direction.map(|part| (part / length_of(direction) * length) as i32);
            let exact = vector.map(|part| f64::from(part) / length_of(vector.map(f64::from)) * 16384.0);
            for (ours, bound) in [(unit::<Fast>(vector), 4.0), (unit::<Fine>(vector), 4.0), (renormalized(vector), 9.0)] {
                prop_assert!((0..3).all(|i| (f64::from(ours[i]) - exact[i]).abs() <= bound), "{ours:?} {exact:?}");
            }
        }
    }
}
