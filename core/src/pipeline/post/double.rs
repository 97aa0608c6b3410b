//! Half resolution: each pixel that is drawn fills two columns of two rows.

use crate::pipeline::Rect;

impl Rect {
    /// The pixels at half resolution that cover it.
    pub(crate) fn halved(&self) -> Self {
        Self {
            left: self.left / 2,
            top: self.top / 2,
            right: self.right.div_ceil(2),
            bottom: self.bottom.div_ceil(2),
        }
    }

    /// The pixels that it covers, if it is at half resolution.
    pub(crate) fn doubled(&self) -> Self {
        let [left, top, right, bottom] =
            [self.left, self.top, self.right, self.bottom].map(|at| at.saturating_mul(2));
        Self { left, top, right, bottom }
    }
}

/// Spreads the pixels of `area.halved()`, at the start of `color`, over all of `area`.
#[inline(never)]
pub(crate) fn expand(color: &mut [u16], area: &Rect, rgb888: bool) {
    if rgb888 {
        expand_pixels(bytemuck::must_cast_slice_mut::<u16, u8>(color).as_chunks_mut::<3>().0, area);
    } else if expand_pairs(color, area).is_none() {
        expand_pixels(color, area);
    }
}

/// No pixel moves to an earlier place, so going backwards reads each before it is overwritten.
fn expand_pixels<T: Copy>(pixels: &mut [T], area: &Rect) -> Option<()> {
    let (half, width) = (area.halved(), usize::from(area.width()));
    for y in (area.top..area.bottom).rev() {
        let from = usize::from(y / 2 - half.top) * usize::from(half.width());
        for x in (0..width).rev() {
            let pixel = *pixels.get(from + (x + usize::from(area.left % 2)) / 2)?;
            *pixels.get_mut(usize::from(y - area.top) * width + x)? = pixel;
        }
    }
    Some(())
}

/// The same by words, for RGB565 in whole pairs of columns. `None`, with nothing done, if `area` has others.
fn expand_pairs(color: &mut [u16], area: &Rect) -> Option<()> {
    let (half, pairs) = (area.halved(), usize::from(area.width() / 2));
    if !(area.left | area.right).is_multiple_of(2) || !color.as_ptr().cast::<u32>().is_aligned() {
        return None;
    }
    // The first two rows overlap their source, and are left for the plain loop.
    let mut bottom = area.bottom;
    while bottom > area.top + 2 {
        let y = bottom - 1;
        let rows = 1 + y % 2;
        bottom -= rows;
        let (sources, rest) = color.split_at_mut_checked(usize::from(bottom - area.top) * 2 * pairs)?;
        let source = sources.get(usize::from(y / 2 - half.top) * pairs..)?.get(..pairs)?;
        let words = bytemuck::try_cast_slice_mut(rest.get_mut(..usize::from(rows) * 2 * pairs)?).ok()?;
        let (upper, lower) = words.split_at_mut_checked(pairs)?;
        double_row(source, upper, lower);
    }
    expand_pixels(color, &Rect { bottom, ..*area });
    Some(())
}

/// `lower` may be empty.
#[inline(never)]
fn double_row(source: &[u16], upper: &mut [u32], lower: &mut [u32]) {
    let pair = |pixel: &u16| u32::from(*pixel) * 0x1_0001;
    if lower.is_empty() {
        return upper.iter_mut().zip(source).for_each(|(place, pixel)| *place = pair(pixel));
    }
    for ((upper, lower), pixel) in upper.iter_mut().zip(lower).zip(source) {
        (*upper, *lower) = (pair(pixel), pair(pixel));
    }
}
