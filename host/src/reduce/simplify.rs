//! Takes a model apart for edge collapses, and puts what is left together again.

use glam::{DVec3, Vec2, Vec3};

use super::collapse::{Corner, Face, collapse};
use super::quadric::Attributes;
use crate::import::soup::{self, Group, Smoothing, Soup, Triangle};
use crate::model::{Model, Part};
use crate::topology::{area_normal, first_at_each_position, first_equal};

/// The weight of a uv error, next to a position error of the same length on the surface.
const UV_WEIGHT: f64 = 0.3;
/// A colour error of 1 costs as much as a position error of this share of the model's size.
const COLOR_WEIGHT: f64 = 0.05;

/// A vertex of the original model.
#[derive(Clone, Copy)]
struct Vertex {
    part: usize,
    position: DVec3,
    normal: Vec3,
    uv: Vec2,
    color: Vec3,
    alpha: f32,
    binding: u32,
}

/// A model like this one with at most `triangle_budget` triangles, and at least one.
///
/// Vertices stay on the original surface. Borders, seams and the lines between materials keep their
/// shape where the budget allows, and never crack open. Flat-shaded faces stay flat. A part that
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
    let vertices: Vec<_> = model.parts.iter().enumerate().flat_map(vertices).collect();
    let [min, max] = model.bounds();
    let size = min.distance(max);
    let points: Vec<_> = model.positions().map(|position| (position - min.midpoint(max)) / size).collect();
    let faces = collapse(faces(model, &vertices), &points, &attributes(model, &vertices, size), budget);
    let mut simplified = assemble(model, &vertices, &faces);
    // Faces keep their order, which is that of their parts.
    let mut numbers: Vec<_> = faces.iter().map(|face| face.part as usize).collect();
    numbers.dedup();
    for (number, lines) in model.parts.iter().enumerate().filter(|(_, part)| part.is_lines) {
        simplified.parts.push(lines.clone());
        numbers.push(number);
    }
    (simplified, numbers)
}

fn vertices((number, part): (usize, &Part)) -> impl Iterator<Item = Vertex> {
    (0..part.positions.len()).map(move |at| Vertex {
        part: number,
        position: part.positions[at],
        normal: part.normals[at],
        uv: part.uvs.get(at).copied().unwrap_or_default(),
        color: part.colors.get(at).copied().unwrap_or(Vec3::ONE),
        alpha: part.alphas.get(at).copied().unwrap_or(1.0),
        binding: part.bindings.get(at).copied().unwrap_or_default(),
    })
}

fn faces(model: &Model, vertices: &[Vertex]) -> Vec<Face> {
    let position_ids = first_at_each_position(&Vec::from_iter(model.positions()));
    let wedges = first_equal(vertices.len(), |at| {
        let Vertex { part, uv, color, alpha, binding, .. } = vertices[at];
        (position_ids[at], part, binding, [uv.x, uv.y, color.x, color.y, color.z, alpha].map(f32::to_bits))
    });
    let normals = first_equal(vertices.len(), |at| {
        (position_ids[at], vertices[at].normal.to_array().map(f32::to_bits))
    });
    let face = |triangle: [u32; 3]| {
        let indices = triangle.map(|at| at as usize);
        let [a, b, c] = indices.map(|at| vertices[at].normal);
        Face {
            corners: indices.map(|at| Corner {
                position: position_ids[at],
                wedge: wedges[at],
                normal: normals[at],
            }),
            part: vertices[indices[0]].part as u32,
            is_flat: a.abs_diff_eq(b, 1e-4) && a.abs_diff_eq(c, 1e-4),
        }
    };
    model.triangles().map(face).filter(|face| !face.is_collapsed()).collect()
}

fn attributes(model: &Model, vertices: &[Vertex], size: f64) -> Vec<Attributes> {
    let motions = model.rig.as_ref().map_or(Vec::new(), |rig| super::motion::signatures(rig, size));
    if model.parts.iter().all(|part| part.uvs.is_empty() && part.colors.is_empty() && part.alphas.is_empty())
        && motions.is_empty()
    {
        return Vec::new();
    }
    let uv_scales: Vec<_> = model.parts.iter().map(|part| UV_WEIGHT * length_per_uv(part) / size).collect();
    let scaled = |vertex: &Vertex| {
        let (uv, color) =
            (vertex.uv.as_dvec2() * uv_scales[vertex.part], vertex.color.as_dvec3() * COLOR_WEIGHT);
        // The error of motion shares the colour's three numbers. Only a gradient that mirrors it could hide it.
        let color = color + motions.get(vertex.binding as usize).copied().unwrap_or_default();
        [uv.x, uv.y, color.x, color.y, color.z, f64::from(vertex.alpha) * COLOR_WEIGHT]
    };
    vertices.iter().map(scaled).collect()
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

fn assemble(model: &Model, vertices: &[Vertex], faces: &[Face]) -> Model {
    let groups = model.parts.iter().map(|part| Group { material: part.material.clone(), ..Group::default() });
    let mut soup = Soup { groups: groups.collect(), rig: model.rig.clone(), ..Soup::default() };
    for face in faces {
        let has_uvs = !model.parts[face.part as usize].uvs.is_empty();
        let positions = face.corners.map(|corner| vertices[corner.position as usize].position);
        let facing = area_normal(positions).normalize_or_zero().as_vec3();
        let corners = face.corners.map(|corner| {
            let (index, wedge) = (soup.positions.len() as u32, &vertices[corner.wedge as usize]);
            let normal = vertices[corner.normal as usize].normal;
            // A normal that still fits is kept, so that the faces of a plane go on sharing vertices.
            let least_fit = if face.is_flat { 0.9999 } else { 0.0 };
            soup.positions.push(vertices[corner.position as usize].position);
            soup.normals.push(if normal.dot(facing) > least_fit { normal } else { facing });
            soup.uvs.push(wedge.uv);
            soup.colors.push(wedge.color);
            soup.alphas.push(wedge.alpha);
            let place = &vertices[corner.position as usize];
            soup.bindings.extend(model.rig.as_ref().map(|rig| {
                // A wedge that was dragged here must bend with this place, or the surface would tear.
                let [own, other] = [wedge, place].map(|vertex| rig.bindings[vertex.binding as usize].node);
                if wedge.position == place.position || own != other { wedge.binding } else { place.binding }
            }));
            soup::Corner { position: index, uv: if has_uvs { index } else { soup::NONE }, normal: index }
        });
        soup.groups[face.part as usize].triangles.push(Triangle { corners, smoothing: Smoothing::FLAT });
    }
    soup.into_model()
}
