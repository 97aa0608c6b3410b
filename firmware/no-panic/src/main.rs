//! Reads and draws input that the compiler knows nothing about, in both precisions and every style.
//! The panic handler calls a function that does not exist, so this links only if nothing can panic.
//!
//! It is never run. If it fails to link, the `who-panics` script says why.
#![no_std]
#![no_main]

mod cores;
mod display;
mod game;
mod live;
mod motion;

use core::hint::black_box;

use embedded_graphics_core::pixelcolor::{BinaryColor, Rgb565, Rgb888};
use fixel::asset::{MeshBuilder, Shape, Texture};
use fixel::pack::Pack;
use fixel::parse::load::Storage;
use fixel::scene::{Light, Object, Scene, SceneOf};
use fixel::{Changes, Error, Extent, Fast, Fine, Precision, Renderer, Scratch, Workspace};

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn something_can_panic() -> !;
    }
    something_can_panic()
}

/// Any value of its type, as far as the compiler knows.
fn any<T>() -> T {
    loop {
        if let Some(value) = black_box(None) {
            return value;
        }
    }
}

fn draw<P: Precision>() -> Result<(), Error> {
    let renderer = black_box(Renderer::<P>::new(any(), any(), any()).turned(any()));
    let scene: Scene<&[Object<'_>], &[Light]> = any();
    black_box((renderer.color_len(any()), renderer.depth_len(any()), renderer.styles(&scene)));

    let mut frame = renderer.frame(&scene, any::<&mut Scratch<P, &mut [Extent]>>())?;
    frame.set_sprites(any(), core::iter::from_fn(any))?;
    while let Some(band) = frame.next_band(any(), any())? {
        black_box(band.into_bytes());
    }
    frame.select(any());
    frame.skip_corners();
    black_box(frame.draw_whole(any(), any())?.into_bytes());
    black_box(any::<&mut Changes<'_, 2, 2>>().update(&scene, frame.plan()).ok());
    let plan = renderer.plan(&scene, any())?;
    black_box((plan.project(any()), renderer.whole_color_len()));
    black_box(plan.draw(any(), any::<&mut Workspace<P>>(), any(), any())?.into_bytes());
    Ok(())
}

fn read_pack() -> Result<(), Error> {
    let pack = Pack::new(any())?;
    let mut scene = SceneOf::<4, 4>::from_pack(&pack)?;
    pack.turn(&mut scene.objects, any());
    black_box((scene, pack.units()));
    Ok(())
}

fn build_assets() {
    black_box(black_box(MeshBuilder::new(any(), any())).build::<Fast>(any()).ok());
    let indices = core::iter::from_fn(any);
    black_box(Texture::build_indexed(any(), any(), indices, any()).ok());
    black_box(Texture::add_mipmaps(any(), any()).ok());
    black_box(fixel::scene::Sheet::of(any()));
}

fn read_files() {
    let mut storage = Storage::new(any());
    black_box((storage.mesh::<Fast>(any()).ok(), storage.mesh::<Fine>(any()).ok()));
    black_box(storage.lines::<Fast>(any()).ok());
    black_box(any::<Shape>().build::<Fast>(any(), any()).ok());
    black_box((storage.texture(any()).ok(), storage.deep_texture(any()).ok()));
}

fn animate() {
    use fixel::math::{Angle, Rotation, Vec3};
    let camera: &mut fixel::scene::Camera = any();
    camera.look_at(any(), any());
    black_box(&*camera);
    camera.orbit(any(), any(), any(), any());
    black_box((Angle::of_turn(any(), any()), Angle::from_degrees(any()).sin_cos()));
    black_box(Rotation::from_angles(any(), any(), any()) * Rotation::from_axis_angle(any(), any()));
    black_box(Rotation::from_quaternion_bits(any()).inverse() * (any::<Vec3>() * any()));
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    black_box((read_pack().ok(), draw::<Fast>().ok(), draw::<Fine>().ok()));
    black_box(cores::share().ok());
    build_assets();
    read_files();
    black_box((display::send::<Rgb888>(), display::send::<Rgb565>(), display::send::<BinaryColor>()));
    animate();
    game::run();
    live::run();
    motion::run();
}
