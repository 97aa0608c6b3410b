//! The yardstick: the plainest `f64` renderer that follows `docs/scenes.md`. It reads the unquantised
//! [`World`], and shares no rendering code with the core.
//!
//! It does not even share the method. Triangles are tested in homogeneous coordinates, so none is ever
//! cut: the near and far planes are a test on each pixel's depth.

mod outline;
mod raster;
mod shade;

use std::num::NonZero;
use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use glam::DVec3;
use raster::{Hit, Mesh, Triangle};

use crate::world::World;

/// Each strip of rows looks at every triangle's box, so there are few of them.
const STRIPS: usize = 32;

/// Frame `frame` of a turntable of `frames`, as RGB888 rows from the top down. `threads` defaults to
/// every core, and does not change the picture.
pub fn render(world: &World, frame: u32, frames: u32, threads: Option<usize>) -> Vec<u8> {
    let meshes = Mesh::all(world, 360.0 * f64::from(frame) / f64::from(frames.max(1)));
    let triangles: Vec<Triangle> = meshes.iter().flat_map(|mesh| mesh.visible_triangles(world)).collect();

    let mut picture = vec![0; world.width * world.height * 3];
    let strip_rows = world.height.div_ceil(STRIPS);
    let strips = Mutex::new(picture.chunks_mut((strip_rows * world.width * 3).max(1)).enumerate());
    let next_strip = || strips.lock().ok()?.next();
    let threads = threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZero::get));
    thread::scope(|scope| {
        for _ in 0..threads.clamp(1, STRIPS) {
            scope.spawn(|| {
                while let Some((index, pixels)) = next_strip() {
                    let rows = index * strip_rows..world.height.min((index + 1) * strip_rows);
                    draw_strip(world, &triangles, rows, pixels);
                }
            });
        }
    });
    picture
}

fn draw_strip(world: &World, triangles: &[Triangle], rows: Range<usize>, pixels: &mut [u8]) {
    // The outline looks two rows up and one down.
    let seen = rows.start.saturating_sub(2)..world.height.min(rows.end + 1);
    let hits = raster::nearest_hits(world, triangles, seen.clone());
    let hit_at = |x: usize, y: usize| -> Option<Hit> { hits[(y - seen.start) * world.width + x] };
    let closeness = |x: usize, y: usize| hit_at(x, y).map_or(0.0, |hit| 1.0 / hit.depth);

    for (index, pixel) in pixels.chunks_exact_mut(3).enumerate() {
        let (x, y) = (index % world.width, rows.start + index / world.width);
        let ink = world.outline.filter(|_| {
            outline::jumps(x, world.width, |x| closeness(x, y))
                || outline::jumps(y, world.height, |y| closeness(x, y))
        });
        let color = match (ink, hit_at(x, y)) {
            (Some(outline), _) => outline.color,
            (None, Some(hit)) => shade::color(world, &hit),
            (None, None) => world.background,
        };
        let levels = (color.clamp(DVec3::ZERO, DVec3::ONE) * 255.0).round();
        pixel.copy_from_slice(&levels.to_array().map(|level| level as u8));
    }
}

#[cfg(test)]
mod tests;
