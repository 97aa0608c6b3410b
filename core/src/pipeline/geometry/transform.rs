//! The integer matrices that vertices go through.

use super::orthographic::LinearDepth;
use super::pose::Pose;
use super::view::View;
use crate::Precision;
use crate::math::scaled::{Affine, Matrix, Vector};
use crate::math::wide::{THUMB1, shared_dot};
use crate::math::{Ints, each, magnitude};

/// An affine map from a mesh's grid to integers within ±2^29.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct Transform {
    /// With `P::MATRIX_BITS` fraction bits.
    pub rows: [Ints; 3],
    pub offset: Ints,
    /// What `offset` lacks, with 16 fraction bits.
    pub fraction: [u16; 3],
    /// A unit of the result is 2^this.
    pub exponent: i32,
}

impl Transform {
    /// The result's exponent is the least that fits, or `least_exponent` if that is more.
    #[inline(never)]
    pub fn new<P: Precision>(map: &Affine, reach_bits: i32, least_exponent: i32) -> Self {
        // The linear part and the offset each stay within 2^28.
        let fraction = P::MATRIX_BITS as i32;
        let linear = map.linear.exponent + 4 + reach_bits.max(fraction - 4);
        let exponent = linear.max(map.offset.exponent + 2).max(least_exponent);
        // At least 0, by the choice of `linear`.
        let by = (exponent - map.linear.exponent - fraction).min(31);
        let mut rows = map.linear.rows;
        rows.as_flattened_mut().iter_mut().for_each(|entry| *entry >>= by);
        Self { rows, offset: map.offset.in_units(exponent), fraction: [0x8000; 3], exponent }
    }

    /// From a mesh's grid to clip space, and the shift that would leave its entries 15 bits.
    ///
    /// It is exact for an object whose axes and scale have few bits. Objects of one size that are near the eye also get
    /// the same exponent, so that clipping cuts a shared edge at the same point in both.
    #[inline(never)]
    pub fn to_clip<P: Precision>(lens: &Matrix, pose: &Pose, least_exponent: i32) -> (Self, i32) {
        let map = &Affine { linear: lens.times(&pose.map.linear), offset: lens.apply(&pose.from_camera) };
        // That takes a few bits, which the matrix of a mesh with a very fine grid cannot spare.
        let spare_bits = if P::FINE { 2 } else { (20 - pose.reach_bits).clamp(0, 3) };
        let shared_exponent = map.linear.exponent + pose.reach_bits + 4 + spare_bits;
        let mut transform = Self::new::<P>(map, pose.reach_bits, shared_exponent.max(least_exponent));
        let Vector { entries, exponent } = &pose.from_camera;
        let dropped = transform.exponent - 16 - lens.exponent - exponent;
        if dropped >= 0 {
            let exact = lens.rows.each_ref().map(|row| shared_dot(row, entries) >> dropped.min(63));
            (transform.offset, transform.fraction) =
                (exact.map(|sum| (sum >> 16) as i32), exact.map(|sum| sum as u16));
        }
        // The map's entries had 30 bits.
        (transform, map.linear.exponent + P::MATRIX_BITS as i32 + 15 - transform.exponent)
    }

    /// Rounds `shift` bits off the matrix, which is quicker, if the mesh is so far away that this moves no
    /// vertex by more than 1/32 of a pixel, or not at all if it must be done `exactly`. Returns `shift` if so.
    #[inline(never)]
    fn shorten(&mut self, shift: u32, reach_bits: i32, exactly: bool) -> Option<u32> {
        let rounded = |entry: i32| (entry + (1 << shift >> 1)) >> shift << shift;
        // In units of the matrix, which are 2^-16 of clip space for each step of the grid.
        let depth_range: i32 = self.rows[2].iter().map(|&entry| (magnitude(entry) >> 14) as i32).sum();
        let allowed = (self.offset[2] >> (reach_bits - 2).clamp(0, 31)) - depth_range;
        let error = |row: &Ints| row.iter().map(|&entry| (rounded(entry) - entry).abs()).sum::<i32>();
        if self.rows.iter().any(|row| error(row) > if exactly { 0 } else { allowed }) {
            return None;
        }
        self.rows.as_flattened_mut().iter_mut().for_each(|entry| *entry = rounded(*entry));
        Some(shift)
    }

    /// Where `center` lands, with `P::MATRIX_BITS` fraction bits: the base for [`Transform::apply`].
    #[inline(never)]
    pub fn base<P: Precision>(&self, center: &Ints) -> [i64; 3] {
        self.base_inline::<P>(center)
    }

    /// The same, for the code that every meshlet runs. The call would take a third of the time.
    #[inline(always)]
    pub fn base_inline<P: Precision>(&self, center: &Ints) -> [i64; 3] {
        each!(|i| if THUMB1 && !P::FINE {
            thumb1_base(&self.rows[i], center, self.offset[i], self.fraction[i].into())
        } else {
            (i64::from(self.offset[i]) << P::MATRIX_BITS)
                + (i64::from(self.fraction[i]) << (P::MATRIX_BITS - 16))
                + shared_dot(&self.rows[i], center)
        })
    }

    /// Where `point` lands.
    #[inline(always)]
    pub fn point<P: Precision>(&self, point: &Ints) -> Ints {
        let base = self.base::<P>(point);
        each!(|i| (base[i] >> P::MATRIX_BITS) as i32)
    }

    /// Where the point at `offset` from a meshlet's centre lands.
    #[inline(always)]
    pub fn apply<P: Precision>(&self, base: &[i64; 3], offset: Ints) -> Ints {
        each!(|i| P::transform(base[i], self.rows[i], offset))
    }
}

/// `whole · 2^16 + fraction + row · point`, from 32-bit products. As it has only 48 bits, no carries are needed.
#[inline(never)]
fn thumb1_base(row: &Ints, point: &Ints, mut whole: i32, mut fraction: u32) -> i64 {
    each!(|i| {
        let (entry, part) = ((row[i]), point[i]);
        let low = (entry as u32 & 0xFFFF) * (part as u32 & 0xFFFF);
        let high = (entry >> 16).wrapping_mul(part).wrapping_add((entry & 0xFFFF) * (part >> 16));
        whole = whole.wrapping_add(high).wrapping_add((low >> 16) as i32);
        fraction += low & 0xFFFF;
    });
    (i64::from(whole) << 16) + i64::from(fraction)
}

/// From a mesh's grid to clip space.
#[derive(Clone, Copy)]
pub(crate) struct ClipTransform {
    pub transform: Transform,
    /// w at the two planes, in 1..=2^30.
    pub near: i32,
    pub far: i32,
    /// Whether front faces are clockwise on the screen.
    pub clockwise: bool,
    /// Set if the camera is orthographic.
    pub orthographic: Option<LinearDepth>,
    /// If set, every entry of the matrix is a 16-bit number shifted left by this, which is at most 16.
    pub short_shift: Option<u32>,
}

impl ClipTransform {
    #[inline(never)]
    pub fn new<P: Precision>(view: &View, pose: &Pose) -> Self {
        let (mut transform, mut orthographic, mut short_shift);
        (orthographic, short_shift) = (None, None);
        if let Some(parallel) = &view.orthographic {
            let linear;
            (transform, linear) = (parallel.transform)(parallel, &view.lens, pose);
            orthographic = Some(linear);
        } else {
            let shift;
            (transform, shift) = Transform::to_clip::<P>(&view.lens, pose, i32::MIN);
            if !P::FINE {
                // Tiles and walls that meet lie along the world's axes, and their sizes have few bits.
                let is_round = || pose.map.linear.rows.as_flattened().iter().all(|entry| entry & 0x7F == 0);
                let exactly = view.has_neighbors && pose.map.linear.is_axis_aligned() && is_round();
                short_shift = transform.shorten(shift.max(0) as u32, pose.reach_bits, exactly);
            }
        }
        let [near, far] = view.range.map(|plane| plane.in_units(transform.exponent));
        Self { transform, near, far, clockwise: view.mirrors != pose.mirrors, orthographic, short_shift }
    }

    /// What x and y are divided by at `w`: the guard band's edge.
    #[inline(always)]
    pub fn guard(&self, w: i32) -> i32 {
        self.orthographic.map_or(w, |linear| linear.guard)
    }
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform3;
    use proptest::prelude::*;

    use super::*;
    use crate::Fast;

    proptest! {
        #[test]
        fn a_thumb1_base_is_exact(
            row in uniform3(-(1 << 30)..=1 << 30),
            point in uniform3(-(1 << 30)..=1 << 30),
            bits in 12..=30,
            fraction: u16,
            offset in -(1 << 28)..=1 << 28,
        ) {
            // As in a transform, the longer the reach, the smaller the entries.
            let row = row.map(|entry: i32| entry >> (bits - 12));
            let point = point.map(|part: i32| part >> (30 - bits));
            let transform = Transform { rows: [row; 3], offset: [offset; 3], fraction: [fraction; 3], exponent: 0 };
            prop_assert_eq!(thumb1_base(&row, &point, offset, fraction.into()), transform.base::<Fast>(&point)[0]);
        }
    }
}
