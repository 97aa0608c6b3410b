//! Which normals of a meshlet can have a highlight from a directional lamp.

use super::{Lamp, Lighting};
use crate::asset::MeshletData;
use crate::math::hint::{for_each, keep_rolled, opaque, parked, rolled, settled, together};
use crate::math::wide::{mul_wide, quick_leading_zeros};
use crate::math::{Ints, dot, each, magnitude};
use crate::pipeline::shade::sun::Glint;
use crate::precision::{Divisor, Unit, direction_of, length_above};
use crate::{Fast, Precision};

/// How the eye sees a meshlet that is small for its distance. `SHARED` code is slower, and takes less flash.
struct Sight<const SHARED: bool> {
    /// To its centre, with 14 fraction bits.
    from_eye: Ints,
    distance: i32,
    /// From point to point, the direction to the eye differs by less than this, in 2^-14.
    spread: i32,
}

impl<const SHARED: bool> Sight<SHARED> {
    #[inline(always)]
    fn unit<P: Precision>(vector: Ints) -> Ints {
        if SHARED { direction_of(&vector) } else { Unit::of::<P>(vector).direction }
    }

    /// `radius` is on the grid, and `center` in lighting space, which must have the mesh's axes.
    #[inline(always)]
    fn of<P: Precision>(lighting: &Lighting<'_>, radius: i32, center: &Ints) -> Option<Self> {
        if lighting.turn.is_some() {
            return None;
        }
        let from_eye = Self::unit::<P>(*center);
        let radius = (mul_wide(radius, lighting.place.rows[0][0]) >> P::MATRIX_BITS) as i32;
        let distance = length_above(center, &from_eye).max(1);
        if radius > distance / 4 {
            return None;
        }
        let spread = Divisor::<P>::new(distance).ratio(radius + radius / 16) >> 14;
        Some(Self { from_eye, distance, spread })
    }

    /// A lamp's halfway vector, and the least cosine from it to a normal that has a highlight, with 28
    /// fraction bits. `None` if the lamp is nearly behind the meshlet.
    #[inline(always)]
    fn glint<P: Precision>(&self, lamp: &Lamp) -> Option<(Glint, i32)> {
        let Self { from_eye, distance, spread } = *self;
        let sum = each!(|axis| lamp.toward[axis] - from_eye[axis]);
        let halfway = Self::unit::<P>(sum);
        let length = dot(sum, halfway) >> 14;
        if length <= 2 * spread {
            return None;
        }
        let swing = Divisor::<P>::new(length - spread).ratio(spread) >> 14;
        let chord = lamp.glint_chord + swing + 128;
        Some((
            Glint { from_eye, halfway, length, distance, swing },
            (1 << 28) - chord.min(1 << 15).pow(2) / 2,
        ))
    }
}

impl Lighting<'_> {
    /// The vertices of a meshlet, as a mask, that may need more than the diffuse term of directional
    /// lights. `center` is the meshlet's in lighting space, and `sign` is -1 for its back. `glint` gets the
    /// last lamp's, where that is known.
    #[inline(never)]
    pub fn needs_more<P: Precision>(
        &self,
        data: &MeshletData<'_, P>,
        center: &Ints,
        sign: i32,
        glint: &mut Option<Glint>,
    ) -> u32 {
        let Some(sight) = Sight::<false>::of::<P>(self, data.meshlet.radius::<P>(), center) else {
            return u32::MAX;
        };
        let mut mask = 0;
        for lamp in self.lamps {
            let Some((found, least)) = sight.glint::<P>(lamp) else { return u32::MAX };
            *glint = Some(found);
            let (least, away, normals, mut near) = (
                least / P::NORMAL_FACTOR,
                each!(|axis| opaque((found.halfway[axis] * -sign) as u32) as i32),
                data.of(data.arrays.normals),
                0u32,
            );
            for normal in normals {
                let mut spare = least;
                let mut normal: Ints = each!(|axis| parked(&normal[axis]).into());
                together!(normal[0], normal[1], normal[2]);
                each!(|axis| spare = settled(spare + normal[axis] * away[axis]));
                near = near << 1 | spare as u32 >> 31;
            }
            mask |= near.unbounded_shl(32 - normals.len() as u32);
        }
        mask
    }
}

/// What highlights at the pixels of one meshlet need, in [`Fast`] precision.
#[derive(Clone, Copy)]
pub(crate) struct Gloss {
    /// How many of `cones` are in use.
    count: usize,
    /// For each lamp, the halfway vector and the least cosine from it to a normal with a highlight. All have 14
    /// fraction bits.
    cones: [[i16; 4]; Fast::MAX_LIGHTS],
    /// From an offset to a short vector from the eye, with 16 fraction bits.
    origin: Ints,
    rows: [Ints; 3],
}

impl Gloss {
    /// For a surface without highlights.
    pub const NONE: Self = Self { count: 0, cones: [[0; 4]; _], origin: [0; 3], rows: [[0; 3]; 3] };

    /// For a meshlet with this `radius` on the grid, and this `center` in lighting space.
    #[inline(never)]
    pub fn fit<P: Precision>(&mut self, lighting: &Lighting<'_>, radius: i32, center: &Ints) {
        // An offset is within ±2^14, so a row moves a point by at most three quarters of its largest entry.
        let (rows, mut reach) = (&lighting.place.rows, 1 << 13);
        for axis in rolled(3) {
            let [x, y, z] = each!(|i| magnitude(rows[axis][i]));
            reach |= magnitude(center[axis]) + (x | y | z);
        }
        let excess = 18 - quick_leading_zeros(reach);
        for axis in rolled(3) {
            (self.origin[axis], self.rows[axis]) =
                (center[axis] >> excess << 16, each!(|i| rows[axis][i] >> excess));
        }
        let sight = Sight::<true>::of::<P>(lighting, radius, center);
        for (lamp, cone) in lighting.lamps.iter().zip(&mut self.cones) {
            keep_rolled();
            // A cone with no axis holds every normal.
            if let Some((Glint { halfway: [x, y, z], .. }, least)) =
                sight.as_ref().and_then(|sight| sight.glint::<P>(lamp))
            {
                *cone = [x as i16, y as i16, z as i16, (least >> 14) as i16];
            }
            self.count += 1;
        }
    }

    /// Whether a unit normal may have a highlight.
    #[inline(always)]
    pub fn may_glint(&self, normal: Ints) -> bool {
        let mut outside = -1;
        for_each(
            self.cones.get(..self.count).unwrap_or_default(),
            #[inline(always)]
            |cone| {
                let [mut x, mut y, mut z, mut least] = each!(|i in 0, 1, 2, 3| i32::from(parked(&cone[i])));
                together!(x, y, z, least);
                outside &= (dot(normal, [x, y, z]) >> 14) - least;
            },
        );
        outside >= 0
    }

    /// The way from the eye to the point at `offset`, at a scale that keeps it short.
    #[inline(always)]
    pub(super) fn seen_from_eye(&self, offset: Ints) -> Ints {
        each!(|axis| {
            let (origin, row) = (parked(&self.origin[axis]), each!(|i| parked(&self.rows[axis][i])));
            settled(origin.wrapping_add(dot(row, offset)) >> 16)
        })
    }
}
