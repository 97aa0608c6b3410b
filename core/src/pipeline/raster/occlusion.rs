//! Tells whether all that a box holds would fail the depth test, so that it need not be transformed.

use super::depth_bias;
use crate::Precision;
use crate::pipeline::Rect;
use crate::pipeline::target::Target;

/// Whether each pixel of `area` in the band is already nearer than a vertex with this `depth`. It allows for the
/// rasterizers' rounding, so leaving out what it finds hidden changes no byte.
#[inline(never)]
pub(crate) fn is_hidden<P: Precision>(target: &Target<'_, P>, area: &Rect, depth: i32) -> bool {
    // From here on, the projection may have clamped it.
    if depth >= 1 << 29 {
        return false;
    }
    let most = P::depth(P::scale_depth(P::to_interpolant(depth + (depth >> 6) + 3 * depth_bias::<P>())));
    let (part, stride) = (area.intersection(&target.area), target.width as usize);
    let (top, left) = (part.top - target.area.top, part.left - target.area.left);
    let (first, width) = (usize::from(top) * stride + usize::from(left), usize::from(part.width()));
    let shows = |row: usize| {
        let start = first + row * stride;
        let (fours, rest) = target.depth.get(start..start + width).unwrap_or_default().as_chunks::<4>();
        let any_shows = |&[a, b, c, d]: &[P::Depth; 4]| a <= most || b <= most || c <= most || d <= most;
        rest.iter().any(|&stored| stored <= most) || fours.iter().any(any_shows)
    };
    // The first pixel that shows ends the search. A gap is mostly several rows high, so rows far apart come first.
    for &(mut row) in &[0, 4, 2, 6, 1, 5, 3, 7] {
        while row < usize::from(part.height()) {
            if shows(row) {
                return false;
            }
            row += 8;
        }
    }
    true
}
