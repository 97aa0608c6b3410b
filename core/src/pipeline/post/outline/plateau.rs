//! Stretches of a row whose 16-bit depth hardly changes, such as a level floor's. The outline skips them.

use core::ops::Range;

/// A plateau's depths lie within a window of this many steps, which is a power of two.
const WINDOW: u32 = 16;
/// From this depth on, no step within the window is a jump.
const LEAST_DEPTH: u32 = 64 * WINDOW;

/// Eight pixels.
type Block = [u32; 4];

#[derive(Clone, Copy, Default)]
struct Plateau {
    start: u16,
    end: u16,
    /// The first pixel's.
    depth: u16,
}

/// The first few plateaus of a row.
#[derive(Clone, Copy, Default)]
pub(super) struct Plateaus {
    list: [Plateau; 4],
    len: usize,
}

impl Plateaus {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds those in these `columns` of a `row` that has two depths to a word.
    #[inline(never)]
    pub fn find(&mut self, row: &[u32], columns: &Range<usize>) {
        let end = row.len().min(columns.end.div_ceil(2));
        let (mut blocks, tail) = row.get(columns.start / 2..end).unwrap_or_default().as_chunks();
        while let Some(free) = self.list.get_mut(self.len) {
            // Most blocks that fail do so at their last pixel.
            let is_level = |block: &Block| (block[0] & 0xFFFF).abs_diff(block[3] >> 16) < WINDOW / 2;
            while let [block, later @ ..] = blocks
                && !is_level(block)
            {
                blocks = later;
            }
            let Some(depth) = blocks.first().map(|block| block[0] & 0xFFFF) else { break };
            let count = level_blocks(blocks, depth);
            if count > 0 {
                let start = 2 * (end - tail.len()) - 8 * blocks.len();
                *free = Plateau { start: start as u16, end: (start + 8 * count) as u16, depth: depth as u16 };
                self.len += 1;
            }
            blocks = blocks.get(count.max(1)..).unwrap_or_default();
        }
    }

    /// Calls `scan` with all of `columns` but those in which no jump can lie, either way, given the row `above`.
    #[inline(always)]
    pub fn for_each_gap(&self, above: &Self, mut columns: Range<usize>, mut scan: impl FnMut(Range<usize>)) {
        for own in self.list.iter().take(self.len) {
            for above in above.list.iter().take(above.len) {
                let (start, end) =
                    (usize::from(above.start.max(own.start + 1)), usize::from(own.end.min(above.end)));
                let step = u32::from(own.depth.abs_diff(above.depth));
                let is_smooth = own.depth | above.depth == 0 || step + WINDOW <= u32::from(own.depth) >> 6;
                if start < end && is_smooth {
                    scan(columns.start..start.min(columns.end));
                    columns.start = end;
                }
            }
        }
        if !columns.is_empty() {
            scan(columns);
        }
    }
}

/// How many of the first `blocks` lie in the window around `depth`. The background's holds nothing else.
#[inline(never)]
fn level_blocks(blocks: &[Block], depth: u32) -> usize {
    let (least, outside) = match depth {
        0 => (0, u32::MAX),
        1..LEAST_DEPTH | 0xFF00.. => return 0,
        _ => ((depth - WINDOW / 2) * 0x1_0001, !((WINDOW - 1) * 0x1_0001)),
    };
    // A depth below the window borrows from its neighbour, but then has high bits itself.
    let lie_outside =
        |pairs: &[u32]| pairs.iter().fold(0, |all, pair| all | pair.wrapping_sub(least)) & outside != 0;
    let mut rest = blocks;
    while let Some((_, later)) =
        rest.split_first_chunk::<3>().filter(|(three, _)| !lie_outside(three.as_flattened()))
    {
        rest = later;
    }
    while let Some((_, later)) = rest.split_first().filter(|(block, _)| !lie_outside(*block)) {
        rest = later;
    }
    blocks.len() - rest.len()
}
