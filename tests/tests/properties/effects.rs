//! Ready-made shapes, outlines, anti-aliasing, lines and the orthographic camera.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use fixel::asset::Shape;
use fixel::math::{Vec3, fx};
use fixel::scene::{Cull, Shading, Wireframe, Wrap};
use fixel::{Changes, Extent, Fast, Rect, Renderer, Workspace};
use fixel_host::import::Importer;
use fixel_host::model::Part;
use fixel_host::world::{Camera, Light, Object, Outline, World};
use glam::{DMat3, DVec2, DVec3, Vec3 as Normal};
use proptest::prelude::*;
use proptest::sample::select;

use crate::canvas::{Mode, Picture, unpack};
use crate::compare::{Expected, Tolerance};
use crate::random_scene::{RandomScene, rotation};
use crate::runner::{Bound, Noise, check, direction};
use crate::shapes::{add_grid, empty_world, image, plain_object, unproject};

const SHAPES: [Shape; 4] = [Shape::Cube, Shape::Plane, Shape::Sphere, Shape::Cylinder];
const INK: [u8; 3] = [255, 0, 0];

fn both_precisions() -> impl Strategy<Value = Mode> {
    select(&[Mode::FAST, Mode::WIDE, Mode::FINE][..])
}

#[derive(Clone, Copy, Debug)]
struct Effects {
    outline: Option<(u8, bool)>,
    antialias: bool,
    /// The height of an orthographic view, as a share of the distance to the first object.
    orthographic: Option<f64>,
    /// For the first object.
    wireframe: Wireframe,
}

impl Effects {
    const NONE: Self =
        Self { outline: None, antialias: false, orthographic: None, wireframe: Wireframe::None };

    fn any() -> impl Strategy<Value = Self> {
        let wireframe = select(&[Wireframe::None, Wireframe::All, Wireframe::Visible][..]);
        (
            prop::option::of((1..=8u8, any::<bool>())),
            any::<bool>(),
            wireframe,
            prop::option::weighted(0.3, 0.2..2.0),
        )
            .prop_map(|(outline, antialias, wireframe, orthographic)| Self {
                orthographic,
                outline,
                antialias,
                wireframe,
            })
    }

    fn apply(self, mut world: World) -> World {
        world.objects[0].surfaces[0].wireframe = self.wireframe;
        if let Some(share) = self.orthographic {
            let distance = world.camera.position.distance(world.objects[0].position);
            world.camera.orthographic = Some(share * distance);
            world.camera.far = world.camera.far.min(4.0 * distance).max(2.0 * world.camera.near);
        }
        let outline = self.outline.map(|(width, creases)| Outline { color: DVec3::X, width, creases });
        World { outline, antialias: self.antialias, ..world }
    }
}

#[test]
fn any_rectangle_has_the_pixels_of_the_whole_picture() {
    check(
        250,
        (RandomScene::any(), Mode::any(), Effects::any(), any::<u32>()),
        |(random, mode, effects, seed)| {
            let baked = mode.bake(&effects.apply(World { dither: Some(true), ..random.world() }));
            let ((canvas, scene), mut noise) = (unpack(&baked), Noise(seed));
            let whole = canvas.draw(&scene, canvas.area()).unwrap();
            for side in [1, 2, 7, 30, 70] {
                let area = canvas.window(canvas.size.map(|side| noise.next() * f64::from(side)), side);
                prop_assert_eq!(
                    canvas.draw(&scene, area).unwrap().first_difference(&whole),
                    None,
                    "in {:?}",
                    area
                );
            }
            Ok(())
        },
    );
}

#[test]
fn buffers_with_room_hold_any_band_and_changes_miss_no_pixel() {
    check(80, (RandomScene::any(), Effects::any(), 1..20u16), |(random, effects, rows)| {
        let baked = Mode::FAST.bake(&effects.apply(random.world()));
        let (canvas, mut scene) = unpack(&baked);
        let renderer = Renderer::<Fast>::new(canvas.size[0], canvas.size[1], canvas.format)
            .with_room_for(baked.pack().styles());
        let (mut color, mut depth) = (vec![0; renderer.color_len(rows)], vec![0; renderer.depth_len(rows)]);
        let (mut changes, mut extents) = (Changes::<4, 4>::new(), vec![Extent::EMPTY; scene.extent_count()]);
        let (band, plan) =
            (Rect { top: 20, bottom: 20 + rows, ..canvas.area() }, renderer.plan(&scene, &mut extents)?);
        plan.draw(band, &mut Workspace::new(), &mut color, &mut depth)?;
        changes.update(&scene, &plan)?;

        let before = canvas.draw(&scene, canvas.area())?;
        scene.objects[0].scale = scene.objects[0].scale * fx(0.8);
        let changed = changes.update(&scene, &renderer.plan(&scene, &mut extents)?)?;
        let after = canvas.draw(&scene, canvas.area())?;
        let outside = |&[x, y]: &[u16; 2]| {
            !(changed.left..changed.right).contains(&x) || !(changed.top..changed.bottom).contains(&y)
        };
        prop_assert_eq!(after.pixels().filter(outside).find(|&at| after.color(at) != before.color(at)), None);
        Ok(())
    });
}

#[test]
fn a_wide_outline_is_exactly_a_round_brush_on_the_thin_one() {
    check(
        80,
        (RandomScene::any(), both_precisions(), 2..=8u8, any::<bool>()),
        |(random, mode, width, creases)| {
            // Without light or colour, no other pixel looks like ink.
            let mut world = World { lights: Vec::new(), ..random.world() };
            for surface in world.objects.iter_mut().flat_map(|object| &mut object.surfaces) {
                (surface.color, surface.emissive) = (DVec3::ZERO, DVec3::ZERO);
            }
            let [thin, wide] = [1, width].map(|width| {
                let picture = mode
                    .draw(&Effects { outline: Some((width, creases)), ..Effects::NONE }.apply(world.clone()));
                picture.pixels().filter(|&at| picture.color(at) == INK).collect::<BTreeSet<_>>()
            });
            let width = u16::from(width);
            let brush = (0..width * width).map(|at| [at % width, at / width]).filter(|steps| {
                steps.iter().map(|step| (2 * step + 1).abs_diff(width).pow(2)).sum::<u16>() <= width * width
            });
            let expected: BTreeSet<_> = brush
                .flat_map(|steps| {
                    thin.iter().map(move |at| [0, 1].map(|i| (at[i] + steps[i]).wrapping_sub(width / 2)))
                })
                .filter(|at| at[0] < random.size[0] && at[1] < random.size[1])
                .collect();
            prop_assert_eq!(wide.symmetric_difference(&expected).next(), None);
            Ok(())
        },
    );
}

#[test]
fn a_label_finds_its_pixel_in_an_orthographic_view() {
    check(100, (0..64, 0..48, 0.2..900.0f64, any::<bool>()), |(x, y, distance, antialias)| {
        let camera = fixel::scene::Camera { orthographic: Some(fx(6.0)), ..Default::default() };
        let mut scene = fixel::scene::SceneOf::<0, 0>::new(camera, Default::default(), Default::default());
        scene.look.antialias = antialias;
        let renderer = Renderer::<Fast>::new(64, 48, Mode::FAST.format);
        let point = Vec3::of((f64::from(x) - 31.5) / 8.0, (23.5 - f64::from(y)) / 8.0, -distance);
        prop_assert_eq!(renderer.plan(&scene, &mut [])?.project(point), Some([x, y]));
        Ok(())
    });
}

/// A white rectangle that faces the camera, between two corners in pixels.
fn card(size: [u16; 2], from: DVec2, to: DVec2) -> World {
    let (mut world, mut quad) = (empty_world(size, 45.0), Part::default());
    add_grid(&mut quad, [1; 2], |column, row| {
        [unproject(&world, from + (to - from) * DVec2::new(column.into(), row.into()), 3.0), DVec3::Z]
    });
    world.objects.push(plain_object(vec![quad]));
    world
}

fn inked_columns(picture: &Picture, row: u16) -> Vec<u16> {
    (0..picture.area.right).filter(|&x| picture.color([x, row]) == INK).collect()
}

#[test]
fn each_edge_of_a_quad_gets_one_line_of_the_width() {
    check(
        200,
        (both_precisions(), 1..30u16, 1..12u16, 1..=8u8, any::<bool>()),
        |(mode, left, wide, width, creases)| {
            let world = card([48, 40], DVec2::new(left.into(), 5.0), DVec2::new((left + wide).into(), 35.0));
            let picture =
                mode.draw(&Effects { outline: Some((width, creases)), ..Effects::NONE }.apply(world));
            let near =
                |x: u16, edge: u16| (edge..edge + u16::from(width)).contains(&(x + u16::from(width) / 2));
            let expected: Vec<_> = (0..48).filter(|&x| near(x, left) || near(x, left + wide)).collect();
            prop_assert_eq!(inked_columns(&picture, 20), expected);
            Ok(())
        },
    );
}

#[test]
fn a_cubes_inner_edge_gets_one_line() {
    check(100, (both_precisions(), 25.0..65.0f64, 3.0..8.0), |(mode, degrees, distance)| {
        let mut cube = Object::new(Importer::default().shape(Shape::Cube, 1).unwrap());
        (cube.axes, cube.position) = (DMat3::from_rotation_y(degrees.to_radians()), DVec3::NEG_Z * distance);
        let world = World { objects: vec![cube], ..empty_world([128, 64], 30.0) };
        for (creases, lines) in [(false, 2), (true, 3)] {
            let picture =
                mode.draw(&Effects { outline: Some((1, creases)), ..Effects::NONE }.apply(world.clone()));
            prop_assert_eq!(inked_columns(&picture, 32).len(), lines);
        }
        Ok(())
    });
}

#[test]
fn an_antialiased_edge_has_the_shade_of_its_coverage() {
    for (mode, quarters) in
        [Mode::FAST, Mode::FINE].into_iter().flat_map(|mode| (0..=4).map(move |n| (mode, n)))
    {
        let share = f64::from(quarters) / 4.0;
        let world = card([16, 16], DVec2::splat(-2.0), DVec2::splat(8.0 + share));
        let picture = mode.draw(&World { antialias: true, ..world });
        for at in [[8, 3], [3, 8]] {
            let errors = picture.color(at).map(|level| (f64::from(level) - 255.0 * share).abs());
            assert!(errors.iter().all(|&error| error <= mode.pick(5.0, 0.5)), "{errors:?} at {share}");
        }
        assert_eq!((picture.color([0, 0]), picture.color([9, 9])), ([255; 3], [0; 3]));
    }
}

#[test]
fn a_line_has_one_pixel_to_a_step_and_a_point_has_one() {
    let end = || (0..64u16, 0..48u16, 1.0..20.0);
    check(300, (both_precisions(), end(), end(), any::<bool>()), |(mode, from, to, is_point)| {
        let (mut world, to) = (empty_world([64, 48], 50.0), if is_point { from } else { to });
        let place = |(x, y, distance): (u16, u16, f64)| {
            unproject(&world, DVec2::new(x.into(), y.into()) + 0.5, distance)
        };
        let (positions, last) = (vec![place(from), place(to)], u32::from(!is_point));
        let part = Part {
            positions,
            normals: vec![Normal::Y; 2],
            triangles: vec![[0, last, last]],
            is_lines: true,
            ..Part::default()
        };
        world.objects.push(plain_object(vec![part]));
        let picture = mode.draw(&world);
        let lit = picture.pixels().filter(|&at| picture.covers(at)).count();
        prop_assert_eq!(lit, usize::from(from.0.abs_diff(to.0).max(from.1.abs_diff(to.1))) + 1);
        prop_assert!(picture.covers([from.0, from.1]) && picture.covers([to.0, to.1]));
        Ok(())
    });
}

#[test]
fn a_line_shorter_than_a_pixel_draws_the_pixels_of_both_ends() {
    let mut world = empty_world([8, 8], 50.0);
    let positions = [[3.8, 3.9], [4.2, 4.1]].map(|end| unproject(&world, end.into(), 2.0)).into();
    let line = Part {
        positions,
        normals: vec![Normal::Y; 2],
        triangles: vec![[0, 1, 1]],
        is_lines: true,
        ..Part::default()
    };
    world.objects.push(plain_object(vec![line]));
    for mode in [Mode::FAST, Mode::FINE] {
        let picture = mode.draw(&world);
        assert_eq!(Vec::from_iter(picture.pixels().filter(|&at| picture.covers(at))), [[3, 3], [4, 4]]);
    }
}

#[test]
fn shapes_are_closed_and_have_their_area() {
    for (shape, area) in SHAPES.into_iter().zip([6.0, 1.0, PI, 1.5 * PI]) {
        for segments in [3, 4, 7, 24, 255, 256] {
            let model = Importer::default().shape(shape, segments).unwrap();
            assert_eq!(model.is_closed(), shape != Shape::Plane, "{shape:?} in {segments}");
            assert!(
                segments < 255 || (model.area() / area - 1.0).abs() < 1e-3,
                "{shape:?}: {}",
                model.area()
            );
        }
        assert!(shape.divided(0).is_err() && shape.divided(257).is_err());
    }
}

#[test]
fn a_shape_that_the_core_builds_looks_like_the_scene_files() {
    let bound = Bound::new("share of wrong pixels in a shape built by the core", 0.001);
    check(
        60,
        (select(&SHAPES[..]), 3..40u32, rotation(), direction()),
        |(shape, segments, rotation, light)| {
            let mut object = Object::new(Importer::default().shape(shape, segments).unwrap());
            object.axes = DMat3::from_quat(rotation);
            let surface = &mut object.surfaces[0];
            (surface.shading, surface.cull, surface.wrap) = (Shading::Gouraud, Cull::Back, [Wrap::Clamp; 2]);
            surface.texture = Some(image([8, 8], |x, y| [32 * x as u8, 32 * y as u8, 255]));
            let world = World {
                camera: Camera::looking_at(DVec3::Z * 2.5, DVec3::ZERO, DVec3::Y),
                lights: vec![Light::Directional { direction: light, color: DVec3::ONE }],
                objects: vec![object],
                ..empty_world([120, 90], 45.0)
            };
            let (baked, mut storage) = (Mode::FAST.bake(&world), vec![0; 1 << 16]);
            let (canvas, mut scene) = unpack(&baked);
            scene.objects[0].mesh = shape.build::<Fast>(segments, &mut storage)?;
            scene.objects[0].scale = Vec3::ONE * fx(2f64.powi(baked.pack().units().doublings));
            let (picture, expected) = (canvas.draw(&scene, canvas.area())?, Expected::of(&world));
            let wrong = expected.wrong_pixels(&picture.colors(), Tolerance::FAST);
            bound.holds(wrong.len() as f64 / (120.0 * 90.0), (shape, wrong))
        },
    );
}
