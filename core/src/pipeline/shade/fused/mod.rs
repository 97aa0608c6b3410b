//! Kernels for the common styles in [`Fast`](crate::Fast) precision and RGB565.
//!
//! A kernel colours one pixel from 16-bit lanes that are stepped two to a word. A triangle that is
//! small, and that perspective bends little, goes through `small`, which tests depth and shades
//! in one loop. Any other goes through `large`, which divides once per segment of a span.

pub(crate) mod kernels;
pub(crate) mod large;
pub(crate) mod lit;
pub(crate) mod samplers;
pub(crate) mod small;

use super::vertices::Patch;
use super::{DrawFaces, Paint};
use crate::Precision;
use crate::asset::Face;
use crate::math::compact::COMPACT;
use crate::math::hint::{opaque, parked};
use crate::math::{Ints, each};
use crate::pipeline::Rect;
use crate::pipeline::geometry::Corners;
use crate::pipeline::raster::Triangle;
use crate::pipeline::target::Target;
use crate::pixel::dither;

/// Colours a pixel.
pub(crate) trait Kernel<'a>: Copy {
    /// Whether it reads texture coordinates.
    const TEXTURED: bool;
    /// How many lanes it reads: 0, 1, 3 or 6.
    const COLORS: usize;
    /// Whether it reads the dither's threshold.
    const DITHERS: bool;
    /// Whether 13 bits do for its last lane, so that it can share a word with depth.
    const SHARES_DEPTH: bool = false;
    /// Whether its lanes have 10 bits or more below what shows, so that their steps need no rounding.
    const ROOMY_LANES: bool = false;
    /// Whether it is common and quick enough to be worth the flash of an unrolled loop.
    const QUICK: bool = false;
    /// Whether a pixel takes so many registers that a loop should keep its own values in memory.
    const CROWDED: bool = Self::TEXTURED;
    /// Whether a triangle has one colour all over.
    const PLAIN: bool = !Self::TEXTURED && Self::COLORS == 0;
    /// What stands in for it on a large triangle whose corners are lit alike.
    type Even: Kernel<'a>;

    fn new(paint: &'a Paint<'a>) -> Option<Self>;

    /// What draws its large triangles, if linear steps along their segments would show.
    #[inline(always)]
    fn general<P: Precision>(&self) -> Option<DrawFaces<P>> {
        None
    }

    /// Takes what is constant across a meshlet.
    #[inline(always)]
    fn place<P: Precision>(&mut self, _patch: &Patch<'_, P>) {}

    /// Takes what is constant across a triangle from the first three lanes of one of its corners.
    #[inline(always)]
    fn start(&mut self, _light: Ints) {}

    /// `light` is the first lane of each corner.
    #[inline(always)]
    fn even(&self, _light: Ints) -> Option<Self::Even> {
        None
    }

    /// Hints that a loop over pixels is about to take another turn.
    #[inline(always)]
    fn turn(&mut self) {}

    /// Two pixels in one word, the first in the low half, if that is quicker than one by one.
    #[inline(always)]
    fn two_pixels(&self, _next_uv: impl FnMut() -> u32) -> Option<u32> {
        None
    }

    /// `uv` has v in its high half and u in its low, and `threshold` is in 0..256.
    fn pixel(&self, uv: u32, colors: [u32; 6], threshold: u32) -> u16;

    /// The same, in a loop that has no registers to keep the kernel in.
    #[inline(always)]
    fn lone_pixel(&self, uv: u32, colors: [u32; 6], threshold: u32) -> u16 {
        self.pixel(uv, colors, threshold)
    }
}

/// Draws faces with the kernel `K`.
#[inline(always)]
pub(crate) fn draw<'a, P: Precision, K: Kernel<'a>>(
    patch: &Patch<'a, P>,
    corners: &mut Corners<P>,
    faces: &[Face],
    target: &mut Target<'_, P>,
) {
    let mut faces = faces;
    while let [face, rest @ ..] = small::draw::<P, K>(patch, corners, faces, target) {
        draw_large::<P, K>(patch, corners, *face, target);
        faces = rest;
    }
}

#[inline(never)]
fn draw_large<'a, P: Precision, K: Kernel<'a>>(
    patch: &Patch<'a, P>,
    corners: &mut Corners<P>,
    face: Face,
    target: &mut Target<'_, P>,
) {
    let Some(mut kernel) = K::new(patch.paint) else { return };
    kernel.place(patch);
    if let Some(general) = kernel.general::<P>() {
        return general(patch, corners, &[face], target);
    }
    let triangle = Triangle::<P>::new(corners, face);
    kernel.start(triangle.corners[0].vectors()[0]);
    let even = kernel.even(each!(|i| triangle.corners[i].lanes[0].into()));
    match &even {
        Some(even) if !COMPACT => large::draw(even, patch.paint, &triangle, false, target),
        _ => large::draw(&kernel, patch.paint, &triangle, even.is_some(), target),
    }
}

/// A pixel's interpolated values, or their steps. Values that share a word disturb each other by
/// at most their lowest bit.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Words {
    uv: u32,
    colors: [u32; 3],
}

/// Two 16-bit values in one word. A negative `low` borrows from `high`, and adding gives it back.
#[inline(always)]
fn pair(low: i32, high: i32) -> u32 {
    (high << 16).wrapping_add(low) as u32
}

impl Words {
    /// After `count` steps. `TEXTURED` and `lanes` say which words are in use.
    #[inline(always)]
    fn advanced(mut self, step: &Self, count: i32, textured: bool, lanes: usize) -> Self {
        if textured {
            self.uv = opaque(self.uv.wrapping_add(step.uv.wrapping_mul(count as u32)));
        }
        each!(|i| if 2 * i < lanes {
            self.colors[i] = opaque(self.colors[i].wrapping_add(step.colors[i].wrapping_mul(count as u32)));
        });
        self
    }

    /// The words that are in use, loaded here.
    #[inline(always)]
    fn parked(&self, textured: bool, lanes: usize) -> Self {
        Self {
            uv: if textured { parked(&self.uv) } else { 0 },
            colors: each!(|i| if 2 * i < lanes { parked(&self.colors[i]) } else { 0 }),
        }
    }

    #[inline(always)]
    fn lanes(&self) -> [u32; 6] {
        each!(|i in 0, 1, 2, 3, 4, 5| self.colors[i / 2] >> (i % 2 * 16) & 0xFFFF)
    }
}

/// No more than the least change of a lane that shows.
#[inline(always)]
fn light_step(paint: &Paint<'_>) -> u32 {
    paint.lighting.scale.gain[0] as u32 / 32
}

/// The dither thresholds from a pixel of the target on, as `dither::thresholds` gives them.
#[inline(always)]
fn thresholds<'a, K: Kernel<'a>>(paint: &Paint<'_>, area: &Rect, x: i32, y: i32) -> u32 {
    match K::DITHERS && paint.dither {
        true => dither::thresholds(x + i32::from(area.left), y + i32::from(area.top)),
        false => dither::ROUND * 0x0101_0101,
    }
}
