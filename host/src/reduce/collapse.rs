//! Removes triangles by collapsing edges, with the `optimesh` crate. It serves both budgets and levels of detail.

use glam::{DVec3, Vec2, Vec3};
use optimesh::simplifier::{
    AttributesMut, SIMPLIFY_PERMISSIVE, SIMPLIFY_PRUNE, SIMPLIFY_VERTEX_LOCK, SIMPLIFY_VERTEX_PROTECT,
    SimplifyTarget, VertexData, VertexDataMut, simplify_sloppy, simplify_with_update,
};

use crate::model::{Aabb, Part};
use crate::topology::first_at_each_position;

/// A normal, a colour and an alpha, texture coordinates, and motion.
const ATTRIBUTES: usize = 12;
/// To meet a budget, seams give way once the error is this share of the part's size.
const SEAM_ERROR: f32 = 0.05;
/// A vertex that would move by less than this share of the part's size keeps its exact place.
const LEAST_MOVE: f32 = 1e-5;

/// When to stop.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// Before the error passes this, in the part's own units. Nothing may be left, unless a vertex is locked.
    Error(f64),
    /// At this many triangles or fewer, but with at least one.
    Triangles(usize),
}

/// An error of 1 in an attribute costs as much as moving the surface by this share of the part's size.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    pub normal: f32,
    /// Also for alpha.
    pub color: f32,
}

/// What a vertex is, besides what its part says.
#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    /// Where groups meet, there is a seam.
    pub group: u32,
    /// It must stay where it is.
    pub is_locked: bool,
    /// As in [`Weights`]. Zero ignores its texture coordinates.
    pub uv_weight: f32,
    /// Differs between vertices that move differently, in shares of the part's size.
    pub motion: Vec3,
}

/// Leaves fewer of `part`'s triangles, and fits the vertices that are left to the old surface, within its box. Vertices
/// keep their numbers, so some end up unused. A normal may be zero, and then stays so.
pub(crate) fn collapse(part: &mut Part, roles: &[Role], weights: Weights, goal: Goal) {
    let Aabb { low, high } = Aabb::of(part);
    let (center, size) = (low.midpoint(high), (high - low).max_element().max(1e-100));
    let local = |position: DVec3| ((position - center) / size).as_vec3();
    let mut mesh = Mesh {
        positions: part.positions.iter().map(|&position| local(position).to_array()).collect(),
        attributes: roles.iter().enumerate().map(|(at, role)| attributes(part, at, role)).collect(),
        weights: [0.0; ATTRIBUTES],
        flags: flags(part, roles),
        indices: Vec::new(),
    };
    // An attribute without weight takes no time or memory.
    mesh.weights = std::array::from_fn(|number| match number {
        _ if mesh.attributes.iter().all(|own| own[number] == mesh.attributes[0][number]) => 0.0,
        0..3 => weights.normal,
        3..7 => weights.color,
        _ => 1.0,
    });
    match goal {
        Goal::Error(error) => {
            // The crate would prune a shell whatever its locks, and that would leave a hole beside its neighbours.
            for (indices, options) in held_and_free(part, roles).into_iter().zip([0, SIMPLIFY_PRUNE]) {
                let kept = mesh.collapsed(indices, 0, (error / size) as f32, options);
                mesh.indices.extend(kept);
            }
        }
        Goal::Triangles(budget) => {
            mesh.indices = part.triangles.as_flattened().to_vec();
            mesh.fit(budget);
        }
    }
    part.triangles = mesh.indices.as_chunks().0.to_vec();
    for (at, role) in roles.iter().enumerate() {
        let moved = Vec3::from(mesh.positions[at]);
        if !role.is_locked && moved.is_finite() && moved.distance(local(part.positions[at])) > LEAST_MOVE {
            part.positions[at] = (center + moved.as_dvec3() * size).clamp(low, high);
        }
        set_attributes(part, at, role, &mesh.attributes[at]);
    }
}

/// A part as the crate takes it, about 1 across.
struct Mesh {
    positions: Vec<[f32; 3]>,
    attributes: Vec<[f32; ATTRIBUTES]>,
    weights: [f32; ATTRIBUTES],
    flags: Vec<u8>,
    indices: Vec<u32>,
}

impl Mesh {
    /// What is left of `indices` at so many `triangles`, or at that `error`. Pruning drops the shells that are smaller
    /// than the error so far.
    fn collapsed(&mut self, mut indices: Vec<u32>, triangles: usize, error: f32, options: u32) -> Vec<u32> {
        if indices.is_empty() {
            return indices;
        }
        let count = self.positions.len();
        let (kept, _) = simplify_with_update(
            &mut indices,
            &mut VertexDataMut { positions: self.positions.as_flattened_mut(), count, stride: 12 },
            &mut AttributesMut {
                data: self.attributes.as_flattened_mut(),
                stride: 4 * ATTRIBUTES,
                weights: &self.weights,
                count: ATTRIBUTES,
            },
            Some(&self.flags),
            &SimplifyTarget {
                target_index_count: 3 * triangles,
                target_error: error,
                options: SIMPLIFY_PERMISSIVE | options,
            },
        );
        indices.truncate(kept);
        indices
    }

    /// The same, by merging the vertices in each cell of a grid. That takes any mesh, however it is connected.
    fn merged(&self, triangles: usize) -> Vec<u32> {
        let (mut indices, count) = (vec![0; self.indices.len()], self.positions.len());
        let vertices = VertexData { positions: self.positions.as_flattened(), count, stride: 12 };
        let (kept, _) = simplify_sloppy(&mut indices, &self.indices, &vertices, None, 3 * triangles, 1.0);
        indices.truncate(kept);
        indices
    }

    /// Tries ever rougher ways, until one meets the budget.
    fn fit(&mut self, budget: usize) {
        let ways: [fn(&mut Self, usize) -> Vec<u32>; 3] = [
            |mesh, budget| mesh.collapsed(mesh.indices.clone(), budget, SEAM_ERROR, SIMPLIFY_PRUNE),
            |mesh, budget| {
                mesh.flags.iter_mut().for_each(|flags| *flags &= !SIMPLIFY_VERTEX_PROTECT);
                mesh.collapsed(mesh.indices.clone(), budget, f32::MAX, SIMPLIFY_PRUNE)
            },
            |mesh, budget| mesh.merged(budget),
        ];
        for way in ways {
            if self.indices.len() > 3 * budget
                && let indices = way(self, budget)
                && !indices.is_empty()
            {
                self.indices = indices;
            }
        }
        self.indices.truncate(3 * budget);
    }
}

/// The indices of the shells that have a locked vertex, and those of the others.
fn held_and_free(part: &Part, roles: &[Role]) -> [Vec<u32>; 2] {
    let (shells, mut both) = (part.shells(), [Vec::new(), Vec::new()]);
    let mut is_free = vec![true; shells.len()];
    shells.iter().zip(roles).for_each(|(&shell, role)| is_free[shell as usize] &= !role.is_locked);
    for triangle in &part.triangles {
        both[usize::from(is_free[shells[triangle[0] as usize] as usize])].extend(triangle);
    }
    both
}

/// Locks, and seams. The crate wants the same flags on all vertices at one place.
fn flags(part: &Part, roles: &[Role]) -> Vec<u8> {
    let places = first_at_each_position(&part.positions);
    let side = |at: usize| (roles[at].group, part.uvs.get(at).filter(|_| roles[at].uv_weight > 0.0));
    let mut flags = vec![0; places.len()];
    for (at, &place) in places.iter().enumerate() {
        flags[place as usize] |= (u8::from(roles[at].is_locked) * SIMPLIFY_VERTEX_LOCK)
            | (u8::from(side(at) != side(place as usize)) * SIMPLIFY_VERTEX_PROTECT);
    }
    places.iter().map(|&place| flags[place as usize]).collect()
}

fn attributes(part: &Part, at: usize, &Role { uv_weight, motion, .. }: &Role) -> [f32; ATTRIBUTES] {
    let (normal, color) = (part.normals[at], part.colors.get(at).unwrap_or(&Vec3::ONE));
    let (alpha, uv) =
        (*part.alphas.get(at).unwrap_or(&1.0), part.uvs.get(at).unwrap_or(&Vec2::ZERO) * uv_weight);
    [normal.x, normal.y, normal.z, color.x, color.y, color.z, alpha, uv.x, uv.y, motion.x, motion.y, motion.z]
}

/// Takes those that have changed by more than rounding. The others must stay equal to their neighbours'.
fn set_attributes(part: &mut Part, at: usize, role: &Role, new: &[f32; ATTRIBUTES]) {
    let old = attributes(part, at, role);
    let changed = |range: std::ops::Range<usize>| {
        let (old, new) = (&old[range.clone()], &new[range]);
        let differs = old.iter().zip(new).any(|(old, new)| (old - new).abs() > LEAST_MOVE);
        (differs && new.iter().all(|value| value.is_finite())).then_some(new)
    };
    if let Some(new) = changed(0..3).filter(|_| part.normals[at] != Vec3::ZERO) {
        part.normals[at] = Vec3::from_slice(new).normalize_or(part.normals[at]);
    }
    if let Some((color, new)) = part.colors.get_mut(at).zip(changed(3..6)) {
        *color = Vec3::from_slice(new).clamp(Vec3::ZERO, Vec3::ONE);
    }
    if let Some((alpha, new)) = part.alphas.get_mut(at).zip(changed(6..7)) {
        *alpha = new[0].clamp(0.0, 1.0);
    }
    if let Some((uv, new)) = part.uvs.get_mut(at).zip(changed(7..9)).filter(|_| role.uv_weight > 0.0) {
        *uv = Vec2::from_slice(new) / role.uv_weight;
    }
}
