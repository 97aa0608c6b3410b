//! Images, and what their alpha is for.

use std::sync::Arc;

use fixel::asset::Texture;
use glam::Vec2;

use super::AlphaMode;

const MOST_CLEAR: u8 = Texture::MOST_CLEAR_ALPHA;
/// Alpha from this up counts as solid.
const LEAST_SOLID: u8 = 248;

/// An 8-bit RGBA picture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// At least 1.
    pub width: usize,
    /// At least 1.
    pub height: usize,
    /// Rows from the top down.
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    /// What the alpha is for, where no file says so: a mask if it is nearly all 0 or 255 but for
    /// anti-aliased edges, as in a leaf, and otherwise blending, as in a glow or a window.
    pub fn alpha_mode(&self) -> AlphaMode {
        if self.is_opaque() {
            return AlphaMode::Opaque;
        }
        let is_partial = |at: &usize| (MOST_CLEAR + 1..LEAST_SOLID).contains(&self.pixels[*at][3]);
        let partial = || (0..self.pixels.len()).filter(is_partial);
        let visible_count = self.pixels.iter().filter(|pixel| pixel[3] > MOST_CLEAR).count();
        let partial_count = partial().count();
        // Some may lie off the edges: faint tips of leaves, and stray brush marks.
        let allowed = partial_count / 10 + visible_count / 10_000;
        let is_mask = 2 * partial_count <= visible_count
            && partial().filter(|&at| !self.is_on_edge(at)).nth(allowed).is_none();
        if is_mask { AlphaMode::Mask { cutoff: 0.5 } } else { AlphaMode::Blend }
    }

    /// Whether a hole and a mostly solid pixel both lie close to this one, in its row or column.
    fn is_on_edge(&self, at: usize) -> bool {
        // Large images are often scaled up, and so have wider edges.
        let reach = 3 + self.longer_side() / 512;
        let (x, y) = (at % self.width, at / self.width);
        let around = |middle: usize, side: usize| middle.saturating_sub(reach)..side.min(middle + reach + 1);
        let row = around(x, self.width).map(|x| y * self.width + x);
        let column = around(y, self.height).map(|y| y * self.width + x);
        let mut alphas = row.chain(column).map(|at| self.pixels[at][3]);
        alphas.clone().any(|alpha| alpha <= MOST_CLEAR) && alphas.any(|alpha| alpha >= 128)
    }

    pub(crate) fn is_opaque(&self) -> bool {
        // Whole pixels without an early exit, so that the loop is vectorised.
        self.pixels.iter().fold(u32::MAX, |all, &pixel| all & u32::from_le_bytes(pixel)) >> 24 == 255
    }

    /// Sets all alpha to 255, in a copy if the image is shared.
    pub(crate) fn make_opaque(image: &mut Arc<Self>) {
        if !image.is_opaque() {
            Arc::make_mut(image).pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
        }
    }

    pub(crate) fn longer_side(&self) -> usize {
        self.width.max(self.height)
    }

    /// A pixel of the colour that all have, if they do. Alpha is not compared.
    pub(crate) fn only_color(&self) -> Option<[u8; 4]> {
        let first = self.pixels[0];
        self.pixels.iter().all(|pixel| pixel[..3] == first[..3]).then_some(first)
    }

    pub(crate) fn mean(&self) -> [u8; 4] {
        let sum = |channel: usize| self.pixels.iter().map(|pixel| u64::from(pixel[channel])).sum::<u64>();
        std::array::from_fn(|channel| (sum(channel) / self.pixels.len() as u64) as u8)
    }

    /// Pixel number `at` of this image if it were stretched to `[width, height]`, without filtering.
    pub(crate) fn resized_pixel(&self, at: usize, [width, height]: [usize; 2]) -> [u8; 4] {
        self.pixels[at / width * self.height / height * self.width + at % width * self.width / width]
    }

    /// The nearest texel, with the image repeated.
    pub(crate) fn texel_at(&self, uv: Vec2) -> [u8; 4] {
        let texel = |at: f32, side: usize| ((at.rem_euclid(1.0) * side as f32) as usize).min(side - 1);
        self.pixels[texel(-uv.y, self.height) * self.width + texel(uv.x, self.width)]
    }
}
