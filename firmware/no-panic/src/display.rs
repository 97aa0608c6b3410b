//! Draws on bands, and sends them to a display.

use core::hint::black_box;
use core::iter::from_fn;
use core::marker::PhantomData;

use embedded_graphics_core::prelude::*;
use fixel::display::DisplayColor;
use fixel::{Fast, Frame};

use crate::any;

/// A display of any size, which fails at any time.
struct Panel<C>(PhantomData<C>);

impl<C> OriginDimensions for Panel<C> {
    fn size(&self) -> Size {
        any()
    }
}

impl<C: PixelColor> DrawTarget for Panel<C> {
    type Color = C;
    type Error = ();

    fn draw_iter<I: IntoIterator<Item = Pixel<C>>>(&mut self, pixels: I) -> Result<(), ()> {
        pixels.into_iter().for_each(|pixel| _ = black_box(pixel));
        any()
    }
}

pub fn send<C: DisplayColor>() -> bool {
    let sent = any::<&mut Frame<'_, Fast>>().draw_to(any(), any(), &mut Panel::<C>(PhantomData), |canvas| {
        canvas.draw_iter(from_fn(any))?;
        canvas.fill_contiguous(any(), from_fn(any))?;
        canvas.fill_solid(any(), any())
    });
    sent.is_ok()
}
