//! Scene files, from text to a `World`.

use std::fs;
use std::path::{Path, PathBuf};

use fixel::parse::scene::{LightEntry, ObjectEntry, SceneFile, parse};
use fixel::scene::{Cull, Shading};
use fixel_host::import::Importer;
use fixel_host::reference;
use fixel_host::world::{Axis, LoadOptions, World};
use glam::DVec3;

type HostScene = SceneFile<Vec<ObjectEntry<String>>, Vec<LightEntry>>;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Loads `text` as the file `name`, beside `cube.obj`, which reaches from -1 to 1.
fn load(name: &str, text: impl AsRef<[u8]>, options: LoadOptions) -> fixel_host::Result<World> {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(in_project("fixtures/tiny/cube.obj"), folder.path().join("cube.obj")).unwrap();
    fs::write(folder.path().join("black.mtl"), "newmtl black\nKd 0 0 0\n").unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    World::load(&folder.path().join(name), &mut Importer::default(), options)
}

fn scene(text: impl AsRef<[u8]>) -> fixel_host::Result<World> {
    load("scene.json", text, LoadOptions::default())
}

#[test]
fn the_published_schema_is_current() {
    let schema = format!("{:#}\n", schemars::schema_for!(HostScene).as_value());
    let path = in_project("docs/scene.schema.json");
    if std::env::var_os("FIXEL_BLESS").is_some() {
        fs::write(&path, &schema).unwrap();
    }
    let published = fs::read_to_string(path).unwrap();
    assert!(published.lines().eq(schema.lines()), "run this test with FIXEL_BLESS=1 to rewrite the schema");
}

#[test]
fn a_device_reads_the_same_values_as_the_host() {
    for name in ["teapot", "teapot-toon", "plane", "room", "valley", "tiny/scene"] {
        let text = fs::read(in_project(&format!("fixtures/{name}.json"))).unwrap();
        let host: HostScene = serde_json::from_slice(&text).unwrap();
        let device = parse::<1, 3, 32>(&text).unwrap();
        assert_eq!(serde_json::to_value(device).unwrap(), serde_json::to_value(host).unwrap(), "{name}");
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let deep = format!("\"x\": {}", "[".repeat(100_000));
    for (second_line, cause) in [
        (r#""widht": 9"#, r#"unknown key "widht"; did you mean "width"?"#),
        (r#""lights": []"#, r#"did you mean "light"?"#),
        (r#""light": [{"type": "directional"}]"#, r#"did you mean "DirectLight"?"#),
        (r#""render": {"shading": "Gourad"}"#, r#"unknown value "Gourad"; did you mean "gouraud"?"#),
        (r#""render": {"wireframe": true}"#, "takes a name"),
        (r#""render": {"shading": toon}"#, "double quotes"),
        (r#""width": 100000"#, "width must be from 1 to 8192"),
        (r#""width": "64""#, r#"found string "64", expected a number"#),
        (r#""width": 1, "width": 2"#, "duplicate key `width`"),
        (r#""camera": {"position": [1, 2]}"#, "a list of 3 numbers"),
        (r#""camera": {"position": [1, 2, 3, 4]}"#, "more than 3 numbers"),
        (r#""camera": {"position": [0, NaN, 1]}"#, "no NaN"),
        (r#""camera": {"position": [0, 0, 0]}"#, "camera.look_at must differ from position"),
        (r#""light": [{"type": "AmbientLight"}, {"type": "PointLight"}]"#, "light[1].position is needed"),
        (r#""render": {"sky": {"zenith": 200, "horizon": 1}}"#, "sky takes a colour from 0 to 1"),
        ("// the size", "JSON has no comments"),
        (&deep, "nested more than 16 deep"),
    ] {
        let error = scene(format!("{{\n{second_line},\n\"object\": []}}")).unwrap_err();
        assert!(error.line == Some(2) && error.cause.contains(cause), "wanted {cause}, got {error}");
        assert!(error.file.unwrap().ends_with("scene.json"));
    }
    let error = scene("{\"object\": [\n{\"path\": \"cube.obj\"},\n{\"scale\": 2,\n\"path\": \"gone.obj\"}]}")
        .unwrap_err();
    assert!(error.line == Some(4) && error.cause.contains("gone.obj"), "{error}");
}

#[test]
fn files_saved_on_windows_read_like_clean_ones() {
    let text = "\u{feff}{\r\n\"width\": 64.0,\r\n\"object\": [{\"path\": \".\\\\cube.obj\"}]}\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        let world = scene(bytes).unwrap();
        assert_eq!((world.width, world.height, world.objects[0].model.triangle_count()), (64, 48, 12));
    }
}

#[test]
fn the_host_has_no_small_limits() {
    let objects = vec![format!(r#"{{"path": "{}cube.obj"}}"#, "./".repeat(200)); 1000].join(",");
    let lights = vec![r#"{"type": "AmbientLight"}"#; 1000].join(",");
    let world = scene(format!(r#"{{"object": [{objects}], "light": [{lights}]}}"#)).unwrap();
    assert_eq!((world.objects.len(), world.lights.len()), (1000, 1000));
}

#[test]
fn an_object_is_scaled_then_spun_then_rotated_about_its_pivot() {
    let placement =
        r#""position": [10, 0, 0], "pivot": [1, 0, 0], "scale": [2, 1, 1], "rotation": [90, 0, 90]"#;
    let world = scene(format!(r#"{{"object": [{{"path": "cube.obj", {placement}}}]}}"#)).unwrap();
    // +x becomes -z on the turntable, +y about x, and -x about z.
    let moved = world.objects[0].to_world(90.0).transform_point3(DVec3::new(2.0, 0.0, 0.0));
    assert!(moved.abs_diff_eq(DVec3::new(8.0, 0.0, 0.0), 1e-12), "{moved}");
}

#[test]
fn an_object_overrides_the_scene_and_an_option_overrides_both() {
    let text = r#"{"object": [{"path": "cube.obj"}, {"path": "cube.obj", "render": {"shading": "flat"}}],
                   "render": {"shading": "toon"}}"#;
    let shadings = |shading| {
        let world = load("scene.json", text, LoadOptions { shading, ..LoadOptions::default() }).unwrap();
        [0, 1].map(|index| world.objects[index].surfaces[0].shading)
    };
    assert_eq!(shadings(None), [Shading::Toon, Shading::Flat]);
    assert_eq!(shadings(Some(Shading::Unlit)), [Shading::Unlit; 2]);
}

#[test]
fn missing_depth_planes_cut_nothing_off_at_any_scale() {
    for size in [1e-6, 1.0, 1e6] {
        let camera = format!(r#""camera": {{"position": [0, 0, {}]}}"#, 5.0 * size);
        let world =
            scene(format!(r#"{{{camera}, "object": [{{"path": "cube.obj", "scale": {size}}}]}}"#)).unwrap();
        assert!((size..3.5 * size).contains(&world.camera.near) && world.camera.far > 6.5 * size);
    }
}

/// The least distance, in pixels, between anything drawn and the picture's border over a turntable.
fn margin(world: &World) -> usize {
    let background = world.background.to_array().map(|level| (level * 255.0).round() as u8);
    let margins = (0..24).flat_map(|frame| {
        let picture = reference::render(world, frame, 24, Some(1));
        let drawn = picture.chunks(3).enumerate().filter(|(_, pixel)| *pixel != background);
        let places = drawn.map(|(index, _)| (index % world.width, index / world.width));
        places.map(|(x, y)| x.min(y).min(world.width - 1 - x).min(world.height - 1 - y)).min()
    });
    margins.min().expect("nothing was drawn")
}

#[test]
fn a_bare_model_fills_the_picture_and_stays_in_it() {
    let cube = fs::read_to_string(in_project("fixtures/tiny/cube.obj")).unwrap();
    let far_away = "v 1e6 5 7\nv 1000000.3 5 7\nv 1e6 5.1 7.2\nv 1e6 5.2 7\nf 1 2 3\nf 1 2 4\n";
    for model in [&cube, far_away] {
        for size in [(128, 64), (100, 100), (80, 160)] {
            for up in [Axis::X, Axis::Y, Axis::Z] {
                let options = LoadOptions { size: Some(size), up: Some(up), ..LoadOptions::default() };
                let margin = margin(&load("model.obj", model, options).unwrap());
                assert!((1..=6).contains(&margin), "{margin} pixels at {size:?} with {up:?} up");
            }
        }
    }
}

#[test]
fn a_bare_model_shows_if_it_is_open_or_black() {
    let options = LoadOptions::default();
    let closed =
        World::load(&in_project("fixtures/tiny/cube.obj"), &mut Importer::default(), options).unwrap();
    assert!(closed.objects[0].surfaces[0].cull == Cull::Back && closed.background.max_element() < 0.2);
    let sheet = "mtllib black.mtl\nusemtl black\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let open = load("sheet.obj", sheet, options).unwrap();
    assert!(open.objects[0].surfaces[0].cull == Cull::None && open.background.min_element() > 0.6);
    let mono = load("sheet.obj", sheet, LoadOptions { monochrome: true, ..options }).unwrap();
    assert_eq!(mono.background, DVec3::ONE);
}

#[test]
fn the_up_axis_becomes_the_turntables() {
    let options = LoadOptions { up: Some(Axis::Z), ..LoadOptions::default() };
    let world = load("spike.obj", "v -1 0 0\nv 1 0 0\nv 0 0 8\nf 1 2 3\n", options).unwrap();
    let object = &world.objects[0];
    let tip = object.model.parts[0].positions.iter().find(|position| position.x == 0.0).unwrap();
    assert!(object.to_world(77.0).transform_point3(*tip).abs_diff_eq(4.0 * DVec3::Y, 1e-12));
}
