//! Ordered dither. Thresholds depend on the screen position alone, so every band agrees.

/// The threshold that rounds to nearest.
pub(crate) const ROUND: u32 = 128;

/// Bayer's order of a pixel in a square of `2^bits` a side.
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

/// A threshold from 2 to 254 that repeats every eight pixels, for formats with few levels.
pub(crate) fn fine_threshold(x: usize, y: usize) -> u32 {
    static SQUARE: [u8; 64] = {
        let (mut square, mut i) = ([0; 64], 0);
        while i < 64 {
            square[i as usize] = order(i % 8, i / 8, 3) as u8 * 4 + 2;
            i += 1;
        }
        square
    };
    SQUARE[y % 8 * 8 + x % 8].into()
}
