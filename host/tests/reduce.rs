//! Simplifying models, and shrinking and palettising images.

use std::f64::consts::TAU;

use fixel_host::model::{Image, Model, Part};
use fixel_host::reduce::{palettize, shrink, simplify};
use glam::{DVec2, DVec3, Vec3};

const CELLS: u32 = 48;

/// A grid over the unit square of uvs, with `surface` giving position and normal.
fn grid(surface: impl Fn(DVec2) -> (DVec3, DVec3)) -> Part {
    let mut part = Part::default();
    for (row, column) in (0..=CELLS).flat_map(|row| (0..=CELLS).map(move |column| (row, column))) {
        let uv = DVec2::new(column.into(), row.into()) / f64::from(CELLS);
        let ((position, normal), at) = (surface(uv), part.positions.len() as u32);
        part.positions.push(position);
        part.normals.push(normal.as_vec3());
        part.uvs.push(uv.as_vec2());
        if row < CELLS && column < CELLS {
            part.triangles.extend([[at, at + 1, at + CELLS + 2], [at, at + CELLS + 2, at + CELLS + 1]]);
        }
    }
    part
}

fn torus_at(uv: DVec2) -> (DVec3, DVec3) {
    let angles = uv.fract() * TAU;
    let spoke = DVec3::new(angles.x.sin(), 0.0, angles.x.cos());
    let normal = spoke * angles.y.cos() + DVec3::Y * angles.y.sin();
    (spoke + normal * 0.4, normal)
}

fn facing(part: &Part, triangle: [u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|at| part.positions[at as usize]);
    (b - a).cross(c - a).normalize().as_vec3()
}

#[test]
fn a_torus_keeps_its_shape_and_its_uv_seams() {
    let torus = Model::new(vec![grid(torus_at)]);
    let simple = simplify(&torus, 400);
    assert!((398..=400).contains(&simple.triangle_count()));
    assert!(simple.is_closed());
    let part = &simple.parts[0];
    for triangle in &part.triangles {
        let centre = triangle.iter().map(|&at| part.positions[at as usize]).sum::<DVec3>() / 3.0;
        let uv = triangle.iter().map(|&at| part.uvs[at as usize].as_dvec2()).sum::<DVec2>() / 3.0;
        assert!(torus_at(uv).0.distance(centre) < 0.1, "the texture slid at {centre}");
    }
}

#[test]
fn flat_shading_stays_flat() {
    let (smooth, mut flat) = (grid(torus_at), Part::default());
    for (&triangle, first) in smooth.triangles.iter().zip((0..).step_by(3)) {
        flat.positions.extend(triangle.map(|at| smooth.positions[at as usize]));
        flat.normals.extend([facing(&smooth, triangle); 3]);
        flat.triangles.push([first, first + 1, first + 2]);
    }
    let flat = Model::new(vec![flat]);
    let simple = simplify(&flat, 400);
    assert!(simple.triangle_count() <= 400 && simple.is_closed());
    assert!((simple.area() / flat.area() - 1.0).abs() < 0.05);
    let part = &simple.parts[0];
    assert!(part.uvs.is_empty() && part.colors.is_empty());
    for &triangle in &part.triangles {
        assert!(triangle.iter().all(|&at| part.normals[at as usize].dot(facing(part, triangle)) > 0.999));
    }
}

#[test]
fn borders_and_the_line_between_materials_stay_put() {
    let square = |left: f64| grid(|uv| ((uv + DVec2::X * left).extend(0.0), DVec3::Z));
    let simple = simplify(&Model::new(vec![square(0.0), square(1.0)]), 4);
    assert_eq!(simple.parts.len(), 2);
    for (part, left) in simple.parts.into_iter().zip([0.0, 1.0]) {
        assert!(
            part.positions
                .iter()
                .zip(&part.uvs)
                .all(|(at, uv)| (at.x - left, at.y) == (uv.x.into(), uv.y.into()))
        );
        assert_eq!(Model::new(vec![part]).area(), 1.0);
    }
}

#[test]
fn vertex_colours_hold_their_detail_on_a_plane() {
    let mut part = grid(|uv| (uv.extend(0.0), DVec3::Z));
    part.colors =
        part.uvs.iter().map(|uv| if (0.4..0.6).contains(&uv.x) { Vec3::X } else { Vec3::Z }).collect();
    let part = &simplify(&Model::new(vec![part]), 40).parts[0];
    let red_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|at| part.positions[at as usize]);
        (b - a).cross(c - a).z / 6.0
            * triangle.iter().map(|&at| f64::from(part.colors[at as usize].x)).sum::<f64>()
    };
    assert!((part.triangles.iter().map(red_area).sum::<f64>() - 9.0 / 48.0).abs() < 0.01);
}

#[test]
fn any_budget_is_met_with_something_left() {
    let torus = Model::new(vec![grid(torus_at)]);
    for budget in [0, 1, 2, 3, 7, 4607, 4608] {
        assert!((1..=budget.max(1)).contains(&simplify(&torus, budget).triangle_count()), "{budget}");
    }
}

fn image(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Image {
    Image { width, height, pixels: (0..width * height).map(|at| pixel(at % width, at / width)).collect() }
}

#[test]
fn shrinking_averages_areas_in_proportion() {
    let ramp = image(3, 1, |x, _| [x as u8 * 90, 0, 255, 255]);
    assert_eq!(shrink(&ramp, 2).pixels, [[30, 0, 255, 255], [150, 0, 255, 255]]);
    assert_eq!(shrink(&ramp, 3), ramp);
    let tall = shrink(&image(30, 100, |_, _| [7; 4]), 10);
    assert_eq!(tall, image(3, 10, |_, _| [7; 4]));
}

#[test]
fn transparent_pixels_do_not_tint_their_neighbours() {
    let edge = image(2, 1, |x, _| if x == 0 { [255, 0, 0, 254] } else { [0, 255, 0, 0] });
    assert_eq!(shrink(&edge, 1).pixels, [[255, 0, 0, 127]]);
}

fn through_palette(image: &Image, colors: usize) -> Vec<[u8; 4]> {
    let (palette, indices) = palettize(image, colors);
    assert!(palette.len() <= colors);
    indices.iter().map(|&index| palette[usize::from(index)]).collect()
}

#[test]
fn few_colours_come_back_exactly() {
    for colors in [16, 256] {
        let few = image(colors, 2, |x, _| [x as u8, 1, 2, x as u8]);
        assert_eq!(through_palette(&few, colors), few.pixels);
    }
}

#[test]
fn many_colours_come_back_close_with_their_holes() {
    let many = image(256, 256, |x, y| [x as u8, y as u8, 99, if x == y { 0 } else { 255 }]);
    // An even grid of n colours over this square is off by 64 / √n on average, in red and in green.
    for (colors, even_grid) in [(16, 16.0), (256, 4.0)] {
        let mut error = 0.0;
        for (new, old) in through_palette(&many, colors).iter().zip(&many.pixels) {
            assert_eq!(new[2..], old[2..]);
            error += f64::from(new[0].abs_diff(old[0])) + f64::from(new[1].abs_diff(old[1]));
        }
        assert!(error / (2.0 * 65536.0) < even_grid * 1.15, "{colors}: {error}");
    }
    assert_eq!(through_palette(&image(17, 1, |x, _| [x as u8, 0, 0, 0]), 16), [[8, 0, 0, 0]; 17]);
}
