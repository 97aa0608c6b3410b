//! Translucent objects, blended from far to near over a band's opaque pixels.
//!
//! The backs and the fronts of each translucent object are two layers, so that one glass can stand
//! inside another. A layer lies at the mean depth of the meshlets that show it.

use core::cmp::Reverse;

use super::Plan;
use super::memory::ObjectBuffers;
use super::object::{Pass, draw_faces};
use crate::Precision;
use crate::math::scaled::Vector;
use crate::math::{DESKTOP, Ints, each};
use crate::pipeline::Extent;
use crate::pipeline::geometry::pose::Pose;
use crate::pipeline::raster::Rasterizer;
use crate::pipeline::shade::fog::FogCurve;

/// Puts the depth of each translucent object's fronts in its own extent, and that of its backs in the next.
#[inline(never)]
pub(super) fn rank<P: Precision>(plan: &Plan<'_, P>, mut extents: &mut [Extent]) {
    for (index, object) in plan.objects.iter().enumerate() {
        let Some([own, meshlets @ ..]) = extents.split_off_mut(..1 + object.mesh.meshlet_count()) else {
            return;
        };
        if !object.material.is_translucent() || own.area.is_empty() {
            continue;
        }
        // From the camera itself, not from an orthographic view's distant eye.
        let mut view = plan.view;
        view.origin = Vector::from(&plan.camera.position).negated();
        let Ok(Some(pose)) = Pose::of(plan.objects, index, &view) else { continue };
        let to_view = plan.camera.rotation.inverse_matrix();
        let depth = |side: usize| {
            let shown = object.mesh.meshlets().iter().zip(&*meshlets);
            let center =
                mean(shown.filter(|(_, extent)| extent.sides[side]).map(|(meshlet, _)| meshlet.center));
            let mut seen = to_view.apply(&pose.map.apply(&Vector::new(center, 0)));
            (seen.entries[0], seen.entries[1]) = (0, 0);
            -Vector::new(seen.entries, seen.exponent).in_units(-13)[2]
        };
        let [front, back] = [0, 1].map(depth);
        if let Some(first) = meshlets.first_mut() {
            (own.layer, first.layer) = (front, back.max(front));
        }
    }
}

/// A running mean, which needs no long division.
fn mean(points: impl Iterator<Item = Ints>) -> Ints {
    let step = |mean: i32, value: i32, count: u32| {
        let size = (value.abs_diff(mean) / count.max(1)) as i32;
        if value > mean { mean.wrapping_add(size) } else { mean.wrapping_sub(size) }
    };
    points.zip(1..).fold([0; 3], |mean, (point, count)| each!(|i| step(mean[i], point[i], count)))
}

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
            for (extent, back) in [own].into_iter().chain(meshlets.first()).zip([false, true]) {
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
            if meshlets.iter().any(|extent| extent.sides[usize::from(back)]) {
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
