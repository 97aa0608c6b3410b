//! Decompresses buffer views for `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use bytemuck::Pod;
use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter as filters;

use super::document::Meshopt;

const DAMAGED: &str = "is damaged";
/// No stream is smaller than its data by more than this: 4 bytes of 256 vertices take at least a byte.
const MAX_RATIO: usize = 1024;

/// The error completes a sentence about the data.
pub fn decompress(view: &Meshopt, compressed: &[u8]) -> Result<Vec<u8>, &'static str> {
    let (count, stride) = (view.count.0, view.byte_stride.0);
    if count.saturating_mul(stride) > MAX_RATIO * compressed.len() {
        return Err(DAMAGED);
    }
    // The decoders take the layouts below on trust.
    match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            let mut bytes = zeros(count * stride)?;
            decode_vertex_buffer(&mut bytes, count, stride, compressed).map_err(|_| DAMAGED)?;
            match (view.filter.as_deref().unwrap_or("NONE"), stride) {
                ("NONE", _) => {}
                ("OCTAHEDRAL", 4) => filter(&mut bytes, filters::decode_filter_oct8),
                ("OCTAHEDRAL", 8) => filter(&mut bytes, filters::decode_filter_oct16),
                ("QUATERNION", 8) => filter(&mut bytes, filters::decode_filter_quat),
                ("EXPONENTIAL", _) => filter(&mut bytes, filters::decode_filter_exp),
                ("COLOR", 4) => filter(&mut bytes, filters::decode_filter_color8),
                ("COLOR", 8) => filter(&mut bytes, filters::decode_filter_color16),
                _ => return Err("has an unknown filter, or the wrong stride for it"),
            }
            Ok(bytes)
        }
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => {
            indices(count, stride, |indices| decode_index_buffer(indices, compressed).is_ok())
        }
        ("INDICES", 2 | 4) => {
            indices(count, stride, |indices| decode_index_sequence(indices, compressed).is_ok())
        }
        _ => Err("has an unknown mode, or the wrong stride or count for it"),
    }
}

fn indices(
    count: usize,
    stride: usize,
    decode: impl Fn(&mut [u32]) -> bool,
) -> Result<Vec<u8>, &'static str> {
    let mut indices = zeros(count)?;
    if !decode(&mut indices) {
        return Err(DAMAGED);
    }
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

/// Runs a filter on a copy that is aligned for its components.
fn filter<T: Pod>(bytes: &mut [u8], decode: fn(&mut [T])) {
    let mut components: Vec<T> = bytemuck::pod_collect_to_vec(bytes);
    decode(&mut components);
    bytes.copy_from_slice(bytemuck::cast_slice(&components));
}

fn zeros<T: Pod>(count: usize) -> Result<Vec<T>, &'static str> {
    bytemuck::try_zeroed_vec(count).map_err(|()| "does not fit in memory")
}
