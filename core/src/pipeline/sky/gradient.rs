//! The gradient sky.
//!
//! Its colour changes slowly, so each cell is filled in blocks of one colour, as wide and as high as cannot be seen.

use super::{Cell, Rays, for_each_cell};
use crate::Precision;
use crate::math::{each, magnitude};
use crate::pipeline::bulk::fill_pattern;
use crate::pipeline::geometry::view::View;
use crate::pipeline::target::Target;
use crate::pixel::Spread;
use crate::precision::Unit;
use crate::scene::Sky;

/// The most that the colour changes across a block of RGB565, in levels of 255: one step of green.
const MOST_CHANGE: u32 = 4;

/// Fills the target's colour. `size` is the picture's.
#[inline(never)]
pub(crate) fn draw<P: Precision>(sky: &Sky, view: &View, size: [u16; 2], target: &mut Target<'_, P>) {
    let (rays, area, gradient) = (Rays::new::<P>(view, None), target.area, Gradient::new(sky));
    let bits = rays.cell_bits(size, if target.rgb888 { 4 } else { 3 });
    for_each_cell(&area, bits, |pixel| sine::<P>(&rays, pixel), |cell| gradient.fill(cell, target));
}

/// The sine of a pixel's angle above the horizon, with 14 fraction bits.
#[inline(never)]
fn sine<P: Precision>(rays: &Rays, pixel: [i32; 2]) -> i32 {
    Unit::of::<P>(rays.at(pixel)).direction[1]
}

struct Gradient {
    horizon: [i32; 3],
    /// From there to the zenith, and to the nadir.
    changes: [[i32; 3]; 2],
    /// The largest of those.
    contrast: u32,
}

impl Gradient {
    fn new(sky: &Sky) -> Self {
        let horizon = sky.horizon.map(i32::from);
        let changes = [sky.zenith, sky.nadir].map(|pole| each!(|c| i32::from(pole[c]) - horizon[c]));
        let contrast = changes.as_flattened().iter().fold(0, |most, change| change.unsigned_abs().max(most));
        Self { horizon, changes, contrast }
    }

    /// The 8-bit levels at a [`sine`]. They change fastest at the horizon, where a level camera looks.
    #[inline(always)]
    fn levels(&self, sine: i32) -> [u32; 3] {
        let rest = (1 << 14) - sine.abs().min(1 << 14);
        let (share, changes) = ((1 << 14) - ((rest * rest) >> 14), &self.changes[usize::from(sine < 0)]);
        each!(|c| (self.horizon[c] + ((changes[c] * share + (1 << 13)) >> 14)) as u32)
    }

    /// The logarithm of a block's side along an axis, on which the sine changes by these amounts across `cell`.
    fn block_bits(&self, cell: &Cell<i32>, [one, other]: [i32; 2]) -> u32 {
        // The colour changes fastest at the corner that is nearest to the horizon.
        let [a, b, c, d] = cell.corners;
        let nearest = a.min(b).min(c).min(d).max(-a.max(b).max(c).max(d)).clamp(0, 1 << 14);
        let slope = (self.contrast * ((1 << 14) - nearest) as u32) >> 14;
        let (mut change, mut bits) = ((magnitude(one).max(magnitude(other)) * slope) >> 13, cell.bits);
        while change > MOST_CHANGE && bits > 0 {
            (change, bits) = (change / 2, bits - 1);
        }
        bits
    }

    #[inline(never)]
    fn fill<P: Precision>(&self, cell: &Cell<i32>, target: &mut Target<'_, P>) {
        let ([a, b, c, d], area) = (cell.corners, target.area);
        let [wide, high] = match target.rgb888 {
            true => [0; 2],
            false => [[b - a, d - c], [c - a, d - b]].map(|changes| self.block_bits(cell, changes)),
        };
        // A block's middle, in half pixels from the cell's first pixel, as a share of the way between two values.
        let between = |from: i32, to: i32, at: i32, axis: usize, bits: u32| {
            let middle = 2 * ((at >> bits << bits) - cell.origin[axis]) + (1 << bits) - 1;
            from + (((to - from) * middle) >> (cell.bits + 1))
        };
        let (columns, mut rows) = (cell.within(&area, 0), cell.within(&area, 1));
        while !rows.is_empty() {
            let bottom = (((rows.start >> high) + 1) << high).min(rows.end);
            let [left, right] = [[a, c], [b, d]].map(|[top, low]| between(top, low, rows.start, 1, high));
            let mut x = columns.start;
            while x < columns.end {
                let end = (((x >> wide) + 1) << wide).min(columns.end);
                let corner = [x - i32::from(area.left), rows.start - i32::from(area.top)];
                let levels = self.levels(between(left, right, x, 0, wide));
                if target.rgb888 {
                    target.set_pixel((corner[1] * target.width + corner[0]) as usize, levels, 0);
                } else {
                    fill_block(Spread::from_levels(levels), corner, [end - x, bottom - rows.start], target);
                }
                x = end;
            }
            rows.start = bottom;
        }
    }
}

/// Fills a block of the target with one colour, dithered.
#[inline(never)]
fn fill_block<P: Precision>(
    color: Spread,
    [left, top]: [i32; 2],
    [width, height]: [i32; 2],
    target: &mut Target<'_, P>,
) {
    let (stride, width) = (target.width as usize, width as usize);
    let end = (top + height) as usize * stride;
    for row in top..top + height.min(4) {
        let thresholds = target.dither.thresholds(left, row);
        let pattern = each!(|i in 0, 1, 2, 3| u32::from(color.dithered(thresholds >> (8 * i) & 255)));
        let pairs = [pattern[0] | pattern[1] << 16, pattern[2] | pattern[3] << 16];
        // The dither repeats every fourth row.
        let mut at = row as usize * stride + left as usize;
        while let Some(pixels) = target.color.get_mut(at..at + width).filter(|_| at < end) {
            fill_row(pixels, pairs);
            at += 4 * stride;
        }
    }
}

/// Repeats four pixels. Most rows of a block are whole words, which need none of [`fill_pattern`]'s set-up.
#[inline(always)]
fn fill_row(pixels: &mut [u16], pairs: [u32; 2]) {
    match bytemuck::try_cast_slice_mut::<u16, [[u32; 2]; 2]>(pixels) {
        Ok([a, b, c, d]) => (*a, *b, *c, *d) = ([pairs; 2], [pairs; 2], [pairs; 2], [pairs; 2]),
        Ok([a, b]) => (*a, *b) = ([pairs; 2], [pairs; 2]),
        Ok([a]) => *a = [pairs; 2],
        _ => match pixels {
            [one] => *one = pairs[0] as u16,
            [one, two] => (*one, *two) = (pairs[0] as u16, (pairs[0] >> 16) as u16),
            _ => fill_pattern(pixels, bytemuck::must_cast(pairs)),
        },
    }
}
