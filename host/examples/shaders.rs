//! Three shaders: normals as colours, a matcap and a waving flag.
//!
//! `cargo run -p fixel-host --example shaders -- shaders.png`
//!
//! Only `main` uses the standard library. The rest runs on a chip as it is.

use std::path::PathBuf;

use fixel::asset::{Shape, Texture};
use fixel::math::{Angle, Fx, Rotation, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Cull, Light, Material, Object, Scene, Shading, ToneMap, Wrap};
use fixel::shader::{Fragment, FragmentShader, Point, Shader, VertexHook};
use fixel::{Extent, Fast, Precision, Renderer, Scratch};
use fixel_host::output::Output;
use fixel_host::render::to_rgb;

/// From -1..1 to 0..1.
fn unsigned(value: Fx) -> Fx {
    (value + Fx::ONE) / 2
}

struct Normals;

impl FragmentShader for Normals {
    fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color {
        let normal = fragment.normal();
        Color::new(unsigned(normal.x), unsigned(normal.y), unsigned(normal.z))
    }
}

/// The texture is a picture of a lit ball. Each pixel takes the point of it that faces the same way.
struct Matcap;

impl FragmentShader for Matcap {
    fn color<P: Precision>(fragment: &Fragment<'_, P>) -> Color {
        let normal = fragment.view_normal();
        fragment.sample([unsigned(normal.x), unsigned(normal.y)])
    }
}

/// A wave that grows from the pole. The first parameter is the time, in waves.
struct Flag;

impl Flag {
    const HEIGHT: Fx = fx(0.12);
    /// Radians along the flag.
    const LENGTH: Fx = fx(9.0);
}

impl VertexHook for Flag {
    fn vertex<P: Precision>(point: &mut Point<'_, P>) {
        let [along, up] = point.uv();
        let phase = Self::LENGTH * along + up * 2 - Fx::TAU * point.params[0];
        let (sin, cos) = Angle::from_radians(phase).sin_cos();
        point.position.y += Self::HEIGHT * along * sin;
        point.normal = Vec3::new(-Self::HEIGHT * (sin + Self::LENGTH * along * cos), Fx::ONE, Fx::ZERO);
    }
}

/// Polished copper under a sky.
fn copper(x: i32, y: i32) -> [u8; 3] {
    let glint = 255 - ((x - 20).pow(2) + (y - 16).pow(2)).min(85) * 3;
    let horizon = 34 + (x - 32).pow(2) / 128;
    let level = if y < horizon { 130 + 3 * y } else { 50 + 4 * (y - horizon) };
    [level + 20, level * 5 / 8, level * 3 / 8].map(|channel| (channel + glint).min(255) as u8)
}

fn stripes(x: i32, y: i32) -> [u8; 3] {
    let in_disc = (x - 32).pow(2) * 2 + (y - 32).pow(2) < 300;
    if in_disc { [255, 210, 60] } else { [[40, 90, 200], [245, 245, 240]][(y / 13 % 2) as usize] }
}

fn picture(storage: &mut [u32], texel: fn(i32, i32) -> [u8; 3]) -> Result<Texture<'_>, fixel::Error> {
    Texture::build([64, 64], (0..64 * 64).map(|at| texel(at % 64, at / 64)), storage)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const RENDERER: Renderer<Fast> = Renderer::new(480, 160, Format::Rgb565);
    let path =
        PathBuf::from(std::env::args_os().nth(1).ok_or("name a picture to write, such as shaders.png")?);

    let [mut first, mut second, mut third, mut fourth] = [(); 4].map(|()| vec![0; 8192]);
    let (ball, sheet) =
        (Shape::Sphere.build::<Fast>(32, &mut first)?, Shape::Plane.build::<Fast>(20, &mut second)?);
    let normals = Material { shader: Some(Shader::fragment::<Fast, Normals>()), ..Material::default() };
    let matcap = Material {
        shader: Some(Shader::fragment::<Fast, Matcap>()),
        wrap: Wrap::Clamp,
        ..Material::textured(picture(&mut third, copper)?)
    };
    let flag = Material {
        shader: Some(Shader::vertex::<Fast, Flag>(Flag::HEIGHT).with_params([fx(0.1); 4])),
        shading: Shading::Gouraud,
        cull: Cull::None,
        ..Material::textured(picture(&mut fourth, stripes)?)
    };
    let mut scene = Scene::new(
        Camera { fov: Angle::degrees(15.0), ..Camera::looking_at(Vec3::of(0.0, 0.0, 5.0), Vec3::ZERO) },
        [
            Object { position: Vec3::of(-1.35, 0.0, 0.0), ..Object::new(ball, normals) },
            Object { position: Vec3::of(-0.2, 0.0, 0.0), ..Object::new(ball, matcap) },
            Object {
                position: Vec3::of(1.15, 0.0, 0.0),
                rotation: Rotation::about_x(Angle::degrees(60.0)),
                scale: Vec3::of(1.3, 1.0, 0.95),
                ..Object::new(sheet, flag)
            },
        ],
        [
            Light::Ambient { color: Color::gray(fx(0.35)) },
            Light::Directional { direction: Vec3::of(0.6, -0.4, -0.7), color: Color::gray(fx(0.65)) },
        ],
    );
    (scene.look.tonemap, scene.look.background) = (ToneMap::None, Color::of(0.097, 0.111, 0.161));

    let mut scratch = Scratch::with_extents(vec![Extent::EMPTY; scene.extent_count()]);
    let (mut color, mut depth) = (vec![0; RENDERER.color_len(16)], vec![0; RENDERER.depth_len(16)]);
    let (mut frame, mut bytes) = (RENDERER.frame(&scene, &mut scratch)?, Vec::new());
    while let Some(band) = frame.next_band(&mut color, &mut depth)? {
        bytes.extend_from_slice(band.into_bytes());
    }
    let [width, height] = RENDERER.size().map(usize::from);
    let mut output = Output::create(&path, [width, height], 1, &[])?;
    output.write(&to_rgb(RENDERER.format(), width, height, &bytes))?;
    Ok(output.finish()?)
}
