//! Culls the backs of two-sided surfaces where a viewer outside the model cannot see them.
//!
//! Blender exports every material as two-sided, and that doubles the triangles to draw.

use std::sync::Arc;

use fixel::scene::{Cull, Wireframe};
use foldhash::HashMap;
use glam::{DVec3, Vec3};

use crate::model::{Model, Part};
use crate::topology::area_normal;
use crate::world::{Alpha, Camera, Object, Surface, World};

/// An open model is looked at from this many directions, in pictures of this many pixels a side.
const VIEWS: usize = 64;
const SIDE: usize = 160;
/// If more of a part's faces or area shows its back, it is a sheet or can be entered, and stays two-sided.
const MOST_SEEN: f64 = 0.2;
/// Bounds the bake's time: open models are looked at until they add up to this many triangles.
const MOST_TRIANGLES: usize = 50_000;
/// Each model counts as at least this many, for its pixels.
const LEAST_TRIANGLES: usize = 1000;

/// A model with a reversed copy of each face whose back shows, and which of its parts may be culled then.
type OneSided = (Arc<Model>, Vec<bool>);

/// Closed models are always culled. `open_models` take longer, and may gain triangles.
pub(super) fn cull_hidden(world: &mut World, open_models: bool) {
    // The cache goes by address, and `originals` keeps those addresses taken.
    let (originals, mut done) = (world.objects.clone(), HashMap::default());
    let mut allowance = if open_models { MOST_TRIANGLES } else { 0 };
    for (object, original) in world.objects.iter_mut().zip(&originals) {
        let culls = Vec::from_iter(original.model.parts.iter().zip(&original.surfaces).map(solid_cull));
        // Levels of detail find their own backs, and the camera may be inside any piece of a level.
        if !culls.contains(&Some(Cull::None))
            || crate::bake::level::is_wanted(original)
            || !is_seen_from_outside(original, &world.camera)
        {
            continue;
        }
        let key = (
            Arc::as_ptr(&original.model),
            original.motion.moves(),
            Vec::from_iter(culls.iter().map(|cull| cull.map(|cull| cull as u8))),
        );
        // Backs that are hidden in the rest pose may show in another.
        let allowance = if original.motion.moves() { &mut 0 } else { &mut allowance };
        let (model, culled) =
            done.entry(key).or_insert_with(|| one_sided(&original.model, &culls, allowance));
        object.model = model.clone();
        for (surface, _) in object.surfaces.iter_mut().zip(culled).filter(|(_, culled)| **culled) {
            surface.cull = Cull::Back;
        }
    }
}

/// How a surface is culled, unless things can be seen through it.
fn solid_cull((part, surface): (&Part, &Surface)) -> Option<Cull> {
    let has_alpha = surface.alpha != Alpha::Opaque
        && (!part.alphas.is_empty() || surface.texture.as_ref().is_some_and(|texture| !texture.is_opaque()));
    (surface.opacity >= 1.0 && surface.wireframe == Wireframe::None && !has_alpha).then_some(surface.cull)
}

/// Whether the camera and its near and far planes stay clear of the object while it turns.
fn is_seen_from_outside(object: &Object, camera: &Camera) -> bool {
    let to_world = object.to_world(0.0);
    let [low, high] = object.model.bounds();
    let scaled = |point: DVec3| (point - object.pivot) * object.scale;
    // A sphere around the turntable's axis, at the model's height.
    let middle = DVec3::Y * scaled(low.midpoint(high)).y;
    let center = object.position + object.axes * middle;
    let reach = |point| (to_world.transform_point3(point) - center).length_squared();
    let radius = object.model.positions().map(reach).fold(0.0, f64::max).sqrt();
    let offset = center - camera.position;
    let depth = offset.dot(camera.forward);
    let near = if camera.cuts[0] { camera.near } else { 0.0 };
    offset.length() > radius + near && (!camera.cuts[0] || depth - radius > near || depth + radius < near)
}

fn one_sided(model: &Arc<Model>, culls: &[Option<Cull>], allowance: &mut usize) -> OneSided {
    let mut culled = Vec::from_iter(culls.iter().map(|&cull| cull == Some(Cull::None)));
    if culls.iter().all(|cull| matches!(cull, Some(Cull::None | Cull::Back))) && model.is_closed() {
        return (model.clone(), culled);
    }
    let Some(left) = allowance.checked_sub(model.triangle_count().max(LEAST_TRIANGLES)) else {
        return (model.clone(), Vec::new());
    };
    *allowance = left;
    let mut new = Model::clone(model);
    for ((part, seen), culled) in new.parts.iter_mut().zip(visible_backs(model, culls)).zip(&mut culled) {
        let area = |triangle: &[u32; 3]| area_normal(triangle.map(|at| part.positions[at as usize])).length();
        let backs =
            Vec::from_iter(part.triangles.iter().zip(seen).filter(|(_, seen)| *seen).map(|(back, _)| *back));
        *culled &= backs.len() as f64 <= MOST_SEEN * part.triangles.len() as f64
            && backs.iter().map(area).sum::<f64>()
                <= MOST_SEEN * part.triangles.iter().map(area).sum::<f64>();
        if *culled {
            add_reversed(part, &backs);
        }
    }
    (Arc::new(new), culled)
}

/// Appends a copy of each of `faces` that looks the other way.
pub(in crate::bake) fn add_reversed(part: &mut Part, faces: &[[u32; 3]]) {
    let (original, mut vertices) = (part.clone(), HashMap::default());
    for &[a, b, c] in faces {
        let reversed = [a, c, b].map(|at| {
            *vertices.entry(at).or_insert_with(|| {
                let index = part.copy_vertex(&original, at);
                part.normals[index as usize] *= -1.0;
                index
            })
        });
        part.triangles.push(reversed);
    }
}

/// For each face of each part, whether its back is the nearest thing in some pixel of some view.
fn visible_backs(model: &Model, culls: &[Option<Cull>]) -> Vec<Vec<bool>> {
    let [low, high] = model.bounds();
    let scale = (SIDE as f64 - 1.0) / low.distance(high);
    let mut seen = Vec::from_iter(model.parts.iter().map(|part| vec![false; part.triangles.len()]));
    for view in 0..VIEWS {
        let toward_eye = spiral_direction(view, VIEWS);
        let (right, up) = toward_eye.any_orthonormal_pair();
        let project = |point: &DVec3| {
            let point = (*point - low.midpoint(high)) * scale;
            DVec3::new(point.dot(right), point.dot(up), point.dot(toward_eye)).as_vec3() + SIDE as f32 / 2.0
        };
        let mut nearest = vec![(f32::NEG_INFINITY, None); SIDE * SIDE];
        for (number, (part, cull)) in model.parts.iter().zip(culls).enumerate() {
            let points = Vec::from_iter(part.positions.iter().map(project));
            for (face, triangle) in part.triangles.iter().enumerate() {
                let corners @ [a, b, c] = triangle.map(|at| points[at as usize]);
                let is_back = (b - a).cross(c - a).z < 0.0;
                if *cull == Some(Cull::None) || *cull == Some(Cull::Back) && !is_back {
                    // Where a back and a front coincide, the front wins.
                    let bias = if is_back { -0.01 } else { 0.0 };
                    rasterize(corners, SIDE, |pixel, depth| {
                        if depth + bias > nearest[pixel].0 {
                            nearest[pixel] = (depth + bias, is_back.then_some((number, face)));
                        }
                    });
                }
            }
        }
        nearest.iter().filter_map(|pixel| pixel.1).for_each(|(number, face)| seen[number][face] = true);
    }
    seen
}

/// One of `count` directions on a Fibonacci spiral, which spreads them evenly over the sphere.
pub(in crate::bake) fn spiral_direction(number: usize, count: usize) -> DVec3 {
    let (y, angle) = (1.0 - (2 * number + 1) as f64 / count as f64, number as f64 * 2.399_963);
    DVec3::new(angle.cos(), 0.0, angle.sin()) * (1.0 - y * y).sqrt() + DVec3::Y * y
}

/// Calls `plot` with the index and the z of each pixel in a triangle, edges included. The picture is `side` square.
pub(in crate::bake) fn rasterize([a, b, c]: [Vec3; 3], side: usize, mut plot: impl FnMut(usize, f32)) {
    let normal = (b - a).cross(c - a);
    if normal.z.abs() < 1e-6 {
        return;
    }
    // Plain scalars, since build scripts run this unoptimised, where each vector operation is a call.
    let ([x0, y0, z0], [nx, ny, nz]) = (a.to_array(), normal.to_array());
    let edges = [(a, b), (b, c), (c, a)]
        .map(|(p, q)| if p.y < q.y { [p.x, p.y, q.x, q.y] } else { [q.x, q.y, p.x, p.y] });
    let pixels = |low: f32, high: f32| (low - 0.5).ceil() as usize..((high + 0.5) as usize).min(side);
    for row in pixels(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)) {
        let (y, mut left, mut right) = (row as f32 + 0.5, f32::INFINITY, f32::NEG_INFINITY);
        for [low_x, low_y, high_x, high_y] in edges {
            if low_y <= y && y <= high_y && low_y < high_y {
                let x = low_x + (high_x - low_x) * (y - low_y) / (high_y - low_y);
                (left, right) = (left.min(x), right.max(x));
            }
        }
        for column in pixels(left, right) {
            plot(row * side + column, z0 - (nx * (column as f32 + 0.5 - x0) + ny * (y - y0)) / nz);
        }
    }
}
