//! A window, where the mouse aims and throws.

use std::error::Error;
use std::time::Instant;

use embedded_graphics::framebuffer::{Framebuffer, buffer_size};
use embedded_graphics::image::GetPixel;
use embedded_graphics::pixelcolor::raw::LittleEndian;
use embedded_graphics::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use fetch::{Game, Input, Memory, SIZE};
use fixel::math::fx;
use minifb::{Key, MouseButton, MouseMode, Scale, Window, WindowOptions};

const WIDTH: usize = SIZE[0];
const HEIGHT: usize = SIZE[1];

type Screen = Framebuffer<
    Rgb565,
    <Rgb565 as PixelColor>::Raw,
    LittleEndian,
    WIDTH,
    HEIGHT,
    { buffer_size::<Rgb565>(WIDTH, HEIGHT) },
>;

pub fn main() -> Result<(), Box<dyn Error>> {
    let options = WindowOptions { scale: Scale::X2, ..WindowOptions::default() };
    let mut window = Window::new("Fetch", WIDTH, HEIGHT, options)
        .map_err(|error| format!("cannot open a window: {error}"))?;
    window.set_target_fps(60);
    let (mut game, mut memory, mut screen) = (Game::new()?, Box::new(Memory::new()), Box::new(Screen::new()));
    let mut last = Instant::now();
    while window.is_open() && !window.is_key_down(Key::Escape) {
        game.draw(&mut memory, &mut *screen)?;
        let colors = screen.bounding_box().points().filter_map(|point| screen.pixel(point));
        let pixels = Vec::from_iter(colors.map(|color| Rgb888::from(color).into_storage()));
        window.update_with_buffer(&pixels, WIDTH, HEIGHT)?;

        let (x, y) = window.get_mouse_pos(MouseMode::Clamp).unwrap_or_default();
        let input = Input { cursor: [x as i32, y as i32], button: window.get_mouse_down(MouseButton::Left) };
        let now = Instant::now();
        game.update(fx((now - last).as_secs_f64()), input)?;
        last = now;
    }
    Ok(())
}
