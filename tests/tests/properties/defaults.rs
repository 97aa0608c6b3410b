//! What a scene that asks for nothing must get: no cracks, no fighting decals, nothing cut away, and no slow precision.

use std::fmt::Write;

use fixel::asset::Shape;
use fixel::math::{Angle, Rotation, Vec3, fx};
use fixel::pixel::Format;
use fixel::scene::{Camera, Light, Material, Object, Scene, Shading};
use fixel_host::bake::{BakeOptions, Baked, CompileOptions, bake, compile};
use fixel_host::import::Importer;
use fixel_host::world::{LoadOptions, World};
use proptest::prelude::*;
use proptest::sample::select;

use crate::canvas::{Mode, unpack};
use crate::random_scene::RandomScene;
use crate::runner::check;
use crate::whole_scenes::Comparison;

/// Loads a scene, beside a model `m.obj`.
fn load(scene: &str, model: &str) -> World {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.json"), scene).unwrap();
    std::fs::write(folder.path().join("m.obj"), model).unwrap();
    World::load(&folder.path().join("scene.json"), &mut Importer::default(), LoadOptions::default()).unwrap()
}

fn for_a_panel(world: &World) -> Baked {
    bake(world, &BakeOptions { format: Format::Rgb565, ..BakeOptions::default() }).unwrap()
}

fn colors(baked: &Baked) -> Vec<[u8; 3]> {
    let (canvas, scene) = unpack(baked);
    canvas.draw(&scene, canvas.area()).unwrap().colors()
}

#[test]
fn tiles_of_any_size_and_turn_show_no_background_between_them() {
    let tiles = (select(&[4.0, 1.0, 2.5, 0.7, 3.333][..]), select(&[0.0, 0.0, 90.0, 31.0f64][..]));
    let view = (Mode::any(), [-1.0..1.0, 1.0..1.5, 0.1..1.0], any::<bool>());
    check(60, (tiles, view), |((size, turn), (mode, eye, orthographic))| {
        let (sin, cos) = turn.to_radians().sin_cos();
        let tile = |number: i32| {
            let [x, z] = [number % 13 - 6, number / 13 - 6].map(|at| f64::from(at) * size);
            let (position, turn) =
                ([x * cos + z * sin, 0.0, z * cos - x * sin], turn + f64::from(number % 4 * 90));
            format!(
                r#"{{"shape": "plane", "scale": {size}, "position": {position:?}, "rotation": [0, {turn}, 0]}}"#
            )
        };
        let lens = if orthographic { format!(r#""orthographic": {size}"#) } else { r#""fov": 40"#.into() };
        let (eye, objects) =
            (eye.map(|at: f64| at * size * 1.5), Vec::from_iter((0..169).map(tile)).join(","));
        let world =
            load(&format!(r#"{{"camera": {{"position": {eye:?}, {lens}}}, "object": [{objects}]}}"#), "");
        let picture = mode.draw(&world);
        prop_assert_eq!(picture.pixels().find(|&at| !picture.covers(at)), None);
        Ok(())
    });
}

#[test]
fn tiles_that_a_program_places_show_no_background_between_them() {
    let mut storage = [0; 64];
    let mesh = Shape::Plane.build::<fixel::Fast>(1, &mut storage).unwrap();
    let tile = |number: i32| Object {
        position: Vec3::of(f64::from(number % 13 - 6) * 3.0, 0.0, f64::from(number / 13 - 6) * 3.0),
        rotation: Rotation::about_y(Angle::degrees(f64::from(number % 4 * 90))),
        scale: Vec3::ONE * fx(3.0),
        ..Object::new(mesh, Material { shading: Shading::Unlit, ..Material::default() })
    };
    let canvas = Mode::FAST.canvas([320, 240]);
    check(60, [-4.0..4.0, 4.0..6.0, -4.0..4.0], |[x, y, z]| {
        let camera = Camera::looking_at(Vec3::of(x, y, z), Vec3::ZERO);
        let picture = canvas
            .draw(&Scene::new(camera, (0..169).map(tile).collect(), Vec::<Light>::new()), canvas.area())?;
        prop_assert_eq!(picture.pixels().find(|&at| !picture.covers(at)), None);
        Ok(())
    });
}

#[test]
fn a_camera_without_near_and_far_matches_the_reference_from_anywhere() {
    let comparison = Comparison::new("no near or far", 1.0);
    check(60, (RandomScene::any(), 0.3..40.0), |(random, factor)| {
        let mut world = random.world();
        let middle = world.objects[0].position;
        world.camera.position = middle + (world.camera.position - middle) * factor;
        world.camera.cuts = [false; 2];
        comparison.holds(&world)
    });
}

#[test]
fn an_orbit_at_any_distance_still_shows_a_packs_model() {
    for lens in [r#""fov": 45"#, r#""orthographic": 3"#] {
        let scene =
            format!(r#"{{"camera": {{"position": [0, 0, 3], {lens}}}, "object": [{{"shape": "sphere"}}]}}"#);
        let baked = for_a_panel(&load(&scene, ""));
        let (canvas, mut scene) = unpack(&baked);
        for distance in [0.52, 1.0, 30.0, 100.0] {
            scene.camera.orbit(Vec3::ZERO, fx(distance), Angle::degrees(40.0), Angle::degrees(20.0));
            assert!(canvas.draw(&scene, canvas.area()).unwrap().covers([160, 120]), "{lens} at {distance}");
        }
    }
}

#[test]
fn a_thing_within_reach_shows_in_a_world_of_kilometres() {
    let scene = r#"{"camera": {"position": [0, 200, 0], "look_at": [0, 200, -1]}, "render": {"shading": "unlit", "tonemap": "none"},
        "object": [{"shape": "plane", "scale": 20000}, {"shape": "cube", "scale": 0.1, "position": [0, 200, -0.3], "color": [1, 0, 0]}]}"#;
    let baked = for_a_panel(&load(scene, ""));
    assert!(!baked.pack().is_fine());
    assert_eq!(colors(&baked)[120 * 320 + 160], [255, 0, 0]);
}

/// The sign is part of the same mesh as a ground so large that its grid would flatten the gap.
#[test]
fn a_sign_just_off_a_distant_wall_shows_whole() {
    for (ground, gap) in [(100.0, 0.02), (700.0, 0.011)] {
        let mut model = String::new();
        let quads = [
            (
                [
                    [-ground, 0.0, ground],
                    [ground, 0.0, ground],
                    [ground, 0.0, -ground],
                    [-ground, 0.0, -ground],
                ],
                "0 1 0",
            ),
            ([[-20.0, 0.0, -45.0], [20.0, 0.0, -45.0], [20.0, 15.0, -45.0], [-20.0, 15.0, -45.0]], "0 0 1"),
            ([[-5.0, 1.0], [5.0, 1.0], [5.0, 8.0], [-5.0, 8.0]].map(|[x, y]| [x, y, gap - 45.0]), "1 0 0"),
        ];
        // The wall comes last, so that it wins a tie.
        for (corners, color) in [0, 2, 1].map(|quad| quads[quad]) {
            corners.iter().for_each(|[x, y, z]| writeln!(model, "v {x} {y} {z} {color}").unwrap());
            model += "f -4 -3 -2 -1\n";
        }
        let scene = r#"{"camera": {"position": [1, 1.7, 0], "look_at": [0, 4, -45]}, "object": [{"path": "m.obj"}],
            "render": {"shading": "unlit", "tonemap": "none"}}"#;
        let baked = for_a_panel(&load(scene, &model));
        let colors = colors(&baked);
        assert!(!baked.pack().is_fine());
        assert!(
            (105..132).all(|y| (135..185).all(|x| colors[y * 320 + x] == [255, 0, 0])),
            "{gap} on {ground}"
        );
    }
}

#[test]
fn ordinary_scenes_get_fast_and_fine_is_explained() {
    let scene = |lights: usize| {
        let lights =
            vec![r#"{"type": "DirectLight", "direction": [0, -1, 1], "color": 0.1}"#; lights].join(",");
        let objects = r#"[{"shape": "cube", "position": [0, 0.5, 0]}, {"shape": "plane", "scale": 20}]"#;
        let world = load(
            &format!(r#"{{"camera": {{"position": [0, 3, -6]}}, "object": {objects}, "light": [{lights}]}}"#),
            "",
        );
        let limits = BakeOptions { format: Format::Rgb565, ..BakeOptions::default() };
        compile(&world, &CompileOptions { limits, ..CompileOptions::default() }).unwrap()
    };
    let (plain, many_lights) = (scene(1), scene(9));
    assert!(!plain.baked.pack().is_fine() && !plain.baked.pack().is_wide() && plain.reductions.is_empty());
    assert!(many_lights.baked.pack().is_fine() && many_lights.reductions[0].contains("more than 8 lights"));
}
