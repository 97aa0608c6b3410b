//! Meshlets whose vertices a hook moves.
//!
//! Offsets use all of their range, so moved ones go on a coarser grid that leaves room.

use super::mesh::{MeshArrays, Meshlet, MeshletData};
use super::{Mesh, widen};
use crate::Precision;
use crate::math::scaled::{saturating_shift, shift};
use crate::math::wide::leading_zeros;
use crate::math::{Fx, Ints, Vec3, each};
use crate::precision::{Stored, Unit};

/// How much room a mesh's vertices need to move.
pub(crate) struct Slack {
    /// A step of the coarser grid is 2^this of the mesh's own.
    pub halvings: i32,
    /// Moved coordinates lie within ±2^this steps.
    pub reach_bits: i32,
    /// A step of the mesh's own grid is 2^this of an `Fx`'s.
    step_bits: i32,
    /// The longest move, as the bits of an `Fx`.
    reach: i32,
}

impl Slack {
    pub fn new<P: Precision>(mesh: &Mesh<'_>, reach: Fx) -> Self {
        let (reach, step_bits) = (reach.to_bits().max(0), i32::from(mesh.exponent) + 16);
        let bits = 32 - leading_zeros(reach as u32) as i32 - step_bits;
        // Half of an offset's range is left to the mesh, and a quarter to moves.
        let halvings = (bits + 2 - P::OFFSET_BITS as i32).max(1);
        let least = Meshlet::radius_shift::<P>() as i32 + 3;
        let reach_bits = ((mesh.reach_bits().max(bits + 1) - halvings).max(least) + 1).min(29);
        Self { halvings, reach_bits, step_bits, reach }
    }

    /// A move, in steps of the coarser grid.
    fn steps(&self, bits: i32) -> i32 {
        shift(bits.min(self.reach).max(-self.reach), -self.step_bits - self.halvings)
    }

    /// Bounds that hold the meshlet however its vertices move and its faces turn.
    pub fn widened<P: Precision>(&self, meshlet: &Meshlet) -> Meshlet {
        // 7/4 is above the square root of 3, and the last steps cover rounding.
        let radius = shift(meshlet.radius::<P>(), -self.halvings) + self.steps(self.reach) * 7 / 4 + 6;
        Meshlet {
            center: meshlet.center.map(|center| shift(center, -self.halvings)),
            radius: ((radius >> Meshlet::radius_shift::<P>()) + 1) as u16,
            sides: 0x7FFF,
            cone_sine: u8::MAX,
            ..*meshlet
        }
    }
}

/// One meshlet, moved.
pub(crate) struct Moved<P: Precision> {
    meshlet: [Meshlet; 1],
    offsets: [[P::Offset; 3]; Mesh::MESHLET_VERTICES],
    normals: [[P::Normal; 3]; Mesh::MESHLET_VERTICES],
}

impl<P: Precision> Moved<P> {
    /// `hook` takes a vertex's number, position and normal, and returns the two changed.
    #[inline(always)]
    pub fn new(
        data: &MeshletData<'_, P>,
        slack: &Slack,
        mut hook: impl FnMut(usize, [Vec3; 2]) -> [Vec3; 2],
    ) -> Self {
        fn stored<T: Stored>(vector: Ints) -> [T; 3] {
            vector.map(|part| part.try_into().unwrap_or_default())
        }
        let meshlet = slack.widened::<P>(data.meshlet);
        let mut moved = Self { meshlet: [meshlet], offsets: Default::default(), normals: Default::default() };
        let slots = moved.offsets.iter_mut().zip(&mut moved.normals);
        for (vertex, (offset, (new_offset, new_normal))) in
            data.of(data.arrays.offsets).iter().zip(slots).enumerate()
        {
            // From the whole position, so that meshlets which share a vertex move it alike.
            let on_grid = each!(|i| data.meshlet.center[i] + widen(offset)[i]);
            let before = Vec3::from_bits(on_grid.map(|part| saturating_shift(part, slack.step_bits)));
            let [after, normal] =
                hook(vertex, [before, Vec3::from_bits(data.normal(vertex).map(|part| part << 2))]);
            let step = (after - before).to_bits();
            *new_offset = stored(each!(
                |i| shift(on_grid[i], -slack.halvings) - meshlet.center[i] + slack.steps(step[i])
            ));
            let unit = Unit::of::<P>(normal.to_bits()).direction;
            *new_normal =
                stored(unit.map(|part| (part + part.signum() * (P::NORMAL_FACTOR / 2)) / P::NORMAL_FACTOR));
        }
        moved
    }

    /// The arrays of a mesh that has only this meshlet. `data` is what it was made from.
    pub fn arrays<'a>(&'a self, data: &MeshletData<'a, P>) -> MeshArrays<'a, P> {
        MeshArrays {
            meshlets: &self.meshlet,
            offsets: &self.offsets,
            normals: if data.arrays.normals.is_empty() { &[] } else { &self.normals },
            uvs: data.of(data.arrays.uvs),
            colors: data.of(data.arrays.colors),
            faces: data.faces(),
            face_normals: &[],
        }
    }
}
