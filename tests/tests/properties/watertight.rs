//! Triangles that share edges leave no gap and draw no pixel twice.

use fixel::Rect;
use fixel::asset::Mesh;
use fixel::scene::Cull;
use fixel_host::model::Part;
use fixel_host::world::{Camera, Object, World};
use glam::{DMat3, DVec2, DVec3};
use proptest::prelude::*;

use crate::canvas::{Mode, Pixel, unpack};
use crate::random_scene::{RandomMaterial, Units, rotation, scale};
use crate::random_triangle::{center, vertex_bound};
use crate::runner::{Noise, check, magnitude, point};
use crate::shapes::{add_grid, empty_world, focal_length, plain_object, rounded_cube, split, unproject};

/// Small pictures, and the largest that each precision draws.
fn mode_and_size() -> impl Strategy<Value = (Mode, [u16; 2])> {
    (Mode::any(), prop::array::uniform2(16..200u16), prop::bool::weighted(0.3))
        .prop_map(|(mode, size, largest)| (mode, if largest { [mode.pick(1024, 8192); 2] } else { size }))
}

/// How many of the world's parts, drawn one at a time, cover each pixel of `area`.
fn hits(mode: Mode, world: &World, area: Rect) -> Vec<(Pixel, usize)> {
    let baked = mode.bake(world);
    let (canvas, whole) = unpack(&baked);
    let mut counts: Vec<_> = canvas.draw(&whole, area).unwrap().pixels().map(|at| (at, 0)).collect();
    for index in 0..whole.objects.len() {
        let mut scene = whole.clone();
        scene.objects.iter_mut().for_each(|object| object.mesh = Mesh::EMPTY);
        scene.objects[index].mesh = whole.objects[index].mesh;
        let picture = canvas.draw(&scene, area).unwrap();
        counts.iter_mut().for_each(|(at, count)| *count += usize::from(picture.covers(*at)));
    }
    counts
}

/// A sheet over the whole picture. Its cells range from two pixels, around `center`, to far beyond
/// the guard band, so it mixes small, large and clipped triangles.
fn sheet(world: &World, center: DVec2, seed: u32, on_centers: bool, depths: [f64; 2]) -> Part {
    let (mut noise, side) = (Noise(seed), world.width.max(world.height) as f64);
    let [columns, rows] = [(); 2].map(|()| {
        let mut steps = || {
            let first = 2.0 + (noise.next() * 12.0).floor();
            [first, first + 8.0 + (noise.next() * 40.0).floor(), side + 80.0 + (noise.next() * 900.0).floor()]
        };
        let ([a, b, c], [d, e, f]) = (steps(), steps());
        [-c, -b, -a, 0.0, d, e, f]
    });
    let mut part = Part::default();
    add_grid(&mut part, [6, 6], |column, row| {
        let jitter =
            if on_centers { DVec2::splat(0.5) } else { DVec2::new(noise.next(), noise.next()) * 0.6 };
        let screen = center.floor() + DVec2::new(columns[column as usize], -rows[row as usize]) + jitter;
        [unproject(world, screen, depths[0] + noise.next() * (depths[1] - depths[0])), DVec3::Z]
    });
    part
}

/// The corners on the screen of what the near and far planes leave of a triangle. The camera is that of `empty_world`.
fn clipped(world: &World, corners: &[DVec3]) -> Vec<DVec2> {
    let Camera { near, far, .. } = world.camera;
    let cuts = (0..3).flat_map(|edge| {
        let (from, to) = (corners[edge], corners[(edge + 1) % 3]);
        let shares = [near, far].map(|plane| (-plane - from.z) / (to.z - from.z));
        shares.into_iter().filter(|share| (0.0..=1.0).contains(share)).map(move |share| from.lerp(to, share))
    });
    let kept = corners.iter().copied().filter(|corner| (near..=far).contains(&-corner.z));
    let middle = DVec2::new(world.width as f64, world.height as f64) / 2.0;
    kept.chain(cuts).map(|at| middle + DVec2::new(at.x, -at.y) * focal_length(world) / -at.z).collect()
}

/// Whether a pixel's centre touches a triangle so thin that rounding its corners can turn it over. Its neighbours
/// then overlap there. Any three corners of a clipped polygon may make a triangle.
fn is_on_a_sliver(mode: Mode, world: &World, pixel: Pixel) -> bool {
    let distance = |point: DVec2, from: DVec2, to: DVec2| {
        let share = (point - from).dot(to - from) / from.distance_squared(to);
        point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
    };
    world.objects[0].model.parts.iter().map(|part| clipped(world, &part.positions)).any(|corners| {
        let count = corners.len();
        let triples = (0..count).flat_map(|a| (0..a).flat_map(move |b| (0..count).map(move |c| [a, b, c])));
        triples
            .filter(|[a, b, c]| a != c && b != c)
            .map(|triple| triple.map(|at| corners[at]))
            .any(|[a, b, c]| distance(c, a, b).max(distance(center(pixel), a, b)) <= vertex_bound(mode))
    })
}

#[test]
fn a_sheet_writes_each_pixel_exactly_once() {
    let sheets = (prop::array::uniform2(0.0..1.0), any::<u32>(), any::<bool>(), magnitude(1.001..2.0));
    check(150, (mode_and_size(), sheets), |((mode, size), (center, seed, on_centers, deepest))| {
        let mut world = empty_world(size, 60.0);
        let center = DVec2::from(center) * DVec2::from(size.map(f64::from));
        world.objects.push(plain_object(split(&sheet(&world, center, seed, on_centers, [1.0, deepest]))));
        let hits = hits(mode, &world, mode.canvas(size).window(center.into(), 96));
        prop_assert_eq!(hits.iter().find(|(_, count)| *count != 1), None);
        Ok(())
    });
}

/// The pieces in front of a plane and behind it are drawn by two cameras, whose ranges just overlap.
#[test]
fn a_sheet_that_the_near_and_far_planes_cut_has_no_gap() {
    let sheets = (prop::array::uniform2(0.0..1.0), any::<u32>(), any::<bool>(), 1.1..1.9);
    check(80, (mode_and_size(), sheets), |((mode, size), (center, seed, on_centers, plane))| {
        let mut world = empty_world(size, 60.0);
        let center = DVec2::from(center) * DVec2::from(size.map(f64::from));
        world.objects.push(plain_object(split(&sheet(&world, center, seed, on_centers, [1.0, 2.0]))));
        let area = mode.canvas(size).window(center.into(), 96);
        let worlds = [(0.5, plane + 0.08), (plane - 0.08, 4.0)]
            .map(|(near, far)| World { camera: Camera { near, far, ..world.camera }, ..world.clone() });
        let [before, behind] = worlds.each_ref().map(|world| hits(mode, world, area));
        for ((at, before), (_, behind)) in before.into_iter().zip(behind) {
            prop_assert!(before + behind > 0, "a gap at {:?}", at);
            for (count, world) in [before, behind].into_iter().zip(&worlds) {
                prop_assert!(count <= 1 || is_on_a_sliver(mode, world, at), "{} hits at {:?}", count, at);
            }
        }
        Ok(())
    });
}

#[test]
fn a_camera_inside_a_closed_box_never_sees_the_background() {
    let room = (1..7u32, 0.0..1.0, rotation(), scale(), RandomMaterial::any(), any::<bool>());
    // The eye goes as near to a wall as the near plane's corners allow.
    let eye = (point(1.0), magnitude(0.002..1.0), rotation(), 10.0..140.0);
    check(400, (mode_and_size(), room, eye, Units::any()), |((mode, size), room, eye, units)| {
        let ((cells, roundness, axes, scale, material, flat_walls), (toward, gap, look, fov)) = (room, eye);
        let (roundness, inner) = if flat_walls { (0.0, 1.0) } else { (roundness, 0.57) };
        let mut part = rounded_cube(cells, roundness);
        part.triangles.iter_mut().for_each(|triangle| triangle.reverse());
        let object = Object { axes: DMat3::from_quat(axes), scale, ..material.object(part) };
        let position = toward / toward.abs().max_element().max(1e-9) * inner * (1.0 - gap);

        let mut world = empty_world(size, fov);
        let corner = unproject(&world, DVec2::ZERO, 1.0).length();
        world.camera = Camera {
            fov,
            near: 0.5 * gap * inner * scale.abs().min_element() / corner,
            far: 20.0,
            position: object.to_world(0.0).transform_point3(position),
            ..Camera::looking_at(DVec3::ZERO, look * DVec3::NEG_Z, look * DVec3::Y)
        };
        world.objects.push(object);
        let center = [toward.x, toward.y].map(|at| at.abs() * f64::from(size[0]));
        let picture = mode.draw_area(&units.apply(world), mode.canvas(size).window(center, 200));
        prop_assert_eq!(picture.pixels().find(|&at| !picture.covers(at)), None);
        Ok(())
    });
}

#[test]
fn a_pixel_centre_on_an_edge_belongs_to_the_triangle_below_or_right_of_it() {
    let corner = || prop::array::uniform2(prop_oneof![0..12i32, 0..64i32]);
    check(600, (Mode::any(), prop::array::uniform3(corner())), |(mode, [a, b, c])| {
        let side = |from: [i32; 2], to: [i32; 2], at: [i32; 2]| {
            (to[0] - from[0]) * (at[1] - from[1]) - (to[1] - from[1]) * (at[0] - from[0])
        };
        // Clockwise on the screen, which is the back.
        let [a, b, c] = if side(a, b, c) < 0 { [a, c, b] } else { [a, b, c] };
        let mut world = empty_world([64; 2], 90.0);
        let place = |at: [i32; 2]| unproject(&world, DVec2::from(at.map(f64::from)) + 0.5, 1.0);
        let mut object = plain_object(vec![crate::shapes::triangle([a, c, b].map(place))]);
        object.surfaces[0].cull = Cull::Back;
        world.objects.push(object);
        let picture = mode.draw(&world);
        for at in picture.pixels() {
            let inside = [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| {
                (side(from, to, at.map(i32::from)), from[1] - to[1], to[0] - from[0]) > (0, 0, 0)
            });
            prop_assert_eq!(picture.covers(at), inside, "at {:?}", at);
        }
        Ok(())
    });
}
