//! Sprites and skies with no mesh, at 320x240.
//!
//! The meter's arguments are the number of frames, the band height, and what is drawn: 0 nothing, 1 twelve puffs of 32x32
//! pixels, 2 the same in many colours, 3 the first added as light, 4 a gradient sky, 5 a panorama, and 6 nothing at half resolution.
#![no_std]
#![no_main]

use fixel::asset::{Mesh, TexelFormat, Texture};
use fixel::math::{Angle, Fx, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Form, Light, Material, Object, Scene, Sheet, Sky, Sprite};
use fixel::{Error, Extent, Fast, Renderer, Scratch, SpriteSlot, Styles};
use fixel_bench::meter::{self, Ram};

const STYLES: Styles = Styles::SPRITES.with(Styles::SKY).with(Styles::PANORAMA).with(Styles::HALF_RESOLUTION);
const RENDERER: Renderer<Fast> = Renderer::with_styles::<{ STYLES.bits() }>(320, 240, Format::Rgb565);
const DUSK: Sky = Sky::new(Color::of(0.1, 0.2, 0.65), Color::of(1.0, 0.72, 0.5), Color::of(0.2, 0.2, 0.2));
const PANORAMA: [u16; 2] = [256, 128];
const PUFFS: i32 = 12;
/// With a 45° view, a length of 1 spans 32 pixels at this distance.
const DISTANCE: Fx = fx(9.053);

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    meter::exit(show().is_err().into())
}

/// A disc that touches the sides of 32x32 texels, and fades towards its rim.
fn puff_texel(at: i32, is_colored: bool) -> [u8; 4] {
    let [x, y] = [at % 32, at / 32].map(|at| 2 * at - 31);
    [255, 255, if is_colored { (8 * at) as u8 } else { 255 }, (255 - (x * x + y * y) / 4).max(0) as u8]
}

fn show() -> Result<(), Error> {
    let [frames, rows, effect] = [0, 1, 2].map(meter::argument);
    // SAFETY: this is the only `Ram`, and the buffers are integers.
    let (color, depth, puff, hills);
    unsafe {
        let mut ram = Ram::new();
        (color, depth) =
            (ram.buffer(RENDERER.color_len(rows as u16)), ram.buffer(RENDERER.depth_len(rows as u16)));
        puff = ram.buffer(Texture::words_needed(TexelFormat::Rgba8888, 32, 32));
        hills = ram.buffer(Texture::words_needed(TexelFormat::Rgb565, PANORAMA[0], PANORAMA[1]));
    }
    let sheet =
        Sheet::new(Texture::build_deep([32; 2], (0..).map(|at| puff_texel(at, effect == 2)), puff)?, 1, 1);
    let hills = Texture::build(PANORAMA, (0u32..).map(|at| [at as u8, (at >> 7) as u8, 128]), hills)?;
    let panorama = [Object::new(Mesh::EMPTY, Material { form: Form::Sky, ..Material::textured(hills) })];
    let mut scene = Scene::new(Camera::DEFAULT, &panorama[..usize::from(effect == 5)], [] as [Light; 0]);
    (scene.look.sky, scene.look.half_resolution) = ((effect == 4).then_some(DUSK), effect == 6);
    let puff = |number: i32| Sprite {
        color: Color::of(1.0, 0.6, 0.3),
        opacity: fx(0.8),
        additive: effect == 3,
        ..Sprite::new(sheet, Vec3::new(fx(0.7) * (number % 4), fx(0.9) * (number / 4), -DISTANCE), Fx::ONE)
    };
    let (mut scratch, mut slots) = (Scratch::<Fast, [Extent; 1]>::new(), [SpriteSlot::EMPTY; PUFFS as usize]);

    for number in 0..frames {
        meter::start();
        if let 4 | 5 = effect {
            scene.camera.orbit(Vec3::ZERO, Fx::ONE, Angle::of_turn(number, frames), Angle::degrees(10.0));
        }
        let mut frame = RENDERER.frame(&scene, &mut scratch)?;
        if let 1..=3 = effect {
            frame.set_sprites(&mut slots, (0..PUFFS).map(puff))?;
        }
        while let Some(band) = frame.next_band(color, depth)? {
            meter::emit(band.into_bytes());
        }
        meter::finish_frame();
    }
    Ok(())
}
