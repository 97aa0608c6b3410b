//! Bands, frames and scenes, drawn to a display.

use core::convert::Infallible;
use core::fmt::{self, Debug, Display};

use embedded_graphics_core::pixelcolor::raw::RawU16;
use embedded_graphics_core::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics_core::prelude::*;

use super::{Canvas, DisplayColor};
use crate::pixel::packing::scaled_gray;
use crate::pixel::{from_565, to_565};
use crate::scene::{Light, Object, Scene};
use crate::{Band, Counts, Error, Frame, Memory, Precision, Renderer};

/// Why a scene did not reach a display whose own errors are `E`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum DrawError<E> {
    /// It could not be drawn.
    Render(Error),
    /// The display refused a band.
    Display(E),
}

impl<E> From<Error> for DrawError<E> {
    fn from(error: Error) -> Self {
        Self::Render(error)
    }
}

impl<E: Debug> Display for DrawError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Render(error) => Display::fmt(error, f),
            Self::Display(error) => write!(f, "the display failed: {error:?}"),
        }
    }
}

impl<E: Debug> core::error::Error for DrawError<E> {}

impl Band<'_> {
    /// Draws the band at its place on `display`, with one `fill_contiguous`.
    ///
    /// The display's colour type sets the levels: one of 1, 2, 4 or 16 bits gets a dithered picture,
    /// whatever the renderer's format.
    ///
    /// # Errors
    /// The display's.
    pub fn draw_to<D: DrawTarget<Color: DisplayColor>>(self, display: &mut D) -> Result<(), D::Error> {
        let (area, layout, deep) = (self.bounding_box(), self.layout(), self.format.is_deep());
        let bits = <D::Color as PixelColor>::Raw::BITS_PER_PIXEL;
        // Pixels are brought to one form first, so that the driver's loop is linked once and has no test in it.
        if (1..8).contains(&bits) {
            let top = (1 << bits) - 1;
            match deep {
                true => layout.narrow(self.pixels, |color, threshold| {
                    ((scaled_gray(color, top) + threshold) >> 8) as u16
                }),
                false => layout.quantize(self.pixels, top),
            }
            let levels = self.pixels.get(..layout.pixels()).unwrap_or_default();
            let gray = |level: u16| (u32::from(level) * (255 / top)) as u8;
            return display.fill_contiguous(
                &area,
                levels.iter().map(|&level| Rgb888::new(gray(level), gray(level), gray(level)).into()),
            );
        }
        if bits == 16 {
            if deep {
                layout.narrow(self.pixels, |color, threshold| to_565(color.map(u32::from), threshold));
            }
            let pixels = self.pixels.get(..layout.pixels()).unwrap_or_default();
            return display
                .fill_contiguous(&area, pixels.iter().map(|&raw| Rgb565::from(RawU16::new(raw)).into()));
        }
        let (narrow, wide) = (&*self.pixels, bytemuck::must_cast_slice::<u16, u8>(self.pixels).as_chunks().0);
        let colors = (0..layout.pixels()).map(|at| {
            let color = if deep { wide.get(at).copied() } else { narrow.get(at).copied().map(from_565) };
            let [r, g, b] = color.unwrap_or_default();
            Rgb888::new(r, g, b).into()
        });
        display.fill_contiguous(&area, colors)
    }
}

impl<P: Precision> Frame<'_, P> {
    /// Draws the remaining bands to `display`, each after `overlay` has drawn on it. What lies outside
    /// the display's bounding box is skipped.
    ///
    /// # Errors
    /// As for [`Frame::next_band`], or the display's.
    pub fn draw_to<D: DrawTarget<Color: DisplayColor>, T>(
        &mut self,
        color: &mut [u16],
        depth: &mut [P::Depth],
        display: &mut D,
        mut overlay: impl FnMut(&mut Canvas<'_, D::Color>) -> Result<T, Infallible>,
    ) -> Result<(), DrawError<D::Error>> {
        self.select(self.remaining.intersection(&display.bounding_box().into()));
        while let Some(mut band) = self.next_band(color, depth)? {
            let Ok(_) = overlay(&mut band.canvas());
            band.draw_to(display).map_err(DrawError::Display)?;
        }
        Ok(())
    }
}

impl<P: Precision> Renderer<P> {
    /// Draws `scene` to `display`, with one `fill_contiguous` for each band, and tells what became of its
    /// triangles.
    ///
    /// The picture's corner is the display's origin. `display.cropped(&area)` puts it elsewhere, and
    /// `display.clipped(&area)` draws only a part of it.
    ///
    /// # Errors
    /// As for [`Renderer::frame`] and [`Frame::draw_to`].
    pub fn draw<
        'o,
        D: DrawTarget<Color: DisplayColor>,
        const EXTENTS: usize,
        const COLOR: usize,
        const DEPTH: usize,
    >(
        &self,
        scene: &Scene<impl AsRef<[Object<'o>]>, impl AsRef<[Light]>>,
        memory: &mut Memory<P, EXTENTS, COLOR, DEPTH>,
        display: &mut D,
    ) -> Result<Counts, DrawError<D::Error>> {
        self.draw_with(scene, memory, display, |_| Ok(()))
    }

    /// As [`Renderer::draw`], but `overlay` draws on each band first, so text on top does not flicker.
    ///
    /// # Errors
    /// As for [`Renderer::draw`].
    pub fn draw_with<
        'o,
        D: DrawTarget<Color: DisplayColor>,
        T,
        const EXTENTS: usize,
        const COLOR: usize,
        const DEPTH: usize,
    >(
        &self,
        scene: &Scene<impl AsRef<[Object<'o>]>, impl AsRef<[Light]>>,
        memory: &mut Memory<P, EXTENTS, COLOR, DEPTH>,
        display: &mut D,
        overlay: impl FnMut(&mut Canvas<'_, D::Color>) -> Result<T, Infallible>,
    ) -> Result<Counts, DrawError<D::Error>> {
        let mut frame = self.frame(scene, &mut memory.scratch)?;
        frame.draw_to(&mut memory.color, &mut memory.depth, display, overlay)?;
        Ok(frame.plan().counts())
    }
}
