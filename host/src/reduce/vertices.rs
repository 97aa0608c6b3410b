//! Builds a part from some vertices of another.

use crate::model::Part;

impl Part {
    /// A part with the same material, and no vertices or triangles.
    pub(crate) fn without_geometry(&self) -> Self {
        Self { material: self.material.clone(), is_lines: self.is_lines, ..Self::default() }
    }

    /// Appends vertex `at` of `other`, with every attribute that it has, and returns its new index.
    pub(crate) fn copy_vertex(&mut self, other: &Self, at: u32) -> u32 {
        let at = at as usize;
        self.positions.push(other.positions[at]);
        self.normals.push(other.normals[at]);
        self.uvs.extend(other.uvs.get(at));
        self.colors.extend(other.colors.get(at));
        self.alphas.extend(other.alphas.get(at));
        self.positions.len() as u32 - 1
    }
}
