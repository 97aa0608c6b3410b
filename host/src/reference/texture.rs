//! Samples textures, with mipmaps and the alpha test.

use std::sync::Arc;

use fixel::scene::{Filter, Wrap};
use glam::{DVec2, DVec3, DVec4};

use super::Perturbation;
use crate::model::Image;
use crate::world::Surface;

/// An image, and each smaller mipmap level if the surface has those.
pub(super) struct MipChain(Vec<Arc<Image>>);

impl MipChain {
    pub fn of(surface: &Surface) -> Self {
        let next = |image: &Arc<Image>| {
            (surface.mipmaps && image.pixels.len() > 1).then(|| Arc::new(halved(image, surface)))
        };
        Self(std::iter::successors(surface.texture.clone(), next).collect())
    }

    /// The colour at `uv`, which changes by `derivatives` from one pixel to the next. `None` if the alpha test fails.
    pub fn sample(
        &self,
        surface: &Surface,
        uv: DVec2,
        derivatives: [DVec2; 2],
        perturbation: &Perturbation,
    ) -> Option<DVec3> {
        let Some(first) = self.0.first() else { return Some(DVec3::ONE) };
        let texels = derivatives[0].abs().max(derivatives[1].abs()) * size(first);
        let pixels = if surface.filter == Filter::Bilinear { 8.0 } else { 1.0 };
        let uv = uv + perturbation.texels * (texels * pixels).min(DVec2::ONE) / size(first);
        let level = texels.max_element().log2() + perturbation.mip_level;
        let level = level.max(0.0).min((self.0.len() - 1) as f64);
        let at = |level: f64| filtered(&self.0[level as usize], surface, uv);
        let found = match surface.filter {
            Filter::Nearest => at(level.round()),
            Filter::Bilinear => at(level.floor()).lerp(at(level.ceil()), level.fract()),
        };
        (found.w >= 0.5).then(|| found.truncate() / found.w)
    }
}

fn size(image: &Image) -> DVec2 {
    DVec2::new(image.width as f64, image.height as f64)
}

/// The colour with an alpha of 1, or all zero for a cut-out's hole. Rows count from the top.
fn texel(image: &Image, surface: &Surface, column: usize, row: usize) -> DVec4 {
    let [red, green, blue, alpha] = image.pixels[row * image.width + column].map(f64::from);
    if surface.cutout && alpha < 128.0 {
        DVec4::ZERO
    } else {
        (DVec3::new(red, green, blue) / 255.0).extend(1.0)
    }
}

fn filtered(image: &Image, surface: &Surface, uv: DVec2) -> DVec4 {
    let wrap = |at: f64, side: usize| match surface.wrap {
        Wrap::Repeat => (at as i64).rem_euclid(side as i64) as usize,
        Wrap::Clamp => (at as usize).min(side - 1),
        Wrap::Mirror => {
            let place = (at as i64).rem_euclid(2 * side as i64) as usize;
            place.min(2 * side - 1 - place)
        }
    };
    // Texture coordinates count from the bottom left.
    let texel = |at: DVec2| {
        texel(image, surface, wrap(at.x, image.width), image.height - 1 - wrap(at.y, image.height))
    };
    let at = uv * size(image);
    match surface.filter {
        Filter::Nearest => texel(at.floor()),
        Filter::Bilinear => {
            let first = (at - 0.5).floor();
            let share = at - 0.5 - first;
            let along_row = |start: DVec2| texel(start).lerp(texel(start + DVec2::X), share.x);
            along_row(first).lerp(along_row(first + DVec2::Y), share.y)
        }
    }
}

/// Each new texel is the mean of the area that it covers, or a hole if over half of that is.
fn halved(image: &Image, surface: &Surface) -> Image {
    let [width, height] = [image.width, image.height].map(|side| (side / 2).max(1));
    let covered = |at: usize, new: usize, old: usize| {
        let overlap = move |i: usize| ((at + 1) * old).min((i + 1) * new) - (at * old).max(i * new);
        (at * old / new..((at + 1) * old).div_ceil(new)).map(move |i| (i, overlap(i) as f64))
    };
    let mean = |at: usize| {
        let mut sum = DVec4::ZERO;
        for (row, tall) in covered(at / width, height, image.height) {
            for (column, wide) in covered(at % width, width, image.width) {
                sum += texel(image, surface, column, row) * tall * wide;
            }
        }
        let solid = 2.0 * sum.w >= image.pixels.len() as f64;
        if solid { (sum / sum.w * 255.0).round().to_array().map(|level| level as u8) } else { [0; 4] }
    };
    Image { width, height, pixels: (0..width * height).map(mean).collect() }
}
