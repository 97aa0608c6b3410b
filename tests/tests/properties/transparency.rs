//! Alpha cut-outs, and the order of translucent layers.

use std::sync::Arc;

use fixel::scene::Cull;
use fixel_host::bake::{BakeOptions, bake};
use fixel_host::model::{Image, Part};
use fixel_host::world::{Alpha, Camera, Object, Precision, World};
use glam::{DMat3, DVec3, Vec3};
use proptest::prelude::*;

use crate::canvas::{Mode, unpack};
use crate::random_scene::color;
use crate::runner::check;
use crate::shapes::{add_grid, empty_world, floor, focal_length, plain_object, rounded_cube};
use crate::whole_scenes::Comparison;

/// A plane that faces the camera, `distance` ahead.
pub fn pane(distance: f64, size: f64, color: DVec3, opacity: f64) -> Object {
    let mut pane = plain_object(vec![floor(2)]);
    (pane.position, pane.scale) = (DVec3::NEG_Z * distance, DVec3::splat(size));
    pane.axes = DMat3::from_rotation_x(90f64.to_radians());
    (pane.surfaces[0].color, pane.surfaces[0].opacity) = (color, opacity);
    pane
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
    object.surfaces[0].alpha = Alpha::Mask;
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
pub fn panes_and_nested_glasses_blend_from_far_to_near_in_any_order() {
    let comparison = Comparison::new("translucent layers", 2.0);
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
            comparison.holds(&World {
                objects: order.into_iter().map(object).collect(),
                ..empty_world([90, 70], 60.0)
            })
        },
    );
}

/// The renderer sorts translucent layers a batch at a time, and these are many batches.
#[test]
fn thousands_of_panes_are_drawn_from_far_to_near() {
    const PANES: usize = 2003;
    let mut world = empty_world([4 * PANES as u16, 1], 0.02);
    let color = |number: usize| [1, 2, 4].map(|bit| (number % 7 + 1) & bit != 0);
    // Each is almost opaque, and two pixels wider on either side than the one in front of it.
    for number in (0..PANES).map(|place| place * 787 % PANES) {
        let (mut pane, distance) = (plain_object(vec![floor(2)]), 1.0 + number as f64 / 256.0);
        pane.position = DVec3::NEG_Z * distance;
        pane.scale = DVec3::splat(2.0 * (number + 1) as f64 * distance / focal_length(&world));
        pane.axes = DMat3::from_rotation_x(90f64.to_radians());
        (pane.surfaces[0].color, pane.surfaces[0].opacity) = (color(number).map(f64::from).into(), 0.9);
        world.objects.push(pane);
    }
    let picture = Mode::FINE.draw(&world);
    for number in 0..PANES {
        let levels = picture.color([2 * (PANES + number) as u16, 0]);
        assert_eq!(levels.map(|level| level > 128), color(number), "pane {number}");
    }
}

/// A translucent cube, or at `roundness` 1 a ball, that reaches `size` from its centre.
fn glass(roundness: f64, position: DVec3, size: DVec3, color: DVec3) -> Object {
    let mut glass = plain_object(vec![rounded_cube(if roundness == 0.0 { 1 } else { 4 }, roundness)]);
    (glass.position, glass.scale) = (position, size);
    (glass.surfaces[0].color, glass.surfaces[0].opacity) = (color, 0.6);
    glass
}

/// A camera that looks at the origin from any side, from above or below, with or without perspective.
fn views() -> impl Strategy<Value = World> {
    let pitch = prop_oneof![0.2..1.2, -1.2..-0.2];
    (0.0..std::f64::consts::TAU, pitch, prop::bool::weighted(0.25)).prop_map(|(yaw, pitch, is_parallel)| {
        let position = DMat3::from_rotation_y(yaw) * DMat3::from_rotation_x(pitch) * DVec3::Z * 7.0;
        let camera = Camera::looking_at(position, DVec3::ZERO, DVec3::Y);
        let camera = Camera { orthographic: is_parallel.then_some(6.0), near: 1.0, far: 40.0, ..camera };
        World { camera, ..empty_world([120, 90], 45.0) }
    })
}

#[test]
fn things_on_and_under_a_glass_table_blend_in_the_right_order() {
    let comparison = Comparison::new("a glass table", 3.0);
    check(
        60,
        (views(), Just(vec![0, 1, 2, 3, 4, 5]).prop_shuffle(), any::<bool>()),
        |(view, order, is_sheet)| {
            let top = if is_sheet { 0.0 } else { 0.05 };
            let mut table = glass(0.0, DVec3::ZERO, DVec3::new(3.0, 0.05, 2.5), DVec3::Y);
            if is_sheet {
                table.model = plain_object(vec![floor(1)]).model;
            }
            let objects = [
                table,
                // A tumbler that touches the table, and ice inside it.
                glass(0.0, DVec3::new(-1.6, top + 0.6, -1.2), DVec3::splat(0.6), DVec3::X),
                glass(1.0, DVec3::new(-1.6, top + 0.6, -1.2), DVec3::splat(0.35), DVec3::Z),
                // A ball that has rolled, so that a corner of its box reaches through the table.
                Object {
                    axes: DMat3::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 0.9),
                    ..glass(
                        1.0,
                        DVec3::new(1.5, top + 0.5, 1.3),
                        DVec3::splat(0.5),
                        DVec3::new(1.0, 0.0, 1.0),
                    )
                },
                glass(1.0, DVec3::new(1.4, -0.7, -1.0), DVec3::splat(0.5), DVec3::ONE),
                glass(0.0, DVec3::new(-1.4, -0.6, 1.2), DVec3::splat(0.4), DVec3::new(1.0, 1.0, 0.0)),
            ];
            let mut objects: Vec<_> = order.into_iter().map(|number| objects[number].clone()).collect();
            // Faces that lie in the table's top have no order, so the tumbler shows no bottom.
            objects.iter_mut().filter(|object| object.scale.y == 0.6).for_each(|tumbler| {
                let part = &mut Arc::make_mut(&mut tumbler.model).parts[0];
                part.triangles.retain(|face| face.iter().any(|&at| part.positions[at as usize].y > 0.0));
            });
            comparison.holds(&World { objects, ..view })
        },
    );
}

#[test]
fn separate_panes_of_one_mesh_blend_in_the_right_order() {
    let comparison = Comparison::new("panes in one mesh", 3.0);
    check(40, (views(), 0.0..3.0, Just(vec![0, 1, 2, 3]).prop_shuffle()), |(view, tilt, order)| {
        // Parallel panes of different sizes, close together and askew to the model's axes.
        let (mut part, turn) = (Part::default(), DMat3::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), tilt));
        for number in order {
            let (size, x) = [(2.5, 0.0), (0.8, -1.3), (1.2, 1.0), (2.0, 0.3)][number];
            add_grid(&mut part, [1, 1], |column, row| {
                let [u, v] = [column, row].map(|at| size * (2.0 * f64::from(at) - 1.0));
                [turn * DVec3::new(x + u, 0.2 * number as f64, -v), turn * DVec3::Y]
            });
            part.colors.resize(part.positions.len(), [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE][number]);
        }
        let mut object = plain_object(vec![part]);
        object.surfaces[0].opacity = 0.6;
        comparison.holds(&World { objects: vec![object], ..view })
    });
}

#[test]
fn hundreds_of_balls_over_a_pond_are_all_drawn_after_it() {
    let comparison = Comparison::new("balls over a pond", 3.0);
    check(4, views(), |view| {
        let mut pond = glass(0.0, DVec3::ZERO, DVec3::splat(4.0), DVec3::Z);
        pond.model = plain_object(vec![floor(1)]).model;
        let ball = glass(0.0, DVec3::ZERO, DVec3::splat(0.08), DVec3::X);
        let place = |at: u32| DVec3::new(f64::from(at % 20) * 0.3 - 3.0, 0.1, f64::from(at / 20) * 0.3 - 3.0);
        let mut objects: Vec<_> = (0..400).map(|at| Object { position: place(at), ..ball.clone() }).collect();
        objects.push(pond);
        objects.iter_mut().take(400).for_each(|ball| ball.surfaces[0].cull = Cull::Back);
        comparison.holds(&World { objects, ..view })
    });
}
