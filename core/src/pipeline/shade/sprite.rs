//! The pixels of a sprite.
//!
//! It is drawn in strips of columns. All rows of a strip read the same columns of texels, which are found once.

use crate::Precision;
use crate::asset::{TexelFormat, Texture};
use crate::math::each;
use crate::pipeline::Rect;
use crate::pipeline::target::Target;
use crate::pixel::{SPREAD, Spread, mix, spread};

/// The columns in a strip.
const STRIP: usize = 32;

/// How the columns or the rows of a sprite's pixels walk through its texture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Walk {
    /// The texels that the first pixel lies into the frame, and that each pixel adds, with 16 fraction bits.
    pub start: u32,
    pub step: u32,
    /// What a texel adds to the index.
    pub stride: i32,
}

impl Walk {
    /// What the pixel with this number adds to the index.
    #[inline(always)]
    fn at(&self, pixel: u32) -> i32 {
        ((self.start.wrapping_add(self.step.wrapping_mul(pixel)) >> 16) as i32).wrapping_mul(self.stride)
    }
}

/// A sprite on the screen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed<'a> {
    pub area: Rect,
    /// As an interpolated depth.
    pub depth: i32,
    pub texture: Option<Texture<'a>>,
    /// The colour of all its texels, if that is known.
    pub only_color: Option<[u8; 3]>,
    /// The index of the texel in the frame's corner.
    pub corner: i32,
    pub walks: [Walk; 2],
    /// What multiplies each channel of a texel, and its alpha, out of 256.
    pub factors: [u16; 4],
    /// The fog's part of its colour.
    pub fog: [u8; 3],
    pub cutout: bool,
    pub additive: bool,
}

impl Placed<'_> {
    pub const EMPTY: Self = Self {
        area: Rect::EMPTY,
        depth: 0,
        texture: None,
        only_color: None,
        corner: 0,
        walks: [Walk { start: 0, step: 0, stride: 0 }; 2],
        factors: [0; 4],
        fog: [0; 3],
        cutout: false,
        additive: false,
    };

    /// Blends it over the pixels that are not nearer.
    #[inline(never)]
    pub fn draw<P: Precision>(&self, target: &mut Target<'_, P>) -> Option<()> {
        let (band, part) = (target.area, self.area.intersection(&target.area));
        let mut strip = Strip::new(self, P::depth(P::scale_depth(P::to_interpolant(self.depth))));
        let words = self.texture.and_then(|texture| texture.deep_texels());
        for left in (part.left..part.right).step_by(STRIP) {
            let (len, skipped) =
                (usize::from(part.right - left).min(STRIP), u32::from(left - self.area.left));
            let least = self.walks[0].at(skipped).min(self.walks[0].at(skipped + len as u32 - 1));
            for (column, number) in strip.columns.iter_mut().zip(skipped..).take(len) {
                *column = self.walks[0].at(number).wrapping_sub(least) as usize;
            }
            for y in part.top..part.bottom {
                let row = self.corner.wrapping_add(self.walks[1].at((y - self.area.top).into()));
                let [x, y] = [left - band.left, y - band.top].map(i32::from);
                let first = (y * target.width + x) as usize;
                let depths = target.depth.get(first..)?.get(..len)?;
                if target.rgb888 {
                    let colors = bytemuck::must_cast_slice_mut::<u16, u8>(target.color).as_chunks_mut().0;
                    self.draw_rgb888(row, skipped, colors.get_mut(first..)?, (depths, strip.depth));
                    continue;
                }
                let colors = target.color.get_mut(first..)?;
                let row = row.wrapping_add(least);
                let pixels = (colors, depths);
                match words.and_then(|words| words.get(row as usize..)) {
                    Some(texels) if self.only_color.is_some() => {
                        strip.blend_row::<true>(pixels, |column| texels.get(column).copied());
                    }
                    Some(texels) => strip.blend_row::<false>(pixels, |column| texels.get(column).copied()),
                    None => strip.blend_row::<false>(pixels, |column| {
                        let levels = self.texel(row.wrapping_add(column as i32));
                        Some(u32::from_le_bytes(levels.map(|level| level as u8)))
                    }),
                }
            }
        }
        Some(())
    }

    /// The 8-bit levels and alpha of a texel, before the tint.
    #[inline(never)]
    fn texel(&self, index: i32) -> [u32; 4] {
        match self.texture.as_ref().map_or([255; 4], |texture| texture.levels(index as usize)) {
            [0, 0, 0, _]
                if self.cutout && self.texture.is_some_and(|it| it.format() != TexelFormat::Rgba8888) =>
            {
                [0; 4]
            }
            levels => levels,
        }
    }

    #[inline(never)]
    fn draw_rgb888<D: Ord>(
        &self,
        row: i32,
        skipped: u32,
        colors: &mut [[u8; 3]],
        (depths, depth): (&[D], D),
    ) {
        for ((pixel, stored), number) in colors.iter_mut().zip(depths).zip(skipped..) {
            if *stored <= depth {
                let texel = self.texel(row.wrapping_add(self.walks[0].at(number)));
                let alpha = (texel[3] * u32::from(self.factors[3]) * 257 + (1 << 15)) >> 16;
                *pixel = each!(|c| {
                    let own = (((texel[c] * u32::from(self.factors[c]) + 128) >> 8) + u32::from(self.fog[c]))
                        .min(255);
                    let behind = u32::from(pixel[c]);
                    (if self.additive {
                        (behind + mix(0, own, alpha)).min(255)
                    } else {
                        mix(behind, own, alpha)
                    }) as u8
                });
            }
        }
    }
}

/// What a row of RGB565 pixels needs. It has no dither: a step of alpha is as coarse as a step of colour.
#[repr(C)]
struct Strip<D> {
    /// Out of 257 · 256.
    opacity: u32,
    tint: Tint,
    depth: D,
    additive: bool,
    /// What each pixel adds to the index of its row's first texel.
    columns: [usize; STRIP],
}

impl<D: Ord> Strip<D> {
    fn new(sprite: &Placed<'_>, depth: D) -> Self {
        let fog = Spread::from_levels(sprite.fog.map(u32::from)).0 + Spread::HALF;
        let factors = each!(|c| u32::from(sprite.factors[c]) * [996, 2024, 996][c]);
        let (mut tint, [red, green, blue]) =
            (Tint { last: (0, 0), factors, fog }, sprite.only_color.unwrap_or_default());
        tint.take(u32::from_le_bytes([0, red, green, blue]));
        Self {
            opacity: u32::from(sprite.factors[3]) * 257,
            tint,
            depth,
            additive: sprite.additive,
            columns: [0; _],
        }
    }

    /// Draws as many pixels as there are `depths`. `texel` gives the RGBA8888 texel for an entry of the columns.
    #[inline(always)]
    fn blend_row<const ONE_COLOR: bool>(
        &mut self,
        (colors, depths): (&mut [u16], &[D]),
        texel: impl Fn(usize) -> Option<u32>,
    ) {
        if self.additive {
            self.for_each_pixel::<ONE_COLOR>(colors, depths, texel, |own, behind, alpha| {
                let sum = ((own * alpha).wrapping_add(Spread::HALF) >> 5 & SPREAD) + behind;
                // A channel that has carried into its gap is filled with ones. Green has one more bit.
                let carries = sum & 0x0801_0020;
                sum | (carries - (carries >> 5)) | carries >> 6
            });
        } else {
            self.for_each_pixel::<ONE_COLOR>(colors, depths, texel, |own, behind, alpha| {
                (own.wrapping_sub(behind).wrapping_mul(alpha).wrapping_add(Spread::HALF) >> 5)
                    .wrapping_add(behind)
            });
        }
    }

    /// `blend` takes and gives spread colours, and may leave bits in the gaps. Its alpha is out of 32.
    #[inline(never)]
    fn for_each_pixel<const ONE_COLOR: bool>(
        &mut self,
        colors: &mut [u16],
        depths: &[D],
        texel: impl Fn(usize) -> Option<u32>,
        blend: impl Fn(u32, u32, u32) -> u32,
    ) -> Option<()> {
        for ((pixel, stored), &column) in colors.iter_mut().zip(depths).zip(&self.columns) {
            let texel = texel(column)?;
            let alpha = ((((texel >> 24) * self.opacity) >> 18) + 1) >> 1;
            if alpha != 0 && *stored <= self.depth {
                if !ONE_COLOR && texel << 8 != self.tint.last.0 {
                    self.tint.take(texel << 8);
                }
                let color = blend(self.tint.last.1, spread(*pixel), alpha) & SPREAD;
                *pixel = (color >> 16 | color) as u16;
            }
        }
        Some(())
    }
}

/// Turns the colours of texels into those of a sprite.
struct Tint {
    /// The last texel's colour, shifted up by a byte, and the spread colour that was made of it. Neighbours often
    /// have the same.
    last: (u32, u32),
    factors: [u32; 3],
    fog: u32,
}

impl Tint {
    /// Makes this colour of a texel the last.
    #[inline(always)]
    fn take(&mut self, color: u32) {
        let channels = each!(|c| ((color >> (8 + 8 * c) & 255) * self.factors[c]) >> 16);
        self.last = (color, Spread::from_channels(channels).0.wrapping_add(self.fog) >> 5 & SPREAD);
    }
}
