//! Live meshes, streams and STL files, against the reference's picture of the same data.

mod errors;
mod hooks;
mod manual;
mod meshes;
mod programs;
mod stl;

use fixel::live::Stream;
use fixel::math::{Fx, Vec3, fx};
use fixel::pixel::Color;
use fixel::scene::{Light, Object, Scene};
use fixel::{Error, Extent, Precision, Renderer, Scratch};
use fixel_host::model::Part;
use fixel_host::render::to_rgb;
use fixel_host::world::{self, World};
use glam::DVec3;

use crate::compare::{Expected, Tolerance};
use crate::shapes::{empty_world, plain_object};

type Colors = Vec<[u8; 3]>;

fn real(vector: Vec3) -> DVec3 {
    DVec3::from([vector.x, vector.y, vector.z].map(Fx::to_num::<f64>))
}

fn fixed(vector: DVec3) -> Vec3 {
    Vec3::new(fx(vector.x), fx(vector.y), fx(vector.z))
}

/// The picture in bands of `rows`. `fill` fills its streams.
fn draw<'a, P: Precision, E: From<Error>>(
    renderer: &Renderer<P>,
    scene: &Scene<impl AsRef<[Object<'a>]>, impl AsRef<[Light]>>,
    rows: u16,
    fill: &mut dyn FnMut(&mut Stream<'_, P>) -> Result<(), E>,
) -> Result<Colors, E> {
    let mut scratch = Scratch::with_extents(vec![Extent::EMPTY; scene.extent_count()]);
    let (mut color, mut depth) =
        (vec![0xA5A5; renderer.color_len(rows)], vec![P::Depth::default(); renderer.depth_len(rows)]);
    let (mut frame, mut bytes) = (renderer.frame(scene, &mut scratch)?, Vec::new());
    while let Some(band) = frame.next_band_with(&mut color, &mut depth, &mut *fill)? {
        bytes.extend_from_slice(band.into_bytes());
    }
    let [width, height] = renderer.size().map(usize::from);
    Ok(to_rgb(renderer.format(), width, height, &bytes).as_chunks().0.to_vec())
}

/// The picture, which must be the same in bands of any height.
#[track_caller]
fn picture<'a, P: Precision>(
    renderer: &Renderer<P>,
    scene: &Scene<impl AsRef<[Object<'a>]>, impl AsRef<[Light]>>,
    fill: &mut dyn FnMut(&mut Stream<'_, P>),
) -> Colors {
    let [whole, banded @ ..] = [renderer.size()[1], 3, 17].map(|rows| {
        let mut fill = |stream: &mut Stream<'_, P>| {
            fill(stream);
            Ok::<_, Error>(())
        };
        draw(renderer, scene, rows, &mut fill).unwrap()
    });
    assert!(banded.iter().all(|colors| *colors == whole), "the picture depends on its bands");
    whole
}

/// The share of its pixels that are not black.
fn coverage(colors: &[[u8; 3]]) -> f64 {
    colors.iter().filter(|&&color| color != [0; 3]).count() as f64 / colors.len() as f64
}

/// The reference's form of `scene`, whose objects are neither moved nor textured. Each has one of the `parts`.
fn world_of<'a>(
    scene: &Scene<impl AsRef<[Object<'a>]>, impl AsRef<[Light]>>,
    size: [u16; 2],
    parts: impl IntoIterator<Item = Part>,
) -> World {
    let rgb = |Color { r, g, b }| real(Vec3::new(r, g, b));
    let mut world = empty_world(size, scene.camera.fov.to_degrees().to_num());
    let axes = scene.camera.rotation.to_axis_bits();
    let [right, up, back] = axes.map(|axis| DVec3::from(axis.map(f64::from)).normalize());
    world.camera = world::Camera {
        position: real(scene.camera.position),
        right,
        up,
        forward: -back,
        orthographic: scene.camera.orthographic.map(Fx::to_num),
        cuts: [false; 2],
        ..world.camera
    };
    world.lights.extend(scene.lights.as_ref().iter().map(|light| match *light {
        Light::Ambient { color } => world::Light::Ambient { color: rgb(color) },
        Light::Directional { direction, color } => {
            world::Light::Directional { direction: real(direction).normalize(), color: rgb(color) }
        }
        _ => unimplemented!("these scenes have no such light"),
    }));
    world.objects.extend(scene.objects.as_ref().iter().zip(parts).map(|(Object { material, .. }, part)| {
        let mut object = plain_object(vec![part]);
        let surface = &mut object.surfaces[0];
        (surface.color, surface.opacity) = (rgb(material.color), material.opacity.to_num());
        (surface.shading, surface.cull) = (material.shading, material.cull);
        (surface.wireframe, surface.line_width) = (material.wireframe, material.line_width);
        object
    }));
    world
}

/// Fails if more of the pixels are wrong than the tolerance allows for any other scene.
#[track_caller]
fn assert_shows(colors: &[[u8; 3]], world: &World, tolerance: Tolerance) {
    let wrong = Expected::of(world).wrong_pixels(colors, tolerance);
    let share = wrong.len() as f64 / colors.len() as f64;
    assert!(share <= tolerance.share, "{} pixels are wrong, from {:?} on", wrong.len(), wrong.first());
}

/// A height field as its docs describe it. `corner` gives the position and the colour at a column and a row.
fn height_field(
    [columns, rows]: [usize; 2],
    is_faceted: bool,
    corner: impl Fn(usize, usize) -> (DVec3, [u8; 3]),
) -> Part {
    let at = |column: usize, row: usize| corner(column.min(columns - 1), row.min(rows - 1)).0;
    let color = |(column, row)| glam::Vec3::from(corner(column, row).1.map(f32::from)) / 255.0;
    let mut part = Part::default();
    for (column, row) in (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| (column, row))) {
        let cell = [(column, row), (column, row + 1), (column + 1, row + 1), (column + 1, row)];
        let ([a, b, c, d], first) = (cell.map(|(column, row)| at(column, row)), part.positions.len() as u32);
        part.positions.extend([a, b, c, d]);
        part.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        for (column, row) in cell {
            let across = at(column + 1, row) - at(column.saturating_sub(1), row);
            let down = at(column, row + 1) - at(column, row.saturating_sub(1));
            let normal = if is_faceted { (c - a).cross(d - b) } else { down.cross(across) };
            part.normals.push(normal.normalize().as_vec3());
            let mean = cell.map(color).iter().sum::<glam::Vec3>() / 4.0;
            part.colors.push(if is_faceted { mean } else { color((column, row)) });
        }
    }
    part
}
