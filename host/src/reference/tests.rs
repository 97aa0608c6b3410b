use std::sync::Arc;

use fixel::scene::{Cull, Filter, Shading, ToneMap, Wrap};
use glam::{DVec3, Vec2, Vec3};

use super::render;
use crate::model::{Image, Model, Part};
use crate::world::{Camera, Light, Object, Outline, Precision, Surface, World};

/// A white quad, counter-clockwise from its bottom left, with normals along +z.
fn quad(corners: [[f64; 3]; 4], shading: Shading) -> Object {
    let part = Part {
        positions: corners.map(DVec3::from).into(),
        normals: vec![Vec3::Z; 4],
        uvs: vec![Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y],
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        ..Part::default()
    };
    let mut object = Object::new(Arc::new(Model::new(vec![part])));
    object.surfaces[0] = Surface { color: DVec3::ONE, shading, ..object.surfaces[0].clone() };
    object
}

fn square(half: f64, z: f64, shading: Shading) -> Object {
    quad([[-half, -half, z], [half, -half, z], [half, half, z], [-half, half, z]], shading)
}

/// 8x8 pixels, in which the plane z = 0 has one unit to a pixel.
fn world(objects: Vec<Object>) -> World {
    // Scaling the axes by the rounded tangent makes the projection exact, so that ties really are ties.
    let tangent = 45_f64.to_radians().tan();
    let aimed = Camera::looking_at(4.0 * DVec3::Z, DVec3::ZERO, DVec3::Y);
    World {
        width: 8,
        height: 8,
        camera: Camera { fov: 90.0, right: DVec3::X * tangent, up: DVec3::Y * tangent, ..aimed },
        lights: Vec::new(),
        objects,
        background: DVec3::ZERO,
        tonemap: ToneMap::None,
        dither: None,
        outline: None,
        antialias: false,
        fog: None,
        sky: None,
        ground: 0.0,
        half_resolution: false,
        precision: Precision::Auto,
    }
}

fn reds(world: &World) -> Vec<u8> {
    render(world, 0, 1, Some(2)).into_iter().step_by(3).collect()
}

/// Rows of `.` for black, `#` for white and `o` for anything between.
fn art(world: &World) -> String {
    let mark = |&red: &u8| ['.', 'o', '#'][usize::from(red > 0) + usize::from(red == 255)];
    reds(world)
        .chunks(world.width)
        .map(|row| row.iter().map(mark).collect())
        .collect::<Vec<String>>()
        .join(" ")
}

#[test]
fn edges_through_pixel_centres_keep_the_top_and_left() {
    let picture = art(&world(vec![square(1.5, 0.0, Shading::Unlit)]));
    assert_eq!(picture, "........ ........ ..###... ..###... ..###... ........ ........ ........");
}

#[test]
fn a_floor_through_the_eye_plane_is_cut_at_near_and_far() {
    let floor = quad(
        [[-99.0, -1.0, 99.0], [99.0, -1.0, 99.0], [99.0, -1.0, -99.0], [-99.0, -1.0, -99.0]],
        Shading::Unlit,
    );
    let mut world = world(vec![floor]);
    // The lower four rows see depths 8, 2.67, 1.6 and 1.14.
    assert_eq!(art(&world), "........ ........ ........ ........ ######## ######## ######## ########");
    (world.camera.near, world.camera.far) = (1.2, 7.0);
    assert_eq!(art(&world), "........ ........ ........ ........ ........ ######## ######## ........");
    world.camera.far = 1000.0;
    world.camera.near = 0.1;
    world.outline = Some(Outline { color: DVec3::splat(0.5), ..Outline::default() });
    assert_eq!(art(&world), "........ ........ ........ ........ oooooooo ######## ######## ########");
}

#[test]
fn the_outline_is_one_pixel_wide() {
    let mut world = world(vec![square(9.0, -1.0, Shading::Unlit), square(1.5, 0.0, Shading::Unlit)]);
    (world.width, world.height) = (10, 10);
    world.outline = Some(Outline::default());
    let rows = [
        "##########",
        "##########",
        "##########",
        "###.....##",
        "###.###.##",
        "###.###.##",
        "###.###.##",
        "###....###",
        "##########",
        "##########",
    ];
    assert_eq!(art(&world), rows.join(" "));
}

#[test]
fn a_mirror_keeps_the_front_and_a_back_face_is_lit_reversed() {
    let mut world = world(vec![square(9.0, 0.0, Shading::Flat)]);
    world.lights = vec![Light::Directional { direction: DVec3::NEG_Z, color: DVec3::splat(0.4) }];
    world.objects[0].scale.x = -1.0;
    assert_eq!(reds(&world), [102; 64]);
    world.objects[0].scale.z = -1.0;
    assert_eq!(reds(&world), [0; 64]);
    world.objects[0].surfaces[0].cull = Cull::None;
    assert_eq!(reds(&world), [102; 64]);
}

#[test]
fn toon_light_comes_in_thirds() {
    for (cosine, level) in [(-0.1, 0), (0.1, 85), (0.5, 170), (0.7, 255)] {
        let mut world = world(vec![square(9.0, 0.0, Shading::Toon)]);
        let direction = -DVec3::new(f64::sqrt(1.0 - cosine * cosine), 0.0, cosine);
        world.lights = vec![Light::Directional { direction, color: DVec3::ONE }];
        assert_eq!(reds(&world), [level; 64]);
    }
}

#[test]
fn textures_filter_and_wrap() {
    let mut world = world(vec![square(4.0, 0.0, Shading::Unlit)]);
    let image = Image { width: 2, height: 1, pixels: vec![[0, 0, 0, 255], [80, 80, 80, 255]] };
    world.objects[0].surfaces[0].texture = Some(Arc::new(image));
    assert_eq!(reds(&world)[..8], [30, 10, 10, 30, 50, 70, 70, 50]);
    world.objects[0].surfaces[0].wrap = [Wrap::Clamp; 2];
    assert_eq!(reds(&world)[..8], [0, 0, 10, 30, 50, 70, 80, 80]);
    world.objects[0].surfaces[0].filter = Filter::Nearest;
    assert_eq!(reds(&world)[..8], [0, 0, 0, 0, 80, 80, 80, 80]);
}

#[test]
fn vertex_colours_multiply_the_albedo() {
    let mut world = world(vec![square(4.0, 0.0, Shading::Unlit)]);
    Arc::make_mut(&mut world.objects[0].model).parts[0].colors =
        vec![Vec3::ZERO, Vec3::ONE, Vec3::ONE, Vec3::ZERO];
    world.objects[0].surfaces[0].color = DVec3::splat(16.0 / 255.0);
    assert_eq!(reds(&world)[..8], [1, 3, 5, 7, 9, 11, 13, 15]);
}
