//! Large triangles of one colour. They need no segments: each run is filled with the dither's pattern.

use super::floor::{self, RowDepths};
use super::{Runs, visible_runs};
use crate::Precision;
use crate::math::each;
use crate::pipeline::bulk::fill_pattern;
use crate::pipeline::raster::{Fragment, PixelShader, Rasterizer, Triangle};
use crate::pipeline::target::Target;

/// For each fourth row of the target, its first eight pixels. Any four of those are a pattern.
pub(super) type Patterns = [[u16; 8]; 4];

/// For a shader that reads nothing but the dither. `None` if it draws only depth.
#[inline(never)]
pub(super) fn patterns<P: Precision, S: PixelShader>(shader: &S, target: &Target<'_, P>) -> Option<Patterns> {
    let mut patterns = [[0; 8]; 4];
    for (pattern, row) in patterns.iter_mut().zip(0..) {
        let thresholds = if S::DITHERS { target.dither.thresholds(0, row) } else { 0 };
        let pixels = each!(|i in 0, 1, 2, 3| {
            let fragment = Fragment { uv: 0, varyings: [0; 6], threshold: thresholds >> (8 * i) & 255, crowded: false };
            shader.shade(fragment, || 0)?
        });
        *pattern = each!(|i in 0, 1, 2, 3, 4, 5, 6, 7| pixels[i % 4]);
    }
    Some(patterns)
}

/// Draws a triangle. Without `patterns`, it draws only depth.
#[inline(never)]
pub(super) fn draw<P: Precision>(
    patterns: Option<&Patterns>,
    triangle: &Triangle<'_, P>,
    rasterizer: &mut Rasterizer<'_, P>,
) {
    if let Some(patterns) = patterns
        && let Some(depths) = RowDepths::of(triangle)
    {
        return floor::draw(triangle, &depths, patterns, rasterizer);
    }
    visible_runs(triangle, true, rasterizer, &mut |runs, target| {
        patterns.inspect(|patterns| fill(patterns, runs, target));
    });
}

#[inline(never)]
fn fill<P: Precision>(patterns: &Patterns, runs: &Runs<'_, P>, target: &mut Target<'_, P>) {
    let stride = target.width as usize;
    for run in runs.list {
        let (row, [start, end]) =
            (runs.first_row as usize + usize::from(run.row), [run.start, run.end].map(usize::from));
        let pattern = &patterns[row % 4][start % 4..][..4];
        match target.color.get_mut(row * stride + start..row * stride + end).unwrap_or_default() {
            pixels @ [_, _, _, _, _, ..] => fill_pattern(pixels, each!(|i in 0, 1, 2, 3| pattern[i])),
            pixels => _ = each!(|i in 0, 1, 2, 3| pixels.get_mut(i).map(|pixel| *pixel = pattern[i])),
        }
    }
}
