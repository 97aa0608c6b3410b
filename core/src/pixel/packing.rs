//! Turns drawn pixels into a panel's bytes, in place.
//!
//! Input and output share one buffer. Each format goes through it in an order that reads every byte before overwriting it.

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

    /// The dither's thresholds for the first eight pixels of row `y`, and so for each later eight.
    pub fn thresholds(&self, y: usize) -> &'static [u8; 8] {
        if self.dither {
            dither::fine_thresholds(self.corner[0], self.corner[1] + y)
        } else {
            &[dither::ROUND as u8; 8]
        }
    }

    /// Keeps only the pixels in `kept`, which lies within the layout, and moves them to the start of `drawn`.
    #[cfg(feature = "embedded-graphics")]
    #[inline(never)]
    pub fn crop(&mut self, drawn: &mut [u16], pixel_bytes: usize, kept: crate::Rect) {
        let bytes = cells_of(bytemuck::must_cast_slice_mut::<u16, u8>(drawn));
        let [left, top, width, height] = [kept.left, kept.top, kept.width(), kept.height()].map(usize::from);
        let mut unwritten = bytes.iter();
        for y in top..top + height {
            let start = (y - self.corner[1]) * self.size[0] + left - self.corner[0];
            let row = bytes.get(start * pixel_bytes..(start + width) * pixel_bytes).unwrap_or_default();
            row.iter().zip(&mut unwritten).for_each(|(from, to)| to.set(from.get()));
        }
        (self.corner, self.size) = ([left, top], [width, height]);
    }

    /// Replaces each RGB888 pixel by the 16 bits that `convert` makes of its colour and its dither threshold.
    #[cfg(feature = "embedded-graphics")]
    #[inline(always)]
    pub fn narrow(&self, drawn: &mut [u16], convert: impl Fn([u8; 3], u32) -> u16) {
        let bytes = cells_of(bytemuck::must_cast_slice_mut::<u16, u8>(drawn));
        let mut pixels = bytes.as_chunks::<3>().0.iter().zip(bytes.as_chunks::<2>().0);
        for y in 0..self.size[1] {
            let thresholds = self.thresholds(y);
            for (x, (from, to)) in (0..self.size[0]).zip(&mut pixels) {
                let [low, high] = convert(get(from), thresholds[x % 8].into()).to_le_bytes();
                to[0].set(low);
                to[1].set(high);
            }
        }
    }

    /// Replaces each RGB565 pixel by its grey level, from 0 to `top`.
    #[inline(never)]
    pub fn quantize(&self, mut drawn: &mut [u16], top: u32) {
        #[inline(never)]
        fn gray_of(pixel: u16, top: u32) -> u32 {
            scaled_gray(from_565(pixel), top)
        }
        // Backgrounds and flat faces are runs of one colour, so the last grey is kept.
        let (mut last, mut gray) = (0, 0);
        let mut convert = |(pixel, &threshold): (&mut u16, &u8)| {
            if *pixel != last {
                (last, gray) = (*pixel, gray_of(*pixel, top));
            }
            *pixel = ((gray + u32::from(threshold)) >> 8) as u16;
        };
        for y in 0..self.size[1] {
            let (eights, rest) = drawn.split_off_mut(..self.size[0]).unwrap_or_default().as_chunks_mut::<8>();
            let thresholds = self.thresholds(y);
            eights.iter_mut().for_each(|eight| eight.iter_mut().zip(thresholds).for_each(&mut convert));
            rest.iter_mut().zip(thresholds).for_each(&mut convert);
        }
    }
}

/// The grey of `color`, from 0 to `top`, with 8 fraction bits for a threshold to round.
#[inline(always)]
pub(crate) fn scaled_gray(color: [u8; 3], top: u32) -> u32 {
    (luma(color) * top * 257) >> 8
}

/// Brightness from 0 to 255, by Rec. 601's weights.
#[inline(always)]
pub(crate) const fn luma([r, g, b]: [u8; 3]) -> u32 {
    (77 * r as u32 + 150 * g as u32 + 29 * b as u32 + 128) >> 8
}

fn cells_of<T>(values: &mut [T]) -> &[Cell<T>] {
    Cell::from_mut(values).as_slice_of_cells()
}

#[inline(always)]
fn get([r, g, b]: &[Cell<u8>; 3]) -> [u8; 3] {
    [r.get(), g.get(), b.get()]
}

#[inline(always)]
fn set_byte(drawn: &mut [u16], at: usize, value: u16) {
    if let Some(byte) = bytemuck::must_cast_slice_mut::<u16, u8>(drawn).get_mut(at) {
        *byte = value as u8;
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
    let bytes = cells_of(bytemuck::must_cast_slice_mut::<u16, u8>(drawn));
    let wide = bytes.as_chunks::<3>().0.get(..layout.pixels()).unwrap_or_default();
    let narrow = bytes.as_chunks::<2>().0.get(..wide.len()).unwrap_or_default();
    for (to, [low, high]) in wide.iter().zip(narrow).rev() {
        // Each channel's top bits are repeated below it, as in `from_565`.
        let (low, high) = (u32::from(low.get()), u32::from(high.get()));
        to[0].set((high & 0xF8 | high >> 5) as u8);
        to[1].set((high << 5 | low >> 5 << 2 | high >> 1 & 3) as u8);
        to[2].set((low << 3 | low >> 2 & 7) as u8);
    }
}

/// From RGB888 to one byte.
pub(super) fn gray(drawn: &mut [u16], layout: &Layout) {
    let bytes = cells_of(bytemuck::must_cast_slice_mut::<u16, u8>(drawn));
    let colors = bytes.as_chunks::<3>().0.get(..layout.pixels()).unwrap_or_default();
    colors.iter().zip(bytes).for_each(|(from, to)| to.set(luma(get(from)) as u8));
}

/// From RGB565 to bytes that each hold `PIXELS` of a row, the leftmost in the high bits.
pub(super) fn rows<const PIXELS: usize>(drawn: &mut [u16], layout: &Layout) {
    let ([width, height], bits, mut written) = (layout.size, 8 / PIXELS, 0);
    layout.quantize(drawn, (1 << bits) - 1);
    let join = |levels: &[u16]| levels.iter().fold(0, |byte, level| byte << bits | level);
    for start in (0..height).map(|y| y * width) {
        let (mut at, end) = (start, start + width);
        while let Some(levels) = drawn.get(at..end).and_then(<[u16]>::first_chunk::<PIXELS>) {
            let byte = join(levels);
            set_byte(drawn, written, byte);
            (at, written) = (at + PIXELS, written + 1);
        }
        if let Some(levels @ [_, ..]) = drawn.get(at..end) {
            let byte = join(levels) << (bits * (PIXELS - levels.len() % PIXELS));
            set_byte(drawn, written, byte);
            written += 1;
        }
    }
}

/// From RGB565 to bytes that each hold eight pixels of a column, the top one in the low bit.
pub(super) fn pages(drawn: &mut [u16], layout: &Layout) {
    let [width, height] = layout.size;
    layout.quantize(drawn, 1);
    for page in 0..height.div_ceil(8) {
        let start = page * 8 * width;
        for x in 0..width {
            let level = |y: usize| drawn.get(start + y * width + x).copied().unwrap_or(0);
            // Rows below the band are masked off.
            let byte =
                (0..8).fold(0, |byte, y| byte | (level(y) & 1) << y) & !(0xFF << (height - page * 8).min(8));
            set_byte(drawn, page * width + x, byte);
        }
    }
}
