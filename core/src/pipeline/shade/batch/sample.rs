//! Reads a texture of any format and size, for a batch of pixels.

use crate::asset::{Mesh, TexelFormat, Texture};
use crate::math::{each, hint};
use crate::pipeline::shade::filter::{self, Fraction, LEVEL_BITS, ONE};
use crate::pixel::{Spread, spread};
use crate::scene::{Filter, Material, Wrap};
use crate::{Precision, Styles};

/// Red, green, blue and alpha at N pixels, out of [`ONE`].
type Texels<const N: usize> = [[u32; N]; 4];

/// A material's texture, and how it is read.
pub(super) struct Sampler<'a> {
    palette: &'a [u32],
    texels: &'a [u32],
    format: TexelFormat,
    pub size: [u16; 2],
    bilinear: bool,
    wrap: [Wrap; 2],
    pub uv_bits: u32,
    cutout: bool,
    soft_alpha: bool,
    /// The first texel of each mipmap level; empty if there is only one.
    pub level_starts: &'a [u32],
}

/// Where N pixels read.
struct Taps<const N: usize> {
    /// The first texel, and the one above it.
    indices: [[u32; N]; 2],
    /// In texels, with 16 fraction bits.
    positions: [[u32; N]; 2],
}

impl<'a> Sampler<'a> {
    /// `styles` are those that are compiled in.
    #[inline(always)]
    pub fn of(material: &Material<'a>, mesh: &Mesh<'_>, styles: Styles) -> Option<Self> {
        let texture = material.texture.as_ref()?;
        let (palette, texels) = texture.contents();
        Some(Self {
            palette,
            texels,
            format: texture.format(),
            size: texture.size(),
            bilinear: material.filter == Filter::Bilinear,
            wrap: material.wraps(),
            uv_bits: mesh.uv_bits(),
            cutout: material.cutout,
            soft_alpha: material.soft_alpha,
            level_starts: if styles.contains(Styles::MIPMAPS) { texture.level_starts() } else { &[] },
        })
    }

    /// `levels` are the wanted mipmap levels, with [`LEVEL_BITS`]. A cut-out's alpha is 0 or 1.
    #[inline(always)]
    pub fn read<P: Precision, const N: usize>(
        &self,
        styles: Styles,
        uv: [&[i32; N]; 2],
        levels: &[i32; N],
    ) -> Texels<N> {
        let (cutout, mut solid) = (styles.contains(Styles::CUTOUT) && self.cutout, [0; N]);
        let soft = styles.contains(Styles::SOFT_ALPHA) && self.soft_alpha;
        let mut found = if styles.contains(Styles::MIPMAPS) {
            self.read_mipmaps::<P, N>(uv, levels, soft, cutout.then_some(&mut solid))
        } else {
            self.filter(&self.taps::<P, N>(uv, None), soft, cutout.then_some(&mut solid))
        };
        if cutout {
            for i in 0..N {
                let gain = filter::hole_gain(solid[i]);
                each!(|c| found[c][i] = ((found[c][i] * gain) >> 12).min(ONE));
                found[3][i] = if found[3][i] < ONE / 2 { 0 } else { ONE };
            }
        }
        found
    }

    #[inline(always)]
    fn read_mipmaps<P: Precision, const N: usize>(
        &self,
        uv: [&[i32; N]; 2],
        wanted: &[i32; N],
        soft: bool,
        mut solid: Option<&mut [u32; N]>,
    ) -> Texels<N> {
        let (mut levels, mut shares, mut any_share) = ([0; N], [0; N], 0);
        for i in 0..N {
            (levels[i], shares[i]) = filter::mip_levels(wanted[i], self.level_starts.len(), self.bilinear);
            any_share |= shares[i];
        }
        // A loop, so that the filter is compiled once for both levels.
        let mut finer: Option<(Texels<N>, [u32; N])> = None;
        loop {
            let mut found = self.filter(&self.taps::<P, N>(uv, Some(&levels)), soft, solid.as_deref_mut());
            if let Some((texels, finer_solid)) = &finer {
                let blend = |first: u32, second: u32, i: usize| {
                    (first * ((1 << LEVEL_BITS) - shares[i]) + second * shares[i]) >> LEVEL_BITS
                };
                each!(|c in 0, 1, 2, 3| for i in 0..N {
                    found[c][i] = blend(texels[c][i], found[c][i], i);
                });
                if let Some(solid) = solid {
                    for i in 0..N {
                        solid[i] = blend(finer_solid[i], solid[i], i);
                    }
                }
                return found;
            } else if any_share == 0 {
                return found;
            }
            for i in 0..N {
                levels[i] += u32::from(shares[i] != 0);
            }
            finer = Some((found, solid.as_deref().copied().unwrap_or([0; N])));
        }
    }

    #[inline(always)]
    fn taps<P: Precision, const N: usize>(&self, uv: [&[i32; N]; 2], levels: Option<&[u32; N]>) -> Taps<N> {
        let mut taps = Taps { indices: [[0; N]; 2], positions: [[0; N]; 2] };
        if let (Some(levels), starts @ [_, ..]) = (levels, self.level_starts) {
            for i in 0..N {
                hint::keep_scalar();
                taps.indices[0][i] = starts[(levels[i] as usize).min(starts.len() - 1)];
            }
        }
        let repeats = self.wrap[0] == Wrap::Repeat && self.wrap[1] == Wrap::Repeat;
        macro_rules! locate {
            ($wrap:expr) => {
                for i in 0..N {
                    let size = each!(|axis in 0, 1| levels.map_or(self.size[axis].into(), |levels| Texture::side_at(self.size[axis], levels[i])));
                    let [x, y] = each!(|axis in 0, 1| self.position::<P>(uv[axis][i], size[axis], $wrap[axis]));
                    let stride = Texture::stride_for(size[0]);
                    let index = taps.indices[0][i].wrapping_add((y >> 16) * stride + (x >> 16));
                    (taps.positions[0][i], taps.positions[1][i]) = (x, y);
                    (taps.indices[0][i], taps.indices[1][i]) = (index, index.wrapping_add(stride));
                }
            };
        }
        if repeats {
            locate!([Wrap::Repeat; 2])
        } else {
            locate!(self.wrap)
        }
        taps
    }

    /// Where a coordinate falls on a side, in texels with 16 fraction bits.
    #[inline(always)]
    fn position<P: Precision>(&self, coordinate: i32, side: u32, wrap: Wrap) -> u32 {
        let (side, half) = ((side << 16) as i32, i32::from(self.bilinear) << 15);
        let coordinate = match wrap {
            Wrap::Repeat => coordinate,
            Wrap::Clamp => coordinate.min((1 << self.uv_bits) - 1).max(0),
            Wrap::Mirror => coordinate ^ (coordinate.wrapping_shl(31 - self.uv_bits) >> 31),
        };
        let fraction = (coordinate as u32).wrapping_shl(32 - self.uv_bits) >> (32 - P::FRACTION_BITS);
        let position = P::mul_fraction(side, fraction) - half;
        (if wrap == Wrap::Repeat {
            position + (side & (position >> 31))
        } else {
            position.min(side - (1 << 16)).max(0)
        }) as u32
    }

    /// Alpha is the texels' own if it is `soft`. For a cut-out it is how much is not a hole, and `solid` gets the
    /// weight that the other texels have in the colour.
    #[inline(always)]
    fn filter<const N: usize>(&self, taps: &Taps<N>, soft: bool, solid: Option<&mut [u32; N]>) -> Texels<N> {
        let (mut found, rgba) = ([[ONE; N]; 4], self.format == TexelFormat::Rgba8888);
        macro_rules! set {
            ($($c:literal),+; |$i:ident| $channels:expr) => {
                for $i in 0..N {
                    let channels = $channels;
                    $(found[$c][$i] = channels[$c];)+
                }
            };
        }
        if !self.bilinear {
            let [texels] = self.fetch::<N, 1, 1>(taps);
            match (rgba, soft) {
                (true, true) => set!(0, 1, 2, 3; |i| filter::rgba_channels(texels[i][0])),
                (true, false) => set!(0, 1, 2; |i| filter::rgba_channels(texels[i][0])),
                (false, _) => set!(0, 1, 2; |i| Spread(texels[i][0] << 5).fractions()),
            }
            if let Some(solid) = solid {
                set!(3; |i| [u32::from(texels[i][0] != 0) * ONE; 4]);
                *solid = found[3];
            }
            return found;
        }
        let rows = self.fetch::<N, 2, 2>(taps);
        macro_rules! at {
            (texels $i:expr) => { each!(|k in 0, 1, 2, 3| rows[k / 2][$i][k % 2]) };
            (fractions $i:expr) => { each!(|axis in 0, 1| Fraction::of(taps.positions[axis][$i])) };
        }
        match (rgba, soft) {
            (true, true) => set!(0, 1, 2, 3; |i| filter::blend_rgba(at!(texels i), at!(fractions i))),
            (true, false) => set!(0, 1, 2; |i| filter::blend_rgba(at!(texels i), at!(fractions i))),
            (false, _) => set!(0, 1, 2; |i| {
                Spread(filter::weighted_sum(filter::weights(at!(fractions i), 32), 0, |row, k| rows[row][i][k])).fractions()
            }),
        }
        let Some(solid) = solid else { return found };
        for i in 0..N {
            let is_solid = each!(|k in 0, 1, 2, 3| rows[k / 2][i][k % 2] != 0);
            found[3][i] = filter::coverage(is_solid, at!(fractions i));
            solid[i] = match rgba {
                true => found[3][i],
                false => {
                    filter::weighted_sum(filter::weights(at!(fractions i), 32), 0, |row, k| {
                        is_solid[2 * row + k].into()
                    }) << 7
                }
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
                    hint::keep_scalar();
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
                fetch!(|at| run::<u16, COLUMNS>(bytemuck::must_cast_slice(texels), at).map(spread))
            }
            _ => fetch!(|at| core::array::from_fn(|column| self.palette_entry(at.wrapping_add(column)))),
        }
        found
    }

    /// Texel `at` of a texture with a palette, as a spread colour.
    #[inline(always)]
    fn palette_entry(&self, at: usize) -> u32 {
        self.palette.get(Texture::raw(self.texels, at, self.format) as usize).copied().unwrap_or(0)
    }
}
