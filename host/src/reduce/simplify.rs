//! Joins a model's parts for edge collapses, and takes what is left apart again.

use glam::{Vec2, Vec3};

use super::collapse::{Goal, Role, Weights, collapse};
use crate::import::soup::{self, Group, Smoothing, Soup, Triangle};
use crate::model::{Aabb, Model, Part};
use crate::topology::{DisjointSets, area_normal, first_at_each_position, first_equal};

/// The weight of a uv error, next to a position error of the same length on the surface.
const UV_WEIGHT: f64 = 0.7;
const WEIGHTS: Weights = Weights { normal: 0.1, color: 0.2 };

/// A model like this one with at most `triangle_budget` triangles, and at least one.
///
/// Vertices stay near the original surface, and within its box. Borders, seams and the lines between materials keep
/// their shape where the budget allows, and never crack open. Flat-shaded faces stay flat. A part that
/// is too small to keep a triangle is left out. Lines and points are kept, besides the budget.
pub fn simplify(model: &Model, triangle_budget: usize) -> Model {
    simplify_parts(model, triangle_budget).0
}

/// As [`simplify`], with the number that each part had in `model`.
pub(crate) fn simplify_parts(model: &Model, triangle_budget: usize) -> (Model, Vec<usize>) {
    let budget = triangle_budget.max(1);
    if model.triangle_count() - model.line_count() <= budget {
        return (model.clone(), (0..model.parts.len()).collect());
    }
    let mut joined = Joined::of(model);
    let roles = joined.roles();
    collapse(&mut joined.all, &roles, WEIGHTS, Goal::Triangles(budget));
    let soup = joined.soup(&roles);
    let mut numbers =
        Vec::from_iter((0..soup.groups.len()).filter(|&at| !soup.groups[at].triangles.is_empty()));
    let mut simplified = soup.into_model();
    for (number, lines) in model.parts.iter().enumerate().filter(|(_, part)| part.is_lines) {
        simplified.parts.push(lines.clone());
        numbers.push(number);
    }
    (simplified, numbers)
}

/// The faces of a model as one part. Those that are shaded flat have normals of zero, so that they share vertices.
struct Joined<'a> {
    model: &'a Model,
    all: Part,
    /// The part that each vertex is from.
    numbers: Vec<usize>,
}

impl<'a> Joined<'a> {
    fn of(model: &'a Model) -> Self {
        let (mut all, mut numbers) = (Part::default(), Vec::new());
        for (number, part) in model.parts.iter().enumerate().filter(|(_, part)| !part.is_lines) {
            let (start, is_smooth) = (all.positions.len(), smooth_vertices(part));
            let normal = |at: usize| if is_smooth[at] { part.normals[at] } else { Vec3::ZERO };
            all.positions.extend(&part.positions);
            all.normals.extend((0..part.normals.len()).map(normal));
            all.uvs.extend(&part.uvs);
            all.colors.extend(&part.colors);
            all.alphas.extend(&part.alphas);
            all.bindings.extend(&part.bindings);
            all.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|at| at + start as u32)));
            let end = all.positions.len();
            all.uvs.resize(end, Vec2::ZERO);
            all.colors.resize(end, Vec3::ONE);
            all.alphas.resize(end, 1.0);
            all.bindings.resize(end, 0);
            numbers.resize(end, number);
        }
        let places = first_at_each_position(&all.positions);
        let welded = first_equal(places.len(), |at| {
            let (normal, uv, color) = (all.normals[at], all.uvs[at], all.colors[at]);
            let values =
                [normal.x, normal.y, normal.z, uv.x, uv.y, color.x, color.y, color.z, all.alphas[at]];
            (places[at], numbers[at], all.bindings[at], values.map(f32::to_bits))
        });
        all.triangles.as_flattened_mut().iter_mut().for_each(|at| *at = welded[*at as usize]);
        Self { model, all, numbers }
    }

    /// The node that carries a vertex.
    fn node(&self, at: usize) -> Option<impl Copy + Eq + std::hash::Hash + use<>> {
        self.model.rig.as_ref().map(|rig| rig.bindings[self.all.bindings[at] as usize].node)
    }

    /// A group is a connected piece of one part, on one node, with no seam in its texture.
    fn roles(&self) -> Vec<Role> {
        let (Self { model, all, numbers }, bounds) = (self, Aabb::of(&self.all));
        let (places, size) = (first_at_each_position(&all.positions), bounds.size().max_element());
        let twins = first_equal(places.len(), |at| {
            (places[at], numbers[at], self.node(at), all.uvs[at].to_array().map(f32::to_bits))
        });
        let mut groups = DisjointSets::default();
        groups.reset(twins.len());
        for [a, b, c] in all.triangles.iter().map(|triangle| triangle.map(|at| twins[at as usize])) {
            groups.join(a, b);
            groups.join(a, c);
        }
        let uv_weights =
            Vec::from_iter(model.parts.iter().map(|part| UV_WEIGHT * length_per_uv(part) / size));
        let motions = model.rig.as_ref().map_or(Vec::new(), |rig| super::motion::signatures(rig, size));
        let role = |at: usize| Role {
            group: groups.root(twins[at]),
            is_locked: false,
            uv_weight: uv_weights[numbers[at]] as f32,
            motion: motions.get(all.bindings[at] as usize).map_or(Vec3::ZERO, |motion| motion.as_vec3()),
        };
        (0..twins.len()).map(role).collect()
    }

    fn soup(&self, roles: &[Role]) -> Soup {
        let Self { model, all, numbers } = self;
        let groups =
            model.parts.iter().map(|part| Group { material: part.material.clone(), ..Group::default() });
        let mut soup = Soup { groups: groups.collect(), rig: model.rig.clone(), ..Soup::default() };
        for corners @ [a, b, c] in all.triangles.iter().map(|triangle| triangle.map(|at| at as usize)) {
            let positions @ [first, second, third] = corners.map(|at| all.positions[at]);
            if first == second || second == third || third == first {
                continue;
            }
            // Rounded, so that the faces of a plane go on sharing vertices.
            let facing = (area_normal(positions).normalize_or_zero().as_vec3() * 4096.0).round();
            // Where a seam gave way, a face has corners from both of its sides. It takes the look of most of them.
            let lead = if roles[b].group == roles[c].group { b } else { a };
            let has_uvs = !model.parts[numbers[lead]].uvs.is_empty();
            let corners = corners.map(|at| {
                let (index, look) = (
                    soup.positions.len() as u32,
                    if roles[at].group == roles[lead].group { at } else { lead },
                );
                soup.positions.push(all.positions[at]);
                soup.normals.push(if all.normals[at].dot(facing) > 0.0 { all.normals[at] } else { facing });
                soup.uvs.push(all.uvs[look]);
                soup.colors.push(all.colors[look]);
                soup.alphas.push(all.alphas[look]);
                // A corner must bend with its place, or the surface would tear.
                let moves_as = if self.node(at) == self.node(lead) { at } else { lead };
                soup.bindings.extend(model.rig.as_ref().map(|_| all.bindings[moves_as]));
                soup::Corner { position: index, uv: if has_uvs { index } else { soup::NONE }, normal: index }
            });
            soup.groups[numbers[lead]].triangles.push(Triangle { corners, smoothing: Smoothing::FLAT });
        }
        soup
    }
}

/// For each vertex, whether a face there has more than one normal.
fn smooth_vertices(part: &Part) -> Vec<bool> {
    let mut is_smooth = vec![false; part.positions.len()];
    for triangle in &part.triangles {
        let [a, b, c] = triangle.map(|at| part.normals[at as usize]);
        if !(a.abs_diff_eq(b, 1e-4) && a.abs_diff_eq(c, 1e-4)) {
            triangle.iter().for_each(|&at| is_smooth[at as usize] = true);
        }
    }
    is_smooth
}

/// The distance over which the texture repeats, on average.
fn length_per_uv(part: &Part) -> f64 {
    let (mut length, mut uv_length) = (0.0, 0.0);
    for &[a, b, c] in if part.uvs.is_empty() { &[][..] } else { &part.triangles } {
        for (from, to) in [(a, b), (b, c), (c, a)].map(|(from, to)| (from as usize, to as usize)) {
            length += part.positions[from].distance(part.positions[to]);
            uv_length += f64::from(part.uvs[from].distance(part.uvs[to]));
        }
    }
    if uv_length > 0.0 { length / uv_length } else { 0.0 }
}
