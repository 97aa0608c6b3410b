//! Finds the JSON and the binary chunk in a `.gltf` or `.glb` file.

use serde::de::DeserializeOwned;

use super::document::{Document, Header};
use crate::{Error, Result};

/// The document, and a GLB's binary chunk, which is empty if there is none.
pub fn parse(file: &[u8]) -> Result<(Document, &[u8])> {
    let Some(glb) = file.strip_prefix(b"glTF") else { return Ok((document(file, false)?, &[])) };
    // The header's total length is not needed, and tools that edit a GLB forget to update it.
    let ([2, 0, 0, 0, ..], mut rest) = glb.split_first_chunk::<8>().ok_or_else(cut_short)? else {
        return Err(wrong_version());
    };
    let (_, json) = next_chunk(&mut rest).ok_or_else(cut_short)?;
    let mut chunks = std::iter::from_fn(|| next_chunk(&mut rest));
    let binary = chunks.find(|(kind, _)| kind == b"BIN\0").map_or(&[][..], |(_, data)| data);
    Ok((document(json, true)?, binary))
}

/// A chunk's type and data. The data is shorter than its header says if the file is cut short.
fn next_chunk<'a>(rest: &mut &'a [u8]) -> Option<([u8; 4], &'a [u8])> {
    let (length, after) = rest.split_first_chunk()?;
    let (kind, after) = after.split_first_chunk()?;
    let data;
    (data, *rest) = after.split_at(after.len().min(u32::from_le_bytes(*length) as usize));
    Some((*kind, data))
}

fn document(json: &[u8], is_in_glb: bool) -> Result<Document> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    // Padding should be spaces, but some exporters use zeros.
    let json = &json[..json.iter().rposition(|&byte| byte != 0 && byte != b' ').map_or(0, |last| last + 1)];
    from_json(json, is_in_glb).map_err(|error| {
        let version = from_json(json, is_in_glb).map(|header: Header| header.asset.version.to_string());
        let is_version_1 = version.is_ok_and(|version| version.trim_matches('"').starts_with('1'));
        if is_version_1 { wrong_version() } else { error }
    })
}

fn from_json<T: DeserializeOwned>(json: &[u8], is_in_glb: bool) -> Result<T> {
    serde_json::from_slice(json).map_err(|cause| Error {
        line: (!is_in_glb).then_some(cause.line().max(1)),
        ..Error::new(format!("not glTF, or damaged: {cause}"))
    })
}

fn cut_short() -> Error {
    Error::new("the file ends inside its GLB header")
}

fn wrong_version() -> Error {
    Error::new("only glTF 2.0 is read; convert the file or export it again")
}
