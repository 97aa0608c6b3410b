//! Picks the precision: `Fast` for a panel, unless the picture would be visibly wrong.

use fixel::scene::Shading;
use fixel::{Fast, Fine, Precision};
use glam::DVec3;

use super::assets::Rounding;
use super::placement::visible_range;
use super::{BakeOptions, Baked, bake_in};
use crate::Result;
use crate::render::{Player, RenderOptions, to_rgb};
use crate::world::{Light, World};

/// The furthest that rounding may move a vertex, in pixels, or a texture coordinate, in texels.
const MOST_ROUNDING: f64 = 0.5;
/// Fast holds the light at a vertex to about this.
const BRIGHTEST: f64 = 15.0;

pub(super) fn bake_in_best(world: &World, options: &BakeOptions) -> Result<Baked> {
    let lamps = world.lights.iter().filter(|light| !matches!(light, Light::Ambient { .. })).count();
    let suits_a_panel =
        !options.format.is_deep() && world.width.max(world.height) <= usize::from(Fast::MAX_SIDE);
    // Whatever else `Fast` refuses, `Fine` either takes or refuses with the same words.
    if suits_a_panel
        && lamps <= Fast::MAX_LIGHTS
        && let Ok((baked, rounding)) = bake_in::<Fast>(world, options)
        && rounding.texels <= MOST_ROUNDING
        && positions_hold(world, &rounding)
        && (!needs_trial(world) || passes_trial(world, options)?)
    {
        return Ok(baked);
    }
    Ok(bake_in::<Fine>(world, options)?.0)
}

/// Whether rounding to the grid moves every triangle too little to see.
fn positions_hold(world: &World, rounding: &Rounding) -> bool {
    let allowed = |distance: f64| MOST_ROUNDING * world.pixel_size(distance.max(world.camera.near));
    world.objects.iter().zip(&rounding.grids).all(|(object, grid)| {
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
                        error.dot(normal).abs() <= allowed(nearest)
                            && error.length() <= allowed(corner.length())
                    })
                })
            })
    })
}

/// Whether 16-bit depth or light might not do: a step of depth spans more than half a pixel at the
/// back of the scene, or a vertex might be too bright.
fn needs_trial(world: &World) -> bool {
    let spheres = world.objects.iter().map(|object| {
        let ([low, high], to_world) = (object.model.bounds(), object.to_world(0.0));
        (
            to_world.transform_point3((low + high) / 2.0),
            (to_world.matrix3.abs() * ((high - low) / 2.0)).length(),
        )
    });
    let [nearest, furthest] = visible_range(&world.camera, spheres);
    let peak = |light: &Light| match light {
        Light::Ambient { color } | Light::Directional { color, .. } => color.max_element(),
        Light::Point { .. } | Light::Spot { .. } => f64::INFINITY,
    };
    let light: f64 = world.lights.iter().map(peak).sum();
    let mut surfaces = world.objects.iter().flat_map(|object| &object.surfaces);
    let range = match world.camera.orthographic {
        Some(_) => world.camera.far - world.camera.near,
        None => furthest * furthest / nearest,
    };
    range / world.pixel_size(furthest) > 16_384.0
        || surfaces.any(|surface| {
            surface.shading == Shading::Gouraud
                && light * (surface.color + surface.specular).max_element() > BRIGHTEST
        })
}

/// Draws the scene in both precisions, with a colour for each surface in place of its texture, and
/// says whether they agree on all but a few pixels.
fn passes_trial(world: &World, options: &BakeOptions) -> Result<bool> {
    const FRAMES: u32 = 3;
    let mut plain = World { dither: Some(false), outline: None, antialias: false, ..world.clone() };
    for (surface, number) in plain.objects.iter_mut().flat_map(|object| &mut object.surfaces).zip(0u32..) {
        if surface.texture.take().is_some() {
            surface.color *= DVec3::from([0, 1, 2].map(|bit| if number >> bit & 1 == 0 { 0.8 } else { 0.2 }));
        }
    }
    let options = BakeOptions { format: fixel::pixel::Format::Rgb565, ..*options };
    let baked = [bake_in::<Fast>(&plain, &options)?.0, bake_in::<Fine>(&plain, &options)?.0];
    let [mut fast, mut fine] = [
        Player::new(&baked[0], RenderOptions::default())?,
        Player::new(&baked[1], RenderOptions::default())?,
    ];
    for frame in 0..FRAMES {
        let [fast, fine] = [fast.draw(frame, FRAMES)?, fine.draw(frame, FRAMES)?]
            .map(|raw| to_rgb(options.format, world.width, world.height, raw));
        let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 24);
        if fast.chunks(3).zip(fine.chunks(3)).filter(differs).count() * 200 > world.width * world.height {
            return Ok(false);
        }
    }
    Ok(true)
}
