//! Scales images down.

use crate::model::Image;

/// Scales an image down, in proportion, until no side is above `max_side` (at least 1).
///
/// Each new pixel is the mean of the area that it covers. The colour of transparent pixels does not
/// bleed into their neighbours.
pub fn shrink(image: &Image, max_side: usize) -> Image {
    let (longest, max_side) = (image.longer_side(), max_side.max(1));
    if longest <= max_side {
        return image.clone();
    }
    let [width, height] =
        [image.width, image.height].map(|side| ((side * max_side + longest / 2) / longest).max(1));
    let columns: Vec<Vec<_>> = (0..width).map(|x| covered(x, width, image.width).collect()).collect();
    let mut pixels = Vec::with_capacity(width * height);
    for y in 0..height {
        let rows: Vec<_> = covered(y, height, image.height).collect();
        for columns in &columns {
            // Plain scalars, since build scripts run this unoptimised, where each vector operation is a call.
            let [mut red, mut green, mut blue, mut alpha, mut visible] = [0.0; 5];
            for &(row, row_share) in &rows {
                let row = &image.pixels[row * image.width..];
                for &(column, share) in columns {
                    let [r, g, b, a] = row[column];
                    // The small addition keeps a colour where everything is transparent.
                    let weight = row_share * share * (a as f64 + 1e-6);
                    red += r as f64 * weight;
                    green += g as f64 * weight;
                    blue += b as f64 * weight;
                    alpha += a as f64 * row_share * share;
                    visible += weight;
                }
            }
            pixels.push(
                [red / visible, green / visible, blue / visible, alpha].map(|value| (value + 0.5) as u8),
            );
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
