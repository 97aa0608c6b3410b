//! RGB565 with room between its channels, so that one multiplication scales all three.

use super::dither;

/// Where the channels of a spread colour are: green is in the top half, and each has five spare bits above it.
pub(crate) const SPREAD: u32 = 0x07E0_F81F;

/// An RGB565 colour, with its channels moved to [`SPREAD`].
#[inline(always)]
pub(crate) fn spread(color: u16) -> u32 {
    (u32::from(color) << 16 | u32::from(color)) & SPREAD
}

/// A spread colour times a weight out of 32, or a sum of those. So each channel has five fraction bits.
#[derive(Clone, Copy, PartialEq, bytemuck::Zeroable)]
pub(crate) struct Spread(pub u32);

impl Spread {
    pub const WHITE: Self = Self(SPREAD << 5);
    /// The most that red, green and blue can be.
    pub const MAX_CHANNELS: [i32; 3] = [31 << 5, 63 << 5, 31 << 5];
    /// Half a step of RGB565 in each channel.
    pub const HALF: u32 = Self::from_channels([16; 3]).0;

    /// From channels up to [`Spread::MAX_CHANNELS`].
    #[inline(always)]
    pub const fn from_channels([red, green, blue]: [u32; 3]) -> Self {
        Self(red << 11 | green << 21 | blue)
    }

    /// From 8-bit levels.
    #[inline(always)]
    pub fn from_levels([red, green, blue]: [u32; 3]) -> Self {
        Self::from_channels([(red * 996) >> 8, (green * 2024) >> 8, (blue * 996) >> 8])
    }

    #[inline(always)]
    pub fn channels(self) -> [u32; 3] {
        [self.0 >> 11 & 0x3FF, self.0 >> 21, self.0 & 0x3FF]
    }

    /// Each channel with 12 fraction bits.
    #[inline(always)]
    pub fn fractions(self) -> [u32; 3] {
        let [red, green, blue] = self.channels();
        [(red * 4229) >> 10, (green * 2081) >> 10, (blue * 4229) >> 10]
    }

    /// As RGB565, rounded down.
    #[inline(always)]
    pub fn truncated(self) -> u16 {
        let color = self.0 >> 5 & SPREAD;
        (color >> 16 | color) as u16
    }

    /// With the dither's `threshold`, in 0..256, added as a fraction of one step.
    #[inline(always)]
    pub fn raised(self, threshold: u32) -> Self {
        Self(self.0.wrapping_add((threshold >> 3) * Self::from_channels([1; 3]).0))
    }

    /// As RGB565, for a dither's `threshold` in 0..256.
    #[inline(always)]
    pub fn dithered(self, threshold: u32) -> u16 {
        self.raised(threshold).truncated()
    }

    /// This colour, with an `alpha` out of 32, over the pixel `behind`.
    #[inline(always)]
    pub fn over(self, behind: u16, alpha: u32) -> Self {
        let own = self.raised(dither::ROUND).0 >> 5 & SPREAD;
        Self(own.wrapping_mul(alpha).wrapping_add(spread(behind).wrapping_mul(32u32.wrapping_sub(alpha))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_565_colour_survives_any_threshold_and_any_blend_with_itself() {
        for (color, threshold) in (0..=u16::MAX).zip((0..256).cycle()) {
            let wide = Spread(spread(color) * 32);
            assert_eq!(wide.dithered(threshold), color);
            assert_eq!(wide.over(color, threshold % 33).dithered(threshold), color);
        }
    }

    #[test]
    fn levels_reach_white_and_no_further() {
        assert!(Spread::from_levels([255; 3]).truncated() == 0xFFFF);
        assert!((0..256).all(|threshold| Spread::from_levels([255; 3]).dithered(threshold) == 0xFFFF));
    }
}
