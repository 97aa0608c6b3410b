//! Stretches of a row whose 16-bit depth hardly changes: the background, or a level floor. The outline skips them.

use core::ops::Range;

use crate::pipeline::bulk::{count_clear, count_within};

/// A plateau's depths lie within a window of this many steps, which is a power of two.
const WINDOW: u32 = 16;
/// From this depth on, no step within the window is a jump.
const LEAST_DEPTH: u32 = 64 * WINDOW;

/// Eight pixels.
type Block = [u32; 4];

#[derive(Clone, Copy, Default)]
struct Plateau {
    start: usize,
    end: usize,
    /// The middle of its window.
    depth: u32,
}

/// The first few plateaus of a row.
#[derive(Clone, Copy, Default)]
pub(super) struct Plateaus {
    len: usize,
    list: [Plateau; 6],
}

impl Plateaus {
    /// Finds those of a `row` that has two depths to a word, from word `first` on.
    #[inline(never)]
    pub fn find(&mut self, row: &[u32], first: usize) {
        let (mut blocks, tail) = row.get(first..).unwrap_or_default().as_chunks();
        let end = 2 * (row.len() - tail.len());
        self.len = 0;
        while let Some(free) = self.list.get_mut(self.len) {
            // Most blocks that fail do so at their last pixel.
            let rise = |block: &Block| (block[3] >> 16).wrapping_sub(block[0] & 0xFFFF);
            while let [block, later @ ..] = blocks
                && rise(block).wrapping_add(WINDOW / 2) >= WINDOW
            {
                blocks = later;
            }
            let Some(depth) = blocks.first().map(|block| block[0] & 0xFFFF) else { break };
            let later = after_plateau(blocks, depth);
            if later.len() < blocks.len() {
                *free = Plateau { start: end - 8 * blocks.len(), end: end - 8 * later.len(), depth };
                self.len += 1;
            }
            // The next block has the step off this plateau.
            blocks = later.get(1..).unwrap_or_default();
        }
    }

    /// Calls `scan` with all of `columns` but those in which no jump can lie, either way, given the row `above`.
    #[inline(always)]
    pub fn for_each_gap(&self, above: &Self, mut columns: Range<usize>, mut scan: impl FnMut(Range<usize>)) {
        let [mut owns, mut aboves] = [self, above].map(|row| row.list.get(..row.len).unwrap_or_default());
        while let ([own, later @ ..], [above, later_above @ ..]) = (owns, aboves) {
            // The step onto a plateau may be a jump, unless it starts the row.
            let (start, end) = (above.start.max(own.start + own.start.min(1)), own.end.min(above.end));
            if start < end
                && (own.depth | above.depth == 0
                    || own.depth.abs_diff(above.depth) + WINDOW <= own.depth >> 6)
            {
                if columns.start < start {
                    scan(columns.start..start.min(columns.end));
                }
                columns.start = end.max(columns.start);
            }
            if own.end == end { owns = later } else { aboves = later_above }
        }
        if !columns.is_empty() {
            scan(columns);
        }
    }
}

/// What is left of `blocks` after those that lie in the window around `depth`. The background's holds nothing else.
#[inline(always)]
fn after_plateau(blocks: &[Block], depth: u32) -> &[Block] {
    let depths = bytemuck::must_cast_slice(blocks);
    let count = match depth {
        0 => count_clear(depths),
        1..LEAST_DEPTH | 0xFF00.. => 0,
        _ => count_within(depths, (depth - WINDOW / 2) * 0x1_0001, !((WINDOW - 1) * 0x1_0001)),
    };
    blocks.get(count / 8..).unwrap_or_default()
}
