//! Levels: copies that share their mesh, and levels of detail.

use std::f64::consts::TAU;
use std::path::Path;
use std::sync::Arc;

use fixel::error::Value;
use fixel::math::{Angle, Fx, Vec3};
use fixel::pixel::Format;
use fixel::scene::{Shadow, Wireframe};
use fixel::{Error, Extent, Fast, Rect, Renderer, Styles};
use fixel_host::bake::{BakeOptions, Baked, bake};
use fixel_host::compare::Difference;
use fixel_host::import::Importer;
use fixel_host::model::{Model, Part};
use fixel_host::reference;
use fixel_host::world::{Camera, Copies, Detail, LoadOptions, Object, World};
use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;

use crate::canvas::{Mode, unpack};
use crate::extreme_scene::bits;
use crate::extremes::damaged_packs_are_errors_or_pictures;
use crate::random_scene::{RandomScene, rotation, scale};
use crate::runner::{Noise, check, magnitude, point};
use crate::shapes::{add_grid, empty_world, plain_object, rounded_cube};
use crate::whole_scenes::Comparison;

/// Each object of a random scene becomes a level, with up to 40 copies of its shape in any pose.
pub fn random_level() -> impl Strategy<Value = World> {
    let placement = (point(8.0), rotation(), scale()).prop_map(|(position, rotation, scale)| {
        DAffine3::from_scale_rotation_translation(scale, rotation, position)
    });
    (RandomScene::any(), prop::collection::vec(placement, 1..40)).prop_map(|(random, placements)| {
        let mut world = random.world();
        for (owner, object) in world.objects.iter_mut().enumerate() {
            object.detail.copies = Some(Copies { owner, placements: placements.clone().into() });
        }
        world
    })
}

/// The same with one shape, and with levels of detail.
fn random_level_with_details() -> impl Strategy<Value = World> {
    (random_level(), magnitude(0.3..8.0)).prop_map(|(mut world, pixels)| {
        world.objects.truncate(1);
        world.objects[0].detail.lod = Some(pixels);
        world
    })
}

fn level_of(part: Part, placements: impl Iterator<Item = DAffine3>, lod: Option<f64>) -> Object {
    let mut object = plain_object(vec![part]);
    (object.detail.copies, object.detail.lod) =
        (Some(Copies { owner: 0, placements: placements.collect() }), lod);
    object
}

/// The triangles of the meshlets that are not culled, at their levels of detail.
fn drawn_triangles(baked: &Baked) -> usize {
    let (canvas, scene) = unpack(baked);
    let mut extents = vec![Extent::EMPTY; scene.extent_count()];
    Renderer::<Fast>::new(canvas.size[0], canvas.size[1], canvas.format)
        .plan(&scene, &mut extents)
        .unwrap()
        .counts()
        .drawn
}

/// This also shows that nothing is skipped which is not hidden.
#[test]
fn copies_match_the_reference() {
    let comparison = Comparison::new("levels", 1.0);
    check(12, random_level(), |world| comparison.holds(&world));
}

#[test]
fn levels_of_detail_are_the_same_in_any_band_with_any_look() {
    check(12, (random_level_with_details(), Mode::any(), any::<u32>()), |(world, mode, seed)| {
        let (baked, mut noise) = (mode.bake(&world), Noise(seed));
        for look in 0..6 {
            let (canvas, mut scene) = unpack(&baked);
            baked.pack().turn(&mut scene.objects, Angle::of_turn(look, 6));
            match look {
                1 => scene.look.antialias = true,
                2 => scene.look.outline = Some(fixel::scene::Outline::DEFAULT),
                3 => scene.camera.orthographic = Some(scene.bounds().radius().max(Fx::DELTA)),
                4 => scene.objects[0].material.opacity = Fx::ONE / 2,
                5 => scene.objects[0].material.wireframe = noise.pick(&[Wireframe::All, Wireframe::Visible]),
                _ => (),
            }
            let whole = canvas.draw(&scene, canvas.area())?;
            for _ in 0..6 {
                let center = canvas.size.map(|side| noise.within(0.0..side.into()));
                let tile = canvas.window(center, noise.pick(&[8, 24, 48]));
                let row = Rect { left: 0, right: canvas.size[0], bottom: tile.top + 8, ..tile };
                for area in [tile, row.intersection(&canvas.area())] {
                    prop_assert_eq!(
                        canvas.draw(&scene, area)?.first_difference(&whole),
                        None,
                        "look {}",
                        look
                    );
                }
            }
        }
        Ok(())
    });
}

/// Hills of `cells` a side, from -`reach` to `reach`. They repeat every 2 units, and look the same from each side.
fn hills(cells: u32, reach: f64) -> Part {
    let (mut part, along) =
        (Part::default(), |step: u32| (f64::from(2 * step) / f64::from(cells) - 1.0) * reach);
    let wave = |at: f64| 0.06 * (at * TAU).cos();
    add_grid(&mut part, [cells; 2], |column, row| {
        let (x, z) = (along(column), -along(row));
        [DVec3::new(x, wave(x) + wave(z), z), DVec3::Y]
    });
    part
}

/// The centres of tiles that are 2 units wide, so many to each side of the origin.
fn tiles(reach: i32) -> impl Iterator<Item = DVec3> {
    (-reach..=reach)
        .flat_map(move |z| (-reach..=reach).map(move |x| DVec3::new(x.into(), 0.0, z.into()) * 2.0))
}

/// Looks down on `ground` from many places, and as it makes quarter turns. Every ray meets it within 24 units of the origin.
fn shows_no_crack(ground: Object, mode: Mode, seed: u32) -> Result<(), TestCaseError> {
    let camera = Camera::looking_at(DVec3::new(0.3, 4.0, 7.0), DVec3::ZERO, DVec3::Y);
    let camera = Camera { fov: 40.0, ..camera };
    let baked = mode.bake(&World { camera, objects: vec![ground], ..empty_world([160, 120], 40.0) });
    let (units, mut noise) = (baked.pack().units(), Noise(seed));
    for step in 0..12 {
        let (canvas, mut scene) = unpack(&baked);
        let (sin, cos) = noise.within(0.0..TAU).sin_cos();
        scene.camera.position = units.point(7.0 * sin, noise.within(4.0..6.0), 7.0 * cos);
        scene.camera.look_at(units.point(sin, 0.0, cos), Vec3::Y);
        baked.pack().turn(&mut scene.objects, Angle::of_turn(step % 4, 4));
        let picture = canvas.draw(&scene, canvas.area())?;
        prop_assert_eq!(picture.pixels().find(|&at| !picture.covers(at)), None, "step {}", step);
    }
    Ok(())
}

#[test]
fn tiles_at_different_levels_of_detail_leave_no_crack() {
    check(6, (Mode::any(), magnitude(0.5..16.0), any::<u32>()), |(mode, pixels, seed)| {
        let mut noise = Noise(seed);
        let mut turn = || DQuat::from_rotation_y(noise.pick(&[0.0, 1.0, 2.0, 3.0]) * TAU / 4.0);
        let turned = tiles(12).map(|at| DAffine3::from_rotation_translation(turn(), at));
        shows_no_crack(level_of(hills(8, 1.0), turned, Some(pixels)), mode, seed)
    });
}

#[test]
fn a_terrain_that_is_cut_into_chunks_leaves_no_crack() {
    check(1, (magnitude(2.0..8.0), any::<u32>()), |(pixels, seed)| {
        let mut ground = plain_object(vec![hills(40, 25.0)]);
        ground.detail.lod = Some(pixels);
        shows_no_crack(ground, Mode::FAST, seed)
    });
}

#[test]
fn the_town_looks_like_its_reference_with_few_triangles() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/town.json");
    let world = World::load(&path, &mut Importer::default(), LoadOptions::default()).unwrap();
    let baked = Mode::FAST.bake(&world);
    let (canvas, scene) = unpack(&baked);
    let picture = canvas.draw(&scene, canvas.area()).unwrap().colors();
    let difference =
        Difference::between(picture.as_flattened(), &reference::render(&world, 0, 1, None)).unwrap();
    assert!(difference.psnr() > 27.0, "{}", difference.psnr());
    assert!(drawn_triangles(&baked) < world.triangle_count() / 10);
    assert!(baked.bytes().len() < 3 * world.triangle_count());
}

#[test]
fn a_larger_error_draws_fewer_triangles_and_keeps_the_silhouette_within_it() {
    let row = || {
        (0..8).map(|at| {
            DAffine3::from_translation(DVec3::new(2.4 * f64::from(at) - 4.0, 0.0, -6.0 - 4.0 * f64::from(at)))
        })
    };
    let [(whole, most), details @ ..] = [None, Some(0.5), Some(2.0)].map(|lod| {
        let world = World {
            objects: vec![level_of(rounded_cube(6, 1.0), row(), lod)],
            ..empty_world([200, 100], 50.0)
        };
        let baked = Mode::FAST.bake(&world);
        let (canvas, scene) = unpack(&baked);
        (canvas.draw(&scene, canvas.area()).unwrap(), drawn_triangles(&baked))
    });
    assert!(
        details[1].1 < details[0].1 && details[0].1 < most / 2,
        "{} {} {most}",
        details[1].1,
        details[0].1
    );
    for ((picture, _), reach) in details.iter().zip([1, 2]) {
        let has_moved = |&at: &[u16; 2]| {
            let around = |middle: u16, side: u16| middle.saturating_sub(reach)..side.min(middle + reach + 1);
            let mut near = around(at[1], 100).flat_map(|y| around(at[0], 200).map(move |x| [x, y]));
            near.all(|other| whole.covers(other) != picture.covers(at))
        };
        assert_eq!(picture.pixels().find(has_moved), None, "{reach}");
    }
}

#[test]
fn pieces_out_of_view_take_a_few_bytes_of_flash_and_nothing_else() {
    let [small, large] = [1, 10].map(|blocks| {
        // The further blocks lie behind the camera.
        let places = (0..blocks).flat_map(|block| {
            tiles(3).map(move |at| at + DVec3::new(0.0, -2.0, 20.0 * f64::from(block) - 8.0))
        });
        let level = level_of(hills(6, 1.0), places.map(DAffine3::from_translation), Some(1.0));
        Mode::FAST.bake(&World { objects: vec![level], ..empty_world([96, 64], 60.0) })
    });
    assert_eq!(unpack(&large).1.objects[0].mesh.piece_count(), 490);
    assert!(large.bytes().len() - small.bytes().len() <= 441 * 44);
    assert_eq!((small.pack().object_count(), small.pack().extent_count()), (1, 1));
    assert_eq!((large.pack().object_count(), large.pack().extent_count()), (1, 1));
    let [few, more] = [&small, &large].map(drawn_triangles);
    assert!((1..=few * 11 / 10).contains(&more), "{few} and {more} triangles");
}

#[test]
fn an_object_with_a_budget_of_its_own_keeps_it() {
    let model = Arc::new(Model::new(vec![rounded_cube(6, 1.0)]));
    let with_budget = |max_triangles| {
        let mut detail = Detail::default();
        detail.max_triangles = max_triangles;
        Object { detail, ..Object::new(model.clone()) }
    };
    let objects = [Some(1000), Some(100), None].map(with_budget).into();
    let world = World { objects, ..empty_world([32, 32], 60.0) };
    let within = |most| bake(&world, &BakeOptions { max_triangles: Some(most), ..BakeOptions::default() });
    let baked = within(600).unwrap();
    let counts = Vec::from_iter(unpack(&baked).1.objects.iter().map(|object| object.mesh.triangle_count()));
    assert!(matches!(counts[..], [432, 90..=100, 60..=68]), "{counts:?}");
    assert!(within(500).unwrap_err().to_string().contains("their own `max_triangles`"));
}

#[test]
fn only_a_level_needs_the_code_for_levels_and_what_it_cannot_do_is_an_error() {
    let ahead = DVec3::new(0.0, 0.0, -9.0);
    let plain = Object { position: ahead, ..plain_object(vec![rounded_cube(3, 1.0)]) };
    let level = level_of(rounded_cube(3, 1.0), [DAffine3::from_translation(ahead)].into_iter(), Some(1.0));
    let [plain, level] = [plain, level]
        .map(|object| Mode::FAST.bake(&World { objects: vec![object], ..empty_world([32, 32], 60.0) }));
    for style in [Styles::LEVELS, Styles::FACE_COLORS] {
        assert!(level.pack().styles().contains(style) && !plain.pack().styles().contains(style));
    }
    let (mut scene, mut extents) = (unpack(&level).1, [Extent::EMPTY; 2]);
    const PLAIN: Styles = Styles::TEXTURED_GOURAUD.with(Styles::UNLIT).with(Styles::UNTEXTURED);
    let few = Renderer::<Fast>::with_styles::<{ PLAIN.bits() }>(32, 32, Format::Rgb565);
    let refusal = few.plan(&scene, &mut extents).err();
    assert!(
        matches!(refusal, Some(Error::StyleNotLinked(named)) if named.contains(Styles::LEVELS)),
        "{refusal:?}"
    );
    let renderer = Renderer::<Fast>::new(32, 32, Format::Rgb565);
    scene.objects[0].material.shadow = Shadow::Open;
    assert_eq!(renderer.plan(&scene, &mut extents).err(), Some(Error::OutOfRange(Value::LevelMaterial)));
}

#[test]
fn a_damaged_level_is_an_error_or_a_picture() {
    damaged_packs_are_errors_or_pictures(8, 250, random_level_with_details());
}

#[test]
fn a_level_draws_in_any_pose_from_any_place() {
    let vector = || [bits(), bits(), bits()].prop_map(Vec3::from_bits);
    let changes = prop::collection::vec((0..6, vector(), any::<bool>()), 150);
    check(6, (random_level_with_details(), Mode::any(), changes), |(world, mode, changes)| {
        let baked = mode.bake(&world);
        let (canvas, mut scene) = unpack(&baked);
        for (which, vector, starts_again) in changes {
            scene = if starts_again { unpack(&baked).1 } else { scene };
            match which {
                0 => scene.objects[0].position = vector,
                1 => scene.objects[0].scale = vector,
                2 => scene.objects[0].scale = Vec3::new(vector.x, vector.x, vector.x),
                3 => scene.camera.position = vector,
                4 => {
                    scene.camera.fov = Angle::of_turn(1 + vector.x.to_bits().unsigned_abs() % 14_990, 30_000)
                }
                _ => scene.camera.orthographic = Some(vector.x.saturating_abs().max(Fx::DELTA)),
            }
            let area = canvas.window(canvas.size.map(|side| f64::from(side / 2)), 32);
            let part = canvas.draw(&scene, Rect { left: area.left + 8, top: area.top + 8, ..area })?;
            prop_assert_eq!(part.first_difference(&canvas.draw(&scene, area)?), None);
        }
        Ok(())
    });
}
