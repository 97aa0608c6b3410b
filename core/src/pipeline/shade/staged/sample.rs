//! Reads a texture of any format, for a batch of pixels.

use crate::Precision;
use crate::asset::{TexelFormat, Texture};
use crate::math::each;
use crate::math::hint::keep_scalar;
use crate::pipeline::shade::Paint;
use crate::pipeline::shade::texels::{blend_deep, blend_spread, deep_channels, spread_channels};
use crate::pixel::spread;
use crate::scene::{Filter, Wrap};

/// Red, green and blue at N pixels, as fractions with 12 bits.
pub(super) type Texels<const N: usize> = [[u32; N]; 3];

/// A material's texture, and how it is read.
pub(super) struct Source<'a> {
    palette: &'a [u32],
    texels: &'a [u32],
    format: TexelFormat,
    size: [u16; 2],
    stride: u32,
    bilinear: bool,
    clamps: bool,
    uv_bits: u32,
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub fn of(paint: &Paint<'a>) -> Option<Self> {
        let (material, texture) = (paint.material, paint.material.texture.as_ref()?);
        let (palette, texels) = texture.contents();
        Some(Self {
            palette,
            texels,
            format: texture.format(),
            size: texture.size(),
            stride: texture.stride() as u32,
            bilinear: material.filter == Filter::Bilinear,
            clamps: material.wrap == Wrap::Clamp,
            uv_bits: paint.mesh.uv_bits(),
        })
    }

    /// Where a coordinate falls on a side, in texels with 16 fraction bits.
    #[inline(always)]
    fn place<P: Precision>(&self, coordinate: i32, side: u32) -> u32 {
        let (side, half) = ((side << 16) as i32, i32::from(self.bilinear) << 15);
        let held = if self.clamps { coordinate.min((1 << self.uv_bits) - 1).max(0) } else { coordinate };
        let fraction = (held as u32).wrapping_shl(32 - self.uv_bits) >> (32 - P::FRACTION_BITS);
        let place = P::times(side, fraction) - half;
        (if self.clamps { place.min(side - (1 << 16)).max(0) } else { place + (side & (place >> 31)) }) as u32
    }

    #[inline(always)]
    pub fn read<P: Precision, const N: usize>(&self, uv: [&[i32; N]; 2]) -> Texels<N> {
        let (mut places, mut indices) = ([[0; N]; 2], [0; N]);
        for i in 0..N {
            each!(|axis in 0, 1| places[axis][i] = self.place::<P>(uv[axis][i], self.size[axis].into()));
            indices[i] = (places[1][i] >> 16) * self.stride + (places[0][i] >> 16);
        }
        // A constant format takes its tests out of the loops.
        match self.format {
            TexelFormat::Rgba8888 => self.filter(TexelFormat::Rgba8888, &indices, &places),
            TexelFormat::Rgb565 => self.filter(TexelFormat::Rgb565, &indices, &places),
            indexed => self.filter(indexed, &indices, &places),
        }
    }

    #[inline(always)]
    fn filter<const N: usize>(
        &self,
        format: TexelFormat,
        indices: &[u32; N],
        places: &[[u32; N]; 2],
    ) -> Texels<N> {
        let (mut found, stride) = ([[0; N]; 3], self.stride as usize);
        if self.bilinear {
            // Two neighbours in a row are one load.
            let mut rows = [[[0; 2]; N]; 2];
            for i in 0..N {
                keep_scalar();
                each!(|row in 0, 1| rows[row][i] = self.neighbours(format, indices[i] as usize + row * stride));
            }
            for i in 0..N {
                let quad = [rows[0][i][0], rows[0][i][1], rows[1][i][0], rows[1][i][1]];
                let (across, up) = (places[0][i] & 0xFFFF, places[1][i] & 0xFFFF);
                let channels = match format {
                    TexelFormat::Rgba8888 => blend_deep(quad, across, up),
                    _ => spread_channels(blend_spread(|row| rows[row][i], across, up, 32)),
                };
                each!(|c| found[c][i] = channels[c]);
            }
        } else {
            let mut texels = [0; N];
            for i in 0..N {
                keep_scalar();
                texels[i] = self.texel(format, indices[i] as usize);
            }
            for i in 0..N {
                let channels = match format {
                    TexelFormat::Rgba8888 => deep_channels(texels[i]),
                    _ => spread_channels(texels[i] << 5),
                };
                each!(|c| found[c][i] = channels[c]);
            }
        }
        found
    }

    /// RGBA8888, or a spread colour.
    #[inline(always)]
    fn texel(&self, format: TexelFormat, at: usize) -> u32 {
        match format {
            TexelFormat::Rgba8888 => self.texels.get(at).copied().unwrap_or(0),
            TexelFormat::Rgb565 => spread(self.halves().get(at).copied().unwrap_or(0)),
            _ => self.palette.get(Texture::raw(self.texels, at, format) as usize).copied().unwrap_or(0),
        }
    }

    /// A texel and the next.
    #[inline(always)]
    fn neighbours(&self, format: TexelFormat, at: usize) -> [u32; 2] {
        #[inline(always)]
        fn two<T: Copy + Default>(list: &[T], at: usize) -> [T; 2] {
            if let Some(&[left, right]) = list.get(at..at.wrapping_add(2)) {
                [left, right]
            } else {
                [T::default(); 2]
            }
        }
        match format {
            TexelFormat::Rgba8888 => two(self.texels, at),
            TexelFormat::Rgb565 => {
                let [left, right] = two(self.halves(), at);
                [spread(left), spread(right)]
            }
            _ => each!(|i in 0, 1| self.texel(format, at + i)),
        }
    }

    #[inline(always)]
    fn halves(&self) -> &[u16] {
        bytemuck::must_cast_slice(self.texels)
    }
}
