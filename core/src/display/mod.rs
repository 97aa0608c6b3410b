//! embedded-graphics, both ways: a scene is drawn to any [`DrawTarget`], and each [`Band`] is one.
//!
//! ```
//! use embedded_graphics_core::{pixelcolor::Rgb565, prelude::*, primitives::Rectangle};
//! use fixel::display::DrawError;
//! use fixel::pixel::Format;
//! use fixel::scene::SceneOf;
//! use fixel::{Fast, Memory, Renderer};
//!
//! const RENDERER: Renderer<Fast> = Renderer::new(240, 240, Format::Rgb565);
//! type Bands = Memory<Fast, 64, { RENDERER.color_len(16) }, { RENDERER.depth_len(16) }>;
//!
//! fn show<D: DrawTarget<Color = Rgb565>>(
//!     scene: &SceneOf<'_, 4, 2>,
//!     memory: &mut Bands,
//!     display: &mut D,
//! ) -> Result<fixel::Counts, DrawError<D::Error>> {
//!     let bar = Rectangle::new(Point::new(10, 220), Size::new(100, 8));
//!     RENDERER.draw_with(scene, memory, display, |band| band.fill_solid(&bar, Rgb565::GREEN))
//! }
//! ```
//!
//! [`DrawTarget`]: embedded_graphics_core::draw_target::DrawTarget
//! [`Band`]: crate::Band

mod canvas;
mod color;
mod send;

use embedded_graphics_core::geometry::{Point, Size};
use embedded_graphics_core::primitives::Rectangle;

pub use self::canvas::Canvas;
pub use self::color::DisplayColor;
pub use self::send::DrawError;
use crate::Rect;

impl From<Rect> for Rectangle {
    fn from(rect: Rect) -> Self {
        let size = Size::new(rect.width().into(), rect.height().into());
        Self::new(Point::new(rect.left.into(), rect.top.into()), size)
    }
}

/// Drops the pixels whose coordinates are negative or do not fit.
impl From<Rectangle> for Rect {
    fn from(Rectangle { top_left, size }: Rectangle) -> Self {
        let fit = |value: i32| value.clamp(0, u16::MAX.into()) as u16;
        Self {
            left: fit(top_left.x),
            top: fit(top_left.y),
            right: fit(top_left.x.saturating_add_unsigned(size.width)),
            bottom: fit(top_left.y.saturating_add_unsigned(size.height)),
        }
    }
}
