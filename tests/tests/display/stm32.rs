//! The attitude indicator's drawing code, on a simulated SSD1306.

#[path = "../../../firmware/stm32/src/attitude.rs"]
mod attitude;

/// What `include_pack!` gives the firmware.
mod model {
    pub type Precision = fixel::Fast;
    pub type Scene = fixel::scene::SceneOf<'static, 1, 2>;
    pub const EXTENTS: usize = 16;
    pub const RENDERER: fixel::Renderer<Precision> =
        fixel::Renderer::new(128, 64, fixel::pixel::Format::MonoPages);
}

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_5X8;
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Baseline, Text};
use embedded_graphics_simulator::SimulatorDisplay;
use fixel_host::reference;
use glam::{DMat3, DQuat, EulerRot};
use micromath::Quaternion;

const SCENE: &str = "firmware/stm32/aircraft.json";

/// Takes the tiles' bytes as the panel does.
fn shown(orientation: Quaternion) -> SimulatorDisplay<BinaryColor> {
    let (pack, mut scene) = crate::board_scene(SCENE, &model::RENDERER);
    let mut display = SimulatorDisplay::with_default_color(Size::new(128, 64), BinaryColor::On);
    let sent = attitude::draw(&mut scene, orientation, &mut attitude::Memory::new(), |tile| {
        let area = tile.bounding_box();
        assert_eq!(area.size.height, 8);
        for (x, &byte) in area.columns().zip(tile.into_bytes()) {
            let dot = |bit| Pixel(Point::new(x, area.top_left.y + bit), (byte >> bit & 1 == 1).into());
            let Ok(()) = display.draw_iter((0..8).map(dot));
        }
    });
    assert_eq!((sent, model::RENDERER.styles(&scene)), (Ok(()), pack.styles()));
    display
}

/// Right wing down and nose up are positive.
fn turned(roll: f64, pitch: f64) -> (DQuat, Quaternion) {
    let turn = DQuat::from_euler(EulerRot::YXZ, 0.2, pitch.to_radians(), -roll.to_radians());
    (turn, [turn.w, turn.x, turn.y, turn.z].map(|part| part as f32 * 0.9).into())
}

#[test]
fn the_aircraft_is_the_references_and_the_text_reads_its_attitude() {
    for (roll, pitch) in [(0, 0), (30, 10), (-45, -20), (170, 5)] {
        let ((turn, quaternion), mut world) = (turned(roll.into(), pitch.into()), crate::world(SCENE));
        world.objects[0].axes = DMat3::from_quat(turn);
        let (display, due) = (shown(quaternion), reference::render(&world, 0, 1, Some(1)));
        let level = |at: Point| f64::from(due[3 * (128 * at.y + at.x) as usize]) / 255.0;
        let middle = Rectangle::new(Point::new(20, 0), Size::new(83, 64));
        let (lit, stray): (Vec<_>, Vec<_>) =
            middle.points().filter(|&at| display.get_pixel(at).is_on()).partition(|&at| level(at) > 0.0);
        let light: f64 = middle.points().map(level).sum();
        assert!(stray.len() < 6, "{} pixels beside the aircraft", stray.len());
        assert!(light > 200.0 && (lit.len() as f64 / light - 1.0).abs() < 0.06, "{} for {light}", lit.len());

        for (degrees, x) in [(roll, 0), (pitch, 108)] {
            let (digits, mut alone) = (format!("{degrees:4}"), SimulatorDisplay::new(Size::new(128, 64)));
            let style = MonoTextStyle::new(&FONT_5X8, BinaryColor::On);
            let text = Text::with_baseline(&digits, Point::new(x, 8), style, Baseline::Top);
            let Ok(_) = text.draw(&mut alone);
            assert!(
                text.bounding_box().points().all(|at| display.get_pixel(at) == alone.get_pixel(at)),
                "{digits}"
            );
        }
    }
}

#[test]
fn the_readings_hold_in_every_attitude() {
    for (roll, pitch) in
        (-175..180).step_by(25).flat_map(|roll| (-85..=85).step_by(17).map(move |pitch| (roll, pitch)))
    {
        assert_eq!(attitude::roll_and_pitch(turned(roll.into(), pitch.into()).1.into()), [roll, pitch]);
    }
}

#[test]
fn a_broken_sensor_shows_level_flight() {
    let level = shown(attitude::simulated_flight(0));
    assert!(level != shown(attitude::simulated_flight(20)));
    for value in [0.0, f32::NAN, f32::INFINITY] {
        assert!(shown([value; 4].into()) == level);
    }
}
