//! Makes a world cheaper to draw, while its picture stays within the published error bounds.
//!
//! Objects keep their numbers, and so do their parts. Parts that a pass adds come after the others.

mod backfaces;
mod base_color;
mod colors;
mod shading;
mod strips;
mod swatch;

pub(super) use backfaces::{add_reversed, rasterize, spiral_direction};
use fixel::pixel::Format;

use crate::world::World;

/// Picks cheaper shading, colours in place of swatch textures, and cheaper triangles for flat areas.
///
/// It must follow simplification: a dense scan's texture would pass for vertex colours, and then lose its detail
/// along with its vertices.
pub(super) fn materials(world: &mut World, format: Format) {
    // Formats with 8 bits a channel have no error to spare, and are drawn where speed matters less.
    if !format.is_deep() {
        shading::lower(world);
        colors::replace_swatches(world);
        strips::recut(world);
    }
}

/// `world` without the back faces that cannot be seen. It adds triangles only up to `max_triangles`.
pub(super) fn culled(world: &World, format: Format, max_triangles: Option<usize>) -> World {
    let attempt = |open_models| {
        let mut world = world.clone();
        backfaces::cull_hidden(&mut world, open_models);
        world
    };
    let within_limit = |world: &World| max_triangles.is_none_or(|most| world.triangle_count() <= most);
    (!format.is_deep()).then(|| attempt(true)).filter(within_limit).unwrap_or_else(|| attempt(false))
}
