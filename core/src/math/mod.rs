//! Fixed-point numbers, vectors, angles, rotations and boxes.
//!
//! The world is measured in [`Fx`]: ±32,767 units, in steps of 1/65,536.

mod angle;
mod bounds;
pub(crate) mod curves;
pub(crate) mod hint;
#[cfg(feature = "micromath")]
mod micromath;
mod quat;
mod rotation;
pub(crate) mod scaled;
pub(crate) mod simd;
mod vector;
pub(crate) mod wide;

pub use angle::Angle;
pub use bounds::Bounds;
pub use quat::Quat;
pub use rotation::Rotation;
pub use vector::{Fx, Vec3, fx};

/// Whether this is a desktop CPU, which has wide vectors, a large stack and no use for hints about registers.
pub(crate) const DESKTOP: bool = cfg!(target_pointer_width = "64");

/// Three integers in a format that their owner states.
pub(crate) type Ints = [i32; 3];

/// `each!(|i| value)` is the array of `value` for `i` in 0, 1 and 2. Unlike `array::from_fn` and
/// `map`, it is unrolled and inlined at every optimisation level.
macro_rules! each {
    (|$i:ident| $value:expr) => {
        $crate::math::each!(|$i in 0, 1, 2| $value)
    };
    (|$i:ident in $($index:literal),+| $value:expr) => {
        [$({
            let $i: usize = $index;
            $value
        }),+]
    };
}
pub(crate) use each;

/// The dot product of vectors whose lengths multiply to less than 2^31.
#[inline(always)]
pub(crate) fn dot(a: Ints, b: Ints) -> i32 {
    a[0].wrapping_mul(b[0]).wrapping_add(a[1].wrapping_mul(b[1])).wrapping_add(a[2].wrapping_mul(b[2]))
}

/// The cross product, where each component of the result fits.
#[inline(always)]
pub(crate) fn cross(a: Ints, b: Ints) -> Ints {
    each!(|i| a[(i + 1) % 3]
        .wrapping_mul(b[(i + 2) % 3])
        .wrapping_sub(a[(i + 2) % 3].wrapping_mul(b[(i + 1) % 3])))
}

/// `part / whole` with 32 fraction bits, rounded down, for a `part` below `whole`. Long division: slow,
/// but exact and short.
#[inline(never)]
pub(crate) const fn fraction(part: u32, whole: u32) -> u32 {
    let (mut rest, mut quotient, mut bit) = (part, 0, 1 << 31);
    while rest != 0 && bit != 0 {
        let lack = whole - rest;
        (rest, quotient) = if rest >= lack { (rest - lack, quotient | bit) } else { (2 * rest, quotient) };
        bit >>= 1;
    }
    quotient
}

/// `a == b`, for lists of one length, without the library's slow comparison of bytes.
#[inline(never)]
pub(crate) fn same(a: &[i32], b: &[i32]) -> bool {
    a.iter().zip(b).all(|(a, b)| a == b)
}

/// The least and the most of three values.
#[inline(always)]
pub(crate) fn min_max(a: i32, b: i32, c: i32) -> (i32, i32) {
    (a.min(b).min(c), a.max(b).max(c))
}

/// `|value|`, one too small if negative: a single instruction, and it cannot overflow.
#[inline(always)]
pub(crate) fn magnitude(value: i32) -> u32 {
    (value ^ (value >> 31)) as u32
}
