//! One bit for each pixel of a rectangle: whether any of some triangles covers it.

use core::ops::Range;

use crate::Precision;
use crate::math::DESKTOP;
use crate::math::wide::leading_zeros;
use crate::pipeline::raster::{RasterBuffers, Triangle, find_spans};

/// Room for a mask. It holds at least one row of the widest picture, and lies on the stack.
pub(crate) type MaskWords = [u32; if DESKTOP { 2048 } else { 256 }];

pub(crate) struct Mask<'a> {
    /// Row after row, each from the highest bit of a new word.
    words: &'a mut [u32],
    stride: usize,
    left: i32,
    width: i32,
    height: i32,
}

impl<'a> Mask<'a> {
    /// A clear mask for `columns`, and for as many of `height` rows as fit.
    pub fn new(words: &'a mut MaskWords, columns: Range<i32>, height: u16) -> Self {
        let (stride, room) = (columns.len().div_ceil(32).max(1), words.len());
        let height = if usize::from(height) * stride <= room { height.into() } else { room / stride };
        let words = &mut words[..(height * stride).min(room)];
        words.fill(0);
        Self { words, stride, left: columns.start, width: columns.len() as i32, height: height as i32 }
    }

    pub fn height(&self) -> u16 {
        self.height as u16
    }

    /// Adds the pixels of a triangle, whose positions count from the mask's first row.
    #[inline(always)]
    pub fn cover<P: Precision>(&mut self, triangle: &Triangle<'_, P>, buffers: &mut RasterBuffers) {
        let mut rows = triangle.rows(self.height);
        while !rows.is_empty() {
            let spans = find_spans(triangle, [rows.start, rows.end], buffers);
            self.cover_spans(rows.start as usize, spans);
            rows.start += spans.len().max(1) as i32;
        }
    }

    /// `spans` are those of the rows from `first` on.
    #[inline(never)]
    fn cover_spans(&mut self, first: usize, spans: &[[i32; 2]]) -> Option<()> {
        let mut row = first * self.stride;
        for span in spans {
            let (start, end) = ((span[0] - self.left).max(0), (span[1] - self.left).min(self.width));
            if start < end {
                let (start, last) = (start as usize, end as usize - 1);
                let (from_start, to_last) = (u32::MAX >> (start % 32), u32::MAX << (!last % 32));
                if start / 32 == last / 32 {
                    *self.words.get_mut(row + start / 32)? |= from_start & to_last;
                } else {
                    cover_words(self.words.get_mut(row + start / 32..=row + last / 32)?, from_start, to_last);
                }
            }
            row += self.stride;
        }
        Some(())
    }

    /// Calls `visit` with the row and the columns of each run of covered pixels. A long one comes in parts.
    #[inline(always)]
    pub fn for_each_run(&self, mut visit: impl FnMut(i32, Range<i32>)) {
        let (mut row, mut first) = (0, 0);
        for &word in &*self.words {
            let (mut bits, mut column) = (word, self.left + first);
            while bits != 0 {
                let clear = leading_zeros(bits) % 32;
                let set = leading_zeros(!(bits << clear));
                column += (clear + set) as i32;
                visit(row, column - set as i32..column);
                bits = bits.checked_shl(clear + set).unwrap_or(0);
            }
            (row, first) = if first + 32 < self.width { (row, first + 32) } else { (row + 1, 0) };
        }
    }
}

/// Sets these bits of the first and the last of `words`, and all of those between.
#[inline(never)]
fn cover_words(words: &mut [u32], of_first: u32, of_last: u32) {
    if let [first, between @ .., last] = words {
        (*first, *last) = (*first | of_first, *last | of_last);
        if !between.is_empty() {
            between.fill(u32::MAX);
        }
    }
}
