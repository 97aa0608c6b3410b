use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fixel::scene::Filter;
use fixel_host::import::Importer;
use fixel_host::model::Model;
use fixel_host::world::{LoadOptions, World};
use glam::{DVec3, Vec2, Vec3};
use image::ImageFormat;
use serde_json::{Value, json};

use crate::{Folder, encode};

/// A unit square's positions, normals and uvs, then its colours and indices as bytes.
fn buffer() -> Vec<u8> {
    let positions = [0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.];
    let floats = [&positions[..], &[0., 0., 1.].repeat(4), &[0., 1., 1., 1., 0., 0., 1., 0.]].concat();
    let bytes = floats.into_iter().flat_map(f32::to_le_bytes);
    bytes.chain([255, 0, 55, 255].repeat(4)).chain([0, 1, 2, 2, 1, 3]).collect()
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

fn square() -> Value {
    let accessor = |offset: u32, component: u32, kind: &str, count: u32| {
        json!({"bufferView": 0, "byteOffset": offset, "componentType": component, "type": kind, "count": count,
               "normalized": kind == "VEC4"})
    };
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 4, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.214, 0, 0.8], "baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": data_uri(&encode(&[[9, 9, 9, 100], [9, 9, 9, 200]], ImageFormat::Png))}],
        "accessors": [accessor(0, 5126, "VEC3", 4), accessor(48, 5126, "VEC3", 4), accessor(96, 5126, "VEC2", 4),
                      accessor(128, 5121, "VEC4", 4), accessor(144, 5121, "SCALAR", 6)],
        "bufferViews": [{"buffer": 0, "byteLength": 150}],
        "buffers": [{"byteLength": 150, "uri": data_uri(&buffer())}],
    })
}

fn edited(edit: impl FnOnce(&mut Value)) -> String {
    let mut document = square();
    edit(&mut document);
    document.to_string()
}

fn import(edit: impl FnOnce(&mut Value)) -> Model {
    Folder::new().model("a.gltf", edited(edit))
}

#[test]
fn buffers_are_embedded_beside_the_file_or_in_a_glb() {
    let mut folder = Folder::new();
    folder.write("my data.bin", buffer());
    let beside =
        folder.model("a.gltf", edited(|document| document["buffers"][0]["uri"] = json!("my%20data.bin")));

    let chunk = |kind: &[u8], mut bytes: Vec<u8>| {
        bytes.resize(bytes.len().next_multiple_of(4), b' ');
        [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
    };
    let json = edited(|document| document["buffers"][0] = json!({"byteLength": 150}));
    let chunks = [chunk(b"JSON", json.into_bytes()), chunk(b"BIN\0", buffer())].concat();
    let glb = folder
        .model("a.glb", [b"glTF\x02\0\0\0", &(chunks.len() as u32 + 12).to_le_bytes()[..], &chunks].concat());

    for model in [import(|_| {}), beside, glb] {
        assert_eq!(model.area(), 1.0);
        assert_eq!(model.parts[0].uvs, [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE], "v counts from the bottom");
    }
}

#[test]
fn nodes_place_each_instance_and_a_mirror_keeps_the_front() {
    let model = import(|document| {
        document["nodes"] = json!([
            {"translation": [0, 0, 5], "children": [1, 2]},
            {"mesh": 0, "scale": [-2, 1, 1]},
            {"mesh": 0, "translation": [3, 0, 0]},
        ]);
    });
    assert_eq!(
        (model.bounds(), model.area()),
        ([DVec3::new(-2.0, 0.0, 5.0), DVec3::new(4.0, 1.0, 5.0)], 3.0)
    );
    let part = &model.parts[0];
    for [a, b, c] in part.triangles.iter().map(|triangle| triangle.map(|at| part.positions[at as usize])) {
        assert!((b - a).cross(c - a).z > 0.0);
    }
    assert_eq!(part.normals, [Vec3::Z; 8]);
}

#[test]
fn a_skinned_mesh_follows_its_joint() {
    let model = import(|document| {
        document["scenes"][0]["nodes"] = json!([0, 1]);
        document["nodes"] = json!([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [0, 0, 2]}]);
        document["skins"] = json!([{"joints": [1]}]);
    });
    assert_eq!(model.bounds()[1], DVec3::new(1.0, 1.0, 2.0));
}

#[test]
fn a_strip_without_normals_faces_one_way() {
    let model = import(|document| {
        document["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0}, "mode": 5})
    });
    assert_eq!((model.area(), &model.parts[0].normals[..]), (1.0, &[Vec3::Z; 4][..]));
}

#[test]
fn private_attributes_and_material_extensions_are_passed_over() {
    let model = import(|document| {
        document["meshes"][0]["primitives"][0]["attributes"]["_BATCHID"] = json!(3);
        document["extensionsRequired"] = json!(["KHR_materials_unlit"]);
    });
    assert_eq!(model.area(), 1.0);
}

#[test]
fn linear_colours_become_srgb() {
    let model = import(|document| document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = json!(3));
    assert!(model.parts[0].material.color.unwrap().abs_diff_eq(DVec3::new(1.0, 0.5, 0.0), 0.002));
    assert!(model.parts[0].colors[0].abs_diff_eq(Vec3::new(1.0, 0.0, 0.5), 0.002));
}

#[test]
fn the_alpha_mode_decides_what_alpha_means() {
    for (mode, given, alphas, opacity) in [
        ("OPAQUE", [100, 200], [255, 255], 1.0),
        ("MASK", [100, 200], [0, 255], 1.0),
        ("BLEND", [100, 255], [100, 255], 0.8),
        // Glass, which would all be a hole.
        ("BLEND", [102, 102], [255, 255], 0.32),
    ] {
        let image = encode(&given.map(|alpha| [9, 9, 9, alpha]), ImageFormat::Png);
        let mut model = import(|document| {
            document["materials"][0]["alphaMode"] = json!(mode);
            document["images"][0]["uri"] = json!(data_uri(&image));
        });
        let material = model.parts.remove(0).material;
        assert_eq!(material.texture.unwrap().pixels, alphas.map(|alpha| [9, 9, 9, alpha]), "{mode}");
        assert_eq!(material.opacity as f32, opacity, "{mode}");
    }
}

#[test]
fn pixel_art_stays_sharp_unless_the_scene_says_otherwise() {
    let folder = Folder::new();
    folder.write(
        "a.gltf",
        edited(|document| {
            document["samplers"] = json!([{"magFilter": 9728}]);
            document["textures"][0]["sampler"] = json!(0);
        }),
    );
    for (style, filter) in [(json!({}), Filter::Nearest), (json!({"filter": "bilinear"}), Filter::Bilinear)] {
        let scene =
            folder.write("a.json", json!({"object": [{"path": "a.gltf"}], "render": style}).to_string());
        let world = World::load(&scene, &mut Importer::default(), LoadOptions::default()).unwrap();
        assert_eq!(world.objects[0].surfaces[0].filter, filter);
    }
}

#[test]
fn a_texture_transform_moves_the_uvs() {
    let model = import(|document| {
        document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
            json!({"KHR_texture_transform": {"offset": [0.5, 0.25], "scale": [2, 2]}});
    });
    assert_eq!(model.parts[0].uvs[3], Vec2::new(2.5, 0.75));
}

#[test]
fn damage_is_refused_with_its_cause() {
    let cases = [
        ("/accessors/0/count", json!(4_000_000_000u32), "too many triangles"),
        ("/accessors/0/count", json!(400), "past the end"),
        ("/accessors/0/type", json!("VEC2"), "too few components"),
        ("/accessors/1/count", json!(3), "one value per position"),
        ("/accessors/4/byteOffset", json!(128), "vertex index 255 is out of range"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "does not exist"),
        ("/meshes/0/primitives/0/material", json!(9), "material"),
        ("/nodes/0", json!({"children": [0]}), "inside itself"),
        ("/buffers/0/uri", json!("gone.bin"), "not found"),
    ];
    for (pointer, value, cause) in cases {
        let text = edited(|document| *document.pointer_mut(pointer).unwrap() = value);
        let message = Folder::new().refusal("a.gltf", text);
        assert!(message.contains(cause), "{pointer}: {message}");
    }
    let compressed =
        edited(|document| document["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert!(Folder::new().refusal("a.gltf", compressed).contains("KHR_draco_mesh_compression"));
}
