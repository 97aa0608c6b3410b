//! Projection, clipping, coverage and depth.

use glam::{DVec2, DVec3};
use proptest::prelude::*;

use crate::canvas::Mode;
use crate::random_triangle::{ExactTriangle, RandomTriangle, center, gap, vertex_bound};
use crate::runner::{Bound, check, magnitude};
use crate::shapes::{empty_world, plain_object, triangle, unproject};

/// A pixel that is wrongly drawn or left out shows how far an edge has moved, and so its vertices.
fn edges_keep_their_bound(mode: Mode) {
    let name = mode.name();
    let edges = Bound::new(format!("{name}: edge, in pixels"), vertex_bound(mode));
    let cuts =
        Bound::new(format!("{name}: near or far cut, as a share of the distance"), mode.pick(2e-4, 1e-5));
    check(2500, RandomTriangle::any(), |random| {
        let world = random.world(mode);
        let exact = ExactTriangle::of(mode, &world);
        prop_assume!(!exact.is_edge_on());
        for picture in random.windows(mode, &world) {
            for at in picture.pixels() {
                let [a, b, c, near, far] = exact.insets(center(at));
                let (edge, cut) = (a.min(b).min(c), near.min(far));
                if picture.covers(at) == (edge.min(cut) > 0.0) {
                    continue;
                }
                let bound_factor = exact.bound_factor(center(at));
                let reach = vertex_bound(mode) * bound_factor;
                if edge < 0.0 || cut > edge {
                    edges.holds(edge.abs() / bound_factor, at)?;
                } else if picture.covers(at) || edge > reach {
                    // A face that is nearly parallel to a plane meets it at no clear place on the screen.
                    let plane = if near < far { world.camera.near } else { world.camera.far };
                    let inverse_depth =
                        ExactTriangle::spread(center(at), reach, |at| exact.inverse_depth(at) * plane);
                    cuts.holds(gap(inverse_depth, [1.0; 2]) / bound_factor, at)?;
                }
            }
        }
        Ok(())
    });
}

#[test]
fn fast_edges_are_within_a_sixteenth_of_a_pixel() {
    edges_keep_their_bound(Mode::FAST);
}

#[test]
fn fine_edges_are_within_a_sixty_fourth_of_a_pixel() {
    edges_keep_their_bound(Mode::FINE);
}

/// The depth buffer's scale is fitted to the frame, so two small objects at known distances calibrate it.
fn depth_keeps_its_bound(mode: Mode, limit: f64) {
    let bound = Bound::new(format!("{}: 1 / distance, as a share of 1 / near", mode.name()), limit);
    check(600, RandomTriangle::any(), |random| {
        let mut world = random.world(mode);
        let (exact, near) = (ExactTriangle::of(mode, &world), world.camera.near);
        // Two patches in the top left corner, at 2 and 32 times `near`, fix the scale and the offset.
        for (left, distance) in [(0.0, 2.0), (4.0, 32.0)] {
            let corners = [[0.0, 0.0], [0.0, 4.0], [4.0, 0.0]].map(|at| DVec2::from(at) + DVec2::X * left);
            let corners = corners.map(|at| unproject(&world, at, distance * near) - world.camera.position);
            let mut patch = plain_object(vec![triangle(corners)]);
            patch.position = world.camera.position;
            world.objects.push(patch);
        }
        let patches = [[0, 0], [4, 0]];
        prop_assume!(patches.iter().all(|&at| exact.insets(center(at)).iter().any(|&inset| inset < -2.0)));
        let corner = mode.draw_area(&world, fixel::Rect::sized(8, 1));
        let [first, second] = patches.map(|at| f64::from(corner.stored_depth(at)));
        let read =
            |stored: u32| 1.0 / 32.0 + (f64::from(stored) - second) / (first - second) * (0.5 - 1.0 / 32.0);
        for picture in random.windows(mode, &world) {
            for (at, reach) in exact.inner_pixels(mode, &picture).filter(|(at, _)| at[0] > 8 || at[1] > 4) {
                let expected = ExactTriangle::spread(center(at), reach, |at| exact.inverse_depth(at) * near);
                bound.holds(
                    gap(expected, [read(picture.stored_depth(at)); 2]) / exact.bound_factor(center(at)),
                    at,
                )?;
            }
        }
        Ok(())
    });
}

#[test]
fn fast_depth_keeps_its_bound() {
    depth_keeps_its_bound(Mode::FAST, 1.0 / 2048.0);
}

#[test]
fn fine_depth_keeps_its_bound() {
    depth_keeps_its_bound(Mode::FINE, 1e-5);
}

/// Two parallel walls, at any tilt, as two objects in either order.
#[test]
fn the_nearer_of_two_walls_shows() {
    for (mode, apart) in [(Mode::FAST, 1.0 / 1024.0), (Mode::WIDE, 1.0 / 1024.0), (Mode::FINE, 1.0 / 65536.0)]
    {
        let walls = (magnitude(1.0..16.0), [-0.3..0.3, -0.3..0.3], magnitude(0.05..1.0), any::<bool>());
        check(300, walls, |(distance, tilt, size, front_first)| {
            let mut world = empty_world([96, 72], 50.0);
            world.camera.near = 0.5;
            let corners = [[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]].map(|at| DVec2::from(at) * size);
            let corners = corners.map(|at| at.extend(at.dot(tilt.into()) - 1.0) * distance);
            // Their corners may round to neighbouring sub-pixels. Walls are tied if that can bring them together.
            let sub_pixel = 2.0 * 25f64.to_radians().tan() / 72.0 / mode.pick(32.0, 256.0);
            let tie = 2.0 * sub_pixel * DVec2::from(tilt).abs().element_sum();
            let gap = tie.max(apart * if mode.wide { 1.0 } else { distance });
            for (factor, color) in [(1.0 + gap, DVec3::X), (1.0, DVec3::Y)] {
                let mut wall = plain_object(vec![triangle(corners)]);
                (wall.scale, wall.surfaces[0].color) = (DVec3::splat(factor), color);
                world.objects.insert(if front_first { 0 } else { world.objects.len() }, wall);
            }
            let (picture, exact) = (mode.draw(&world), ExactTriangle::of(mode, &world));
            let mut inside = picture.pixels().filter(|&at| exact.holds(center(at), 0.25));
            prop_assert_eq!(inside.find(|&at| picture.color(at) != [0, 255, 0]), None, "{:?}", mode);
            Ok(())
        });
    }
}
