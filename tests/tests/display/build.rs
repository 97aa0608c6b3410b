//! What a build script bakes.

use std::fs;
use std::path::Path;

use fixel_host::bake::Report;
use fixel_host::build::{Bake, Chip, Format};

use crate::{in_repository, scene};

fn teapot(input: &str) -> Bake {
    Bake::new(in_repository(input), [64, 64], Format::Rgb565)
}

/// The triangles, the longest texture side, the bytes and the warnings.
fn facts(bake: Bake) -> (usize, u16, usize, Vec<String>) {
    let outcome = bake.run();
    let baked = outcome.baked.unwrap();
    let texture = scene(&baked).objects[0].material.texture.unwrap();
    assert_eq!(texture.format(), fixel::asset::TexelFormat::Rgb565);
    let triangles = Report::of(&baked.pack()).unwrap().triangles;
    (triangles, texture.size()[0].max(texture.size()[1]), baked.bytes().len(), outcome.warnings)
}

#[test]
fn a_bare_model_is_reduced_to_what_the_picture_shows_and_says_so() {
    let (triangles, side, _, warnings) = facts(teapot("fixtures/models/teapot.obj"));
    assert!((400..=512).contains(&triangles) && side == 64);
    assert!(warnings[0].contains(&format!("teapot.obj: simplified from 3150 to {triangles} triangles")));
    assert!(warnings[1].contains("textures shrunk from 256 to 64") && warnings.len() == 2);
}

#[test]
fn limits_that_are_asked_for_replace_the_defaults() {
    let (triangles, side, _, warnings) =
        facts(teapot("fixtures/models/teapot.obj").max_triangles(9999).max_texture(128));
    assert_eq!((triangles, side, warnings.len()), (3150, 128, 0));
}

#[test]
fn a_scene_is_reduced_only_to_fit_the_flash() {
    let (triangles, side, bytes, warnings) = facts(teapot("fixtures/teapot.json"));
    assert_eq!((triangles, side, warnings.len()), (3150, 256, 0));
    assert_eq!(facts(teapot("fixtures/teapot.json").flash(bytes)).2, bytes);
    for budget in [bytes - 1, 12_000] {
        let (_, _, bytes, warnings) = facts(teapot("fixtures/teapot.json").flash(budget));
        assert!(bytes <= budget && !warnings.is_empty());
    }
    for bake in [
        teapot("fixtures/teapot.json").flash(1000),
        teapot("fixtures/teapot.json").max_triangles(3150).flash(20_000),
    ] {
        let error = bake.run().baked.unwrap_err().to_string();
        assert!(error.contains("teapot.json") && error.contains("bytes of flash"), "{error}");
    }
}

#[test]
fn a_ram_budget_lowers_the_bands_unless_their_height_is_given() {
    let wide = || Bake::new(in_repository("fixtures/tiny/cube.obj"), [400, 240], Format::Mono);
    let rows = |bake: Bake| bake.run().layout.unwrap().rows;
    assert_eq!(rows(wide().ram(1 << 20)), 16);
    let lowered = rows(wide().ram(16 * 1024));
    assert_eq!(rows(wide().ram(16 * 1024).rows(lowered)), lowered);
    assert!(wide().ram(16 * 1024).rows(lowered + 1).run().baked.unwrap_err().cause.contains("`.rows("));
    assert!(wide().ram(1024).run().baked.unwrap_err().cause.contains("bytes of RAM"));
}

#[test]
fn a_chips_budget_goes_to_code_then_bands_then_the_pack() {
    let folder = tempfile::tempdir().unwrap();
    let pack = folder.path().join("teapot.fxl");
    let bake = Bake::new(in_repository("fixtures/teapot.json"), [240, 240], Format::Rgb565);
    fs::write(&pack, bake.run().baked.unwrap().bytes()).unwrap();
    let layout = |bake: Bake, kib: usize| {
        let layout = bake.ram(kib * 1024).run().layout.unwrap();
        assert!(layout.ram.iter().map(|(_, bytes)| bytes).sum::<usize>() <= kib * 1024);
        layout
    };
    let on = |chip| Bake::pack(&pack).chip(chip);
    let [small, medium, large] = [24, 128, 600].map(|kib| layout(on(Chip::Rp2040), kib));
    assert!(small.code_bytes == 0 && !small.pack_in_ram);
    assert!(medium.code_bytes > 0 && !medium.pack_in_ram && medium.rows > 2 * small.rows);
    assert!(large.pack_in_ram && medium.copied_words.is_empty());

    // Between those, only the mesh is copied, and the scene then reads it from the copy.
    let copied = layout(on(Chip::Rp2350), 128).copied_words;
    let baked = Bake::pack(&pack).run().baked.unwrap();
    let (copy, mut objects) = (baked.pack().words()[copied.clone()].to_vec(), scene(&baked).objects);
    fixel::pack::copy::use_copy(&mut objects, &baked.pack(), copied.start, &copy);
    assert!(std::ptr::eq(objects[0].mesh.words(), &copy[..]));
    assert_eq!(objects[0].mesh.triangle_count(), 3150);

    assert!(layout(on(Chip::Rp2040).color_buffers(2), 128).rows < medium.rows);
    // Its flash is nearly as fast as its RAM.
    let stm32 = layout(on(Chip::Stm32f411), 128);
    assert!(stm32.code_bytes == 0 && stm32.rows > medium.rows);
    assert!(Bake::pack(&pack).palette(4).run().baked.unwrap_err().cause.contains("as it was baked"));
}

fn names(bake: &Bake) -> Vec<String> {
    let name = |path: &Path| path.file_name().unwrap().to_string_lossy().into_owned();
    let mut names: Vec<_> = bake.run().files.iter().map(|path| name(path)).collect();
    names.sort();
    names
}

#[test]
fn every_input_is_watched_even_after_a_failure() {
    assert_eq!(
        names(&teapot("fixtures/teapot.json")),
        ["teapot-glaze.png", "teapot.json", "teapot.mtl", "teapot.obj"]
    );
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("scene.json"), r#"{"object": [{"path": "ship.obj"}]}"#).unwrap();
    let bake = Bake::new(folder.path().join("scene.json"), [64, 64], Format::Mono);
    assert!(bake.run().baked.unwrap_err().to_string().contains("scene.json:1: "));
    assert_eq!(names(&bake), ["scene.json", "ship.obj"]);
}
