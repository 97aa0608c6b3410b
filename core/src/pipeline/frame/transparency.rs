//! Translucent objects, blended from far to near over a band's opaque pixels.
//!
//! The backs and the fronts of each translucent object are two layers, so that one glass can stand
//! inside another. `order` has given each layer its depth.

use core::cmp::Reverse;

use super::Plan;
use super::memory::ObjectBuffers;
use super::object::{Pass, draw_faces};
use crate::Precision;
use crate::math::DESKTOP;
use crate::pipeline::Extent;
use crate::pipeline::raster::Rasterizer;
use crate::pipeline::shade::fog::FogCurve;
use crate::styles::linked;

/// A sort key: depth, whether it is the backs, and the object's index. The greatest is drawn first.
type Layer = (i32, bool, Reverse<usize>);

/// How many layers one search finds. A chip finds one at a time: its scenes have few, and its stack is small.
const AT_ONCE: usize = if DESKTOP { 1024 } else { 1 };

/// Layers with their objects' meshlets.
type Found<'a> = heapless::Vec<(Layer, &'a [Extent]), { 2 * AT_ONCE }>;

/// Draws the layers from far to near. With no heap to sort them in, each search picks the furthest that are left.
#[inline(never)]
pub(super) fn draw<P: Precision, const LINKED: u64>(
    plan: &Plan<'_, P>,
    fog: Option<&FogCurve>,
    buffers: &mut ObjectBuffers<P>,
    rasterizer: &mut Rasterizer<'_, P>,
) {
    let (mut found, mut last) = (Found::new(), None);
    loop {
        found.clear();
        let mut nearest_kept = None;
        for (index, object, own, meshlets) in plan.placed() {
            if !object.material.is_translucent() || !own.area.meets(&rasterizer.target.area) {
                continue;
            }
            // A level has no meshlets, and its backs come just before its fronts.
            let backs = meshlets.first().or(linked!(LEVELS).then_some(own));
            for (extent, back) in [own].into_iter().chain(backs).zip([false, true]) {
                let layer = (extent.layer, back, Reverse(index));
                let wanted = last.is_none_or(|last| layer < last)
                    && (!DESKTOP || nearest_kept.is_none_or(|nearest| layer > nearest));
                if wanted && found.push((layer, meshlets)).is_ok() && found.is_full() {
                    keep_furthest(&mut found);
                    nearest_kept = found.last().map(|&(layer, _)| layer);
                }
            }
        }
        if DESKTOP {
            keep_furthest(&mut found);
        }
        for &(layer @ (_, back, index), meshlets) in found.iter().take(AT_ONCE) {
            if linked!(LEVELS) && meshlets.is_empty()
                || meshlets.iter().any(|extent| extent.sides[usize::from(back)])
            {
                draw_faces::<P, LINKED>(
                    plan,
                    (index.0, meshlets),
                    Pass::Blend { backs: back, fog },
                    buffers,
                    rasterizer,
                );
            }
            last = Some(layer);
        }
        if found.len() < AT_ONCE {
            return;
        }
    }
}

/// Leaves the [`AT_ONCE`] furthest, in the order of drawing.
#[inline(always)]
fn keep_furthest(found: &mut Found<'_>) {
    if DESKTOP {
        found.sort_unstable_by_key(|&(layer, _)| Reverse(layer));
    } else if let [kept, new] = found.as_mut_slice()
        && new.0 > kept.0
    {
        *kept = *new;
    }
    found.truncate(AT_ONCE);
}
