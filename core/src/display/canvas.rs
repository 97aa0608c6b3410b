//! Text and 2D shapes on top of a band.

use core::convert::Infallible;
use core::marker::PhantomData;

use embedded_graphics_core::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics_core::prelude::*;
use embedded_graphics_core::primitives::Rectangle;

use super::color::{DisplayColor, to_band_pixel};
use crate::{Band, Rect};

/// A band as a `DrawTarget` for colour `C`, in screen coordinates. What misses the band is left out, so
/// the same drawing goes on every band. Its bounding box is the band's area.
pub struct Canvas<'a, C> {
    area: Rect,
    rgb888: bool,
    pixels: &'a mut [u16],
    color: PhantomData<C>,
}

impl Band<'_> {
    /// The band as a `DrawTarget` for any colour type. By itself it is one for `Rgb565`.
    pub fn canvas<C: DisplayColor>(&mut self) -> Canvas<'_, C> {
        Canvas { area: self.area(), rgb888: self.format.is_deep(), pixels: self.pixels, color: PhantomData }
    }
}

impl<C: DisplayColor> Canvas<'_, C> {
    /// Fills `len` pixels from (x, y), which all lie in the band.
    #[inline(always)]
    fn fill_run(&mut self, x: u16, y: u16, len: u16, color: C) {
        let start =
            usize::from(y - self.area.top) * usize::from(self.area.width()) + usize::from(x - self.area.left);
        let run = start..start + usize::from(len);
        if self.rgb888 {
            let color: Rgb888 = color.into();
            let pixels = bytemuck::must_cast_slice_mut::<u16, u8>(self.pixels).as_chunks_mut().0;
            pixels.get_mut(run).unwrap_or_default().fill([color.r(), color.g(), color.b()]);
        } else {
            self.pixels.get_mut(run).unwrap_or_default().fill(to_band_pixel(color));
        }
    }
}

impl<C> Dimensions for Canvas<'_, C> {
    fn bounding_box(&self) -> Rectangle {
        self.area.into()
    }
}

impl<C: DisplayColor> DrawTarget for Canvas<'_, C> {
    type Color = C;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<C>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let Rect { left, top, right, bottom } = self.area;
        for Pixel(Point { x, y }, color) in pixels {
            if (i32::from(top)..bottom.into()).contains(&y) && (i32::from(left)..right.into()).contains(&x) {
                self.fill_run(x as u16, y as u16, 1, color);
            }
        }
        Ok(())
    }

    fn fill_contiguous<I: IntoIterator<Item = C>>(
        &mut self,
        area: &Rectangle,
        colors: I,
    ) -> Result<(), Infallible> {
        let shown = self.area.intersection(&(*area).into());
        // Most glyphs and images miss most bands, and then cost only this test.
        if shown.is_empty() {
            return Ok(());
        }
        let (width, mut colors) = (area.size.width as usize, colors.into_iter());
        let [columns_before, rows_before] = [(shown.left, area.top_left.x), (shown.top, area.top_left.y)]
            .map(|(first_shown, first)| i32::from(first_shown).abs_diff(first) as usize);
        let mut hidden = rows_before.saturating_mul(width).saturating_add(columns_before);
        for y in shown.top..shown.bottom {
            for x in shown.left..shown.right {
                let Some(color) = colors.nth(core::mem::take(&mut hidden)) else { return Ok(()) };
                self.fill_run(x, y, 1, color);
            }
            hidden = width.saturating_sub(shown.width().into());
        }
        Ok(())
    }

    fn fill_solid(&mut self, area: &Rectangle, color: C) -> Result<(), Infallible> {
        let shown = self.area.intersection(&(*area).into());
        if !shown.is_empty() {
            (shown.top..shown.bottom).for_each(|y| self.fill_run(shown.left, y, shown.width(), color));
        }
        Ok(())
    }
}

impl Dimensions for Band<'_> {
    fn bounding_box(&self) -> Rectangle {
        self.area().into()
    }
}

/// As its [`Canvas`].
impl DrawTarget for Band<'_> {
    type Color = Rgb565;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb565>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        self.canvas().draw_iter(pixels)
    }

    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(
        &mut self,
        area: &Rectangle,
        colors: I,
    ) -> Result<(), Infallible> {
        self.canvas().fill_contiguous(area, colors)
    }

    fn fill_solid(&mut self, area: &Rectangle, color: Rgb565) -> Result<(), Infallible> {
        self.canvas().fill_solid(area, color)
    }
}
