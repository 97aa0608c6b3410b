//! From values to colours.

use crate::math::wide::leading_zeros;
use crate::math::{Fx, each};

/// Colours at even distances, from the lowest value to the highest.
///
/// ```
/// use fixel::live::ColorRamp;
/// use fixel::math::fx;
///
/// let warning = ColorRamp::new(&[[0, 200, 0], [255, 200, 0], [255, 0, 0]]).over(fx(20.0), fx(80.0));
/// assert_eq!(warning.color(fx(50.0)), [255, 200, 0]);
/// assert_eq!(warning.color(fx(1000.0)), [255, 0, 0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColorRamp<'a> {
    stops: &'a [[u8; 3]],
}

impl<'a> ColorRamp<'a> {
    /// Dark grey to white.
    pub const GRAY: ColorRamp<'static> = ColorRamp::new(&[[40, 40, 40], [255, 255, 255]]);
    /// Glowing iron: dark blue, purple, red, orange and pale yellow. It gets steadily lighter.
    pub const THERMAL: ColorRamp<'static> =
        ColorRamp::new(&[[24, 16, 88], [120, 24, 140], [216, 56, 72], [252, 152, 16], [255, 248, 184]]);
    /// Blue, cyan, green, yellow and red.
    pub const RAINBOW: ColorRamp<'static> =
        ColorRamp::new(&[[40, 64, 232], [16, 192, 224], [48, 208, 64], [248, 224, 32], [240, 48, 32]]);
    /// Water, grass, sand, rock and snow.
    pub const TERRAIN: ColorRamp<'static> =
        ColorRamp::new(&[[32, 88, 184], [56, 160, 80], [216, 200, 120], [136, 104, 80], [250, 250, 250]]);
    /// Blue, pale grey and red, for values on both sides of a middle.
    pub const DIVERGING: ColorRamp<'static> =
        ColorRamp::new(&[[48, 88, 208], [232, 232, 232], [208, 40, 40]]);

    /// The most stops that count.
    pub const MAX_STOPS: usize = 256;

    /// A ramp through `stops`. With none it is white.
    pub const fn new(stops: &'a [[u8; 3]]) -> Self {
        Self { stops }
    }

    /// The ramp from the value `low` to `high`. If `high` is the lower, it runs backwards.
    pub fn over(self, low: Fx, high: Fx) -> ColorScale<'a> {
        let span = high.to_bits().abs_diff(low.to_bits()).max(1);
        let zeros = leading_zeros(span);
        let factor = (1u32 << 30).div_ceil((span << zeros >> 16).max(1));
        let stops = self.stops.get(..Self::MAX_STOPS).unwrap_or(self.stops);
        ColorScale { stops, low, is_reversed: high < low, span, zeros, factor }
    }
}

/// A [`ColorRamp`] over a range of values. Values past either end are clamped to it.
#[derive(Clone, Copy, Debug)]
pub struct ColorScale<'a> {
    stops: &'a [[u8; 3]],
    low: Fx,
    is_reversed: bool,
    /// The range's length, its leading zeros, and 2^30 over its highest 16 bits.
    span: u32,
    zeros: u32,
    factor: u32,
}

impl ColorScale<'_> {
    /// The fraction bits of [`ColorScale::share`].
    pub(super) const SHARE_BITS: u32 = 14;

    /// The colour of `value`.
    #[inline]
    pub fn color(&self, value: Fx) -> [u8; 3] {
        self.color_at(self.share(value))
    }

    /// How far along the range `value` lies, from 0 to 1.
    #[inline]
    pub fn fraction(&self, value: Fx) -> Fx {
        Fx::from_bits((self.share(value) << (16 - Self::SHARE_BITS)) as i32)
    }

    #[inline(always)]
    pub(super) fn share(&self, value: Fx) -> u32 {
        let is_inside = (value < self.low) == self.is_reversed;
        let distance =
            if is_inside { value.to_bits().abs_diff(self.low.to_bits()).min(self.span) } else { 0 };
        (((distance.wrapping_shl(self.zeros) >> 16) * self.factor) >> 16).min(1 << Self::SHARE_BITS)
    }

    #[inline(always)]
    pub(super) fn color_at(&self, share: u32) -> [u8; 3] {
        let place = share * (self.stops.len() as u32).saturating_sub(1);
        let (stop, weight) = ((place >> Self::SHARE_BITS) as usize, (place % (1 << Self::SHARE_BITS)) as i32);
        match self.stops.get(stop..) {
            Some([from, to, ..]) => each!(|c| {
                let step = (i32::from(to[c]) - i32::from(from[c])) * weight + (1 << (Self::SHARE_BITS - 1));
                (i32::from(from[c]) + (step >> Self::SHARE_BITS)) as u8
            }),
            Some([last]) => *last,
            _ => [255; 3],
        }
    }
}
