//! Reads a texture of any format, for a batch of pixels.

use super::footprint::LEVEL_BITS;
use crate::Precision;
use crate::asset::{TexelFormat, Texture};
use crate::math::each;
use crate::math::hint::{keep_branch, keep_rolled, keep_scalar};
use crate::pipeline::Styles;
use crate::pipeline::shade::Paint;
use crate::pipeline::shade::texels::{
    blend_deep, blend_spread, deep_channels, share_of, spread_channels, weights,
};
use crate::pixel::spread;
use crate::scene::{Filter, Wrap};

/// Red, green and blue at N pixels, then the share that is not a hole. All have 12 fraction bits.
pub(super) type Texels<const N: usize> = [[u32; N]; 4];

const ONE: u32 = 1 << 12;
/// A pixel with less cover than this is cut out.
pub(super) const LEAST_COVER: u32 = ONE / 2;

/// A material's texture, and how it is read.
pub(super) struct Source<'a> {
    palette: &'a [u32],
    pub texels: &'a [u32],
    pub format: TexelFormat,
    pub size: [u16; 2],
    pub bilinear: bool,
    pub clamps: bool,
    pub uv_bits: u32,
    pub cutout: bool,
    /// The first texel of each mipmap level; empty if there is only one.
    pub level_starts: &'a [u32],
}

/// Where N pixels read.
struct Taps<const N: usize> {
    /// The first texel, and the one above it.
    indices: [[u32; N]; 2],
    /// In texels, with 16 fraction bits.
    places: [[u32; N]; 2],
}

impl<'a> Source<'a> {
    /// `looks` are those that are compiled in.
    #[inline(always)]
    pub fn of(paint: &Paint<'a>, looks: Styles) -> Option<Self> {
        let (material, texture) = (paint.material, paint.material.texture.as_ref()?);
        let (palette, texels) = texture.contents();
        Some(Self {
            palette,
            texels,
            format: texture.format(),
            size: texture.size(),
            bilinear: material.filter == Filter::Bilinear,
            clamps: material.wrap == Wrap::Clamp,
            uv_bits: paint.mesh.uv_bits(),
            cutout: material.cutout,
            level_starts: if looks.contains(Styles::MIPMAPS) { texture.level_starts() } else { &[] },
        })
    }

    /// `levels` are the wanted mipmap levels, with [`LEVEL_BITS`].
    #[inline(always)]
    pub fn read<P: Precision, const N: usize>(
        &self,
        looks: Styles,
        uv: [&[i32; N]; 2],
        levels: &[i32; N],
    ) -> Texels<N> {
        let holes = looks.contains(Styles::CUTOUT) && self.cutout;
        let mut solid = [0; N];
        let mut found = if looks.contains(Styles::MIPMAPS) {
            self.read_between_levels::<P, N>(uv, levels, holes.then_some(&mut solid))
        } else {
            self.filter(&self.taps::<P, N>(uv, None), holes.then_some(&mut solid))
        };
        if holes {
            // Holes are black, so dividing by the weight of the other texels takes them out of the blend.
            for i in 0..N {
                let (gap, mut gain) = (ONE - solid[i].clamp(LEAST_COVER - ONE / 16, ONE), ONE);
                if N > 1 || gap != 0 {
                    keep_branch();
                    let square = (gap * gap) >> 12;
                    each!(|k| gain += (gain * [gap, square, (square * square) >> 12][k]) >> 12);
                    each!(|c| found[c][i] = ((found[c][i] * gain) >> 12).min(ONE));
                }
            }
        }
        found
    }

    /// The bilinear filter blends two levels, and the other takes the nearest.
    #[inline(always)]
    fn read_between_levels<P: Precision, const N: usize>(
        &self,
        uv: [&[i32; N]; 2],
        wanted: &[i32; N],
        mut solid: Option<&mut [u32; N]>,
    ) -> Texels<N> {
        let last = (self.level_starts.len().saturating_sub(1) << LEVEL_BITS) as i32;
        let (mut levels, mut shares, mut any_share) = ([0; N], [0; N], 0);
        for i in 0..N {
            let level = wanted[i].min(last).max(0) as u32;
            (levels[i], shares[i]) = match self.bilinear {
                true => (level >> LEVEL_BITS, level % (1 << LEVEL_BITS)),
                false => ((level + (1 << (LEVEL_BITS - 1))) >> LEVEL_BITS, 0),
            };
            any_share |= shares[i];
        }
        let (mut blended, mut earlier, mut second) = ([[0; N]; 4], [0; N], false);
        loop {
            keep_rolled();
            let found = self.filter(&self.taps::<P, N>(uv, Some(&levels)), solid.as_deref_mut());
            if second {
                let blend = |first: u32, second: u32, i: usize| {
                    (first * ((1 << LEVEL_BITS) - shares[i]) + second * shares[i]) >> LEVEL_BITS
                };
                each!(|c in 0, 1, 2, 3| for i in 0..N {
                    blended[c][i] = blend(blended[c][i], found[c][i], i);
                });
                if let Some(solid) = solid {
                    for i in 0..N {
                        solid[i] = blend(earlier[i], solid[i], i);
                    }
                }
                return blended;
            }
            if any_share == 0 {
                return found;
            }
            for i in 0..N {
                levels[i] += u32::from(shares[i] != 0);
            }
            (blended, second) = (found, true);
            if let Some(solid) = &solid {
                earlier = **solid;
            }
        }
    }

    #[inline(always)]
    fn taps<P: Precision, const N: usize>(&self, uv: [&[i32; N]; 2], levels: Option<&[u32; N]>) -> Taps<N> {
        let mut taps = Taps { indices: [[0; N]; 2], places: [[0; N]; 2] };
        if let (Some(levels), starts @ [_, ..]) = (levels, self.level_starts) {
            for i in 0..N {
                keep_scalar();
                taps.indices[0][i] = starts[(levels[i] as usize).min(starts.len() - 1)];
            }
        }
        for i in 0..N {
            let size = each!(|axis in 0, 1| match levels {
                Some(levels) => Texture::side_at(self.size[axis], levels[i]),
                None => self.size[axis].into(),
            });
            let [x, y] = each!(|axis in 0, 1| self.place::<P>(uv[axis][i], size[axis]));
            let stride = Texture::stride_for(size[0]);
            let index = taps.indices[0][i].wrapping_add((y >> 16) * stride + (x >> 16));
            (taps.places[0][i], taps.places[1][i]) = (x, y);
            (taps.indices[0][i], taps.indices[1][i]) = (index, index.wrapping_add(stride));
        }
        taps
    }

    /// Where a coordinate falls on a side, in texels with 16 fraction bits.
    #[inline(always)]
    fn place<P: Precision>(&self, coordinate: i32, side: u32) -> u32 {
        let (side, half) = ((side << 16) as i32, i32::from(self.bilinear) << 15);
        let place = core::convert::identity(
            #[inline(always)]
            |coordinate: i32| {
                let fraction = (coordinate as u32).wrapping_shl(32 - self.uv_bits) >> (32 - P::FRACTION_BITS);
                P::times(side, fraction) - half
            },
        );
        if self.clamps {
            keep_branch();
            return place(coordinate.min((1 << self.uv_bits) - 1).max(0)).min(side - (1 << 16)).max(0) as u32;
        }
        let place = place(coordinate);
        (place + (side & (place >> 31))) as u32
    }

    /// If there are holes, `solid` gets the weight that the other texels have in the colour, with 12 fraction bits.
    #[inline(always)]
    fn filter<const N: usize>(&self, taps: &Taps<N>, solid: Option<&mut [u32; N]>) -> Texels<N> {
        let (mut found, deep) = ([[0; N]; 4], self.format == TexelFormat::Rgba8888);
        macro_rules! set {
            (|$i:ident| $channels:expr) => {
                for $i in 0..N {
                    let channels = $channels;
                    each!(|c| found[c][$i] = channels[c]);
                }
            };
        }
        if !self.bilinear {
            let texels = self.fetch::<N, 1, 1>(taps);
            if deep {
                set!(|i| deep_channels(texels[0][i][0]))
            } else {
                set!(|i| spread_channels(texels[0][i][0] << 5))
            }
            for i in 0..N {
                found[3][i] = u32::from(texels[0][i][0] != 0) * ONE;
            }
            if let Some(solid) = solid {
                *solid = found[3];
            }
            return found;
        }
        let rows = self.fetch::<N, 2, 2>(taps);
        let [across, up] = &taps.places;
        // One pixel at a time, it pays to spot those that are all hole or all solid.
        let solid_texels = core::convert::identity(
            #[inline(always)]
            |i: usize| each!(|k in 0, 1, 2, 3| rows[k / 2][i][k % 2] != 0),
        );
        if N == 1 && solid.is_some() && solid_texels(0) == [false; 4] {
            solid.into_iter().for_each(|solid| *solid = [0; N]);
            return found;
        }
        if deep {
            set!(|i| blend_deep(
                each!(|k in 0, 1, 2, 3| rows[k / 2][i][k % 2]),
                across[i] & 0xFFFF,
                up[i] & 0xFFFF
            ));
        } else {
            set!(|i| spread_channels(blend_spread(
                weights(across[i] & 0xFFFF, up[i] & 0xFFFF, 32),
                0,
                |row, k| rows[row][i][k]
            )));
        }
        let Some(solid) = solid else { return found };
        if N == 1 && solid_texels(0) == [true; 4] {
            (found[3], *solid) = ([ONE; N], [ONE; N]);
            return found;
        }
        keep_branch();
        for i in 0..N {
            let (chosen, across, up) = (solid_texels(i), across[i] & 0xFFFF, up[i] & 0xFFFF);
            found[3][i] = share_of(chosen, across, up) >> 8;
            solid[i] = match deep {
                true => blend_deep(each!(|k in 0, 1, 2, 3| u32::from(chosen[k]) * 255), across, up)[0],
                false => blend_spread(weights(across, up, 32), 0, |row, k| chosen[2 * row + k].into()) << 7,
            };
        }
        found
    }

    /// `COLUMNS` neighbouring texels in each of `ROWS`, as RGBA8888 or as spread colours.
    #[inline(always)]
    fn fetch<const N: usize, const ROWS: usize, const COLUMNS: usize>(
        &self,
        taps: &Taps<N>,
    ) -> [[[u32; COLUMNS]; N]; ROWS] {
        #[inline(always)]
        fn run<T: Copy + Default, const LEN: usize>(list: &[T], at: usize) -> [T; LEN] {
            let run = list.get(at..at.wrapping_add(LEN)).and_then(<[T]>::first_chunk);
            run.copied().unwrap_or([T::default(); LEN])
        }
        let (mut found, texels) = ([[[0; COLUMNS]; N]; ROWS], self.texels);
        macro_rules! fetch {
            (|$at:ident| $texels:expr) => {
                for i in 0..N {
                    keep_scalar();
                    each!(|row in 0, 1| if row < ROWS {
                        let $at = taps.indices[row][i] as usize;
                        found[row][i] = $texels;
                    });
                }
            };
        }
        match self.format {
            TexelFormat::Rgba8888 => fetch!(|at| run(texels, at)),
            TexelFormat::Rgb565 => {
                fetch!(|at| run::<u16, COLUMNS>(bytemuck::must_cast_slice(texels), at).map(spread));
            }
            _ => fetch!(|at| core::array::from_fn(|column| self.entry(at.wrapping_add(column)))),
        }
        found
    }

    /// Texel `at` of a texture with a palette, as a spread colour.
    #[inline(always)]
    pub fn entry(&self, at: usize) -> u32 {
        self.palette.get(Texture::raw(self.texels, at, self.format) as usize).copied().unwrap_or(0)
    }
}
