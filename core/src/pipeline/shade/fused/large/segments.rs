//! Cuts runs of visible pixels into segments.

use core::hint::cold_path;

use bytemuck::{Pod, Zeroable};

use super::Room;
use crate::math::each;
use crate::math::hint::{for_each, keep_rolled, park, parked, together};
use crate::pipeline::raster::{ROWS_AT_ONCE, Runs};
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

/// Cuts runs into segments, and fills in the range and the [`Seed`] of each. Whenever the room is full,
/// and at the end, hands it to `flush` with the number of segments.
#[inline(never)]
pub(super) fn cut(runs: &mut Runs<'_>, stride: i32, flush: &mut dyn FnMut(&mut Room, usize)) {
    let (kept, mut count) = ([runs.first_row, stride, runs.room.perspective.segment], 0);
    let (spans, room) = (runs.spans, &mut *runs.room);
    for_each(
        runs.list,
        #[inline(always)]
        |run| {
            let [row, mut start, run_end] =
                [&run.row, &run.start, &run.end].map(|part| i32::from(parked(part)));
            let [mut first_row, mut stride, mut length] = each!(|i| parked(&kept[i]));
            together!(first_row, stride, length);
            let [mut column, span_end] = parked(&spans)[row as usize % ROWS_AT_ONCE];
            let row = row + first_row;
            let row_at = row * stride;
            while column + length <= start {
                cold_path();
                column += length;
                keep_rolled();
            }
            loop {
                if count >= SEGMENTS {
                    cold_path();
                    flush(room, SEGMENTS);
                    count = 0;
                }
                let (segment, next) = (&mut room.segments[count], (column + length).min(span_end));
                let middle = (column + next) >> 1;
                let seed: &mut Seed = bytemuck::must_cast_mut(&mut segment.first);
                count += 1;
                park(&mut seed.column, middle);
                park(&mut seed.row, row);
                park(&mut seed.lead, start - middle);
                park(&mut seed.reach, middle - column);
                park(&mut segment.range[0], row_at + start);
                if next >= run_end {
                    return park(&mut segment.range[1], row_at + run_end);
                }
                park(&mut segment.range[1], row_at + next);
                (column, start) = (next, next);
            }
        },
    );
    flush(room, count);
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
