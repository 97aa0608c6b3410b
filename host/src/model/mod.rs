//! Models and images as imported: unquantised, and in the file's own units.

mod aabb;
mod image;
mod material;
mod rig;
mod texel_set;
mod wrap;

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3};

pub(crate) use self::aabb::Aabb;
pub use self::image::Image;
pub use self::material::{AlphaMode, Lighting, Material};
pub(crate) use self::rig::make_unique;
pub use self::rig::{Binding, Channel, Clip, Interpolation, Joint, Node, Property, Rig};
pub(crate) use self::texel_set::TexelSet;
pub(crate) use self::wrap::{texel_index, within_tile};
use crate::topology::{Buckets, DisjointSets, area_normal, first_at_each_position};

/// A model file's geometry, in one part per material.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Never empty after an import.
    pub parts: Vec<Part>,
    /// Its nodes and clips. `None` if nothing in it can move.
    pub rig: Option<Arc<Rig>>,
}

impl Model {
    /// A model in which nothing can move.
    pub fn new(parts: Vec<Part>) -> Self {
        Self { parts, rig: None }
    }

    /// The same model, made of `parts` that come from its own.
    #[must_use]
    pub fn with_parts(&self, parts: Vec<Part>) -> Self {
        Self { parts, rig: self.rig.clone() }
    }

    /// The lowest and the highest corner of the box around the model.
    pub fn bounds(&self) -> [DVec3; 2] {
        let Aabb { low, high } = self.aabb();
        [low, high]
    }

    pub(crate) fn aabb(&self) -> Aabb {
        Aabb::around(self.positions())
    }

    /// The area of all triangles.
    pub fn area(&self) -> f64 {
        self.corners().map(|corners| area_normal(corners).length() / 2.0).sum()
    }

    /// The number of triangles in all parts.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.triangles.len()).sum()
    }

    /// How many of those are lines or points.
    pub(crate) fn line_count(&self) -> usize {
        self.parts.iter().filter(|part| part.is_lines).map(|part| part.triangles.len()).sum()
    }

    /// Whether no back face can be seen from outside, so that culling them is safe: every shell is
    /// watertight once equal positions are welded, and wound outward.
    pub fn is_closed(&self) -> bool {
        let positions: Vec<_> = self.positions().collect();
        let places = first_at_each_position(&positions);
        let triangles: Vec<_> =
            self.triangles().map(|triangle| triangle.map(|at| places[at as usize])).collect();
        let edges = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);

        // Watertight and consistently wound: each edge is walked as often one way as the other.
        let leaving = Buckets::new(places.len(), edges.clone());
        let arriving = Buckets::new(places.len(), edges.clone().map(|(from, to)| (to, from)));
        let mut balance = vec![0i32; places.len()];
        for place in 0..places.len() as u32 {
            leaving.get(place).iter().for_each(|&to| balance[to as usize] += 1);
            arriving.get(place).iter().for_each(|&from| balance[from as usize] -= 1);
            if leaving.get(place).iter().any(|&to| balance[to as usize] != 0) {
                return false;
            }
        }

        // Outward: no shell has a negative volume. A two-sided sheet has none, give or take rounding.
        let mut shells = DisjointSets::default();
        shells.reset(places.len());
        edges.for_each(|(from, to)| shells.join(from, to));
        let mut volumes = vec![(0.0, 0.0); places.len()];
        for triangle in &triangles {
            let shell = shells.root(triangle[0]) as usize;
            let [a, b, c] = triangle.map(|place| positions[place as usize] - positions[shell]);
            volumes[shell].0 += a.dot(b.cross(c));
            volumes[shell].1 += 1e-9 * a.length_squared() * a.length();
        }
        volumes.iter().all(|&(volume, rounding)| volume >= -rounding)
    }

    /// The positions of all parts, one part after another.
    pub(crate) fn positions(&self) -> impl Iterator<Item = DVec3> {
        self.parts.iter().flat_map(|part| &part.positions).copied()
    }

    /// The triangles of all parts, as indices into [`positions`](Self::positions).
    pub(crate) fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let mut end = 0;
        self.parts.iter().flat_map(move |part| {
            let start = end;
            end += part.positions.len() as u32;
            part.triangles.iter().map(move |triangle| triangle.map(|at| start + at))
        })
    }

    fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.parts.iter().flat_map(|part| {
            part.triangles.iter().map(|triangle| triangle.map(|at| part.positions[at as usize]))
        })
    }
}

/// Indexed triangles that share a material. Vertices are welded, and every one is used.
#[derive(Clone, Debug, Default)]
pub struct Part {
    /// How the part looks.
    pub material: Material,
    /// Finite.
    pub positions: Vec<DVec3>,
    /// Unit length, one per position.
    pub normals: Vec<Vec3>,
    /// One per position, with v = 0 at the image's bottom row. Empty if the file has none.
    pub uvs: Vec<Vec2>,
    /// One per position, 0..1; they multiply the albedo. Empty if the file has none.
    pub colors: Vec<Vec3>,
    /// One per position, 0..1; they multiply the texture's alpha. Empty if the file has none, or if they
    /// are all the same: the import then moves their value into the material.
    pub alphas: Vec<f32>,
    /// One per position: its place among [`Rig::bindings`]. Empty if the model has no rig.
    pub bindings: Vec<u32>,
    /// Counter-clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Whether its triangles are all lines, as `[a, b, b]`, and points, as `[a, a, a]`.
    pub is_lines: bool,
    /// Where a level's file places it. Only a scene's loader sees this: see [`Copies`](crate::world::Copies).
    #[doc(hidden)]
    pub placements: Option<Arc<[DAffine3]>>,
}
