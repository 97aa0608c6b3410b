//! Colours, and their 16-bit form.

use crate::math::{Fx, Ints, each, fx};

/// A colour or an amount of light. 1 is the display's brightest, and light may exceed it.
/// A negative channel counts as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Color {
    pub r: Fx,
    pub g: Fx,
    pub b: Fx,
}

impl Color {
    /// No light.
    pub const BLACK: Self = Self::gray(Fx::ZERO);
    /// 1 in each channel.
    pub const WHITE: Self = Self::gray(Fx::ONE);

    /// From its channels.
    pub const fn new(r: Fx, g: Fx, b: Fx) -> Self {
        Self { r, g, b }
    }

    /// From literals, as for [`fx`].
    #[inline(always)]
    pub const fn of(r: f64, g: f64, b: f64) -> Self {
        Self::new(fx(r), fx(g), fx(b))
    }

    /// The same level in each channel.
    pub const fn gray(level: Fx) -> Self {
        Self::new(level, level, level)
    }

    /// The channels with 16 fraction bits, none negative.
    #[inline(always)]
    pub(crate) fn bits(&self) -> Ints {
        each!(|c| self.channel(c))
    }

    /// One channel of [`Color::bits`].
    #[inline(always)]
    pub(crate) fn channel(&self, number: usize) -> i32 {
        bytemuck::must_cast_ref::<_, Ints>(self)[number].max(0)
    }

    /// The nearest 8-bit colour.
    pub const fn to_rgb888(self) -> [u8; 3] {
        each!(|c| match [self.r, self.g, self.b][c].to_bits() {
            ..0 => 0,
            bits @ 0..0x1_0000 => ((bits * 255 + 0x8000) >> 16) as u8,
            _ => 255,
        })
    }

    /// The nearest RGB565 pixel.
    pub(crate) fn to_rgb565(self) -> u16 {
        to_565(self.to_rgb888().map(u32::from), super::dither::ROUND)
    }
}

/// `threshold`, in 0..256, is added as a fraction of one step before rounding down; 128 rounds.
#[inline(always)]
pub(crate) fn to_565([r, g, b]: [u32; 3], threshold: u32) -> u16 {
    let quantize = |value: u32, top: u32| (value * (top * 257) + (threshold << 8)) >> 16;
    (quantize(r, 31) << 11 | quantize(g, 63) << 5 | quantize(b, 31)) as u16
}

#[inline(always)]
pub(crate) const fn from_565(color: u16) -> [u8; 3] {
    let (r, g, b) = ((color >> 11) as u8, (color >> 5) as u8 & 63, color as u8 & 31);
    [r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2]
}

/// The 8-bit level that lies `share` out of 256 of the way from `from` to `to`.
#[inline(always)]
pub(crate) fn mix(from: u32, to: u32, share: u32) -> u32 {
    (from * (256 - share) + to * share + 128) >> 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_565_colour_survives_a_round_trip() {
        for color in 0..=u16::MAX {
            assert_eq!(to_565(from_565(color).map(u32::from), 128), color);
        }
    }

    #[test]
    fn no_threshold_carries_white_or_lifts_black() {
        for threshold in 1..256 {
            assert_eq!((to_565([255; 3], threshold), to_565([0; 3], threshold)), (0xFFFF, 0));
        }
    }
}
