//! Orders triangles into meshlets: compact patches that share many vertices and face one way.

use fixel::asset::{Mesh, Vertex};
use glam::Vec3A;

use crate::topology::Buckets;

/// The penalty for a triangle whose normal differs from its meshlet's. A higher one gives better cone culling, and
/// more duplicated vertices.
const FACING_WEIGHT: f32 = 2.0;

pub(super) struct Face {
    pub center: Vec3A,
    pub normal: Vec3A,
}

impl Face {
    pub fn of(vertices: &[Vertex], triangle: &[u32; 3]) -> Self {
        let [a, b, c] = corners_of(vertices, triangle);
        Self { center: (a + b + c) / 3.0, normal: (b - a).cross(c - a).normalize_or_zero() }
    }
}

fn corners_of(vertices: &[Vertex], triangle: &[u32; 3]) -> [Vec3A; 3] {
    triangle.map(|index| {
        Vec3A::from(vertices[index as usize].position.to_bits().map(|bits| bits as f32 / 65536.0))
    })
}

/// The state of the greedy search. A patch's number is its meshlet's, from 1.
struct Grower<'a> {
    triangles: &'a [[u32; 3]],
    places: &'a [u32],
    faces: Vec<Face>,
    around: Buckets,
    /// For each position: the number of triangles there that are in no patch yet.
    open: Vec<u32>,
    /// For each vertex: the last patch that used it.
    used_by: Vec<u32>,
    /// For each triangle: the last patch that had it as a candidate, or `TAKEN`.
    seen_by: Vec<u32>,
    candidates: Vec<u32>,
    patch: Patch,
    most_radius: f32,
    facing_weight: f32,
}

const TAKEN: u32 = u32::MAX;

#[derive(Default)]
struct Patch {
    number: u32,
    vertices: usize,
    triangles: usize,
    centers: Vec3A,
    normals: Vec3A,
}

/// The triangles in their new order, and where each meshlet starts. `places` gives each vertex the
/// first one at its position, so that patches grow across seams. No triangle joins a patch from further than
/// `most_radius`. A mesh that `is_posed` has no normal cones, so the way that its triangles face does not count.
pub(super) fn cluster(
    vertices: &[Vertex],
    places: &[u32],
    triangles: &[[u32; 3]],
    most_radius: f32,
    is_posed: bool,
) -> (Vec<[u32; 3]>, Vec<u32>) {
    let corners = triangles
        .iter()
        .zip(0..)
        .flat_map(|(triangle, number)| triangle.map(|index| (places[index as usize], number)));
    let around = Buckets::new(vertices.len(), corners);
    let mut grower = Grower {
        triangles,
        places,
        faces: triangles.iter().map(|triangle| Face::of(vertices, triangle)).collect(),
        open: (0..vertices.len() as u32).map(|place| around.get(place).len() as u32).collect(),
        around,
        used_by: vec![0; vertices.len()],
        seen_by: vec![0; triangles.len()],
        candidates: Vec::new(),
        patch: Patch::default(),
        most_radius,
        facing_weight: if is_posed { 0.0 } else { FACING_WEIGHT },
    };
    let (mut ordered, mut breaks, mut unvisited) = (Vec::with_capacity(triangles.len()), Vec::new(), 0);
    let mut longest_side = 0f32;
    while ordered.len() < triangles.len() {
        let next = grower.best().unwrap_or_else(|| {
            while grower.seen_by[unvisited] == TAKEN {
                unvisited += 1;
            }
            let next = grower.most_enclosed().unwrap_or(unvisited as u32);
            // A separate piece may join a patch that has room, if that keeps the patch small.
            let distance = grower.faces[next as usize].center.distance(grower.center());
            if !grower.candidates.is_empty()
                || !grower.fits(next)
                || distance.is_nan()
                || distance > grower.most_radius.min(4.0 * longest_side)
            {
                breaks.push(ordered.len() as u32);
                (grower.patch, longest_side) =
                    (Patch { number: breaks.len() as u32, ..Patch::default() }, 0.0);
                grower.candidates.clear();
            }
            next
        });
        let [a, b, c] = corners_of(vertices, &triangles[next as usize]);
        longest_side = longest_side.max((a.max(b).max(c) - a.min(b).min(c)).max_element());
        ordered.push(triangles[next as usize]);
        grower.take(next);
    }
    (ordered, breaks)
}

impl Grower<'_> {
    fn center(&self) -> Vec3A {
        self.patch.centers / self.patch.triangles as f32
    }

    fn new_vertices(&self, triangle: u32) -> usize {
        self.triangles[triangle as usize]
            .iter()
            .filter(|&&index| self.used_by[index as usize] != self.patch.number)
            .count()
    }

    fn fits(&self, triangle: u32) -> bool {
        self.patch.vertices + self.new_vertices(triangle) <= Mesh::MESHLET_VERTICES
            && self.patch.triangles < Mesh::MESHLET_TRIANGLES
    }

    fn open_around(&self, triangle: u32) -> [u32; 3] {
        self.triangles[triangle as usize].map(|index| self.open[self.places[index as usize] as usize])
    }

    /// Removes and returns the candidate that suits the patch best, if any fits.
    fn best(&mut self) -> Option<u32> {
        if self.patch.triangles == Mesh::MESHLET_TRIANGLES {
            return None;
        }
        let (center, axis) = (self.center(), self.patch.normals.normalize_or_zero());
        let (room, mut best) = (Mesh::MESHLET_VERTICES - self.patch.vertices, (f32::INFINITY, None));
        for (slot, &triangle) in self.candidates.iter().enumerate().rev() {
            let new = self.new_vertices(triangle);
            if new == 0 {
                best.1 = Some(slot);
                break;
            }
            let face = &self.faces[triangle as usize];
            // A triangle that is the last at a corner would be left as an island.
            let cost = if self.open_around(triangle).contains(&1) { 0.1 } else { (new * new) as f32 };
            let turn = 1.0 + self.facing_weight * (1.0 - face.normal.dot(axis));
            let square = face.center.distance_squared(center);
            let score = square * cost * turn * turn;
            if score < best.0 && new <= room && square <= self.most_radius * self.most_radius {
                best = (score, Some(slot));
            }
        }
        best.1.map(|slot| self.candidates.swap_remove(slot))
    }

    /// The candidate with the fewest open neighbours: starting there leaves the fewest gaps.
    fn most_enclosed(&self) -> Option<u32> {
        self.candidates.iter().copied().min_by_key(|&triangle| self.open_around(triangle).iter().sum::<u32>())
    }

    fn take(&mut self, triangle: u32) {
        /// Where thousands of triangles meet in one point, looking at them all would be quadratic.
        const MOST_NEIGHBOURS: usize = 24;
        let (face, number) = (&self.faces[triangle as usize], self.patch.number);
        self.patch.triangles += 1;
        self.patch.centers += face.center;
        self.patch.normals += face.normal;
        self.seen_by[triangle as usize] = TAKEN;
        for index in self.triangles[triangle as usize] {
            let place = self.places[index as usize];
            self.open[place as usize] -= 1;
            if std::mem::replace(&mut self.used_by[index as usize], number) == number {
                continue;
            }
            self.patch.vertices += 1;
            for &neighbour in self.around.get(place).iter().take(MOST_NEIGHBOURS) {
                if self.seen_by[neighbour as usize] < number {
                    self.seen_by[neighbour as usize] = number;
                    self.candidates.push(neighbour);
                }
            }
        }
    }
}
