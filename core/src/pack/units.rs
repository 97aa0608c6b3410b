//! Between a scene file's units and a pack's.

use crate::math::{Fx, Vec3, fx};

/// The scene file's point `p` is at `(p - origin) · 2^doublings` in a pack. Both are zero unless the
/// scene would not fit the range of [`Fx`], or would lose detail in it.
///
/// Its methods are meant for a `const`, as [`Vec3::of`] is. At run time they link floating-point code.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Units {
    /// In the scene file's units.
    pub origin: [f64; 3],
    /// Negative if the scene was shrunk.
    pub doublings: i32,
}

impl Units {
    /// Whether the pack kept the scene file's own units, so that nothing needs converting.
    pub const fn is_identity(&self) -> bool {
        matches!(self, Self { origin: [0.0, 0.0, 0.0], doublings: 0 })
    }

    /// Where a point of the scene file lies in the pack.
    pub const fn point(&self, x: f64, y: f64, z: f64) -> Vec3 {
        self.offset(x - self.origin[0], y - self.origin[1], z - self.origin[2])
    }

    /// A difference of two points, such as a velocity or a size, in the pack's units.
    pub const fn offset(&self, x: f64, y: f64, z: f64) -> Vec3 {
        Vec3::new(self.length(x), self.length(y), self.length(z))
    }

    /// A length of the scene file, in the pack's units.
    pub const fn length(&self, length: f64) -> Fx {
        fx(length * self.factor())
    }

    /// Where a point of the pack lies in the scene file.
    pub const fn file_point(&self, point: Vec3) -> [f64; 3] {
        let [x, y, z] = self.origin;
        [x + self.file_length(point.x), y + self.file_length(point.y), z + self.file_length(point.z)]
    }

    /// A length of the pack, in the scene file's units.
    pub const fn file_length(&self, length: Fx) -> f64 {
        length.to_bits() as f64 / 65536.0 / self.factor()
    }

    /// `2^doublings`, or the nearest power that `f64` has.
    const fn factor(&self) -> f64 {
        let exponent = match self.doublings.saturating_add(1023) {
            ..1 => 1,
            2046.. => 2046,
            exponent => exponent as u64,
        };
        f64::from_bits(exponent << 52)
    }
}
