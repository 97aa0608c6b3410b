//! Light per pixel along a segment. It is worked out at knots, and steps evenly between them.
//!
//! A segment is halved until the light in the middle of each part is what even steps would give. So knots
//! are few where light is smooth, and at every pixel where it has an edge.

use bytemuck::{Pod, Zeroable};

use super::super::interpolate::Slopes;
use super::super::{Job, lane};
use super::pixels::Pen;
use super::texels::Dot;
use super::{LANES, Ramp, SEGMENT_BITS, inverse};
use crate::Precision;
use crate::math::hint::{keep_rolled, park, parked, rolled};
use crate::math::{Ints, each, magnitude};
use crate::pipeline::shade::lighting::{pick, renormalized};
use crate::pixel::exposure::Exposure;
use crate::pixel::tone::LIGHT_BITS;

/// How far the middle of a part may stray from even steps, plus a 256th of its light. No other pixel strays
/// further on a curve, nor twice as far at a corner.
const STRAY: i32 = 1 << (LIGHT_BITS - 8);
/// The most that light may change along a part, plus a quarter of its light. A steeper S could pass for a line.
const RISE: i32 = 1 << (LIGHT_BITS - 3);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Knot {
    column: i32,
    /// Diffuse and added light. Without a texture, the first has both.
    light: [Ints; 2],
}

/// The knots of one segment.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Knots {
    /// No longer part may step evenly.
    longest: i32,
    /// Where the pixels that are still to draw begin.
    behind: Knot,
    /// The unit normal and the position at the far end.
    site: [Ints; 2],
    /// The far end, and then nearer and nearer knots.
    ahead: [Knot; SEGMENT_BITS as usize + 1],
}

/// One row of a triangle.
pub(super) struct Row<'a, P: Precision> {
    pub job: &'a Job<'a>,
    pub slopes: &'a Slopes<P>,
    pub row: i32,
    pub pen: &'a Pen,
}

impl<P: Precision> Row<'_, P> {
    /// Makes `knot` the one at `column`, and sets `site` to its unit normal and its position.
    #[inline(never)]
    fn tie(&self, knot: &mut Knot, site: &mut [Ints; 2], column: i32) {
        knot.column = column;
        let (slopes, (shares, _)) = (self.slopes, self.slopes.shares_at(column, self.row));
        for (vector, first) in rolled(2).map(|vector| (vector, lane::FIRST + 3 * vector)) {
            each!(|axis| {
                // The last bit is not worth twice the cycles.
                let [base, first, second] = each!(|i| parked(&slopes.lanes[first + axis][i]));
                let half = P::half_times(first, shares[0]).wrapping_add(P::half_times(second, shares[1]));
                park(&mut site[vector][axis], base.wrapping_add(half.wrapping_add(1) << 1));
            });
        }
        site[0] = renormalized(each!(|axis| parked(&site[0][axis])));
        let sums = self.job.paint.lighting.at_point::<P>(&site[0], &site[1], None);
        let mut diffuse = pick(&sums.diffuse, 0);
        if self.pen.glossy {
            knot.light[1] = Exposure::held(pick(&sums.added, 0));
        } else {
            each!(|c| diffuse[c] = diffuse[c].wrapping_add(sums.added[c][0]));
        }
        knot.light[0] = Exposure::held(diffuse);
    }

    /// How many of a knot's lanes are in use.
    #[inline(always)]
    fn lanes(&self) -> usize {
        if self.pen.glossy { 6 } else { 3 }
    }
}

impl Knot {
    /// Word by word: a chip's `memmove` takes five times as long.
    #[inline(always)]
    fn set(&mut self, other: &Self) {
        park(&mut self.column, other.column);
        each!(|i in 0, 1| each!(|c| park(&mut self.light[i][c], other.light[i][c])));
    }

    /// Whether its first `lanes` lie on even steps between two knots, of which it is the middle.
    #[inline(always)]
    fn lies_between(&self, from: &Self, to: &Self, lanes: usize) -> bool {
        // Across an odd width, it lies half a step early.
        let width = to.column - from.column;
        let early = if width % 2 == 0 { 0 } else { inverse(width) };
        for index in rolled(lanes) {
            let [own, from, to] = each!(|i| [self, from, to][i].light.as_flattened()[index]);
            let stray = (2 * own - from - to) + ((((to - from) >> 3) * early as i32) >> 13);
            if magnitude(stray) as i32 > 2 * STRAY + (own >> 7)
                || magnitude(to - from) as i32 > RISE + (own >> 2)
            {
                return false;
            }
        }
        true
    }
}

impl Knots {
    /// Makes `column` the far end of a segment, `length` steps from the last one.
    #[inline(never)]
    pub fn aim<P: Precision>(&mut self, row: &Row<'_, P>, column: i32, length: i32) {
        let (far, mut site) = (&mut self.ahead[0], [[0; 3]; 2]);
        self.behind.set(far);
        row.tie(far, &mut site, column);
        if length > 1 {
            self.longest = length.unbounded_shr(row.job.paint.lighting.halvings(&self.site, &site));
        } else if length == 0 {
            self.behind.set(far);
        }
        self.site = site;
    }

    /// Lights the segment's `dots` from `column` on. The knots around a pixel depend on the segment alone, and
    /// not on which of its pixels are drawn.
    #[inline(never)]
    pub fn draw<P: Precision>(
        &mut self,
        row: &Row<'_, P>,
        mut column: i32,
        ramps: &mut [Ramp; LANES],
        mut thresholds: u32,
        mut dots: &[Dot],
        mut colors: &mut [u16],
    ) -> Option<()> {
        // Each turn halves a part, or is done with one.
        let mut pending = 1;
        while !dots.is_empty() {
            keep_rolled();
            let (known, free) = self.ahead.split_at_mut_checked(pending)?;
            let (from, to) = (&mut self.behind, known.last()?);
            let width = to.column - from.column;
            // A row's last segment has both of its ends.
            let count =
                if pending == 1 { dots.len() } else { dots.len().min((to.column - column).max(0) as usize) };
            if let (1.., 2.., [middle, ..]) = (count, width, free) {
                row.tie(middle, &mut [[0; 3]; 2], from.column + width / 2);
                if width > self.longest || !middle.lies_between(from, to, row.lanes()) {
                    pending += 1;
                    continue;
                }
            }
            if count > 0 {
                let (inverse, skipped) = (inverse(width), column - from.column);
                for index in rolled(row.lanes()) {
                    let ends = [&*from, to].map(|knot| knot.light.as_flattened()[index]);
                    ramps[lane::FIRST + index] = Ramp::between(ends, inverse, skipped);
                }
                let (part, rest) = colors.split_at_mut_checked(count)?;
                row.pen.draw(ramps, thresholds, dots, part);
                (dots, colors, column) = (&dots[count..], rest, column + count as i32);
                thresholds = thresholds.rotate_right(8 * count as u32);
            }
            from.set(to);
            pending -= 1;
        }
        Some(())
    }
}
