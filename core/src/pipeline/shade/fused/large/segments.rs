//! Cuts runs of visible pixels into segments.

use core::hint::cold_path;

use bytemuck::{Pod, Zeroable};

use crate::math::hint::{keep_rolled, park};
use crate::pipeline::raster::{ROWS_AT_ONCE, Run, Span};
use crate::pipeline::shade::fused::Words;

/// The segments that are coloured in one pass.
pub(super) const SEGMENTS: usize = 16;

/// Pixels of one row whose values step evenly: at least one, and all within the band.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Segment {
    /// The numbers of its first pixel and of the one after its last.
    pub range: [i32; 2],
    pub first: Words,
    pub step: Words,
}

/// Runs that are still to be cut into segments.
pub(super) struct Cutter<'a> {
    pub runs: &'a [Run],
    pub spans: &'a [Span; ROWS_AT_ONCE],
    pub first_row: i32,
    pub stride: i32,
    /// The pixels in a whole segment.
    pub length: i32,
    /// The column where the first run goes on, if it has been cut into already; else 0.
    pub resume: i32,
}

impl Cutter<'_> {
    /// Fills in the range and the [`Seed`] of as many segments as there are or fit, and returns their number.
    #[inline(never)]
    pub fn cut(&mut self, segments: &mut [Segment; SEGMENTS]) -> usize {
        let (mut free, mut runs, mut resume) =
            (segments.iter_mut(), self.runs.iter(), core::mem::take(&mut self.resume));
        while let Some(run) = runs.as_slice().first() {
            keep_rolled();
            let (row, mut start, run_end) =
                (i32::from(run.row), i32::from(run.start).max(resume), i32::from(run.end));
            let [mut column, span_end] = self.spans[row as usize % ROWS_AT_ONCE];
            let (row, length) = (row + self.first_row, self.length);
            let row_at = row * self.stride;
            while column + length <= start {
                cold_path();
                column += length;
                keep_rolled();
            }
            loop {
                let Some(segment) = free.next() else {
                    (self.runs, self.resume) = (runs.as_slice(), start);
                    return SEGMENTS;
                };
                let next = (column + length).min(span_end);
                let middle = (column + next) >> 1;
                let seed: &mut Seed = bytemuck::must_cast_mut(&mut segment.first);
                park(&mut seed.column, middle);
                park(&mut seed.row, row);
                park(&mut seed.lead, start - middle);
                park(&mut seed.reach, middle - column);
                park(&mut segment.range[0], row_at + start);
                if next >= run_end {
                    park(&mut segment.range[1], row_at + run_end);
                    break;
                }
                park(&mut segment.range[1], row_at + next);
                (column, start) = (next, next);
            }
            (_, resume) = (runs.next(), 0);
        }
        self.runs = &[];
        SEGMENTS - free.len()
    }
}

/// Where a segment's values are worked out. It stands in the place of the first ones until they are.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Seed {
    pub column: i32,
    pub row: i32,
    /// From that column to the segment's first pixel.
    pub lead: i32,
    /// No pixel of the segment is further from that column.
    pub reach: i32,
}
