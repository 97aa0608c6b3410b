//! Every scene in `fixtures/`, in any band and against the reference.

use std::fs;
use std::path::{Path, PathBuf};

use fixel::pixel::Format;
use fixel_host::bake::{BakeOptions, bake};
use fixel_host::compare::Difference;
use fixel_host::import::Importer;
use fixel_host::reference;
use fixel_host::render::{Player, RenderOptions};
use fixel_host::world::{LoadOptions, World, is_scene};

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
    let scenes: Vec<_> = paths.map(load).collect();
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
fn under_one_pixel_in_a_hundred_is_over_eight_levels_from_the_reference() {
    for (path, world) in scenes() {
        let [picture] = first_frames(&world, Format::Rgb888, [0]);
        let share =
            Difference::between(&picture, &reference::render(&world, 0, 1, None)).unwrap().share_over(8);
        println!("{path:?}: {:.3}%", 100.0 * share);
        assert!(share < 0.01, "{path:?}: {share}");
    }
}
