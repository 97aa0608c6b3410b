//! The depth test for triangles of any size: from spans to runs of visible pixels.
#![expect(unsafe_code, reason = "with slices, a row of a dozen pixels takes half as long again")]

use core::hint::cold_path;
use core::ops::Range;

use super::{Plane, ROWS_AT_ONCE, Run, Span};
use crate::Precision;
use crate::math::each;
use crate::math::hint::{keep_branch, opaque, opaque_address, opaque_ref, park, parked, together};
use crate::math::wide::NARROW;

/// Spans that are still to be tested.
pub(super) struct Tester<'a, P: Precision> {
    /// Its row 0, and that of `depths`, is the first span's.
    pub nearness: Plane<P>,
    pub depths: &'a mut [P::Depth],
    pub stride: usize,
    pub spans: &'a [Span; ROWS_AT_ONCE],
    pub rows: Range<usize>,
    /// Where the first of `rows` goes on.
    pub column: i32,
}

impl<P: Precision> Tester<'_, P> {
    /// Tests and writes depth until the rows end or `runs` is full, and returns the number of runs.
    #[cfg_attr(not(any(target_pointer_width = "64", compact)), inline(never))]
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    pub fn test(&mut self, runs: &mut [Run; ROWS_AT_ONCE]) -> usize {
        let (mut row, mut start, step) = (self.rows.start, self.column, self.nearness.dx);
        let (first, buffer, size) = (runs.as_mut_ptr(), self.depths.as_mut_ptr(), self.depths.len());
        // SAFETY: both lie in `runs`.
        let found = |free: *mut Run| unsafe { free.offset_from_unsigned(first) };
        // There is a free run for each row before `stop`.
        let (mut free, mut stop) = (first, self.rows.end.min(row + ROWS_AT_ONCE));
        let mut end = self.spans[row % ROWS_AT_ONCE][1];
        while row < parked(&stop) {
            // Working each row out afresh takes fewer registers than stepping from the one before.
            let (mut stride, mut size, mut buffer) = (parked(&self.stride), parked(&size), parked(&buffer));
            together!(stride, size, buffer);
            let [from, to] = each!(|i in 0, 1| (row * stride).wrapping_add([start, end][i] as usize));
            if from < to && to <= size {
                // SAFETY: this row is before `stop`.
                let run = unsafe { &mut *free };
                park(&mut run.row, row as u16);
                park(&mut run.start, start as u16);
                park(&mut run.end, end as u16);
                let (mut origin, mut dy) = (parked(&self.nearness.origin), parked(&self.nearness.dy));
                if !P::FINE {
                    let mut both = [P::from_level(origin), P::from_level(dy)];
                    together!(both[0], both[1]);
                    [origin, dy] = [P::to_level(both[0]), P::to_level(both[1])];
                }
                let level = Plane::<P> { origin, dx: step, dy }.at(start, row as i32);
                let mut rest =
                    Pixels::<P> { at: buffer.wrapping_add(from), end: buffer.wrapping_add(to), level, step };
                if !rest.take_clear() && !rest.pass::<true>() {
                    cold_path();
                    end = parked(&run.end).into();
                    run.end = (end - rest.len()) as u16;
                    free = free.wrapping_add((run.end != parked(&run.start)).into());
                    if !rest.pass::<false>() {
                        (start, stop) = (end - rest.len(), stop.min(row + ROWS_AT_ONCE - found(free)));
                        continue;
                    }
                } else {
                    free = opaque_address(free.wrapping_add(1));
                }
            }
            row = opaque(row as u32 + 1) as usize;
            let span = opaque_ref(&parked(&self.spans)[row % ROWS_AT_ONCE]);
            [start, end] = each!(|side in 0, 1| parked(&span[side]));
        }
        (self.rows.start, self.column) = (row, start);
        found(free)
    }
}

/// What is left of a span: from `at` to before `end`, all in one depth buffer.
struct Pixels<P: Precision> {
    at: *mut P::Depth,
    end: *mut P::Depth,
    level: P::Level,
    step: P::Level,
}

impl<P: Precision> Pixels<P> {
    #[inline(always)]
    fn len(&self) -> i32 {
        ((self.end.addr() - self.at.addr()) / size_of::<P::Depth>()) as i32
    }

    /// The depth at `level`, which then steps on.
    #[inline(always)]
    fn next_depth(&mut self) -> P::Depth {
        let (depth, next) = (P::depth(self.level), P::advance(self.level, self.step, 1));
        self.level = if P::FINE { next } else { P::to_level(opaque(P::from_level(next) as u32) as i32) };
        depth
    }

    /// Goes on while pixels are visible, and writes their depth, or else while they are hidden. True
    /// if none is left.
    #[inline(always)]
    fn pass<const VISIBLE: bool>(&mut self) -> bool {
        while self.at != self.end {
            // SAFETY: it is one of those that are left.
            let old = unsafe { &mut *self.at };
            if (*old <= P::depth(self.level)) != VISIBLE {
                return false;
            }
            let depth = self.next_depth();
            if VISIBLE {
                *old = depth;
            }
            self.at = opaque_address(self.at.wrapping_add(1));
        }
        true
    }

    /// Most pixels are the first to be drawn at their place, and four of those take one test. There is
    /// at least one pixel. True if none is left.
    #[inline(always)]
    fn take_clear(&mut self) -> bool {
        // Cortex-M0 reads only aligned words, so there an odd pixel can be left at either end.
        let end = if NARROW { self.end.map_addr(|end| end & !3) } else { self.end };
        let has = |pixels: &Self, count: usize| {
            end.addr().wrapping_sub(pixels.at.addr()) & (count * size_of::<P::Depth>()) != 0
        };
        // SAFETY: each takes no more than what lies before `self.end`, and leaves `at` aligned as `end` is.
        unsafe {
            if has(self, 1) && !self.take::<1>() || has(self, 2) && !self.take::<2>() {
                return false;
            }
            while self.at != end {
                if !self.take::<4>() {
                    return false;
                }
            }
        }
        !NARROW || end == self.end
    }

    /// Writes the next `N` pixels if nothing is drawn at any of them, and says whether it did.
    ///
    /// # Safety
    /// That many are left. On Cortex-M0, more than one start at a whole word.
    #[inline(always)]
    unsafe fn take<const N: usize>(&mut self) -> bool {
        let (paired, words) = (N > 1 && !P::FINE && cfg!(target_endian = "little"), self.at.cast::<u32>());
        // SAFETY: the caller vouches for the pixels.
        unsafe {
            let old = each!(|i in 0, 1, 2, 3| match paired {
                true if 2 * i < N && NARROW => words.add(i).read(),
                true if 2 * i < N => words.add(i).read_unaligned(),
                false if i < N => self.at.add(i).read().into(),
                _ => 0,
            });
            if old[0] | old[1] | old[2] | old[3] != 0 {
                cold_path();
                return false;
            }
            keep_branch();
            each!(|i in 0, 1, 2, 3| if paired && 2 * i < N {
                let both = opaque(self.next_depth().into() | self.next_depth().into() << 16);
                if NARROW { words.add(i).write(both) } else { words.add(i).write_unaligned(both) }
            } else if !paired && i < N {
                self.at.add(i).write(self.next_depth());
            });
        }
        self.at = opaque_address(self.at.wrapping_add(N));
        true
    }
}
