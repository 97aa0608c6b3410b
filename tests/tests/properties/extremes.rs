//! Any value that the types can hold gives a picture or an error, and never a panic or an overflow.

use fixel::asset::{MeshBuilder, Texture, Vertex};
use fixel::math::{Angle, Fx, Rotation, Vec3};
use fixel::pixel::Color;
use fixel::scene::{Camera, Cull, Filter, Light, Material, Object, Outline, Scene, Wireframe, Wrap};
use fixel::{Error, Fast, Fine, Rect};
use fixel_host::bake::{BakeOptions, Baked, bake};
use fixel_host::render::scene_of;
use fixel_host::world;
use glam::DVec3;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::canvas::{Canvas, Mode};
use crate::runner::{check, magnitude};
use crate::sketch::{SHADINGS, Sketch, tonemap};

/// Of every length, and the ends of the range.
pub fn bits() -> impl Strategy<Value = i32> + Clone {
    prop_oneof![
        4 => (any::<i32>(), 0..32).prop_map(|(bits, dropped)| bits >> dropped),
        1 => select(&[0, 1, -1, 1 << 16, 1 << 30, -(1 << 30), i32::MAX, i32::MIN][..]),
    ]
}

/// Mostly ordinary, so that the other values of a case still reach the screen.
fn number(ordinary: std::ops::Range<f64>) -> BoxedStrategy<Fx> {
    prop_oneof![4 => ordinary.prop_map(Fx::from_num), 1 => bits().prop_map(Fx::from_bits)].boxed()
}

fn vector(ordinary: std::ops::Range<f64>) -> BoxedStrategy<Vec3> {
    let usual = prop::array::uniform3(ordinary.clone()).prop_map(|[x, y, z]| Vec3::of(x, y, z));
    let mixed = prop::array::uniform3(number(ordinary)).prop_map(|[x, y, z]| Vec3::new(x, y, z));
    let even = bits().prop_map(|bits| Vec3::from_bits([bits; 3]));
    prop_oneof![8 => usual, 2 => mixed, 1 => even, 1 => prop::array::uniform3(bits()).prop_map(Vec3::from_bits)].boxed()
}

fn color() -> BoxedStrategy<Color> {
    let colored = vector(0.0..1.0).prop_map(|Vec3 { x, y, z }| Color::new(x, y, z));
    prop_oneof![colored, number(0.0..1.0).prop_map(Color::gray)].boxed()
}

fn rotation() -> BoxedStrategy<Rotation> {
    prop_oneof![
        4 => Just(Rotation::IDENTITY),
        2 => prop::array::uniform4(bits()).prop_map(Rotation::from_quaternion_bits),
        1 => (vector(-1.0..1.0), vector(-1.0..1.0)).prop_map(|(forward, up)| Rotation::looking(forward, up)),
        1 => prop::array::uniform3(prop::array::uniform3(bits())).prop_map(Rotation::from_axis_bits),
    ]
    .boxed()
}

fn vertex() -> impl Strategy<Value = Vertex> {
    let uv = prop::array::uniform2(
        number(-2.0..2.0).prop_map(|uv| uv.clamp(Fx::from_num(-4095), Fx::from_num(4095))),
    );
    (vector(-2.0..2.0), vector(-1.0..1.0), uv, prop::option::weighted(0.03, any::<[u8; 3]>())).prop_map(
        |(position, normal, uv, color)| Vertex {
            normal,
            uv,
            color: color.unwrap_or([255; 3]),
            ..Vertex::at(position)
        },
    )
}

fn camera() -> impl Strategy<Value = Camera> {
    let fov = prop_oneof![4 => 20.0..120.0, 1 => magnitude(0.0101..179.9), 1 => select(&[0.01, 179.99][..])];
    (vector(0.0..3.0), rotation(), fov, number(0.01..1.0), number(4.0..100.0)).prop_map(
        |(position, rotation, fov, a, b)| {
            let near = a.min(b).clamp(Fx::DELTA, Fx::MAX - Fx::DELTA);
            let far = a.max(b).max(near + Fx::DELTA);
            let mut camera = Camera { position, rotation, near, far, ..Camera::DEFAULT };
            camera.fov = Angle::degrees(fov);
            camera
        },
    )
}

fn light() -> impl Strategy<Value = Light> {
    prop_oneof![
        2 => color().prop_map(|color| Light::Ambient { color }),
        3 => (vector(-1.0..1.0), color()).prop_map(|(direction, color)| Light::Directional { direction, color }),
        1 => (vector(-3.0..3.0), color(), number(0.5..2.0))
            .prop_map(|(position, color, distance)| Light::Point { position, color, distance }),
    ]
}

/// With no mesh or texture yet.
fn object() -> impl Strategy<Value = Object<'static>> {
    let rarely = || prop::option::weighted(0.25, color()).prop_map(Option::unwrap_or_default);
    let choices = (select(&SHADINGS[..]), any::<bool>(), prop::bool::weighted(0.2), any::<bool>());
    let material = (color(), rarely(), number(1.0..100.0), rarely(), choices).prop_map(
        |(color, specular, shininess, emissive, (shading, nearest, clamps, two_sided))| Material {
            specular,
            shininess,
            emissive,
            shading,
            filter: if nearest { Filter::Nearest } else { Filter::Bilinear },
            wrap: if clamps { Wrap::Clamp } else { Wrap::Repeat },
            cull: if two_sided { Cull::None } else { Cull::Back },
            ..Material::colored(color)
        },
    );
    let scale = prop_oneof![Just(Vec3::ONE), vector(-2.0..2.0)];
    (material, vector(-2.0..0.5), rotation(), scale, vector(-0.2..0.2)).prop_map(
        |(material, position, rotation, scale, pivot)| Object {
            position,
            rotation,
            scale,
            pivot,
            ..Object::new(fixel::asset::Mesh::EMPTY, material)
        },
    )
}

fn texture(kind: u8, size: [u16; 2], storage: &mut Vec<u32>) -> Result<Texture<'_>, Error> {
    storage.resize(Texture::words_needed(fixel::asset::TexelFormat::Rgba8888, size[0], size[1]) + 256, 0);
    let levels = (0u32..).map(|at| (at * 97) as u8);
    match kind {
        0 => Texture::build_deep(size, levels.map(|level| [level, 255, !level, 255]), storage),
        1 => Texture::build_indexed(size, &[[255; 3]; 16], levels, storage),
        2 => Texture::build_indexed(size, &[[255; 3]; 200], levels, storage),
        _ => Texture::build(size, levels.map(|level| [level, 255, !level]), storage),
    }
}

#[test]
fn any_scene_draws_and_is_the_same_in_any_band() {
    let side = || prop_oneof![4 => 1..80u16, 1 => 1..=8192u16, 1 => Just(8192)];
    let picture = (Mode::any(), [side(), side()], [0.0..1.0, 0.0..1.0], tonemap(), any::<(bool, bool)>());
    let mesh = (
        prop::collection::vec(vertex(), 3..8),
        prop::collection::vec(any::<[Index; 3]>(), 1..8),
        prop_oneof![6 => Just(0), 1 => -40..40, 1 => bits()],
    );
    let texture_size =
        prop_oneof![8 => [1..20u16, 1..20u16], 1 => select(&[[1024, 3], [2, 1023], [16384, 1]][..])];
    let scene = (
        camera(),
        prop::collection::vec(object(), 1..3),
        any::<bool>(),
        prop::collection::vec(light(), 0..4),
    );
    check(8000, (picture, mesh, prop::option::of((0..6u8, texture_size)), scene), |case| {
        let (
            (mode, size, center, tonemap, (dither, outline)),
            (vertices, triangles, doublings),
            image,
            scene,
        ) = case;
        let (camera, mut objects, nested, lights) = scene;
        let triangles: Vec<_> =
            triangles.iter().map(|corners| corners.map(|at| at.index(vertices.len()) as u32)).collect();
        let (builder, mut words, mut texels) =
            (MeshBuilder::new(&vertices, &triangles), [0; 512], Vec::new());
        let mesh =
            if mode.fine { builder.build::<Fine>(&mut words) } else { builder.build::<Fast>(&mut words) }?;
        let texture = image.map(|(kind, size)| texture(kind, size, &mut texels)).transpose()?;
        let mut objects: Vec<Object<'_>> = std::mem::take(&mut objects);
        for (index, object) in (0u32..).zip(&mut objects) {
            (object.mesh, object.material.texture) = (mesh.doubled(doublings), texture);
            object.parent = index.checked_sub(1).filter(|_| nested);
        }
        let mut scene = Scene::new(camera, objects, lights);
        // The finishes take their cue from bits that are random already.
        let bits = scene.camera.fov.to_bits();
        scene.camera.orthographic =
            bits.is_multiple_of(3).then(|| Fx::from_bits((bits >> 1 >> (bits % 31)) as i32 | 1));
        scene.look.antialias = bits.is_multiple_of(7);
        if let Some(object) = scene.objects.first_mut().filter(|_| bits.is_multiple_of(5)) {
            object.material.wireframe = if dither { Wireframe::All } else { Wireframe::Visible };
        }
        (scene.look.tonemap, scene.look.dither, scene.look.outline) = (
            tonemap,
            dither,
            outline.then_some(Outline { width: bits as u8 % 9, creases: dither, ..Outline::DEFAULT }),
        );

        let canvas = mode.canvas(size.map(|side| side.min(mode.pick(1024, 8192))));
        let area = canvas.window([0, 1].map(|axis| center[axis] * f64::from(canvas.size[axis])), 48);
        let whole = canvas.draw(&scene, area)?;
        let part = Rect { left: area.left + 8, top: area.top + 8, ..area };
        if !part.is_empty() {
            prop_assert_eq!(canvas.draw(&scene, part)?.first_difference(&whole), None);
        }
        Ok(())
    });
}

#[test]
fn the_most_and_brightest_lights_saturate_to_white() {
    for (mode, shading) in
        [Mode::FAST, Mode::FINE].into_iter().flat_map(|mode| SHADINGS.map(|shading| (mode, shading)))
    {
        let corners = [Vec3::of(-9.0, -9.0, -1.0), Vec3::of(9.0, -9.0, -1.0), Vec3::of(0.0, 9.0, -1.0)];
        let vertices = corners.map(|corner| Vertex { normal: Vec3::Z, ..Vertex::at(corner) });
        let (builder, mut words) = (MeshBuilder::new(&vertices, &[[0, 1, 2]]), [0; 64]);
        let mesh =
            if mode.fine { builder.build::<Fine>(&mut words) } else { builder.build::<Fast>(&mut words) };
        let color = Color::gray(Fx::MAX);
        let material = Material {
            shading,
            specular: color,
            emissive: color,
            shininess: Fx::DELTA,
            ..Material::colored(color)
        };
        let mut lights = vec![Light::Directional { direction: -Vec3::Z, color }; mode.pick(8, 64)];
        lights.extend([Light::Ambient { color }; 4]);
        let scene = Scene::new(Camera::DEFAULT, vec![Object::new(mesh.unwrap(), material)], lights);
        let picture = mode.canvas([8; 2]).draw(&scene, Rect::sized(8, 8)).unwrap();
        assert!(picture.pixels().all(|at| picture.color(at) == [255; 3]), "{mode:?} {shading:?}");
    }
}

#[test]
fn a_damaged_pack_is_an_error_or_a_picture() {
    let damage = prop::collection::vec((any::<Index>(), any::<bool>(), bits(), any::<bool>()), 1..6);
    check(60, (Sketch::any(), Mode::any(), prop::collection::vec(damage, 30)), |(sketch, mode, damages)| {
        let intact: Vec<u32> = mode.bake(&sketch.world()).pack().words().to_vec();
        for damage in damages {
            let mut words = intact.clone();
            for (at, early, bits, flips) in damage {
                // Headers and records are at the start, and matter most.
                let at = at.index(if early { words.len().min(200) } else { words.len() });
                words[at] = if flips { words[at] ^ 1 << (bits & 31) } else { bits as u32 };
            }
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            let Ok(baked) = Baked::from_bytes(&bytes) else { continue };
            let pack = baked.pack();
            let Ok(mut scene) = scene_of(&pack) else { continue };
            pack.turn(&mut scene.objects, Angle::degrees(10.0));
            let canvas =
                Canvas { fine: pack.is_fine(), size: [pack.width(), pack.height()], format: pack.format() };
            let area = canvas.window([50.0; 2], 64);
            prop_assert!(canvas.draw(&scene, area).ok().is_none_or(|picture| picture.area == area));
        }
        Ok(())
    });
}

#[test]
fn the_bake_takes_or_refuses_a_world_of_any_size() {
    let factor = || prop_oneof![2 => Just(1.0), 2 => magnitude(1e-12..1e12), 1 => magnitude(1e-30..1e30)];
    check(150, (Sketch::any(), Mode::any(), [(); 6].map(|()| factor())), |(sketch, mode, factors)| {
        let mut world = world::World { width: 32, height: 24, ..sketch.world() };
        world.objects[0].scale *= DVec3::new(factors[0], factors[0], factors[1]);
        world.objects[0].pivot += factors[2];
        world.camera.position *= factors[3];
        world.camera.near *= factors[4].min(1.0);
        world.camera.far *= factors[4].max(1.0);
        world.lights.push(world::Light::Point {
            position: DVec3::splat(factors[5]),
            color: DVec3::splat(factors[0]),
        });
        // What it takes must draw.
        if let Ok(baked) = bake(&world, &BakeOptions { format: mode.format, ..BakeOptions::default() }) {
            let (canvas, scene) = crate::canvas::unpack(&baked);
            canvas.draw(&scene, canvas.area())?;
        }
        Ok(())
    });
}
