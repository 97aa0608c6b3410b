//! The room walk's drawing code, on a simulated ILI9341.

#[path = "../../../firmware/esp32c6/src/walk.rs"]
mod walk;

/// What `include_pack!` gives the firmware.
mod model {
    use fixel::{Fast, Renderer};

    pub const RENDERER: Renderer<Fast> = Renderer::new(320, 240, fixel::pixel::Format::Rgb565);
    pub type Scene = fixel::scene::SceneOf<'static, 16, 2>;
    pub type Memory = fixel::Memory<Fast, 512, { RENDERER.color_len(48) }, { RENDERER.depth_len(48) }>;
}

use embedded_graphics::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use embedded_graphics_simulator::SimulatorDisplay;
use fixel_host::compare::Difference;
use fixel_host::reference;
use fixel_host::world::Camera;
use glam::DVec3;

const SCENE: &str = "fixtures/room.json";

#[test]
fn a_lap_of_the_room_is_the_references() {
    let ((pack, mut scene), mut world) = (crate::board_scene(SCENE, &model::RENDERER), crate::world(SCENE));
    let (mut memory, mut labels) = (Box::new(model::Memory::new()), 0);
    for eighth in 0..8 {
        let mut display = SimulatorDisplay::with_default_color(Size::new(320, 240), Rgb565::MAGENTA);
        walk::draw(&mut scene, eighth * walk::LAP_MILLISECONDS / 8, &mut memory, &mut display).unwrap();
        assert_eq!(model::RENDERER.styles(&scene), pack.styles());

        let path = |degrees: f64| {
            let (sin, cos) = (f64::from(eighth) * 45.0 + degrees).to_radians().sin_cos();
            DVec3::new(1.5 * sin, 1.6, 4.0 * cos)
        };
        let Camera { fov, near, far, .. } = world.camera;
        world.camera = Camera { fov, near, far, ..Camera::looking_at(path(0.0), path(100.0), DVec3::Y) };
        let due = reference::render(&world, 0, 1, Some(1));
        let (mut shown, mut inked) = (Vec::new(), 0);
        for (at, &due) in display.bounding_box().points().zip(due.as_chunks::<3>().0) {
            let pixel = Rgb888::from(display.get_pixel(at));
            // The reference has no label, and nothing else in the room is white.
            let is_ink = pixel == Rgb888::WHITE && due[2] < 200;
            inked += usize::from(is_ink);
            shown.extend(if is_ink { due } else { [pixel.r(), pixel.g(), pixel.b()] });
        }
        let psnr = Difference::between(&shown, &due).unwrap().psnr();
        assert!(psnr > 32.0 && inked < 80, "{psnr} dB and {inked} white pixels after {eighth} eighths");
        labels += usize::from(inked > 20);
    }
    // The lamp is in view for part of the lap.
    assert!((1..8).contains(&labels), "{labels}");
}
