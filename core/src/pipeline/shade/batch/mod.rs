//! The shader for whatever has no kernel: RGB888, [`Fine`](crate::Fine), users' shaders and a few rare looks.
//!
//! Visible pixels gather in a batch, across triangles. Each stage is then one plain loop over the batch: interpolate,
//! sample, light, tone map, store. A desktop compiler vectorises those loops, and on a chip the batch is one pixel.
//! Every helper and closure must be inlined, or it is compiled for the narrowest vectors.

#![allow(clippy::modulo_one, reason = "on a microcontroller a batch is one pixel")]

pub(crate) mod custom;
mod interpolate;
mod knots;
mod mip_level;
mod sample;
mod store;

use interpolate::{Interpolator, SHORT_BITS};
use knots::RowLight;
use sample::Sampler;

use super::filter::ONE;
use super::lighting::{LightSums, Vectors, pick, tinted, units};
use super::{DrawState, MeshletContext};
use crate::asset::Face;
use crate::math::simd::vectorized;
use crate::math::{DESKTOP, each};
use crate::pipeline::Rect;
use crate::pipeline::geometry::Vertices;
use crate::pipeline::raster::span::{Runs, visible_runs};
use crate::pipeline::raster::{Rasterizer, Triangle};
use crate::pipeline::target::Target;
use crate::precision::Unit;
use crate::styles::set_of;
use crate::{Precision, Styles};

/// The styles that take code of their own in this shader.
pub(crate) const EXTRAS: Styles = set_of!(CUTOUT | TRANSLUCENT | SOFT_ALPHA | MIPMAPS);

/// Pixels that are shaded together.
const BATCH: usize = if DESKTOP { 64 } else { 1 };
/// Pixels of one triangle that are interpolated together. A last, short group writes past the batch's end.
const GROUP: usize = if DESKTOP { 16 } else { 1 };
const CAPACITY: usize = if DESKTOP { BATCH + GROUP } else { 1 };

/// Where each interpolated value starts among a batch's attributes.
mod attribute {
    pub const UV: usize = 0;
    /// Diffuse light, or the normal.
    pub const FIRST: usize = 2;
    /// Added light, or the position.
    pub const SECOND: usize = 5;
    /// Red, green, blue and alpha.
    pub const COLOR: usize = 8;
    pub const ALPHA: usize = 11;
    pub const MIP_LEVEL: usize = 12;
    pub const COUNT: usize = 13;
}

/// Pixels that wait to be shaded.
#[cfg_attr(target_pointer_width = "64", repr(C, align(64)))]
pub(crate) struct Batch {
    /// The row in the high half and the column in the low.
    pixels: [u32; CAPACITY],
    /// The barycentric weights over w of two vertices, and 1 / w.
    weights: [[i32; CAPACITY]; 3],
    attributes: [[i32; CAPACITY]; attribute::COUNT],
    /// The whole part of the interpolated depth, for a material that has alpha.
    depths: [i32; CAPACITY],
    len: usize,
}

impl Batch {
    const EMPTY: Self = Self {
        pixels: [0; CAPACITY],
        weights: [[0; CAPACITY]; 3],
        attributes: [[0; CAPACITY]; attribute::COUNT],
        depths: [0; CAPACITY],
        len: 0,
    };

    #[inline(always)]
    fn attribute(&self, number: usize) -> &[i32; BATCH] {
        self.attributes[number].first_chunk().unwrap_or(&[0; BATCH])
    }

    #[inline(always)]
    fn vectors(&self, first: usize) -> Vectors<BATCH> {
        each!(|axis| *self.attribute(first + axis))
    }

    #[inline(always)]
    fn normals<P: Precision>(&self) -> Vectors<BATCH> {
        // Across a floor or a wall they are all the same.
        let (first, mut differences) = (each!(|axis| self.attributes[attribute::FIRST + axis][0]), 0);
        for i in 0..BATCH {
            each!(|axis| differences |= self.attributes[attribute::FIRST + axis][i] ^ first[axis]);
        }
        if DESKTOP && differences == 0 {
            let normal = Unit::of::<P>(first).direction;
            return each!(|axis| [normal[axis]; BATCH]);
        }
        units::<P, BATCH>(
            #[inline(always)]
            |i| each!(|axis| self.attributes[attribute::FIRST + axis][i]),
        )
    }

    /// With 12 fraction bits. Channel 3 is alpha.
    #[inline(always)]
    fn vertex_color(&self, channel: usize, i: usize) -> u32 {
        (self.attributes[attribute::COLOR + channel][i] >> SHORT_BITS).clamp(0, 0xFFF) as u32 + 1
    }
}

/// The light that leaves each pixel of a batch, and its alpha. Both have 12 fraction bits.
type Shaded = (Vectors<BATCH>, [u32; BATCH]);

/// What a copy of this shader is compiled for.
pub(crate) trait Stages {
    /// Those of [`EXTRAS`], and fog, that it can draw.
    const STYLES: Styles;
    /// Whether it reads texture coordinates even without a texture.
    const ALWAYS_UV: bool = false;
    /// Whether light per pixel may be worked out at [`knots`] alone.
    const KNOTS: bool = false;

    #[inline(always)]
    fn light<P: Precision>(setup: &Setup<'_>, batch: &Batch) -> Shaded {
        material_light::<P>(Self::STYLES, setup, batch)
    }
}

/// A material's own shading.
pub(crate) struct Standard<const STYLES: u64>;

impl<const STYLES: u64> Stages for Standard<STYLES> {
    const STYLES: Styles = Styles::from_bits(STYLES);
    const KNOTS: bool = Self::STYLES.contains(Styles::PER_PIXEL);
}

/// What stays the same for a list of faces.
pub(crate) struct Setup<'a> {
    state: &'a DrawState<'a>,
    area: Rect,
    sampler: Option<Sampler<'a>>,
    /// Whether light per pixel comes from [`knots`], in place of a normal and a position.
    has_knots: bool,
    /// Whether these attributes are in use.
    second: bool,
    colors: bool,
    alphas: bool,
    /// Whether pixels may be discarded or blended, so that depth is written after shading if at all.
    late_depth: bool,
}

impl Setup<'_> {
    #[inline(always)]
    fn has_late_depth(&self, styles: Styles) -> bool {
        styles.intersects(set_of!(CUTOUT | TRANSLUCENT | SOFT_ALPHA)) && self.late_depth
    }
}

pub(crate) fn draw<P: Precision, S: Stages>(
    context: &MeshletContext<'_, P>,
    vertices: &mut Vertices<P>,
    faces: &[Face],
    rasterizer: &mut Rasterizer<'_, P>,
) {
    let (state, material) = (context.state, context.state.material);
    let setup = Setup {
        state,
        area: rasterizer.target.area,
        sampler: Sampler::of(material, state.mesh, S::STYLES),
        // A toon's steps could lie between two knots.
        has_knots: S::KNOTS
            && !P::FINE
            && !rasterizer.target.rgb888
            && state.per_pixel
            && state.lighting.toon.is_none(),
        second: if state.per_pixel { state.lighting.transform.is_some() } else { material.texture.is_some() },
        colors: state.per_pixel && state.mesh.has_colors(),
        alphas: material.soft_alpha && state.mesh.has_alphas(),
        late_depth: state.blends || material.soft_alpha || material.has_holes(),
    };
    let mut batch = Batch::EMPTY;
    for &face in faces {
        context.shade_face(face, vertices);
        let writes_depth = !setup.has_late_depth(S::STYLES);
        visible_runs(&Triangle::new(vertices, face), writes_depth, rasterizer, &mut |runs, target| {
            gather::<P, S>(&setup, context, runs, &mut batch, target);
        });
    }
    if DESKTOP && batch.len > 0 {
        flush::<P, S>(&setup, &mut batch, &mut rasterizer.target);
    }
}

vectorized! {
/// Adds one triangle's runs to the batch, and shades the batch whenever it is full.
fn gather<P: Precision, S: Stages>(
    setup: &Setup<'_>,
    context: &MeshletContext<'_, P>,
    runs: &Runs<'_, P>,
    batch: &mut Batch,
    target: &mut Target<'_, P>,
) {
    let triangle = Interpolator::new::<S>(setup, context, runs.gradients);
    let depth = setup.has_late_depth(S::STYLES).then_some(runs.depth);
    // A batch of one carries nothing over, and a local one can stay in registers.
    let mut single = Batch::EMPTY;
    let batch = if DESKTOP { batch } else { &mut single };
    let mut pending = batch.len;
    let mut knots = (S::KNOTS && !P::FINE && setup.has_knots).then(|| RowLight::new(setup, &triangle));
    for run in runs.list {
        let (row, mut column, end) = (runs.first_row + i32::from(run.row), i32::from(run.start), i32::from(run.end));
        if let Some(knots) = &mut knots {
            knots.begin_run(row, runs.span(run));
            if setup.state.material.texture.is_none() && !setup.colors && !setup.late_depth {
                knots.draw_plain(column..end, target);
                continue;
            }
        }
        while column < end {
            let (at, start) = (batch.len % BATCH, column);
            let count = ((end - start) as usize).clamp(1, GROUP).min(BATCH - at);
            column += count as i32;
            for i in 0..GROUP {
                batch.pixels[at + i] = ((row << 16) + start + i as i32) as u32;
            }
            each!(|k| triangle.weights[k].fill_row(start, row, &mut batch.weights[k][at..at + GROUP]));
            if let Some(knots) = &mut knots {
                for i in 0..count {
                    let light = knots.next(start + i as i32);
                    each!(|c in 0, 1, 2, 3, 4, 5| batch.attributes[attribute::FIRST + c][at + i] = light[c]);
                }
            }
            if let Some(depth) = depth {
                depth.fill_row(start, row, &mut batch.depths[at..at + GROUP]);
            }
            batch.len = at + count;
            if batch.len == BATCH {
                triangle.interpolate::<S>(setup, batch, pending);
                if DESKTOP { flush::<P, S>(setup, batch, target) } else { shade::<P, S>(setup, batch, target) }
                pending = 0;
            }
        }
    }
    if DESKTOP {
        triangle.interpolate::<S>(setup, batch, pending);
    }
}
}

vectorized! {
fn flush<P: Precision, S: Stages>(setup: &Setup<'_>, batch: &mut Batch, target: &mut Target<'_, P>) {
    shade::<P, S>(setup, batch, target);
}
}

/// Shades and stores the batch, and empties it.
#[inline(always)]
fn shade<P: Precision, S: Stages>(setup: &Setup<'_>, batch: &mut Batch, target: &mut Target<'_, P>) {
    let (light, mut alpha) = S::light::<P>(setup, batch);
    if S::STYLES.contains(Styles::SOFT_ALPHA) && setup.alphas {
        for i in 0..BATCH {
            alpha[i] = (alpha[i] * batch.vertex_color(3, i)) >> 12;
        }
    }
    store::store(S::STYLES, setup, batch, (&light, &alpha), target);
    batch.len = 0;
}

/// The texture's red, green, blue and alpha at each pixel. `None` without a texture.
#[inline(always)]
fn texels<P: Precision>(styles: Styles, setup: &Setup<'_>, batch: &Batch) -> Option<[[u32; BATCH]; 4]> {
    let uv = [batch.attribute(attribute::UV), batch.attribute(attribute::UV + 1)];
    Some(setup.sampler.as_ref()?.read::<P, BATCH>(styles, uv, batch.attribute(attribute::MIP_LEVEL)))
}

#[inline(always)]
fn material_light<P: Precision>(styles: Styles, setup: &Setup<'_>, batch: &Batch) -> Shaded {
    let texels = texels::<P>(styles, setup, batch);
    let alpha =
        texels.as_ref().filter(|_| setup.has_late_depth(styles)).map_or([ONE; BATCH], |texels| texels[3]);
    if !DESKTOP && alpha[0] == 0 {
        return ([[0; BATCH]; 3], alpha);
    }
    let mut sums = if setup.state.per_pixel && !setup.has_knots {
        let (lighting, normals, positions) =
            (&setup.state.lighting, batch.normals::<P>(), batch.vectors(attribute::SECOND));
        if DESKTOP {
            lighting.at::<P, BATCH, 3, true>(&normals, &positions, true)
        } else {
            let LightSums { diffuse, added } =
                lighting.at_point::<P>(&pick(&normals, 0), &pick(&positions, 0), true);
            LightSums { diffuse: each!(|c| [diffuse[c][0]; BATCH]), added: each!(|c| [added[c][0]; BATCH]) }
        }
    } else {
        // Without a texture, the second vector stays zero.
        LightSums { diffuse: batch.vectors(attribute::FIRST), added: batch.vectors(attribute::SECOND) }
    };
    if setup.colors {
        each!(|c| for i in 0..BATCH {
            sums.diffuse[c][i] = tinted(sums.diffuse[c][i], batch.vertex_color(c, i));
        });
    }
    if let Some(texels) = &texels {
        each!(|c| for i in 0..BATCH {
            sums.diffuse[c][i] = tinted(sums.diffuse[c][i], texels[c][i]);
        });
    }
    each!(|c| for i in 0..BATCH {
        sums.diffuse[c][i] = sums.diffuse[c][i].wrapping_add(sums.added[c][i]);
    });
    (sums.diffuse, alpha)
}
