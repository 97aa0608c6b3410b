//! A drawn band, on its way to a display or a file.

use super::Rect;
use crate::pixel::Format;

/// `Format::pack`, where it is linked.
pub(super) type Pack = fn(Format, &mut [u16], [usize; 2], [usize; 2], bool);

/// A rectangle of the picture, drawn into the caller's colour buffer.
pub struct Band<'a> {
    area: Rect,
    format: Format,
    dither: bool,
    pack: Option<Pack>,
    /// RGB565, or bytes of RGB888 if the format is deep. Rows follow each other with no gap.
    pixels: &'a mut [u16],
}

impl<'a> Band<'a> {
    pub(super) fn new(
        area: Rect,
        format: Format,
        dither: bool,
        pack: Option<Pack>,
        pixels: &'a mut [u16],
    ) -> Self {
        Self { area, format, dither, pack, pixels }
    }

    /// Where it goes in the picture.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// Its pixels in the renderer's format, at the start of the colour buffer.
    pub fn into_bytes(self) -> &'a [u8] {
        let size = [self.area.width().into(), self.area.height().into()];
        if let Some(pack) = self.pack {
            pack(self.format, self.pixels, [self.area.left.into(), self.area.top.into()], size, self.dither);
        }
        bytemuck::must_cast_slice(self.pixels)
            .get(..self.format.frame_bytes(size[0], size[1]))
            .unwrap_or_default()
    }
}
