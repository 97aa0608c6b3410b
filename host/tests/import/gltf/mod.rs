//! Edits one small glTF document, a textured unit square, to give it each trait in turn.

#[cfg(feature = "cli")]
mod compression;
#[cfg(not(any(feature = "draco", feature = "meshopt", feature = "webp", feature = "ktx2")))]
mod features;
mod files;
mod materials;
mod nodes;
mod rigs;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fixel_host::model::Model;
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

/// Appends `item` to one of the document's lists, and returns its index.
fn push(document: &mut Value, list: &str, item: Value) -> Value {
    let list = document[list].as_array_mut().unwrap();
    list.push(item);
    json!(list.len() - 1)
}

fn add_view(document: &mut Value, bytes: &[u8]) -> Value {
    let buffer = push(document, "buffers", json!({"byteLength": bytes.len(), "uri": data_uri(bytes)}));
    push(document, "bufferViews", json!({"buffer": buffer, "byteLength": bytes.len()}))
}

fn add_floats<const N: usize>(document: &mut Value, elements: &[[f32; N]]) -> Value {
    let view = add_view(document, bytemuck::cast_slice(elements.as_flattened()));
    let kind = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
    let accessor = json!({"bufferView": view, "componentType": 5126, "type": kind, "count": elements.len()});
    push(document, "accessors", accessor)
}

/// A texture of one row, as a material refers to it.
fn add_texture(document: &mut Value, pixels: &[[u8; 4]]) -> Value {
    let image = push(document, "images", json!({"uri": data_uri(&encode(pixels, ImageFormat::Png))}));
    json!({"index": push(document, "textures", json!({"source": image}))})
}

fn primitive(document: &mut Value) -> &mut Value {
    &mut document["meshes"][0]["primitives"][0]
}
