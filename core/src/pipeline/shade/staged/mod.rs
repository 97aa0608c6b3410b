//! The shader for every style: interpolate, sample, light, tone map, store.
//!
//! Visible pixels gather in a batch, across triangles, and each stage is one plain loop over it.
//! A desktop compiler vectorises those loops; on a microcontroller the batch is a single pixel.
//! Every helper and closure must be inlined, or it is compiled for the narrowest vectors.
//! What a panel mostly needs of it takes the shortcut in `stepped`, on every CPU.

#![allow(clippy::modulo_one, reason = "on a microcontroller a batch is one pixel")]

pub(crate) mod custom;
mod footprint;
mod interpolate;
mod late;
mod sample;
mod stepped;
mod store;

use core::cell::Cell;

use interpolate::{SHORT_BITS, Slopes};
use store::Canvas;

use super::Paint;
use super::lighting::{Sums, Vectors, pick, tinted, units};
use super::vertices::Patch;
use crate::Precision;
use crate::asset::Face;
use crate::math::each;
use crate::math::hint::{keep_branch, keep_rolled, opaque_ref, vectorized};
use crate::pipeline::fog::Haze;
use crate::pipeline::geometry::Corners;
use crate::pipeline::raster::{Gradients, Run, Runs, Triangle, visible_runs};
use crate::pipeline::target::Target;
use crate::pipeline::{Rect, Styles};
use crate::precision::Unit;

pub(crate) const DESKTOP: bool = cfg!(target_pointer_width = "64");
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
    /// The mipmap level.
    pub const LEVEL: usize = 11;
    pub const COUNT: usize = 12;
}

#[cfg_attr(target_pointer_width = "64", repr(C, align(64)))]
pub(crate) struct Batch {
    /// The row in the high half and the column in the low.
    places: [u32; ROOM],
    /// The perspective weights of two corners, and the sum of all three.
    weights: [[i32; ROOM]; 3],
    lanes: [[i32; ROOM]; lane::COUNT],
    /// Levels of the depth plane, where depth is tested late.
    depths: [i32; ROOM],
    len: usize,
}

impl Batch {
    const EMPTY: Self = Self {
        places: [0; ROOM],
        weights: [[0; ROOM]; 3],
        lanes: [[0; ROOM]; lane::COUNT],
        depths: [0; ROOM],
        len: 0,
    };

    #[inline(always)]
    fn lane(&self, lane: usize) -> &[i32; BATCH] {
        self.lanes[lane].first_chunk().unwrap_or(&[0; BATCH])
    }

    #[inline(always)]
    fn normals<P: Precision>(&self) -> Vectors<BATCH> {
        // Across a floor or a wall they are all the same.
        let (first, mut differences) = (each!(|axis| self.lanes[lane::FIRST + axis][0]), 0);
        for i in 0..BATCH {
            each!(|axis| differences |= self.lanes[lane::FIRST + axis][i] ^ first[axis]);
        }
        if DESKTOP && differences == 0 {
            let normal = Unit::of::<P>(first).direction;
            return each!(|axis| [normal[axis]; BATCH]);
        }
        units::<P, BATCH>(
            #[inline(always)]
            |i| each!(|axis| self.lanes[lane::FIRST + axis][i]),
        )
    }

    /// With 12 fraction bits.
    #[inline(always)]
    fn vertex_color(&self, channel: usize, i: usize) -> u32 {
        (self.lanes[lane::COLOR + channel][i] >> SHORT_BITS).clamp(0, 0xFFF) as u32 + 1
    }

    #[inline(always)]
    fn vectors(&self, first: usize) -> Vectors<BATCH> {
        each!(|axis| *self.lane(first + axis))
    }
}

/// What a copy of this shader is compiled for.
pub(crate) trait Stages {
    /// Those of [`Styles::EXTRAS`], and fog, that it can draw.
    const LOOKS: Styles;
    /// Whether it reads texture coordinates even without a texture.
    const ALWAYS_UV: bool = false;
    /// Whether its light is the standard one, which `stepped` can stand in for.
    const STANDARD: bool = false;

    /// The light that leaves each pixel of the batch, and how much of the pixel is not a hole.
    #[inline(always)]
    fn light<P: Precision>(job: &Job<'_>, batch: &Batch) -> (Vectors<BATCH>, [u32; BATCH]) {
        standard_light::<P>(Self::LOOKS, job, batch)
    }
}

/// A material's own shading.
pub(crate) struct Standard<const LOOKS: u32>;

impl<const LOOKS: u32> Stages for Standard<LOOKS> {
    const LOOKS: Styles = Styles::from_bits(LOOKS);
    const STANDARD: bool = true;
}

/// What stays the same for a list of faces.
pub(crate) struct Job<'a> {
    paint: &'a Paint<'a>,
    area: Rect,
    width: u32,
    deep: bool,
    texture: Option<sample::Source<'a>>,
    /// Whether these lanes are in use.
    second: bool,
    colored: bool,
    cutout: bool,
    /// Out of 256, if it is translucent.
    opacity: Option<u32>,
    haze: Option<Haze>,
}

impl Job<'_> {
    /// Whether depth is tested after shading.
    #[inline(always)]
    fn is_late(&self, looks: Styles) -> bool {
        (looks.contains(Styles::CUTOUT) && self.cutout)
            || (looks.contains(Styles::TRANSLUCENT) && self.opacity.is_some())
    }
}

pub(crate) fn draw<P: Precision, S: Stages>(
    patch: &Patch<'_, P>,
    corners: &mut Corners<P>,
    faces: &[Face],
    target: &mut Target<'_, P>,
) {
    let (paint, material) = (patch.paint, patch.paint.material);
    let texture = sample::Source::of(paint, S::LOOKS);
    let job = Job {
        paint,
        area: target.area,
        width: target.width as u32,
        deep: target.deep,
        second: if paint.per_pixel { paint.lighting.needs_position } else { texture.is_some() },
        colored: paint.per_pixel && paint.mesh.has_colors(),
        cutout: material.cutout && texture.is_some(),
        opacity: material.is_translucent().then(|| (material.opacity.to_bits().max(0) as u32 + 128) >> 8),
        haze: target.haze.copied(),
        texture,
    };
    let (mut batch, least_area) = (Batch::EMPTY, stepped::least_area(&job));
    let steps = Cell::new(false);
    let mut color_runs = core::convert::identity(
        #[inline(always)]
        |gradients: &Gradients<'_, P>, runs: &mut Runs<'_>, canvas: &mut Canvas<'_, P>| {
            if const { S::STANDARD && !P::FINE } && steps.get() {
                // Pixels that wait in the batch would cover this triangle's.
                if DESKTOP && batch.len > 0 {
                    finish::<P, S>(&job, &mut batch, canvas);
                }
                stepped::draw::<P, S>(&job, patch, gradients, runs, canvas);
            } else {
                gather::<P, S>(&job, patch, gradients, (runs.list, runs.first_row), &mut batch, canvas);
            }
        },
    );
    for &face in faces {
        keep_rolled();
        patch.light_face(face, corners);
        let triangle = Triangle::new(corners, face);
        if const { S::STANDARD && !P::FINE } {
            steps.set((triangle.area() as i32).unsigned_abs() >= least_area);
        }
        if job.is_late(S::LOOKS) {
            late::covered_runs(&triangle, target, &mut color_runs);
        } else {
            visible_runs(&triangle, target, &mut |gradients, runs, color| {
                let canvas = &mut Canvas { color, depth: &mut [] };
                color_runs(gradients, runs, canvas);
            });
        }
    }
    if DESKTOP && batch.len > 0 {
        finish::<P, S>(&job, &mut batch, &mut Canvas { color: target.color, depth: target.depth });
    }
}

vectorized! {
/// Adds one triangle's runs to the batch, and shades the batch whenever it is full.
fn gather<P: Precision, S: Stages>(
    job: &Job<'_>,
    patch: &Patch<'_, P>,
    gradients: &Gradients<'_, P>,
    runs: (&[Run], i32),
    batch: &mut Batch,
    canvas: &mut Canvas<'_, P>,
) {
    let mut slopes = Slopes::empty();
    slopes.fit::<S>(job, patch, gradients);
    // Or a chip keeps a second copy of it on the stack.
    let (slopes, (runs, first_row)) = (if DESKTOP { &slopes } else { opaque_ref(&slopes) }, runs);
    let depth = job.is_late(S::LOOKS).then(|| gradients.depth());
    // A batch of one carries nothing over, and a local one can stay in registers.
    let mut single = Batch::EMPTY;
    let batch = if DESKTOP { batch } else { &mut single };
    let mut pending = batch.len;
    for run in runs {
        let (row, mut column, end) = (first_row + i32::from(run.row), i32::from(run.start), i32::from(run.end));
        while column < end {
            keep_rolled();
            let (at, start) = (batch.len % BATCH, column);
            let count = ((end - start) as usize).clamp(1, GROUP).min(BATCH - at);
            column += count as i32;
            if let Some(depth) = &depth {
                let (level, offset) = (depth.at(start, row), (row * job.width as i32 + start) as usize);
                for i in 0..GROUP {
                    batch.depths[at + i] = P::from_level(P::advance(level, depth.dx, i as i32));
                }
                if !(0..count).any(|i| canvas.shows(offset + i, batch.depths[at + i])) {
                    continue;
                }
            }
            for i in 0..GROUP {
                batch.places[at + i] = ((row << 16) + start + i as i32) as u32;
            }
            each!(|k| {
                let level = slopes.weights[k].at(start, row);
                for i in 0..GROUP {
                    batch.weights[k][at + i] = P::from_level(P::advance(level, slopes.weights[k].dx, i as i32));
                }
            });
            batch.len = at + count;
            if batch.len == BATCH {
                slopes.interpolate::<S>(job, batch, pending);
                if DESKTOP { finish::<P, S>(job, batch, canvas) } else { shade::<P, S>(job, batch, canvas) }
                pending = 0;
            }
        }
    }
    if DESKTOP {
        slopes.interpolate::<S>(job, batch, pending);
    }
}
}

vectorized! {
fn finish<P: Precision, S: Stages>(job: &Job<'_>, batch: &mut Batch, canvas: &mut Canvas<'_, P>) {
    shade::<P, S>(job, batch, canvas);
}
}

/// Shades and stores the batch, and empties it.
#[inline(always)]
fn shade<P: Precision, S: Stages>(job: &Job<'_>, batch: &mut Batch, canvas: &mut Canvas<'_, P>) {
    let (light, cover) = S::light::<P>(job, batch);
    canvas.store(S::LOOKS, job, batch, &light, &cover);
    batch.len = 0;
}

#[inline(always)]
fn standard_light<P: Precision>(
    looks: Styles,
    job: &Job<'_>,
    batch: &Batch,
) -> (Vectors<BATCH>, [u32; BATCH]) {
    let (mut albedo, mut cover) = ([[0; BATCH]; 4], [u32::MAX; BATCH]);
    if let Some(texture) = &job.texture {
        let uv = [batch.lane(lane::UV), batch.lane(lane::UV + 1)];
        albedo = texture.read::<P, BATCH>(looks, uv, batch.lane(lane::LEVEL));
        if looks.contains(Styles::CUTOUT) && job.cutout {
            cover = albedo[3];
            if !DESKTOP && cover[0] < sample::LEAST_COVER {
                return ([[0; BATCH]; 3], cover);
            }
        }
    }
    let mut sums = if job.paint.per_pixel {
        let (lighting, normals, positions) =
            (&job.paint.lighting, batch.normals::<P>(), batch.vectors(lane::SECOND));
        if DESKTOP {
            lighting.at::<P, BATCH, 3, true>(&normals, &positions)
        } else {
            let Sums { diffuse, added } =
                lighting.at_point::<P>(&pick(&normals, 0), &pick(&positions, 0), None);
            Sums { diffuse: each!(|c| [diffuse[c][0]; BATCH]), added: each!(|c| [added[c][0]; BATCH]) }
        }
    } else {
        // Without a texture, the second lanes stay zero.
        Sums { diffuse: batch.vectors(lane::FIRST), added: batch.vectors(lane::SECOND) }
    };
    if job.colored {
        keep_branch();
        each!(|c| for i in 0..BATCH {
            sums.diffuse[c][i] = tinted(sums.diffuse[c][i], batch.vertex_color(c, i));
        });
    }
    if job.texture.is_some() {
        each!(|c| for i in 0..BATCH {
            sums.diffuse[c][i] = tinted(sums.diffuse[c][i], albedo[c][i]);
        });
    }
    each!(|c| for i in 0..BATCH {
        sums.diffuse[c][i] = sums.diffuse[c][i].wrapping_add(sums.added[c][i]);
    });
    (sums.diffuse, cover)
}
