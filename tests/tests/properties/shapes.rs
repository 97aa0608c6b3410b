//! Meshes, images and worlds to test with.

use std::f64::consts::TAU;
use std::sync::Arc;

use fixel::scene::{Cull, Filter, Shading, ToneMap};
use fixel_host::model::{Image, Model, Part};
use fixel_host::world::{Camera, Object, Precision, World};
use glam::{DVec2, DVec3, Vec2};

use crate::runner::Noise;

/// No objects and no lights, seen from the origin along -z, with no tone map or dither.
pub fn empty_world([width, height]: [u16; 2], fov: f64) -> World {
    World {
        width: width.into(),
        height: height.into(),
        camera: Camera { fov, ..Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y) },
        lights: Vec::new(),
        objects: Vec::new(),
        background: DVec3::ZERO,
        tonemap: ToneMap::None,
        dither: Some(false),
        outline: None,
        antialias: false,
        fog: None,
        sky: None,
        ground: 0.0,
        half_resolution: false,
        precision: Precision::Auto,
    }
}

/// The pixels that one unit spans, one unit from the eye.
pub fn focal_length(world: &World) -> f64 {
    world.height as f64 / 2.0 / (world.camera.fov / 2.0).to_radians().tan()
}

/// The point that shows at `screen`, in pixels from the top left corner, `distance` ahead.
pub fn unproject(world: &World, screen: DVec2, distance: f64) -> DVec3 {
    let camera = &world.camera;
    let offset = (screen - DVec2::new(world.width as f64, world.height as f64) / 2.0) / focal_length(world);
    camera.position + (camera.right * offset.x - camera.up * offset.y + camera.forward) * distance
}

/// White, unlit and two-sided, with the nearest filter.
pub fn plain_object(parts: Vec<Part>) -> Object {
    let mut object = Object::new(Arc::new(Model::new(parts)));
    for surface in &mut object.surfaces {
        (surface.color, surface.shading) = (DVec3::ONE, Shading::Unlit);
        (surface.cull, surface.filter) = (Cull::None, Filter::Nearest);
    }
    object
}

pub fn triangle(corners: [DVec3; 3]) -> Part {
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(DVec3::Z);
    Part {
        positions: corners.into(),
        normals: vec![normal.as_vec3(); 3],
        uvs: vec![Vec2::ZERO, Vec2::X, Vec2::Y],
        triangles: vec![[0, 1, 2]],
        ..Part::default()
    }
}

/// One part for each of the triangles.
pub fn split(part: &Part) -> Vec<Part> {
    part.triangles.iter().map(|corners| triangle(corners.map(|at| part.positions[at as usize]))).collect()
}

/// Adds a grid of cells to `part`. `vertex` gives the position and the normal at a column and a row,
/// which run right and up as seen from the front.
pub fn add_grid(part: &mut Part, [columns, rows]: [u32; 2], mut vertex: impl FnMut(u32, u32) -> [DVec3; 2]) {
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let (at, [position, normal]) = (part.positions.len() as u32, vertex(column, row));
        part.positions.push(position);
        part.normals.push(normal.as_vec3());
        part.uvs.push(Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32));
        if column < columns && row < rows {
            let [a, b, c, d] = [at, at + 1, at + columns + 2, at + columns + 1];
            part.triangles.extend(if (row + column) % 3 == 0 {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [b, c, d]]
            });
        }
    }
}

/// The square from -1 to 1 in x and z, facing up.
pub fn floor(cells: u32) -> Part {
    let (mut part, along) = (Part::default(), |step: u32| f64::from(2 * step) / f64::from(cells) - 1.0);
    add_grid(&mut part, [cells; 2], |column, row| [DVec3::new(along(column), 0.0, -along(row)), DVec3::Y]);
    part
}

/// A closed surface: the cube from -1 to 1 at `roundness` 0, and the unit sphere at 1.
pub fn rounded_cube(cells: u32, roundness: f64) -> Part {
    let (mut part, along) =
        (Part::default(), |step: u32| (f64::from(2 * step) - f64::from(cells)) / f64::from(cells));
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let [out, right, up] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        add_grid(&mut part, [cells; 2], |column, row| {
            let point = (out + right * along(column)) * sign + up * along(row);
            [
                point.lerp(point.normalize(), roundness),
                (out * sign).lerp(point.normalize(), roundness).normalize(),
            ]
        });
    }
    part
}

/// Gives each vertex a random colour that 8 bits hold exactly.
pub fn paint_vertices(part: &mut Part, noise: &mut Noise) {
    let mut level = || (noise.next() * 255.0).round() as f32 / 255.0;
    part.colors = part.positions.iter().map(|_| glam::Vec3::new(level(), level(), level())).collect();
}

/// `texel` takes a column and a row from the top.
pub fn image([width, height]: [usize; 2], mut texel: impl FnMut(usize, usize) -> [u8; 3]) -> Arc<Image> {
    let pixels = (0..width * height).map(|at| texel(at % width, at / width)).map(|[r, g, b]| [r, g, b, 255]);
    Arc::new(Image { width, height, pixels: pixels.collect() })
}

/// The 8-bit form of an RGB565 colour.
pub fn widened([r, g, b]: [u8; 3]) -> [u8; 3] {
    [r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2]
}

/// Waves that tile, so that neighbouring texels are alike. RGB565 holds them exactly.
pub fn wave_image(size: [usize; 2]) -> Arc<Image> {
    let wave = |at: usize, side: usize| 0.6 + 0.25 * (at as f64 / side.max(8) as f64 * TAU).sin();
    image(size, |x, y| {
        widened([wave(x, size[0]) * 31.0, wave(y, size[1]) * 63.0, 20.0].map(|level| level as u8))
    })
}

/// Random texels that RGB565 holds exactly.
pub fn noise_image(size: [usize; 2], seed: u32) -> Arc<Image> {
    let mut noise = Noise(seed);
    image(size, |_, _| widened([32.0, 64.0, 32.0].map(|levels| (noise.next() * levels) as u8)))
}
