//! Removes triangles by half-edge collapses: a vertex moves onto a neighbour, where that changes the surface least.
//!
//! The mesh is connected by position alone, so seams and hard edges never stop a collapse or open
//! a crack. They only raise its cost.

use foldhash::HashSet;
use glam::DVec3;

use super::quadric::{AttributeQuadric, Attributes, Quadric};
use crate::topology::{Buckets, area_normal};

/// A vertex with more triangles is not moved until its neighbours have merged, which keeps the work linear.
const MAX_VALENCE: usize = 48;
/// The cosine of the largest angle by which one collapse may turn a triangle's normal.
const MIN_TURN_COSINE: f64 = 0.25;
/// Moving a border or a uv seam costs this many times as much as moving the surface beside it.
const BORDER_WEIGHT: f64 = 2.0;
/// Where moves are otherwise free, as on a plane, this prefers short ones and so avoids slivers.
const LENGTH_WEIGHT: f64 = 1e-6;

/// A triangle's corner. Each field is the index of a vertex of the original model that has that value.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// The same for all corners at one position.
    pub position: u32,
    /// The same for all corners at one position with equal material, uv and colour.
    pub wedge: u32,
    pub normal: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub corners: [Corner; 3],
    pub part: u32,
    /// Whether it is shaded with one normal.
    pub is_flat: bool,
}

impl Face {
    fn corner_at(&self, position: u32) -> Option<Corner> {
        self.corners.into_iter().find(|corner| corner.position == position)
    }

    pub fn is_collapsed(&self) -> bool {
        let [a, b, c] = self.corners.map(|corner| corner.position);
        a == b || b == c || c == a
    }
}

struct Move {
    from: u32,
    to: u32,
    cost: f64,
}

struct Mesh<'a> {
    faces: Vec<Face>,
    points: &'a [DVec3],
    attributes: &'a [Attributes],
    /// By position.
    shape_errors: Vec<Quadric>,
    /// By wedge.
    attribute_errors: Vec<AttributeQuadric>,
}

/// Leaves at least one and at most `budget` faces. `points` are about 1 across, and `attributes`
/// may be empty.
pub(super) fn collapse(
    faces: Vec<Face>,
    points: &[DVec3],
    attributes: &[Attributes],
    budget: usize,
) -> Vec<Face> {
    let shape_errors = vec![Quadric::default(); points.len()];
    let attribute_errors = vec![AttributeQuadric::default(); attributes.len()];
    let mut mesh = Mesh { faces, points, attributes, shape_errors, attribute_errors };
    mesh.measure(budget);
    // Collapses that flip a triangle are allowed only when no other is left.
    while mesh.faces.len() > budget && (mesh.pass(budget, false) || mesh.pass(budget, true)) {}
    mesh.faces.truncate(budget);
    mesh.faces
}

impl Mesh<'_> {
    fn points_of(&self, face: &Face) -> [DVec3; 3] {
        face.corners.map(|corner| self.points[corner.position as usize])
    }

    fn measure(&mut self, budget: usize) {
        let edges = |face: &Face| [0, 1, 2].map(|at| (face.corners[at], face.corners[(at + 1) % 3]));
        let wedge_edges: HashSet<_> =
            self.faces.iter().flat_map(edges).map(|(a, b)| (a.wedge, b.wedge)).collect();
        // A border counts as a strip as wide as a final triangle, however fine the mesh is now.
        let area: f64 = self.faces.iter().map(|face| area_normal(self.points_of(face)).length() / 2.0).sum();
        let strip = BORDER_WEIGHT * (area / budget as f64).sqrt();

        for face in &self.faces {
            let points = self.points_of(face);
            let (normal, twice_area) = area_normal(points).normalize_and_length();
            let plane = Quadric::plane(normal, points[0], twice_area / 2.0);
            for (a, b) in edges(face) {
                self.shape_errors[a.position as usize] += plane;
                if !wedge_edges.contains(&(b.wedge, a.wedge)) {
                    let [start, end] = [a, b].map(|corner| self.points[corner.position as usize]);
                    let outward = (end - start).cross(normal).normalize_or_zero();
                    let wall = Quadric::plane(outward, start, start.distance(end) * strip);
                    self.shape_errors[a.position as usize] += wall;
                    self.shape_errors[b.position as usize] += wall;
                }
            }
            if !self.attributes.is_empty() {
                let wedges = face.corners.map(|corner| corner.wedge as usize);
                let error = AttributeQuadric::triangle(points, wedges.map(|wedge| self.attributes[wedge]));
                wedges.into_iter().for_each(|wedge| self.attribute_errors[wedge] += error);
            }
        }
    }

    /// Makes the cheapest moves that do not depend on each other, and tells whether there were any.
    fn pass(&mut self, budget: usize, may_fold: bool) -> bool {
        let corners = self
            .faces
            .iter()
            .zip(0..)
            .flat_map(|(face, at)| face.corners.map(|corner| (corner.position, at)));
        let faces_at = Buckets::new(self.points.len(), corners);
        let places = 0..self.points.len() as u32;
        let mut moves: Vec<_> =
            places.filter_map(|from| self.best_move(from, faces_at.get(from), may_fold)).collect();
        moves.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        // Costlier collapses wait for the next pass, which may find cheaper ones. Each removes two faces.
        moves.truncate((moves.len() / 3).min((self.faces.len() - budget) / 2) + 1);

        let mut remaining = self.faces.len();
        let (mut moved, mut grown) = (vec![false; self.points.len()], vec![false; self.points.len()]);
        for Move { from, to, .. } in moves {
            let around = faces_at.get(from);
            if grown[from as usize] || moved[to as usize] || !may_fold && self.folds(from, to, around) {
                continue;
            }
            let lost = self.living(around).filter(|face| face.corner_at(to).is_some()).count();
            if lost == 0 || lost == remaining {
                continue;
            }
            self.apply(from, to, around);
            (moved[from as usize], grown[to as usize]) = (true, true);
            remaining -= lost;
            if remaining <= budget {
                break;
            }
        }
        let has_shrunk = remaining < self.faces.len();
        self.faces.retain(|face| !face.is_collapsed());
        has_shrunk
    }

    fn living(&self, faces: &[u32]) -> impl Iterator<Item = &Face> {
        faces.iter().map(|&face| &self.faces[face as usize]).filter(|face| !face.is_collapsed())
    }

    /// The corners at `from` and at `to` of each face on the edge between them.
    fn edge(&self, from: u32, to: u32, around: &[u32]) -> impl Iterator<Item = (Corner, Corner)> {
        self.living(around).filter_map(move |face| face.corner_at(from).zip(face.corner_at(to)))
    }

    fn best_move(&self, from: u32, around: &[u32], may_fold: bool) -> Option<Move> {
        if around.len() > MAX_VALENCE && !may_fold {
            return None;
        }
        let mut best: Option<Move> = None;
        for face in self.living(around).take(MAX_VALENCE) {
            let wedge = face.corner_at(from)?.wedge as usize;
            for target in face.corners.iter().filter(|corner| corner.position != from) {
                let (to, point) = (target.position, self.points[target.position as usize]);
                let mut cost = self.shape_errors[from as usize].at(point)
                    + LENGTH_WEIGHT * point.distance_squared(self.points[from as usize]).powi(2);
                if let Some(error) = self.attribute_errors.get(wedge) {
                    cost += error.at(point, self.attributes[target.wedge as usize]);
                }
                let is_better = best.as_ref().is_none_or(|best| cost < best.cost && to != best.to);
                if is_better && (may_fold || !self.folds(from, to, around)) {
                    best = Some(Move { from, to, cost });
                }
            }
        }
        best
    }

    fn folds(&self, from: u32, to: u32, around: &[u32]) -> bool {
        self.living(around).filter(|face| face.corner_at(to).is_none()).any(|face| {
            let places =
                face.corners.map(|corner| if corner.position == from { to } else { corner.position });
            let before = area_normal(self.points_of(face));
            let after = area_normal(places.map(|position| self.points[position as usize]));
            let lengths = (before.length_squared() * after.length_squared()).sqrt();
            before != DVec3::ZERO && before.dot(after) <= MIN_TURN_COSINE * lengths
        })
    }

    fn apply(&mut self, from: u32, to: u32, around: &[u32]) {
        // A corner takes over the wedge and normal at the far end of the edge, on its own side of
        // any seam. If the edge has no face on that side, it keeps its own.
        let sides: Vec<_> = self.edge(from, to, around).take(MAX_VALENCE).collect();
        let error = self.shape_errors[from as usize];
        self.shape_errors[to as usize] += error;
        for (old, new) in &sides {
            if let Some(error) = self.attribute_errors.get_mut(old.wedge as usize).map(std::mem::take) {
                self.attribute_errors[new.wedge as usize] += error;
            }
        }
        for &face in around {
            for corner in
                self.faces[face as usize].corners.iter_mut().filter(|corner| corner.position == from)
            {
                let wedge = sides.iter().find(|(old, _)| old.wedge == corner.wedge);
                let normal = sides.iter().find(|(old, _)| old.normal == corner.normal);
                *corner = Corner {
                    position: to,
                    wedge: wedge.map_or(corner.wedge, |(_, new)| new.wedge),
                    normal: normal.map_or(corner.normal, |(_, new)| new.normal),
                };
            }
        }
    }
}
