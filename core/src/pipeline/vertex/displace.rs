//! Vertices that a function moves.
//!
//! Stored offsets use all of their range, so moved ones go on a coarser grid that leaves them room.

use crate::Precision;
use crate::asset::{Mesh, Meshlet, MeshletData, widen};
use crate::math::scaled::{saturating_shift, shift};
use crate::math::wide::leading_zeros;
use crate::math::{Fx, Ints, Vec3, each};
use crate::pipeline::geometry::pose::Pose;
use crate::precision::{Stored, Unit};

/// The grid that a mesh's moved vertices are on.
pub(crate) struct CoarseGrid {
    /// One of its steps is 2^this of the mesh's own.
    halvings: i32,
    /// Moved coordinates lie within ±2^this steps.
    reach_bits: i32,
    /// A step of the mesh's own grid is 2^this of an `Fx`'s.
    step_bits: i32,
    /// The longest move along an axis, as the bits of an `Fx`.
    max_move: i32,
}

impl CoarseGrid {
    pub fn new<P: Precision>(mesh: &Mesh<'_>, max_move: Fx) -> Self {
        let (max_move, step_bits) = (max_move.to_bits().max(0), i32::from(mesh.exponent) + 16);
        let bits = 32 - leading_zeros(max_move as u32) as i32 - step_bits;
        // Half of an offset's range is left to the mesh, and a quarter to moves.
        let halvings = (bits + 2 - P::OFFSET_BITS as i32).max(1);
        let least = Meshlet::radius_shift::<P>() as i32 + 3;
        let reach_bits = ((mesh.reach_bits().max(bits + 1) - halvings).max(least) + 1).min(29);
        Self { halvings, reach_bits, step_bits, max_move }
    }

    /// Converts a pose from the mesh's own grid to this one.
    pub fn adjust(&self, pose: &mut Pose) {
        pose.map.linear.exponent += self.halvings;
        pose.reach_bits = self.reach_bits;
    }

    /// A move in this grid's steps, from the bits of an `Fx`. One that is too long is clamped.
    fn steps(&self, bits: i32) -> i32 {
        shift(bits.min(self.max_move).max(-self.max_move), -self.step_bits - self.halvings)
    }

    /// Bounds that hold the meshlet however its vertices move and its faces turn.
    pub fn bounds<P: Precision>(&self, meshlet: &Meshlet) -> Meshlet {
        // 7/4 is above the square root of 3, and the last steps cover rounding.
        let radius = shift(meshlet.radius::<P>(), -self.halvings) + self.steps(self.max_move) * 7 / 4 + 6;
        meshlet.with_sphere::<P>(meshlet.center.map(|center| shift(center, -self.halvings)), radius)
    }
}

/// One meshlet's moved vertices.
pub(crate) struct Displaced<P: Precision> {
    meshlet: Meshlet,
    offsets: [[P::Offset; 3]; Mesh::MESHLET_VERTICES],
    normals: [[P::Normal; 3]; Mesh::MESHLET_VERTICES],
}

impl<P: Precision> Displaced<P> {
    /// `displace` takes a vertex's number in the meshlet, its position and its normal. It returns those two, changed.
    #[inline(always)]
    pub fn new(
        stored: &MeshletData<'_, P>,
        grid: &CoarseGrid,
        mut displace: impl FnMut(usize, [Vec3; 2]) -> [Vec3; 2],
    ) -> Self {
        fn narrow<T: Stored>(vector: Ints) -> [T; 3] {
            vector.map(|part| part.try_into().unwrap_or_default())
        }
        let meshlet = grid.bounds::<P>(stored.meshlet);
        let mut moved = Self { meshlet, offsets: Default::default(), normals: Default::default() };
        let slots = moved.offsets.iter_mut().zip(&mut moved.normals);
        for (vertex, (offset, (new_offset, new_normal))) in stored.offsets.iter().zip(slots).enumerate() {
            // From the whole position, so that meshlets which share a vertex move it alike.
            let on_grid = each!(|i| stored.meshlet.center[i] + widen(offset)[i]);
            let before = Vec3::from_bits(on_grid.map(|part| saturating_shift(part, grid.step_bits)));
            let normal = Vec3::from_bits(stored.normal(vertex).map(|part| part << 2));
            let [after, normal] = displace(vertex, [before, normal]);
            let step = (after - before).to_bits();
            *new_offset = narrow(each!(
                |i| shift(on_grid[i], -grid.halvings) - meshlet.center[i] + grid.steps(step[i])
            ));
            let unit = Unit::of::<P>(normal.to_bits()).direction;
            *new_normal =
                narrow(unit.map(|part| (part + part.signum() * (P::NORMAL_FACTOR / 2)) / P::NORMAL_FACTOR));
        }
        moved
    }

    /// The meshlet that it was made from, with these vertices.
    pub fn replace_in<'a>(&'a self, stored: &MeshletData<'a, P>) -> MeshletData<'a, P> {
        MeshletData {
            meshlet: &self.meshlet,
            offsets: self.offsets.get(..stored.offsets.len()).unwrap_or_default(),
            normals: self.normals.get(..stored.normals.len()).unwrap_or_default(),
            face_normals: &[],
            ..*stored
        }
    }
}
