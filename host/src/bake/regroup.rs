//! Trades triangles between neighbouring meshlets, until they share fewer vertices and face one way more closely.
//!
//! It tries moves at random. Early on it also takes those that cost a little, which leads out of local minima.

use fixel::asset::{Mesh, Vertex};
use glam::Vec3A;

use super::cluster::Face;
use crate::topology::Buckets;

/// The most moves that are tried for each triangle, and for a whole mesh. A million take about 0.1 s.
const MOST_PASSES: usize = 200;
const MOST_TRIES: usize = 1_200_000;
/// Fewer passes leave a mesh no better than it was.
const FEWEST_PASSES: usize = 16;
/// Triangles at a vertex that has more stay where they are.
const MOST_NEIGHBOURS: usize = 16;

// Costs are times to draw, besides the pixels, with that of a vertex as the unit.
const MESHLET_COST: f32 = 12.0;
const TRIANGLE_COST: f32 = 0.3;
/// The most that a move may cost in the first pass.
const MOST_LOSS: f32 = 3.0;
/// The further bands that a meshlet meets, for each unit of its spread. A mesh is one unit long.
const BANDS: f32 = 4.0;
/// Most models stand upright, so their bands cut y. This weighs the variance on each axis.
const AXIS_WEIGHTS: Vec3A = Vec3A::new(0.6, 1.0, 0.6);

/// Sums over a meshlet's triangles.
#[derive(Clone, Copy, Default)]
struct Group {
    triangles: i32,
    vertices: i32,
    normals: Vec3A,
    centers: Vec3A,
    squares: Vec3A,
}

impl Group {
    /// Adds a face and the `vertices` that only it uses, or with a `sign` of -1 removes them.
    fn add(&mut self, face: &Face, sign: i32, vertices: i32) {
        self.triangles += sign;
        self.vertices += sign * vertices;
        self.normals += sign as f32 * face.normal;
        self.centers += sign as f32 * face.center;
        self.squares += sign as f32 * face.center * face.center;
    }

    fn center(&self) -> Vec3A {
        self.centers / self.triangles as f32
    }

    fn fits(&self) -> bool {
        self.vertices as usize <= Mesh::MESHLET_VERTICES && self.triangles as usize <= Mesh::MESHLET_TRIANGLES
    }

    /// The mean from all sides.
    fn cost(&self) -> f32 {
        if self.triangles == 0 {
            return 0.0;
        }
        let count = self.triangles as f32;
        // About the angle of its cone of normals, in radians. Even a flat meshlet shows from half of all sides.
        let cone = 3.0 * (1.0 - self.normals.length() / count).max(1e-4).sqrt() + 0.1;
        let shown = 0.5 + 0.5 * cone / (1.0 + 0.5 * cone * cone).sqrt();
        let variance = (self.squares / count - self.center() * self.center()).max(Vec3A::ZERO);
        let bands = 1.0 + BANDS * variance.dot(AXIS_WEIGHTS).sqrt();
        shown * bands * (MESHLET_COST + self.vertices as f32 + TRIANGLE_COST * count)
    }
}

struct Grouping<'a> {
    triangles: &'a [[u32; 3]],
    faces: &'a [Face],
    /// The triangles at each vertex.
    around: &'a Buckets,
    /// Each triangle's meshlet, or `NONE`.
    owners: Vec<u32>,
    groups: Vec<Group>,
}

const NONE: u32 = u32::MAX;

impl Grouping<'_> {
    /// Gives a triangle to another meshlet.
    fn hand_over(&mut self, triangle: u32, to: u32) {
        let from = std::mem::replace(&mut self.owners[triangle as usize], NONE);
        let (mut freed, mut added) = (0, 0);
        for vertex in self.triangles[triangle as usize] {
            let others = self.around.get(vertex).iter().take(Mesh::MESHLET_TRIANGLES);
            let is_in = |group: u32| others.clone().any(|&other| self.owners[other as usize] == group);
            (freed, added) = (freed + i32::from(!is_in(from)), added + i32::from(!is_in(to)));
        }
        let face = &self.faces[triangle as usize];
        if from != NONE {
            self.groups[from as usize].add(face, -1, freed);
        }
        self.groups[to as usize].add(face, 1, added);
        self.owners[triangle as usize] = to;
    }

    /// Hands over triangles of one meshlet, unless the other has no room or that costs more than `most_loss`.
    fn try_move(&mut self, triangles: &[u32], [from, to]: [u32; 2], most_loss: f32) {
        let both = |groups: &[Group]| [groups[from as usize], groups[to as usize]];
        let before = both(&self.groups);
        triangles.iter().for_each(|&triangle| self.hand_over(triangle, to));
        let (after, cost) = (both(&self.groups), |[from, to]: [Group; 2]| from.cost() + to.cost());
        if !after[1].fits() || cost(after) > cost(before) + most_loss {
            triangles.iter().for_each(|&triangle| self.owners[triangle as usize] = from);
            [self.groups[from as usize], self.groups[to as usize]] = before;
        }
    }

    fn distance(&self, triangle: usize, group: u32) -> f32 {
        self.faces[triangle].center.distance(self.groups[group as usize].center())
    }

    fn improve(&mut self, passes: usize) {
        let (triangles, around) = (self.triangles, self.around);
        // No meshlet outgrows the largest, since that could make the grid coarser.
        let most_distance =
            (0..triangles.len()).map(|own| self.distance(own, self.owners[own])).fold(0.0, f32::max);
        let is_plain =
            |corners: &[u32; 3]| corners.iter().all(|&vertex| around.get(vertex).len() <= MOST_NEIGHBOURS);
        let movable = Vec::from_iter(triangles.iter().map(is_plain));
        // The same numbers in every bake.
        let (mut seed, mut moved) = (1u32, Vec::new());
        let mut random = |below: usize| {
            seed = seed.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
            ((u64::from(seed) * below as u64) >> 32) as usize
        };
        for passes_left in (0..passes).rev() {
            for triangle in (0..triangles.len()).filter(|&triangle| movable[triangle]) {
                let fan = around.get(triangles[triangle][random(3)]);
                let [from, to] = [triangle, fan[random(fan.len())] as usize].map(|own| self.owners[own]);
                if from == to || self.distance(triangle, to) > most_distance {
                    continue;
                }
                // Either the triangle moves alone, or with all that keep this vertex in its meshlet.
                let with_others = random(2) == 0;
                let joins =
                    |own: usize| own == triangle || with_others && movable[own] && self.owners[own] == from;
                moved.clear();
                moved.extend(fan.iter().filter(|&&own| joins(own as usize)));
                moved.dedup();
                self.try_move(
                    &moved,
                    [from, to],
                    MOST_LOSS * (passes_left * random(256)) as f32 / (passes * 256) as f32,
                );
            }
        }
    }
}

/// Improves the meshlets that start at `breaks`, unless the mesh is too large to be worth the time.
/// A mesh that `is_posed` has no normal cones, so the way that its triangles face does not count.
pub(super) fn regroup(
    vertices: &[Vertex],
    is_posed: bool,
    triangles: &mut Vec<[u32; 3]>,
    breaks: &mut Vec<u32>,
) {
    let passes = (MOST_TRIES / triangles.len().max(1)).min(MOST_PASSES);
    if passes < FEWEST_PASSES || breaks.len() < 2 {
        return;
    }
    let mut faces = Vec::from_iter(triangles.iter().map(|triangle| Face::of(vertices, triangle)));
    let centers = faces.iter().map(|face| face.center);
    let (low, high) = (centers.clone().fold(Vec3A::MAX, Vec3A::min), centers.fold(Vec3A::MIN, Vec3A::max));
    let size = (high - low).max_element().max(f32::MIN_POSITIVE);
    faces.iter_mut().for_each(|face| face.center = (face.center - low) / size - 0.5);
    faces.iter_mut().filter(|_| is_posed).for_each(|face| face.normal = Vec3A::Y);
    let corners =
        triangles.iter().zip(0..).flat_map(|(triangle, number)| triangle.map(|index| (index, number)));
    let mut grouping = Grouping {
        triangles,
        faces: &faces,
        around: &Buckets::new(vertices.len(), corners),
        owners: vec![NONE; triangles.len()],
        groups: vec![Group::default(); breaks.len()],
    };
    for triangle in 0..triangles.len() as u32 {
        grouping.hand_over(triangle, breaks.partition_point(|&start| start <= triangle) as u32 - 1);
    }
    grouping.improve(passes);

    let members = Buckets::new(breaks.len(), grouping.owners.iter().copied().zip(0..));
    let meshlets = (0..breaks.len() as u32).map(|owner| members.get(owner)).filter(|own| !own.is_empty());
    let mut ordered = Vec::with_capacity(triangles.len());
    breaks.clear();
    for members in meshlets {
        breaks.push(ordered.len() as u32);
        ordered.extend(members.iter().map(|&own| triangles[own as usize]));
    }
    *triangles = ordered;
}
