//! Turns images into the textures that materials mean.

use std::path::PathBuf;
use std::sync::Arc;

use super::Importer;
use crate::Result;
use crate::model::{AlphaMode, Image};

/// How an OBJ material makes a texture from image files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    /// The image's colour, without its alpha.
    Opaque(PathBuf),
    /// The same, with v = 0 at the top row.
    UpsideDown(PathBuf),
    /// The image's colour and its alpha.
    WithAlpha(PathBuf),
    /// The colour of one image, or else white, with the opacity in an image that may be the same.
    Masked { color: Option<PathBuf>, mask: PathBuf },
}

/// An image, and what its alpha is for.
#[derive(Clone, Debug)]
pub(super) struct Texture {
    pub image: Arc<Image>,
    pub alpha_mode: AlphaMode,
}

impl Importer {
    /// `None`, with a warning, if the files are in no format that is read.
    pub(super) fn texture(&mut self, recipe: Recipe) -> Result<Option<Texture>> {
        if let Some(texture) = self.textures.get(&recipe) {
            return Ok(Some(texture.clone()));
        }
        let Some(mut image) = self.make_image(&recipe)? else { return Ok(None) };
        // Alpha of 0 everywhere is an unused channel, not an invisible texture.
        if image.pixels.iter().all(|pixel| pixel[3] == 0) {
            Image::make_opaque(&mut image);
        }
        let texture = Texture { alpha_mode: image.alpha_mode(), image };
        self.textures.insert(recipe, texture.clone());
        Ok(Some(texture))
    }

    fn make_image(&mut self, recipe: &Recipe) -> Result<Option<Arc<Image>>> {
        match recipe {
            Recipe::WithAlpha(path) => self.image_or_warn(path),
            Recipe::Opaque(path) | Recipe::UpsideDown(path) => {
                let was_cached = self.images.contains_key(path);
                let Some(mut image) = self.image_or_warn(path)? else { return Ok(None) };
                if matches!(recipe, Recipe::UpsideDown(_)) {
                    // Removing it from the cache lets it be flipped in place, without a copy.
                    if !was_cached {
                        self.images.remove(path);
                    }
                    flip_rows(Arc::make_mut(&mut image));
                }
                Image::make_opaque(&mut image);
                Ok(Some(image))
            }
            Recipe::Masked { color: Some(color), mask } if color == mask => self.opacity_map(mask),
            Recipe::Masked { color, mask } => {
                let color = color.as_ref().map(|path| self.image_or_warn(path)).transpose()?.flatten();
                let Some(mask) = self.opacity_map(mask)? else { return Ok(color) };
                // A mask without alpha has the opacity in its grey level.
                let channel = if mask.is_opaque() { 1 } else { 3 };
                Ok(Some(Arc::new(with_alpha(color.as_deref(), &mask, |_, texel| texel[channel]))))
            }
        }
    }
}

fn flip_rows(image: &mut Image) {
    let mut rows = image.pixels.chunks_exact_mut(image.width);
    while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
        top.swap_with_slice(bottom);
    }
}

/// `color`, or else white, with a new alpha. `alpha_of` gets each pixel's old alpha, and the texel of
/// `source` at the same place. The result has the size of the image with more pixels.
pub(super) fn with_alpha(
    color: Option<&Image>,
    source: &Image,
    alpha_of: impl Fn(u8, [u8; 4]) -> u8,
) -> Image {
    let &Image { width, height, .. } =
        color.filter(|color| color.pixels.len() >= source.pixels.len()).unwrap_or(source);
    let pixel = |at: usize| {
        let texel = |image: &Image| image.resized_pixel(at, [width, height]);
        let [red, green, blue, alpha] = color.map_or([255; 4], texel);
        [red, green, blue, alpha_of(alpha, texel(source))]
    };
    Image { width, height, pixels: (0..width * height).map(pixel).collect() }
}
