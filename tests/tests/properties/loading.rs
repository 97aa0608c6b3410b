//! A scene that the core loads by itself looks as the host's reference draws it.

use fixel::parse::load::Storage;
use fixel::parse::{ErrorKind, scene};
use fixel::scene::Scene;
use fixel::{Fast, Fine};
use fixel_host::import::Importer;
use fixel_host::world::{LoadOptions, World};
use serde_json::{Value, json};

use crate::canvas::Mode;
use crate::compare::{Expected, Ties, Tolerance};

const CUBE: &str = include_str!("../../../fixtures/tiny/cube.obj");
const TILES: &str = include_str!("../../../fixtures/tiny/tiles.ppm");
/// Concave, with vertex colours, a gap, and a face that comes before its vertices.
const DART: &str = "f 1 2 3 4\nv 0 2 0 1 0 0\nv -2 -2 0 0 1 0\nv 0 -1 0 0 0 1\nv 2 -2 0 1 1 1\nv nan 0 0\n";

fn assert_looks_like_the_reference(model: &str, text: &str) {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in [("cube.obj", model), ("tiles.ppm", TILES), ("scene.json", text)] {
        std::fs::write(folder.path().join(name), contents).unwrap();
    }
    let path = folder.path().join("scene.json");
    let world = World::load(&path, &mut Importer::default(), LoadOptions::default()).unwrap();

    let (file, mut words) = (scene::parse::<2, 3, 16>(text.as_bytes()).unwrap(), [u32::MAX; 1200]);
    let mut files = [("cube.obj", model.as_bytes()), ("tiles.ppm", TILES.as_bytes())];
    let Scene { camera, objects, lights, look } =
        file.load::<Fine>(&mut files, &mut Storage::new(&mut words)).unwrap();
    let canvas = Mode::FINE.canvas(file.size().map(|side| side as u16));
    let scene = Scene { camera, objects: objects.to_vec(), lights: lights.to_vec(), look };
    let (picture, expected) = (canvas.draw(&scene, canvas.area()).unwrap(), Expected::of(&world));

    assert!(
        picture.pixels().filter(|&at| picture.color(at) != picture.color([0, 0])).count() > 100,
        "{text}"
    );
    let wrong =
        expected.wrong_pixels(&picture.colors(), Tolerance { ties: Ties::NONE, ..Tolerance::FINE }).len();
    assert!(wrong <= 3, "{wrong} pixels differ in {text}");
}

fn scene_with(changes: Value) -> String {
    let mut scene = json!({"width": 96, "camera": {"position": [3, 3, 7]}, "object": [{"path": "cube.obj"}]});
    scene.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    scene.to_string()
}

#[test]
fn every_key_and_default_means_what_it_does_on_the_host() {
    assert_looks_like_the_reference(CUBE, include_str!("../../../fixtures/tiny/scene.json"));
    assert_looks_like_the_reference(DART, &scene_with(json!({"render": {"shading": "unlit"}})));
    let posed = |up| {
        json!({"object": [{"path": "cube.obj", "texture": "tiles.ppm", "up": up, "scale": [1.5, -0.5, 1],
            "rotation": [10, 380, -30], "pivot": [0.5, 1, 0], "position": [0, 0.5, 1], "wrap": "clamp"}]})
    };
    let wrapped =
        |u, v| json!({"object": [{"path": "cube.obj", "texture": "tiles.ppm", "wrap": u, "wrap_v": v}]});
    for changes in [
        json!({}),
        posed("x"),
        wrapped("mirror", "clamp"),
        wrapped("repeat", "mirror"),
        posed("y"),
        posed("z"),
        json!({"camera": {"position": [0.5, 2, -7], "u": [1, 0, 0], "v": [0, 1.2, 0], "n": [0, 0, 1], "near": 5.5}}),
        json!({"camera": {"position": [0, 7000, 0], "look_at": [0.3, 0, 0], "up": [1, 0, -1], "fov": 0.04}}),
        json!({"object": [
                {"path": "cube.obj", "u": [0, 1, 0], "v": [1, 0.3, 0], "n": [0, 0, 1], "color": [1, 0.5, 0.2],
                    "specular": 0.5, "shininess": 8, "emissive": 0.1},
                {"path": "cube.obj", "position": [2, 0, 0], "render": {"shading": "flat", "cull": "none"}}],
            "light": [{"type": "PointLight", "position": [1, 3, 4], "color": 12}, {"type": "AmbientLight", "color": 0.1}],
            "render": {"background": [0.2, 0.4, 0.6], "outline": {"color": [1, 0, 0]}, "tonemap": "none"}}),
    ] {
        assert_looks_like_the_reference(CUBE, &scene_with(changes));
    }
}

#[test]
fn shapes_and_lines_look_as_on_the_host() {
    let kite = "v 0 3 0\nv -3 0 0\nv 0 -3 1\nv 3 0 0\nv nan 0 0\nv 0 0 3\nl 1 2 3 4 1 3\nl 2 4 5 1\np 5 6\n";
    let lined =
        json!({"object": [{"path": "cube.obj", "lines": true, "rotation": [0, 20, 0], "scale": 0.9}]});
    assert_looks_like_the_reference(kite, &scene_with(json!({})));
    assert_looks_like_the_reference(&format!("{kite}v 2 2 -1\nf 1 4 7\n"), &scene_with(lined));
    let shapes = json!({"object": [{"shape": "cube", "texture": "tiles.ppm", "scale": 2},
        {"shape": "cylinder", "segments": 6, "position": [2, 0, 0]}]});
    assert_looks_like_the_reference(CUBE, &scene_with(shapes));
}

#[test]
fn objects_share_what_they_load_and_errors_name_the_key() {
    let textured = json!({"path": "cube.obj", "texture": "tiles.ppm", "render": {"mipmaps": true}});
    let file =
        scene::parse::<2, 2, 16>(scene_with(json!({"object": [textured, textured]})).as_bytes()).unwrap();
    let (mut files, mut words) = ([("cube.obj", CUBE.as_bytes()), ("tiles.ppm", TILES.as_bytes())], [0; 512]);
    let scene = file.load::<Fast>(&mut files, &mut Storage::new(&mut words)).unwrap();
    let [one, other] =
        [0, 1].map(|index| (scene.objects[index].mesh, scene.objects[index].material.texture.unwrap()));
    assert!(std::ptr::eq(one.0.words(), other.0.words()) && std::ptr::eq(one.1.words(), other.1.words()));
    assert!(one.1.has_mipmaps());

    files[1].1 = b"P2 2 1 9\n1\n10";
    let error = file.load::<Fast>(&mut files, &mut Storage::new(&mut [0; 512])).unwrap_err();
    assert!(error.to_string().starts_with("object[0].texture: line 3: "), "{error}");
}

#[test]
fn what_only_a_bake_can_do_is_refused_by_key() {
    let mut words = [0; 512];
    let mesh = Storage::new(&mut words).mesh::<Fast>(CUBE.as_bytes()).unwrap();
    for (changes, start) in [
        (json!({"camera": null}), "camera is needed"),
        (json!({"object": [{"path": "other.obj"}]}), "object[0].path names"),
        (json!({"object": [{"path": "cube.obj", "texture": "a.ppm"}]}), "object[0].texture names"),
        (json!({"object": [{"path": "cube.obj", "position": [0, 4e4, 0]}]}), "object[0].position takes"),
        (json!({"object": [{"path": "cube.obj", "scale": 1e-6}]}), "object[0].scale must"),
        (
            json!({"object": [{"path": "cube.obj", "u": [3, 0, 0], "v": [0, 1, 0], "n": [0, 0, 1]}]}),
            "object[0].u must",
        ),
        (json!({"light": [{"type": "AmbientLight", "color": 1e6}]}), "light[0].color takes"),
        (json!({"object": [{"path": "cube.obj", "alpha": "mask"}]}), "object[0].alpha needs"),
        (json!({}), "light is missing"),
    ] {
        let file = scene::parse::<1, 1, 16>(scene_with(changes).as_bytes()).unwrap();
        let fault = file.to_scene(|path| (path == "cube.obj").then_some(mesh), |_| None).unwrap_err();
        assert!(fault.to_string().starts_with(start), "{fault}");
    }
}

#[test]
fn storage_of_any_size_gives_the_same_mesh_or_an_error_and_keeps_the_rest() {
    let mut ample = [0; 512];
    let expected = Storage::new(&mut ample).mesh::<Fast>(CUBE.as_bytes()).unwrap().words();
    for len in 0..512 {
        let mut words = vec![u32::MAX; len];
        let mut storage = Storage::new(&mut words);
        let loaded =
            storage.mesh::<Fast>(CUBE.as_bytes()).map(|mesh| mesh.words()).map_err(|error| error.kind);
        assert!(loaded == Ok(expected) || (len < 360 && loaded == Err(ErrorKind::StorageFull)), "{len}");
        assert_eq!(storage.into_unused().len(), len - loaded.map_or(0, <[u32]>::len));
    }
}

#[test]
fn a_bad_file_is_an_error_with_its_line() {
    let fault = |error: fixel::parse::Error| (error.line, error.kind);
    let mut words = [0; 512];
    let mut storage = Storage::new(&mut words);
    let zigzag =
        "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\nf 1 2 3 4 5 6 7 8\n";
    for (model, expected) in [
        ("v 0 0 0\nf 1 1 2\n", (2, ErrorKind::NoSuchVertex)),
        ("v 0 0 0\nv 40000 0 0\n", (2, ErrorKind::NumberTooLarge)),
        ("v 0 0 0\n", (1, ErrorKind::NoFaces)),
        ("v 0 0 0\nv nan 0 0\nf 1 1 2\n", (3, ErrorKind::NotFinite)),
        (zigzag, (9, ErrorKind::ComplexFace)),
    ] {
        assert_eq!(storage.mesh::<Fast>(model.as_bytes()).map_err(fault).unwrap_err(), expected);
    }
    assert_eq!(
        storage.texture(b"P2 2 1 9\n1\n10").map_err(fault).unwrap_err(),
        (3, ErrorKind::SampleTooLarge)
    );
    assert_eq!(
        Storage::new(&mut [0; 4]).texture(b"P1 1 1 0").map_err(fault).unwrap_err(),
        (1, ErrorKind::StorageFull)
    );
}
