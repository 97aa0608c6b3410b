//! Vertices that a function moves.
//!
//! Stored offsets use all of their range, so moved ones go on a coarser grid that leaves them room.

use crate::Precision;
use crate::asset::live::{Batch, packed_normal};
use crate::asset::{Mesh, Meshlet, MeshletData, widen};
use crate::math::wide::leading_zeros;
use crate::math::{Fx, Ints, Vec3, each};
use crate::pipeline::geometry::pose::Pose;
use crate::precision::{Stored, Unit};

/// Multiplies by a power of two, with no branch.
#[derive(Clone, Copy)]
struct Shift {
    left: u8,
    right: u8,
}

impl Shift {
    fn new(by: i32) -> Self {
        Self { left: by.clamp(0, 31) as u8, right: (-by).clamp(0, 31) as u8 }
    }

    #[inline(always)]
    fn of(self, value: i32) -> i32 {
        value.wrapping_shl(self.left.into()).wrapping_shr(self.right.into())
    }
}

/// The grid that a mesh's moved vertices are on.
pub(crate) struct CoarseGrid {
    /// From steps of the mesh's own grid to the bits of an `Fx`, and from those bits to steps of this one.
    to_bits: Shift,
    to_steps: Shift,
    /// Whether some of the mesh's coordinates may be too large for an `Fx`.
    overflows: bool,
    /// The longest move along each axis, as the bits of an `Fx`.
    max_moves: Ints,
    /// One of its steps is 2^this of the mesh's own.
    halvings: i32,
    /// Moved coordinates lie within ±2^this steps.
    reach_bits: i32,
}

impl CoarseGrid {
    /// For moves of up to `max_move` along each of the `axes`.
    pub fn new<P: Precision>(mesh: &Mesh<'_>, max_move: Fx, axes: [bool; 3]) -> Self {
        let (max_move, step_bits) = (max_move.to_bits().max(0), i32::from(mesh.exponent) + 16);
        let bits = 32 - leading_zeros(max_move as u32) as i32 - step_bits;
        // Half of an offset's range is left to the mesh, and a quarter to moves.
        let halvings = (bits + 2 - P::OFFSET_BITS as i32).max(1);
        let least = Meshlet::radius_shift::<P>() as i32 + 3;
        Self {
            to_bits: Shift::new(step_bits),
            to_steps: Shift::new(-step_bits - halvings),
            overflows: mesh.reach_bits() + step_bits > 29,
            max_moves: each!(|i| max_move * i32::from(axes[i])),
            halvings,
            reach_bits: ((mesh.reach_bits().max(bits + 1) - halvings).max(least) + 1).min(29),
        }
    }

    /// Converts a pose from the mesh's own grid to this one.
    pub fn adjust(&self, pose: &mut Pose) {
        pose.map.linear.exponent += self.halvings;
        pose.reach_bits = self.reach_bits;
    }

    /// From steps of the mesh's own grid to those of this one.
    #[inline(always)]
    fn halved(&self, steps: i32) -> i32 {
        steps >> (self.halvings as u32).min(31)
    }

    /// From steps of the mesh's own grid to model space. It saturates.
    #[inline(always)]
    fn position(&self, mut steps: Ints) -> Vec3 {
        if self.overflows {
            let most = i32::MAX.wrapping_shr(self.to_bits.left.into());
            steps = each!(|i| steps[i].min(most).max(!most));
        }
        Vec3::from_bits(each!(|i| self.to_bits.of(steps[i])))
    }

    /// A move along `axis` in this grid's steps. One that is too long is clamped.
    #[inline(always)]
    fn steps(&self, axis: usize, from: i32, to: i32) -> i32 {
        // For a coordinate that a hook never changes, the compiler then drops the rest.
        if to == from {
            return 0;
        }
        self.to_steps.of(to.saturating_sub(from).min(self.max_moves[axis]).max(-self.max_moves[axis]))
    }

    /// A sphere that holds the meshlet however its vertices move and its faces turn.
    fn sphere<P: Precision>(&self, meshlet: &Meshlet) -> Meshlet {
        // 7/4 is above the square root of 3, and the last steps cover rounding.
        let [x, y, z] = self.max_moves;
        let radius = self.halved(meshlet.radius::<P>()) + self.to_steps.of(x | y | z) * 7 / 4 + 6;
        meshlet.with_sphere::<P>(each!(|i| self.halved(meshlet.center[i])), radius)
    }

    /// The same, with a box in it.
    pub fn bounds<P: Precision>(&self, meshlet: &Meshlet) -> Meshlet {
        let mut bounds = self.sphere::<P>(meshlet);
        let half = |axis: usize| self.halved(meshlet.half_length(axis, meshlet.radius::<P>()));
        bounds.fit_sides::<P>(&each!(|i| half(i) + self.to_steps.of(self.max_moves[i]) + 3));
        bounds
    }
}

/// One meshlet's moved vertices.
pub(crate) struct Displaced<P: Precision> {
    meshlet: Meshlet,
    offsets: [[P::Offset; 3]; Mesh::MESHLET_VERTICES],
    normals: [[P::Normal; 3]; Mesh::MESHLET_VERTICES],
}

impl<P: Precision> Displaced<P> {
    #[inline(always)]
    pub fn new(stored: &MeshletData<'_, P>, grid: &CoarseGrid) -> Self {
        let meshlet = grid.sphere::<P>(stored.meshlet);
        Self { meshlet, offsets: bytemuck::zeroed(), normals: bytemuck::zeroed() }
    }

    /// `displace` takes a vertex's number in the meshlet, its position and its normal. It returns those two, changed.
    #[inline(always)]
    pub fn fill(
        &mut self,
        stored: &MeshletData<'_, P>,
        grid: &CoarseGrid,
        mut displace: impl FnMut(usize, [Vec3; 2]) -> [Vec3; 2],
    ) {
        for (vertex, offset) in stored.offsets.iter().enumerate().take(Mesh::MESHLET_VERTICES) {
            // From the whole position, so that meshlets which share a vertex move it alike.
            let on_grid = each!(|i| stored.meshlet.center[i] + widen(offset)[i]);
            let (before, normal) = (grid.position(on_grid), stored.normal(vertex).map(|part| part << 2));
            let [after, turned] = displace(vertex, [before, Vec3::from_bits(normal)]).map(Vec3::to_bits);
            let place = vertex % Mesh::MESHLET_VERTICES;
            self.offsets[place] = each!(|i| Stored::wrapped(
                grid.halved(on_grid[i]) - self.meshlet.center[i]
                    + grid.steps(i, before.to_bits()[i], after[i])
            ));
            if let Some(own) = stored.normals.get(vertex) {
                self.normals[place] = if (0..3).all(|i| turned[i] == normal[i]) {
                    *own
                } else if P::FINE {
                    Unit::of::<P>(turned).direction.map(Stored::wrapped)
                } else {
                    Batch::<P>::normal(packed_normal(turned))
                };
            }
        }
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
