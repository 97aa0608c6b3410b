//! Ink where depth jumps, and where a surface folds.
//!
//! Nearness is linear across a plane, so its step from one pixel to the next is the plane's slope.
//! Each test reads a few pixels along a row or a column.

use super::geometry::view::PixelDepth;
use super::target::{Target, put};
use super::{Plan, Rect};
use crate::Precision;
use crate::math::hint::keep_rolled;
use crate::math::wide::mul_wide;
use crate::pixel::dither;
use crate::scene::Outline;

/// Rounding can set neighbouring triangles this far apart in depth.
const NOISE: i32 = 8;

impl Outline {
    /// How far the brush reaches from an edge's pixel: up and left, and down and right.
    const fn reach(&self) -> (u16, u16) {
        (self.width as u16 / 2, (self.width as u16).saturating_sub(1) / 2)
    }

    /// The neighbours that decide a pixel's ink: up and left, and down and right.
    pub(super) const fn margin(&self) -> (u16, u16) {
        let (back, ahead) = self.reach();
        (2 + ahead, 1 + self.creases as u16 + back)
    }
}

/// [`ink`], where it is linked.
pub(super) type Ink<P> = fn(&Plan<'_, P>, &Outline, &Rect, &mut Target<'_, P>);

/// Inks `area`, then moves it to the start of the target, over the margin around it.
pub(super) fn ink<P: Precision, const CREASES: bool>(
    plan: &Plan<'_, P>,
    outline: &Outline,
    area: &Rect,
    target: &mut Target<'_, P>,
) {
    let (drawn, (back, ahead)) = (target.area, outline.reach());
    let mut covered = Rect::EMPTY;
    for (_, own, _) in plan.placed() {
        covered = covered.union(&own.area.intersection(&drawn));
    }
    // Nothing but background lies beyond what the objects cover.
    let searched = covered.grown(0, 1).intersection(&area.grown(ahead, back)).intersection(&drawn);
    let finder = Finder::<P> {
        depths: target.depth,
        size: [drawn.width().into(), drawn.height().into()],
        pixel_depth: (CREASES && outline.creases).then(|| PixelDepth::of::<P>(&plan.view)),
    };
    let (levels, width) = (outline.color.to_rgb888().map(u32::from), usize::from(outline.width));
    let (left, stride) = (usize::from(searched.left.saturating_sub(drawn.left)), finder.size[0]);
    let mut stamp = |x: usize, y: usize| {
        let from_middle = |step: usize| (2 * step + 1).abs_diff(width).pow(2);
        for down in 0..width {
            for across in 0..width {
                let [x, y] = [x + across, y + down].map(|place| place.wrapping_sub(back.into()));
                if x < stride
                    && y < finder.size[1]
                    && from_middle(across) + from_middle(down) <= width * width
                {
                    put(target.color, target.deep, y * stride + x, levels, dither::ROUND);
                }
                keep_rolled();
            }
        }
    };
    for y in (searched.top..searched.bottom).map(|y| usize::from(y - drawn.top)) {
        let (mut x, end) = (left, left + usize::from(searched.width()));
        while let Some(found) = finder.next_suspect(x, end, y) {
            if finder.is_edge(found, y) {
                stamp(found, y);
            }
            x = found + 1;
        }
    }
    drop_margin(area, target);
}

/// Finds edges in a target's depth.
struct Finder<'a, P: Precision> {
    depths: &'a [P::Depth],
    size: [usize; 2],
    /// For creases.
    pixel_depth: Option<PixelDepth>,
}

#[inline(always)]
fn nearness<D: Copy + Into<u32>>(depth: &D) -> i32 {
    (*depth).into() as i32 & i32::MAX
}

impl<P: Precision> Finder<'_, P> {
    /// The first column from `start` up to `end` of row `y` that needs a closer look. Few do.
    #[inline(never)]
    fn next_suspect(&self, start: usize, end: usize, y: usize) -> Option<usize> {
        let [width, height] = self.size;
        let row = |y: usize| self.depths.get(y * width..)?.get(..width);
        let (own, above) = (row(y)?, row(y.saturating_sub(1))?);
        let mut before = nearness(own.get(start.saturating_sub(1))?);
        let mut pixels = own.get(start..end)?.iter().zip(above.get(start..end)?);
        let within = |value: i32, limit: i32| value.wrapping_add(limit) as u32 <= 2 * limit as u32;
        let Some(pixel_depth) = self.pixel_depth else {
            let found = pixels.position(|(own, above)| {
                keep_rolled();
                let own = nearness(own);
                let (limit, before) = (own >> 6, core::mem::replace(&mut before, own));
                !(within(own - before, limit) && within(own - nearness(above), limit))
            });
            return Some(start + found?);
        };
        // A jump or a crease bends the line through a pixel and its two neighbours.
        if y == 0 || y + 1 == height || start == 0 || start + 1 == width {
            return (start < end).then_some(start);
        }
        let mut ahead = own.get(start + 1..)?.iter().zip(row(y + 1)?.get(start..)?);
        let found = pixels.position(|(own, above)| {
            keep_rolled();
            let Some((after, below)) = ahead.next() else { return true };
            let own = nearness(own);
            let before = core::mem::replace(&mut before, own);
            let limit = (pixel_depth.at::<P>(own) >> 2).min(own >> 6);
            let bend = |first: i32, last: i32| (first - own).wrapping_add(last - own);
            !(within(bend(before, nearness(after)), limit)
                && within(bend(nearness(above), nearness(below)), limit))
        });
        Some(start + found?)
    }

    #[inline(never)]
    fn is_edge(&self, x: usize, y: usize) -> bool {
        let at = y * self.size[0] + x;
        let along = |place: usize, len: usize, stride: usize| {
            let sample = |offset: isize| {
                let inside = place.wrapping_add_signed(offset) < len;
                self.depths
                    .get(at.wrapping_add_signed(offset * stride as isize))
                    .filter(|_| inside)
                    .map(nearness)
            };
            let (first, before, own, after) = (sample(-2), sample(-1)?, sample(0)?, sample(1));
            if jumps(first, before, own, after) {
                return Some(());
            }
            folds([first?, before, own, after?, sample(2)?], self.pixel_depth?.at::<P>(own)).then_some(())
        };
        [(x, self.size[0], 1), (y, self.size[1], self.size[0])].into_iter().any(|(place, len, stride)| {
            keep_rolled();
            along(place, len, stride).is_some()
        })
    }
}

/// Whether the step from `before` to `own` is steeper than those on both sides of it, by 2% of nearness.
/// The background has no depth for a slope to lead to.
#[inline(always)]
fn jumps(first: Option<i32>, before: i32, own: i32, after: Option<i32>) -> bool {
    if before == 0 || own == 0 {
        return before != own;
    }
    let (nearer, rising) = (own.max(before), own > before);
    let slope = |from: i32, to: i32| if rising { to - from } else { from - to };
    let explained =
        first.map_or(0, |first| slope(first, before)).max(after.map_or(0, |after| slope(own, after)));
    slope(before, own) - explained.max(0) > (nearer >> 8) * 5 + (nearer >> 11) + NOISE
}

/// Whether a surface turns by more than 37° at the middle one of five pixels. A slope of 45° changes
/// nearness by `unit` from pixel to pixel.
#[inline(always)]
fn folds([a, b, c, d, e]: [i32; 5], unit: i32) -> bool {
    let [first, second, third, last] = [b - a, c - b, d - c, e - d];
    let (bend, turn) = (second.abs_diff(third), first.abs_diff(last));
    // A fold between two pixels bends the line at both. The one that it bends more takes the ink.
    let sharpest = bend > first.abs_diff(second) && bend >= third.abs_diff(last);
    // Across a jump, the slopes inside are far from those outside.
    let slack = turn / 4;
    let between = |slope: i32| slope.abs_diff(first).max(slope.abs_diff(last)) <= turn.saturating_add(slack);
    if !(sharpest && turn > NOISE as u32 && between(second) && between(third) && a != 0 && e != 0) {
        return false;
    }
    let cosine = mul_wide(unit, unit) + mul_wide(first, last);
    mul_wide(turn.min(i32::MAX as u32) as i32, unit) > cosine - (cosine >> 2)
}

/// Moves `area` to the start of the target's colour.
fn drop_margin<P: Precision>(area: &Rect, target: &mut Target<'_, P>) {
    let (left, top) = (usize::from(area.left - target.area.left), usize::from(area.top - target.area.top));
    let (bytes, size) =
        (bytemuck::must_cast_slice_mut::<u16, u8>(target.color), if target.deep { 3 } else { 2 });
    let len = usize::from(area.width()) * size;
    for row in 0..usize::from(area.height()) {
        let (from, to) = (((top + row) * target.width as usize + left) * size, row * len);
        if let Some(rest) = bytes.get_mut(to..).filter(|_| from > to)
            && let Some(end) = (from - to).checked_add(len).filter(|&end| end <= rest.len())
        {
            rest.copy_within(from - to..end, 0);
        }
    }
}
