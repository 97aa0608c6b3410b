//! Cut-outs, translucency, mipmaps, fog, spot lights and toon steps.

use std::sync::Arc;

use fixel::Rect;
use fixel::scene::{Cull, Filter, Shading};
use fixel_host::bake::{BakeOptions, bake};
use fixel_host::model::Image;
use fixel_host::world::{Fog, Light, Object, Precision, Surface, World};
use glam::{DMat3, DVec3};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use crate::canvas::{Mode, unpack};
use crate::runner::{Bound, check, direction, magnitude, point};
use crate::shapes::{empty_world, floor, image, plain_object, rounded_cube};
use crate::sketch::{Sketch, color};
use crate::whole_scenes::{Expected, FIVE_BIT_STEP};

/// Both precisions, each with the share of pixels that may be far from the reference.
struct Judge([(Mode, f64, Bound); 2]);

impl Judge {
    /// `steps` is how often a pixel is rounded to its format.
    fn new(look: &str, steps: f64) -> Self {
        Self([(Mode::FAST, FIVE_BIT_STEP * steps, 0.01), (Mode::FINE, 1.0 + steps, 0.003)].map(
            |(mode, levels, share)| {
                (
                    mode,
                    levels,
                    Bound::new(
                        format!("{}, {look}: share of pixels over {levels} levels", mode.name()),
                        share,
                    ),
                )
            },
        ))
    }

    /// The picture is close to the reference, and a tile of it has the same pixels as the whole.
    fn holds(&self, world: &World) -> TestCaseResult {
        let expected = Expected::of(world);
        for (mode, levels, bound) in &self.0 {
            let baked = mode.bake(world);
            let (canvas, scene) = unpack(&baked);
            let whole = canvas.draw(&scene, canvas.area()).unwrap();
            let wrong: Vec<_> =
                whole.pixels().filter(|&at| expected.error(at, whole.color(at), 1.0) > *levels).collect();
            bound.holds(wrong.len() as f64 / (world.width * world.height) as f64, wrong.first())?;
            let [x, y] = canvas.size.map(|side| side / 2);
            for (left, top, bottom) in [(0, y, y + 1), (x - 13, y - 20, y - 13), (5, y + 1, 2 * y)] {
                let tile = canvas.draw(&scene, Rect { left, top, right: 2 * x - 3, bottom }).unwrap();
                prop_assert_eq!(tile.first_difference(&whole), None);
            }
        }
        Ok(())
    }
}

fn surfaces(world: &mut World) -> impl Iterator<Item = &mut Surface> {
    world.objects.iter_mut().flat_map(|object| &mut object.surfaces)
}

/// Holes in a pattern of blocks, under a colour that must not bleed out of them.
fn punch(image: &mut Arc<Image>) {
    let Image { width, pixels, .. } = Arc::make_mut(image);
    for (at, pixel) in pixels.iter_mut().enumerate() {
        if (at % *width / 3 + at / *width / 4) % 3 == 0 {
            *pixel = [255, 0, 255, 40];
        }
    }
}

/// A plane that faces the camera, `distance` ahead.
fn pane(distance: f64, size: f64, color: DVec3, opacity: f64) -> Object {
    let mut pane = plain_object(vec![floor(2)]);
    (pane.position, pane.scale) = (DVec3::NEG_Z * distance, DVec3::splat(size));
    pane.axes = DMat3::from_rotation_x(90f64.to_radians());
    (pane.surfaces[0].color, pane.surfaces[0].opacity) = (color, opacity);
    pane
}

#[test]
fn cutouts_match_the_reference() {
    let judge = Judge::new("cut-outs", 1.0);
    check(60, Sketch::any(), |sketch| {
        let mut world = sketch.world();
        surfaces(&mut world).filter_map(|surface| surface.texture.as_mut()).for_each(punch);
        judge.holds(&world)
    });
}

#[test]
fn a_hole_writes_no_depth_and_black_is_no_hole_in_any_texel_format() {
    let mut world = World {
        background: DVec3::ONE,
        objects: vec![pane(1.0, 1.0, DVec3::ONE, 1.0)],
        ..empty_world([8, 8], 90.0)
    };
    let pixels = vec![[0, 0, 0, 255], [9, 9, 9, 127], [200, 0, 0, 0], [0, 0, 255, 128]];
    let object = &mut world.objects[0];
    let part = &mut Arc::make_mut(&mut object.model).parts[0];
    part.uvs =
        part.positions.iter().map(|at| glam::Vec2::new(1.0 + at.x as f32, 1.0 - at.z as f32) / 2.0).collect();
    object.surfaces[0].texture = Some(Arc::new(Image { width: 2, height: 2, pixels }));
    for (mode, palette) in
        [(Mode::FAST, None), (Mode::FAST, Some(4)), (Mode::FINE, None), (Mode::FINE, Some(8))]
    {
        world.precision = mode.pick(Precision::Fast, Precision::Fine);
        let baked =
            bake(&world, &BakeOptions { format: mode.format, palette, ..BakeOptions::default() }).unwrap();
        let (canvas, scene) = unpack(&baked);
        let picture = canvas.draw(&scene, canvas.area()).unwrap();
        assert_eq!([[2, 2], [6, 2], [2, 6], [6, 6]].map(|at| picture.covers(at)), [true, false, false, true]);
        assert_eq!([[6, 2], [6, 6]].map(|at| picture.color(at)), [[255; 3], [0, 0, 255]]);
        assert!(picture.color([2, 2]).iter().all(|&level| level <= 4));
    }
}

#[test]
fn a_translucent_object_matches_the_reference_among_opaque_ones() {
    let judge = Judge::new("translucency", 2.0);
    check(60, (Sketch::any(), 0.0..1.0), |(sketch, opacity)| {
        let mut world = sketch.world();
        world.objects[0].surfaces[0].opacity = opacity;
        judge.holds(&world)
    });
}

#[test]
fn panes_and_nested_glasses_blend_from_far_to_near_in_any_order() {
    let judge = Judge::new("layers", 2.0);
    let layer = || (color(1.0), 0.4..0.9);
    check(
        30,
        (prop::array::uniform5(layer()), Just(vec![0, 1, 2, 3, 4]).prop_shuffle()),
        |(layers, order)| {
            let object = |place: usize| {
                let (color, opacity) = layers[place];
                let (distance, size) = [(2.0, 0.4), (2.02, 0.9), (6.0, 2.0), (6.0, 1.0), (9.0, 5.0)][place];
                let mut object = pane(distance, size, color, opacity);
                if distance == 6.0 {
                    object.model = plain_object(vec![rounded_cube(8, 1.0)]).model;
                    object.surfaces[0].cull = Cull::None;
                }
                object
            };
            judge.holds(&World {
                objects: order.into_iter().map(object).collect(),
                ..empty_world([90, 70], 60.0)
            })
        },
    );
}

#[test]
fn mipmaps_match_the_reference() {
    let judge = Judge::new("mipmaps", 1.5);
    check(60, (Sketch::any(), prop::bool::weighted(0.3)), |(sketch, holes)| {
        let mut world = sketch.world();
        for surface in surfaces(&mut world) {
            surface.mipmaps = true;
            surface.texture.iter_mut().filter(|_| holes).for_each(punch);
        }
        judge.holds(&world)
    });
}

#[test]
fn with_mipmaps_a_far_chequered_floor_is_an_even_grey() {
    let mut ground = floor(1);
    ground.uvs = ground.positions.iter().map(|at| glam::Vec2::new(at.x as f32, at.z as f32) * 7.0).collect();
    let mut ground =
        Object { position: DVec3::NEG_Y, scale: DVec3::splat(30.0), ..plain_object(vec![ground]) };
    ground.surfaces[0].texture = Some(image([64, 64], |x, y| [255 * ((x + y) % 2) as u8; 3]));
    let mut world = World { objects: vec![ground], ..empty_world([80, 60], 60.0) };
    for (mode, filter) in
        [(Mode::FAST, Filter::Nearest), (Mode::FAST, Filter::Bilinear), (Mode::FINE, Filter::Bilinear)]
    {
        let [plain, mipmapped] = [false, true].map(|mipmaps| {
            (world.objects[0].surfaces[0].filter, world.objects[0].surfaces[0].mipmaps) = (filter, mipmaps);
            let far = mode.draw_area(&world, Rect { left: 0, top: 33, right: 80, bottom: 40 });
            far.pixels().map(|at| far.color(at)[1].abs_diff(128)).max().unwrap()
        });
        assert!(plain > 60 && mipmapped <= 4, "{mode:?}, {filter:?}: {plain} and {mipmapped}");
    }
}

#[test]
fn fog_matches_the_reference() {
    let judge = Judge::new("fog", 2.0);
    check(
        60,
        (Sketch::any(), color(1.0), 0.0..0.7, magnitude(0.5..4.0), any::<bool>()),
        |(sketch, color, start, end, glass)| {
            let mut world = sketch.world();
            let end = end * sketch.eye.length() * world.camera.near / sketch.range[0];
            world.fog = Some(Fog { color, start: start * end, end });
            world.objects[0].surfaces[0].opacity = if glass { 0.8 } else { 1.0 };
            judge.holds(&world)
        },
    );
}

#[test]
fn spot_lights_match_the_reference() {
    let judge = Judge::new("spot lights", 1.0);
    let spot = (direction(), 4.0..8.0, point(0.3), color(20.0), magnitude(5.0..90.0), 0.0..0.9);
    check(60, (Sketch::any(), spot), |(mut sketch, (side, distance, aim, color, outer, inner))| {
        let (position, direction) = (side * distance, (aim - side).normalize());
        sketch.lights[0] = Light::Spot { position, color, direction, cone: [inner * outer, outer] };
        judge.holds(&sketch.world())
    });
}

#[test]
fn toon_steps_and_tints_match_the_reference() {
    let judge = Judge::new("toon", 1.0);
    check(60, (Sketch::any(), 1..=16u8, color(0.5)), |(sketch, steps, shadow)| {
        let mut world = sketch.world();
        for surface in surfaces(&mut world) {
            (surface.shading, surface.toon_steps, surface.toon_shadow) = (Shading::Toon, steps, shadow);
        }
        judge.holds(&world)
    });
}
