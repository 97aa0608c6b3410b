//! The world's number and vector.

use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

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

    /// `==`, in less flash.
    #[inline(always)]
    pub(crate) fn is(&self, other: &Self) -> bool {
        let [own, other]: [&Ints; 2] = [bytemuck::must_cast_ref(self), bytemuck::must_cast_ref(other)];
        same(own, other)
    }

    fn zip(self, other: Self, combine: impl Fn(i32, i32) -> i32) -> Self {
        let (a, b): (Ints, Ints) = (self.to_bits(), other.to_bits());
        Self::from_bits(each!(|i| combine(a[i], b[i])))
    }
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
