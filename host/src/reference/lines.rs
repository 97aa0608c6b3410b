//! Rasterises wireframes, lines and points.

use std::ops::Range;

use fixel::scene::{Cull, Wireframe};
use glam::{DVec2, DVec3};

use super::outline::DEPTH_THRESHOLD;
use super::raster::Mesh;
use crate::world::World;

/// How far a line is moved towards the eye, in pixel widths at its depth. A face that it lies on then cannot hide it.
const DEPTH_BIAS: f64 = 3.0;

/// [`DEPTH_BIAS`], raised if it is close to the outline's threshold. Otherwise rounding would decide whether a line
/// on a face is outlined.
fn depth_bias(world: &World) -> f64 {
    let jump = DEPTH_THRESHOLD * world.camera.orthographic.unwrap_or(1.0) / world.pixel_size(1.0);
    if world.outline.is_some() && (0.8 * jump..1.25 * jump).contains(&DEPTH_BIAS) {
        1.25 * jump
    } else {
        DEPTH_BIAS
    }
}

/// Where the bias stops with an orthographic camera. The depth buffer spans a power of two that is at least 1/64 more
/// than the camera's range, and 1/128 of that lies in front of the near plane.
fn least_orthographic_depth(world: &World) -> f64 {
    let span = ((world.camera.far - world.camera.near) * 65.0 / 64.0).log2().ceil().exp2();
    world.camera.clip_range()[0] - span / 128.0
}

/// A pixel of a line.
#[derive(Clone, Copy)]
pub(super) struct LineFragment {
    pub color: DVec3,
    pub depth: f64,
}

/// The nearest line fragment at each pixel of `rows`, row by row. Empty if there is no wireframe.
pub(super) fn nearest_fragments(
    world: &World,
    meshes: &[Mesh],
    rows: Range<usize>,
) -> Vec<Option<LineFragment>> {
    let mut fragments: Vec<Option<LineFragment>> = Vec::new();
    for mesh in meshes.iter().filter(|mesh| mesh.surface.wireframe != Wireframe::None) {
        fragments.resize(rows.len() * world.width, None);
        let culls = mesh.surface.wireframe == Wireframe::Visible && mesh.surface.cull == Cull::Back;
        let faces = mesh.part.triangles.iter().map(|corners| corners.map(|corner| corner as usize));
        for [a, b, c] in faces.filter(|&corners| !culls || mesh.facing(world, corners) >= 0.0) {
            for ends in
                [[a, b], [b, c], [c, a]].into_iter().filter(|[from, to]| from != to || (a == b && b == c))
            {
                let tints =
                    ends.map(|end| mesh.part.colors.get(end).map_or(DVec3::ONE, |tint| tint.as_dvec3()));
                let color = mesh.surface.color.min(DVec3::ONE) * tints[0].midpoint(tints[1]);
                let ends = ends.map(|end| (mesh.projected[end], mesh.depths[end]));
                rasterize(world, ends, mesh.surface.line_width.into(), |[x, y], depth| {
                    if rows.contains(&y) {
                        let nearest = &mut fragments[(y - rows.start) * world.width + x];
                        if nearest.is_none_or(|fragment| depth < fragment.depth) {
                            *nearest = Some(LineFragment { color, depth });
                        }
                    }
                });
            }
        }
    }
    fragments
}

/// Visits `width` pixels in each column that the line touches, or in each row if it is steep. It is longer by one
/// less than its width.
fn rasterize(world: &World, [a, b]: [(DVec3, f64); 2], width: i32, mut visit: impl FnMut([usize; 2], f64)) {
    let [near, far] = world.camera.clip_range();
    if a.1.max(b.1) < near || a.1.min(b.1) > far {
        return;
    }
    let [(from, from_depth), (to, to_depth)] =
        [(a, b), (b, a)].map(|((own, own_depth), (other, other_depth))| {
            let depth = own_depth.clamp(near, far);
            let end = if depth == own_depth {
                own
            } else {
                own.lerp(other, (depth - own_depth) / (other_depth - own_depth))
            };
            (end.truncate() / end.z, depth)
        });
    let (size, run) = (DVec2::new(world.width as f64, world.height as f64), to - from);
    let axis = usize::from(run.y.abs() > run.x.abs());
    let reach = f64::from(width - 1) / 2.0;
    let (first, last) =
        ((from[axis].min(to[axis]) - reach).floor(), (from[axis].max(to[axis]) + reach).floor());
    let (depth_bias, pixel_size) = (depth_bias(world), world.pixel_size(1.0));
    let nearest = least_orthographic_depth(world);
    for along in first.max(0.0) as i64..=last.min(size[axis] - 1.0) as i64 {
        let t = if run[axis] == 0.0 { 0.0 } else { (along as f64 + 0.5 - from[axis]) / run[axis] };
        let t = t.clamp(0.0, 1.0);
        let mut pixel = (from + run * t - reach).floor();
        pixel[axis] = along as f64;
        let inverse_depth = (1.0 - t) / from_depth + t / to_depth;
        let across = (0..width).map(|step| pixel + DVec2::AXES[1 - axis] * f64::from(step));
        for pixel in across.filter(|pixel| pixel.cmpge(DVec2::ZERO).all() && pixel.cmplt(size).all()) {
            let depth = match world.camera.orthographic {
                Some(_) => (from_depth + (to_depth - from_depth) * t - depth_bias * pixel_size).max(nearest),
                None => 1.0 / (inverse_depth * (1.0 + depth_bias * pixel_size.min(0.25))),
            };
            visit([pixel.x as usize, pixel.y as usize], depth);
        }
    }
}
