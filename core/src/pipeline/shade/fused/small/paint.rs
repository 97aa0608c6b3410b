//! Tests and colours the pixels of a small triangle.
#![expect(unsafe_code, reason = "bounds checks cost a mesh of small triangles a twentieth")]

use core::hint::cold_path;

use super::Kernel;
use super::site::Site;
use super::values::Values;
use crate::Precision;
use crate::math::each;
use crate::math::hint::{keep_branch, opaque, opaque_address, parked, settled, together};
use crate::math::wide::NARROW;
use crate::pipeline::raster::cover::{Cover, Edge};
use crate::pipeline::shade::Paint;
use crate::pipeline::shade::fused::thresholds;

/// What a pixel adds to an index: it counts bytes on a CPU that cannot scale one.
const STEP: isize = if NARROW { 2 } else { 1 };

/// `cover` is the site's, and `planes` has the values at its anchor and their steps across and down.
#[inline(always)]
pub(super) fn paint<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    paint: &Paint<'_>,
    site: &Site<P>,
    cover: &Cover,
    planes: &[Values; 3],
) {
    let (mut row, across) = (parked(&site.rows[0]), planes[1].parked::<K>());
    let mut next = opaque_address(cover.0.as_ptr()).cast_const();
    if row >= unsafe { (*next).stop } {
        cold_path();
        keep_branch();
        next = next.wrapping_add(1);
    }
    // Only then are there registers to step the edges in. Otherwise each row works them out afresh.
    let steps_edges = K::PLAIN && !NARROW;
    loop {
        // SAFETY: one of a cover's trapezoids stops where its rows end.
        let trapezoid = unsafe { &*next };
        let edges_at = |row: i32| {
            let edges = each!(|side in 0, 1| trapezoid.edges[side].parked());
            each!(|side in 0, 1| edges[side].after(row).x)
        };
        let mut crossings = if steps_edges { edges_at(row) } else { [0; 2] };
        while {
            if !steps_edges {
                crossings = edges_at(row);
            }
            let [start, end] = each!(|side in 0, 1| opaque(Edge::column(crossings[side]) as u32) as i32);
            if start < end {
                let (origin, down) = (planes[0].parked::<K>(), planes[2].parked::<K>());
                let values = origin
                    .settled::<K>()
                    .advanced::<K>(&down, row)
                    .advanced::<K>(&across, start)
                    .settled::<K>();
                let back = settled((start - end) * STEP as i32) as isize;
                let (mut stride, mut depths, mut colors) =
                    (parked(&site.size[0]), parked(&site.depths), parked(&site.colors));
                together!(stride, depths, colors);
                let end = (row * stride + end) as isize;
                let thresholds =
                    thresholds::<K>(paint, &site.area, site.anchor[0] + start, site.anchor[1] + row);
                let mut pen = Pen::<P> {
                    depths: depths.wrapping_offset(end),
                    colors: colors.wrapping_offset(end),
                    back,
                    values,
                    thresholds,
                };
                // SAFETY: a site's cover lies in the band, and a target has depth and colour for all of its band.
                unsafe { pen.stroke(kernel, &across) };
            } else {
                cold_path();
            }
            let steps = steps_edges.then(|| each!(|side in 0, 1| parked(&trapezoid.edges[side].step)));
            let mut stop = parked(&trapezoid.stop);
            if let Some(mut steps) = steps {
                together!(steps[0], steps[1], stop);
                crossings = each!(|side in 0, 1| crossings[side].wrapping_add(steps[side]));
            }
            row = opaque((row + 1) as u32) as i32;
            row != stop
        } {}
        if row == parked(&site.rows[1]) {
            return;
        }
        next = next.wrapping_add(1);
    }
}

/// What is left of one row's pixels.
struct Pen<P: Precision> {
    /// Just after the last.
    depths: *mut P::Depth,
    colors: *mut u16,
    /// One index that counts up to zero walks both buffers, and leaves the kernel more registers.
    back: isize,
    values: Values,
    thresholds: u32,
}

impl<P: Precision> Pen<P> {
    /// Draws all that is left.
    ///
    /// # Safety
    /// That is at least one pixel, and all of it lies in both buffers.
    #[inline(always)]
    unsafe fn stroke<'a, K: Kernel<'a>>(&mut self, kernel: &K, across: &Values) {
        let both = kernel.two_pixels(|| 0).filter(|_| K::PLAIN && !NARROW && !P::FINE);
        // SAFETY: each pixel that is touched is one of those that are left.
        unsafe {
            let Some(both) = both else {
                while self.dot(kernel, across) {}
                return;
            };
            if self.back & 1 != 0 && !self.dot(kernel, across) {
                return;
            }
            while {
                // Most pixels are the first to be drawn at their place, and two of those take one test.
                let depths = self.depths.offset(self.back).cast::<u32>();
                if depths.read_unaligned() == 0 {
                    keep_branch();
                    let second = self.values.advanced::<K>(across, 1);
                    depths.write_unaligned(self.values.depth >> 16 | second.depth & !0xFFFF);
                    self.colors.offset(self.back).cast::<u32>().write_unaligned(both);
                    self.values = second.advanced::<K>(across, 1);
                    self.skip(2)
                } else {
                    cold_path();
                    self.dot(kernel, across);
                    self.dot(kernel, across)
                }
            } {}
        }
    }

    /// Draws the next pixel, and says whether any is left.
    ///
    /// # Safety
    /// As for [`Pen::stroke`].
    #[inline(always)]
    unsafe fn dot<'a, K: Kernel<'a>>(&mut self, kernel: &K, across: &Values) -> bool {
        let values = self.values;
        // SAFETY: the caller vouches for the pixel.
        unsafe {
            let old = self.depths.byte_offset(self.back * (size_of::<P::Depth>() as isize / STEP));
            if (*old).into() << 16 <= values.depth {
                keep_branch();
                *old = P::depth(P::to_level(values.depth as i32));
                *self.colors.byte_offset(self.back * (2 / STEP)) =
                    kernel.pixel(values.words.uv, values.lanes::<K>(), self.thresholds & 255);
            } else {
                cold_path();
            }
        }
        (self.values, self.thresholds) = (values.advanced::<K>(across, 1), self.thresholds.rotate_right(8));
        self.skip(1)
    }

    #[inline(always)]
    fn skip(&mut self, pixels: isize) -> bool {
        self.back = opaque(self.back as u32) as i32 as isize + pixels * STEP;
        self.back != 0
    }
}
