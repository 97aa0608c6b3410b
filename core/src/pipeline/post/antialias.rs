//! Supersampling: a band is drawn four times, each time at a sub-pixel offset, and averaged.
//!
//! Unlike a picture of twice the size, this needs no more depth, keeps every measure in pixels, and
//! puts the samples on a rotated grid, which gives a nearly level edge five shades instead of three.

use crate::pipeline::Rect;
use crate::pixel::{Spread, spread};

/// How far the picture is moved for each sample, in eighths of a pixel.
pub(crate) const SHIFTS: [[i8; 2]; 4] = [[1, 3], [-3, 1], [3, -1], [-1, -3]];

/// The entries of the colour buffer that hold one pixel's sums.
pub(crate) const SUM_LEN: usize = 2;

/// Adds sample `number` of `area` to the `sums`. After the last, `color` has the mean. Outside what is `covered`,
/// every sample is the background, so nothing needs adding.
#[inline(never)]
pub(crate) fn accumulate(
    color: &mut [u16],
    sums: &mut [u16],
    [area, covered]: [Rect; 2],
    rgb888: bool,
    number: usize,
) {
    for y in covered.top..covered.bottom {
        let start =
            usize::from(y - area.top) * usize::from(area.width()) + usize::from(covered.left - area.left);
        let row = sums.as_chunks_mut().0.get_mut(start..start + usize::from(covered.width()));
        accumulate_row(color, start, row.unwrap_or_default(), rgb888, number);
    }
}

#[inline(never)]
fn accumulate_row(color: &mut [u16], start: usize, sums: &mut [[u16; SUM_LEN]], rgb888: bool, number: usize) {
    if rgb888 {
        let pixels = bytemuck::must_cast_slice_mut::<u16, u8>(color).as_chunks_mut::<3>().0;
        let widen = |[r, g, b]: [u8; 3]| u32::from(r) | u32::from(g) << 10 | u32::from(b) << 20;
        add(pixels.get_mut(start..).unwrap_or_default(), sums, number, widen, |sum| {
            [2, 12, 22].map(|shift| ((sum + widen([2; 3])) >> shift) as u8)
        });
    } else {
        add(color.get_mut(start..).unwrap_or_default(), sums, number, spread, |sum| {
            Spread((sum + spread(0x1042)) << 3).truncated()
        });
    }
}

/// `widen` leaves two spare bits above each channel, and `mean` divides by four and rounds.
#[inline(always)]
fn add<T: Copy>(
    pixels: &mut [T],
    sums: &mut [[u16; SUM_LEN]],
    number: usize,
    widen: impl Fn(T) -> u32,
    mean: impl Fn(u32) -> T,
) {
    let (pairs, total) = (pixels.iter_mut().zip(sums), |pixel: T, sum: [u16; SUM_LEN]| {
        widen(pixel).wrapping_add(bytemuck::must_cast(sum))
    });
    match number {
        0 => pairs.for_each(|(pixel, sum)| *sum = bytemuck::must_cast(total(*pixel, [0; SUM_LEN]))),
        1 | 2 => pairs.for_each(|(pixel, sum)| *sum = bytemuck::must_cast(total(*pixel, *sum))),
        _ => pairs.for_each(|(pixel, sum)| *pixel = mean(total(*pixel, *sum))),
    }
}
