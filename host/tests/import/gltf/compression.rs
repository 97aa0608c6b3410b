//! Draco, meshopt, WebP and KTX2.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::DVec3;
use image::ImageFormat;
use optimesh::indexcodec::encode_index_buffer;
use optimesh::vertexcodec::encode_vertex_buffer;
use serde_json::{Value, json};

use super::{add_view, buffer, data_uri, edited, import, primitive, push};
use crate::{Folder, encode};

/// The square's positions as attribute 0 and its uvs as attribute 1, from the encoder of `draco-core` 2.3. It is
/// stored because that encoder is slow to compile.
const DRACO_SQUARE: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/AREC/wAAAAAAAQAJAwAAAgEDCQIAAQIBAQEAAwMBMAEQAwAkgkoEAAAAAP8AAAAAAAAAAAAAAAAAAAAAAIA/CAUBAQACAwFAAQAMAgAAAAEBIAAAAAD/AAAAAAAAAAAAAAAAAIA/CA==";

fn with_draco(document: &mut Value, stream: &[u8]) {
    let view = add_view(document, stream);
    for accessor in document["accessors"].as_array_mut().unwrap() {
        accessor.as_object_mut().unwrap().remove("bufferView");
    }
    document["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    primitive(document)["extensions"] = json!({"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}}});
}

#[test]
fn draco_is_decoded() {
    let stream = BASE64_STANDARD.decode(DRACO_SQUARE).unwrap();
    let model = import(|document| with_draco(document, &stream));
    assert_eq!((model.area(), model.bounds()), (1.0, [DVec3::ZERO, DVec3::new(1.0, 1.0, 0.0)]));
    let part = &model.parts[0];
    assert_eq!(part.uvs, Vec::from_iter(part.positions.iter().map(|position| position.truncate().as_vec2())));

    let refusal = Folder::new().refusal("a.gltf", edited(|document| with_draco(document, &stream[..30])));
    assert!(refusal.contains("Draco data of buffer view 1 is damaged"), "{refusal}");
}

/// Moves an accessor to a compressed view.
fn compress(document: &mut Value, accessor: usize, stream: &[u8], mut layout: Value) {
    layout["buffer"] =
        push(document, "buffers", json!({"byteLength": stream.len(), "uri": data_uri(stream)}));
    layout["byteLength"] = json!(stream.len());
    let fallback = json!({"byteLength": 48, "extensions": {"EXT_meshopt_compression": {"fallback": true}}});
    let fallback = push(document, "buffers", fallback);
    let view =
        json!({"buffer": fallback, "byteLength": 48, "extensions": {"EXT_meshopt_compression": layout}});
    document["accessors"][accessor]["bufferView"] = push(document, "bufferViews", view);
    document["accessors"][accessor]["byteOffset"] = json!(0);
}

fn with_meshopt(document: &mut Value, position_count: u64) {
    let mut stream = [0; 1000];
    // The exponential filter stores each float as a 24-bit mantissa and an 8-bit exponent, here 0.
    let mantissas = buffer()[..48]
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes) as u32)
        .collect::<Vec<_>>();
    let length = encode_vertex_buffer(&mut stream, bytemuck::cast_slice(&mantissas), 4, 12);
    let layout =
        json!({"mode": "ATTRIBUTES", "filter": "EXPONENTIAL", "count": position_count, "byteStride": 12});
    compress(document, 0, &stream[..length], layout);
    let length = encode_index_buffer(&mut stream, &[0, 1, 2, 2, 1, 3]);
    compress(document, 4, &stream[..length], json!({"mode": "TRIANGLES", "count": 6, "byteStride": 2}));
    document["accessors"][4]["componentType"] = json!(5123);
    document["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
}

#[test]
fn meshopt_is_decoded() {
    let model = import(|document| with_meshopt(document, 4));
    assert_eq!(format!("{model:?}"), format!("{:?}", import(|_| {})));
    for count in [400, 4_000_000_000] {
        let refusal = Folder::new().refusal("a.gltf", edited(|document| with_meshopt(document, count)));
        assert!(refusal.contains("meshopt data of buffer view 1 is damaged"), "{refusal}");
    }
}

/// A 4x4 KTX2 file with one UASTC block of one colour.
fn ktx2(rgba: [u8; 4]) -> Vec<u8> {
    // Format, type size, width, height, depth, layers, faces, levels and supercompression.
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 0];
    // The offset and length of the data format descriptor, and no key-value or global data.
    let index = [104, 44, 0, 0, 0, 0, 0, 0];
    // The level's offset, length and uncompressed length, in 64 bits each.
    let level = [160, 0, 16, 0, 16, 0];
    // Colour model 166 is UASTC. Its one sample is 128 bits of RGBA. Padding follows.
    let descriptor = [
        44,
        0,
        40 << 16 | 2,
        2 << 16 | 1 << 8 | 166,
        3 << 8 | 3,
        16,
        0,
        3 << 24 | 127 << 16,
        0,
        0,
        u32::MAX,
        0,
        0,
        0,
    ];
    let words = [&header[..], &index, &level, &descriptor].concat();
    // Mode 8, the solid colour, has the 5-bit code 0x17.
    let block = u128::from(u32::from_le_bytes(rgba)) << 5 | 0x17;
    [&b"\xABKTX 20\xBB\r\n\x1A\n"[..], bytemuck::cast_slice(&words), &block.to_le_bytes()].concat()
}

#[test]
fn webp_and_ktx2_textures_are_decoded() {
    let color = [200, 100, 50, 255];
    for (extension, file) in
        [("EXT_texture_webp", encode(&[color; 16], ImageFormat::WebP)), ("KHR_texture_basisu", ktx2(color))]
    {
        let model = import(|document| {
            document["images"][0]["uri"] = json!(data_uri(&file));
            document["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
            document["extensionsRequired"] = json!([extension]);
        });
        assert_eq!(model.parts[0].material.texture.as_ref().unwrap().pixels, [color; 16], "{extension}");
    }
}
