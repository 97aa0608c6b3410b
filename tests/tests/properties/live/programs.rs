//! The drawing code of `firmware/bench`'s `plot` and `stl`, and the manual's example.

#[path = "../../../../host/examples/plot/instrument.rs"]
mod instrument;
#[path = "../../../../firmware/bench/src/bin/stl/preview.rs"]
mod preview;
#[path = "../../../../firmware/bench/src/bin/plot/waves.rs"]
mod waves;

use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics_simulator::SimulatorDisplay;
use fixel::Fast;
use fixel::live::{Attributes, HeightField, StreamStorage};
use fixel::math::{Angle, Fx};
use fixel::parse::stl::Model;
use fixel_host::model::Part;
use glam::DVec3;

use super::stl::{ascii, binary};
use super::{Colors, assert_shows, coverage, draw, height_field, picture, real, world_of};
use crate::compare::Tolerance;
use crate::shapes::rounded_cube;

#[test]
fn the_plot_is_the_references_and_changes_all_over() {
    let mut storage = [0; HeightField::words(waves::COLUMNS, waves::ROWS)];
    let mut surface = waves::surface(&mut storage).unwrap();
    let (mut scene, size) = (waves::scene(&surface), [waves::COLUMNS, waves::ROWS].map(usize::from));
    let pictures = [0, 1, 9].map(|frame| {
        waves::update(&mut surface, &mut scene, frame);
        let colors = picture(&waves::RENDERER, &scene, &mut |_| ());
        let (values, [low, high]) = (waves::values(frame), waves::LIMITS);
        let part = height_field(size, true, |column, row| {
            let value = values(column, row);
            let height = (value - low).to_num::<f64>() / (high - low).to_num::<f64>();
            let place = DVec3::new(column as f64 / 31.0, height, row as f64 / 23.0);
            (
                real(waves::SPACE.min) + place * real(waves::SPACE.size()),
                waves::RAMP.over(low, high).color(value),
            )
        });
        // The program culls back faces, and that must lose nothing.
        let mut world = world_of(&scene, waves::RENDERER.size(), [part]);
        world.objects[0].surfaces[0].cull = fixel::scene::Cull::None;
        assert_shows(&colors, &world, Tolerance::FAST);
        assert!(coverage(&colors) > 0.58, "{}", coverage(&colors));
        colors
    });
    let changed = pictures[0].iter().zip(&pictures[1]).filter(|(first, second)| first != second).count();
    assert!(changed as f64 > 0.9 * coverage(&pictures[0]) * pictures[0].len() as f64);
}

/// What the `stl` program makes of `file`, which holds `part`. It is held against the reference, and must be framed.
fn previewed(file: &[u8], part: &Part, turn: Angle) -> Colors {
    let (mut block, mut storage) = ([0; 2048], StreamStorage::new());
    let mut model = Model::open(file, &mut block).unwrap();
    assert_eq!(model.triangle_count() as usize, part.triangles.len());
    let (bounds, renderer) = (model.bounds(), &preview::RENDERER);
    let scene = preview::scene(storage.mesh::<Fast>(bounds, Attributes::NONE).unwrap(), turn);
    let [colors, banded] =
        [80, 13].map(|rows| draw(renderer, &scene, rows, &mut |stream| model.draw(stream)).unwrap());
    assert!(colors == banded);

    let [low, high] =
        [DVec3::min, DVec3::max].map(|pick| part.positions.iter().copied().reduce(pick).unwrap());
    let scale = (real(bounds.size()).max_element() / (high - low).max_element()).log2().round().exp2();
    let positions = part.positions.iter().map(|&at| (at - low.midpoint(high)) * scale).collect();
    assert_shows(
        &colors,
        &world_of(&scene, renderer.size(), [Part { positions, ..part.clone() }]),
        Tolerance::FAST,
    );
    let mut border =
        (0..320).chain(320 * 239..320 * 240).chain((0..240).flat_map(|y| [320 * y, 320 * y + 319]));
    assert!(border.all(|at| colors[at] == [0; 3]) && coverage(&colors) > 0.2, "{}", coverage(&colors));
    colors
}

#[test]
fn the_stl_preview_is_the_references_in_any_units_and_either_format() {
    let cases = [(24, 0.7, 40.0, 110.0, 0.0), (1, 0.0, 1e-9, 0.0, 100.0), (6, 0.3, 3e12, -2e14, 200.0)];
    for (cells, roundness, size, origin, degrees) in cases {
        let mut part = rounded_cube(cells, roundness);
        for at in &mut part.positions {
            *at = (*at * DVec3::new(1.0, 0.6, 0.8) * size + origin).as_vec3().as_dvec3();
        }
        let facets = Vec::from_iter(
            part.triangles
                .iter()
                .map(|corners| corners.map(|at| part.positions[at as usize].as_vec3().to_array())),
        );
        previewed(&binary(&facets), &part, Angle::degrees(degrees));
        if cells < 10 {
            previewed(ascii(&facets).as_bytes(), &part, Angle::degrees(degrees));
        }
    }
}

#[test]
fn the_manuals_plot_has_its_surface_axes_and_labels_and_follows_its_sensor() {
    let mut frames = Vec::new();
    let mut display = SimulatorDisplay::<Rgb565>::new(Size::new(320, 240));
    let mut readings = [24, 38].into_iter();
    let mut sensor = |display: &SimulatorDisplay<Rgb565>| {
        frames.push(display.clone());
        readings.next().map(|degrees| [[Fx::from_num(degrees); 32]; 24])
    };
    instrument::run(&mut display, &mut sensor).unwrap();
    let count = |frame: usize, is_wanted: &dyn Fn(Rgb565) -> bool| {
        display.bounding_box().points().filter(|&at| is_wanted(frames[frame].get_pixel(at))).count()
    };
    let [cool, hot] = [1, 2].map(|frame| {
        let (white, grey) = (Rgb565::WHITE, Rgb565::new(22, 44, 22));
        assert!(count(frame, &|color| color == white) > 150 && count(frame, &|color| color == grey) > 100);
        [count(frame, &|color| color.b() > color.r()), count(frame, &|color| color.r() > color.b())]
    });
    assert!(cool[0] > 8000 && hot[1] > 8000 && cool[1] + hot[0] < 100, "{cool:?} {hot:?}");
}

/// So the page's code compiles.
#[test]
fn the_manual_quotes_its_examples() {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let sources =
        [include_str!("../../../../host/examples/plot/instrument.rs"), include_str!("manual.rs")].map(words);
    let blocks = include_str!("../../../../docs/live.md").split("```rust").skip(1);
    assert!(blocks.clone().count() >= 5);
    for block in blocks.map(|rest| words(rest.split("```").next().unwrap())) {
        assert!(sources.iter().any(|source| source.contains(&block)), "{block}");
    }
}
