//! Converts between a band's pixels and a display's colour type.

use core::any::Any;

use embedded_graphics_core::pixelcolor::raw::RawU16;
use embedded_graphics_core::pixelcolor::{Bgr565, Rgb565, Rgb888};
use embedded_graphics_core::prelude::*;

use crate::pixel::packing::{luma, scaled_gray};
use crate::pixel::{from_565, to_565};

/// A colour that converts to and from `Rgb888`. All of embedded-graphics' do, and all of epd-waveshare's.
pub trait DisplayColor: PixelColor + From<Rgb888> + Into<Rgb888> + 'static {}

impl<C: PixelColor + From<Rgb888> + Into<Rgb888> + 'static> DisplayColor for C {}

/// What a colour type can show, which decides how a picture is dithered for it.
pub(super) enum Levels {
    /// Even steps of grey, from 0 to `top`.
    Grays { top: u32 },
    /// Black, white and a few pure colours, as on colour e-paper.
    Inks,
    /// 16 bits.
    Rgb565,
    /// Enough to need no dither.
    Full,
}

impl Levels {
    /// The compiler works this out, so only one way of sending is linked.
    #[inline(always)]
    pub fn of<C: DisplayColor>() -> Self {
        match C::Raw::BITS_PER_PIXEL {
            16 => Self::Rgb565,
            8.. => Self::Full,
            // E-paper types may state 0 bits, or 4 bits for 7 colours.
            _ if !is_gray::<C>() => Self::Inks,
            0 => Self::Grays { top: 1 },
            bits => Self::Grays { top: (1 << bits) - 1 },
        }
    }
}

#[inline(always)]
pub(super) fn rgb([r, g, b]: [u8; 3]) -> Rgb888 {
    Rgb888::new(r, g, b)
}

/// What a display of type `C` makes of `color`.
#[inline(always)]
fn as_shown<C: DisplayColor>(color: Rgb888) -> Rgb888 {
    C::from(color).into()
}

#[inline(always)]
fn is_gray<C: DisplayColor>() -> bool {
    let red = as_shown::<C>(Rgb888::RED);
    red.r() == red.g() && red.g() == red.b()
}

/// `value`, if `From` and `To` are one type. The compiler drops the test.
#[inline(always)]
fn same_type<From: Any, To: Any + Copy>(value: From) -> Option<To> {
    (&value as &dyn Any).downcast_ref().copied()
}

/// The display's colour for an RGB565 pixel. The common panels' types skip the costly way through `Rgb888`.
#[inline(always)]
pub(super) fn from_band_pixel<C: DisplayColor>(pixel: u16) -> C {
    let color = Rgb565::from(RawU16::new(pixel));
    same_type(color).or_else(|| same_type(Bgr565::from(color))).unwrap_or_else(|| Rgb888::from(color).into())
}

/// The RGB565 pixel for an overlay's colour.
#[inline(always)]
pub(super) fn to_band_pixel<C: DisplayColor>(color: C) -> u16 {
    if let Some(color) = same_type::<C, Rgb565>(color) {
        return color.into_storage();
    }
    let color: Rgb888 = color.into();
    if C::Raw::BITS_PER_PIXEL > 1 && is_gray::<C>() {
        EXACT_GRAYS[usize::from(color.g())]
    } else {
        Rgb565::from(color).into_storage()
    }
}

/// For each grey, the nearest RGB565 colour with exactly that luma. A plainly rounded grey would lie between two of
/// a grey panel's levels, and the dither would speckle it.
static EXACT_GRAYS: [u16; 256] = {
    /// Steps that are tried in each channel, around the rounded grey.
    const TRIED: i32 = 5;
    let (mut pixels, mut gray) = ([0; 256], 0);
    while gray < 256 {
        let (mut least, mut attempt) = (i32::MAX, 0);
        while attempt < TRIED.pow(3) {
            let red = (gray >> 3) + attempt % TRIED - TRIED / 2;
            let green = (gray >> 2) + attempt / TRIED % TRIED - TRIED / 2;
            let blue = (gray >> 3) + attempt / (TRIED * TRIED) - TRIED / 2;
            if (red | blue) & !31 == 0 && green & !63 == 0 {
                let pixel = (red << 11 | green << 5 | blue) as u16;
                let color @ [r, g, b] = from_565(pixel);
                let error = (r as i32 - gray).pow(2) + (g as i32 - gray).pow(2) + (b as i32 - gray).pow(2);
                if luma(color) == gray as u32 && error < least {
                    (least, pixels[gray as usize]) = (error, pixel);
                }
            }
            attempt += 1;
        }
        assert!(least < i32::MAX);
        gray += 1;
    }
    pixels
};

/// Dithers `color`, unless the display can show it exactly, as it can an overlay's.
pub(super) fn dither_to_565<C: DisplayColor>(color: [u8; 3], threshold: u32) -> u16 {
    if as_shown::<C>(rgb(color)) == rgb(color) {
        Rgb565::from(rgb(color)).into_storage()
    } else {
        to_565(color.map(u32::from), threshold)
    }
}

/// Dithers `color` to one of a display's few colours. `threshold` is from 0 to 255.
pub(super) fn ink<C: DisplayColor>(color: [u8; 3], threshold: u8) -> C {
    // An overlay in one of the inks stays solid. Greys do not count: a driver may take one for "no ink".
    let nearest = as_shown::<C>(rgb(color));
    if nearest.r() != nearest.b() && Rgb565::from(nearest) == Rgb565::from(rgb(color)) {
        return nearest.into();
    }
    let on_or_off = |level: u32| if level + u32::from(threshold) > 255 { 255 } else { 0 };
    let pure = rgb(color.map(|channel| on_or_off(channel.into())));
    // Where the display lacks that ink, black and white keep the brightness.
    if as_shown::<C>(pure) == pure { pure } else { rgb([on_or_off(scaled_gray(color, 1)); 3]) }.into()
}
