//! The pixels of shadows on the ground.
//!
//! The depth buffer serves as a stencil. A pixel that a flattened triangle covers, and whose depth is the ground's,
//! gets the depth [`MARK`]. It then no longer matches, so it is shaded once however many triangles cover it.

use crate::Precision;
use crate::math::{each, min_max};
use crate::pipeline::Rect;
use crate::pipeline::geometry::ground::GroundDepth;
use crate::pipeline::raster::{Rasterizer, Triangle, depth_bias, find_spans};
use crate::pipeline::target::Target;

/// The stored depth of a pixel in shadow: between the background's and any surface's.
const MARK: u32 = 1;

/// The shadows in one band.
pub(crate) struct Stencil {
    /// Counted from the band's first pixel, with the bias that stored depths have.
    ground: GroundDepth,
    /// How far from that a surface may lie, besides a share of its depth.
    slack: i32,
    /// The least and the most column and row that may be marked: there, depth has been cleared.
    limits: [[i32; 2]; 2],
    /// The same for what may have been marked so far.
    marked: [[i32; 2]; 2],
}

impl Stencil {
    /// For the `part` of the `band` in which shadows may fall.
    pub fn new<P: Precision>(ground: GroundDepth, band: &Rect, part: &Rect) -> Self {
        let corner = [band.left, band.top].map(i32::from);
        let origin = ground.at(corner[0], corner[1]).wrapping_add(depth_bias::<P>());
        let limits = [[part.left, part.right], [part.top, part.bottom]];
        // Four sub-pixels cover the snapping of vertices, and two steps of 16 bits the rounding of depth.
        let snapping =
            (ground.dx.abs() >> (P::SUBPIXEL_BITS - 2)) + (ground.dy.abs() >> (P::SUBPIXEL_BITS - 2));
        Self {
            ground: GroundDepth { origin, ..ground },
            slack: snapping + if P::FINE { 1 << 12 } else { 2 << 14 },
            limits: each!(|axis in 0, 1| limits[axis].map(|limit| i32::from(limit) - corner[axis])),
            marked: [[i32::MAX, 0]; 2],
        }
    }

    /// Marks the ground that a flattened triangle covers.
    #[inline(never)]
    pub fn mark<P: Precision>(
        &mut self,
        triangle: &Triangle<'_, P>,
        Rasterizer { target, buffers }: &mut Rasterizer<'_, P>,
    ) {
        let ([a, b, c], [columns, rows]) = (triangle.points(), self.limits);
        let pixel = |at: i32| (at + (1 << P::SUBPIXEL_BITS) - 1) >> P::SUBPIXEL_BITS;
        let rows = [pixel(a[1]).max(rows[0]), pixel(c[1]).min(rows[1])];
        if rows[0] >= rows[1] {
            return;
        }
        let (left, right) = min_max(a[0], b[0], c[0]);
        let reach = [[pixel(left).max(columns[0]), pixel(right).min(columns[1])], rows];
        if reach[0][0] >= reach[0][1] {
            return;
        }
        let grown = |own: [i32; 2], [start, end]: [i32; 2]| [own[0].min(start), own[1].max(end)];
        self.marked = each!(|axis in 0, 1| grown(self.marked[axis], reach[axis]));
        let mut first = rows[0];
        while first < rows[1] {
            let spans = find_spans(triangle, [first, rows[1]], buffers);
            self.mark_spans::<P>(first, spans, target);
            first += spans.len().max(1) as i32;
        }
    }

    /// `spans` are those of the rows from `first` on.
    #[inline(never)]
    fn mark_spans<P: Precision>(&self, first: i32, spans: &[[i32; 2]], target: &mut Target<'_, P>) {
        let (mut row, mut ground) = (first * target.width, self.ground.at(0, first));
        for span in spans {
            let [start, end] = [span[0].max(self.limits[0][0]), span[1].min(self.limits[0][1])];
            if start < end
                && let Some(depths) = target.depth.get_mut((row + start) as usize..(row + end) as usize)
            {
                self.mark_pixels::<P>(depths, ground.wrapping_add(self.ground.dx.wrapping_mul(start)));
            }
            (row, ground) = (row + target.width, ground.wrapping_add(self.ground.dy));
        }
    }

    /// `ground` is the ground's depth at the first pixel.
    #[inline(always)]
    fn mark_pixels<P: Precision>(&self, depths: &mut [P::Depth], mut ground: i32) {
        for stored in depths {
            let own: u32 = (*stored).into();
            if own > MARK {
                let own = own << P::DROPPED_DEPTH_BITS;
                let slack = self.slack as u32 + (own >> if P::FINE { 14 } else { 11 });
                if own.wrapping_sub(ground as u32).wrapping_add(slack) <= 2 * slack {
                    *stored = stored_depth::<P>(MARK);
                }
            }
            ground = ground.wrapping_add(self.ground.dx);
        }
    }

    /// Whether any pixel may have been marked.
    pub fn is_empty(&self) -> bool {
        self.marked[0][0] >= self.marked[0][1]
    }

    /// Leaves each marked pixel `share` out of 256 of its colour, and gives it the ground's depth back.
    #[inline(never)]
    pub fn dim<P: Precision>(&self, share: [u8; 3], target: &mut Target<'_, P>) {
        let ([[left, right], [top, bottom]], share) = (self.marked, share.map(u32::from));
        for row in top..bottom {
            let pixels = (row * target.width + left) as usize..(row * target.width + right) as usize;
            let (depths, start) = (target.depth.get_mut(pixels.clone()).unwrap_or_default(), [left, row]);
            if target.rgb888 {
                let colors = bytemuck::must_cast_slice_mut::<u16, u8>(target.color).as_chunks_mut().0;
                self.for_each_mark::<P, [u8; 3]>(start, depths, colors.get_mut(pixels), |pixel, _| {
                    each!(|c| ((u32::from(pixel[c]) * share[c] + 128) >> 8) as u8)
                });
            } else {
                let thresholds = target.dither.thresholds(left, row).to_le_bytes();
                self.for_each_mark::<P, u16>(start, depths, target.color.get_mut(pixels), |pixel, number| {
                    let channels = [pixel >> 11, pixel >> 5 & 63, pixel & 31].map(u32::from);
                    let [red, green, blue] =
                        each!(|c| (channels[c] * share[c] + u32::from(thresholds[number % 4])) >> 8);
                    (red << 11 | green << 5 | blue) as u16
                });
            }
        }
    }

    /// Restores the marks in a stretch of a row. `change` gets the colour of each, and its number in the stretch.
    #[inline(never)]
    fn for_each_mark<P: Precision, T: Copy>(
        &self,
        [column, row]: [i32; 2],
        depths: &mut [P::Depth],
        colors: Option<&mut [T]>,
        change: impl Fn(T, usize) -> T,
    ) -> Option<()> {
        let (colors, ground) = (colors?.get_mut(..depths.len())?, self.ground.at(column, row));
        let mut at = 0;
        loop {
            // Most pixels have no mark, and four at a time take less looping.
            let is_mark = |&stored: &P::Depth| stored.into() == MARK;
            let fours = depths.get(at..)?.as_chunks::<4>().0;
            at += 4 * fours.iter().position(|four| four.iter().any(is_mark)).unwrap_or(fours.len());
            at += depths.get(at..)?.iter().position(is_mark)?;
            while let Some((stored, color)) =
                depths.get_mut(at).filter(|stored| (**stored).into() == MARK).zip(colors.get_mut(at))
            {
                *stored = restored::<P>(ground.wrapping_add(self.ground.dx.wrapping_mul(at as i32)));
                (*color, at) = (change(*color, at), at + 1);
            }
        }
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
