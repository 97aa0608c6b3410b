//! Pixel formats, as panels want them.

use core::cell::Cell;

use super::{dither, from_565};

/// The bytes that a band ends up as. Rows go from the top down, and each starts on a whole byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Three bytes: red, green, blue.
    #[default]
    Rgb888,
    /// Two bytes, the low one first, as frame buffers in memory have them.
    Rgb565,
    /// Two bytes, the high one first, as SPI panels such as the ST7789 and ILI9341 take them.
    Rgb565Be,
    /// Three bytes with RGB565's detail, for 18-bit panels such as the ILI9488. It draws several
    /// times faster than [`Format::Rgb888`].
    Rgb666,
    /// One byte of grey.
    Gray8,
    /// Two pixels to a byte, the left one in the high half.
    Gray4,
    /// Eight pixels to a byte, the leftmost in the high bit. 1 is lit.
    Mono,
    /// The SSD1306's pages: a byte is a column of eight pixels, the top one in the low bit.
    MonoPages,
}

impl Format {
    /// Every format, in the order of their numbers in a pack.
    pub const ALL: [Self; 8] = [
        Self::Rgb888,
        Self::Rgb565,
        Self::Rgb565Be,
        Self::Rgb666,
        Self::Gray8,
        Self::Gray4,
        Self::Mono,
        Self::MonoPages,
    ];

    /// Its name on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Rgb888 => "rgb888",
            Self::Rgb565 => "rgb565",
            Self::Rgb565Be => "rgb565be",
            Self::Rgb666 => "rgb666",
            Self::Gray8 => "gray8",
            Self::Gray4 => "gray4",
            Self::Mono => "mono",
            Self::MonoPages => "mono-pages",
        }
    }

    /// The length of a finished picture or band of this size.
    pub const fn frame_bytes(self, width: usize, height: usize) -> usize {
        match self {
            Self::Rgb888 | Self::Rgb666 => 3 * width * height,
            Self::Rgb565 | Self::Rgb565Be => 2 * width * height,
            Self::Gray8 => width * height,
            Self::Gray4 => width.div_ceil(2) * height,
            Self::Mono => width.div_ceil(8) * height,
            Self::MonoPages => width * height.div_ceil(8),
        }
    }

    /// The columns and rows that share a byte. A band starts on a multiple of them.
    pub const fn cell(self) -> (u16, u16) {
        match self {
            Self::Gray4 => (2, 1),
            Self::Mono => (8, 1),
            Self::MonoPages => (1, 8),
            _ => (1, 1),
        }
    }

    /// Whether bands are drawn in RGB888 before they are packed. The others are drawn in RGB565.
    pub const fn is_deep(self) -> bool {
        matches!(self, Self::Rgb888 | Self::Gray8)
    }

    /// Whether packing drops levels, and so does the dithering.
    pub(crate) const fn dithers_when_packed(self) -> bool {
        matches!(self, Self::Gray4 | Self::Mono | Self::MonoPages)
    }

    /// The `u16` entries that drawing and packing this many pixels takes.
    pub(crate) const fn working_len(self, pixels: usize) -> usize {
        if self.is_deep() || matches!(self, Self::Rgb666) { (3 * pixels).div_ceil(2) } else { pixels }
    }

    /// Turns drawn pixels into this format, in place. `corner` is the first pixel's screen position.
    pub(crate) fn pack(self, drawn: &mut [u16], corner: [usize; 2], size: [usize; 2], dither: bool) {
        let ([width, height], pixels) = (size, size[0] * size[1]);
        if self == Self::Rgb565Be {
            let (head, pairs, tail) =
                bytemuck::pod_align_to_mut::<u16, u32>(drawn.get_mut(..pixels).unwrap_or_default());
            head.iter_mut().chain(tail).for_each(|pixel| *pixel = pixel.swap_bytes());
            pairs.iter_mut().for_each(|pair| *pair = pair.swap_bytes().rotate_left(16));
            return;
        }
        // Reading and writing overlap, but each format's order reads a byte before it is replaced.
        let bytes = Cell::from_mut(bytemuck::must_cast_slice_mut::<u16, u8>(drawn)).as_slice_of_cells();
        let get = |at: usize| bytes.get(at).map_or(0, Cell::get);
        let set = |at: usize, value: u32| bytes.get(at).map_or((), |byte| byte.set(value as u8));
        let color = |pixel: usize| from_565(u16::from_le_bytes([get(2 * pixel), get(2 * pixel + 1)]));
        match self {
            Self::Rgb888 | Self::Rgb565 | Self::Rgb565Be => {}
            Self::Rgb666 => (0..pixels).rev().for_each(|pixel| {
                (3 * pixel..).zip(color(pixel)).for_each(|(at, channel)| set(at, channel.into()));
            }),
            Self::Gray8 => {
                (0..pixels).for_each(|pixel| set(pixel, luma([0, 1, 2].map(|i| get(3 * pixel + i)))))
            }
            Self::Gray4 | Self::Mono | Self::MonoPages => {
                let (columns, rows) = (usize::from(self.cell().0), usize::from(self.cell().1));
                let bits = if self == Self::Gray4 { 4 } else { 1 };
                let level = |x: usize, y: usize| {
                    let threshold = dither::fine_threshold(corner[0] + x, corner[1] + y);
                    let threshold = if dither { threshold } else { dither::ROUND };
                    let gray = if x < width && y < height { luma(color(y * width + x)) } else { 0 };
                    (gray * ((1 << bits) - 1) * 257 + (threshold << 8)) >> 16
                };
                let (mut at, mut y) = (0, 0);
                while y < height {
                    let mut x = 0;
                    while x < width {
                        // The last row of a page goes in first, to end in the high bit.
                        let cell = (0..columns).flat_map(|i| (0..rows).rev().map(move |j| (x + i, y + j)));
                        set(at, cell.fold(0, |byte, (x, y)| byte << bits | level(x, y)));
                        (at, x) = (at + 1, x + columns);
                    }
                    y += rows;
                }
            }
        }
    }

    /// The colour that a panel shows at (x, y) of finished `bytes` that are `width` pixels wide.
    /// Black outside them.
    pub fn color_at(self, bytes: &[u8], width: usize, x: usize, y: usize) -> [u8; 3] {
        let (row, get) = (self.frame_bytes(width, 1), |at: usize| bytes.get(at).copied().unwrap_or(0));
        let pair = || [0, 1].map(|i| get(y * row + 2 * x + i));
        match self {
            Self::Rgb888 | Self::Rgb666 => [0, 1, 2].map(|i| get(y * row + 3 * x + i)),
            Self::Rgb565 => from_565(u16::from_le_bytes(pair())),
            Self::Rgb565Be => from_565(u16::from_be_bytes(pair())),
            Self::Gray8 => [get(y * row + x); 3],
            Self::Gray4 => [(get(y * row + x / 2) >> (4 - x % 2 * 4) & 15) * 17; 3],
            Self::Mono => [(get(y * row + x / 8) >> (7 - x % 8) & 1) * 255; 3],
            Self::MonoPages => [(get(y / 8 * row + x) >> (y % 8) & 1) * 255; 3],
        }
    }
}

/// Rec. 601's weights.
fn luma([r, g, b]: [u8; 3]) -> u32 {
    (77 * u32::from(r) + 150 * u32::from(g) + 29 * u32::from(b) + 128) >> 8
}
