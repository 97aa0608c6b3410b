//! The reference renderer: the simplest `f64` renderer that follows `docs/scenes.md`. It reads the unquantised
//! [`World`], and shares no rendering code with the core.
//!
//! It also works differently. Triangles are rasterised in homogeneous coordinates, so none is ever
//! clipped: the near and far planes are a test on each pixel's depth.

mod backdrop;
mod lines;
mod outline;
mod pose;
mod raster;
mod shade;
mod shadow;
mod sprite;
mod texture;

use std::num::NonZero;
use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use fixel::scene::{Form, Wireframe};
use glam::{DVec2, DVec3};
pub use pose::posed;
pub(crate) use pose::posed_objects;
use raster::{Hit, Mesh, Triangle};

use crate::world::World;

/// The most strips of rows that threads share. Each strip tests every triangle's bounding box, so more would be slow.
const STRIPS: usize = 32;
/// An outline needs extra rows above and below each strip. In thinner strips those would take most of the time.
const MIN_STRIP_ROWS: usize = 32;

/// The anti-aliasing samples, as offsets from a pixel's centre.
const SAMPLES: [[f64; 2]; 4] = [[-0.125, -0.375], [0.375, -0.125], [-0.375, 0.125], [0.125, 0.375]];

/// A small error that the reference makes on purpose. Tests use it to find ties: pixels that lie so close to an edge
/// or a threshold that a correct fixed-point renderer may put them on either side.
#[derive(Clone, Copy, Debug, Default)]
pub struct Perturbation {
    /// Moves each sample from its pixel's centre, in pixels.
    pub pixels: DVec2,
    /// Snaps each vertex in front of the camera to a grid with this many steps to the pixel.
    pub subpixels: Option<f64>,
    /// Moves each texture lookup along u and v, in texels. For this, a surface's magnified texel counts as at most
    /// one pixel wide, or eight with the bilinear filter, which hides a shift better.
    pub texels: DVec2,
    /// Is added to the mip level.
    pub mip_level: f64,
    /// Is added to n·l and n·h where they meet a threshold: at a toon step, and at the terminator, where a highlight ends.
    pub cosine: f64,
    /// Raises the outline's thresholds, for a jump in depth and for the angle of a crease, by this share.
    pub outline: f64,
}

/// Frame `frame` of `frames`, as RGB888 rows from the top down. They run through the longest clip, or else make a
/// turntable. `threads` defaults to every core, and does not change the picture.
pub fn render(world: &World, frame: u32, frames: u32, threads: Option<usize>) -> Vec<u8> {
    render_from(world, 0.0, frame, frames, threads)
}

/// The same, where the first frame is at `start` seconds.
pub fn render_from(world: &World, start: f64, frame: u32, frames: u32, threads: Option<usize>) -> Vec<u8> {
    if let Some(duration) = world.duration() {
        return render(
            &posed(world, start + duration * f64::from(frame) / f64::from(frames.max(1))),
            0,
            1,
            threads,
        );
    }
    let turn = 360.0 * f64::from(frame) / f64::from(frames.max(1));
    let threads = threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, NonZero::get));
    let rows: Vec<usize> = (0..world.height).collect();
    let sampled = |offset| {
        draw_sample(world, turn, Perturbation { pixels: offset, ..Perturbation::default() }, &rows, threads)
    };
    mean(sample_offsets(world).map(sampled).collect())
}

/// The least and the most that each channel takes under these `perturbations`, in `rows` of the first frame.
/// Each is RGB888, one row after another. The samples of an anti-aliased pixel vary independently.
pub fn color_ranges(world: &World, perturbations: &[Perturbation], rows: &[usize]) -> [Vec<u8>; 2] {
    let range = |offset: DVec2| {
        let len = world.width * rows.len() * 3;
        let (mut least, mut most) = (vec![u8::MAX; len], vec![0; len]);
        for &perturbation in perturbations {
            let perturbation = Perturbation { pixels: perturbation.pixels + offset, ..perturbation };
            let sample = draw_sample(world, 0.0, perturbation, rows, 1);
            for ((least, most), level) in least.iter_mut().zip(&mut most).zip(sample) {
                (*least, *most) = (level.min(*least), level.max(*most));
            }
        }
        (least, most)
    };
    let (least, most) = sample_offsets(world).map(range).unzip();
    [mean(least), mean(most)]
}

fn sample_offsets(world: &World) -> impl Iterator<Item = DVec2> {
    let offsets: &[[f64; 2]] = if world.antialias { &SAMPLES } else { &[[0.0; 2]] };
    offsets.iter().copied().map(DVec2::from)
}

/// Averages pictures, rounding to nearest.
fn mean(mut pictures: Vec<Vec<u8>>) -> Vec<u8> {
    let count = pictures.len();
    if count == 1 {
        return pictures.remove(0);
    }
    let sum = |at: usize| pictures.iter().map(|picture| usize::from(picture[at])).sum::<usize>();
    (0..pictures[0].len()).map(|at| ((sum(at) + count / 2) / count) as u8).collect()
}

/// One sample of each pixel in `rows`, with the turntable at `turn` degrees.
fn draw_sample(
    world: &World,
    turn: f64,
    perturbation: Perturbation,
    rows: &[usize],
    threads: usize,
) -> Vec<u8> {
    if world.half_resolution {
        return draw_doubled(world, rows, |half, rows| draw_sample(half, turn, perturbation, rows, threads));
    }
    let (meshes, pictures): (Vec<_>, Vec<_>) =
        Mesh::all(world, turn, perturbation).into_iter().partition(|mesh| mesh.surface.form == Form::Mesh);
    let (meshes, casters) = (&meshes, &shadow::flattened(world, &meshes));
    let triangles: Vec<Triangle> = meshes.iter().flat_map(|mesh| mesh.visible_triangles(world)).collect();

    let mut picture = vec![0; world.width * rows.len() * 3];
    let strip_rows = world.height.div_ceil(STRIPS).max(MIN_STRIP_ROWS);
    let mut unassigned = picture.as_mut_slice();
    let runs = rows.chunk_by(|row, next| row + 1 == *next);
    let strips = Mutex::new(runs.flat_map(|run| run.chunks(strip_rows)).map_while(|strip| {
        let pixels = unassigned.split_off_mut(..strip.len() * world.width * 3)?;
        Some((strip[0]..strip[0] + strip.len(), pixels))
    }));
    let next_strip = || strips.lock().ok()?.next();
    let work = || {
        while let Some((rows, pixels)) = next_strip() {
            draw_strip(world, [meshes, &pictures], casters, &triangles, perturbation, rows, pixels);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(STRIPS) {
            scope.spawn(work);
        }
        work();
    });
    picture
}

/// `rows` at half resolution. `draw` gives rows of the smaller picture.
fn draw_doubled(world: &World, rows: &[usize], draw: impl Fn(&World, &[usize]) -> Vec<u8>) -> Vec<u8> {
    let (width, height) = (world.width.div_ceil(2), world.height.div_ceil(2));
    let mut halves: Vec<usize> = rows.iter().map(|row| row / 2).collect();
    halves.dedup();
    let small = draw(&World { width, height, half_resolution: false, ..world.clone() }, &halves);
    let pairs = rows.chunk_by(|row, next| row / 2 == next / 2).zip(small.chunks(3 * width));
    let doubled = pairs.flat_map(|(pair, row)| pair.iter().map(move |_| row));
    doubled.flat_map(|row| (0..world.width).flat_map(|x| &row[x / 2 * 3..][..3])).copied().collect()
}

/// `pictures` are the sprites and panoramas.
fn draw_strip(
    world: &World,
    [meshes, pictures]: [&[Mesh]; 2],
    casters: &[(&Mesh, Mesh)],
    triangles: &[Triangle],
    perturbation: Perturbation,
    rows: Range<usize>,
    pixels: &mut [u8],
) {
    let margin = outline::margin(world);
    let seen = rows.start.saturating_sub(margin)..world.height.min(rows.end + margin);
    let hits = raster::nearest_hits(world, triangles, seen.clone());
    let hit_at = |x: usize, y: usize| -> Option<Hit> { hits[(y - seen.start) * world.width + x] };
    let layers = raster::translucent_hits(world, triangles, rows.clone());
    let fragments = lines::nearest_fragments(world, meshes, seen.clone());
    let line_at = |x: usize, y: usize| {
        let fragment = (*fragments.get((y - seen.start) * world.width + x)?)?;
        hit_at(x, y).is_none_or(|hit| fragment.depth < hit.depth).then_some(fragment)
    };
    let inked = outline::ink(world, &rows, 1.0 + perturbation.outline, |x, y| {
        line_at(x, y)
            .map(|fragment| fragment.depth)
            .or(hit_at(x, y).map(|hit| hit.depth))
            .map_or(0.0, |depth| outline::affine_depth(world, depth))
    });

    let (shadows, sprites) = (shadow::mask(world, casters, rows.clone()), sprite::sorted(world, pictures));
    for (index, pixel) in pixels.chunks_exact_mut(3).enumerate() {
        let (x, y) = (index % world.width, rows.start + index / world.width);
        let ink = world.outline.filter(|_| inked[index]).map(|outline| outline.color);
        let backdrop = || backdrop::color(world, pictures, &perturbation, [x, y]);
        let surface = |hit: &Hit| match hit.triangle.mesh.surface.wireframe {
            Wireframe::Visible => backdrop(),
            _ => shade::color(
                world,
                hit,
                shadows.get(index) == Some(&true) && shadow::is_on_ground(world, hit),
            ),
        };
        let (mut color, depth) = match (line_at(x, y), hit_at(x, y)) {
            (Some(fragment), _) => (shade::fogged(world, fragment.color, fragment.depth), fragment.depth),
            (None, Some(hit)) => (shade::fogged(world, surface(&hit), hit.depth), hit.depth),
            (None, None) => (backdrop(), f64::INFINITY),
        };
        for hit in layers.get(index).into_iter().flatten().filter(|hit| hit.depth <= depth) {
            let own = shade::fogged(world, shade::color(world, hit, false), hit.depth);
            color = color.lerp(own, hit.opacity);
        }
        for sprite in sprites.iter().filter(|sprite| sprite.depth <= depth) {
            color = sprite.over(world, [x, y], color);
        }
        let color = ink.unwrap_or(color);
        let levels = (color.clamp(DVec3::ZERO, DVec3::ONE) * 255.0).round();
        pixel.copy_from_slice(&levels.to_array().map(|level| level as u8));
    }
}

#[cfg(test)]
mod tests;
