//! The world's number and vector.

use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use super::scaled::Vector;
use super::wide::{mul_wide, saturate};
use super::{Ints, each, same};

/// A length, colour channel or factor: ±32,767, in steps of 1/65,536.
pub type Fx = fixed::types::I16F16;

/// The nearest [`Fx`], saturating. Meant for literals, which the compiler converts; a value that is
/// only known at run time links floating-point code.
#[inline(always)]
pub const fn fx(value: f64) -> Fx {
    Fx::from_bits((value * 65536.0 + if value < 0.0 { -0.5 } else { 0.5 }) as i32)
}

/// A point, a direction or three factors. Its arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Vec3 {
    pub x: Fx,
    pub y: Fx,
    pub z: Fx,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::splat(Fx::ZERO);
    /// A scale that changes nothing.
    pub const ONE: Self = Self::splat(Fx::ONE);
    /// One unit along x.
    pub const X: Self = Self::of(1.0, 0.0, 0.0);
    /// One unit along y, which is up by default.
    pub const Y: Self = Self::of(0.0, 1.0, 0.0);
    /// One unit along z.
    pub const Z: Self = Self::of(0.0, 0.0, 1.0);

    /// From its components.
    pub const fn new(x: Fx, y: Fx, z: Fx) -> Self {
        Self { x, y, z }
    }

    /// From literals, as for [`fx`].
    #[inline(always)]
    pub const fn of(x: f64, y: f64, z: f64) -> Self {
        Self::new(fx(x), fx(y), fx(z))
    }

    /// The same value three times.
    pub const fn splat(value: Fx) -> Self {
        Self::new(value, value, value)
    }

    /// From raw integers with 16 fraction bits.
    pub const fn from_bits([x, y, z]: [i32; 3]) -> Self {
        Self::new(Fx::from_bits(x), Fx::from_bits(y), Fx::from_bits(z))
    }

    /// The raw integers, with 16 fraction bits.
    pub const fn to_bits(self) -> [i32; 3] {
        [self.x.to_bits(), self.y.to_bits(), self.z.to_bits()]
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> Fx {
        let (a, b) = (self.to_bits(), other.to_bits());
        Fx::from_bits(rounded(each!(|i| mul_wide(a[i], b[i]))))
    }

    /// The cross product: `X.cross(Y)` is `Z`.
    #[must_use]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self.to_bits(), other.to_bits());
        let minor = |i: usize, j: usize| rounded([mul_wide(a[i], b[j]), -mul_wide(a[j], b[i]), 0]);
        Self::from_bits([minor(1, 2), minor(2, 0), minor(0, 1)])
    }

    /// Its length. The square may lie outside the range of [`Fx`].
    pub fn length(self) -> Fx {
        let square: u64 = self.to_bits().iter().map(|&part| mul_wide(part, part) as u64).sum();
        let root = square.isqrt();
        Fx::from_bits(saturate((root + u64::from(square - root * root > root)) as i64))
    }

    /// How far away `other` is.
    pub fn distance(self, other: Self) -> Fx {
        (self - other).length()
    }

    /// The same direction at length 1. Zero stays zero.
    #[must_use]
    pub fn normalize(self) -> Self {
        Vector::from(&self).direction().map_or(Self::ZERO, Self::from_unit_bits)
    }

    /// The point that is `t` of the way to `other`. A `t` outside 0..1 goes on past the ends.
    #[must_use]
    pub fn lerp(self, other: Self, t: Fx) -> Self {
        let t = t.to_bits();
        self.zip(other, |a, b| rounded([i64::from(a) << 16, mul_wide(b, t), -mul_wide(a, t)]))
    }

    /// The product on each axis.
    #[must_use]
    pub fn times(self, other: Self) -> Self {
        self.zip(other, |a, b| rounded([mul_wide(a, b), 0, 0]))
    }

    /// The lesser on each axis.
    #[must_use]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, i32::min)
    }

    /// The greater on each axis.
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, i32::max)
    }

    /// From a unit vector with 30 fraction bits.
    pub(crate) fn from_unit_bits(unit: Ints) -> Self {
        Self::from_bits(each!(|i| (unit[i] + (1 << 13)) >> 14))
    }

    /// `==`, in less flash.
    #[inline(always)]
    pub(crate) fn is(&self, other: &Self) -> bool {
        let [own, other]: [&Ints; 2] = [bytemuck::must_cast_ref(self), bytemuck::must_cast_ref(other)];
        same(own, other)
    }

    pub(super) fn zip(self, other: Self, combine: impl Fn(i32, i32) -> i32) -> Self {
        let (a, b): (Ints, Ints) = (self.to_bits(), other.to_bits());
        Self::from_bits(each!(|i| combine(a[i], b[i])))
    }
}

/// The raw [`Fx`] that is nearest to a sum of products, which have 32 fraction bits.
#[inline(never)]
fn rounded([a, b, c]: [i64; 3]) -> i32 {
    // Halved, so that the sum fits.
    saturate(((a >> 1) + (b >> 1) + (c >> 1) + (1 << 14)) >> 15)
}

impl Add for Vec3 {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.zip(other, i32::saturating_add)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.zip(other, i32::saturating_sub)
    }
}

impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Vec3 {
    type Output = Self;
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul<Fx> for Vec3 {
    type Output = Self;
    fn mul(self, factor: Fx) -> Self {
        Self::new(self.x.saturating_mul(factor), self.y.saturating_mul(factor), self.z.saturating_mul(factor))
    }
}
