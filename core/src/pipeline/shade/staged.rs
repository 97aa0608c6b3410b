//! The shader for every style: interpolate, sample, light, tone map, store.
//!
//! Visible pixels gather in a batch, across triangles, and each stage is one plain loop over it.
//! A desktop compiler vectorises those loops; on a microcontroller the batch is a single pixel.

use super::Paint;
use super::lighting::{Vectors, units};
use super::texels::{blend_deep, blend_spread, deep_channels, spread_channels};
use super::vertices::Patch;
use crate::Precision;
use crate::asset::{Face, TexelFormat, Texture};
use crate::math::each;
use crate::math::hint::keep_rolled;
use crate::pipeline::geometry::Corners;
use crate::pipeline::raster::{Gradients, Plane, Runs, Triangle, visible_runs};
use crate::pipeline::target::{Target, put};
use crate::pipeline::{Rect, shade::lighting::Sums};
use crate::pixel::tone::{self, LIGHT_BITS};
use crate::pixel::{dither, spread};
use crate::precision::Divisor;
use crate::scene::{Filter, Wrap};

const DESKTOP: bool = cfg!(target_pointer_width = "64");
/// Pixels that are shaded together.
const BATCH: usize = if DESKTOP { 64 } else { 1 };
/// Pixels of one triangle that are interpolated together. A last, short group spills over.
const GROUP: usize = if DESKTOP { 16 } else { 1 };
const ROOM: usize = BATCH + GROUP - 1;

/// A corner's eight lanes, then its colour.
const LANES: usize = 11;

struct Batch {
    len: usize,
    /// The row in the high half and the column in the low.
    places: [u32; ROOM],
    /// The perspective weights of two corners, and the sum of all three.
    weights: [[i32; ROOM]; 3],
    lanes: [[i32; ROOM]; LANES],
}

/// What stays the same for a list of faces.
struct Job<'a> {
    paint: &'a Paint<'a>,
    area: Rect,
    deep: bool,
    /// Whether the lanes for texture coordinates, for the second vector and for colour are in use.
    uses: [bool; 3],
}

/// One triangle, ready to interpolate.
struct Slopes<P: Precision> {
    weights: [Plane<P>; 3],
    least_weight: i32,
    /// Each lane at the nearest corner, and how much more it is at the other two.
    lanes: [[i32; 3]; LANES],
}

pub(crate) fn draw<P: Precision>(
    patch: &Patch<'_, P>,
    corners: &mut Corners<P>,
    faces: &[Face],
    target: &mut Target<'_, P>,
) {
    let paint = patch.paint;
    let textured = paint.material.texture.is_some();
    let second = if paint.per_pixel { paint.lighting.needs_position } else { textured };
    let uses = [textured, second, paint.per_pixel && paint.mesh.has_colors()];
    let job = Job { paint, area: target.area, deep: target.deep, uses };
    let mut batch = Batch { len: 0, places: [0; ROOM], weights: [[1; ROOM]; 3], lanes: [[0; ROOM]; LANES] };
    for &face in faces {
        patch.light_face(face, corners);
        visible_runs(&Triangle::new(corners, face), target, &mut |gradients, runs, color| {
            gather::<P>(&job, patch, gradients, runs, &mut batch, color);
        });
    }
    if batch.len > 0 {
        finish::<P>(&job, &mut batch, target.color);
    }
}

impl<P: Precision> Slopes<P> {
    #[inline(always)]
    fn new(job: &Job<'_>, patch: &Patch<'_, P>, gradients: &Gradients<'_, P>) -> Self {
        let nearness = gradients.perspective();
        let (nearest, other) = if gradients.nearest() == 1 { (1, 2) } else { (2, 1) };
        let order = [gradients.corners[nearest], gradients.corners[0], gradients.corners[other]];
        let mut lanes = [[0; 3]; LANES];
        for (i, corner) in order.iter().enumerate() {
            let [first, second] = if job.paint.per_pixel { patch.surface(corner) } else { corner.vectors() };
            each!(|axis in 0, 1| lanes[axis][i] = corner.uv[axis]);
            each!(|axis| (lanes[2 + axis][i], lanes[5 + axis][i]) = (first[axis], second[axis]));
            each!(|c| lanes[8 + c][i] = i32::from(corner.color[c]) * 257);
            keep_rolled();
        }
        for [a, b, c] in &mut lanes {
            (*b, *c) = (b.wrapping_sub(*a), c.wrapping_sub(*a));
            keep_rolled();
        }
        let weights = each!(|k| gradients.plane(each!(|i| if k == 2 || i == [0, other, 0][k] {
            nearness[i]
        } else {
            0
        })));
        Self { weights, least_weight: nearness[0], lanes }
    }
}

/// Compiles a function for each vector width, and picks the CPU's best at run time.
macro_rules! vectorized {
    ($function:item) => {
        #[cfg_attr(
            feature = "simd",
            multiversion::multiversion(targets(
                "x86_64+avx512f+avx512bw+avx512cd+avx512dq+avx512vl+bmi1+bmi2+lzcnt",
                "x86_64+avx2+bmi1+bmi2+lzcnt",
                "x86_64+sse4.2",
            ))
        )]
        $function
    };
}

vectorized! {
/// Adds one triangle's runs to the batch, and shades the batch whenever it is full.
fn gather<P: Precision>(
    job: &Job<'_>,
    patch: &Patch<'_, P>,
    gradients: &Gradients<'_, P>,
    runs: &Runs<'_>,
    batch: &mut Batch,
    color: &mut [u16],
) {
    let slopes = Slopes::new(job, patch, gradients);
    let mut pending = batch.len;
    for run in runs.list {
        let (row, mut column, end) = (runs.first_row + i32::from(run.row), i32::from(run.start), i32::from(run.end));
        let mut levels = each!(|k| slopes.weights[k].at(column, row));
        while column < end {
            let at = batch.len % BATCH;
            for i in 0..GROUP {
                batch.places[at + i] = ((row << 16) + column + i as i32) as u32;
                each!(|k| batch.weights[k][at + i] = P::from_level(P::advance(levels[k], slopes.weights[k].dx, i as i32)));
            }
            let count = ((end - column) as usize).clamp(1, GROUP).min(BATCH - at);
            levels = each!(|k| P::advance(levels[k], slopes.weights[k].dx, count as i32));
            (column, batch.len) = (column + count as i32, at + count);
            if batch.len == BATCH {
                interpolate(job, &slopes, batch, pending);
                if DESKTOP { finish::<P>(job, batch, color) } else { shade::<P>(job, batch, color) }
                pending = 0;
            }
        }
    }
    if DESKTOP {
        interpolate(job, &slopes, batch, pending);
    }
}
}

vectorized! {
fn finish<P: Precision>(job: &Job<'_>, batch: &mut Batch, color: &mut [u16]) {
    shade::<P>(job, batch, color);
}
}

/// Works out the lanes of the batch's pixels from `first` on, which belong to one triangle.
#[inline(always)]
fn interpolate<P: Precision>(job: &Job<'_>, slopes: &Slopes<P>, batch: &mut Batch, first: usize) {
    let mut at = first % BATCH;
    while at < batch.len.min(BATCH) {
        let mut shares = [[0; GROUP]; 2];
        for i in 0..GROUP {
            let divisor = Divisor::<P>::new(batch.weights[2][at + i].max(slopes.least_weight));
            let share = |k: usize| divisor.ratio(batch.weights[k][at + i]).clamp(0, (1 << 28) - 1) as u32;
            (shares[0][i], shares[1][i]) =
                (share(0) << 3 >> (31 - P::FRACTION_BITS), share(1) << 3 >> (31 - P::FRACTION_BITS));
        }
        let mut fill = |lane: usize| {
            let [base, first, second] = slopes.lanes[lane];
            for i in 0..GROUP {
                batch.lanes[lane][at + i] =
                    base.wrapping_add(P::blend(first, shares[0][i], second, shares[1][i]));
            }
        };
        if job.uses[0] {
            fill(0);
            fill(1);
        }
        each!(|i| fill(2 + i));
        if job.uses[1] {
            each!(|i| fill(5 + i));
        }
        if job.uses[2] {
            each!(|i| fill(8 + i));
        }
        at += GROUP;
    }
}

/// Shades and stores the batch, and empties it.
#[inline(always)]
fn shade<P: Precision>(job: &Job<'_>, batch: &mut Batch, color: &mut [u16]) {
    let (paint, lanes) = (job.paint, &batch.lanes);
    let vectors = |first: usize| -> Vectors<BATCH> {
        each!(|axis| *lanes[first + axis].first_chunk().unwrap_or(&[0; BATCH]))
    };
    let mut sums = if paint.per_pixel {
        let normals = units::<P, BATCH>(|i| each!(|axis| lanes[2 + axis][i]));
        paint.lighting.at::<P, BATCH, 3, true>(&normals, &vectors(5))
    } else {
        Sums { diffuse: vectors(2), added: if job.uses[1] { vectors(5) } else { [[0; BATCH]; 3] } }
    };
    // Light is held to 256, so that a product with a 12-bit fraction fits.
    let mut tint = |fraction: [[u32; BATCH]; 3]| {
        for c in 0..3 {
            for i in 0..BATCH {
                let light = sums.diffuse[c][i].clamp(0, (1 << 20) - 1) as u32;
                sums.diffuse[c][i] = (light.wrapping_mul(fraction[c][i]) >> LIGHT_BITS) as i32;
            }
        }
    };
    if job.uses[2] {
        tint(each!(|c| core::array::from_fn(|i| (lanes[8 + c][i].clamp(0, 0xFFFF) as u32 + 8) >> 4)));
    }
    if let Some(texture) = &paint.material.texture {
        tint(sample::<P>(paint, texture, [&lanes[0], &lanes[1]]));
    }
    let mut levels = [[0; BATCH]; 3];
    for c in 0..3 {
        for i in 0..BATCH {
            let light = sums.diffuse[c][i].wrapping_add(sums.added[c][i]).max(0) as u32;
            levels[c][i] = if paint.aces { tone::aces_step(light) } else { tone::clamped(light) };
        }
    }
    let width = u32::from(job.area.width());
    for i in 0..core::mem::take(&mut batch.len).min(BATCH) {
        let (x, y) = (batch.places[i] & 0xFFFF, batch.places[i] >> 16);
        let level = each!(|c| if paint.aces { tone::aces(levels[c][i]) } else { levels[c][i] });
        let thresholds =
            || dither::thresholds(x as i32 + i32::from(job.area.left), y as i32 + i32::from(job.area.top));
        let threshold = if paint.dither && !job.deep { thresholds() & 255 } else { dither::ROUND };
        put(color, job.deep, (y * width + x) as usize, level, threshold);
    }
}

/// The texture's colour at each pixel of the batch, as fractions with 12 bits.
#[inline(always)]
fn sample<P: Precision>(
    paint: &Paint<'_>,
    texture: &Texture<'_>,
    uv: [&[i32; ROOM]; 2],
) -> [[u32; BATCH]; 3] {
    let (bilinear, clamps) = (paint.material.filter == Filter::Bilinear, paint.material.wrap == Wrap::Clamp);
    let (uv_bits, stride) = (paint.mesh.uv_bits(), texture.stride());
    // In texels, with 16 fraction bits.
    let mut places = [[0; BATCH]; 2];
    for axis in 0..2 {
        let (side, half) = (i32::from(texture.size()[axis]) << 16, i32::from(bilinear) << 15);
        let (least, most) = if clamps { (0, (1 << uv_bits) - 1) } else { (i32::MIN, i32::MAX) };
        for i in 0..BATCH {
            let fraction = (uv[axis][i].max(least).min(most) as u32).wrapping_shl(32 - uv_bits)
                >> (32 - P::FRACTION_BITS);
            let place = P::times(side, fraction) - half;
            let (clamped, repeated) = (place.min(side - (1 << 16)).max(0), place + (side & (place >> 31)));
            places[axis][i] = if clamps { clamped } else { repeated } as u32;
        }
    }
    let index = |i: usize| (places[1][i] >> 16) as usize * stride + (places[0][i] >> 16) as usize;
    let (palette, texels) = texture.contents();
    let mut albedo = [[0; BATCH]; 3];
    let mut set = |i: usize, channels: [u32; 3]| each!(|c| albedo[c][i] = channels[c]);
    match (texture.format(), bilinear) {
        (TexelFormat::Rgba8888, true) => {
            let mut quads = [[0; BATCH]; 4];
            for i in 0..BATCH {
                let at = index(i);
                if let Some([lower_left, lower_right, .., upper_left, upper_right]) =
                    texels.get(at..at + stride + 2)
                {
                    [quads[0][i], quads[1][i], quads[2][i], quads[3][i]] =
                        [*lower_left, *lower_right, *upper_left, *upper_right];
                }
            }
            for i in 0..BATCH {
                let quad = [quads[0][i], quads[1][i], quads[2][i], quads[3][i]];
                set(i, blend_deep(quad, places[0][i] & 0xFFFF, places[1][i] & 0xFFFF));
            }
        }
        (TexelFormat::Rgba8888, false) => {
            let found: [u32; BATCH] = core::array::from_fn(|i| texels.get(index(i)).copied().unwrap_or(0));
            (0..BATCH).for_each(|i| _ = set(i, deep_channels(found[i])));
        }
        (format, _) => {
            let halves: &[u16] = bytemuck::must_cast_slice(texels);
            let texel = |at: usize| match format {
                TexelFormat::Rgb565 => spread(halves.get(at).copied().unwrap_or(0)),
                _ => palette.get(Texture::raw(texels, at, format) as usize).copied().unwrap_or(0),
            };
            for i in 0..BATCH {
                let at = index(i);
                let product = if bilinear {
                    let quad = [texel(at), texel(at + 1), texel(at + stride), texel(at + stride + 1)];
                    blend_spread(quad, places[0][i] & 0xFFFF, places[1][i] & 0xFFFF, 32)
                } else {
                    texel(at) << 5
                };
                set(i, spread_channels(product));
            }
        }
    }
    albedo
}
