//! Any value that the types can hold gives a picture or an error, and never a panic or an overflow.

use std::cell::Cell;

use fixel::asset::{MeshBuilder, Vertex};
use fixel::math::{Angle, Fx, Vec3};
use fixel::pixel::Color;
use fixel::scene::{
    Camera, Filter, Form, Light, Material, Object, Scene, Shading, Shadow, ToneMap, Wireframe, Wrap,
};
use fixel::{Fast, Fine, Rect};
use fixel_host::bake::{BakeOptions, Baked, bake};
use fixel_host::render::scene_of;
use fixel_host::world;
use glam::DVec3;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::canvas::{Canvas, Mode};
use crate::extreme_scene::{ExtremeScene, bits};
use crate::random_scene::{RandomScene, SHADINGS};
use crate::runner::{check, magnitude};

/// Takes one look out of a scene.
type Removal = fn(&mut ExtremeScene);

/// The looks that the extreme scenes must reach. A scene reaches a look if its picture changes without it.
const LOOKS: &[(&str, Removal)] = &[
    ("outline", |s| s.look.outline = None),
    ("creases", |s| s.look.outline.iter_mut().for_each(|outline| outline.creases = false)),
    ("wide outline", |s| s.look.outline.iter_mut().for_each(|outline| outline.width = outline.width.min(1))),
    ("anti-aliasing", |s| s.look.antialias = false),
    ("fog", |s| s.look.fog = None),
    ("tone map", |s| s.look.tonemap = ToneMap::None),
    ("dither", |s| s.look.dither = false),
    ("orthographic camera", |s| s.camera.orthographic = None),
    ("directional lights", |s| s.lights.retain(|light| !matches!(light, Light::Directional { .. }))),
    ("point lights", |s| s.lights.retain(|light| !matches!(light, Light::Point { .. }))),
    ("spot lights", |s| s.lights.retain(|light| !matches!(light, Light::Spot { .. }))),
    ("flat shading", |s| unlight(s, Shading::Flat)),
    ("Gouraud shading", |s| unlight(s, Shading::Gouraud)),
    ("Phong shading", |s| unlight(s, Shading::Phong)),
    ("toon shading", |s| unlight(s, Shading::Toon)),
    ("toon tint", |s| materials(s).for_each(|m| m.toon.shadow = Color::BLACK)),
    ("highlights", |s| materials(s).for_each(|m| m.specular = Color::BLACK)),
    ("emission", |s| materials(s).for_each(|m| m.emissive = Color::BLACK)),
    ("vertex colours", |s| s.vertices.iter_mut().for_each(|vertex| vertex.color = [255; 3])),
    ("textures", |s| s.texture = None),
    ("mipmaps", |s| s.texture.iter_mut().for_each(|texture| texture.mipmaps = false)),
    ("bilinear filter", |s| materials(s).for_each(|m| m.filter = Filter::Nearest)),
    ("clamp", |s| materials(s).filter(|m| m.wrap == Wrap::Clamp).for_each(|m| m.wrap = Wrap::Repeat)),
    ("mirror", |s| materials(s).filter(|m| m.wrap == Wrap::Mirror).for_each(|m| m.wrap = Wrap::Repeat)),
    ("wrap by axis", |s| materials(s).for_each(|m| m.wrap_v = None)),
    ("soft alpha", |s| materials(s).for_each(|m| m.soft_alpha = false)),
    ("vertex alpha", |s| s.alphas.clear()),
    ("cut-outs", |s| materials(s).for_each(|m| m.cutout = false)),
    ("translucency", |s| materials(s).for_each(|m| m.opacity = Fx::ONE)),
    ("wireframe", |s| fill(s, Wireframe::All)),
    ("hidden lines", |s| fill(s, Wireframe::Visible)),
    ("parents", |s| s.nested = false),
    ("vertex hook", |s| s.vertex_hook = None),
    ("fragment shader", |s| s.fragment_shader = false),
    ("flat toon shading", |s| unlight(s, Shading::FlatToon)),
    ("toon shading at vertices", |s| unlight(s, Shading::GouraudToon)),
    ("wide lines", |s| materials(s).for_each(|m| m.line_width = 1)),
    ("shadows", |s| materials(s).for_each(|m| m.shadow = Shadow::None)),
    ("sprites", |s| _ = s.picture.take_if(|(object, _)| object.material.form != Form::Sky)),
    ("panorama", |s| {
        _ = s.picture.take_if(|(object, has_mesh)| object.material.form == Form::Sky && !*has_mesh)
    }),
    ("sky", |s| s.look.sky = None),
    ("half resolution", |s| s.look.half_resolution = false),
];

/// How many scenes must reach each look, in each precision.
const REACHES: u32 = 3;

fn materials(scene: &mut ExtremeScene) -> impl Iterator<Item = &mut Material<'static>> {
    scene.objects.iter_mut().map(|object| &mut object.material)
}

fn unlight(scene: &mut ExtremeScene, shading: Shading) {
    materials(scene).filter(|m| m.shading == shading).for_each(|m| m.shading = Shading::Unlit);
}

fn fill(scene: &mut ExtremeScene, wireframe: Wireframe) {
    materials(scene).filter(|m| m.wireframe == wireframe).for_each(|m| m.wireframe = Wireframe::None);
}

#[test]
fn any_scene_with_any_look_draws_and_is_the_same_in_any_band() {
    let side = || prop_oneof![8 => 1..80u16, 1 => 1..=8192u16, 1 => Just(8192)];
    let picture = (
        prop_oneof![4 => Mode::any(), 1 => Just(Mode::FINE)],
        [side(), side()],
        prop_oneof![Just([0.5; 2]), [0.0..1.0, 0.0..1.0]],
    );
    // For each look, in Fast and in Fine.
    let reaches = vec![[const { Cell::new(0) }; 2]; LOOKS.len()];
    check(10_000, (picture, ExtremeScene::any()), |((mode, size, center), scene)| {
        let canvas = mode.canvas(size.map(|side| side.min(mode.pick(1024, 8192))));
        let area = canvas.window([0, 1].map(|axis| center[axis] * f64::from(canvas.size[axis])), 48);
        let draw =
            |scene: &ExtremeScene, area| canvas.draw(&scene.build(mode, &mut Default::default())?, area);

        let whole = draw(&scene, area)?;
        let part = Rect { left: area.left + 8, top: area.top + 8, ..area };
        if !part.is_empty() {
            prop_assert_eq!(draw(&scene, part)?.first_difference(&whole), None);
        }
        let in_one_buffer = canvas.draw_in_one_buffer(&scene.build(mode, &mut Default::default())?, area)?;
        prop_assert!(in_one_buffer == whole.bytes);
        let counts = reaches.iter().map(|counts| &counts[usize::from(mode.fine)]);
        for ((_, remove), count) in LOOKS.iter().zip(counts).filter(|(_, count)| count.get() < REACHES) {
            let mut without = scene.clone();
            remove(&mut without);
            if without != scene && draw(&without, area)?.first_difference(&whole).is_some() {
                count.update(|count| count + 1);
            }
        }
        Ok(())
    });
    let is_missed = |counts: &[Cell<u32>; 2]| counts.iter().any(|count| count.get() < REACHES);
    let missed: Vec<_> =
        LOOKS.iter().map(|look| look.0).zip(reaches).filter(|look| is_missed(&look.1)).collect();
    assert!(missed.is_empty(), "too few scenes show these looks in [Fast, Fine]: {missed:?}");
}

#[test]
fn the_most_and_brightest_lights_saturate_to_white() {
    for (mode, shading) in [Mode::FAST, Mode::WIDE, Mode::FINE]
        .into_iter()
        .flat_map(|mode| SHADINGS.map(|shading| (mode, shading)))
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

/// Part of a pack's picture, or `None` if the pack is refused.
fn draw_pack(words: &[u32]) -> Option<Vec<[u8; 3]>> {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let baked = Baked::from_bytes(&bytes).ok()?;
    let pack = baked.pack();
    let mut scene = scene_of(&pack).ok()?;
    pack.turn(&mut scene.objects, Angle::degrees(10.0));
    let canvas = Canvas {
        fine: pack.is_fine(),
        wide: pack.is_wide(),
        size: [pack.width(), pack.height()],
        format: pack.format(),
    };
    Some(canvas.draw(&scene, canvas.window([50.0; 2], 64)).ok()?.colors())
}

#[test]
fn a_damaged_pack_is_an_error_or_a_picture() {
    damaged_packs_are_errors_or_pictures(60, 30, RandomScene::any().prop_map(|random| random.world()));
}

/// Bakes `cases` of the `worlds`, and damages each pack in so many `ways`.
pub fn damaged_packs_are_errors_or_pictures(
    cases: u32,
    ways: usize,
    worlds: impl Strategy<Value = world::World>,
) {
    let (refused, changed) = (Cell::new(0), Cell::new(0));
    let damage = prop::collection::vec((any::<Index>(), any::<bool>(), bits(), any::<bool>()), 1..6);
    check(cases, (worlds, Mode::any(), prop::collection::vec(damage, ways)), |(world, mode, damages)| {
        let intact: Vec<u32> = mode.bake(&world).pack().words().to_vec();
        let original = draw_pack(&intact).unwrap();
        for damage in damages {
            let mut words = intact.clone();
            for (at, early, bits, flips) in damage {
                // Headers and records are at the start, and matter most.
                let at = at.index(if early { words.len().min(200) } else { words.len() });
                words[at] = if flips { words[at] ^ 1 << (bits & 31) } else { bits as u32 };
            }
            let outcome = match draw_pack(&words) {
                None => &refused,
                Some(colors) if colors != original => &changed,
                Some(_) => continue,
            };
            outcome.update(|count| count + 1);
        }
        Ok(())
    });
    // The damage must reach both the checks and the renderer behind them.
    assert!(refused.get() > 50 && changed.get() > 50, "{refused:?} refused, {changed:?} drawn differently");
}

#[test]
fn the_bake_takes_or_refuses_a_world_of_any_size() {
    let factor = || prop_oneof![2 => Just(1.0), 2 => magnitude(1e-12..1e12), 1 => magnitude(1e-30..1e30)];
    check(150, (RandomScene::any(), Mode::any(), [(); 6].map(|()| factor())), |(random, mode, factors)| {
        let mut world = world::World { width: 32, height: 24, ..random.world() };
        world.objects[0].scale *= DVec3::new(factors[0], factors[0], factors[1]);
        world.objects[0].pivot += factors[2];
        world.camera.position *= factors[3];
        world.camera.near *= factors[4].min(1.0);
        world.camera.far *= factors[4].max(1.0);
        world.lights.push(world::Light::Point {
            position: DVec3::splat(factors[5]),
            color: DVec3::splat(factors[0]),
        });
        // Whatever the bake accepts, the core must draw.
        if let Ok(baked) = bake(&world, &BakeOptions { format: mode.format, ..BakeOptions::default() }) {
            let (canvas, scene) = crate::canvas::unpack(&baked);
            canvas.draw(&scene, canvas.area())?;
        }
        Ok(())
    });
}
