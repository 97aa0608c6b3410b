//! Walks round the room. It touches no hardware, so host tests run it.

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_6X10;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Alignment, Text};
use fixel::display::DrawError;
use fixel::math::{Angle, Vec3, fx};

use super::model;

pub const LAP_MILLISECONDS: u32 = 40_000;
/// Under the lamp that lights the room.
const LABEL_PLACE: Vec3 = Vec3::of(0.0, 2.4, -2.0);

/// A point at eye height, on an ellipse that keeps clear of the columns.
fn path(angle: Angle) -> Vec3 {
    let (sin, cos) = angle.sin_cos();
    Vec3::new(sin * fx(1.5), fx(1.6), cos * fx(4.0))
}

/// Draws what the walker sees after `milliseconds`.
pub fn draw<D: DrawTarget<Color = Rgb565>>(
    scene: &mut model::Scene,
    milliseconds: u32,
    memory: &mut model::Memory,
    display: &mut D,
) -> Result<(), DrawError<D::Error>> {
    let angle = Angle::of_turn(milliseconds, LAP_MILLISECONDS);
    scene.camera.position = path(angle);
    scene.camera.look_at(path(angle + Angle::degrees(100.0)), Vec3::Y);

    let mut frame = model::RENDERER.frame(scene, &mut memory.scratch)?;
    let style = MonoTextStyle::new(&FONT_6X10, Rgb565::WHITE);
    let label = |place: [i32; 2]| Text::with_alignment("lamp", place.into(), style, Alignment::Center);
    let label = frame.plan().project(LABEL_PLACE).map(label);
    frame.draw_to(&mut memory.color, &mut memory.depth, display, |band| {
        label.map(|text| text.draw(band)).transpose()
    })
}
