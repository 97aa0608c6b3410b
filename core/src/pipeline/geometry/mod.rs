//! From meshlets to triangles on the screen.

pub(crate) mod clip;
pub(crate) mod cull;
pub(crate) mod project;
pub(crate) mod view;

use crate::asset::Mesh;

/// What is interpolated across a triangle: texture coordinates, then two vectors whose meaning
/// depends on the shading.
pub(crate) type Lanes = [i32; 8];

/// A projected vertex.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Corner {
    /// In sub-pixels from the centre of the target's first pixel. Valid unless `code` has `CLIP`.
    pub x: i32,
    pub y: i32,
    /// Proportional to 1 / distance: at least 1, and below 2^30 with 1/128 to spare.
    pub z: i32,
    /// The sides of the band that it lies beyond.
    pub code: u8,
    /// Whether a triangle that may be visible needs its lanes.
    pub wanted: bool,
    pub lanes: Lanes,
}

/// Indices into [`Corners`].
pub(crate) type Face = [u8; 3];

/// A meshlet's vertices, then three that clipping makes.
pub(crate) struct Corners {
    pub all: [Corner; 64],
    /// Vertex colours, for shading that is lit per pixel.
    pub colors: [[u8; 3]; 64],
}

impl Corners {
    pub const CLIPPED: Face = {
        let first = Mesh::MESHLET_VERTICES as u8;
        [first, first + 1, first + 2]
    };

    pub const fn new() -> Self {
        Self {
            all: [Corner { x: 0, y: 0, z: 0, code: 0, wanted: false, lanes: [0; 8] }; 64],
            colors: [[0; 3]; 64],
        }
    }

    #[inline(always)]
    pub fn at(&self, index: u8) -> &Corner {
        &self.all[usize::from(index) % 64]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, index: u8) -> &mut Corner {
        &mut self.all[usize::from(index) % 64]
    }
}
