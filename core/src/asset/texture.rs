//! Textures of any size.
//!
//! Rows are stored from the bottom up. The first columns and rows are repeated after the last, so
//! that a filter finds a texel's neighbours without wrapping.

use crate::Error;
use crate::error::{Buffer, Value};
use crate::pixel::{dither, from_565, spread, to_565};

/// How a texture stores its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TexelFormat {
    /// Two bytes. The fastest on a panel.
    Rgb565 = 16,
    /// Four bytes, for reference images.
    Rgba8888 = 32,
    /// One byte, into a palette of up to 256 RGB565 colours.
    Indexed8 = 8,
    /// Half a byte, into a palette of up to 16 RGB565 colours.
    Indexed4 = 4,
}

impl TexelFormat {
    pub(crate) const fn bits(self) -> usize {
        self as usize
    }

    pub(super) const fn palette_len(self) -> usize {
        if self.bits() <= 8 { 1 << self.bits() } else { 0 }
    }
}

/// An image in the form that the renderer reads. It comes from a pack or from [`Texture::build`].
#[derive(Clone, Copy, Debug, Eq)]
pub struct Texture<'a> {
    /// The header, the palette, the texels, then any mipmaps. At least [`Texture::words_needed`] long.
    words: &'a [u32],
    size: [u16; 2],
    format: TexelFormat,
}

impl PartialEq for Texture<'_> {
    fn eq(&self, other: &Self) -> bool {
        // The other fields repeat the header.
        let Self { words, size: _, format: _ } = self;
        super::same_words(words, other.words)
    }
}

/// The size, the bits of a texel, and the words that mipmaps add.
pub(super) const HEADER_WORDS: usize = 3;
const BAD_SIZE: Error = Error::OutOfRange(Value::TextureSize);

/// A side with its repeated texels: one, and one more that centres an odd side.
const fn padded(side: u16) -> usize {
    side as usize + 1 + side as usize % 2
}

impl<'a> Texture<'a> {
    /// The longest side, in texels.
    pub const MAX_SIDE: u16 = 16384;

    /// The length of storage that a texture takes.
    pub const fn words_needed(format: TexelFormat, width: u16, height: u16) -> usize {
        (HEADER_WORDS + format.palette_len()).saturating_add(Self::texel_words(format, width, height))
    }

    pub(super) const fn texel_words(format: TexelFormat, width: u16, height: u16) -> usize {
        padded(width).saturating_mul(padded(height)).div_ceil(8).saturating_mul(format.bits() / 4)
    }

    /// Colour-keys a pixel for a [cut-out](crate::scene::Material::cutout) texture. An alpha below 128 gives black,
    /// which is a hole. Any other pixel that `format` would store as black is brightened just enough to stay opaque.
    pub fn keyed([red, green, blue, alpha]: [u8; 4], format: TexelFormat) -> [u8; 4] {
        match alpha {
            ..128 => [0; 4],
            _ if format != TexelFormat::Rgba8888 && nearest_565([red, green, blue]) == 0 => [0, 4, 0, 255],
            _ => [red, green, blue, 255],
        }
    }

    /// Checks and borrows the texture at the start of `words`, as [`Texture::words`] gave them.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    #[inline(never)]
    pub const fn new(words: &'a [u32]) -> Result<Self, Error> {
        let &[size, bits, added, ..] = words else { return Err(Error::Damaged) };
        let format = match bits {
            16 => TexelFormat::Rgb565,
            32 => TexelFormat::Rgba8888,
            8 => TexelFormat::Indexed8,
            4 => TexelFormat::Indexed4,
            _ => return Err(Error::Damaged),
        };
        let (width, height) = (size as u16, (size >> 16) as u16);
        match words.split_at_checked(Self::words_needed(format, width, height).saturating_add(added as usize))
        {
            Some((words, _)) if Self::fits(width, height) => {
                Ok(Self { words, size: [width, height], format })
            }
            _ => Err(Error::Damaged),
        }
    }

    const fn fits(width: u16, height: u16) -> bool {
        matches!((width, height), (1..=Texture::MAX_SIDE, 1..=Texture::MAX_SIDE))
    }

    /// Builds an RGB565 texture at the start of `storage`, from pixels in rows from the top down.
    ///
    /// ```
    /// use fixel::asset::{TexelFormat, Texture};
    ///
    /// let mut storage = [0; Texture::words_needed(TexelFormat::Rgb565, 2, 2)];
    /// let checks = Texture::build([2, 2], [[255; 3], [0; 3], [0; 3], [255; 3]], &mut storage)?;
    /// assert_eq!(checks.size(), [2, 2]);
    /// # Ok::<(), fixel::Error>(())
    /// ```
    ///
    /// # Errors
    /// A side is out of range, there are too few pixels, or `storage` is too small.
    pub fn build(
        [width, height]: [u16; 2],
        pixels: impl IntoIterator<Item = [u8; 3]>,
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        let texels = pixels.into_iter().map(|pixel| nearest_565(pixel).into());
        Self::store(TexelFormat::Rgb565, [width, height], &[], texels, storage)
    }

    /// As [`Texture::build`], but keeps all eight bits of red, green, blue and alpha.
    ///
    /// # Errors
    /// As for [`Texture::build`].
    pub fn build_deep(
        size: [u16; 2],
        pixels: impl IntoIterator<Item = [u8; 4]>,
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        Self::store(TexelFormat::Rgba8888, size, &[], pixels.into_iter().map(u32::from_le_bytes), storage)
    }

    /// As [`Texture::build`], from indices into `palette`: 4 bits each for up to 16 colours, else 8.
    ///
    /// # Errors
    /// As for [`Texture::build`], or the palette has more than 256 colours.
    pub fn build_indexed(
        size: [u16; 2],
        palette: &[[u8; 3]],
        indices: impl IntoIterator<Item = u8>,
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        let format = if palette.len() <= 16 { TexelFormat::Indexed4 } else { TexelFormat::Indexed8 };
        Self::store(format, size, palette, indices.into_iter().map(u32::from), storage)
    }

    #[inline(always)]
    fn store(
        format: TexelFormat,
        [width, height]: [u16; 2],
        palette: &[[u8; 3]],
        mut texels: impl Iterator<Item = u32>,
        storage: &'a mut [u32],
    ) -> Result<Self, Error> {
        if !Self::fits(width, height) || palette.len() > format.palette_len() {
            return Err(BAD_SIZE);
        }
        let needed = Self::words_needed(format, width, height);
        let too_small = Error::TooSmall { buffer: Buffer::Storage, needed };
        let words = storage.get_mut(..needed).ok_or(too_small)?;
        words.fill(0);
        let (header, rest) = words.split_first_chunk_mut::<HEADER_WORDS>().ok_or(too_small)?;
        *header = [u32::from(height) << 16 | u32::from(width), format.bits() as u32, 0];
        let (colors, body) = rest.split_at_mut_checked(format.palette_len()).ok_or(too_small)?;
        colors.iter_mut().zip(palette).for_each(|(entry, &color)| *entry = spread(nearest_565(color)));

        for start in (0..usize::from(height)).rev().map(|row| row * padded(width)) {
            for index in start..start + usize::from(width) {
                put(body, index, format.bits(), texels.next().ok_or(BAD_SIZE)?);
            }
        }
        pad(body, 0, [width, height], format.bits());
        Self::new(words)
    }

    /// Its stored form.
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    /// Width and height, in texels.
    pub fn size(&self) -> [u16; 2] {
        self.size
    }

    /// The width (0) or the height (1).
    #[inline(always)]
    pub(crate) fn side(&self, axis: usize) -> u32 {
        self.size[axis].into()
    }

    /// How it stores its texels.
    pub fn format(&self) -> TexelFormat {
        self.format
    }

    /// Whether [`Texture::add_mipmaps`] made it.
    pub fn has_mipmaps(&self) -> bool {
        self.words.get(HEADER_WORDS - 1).is_some_and(|&added| added != 0)
    }

    /// Texels from one stored row to the next, in a level of this width.
    #[inline(always)]
    pub(crate) fn stride_for(width: u32) -> u32 {
        padded(width as u16) as u32
    }

    /// The palette, as spread colours, and the packed texels.
    pub(crate) fn contents(&self) -> (&'a [u32], &'a [u32]) {
        let rest = self.words.get(HEADER_WORDS..).unwrap_or_default();
        rest.split_at_checked(self.format.palette_len()).unwrap_or_default()
    }

    /// Its texels, if they are RGBA8888.
    pub(crate) const fn deep_texels(&self) -> Option<&'a [u32]> {
        match (self.format, self.words.split_first_chunk::<HEADER_WORDS>()) {
            (TexelFormat::Rgba8888, Some((_, texels))) => Some(texels),
            _ => None,
        }
    }

    /// The 8-bit levels and the alpha of the texel with this index. Plain and slow.
    #[inline(never)]
    pub(crate) fn levels(&self, index: usize) -> [u32; 4] {
        let (palette, texels) = self.contents();
        let color = match (self.format, Self::raw(texels, index, self.format)) {
            (TexelFormat::Rgba8888, texel) => return texel.to_le_bytes().map(u32::from),
            (TexelFormat::Rgb565, texel) => texel,
            (_, entry) => palette.get(entry as usize).map_or(0, |spread| spread >> 16 | spread),
        };
        let [red, green, blue] = from_565(color as u16);
        [red, green, blue, 255].map(u32::from)
    }

    /// The stored bits of texel `index` of `texels`, which [`Texture::contents`] gave.
    #[inline(always)]
    pub(crate) fn raw(texels: &[u32], index: usize, format: TexelFormat) -> u32 {
        get(texels, index, format.bits())
    }
}

pub(super) fn nearest_565(color: [u8; 3]) -> u16 {
    to_565(color.map(u32::from), dither::ROUND)
}

/// The word that holds a texel, and the texel's lowest bit in it.
#[inline(always)]
fn locate(index: usize, bits: usize) -> (usize, usize) {
    (index.wrapping_mul(bits / 4) / 8, index.wrapping_mul(bits) % 32)
}

#[inline(always)]
pub(super) fn get(texels: &[u32], index: usize, bits: usize) -> u32 {
    let (word, shift) = locate(index, bits);
    texels.get(word).map_or(0, |word| word >> shift & u32::MAX >> (32 - bits))
}

/// Sets a texel that is still zero.
#[inline(always)]
pub(super) fn put(texels: &mut [u32], index: usize, bits: usize, texel: u32) {
    let (word, shift) = locate(index, bits);
    if let Some(word) = texels.get_mut(word) {
        *word |= (texel & u32::MAX >> (32 - bits)) << shift;
    }
}

/// Repeats the first columns and rows of the image that begins at texel `start`.
pub(super) fn pad(texels: &mut [u32], start: usize, [width, height]: [u16; 2], bits: usize) {
    let (stride, rows, width) = (padded(width), padded(height), usize::from(width));
    let image = usize::from(height) * stride;
    let mut repeat =
        |index: usize, back: usize| put(texels, start + index, bits, get(texels, start + index - back, bits));
    for row in (0..usize::from(height)).map(|row| row * stride) {
        (row + width..row + stride).for_each(|index| repeat(index, width));
    }
    (image..rows * stride).for_each(|index| repeat(index, image));
}
