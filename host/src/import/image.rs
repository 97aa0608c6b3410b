//! Decodes images, and turns them into the textures that materials mean.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fixel::parse::{ErrorKind, pnm};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{Importer, MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE, extension, parse_error};
use crate::model::Image;
use crate::{Error, Result};

pub(super) const UNKNOWN_FORMAT: &str = "not a PNG, JPEG, PNM, BMP or TGA image";

/// How a material uses an image.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    /// For colour only. Alpha channels often hold something else, such as gloss.
    Opaque,
    /// For colour only, with v = 0 at the top row.
    UpsideDown,
    /// With the opacity in this file, which may be the image itself.
    Masked(PathBuf),
}

impl Importer {
    /// `None` if the file is in no format that is read.
    pub(super) fn image_if_known(&mut self, path: &Path) -> Result<Option<Arc<Image>>> {
        if let Some(image) = self.images.get(path) {
            return Ok(Some(image.clone()));
        }
        let image = decode(path, &self.read(path)?)?.map(Arc::new);
        self.images.extend(image.clone().map(|image| (path.to_owned(), image)));
        Ok(image)
    }

    /// `None`, with a warning, if the file is in no format that is read.
    pub(super) fn texture(&mut self, path: &Path, usage: Usage) -> Result<Option<Arc<Image>>> {
        let key = (path.to_owned(), usage);
        if let Some(texture) = self.textures.get(&key) {
            return Ok(Some(texture.clone()));
        }
        let was_cached = self.images.contains_key(path);
        let Some(mut texture) = self.image_or_warn(path)? else { return Ok(None) };
        match &key.1 {
            Usage::Opaque => make_opaque(&mut texture),
            Usage::UpsideDown => {
                // Out of the cache, the image is flipped where it lies instead of in a copy.
                if !was_cached {
                    self.images.remove(path);
                }
                make_opaque(&mut texture);
                flip_rows(Arc::make_mut(&mut texture));
            }
            Usage::Masked(mask) if mask == path => {}
            Usage::Masked(mask) => match self.image_or_warn(mask)? {
                Some(mask) => apply_mask(Arc::make_mut(&mut texture), &mask),
                None => make_opaque(&mut texture),
            },
        }
        self.textures.insert(key, texture.clone());
        Ok(Some(texture))
    }

    pub(super) fn warn_of_missing_texture(&mut self, referrer: &Path, name: &str) {
        self.warn(Error::in_file(referrer, format!("texture {name:?} not found; drawing without it")));
    }

    pub(super) fn image_or_warn(&mut self, path: &Path) -> Result<Option<Arc<Image>>> {
        let image = self.image_if_known(path)?;
        if image.is_none() {
            self.warn(Error::in_file(path, format!("{UNKNOWN_FORMAT}; drawing without it")));
        }
        Ok(image)
    }
}

/// Goes by the content, since files get the wrong extension. `None` if the format is unknown.
pub(super) fn decode(path: &Path, bytes: &[u8]) -> Result<Option<Image>> {
    match pnm::Reader::new(bytes) {
        Ok(reader) => return decode_pnm(path, reader).map(Some),
        Err(error) if error.kind != ErrorKind::NotPnm => return Err(parse_error(path, error)),
        Err(_) => {}
    }
    // TGA alone has no signature.
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let Some(format) = format.or((extension(path) == "tga").then_some(ImageFormat::Tga)) else {
        return Ok(None);
    };
    let fault = |cause| match cause {
        ImageError::Limits(_) => too_large(path, "the"),
        _ => Error::in_file(path, cause),
    };
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(fault)?;
    let (width, height) = decoder.dimensions();
    let (width, height) = (width as usize, height as usize);
    check_size(path, width, height)?;
    let rgba = DynamicImage::from_decoder(decoder).map_err(fault)?.into_rgba8();
    Ok(Some(Image { width, height, pixels: rgba.as_chunks().0.to_vec() }))
}

fn decode_pnm(path: &Path, reader: pnm::Reader<'_>) -> Result<Image> {
    let (width, height) = (reader.width().into(), reader.height().into());
    check_size(path, width, height)?;
    let mut pixels = vec![[0; 4]; width * height];
    reader.read_into(&mut pixels, |[r, g, b]| [r, g, b, 255]).map_err(|error| parse_error(path, error))?;
    Ok(Image { width, height, pixels })
}

fn check_size(path: &Path, width: usize, height: usize) -> Result<()> {
    if width.min(height) == 0 {
        return Err(Error::in_file(path, "the image has no pixels"));
    }
    if width.max(height) > MAX_IMAGE_SIDE || width * height > MAX_IMAGE_PIXELS {
        return Err(too_large(path, &format!("a {width}x{height}")));
    }
    Ok(())
}

fn too_large(path: &Path, which: &str) -> Error {
    let limit = format!("{MAX_IMAGE_SIDE} pixels a side and {MAX_IMAGE_PIXELS} in all");
    Error::in_file(path, format!("{which} image is too large: the limit is {limit}"))
}

fn is_opaque(image: &Image) -> bool {
    // Whole pixels without an early exit, so that the loop is vectorised.
    image.pixels.iter().fold(u32::MAX, |all, &pixel| all & u32::from_le_bytes(pixel)) >> 24 == 255
}

pub(super) fn make_opaque(image: &mut Arc<Image>) {
    if !is_opaque(image) {
        Arc::make_mut(image).pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
    }
}

fn flip_rows(image: &mut Image) {
    let mut rows = image.pixels.chunks_exact_mut(image.width);
    while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
        top.swap_with_slice(bottom);
    }
}

/// Takes alpha from the mask's alpha or, if it has none, from its grey level.
fn apply_mask(image: &mut Image, mask: &Image) {
    let channel = if is_opaque(mask) { 1 } else { 3 };
    for (y, row) in image.pixels.chunks_exact_mut(image.width).enumerate() {
        let mask_row = &mask.pixels[y * mask.height / image.height * mask.width..];
        for (x, pixel) in row.iter_mut().enumerate() {
            pixel[3] = mask_row[x * mask.width / image.width][channel];
        }
    }
}
