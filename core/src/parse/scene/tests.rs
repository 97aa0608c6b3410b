extern crate std;

use std::format;
use std::string::{String, ToString};

use super::*;
use crate::scene::Shading;

fn read(text: &str) -> Result<BoundedScene<2, 2, 16>, Error> {
    parse(text.as_bytes())
}

fn refusal(keys: &str) -> String {
    let objects = if keys.contains("\"object\"") { "" } else { r#", "object": []"# };
    read(&format!("{{{keys}{objects}}}")).unwrap_err().to_string()
}

#[test]
fn reads_every_form_of_value() {
    let text = r#"{
        "$schema": "a path that is far longer than the room for paths", "version": 1, "width": 64.0, "height": 32,
        "camera": {"position": [0, 1.5e0, -3], "fov": 60},
        "object": [{"path": "a\\caf\u00e9.obj", "scale" : 2, "color": [0.1, 0.2, 0.3]},
                   {"scale":
                        [1, -2, 3], "specular": 0.5, "path": "b.obj", "render": {"shading": "toon"}}],
        "light": [{"type": "PointLight", "position": [1, 2, 3], "color": 500}],
        "render": {"dither": false, "outline": {}, "precision": "fine", "background": null}
    }"#;
    let scene = read(&format!("\u{feff}{text}")).unwrap();
    assert_eq!(scene.size(), [64, 32]);
    assert_eq!(scene.camera.unwrap().position, [0.0, 1.5, -3.0]);
    let [first, second] = &scene.object[..] else { panic!("not two objects") };
    assert_eq!(first.path, "a\\café.obj");
    assert_eq!((first.scale, first.color), (Some(Triple([2.0; 3])), Some(Triple([0.1, 0.2, 0.3]))));
    assert_eq!((second.scale, second.specular), (Some(Triple([1.0, -2.0, 3.0])), Some(Triple([0.5; 3]))));
    assert_eq!(second.render.unwrap().shading, Some(Shading::Toon));
    assert_eq!(scene.light.unwrap()[0].color, Some(Triple([500.0; 3])));
    let style = scene.render.unwrap();
    assert_eq!((style.dither, style.precision, style.background), (Some(false), Some(Precision::Fine), None));
}

#[test]
fn errors_have_a_line() {
    assert_eq!(read("{\n\"object\": [],\n\"widht\": 3}"), Err(Error::Content { line: 3 }));
    assert_eq!(read("{\n\"width\": 3\n\"object\": []}"), Err(Error::Syntax { line: 2 }));
    assert_eq!(
        read("{\"object\": [],\n\"render\": {\"cull\": \"Lumière\"}}"),
        Err(Error::Content { line: 2 })
    );
    assert_eq!(read("{\"object\": [],\n\"width\": 1.5}"), Err(Error::Content { line: 2 }));
    assert_eq!(read("{\"object\": []} x"), Err(Error::Syntax { line: 1 }));
}

#[test]
fn too_little_room_is_an_error() {
    let three = r#"{"object": [{"path": "a"}, {"path": "b"}, {"path": "c"}]}"#;
    assert_eq!(read(three), Err(Error::Content { line: 1 }));
    assert_eq!(read(r#"{"object": [{"path": "more than sixteen bytes"}]}"#), Err(Error::Content { line: 1 }));
}

#[test]
fn deep_nesting_is_refused_but_brackets_in_strings_are_not() {
    assert_eq!(read(&format!("{{\n\"$schema\": {}", "[".repeat(200_000))), Err(Error::TooDeep { line: 2 }));
    assert_eq!(too_deep(format!(r#"{{"path": "\"{}"}}"#, "[".repeat(99)).as_bytes()), None);
}

#[test]
fn every_truncation_is_an_error() {
    let text =
        r#"{"object": [{"path": "a\\b", "scale": [1, 2, 3], "color": 0.5}], "render": {"dither": true}}"#;
    assert!(read(text).is_ok());
    assert!((0..text.len()).all(|length| read(&text[..length]).is_err()));
}

#[test]
fn values_that_describe_no_picture_are_named() {
    for (keys, start) in [
        (r#""version": 2"#, "version must be 1"),
        (r#""width": 1e12"#, "width must be from 1 to 8192"),
        (r#""height": -4"#, "height must be from 1 to 8192"),
        (r#""camera": {"position": [0, null, 1]}"#, "camera.position takes numbers"),
        (r#""camera": {"position": [0, 1e999, 1]}"#, "camera.position takes numbers"),
        (r#""camera": {"position": [0, 0, 0]}"#, "camera.look_at must differ"),
        (r#""camera": {"position": [0, 5, 0]}"#, "camera.up must point across"),
        (r#""camera": {"position": [0, 0, 1], "fov": 180}"#, "camera.fov"),
        (r#""camera": {"position": [0, 0, 1], "near": 0}"#, "camera.near must be above 0"),
        (r#""camera": {"position": [0, 0, 1], "near": 2, "far": 2}"#, "camera.far must be beyond"),
        (r#""camera": {"position": [0, 0, 1], "u": [1, 0, 0]}"#, "camera.v is missing"),
        (
            r#""object": [{"path": "a", "u": [1,0,0], "v": [0,1,0], "n": [1,1,0]}]"#,
            "object[0].n must not lie",
        ),
        (r#""object": [{"path": "a"}, {"path": "b", "scale": [1, 0, 1]}]"#, "object[1].scale must not be 0"),
        (r#""object": [{"path": "a", "color": [255, 0, 0]}]"#, "object[0].color must be from 0 to 16"),
        (r#""light": [{"type": "DirectLight"}]"#, "light[0].direction is needed"),
        (r#""light": [{"type": "DirectLight", "position": [1, 1, 1]}]"#, "light[0].position is only"),
        (r#""render": {"background": [0, 128, 0]}"#, "render.background takes a colour"),
    ] {
        assert!(refusal(keys).starts_with(start), "{keys}: {}", refusal(keys));
    }
}

#[test]
fn any_string_may_use_any_escape() {
    let escaped = r#"{
        "$schema": "https:\/\/example.org\/a\/path\/that\/is\/longer\/than\/the\/room.json",
        "\u0077idth": 64, "obj\u0065ct": [{"path": "\ud83d\ude80\/\"\t.obj", "sc\u0061le": [1, 2, 3]}],
        "light": [{"type": "\u0041mbientLight"}], "render": {"shading": "t\u006Fon"}
    }"#;
    let plain = r#"{
        "$schema": "", "width": 64, "object": [{"path": "🚀/\"\t.obj", "scale": [1, 2, 3]}],
        "light": [{"type": "AmbientLight"}], "render": {"shading": "toon"}
    }"#;
    // The room for a path is less than a light's type takes.
    let [escaped, plain] = [escaped, plain].map(|text| parse::<1, 1, 11>(text.as_bytes()).unwrap());
    assert_eq!(escaped, plain);
    assert_eq!(escaped.object[0].path, "🚀/\"\t.obj");
    for bad in [r"\ud83d", r"\ude80\ud83d", r"\x41", r"\u12", r"\u+123", r"\u00é0"] {
        let text = format!("{{\n\"object\": [{{\"path\": \"{bad}\"}}]}}");
        assert_eq!(read(&text), Err(Error::Content { line: 2 }), "{bad}");
    }
}
