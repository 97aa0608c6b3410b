//! Cuts runs of visible pixels into segments.

use bytemuck::Zeroable;

use super::runs::ROWS_AT_ONCE;
use super::{Run, Runs};
use crate::Precision;
use crate::math::hint;
use crate::pipeline::raster::Footprint;
use crate::pipeline::raster::triangle::Span;
use crate::pipeline::raster::words::Words;

/// The segments that are shaded in one pass.
pub(super) const SEGMENTS: usize = 16;

/// Pixels of one row whose values step evenly: at least one, and all within the band.
///
/// Spans are divided from their left ends, whatever part of them shows. A segment has the visible pixels of one such
/// division.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(super) struct Segment {
    /// The numbers of its first pixel and of the one after its last.
    pub range: [i32; 2],
    /// The middle of its division, where values are exact.
    pub column: i32,
    pub row: i32,
    /// From that column to its first pixel.
    pub to_first: i32,
    /// The pixels in its division. Half of them, rounded down, lie left of that column.
    pub length: i32,
    pub first: Words,
    pub step: Words,
    /// At the middle of its division, for a shader that needs it.
    pub footprint: Footprint,
}

/// Runs that are still to be cut into segments.
pub(super) struct Cutter<'a> {
    runs: core::slice::Iter<'a, Run>,
    /// Where the first of them goes on, if that is past its start.
    column: i32,
    spans: &'a [Span; ROWS_AT_ONCE],
    first_row: i32,
    stride: i32,
    /// The pixels in a whole division.
    length: i32,
}

impl<'a> Cutter<'a> {
    #[inline(always)]
    pub fn new<P: Precision>(runs: &Runs<'a, P>, stride: i32, length: i32) -> Self {
        Self {
            runs: runs.list.iter(),
            column: 0,
            spans: runs.spans,
            first_row: runs.first_row,
            stride,
            length,
        }
    }

    /// Fills in as many segments as there are or fit, all but their values. `None` once the runs are used up.
    #[inline(always)]
    pub fn next<'s>(&mut self, segments: &'s mut [Segment; SEGMENTS]) -> Option<&'s mut [Segment]> {
        let count = if self.runs.len() > 0 { self.fill(segments) } else { return None };
        segments.get_mut(..count)
    }

    #[inline(never)]
    fn fill(&mut self, segments: &mut [Segment; SEGMENTS]) -> usize {
        let (mut free, mut resumed) = (segments.iter_mut(), core::mem::take(&mut self.column));
        while let Some(run) = self.runs.as_slice().first() {
            let this = hint::barrier_mut(&mut *self);
            let (mut start, run_end) =
                (i32::from(run.start).max(core::mem::take(&mut resumed)), i32::from(run.end));
            let [mut column, span_end] = this.spans[usize::from(run.row) % ROWS_AT_ONCE];
            let (row, length) = (i32::from(run.row) + this.first_row, this.length);
            let row_start = row * this.stride;
            while column + length <= start {
                column += length;
                hint::keep_rolled();
            }
            loop {
                let Some(segment) = free.next() else {
                    this.column = start;
                    return SEGMENTS;
                };
                let next = (column + length).min(span_end);
                let middle = (column + next) >> 1;
                let segment = hint::barrier_mut(segment);
                hint::spill(&mut segment.column, middle);
                hint::spill(&mut segment.row, row);
                hint::spill(&mut segment.to_first, start - middle);
                hint::spill(&mut segment.length, next - column);
                hint::spill(&mut segment.range[0], row_start + start);
                if next >= run_end {
                    segment.range[1] = row_start + run_end;
                    break;
                }
                segment.range[1] = row_start + next;
                (column, start) = (next, next);
            }
            this.runs.next();
        }
        SEGMENTS - free.len()
    }
}
