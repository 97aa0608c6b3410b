//! Ordered dither. Thresholds depend on the screen position alone, so every band agrees.

/// The threshold that rounds to nearest.
pub(crate) const ROUND: u32 = 128;

/// [`thresholds`] without dither.
pub(crate) const ROUND_ALL: u32 = ROUND * 0x0101_0101;

/// A pixel's entry in the Bayer matrix of `2^bits` a side.
const fn order(x: u32, y: u32, bits: u32) -> u32 {
    let (mut order, mut bit) = (0, 0);
    while bit < bits {
        order = order << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
        bit += 1;
    }
    order
}

/// Thresholds from 8 to 248 for the pixels from (x, y) on, one in each byte. The pattern repeats
/// every four pixels, so rotating the word right by a byte steps along the row.
#[inline(always)]
pub(crate) fn thresholds(x: i32, y: i32) -> u32 {
    static ROWS: [u32; 4] = {
        let (mut rows, mut i) = ([0; 4], 0);
        while i < 16 {
            rows[i as usize / 4] |= (order(i % 4, i / 4, 2) * 16 + 8) << (i % 4 * 8);
            i += 1;
        }
        rows
    };
    ROWS[y as usize & 3].rotate_right(x as u32 * 8)
}

/// Thresholds from 2 to 254 for the pixels from (x, y) on, for formats with few levels. They repeat
/// every eight pixels.
pub(crate) fn fine_thresholds(x: usize, y: usize) -> &'static [u8; 8] {
    // Each row is there twice, so that eight can be taken from any column.
    static ROWS: [[u8; 16]; 8] = {
        let (mut rows, mut i) = ([[0; 16]; 8], 0);
        while i < 128 {
            rows[i as usize / 16][i as usize % 16] = order(i % 8, i / 16, 3) as u8 * 4 + 2;
            i += 1;
        }
        rows
    };
    ROWS[y % 8].get(x % 8..).and_then(<[u8]>::first_chunk).unwrap_or(&[0; 8])
}
