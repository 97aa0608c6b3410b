//! Pixel formats, as panels want them.

use super::from_565;
use super::packing::{self, Packer};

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
        let bits = match self {
            Self::Rgb888 | Self::Rgb666 => 24,
            Self::Rgb565 | Self::Rgb565Be => 16,
            Self::Gray8 => 8,
            Self::Gray4 => 4,
            Self::Mono | Self::MonoPages => 1u8,
        };
        // Pages fill their bytes down a column.
        let (along, lines) = if matches!(self, Self::MonoPages) { (height, width) } else { (width, height) };
        (along * bits as usize).div_ceil(8) * lines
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
    #[doc(hidden)]
    pub const fn is_deep(self) -> bool {
        matches!(self, Self::Rgb888 | Self::Gray8)
    }

    /// Whether it has no colour: only greys, or black and white.
    #[doc(hidden)]
    pub const fn is_gray(self) -> bool {
        matches!(self, Self::Gray8 | Self::Gray4 | Self::Mono | Self::MonoPages)
    }

    /// Whether packing drops levels, and so does the dithering.
    pub(crate) const fn dithers_when_packed(self) -> bool {
        matches!(self, Self::Gray4 | Self::Mono | Self::MonoPages)
    }

    /// The `u16` entries that this many pixels take before they are packed.
    pub(crate) const fn drawn_len(self, pixels: usize) -> usize {
        if self.is_deep() { (3 * pixels).div_ceil(2) } else { pixels }
    }

    /// The `u16` entries that drawing and packing this many pixels takes.
    pub(crate) const fn working_len(self, pixels: usize) -> usize {
        if matches!(self, Self::Rgb666) { Self::Rgb888 } else { self }.drawn_len(pixels)
    }

    /// The code that turns drawn pixels into this format, if they are not in it already. Called in a
    /// `const`, it links no other format's.
    pub(crate) const fn packer(self) -> Option<Packer> {
        match self {
            Self::Rgb888 | Self::Rgb565 => None,
            Self::Rgb565Be => Some(packing::swap_bytes),
            Self::Rgb666 => Some(packing::widen),
            Self::Gray8 => Some(packing::gray),
            Self::Gray4 => Some(packing::rows::<2>),
            Self::Mono => Some(packing::rows::<8>),
            Self::MonoPages => Some(packing::pages),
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
