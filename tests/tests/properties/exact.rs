//! Properties that hold exactly, with no tolerance.

use std::sync::Arc;

use fixel::pixel::Color;
use fixel::scene::{Cull, Filter, Shading, Wrap};
use fixel::{Changes, Extent, Fast, Rect, Renderer};
use fixel_host::model::Part;
use fixel_host::render::{Player, RenderOptions};
use fixel_host::world::{Light, Outline, World};
use glam::{DVec2, DVec3};
use proptest::prelude::*;
use proptest::sample::select;

use crate::canvas::{Mode, unpack};
use crate::random_scene::{RandomScene, Shape};
use crate::runner::{Bound, Noise, check, magnitude};
use crate::shapes::{add_grid, empty_world, floor, noise_image, plain_object, unproject};

fn decorated(random: &RandomScene, (dither, outline): (bool, bool)) -> World {
    World { dither: Some(dither), outline: outline.then(Outline::default), ..random.world() }
}

#[test]
fn band_height_and_thread_count_change_nothing() {
    check(120, (RandomScene::any(), Mode::any(), any::<(bool, bool)>(), 1..40usize, 1..4usize), |case| {
        let (random, mode, effects, band, threads) = case;
        let baked = mode.bake(&decorated(&random, effects));
        let frame = |band, threads| {
            let options = RenderOptions { band: Some(band), threads: Some(threads) };
            Player::new(&baked, options).unwrap().draw(1, 7).unwrap().to_vec()
        };
        prop_assert!(frame(0, 1) == frame(band, threads));
        Ok(())
    });
}

#[test]
fn any_rectangle_has_the_pixels_of_the_whole_picture() {
    check(
        150,
        (RandomScene::any(), Mode::any(), any::<(bool, bool)>(), any::<u32>()),
        |(random, mode, effects, seed)| {
            let baked = mode.bake(&decorated(&random, effects));
            let ((canvas, scene), mut noise) = (unpack(&baked), Noise(seed));
            let (whole, cell) = (canvas.draw(&scene, canvas.area()).unwrap(), canvas.format.cell());
            for _ in 0..6 {
                let mut span = |side: u16, cell: u16| {
                    let start = (noise.next() * f64::from(side)) as u16 / cell * cell;
                    (start, start + 1 + (noise.next() * f64::from(side - start)) as u16)
                };
                let ((left, right), (top, bottom)) =
                    (span(canvas.size[0], cell.0), span(canvas.size[1], cell.1));
                let part = canvas.draw(&scene, Rect { left, top, right, bottom }).unwrap();
                prop_assert_eq!(part.first_difference(&whole), None, "in {:?}", part.area);
                prop_assert!(
                    canvas.draw_in_one_buffer(&scene, part.area).unwrap() == part.bytes,
                    "in {:?}",
                    part.area
                );
            }
            Ok(())
        },
    );
}

#[test]
fn the_corner_that_a_triangle_starts_from_changes_nothing() {
    check(200, (RandomScene::any(), Mode::any(), any::<u32>()), |(mut random, mode, seed)| {
        // One meshlet to a model, so that the bake keeps the grid and the order of the triangles.
        for object in &mut random.objects {
            let (Shape::RoundedCube { cells, .. } | Shape::Floor { cells, .. }) = &mut object.shape;
            *cells = 1;
        }
        let (world, mut noise) = (random.world(), Noise(seed));
        let mut rotated = world.clone();
        for object in &mut rotated.objects {
            for triangle in &mut Arc::make_mut(&mut object.model).parts[0].triangles {
                triangle.rotate_left((noise.next() * 3.0) as usize);
            }
        }
        prop_assert_eq!(mode.draw(&world).first_difference(&mode.draw(&rotated)), None);
        Ok(())
    });
}

/// Compares a mesh with a twin whose meshlets can never be culled. Both come from `MeshBuilder`, because the bake
/// would give the twin tight bounds too.
#[test]
fn culling_removes_no_pixel() {
    use fixel::asset::{Mesh, MeshBuilder, Vertex};
    use fixel::math::Vec3;

    check(
        200,
        (RandomScene::any(), select(&[Mode::FAST, Mode::FINE][..]), 1..40usize),
        |(random, mode, run)| {
            let mut world = random.world();
            world.objects.truncate(1);
            world.objects[0].surfaces[0].cull = Cull::None;
            let (baked, part) = (mode.bake(&world), &world.objects[0].model.parts[0]);
            let (canvas, scene) = unpack(&baked);

            let corners = [DVec3::splat(-16.0), DVec3::splat(16.0)];
            let vertices: Vec<_> = corners
                .iter()
                .chain(&part.positions)
                .map(|at| Vertex::at(Vec3::of(at.x, at.y, at.z)))
                .collect();
            let tight: Vec<_> = part.triangles.iter().map(|triangle| triangle.map(|at| at + 2)).collect();
            let tight_breaks: Vec<_> = (0..tight.len() as u32).step_by(run).collect();
            // A reversed copy of each face defeats cone culling, and a triangle with no area widens the bounds.
            let loose: Vec<_> =
                tight.iter().flat_map(|&[a, b, c]| [[0, 1, 1], [a, b, c], [a, c, b]]).collect();
            let loose = MeshBuilder::new(&vertices, &loose);
            let tight =
                MeshBuilder::new(&vertices, &tight).with_breaks(&tight_breaks).on_grid(loose.grid().unwrap());

            let [culled, unculled] = [tight, loose].map(|builder| {
                let mut storage = vec![0; 1 << 16];
                let mesh: Mesh<'_> = match mode.fine {
                    true => builder.build::<fixel::Fine>(&mut storage).unwrap(),
                    false => builder.build::<fixel::Fast>(&mut storage).unwrap(),
                };
                let mut scene = scene.clone();
                // The bake may have moved powers of two from the scale into the mesh.
                let stored = scene.objects[0].scale.x.to_num::<f64>();
                let wanted = world.objects[0].scale.x * 2f64.powi(baked.pack().units().doublings);
                scene.objects[0].mesh = mesh.doubled((wanted / stored).log2().round() as i32);
                canvas.draw(&scene, canvas.area()).unwrap()
            });
            prop_assert_eq!(culled.pixels().find(|&at| culled.covers(at) != unculled.covers(at)), None);
            Ok(())
        },
    );
}

/// Bands above the far edge can then skip the floor.
#[test]
fn a_floor_that_runs_behind_the_eye_is_bounded_by_its_far_edge() {
    let mut ground = plain_object(vec![floor(1)]);
    (ground.position, ground.scale) = (DVec3::NEG_Y, DVec3::splat(5.0));
    let baked = Mode::FAST.bake(&World { objects: vec![ground], ..empty_world([200, 200], 90.0) });
    let (canvas, mut scene) = unpack(&baked);
    let renderer = Renderer::<Fast>::new(200, 200, canvas.format);
    let (mut changes, mut extents) = (Changes::<1, 0>::new(), [Extent::EMPTY; 2]);
    let areas = [Color::WHITE, Color::BLACK].map(|color| {
        scene.objects[0].material.color = color;
        changes.update(&scene, &renderer.plan(&scene, &mut extents).unwrap()).unwrap()
    });
    // Its far edge is at row 120, and its box is stored to a 32nd of the radius.
    assert!((110..=120).contains(&areas[1].top), "{areas:?}");
}

#[test]
fn a_quad_with_one_texel_to_a_pixel_reproduces_its_texture() {
    let look = (
        select(&[Filter::Nearest, Filter::Bilinear][..]),
        select(&[Wrap::Repeat, Wrap::Clamp][..]),
        select(&[Shading::Unlit, Shading::Flat, Shading::Gouraud, Shading::Phong][..]),
    );
    // Fast interpolates texture coordinates with 16 fraction bits, so neighbours bleed into its bilinear filter.
    let bleed = Bound::new("Fast: share of a neighbour in a 1:1 bilinear texel", 0.1);
    let place = (0..60u16, 0..40u16, 1..5u32, magnitude(0.5..200.0), 20.0..100.0);
    check(150, (select(&[Mode::FAST, Mode::FINE][..]), (1..=256usize, 1..=200usize), look, place), |case| {
        let (mode, (width, height), (filter, wrap, shading), (left, top, cells, distance, fov)) = case;
        let (mut world, mut quad) = (empty_world([320, 240], fov), Part::default());
        add_grid(&mut quad, [cells; 2], |column, row| {
            let share = DVec2::new(column.into(), (cells - row).into()) / f64::from(cells);
            let screen =
                DVec2::new(left.into(), top.into()) + share * DVec2::new(width as f64, height as f64);
            [unproject(&world, screen, distance), DVec3::Z]
        });
        let (mut object, image) = (plain_object(vec![quad]), noise_image([width, height], 7));
        let surface = &mut object.surfaces[0];
        (surface.texture, surface.filter, surface.wrap) = (Some(image.clone()), filter, [wrap; 2]);
        surface.shading = shading;
        world.objects.push(object);
        world.lights.push(Light::Ambient { color: DVec3::ONE });

        let picture = mode.draw(&world);
        for at in picture.pixels() {
            let (x, y) = (usize::from(at[0].wrapping_sub(left)), usize::from(at[1].wrapping_sub(top)));
            let texel = if x < width && y < height { image.pixels[y * width + x] } else { [0; 4] };
            let error = picture
                .color(at)
                .into_iter()
                .zip(texel)
                .map(|(found, expected)| found.abs_diff(expected))
                .max();
            if filter == Filter::Bilinear && !mode.fine {
                bleed.holds(f64::from(error.unwrap_or(0)) / 255.0, at)?;
            } else {
                prop_assert_eq!(error, Some(0), "{:?} for {:?} at {:?}", picture.color(at), texel, at);
            }
        }
        Ok(())
    });
}
