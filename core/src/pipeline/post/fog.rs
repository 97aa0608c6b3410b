//! Distance fog: a pass over a band's depth, so that every kernel keeps its speed under it.

use crate::Precision;
use crate::math::each;
use crate::math::simd::vectorized;
use crate::math::wide::quick_leading_zeros;
use crate::pipeline::Rect;
use crate::pipeline::bulk::count_within;
use crate::pipeline::pairs::{self, Thresholds};
use crate::pipeline::shade::fog::FogCurve;
use crate::pipeline::target::Target;
use crate::pixel::mix;

/// The steps of fog in RGB565: as many as green has.
const STEP_BITS: u32 = 6;
const STEPS: usize = 1 << STEP_BITS;
/// A run of this many pixels is worth testing in blocks.
const LONG_RUN: usize = 16;

/// Blends every drawn pixel towards the fog's colour. Outside what is `covered` there is only background.
#[inline(never)]
pub(crate) fn apply<P: Precision>(fog: &FogCurve, covered: &Rect, target: &mut Target<'_, P>) {
    let (width, rows) = (target.width.max(1) as usize, covered.intersection(&target.area));
    let first_row = usize::from(rows.top.saturating_sub(target.area.top));
    let pixels = first_row * width..(first_row + usize::from(rows.height())) * width;
    let depths = target.depth.get(pixels.clone()).unwrap_or_default();
    if target.rgb888 {
        let all = bytemuck::must_cast_slice_mut::<u16, u8>(target.color).as_chunks_mut().0;
        return apply_rgb888::<P>(fog, all.get_mut(pixels).unwrap_or_default(), depths);
    }
    let mut steps = Steps::new::<P>(fog);
    let color = each!(|c| u32::from(fog.color[c]) * [31, 63, 31][c] * 257);
    let colors = target.color.get_mut(pixels).unwrap_or_default();
    for ((colors, depths), y) in colors.chunks_mut(width).zip(depths.chunks(width)).zip(first_row as i32..) {
        apply_row::<P>(&mut steps, &color, target.dither.paired_thresholds(0, y), colors, depths);
    }
}

/// Stored depths from the first on, and how many.
type DepthRange = [u32; 2];

/// Finds the step of fog at each depth. Neighbours mostly have the same step, so it searches on from the last.
struct Steps<'a> {
    last: usize,
    /// The bounds are known up to this step's. Many bands meet few steps, or none.
    furthest: usize,
    fog: &'a FogCurve,
    /// Entry k + 1 is the least stored depth with at most k steps of fog.
    bounds: [u32; STEPS + 2],
}

impl<'a> Steps<'a> {
    #[inline(always)]
    fn new<P: Precision>(fog: &'a FogCurve) -> Self {
        let mut steps = Self { last: 0, furthest: 0, fog, bounds: [u32::MAX; _] };
        steps.reach::<P>(0);
        steps
    }

    #[inline(never)]
    fn reach<P: Precision>(&mut self, step: usize) {
        if let Some(bound) = self.bounds.get_mut(step + 1) {
            // The background lies below every step.
            *bound = if step < STEPS { self.fog.depth_at::<P>(2 * step as i32 + 1).max(1) } else { 1 };
        }
        self.furthest = step;
    }

    /// The step at a `depth` above 0, and all the depths that have it.
    #[inline(always)]
    fn find<P: Precision>(&mut self, depth: u32) -> Option<(u32, DepthRange)> {
        let mut step = self.last;
        while step > 0 && depth >= *self.bounds.get(step)? {
            step -= 1;
        }
        while depth < *self.bounds.get(step + 1)? {
            step += 1;
            if step > self.furthest {
                self.reach::<P>(step);
            }
        }
        self.last = step;
        let &[end, least] = self.bounds.get(step..)?.first_chunk()?;
        Some((step as u32, [least, end.wrapping_sub(least)]))
    }
}

/// Blends each run of pixels that have the same step. `fog` has RGB565's channels with 16 fraction bits, and
/// `thresholds` are the first pixel's.
#[inline(never)]
fn apply_row<P: Precision>(
    steps: &mut Steps<'_>,
    fog: &[u32; 3],
    thresholds: Thresholds,
    colors: &mut [u16],
    depths: &[P::Depth],
) -> Option<()> {
    let mut x = 0;
    loop {
        let (depth, start) = ((*depths.get(x)?).into(), x);
        let (step, range) = if depth == 0 { (0, [0, 1]) } else { steps.find::<P>(depth)? };
        let is_same =
            |x: usize| depths.get(x).is_some_and(|&depth| depth.into().wrapping_sub(range[0]) < range[1]);
        x += 1;
        if is_same(x + LONG_RUN) {
            x += blocks_within::<P>(depths.get(start..)?, depth, range);
        }
        while is_same(x) {
            x += 1;
        }
        if step != 0 {
            blend(colors.get_mut(start..x)?, fog, step, each!(|i in 0, 1| thresholds[(start + i) % 2]));
        }
    }
}

/// Counts depths after the `first` that are in `range`, as it is. It takes whole blocks, so it may stop short.
#[inline(never)]
fn blocks_within<P: Precision>(depths: &[P::Depth], first: u32, [least, count]: DepthRange) -> usize {
    let per_word = 4 / size_of::<P::Depth>();
    let (most, each_half) = if per_word == 2 { (0xFFFF, 0x1_0001) } else { (u32::MAX, 1) };
    // In a window whose size is a power of two, the high bits of each difference from its base are clear.
    let spread = (count - 1).min(most - least);
    let window = (u32::MAX >> 1).wrapping_shr(quick_leading_zeros(spread + 1));
    let base =
        first.saturating_sub(window / 2).max(least).min(least + spread - window).wrapping_mul(each_half);
    let halves = count_within(bytemuck::must_cast_slice(depths), base, !window.wrapping_mul(each_half));
    (halves * per_word / 2).saturating_sub(1)
}

fn blend(colors: &mut [u16], fog: &[u32; 3], step: u32, thresholds: Thresholds) {
    let share = step << (8 - STEP_BITS);
    pairs::tint(colors, thresholds, &[256 - share; 3], &each!(|c| (fog[c] * share + (1 << 14)) >> 16));
}

vectorized! {
fn apply_rgb888<P: Precision>(fog: &FogCurve, pixels: &mut [[u8; 3]], depths: &[P::Depth]) {
    for (pixel, &depth) in pixels.iter_mut().zip(depths) {
        let share = if depth.into() == 0 { 0 } else { fog.share::<P>(depth) };
        *pixel = each!(|c| mix(pixel[c].into(), fog.color[c].into(), share) as u8);
    }
}
}
