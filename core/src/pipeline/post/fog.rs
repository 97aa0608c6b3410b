//! Distance fog: a pass over a band's depth, so that every kernel keeps its speed under it.

use crate::Precision;
use crate::math::simd::vectorized;
use crate::math::{DESKTOP, each};
use crate::pipeline::Rect;
use crate::pipeline::shade::fog::FogCurve;
use crate::pipeline::target::Target;
use crate::pixel::mix;

/// The steps of fog in RGB565: as many as green has.
const STEP_BITS: u32 = 6;
const STEPS: usize = 1 << STEP_BITS;
/// Without green, red and blue have room between them for a product with a step.
const GREEN: u32 = 0x07E0;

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
    // Entry k + 1 is the least stored depth with at most k steps of fog. The background lies below them all.
    let mut bounds = [u32::MAX; STEPS + 2];
    for (bound, halves) in bounds[1..=STEPS].iter_mut().zip((1..).step_by(2)) {
        *bound = fog.depth_at::<P>(halves);
    }
    bounds[STEPS + 1] = 1;
    let (color, mut step) = (each!(|c| u32::from(fog.color[c]) * [31, 63, 31][c] * 257), 0);
    let colors = target.color.get_mut(pixels).unwrap_or_default();
    for ((colors, depths), y) in colors.chunks_mut(width).zip(depths.chunks(width)).zip(first_row as i32..) {
        if is_clear::<P>(depths, bounds[1]) {
            continue;
        }
        step = apply_row::<P>(
            &bounds,
            &color,
            step,
            target.dither.thresholds(0, y) >> 2 & 0x3F3F_3F3F,
            colors,
            depths,
        );
    }
}

/// Whether every pixel is background, or has at least the `least` depth without fog. It may miss some such rows.
#[inline(never)]
fn is_clear<P: Precision>(depths: &[P::Depth], least: u32) -> bool {
    // Two 16-bit depths in a word take one test.
    let (Ok(words), 2, ..0x8000) =
        (bytemuck::try_cast_slice::<_, [u32; 8]>(depths), size_of::<P::Depth>(), least)
    else {
        return false;
    };
    const TOP_BITS: u32 = 0x8000_8000;
    words.iter().zip(depths.chunks(16)).all(|(words, depths)| {
        let all_near = || {
            words.iter().fold(TOP_BITS, |all, word| all & (((word | TOP_BITS) - least * 0x1_0001) | word))
                == TOP_BITS
        };
        (if words[0] == 0 { words.iter().fold(0, |any, word| any | word) == 0 } else { all_near() })
            || depths.iter().all(|&depth| depth.into().wrapping_sub(1) >= least.wrapping_sub(1))
    })
}

/// Neighbours mostly have the same step of fog, so it is only looked up where it changes, from the last `step`
/// on. That is returned. `fog` has RGB565's channels with 16 fraction bits, and `thresholds` have six bits each.
#[inline(never)]
fn apply_row<P: Precision>(
    bounds: &[u32; STEPS + 2],
    fog: &[u32; 3],
    mut step: usize,
    thresholds: u32,
    colors: &mut [u16],
    depths: &[P::Depth],
) -> usize {
    let len = colors.len().min(depths.len());
    let (colors, depths, mut x) = (&mut colors[..len], &depths[..len], 0);
    while let Some(&depth) = depths.get(x) {
        let (depth, start) = (depth.into(), x);
        let mut range = [1, 0];
        if depth != 0 {
            while step > 0 && bounds.get(step).is_some_and(|&end| depth >= end) {
                step -= 1;
            }
            while bounds.get(step + 1).is_some_and(|&least| depth < least) {
                step += 1;
            }
            let Some(&[end, least]) = bounds.get(step..step + 2) else { break };
            range = [end, least];
        }
        let (least, span) = (range[1], range[0].wrapping_sub(range[1]));
        let same = |x: usize| depths.get(x).is_some_and(|&depth| depth.into().wrapping_sub(least) < span);
        // A chip has too few registers to find the run's end as it blends, and a desktop would mispredict it twice.
        let is_clear = depth == 0 || step == 0;
        if is_clear || !DESKTOP {
            while {
                x += 1;
                same(x)
            } {}
        }
        if is_clear {
            continue;
        }
        let mut blend = blender(fog, step as u32, thresholds.rotate_right(8 * start as u32));
        if DESKTOP {
            while x < len && same(x) {
                blend(&mut colors[x]);
                x += 1;
            }
            x = x.max(start + 1);
        } else {
            colors.get_mut(start..x).unwrap_or_default().iter_mut().for_each(blend);
        }
    }
    step
}

/// A closure that blends one pixel after another with the same `step` of fog.
#[inline(always)]
fn blender(fog: &[u32; 3], step: u32, mut thresholds: u32) -> impl FnMut(&mut u16) {
    let [red, green, blue] = each!(|c| (fog[c] * step + (1 << 12)) >> 16);
    let (kept, added) = (STEPS as u32 - step, [red << 11 | blue, green << 5]);
    move |color| {
        let (own, threshold) = (u32::from(*color), thresholds & 255);
        let green = own & GREEN;
        let inner = green * kept + added[1] + (threshold << 5);
        let outer = (own - green) * kept + added[0] + threshold * 0x801;
        // Green's place in the outer sum has the fraction of red.
        let (inner, outer) = (inner >> STEP_BITS, outer >> STEP_BITS);
        *color = ((inner ^ outer) & GREEN ^ outer) as u16;
        thresholds = thresholds.rotate_right(8);
    }
}

vectorized! {
fn apply_rgb888<P: Precision>(fog: &FogCurve, pixels: &mut [[u8; 3]], depths: &[P::Depth]) {
    for (pixel, &depth) in pixels.iter_mut().zip(depths) {
        let share = if depth.into() == 0 { 0 } else { fog.share::<P>(depth) };
        *pixel = each!(|c| mix(pixel[c].into(), fog.color[c].into(), share) as u8);
    }
}
}
