//! The pixels of shadows on the ground.
//!
//! The depth buffer serves as a stencil. A pixel that a flattened triangle covers, and whose depth is the ground's,
//! gets the depth [`MARK`]. It then no longer matches, so it is shaded once however many triangles cover it.

use crate::Precision;
use crate::math::each;
use crate::pipeline::Rect;
use crate::pipeline::geometry::ground::GroundDepth;
use crate::pipeline::raster::{Triangle, depth_bias};
use crate::pipeline::target::Target;

/// The stored depth of a pixel in shadow: between the background's and any surface's.
const MARK: u32 = 1;

/// The rows whose edges are walked at once.
const ROWS: usize = 16;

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
        Self {
            ground: GroundDepth { origin, ..ground },
            // A quarter of a pixel covers the snapping of vertices, and two steps of 16 bits the rounding of depth.
            slack: (ground.dx.abs() >> 2) + (ground.dy.abs() >> 2) + if P::FINE { 1 << 12 } else { 2 << 14 },
            limits: each!(|axis in 0, 1| limits[axis].map(|limit| i32::from(limit) - corner[axis])),
            marked: [[i32::MAX, 0]; 2],
        }
    }

    /// Marks the ground that a flattened triangle covers.
    #[inline(never)]
    pub fn mark<P: Precision>(&mut self, triangle: &Triangle<'_, P>, target: &mut Target<'_, P>) {
        let [columns, [top, bottom]] = self.limits;
        let (rows, mut spans) = (triangle.rows(bottom), [[0; 2]; ROWS]);
        let (mut row, mut marked) = (rows.start.max(top), self.marked[0]);
        if row < rows.end {
            self.marked[1] = [self.marked[1][0].min(row), self.marked[1][1].max(rows.end)];
        }
        while row < rows.end {
            let spans = &mut spans[..((rows.end - row) as usize).min(ROWS)];
            triangle.walk(row, spans);
            for span in spans {
                let [start, end] = [span[0].max(columns[0]), span[1].min(columns[1])];
                if start < end {
                    marked = [marked[0].min(start), marked[1].max(end)];
                    let first = row * target.width;
                    let depths = target.depth.get_mut((first + start) as usize..(first + end) as usize);
                    mark_span::<P>(depths.unwrap_or_default(), self.ground.at(start, row), self);
                }
                row += 1;
            }
        }
        self.marked[0] = marked;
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
            let (first, end) = ((row * target.width + left) as usize, (row * target.width + right) as usize);
            let mut at = first;
            while let Some(run) = next_run::<P>(target.depth, at..end) {
                let column = left + (run.start - first) as i32;
                self.restore::<P>(target.depth.get_mut(run.clone()).unwrap_or_default(), column, row);
                at = run.end;
                if target.rgb888 {
                    for pixel in target.rgb888_pixels().get_mut(run).unwrap_or_default() {
                        *pixel = each!(|c| ((u32::from(pixel[c]) * share[c] + 128) >> 8) as u8);
                    }
                } else {
                    let thresholds = target.dither.thresholds(column, row);
                    dim_565(target.color.get_mut(run).unwrap_or_default(), &share, thresholds);
                }
            }
        }
    }

    #[inline(never)]
    fn restore<P: Precision>(&self, depths: &mut [P::Depth], column: i32, row: i32) {
        let mut ground = self.ground.at(column, row);
        for stored in depths {
            *stored = stored_depth::<P>((ground.max(depth_bias::<P>()) >> P::DROPPED_DEPTH_BITS) as u32);
            ground = ground.wrapping_add(self.ground.dx);
        }
    }
}

/// Adds `step` to every depth. While that is 1, a surface that is drawn again shows only at the marks.
#[inline(never)]
pub(crate) fn raise<P: Precision>(depths: &mut [P::Depth], step: i32) {
    for stored in depths {
        *stored = stored_depth::<P>((*stored).into().wrapping_add_signed(step));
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

/// `ground` is the ground's depth at the first pixel.
#[inline(always)]
fn mark_span<P: Precision>(depths: &mut [P::Depth], mut ground: i32, stencil: &Stencil) {
    let (step, slack) = (stencil.ground.dx, stencil.slack as u32);
    for stored in depths {
        let own: u32 = (*stored).into();
        if own > MARK {
            let own = own << P::DROPPED_DEPTH_BITS;
            let slack = slack + (own >> 11);
            if own.wrapping_sub(ground as u32).wrapping_add(slack) <= 2 * slack {
                *stored = stored_depth::<P>(MARK);
            }
        }
        ground = ground.wrapping_add(step);
    }
}

/// The first run of marked pixels `within` these.
#[inline(never)]
fn next_run<P: Precision>(
    depths: &[P::Depth],
    within: core::ops::Range<usize>,
) -> Option<core::ops::Range<usize>> {
    let mut rest = depths.get(within.clone())?.iter();
    rest.find(|&&stored| stored.into() == MARK)?;
    let start = within.end - rest.len() - 1;
    let ended = rest.any(|&stored| stored.into() != MARK);
    Some(start..within.end - rest.len() - usize::from(ended))
}

#[inline(never)]
fn dim_565(pixels: &mut [u16], share: &[u32; 3], mut thresholds: u32) {
    for pixel in pixels {
        let (own, threshold) = (u32::from(*pixel), thresholds & 255);
        let channels = [own >> 11, own >> 5 & 63, own & 31];
        let [red, green, blue] = each!(|c| (channels[c] * share[c] + threshold) >> 8);
        *pixel = (red << 11 | green << 5 | blue) as u16;
        thresholds = thresholds.rotate_right(8);
    }
}
