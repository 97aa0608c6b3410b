//! Large triangles of one colour whose depth is the same all along each row: floors, unless the camera rolls.
//!
//! They need no plane of depth, and their depth is filled in like their colour.

use super::runs::ROWS_AT_ONCE;
use super::solid::Patterns;
use crate::Precision;
use crate::math::wide::mul_wide;
use crate::math::{each, magnitude};
use crate::pipeline::bulk::{count_clear, fill_pattern};
use crate::pipeline::raster::triangle::Span;
use crate::pipeline::raster::{Rasterizer, Triangle, depth_bias};
use crate::pipeline::target::Target;

/// The depth of such a triangle's rows, in the high half of a word.
pub(super) struct RowDepths {
    /// In the target's first row. The sum wraps, and is right in the triangle's rows.
    origin: u32,
    step: u32,
}

impl RowDepths {
    /// The depths along the triangle's longest edge from top to bottom. `None` if depth has over 16 bits, or if that
    /// is further off at the third vertex than snapping the vertices explains: by a sub-pixel up or down.
    #[inline(never)]
    pub fn of<P: Precision>(triangle: &Triangle<'_, P>) -> Option<Self> {
        let ([a, b, c], depths) = (triangle.points(), each!(|i| triangle.vertices[i].depth));
        let (height, rise) = (c[1] - a[1], depths[2] - depths[0]);
        // Along a sliver, a sub-pixel up or down is many pixels sideways.
        let is_sliver = || triangle.doubled_area().unsigned_abs() < 8 * u64::from(magnitude(c[0] - a[0]));
        if size_of::<P::Depth>() != 2 || height <= 0 || is_sliver() {
            return None;
        }
        // Both are times the height. A vertex's depth has 14 good bits.
        let error = mul_wide(depths[1] - depths[0], height) - mul_wide(rise, b[1] - a[1]);
        let allowed = i64::from(magnitude(rise)) + i64::from((depths[1] as u32 >> 14) * height as u32);
        if error.abs() > allowed {
            return None;
        }
        let (slope, rest) = (rise / height, rise % height);
        let step = (slope << P::SUBPIXEL_BITS).wrapping_add((rest << P::SUBPIXEL_BITS) / height);
        // From the row at or above the top vertex, so that rounding is the same in any band.
        let (row, below) = (a[1] >> P::SUBPIXEL_BITS, a[1] & ((1 << P::SUBPIXEL_BITS) - 1));
        let at_row = (depths[0] + depth_bias::<P>()).wrapping_sub(slope.wrapping_mul(below));
        Some(Self {
            origin: (at_row.wrapping_sub(step.wrapping_mul(row)) as u32) << 2,
            step: (step as u32) << 2,
        })
    }
}

/// Draws a triangle that has these `depths`.
#[inline(never)]
pub(super) fn draw<P: Precision>(
    triangle: &Triangle<'_, P>,
    depths: &RowDepths,
    patterns: &Patterns,
    Rasterizer { target, buffers }: &mut Rasterizer<'_, P>,
) {
    let rows = triangle.rows(target.height);
    for first in rows.clone().step_by(ROWS_AT_ONCE) {
        let spans = &mut buffers.span.rows.spans[..((rows.end - first) as usize).min(ROWS_AT_ONCE)];
        triangle.walk(first, spans);
        fill_rows(first as usize, spans, (depths, patterns), target);
    }
}

/// `spans` are those of the rows from `first` on.
#[inline(never)]
fn fill_rows<P: Precision>(
    first: usize,
    spans: &[Span],
    (depths, patterns): (&RowDepths, &Patterns),
    target: &mut Target<'_, P>,
) -> Option<()> {
    let (stored, width) = (bytemuck::try_cast_slice_mut::<_, u16>(target.depth).ok()?, target.width);
    for (span, row) in spans.iter().zip(first..) {
        let depth = (depths.origin.wrapping_add(depths.step.wrapping_mul(row as u32)) >> 16) as u16;
        let (left, mut start, end) = (row * width as usize, span[0].max(0), span[1].min(width));
        while start < end {
            let (at, rest) =
                (left + start as usize, stored.get_mut(left + start as usize..left + end as usize)?);
            let (visible, later) = rest.split_at_mut_checked(visible_pixels(rest, depth))?;
            fill_pattern(visible, [depth; 4]);
            let pattern = *patterns[row % 4][start as usize % 4..].first_chunk()?;
            fill_pattern(target.color.get_mut(at..at + visible.len())?, pattern);
            start += (visible.len() + hidden_pixels(later, depth)) as i32;
        }
    }
    Some(())
}

/// At how many of the first `stored` depths this `depth` shows. Most pixels are the first to be drawn at their place.
#[inline(always)]
fn visible_pixels(stored: &[u16], depth: u16) -> usize {
    let mut count = count_clear(stored);
    while stored.get(count).is_some_and(|&stored| stored <= depth) {
        count += 1;
    }
    count
}

#[inline(always)]
fn hidden_pixels(stored: &[u16], depth: u16) -> usize {
    stored.iter().position(|&stored| stored <= depth).unwrap_or(stored.len())
}
