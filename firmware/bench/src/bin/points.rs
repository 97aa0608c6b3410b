//! A lidar's scan of a round room, at 320x240.
//!
//! The meter's arguments are the number of frames, the number of points, and how they are drawn: 0 in a `PointCloud`,
//! 1 in one that is also set in every frame, and 2 through a `Stream`. A fourth that is not 0 shuffles them. Bands have
//! 80 rows.
#![no_std]
#![no_main]

use fixel::live::{Attributes, ColorRamp, PointCloud, StreamStorage};
use fixel::math::{Angle, Bounds, Fx, Vec3, fx};
use fixel::pixel::Format;
use fixel::scene::{Camera, Light, Object, Scene};
use fixel::{Error, Extent, Fast, Renderer, Scratch, Styles};
use fixel_bench::meter::{self, Ram};

const RENDERER: Renderer<Fast> =
    Renderer::with_styles::<{ Styles::LIVE.with(Styles::LINES).bits() }>(320, 240, Format::Rgb565);
const BAND_ROWS: u16 = 80;
const ROOM: Bounds = Bounds { min: Vec3::of(-5.0, 0.0, -5.0), max: Vec3::of(5.0, 3.0, 5.0) };
/// The points in one turn of the lidar.
const TURN: u32 = 500;

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    meter::exit(show().is_err().into())
}

/// Point number `number` of `count`, which climb the wall turn by turn.
fn measured(number: u32, count: u32) -> (Vec3, [u8; 3]) {
    let (sin, cos) = Angle::of_turn(number % TURN, TURN).sin_cos();
    let (radius, height) = (fx(4.0) + sin * cos, Fx::from_bits((3 << 16) / count as i32 * number as i32));
    (
        Vec3::new(sin * radius, height, cos * radius),
        ColorRamp::RAINBOW.over(Fx::ZERO, ROOM.max.y).color(height),
    )
}

fn show() -> Result<(), Error> {
    let [frames, count, way, is_shuffled] = [0, 1, 2, 3].map(meter::argument);
    let (capacity, stride) = (count as usize, if is_shuffled == 0 { 1 } else { 7919 });
    // SAFETY: this is the only `Ram`, and the buffers are integers.
    let (mut ram, color, depth, words);
    unsafe {
        ram = Ram::new();
        (color, depth) =
            (ram.buffer(RENDERER.color_len(BAND_ROWS)), ram.buffer(RENDERER.depth_len(BAND_ROWS)));
        words = ram.buffer(PointCloud::words(capacity));
    }
    let scan =
        ram.list(capacity, (0..count).map(|at| Ok::<_, Error>(measured(at * stride % count, count))))?;
    let extents =
        ram.list(PointCloud::extent_count(capacity) + 1, core::iter::repeat(Ok::<_, Error>(Extent::EMPTY)))?;
    let (mut scratch, mut storage) = (Scratch::with_extents(extents), StreamStorage::new());
    let mut cloud = PointCloud::new::<Fast>(capacity, ROOM, words)?;
    let mesh = if way < 2 { cloud.mesh() } else { storage.mesh::<Fast>(ROOM, Attributes::COLORS)? };
    let mut scene = Scene::new(Camera::DEFAULT, [Object { mesh, ..cloud.object() }], [] as [Light; 0]);

    cloud.set(scan.iter().copied())?;
    for number in 0..frames {
        meter::start();
        if way == 1 {
            cloud.set(scan.iter().copied())?;
        }
        scene.camera.orbit(Vec3::Y, fx(12.0), Angle::of_turn(number, frames), Angle::degrees(35.0));
        let mut frame = RENDERER.frame(&scene, &mut scratch)?;
        while let Some(band) = frame.next_band_with(color, depth, |stream| {
            stream.points(scan.iter().copied());
            Ok::<_, Error>(())
        })? {
            meter::emit(band.into_bytes());
        }
        meter::finish_frame();
    }
    Ok(())
}
