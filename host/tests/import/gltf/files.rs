//! The container, buffers and accessors: what is optional, exporters' slips, and damage.

use glam::{DVec3, Vec2, Vec3};
use serde_json::{Value, json};

use super::{add_floats, add_view, buffer, edited, import, primitive, push};
use crate::Folder;

fn glb(json: &str, padding: u8) -> Vec<u8> {
    let chunk = |kind: &[u8], mut bytes: Vec<u8>| {
        bytes.resize((bytes.len() + 1).next_multiple_of(4), padding);
        [&(bytes.len() as u32).to_le_bytes(), kind, &bytes].concat()
    };
    let chunks = [chunk(b"JSON", json.into()), chunk(b"BIN\0", buffer())].concat();
    [b"glTF\x02\0\0\0", &(chunks.len() as u32 + 12).to_le_bytes()[..], &chunks].concat()
}

#[test]
fn buffers_are_embedded_beside_the_file_or_in_a_glb() {
    let mut folder = Folder::new();
    folder.write("my data.bin", buffer());
    let beside =
        folder.model("a.gltf", edited(|document| document["buffers"][0]["uri"] = json!("my%20data.bin")));

    let json = edited(|document| document["buffers"][0] = json!({"byteLength": 150}));
    let glb = folder.model("a.glb", glb(&json, b' '));

    for model in [import(|_| {}), beside, glb] {
        assert_eq!(model.area(), 1.0);
        assert_eq!(model.parts[0].uvs, [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE], "v counts from the bottom");
    }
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
fn damage_is_refused_with_its_cause() {
    let cases = [
        ("/accessors/4/count", json!(4_000_000_000u32), "too many triangles"),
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
    let unknown = edited(|document| document["extensionsRequired"] = json!(["ACME_nurbs"]));
    assert!(Folder::new().refusal("a.gltf", unknown).contains("ACME_nurbs"));
}

#[test]
fn a_child_that_is_listed_as_a_root_shows_once() {
    let with_roots = |roots: Value| {
        let model = import(|document| {
            push(document, "nodes", json!({"children": [0]}));
            document["scenes"][0]["nodes"] = roots;
        });
        format!("{model:?}")
    };
    assert_eq!(with_roots(json!([0, 1, 1])), with_roots(json!([1])));
}

#[test]
fn optional_parts_and_exporters_slips_change_nothing() {
    type Edit = fn(&mut Value);
    let edits: [(&str, Edit); 12] = [
        ("an empty scene", |document| _ = push(document, "scenes", json!({}))),
        ("an empty first scene", |document| document["scenes"] = json!([{}, {"nodes": [0]}])),
        ("no scenes", |document| _ = document.as_object_mut().unwrap().remove("scenes")),
        ("no nodes", |document| (document["scenes"], document["nodes"]) = (json!([]), json!([]))),
        ("extras of every type", |document| {
            document["extras"] = (0..300).fold(json!(1), |inner, _| json!([inner]));
            (document["nodes"][0]["extras"], document["asset"]["extras"]) = (Value::Null, json!("text"));
        }),
        ("a channel without a node", |document| {
            document["animations"] = json!([{"channels": [{"sampler": 0, "target": {"path": "pointer"}}]}]);
        }),
        ("an unused accessor without a view", |document| {
            push(document, "accessors", json!({"componentType": 5126, "type": "VEC3", "count": 9}));
        }),
        ("whole numbers with a point", |document| document["accessors"][4]["count"] = json!(6.0)),
        ("a stride of 0", |document| document["bufferViews"][0]["byteStride"] = json!(0)),
        ("a texCoord of -1", |document| {
            document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = json!(-1);
        }),
        ("a sampler of zeros", |document| {
            document["samplers"] = json!([{"magFilter": 0, "minFilter": -1, "wrapS": 0}]);
            document["textures"][0]["sampler"] = json!(0);
        }),
        ("a primitive without positions", |document| {
            push(&mut document["meshes"][0], "primitives", json!({"attributes": {}}));
        }),
    ];
    let clean = format!("{:?}", import(|_| {}));
    for (name, edit) in edits {
        // An animation gives the model a rig, even if it moves nothing.
        let mut model = import(edit);
        if model.rig.take().is_some() {
            assert_eq!(name, "a channel without a node");
            model.parts.iter_mut().for_each(|part| part.bindings.clear());
        }
        assert_eq!(format!("{model:?}"), clean, "{name}");
    }
    let json = edited(|document| document["buffers"][0] = json!({"byteLength": 150}));
    assert_eq!(format!("{:?}", Folder::new().model("a.glb", glb(&json, 0))), clean, "JSON padded with zeros");
}

#[test]
fn an_accessor_without_a_view_is_zeros_but_for_its_sparse_elements() {
    let model = import(|document| {
        let indices = add_view(document, &[1, 2]);
        let values = add_view(document, bytemuck::cast_slice(&[4f32, 0., 0., 0., 3., 0.]));
        document["accessors"][0] = json!({"componentType": 5126, "type": "VEC3", "count": 4, "sparse":
            {"count": 2, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}}});
        document["accessors"][4]["count"] = json!(3);
    });
    assert_eq!(model.parts[0].positions, [DVec3::ZERO, DVec3::X * 4.0, DVec3::Y * 3.0]);
}

#[test]
fn lines_and_points_are_kept_beside_faces() {
    let ends = |mode: u32| {
        let model = import(|document| {
            let positions = add_floats(document, &[[0., 0., 0.], [1., 0., 0.], [2., 0., 0.], [3., 0., 0.]]);
            let lines = json!({"attributes": {"POSITION": positions}, "mode": mode});
            push(&mut document["meshes"][0], "primitives", lines);
        });
        let [faces, lines] = &model.parts[..] else { panic!("{} parts", model.parts.len()) };
        assert!(!faces.is_lines && lines.is_lines);
        Vec::from_iter(
            lines.triangles.iter().map(|&[a, b, _]| [a, b].map(|at| lines.positions[at as usize].x as u8)),
        )
    };
    assert_eq!(ends(0), [[0, 0], [1, 1], [2, 2], [3, 3]]);
    assert_eq!(ends(1), [[0, 1], [2, 3]]);
    assert_eq!(ends(2), [[0, 1], [1, 2], [2, 3], [3, 0]]);
    assert_eq!(ends(3), [[0, 1], [1, 2], [2, 3]]);
}

#[test]
fn what_is_left_out_is_named_in_one_warning() {
    let mut folder = Folder::new();
    folder.model("clean.gltf", edited(|_| {}));
    assert_eq!(folder.importer.warnings(), [""; 0]);
    let text = edited(|document| {
        document["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_materials_unlit"]);
        document["cameras"] = json!([{}]);
        document["materials"][0]["normalTexture"] = json!({"index": 0});
    });
    folder.model("a.gltf", text);
    let [warning] = folder.importer.warnings() else { panic!("{:?}", folder.importer.warnings()) };
    assert!(warning.ends_with("a.gltf: left out: KHR_materials_sheen, cameras, normal maps"), "{warning}");
}

#[test]
fn version_1_is_refused_as_that() {
    let refusal = Folder::new().refusal("a.gltf", r#"{"asset": {"version": "1.0"}, "nodes": {"root": {}}}"#);
    assert!(refusal.contains("only glTF 2.0"), "{refusal}");
}

#[test]
fn a_glb_that_is_cut_short_anywhere_is_refused() {
    let file = glb(
        &edited(|document| {
            document["buffers"][0] = json!({"byteLength": 150});
            primitive(document)["material"] = Value::Null;
        }),
        b' ',
    );
    let mut folder = Folder::new();
    for length in (0..40).chain((40..file.len() - 2).step_by(37)) {
        assert!(folder.refusal("a.glb", &file[..length]).starts_with("a.glb"));
    }
}
