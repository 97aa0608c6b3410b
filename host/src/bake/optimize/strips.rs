//! Recuts flat areas of one colour, such as floors, into triangles that lie along the picture's rows.
//!
//! A large triangle costs more for each row that it crosses than for its pixels. A disc that is cut like a pie has a
//! dozen triangles in a row, and one that is cut into strips has two or three. No vertex moves, and the number of
//! triangles stays.

use std::sync::Arc;

use fixel::scene::Wireframe;
use foldhash::HashMap;
use glam::{DVec2, DVec3};

use crate::model::Part;
use crate::topology::{area_normal, first_equal};
use crate::world::{Light, World};

/// A step up the picture counts as this many steps across it.
const ROW_WEIGHT: f64 = 16.0;
/// A part with more triangles has small ones, which gain nothing.
const MOST_TRIANGLES: usize = 256;
/// Bounds the bake's time, whatever rounding does.
const MOST_PASSES: usize = 64;
/// Two faces lie in one plane if their unit normals are this close.
const MOST_BEND: f64 = 1e-7;

/// Only a scene that plays a clip has a view to fit. Any other turns, and no way of cutting suits all sides.
pub(super) fn recut(world: &mut World) {
    // Other lights, and highlights, differ across a flat area. Where its edges run would then show.
    let is_distant = |light: &Light| matches!(light, Light::Ambient { .. } | Light::Directional { .. });
    if world.duration().is_none() || !world.lights.iter().all(is_distant) {
        return;
    }
    let (camera, mut uses) = (world.camera, HashMap::<_, usize>::default());
    world.objects.iter().for_each(|object| *uses.entry(Arc::as_ptr(&object.model)).or_default() += 1);
    let is_shared = Vec::from_iter(world.objects.iter().map(|object| uses[&Arc::as_ptr(&object.model)] > 1));
    for (object, is_shared) in world.objects.iter_mut().zip(is_shared) {
        let may_move = object.motion.moves() || object.parent.is_some() || object.in_library;
        if is_shared || may_move || crate::bake::level::is_wanted(object) {
            continue;
        }
        let linear = object.to_world(0.0).matrix3;
        let place = |point: DVec3| {
            DVec2::new(camera.right.dot(linear * point), ROW_WEIGHT * camera.up.dot(linear * point))
        };
        for (number, surface) in object.surfaces.iter().enumerate() {
            let part = &object.model.parts[number];
            let is_plain = surface.texture.is_none()
                && surface.specular == DVec3::ZERO
                && surface.wireframe == Wireframe::None
                && part.alphas.is_empty();
            if is_plain
                && !part.is_lines
                && part.triangles.len() <= MOST_TRIANGLES
                && let Some(triangles) = flipped(part, place)
            {
                Arc::make_mut(&mut object.model).parts[number].triangles = triangles;
            }
        }
    }
}

/// The part's triangles, with edges in flat areas flipped until they are a Delaunay triangulation of the points that
/// `place` gives. `None` if none flips.
fn flipped(part: &Part, place: impl Fn(DVec3) -> DVec2) -> Option<Vec<[u32; 3]>> {
    let look = |at: usize| (part.normals[at], part.colors.get(at).copied(), part.bindings.get(at).copied());
    let welded = first_equal(part.positions.len(), |at| {
        // Adding zero drops the sign of a zero.
        let (normal, color, binding) = look(at);
        let bits = [normal, color.unwrap_or_default()].map(|own| (own + 0.0).to_array().map(f32::to_bits));
        ((part.positions[at] + 0.0).to_array().map(f64::to_bits), bits, binding)
    });
    let point = |at: u32| part.positions[at as usize];
    let facing = |triangle: [u32; 3]| area_normal(triangle.map(point)).try_normalize();
    // The edge from `a` to `b` has `c` on its left and `d` on its right.
    let should_flip = |[a, b, c, d]: [u32; 4]| {
        let is_flat = facing([a, b, c]).is_some_and(|own| {
            let others = [[b, a, d], [c, a, d], [d, b, c]].map(facing);
            others.iter().all(|other| other.is_some_and(|other| other.distance(own) < MOST_BEND))
        });
        is_flat
            && [b, c, d].iter().all(|&at| look(at as usize) == look(a as usize))
            && is_in_circle([a, b, c].map(|at| place(point(at))), place(point(d)))
    };
    let mut triangles = Vec::from_iter(part.triangles.iter().map(|own| own.map(|at| welded[at as usize])));
    let turns = |[a, b, c]: [u32; 3]| [[a, b, c], [b, c, a], [c, a, b]];
    let mut any = false;
    for _ in 0..MOST_PASSES {
        // Each edge's triangle and third corner. A triangle changes at most once in a pass.
        let (mut edges, mut changed) = (HashMap::default(), vec![false; triangles.len()]);
        for own in 0..triangles.len() {
            for [a, b, c] in turns(triangles[own]) {
                if let Some(&(other, d)) = edges.get(&[b, a])
                    && let Ok([own_changed @ false, other_changed @ false]) =
                        changed.get_disjoint_mut([own, other])
                    && should_flip([a, b, c, d])
                {
                    (triangles[own], triangles[other]) = ([c, a, d], [d, b, c]);
                    (*own_changed, *other_changed) = (true, true);
                }
                edges.insert([a, b], (own, c));
            }
        }
        if !changed.contains(&true) {
            break;
        }
        any = true;
    }
    any.then_some(triangles)
}

/// Whether `point` lies clearly inside the circle through `corners`.
fn is_in_circle(corners: [DVec2; 3], point: DVec2) -> bool {
    let [a, b, c] = corners.map(|corner| corner - point);
    let terms = [(a, b, c), (b, c, a), (c, a, b)].map(|(a, b, c)| a.length_squared() * b.perp_dot(c));
    let size: f64 = terms.iter().map(|term| term.abs()).sum();
    terms.iter().sum::<f64>() * (b - a).perp_dot(c - a).signum() > 1e-6 * size
}
