//! Tests and shades the pixels of a small triangle.
#![expect(unsafe_code, reason = "bounds checks cost a mesh of small triangles a twentieth")]

use super::coverage::Coverage;
use super::curve::Curve;
use super::planes::{Planes, layout, shares_depth};
use super::trapezoid::{Edge, Trapezoid, Trapezoids};
use crate::Precision;
use crate::math::wide::THUMB1;
use crate::math::{each, hint};
use crate::pipeline::raster::words::{DEPTH, Words};
use crate::pipeline::raster::{DepthWrite, PixelShader, passes};

/// What a pixel adds to an index. Thumb-1 cannot scale one, so there it counts bytes.
const STEP: isize = if THUMB1 { 2 } else { 1 };

/// `trapezoids` must be those that `coverage` last found, and `curve` goes with `planes`.
#[inline(always)]
pub(super) fn fill<P: Precision, S: PixelShader>(
    shader: &S,
    coverage: &Coverage<P>,
    trapezoids: &Trapezoids,
    planes: &mut Planes,
    curve: &Curve,
) {
    let (mut row, mut next) = (hint::reload(&coverage.rows[0]), hint::barrier(trapezoids.0.as_ptr()));
    let trapezoid = |at: *const Trapezoid| {
        debug_assert!(trapezoids.0.as_ptr_range().contains(&at));
        // SAFETY: the first trapezoid exists, and one of them stops where the coverage's rows end.
        unsafe { &*at }
    };
    if row >= trapezoid(next).stop {
        hint::keep_branch();
        next = next.wrapping_add(1);
    }
    // With registers to spare, the steps across stay in them. A curve changes them from row to row.
    let across = (!S::UV && (S::UNIFORM || !THUMB1)).then(|| planes.across.reloaded(layout::<P, S>()));
    loop {
        let trapezoid = trapezoid(next);
        // A solid colour leaves a register for where to stop.
        let stop = (S::UNIFORM && !THUMB1).then(|| hint::reload(&trapezoid.stop));
        while {
            fill_row(shader, coverage, trapezoid, (planes, curve), across, row);
            row = hint::opaque(row + 1);
            row != stop.unwrap_or_else(|| hint::reload(&trapezoid.stop))
        } {}
        if row == hint::reload(&coverage.rows[1]) {
            return;
        }
        next = next.wrapping_add(1);
    }
}

/// Each row is worked out afresh, which takes fewer registers than stepping from the one above.
#[inline(always)]
fn fill_row<P: Precision, S: PixelShader>(
    shader: &S,
    coverage: &Coverage<P>,
    trapezoid: &Trapezoid,
    (planes, curve): (&mut Planes, &Curve),
    across: Option<Words>,
    row: i32,
) {
    // Thumb-1 is quicker with one instruction for several loads, and Cortex-M4 with one for each.
    let mut edges: [Edge; 2] = match THUMB1 {
        true => hint::barrier_ref(trapezoid).edges,
        false => {
            bytemuck::must_cast(hint::reload_each(bytemuck::must_cast_ref::<_, [i32; 4]>(&trapezoid.edges)))
        }
    };
    let mut curved = if S::UV && !THUMB1 { hint::reload(&planes.curved) } else { 0 };
    if S::UV {
        hint::together!(edges[0].x, edges[1].x, curved);
    }
    let [start, end] = each!(|side in 0, 1| hint::opaque(Edge::column(edges[side].after(row).x)));
    if start >= end {
        return hint::cold_path();
    }
    debug_assert!(coverage.is_in_band(row, start, end));
    if S::UV && (if THUMB1 { hint::reload(&planes.curved) } else { curved }) != 0 {
        hint::cold_path();
        if S::UNROLL && !THUMB1 { curve.set_row(planes, row) } else { curve.set_row_shared(planes, row) }
    }
    let layout = layout::<P, S>();
    let across = across.or_else(|| (!S::CROWDED && !THUMB1).then(|| planes.across.reloaded(layout)));
    let index = || hint::barrier((start - end) * STEP as i32) as isize;
    let early_index = (S::UNIFORM && !THUMB1).then(index);
    let words = if THUMB1 {
        // A word at a time, as there are too few registers for more.
        let add = |word: u32, step: &u32, count: i32| {
            hint::barrier(word.wrapping_add(hint::reload(step).wrapping_mul(count as u32)))
        };
        Words::from_fn(
            layout,
            #[inline(always)]
            |i| {
                add(
                    add(hint::reload(&planes.origin.0[i]), &planes.down.0[i], row),
                    &planes.across.0[i],
                    start,
                )
            },
        )
    } else {
        let (origin, down) = (planes.origin.reloaded(layout), planes.down.reloaded(layout));
        let at_row = in_order::<P, S>(in_order::<P, S>(origin).advanced(layout, &down, row));
        in_order::<P, S>(at_row.advanced(
            layout,
            &across.unwrap_or_else(|| planes.across.reloaded(layout)),
            start,
        ))
    };
    let thresholds = match S::DITHERS {
        true => coverage.dither.thresholds(coverage.anchor[0] + start, coverage.anchor[1] + row),
        false => 0,
    };
    let index = early_index.unwrap_or_else(index);
    let mut stride = hint::reload(&coverage.size[0]);
    let early = THUMB1.then(|| hint::barrier(row * stride + end));
    let (mut depths, mut colors) = (hint::reload(&coverage.depths), hint::reload(&coverage.colors));
    hint::together!(stride, depths, colors);
    let end = early.unwrap_or_else(|| row * stride + end) as isize;
    let (depths, colors) = (depths.wrapping_offset(end), colors.wrapping_offset(end));
    let mut pixels = Pixels::<P> { depths, colors, index, words, thresholds };
    // SAFETY: a coverage's trapezoids lie in the band, and a target has depth and colour for all of its band.
    unsafe {
        match across {
            Some(across) => pixels.draw_all(shader, &across),
            None => {
                while pixels.draw_one(
                    shader,
                    #[inline(always)]
                    |words| step_from_memory::<P, S>(words, &planes.across),
                ) {}
            }
        }
    }
}

/// The same words, each finished before anything that follows.
#[inline(always)]
fn in_order<P: Precision, S: PixelShader>(words: Words) -> Words {
    Words::from_fn(
        layout::<P, S>(),
        #[inline(always)]
        |i| hint::barrier(words.0[i]),
    )
}

/// One step on. Thumb-1 loads each word of the `step` as it needs it, and any other CPU all at once.
#[inline(always)]
fn step_from_memory<P: Precision, S: PixelShader>(words: Words, step: &Words) -> Words {
    match THUMB1 {
        true => Words::from_fn(
            layout::<P, S>(),
            #[inline(always)]
            |i| hint::barrier(words.0[i].wrapping_add(hint::reload(&step.0[i]))),
        ),
        false => words.advanced(layout::<P, S>(), &in_order::<P, S>(step.reloaded(layout::<P, S>())), 1),
    }
}

/// What is left of one row.
struct Pixels<P: Precision> {
    /// Just after the last pixel.
    depths: *mut P::Depth,
    colors: *mut u16,
    /// One index that counts up to zero walks both buffers, and leaves the shader more registers.
    index: isize,
    words: Words,
    thresholds: u32,
}

impl<P: Precision> Pixels<P> {
    /// Draws all that is left.
    ///
    /// # Safety
    /// At least one pixel must be left, and all that are left must lie in both buffers.
    #[inline(always)]
    unsafe fn draw_all<S: PixelShader>(&mut self, shader: &S, across: &Words) {
        let step = |words: Words| words.advanced(layout::<P, S>(), across, 1);
        let pair = { *shader }
            .shade_pair(|| 0)
            .filter(|_| S::UNIFORM && !S::DITHERS && !THUMB1 && size_of::<P::Depth>() == 2);
        // SAFETY: each pixel that is touched is one of those that are left.
        unsafe {
            let Some(pair) = pair else {
                // Two pixels to a turn spare a jump.
                while self.draw_one(shader, step) && (!(THUMB1 && S::UNIFORM) || self.draw_one(shader, step))
                {
                }
                return;
            };
            if self.index & 1 != 0 && !self.draw_one(shader, step) {
                return;
            }
            while {
                debug_assert!(self.index <= -2);
                // Most pixels are the first to be drawn at their place, and two of those take one test.
                let depths = self.depths.offset(self.index).cast::<u32>();
                if depths.read_unaligned() == 0 {
                    let second = step(self.words);
                    depths.write_unaligned(hint::barrier(
                        self.words.0[DEPTH] >> 16 | second.0[DEPTH] & !0xFFFF,
                    ));
                    self.colors.offset(self.index).cast::<u32>().write_unaligned(pair);
                    self.words = step(second);
                    self.skip(2)
                } else {
                    hint::cold_path();
                    each!(|_i in 0, 1| {
                        self.words = in_order::<P, S>(self.words);
                        self.draw_one(shader, step)
                    })[1]
                }
            } {}
        }
    }

    /// Draws the next pixel, and says whether any is left.
    ///
    /// # Safety
    /// As for [`Pixels::draw_all`].
    #[inline(always)]
    unsafe fn draw_one<S: PixelShader>(&mut self, shader: &S, step: impl Fn(Words) -> Words) -> bool {
        debug_assert!(self.index < 0);
        let depth = P::to_interpolant(self.words.0[DEPTH] as i32);
        // SAFETY: the caller guarantees that the pixel lies in both buffers.
        unsafe {
            let stored = self.depths.byte_offset(self.index * (size_of::<P::Depth>() as isize / STEP));
            // Left at the top of its word, the depth takes no second register. That keeps a solid colour in one.
            let shows = match THUMB1 && S::UNIFORM && size_of::<P::Depth>() == 2 {
                true => hint::opaque(u32::from(*stored.cast::<u16>()) << 16) <= self.words.0[DEPTH],
                false => passes::<P>(depth, *stored),
            };
            if shows {
                hint::keep_branch();
                if S::DEPTH_WRITE == DepthWrite::Always {
                    *stored = P::depth(depth);
                }
                let mut fragment = self.words.fragment(self.thresholds, true);
                if shares_depth::<P, S>() {
                    fragment.varyings[S::VARYINGS - 1] = self.words.0[DEPTH] << 19 >> 16;
                }
                let pixel = self.colors.byte_offset(self.index * (2 / STEP));
                if let Some(color) = shader.shade(fragment, || *pixel) {
                    *pixel = color;
                    if S::DEPTH_WRITE == DepthWrite::IfKept {
                        *stored = P::depth(depth);
                    }
                }
            } else {
                hint::cold_path();
            }
        }
        (self.words, self.thresholds) = (step(self.words), self.thresholds.rotate_right(8));
        self.skip(1)
    }

    #[inline(always)]
    fn skip(&mut self, pixels: isize) -> bool {
        self.index = hint::opaque(self.index) + pixels * STEP;
        self.index != 0
    }
}
