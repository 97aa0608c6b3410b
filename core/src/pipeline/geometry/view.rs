//! The camera's and the objects' transforms.
//!
//! In clip space x points right, y down and w ahead, and the guard band is |x| <= w, |y| <= w: a
//! square of at least ±512 pixels that holds the picture. Only triangles that leave it are clipped.

use core::mem::MaybeUninit;

use super::orthographic::{Flat, Orthographic};
use crate::asset::Slack;
use crate::error::Value;
use crate::math::compact::{COMPACT, for_few_mut, looped};
use crate::math::hint::{rolled, settled};
use crate::math::scaled::{Affine, Length, Matrix, Vector};
use crate::math::wide::{NARROW, leading_zeros, mul_wide, shared_dot};
use crate::math::{Angle, Fx, Ints, Vec3, dot, each, magnitude};
use crate::precision::{Divisor, direction_of, length_above};
use crate::scene::{Camera, Object};
use crate::{Fast, Precision};

/// What the camera does to every object.
#[derive(Clone, Copy)]
pub(crate) struct View {
    /// From the world's axes to clip space.
    pub lens: Matrix,
    /// The world's origin, seen from the eye.
    pub origin: Vector,
    /// w at the near and far planes.
    range: [Length; 2],
    /// The picture's centre, in sub-pixels from the centre of its first pixel.
    pub center: [i32; 2],
    /// The guard band reaches 2^this sub-pixels from the centre.
    pub guard_bits: u32,
    mirrors: bool,
    pub orthographic: Option<Orthographic>,
}

impl View {
    /// Whether the camera's values are in range. `height` is an orthographic one's.
    #[inline(always)]
    pub fn check(camera: &Camera, height: Option<Fx>) -> Result<(), Value> {
        const FOV: [u32; 2] = [Angle::degrees(0.01).to_bits(), Angle::degrees(179.99).to_bits()];
        if height.is_none() && !(FOV[0]..=FOV[1]).contains(&camera.fov.to_bits()) {
            Err(Value::FieldOfView)
        } else if camera.near.to_bits() <= 0 || camera.far.to_bits() <= camera.near.to_bits() {
            Err(Value::ClipRange)
        } else if height.is_some_and(|height| height.to_bits() <= 0) {
            Err(Value::ViewHeight)
        } else {
            Ok(())
        }
    }

    /// It makes sense only for a camera that passes [`View::check`]. `size` is the panel's, and the picture
    /// is turned clockwise on it by `quarter_turns`. An orthographic camera's view needs flattening afterwards.
    #[inline(always)]
    pub fn new<P: Precision>(camera: &Camera, size: [u16; 2], quarter_turns: u8) -> Self {
        let fov = if camera.orthographic.is_some() { Orthographic::FOV } else { camera.fov };
        let longest = u32::from(size[0].max(size[1])).max(1024);
        let guard = if P::FINE { 31 - leading_zeros(longest - 1) } else { 9 };
        // w is the distance times sin(fov / 2), which spares dividing x and y by it.
        let (sin, cos) = Angle::from_bits(fov.to_bits() / 2).sin_cos_bits();
        let height = i32::from(size[usize::from(quarter_turns.is_multiple_of(2))]);
        let focal = (mul_wide(cos, height << (29 - guard)) >> 30) as i32;
        let focal = if quarter_turns & 2 == 0 { focal } else { focal.wrapping_neg() };
        let (upright, sideways) = if quarter_turns & 1 == 0 { (focal, 0) } else { (0, focal) };
        let lens =
            Matrix::new(&[[upright, sideways, 0], [sideways, upright.wrapping_neg(), 0], [0, 0, -sin]], -30);
        let to_view = camera.rotation.inverse_matrix();
        let w_at = |distance: Fx| Length::product(distance.to_bits(), sin, -46);
        Self {
            lens: lens.times(&to_view),
            origin: Vector::from(&camera.position).negated(),
            range: [w_at(camera.near), w_at(camera.far)],
            center: each!(|axis in 0, 1| (i32::from(size[axis]) - 1) << (P::SUBPIXEL_BITS - 1)),
            guard_bits: guard + P::SUBPIXEL_BITS,
            mirrors: to_view.mirrors(),
            orthographic: None,
        }
    }
}

/// How much nearness changes over a distance as long as a pixel is wide.
#[derive(Clone, Copy)]
pub(crate) struct PixelDepth {
    /// Of nearness, for `P::times`: at most a quarter.
    share: u32,
    /// With an orthographic camera, the change at any depth.
    fixed: i32,
}

impl PixelDepth {
    pub fn of<P: Precision>(view: &View) -> Self {
        Self::with_bits(view, P::FRACTION_BITS, view.guard_bits - P::SUBPIXEL_BITS)
    }

    /// The guard band reaches 2^`guard` pixels.
    #[inline(never)]
    fn with_bits(view: &View, fraction_bits: u32, guard: u32) -> Self {
        if let Some(orthographic) = &view.orthographic {
            return Self { share: 0, fixed: orthographic.pixel };
        }
        let [across, _, ahead] = view.lens.rows.each_ref().map(|row| {
            let half = each!(|i| row[i] >> 1);
            length_above(&half, &direction_of(&half)).max(1)
        });
        // The guard band's edge is where x equals w.
        let share = ((ahead as u64) << (fraction_bits - guard)) / across as u64;
        Self { share: share.min(1 << (fraction_bits - 2)) as u32, fixed: 0 }
    }

    /// For nearness as the depth buffer holds it.
    pub fn stored<P: Precision>(self) -> Self {
        Self { fixed: if P::FINE { self.fixed } else { (self.fixed + (1 << 13)) >> 14 }, ..self }
    }

    #[inline(always)]
    pub fn at<P: Precision>(self, nearness: i32) -> i32 {
        P::times(nearness, self.share) + self.fixed
    }
}

/// An object's parent does not come before it, or it has too many ancestors.
pub(crate) struct BadParent;

/// Where a mesh is: from its grid to the world's axes, with the eye as the origin.
pub(crate) struct Pose {
    pub map: Affine,
    pub reach_bits: i32,
    pub mirrors: bool,
}

impl Pose {
    const MOST_ANCESTORS: usize = 16;

    /// The pose of object number `index`; `None` if it is hidden.
    #[inline(never)]
    pub fn of(objects: &[Object<'_>], index: usize, view: &View) -> Result<Option<Self>, BadParent> {
        let (mut earlier, [own, ..]) = objects.split_at_checked(index).ok_or(BadParent)? else {
            return Err(BadParent);
        };
        let mut pose = Self { map: Affine::IDENTITY, reach_bits: own.mesh.reach_bits(), mirrors: false };
        let (mut object, mut moved) = (own, false);
        for _ in rolled(1 + Self::MOST_ANCESTORS) {
            if !object.visible {
                return Ok(None);
            }
            // Skipping gives the parts of a model exactly their parent's map, so they meet without cracks.
            if !(object.rotation.is_identity()
                && object.scale.is(&Vec3::ONE)
                && object.position.is(&object.pivot))
            {
                pose.place(object, core::mem::replace(&mut moved, true));
            }
            let Some(parent) = object.parent else {
                pose.map.linear.exponent += i32::from(own.mesh.exponent);
                pose.map.offset = pose.map.offset.plus(&view.origin);
                return Ok(Some(pose));
            };
            let Some((before, [parent, ..])) = earlier.split_at_checked(parent as usize) else { break };
            (earlier, object) = (before, parent);
        }
        Err(BadParent)
    }

    /// Takes it on from an object's model space to its parent's, or the world. Unless it has `moved`, it is
    /// still the identity.
    #[inline(never)]
    fn place(&mut self, object: &Object<'_>, moved: bool) {
        let linear = object.rotation.inverse_matrix().transposed();
        let (mut map, [x, y, z]) =
            (Affine { linear, offset: Vector::from(&object.position) }, object.scale.to_bits());
        // Asked factor by factor, as a thin scale would round the determinant to zero.
        self.mirrors ^= (x ^ y ^ z < 0) ^ map.linear.mirrors();
        if !object.scale.is(&Vec3::ONE) {
            map.linear = map.linear.scaled(&Vector::from(&object.scale));
        }
        if !object.pivot.is(&Vec3::ZERO) {
            map.offset = map.apply(&Vector::from(&object.pivot).negated());
        }
        if moved {
            map = map.after(&self.map);
        }
        self.map = map;
    }

    /// Makes it the pose of the coarser grid that moved vertices are on.
    pub fn coarsen(&mut self, slack: &Slack) {
        self.map.linear.exponent += slack.halvings;
        self.reach_bits = slack.reach_bits;
    }

    /// The grid's origin as seen from the eye, in the grid's own axes and units, to about 13 bits.
    /// `None` if the pose does not keep angles.
    #[cfg_attr(not(compact), inline(never))]
    pub fn seen_in_model(&self) -> Option<Vector> {
        let Affine { linear, offset } = &self.map;
        linear.keeps_angles().then(|| {
            // The inverse is the transpose over the square of the scale.
            let row = each!(|i| linear.rows[0][i] >> 16);
            let square = Divisor::<Fast>::shared(dot(row, row));
            let inverse =
                Vector::new([square.reciprocal as i32; 3], square.headroom as i32 - 77 - 2 * linear.exponent);
            linear.transposed().apply(offset).times(&inverse)
        })
    }
}

/// An affine map from a mesh's grid to integers within ±2^29.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(crate) struct Transform {
    /// With `P::MATRIX_BITS` fraction bits.
    pub rows: [Ints; 3],
    pub offset: Ints,
    /// A unit of the result is 2^this.
    pub exponent: i32,
}

impl Transform {
    pub const NOTHING: Self = Self { rows: [[0; 3]; 3], offset: [0; 3], exponent: 0 };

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
        for_few_mut(rows.as_flattened_mut(), |entry| *entry >>= by);
        Self { rows, offset: map.offset.in_units(exponent), exponent }
    }

    /// Rounds `shift` bits off the matrix, which is quicker, if the mesh is so far away that this moves no
    /// vertex by more than 1/32 of a pixel. Returns `shift` if so.
    #[inline(never)]
    fn shorten(&mut self, shift: u32, reach_bits: i32) -> Option<u32> {
        let rounded = |entry: i32| (entry + (1 << shift >> 1)) >> shift << shift;
        // In units of the matrix, which are 2^-16 of clip space for each step of the grid.
        let mut allowed = self.offset[2] >> (reach_bits - 2).clamp(0, 31);
        for_few_mut(&mut self.rows[2], |&mut entry| allowed -= (magnitude(entry) >> 14) as i32);
        for row in rolled(3) {
            let mut error = 0;
            for_few_mut(&mut self.rows[row], |&mut entry| error += (rounded(entry) - entry).abs());
            if error > allowed {
                return None;
            }
        }
        for_few_mut(self.rows.as_flattened_mut(), |entry| *entry = rounded(*entry));
        Some(shift)
    }

    /// Where `center` lands, with `P::MATRIX_BITS` fraction bits: the base for [`Transform::apply`].
    #[inline(never)]
    pub fn base<P: Precision>(&self, center: &Ints) -> [i64; 3] {
        looped!(|i| if NARROW && !P::FINE && !COMPACT {
            narrow_base(&self.rows[i], center, self.offset[i])
        } else {
            (i64::from(self.offset[i]) << P::MATRIX_BITS)
                + (1 << (P::MATRIX_BITS - 1))
                + shared_dot(&self.rows[i], center)
        })
    }

    /// Where `point` lands.
    #[cfg_attr(compact, inline(never))]
    #[cfg_attr(not(compact), inline(always))]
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

/// `(offset + 1/2) · 2^16 + row · point`, from 32-bit products. As it has only 48 bits, no carries are needed.
#[inline(never)]
fn narrow_base(row: &Ints, point: &Ints, offset: i32) -> i64 {
    let (mut whole, mut fraction) = (offset, 1 << 15);
    each!(|i| {
        let (entry, part) = (settled(row[i]), point[i]);
        let low = (entry as u32 & 0xFFFF) * (part as u32 & 0xFFFF);
        let high = (entry >> 16).wrapping_mul(part).wrapping_add((entry & 0xFFFF) * (part >> 16));
        whole = settled(whole.wrapping_add(high).wrapping_add((low >> 16) as i32));
        fraction += low & 0xFFFF;
    });
    (i64::from(whole) << 16) + i64::from(fraction)
}

/// From a mesh's grid to clip space.
pub(crate) struct Clipping {
    pub transform: Transform,
    /// w at the two planes, in 1..=2^30.
    pub near: i32,
    pub far: i32,
    /// Whether front faces are clockwise on the screen.
    pub clockwise: bool,
    /// Set if the camera is orthographic.
    pub flat: Option<Flat>,
    /// If set, every entry of the matrix is a 16-bit number shifted left by this, which is at most 16.
    pub short_shift: Option<u32>,
}

impl Clipping {
    #[inline(never)]
    pub fn new<'a, P: Precision>(room: &'a mut MaybeUninit<Self>, view: &View, pose: &Pose) -> &'a mut Self {
        let map =
            Affine { linear: view.lens.times(&pose.map.linear), offset: view.lens.apply(&pose.map.offset) };
        let clipping = room.write(Self {
            transform: Transform::new::<P>(&map, pose.reach_bits, i32::MIN),
            near: 0,
            far: 0,
            clockwise: view.mirrors != pose.mirrors,
            flat: None,
            short_shift: None,
        });
        if let Some(orthographic) = &view.orthographic {
            (orthographic.fit)(orthographic, &map, pose.reach_bits, clipping);
        } else if !P::FINE {
            // The map's entries had 30 bits, and 15 are to be left.
            let shift =
                (map.linear.exponent + P::MATRIX_BITS as i32 + 15 - clipping.transform.exponent).max(0);
            clipping.short_shift = clipping.transform.shorten(shift as u32, pose.reach_bits);
        }
        [clipping.near, clipping.far] =
            each!(|i in 0, 1| view.range[i].in_units(clipping.transform.exponent));
        clipping
    }

    /// What x and y are divided by at `w`: the guard band's edge.
    #[inline(always)]
    pub fn span(&self, w: i32) -> i32 {
        self.flat.map_or(w, |flat| flat.span)
    }
}

#[cfg(test)]
mod tests {
    use proptest::array::uniform3;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_narrow_base_is_exact(
            row in uniform3(-(1 << 30)..=1 << 30),
            point in uniform3(-(1 << 30)..=1 << 30),
            bits in 12..=30,
            offset in -(1 << 28)..=1 << 28,
        ) {
            // As in a transform, the longer the reach, the smaller the entries.
            let row = row.map(|entry: i32| entry >> (bits - 12));
            let point = point.map(|part: i32| part >> (30 - bits));
            let transform = Transform { rows: [row; 3], offset: [offset; 3], exponent: 0 };
            prop_assert_eq!(narrow_base(&row, &point, offset), transform.base::<Fast>(&point)[0]);
        }
    }
}
