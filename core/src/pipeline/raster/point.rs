//! Points of one pixel on a panel, as a cloud has by the thousand.

use super::{depth_bias, passes};
use crate::Precision;
use crate::math::wide::mul_fraction;
use crate::math::{Ints, each};
use crate::pipeline::target::Target;
use crate::pixel::{dither, to_565};

/// An RGB565 target in a precision other than `Fine`. Whatever it is given, it stays inside the band.
pub(crate) struct Plotter<'a, P: Precision> {
    depths: &'a mut [P::Depth],
    pixels: &'a mut [u16],
    width: u32,
    /// A depth is raised by twice this share of itself, with 16 fraction bits, and by `lift`.
    share: u32,
    lift: u32,
}

impl<'a, P: Precision> Plotter<'a, P> {
    /// `offset` gives what is added to a depth before the test. It is linear, and less than twice the depth's change.
    #[inline(always)]
    pub fn new(target: &'a mut Target<'_, P>, offset: impl Fn(i32) -> i32) -> Self {
        let len = target.area.pixels().min(target.depth.len()).min(target.color.len());
        let lift = offset(depth_bias::<P>());
        Self {
            depths: &mut target.depth[..len],
            pixels: &mut target.color[..len],
            width: target.width as u32,
            share: ((offset(1 << 29) - offset(0)) >> 14) as u32,
            lift: (lift + depth_bias::<P>()) as u32,
        }
    }

    /// The point has x and y in sub-pixels, and a vertex's depth.
    #[inline(always)]
    pub fn plot(&mut self, point: Ints, color: impl FnOnce() -> [u32; 3]) -> Option<()> {
        let [x, y] =
            each!(|axis in 0, 1| ((point[axis] + (1 << (P::SUBPIXEL_BITS - 1))) >> P::SUBPIXEL_BITS) as u32);
        // A row above or below the band gives a place outside the buffers.
        let at = (x < self.width).then(|| y.wrapping_mul(self.width).wrapping_add(x) as usize)?;
        let stored = self.depths.get_mut(at)?;
        let raised = point[2] as u32 + 2 * mul_fraction(point[2], self.share) as u32 + self.lift;
        let depth = P::scale_depth(P::to_interpolant(raised.min((1 << 30) - 1) as i32));
        if passes::<P>(depth, *stored) {
            *stored = P::depth(depth);
            *self.pixels.get_mut(at)? = to_565(color(), dither::ROUND);
        }
        Some(())
    }
}
