//! Compressed files in a build without their decoders, as a build script has by default.

use serde_json::{Value, json};

use super::{data_uri, edited, import, primitive, push};
use crate::Folder;

fn with_draco(document: &mut Value) {
    primitive(document)["extensions"] =
        json!({"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {}}});
}

fn with_meshopt(document: &mut Value) {
    let layout = json!({"buffer": 0, "byteLength": 9, "byteStride": 4, "count": 1, "mode": "ATTRIBUTES"});
    document["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": layout});
}

#[test]
fn the_error_names_the_missing_feature() {
    let draco = edited(|document| {
        with_draco(document);
        document["accessors"][0]["bufferView"] = Value::Null;
    });
    let meshopt = edited(|document| {
        with_meshopt(document);
        document["bufferViews"][0]["buffer"] = push(document, "buffers", json!({"byteLength": 150}));
    });
    let [webp, ktx2] = [b"RIFF\0\0\0\0WEBP", b"\xABKTX 20\xBB\r\n\x1A\n"]
        .map(|signature| edited(|document| document["images"][0]["uri"] = json!(data_uri(signature))));
    for (feature, text) in [("draco", draco), ("meshopt", meshopt), ("webp", webp), ("ktx2", ktx2)] {
        let refusal = Folder::new().refusal("a.gltf", text);
        assert!(refusal.contains(&format!("features = [\"{feature}\"]")), "{refusal}");
    }
}

#[test]
fn an_uncompressed_copy_needs_no_feature() {
    assert_eq!([import(with_draco).area(), import(with_meshopt).area()], [1.0; 2]);
}
