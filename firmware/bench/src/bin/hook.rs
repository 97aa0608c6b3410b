//! A 32x24 height map through a vertex hook, beside the same surface without one. It is lit at its vertices.
//!
//! The meter's arguments are the number of frames, and where the heights are: 0 in the mesh, 1 in live values, and 2
//! in live values from which the hook finds the normals too.
#![no_std]
#![no_main]

use fixel::asset::{MeshBuilder, Vertex};
use fixel::math::{Angle, Fx, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Light, Material, Object, Scene, Shading, ToneMap};
use fixel::shader::{LiveValue, Point, Shader, ShaderData, VertexHook};
use fixel::{Error, Fast, Memory, Precision, Renderer, Styles};
use fixel_bench::meter::{self, Ram};

const COLUMNS: usize = 32;
const ROWS: usize = 24;
const CELL: Fx = fx(0.25);
const REACH: Fx = fx(0.49);
/// The cells of a meshlet, across and down.
const TILE: [usize; 2] = [7, 3];

const STYLES: Styles = Styles::SHADERS
    .with(Styles::GOURAUD)
    .with(Styles::UNTEXTURED)
    .with(Styles::COLORED_LIGHT)
    .with(Styles::UNDITHERED);
const RENDERER: Renderer<Fast> = Renderer::with_styles::<{ STYLES.bits() }>(320, 240, Format::Rgb565);
type Bands = Memory<Fast, 100, { RENDERER.color_len(40) }, { RENDERER.depth_len(40) }>;

struct HeightMap<const NORMALS: bool>;

impl<const NORMALS: bool> VertexHook for HeightMap<NORMALS> {
    fn vertex<P: Precision>(point: &mut Point<'_, P>) {
        let (Some(index), heights) = (point.index(), point.values()) else { return };
        point.position.y = heights.get(index).map_or(Fx::ZERO, LiveValue::get);
        if NORMALS {
            point.normal = normal_at(heights, index);
        }
    }
}

/// From the slope between a vertex's neighbours. The waves repeat along a row, so its ends need no care.
#[inline(always)]
fn normal_at(heights: &[LiveValue], index: usize) -> Vec3 {
    let height = |at: usize| heights.get(at).or(heights.get(index)).map_or(Fx::ZERO, LiveValue::get);
    let fall = |step: usize| height(index.wrapping_sub(step)) - height(index + step);
    Vec3::new(fall(1), CELL * 2, fall(COLUMNS))
}

/// Tile by tile, so that meshlets are compact.
fn triangles() -> impl Iterator<Item = [u32; 3]> {
    let starts = |count: usize, axis: usize| (0..count - 1).step_by(TILE[axis]);
    let tiles = starts(ROWS, 1).flat_map(move |top| starts(COLUMNS, 0).map(move |left| (left, top)));
    let cells = tiles.flat_map(|(left, top)| {
        (top..(top + TILE[1]).min(ROWS - 1)).flat_map(move |row| {
            (left..(left + TILE[0]).min(COLUMNS - 1)).map(move |column| row * COLUMNS + column)
        })
    });
    cells.flat_map(|own| {
        let [own, below] = [own as u32, (own + COLUMNS) as u32];
        [[own, below, below + 1], [own, below + 1, own + 1]]
    })
}

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    meter::exit(show().is_err().into())
}

fn show() -> Result<(), Error> {
    let [frames, way] = [0, 1].map(meter::argument);
    // SAFETY: this is the only `Ram`. Words are integers, and a new `Memory` is all zeros.
    let (mut ram, memory, words): (_, &mut Bands, _);
    unsafe {
        ram = Ram::new();
        (memory, words) = (ram.zeroed(), ram.buffer(8192));
    }
    let wave = |at: usize| Angle::of_turn(at as u32 % 16, 16).sin_cos().0 * REACH / 2;
    let heights =
        (0..COLUMNS * ROWS).map(|at| Ok::<_, Error>(LiveValue::new(wave(at % COLUMNS) + wave(at / COLUMNS))));
    let heights = &*ram.list(COLUMNS * ROWS, heights)?;
    let vertices = heights.iter().enumerate().map(|(at, height)| {
        let [x, z] = [(at % COLUMNS, COLUMNS), (at / COLUMNS, ROWS)]
            .map(|(place, count)| CELL * (2 * place as i32 + 1 - count as i32) / 2);
        let position = Vec3::new(x, if way == 0 { height.get() } else { Fx::ZERO }, z);
        Ok::<_, Error>(Vertex { normal: normal_at(heights, at), ..Vertex::at(position) })
    });
    let vertices = ram.list(COLUMNS * ROWS, vertices)?;
    let triangles = ram.list(2 * COLUMNS * ROWS, triangles().map(Ok::<_, Error>))?;
    let mesh = MeshBuilder::new(vertices, triangles).with_indices(true).build::<Fast>(words)?;

    let hooks =
        [Shader::vertex::<Fast, HeightMap<false>>(REACH), Shader::vertex::<Fast, HeightMap<true>>(REACH)];
    let material = Material {
        shading: Shading::Gouraud,
        shader: hooks.get((way as usize).wrapping_sub(1)).map(|hook| hook.along([false, true, false])),
        shader_data: ShaderData::Live(heights),
        ..Material::colored(Color::of(0.4, 0.8, 0.5))
    };
    let lights = [
        Light::Ambient { color: Color::gray(fx(0.4)) },
        Light::Directional { direction: Vec3::of(1.0, -2.0, -1.0), color: Color::gray(fx(0.6)) },
    ];
    let camera = Camera { fov: Angle::degrees(30.0), ..Camera::DEFAULT };
    let mut scene = Scene::new(camera, [Object::new(mesh, material)], lights);
    (scene.look.tonemap, scene.look.dither) = (ToneMap::None, false);

    for number in 0..frames {
        meter::start();
        let yaw = Angle::of_turn(number % 8, 360);
        scene.camera.orbit(Vec3::of(0.0, 0.0, 0.25), fx(13.4), yaw, Angle::degrees(58.0));
        let mut frame = RENDERER.frame(&scene, &mut memory.scratch)?;
        while let Some(band) = frame.next_band(&mut memory.color, &mut memory.depth)? {
            meter::emit(band.into_bytes());
        }
        meter::finish_frame();
    }
    Ok(())
}
