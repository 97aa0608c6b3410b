//! The depth test for triangles of any size: from spans to runs of visible pixels.
#![expect(unsafe_code, reason = "with slices, a row of a dozen pixels takes half as long again")]

use core::ops::Range;

use super::runs::ROWS_AT_ONCE;
use super::{Plane, Run};
use crate::Precision;
use crate::math::wide::THUMB1;
use crate::math::{each, hint};
use crate::pipeline::raster::passes;
use crate::pipeline::raster::triangle::Span;

/// Spans that are still to be tested.
pub(super) struct DepthTest<'a, P: Precision> {
    /// Its row 0 is the first span's.
    pub plane: Plane<P>,
    pub stride: usize,
    pub spans: &'a [Span; ROWS_AT_ONCE],
    pub rows: Range<usize>,
    /// The column at which the first of `rows` resumes.
    pub column: i32,
    /// Whether pixels that pass store their depth.
    pub writes: bool,
}

impl<P: Precision> DepthTest<'_, P> {
    /// Tests depth until the rows end or `runs` is full, and returns the number of runs. `depths` start at row 0.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub fn find_runs(&mut self, depths: &mut [P::Depth], runs: &mut [Run; ROWS_AT_ONCE]) -> usize {
        let (mut row, mut start, step) = (self.rows.start, self.column, self.plane.dx);
        let (first, buffer, size) = (runs.as_mut_ptr(), depths.as_mut_ptr(), depths.len());
        // SAFETY: both lie in `runs`.
        let found = |free: *mut Run| unsafe { free.offset_from_unsigned(first) };
        // There is a free run for each row before `stop`.
        let (mut free, mut stop) = (first, self.rows.end.min(row + ROWS_AT_ONCE));
        let mut end = self.spans[row % ROWS_AT_ONCE][1];
        while row < hint::reload(&stop) {
            // Working each row out afresh takes fewer registers than stepping from the one before.
            let (stride, size, buffer) =
                (hint::reload(&self.stride), hint::reload(&size), hint::reload(&buffer));
            let [from, to] = each!(|i in 0, 1| (row * stride).wrapping_add([start, end][i] as usize));
            if from < to && to <= size {
                debug_assert!(found(free) < ROWS_AT_ONCE);
                // SAFETY: this row is before `stop`.
                let run = hint::barrier_mut(unsafe { &mut *free });
                *run = Run { row: row as u16, start: start as u16, end: end as u16 };
                let plane = hint::barrier_ref(&self.plane);
                let depth = Plane::<P> { dx: step, ..*plane }.at(start, row as i32);
                let mut rest =
                    Pixels::<P> { at: buffer.wrapping_add(from), end: buffer.wrapping_add(to), depth, step };
                let all_pass = match self.writes {
                    true => rest.write_over_background() || rest.skip_while::<true, true>(),
                    false => rest.skip_while::<true, false>(),
                };
                if all_pass {
                    free = hint::barrier(free.wrapping_add(1));
                } else {
                    hint::cold_path();
                    end = hint::reload(&run.end).into();
                    run.end = (end - rest.len()) as u16;
                    free = free.wrapping_add((run.end != run.start).into());
                    if !rest.skip_while::<false, false>() {
                        (start, stop) = (end - rest.len(), stop.min(row + ROWS_AT_ONCE - found(free)));
                        continue;
                    }
                }
            }
            row = hint::opaque(row + 1);
            [start, end] = hint::reload_each(hint::barrier_ref(&self.spans[row % ROWS_AT_ONCE]));
        }
        (self.rows.start, self.column) = (row, start);
        found(free)
    }
}

/// What is left of a span: from `at` to before `end`, all in one depth buffer.
struct Pixels<P: Precision> {
    at: *mut P::Depth,
    end: *mut P::Depth,
    depth: P::Interpolant,
    step: P::Interpolant,
}

impl<P: Precision> Pixels<P> {
    #[inline(always)]
    fn len(&self) -> i32 {
        ((self.end.addr() - self.at.addr()) / size_of::<P::Depth>()) as i32
    }

    /// The next pixel's depth.
    #[inline(always)]
    fn next_depth(&mut self) -> P::Depth {
        let (depth, next) = (P::depth(self.depth), P::advance(self.depth, self.step, 1));
        self.depth = if P::FINE { next } else { P::to_interpolant(hint::opaque(P::whole_part(next))) };
        depth
    }

    /// Goes on while pixels are `VISIBLE`, or else while they are hidden. True if none is left.
    #[inline(always)]
    fn skip_while<const VISIBLE: bool, const WRITES: bool>(&mut self) -> bool {
        while self.at != self.end {
            debug_assert!(self.at < self.end);
            // SAFETY: it is one of those that are left.
            let stored = unsafe { &mut *self.at };
            if passes::<P>(self.depth, *stored) != VISIBLE {
                return false;
            }
            let depth = self.next_depth();
            if WRITES {
                *stored = depth;
            }
            self.at = hint::barrier(self.at.wrapping_add(1));
        }
        true
    }

    /// Writes depth for as long as there is only background. Most pixels are the first to be drawn at their place, and
    /// four of those take one test. There is at least one pixel. True if none is left.
    #[inline(always)]
    fn write_over_background(&mut self) -> bool {
        // Thumb-1 reads only aligned words, so there an odd pixel can be left at either end.
        let end = if THUMB1 { self.end.map_addr(|end| end & !3) } else { self.end };
        let has = |pixels: &Self, count: usize| {
            end.addr().wrapping_sub(pixels.at.addr()) & (count * size_of::<P::Depth>()) != 0
        };
        // SAFETY: each takes no more than what lies before `self.end`, and leaves `at` aligned as `end` is.
        unsafe {
            if has(self, 1) && !self.write_if_clear::<1>() || has(self, 2) && !self.write_if_clear::<2>() {
                return false;
            }
            while self.at != end {
                if !self.write_if_clear::<4>() {
                    return false;
                }
            }
        }
        !THUMB1 || end == self.end
    }

    /// Writes the next `N` pixels if nothing is drawn at any of them, and says whether it did.
    ///
    /// # Safety
    /// `N` pixels must be left. In Thumb-1, `at` must be word-aligned if `N` is above 1.
    #[inline(always)]
    unsafe fn write_if_clear<const N: usize>(&mut self) -> bool {
        let (paired, words) = (N > 1 && size_of::<P::Depth>() == 2, self.at.cast::<u32>());
        debug_assert!(self.len() >= N as i32 && (!paired || !THUMB1 || words.is_aligned()));
        // SAFETY: the caller guarantees that `N` pixels are left.
        unsafe {
            let stored = each!(|i in 0, 1, 2, 3| match paired {
                true if 2 * i < N && THUMB1 => words.add(i).read(),
                true if 2 * i < N => words.add(i).read_unaligned(),
                false if i < N => self.at.add(i).read().into(),
                _ => 0,
            });
            if stored[0] | stored[1] | stored[2] | stored[3] != 0 {
                hint::cold_path();
                return false;
            }
            each!(|i in 0, 1, 2, 3| if paired && 2 * i < N {
                let both = hint::opaque(self.next_depth().into() | self.next_depth().into() << 16);
                if THUMB1 { words.add(i).write(both) } else { words.add(i).write_unaligned(both) }
            } else if !paired && i < N {
                self.at.add(i).write(self.next_depth());
            });
        }
        self.at = hint::barrier(self.at.wrapping_add(N));
        true
    }
}
