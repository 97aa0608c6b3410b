//! Cells: a tree of boxes over the meshlets of a level's piece, so that a ray looks at few of them.
//!
//! Nothing in a cell needs checking. A damaged one can only make a ray miss, or meet the wrong triangles.

use bytemuck::{Pod, Zeroable};

use super::mesh::MeshletRange;
use super::{Mesh, widen};
use crate::Precision;
use crate::math::each;

/// A box around one meshlet, or around a group of the cells that follow it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    /// In steps that are 2^[`Cell::BITS`] to the reach of the meshes' grid.
    pub center: [i8; 3],
    /// Half of each side, in the same steps.
    pub half: [u8; 3],
    /// The meshlet's number, counted through the smooth mesh and then the painted one. Or minus the number of cells
    /// in the group, at any depth.
    pub holds: i16,
    /// Where the meshlet starts in its mesh's arrays.
    pub first_vertex: u16,
    /// See `first_vertex`.
    pub first_face: u16,
}

impl Cell {
    /// See `center`.
    pub const BITS: i32 = 7;

    /// The smallest that holds the box between two corners, which are in its own steps.
    pub fn around(low: [i32; 3], high: [i32; 3], holds: i16) -> Self {
        let center = each!(|i| low[i].midpoint(high[i]).clamp(-128, 127));
        let half = each!(|i| high[i].abs_diff(center[i]).max(low[i].abs_diff(center[i])).min(255) as u8);
        Self { center: center.map(|part| part as i8), half, holds, ..Self::zeroed() }
    }

    /// The cell of each meshlet of a smooth and a painted mesh. It is `None` if a number does not fit.
    pub fn of_meshlets<'a, P: Precision>(meshes: [Mesh<'a>; 2]) -> impl Iterator<Item = Option<Self>> + 'a {
        let shift = (meshes[0].reach_bits() - Self::BITS).max(0);
        let meshlets = meshes.into_iter().filter_map(|mesh| mesh.arrays::<P>());
        let meshlets =
            meshlets.flat_map(|arrays| arrays.ranges().map(move |range| (range, arrays.slice(range))));
        meshlets.enumerate().map(
            move |(number, (MeshletRange { meshlet, first_vertex, first_face }, data))| {
                let along =
                    |i: usize| data.offsets.iter().map(move |offset| meshlet.center[i] + widen(offset)[i]);
                let (low, high) =
                    (each!(|i| along(i).min()? >> shift), each!(|i| -(-along(i).max()? >> shift)));
                Some(Self {
                    first_vertex: first_vertex.try_into().ok()?,
                    first_face: first_face.try_into().ok()?,
                    ..Self::around(low, high, number.try_into().ok()?)
                })
            },
        )
    }

    /// The number of cells in its group. A meshlet's has none.
    #[inline(always)]
    pub(crate) fn group_len(&self) -> usize {
        (-i32::from(self.holds)).max(0) as usize
    }

    /// Its meshlet, and the mesh that has it.
    #[inline(always)]
    pub(crate) fn meshlet<'m, 'a>(
        &self,
        meshes: [&'m Mesh<'a>; 2],
    ) -> Option<(&'m Mesh<'a>, MeshletRange<'a>)> {
        let number = usize::try_from(self.holds).ok()?;
        let (mesh, number) = number
            .checked_sub(meshes[0].meshlet_count())
            .map_or((meshes[0], number), |later| (meshes[1], later));
        let (first_vertex, first_face) = (self.first_vertex.into(), self.first_face.into());
        Some((mesh, MeshletRange { meshlet: mesh.meshlets().get(number)?, first_vertex, first_face }))
    }
}
