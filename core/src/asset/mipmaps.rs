//! Smaller copies of a texture, for where a pixel spans many texels.
//!
//! They follow its texels, each half the size of the one before and padded alike. After them comes
//! the first texel of each level.

use super::texture::{HEADER_WORDS, get, nearest_565, pad, put};
use super::{TexelFormat, Texture};
use crate::Error;
use crate::error::Buffer;
use crate::math::each;
use crate::pixel::{Spread, from_565};

impl<'a> Texture<'a> {
    /// The length of storage that a texture takes with its mipmaps: about a third more.
    pub const fn words_needed_with_mipmaps(format: TexelFormat, width: u16, height: u16) -> usize {
        let (mut words, mut level) = (Self::words_needed(format, width, height), 1);
        while level < levels([width, height]) {
            let size = [Self::side_at(width, level) as u16, Self::side_at(height, level) as u16];
            words = words.saturating_add(Self::texel_words(format, size[0], size[1]));
            level += 1;
        }
        words.saturating_add(level as usize)
    }

    /// Adds mipmaps to the texture that was built at the start of `storage`. It is then always read
    /// with them. `cutout` is as in the [`Material`](crate::scene::Material) that will use it. Without it,
    /// the alpha of an RGBA8888 texture is averaged too.
    ///
    /// # Errors
    /// `storage` starts with no texture, or is shorter than [`Texture::words_needed_with_mipmaps`].
    pub fn add_mipmaps(storage: &'a mut [u32], cutout: bool) -> Result<Self, Error> {
        let (format, size) = Texture::new(storage).map(|texture| (texture.format(), texture.size()))?;
        let needed = Self::words_needed_with_mipmaps(format, size[0], size[1]);
        let plain = Self::words_needed(format, size[0], size[1]);
        let words = storage.get_mut(..needed).ok_or(Error::TooSmall { buffer: Buffer::Storage, needed })?;
        words.get_mut(plain..).unwrap_or_default().fill(0);
        let ([.., added], rest) = words.split_first_chunk_mut::<HEADER_WORDS>().ok_or(Error::Damaged)?;
        *added = (needed - plain) as u32;
        let (palette, rest) = rest.split_at_mut_checked(format.palette_len()).ok_or(Error::Damaged)?;
        let before_starts = rest.len().saturating_sub(levels(size) as usize);
        let (texels, starts) = rest.split_at_mut_checked(before_starts).ok_or(Error::Damaged)?;

        let (codec, mut from) = (Codec { format, palette, cutout }, Level { start: 0, size });
        for start in starts.iter_mut().skip(1) {
            let to = from.next(format);
            for y in 0..to.size[1].into() {
                for x in 0..to.size[0].into() {
                    let texel = codec.mean(texels, &from, &to, [x, y]);
                    put(texels, to.index(x, y), format.bits(), texel);
                }
            }
            pad(texels, to.start, to.size, format.bits());
            (*start, from) = (to.start as u32, to);
        }
        Self::new(words)
    }

    /// Alpha up to this counts as clear. Image editors and lossy formats leave a little noise.
    pub const MOST_CLEAR_ALPHA: u8 = 7;

    /// Readies the texture at the start of `storage` for [soft alpha](crate::scene::Material::soft_alpha): each clear
    /// texel takes the colour of its visible neighbours. The bilinear filter would otherwise mix the colour under it,
    /// often black, into a fringe. Call it after [`Texture::add_mipmaps`]. Only RGBA8888 textures change.
    ///
    /// # Errors
    /// `storage` starts with no texture.
    pub fn bleed_colors(storage: &'a mut [u32]) -> Result<Self, Error> {
        let texture = Texture::new(storage)?;
        let (format, base) = (texture.format(), Level { start: 0, size: texture.size() });
        let count = if format == TexelFormat::Rgba8888 { texture.level_starts().len().max(1) } else { 0 };
        let len = texture.words().len();
        let texels = storage.get_mut(HEADER_WORDS..len).unwrap_or_default();
        let mut coarser = None;
        for number in (0..count).rev() {
            let level = (0..number).fold(base, |level, _| level.next(format));
            level.bleed_colors(texels, coarser.as_ref());
            coarser = Some(level);
        }
        Self::new(storage)
    }

    /// A side at a mipmap level.
    #[inline(always)]
    pub(crate) const fn side_at(side: u16, level: u32) -> u32 {
        let side = (side as u32).wrapping_shr(level);
        if side == 0 { 1 } else { side }
    }

    /// The first texel of each level; empty without mipmaps.
    pub(crate) fn level_starts(&self) -> &'a [u32] {
        let count = if self.has_mipmaps() { levels(self.size()) as usize } else { 0 };
        self.words().get(self.words().len().wrapping_sub(count)..).unwrap_or_default()
    }
}

const fn levels([width, height]: [u16; 2]) -> u32 {
    (width | height | 1).ilog2() + 1
}

#[derive(Clone, Copy)]
struct Level {
    start: usize,
    size: [u16; 2],
}

impl Level {
    fn index(&self, x: u32, y: u32) -> usize {
        self.start + (y * Texture::stride_for(self.size[0].into()) + x) as usize
    }

    fn next(&self, format: TexelFormat) -> Self {
        let [width, height] = self.size;
        Self {
            start: self.start + Texture::texel_words(format, width, height) * (32 / format.bits()),
            size: self.size.map(|side| Texture::side_at(side, 1) as u16),
        }
    }

    /// For RGBA8888 `texels`. It covers the repeated columns and rows too. A texel with no visible neighbour takes
    /// its colour from the `coarser` level, since the filter mixes the two levels.
    fn bleed_colors(&self, texels: &mut [u32], coarser: Option<&Self>) {
        let [width, height] = self.size.map(u32::from);
        let around = |at: u32, side: u32| [at + side - 1, at, at + 1].map(|at| at % side.max(1));
        let is_clear = |texel: u32| texel >> 24 <= u32::from(Texture::MOST_CLEAR_ALPHA);
        for y in 0..Texture::stride_for(height) {
            for x in 0..Texture::stride_for(width) {
                if !is_clear(get(texels, self.index(x, y), 32)) {
                    continue;
                }
                let (mut sums, mut alphas) = ([0; 3], 0);
                for row in around(y, height) {
                    for column in around(x, width) {
                        let texel = get(texels, self.index(column, row), 32);
                        if !is_clear(texel) {
                            each!(|c| sums[c] += (texel >> (8 * c) & 255) * (texel >> 24));
                            alphas += texel >> 24;
                        }
                    }
                }
                let color = if alphas > 0 {
                    let [r, g, b] = sums.map(|sum| (sum + alphas / 2) / alphas.max(1));
                    b << 16 | g << 8 | r
                } else if let Some(coarser) = coarser {
                    let under = |at: u32, side: u32, axis: usize| {
                        at % side.max(1) * u32::from(coarser.size[axis]) / side.max(1)
                    };
                    get(texels, coarser.index(under(x, width, 0), under(y, height, 1)), 32)
                } else {
                    continue;
                };
                if let Some(texel) = texels.get_mut(self.index(x, y)) {
                    *texel = *texel & 0xFF00_0000 | color & 0x00FF_FFFF;
                }
            }
        }
    }
}

/// Between stored texels and colours.
struct Codec<'a> {
    format: TexelFormat,
    palette: &'a [u32],
    cutout: bool,
}

impl Codec<'_> {
    /// The mean of the area that a texel of `to` covers in `from`. It is a hole if over half of that area is.
    /// Colours count in proportion to their alpha.
    fn mean(&self, texels: &[u32], from: &Level, to: &Level, at: [u32; 2]) -> u32 {
        // In units that divide both sizes of texel.
        let covered = |axis: usize| {
            let (old, new) = (u32::from(from.size[axis]), u32::from(to.size[axis]).max(1));
            let (start, end) = (at[axis] * old, (at[axis] + 1) * old);
            (start / new..end.div_ceil(new))
                .map(move |i| (i, u64::from(end.min((i + 1) * new) - start.max(i * new))))
        };
        let (mut sums, mut weights, mut alphas, mut solid) = ([0; 3], 0, 0, 0);
        for (y, height) in covered(1) {
            for (x, width) in covered(0) {
                let texel = get(texels, from.index(x, y), self.format.bits());
                let Some(color) = self.decode(texel) else { continue };
                let (area, alpha) =
                    (width * height, if self.has_alpha() { u64::from(texel >> 24) } else { 255 });
                // The 1 keeps a colour where all texels are clear.
                let weight = area * ((alpha << 12) + 1);
                each!(|c| sums[c] += u64::from(color[c]) * weight);
                (weights, alphas, solid) = (weights + weight, alphas + alpha * area, solid + area);
            }
        }
        let shows = 2 * solid >= u64::from(from.size[0]) * u64::from(from.size[1]);
        let mean = |sum: u64, total: u64| ((sum + total / 2) / total.max(1)) as u8;
        self.encode(shows.then(|| sums.map(|sum| mean(sum, weights))), mean(alphas, solid))
    }

    fn has_alpha(&self) -> bool {
        self.format == TexelFormat::Rgba8888 && !self.cutout
    }

    /// `None` for a hole.
    fn decode(&self, texel: u32) -> Option<[u8; 3]> {
        let (value, color) = match self.format {
            TexelFormat::Rgba8888 => (texel, each!(|c| texel.to_le_bytes()[c])),
            TexelFormat::Rgb565 => (texel, from_565(texel as u16)),
            _ => {
                let entry = self.palette.get(texel as usize).copied().unwrap_or(0);
                (entry, from_565(Spread(entry << 5).truncated()))
            }
        };
        (value != 0 || !self.cutout).then_some(color)
    }

    fn encode(&self, color: Option<[u8; 3]>, alpha: u8) -> u32 {
        match self.format {
            TexelFormat::Rgba8888 => color.map_or(0, |[r, g, b]| u32::from_le_bytes([r, g, b, alpha])),
            TexelFormat::Rgb565 => color.map_or(0, |color| nearest_565(color).max(self.cutout.into()).into()),
            _ => match color {
                Some(color) => self.nearest_entry(color),
                None => self.palette.iter().position(|&entry| entry == 0).unwrap_or(0) as u32,
            },
        }
    }

    /// A plain loop, since build scripts run this unoptimised, for every texel.
    fn nearest_entry(&self, [red, green, blue]: [u8; 3]) -> u32 {
        let (mut nearest, mut least, mut index) = (0, i32::MAX, 0);
        while index < self.palette.len() {
            let entry = self.palette[index];
            // Green alone, in the top of an entry, rules out most. Its 6 bits are within 3 of its level.
            let rough = ((entry >> 21 & 63) << 2) as i32 - green as i32;
            if rough * rough - 6 * rough.abs() < least
                && let Some([r, g, b]) = self.decode(index as u32)
            {
                let [r, g, b] = [r as i32 - red as i32, g as i32 - green as i32, b as i32 - blue as i32];
                if r * r + g * g + b * b < least {
                    (nearest, least) = (index as u32, r * r + g * g + b * b);
                }
            }
            index += 1;
        }
        nearest
    }
}
