//! Conversions for sensor code that uses micromath. No value makes them panic.

use micromath::Quaternion;
use micromath::vector::F32x3;

use super::{Rotation, Vec3};

/// Saturates, and takes NaN as zero.
impl From<F32x3> for Vec3 {
    fn from(vector: F32x3) -> Self {
        Self::from_bits([vector.x, vector.y, vector.z].map(|part| (part * 65536.0) as i32))
    }
}

impl From<Vec3> for F32x3 {
    fn from(vector: Vec3) -> Self {
        let [x, y, z] = vector.to_bits().map(|bits| bits as f32 / 65536.0);
        Self { x, y, z }
    }
}

/// The quaternion has any length. If it is zero or not finite, the result is [`Rotation::IDENTITY`].
impl From<Quaternion> for Rotation {
    fn from(quaternion: Quaternion) -> Self {
        let parts = quaternion.to_array();
        let largest = parts.iter().fold(0.0, |most: f32, part| most.max(part.abs()));
        if largest == 0.0 || !parts.iter().all(|part| part.is_finite()) {
            return Self::IDENTITY;
        }
        // micromath's own `normalize` is 3% out, so the length is left to the integers.
        Self::from_quaternion_bits(parts.map(|part| (part / largest * (1 << 30) as f32) as i32))
    }
}
