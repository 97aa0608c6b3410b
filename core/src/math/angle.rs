//! Angles, and their sine and cosine.

use core::ops::{Add, AddAssign, Neg, Sub};

use super::wide::{mul_30, mul_wide};
use super::{Fx, fraction};

/// An angle in 2^32 steps to the turn. Its arithmetic wraps round, so it can grow for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Angle(u32);

impl Angle {
    /// 0°.
    pub const ZERO: Self = Self(0);

    /// From a literal, as for [`fx`](super::fx).
    #[inline(always)]
    pub const fn degrees(degrees: f64) -> Self {
        Self((degrees * (4_294_967_296.0 / 360.0)) as i64 as u32)
    }

    /// From degrees that are known at run time.
    pub fn from_degrees(degrees: Fx) -> Self {
        // 2^39 / 360
        Self((mul_wide(degrees.to_bits(), 1_527_099_483) >> 23) as u32)
    }

    /// From radians that are known at run time.
    pub fn from_radians(radians: Fx) -> Self {
        // 2^33 / 2π
        Self((mul_wide(radians.to_bits(), 1_367_130_551) >> 17) as u32)
    }

    /// `step` steps of a turn that has `steps` in all; zero if it has none.
    pub const fn of_turn(step: u32, steps: u32) -> Self {
        if steps == 0 {
            return Self::ZERO;
        }
        // The whole turns go without `%`, which would link the library's division.
        let (mut rest, mut multiple) = (step, steps);
        while rest >= steps {
            if multiple <= rest / 2 {
                multiple *= 2;
            } else {
                (rest, multiple) = (rest - multiple, steps);
            }
        }
        Self(fraction(rest, steps))
    }

    /// The direction of the point (`x`, `y`), counter-clockwise from the x axis. The origin gives zero.
    ///
    /// `Angle::atan2(v.x, v.z)` is the turn about y that points a model's z axis along `v`.
    pub fn atan2(y: Fx, x: Fx) -> Self {
        /// A least-squares fit of atan(r) / r in r², in steps of an angle, highest power first.
        const SERIES: [i32; 9] = [
            1_639_230,
            -9_673_836,
            26_894_801,
            -49_178_005,
            71_620_668,
            -96_757_297,
            136_609_726,
            -227_849_559,
            683_565_188,
        ];
        let (rise, run) = (y.to_bits().unsigned_abs(), x.to_bits().unsigned_abs());
        let octant = match (rise.min(run), rise.max(run)) {
            (0, _) => 0,
            (short, long) if short == long => 1 << 29,
            (short, long) => odd_series(&SERIES, (fraction(short, long) >> 2) as i32) as u32,
        };
        let quadrant = if rise > run { (1 << 30) - octant } else { octant };
        let half = Self(if x.is_negative() { (1 << 31) - quadrant } else { quadrant });
        if y.is_negative() { -half } else { half }
    }

    /// In degrees, from -180 to 180.
    pub fn to_degrees(self) -> Fx {
        Fx::from_bits(((mul_wide(self.0 as i32, 360) + (1 << 15)) >> 16) as i32)
    }

    /// In radians, from -π to π.
    pub fn to_radians(self) -> Fx {
        // 2π · 2^28
        Fx::from_bits(((mul_wide(self.0 as i32, 1_686_629_713) + (1 << 43)) >> 44) as i32)
    }

    /// The angle that is `t` of the way to `other`, by the shorter way round.
    #[must_use]
    pub fn lerp(self, other: Self, t: Fx) -> Self {
        self + Self((mul_wide((other - self).0 as i32, t.to_bits()) >> 16) as u32)
    }

    /// From steps of 2^-32 turn.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// In steps of 2^-32 turn.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The sine and the cosine.
    pub fn sin_cos(self) -> (Fx, Fx) {
        let round = |value: i32| Fx::from_bits((value + (1 << 13)) >> 14);
        let (sin, cos) = self.sin_cos_bits();
        (round(sin), round(cos))
    }

    /// The sine and the cosine with 30 fraction bits, within 2^-27.
    pub(crate) fn sin_cos_bits(self) -> (i32, i32) {
        (sine(self.0), sine(self.0.wrapping_add(1 << 30)))
    }
}

#[inline(never)]
fn sine(turn: u32) -> i32 {
    /// The series of sin(πx/2) / x in x², highest power first.
    const SERIES: [i32; 7] = [61, -3864, 172_272, -5_026_995, 85_569_306, -693_598_668, 1_686_629_713];
    let within_half = turn & 0x7FFF_FFFF;
    let x = within_half.min((1 << 31) - within_half) as i32;
    let size = odd_series(&SERIES, x).min(1 << 30);
    if turn >> 31 == 0 { size } else { -size }
}

/// `x` times a polynomial in x², for an `x` from 0 to 1 with 30 fraction bits.
#[inline(always)]
fn odd_series(terms: &[i32], x: i32) -> i32 {
    let square = mul_30(x, x);
    mul_30(terms.iter().fold(0, |sum, term| mul_30(sum, square) + term), x)
}

impl Add for Angle {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl AddAssign for Angle {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Angle {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Angle {
    type Output = Self;
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sine_and_cosine_keep_their_bound() {
        for bits in (0..=u32::MAX).step_by(65_521).chain([1 << 30, 1 << 31, 3 << 30]) {
            let (sin, cos) = Angle(bits).sin_cos_bits();
            let exact = (f64::from(bits) / 2f64.powi(32) * core::f64::consts::TAU).sin_cos();
            for (ours, exact) in [(sin, exact.0), (cos, exact.1)] {
                assert!((f64::from(ours) - exact * 2f64.powi(30)).abs() <= 8.0, "{bits}");
            }
        }
    }

    #[test]
    fn every_way_to_name_an_angle_agrees() {
        let quarter = 1 << 30;
        for angle in [
            Angle::degrees(-270.0),
            Angle::from_degrees(Fx::from_num(450)),
            Angle::from_radians(Fx::FRAC_PI_2),
            Angle::of_turn(150, 120),
        ] {
            assert!(angle.0.abs_diff(quarter) < 1 << 14, "{angle:?}");
        }
        let counts = [1, 3, 8, 1000, 1 << 31, u32::MAX - 1, u32::MAX];
        for (step, steps) in counts.into_iter().flat_map(|step| counts.map(|steps| (step, steps))) {
            assert_eq!(Angle::of_turn(step, steps).0, ((u64::from(step) << 32) / u64::from(steps)) as u32);
        }
        assert_eq!(Angle::of_turn(3, 0), Angle::ZERO);
    }
}
