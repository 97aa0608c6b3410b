//! One meshlet's vertices, on the stack.

use crate::Precision;
use crate::asset::{Face, Mesh, Meshlet, MeshletData};
use crate::math::each;
use crate::precision::Stored;

/// Room for the vertices of one meshlet.
pub(crate) struct Batch<P: Precision> {
    pub offsets: [[P::Offset; 3]; Mesh::MESHLET_VERTICES],
    pub normals: [[P::Normal; 3]; Mesh::MESHLET_VERTICES],
    pub colors: [[u8; 3]; Mesh::MESHLET_VERTICES],
}

impl<P: Precision> Batch<P> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { offsets: bytemuck::zeroed(), normals: bytemuck::zeroed(), colors: bytemuck::zeroed() }
    }

    /// A normal in 127ths, as it is kept here.
    #[inline(always)]
    pub fn normal(packed: [i8; 3]) -> [P::Normal; 3] {
        each!(|i| Stored::wrapped(i32::from(packed[i]) * if P::FINE { 129 } else { 1 }))
    }

    /// Its first `count` vertices as a meshlet of `mesh`.
    #[inline(always)]
    pub fn data<'a>(
        &'a self,
        mesh: &Mesh<'_>,
        meshlet: &'a Meshlet,
        count: usize,
        faces: &'a [Face],
    ) -> MeshletData<'a, P> {
        let count = count.min(Mesh::MESHLET_VERTICES);
        MeshletData {
            meshlet,
            offsets: &self.offsets[..count],
            normals: if mesh.has_normals() { &self.normals[..count] } else { &[] },
            uvs: &[],
            colors: if mesh.has_colors() { &self.colors[..count] } else { &[] },
            faces,
            face_normals: &[],
            alphas: &[],
        }
    }
}

/// A shape that shares no vertex with another.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Primitive {
    Point,
    Line,
    Triangle,
}

impl Primitive {
    /// The faces of as many of these as have `vertices`, which follow each other.
    #[inline(always)]
    pub fn faces(self, vertices: usize) -> &'static [Face] {
        const fn table<const COUNT: usize>([b, c]: [usize; 2]) -> [Face; COUNT] {
            let (mut faces, mut number) = ([Face::new([0; 3]); COUNT], 0);
            while number < COUNT {
                let first = number * (c + 1);
                faces[number] = Face::new([first, first + b, first + c]);
                number += 1;
            }
            faces
        }
        let all: &[Face] = match self {
            Self::Point => &const { table::<32>([0, 0]) },
            Self::Line => &const { table::<16>([1, 1]) },
            Self::Triangle => &const { table::<10>([1, 2]) },
        };
        all.get(..self.count(vertices)).unwrap_or(all)
    }

    /// How many of these have `vertices`, which are at most a meshlet's.
    #[inline(always)]
    pub fn count(self, vertices: usize) -> usize {
        match self {
            Self::Point => vertices,
            Self::Line => vertices / 2,
            // A third, without the division that some CPUs lack.
            Self::Triangle => (vertices % 64 * 43) >> 7,
        }
    }
}
