//! Cuts runs of visible pixels into segments.

use core::hint::cold_path;
use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Room;
use crate::math::each;
use crate::math::hint::{keep_rolled, opaque_address, opaque_ref, park, parked, settled, together};
use crate::pipeline::raster::{ROWS_AT_ONCE, Run, Runs, Span};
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
struct Cutter<'a> {
    /// Part of a slice that lives for `'a`.
    runs: Range<*const Run>,
    /// Where the first of them goes on.
    column: i32,
    spans: &'a [Span; ROWS_AT_ONCE],
    first_row: i32,
    stride: i32,
    /// The pixels in a whole segment.
    length: i32,
}

/// Cuts runs into segments, and fills in the range and the [`Seed`] of each. Whenever the room is full,
/// and at the end, hands it to `flush` with the number of segments.
#[cfg_attr(not(compact), inline(never))]
pub(super) fn cut(runs: &mut Runs<'_>, stride: i32, mut flush: impl FnMut(&mut Room, usize)) {
    let Runs { list, spans, first_row, .. } = *runs;
    let (column, length) = (list.first().map_or(0, |run| run.start.into()), runs.room.perspective.segment);
    let mut cutter = Cutter { runs: list.as_ptr_range(), column, spans, first_row, stride, length };
    while !cutter.runs.is_empty() {
        // SAFETY: that was just checked.
        let count = unsafe { cutter.fill(&mut runs.room.segments) };
        flush(runs.room, count);
    }
}

impl Cutter<'_> {
    /// Fills in as many segments as there are or fit, and returns their number.
    ///
    /// # Safety
    /// Some run must be left.
    #[inline(never)]
    unsafe fn fill(&mut self, segments: &mut [Segment; SEGMENTS]) -> usize {
        let (Range { start: first, end: full }, mut start) = (segments.as_mut_ptr_range(), self.column);
        let (mut free, mut at) = (first, self.runs.start);
        'runs: loop {
            // SAFETY: there is a run to start with, and the loop ends after the last.
            let run = unsafe { &*at };
            let (row, run_end) = (i32::from(parked(&run.row)), i32::from(parked(&run.end)));
            let (spans, mut first_row) = (parked(&self.spans), parked(&self.first_row));
            let (mut stride, mut length) = (parked(&self.stride), parked(&self.length));
            together!(first_row, stride, length);
            let span = opaque_ref(&spans[row as usize % ROWS_AT_ONCE]);
            let [mut column, span_end] = each!(|side in 0, 1| parked(&span[side]));
            let row = row + first_row;
            let row_at = row * stride;
            while column + length <= start {
                cold_path();
                column += length;
                keep_rolled();
            }
            loop {
                if free == parked(&full) {
                    cold_path();
                    break 'runs;
                }
                // SAFETY: it is one of `segments`, as it is not their end.
                let segment = unsafe { &mut *free };
                let next = (column + length).min(span_end);
                let middle = settled((column + next) >> 1);
                let seed: &mut Seed = bytemuck::must_cast_mut(&mut segment.first);
                park(&mut seed.column, middle);
                park(&mut seed.row, row);
                park(&mut seed.lead, start - middle);
                park(&mut seed.reach, middle - column);
                park(&mut segment.range[0], row_at + start);
                if next >= run_end {
                    park(&mut segment.range[1], row_at + run_end);
                    free = opaque_address(free.wrapping_add(1));
                    break;
                }
                park(&mut segment.range[1], row_at + next);
                free = opaque_address(free.wrapping_add(1));
                (column, start) = (next, next);
            }
            at = opaque_address(at.wrapping_add(1));
            if at == parked(&self.runs.end) {
                break;
            }
            // SAFETY: it is one of the runs, as it is not their end.
            start = parked(unsafe { &(*at).start }).into();
        }
        (self.runs.start, self.column) = (at, start);
        // SAFETY: both lie in `segments`.
        unsafe { free.offset_from_unsigned(first) }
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
