//! Tests and colours the pixels of a small triangle.
#![expect(unsafe_code, reason = "bounds checks cost a mesh of small triangles a twentieth")]

use core::hint::cold_path;

use super::Kernel;
use super::curve::Curve;
use super::site::Site;
use super::values::{Planes, Values};
use crate::Precision;
use crate::math::compact::COMPACT;
use crate::math::each;
use crate::math::hint::{
    keep_branch, meanwhile, opaque, opaque_address, opaque_ref, park, parked, set_aside, settled, together,
};
use crate::math::wide::NARROW;
use crate::pipeline::raster::cover::{Cover, Edge, Trapezoid};
use crate::pipeline::shade::Paint;
use crate::pipeline::shade::fused::thresholds;

/// What a pixel adds to an index: it counts bytes on a CPU that cannot scale one.
const STEP: isize = if NARROW { 2 } else { 1 };

/// `cover` is the site's, and `curve` goes with `planes`.
#[inline(always)]
pub(super) fn paint<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    paint: &Paint<'_>,
    site: &Site<P>,
    cover: &Cover,
    planes: &mut Planes,
    curve: &Curve,
) {
    let (mut row, mut next) = (parked(&site.rows[0]), opaque_address(cover.0.as_ptr()).cast_const());
    // SAFETY: the first trapezoid exists, and one of them stops where the site's rows end.
    let trapezoid = |at: *const Trapezoid| unsafe { &*at };
    if row >= trapezoid(next).stop {
        cold_path();
        keep_branch();
        next = next.wrapping_add(1);
    }
    let across = if K::TEXTURED { Values::default() } else { planes.values[1].parked::<K>() };
    loop {
        row = match K::PLAIN && !K::DITHERS && !NARROW && !COMPACT {
            true => step_rows(kernel, site, trapezoid(next), &planes.values, &across, row),
            false => paint_rows(kernel, paint, site, trapezoid(next), (planes, curve), &across, row),
        };
        if row == parked(&site.rows[1]) {
            return;
        }
        next = next.wrapping_add(1);
    }
}

/// Paints a trapezoid from `row` on, and returns where it stops. Each row is worked out afresh, which takes
/// few registers.
#[inline(always)]
fn paint_rows<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    paint: &Paint<'_>,
    site: &Site<P>,
    trapezoid: &Trapezoid,
    (Planes { values: planes, curved, .. }, curve): (&mut Planes, &Curve),
    across: &Values,
    mut row: i32,
) -> i32 {
    while {
        // Cortex-M0 is quicker with one instruction for several loads, and Cortex-M4 with one for each.
        let mut edges = if NARROW {
            opaque_ref(trapezoid).edges
        } else {
            each!(|side in 0, 1| trapezoid.edges[side].parked())
        };
        // A load that follows another is cheaper, where there is a register for it.
        let mut bent = if K::TEXTURED && !NARROW { parked(curved) } else { 0 };
        if K::TEXTURED {
            together!(edges[0].x, edges[1].x, bent);
        }
        let [mut start, mut end] =
            each!(|side in 0, 1| opaque(Edge::column(edges[side].after(row).x) as u32) as i32);
        if COMPACT {
            (start, end) = (start.max(site.columns[0]), end.min(site.columns[1]));
        }
        if start < end {
            debug_assert!(site.holds(row, start, end));
            if K::TEXTURED && (if NARROW { parked(curved) } else { bent }) != 0 {
                cold_path();
                if K::QUICK && !NARROW { curve.aim(planes, row) } else { curve.aim_shared(planes, row) }
            }
            let (values, across) = if NARROW && !K::PLAIN {
                // A word at a time, for want of registers.
                let times = |step: &u32, count: i32| parked(step).wrapping_mul(count as u32);
                let word = |[origin, across, down]: [&u32; 3]| {
                    let at_row = settled(parked(origin).wrapping_add(times(down, row)) as i32) as u32;
                    settled(at_row.wrapping_add(times(across, start)) as i32) as u32
                };
                (Values::zip::<K>(each!(|i| &planes[i]), word), *across)
            } else {
                let (origin, down) = (planes[0].parked::<K>(), planes[2].parked::<K>());
                let values = origin.settled::<K>().advanced::<K>(&down, row).settled::<K>();
                let across = if NARROW || K::TEXTURED { planes[1].parked::<K>() } else { *across };
                (values.advanced::<K>(&across, start).settled::<K>(), across)
            };
            let thresholds = thresholds::<K>(paint, &site.area, site.anchor[0] + start, site.anchor[1] + row);
            let back = settled((start - end) * STEP as i32) as isize;
            let mut stride = parked(&site.size[0]);
            let at = |stride: i32| (row * stride + end) as isize;
            let early = NARROW.then(|| settled(at(stride) as i32) as isize);
            let (mut depths, mut colors) = (parked(&site.depths), parked(&site.colors));
            together!(stride, depths, colors);
            let end = early.unwrap_or_else(|| at(stride));
            let mut pen = Pen::<P> {
                depths: depths.wrapping_offset(end),
                colors: colors.wrapping_offset(end),
                back,
                values,
                thresholds,
            };
            // SAFETY: a site's cover lies in the band, and a target has depth and colour for all of its band.
            unsafe {
                match K::CROWDED || NARROW && !K::PLAIN {
                    // The kernel needs the registers that the steps would take.
                    true => {
                        while pen.dot(
                            kernel,
                            #[inline(always)]
                            |values| values.stepped::<K>(&planes[1]),
                        ) {}
                    }
                    false => pen.stroke(kernel, &across),
                }
            }
        } else {
            cold_path();
        }
        row = opaque((row + 1) as u32) as i32;
        row != parked(&trapezoid.stop)
    } {}
    row
}

/// The same where there are registers to step from row to row: for one colour, without dither.
#[inline(always)]
fn step_rows<'a, P: Precision, K: Kernel<'a>>(
    kernel: &K,
    site: &Site<P>,
    trapezoid: &Trapezoid,
    planes: &[Values; 3],
    across: &Values,
    row: i32,
) -> i32 {
    let (edges, mut stride) = (each!(|side in 0, 1| trapezoid.edges[side].parked()), parked(&site.size[0]));
    let (mut origin, mut down, mut stop) =
        (parked(&planes[0].depth), parked(&planes[2].depth), parked(&trapezoid.stop));
    together!(stride, origin, down, stop);
    let mut crossings = each!(|side in 0, 1| edges[side].after(row).x);
    let (mut depth, mut at, mut kept) =
        (origin.wrapping_add(down.wrapping_mul(row as u32)) as i32, row * stride, [0; 4]);
    each!(|i in 0, 1, 2, 3| park(&mut kept[i], [edges[0].step, edges[1].step, stop * stride, stop][i]));
    while {
        [crossings[0], crossings[1], depth, at] = set_aside([crossings[0], crossings[1], depth, at]);
        let [start, end] = each!(|side in 0, 1| opaque(Edge::column(crossings[side]) as u32) as i32);
        if start < end {
            debug_assert!(site.holds(at / stride, start, end));
            let (mut depths, mut colors) = (parked(&site.depths), parked(&site.colors));
            together!(depths, colors);
            let (values, back, end) = (
                Values { depth: depth as u32, ..*across }.advanced::<K>(across, start),
                (start - end) as isize,
                (at + end) as isize,
            );
            let mut pen = Pen::<P> {
                depths: depths.wrapping_offset(end),
                colors: colors.wrapping_offset(end),
                back,
                values,
                thresholds: 0,
            };
            // SAFETY: as in `paint_rows`.
            unsafe { pen.stroke(kernel, across) };
        } else {
            cold_path();
        }
        let (mut steps, mut last) = (each!(|side in 0, 1| parked(&kept[side])), parked(&kept[2]));
        (down, stride) = (parked(&planes[2].depth), parked(&site.size[0]));
        together!(steps[0], steps[1], last, down, stride);
        crossings = each!(|side in 0, 1| crossings[side].wrapping_add(steps[side]));
        (depth, at) = (depth.wrapping_add_unsigned(down), at + stride);
        at != last
    } {}
    parked(&kept[3])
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
        let step = |values: Values| values.advanced::<K>(across, 1);
        let both = kernel.two_pixels(|| 0).filter(|_| K::PLAIN && !NARROW && !P::FINE);
        // SAFETY: each pixel that is touched is one of those that are left.
        unsafe {
            let Some(both) = both else {
                while self.dot(kernel, step) {}
                return;
            };
            if self.back & 1 != 0 && !self.dot(kernel, step) {
                return;
            }
            while {
                // Most pixels are the first to be drawn at their place, and two of those take one test.
                let depths = self.depths.offset(self.back).cast::<u32>();
                if depths.read_unaligned() == 0 {
                    keep_branch();
                    let second = self.values.advanced::<K>(across, 1);
                    depths.write_unaligned(
                        settled((self.values.depth >> 16 | second.depth & !0xFFFF) as i32) as u32,
                    );
                    self.colors.offset(self.back).cast::<u32>().write_unaligned(both);
                    self.values = second.advanced::<K>(across, 1);
                    self.skip(2)
                } else {
                    cold_path();
                    each!(|_i in 0, 1| {
                        self.values = self.values.settled::<K>();
                        self.dot(kernel, step)
                    })[1]
                }
            } {}
        }
    }

    /// Draws the next pixel, and says whether any is left.
    ///
    /// # Safety
    /// As for [`Pen::stroke`].
    #[inline(always)]
    unsafe fn dot<'a, K: Kernel<'a>>(&mut self, kernel: &K, step: impl Fn(Values) -> Values) -> bool {
        let mut values = self.values;
        // SAFETY: the caller vouches for the pixel.
        unsafe {
            let old = self.depths.byte_offset(self.back * (size_of::<P::Depth>() as isize / STEP));
            if (*old).into() << 16 <= values.depth {
                keep_branch();
                *old = P::depth(P::to_level(values.depth as i32));
                let (kept, color) = meanwhile(
                    NARROW && K::CROWDED && K::QUICK,
                    [values.depth, values.words.uv, self.back as u32],
                    #[inline(always)]
                    || kernel.lone_pixel(values.words.uv, values.lanes::<K>(), self.thresholds & 255),
                );
                (values.depth, values.words.uv, self.back) = (kept[0], kept[1], kept[2] as i32 as isize);
                *self.colors.byte_offset(self.back * (2 / STEP)) = color;
            } else {
                cold_path();
            }
        }
        (self.values, self.thresholds) = (step(values), self.thresholds.rotate_right(8));
        self.skip(1)
    }

    #[inline(always)]
    fn skip(&mut self, pixels: isize) -> bool {
        self.back = opaque(self.back as u32) as i32 as isize + pixels * STEP;
        self.back != 0
    }
}
