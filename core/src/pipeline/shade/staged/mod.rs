//! The shader for every style: interpolate, sample, light, tone map, store.
//!
//! Visible pixels gather in a batch, across triangles, and each stage is one plain loop over it.
//! A desktop compiler vectorises those loops; on a microcontroller the batch is a single pixel.
//! Every helper and closure must be inlined, or it is compiled for the narrowest vectors.

mod interpolate;
mod sample;
mod store;

use interpolate::{SHORT_BITS, Slopes};
use store::Canvas;

use super::Paint;
use super::lighting::{Sums, Vectors, units};
use super::vertices::Patch;
use crate::Precision;
use crate::asset::Face;
use crate::math::each;
use crate::math::hint::{keep_rolled, vectorized};
use crate::pipeline::Rect;
use crate::pipeline::geometry::Corners;
use crate::pipeline::raster::{Gradients, Runs, Triangle, visible_runs};
use crate::pipeline::target::Target;
use crate::pixel::tone::LIGHT_BITS;

const DESKTOP: bool = cfg!(target_pointer_width = "64");
/// Pixels that are shaded together.
const BATCH: usize = if DESKTOP { 64 } else { 1 };
/// Pixels of one triangle that are interpolated together. A last, short group spills over.
const GROUP: usize = if DESKTOP { 16 } else { 1 };
const ROOM: usize = if DESKTOP { BATCH + GROUP } else { 1 };

/// Where each interpolated value starts among a batch's lanes.
mod lane {
    pub const UV: usize = 0;
    /// Diffuse light, or the normal.
    pub const FIRST: usize = 2;
    /// Added light, or the position.
    pub const SECOND: usize = 5;
    pub const COLOR: usize = 8;
    pub const COUNT: usize = 11;
}

#[cfg_attr(target_pointer_width = "64", repr(C, align(64)))]
struct Batch {
    /// The row in the high half and the column in the low.
    places: [u32; ROOM],
    /// The perspective weights of two corners, and the sum of all three.
    weights: [[i32; ROOM]; 3],
    lanes: [[i32; ROOM]; lane::COUNT],
    len: usize,
}

impl Batch {
    const EMPTY: Self =
        Self { places: [0; ROOM], weights: [[0; ROOM]; 3], lanes: [[0; ROOM]; lane::COUNT], len: 0 };

    #[inline(always)]
    fn lane(&self, lane: usize) -> &[i32; BATCH] {
        self.lanes[lane].first_chunk().unwrap_or(&[0; BATCH])
    }

    #[inline(always)]
    fn vectors(&self, first: usize) -> Vectors<BATCH> {
        each!(|axis| *self.lane(first + axis))
    }
}

/// What stays the same for a list of faces.
struct Job<'a> {
    paint: &'a Paint<'a>,
    area: Rect,
    width: u32,
    deep: bool,
    texture: Option<sample::Source<'a>>,
    /// Whether these lanes are in use.
    second: bool,
    colored: bool,
}

pub(crate) fn draw<P: Precision>(
    patch: &Patch<'_, P>,
    corners: &mut Corners<P>,
    faces: &[Face],
    target: &mut Target<'_, P>,
) {
    let paint = patch.paint;
    let texture = sample::Source::of(paint);
    let job = Job {
        paint,
        area: target.area,
        width: target.width as u32,
        deep: target.deep,
        second: if paint.per_pixel { paint.lighting.needs_position } else { texture.is_some() },
        colored: paint.per_pixel && paint.mesh.has_colors(),
        texture,
    };
    let mut batch = Batch::EMPTY;
    for &face in faces {
        keep_rolled();
        patch.light_face(face, corners);
        visible_runs(&Triangle::new(corners, face), target, &mut |gradients, runs, color| {
            gather::<P>(&job, patch, gradients, runs, &mut batch, &mut Canvas { color });
        });
    }
    if DESKTOP && batch.len > 0 {
        finish::<P>(&job, &mut batch, &mut Canvas { color: target.color });
    }
}

vectorized! {
/// Adds one triangle's runs to the batch, and shades the batch whenever it is full.
fn gather<P: Precision>(
    job: &Job<'_>,
    patch: &Patch<'_, P>,
    gradients: &Gradients<'_, P>,
    runs: &Runs<'_>,
    batch: &mut Batch,
    canvas: &mut Canvas<'_>,
) {
    let slopes = Slopes::new(job, patch, gradients);
    // A batch of one carries nothing over, and a local one can stay in registers.
    let mut single = Batch::EMPTY;
    let batch = if DESKTOP { batch } else { &mut single };
    let mut pending = batch.len;
    for run in runs.list {
        let (row, mut column, end) = (runs.first_row + i32::from(run.row), i32::from(run.start), i32::from(run.end));
        let mut levels = each!(|k| slopes.weights[k].at(column, row));
        while column < end {
            keep_rolled();
            let at = batch.len % BATCH;
            for i in 0..GROUP {
                batch.places[at + i] = ((row << 16) + column + i as i32) as u32;
            }
            each!(|k| for i in 0..GROUP {
                batch.weights[k][at + i] = P::from_level(P::advance(levels[k], slopes.weights[k].dx, i as i32));
            });
            let count = ((end - column) as usize).clamp(1, GROUP).min(BATCH - at);
            levels = each!(|k| P::advance(levels[k], slopes.weights[k].dx, count as i32));
            (column, batch.len) = (column + count as i32, at + count);
            if batch.len == BATCH {
                slopes.interpolate(job, batch, pending);
                if DESKTOP { finish::<P>(job, batch, canvas) } else { shade::<P>(job, batch, canvas) }
                pending = 0;
            }
        }
    }
    if DESKTOP {
        slopes.interpolate(job, batch, pending);
    }
}
}

vectorized! {
fn finish<P: Precision>(job: &Job<'_>, batch: &mut Batch, canvas: &mut Canvas<'_>) {
    shade::<P>(job, batch, canvas);
}
}

/// Shades and stores the batch, and empties it.
#[inline(always)]
fn shade<P: Precision>(job: &Job<'_>, batch: &mut Batch, canvas: &mut Canvas<'_>) {
    let mut sums = if job.paint.per_pixel {
        let normals = units::<P, BATCH>(
            #[inline(always)]
            |i| each!(|axis| batch.lanes[lane::FIRST + axis][i]),
        );
        job.paint.lighting.at::<P, BATCH, 3, true>(&normals, &batch.vectors(lane::SECOND))
    } else {
        // Without a texture, the second lanes stay zero.
        Sums { diffuse: batch.vectors(lane::FIRST), added: batch.vectors(lane::SECOND) }
    };
    if job.colored {
        each!(|c| for i in 0..BATCH {
            let fraction = (batch.lanes[lane::COLOR + c][i] >> SHORT_BITS).clamp(0, 0xFFF) as u32 + 1;
            sums.diffuse[c][i] = tinted(sums.diffuse[c][i], fraction);
        });
    }
    if let Some(texture) = &job.texture {
        let albedo = texture.read::<P, BATCH>([batch.lane(lane::UV), batch.lane(lane::UV + 1)]);
        each!(|c| for i in 0..BATCH {
            sums.diffuse[c][i] = tinted(sums.diffuse[c][i], albedo[c][i]);
        });
    }
    each!(|c| for i in 0..BATCH {
        sums.diffuse[c][i] = sums.diffuse[c][i].wrapping_add(sums.added[c][i]);
    });
    canvas.store(job, batch, &sums.diffuse);
    batch.len = 0;
}

/// Light times a fraction with 12 bits. It is held to 256, so that the product fits.
#[inline(always)]
fn tinted(light: i32, fraction: u32) -> i32 {
    ((light.clamp(0, (1 << 20) - 1) as u32).wrapping_mul(fraction) >> LIGHT_BITS) as i32
}
