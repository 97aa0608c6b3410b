//! The cells of a panorama whose texels are at least two pixels wide, in RGB565.
//!
//! One texel is read for each 2x2 pixels, which moves its edges by at most a quarter of it. The few texels of a cell are
//! copied first, so the loop has no wrapping, format or bounds to mind.

use super::Cell;
use crate::Precision;
use crate::asset::{TexelFormat, Texture};
use crate::math::each;
use crate::pipeline::target::Target;
use crate::pixel::{dither, to_565};

/// Half of the side of the largest cell.
const SIDE: usize = 16;
/// Covers the rounding of steps, in texels with 16 fraction bits.
const MARGIN: i32 = 1 << 9;

/// Room for the texels of one cell.
pub(super) type Window = [u16; SIDE * SIDE];

/// False, with nothing done, if the texels are too small. The corners have u and v out of 65,536, and u does not wrap
/// between them.
#[inline(never)]
pub(super) fn fill<P: Precision>(
    texture: &Texture<'_>,
    cell: &Cell<[i32; 2]>,
    window: &mut Window,
    target: &mut Target<'_, P>,
) -> bool {
    let in_texels = each!(|axis in 0, 1| cell.corners.map(|corner| corner[axis] * texture.side(axis) as i32));
    let spans = in_texels.map(|[a, b, c, d]| {
        [(a.min(b).min(c).min(d) - MARGIN) >> 16, (a.max(b).max(c).max(d) + MARGIN) >> 16]
    });
    if spans.iter().any(|[first, last]| last - first >= (1 << cell.bits) / 2) {
        return false;
    }
    let (mut pairs, area, bits) = ([0; SIDE], target.area, cell.bits);
    copy(texture, spans, window);
    // Within the window, with 12 fraction bits.
    let corners = each!(|axis in 0, 1| in_texels[axis].map(|at| (at - (spans[axis][0] << 16)) >> 4));
    let (columns, rows) = (cell.within(&area, 0), cell.within(&area, 1));
    let shown = (columns.start - cell.origin[0]) as usize..(columns.end - cell.origin[0]) as usize;
    let mut first =
        ((rows.start - i32::from(area.top)) * target.width + columns.start - i32::from(area.left)) as usize;
    for y in rows.clone() {
        if y == rows.start || y % 2 == 0 {
            // The middle of two rows, and of two columns, in half pixels.
            let down = 2 * ((y & !1) - cell.origin[1]) + 1;
            let [u, v] = corners.map(|[a, b, c, d]| {
                let (left, right) =
                    (a + (((c - a) * down) >> (bits + 1)), b + (((d - b) * down) >> (bits + 1)));
                [left + ((right - left) >> (bits + 1)), (2 * (right - left)) >> bits]
            });
            let [start, step] = each!(|i in 0, 1| (v[i] << 16).wrapping_add(u[i]) as u32);
            sample(window, start, step, &mut pairs);
        }
        if let Some(pixels) = target.color.get_mut(first..first + shown.len()) {
            match bytemuck::try_cast_slice_mut::<u16, [u32; SIDE]>(pixels) {
                Ok([whole]) => *whole = pairs,
                _ => {
                    let doubled = bytemuck::must_cast_slice::<u32, u16>(&pairs).iter().skip(shown.start);
                    pixels.iter_mut().zip(doubled).for_each(|(pixel, color)| *pixel = *color);
                }
            }
        }
        first += target.width as usize;
    }
    true
}

/// `spans` have the first and the last column, and row. Columns wrap, and rows are clamped.
#[inline(never)]
fn copy(texture: &Texture<'_>, [columns, rows]: [[i32; 2]; 2], window: &mut Window) {
    let [width, height] = each!(|axis in 0, 1| texture.side(axis) as i32);
    let (stride, texels) =
        (Texture::stride_for(width as u32) as i32, bytemuck::must_cast_slice(texture.contents().1));
    let is_plain = texture.format() == TexelFormat::Rgb565 && columns[0] >= 0 && columns[1] < width;
    for (line, row) in window.as_chunks_mut::<SIDE>().0.iter_mut().zip(rows[0]..rows[1] + 1) {
        let first = row.min(height - 1).max(0) * stride;
        let run = texels.get((first + columns[0]) as usize..(first + columns[1] + 1) as usize);
        if let Some(run) = run.filter(|_| is_plain) {
            line.iter_mut().zip(run).for_each(|(place, texel)| *place = *texel);
            continue;
        }
        for (place, column) in line.iter_mut().zip(columns[0]..columns[1] + 1) {
            let turns = i32::from(column >= width) - i32::from(column < 0);
            let index = (first + column - turns * width) as usize;
            let [red, green, blue, _] = texture.levels(index);
            *place = to_565([red, green, blue], dither::ROUND);
        }
    }
}

/// `at` and its `step` have v in their high half and u in their low.
#[inline(never)]
fn sample(window: &Window, mut at: u32, step: u32, pairs: &mut [u32; SIDE]) {
    for pair in pairs {
        *pair = u32::from(window[(at >> 28 << 4 | at << 16 >> 28) as usize]) * 0x1_0001;
        at = at.wrapping_add(step);
    }
}
