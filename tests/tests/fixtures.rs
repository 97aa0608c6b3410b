//! Every scene in `fixtures/`, in any band and against the reference.

#[expect(dead_code, reason = "the property tests use the rest")]
#[path = "properties/compare.rs"]
mod compare;

use std::fs;
use std::path::{Path, PathBuf};

use compare::{Expected, Tolerance};
use fixel::pixel::Format;
use fixel::{Extent, Fast, Renderer, Scratch};
use fixel_host::bake::{BakeOptions, bake};
use fixel_host::compare::Difference;
use fixel_host::import::Importer;
use fixel_host::reference;
use fixel_host::render::{Player, RenderOptions, scene_of, to_rgb};
use fixel_host::world::{LoadOptions, Precision, World, is_scene};

fn scenes() -> Vec<(PathBuf, World)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures");
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| is_scene(path)).chain([folder.join("tiny/scene.json")]);
    let load = |path: PathBuf| {
        let mut importer = Importer::default();
        let world = World::load(&path, &mut importer, LoadOptions::default()).unwrap();
        assert!(importer.warnings().is_empty(), "{:?}", importer.warnings());
        (path, world)
    };
    // Levels of detail change the picture on purpose. `properties/levels.rs` holds them to bounds of their own.
    let is_exact = |(_, world): &(_, World)| world.objects.iter().all(|object| object.detail.lod.is_none());
    let scenes: Vec<_> = paths.map(load).filter(is_exact).collect();
    assert!(scenes.len() > 5);
    scenes
}

fn first_frames<const N: usize>(world: &World, format: Format, bands: [usize; N]) -> [Vec<u8>; N] {
    let baked = bake(world, &BakeOptions { format, ..BakeOptions::default() }).unwrap();
    bands.map(|rows| {
        let options = RenderOptions { band: Some(rows), threads: Some(1) };
        Player::new(&baked, options).unwrap().draw(0, 1).unwrap().to_vec()
    })
}

#[test]
fn band_height_changes_no_byte() {
    for (path, world) in scenes() {
        for format in [Format::Rgb565, Format::Rgb888] {
            let [whole, ones, sevens] = first_frames(&world, format, [0, 1, 7]);
            assert!(whole == ones && whole == sevens, "{path:?} in {format:?}");
        }
    }
}

#[test]
fn one_buffer_changes_no_byte_and_makes_higher_bands_of_a_narrow_model() {
    const ROWS: u16 = 10;
    for ((path, world), half_resolution) in scenes().iter().flat_map(|scene| [(scene, false), (scene, true)])
    {
        let world = World { precision: Precision::Fast, ..world.clone() };
        let baked = bake(&world, &BakeOptions { format: Format::Rgb565, ..BakeOptions::default() }).unwrap();
        let (pack, mut scene) = (baked.pack(), scene_of(&baked.pack()).unwrap());
        scene.look.half_resolution = half_resolution;
        let renderer =
            Renderer::<Fast>::new(pack.width(), pack.height(), pack.format()).with_room_for(pack.styles());
        let bands = |colors: usize, depths: usize| {
            let (mut color, mut depth) = (vec![0xA5A5; colors], vec![0xFFFE; depths]);
            let mut scratch = Scratch::with_extents(vec![Extent::EMPTY; scene.extent_count()]);
            let (mut frame, mut bands) = (renderer.frame(&scene, &mut scratch).unwrap(), Vec::new());
            while let Some(band) = frame.next_band(&mut color, &mut depth).unwrap() {
                bands.push(band.into_bytes().to_vec());
            }
            bands
        };
        let apart = bands(renderer.color_len(ROWS), renderer.depth_len(ROWS));
        let together = bands(renderer.one_buffer_len(ROWS), 0);
        assert!(together.concat() == apart.concat(), "{path:?}, halved: {half_resolution}");
        if path.ends_with("teapot.json") {
            assert!(
                together.len() <= apart.len() * 3 / 4,
                "{} bands, and {} apart",
                together.len(),
                apart.len()
            );
        }
    }
}

#[test]
fn under_one_pixel_in_a_hundred_is_over_eight_levels_from_the_reference() {
    for (path, world) in scenes() {
        let [picture] = first_frames(&world, Format::Rgb888, [0]);
        let share =
            Difference::between(&picture, &reference::render(&world, 0, 1, None)).unwrap().share_over(8);
        println!("{path:?}: {:.3}%", 100.0 * share);
        assert!(share < 0.01, "{path:?}: {share}");
    }
}

/// RGB565 has kernels of its own, which are the ones that a microcontroller runs.
#[test]
fn under_one_pixel_in_a_thousand_is_wrong_in_either_precision() {
    // The fixtures' textures have more than 5 bits, so the mean of a tile is no closer than a pixel.
    let dithered = Tolerance { tile_levels: None, ..Tolerance::FAST.dithered() };
    for (path, world) in scenes() {
        let expected = Expected::of(&world);
        for (precision, format, dither, tolerance) in [
            (Precision::Fast, Format::Rgb565, false, Tolerance::FAST),
            (Precision::Fast, Format::Rgb565, true, dithered),
            (Precision::Fine, Format::Rgb888, false, Tolerance::FINE),
        ] {
            let [bytes] =
                first_frames(&World { precision, dither: Some(dither), ..world.clone() }, format, [0]);
            let picture = to_rgb(format, world.width, world.height, &bytes);
            let wrong = expected.wrong_pixels(picture.as_chunks().0, tolerance);
            let share = wrong.len() as f64 / (world.width * world.height) as f64;
            let case = format!("{:?} in {format:?}, dither {dither}", path.file_name().unwrap());
            println!("{case}: {share:.1e}");
            assert!(share < 0.001, "{case}: {share}, such as {:?}", wrong[0]);
        }
    }
}
