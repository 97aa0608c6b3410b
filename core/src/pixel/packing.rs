//! Turns drawn pixels into a panel's bytes, in place.
//!
//! Reading and writing overlap, but each format's order reads a byte before it is replaced.

use core::cell::Cell;

use super::{dither, from_565};

/// Where drawn pixels lie on the screen, and whether they are dithered when levels are dropped.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub corner: [usize; 2],
    pub size: [usize; 2],
    pub dither: bool,
}

pub(crate) type Packer = fn(&mut [u16], &Layout);

impl Layout {
    pub fn pixels(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// The dither's threshold at (x, y) from the corner.
    #[inline(always)]
    pub fn threshold(&self, x: usize, y: usize) -> u32 {
        if self.dither {
            dither::fine_threshold(self.corner[0] + x, self.corner[1] + y)
        } else {
            dither::ROUND
        }
    }

    /// The grey of `bits` bits for `color` at (x, y) from the corner.
    #[inline(always)]
    pub fn level(&self, color: [u8; 3], bits: usize, x: usize, y: usize) -> u32 {
        (luma(color) * ((1 << bits) - 1) * 257 + (self.threshold(x, y) << 8)) >> 16
    }
}

/// A colour buffer's bytes. Outside it, they read as zero and ignore writes.
#[derive(Clone, Copy)]
pub(crate) struct Bytes<'a>(&'a [Cell<u8>]);

impl<'a> Bytes<'a> {
    pub fn of(drawn: &'a mut [u16]) -> Self {
        Self(Cell::from_mut(bytemuck::must_cast_slice_mut::<u16, u8>(drawn)).as_slice_of_cells())
    }

    #[inline(always)]
    fn get<const N: usize>(self, pixel: usize) -> [u8; N] {
        self.0.as_chunks::<N>().0.get(pixel).map_or([0; N], |bytes| bytes.each_ref().map(Cell::get))
    }

    /// Sets pixel number `pixel`, in a format of `N` bytes.
    #[inline(always)]
    pub fn set<const N: usize>(self, pixel: usize, value: [u8; N]) {
        if let Some(bytes) = self.0.as_chunks::<N>().0.get(pixel) {
            bytes.iter().zip(value).for_each(|(byte, value)| byte.set(value));
        }
    }

    /// The colour of a drawn pixel, which is RGB888 if `deep` and RGB565 otherwise.
    #[inline(always)]
    pub fn color(self, pixel: usize, deep: bool) -> [u8; 3] {
        if deep { self.get(pixel) } else { from_565(u16::from_le_bytes(self.get(pixel))) }
    }
}

pub(super) fn swap_bytes(drawn: &mut [u16], layout: &Layout) {
    let drawn = drawn.get_mut(..layout.pixels()).unwrap_or_default();
    let (head, pairs, tail) = bytemuck::pod_align_to_mut::<u16, u32>(drawn);
    head.iter_mut().chain(tail).for_each(|pixel| *pixel = pixel.swap_bytes());
    pairs.iter_mut().for_each(|pair| *pair = pair.swap_bytes().rotate_left(16));
}

/// From RGB565 to three bytes.
pub(super) fn widen(drawn: &mut [u16], layout: &Layout) {
    let bytes = Bytes::of(drawn);
    (0..layout.pixels()).rev().for_each(|pixel| bytes.set(pixel, bytes.color(pixel, false)));
}

/// From RGB888 to one byte.
pub(super) fn gray(drawn: &mut [u16], layout: &Layout) {
    let bytes = Bytes::of(drawn);
    (0..layout.pixels()).for_each(|pixel| bytes.set(pixel, [luma(bytes.color(pixel, true)) as u8]));
}

/// From RGB565 to bytes that each hold `COLUMNS` by `ROWS` pixels.
pub(super) fn cells<const COLUMNS: usize, const ROWS: usize>(drawn: &mut [u16], layout: &Layout) {
    let (bytes, [width, height], bits) = (Bytes::of(drawn), layout.size, 8 / (COLUMNS * ROWS));
    let across = width.div_ceil(COLUMNS);
    for row in 0..height.div_ceil(ROWS) {
        for column in 0..across {
            let byte = (0..COLUMNS * ROWS).fold(0, |byte, place| {
                // The last row of a page goes in first, to end in the high bit.
                let (x, y) = (column * COLUMNS + place % COLUMNS, row * ROWS + ROWS - 1 - place % ROWS);
                let color = if x < width && y < height { bytes.color(y * width + x, false) } else { [0; 3] };
                byte << bits | layout.level(color, bits, x, y)
            });
            bytes.set(row * across + column, [byte as u8]);
        }
    }
}

/// Rec. 601's weights.
fn luma([r, g, b]: [u8; 3]) -> u32 {
    (77 * u32::from(r) + 150 * u32::from(g) + 29 * u32::from(b) + 128) >> 8
}
