//! The binary data of a glTF file: buffers, and views into them.

use std::borrow::Cow;
#[cfg(feature = "meshopt")]
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::document::{Document, Whole};
use crate::import::Importer;
use crate::{Error, Result};

/// What a URI stands for. Only local files are ever read.
pub enum Resource {
    Embedded(Vec<u8>),
    File(PathBuf),
    /// A file that was not found, by name.
    Missing(String),
}

impl Resource {
    /// `referrer` is the glTF file.
    pub fn find(uri: &str, importer: &mut Importer, referrer: &Path) -> Result<Self> {
        if let Some((header, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            let data = Cow::from(percent_decode_str(data.trim_end_matches('=')));
            if !header.ends_with(";base64") {
                return Ok(Self::Embedded(data.into_owned()));
            }
            let bytes = BASE64_STANDARD_NO_PAD.decode(data);
            return bytes
                .map(Self::Embedded)
                .map_err(|cause| Error::new(format!("embedded data is not base64: {cause}")));
        }
        let name = percent_decode_str(uri).decode_utf8_lossy();
        // Not all exporters escape names, so `%20` may be a part of one.
        let file = importer.locate(&name, &[referrer]).or_else(|| importer.locate(uri, &[referrer]));
        Ok(file.map_or_else(|| Self::Missing(name.into_owned()), Self::File))
    }
}

pub struct Buffers<'a> {
    pub document: &'a Document,
    contents: Vec<Cow<'a, [u8]>>,
    /// By view. Each is decompressed when it is first read.
    #[cfg(feature = "meshopt")]
    decompressed: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    /// `binary` is the binary chunk of the GLB file at `path`.
    pub fn load(
        importer: &mut Importer,
        path: &Path,
        document: &'a Document,
        binary: &'a [u8],
    ) -> Result<Self> {
        let mut binary = Some(binary);
        let contents = document.buffers.iter().map(|buffer| match &buffer.uri {
            // This is a plain copy of compressed views, for programs without a decoder. It is often left out.
            uri if buffer.extensions.meshopt.fallback && (cfg!(feature = "meshopt") || uri.is_none()) => {
                Ok(Cow::default())
            }
            None => Ok(binary.take().unwrap_or_default().into()),
            Some(uri) => match Resource::find(uri, importer, path)? {
                Resource::Embedded(bytes) => Ok(bytes.into()),
                Resource::File(file) => importer.read(&file).map(Cow::from),
                Resource::Missing(name) => Err(Error::new(format!("buffer {name:?} not found"))),
            },
        });
        Ok(Self {
            document,
            contents: contents.collect::<Result<_>>()?,
            #[cfg(feature = "meshopt")]
            decompressed: vec![OnceCell::new(); document.buffer_views.len()],
        })
    }

    /// The size of all buffers, as stored.
    pub fn byte_count(&self) -> usize {
        self.contents.iter().map(|bytes| bytes.len()).sum()
    }

    /// The bytes of a buffer view.
    pub fn view(&self, index: Whole) -> Result<&[u8]> {
        let view = index.item_of(&self.document.buffer_views, "buffer view")?;
        let range = |buffer: Whole, Whole(offset), Whole(length)| {
            let bytes = buffer.item_of(&self.contents, "buffer")?.get(offset..);
            bytes
                .and_then(|bytes| bytes.get(..length))
                .ok_or_else(|| Error::new(format!("buffer view {} runs past the end of its buffer", index.0)))
        };
        #[cfg(feature = "meshopt")]
        if let Some(meshopt) = &view.extensions.meshopt {
            let bytes = super::get_or_try_init(&self.decompressed[index.0], || {
                let compressed = range(meshopt.buffer, meshopt.byte_offset, meshopt.byte_length)?;
                super::meshopt::decompress(meshopt, compressed).map_err(|cause| {
                    Error::new(format!("the meshopt data of buffer view {} {cause}", index.0))
                })
            });
            return bytes.map(Vec::as_slice);
        }
        let plain = range(view.buffer, view.byte_offset, view.byte_length);
        #[cfg(not(feature = "meshopt"))]
        if plain.is_err() && view.extensions.meshopt.is_some() {
            return Err(Error::new(crate::import::needs_feature("meshopt compression", "meshopt")));
        }
        plain
    }
}
