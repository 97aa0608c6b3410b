//! `info`, `init` and `completions`.

use std::fs;

use serde_json::json;

use crate::Folder;

#[test]
fn info_measures_a_model_and_counts_a_scene() {
    let folder = Folder::new();
    let info = folder.json("info cube.obj");
    assert_eq!(
        [&info["triangles"], &info["area"], &info["closed"]],
        [&json!(12), &json!(24.0), &json!(true)]
    );
    assert_eq!([&info["min"], &info["max"]], [&json!([-1.0, -1.0, -1.0]), &json!([1.0, 1.0, 1.0])]);
    assert!(folder.ok("info cube.obj").contains("size       2, 2, 2\n"));
    assert_eq!(folder.json("info scene.json")["lights"], 2);
}

#[test]
fn init_writes_the_scene_that_draws_the_bare_models_picture() {
    let folder = Folder::new();
    fs::create_dir(folder.path("scenes")).unwrap();
    let look = "--size 90x120 --shading toon --outline --up z";
    folder.ok(&format!("init cube.obj -o scenes/cube.json {look}"));
    assert!(String::from_utf8(folder.read("scenes/cube.json")).unwrap().contains(r#""path": "../cube.obj""#));
    folder.ok("render scenes/cube.json --frames 3 -o scene.raw");
    folder.ok(&format!("render cube.obj --frames 3 -o bare.raw {look}"));
    assert!(folder.read("scene.raw") == folder.read("bare.raw"));
}

#[test]
fn init_never_replaces_a_scene() {
    let folder = Folder::new();
    folder.ok("init cube.obj");
    folder.refused("init cube.obj --size 10x10", "cube.json: exists already");
}

#[test]
fn completions_know_the_options() {
    assert!(Folder::new().ok("completions bash").contains("gouraud"));
}
