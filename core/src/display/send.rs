//! Bands, frames and scenes, drawn to a display.

use core::convert::Infallible;
use core::fmt::{self, Debug, Display};

use embedded_graphics_core::prelude::*;

use super::Canvas;
use super::color::{DisplayColor, Levels, dither_to_565, from_band_pixel, ink, rgb};
use crate::pixel::from_565;
use crate::pixel::packing::{Layout, scaled_gray};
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
    /// Draws the band at its place on `display`, with one `fill_contiguous`. What lies outside the display's
    /// bounding box is left out.
    ///
    /// The display's colour type decides the dither, whatever the renderer's format. Displays with 16 bits, or
    /// with fewer than 8, get a dithered picture.
    ///
    /// # Errors
    /// The display's.
    pub fn draw_to<D: DrawTarget<Color: DisplayColor>>(self, display: &mut D) -> Result<(), D::Error> {
        // Packed formats round a band out to whole bytes or pages, which may reach past the display.
        let shown = self.area().intersection(&display.bounding_box().into());
        if shown.is_empty() {
            return Ok(());
        }
        let (mut layout, rgb888, area) = (self.layout(), self.format.is_deep(), &shown.into());
        if shown != self.area() {
            layout.crop(self.pixels, if rgb888 { 3 } else { 2 }, shown);
        }
        // Pixels are brought to one form first, so that the driver's loop is linked once and has no test in it.
        match Levels::of::<D::Color>() {
            Levels::Grays { top } => {
                match rgb888 {
                    true => layout.narrow(self.pixels, |color, threshold| {
                        ((scaled_gray(color, top) + threshold) >> 8) as u16
                    }),
                    false => layout.quantize(self.pixels, top),
                }
                let levels = self.pixels.get(..layout.pixels()).unwrap_or_default();
                let gray = |&level: &u16| rgb([(u32::from(level) * (255 / top)) as u8; 3]).into();
                display.fill_contiguous(area, levels.iter().map(gray))
            }
            Levels::Inks => {
                let thresholds = (0..layout.size[1])
                    .flat_map(|y| layout.thresholds(y).iter().cycle().take(layout.size[0]));
                let colors = colors_of(self.pixels, &layout, rgb888).zip(thresholds);
                display.fill_contiguous(area, colors.map(|(color, &threshold)| ink(color, threshold)))
            }
            Levels::Rgb565 => {
                if rgb888 {
                    layout.narrow(self.pixels, dither_to_565::<D::Color>);
                }
                let pixels = self.pixels.get(..layout.pixels()).unwrap_or_default();
                display.fill_contiguous(area, pixels.iter().map(|&pixel| from_band_pixel(pixel)))
            }
            Levels::Full => display.fill_contiguous(
                area,
                colors_of(self.pixels, &layout, rgb888).map(|color| rgb(color).into()),
            ),
        }
    }
}

/// A band's pixels with 8 bits a channel. Unless `rgb888` is set, they are widened from RGB565.
fn colors_of(pixels: &[u16], layout: &Layout, rgb888: bool) -> impl Iterator<Item = [u8; 3]> {
    let wide = bytemuck::must_cast_slice::<u16, u8>(pixels).as_chunks().0;
    (0..layout.pixels()).map(move |at| {
        if rgb888 { wide.get(at).copied() } else { pixels.get(at).copied().map(from_565) }.unwrap_or_default()
    })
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
