//! A labelled live plot, as `docs/live.md` builds it. `instrument.rs` runs on a chip as it is.
//!
//! `cargo run -p fixel-host --example plot -- plot.png`

mod instrument;

use std::array::from_fn;
use std::path::PathBuf;

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::Size;
use embedded_graphics_simulator::{OutputSettings, SimulatorDisplay};
use fixel::math::fx;

/// Three warm parts on a circuit board.
fn degrees(column: usize, row: usize) -> f64 {
    let part =
        |x: f64, y: f64, width: f64| (-((column as f64 - x).hypot(row as f64 - y) / width).powi(2)).exp();
    21.0 + 18.5 * part(11.0, 8.0, 5.0) + 11.0 * part(24.0, 13.0, 3.5) + 6.0 * part(12.0, 19.0, 2.5)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("name a picture to write, such as plot.png")?);
    let mut display = SimulatorDisplay::<Rgb565>::new(Size::new(320, 240));
    let mut reading = Some(from_fn(|row| from_fn(|column| fx(degrees(column, row)))));
    instrument::run(&mut display, |_| reading.take()).map_err(|error| format!("{error:?}"))?;
    Ok(display.to_rgb_output_image(&OutputSettings::default()).save_png(path)?)
}
