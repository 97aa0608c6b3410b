//! Kernels for the common styles in [`Fast`](crate::Fast) precision and RGB565.
//!
//! A kernel colours one pixel from 16-bit lanes that are stepped two to a word. A triangle that is
//! small, and flat enough to ignore perspective, goes through `small`, which tests depth and shades
//! in one loop. Any other goes through `large`, which divides once per segment of a span.

pub(crate) mod kernels;
mod large;
pub(crate) mod samplers;
mod small;

use super::Paint;
use crate::Precision;
use crate::pipeline::geometry::{Corner, Corners, Face, Lanes};
use crate::pipeline::raster::{Triangle, keep_rolled};
use crate::pipeline::target::Target;

/// Colours a pixel.
pub(crate) trait Kernel<'a>: Copy {
    /// Whether it reads the texture coordinates in lanes 0 and 1.
    const TEXTURED: bool;
    /// How many of the lanes from 2 on it reads.
    const COLORS: usize;
    /// Whether it reads the dither's threshold.
    const DITHERS: bool;
    /// Whether 13 bits do for its last colour lane, so that it can share a word with depth.
    const SHARES_DEPTH: bool = false;
    /// What stands in for it on a large triangle whose corners are lit alike.
    type Even: Kernel<'a>;

    fn new(paint: &Paint<'a>) -> Option<Self>;

    /// Takes what is constant across a triangle from one of its corners.
    #[inline(always)]
    fn start(&mut self, _lanes: &Lanes) {}

    #[inline(always)]
    fn even(&self, _corners: [&Corner; 3]) -> Option<Self::Even> {
        None
    }

    /// `uv` has v in its high half and u in its low, and `threshold` is in 0..256.
    fn pixel(&self, uv: u32, colors: [u32; 6], threshold: u32) -> u16;
}

/// Draws faces with the kernel `K`.
pub(crate) fn draw<'a, P: Precision, K: Kernel<'a>>(
    paint: &Paint<'a>,
    corners: &Corners,
    faces: &[Face],
    target: &mut Target<'_, P>,
) {
    let Some(mut kernel) = K::new(paint) else { return };
    let texels = paint.material.texture.map_or(0, |texture| texture.size()[0].max(texture.size()[1]).into());
    for &face in faces {
        keep_rolled();
        let triangle = Triangle::<P>::new(corners, face);
        let rows = triangle.rows(target.height);
        if rows.is_empty() {
            continue;
        }
        kernel.start(&triangle.corners[0].lanes);
        if !small::draw(&kernel, &triangle, rows, texels, paint.dither, target) {
            match kernel.even(triangle.corners) {
                Some(even) => large::draw(even, paint, triangle, target),
                None => large::draw(kernel, paint, triangle, target),
            }
        }
    }
}

/// A pixel's interpolated values, or their steps. Lanes that share a word disturb each other by
/// at most their lowest bit.
#[derive(Clone, Copy)]
struct Words {
    /// Depth in the high half. Below it are fraction bits, then a shared lane if there is one.
    depth: u32,
    uv: u32,
    colors: [u32; 3],
}

impl Words {
    /// From values with 16 fraction bits. With `SHARED`, the last colour lane goes in with depth.
    #[inline(always)]
    fn pack<'a, K: Kernel<'a>, const SHARED: bool>(depth: i32, lane: impl Fn(usize) -> i32) -> Self {
        let rounded = |value: i32, dropped: u32| (value.wrapping_add(1 << (dropped - 1)) >> dropped) as u32;
        let (shared, paired) = Self::layout::<K, SHARED>();
        let half = |slot: usize, used: bool| if used { rounded(lane(slot), 16) } else { 0 };
        let pair = |low: u32, high: u32| (high << 16).wrapping_add(low);
        Self {
            depth: if shared {
                (rounded(depth, 13) << 13).wrapping_add(rounded(lane(2 + paired), 19))
            } else {
                depth as u32
            },
            uv: pair(half(0, K::TEXTURED), half(1, K::TEXTURED)),
            colors: crate::math::each(|i| {
                pair(half(2 + 2 * i, 2 * i < paired), half(3 + 2 * i, 2 * i + 1 < paired))
            }),
        }
    }

    /// Whether a colour lane shares the depth word, and how many do not.
    #[inline(always)]
    fn layout<'a, K: Kernel<'a>, const SHARED: bool>() -> (bool, usize) {
        let shared = SHARED && K::SHARES_DEPTH;
        (shared, K::COLORS - usize::from(shared))
    }

    #[inline(always)]
    fn advanced(self, step: Self, count: i32) -> Self {
        let word = |value: u32, step: u32| value.wrapping_add(step.wrapping_mul(count as u32));
        Self {
            depth: word(self.depth, step.depth),
            uv: word(self.uv, step.uv),
            colors: crate::math::each(|i| word(self.colors[i], step.colors[i])),
        }
    }

    #[inline(always)]
    fn pixel<'a, K: Kernel<'a>, const SHARED: bool>(&self, kernel: &K, thresholds: u32) -> u16 {
        let (shared, paired) = Self::layout::<K, SHARED>();
        let lane = |i: usize| {
            if shared && i == paired {
                self.depth << 19 >> 16
            } else {
                self.colors[i / 2] >> (i % 2 * 16) & 0xFFFF
            }
        };
        kernel.pixel(self.uv, [lane(0), lane(1), lane(2), lane(3), lane(4), lane(5)], thresholds & 255)
    }
}

/// The dither thresholds from a pixel of the target on, as `dither::thresholds` gives them.
#[inline(always)]
fn thresholds<'a, K: Kernel<'a>>(dither: bool, area: &crate::pipeline::Rect, x: i32, y: i32) -> u32 {
    use crate::pixel::dither::{ROUND, thresholds};
    if K::DITHERS && dither {
        thresholds(x + i32::from(area.left), y + i32::from(area.top))
    } else {
        ROUND * 0x0101_0101
    }
}
