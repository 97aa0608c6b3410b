//! Small quaternions, for poses that are stored and blended.

use core::ops::Mul;

use super::curves::inverse_root_table;
use super::wide::leading_zeros;
use super::{Fx, Rotation, each};

const ONE: i32 = 1 << Quat::FRACTION_BITS;

/// A rotation in 8 bytes, in steps of about 0.01°.
///
/// It needs only 32-bit products, so it is quick on a Cortex-M0. `a * b` rotates by `b`, then by `a`.
/// `q` and its negation are the same rotation, but are not equal.
///
/// ```
/// use fixel::math::{Angle, Quat, Rotation, Vec3, fx};
///
/// let open = Quat::from(Rotation::about_y(Angle::degrees(120.0)));
/// let ajar = Rotation::from(Quat::IDENTITY.nlerp(open, fx(0.5)));
/// assert!((ajar * Vec3::X).distance(Vec3::of(0.5, 0.0, -0.866)) < fx(0.001));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Quat([i16; 4]);

impl Default for Quat {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Quat {
    /// Of each part.
    pub const FRACTION_BITS: u32 = 14;
    /// No rotation.
    pub const IDENTITY: Self = Self([ONE as i16, 0, 0, 0]);

    /// From `[w, x, y, z]` with 14 fraction bits. They are used as given: at any length but 1, the rotation skews.
    pub const fn from_bits(parts: [i16; 4]) -> Self {
        Self(parts)
    }

    /// `[w, x, y, z]`, with 14 fraction bits.
    pub const fn to_bits(self) -> [i16; 4] {
        self.0
    }

    /// From `[w, x, y, z]` at any common scale. Zero gives [`Quat::IDENTITY`].
    #[inline(never)]
    pub fn normalized(parts: [i32; 4]) -> Self {
        let sizes = parts.iter().fold(0, |all, part| all | part.unsigned_abs());
        if sizes == 0 {
            return Self::IDENTITY;
        }
        // The largest gets 15 bits, so the square lies in 2^28..2^32.
        let zeros = leading_zeros(sizes);
        let sizes = each!(|i in 0, 1, 2, 3| parts[i].unsigned_abs() << zeros >> 17);
        let square: u32 = sizes.iter().map(|size| size * size).sum();
        let is_short = u32::from(square < 1 << 30);
        let inverse = inverse_root_table(square << (2 * is_short)) << is_short;
        Self(each!(|i in 0, 1, 2, 3| {
            let size = ((sizes[i] * inverse + (1 << 16)) >> 17) as i16;
            if parts[i] < 0 { -size } else { size }
        }))
    }

    /// The rotation that is `t` of the way to `other`, by the shorter way round. `t` is clamped to 0..1.
    ///
    /// It follows the path of [`Rotation::slerp`], but not quite at an even speed: it is at most 0.04° off
    /// between rotations that are 30° apart, 1° at 90°, and 8.2° at 180°.
    #[must_use]
    #[inline(never)]
    pub fn nlerp(self, other: Self, t: Fx) -> Self {
        let (a, b) = (self.widened(), other.widened());
        let share = t.to_bits().clamp(0, 1 << 16) >> 1;
        let cosine: i32 = (0..4).map(|i| (a[i] * b[i]) >> 2).sum();
        let (own_share, share) = ((1 << 15) - share, if cosine < 0 { -share } else { share });
        Self::normalized(each!(|i in 0, 1, 2, 3| a[i] * own_share + b[i] * share))
    }

    /// The rotation that undoes this one.
    #[must_use]
    pub const fn inverse(self) -> Self {
        let [w, x, y, z] = self.0;
        Self([w, x.wrapping_neg(), y.wrapping_neg(), z.wrapping_neg()])
    }

    #[inline(always)]
    fn widened(self) -> [i32; 4] {
        each!(|i in 0, 1, 2, 3| self.0[i].into())
    }
}

impl Mul for Quat {
    type Output = Self;
    /// The product is normalised, so a long chain keeps its length.
    #[inline(never)]
    fn mul(self, first: Self) -> Self {
        let ([w, x, y, z], first) = (self.widened(), first.widened());
        let rows = [[w, -x, -y, -z], [x, w, -z, y], [y, z, w, -x], [z, -y, x, w]];
        Self::normalized(each!(|row in 0, 1, 2, 3| (0..4).map(|i| (rows[row][i] * first[i]) >> 2).sum()))
    }
}

impl From<Quat> for Rotation {
    #[inline(never)]
    fn from(quat: Quat) -> Self {
        Self::from_unit_quaternion(quat.widened(), |a, b| (a * b) << 2)
    }
}

impl From<Rotation> for Quat {
    fn from(rotation: Rotation) -> Self {
        Self::normalized(rotation.scaled_quaternion())
    }
}
