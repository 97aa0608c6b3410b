//! Finds the outline's pixels, by edge detection on depth.

use std::ops::Range;

use crate::world::{Outline, World};

/// A change of 1/z between two pixels is an edge if it exceeds the slopes beside it by this share of 1/z.
pub(super) const DEPTH_THRESHOLD: f64 = 0.02;
/// The tangent of the least angle of a crease.
const CREASE_TANGENT: f64 = 0.75;

/// The rows, above and below, whose depth decides the ink of a pixel.
pub(super) fn margin(world: &World) -> usize {
    world.outline.map_or(0, |outline| 2 + usize::from(outline.width) / 2)
}

/// A measure of depth that is affine in screen space across any plane. It is above 0, and larger is nearer.
pub(super) fn affine_depth(world: &World, depth: f64) -> f64 {
    if world.camera.orthographic.is_some() { 2.0 * world.camera.far - depth } else { 1.0 / depth }
}

/// Which pixels of `rows` are inked. `affine_depth` gives a pixel's, or 0 for the background.
/// `strictness` multiplies the thresholds, and is 1 in an exact picture.
pub(super) fn ink(
    world: &World,
    rows: &Range<usize>,
    strictness: f64,
    affine_depth: impl Fn(usize, usize) -> f64,
) -> Vec<bool> {
    let mut inked = vec![false; rows.len() * world.width];
    let Some(Outline { width, creases, .. }) = world.outline else { return inked };
    let (width, back) = (usize::from(width), usize::from(width) / 2);
    let is_edge = |x: usize, y: usize| {
        [(1, 0), (0, 1)].into_iter().any(|(across, down)| {
            let line = [-2, -1, 0, 1, 2].map(|step| {
                let (x, y) = (x.wrapping_add_signed(step * across), y.wrapping_add_signed(step * down));
                (x < world.width && y < world.height).then(|| affine_depth(x, y))
            });
            let unit = creases.then(|| world.pixel_size(affine_depth(x, y)));
            is_depth_edge(world, line, unit, strictness)
                || unit.is_some_and(|unit| is_crease(line, unit, strictness))
        })
    };
    let pixels = |rows: Range<usize>, columns| rows.flat_map(move |y| (0..columns).map(move |x| (x, y)));
    let searched = rows.start.saturating_sub(back)..world.height.min(rows.end + back);
    for (x, y) in pixels(searched, world.width).filter(|&(x, y)| is_edge(x, y)) {
        // The brush is the pixels of a square whose centres lie in its circle.
        for (across, down) in pixels(0..width, width) {
            let [dx, dy] = [across, down].map(|step| step as f64 + 0.5 - width as f64 / 2.0);
            let (x, y) = ((x + across).wrapping_sub(back), (y + down).wrapping_sub(back));
            if x < world.width && rows.contains(&y) && dx.hypot(dy) <= width as f64 / 2.0 {
                inked[(y - rows.start) * world.width + x] = true;
            }
        }
    }
    inked
}

/// Whether depth jumps between the middle pixel and the one before it.
fn is_depth_edge(
    world: &World,
    [a, b, c, d, _]: [Option<f64>; 5],
    unit: Option<f64>,
    strictness: f64,
) -> bool {
    let (Some(b), Some(c)) = (b, c) else { return false };
    let beside = [a.map(|a| b - a), d.map(|d| d - c)].into_iter().flatten();
    let explained = beside.map(|slope| slope * (c - b).signum()).fold(0.0, f64::max);
    let least = DEPTH_THRESHOLD * world.camera.orthographic.unwrap_or(b.max(c));
    (b == 0.0) != (c == 0.0)
        || (c - b).abs() - explained > strictness * unit.map_or(least, |unit| least.min(2.0 * unit))
}

/// Whether the surface has a crease at the middle pixel. `unit` is the change of depth per pixel on a slope of 45°.
fn is_crease(line: [Option<f64>; 5], unit: f64, strictness: f64) -> bool {
    let [Some(a), Some(b), Some(c), Some(d), Some(e)] = line else { return false };
    let slopes @ [first, second, third, last] = [b - a, c - b, d - c, e - d];
    let (curvature, slope_change) = ((third - second).abs(), (last - first).abs());
    let is_peak = curvature > (second - first).abs() && curvature >= (last - third).abs();
    let is_continuous =
        slopes.iter().all(|slope| (slope - first).abs().max((slope - last).abs()) <= 1.25 * slope_change);
    let angle = (last.atan2(unit) - first.atan2(unit)).abs();
    a > 0.0 && c > 0.0 && e > 0.0 && is_peak && is_continuous && angle > strictness * CREASE_TANGENT.atan()
}
