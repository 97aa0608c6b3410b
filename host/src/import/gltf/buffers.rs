//! The binary data of a glTF file.
//!
//! The crate's own accessor readers panic on damaged files, and do not know quantised meshes.

use std::fmt::Display;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use gltf::accessor::DataType;
use gltf::buffer::{Source, View};
use gltf::{Accessor, Document};
use percent_encoding::percent_decode_str;

use crate::import::Importer;
use crate::{Error, Result};

pub(super) struct Buffers<'a> {
    /// The glTF file.
    pub path: &'a Path,
    contents: Vec<Vec<u8>>,
}

/// What a URI stands for. Only local files are ever read.
pub(super) enum Resource {
    Embedded(Vec<u8>),
    File(String),
}

impl Resource {
    pub fn parse(uri: &str, path: &Path) -> Result<Self> {
        match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
            Some((_, data)) => match BASE64_STANDARD_NO_PAD.decode(data.trim_end_matches('=')) {
                Ok(bytes) => Ok(Self::Embedded(bytes)),
                Err(cause) => Err(Error::in_file(path, format!("embedded data is not base64: {cause}"))),
            },
            None => Ok(Self::File(percent_decode_str(uri).decode_utf8_lossy().into_owned())),
        }
    }
}

impl<'a> Buffers<'a> {
    pub fn load(
        importer: &mut Importer,
        path: &'a Path,
        document: &Document,
        mut blob: Option<Vec<u8>>,
    ) -> Result<Self> {
        let contents = document.buffers().map(|buffer| match buffer.source() {
            Source::Bin => Ok(blob.take().unwrap_or_default()),
            Source::Uri(uri) => match Resource::parse(uri, path)? {
                Resource::Embedded(bytes) => Ok(bytes),
                Resource::File(name) => match importer.locate(&name, &[path]) {
                    Some(file) => importer.read(&file),
                    None => Err(Error::in_file(path, format!("buffer {name:?} not found"))),
                },
            },
        });
        Ok(Self { path, contents: contents.collect::<Result<_>>()? })
    }

    pub fn error(&self, cause: impl Display) -> Error {
        Error::in_file(self.path, cause)
    }

    pub fn view(&self, view: &View<'_>) -> Result<&[u8]> {
        let bytes = self.contents[view.buffer().index()].get(view.offset()..);
        let bytes = bytes.and_then(|bytes| bytes.get(..view.length()));
        bytes.ok_or_else(|| {
            self.error(format!("buffer view {} runs past the end of its buffer", view.index()))
        })
    }

    /// The first `N` components of each element, scaled if they are normalised integers.
    pub fn floats<const N: usize>(&self, accessor: &Accessor<'_>) -> Result<Vec<[f32; N]>> {
        let (kind, is_normalized) = (accessor.data_type(), accessor.normalized());
        let scaled = |value: f32, max: f32| if is_normalized { (value / max).max(-1.0) } else { value };
        self.elements(accessor, |bits| match kind {
            DataType::F32 => f32::from_bits(bits),
            DataType::I8 => scaled((bits as i8).into(), 127.0),
            DataType::U8 => scaled(bits as f32, 255.0),
            DataType::I16 => scaled((bits as i16).into(), 32767.0),
            DataType::U16 => scaled(bits as f32, 65535.0),
            DataType::U32 => bits as f32,
        })
    }

    /// Indices, all below `vertices`.
    pub fn indices(&self, accessor: &Accessor<'_>, vertices: usize) -> Result<Vec<u32>> {
        let indices = self.elements::<u32, 1>(accessor, |bits| bits)?.into_flattened();
        match indices.iter().find(|&&index| index as usize >= vertices) {
            Some(index) => {
                Err(self.error(format!("vertex index {index} is out of range: there are {vertices}")))
            }
            None => Ok(indices),
        }
    }

    fn elements<T, const N: usize>(
        &self,
        accessor: &Accessor<'_>,
        convert: impl Fn(u32) -> T,
    ) -> Result<Vec<[T; N]>> {
        let fault = |cause| self.error(format!("accessor {} {cause}", accessor.index()));
        if accessor.dimensions().multiplicity() < N {
            return Err(fault("has too few components"));
        }
        let width = accessor.data_type().size();
        let element =
            |bytes: &[u8]| std::array::from_fn(|at| convert(little_endian(&bytes[at * width..][..width])));
        let slices = |view: View<'_>, offset: usize, count: usize, size: usize| {
            let bytes = self.view(&view)?.get(offset..).unwrap_or_default();
            let slices = bytes.windows(size).step_by(view.stride().unwrap_or(size).max(1)).take(count);
            if slices.len() == count {
                Ok(slices)
            } else {
                Err(fault("runs past the end of its buffer view"))
            }
        };

        let view = accessor.view().ok_or_else(|| fault("has no data"))?;
        let mut elements: Vec<_> =
            slices(view, accessor.offset(), accessor.count(), accessor.size())?.map(element).collect();
        if let Some(sparse) = accessor.sparse() {
            let (at, values) = (sparse.indices(), sparse.values());
            let at = slices(at.view(), at.offset(), sparse.count(), at.index_type().size())?;
            for (at, value) in
                at.zip(slices(values.view(), values.offset(), sparse.count(), accessor.size())?)
            {
                let slot = elements.get_mut(little_endian(at) as usize);
                *slot.ok_or_else(|| fault("has a sparse index out of range"))? = element(value);
            }
        }
        Ok(elements)
    }
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
}
