//! Removes triangles by moving vertices onto their neighbours, where that shows least.
//!
//! The mesh is connected by position alone, so seams and hard edges never stop a collapse or open
//! a crack. They only make it dearer.

use foldhash::HashSet;
use glam::DVec3;

use super::quadric::{AttributeQuadric, Attributes, Quadric};
use crate::topology::{Buckets, area_normal};

/// A place with more triangles waits for its neighbours to merge, which keeps the work linear.
const MAX_VALENCE: usize = 48;
/// The cosine of the furthest that one collapse may turn a triangle.
const MIN_TURN_COSINE: f64 = 0.25;
/// How much more a border or a seam resists than the surface beside it.
const BORDER_WEIGHT: f64 = 2.0;
/// Where moves are otherwise free, as on a plane, this prefers short ones and so avoids slivers.
const LENGTH_WEIGHT: f64 = 1e-6;

/// Three vertices of the original model: the ones whose position, paint and normal a corner has.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    /// The same for all corners at one position.
    pub place: u32,
    /// The same for all corners at one position with equal material, uv and colour.
    pub paint: u32,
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
    fn corner_at(&self, place: u32) -> Option<Corner> {
        self.corners.into_iter().find(|corner| corner.place == place)
    }

    pub fn is_collapsed(&self) -> bool {
        let [a, b, c] = self.corners.map(|corner| corner.place);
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
    /// By place.
    shape_errors: Vec<Quadric>,
    /// By paint.
    paint_errors: Vec<AttributeQuadric>,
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
    let paint_errors = vec![AttributeQuadric::default(); attributes.len()];
    let mut mesh = Mesh { faces, points, attributes, shape_errors, paint_errors };
    mesh.measure(budget);
    // Folding the surface over is the last resort.
    while mesh.faces.len() > budget && (mesh.pass(budget, false) || mesh.pass(budget, true)) {}
    mesh.faces.truncate(budget);
    mesh.faces
}

impl Mesh<'_> {
    fn points_of(&self, face: &Face) -> [DVec3; 3] {
        face.corners.map(|corner| self.points[corner.place as usize])
    }

    fn measure(&mut self, budget: usize) {
        let edges = |face: &Face| [0, 1, 2].map(|at| (face.corners[at], face.corners[(at + 1) % 3]));
        let painted_edges: HashSet<_> =
            self.faces.iter().flat_map(edges).map(|(a, b)| (a.paint, b.paint)).collect();
        // A border counts as a strip as wide as a final triangle, however fine the mesh is now.
        let area: f64 = self.faces.iter().map(|face| area_normal(self.points_of(face)).length() / 2.0).sum();
        let strip = BORDER_WEIGHT * (area / budget as f64).sqrt();

        for face in &self.faces {
            let points = self.points_of(face);
            let (normal, twice_area) = area_normal(points).normalize_and_length();
            let plane = Quadric::plane(normal, points[0], twice_area / 2.0);
            for (a, b) in edges(face) {
                self.shape_errors[a.place as usize] += plane;
                if !painted_edges.contains(&(b.paint, a.paint)) {
                    let [start, end] = [a, b].map(|corner| self.points[corner.place as usize]);
                    let outward = (end - start).cross(normal).normalize_or_zero();
                    let wall = Quadric::plane(outward, start, start.distance(end) * strip);
                    self.shape_errors[a.place as usize] += wall;
                    self.shape_errors[b.place as usize] += wall;
                }
            }
            if !self.attributes.is_empty() {
                let paints = face.corners.map(|corner| corner.paint as usize);
                let error = AttributeQuadric::triangle(points, paints.map(|paint| self.attributes[paint]));
                paints.into_iter().for_each(|paint| self.paint_errors[paint] += error);
            }
        }
    }

    /// Makes the cheapest moves that do not depend on each other, and tells whether there were any.
    fn pass(&mut self, budget: usize, may_fold: bool) -> bool {
        let corners =
            self.faces.iter().zip(0..).flat_map(|(face, at)| face.corners.map(|corner| (corner.place, at)));
        let faces_at = Buckets::new(self.points.len(), corners);
        let places = 0..self.points.len() as u32;
        let mut moves: Vec<_> =
            places.filter_map(|from| self.best_move(from, faces_at.get(from), may_fold)).collect();
        moves.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        // Dearer moves wait, since these may make way for cheaper ones. A move takes two faces.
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
            let paint = face.corner_at(from)?.paint as usize;
            for target in face.corners.iter().filter(|corner| corner.place != from) {
                let (to, point) = (target.place, self.points[target.place as usize]);
                let mut cost = self.shape_errors[from as usize].at(point)
                    + LENGTH_WEIGHT * point.distance_squared(self.points[from as usize]).powi(2);
                if let Some(error) = self.paint_errors.get(paint) {
                    cost += error.at(point, self.attributes[target.paint as usize]);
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
            let places = face.corners.map(|corner| if corner.place == from { to } else { corner.place });
            let before = area_normal(self.points_of(face));
            let after = area_normal(places.map(|place| self.points[place as usize]));
            let lengths = (before.length_squared() * after.length_squared()).sqrt();
            before != DVec3::ZERO && before.dot(after) <= MIN_TURN_COSINE * lengths
        })
    }

    fn apply(&mut self, from: u32, to: u32, around: &[u32]) {
        // A corner takes over the paint and normal at the far end of the edge, on its own side of
        // any seam. Where its side does not reach there, it carries its own along.
        let sides: Vec<_> = self.edge(from, to, around).take(MAX_VALENCE).collect();
        let error = self.shape_errors[from as usize];
        self.shape_errors[to as usize] += error;
        for (old, new) in &sides {
            if let Some(error) = self.paint_errors.get_mut(old.paint as usize).map(std::mem::take) {
                self.paint_errors[new.paint as usize] += error;
            }
        }
        for &face in around {
            for corner in self.faces[face as usize].corners.iter_mut().filter(|corner| corner.place == from) {
                let paint = sides.iter().find(|(old, _)| old.paint == corner.paint);
                let normal = sides.iter().find(|(old, _)| old.normal == corner.normal);
                *corner = Corner {
                    place: to,
                    paint: paint.map_or(corner.paint, |(_, new)| new.paint),
                    normal: normal.map_or(corner.normal, |(_, new)| new.normal),
                };
            }
        }
    }
}
