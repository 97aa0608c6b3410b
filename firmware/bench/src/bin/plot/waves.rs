//! A surface of crossing waves. The tests draw it too, and hold it against the reference.

use fixel::live::{ColorRamp, HeightField};
use fixel::math::{Angle, Bounds, Fx, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Cull, Light, Object, Scene, ToneMap};
use fixel::{Fast, Renderer, Styles};

pub const COLUMNS: u16 = 32;
pub const ROWS: u16 = 24;
/// The box that the surface fills, and the values at its floor and its top.
pub const SPACE: Bounds = Bounds { min: Vec3::of(-4.0, 0.0, -3.0), max: Vec3::of(4.0, 1.25, 3.0) };
pub const LIMITS: [Fx; 2] = [fx(-2.0), fx(2.0)];
pub const RAMP: ColorRamp<'static> = ColorRamp::THERMAL;

const STYLES: Styles = Styles::LIVE
    .with(Styles::FACETS)
    .with(Styles::FLAT)
    .with(Styles::UNTEXTURED)
    .with(Styles::COLORED_LIGHT)
    .with(Styles::UNDITHERED);
pub const RENDERER: Renderer<Fast> = Renderer::with_styles::<{ STYLES.bits() }>(320, 240, Format::Rgb565);

pub type Plot<'a> = Scene<[Object<'a>; 1], [Light; 2]>;

pub fn surface(storage: &mut [u32]) -> Result<HeightField<'_>, fixel::Error> {
    HeightField::faceted::<Fast>(COLUMNS, ROWS, SPACE, storage)
}

pub fn scene<'a>(surface: &HeightField<'a>) -> Plot<'a> {
    let lights = [
        Light::Ambient { color: Color::gray(fx(0.4)) },
        Light::Directional { direction: Vec3::of(1.0, -2.0, -1.0), color: Color::gray(fx(0.6)) },
    ];
    let mut scene =
        Scene::new(Camera { fov: Angle::degrees(30.0), ..Camera::DEFAULT }, [surface.object()], lights);
    (scene.look.tonemap, scene.look.dither) = (ToneMap::None, false);
    // The camera looks down more steeply than any slope.
    scene.objects[0].material.cull = Cull::Back;
    scene
}

/// The value at a column and a row, in frame number `frame`.
pub fn values(frame: u32) -> impl Fn(usize, usize) -> Fx {
    fn wave<const COUNT: usize>(step: Angle, phase: Angle, frame: u32) -> [Fx; COUNT] {
        let start = phase.to_bits().wrapping_mul(frame);
        core::array::from_fn(|at| {
            Angle::from_bits(start.wrapping_add(step.to_bits().wrapping_mul(at as u32))).sin_cos().0
        })
    }
    let across = wave::<{ COLUMNS as usize }>(Angle::degrees(23.0), Angle::degrees(37.0), frame);
    let down = wave::<{ ROWS as usize }>(Angle::degrees(27.0), Angle::degrees(-29.0), frame);
    move |column, row| across[column % across.len()] + down[row % down.len()]
}

/// Sets every height and colour for frame number `frame`, and sways the camera.
pub fn update(surface: &mut HeightField<'_>, scene: &mut Plot<'_>, frame: u32) {
    surface.update(&RAMP.over(LIMITS[0], LIMITS[1]), values(frame));
    let sway = Angle::of_turn(frame % 16, 16).sin_cos().0 * 8;
    scene.camera.orbit(Vec3::of(0.0, 0.5, 0.25), fx(13.4), Angle::from_degrees(sway), Angle::degrees(58.0));
}
