//! The camera's and the objects' transforms.
//!
//! In clip space x points right, y down and w ahead, and the guard band is |x| <= w, |y| <= w: a
//! square of at least ±512 pixels that holds the picture. Only triangles that leave it are clipped.

use super::orthographic::{Flat, Orthographic};
use crate::asset::{Mesh, Slack};
use crate::error::Value;
use crate::math::hint::keep_rolled;
use crate::math::scaled::{Affine, Matrix, Vector, shift};
use crate::math::wide::{dot_wide, leading_zeros, mul_wide};
use crate::math::{Angle, Ints, dot, each, magnitude};
use crate::precision::{Divisor, Unit};
use crate::scene::{Camera, Object};
use crate::{Error, Fast, Precision};

/// What the camera does to every object.
#[derive(Clone, Copy)]
pub(crate) struct View {
    /// From the world's axes to clip space.
    pub lens: Matrix,
    /// The world's origin, seen from the eye.
    pub origin: Vector,
    /// w at the near and far planes, in the first entry.
    range: [Vector; 2],
    /// The picture's centre, in sub-pixels from the centre of its first pixel.
    pub center: [i32; 2],
    /// The guard band reaches 2^this sub-pixels from the centre.
    pub guard_bits: u32,
    mirrors: bool,
    pub orthographic: Option<Orthographic>,
}

impl View {
    /// `size` is the panel's, and the picture is turned clockwise on it by `quarter_turns`.
    #[inline(never)]
    pub fn new<P: Precision>(camera: &Camera, size: [u16; 2], quarter_turns: u8) -> Result<Self, Error> {
        const FOV: [u32; 2] = [Angle::degrees(0.01).to_bits(), Angle::degrees(179.99).to_bits()];
        if !(FOV[0]..=FOV[1]).contains(&camera.fov.to_bits()) {
            return Err(Error::OutOfRange(Value::FieldOfView));
        }
        let (near, far) = (camera.near.to_bits(), camera.far.to_bits());
        if near <= 0 || far <= near {
            return Err(Error::OutOfRange(Value::ClipRange));
        }
        let longest = u32::from(size[0].max(size[1])).max(1024);
        let guard = if P::FINE { 31 - leading_zeros(longest - 1) } else { 9 };
        // w is the distance times sin(fov / 2), which spares dividing x and y by it.
        let (sin, cos) = Angle::from_bits(camera.fov.to_bits() / 2).sin_cos_bits();
        let height = i32::from(size[usize::from(quarter_turns.is_multiple_of(2))]);
        let focal = (mul_wide(cos, height << (29 - guard)) >> 30) as i32;
        let mut rows = [[focal, 0, 0], [0, -focal, 0], [0, 0, -sin]];
        for _ in 0..quarter_turns % 4 {
            rows = [each!(|i| -rows[1][i]), rows[0], rows[2]];
        }
        let lens = Matrix::new(rows, -30).times(&camera.rotation.matrix().transposed());
        let sin = Vector::new([sin, 0, 0], -30);
        Ok(Self {
            lens,
            origin: Vector::from(camera.position).negated(),
            range: [near, far].map(|distance| Vector::new([distance, 0, 0], -16).times(&sin)),
            center: size.map(|side| (i32::from(side) - 1) << (P::SUBPIXEL_BITS - 1)),
            guard_bits: guard + P::SUBPIXEL_BITS,
            mirrors: camera.rotation.matrix().mirrors(),
            orthographic: None,
        })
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
            Unit::shared(&half).length_above(half).max(1)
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
    pub fn of(objects: &[Object<'_>], index: usize, view: &View) -> Result<Option<Self>, Error> {
        let (mut map, mut mirrors, mut mesh) = (None::<Affine>, false, &Mesh::EMPTY);
        let (mut earlier, mut at) = (objects, index);
        for generation in 0..=Self::MOST_ANCESTORS {
            let Some((before, [object, ..])) = earlier.split_at_checked(at) else { break };
            if !object.visible {
                return Ok(None);
            }
            if generation == 0 {
                mesh = &object.mesh;
            }
            if let Some(placement) = object.placement() {
                // Asked factor by factor, as a thin scale would round the determinant to zero.
                let [x, y, z] = object.scale.to_bits();
                mirrors ^= object.rotation.matrix().mirrors() != (x ^ y ^ z < 0);
                map = Some(map.map_or(placement, |inner| placement.after(&inner)));
            }
            let Some(parent) = object.parent else {
                let mut map = map.unwrap_or(Affine::IDENTITY);
                map.linear.exponent += i32::from(mesh.exponent);
                map.offset = map.offset.plus(&view.origin);
                return Ok(Some(Self { map, reach_bits: mesh.reach_bits(), mirrors }));
            };
            (earlier, at) = (before, parent as usize);
        }
        Err(Error::BadParent { object: index })
    }

    /// Makes it the pose of the coarser grid that moved vertices are on.
    pub fn coarsen(&mut self, slack: &Slack) {
        self.map.linear.exponent += slack.halvings;
        self.reach_bits = slack.reach_bits;
    }

    /// The grid's origin as seen from the eye, in the grid's own axes and units, to about 13 bits.
    /// `None` if the pose does not keep angles.
    #[inline(never)]
    pub fn seen_in_model(&self) -> Option<Vector> {
        let Affine { linear, offset } = &self.map;
        linear.keeps_angles().then(|| {
            // The inverse is the transpose over the square of the scale.
            let row = each!(|i| linear.rows[0][i] >> 16);
            let square = Divisor::<Fast>::new(dot(row, row));
            let inverse =
                Vector::new([square.reciprocal as i32; 3], square.headroom as i32 - 77 - 2 * linear.exponent);
            linear.transposed().apply(offset).times(&inverse)
        })
    }
}

/// An affine map from a mesh's grid to integers within ±2^29.
#[derive(Clone, Copy)]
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
        let mut rows = map.linear.rows;
        for entry in rows.as_flattened_mut() {
            *entry = shift(*entry, map.linear.exponent + fraction - exponent);
        }
        Self { rows, offset: map.offset.in_units(exponent), exponent }
    }

    /// Where `center` lands, with `P::MATRIX_BITS` fraction bits: the base for [`Transform::apply`].
    #[inline(never)]
    pub fn base<P: Precision>(&self, center: &Ints) -> [i64; 3] {
        let half = 1 << (P::MATRIX_BITS - 1);
        each!(|i| (i64::from(self.offset[i]) << P::MATRIX_BITS) + half + dot_wide(self.rows[i], *center))
    }

    /// Where `center` lands.
    #[inline(always)]
    pub fn point<P: Precision>(&self, center: &Ints) -> Ints {
        let base = self.base::<P>(center);
        each!(|i| (base[i] >> P::MATRIX_BITS) as i32)
    }

    /// Where the point at `offset` from a meshlet's centre lands.
    #[inline(always)]
    pub fn apply<P: Precision>(&self, base: &[i64; 3], offset: Ints) -> Ints {
        each!(|i| P::transform(base[i], self.rows[i], offset))
    }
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
    /// Rounds the matrix to 16 bits, which is quicker, if the mesh is so far away that this moves no
    /// vertex by more than 1/32 of a pixel.
    #[inline(always)]
    fn shorten(&mut self, reach_bits: i32) {
        let entries = self.transform.rows.as_flattened();
        let shift =
            17u32.saturating_sub(leading_zeros(entries.iter().fold(0, |all, &entry| all | magnitude(entry))));
        // In units of the matrix, which are 2^-16 of clip space for each step of the grid.
        let depth: u32 = self.transform.rows[2].iter().map(|&entry| magnitude(entry) >> 14).sum();
        let allowed =
            crate::math::scaled::shift(self.transform.offset[2], 2 - reach_bits.max(2)) - depth as i32;
        let mut rows = self.transform.rows;
        for row in &mut rows {
            let mut error = 0;
            for entry in row {
                let rounded = (*entry + (1 << shift >> 1)) >> shift << shift;
                (error, *entry) = (error + (rounded - *entry).abs(), rounded);
                keep_rolled();
            }
            if error > allowed {
                return;
            }
        }
        (self.transform.rows, self.short_shift) = (rows, Some(shift));
    }

    #[inline(never)]
    pub fn new<P: Precision>(view: &View, pose: &Pose) -> Self {
        if let Some(orthographic) = &view.orthographic {
            return (orthographic.clipping)(view, orthographic, pose);
        }
        let map =
            Affine { linear: view.lens.times(&pose.map.linear), offset: view.lens.apply(&pose.map.offset) };
        let mut clipping =
            Self::between_planes(view, pose, Transform::new::<P>(&map, pose.reach_bits, i32::MIN));
        if !P::FINE {
            clipping.shorten(pose.reach_bits);
        }
        clipping
    }

    #[inline(always)]
    pub(super) fn between_planes(view: &View, pose: &Pose, transform: Transform) -> Self {
        let plane = |w: &Vector| {
            if w.exponent > transform.exponent { 1 << 30 } else { w.in_units(transform.exponent)[0].max(1) }
        };
        Self {
            transform,
            near: plane(&view.range[0]),
            far: plane(&view.range[1]),
            clockwise: view.mirrors != pose.mirrors,
            flat: None,
            short_shift: None,
        }
    }

    /// What x and y are divided by at `w`: the guard band's edge.
    #[inline(always)]
    pub fn span(&self, w: i32) -> i32 {
        self.flat.map_or(w, |flat| flat.span)
    }
}
