//! Decodes image files.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use fixel::parse::{ErrorKind, pnm};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{Importer, MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE, extension, parse_error};
use crate::model::Image;
use crate::{Error, Result};

pub(super) const UNKNOWN_FORMAT: &str = "not a PNG, JPEG, PNM, BMP, TGA, WebP or KTX2 image";

const KTX2_SIGNATURE: &[u8] = b"\xABKTX 20\xBB";
/// The byte of a TGA header whose low four bits count a pixel's bits of alpha.
const TGA_DESCRIPTOR: usize = 17;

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

    /// An image that a material names as its opacity map. Many TGA writers store alpha without declaring
    /// it, and here the material says that it is meant.
    pub(super) fn opacity_map(&mut self, path: &Path) -> Result<Option<Arc<Image>>> {
        if extension(path) == "tga"
            && let Some(image) = decode_all_channels(path, &self.read(path)?, true)?
            && image.pixels.iter().any(|&[.., alpha]| alpha != 0)
        {
            return Ok(Some(Arc::new(image)));
        }
        self.image_or_warn(path)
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

/// Detects the format from the content, since files often have the wrong extension. `None` if the format is unknown.
pub(super) fn decode(path: &Path, bytes: &[u8]) -> Result<Option<Image>> {
    decode_all_channels(path, bytes, false)
}

/// `keeps_padding` reads a TGA's fourth byte as alpha even where its header declares no alpha.
fn decode_all_channels(path: &Path, bytes: &[u8], keeps_padding: bool) -> Result<Option<Image>> {
    match pnm::Reader::new(bytes) {
        Ok(reader) => return decode_pnm(path, reader).map(Some),
        Err(error) if error.kind != ErrorKind::NotPnm => return Err(parse_error(path, error)),
        Err(_) => {}
    }
    if bytes.starts_with(KTX2_SIGNATURE) {
        return decode_ktx2(path, bytes).map(Some);
    }
    let format = image::guess_format(bytes).ok();
    #[cfg(not(feature = "webp"))]
    if format == Some(ImageFormat::WebP) {
        return Err(Error::in_file(path, super::needs_feature("a WebP image", "webp")));
    }
    // TGA alone has no signature.
    let format = format.filter(ImageFormat::reading_enabled);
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
    let mut pixels = rgba.as_chunks::<4>().0.to_vec();
    // The decoder takes a fourth byte for alpha even where the header declares it padding.
    if format == ImageFormat::Tga && !keeps_padding && bytes[TGA_DESCRIPTOR] & 0x0F == 0 {
        pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
    }
    Ok(Some(Image { width, height, pixels }))
}

/// Decodes the largest level of a Basis Universal texture.
#[cfg(feature = "ktx2")]
fn decode_ktx2(path: &Path, bytes: &[u8]) -> Result<Image> {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};

    let fault = |cause| {
        Error::in_file(path, format!("a KTX2 image is damaged, or is not Basis Universal ({cause:?})"))
    };
    let transcoder = Transcoder::new(bytes).map_err(fault)?;
    let (width, height) = transcoder.base_dimensions();
    let (width, height) = (width as usize, height as usize);
    check_size(path, width, height)?;
    let rgba = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(fault)?;
    Ok(Image { width, height, pixels: rgba.as_chunks().0.to_vec() })
}

#[cfg(not(feature = "ktx2"))]
fn decode_ktx2(path: &Path, _: &[u8]) -> Result<Image> {
    Err(Error::in_file(path, super::needs_feature("a KTX2 image", "ktx2")))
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
