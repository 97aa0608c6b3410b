//! Samples textures, with mipmaps, alpha and the alpha test.

use std::sync::Arc;

use fixel::asset::Texture;
use fixel::scene::Filter;
use glam::{DVec2, DVec4};

use super::Perturbation;
use crate::model::{Image, texel_index};
use crate::world::{Alpha, Surface};

/// An image, and each smaller mipmap level if the surface has those.
pub(super) struct MipChain(Vec<Arc<Image>>);

impl MipChain {
    pub fn of(surface: &Surface) -> Self {
        let next = |image: &Arc<Image>| {
            (surface.mipmaps && image.pixels.len() > 1).then(|| Arc::new(halved(image, surface)))
        };
        Self(std::iter::successors(surface.texture.clone(), next).collect())
    }

    /// The colour and alpha at `uv`, which changes by `derivatives` from one pixel to the next. `None` if the alpha test fails.
    pub fn sample(
        &self,
        surface: &Surface,
        uv: DVec2,
        derivatives: [DVec2; 2],
        perturbation: &Perturbation,
    ) -> Option<DVec4> {
        let Some(first) = self.0.first() else { return Some(DVec4::ONE) };
        let texels = derivatives[0].abs().max(derivatives[1].abs()) * size(first);
        let pixels = if surface.filter == Filter::Bilinear { 8.0 } else { 1.0 };
        let uv = uv + perturbation.texels * (texels * pixels).min(DVec2::ONE) / size(first);
        let level = texels.max_element().log2() + perturbation.mip_level;
        let level = level.max(0.0).min((self.0.len() - 1) as f64);
        let at = |level: f64| filtered(&self.0[level as usize..], surface, uv);
        let found = match surface.filter {
            Filter::Nearest => at(level.round()),
            Filter::Bilinear => at(level.floor()).lerp(at(level.ceil()), level.fract()),
        };
        match surface.alpha {
            Alpha::Mask => (found.w >= 0.5).then(|| found / found.w),
            _ => Some(found),
        }
    }
}

fn size(image: &Image) -> DVec2 {
    DVec2::new(image.width as f64, image.height as f64)
}

/// In levels of 255. Alpha is 255 unless it blends, and a cut-out's hole is all zero. Rows count from the top.
fn texel(image: &Image, surface: &Surface, column: usize, row: usize) -> DVec4 {
    let stored = DVec4::from(image.pixels[row * image.width + column].map(f64::from));
    match surface.alpha {
        Alpha::Blend => stored,
        Alpha::Mask if stored.w < 128.0 => DVec4::ZERO,
        _ => stored.with_w(255.0),
    }
}

/// As [`texel`], but where alpha blends, a clear texel has the colour of its visible neighbours, or else that of the
/// next of the `levels`.
fn bled_texel(levels: &[Arc<Image>], surface: &Surface, column: usize, row: usize) -> DVec4 {
    let image = &levels[0];
    let own = texel(image, surface, column, row);
    let is_visible = |texel: &DVec4| texel.w > f64::from(Texture::MOST_CLEAR_ALPHA);
    if surface.alpha != Alpha::Blend || is_visible(&own) {
        return own;
    }
    let around = |at: usize, side: usize| [at + side - 1, at, at + 1].map(|at| at % side);
    let neighbours =
        around(row, image.height).map(|y| around(column, image.width).map(|x| texel(image, surface, x, y)));
    let visible = neighbours.into_iter().flatten().filter(is_visible);
    let sum: DVec4 = visible.map(|texel| texel.with_w(1.0) * texel.w).sum();
    let color = match levels.get(1) {
        _ if sum.w > 0.0 => sum / sum.w,
        Some(next) => bled_texel(
            &levels[1..],
            surface,
            column * next.width / image.width,
            next.height - 1 - (image.height - 1 - row) * next.height / image.height,
        ),
        None => own,
    };
    color.with_w(own.w)
}

/// Reads the first of `levels`.
fn filtered(levels: &[Arc<Image>], surface: &Surface, uv: DVec2) -> DVec4 {
    let image = &levels[0];
    // Texture coordinates count from the bottom left.
    let texel = |at: DVec2| {
        let column = texel_index(at.x as i64, image.width, surface.wrap[0]);
        let row = image.height - 1 - texel_index(at.y as i64, image.height, surface.wrap[1]);
        bled_texel(levels, surface, column, row) / 255.0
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

/// Each new texel is the mean of the area that it covers. Colours count in proportion to their alpha.
fn halved(image: &Image, surface: &Surface) -> Image {
    let [width, height] = [image.width, image.height].map(|side| (side / 2).max(1));
    let covered = |at: usize, new: usize, old: usize| {
        let overlap = move |i: usize| ((at + 1) * old).min((i + 1) * new) - (at * old).max(i * new);
        (at * old / new..((at + 1) * old).div_ceil(new)).map(move |i| (i, overlap(i) as f64))
    };
    let mean = |at: usize| {
        let (mut sum, mut alpha) = (DVec4::ZERO, 0.0);
        for (row, tall) in covered(at / width, height, image.height) {
            for (column, wide) in covered(at % width, width, image.width) {
                let texel = texel(image, surface, column, row);
                // The small addition keeps a colour where everything is clear.
                sum += texel.with_w(1.0) * (texel.w + 1e-9) * tall * wide;
                alpha += texel.w * tall * wide;
            }
        }
        // A cut-out's alpha rounds to below 128 where over half is holes.
        (sum / sum.w).with_w(alpha / image.pixels.len() as f64).round().to_array().map(|level| level as u8)
    };
    Image { width, height, pixels: (0..width * height).map(mean).collect() }
}
