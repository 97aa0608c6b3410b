//! Draws a scene in two precisions, and counts the pixels on which they disagree.

use std::sync::Arc;

use fixel::pixel::Format;
use fixel::{Fine, Wide};
use foldhash::HashMap;
use glam::Vec3;

use super::split::EdgeLimits;
use super::{BakeOptions, Baked, bake_in};
use crate::Result;
use crate::model::Model;
use crate::render::{Player, RenderOptions, to_rgb};
use crate::world::World;

/// The frames of the turntable that are compared.
const FRAMES: u32 = 3;
/// Colours differ if a channel does by more than this, out of 255.
const LEVELS: u8 = 24;

/// What 16 bits of depth get wrong in a `Fast` pack.
pub(super) fn fast_against_wide(baked: &Baked) -> Result<usize> {
    let player = |wide| Player::with_depth(baked, RenderOptions::default(), wide);
    wrong_pixels(player(false)?, player(true)?)
}

/// What 16-bit meshes and light get wrong. Vertex colours stand in for textures, whose aliasing would differ too.
pub(super) fn wide_against_fine(world: &World, limits: &EdgeLimits) -> Result<usize> {
    let mut plain = World { dither: Some(false), outline: None, antialias: false, ..world.clone() };
    let mut colored = HashMap::default();
    for object in plain
        .objects
        .iter_mut()
        .filter(|object| object.surfaces.iter().any(|surface| surface.texture.is_some()))
    {
        let textures: Vec<_> = object.surfaces.iter_mut().map(|surface| surface.texture.take()).collect();
        let with_colors = || {
            let mut model = Model::clone(&object.model);
            for (part, image) in model.parts.iter_mut().zip(&textures) {
                let Some(image) = image else { continue };
                part.colors = part
                    .uvs
                    .iter()
                    .map(|&uv| Vec3::from_slice(&image.texel_at(uv).map(f32::from)) / 255.0)
                    .collect();
            }
            Arc::new(model)
        };
        object.model = Arc::clone(colored.entry(Arc::as_ptr(&object.model)).or_insert_with(with_colors));
    }
    let options = BakeOptions { format: Format::Rgb565, ..BakeOptions::default() };
    let (wide, fine) = (
        bake_in::<Wide>(&plain, &options, limits)?.0,
        bake_in::<Fine>(&plain, &options, &EdgeLimits::new())?.0,
    );
    wrong_pixels(Player::new(&wide, RenderOptions::default())?, Player::new(&fine, RenderOptions::default())?)
}

/// The most pixels in any frame of `tried` whose colour `exact` has neither there nor at a neighbour.
fn wrong_pixels(mut tried: Player<'_>, mut exact: Player<'_>) -> Result<usize> {
    let pack = *tried.pack();
    let (width, height, mut most) = (usize::from(pack.width()), usize::from(pack.height()), 0);
    for frame in 0..FRAMES {
        let [tried, exact] = [tried.draw(frame, FRAMES)?, exact.draw(frame, FRAMES)?]
            .map(|raw| to_rgb(pack.format(), width, height, raw));
        let [tried, exact] = [&tried, &exact].map(|rgb| rgb.as_chunks::<3>().0);
        let is_wrong = |&at: &usize| {
            let around = |middle: usize, side: usize| middle.saturating_sub(1)..side.min(middle + 2);
            let mut neighbors = around(at / width, height)
                .flat_map(|y| around(at % width, width).map(move |x| y * width + x));
            tried[at] != exact[at]
                && neighbors.all(|other| (0..3).any(|c| tried[at][c].abs_diff(exact[other][c]) > LEVELS))
        };
        most = most.max((0..width * height).filter(is_wrong).count());
    }
    Ok(most)
}
