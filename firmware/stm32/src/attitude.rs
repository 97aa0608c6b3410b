//! Draws an aircraft from behind, with its roll and pitch. It touches no hardware, so host tests run it.

use core::convert::Infallible;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_5X8;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Baseline, Text};
use fixel::display::Canvas;
use fixel::math::{Angle, Rotation, Vec3};
use fixel::{Band, Error, Rect};
use micromath::vector::F32x3;
use micromath::{F32Ext, Quaternion};

use super::model;

/// A page across the whole panel would take 4 KB of colour and depth, so it is drawn in tiles.
const TILE_WIDTH: u16 = 8;
const TILE_PIXELS: usize = TILE_WIDTH as usize * 8;

pub type Memory = fixel::Memory<model::Precision, { model::EXTENTS }, TILE_PIXELS, TILE_PIXELS>;

/// Draws a frame, and hands each tile to `send`.
///
/// `orientation` turns the aircraft's axes (x right, y up, z to the tail) into the world's. Any value will do.
pub fn draw(
    scene: &mut model::Scene,
    orientation: Quaternion,
    memory: &mut Memory,
    mut send: impl FnMut(Band<'_>),
) -> Result<(), Error> {
    let rotation = orientation.into();
    scene.objects[0].rotation = rotation;
    let readings =
        roll_and_pitch(rotation).map(|degrees| heapless::format!(4; "{degrees:4}").unwrap_or_default());

    // Moving it out of its `Result` would double its stack.
    let mut frame = model::RENDERER.frame(scene, &mut memory.scratch);
    let frame = frame.as_mut().map_err(|error| *error)?;
    let picture = frame.plan().area();
    for left in (0..picture.right).step_by(TILE_WIDTH.into()) {
        frame.select(Rect { left, right: left + TILE_WIDTH, ..picture });
        while let Some(mut tile) = frame.next_band(&mut memory.color, &mut memory.depth)? {
            let Ok(()) = draw_scale(&readings[0], &readings[1], &mut tile.canvas());
            send(tile);
        }
    }
    Ok(())
}

/// The two readings, and marks where level wings point.
#[inline(never)]
fn draw_scale(roll: &str, pitch: &str, tile: &mut Canvas<'_, BinaryColor>) -> Result<(), Infallible> {
    let style = MonoTextStyle::new(&FONT_5X8, BinaryColor::On);
    for (text, x, y) in [("ROLL", 0, 0), (roll, 0, 8), ("PITCH", 103, 0), (pitch, 108, 8)] {
        let text = Text::with_baseline(text, Point::new(x, y), style, Baseline::Top);
        if !text.bounding_box().intersection(&tile.bounding_box()).is_zero_sized() {
            text.draw(tile)?;
        }
    }
    for x in [0, 118] {
        tile.fill_solid(&Rectangle::new(Point::new(x, 31), Size::new(10, 2)), BinaryColor::On)?;
    }
    Ok(())
}

/// In degrees: right wing down and nose up are positive.
pub fn roll_and_pitch(rotation: Rotation) -> [i16; 2] {
    // How far the right wing, the fin and the tail point up.
    let F32x3 { x: wing, y: fin, z: tail } = (rotation.inverse() * Vec3::Y).into();
    let angle = |y: f32, x: f32| if y == 0.0 && x >= 0.0 { 0.0 } else { F32Ext::atan2(y, x) };
    let roll = angle(-wing, fin);
    let pitch = angle(-tail, fin * F32Ext::cos(roll) - wing * F32Ext::sin(roll));
    [roll, pitch].map(|radians| F32Ext::round(radians.to_degrees()) as i16)
}

/// Stands in for a sensor: a weaving flight that repeats after 360 steps. Like a sensor's, its quaternion
/// is only roughly of unit length.
pub fn simulated_flight(step: u32) -> Quaternion {
    let wave = |cycles: u32| Angle::of_turn(step % 360 * cycles, 360).sin_cos().0.to_num::<f32>();
    Quaternion::new(1.0, 0.2 * wave(2), 0.15 * wave(1), 0.45 * wave(3))
}
