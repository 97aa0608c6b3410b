//! The panoramic sky: an equirectangular texture, read at the nearest texel.

use super::{Cell, Rays, for_each_cell, magnified};
use crate::asset::{TexelFormat, Texture};
use crate::math::scaled::Matrix;
use crate::math::wide::mul_short;
use crate::math::{each, magnitude};
use crate::pipeline::geometry::view::View;
use crate::pipeline::target::Target;
use crate::pixel::dither;
use crate::precision::{Divisor, Unit};
use crate::{Fast, Precision};

/// A cell is split while it spans more than this of a turn, out of 65,536. Meridians meet at the poles.
const WIDEST: u32 = 1500;

/// Fills the target's colour. `to_local` takes the world's axes to the panorama's, and `size` is the picture's.
#[inline(never)]
pub(crate) fn draw<P: Precision>(
    texture: &Texture<'_>,
    to_local: &Matrix,
    view: &View,
    size: [u16; 2],
    target: &mut Target<'_, P>,
) {
    let (rays, area) = (Rays::new::<P>(view, Some(to_local)), target.area);
    let bits = rays.cell_bits(size, if target.rgb888 { 5 } else { 3 });
    let window = &mut [0; _];
    let mut draw_cell = |cell: &Cell<[i32; 2]>| {
        let mut splits = 0;
        while splits < cell.bits && cell.span() >> splits > WIDEST {
            splits += 1;
        }
        if splits == 0 {
            fill(texture, cell, window, target);
            return;
        }
        let [columns, rows] = [0, 1].map(|axis| cell.within(&area, axis));
        let [left, right, top, bottom] =
            [columns.start, columns.end, rows.start, rows.end].map(|at| at as u16);
        let part = crate::Rect { left, top, right, bottom };
        for_each_cell(
            &part,
            cell.bits - splits,
            |pixel| uv(&rays, pixel),
            |cell| _ = fill(texture, cell, window, target),
        );
    };
    for_each_cell(&area, bits, |pixel| uv(&rays, pixel), &mut draw_cell);
}

/// Where a pixel lies on the texture, from its bottom left. The whole is 65,536 each way.
#[inline(never)]
fn uv(rays: &Rays, pixel: [i32; 2]) -> [i32; 2] {
    let ray @ [x, y, z] = rays.at(pixel);
    let level = Unit::of::<Fast>([x, 0, z]).direction;
    let along = (mul_short(ray[0], level[0]) + mul_short(ray[2], level[2])) << 2;
    [(arctangent(x, -z) >> 1) + 0x8000, (arctangent(y, along.max(0)) + 0x8000).clamp(0, 0xFFFF)]
}

/// The angle of (x, y), with 2^17 steps to the turn. It is off by at most four of them, and much quicker than
/// `Angle::atan2`. Both lie within ±2^30.
#[inline(never)]
fn arctangent(y: i32, x: i32) -> i32 {
    let (across, up) = (magnitude(x) as i32, magnitude(y) as i32);
    let ratio = Divisor::<Fast>::new(across.max(up).clamp(1, (1 << 30) - 1)).ratio(across.min(up)) >> 13;
    let square = (ratio * ratio) >> 15;
    // A minimax polynomial for an eighth of a turn, with one more bit.
    let factor = [6102, -13_400, 41_689].iter().fold(-1627, |sum, term| term + ((sum * square) >> 15));
    let angle = (factor * ratio + (1 << 15)) >> 16;
    let angle = if up > across { 0x8000 - angle } else { angle };
    let angle = if x < 0 { 0x1_0000 - angle } else { angle };
    if y < 0 { -angle } else { angle }
}

impl Cell<[i32; 2]> {
    /// The u of each corner from that of the first, the short way round.
    #[inline(always)]
    fn turns(&self) -> [i32; 4] {
        self.corners.map(|corner| ((corner[0] - self.corners[0][0]) as i16).into())
    }

    fn span(&self) -> u32 {
        self.turns().iter().fold(0, |most, turn| turn.unsigned_abs().max(most))
    }
}

#[inline(never)]
fn fill<P: Precision>(
    texture: &Texture<'_>,
    cell: &Cell<[i32; 2]>,
    window: &mut magnified::Window,
    target: &mut Target<'_, P>,
) -> Option<()> {
    let (area, turns, bits) = (target.area, cell.turns(), cell.bits);
    let [a, b, c, d] = each!(|i in 0, 1, 2, 3| [cell.corners[0][0] + turns[i], cell.corners[i][1]]);
    if !target.rgb888 && magnified::fill(texture, &Cell { corners: [a, b, c, d], ..*cell }, window, target) {
        return Some(());
    }
    let (columns, size) = (cell.within(&area, 0), each!(|axis in 0, 1| texture.side(axis)));
    let texels: &[u16] = bytemuck::must_cast_slice(texture.contents().1);
    let (is_quick, stride) =
        (texture.format() == TexelFormat::Rgb565 && !target.rgb888, Texture::stride_for(size[0]));
    for y in cell.within(&area, 1) {
        // With 16 more fraction bits, so u wraps by itself.
        let between = |top: [i32; 2], low: [i32; 2]| each!(|i in 0, 1| (top[i] << bits) + (low[i] - top[i]) * (y - cell.origin[1]));
        let (left, right) = (between(a, c), between(b, d));
        let step = each!(|i in 0, 1| ((right[i] - left[i]) as u32) << (16 - 2 * bits));
        let skipped = (columns.start - cell.origin[0]) as u32;
        let mut uv =
            each!(|i in 0, 1| ((left[i] as u32) << (16 - bits)).wrapping_add(step[i].wrapping_mul(skipped)));
        let first =
            ((y - i32::from(area.top)) * target.width + columns.start - i32::from(area.left)) as usize;
        let pixels = first..first + columns.len();
        let mut next = || {
            let texel = each!(|i in 0, 1| ((uv[i] >> 16) * size[i]) >> 16);
            uv = each!(|i in 0, 1| uv[i].wrapping_add(step[i]));
            (texel[1] * stride + texel[0]) as usize
        };
        if is_quick {
            for pixel in target.color.get_mut(pixels)? {
                *pixel = *texels.get(next())?;
            }
        } else {
            for at in pixels {
                let [red, green, blue, _] = texture.levels(next());
                target.set_pixel(at, [red, green, blue], dither::ROUND);
            }
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arctangent_keeps_its_bound() {
        for step in -65_000..65_000 {
            let (y, x) = (f64::from(step) / 65_536.0 * core::f64::consts::PI).sin_cos();
            let found = arctangent((y * 1e8) as i32, (x * 1e8) as i32);
            assert!((found - step).abs() <= 4, "{found} for {step}");
        }
    }
}
