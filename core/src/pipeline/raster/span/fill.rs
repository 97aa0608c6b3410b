//! Steps along segments, and shades their pixels.
#![expect(unsafe_code, reason = "slices for segments and pixels cost a textured room a twentieth")]

use super::segments::Segment;
use super::{Plane, layout};
use crate::Precision;
use crate::math::{each, hint};
use crate::pipeline::raster::words::UV;
use crate::pipeline::raster::{DepthWrite, PixelShader};
use crate::pipeline::target::Target;

/// `segments` must be parts of runs that the depth test found in `target`.
#[inline(never)]
pub(super) fn fill<P: Precision, S: PixelShader>(
    kept: &mut S,
    segments: &[Segment],
    depth_plane: &Plane<P>,
    target: &mut Target<'_, P>,
) {
    let (mut copy, layout) = (*kept, layout::<S>());
    let (colors, len, dither) = (target.color.as_mut_ptr(), target.color.len(), target.dither);
    hint::for_each(
        segments,
        #[inline(always)]
        |segment| {
            let uv_offset = if S::FOOTPRINT { kept.set_footprint(&segment.footprint).uv_offset } else { 0 };
            // A copy can stay in registers. A large shader that follows footprints is used in place.
            if S::FOOTPRINT && S::UNROLL {
                copy = *kept;
            }
            let shader = if S::FOOTPRINT && !S::UNROLL { &mut *kept } else { &mut copy };
            let range = hint::reload_each(&segment.range);
            let (mut words, step) = (segment.first.reloaded(layout), segment.step.reloaded(layout));
            words.0[UV] = words.0[UV].wrapping_add(uv_offset);
            debug_assert!(0 <= range[0] && range[0] < range[1] && range[1] as usize <= len);
            let [mut at, end] = each!(|i in 0, 1| hint::barrier(colors.wrapping_add(range[i] as usize)));
            let column = || segment.column + segment.to_first;
            let mut thresholds = if S::DITHERS { dither.thresholds(column(), segment.row) } else { 0 };
            let late_depth = S::DEPTH_WRITE == DepthWrite::IfKept;
            let mut depth = late_depth.then(|| (range[0] as usize, depth_plane.at(column(), segment.row)));
            macro_rules! shade_next {
                () => {
                    // SAFETY: the pixel is one of the segment's, and those lie in the band.
                    let pixel = unsafe { &mut *at };
                    if let Some(color) = shader.shade(words.fragment(thresholds, false), || *pixel) {
                        hint::spill(pixel, color);
                        if let Some((index, depth)) = depth
                            && let Some(stored) = target.depth.get_mut(index)
                        {
                            *stored = P::depth(depth);
                        }
                    }
                    depth = depth.map(|(index, depth)| (index + 1, P::advance(depth, depth_plane.dx, 1)));
                    (words, thresholds) = (words.advanced(layout, &step, 1), thresholds.rotate_right(8));
                    at = at.wrapping_add(1);
                };
            }
            // Every pixel, or the odd one that would be left over from pairs.
            if !S::UNROLL || (end.addr() ^ at.addr()) & 2 != 0 {
                loop {
                    shade_next!();
                    at = hint::barrier(at);
                    if at == end {
                        return;
                    } else if S::UNROLL {
                        break;
                    }
                }
            }
            while {
                let (mut uv, mut is_first) = (words.0[UV], true);
                let next_uv = || {
                    if !core::mem::take(&mut is_first) {
                        uv = hint::barrier(uv).wrapping_add(step.0[UV]);
                    }
                    uv
                };
                if let Some(pair) = shader.shade_pair(next_uv) {
                    // SAFETY: as above, and an even number of pixels is left.
                    unsafe { at.cast::<[u16; 2]>().write(bytemuck::must_cast(pair)) };
                    (words.0[UV], at) = (hint::barrier(uv).wrapping_add(step.0[UV]), at.wrapping_add(2));
                } else {
                    shade_next!();
                    shade_next!();
                }
                at = hint::barrier(at);
                at != end
            } {}
        },
    );
}
