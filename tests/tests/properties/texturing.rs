//! Texture coordinates and filtering.

use std::ops::Range;
use std::sync::Arc;

use fixel::Rect;
use fixel::pixel::Format;
use fixel::scene::{Filter, Wrap};
use fixel_host::model::Image;
use fixel_host::world::{Object, World};
use glam::{DVec2, DVec3};
use proptest::prelude::*;
use proptest::sample::select;

use crate::canvas::Mode;
use crate::compare::{Expected, FIVE_BIT_STEP, Ties};
use crate::random_triangle::{ExactTriangle, RandomTriangle, center, gap};
use crate::runner::{Bound, check, magnitude};
use crate::shapes::{empty_world, floor, image, noise_image, plain_object, triangle, unproject, widened};

fn paint(world: &mut World, texture: Arc<Image>, uvs: [DVec2; 3]) {
    let object = &mut world.objects[0];
    object.surfaces[0].texture = Some(texture);
    Arc::make_mut(&mut object.model).parts[0].uvs = uvs.map(|uv| uv.as_vec2()).into();
}

/// Each texel's colour is its column and its row, modulo 32, so a pixel says where it was read.
fn coordinates_keep_their_bound(
    mode: Mode,
    triangles: impl Strategy<Value = RandomTriangle>,
    texels: Range<f64>,
    limit: f64,
) {
    let name = format!("{} {}: texture coordinate, in texels", mode.name(), mode.format.name());
    let (bound, sizes) = (Bound::new(name, limit), [[32, 32], [96, 160], [256, 256], [1024, 32]]);
    let textures =
        sizes.map(|size| image(size, |x, y| widened([x % 32, (size[1] - 1 - y) % 32, 0].map(|at| at as u8))));
    let uvs = (prop::array::uniform3([-0.5..0.5, -0.5..0.5]), magnitude(texels), [-9.0..9.0, -9.0..9.0]);
    check(500, (triangles, 0..sizes.len(), uvs), |(random, texture, (uvs, texels, start))| {
        let (mut world, size) = (random.world(mode), DVec2::from(sizes[texture].map(|side| side as f64)));
        let uvs = uvs.map(|uv| (DVec2::from(uv) * texels / size + DVec2::from(start)).as_vec2().as_dvec2());
        paint(&mut world, textures[texture].clone(), uvs);
        let exact = ExactTriangle::of(mode, &world);
        for picture in random.windows(mode, &world) {
            for (at, reach) in exact.inner_pixels(mode, &picture) {
                let [red, green, _] = picture.color(at);
                for (axis, found) in [(0, f64::from(red >> 3)), (1, f64::from(green >> 2))] {
                    let corners = DVec3::from(uvs.map(|uv| uv[axis] * size[axis]));
                    let expected =
                        ExactTriangle::spread(center(at), reach, |at| exact.weights(at).dot(corners));
                    let found = found + ((expected[0].midpoint(expected[1]) - found) / 32.0).round() * 32.0;
                    bound.holds(gap(expected, [found, found + 1.0]), (at, axis))?;
                }
            }
        }
        Ok(())
    });
}

#[test]
fn fast_texture_coordinates_are_within_half_a_texel() {
    coordinates_keep_their_bound(Mode::FAST, RandomTriangle::any(), 4.0..1024.0, 0.5);
    coordinates_keep_their_bound(
        Mode { format: Format::Rgb888, ..Mode::FAST },
        RandomTriangle::any(),
        4.0..1024.0,
        0.5,
    );
}

/// Under strong minification, an error of an eighth of a pixel is several texels.
#[test]
fn small_triangles_keep_that_bound_on_a_texture_that_is_minified_many_times() {
    for sizes in [0.03..0.05, 0.05..0.07, 0.07..0.1, 0.1..0.15] {
        coordinates_keep_their_bound(Mode::FAST, RandomTriangle::sized(sizes), 700.0..1024.0, 0.5);
    }
}

/// Between 10 and 60 pixels, the rasteriser changes from affine to quadratic to perspective-correct interpolation.
#[test]
fn medium_triangles_keep_that_bound() {
    coordinates_keep_their_bound(Mode::FAST, RandomTriangle::sized(0.03..0.3), 4.0..256.0, 0.5);
}

#[test]
fn fine_texture_coordinates_are_within_a_sixteenth_of_a_texel() {
    coordinates_keep_their_bound(Mode::FINE, RandomTriangle::any(), 4.0..16384.0, 1.0 / 16.0);
}

/// Noise, magnified so that the filter's own error is what shows, across the texture's edges.
#[test]
fn the_bilinear_filter_blends_four_texels() {
    for (mode, limit) in [(Mode::FAST, 2.0 * FIVE_BIT_STEP), (Mode::FINE, 2.0)] {
        let bound = Bound::new(format!("{}: bilinear filter on noise, in levels", mode.name()), limit);
        let texture = ([1..20usize, 1..20usize], any::<u32>(), select(&[Wrap::Repeat, Wrap::Clamp][..]));
        check(
            150,
            (texture, prop::array::uniform3([-8.0..8.0, -8.0..8.0])),
            |((size, seed, wrap), texels)| {
                let mut world = empty_world([48, 48], 60.0);
                let corners =
                    [[-8.0, -8.0], [-8.0, 120.0], [120.0, -8.0]].map(|at| unproject(&world, at.into(), 2.0));
                world.objects.push(plain_object(vec![triangle(corners)]));
                let uvs = texels.map(|at| DVec2::from(at) / DVec2::from(size.map(|side| side as f64)));
                paint(&mut world, noise_image(size, seed), uvs);
                let surface = &mut world.objects[0].surfaces[0];
                (surface.filter, surface.wrap) = (Filter::Bilinear, [wrap; 2]);
                let (picture, expected) = (mode.draw(&world), Expected::of(&world));
                let worst = expected.worst_pixel(&picture.colors(), Ties::NONE, limit);
                bound.holds(worst.error, worst)
            },
        );
    }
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
