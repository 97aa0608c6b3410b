//! Drops the margin that an outline draws around a band.

use crate::Precision;
use crate::pipeline::Rect;
use crate::pipeline::bulk::shift;
use crate::pipeline::target::Target;

/// Moves `area` to the start of the target's colour.
pub(super) fn drop_margin<P: Precision>(area: &Rect, target: &mut Target<'_, P>) {
    let (left, top) = (usize::from(area.left - target.area.left), usize::from(area.top - target.area.top));
    if !target.rgb888 && area.width() == target.area.width() {
        let rows = target.color.get_mut(..top * usize::from(area.width()) + area.pixels());
        return shift::<false>(rows.unwrap_or_default(), area.pixels());
    }
    let (bytes, size) =
        (bytemuck::must_cast_slice_mut::<u16, u8>(target.color), if target.rgb888 { 3 } else { 2 });
    let len = usize::from(area.width()) * size;
    for row in 0..usize::from(area.height()) {
        let (from, to) = (((top + row) * target.width as usize + left) * size, row * len);
        if let Some(rest) = bytes.get_mut(to..).filter(|_| from > to)
            && let Some(end) = (from - to).checked_add(len).filter(|&end| end <= rest.len())
        {
            rest.copy_within(from - to..end, 0);
        }
    }
}
