//! Which normals of a meshlet can have a highlight.

use super::Lighting;
use crate::Precision;
use crate::asset::MeshletData;
use crate::math::hint::{opaque, parked, settled, together};
use crate::math::wide::mul_wide;
use crate::math::{Ints, dot, each};
use crate::pipeline::shade::sun::Glint;
use crate::precision::{Divisor, Unit};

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
        if self.turn.is_some() {
            return u32::MAX;
        }
        let from_eye = Unit::of::<P>(*center);
        let radius = (mul_wide(data.meshlet.radius::<P>(), self.place.rows[0][0]) >> P::MATRIX_BITS) as i32;
        let distance = from_eye.length_above(*center).max(1);
        if radius > distance / 4 {
            return u32::MAX;
        }
        // From vertex to vertex, the direction to the eye differs by less than this, in 2^-14.
        let spread = Divisor::<P>::new(distance).ratio(radius + radius / 16) >> 14;
        let mut mask = 0;
        for lamp in self.lamps {
            let sum = each!(|axis| lamp.toward[axis] - from_eye.direction[axis]);
            let halfway = Unit::of::<P>(sum).direction;
            let length = dot(sum, halfway) >> 14;
            if length <= 2 * spread {
                return u32::MAX;
            }
            // No vertex whose normal is further than this from the halfway vector has a highlight.
            let swing = Divisor::<P>::new(length - spread).ratio(spread) >> 14;
            let chord = lamp.glint_chord + swing + 128;
            *glint = Some(Glint { from_eye: from_eye.direction, halfway, length, distance, swing });
            let least = ((1 << 28) - chord.min(1 << 15).pow(2) / 2) / P::NORMAL_FACTOR;
            let (away, normals, mut near) = (
                each!(|axis| opaque((halfway[axis] * -sign) as u32) as i32),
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
