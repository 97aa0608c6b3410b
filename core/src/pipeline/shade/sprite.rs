//! The pixels of a sprite.
//!
//! For RGB565, a stretch of one row of texels is first tinted into a line buffer, and then blended into each row of
//! pixels that shows it. Each of the two loops fits a chip's registers.

use crate::Precision;
use crate::asset::{TexelFormat, Texture};
use crate::math::each;
use crate::pipeline::Rect;
use crate::pipeline::target::Target;
use crate::pixel::{SPREAD, Spread, mix, spread};

/// The pixels in the line buffer.
const LINE: usize = 32;
/// An entry of that is a spread colour, with its alpha out of 32 in the gap from this bit on.
const ALPHA_BIT: u32 = 5;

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
        let depth = P::depth(P::scale_depth(P::to_interpolant(self.depth)));
        let mut line = [0; LINE];
        for left in (part.left..part.right).step_by(LINE) {
            let (line, mut held) = (&mut line[..usize::from(part.right - left).min(LINE)], None);
            let skipped = u32::from(left - self.area.left);
            for y in part.top..part.bottom {
                let row = self.corner.wrapping_add(self.walks[1].at((y - self.area.top).into()));
                let [x, y] = [left - band.left, y - band.top].map(i32::from);
                let first = (y * target.width + x) as usize;
                let pixels = first..first + line.len();
                let depths = target.depth.get(pixels.clone())?;
                if target.rgb888 {
                    let colors = bytemuck::must_cast_slice_mut::<u16, u8>(target.color).as_chunks_mut().0;
                    self.draw_rgb888(row, skipped, colors.get_mut(pixels)?, (depths, depth));
                    continue;
                } else if held.replace(row) != Some(row) {
                    self.tint(row, skipped, line);
                }
                let (colors, thresholds) = (target.color.get_mut(pixels)?, target.dither.thresholds(x, y));
                let blend = if self.additive { blend::<_, true> } else { blend::<_, false> };
                blend(line, colors, depths, (depth, thresholds));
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

    /// Fills `line` from the row of texels that starts at `row`.
    #[inline(never)]
    fn tint(&self, row: i32, skipped: u32, line: &mut [u32]) {
        let walk = self.walks[0];
        let walk = Walk { start: walk.start.wrapping_add(walk.step.wrapping_mul(skipped)), ..walk };
        match &self.texture {
            Some(texture) if texture.format() == TexelFormat::Rgba8888 => {
                let texels = texture.contents().1;
                gather(&walk, row, line, |index| texels.get(index as usize).copied().unwrap_or(0));
            }
            _ => gather(&walk, row, line, |index| {
                u32::from_le_bytes(self.texel(index).map(|level| level as u8))
            }),
        }
        let opacity = u32::from(self.factors[3]) * 257;
        if self.factors[..3] == [256; 3] {
            convert(line, opacity, |texel| texel << 8 & 0xF800 | texel >> 10 << 26 >> 5 | texel << 8 >> 27);
            return;
        }
        let factors = each!(|c| u32::from(self.factors[c]) * [996, 2024, 996][c]);
        let fog = Spread::from_levels(self.fog.map(u32::from)).0 + Spread::HALF;
        // Most sheets that are tinted are white all over, with their shape in their alpha.
        let mut last = (0, fog >> 5 & SPREAD);
        convert(line, opacity, |texel| {
            if texel << 8 != last.0 {
                let channels = each!(|c| ((texel >> (8 * c) & 255) * factors[c]) >> 16);
                last = (texel << 8, Spread::from_channels(channels).0.wrapping_add(fog) >> 5 & SPREAD);
            }
            last.1
        });
    }
}

#[inline(always)]
fn gather(walk: &Walk, row: i32, line: &mut [u32], texel: impl Fn(i32) -> u32) {
    let mut at = walk.start;
    for place in line {
        *place = texel(row.wrapping_add(((at >> 16) as i32).wrapping_mul(walk.stride)));
        at = at.wrapping_add(walk.step);
    }
}

/// Turns RGBA8888 texels into entries of the line buffer. `opacity` is out of 257 · 256.
#[inline(always)]
fn convert(line: &mut [u32], opacity: u32, mut color: impl FnMut(u32) -> u32) {
    for place in line {
        let alpha = (((*place >> 24) * opacity >> 18) + 1) >> 1;
        *place = if alpha == 0 { 0 } else { color(*place) | alpha << ALPHA_BIT };
    }
}

#[inline(never)]
fn blend<D: Ord, const ADDITIVE: bool>(
    line: &[u32],
    colors: &mut [u16],
    depths: &[D],
    (depth, mut thresholds): (D, u32),
) {
    for ((&entry, pixel), stored) in line.iter().zip(colors).zip(depths) {
        if entry != 0 && *stored <= depth {
            let (own, alpha, behind) = (entry & SPREAD, entry >> ALPHA_BIT & 63, spread(*pixel));
            *pixel = if ADDITIVE {
                let sum = (Spread(own * alpha).raised(thresholds & 255).0 >> 5 & SPREAD) + behind;
                // A channel that has carried into its gap is filled with ones. Green has one more bit.
                let carries = sum & 0x0801_0020;
                let sum = (sum | (carries - (carries >> 5)) | carries >> 6) & SPREAD;
                (sum >> 16 | sum) as u16
            } else {
                Spread(own.wrapping_sub(behind).wrapping_mul(alpha).wrapping_add(behind << 5))
                    .dithered(thresholds & 255)
            };
        }
        thresholds = thresholds.rotate_right(8);
    }
}
