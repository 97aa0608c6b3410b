//! Picks the precision. A panel gets `Fast`, with large triangles split if its meshes would be too coarse, and `Wide` if
//! 16 bits of depth show. Only what neither can draw gets `Fine`.

use fixel::scene::Shading;
use fixel::{Fast, Fine, Precision, Wide};
use glam::DVec3;

use super::assets::Rounding;
use super::meshes::ModelGrid;
use super::split::{EdgeLimit, EdgeLimits};
use super::{BakeOptions, Baked, bake_in, trial};
use crate::Result;
use crate::world::{Light, Object, World};

/// The furthest that rounding may move a vertex, in pixels, or a texture coordinate, in texels.
const MOST_ROUNDING: f64 = 0.5;
/// Fast clamps the light at a vertex to about this.
const BRIGHTEST: f64 = 15.0;
/// A few wrong pixels come from any rounding, where surfaces cross.
const FEW_PIXELS: usize = 4;

pub(super) fn bake_in_best(world: &World, options: &BakeOptions) -> Result<Baked> {
    let fine = |why_fine| Ok(Baked { why_fine, ..bake_in::<Fine>(world, options, &EdgeLimits::new())?.0 });
    if options.format.is_deep() || world.width.max(world.height) > usize::from(Fast::MAX_SIDE) {
        return fine(None);
    } else if world.lights.iter().filter(|light| !matches!(light, Light::Ambient { .. })).count()
        > Fast::MAX_LIGHTS
    {
        return fine(Some("it has more than 8 lights"));
    }
    let (mut baked, limits) = match with_fine_enough_meshes(world, options) {
        Ok(Some(found)) => found,
        Ok(None) => {
            return fine(Some("a model is too large for its detail, or repeats its texture too often"));
        }
        // Whatever `Fast` refuses, `Fine` either takes or refuses with the same words.
        Err(_) => return fine(Some("a value is out of the range of `fast`")),
    };
    if may_be_too_bright(world)
        && trial::wide_against_fine(world, &limits)? * 200 > world.width * world.height
    {
        return fine(Some("light at a vertex is brighter than 15"));
    }
    // Levels of detail get far more pixels wrong, and 32 bits of depth would cost a third of each band's height.
    let has_lod = world.objects.iter().any(|object| object.detail.lod.is_some());
    let tolerated = FEW_PIXELS.max(if has_lod { world.width * world.height / 1000 } else { 0 });
    if trial::fast_against_wide(&baked)? > tolerated {
        baked = bake_in::<Wide>(world, options, &limits)?.0;
    }
    Ok(baked)
}

/// A `Fast` pack whose meshes' rounding does not show, and the limits that it took. `None` if splitting cannot do that.
fn with_fine_enough_meshes(world: &World, options: &BakeOptions) -> Result<Option<(Baked, EdgeLimits)>> {
    let mut limits = EdgeLimits::new();
    for _ in 0..6 {
        let (baked, rounding) = bake_in::<Fast>(world, options, &limits)?;
        let mut holds = true;
        for (number, object) in world.objects.iter().enumerate() {
            if !positions_hold(world, object, &rounding.grids[number]) {
                holds = false;
                shorten_edges(&mut limits, world, number, &rounding);
            }
            if rounding.texels[number] > MOST_ROUNDING {
                holds = false;
                let side = object
                    .surfaces
                    .iter()
                    .filter_map(|surface| Some(surface.texture.as_ref()?.longer_side()))
                    .max();
                let limit = limit_of(&mut limits, world, number);
                limit.repeats = (limit.repeats / 2.0).min(16_384.0 / side.unwrap_or(1) as f32);
            }
        }
        if holds {
            return keeping_decals(world, options, (baked, limits), &rounding).map(Some);
        }
    }
    Ok(None)
}

/// A coarse grid can flatten a decal onto its wall, though it moves nothing by a pixel. If a trial shows that, and
/// shorter edges help, this is the pack with those.
fn keeping_decals(
    world: &World,
    options: &BakeOptions,
    found: (Baked, EdgeLimits),
    rounding: &Rounding,
) -> Result<(Baked, EdgeLimits)> {
    let is_coarse = |&number: &usize| {
        let (object, step) = (&world.objects[number], rounding.grids[number].step);
        let ([low, high], to_world) = (object.model.bounds(), object.to_world(0.0));
        let distance = to_world.transform_point3(low.midpoint(high)).distance(world.camera.position);
        object.model.triangle_count() > 2
            && (to_world.matrix3.abs() * DVec3::splat(step)).max_element() > distance / 16_384.0
    };
    let coarse: Vec<usize> = (0..world.objects.len()).filter(is_coarse).collect();
    let wrong = if coarse.is_empty() { 0 } else { trial::wide_against_fine(world, &found.1)? };
    if wrong <= 2 * FEW_PIXELS {
        return Ok(found);
    }
    let mut limits = found.1.clone();
    for _ in 0..3 {
        coarse.iter().for_each(|&number| shorten_edges(&mut limits, world, number, rounding));
        if trial::wide_against_fine(world, &limits)? <= FEW_PIXELS.max(wrong / 8) {
            return Ok((bake_in::<Fast>(world, options, &limits)?.0, limits));
        }
    }
    Ok(found)
}

/// The limit for the model of object `number`.
fn limit_of<'a>(limits: &'a mut EdgeLimits, world: &World, number: usize) -> &'a mut EdgeLimit {
    let first = world
        .objects
        .iter()
        .position(|other| std::sync::Arc::ptr_eq(&other.model, &world.objects[number].model));
    limits.entry(first.unwrap_or(number)).or_insert(EdgeLimit::NONE)
}

/// Asks for a finer grid. A meshlet spans 2^15 steps of the grid, and up to three of the longest edges.
fn shorten_edges(limits: &mut EdgeLimits, world: &World, number: usize, rounding: &Rounding) {
    let (limit, length) = (limit_of(limits, world, number), rounding.grids[number].step * 32_768.0 / 8.0);
    // Objects that share a model ask in turn.
    limit.length = if limit.length > length { length } else { (limit.length / 2.0).max(length / 4.0) };
}

/// Whether rounding to the grid moves every triangle too little to see.
fn positions_hold(world: &World, object: &Object, grid: &ModelGrid) -> bool {
    let allowed = |distance: f64| MOST_ROUNDING * world.pixel_size(distance.max(world.camera.near));
    let (to_world, eye) = (object.to_world(0.0), world.camera.position);
    let worst = (to_world.matrix3.abs() * DVec3::splat(grid.step / 2.0)).length();
    let error = |point: DVec3| {
        let from_origin = point - grid.origin;
        to_world.transform_vector3((from_origin / grid.step).round() * grid.step - from_origin)
    };
    worst <= allowed(0.0)
        || object.model.parts.iter().all(|part| {
            part.triangles.iter().all(|triangle| {
                let corners = triangle.map(|index| part.positions[index as usize]);
                let placed @ [a, b, c] = corners.map(|corner| to_world.transform_point3(corner) - eye);
                // No nearer than its plane, nor than its box. Across the plane, only the corners show.
                let normal = (b - a).cross(c - a).normalize_or_zero();
                let nearest =
                    DVec3::ZERO.clamp(a.min(b).min(c), a.max(b).max(c)).length().max(normal.dot(a).abs());
                corners.map(error).iter().zip(placed).all(|(error, corner)| {
                    error.dot(normal).abs() <= allowed(nearest) && error.length() <= allowed(corner.length())
                })
            })
        })
}

fn may_be_too_bright(world: &World) -> bool {
    let peak = |light: &Light| match light {
        Light::Ambient { color } | Light::Directional { color, .. } => color.max_element(),
        Light::Point { .. } | Light::Spot { .. } => f64::INFINITY,
    };
    let light: f64 = world.lights.iter().map(peak).sum();
    let mut surfaces = world.objects.iter().flat_map(|object| &object.surfaces);
    surfaces.any(|surface| {
        surface.shading == Shading::Gouraud
            && light * (surface.color + surface.specular).max_element() > BRIGHTEST
    })
}
