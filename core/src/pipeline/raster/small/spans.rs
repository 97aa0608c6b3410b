//! The spans of a small triangle, for a caller that interpolates nothing.

use super::Buffers;
use super::trapezoid::{Edge, Positions};
use crate::Precision;
use crate::math::each;
use crate::pipeline::raster::Triangle;
use crate::pipeline::raster::triangle::Span;

impl Buffers {
    /// As [`Triangle::walk`], but with no division. False, with nothing done, if the triangle is not small.
    #[inline(always)]
    pub fn walk<P: Precision>(&mut self, triangle: &Triangle<'_, P>, first: i32, spans: &mut [Span]) -> bool {
        let [a, b, c]: [i32; 3] = each!(|i| bytemuck::try_cast(triangle.vertices[i].position).unwrap_or(0));
        let positions = Positions([a, b.wrapping_sub(a), c.wrapping_sub(a)]);
        if P::FINE || !positions.are_within(1024) {
            return false;
        }
        let (left, first) = (positions.anchor(0) - Positions::COLUMN_BIAS, first - positions.anchor(1));
        self.trapezoids.set(&positions.shape(), first + spans.len() as i32, true);
        let [upper, lower, ..] = &self.trapezoids.0;
        for (span, row) in spans.iter_mut().zip(first..) {
            let edges = if row < upper.stop { &upper.edges } else { &lower.edges };
            *span = each!(|side in 0, 1| left + Edge::column(edges[side].after(row).x));
        }
        true
    }
}
