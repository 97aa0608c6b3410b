//! The yardstick: the plainest `f64` renderer that follows `docs/scenes.md`. It reads the unquantised
//! [`World`], and shares no rendering code with the core.
//!
//! It does not even share the method. Triangles are tested in homogeneous coordinates, so none is ever
//! cut: the near and far planes are a test on each pixel's depth.

mod lines;
mod outline;
mod raster;
mod shade;
mod texture;

use std::num::NonZero;
use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use glam::{DVec2, DVec3};
use raster::{Hit, Mesh, Triangle};

use crate::world::World;

/// Each strip of rows looks at every triangle's box, so there are few of them.
const STRIPS: usize = 32;

/// Where anti-aliasing's samples lie, from a pixel's centre.
const SAMPLES: [[f64; 2]; 4] = [[-0.125, -0.375], [0.375, -0.125], [-0.375, 0.125], [0.125, 0.375]];

/// Frame `frame` of a turntable of `frames`, as RGB888 rows from the top down. `threads` defaults to
/// every core, and does not change the picture.
pub fn render(world: &World, frame: u32, frames: u32, threads: Option<usize>) -> Vec<u8> {
    let turn = 360.0 * f64::from(frame) / f64::from(frames.max(1));
    let sampled = |at: [f64; 2]| draw(world, &Mesh::all(world, turn, -DVec2::from(at)), threads);
    if !world.antialias {
        return sampled([0.0; 2]);
    }
    let samples = SAMPLES.map(sampled);
    let mean = |at: usize| (samples.iter().map(|sample| u32::from(sample[at])).sum::<u32>() + 2) / 4;
    (0..samples[0].len()).map(|at| mean(at) as u8).collect()
}

fn draw(world: &World, meshes: &[Mesh], threads: Option<usize>) -> Vec<u8> {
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
                    draw_strip(world, meshes, &triangles, rows, pixels);
                }
            });
        }
    });
    picture
}

fn draw_strip(world: &World, meshes: &[Mesh], triangles: &[Triangle], rows: Range<usize>, pixels: &mut [u8]) {
    let margin = outline::margin(world);
    let seen = rows.start.saturating_sub(margin)..world.height.min(rows.end + margin);
    let hits = raster::nearest_hits(world, triangles, seen.clone());
    let hit_at = |x: usize, y: usize| -> Option<Hit> { hits[(y - seen.start) * world.width + x] };
    let layers = raster::translucent_hits(world, triangles, rows.clone());
    let dots = lines::nearest_dots(world, meshes, seen.clone());
    let dot_at = |x: usize, y: usize| {
        let dot = (*dots.get((y - seen.start) * world.width + x)?)?;
        hit_at(x, y).is_none_or(|hit| dot.depth < hit.depth).then_some(dot)
    };
    let inked = outline::ink(world, &rows, |x, y| {
        dot_at(x, y)
            .map(|dot| dot.depth)
            .or(hit_at(x, y).map(|hit| hit.depth))
            .map_or(0.0, |depth| outline::closeness(world, depth))
    });

    for (index, pixel) in pixels.chunks_exact_mut(3).enumerate() {
        let (x, y) = (index % world.width, rows.start + index / world.width);
        let ink = world.outline.filter(|_| inked[index]).map(|outline| outline.color);
        let (mut color, depth) = match (dot_at(x, y), hit_at(x, y)) {
            (Some(dot), _) => (shade::fogged(world, dot.color, dot.depth), dot.depth),
            (None, Some(hit)) => (shade::fogged(world, shade::color(world, &hit), hit.depth), hit.depth),
            (None, None) => (world.background, f64::INFINITY),
        };
        for hit in layers.get(index).into_iter().flatten().filter(|hit| hit.depth <= depth) {
            let own = shade::fogged(world, shade::color(world, hit), hit.depth);
            color = color.lerp(own, hit.triangle.mesh.surface.opacity);
        }
        let color = ink.unwrap_or(color);
        let levels = (color.clamp(DVec3::ZERO, DVec3::ONE) * 255.0).round();
        pixel.copy_from_slice(&levels.to_array().map(|level| level as u8));
    }
}

#[cfg(test)]
mod tests;
