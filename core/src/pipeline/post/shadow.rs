//! The pixels of shadows on the ground.
//!
//! Flattened triangles fill a [`Mask`], so a pixel is shaded once however many cover it. It is in shadow if its depth
//! is the ground's. It is then dimmed, or else gets the depth [`MARK`] and is drawn again.

use core::ops::Range;

use super::mask::Mask;
use crate::Precision;
use crate::math::each;
use crate::pipeline::Rect;
use crate::pipeline::geometry::ground::GroundDepth;
use crate::pipeline::pairs;
use crate::pipeline::raster::depth_bias;
use crate::pipeline::target::Target;

/// The stored depth of a pixel in shadow: between the background's and any surface's.
const MARK: u32 = 1;

/// Finds the ground in one band's depth.
pub(crate) struct Stencil {
    /// Counted from the band's first pixel, with the bias that stored depths have.
    ground: GroundDepth,
    /// How far from that a surface may lie, besides a share of its depth.
    slack: u32,
}

impl Stencil {
    pub fn new<P: Precision>(ground: GroundDepth, band: &Rect) -> Self {
        let origin = ground.at(band.left.into(), band.top.into()).wrapping_add(depth_bias::<P>());
        // Four sub-pixels cover the snapping of vertices, and two steps of 16 bits the rounding of depth.
        let snapping =
            (ground.dx.abs() >> (P::SUBPIXEL_BITS - 2)) + (ground.dy.abs() >> (P::SUBPIXEL_BITS - 2));
        let slack = snapping as u32 + if P::FINE { 1 << 12 } else { 2 << 14 };
        Self { ground: GroundDepth { origin, ..ground }, slack }
    }

    /// Leaves the ground under a `mask` that starts in row `top` this `share` out of 256 of its colour.
    #[inline(never)]
    pub fn dim<P: Precision>(&self, mask: &Mask<'_>, top: i32, share: [u8; 3], target: &mut Target<'_, P>) {
        let share = share.map(u32::from);
        self.for_each_run(mask, top, target, &mut |target, pixels, [column, row]| {
            if target.rgb888 {
                for pixel in target.rgb888_pixels().get_mut(pixels).unwrap_or_default() {
                    *pixel = each!(|c| ((u32::from(pixel[c]) * share[c] + 128) >> 8) as u8);
                }
            } else {
                let thresholds = target.dither.paired_thresholds(column, row);
                pairs::tint(target.color.get_mut(pixels).unwrap_or_default(), thresholds, &share, &[0; 3]);
            }
        });
    }

    /// Marks the ground under a `mask` that starts in row `top`. False if none shows there.
    #[inline(never)]
    pub fn mark<P: Precision>(&self, mask: &Mask<'_>, top: i32, target: &mut Target<'_, P>) -> bool {
        let mut any = false;
        self.for_each_run(mask, top, target, &mut |target, pixels, _| {
            target.depth.get_mut(pixels).unwrap_or_default().fill(stored_depth::<P>(MARK));
            any = true;
        });
        any
    }

    #[inline(never)]
    fn for_each_run<P: Precision>(
        &self,
        mask: &Mask<'_>,
        top: i32,
        target: &mut Target<'_, P>,
        visit: Visit<'_, P>,
    ) {
        mask.for_each_run(|row, mut columns| {
            let row = top + row;
            while !columns.is_empty() {
                let first = (row * target.width + columns.start) as usize;
                let depths = target.depth.get(first..first + columns.len()).unwrap_or_default();
                let run = self.first_run::<P>(depths, self.ground.at(columns.start, row));
                if run.is_empty() {
                    break;
                }
                visit(target, first + run.start..first + run.end, [columns.start + run.start as i32, row]);
                columns.start += run.end as i32;
            }
        });
    }

    /// The first run of `depths` that lie in the ground, whose depth at the first of them is `ground`.
    #[inline(never)]
    fn first_run<P: Precision>(&self, depths: &[P::Depth], mut ground: i32) -> Range<usize> {
        let mut in_ground = depths.iter().map(|&stored| {
            let own = stored.into() << P::DROPPED_DEPTH_BITS;
            let slack = self.slack + (own >> if P::FINE { 14 } else { 11 });
            let apart = own.wrapping_sub(ground as u32);
            ground = ground.wrapping_add(self.ground.dx);
            apart.wrapping_add(slack) <= 2 * slack && own != 0
        });
        let Some(start) = in_ground.position(|found| found) else { return 0..0 };
        start..in_ground.position(|found| !found).map_or(depths.len(), |more| start + 1 + more)
    }

    /// Undoes [`lock`], and gives the pixels that were marked the ground's depth back.
    #[inline(never)]
    pub fn unlock<P: Precision>(&self, target: &mut Target<'_, P>) {
        for (depths, row) in target.depth.chunks_mut((target.width as usize).max(1)).zip(0..) {
            for (column, stored) in depths.iter_mut().enumerate() {
                match (*stored).into().checked_sub(locked::<P>()) {
                    Some(half) => *stored = stored_depth::<P>(half << 1),
                    None => *stored = restored::<P>(self.ground.at(column as i32, row)),
                }
            }
        }
    }
}

/// Takes a run of ground in shadow: the numbers of its pixels, and its first column and row.
type Visit<'a, P> = &'a mut dyn FnMut(&mut Target<'_, P>, Range<usize>, [i32; 2]);

/// The entry of the depth buffer for the ground at this depth.
#[inline(always)]
fn restored<P: Precision>(ground: i32) -> P::Depth {
    stored_depth::<P>((ground.max(depth_bias::<P>()) >> P::DROPPED_DEPTH_BITS) as u32)
}

/// Stored depths from this on are locked.
const fn locked<P: Precision>() -> u32 {
    1 << (29 - P::DROPPED_DEPTH_BITS)
}

/// Squeezes every depth but the marks into the upper half of the range. Surfaces that are drawn with half of their
/// depth then show only at the marks, however they are rounded.
#[inline(never)]
pub(crate) fn lock<P: Precision>(depths: &mut [P::Depth]) {
    for stored in depths.iter_mut().filter(|stored| (**stored).into() != MARK) {
        *stored = stored_depth::<P>((*stored).into() >> 1 | locked::<P>());
    }
}

/// Drops the bit of each depth that [`lock`] loses, so that later passes see the same in a band without shadows.
#[inline(never)]
pub(crate) fn round_down<P: Precision>(depths: &mut [P::Depth]) {
    for stored in depths {
        *stored = stored_depth::<P>((*stored).into() & !1);
    }
}

impl GroundDepth {
    #[inline(always)]
    fn at(&self, column: i32, row: i32) -> i32 {
        self.origin.wrapping_add(self.dx.wrapping_mul(column)).wrapping_add(self.dy.wrapping_mul(row))
    }
}

/// The entry of the depth buffer that holds `value`.
#[inline(always)]
fn stored_depth<P: Precision>(value: u32) -> P::Depth {
    P::depth(P::scale_depth(P::to_interpolant((value << P::DROPPED_DEPTH_BITS) as i32)))
}
