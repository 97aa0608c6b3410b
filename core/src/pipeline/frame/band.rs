//! A drawn band, on its way to a display or a file.

use crate::pipeline::Rect;
use crate::pixel::Format;
use crate::pixel::packing::{Layout, Packer};

/// A rectangle of the picture, drawn into the caller's colour buffer.
///
/// With the `embedded-graphics` feature it is a `DrawTarget` in screen coordinates, and can be drawn to
/// one.
pub struct Band<'a> {
    area: Rect,
    pub(crate) format: Format,
    dither: bool,
    pack: Option<Packer>,
    /// RGB565, or bytes of RGB888 if the format has 8 bits a channel. Rows follow each other with no gap.
    pub(crate) pixels: &'a mut [u16],
}

impl<'a> Band<'a> {
    pub(super) fn new(
        area: Rect,
        format: Format,
        dither: bool,
        pack: Option<Packer>,
        pixels: &'a mut [u16],
    ) -> Self {
        Self { area, format, dither, pack, pixels }
    }

    /// Where it goes in the picture.
    pub fn area(&self) -> Rect {
        self.area
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout {
            corner: [self.area.left.into(), self.area.top.into()],
            size: [self.area.width().into(), self.area.height().into()],
            dither: self.dither,
        }
    }

    /// Its pixels in the renderer's format, at the start of the colour buffer.
    pub fn into_bytes(self) -> &'a [u8] {
        let layout = self.layout();
        if let Some(pack) = self.pack {
            pack(self.pixels, &layout);
        }
        bytemuck::must_cast_slice(self.pixels)
            .get(..self.format.frame_bytes(layout.size[0], layout.size[1]))
            .unwrap_or_default()
    }
}
