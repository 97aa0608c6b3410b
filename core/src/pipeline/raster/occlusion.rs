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
    let (mut start, width) = (usize::from(top) * stride + usize::from(left), usize::from(part.width()));
    // From the top down: that is where the sky shows, and the first such pixel ends the search.
    for _ in 0..part.height() {
        let (fours, rest) = target.depth.get(start..start + width).unwrap_or_default().as_chunks::<4>();
        let shows = |&[a, b, c, d]: &[P::Depth; 4]| a <= most || b <= most || c <= most || d <= most;
        if rest.iter().any(|&stored| stored <= most) || fours.iter().any(shows) {
            return false;
        }
        start += stride;
    }
    true
}
