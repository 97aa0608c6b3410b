//! Alpha cut-outs, and the order of translucent layers.

use std::sync::Arc;

use fixel::scene::Cull;
use fixel_host::bake::{BakeOptions, bake};
use fixel_host::model::Image;
use fixel_host::world::{Alpha, Object, Precision, World};
use glam::{DMat3, DVec3};
use proptest::prelude::*;

use crate::canvas::{Mode, unpack};
use crate::random_scene::color;
use crate::runner::check;
use crate::shapes::{empty_world, floor, focal_length, plain_object, rounded_cube};
use crate::whole_scenes::Comparison;

/// A plane that faces the camera, `distance` ahead.
fn pane(distance: f64, size: f64, color: DVec3, opacity: f64) -> Object {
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
fn panes_and_nested_glasses_blend_from_far_to_near_in_any_order() {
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
