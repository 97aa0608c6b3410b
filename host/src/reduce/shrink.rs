//! Scales images down.

use glam::DVec4;

use crate::model::Image;

/// Scales an image down, in proportion, until no side is above `max_side` (at least 1).
///
/// Each new pixel is the mean of the area that it covers. The colour of transparent pixels does not
/// bleed into their neighbours.
pub fn shrink(image: &Image, max_side: usize) -> Image {
    let (longest, max_side) = (image.width.max(image.height), max_side.max(1));
    if longest <= max_side {
        return image.clone();
    }
    let [width, height] =
        [image.width, image.height].map(|side| ((side * max_side + longest / 2) / longest).max(1));
    let mut pixels = Vec::with_capacity(width * height);
    for y in 0..height {
        for x in 0..width {
            let (mut sum, mut visible) = (DVec4::ZERO, 0.0);
            for (row, row_share) in covered(y, height, image.height) {
                for (column, share) in covered(x, width, image.width) {
                    let pixel = DVec4::from_array(image.pixels[row * image.width + column].map(f64::from));
                    // The small addition keeps a colour where everything is transparent.
                    let weight = row_share * share * (pixel.w + 1e-6);
                    sum += (pixel.truncate() * weight).extend(pixel.w * row_share * share);
                    visible += weight;
                }
            }
            pixels.push((sum.truncate() / visible).extend(sum.w).to_array().map(|value| (value + 0.5) as u8));
        }
    }
    Image { width, height, pixels }
}

/// The old pixels under new pixel `index` along one axis, with shares that add up to 1.
fn covered(index: usize, new_side: usize, old_side: usize) -> impl Iterator<Item = (usize, f64)> {
    // In units that divide both an old and a new pixel.
    let (start, end) = (index * old_side, (index + 1) * old_side);
    (start / new_side..end.div_ceil(new_side)).map(move |old| {
        let overlap = end.min((old + 1) * new_side) - start.max(old * new_side);
        (old, overlap as f64 / old_side as f64)
    })
}
