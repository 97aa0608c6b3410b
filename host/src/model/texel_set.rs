//! Tells in constant time whether a rectangle of a texture has any texel of some kind.

use std::ops::Range;

use fixel::scene::Wrap;
use glam::Vec2;

use super::within_tile;

/// Some of a texture's texels, as a summed-area table.
pub(crate) struct TexelSet {
    size: [usize; 2],
    /// For each texel corner, row by row: how many members lie above it and to its left.
    sums: Vec<u32>,
}

impl TexelSet {
    /// `members` has one entry for each texel, row by row from the top.
    pub fn new(size @ [width, height]: [usize; 2], mut members: impl Iterator<Item = bool>) -> Self {
        let stride = width + 1;
        let mut sums = vec![0; stride * (height + 1)];
        for y in 0..height {
            let mut in_row = 0;
            for (x, is_member) in members.by_ref().take(width).enumerate() {
                in_row += u32::from(is_member);
                sums[(y + 1) * stride + x + 1] = sums[y * stride + x + 1] + in_row;
            }
        }
        Self { size, sums }
    }

    /// Whether a member may show between these texture coordinates. It is never wrongly false.
    pub fn any_within(&self, [low, high]: [Vec2; 2], wrap: [Wrap; 2]) -> bool {
        let columns = texel_range(low.x, high.x, self.size[0], wrap[0]);
        let rows = texel_range(1.0 - high.y, 1.0 - low.y, self.size[1], wrap[1]);
        let sum = |x: usize, y: usize| self.sums[y * (self.size[0] + 1) + x];
        let left_of = |x: usize| sum(x, rows.end) - sum(x, rows.start);
        left_of(columns.end) > left_of(columns.start)
    }
}

/// The texels along one axis that coordinates from `low` to `high` can show. It is never empty.
fn texel_range(low: f32, high: f32, side: usize, wrap: Wrap) -> Range<usize> {
    let [low, high] = match within_tile([low, high], wrap) {
        [low, high] if wrap != Wrap::Clamp && (low < 0.0 || high > 1.0) => [0.0, 1.0],
        ends => ends,
    };
    let start = ((low * side as f32) as usize).min(side - 1);
    start..((high * side as f32).ceil() as usize).clamp(start + 1, side)
}
