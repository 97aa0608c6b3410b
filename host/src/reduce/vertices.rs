//! Builds a part from some vertices of another.

use foldhash::HashMap;

use crate::model::Part;
use crate::topology::{DisjointSets, first_at_each_position};

impl Part {
    /// A part with the same material, and no vertices or triangles.
    pub(crate) fn without_geometry(&self) -> Self {
        let (material, placements) = (self.material.clone(), self.placements.clone());
        Self { material, is_lines: self.is_lines, placements, ..Self::default() }
    }

    /// Appends vertex `at` of `other`, with every attribute that it has, and returns its new index.
    pub(crate) fn copy_vertex(&mut self, other: &Self, at: u32) -> u32 {
        let at = at as usize;
        self.positions.push(other.positions[at]);
        self.normals.push(other.normals[at]);
        self.uvs.extend(other.uvs.get(at));
        self.colors.extend(other.colors.get(at));
        self.alphas.extend(other.alphas.get(at));
        self.bindings.extend(other.bindings.get(at));
        self.positions.len() as u32 - 1
    }

    /// Appends the vertex that lies `share` of the way between two of `other`, and returns its index.
    pub(crate) fn add_vertex_between(&mut self, other: &Self, ends: [u32; 2], share: f32) -> u32 {
        let [from, to] = ends.map(|at| at as usize);
        self.positions.push(other.positions[from].lerp(other.positions[to], share.into()));
        self.normals
            .push(other.normals[from].lerp(other.normals[to], share).normalize_or(other.normals[from]));
        self.uvs.extend(other.uvs.get(from).map(|uv| uv.lerp(other.uvs[to], share)));
        self.colors.extend(other.colors.get(from).map(|color| color.lerp(other.colors[to], share)));
        self.alphas.extend(other.alphas.get(from).map(|alpha| alpha + (other.alphas[to] - alpha) * share));
        self.bindings.extend(other.bindings.get(if share <= 0.5 { from } else { to }));
        self.positions.len() as u32 - 1
    }

    /// For each vertex, one vertex of its shell: the faces that are connected by their positions.
    pub(crate) fn shells(&self) -> Vec<u32> {
        let (places, mut shells) = (first_at_each_position(&self.positions), DisjointSets::default());
        shells.reset(places.len());
        for [a, b, c] in self.triangles.iter().map(|triangle| triangle.map(|at| places[at as usize])) {
            shells.join(a, b);
            shells.join(a, c);
        }
        places.iter().map(|&place| shells.root(place)).collect()
    }

    /// A part with only these of its triangles, and the vertices that they use.
    pub(crate) fn with_only(&self, triangles: &[[u32; 3]]) -> Self {
        let (mut new, mut vertices) = (self.without_geometry(), HashMap::default());
        for triangle in triangles {
            let triangle =
                triangle.map(|at| *vertices.entry(at).or_insert_with(|| new.copy_vertex(self, at)));
            new.triangles.push(triangle);
        }
        new
    }
}
