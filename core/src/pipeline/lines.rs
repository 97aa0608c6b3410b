//! Wireframes, lines and points.
//!
//! A line is a triangle with two equal corners and a point one with three, so they are stored, culled
//! and clipped as any triangle is. They are drawn before the solid objects, and write depth.

use super::draw::{Geometry, draw_object};
use super::geometry::Corners;
use super::geometry::clip::Polygon;
use super::geometry::orthographic::Orthographic;
use super::geometry::project::{CLIP, Screen};
use super::geometry::select::winds;
use super::geometry::view::{Clipping, PixelDepth, Pose, View};
use super::raster::depth_bias;
use super::target::{Target, put};
use super::{Extent, Plan};
use crate::asset::{Mesh, MeshletData};
use crate::math::hint::keep_rolled;
use crate::math::scaled::Matrix;
use crate::math::wide::mul_wide;
use crate::math::{Ints, each};
use crate::pixel::dither;
use crate::precision::Divisor;
use crate::scene::{Cull, Wireframe};
use crate::{Fine, Precision};

/// A line is moved this many pixels' worth towards the eye, so that a face which it lies on cannot hide it.
const LIFT: i32 = 3;

/// Draws every wireframe into a target that has just been cleared.
#[inline(never)]
pub(super) fn draw<P: Precision, const LINKED: u32>(
    plan: &Plan<'_, P>,
    geometry: &mut Geometry<P>,
    target: &mut Target<'_, P>,
) {
    let (area, mut hid) = (target.area, false);
    let shown = || plan.placed().filter(|(_, _, own, _)| own.area.meets(&area));
    for (index, object, _, extents) in shown() {
        if object.material.wireframe == Wireframe::Visible {
            draw_object::<P, LINKED>(plan, index, extents, geometry, target);
            hid = true;
        }
    }
    if hid {
        // Only the faces' depth is wanted.
        target.clear_color(&plan.look.background);
    }
    for (index, object, _, extents) in shown() {
        if object.material.wireframe != Wireframe::None {
            draw_edges(plan, index, extents, geometry, target);
        }
    }
}

/// One wireframe, ready to draw into one band.
struct Pen<'a> {
    clipping: &'a Clipping,
    screen: Screen,
    pixel_depth: PixelDepth,
    /// What is added to [`LIFT`], in 16ths of a pixel.
    raise: i32,
    color: [u8; 3],
    /// Whether the edges of back faces are left out.
    culls: bool,
}

#[inline(never)]
fn draw_edges<P: Precision>(
    plan: &Plan<'_, P>,
    index: usize,
    extents: &[Extent],
    geometry: &mut Geometry<P>,
    target: &mut Target<'_, P>,
) -> Option<()> {
    let object = plan.objects.get(index)?;
    let clipping = Clipping::new::<P>(
        &mut geometry.object.clipping,
        &plan.view,
        &Pose::of(plan.objects, index, &plan.view).ok()??,
    );
    let pixel_depth = PixelDepth::of::<P>(&plan.view);
    let pen = Pen {
        screen: Screen::new::<P>(&plan.view, &target.area, clipping, plan.nearest_exponent),
        clipping,
        pixel_depth,
        raise: if plan.look.outline.is_some() { raise::<P>(&plan.view, pixel_depth) } else { 0 },
        color: object.material.color.to_rgb888(),
        culls: object.material.wireframe == Wireframe::Visible && object.material.cull == Cull::Back,
    };
    let (arrays, room) = (object.mesh.arrays::<P>()?, &mut geometry.meshlet);
    for (data, extent) in arrays.shares().zip(extents) {
        if extent.area.meets(&target.area) {
            pen.draw_meshlet(&data, room.corners.first_chunk_mut()?, &mut room.polygon, target);
        }
    }
    Some(())
}

/// What takes a lift that is close to the outline's least jump to a quarter above it. Otherwise rounding would
/// decide, pixel by pixel, whether a line on a face is inked.
#[inline(always)]
fn raise<P: Precision>(view: &View, pixel_depth: PixelDepth) -> i32 {
    const NEARNESS: i32 = 1 << 29;
    let (jump, pixel) = (
        view.orthographic.map_or(NEARNESS / i32::from(Orthographic::JUMP_PARTS), |view| view.jump),
        pixel_depth.at::<P>(NEARNESS),
    );
    // In 16ths of a pixel, with 20 fraction bits.
    let wanted = 20 * (Divisor::<Fine>::new(pixel.clamp(1, 1 << 28)).ratio((jump >> 2).min(pixel)) >> 6);
    let lift = LIFT << 24;
    if (lift..lift / 16 * 25).contains(&wanted) { (wanted - lift + (1 << 19)) >> 20 } else { 0 }
}

impl Pen<'_> {
    /// Whether the triangle with these clip-space corners shows its back.
    #[inline(never)]
    fn looks_away(&self, points: &[Ints; 3]) -> bool {
        Matrix::new(&points.map(|[x, y, w]| [x, y, self.clipping.span(w)]), 0).mirrors()
            == self.clipping.clockwise
    }

    /// The colour of the line between two vertices.
    #[inline(never)]
    fn levels(&self, colors: &[[u8; 3]], ends: [usize; 2]) -> [u32; 3] {
        let [one, other] = ends.map(|end| colors.get(end).unwrap_or(&[255; 3]));
        each!(
            |c| (u32::from(self.color[c]) * (u32::from(one[c]) + u32::from(other[c])) * 257 + 0x1_0100) >> 17
        )
    }

    #[inline(always)]
    fn draw_meshlet<P: Precision>(
        &self,
        data: &MeshletData<'_, P>,
        corners: &mut Corners<P>,
        polygon: &mut Polygon,
        target: &mut Target<'_, P>,
    ) {
        let (transform, colors) = (&self.clipping.transform, data.of(data.arrays.colors));
        let base = transform.base::<P>(&data.meshlet.center);
        let offsets = data.of(data.arrays.offsets);
        self.screen.project_all::<P, true>(self.clipping, &base, offsets, corners, false);
        let in_clip_space = |index: usize| transform.apply::<P>(&base, data.offset(index));
        // For each vertex, a bit for each later one that it has been joined to.
        let mut joined = [0u32; Mesh::MESHLET_VERTICES];
        for face in data.faces() {
            let indices @ [a, b, c] = face.indices();
            let is_cut = (corners[a].code | corners[b].code | corners[c].code) & CLIP != 0;
            let mut points = [[0; 3]; 3];
            for (point, index) in points.iter_mut().zip(indices).filter(|_| is_cut) {
                *point = in_clip_space(index);
                keep_rolled();
            }
            let faces_away = || match is_cut {
                true => a != b && b != c && c != a && self.looks_away(&points),
                false => {
                    winds::<P>(each!(|i| &corners[indices[i]]), if self.clipping.clockwise { -1 } else { 1 })
                }
            };
            if self.culls && faces_away() {
                continue;
            }
            for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                keep_rolled();
                let (one, other) = (indices[from % 3] % 32, indices[to % 3] % 32);
                let (seen, bit) = (&mut joined[one.min(other)], 1 << one.max(other));
                if (one == other && (a != b || b != c)) || core::mem::replace(seen, *seen | bit) & bit != 0 {
                    continue;
                }
                let ends = if (corners[one].code | corners[other].code) & CLIP == 0 {
                    Some([one, other].map(|index| {
                        let [x, y] = P::coordinates(corners[index].place);
                        [x, y, corners[index].z]
                    }))
                } else {
                    polygon.cut_line::<P>(points[from % 3], points[to % 3], self.clipping, &self.screen)
                };
                let levels = self.levels(colors, [one, other]);
                if let Some(ends) = ends {
                    self.stroke(ends, levels, target);
                }
            }
        }
    }

    /// Draws one pixel in each column that the line touches, or in each row if it is steep. Every value is
    /// measured from an end, so any band gets the same pixels.
    #[inline(never)]
    fn stroke<P: Precision>(
        &self,
        [mut from, mut to]: [Ints; 2],
        levels: [u32; 3],
        target: &mut Target<'_, P>,
    ) {
        let (bits, half) = (P::SUBPIXEL_BITS, 1 << (P::SUBPIXEL_BITS - 1));
        let (mut sizes, mut strides) = ([target.width, target.height], [1, target.width]);
        if from[1].abs_diff(to[1]) > from[0].abs_diff(to[0]) {
            from.swap(0, 1);
            to.swap(0, 1);
            sizes.swap(0, 1);
            strides.swap(0, 1);
        }
        if from[0] > to[0] {
            (from, to) = (to, from);
        }
        let start = (from[0] + half) >> bits;
        let (first, last) = (start.max(0), ((to[0] + half) >> bits).min(sizes[0] - 1));
        let (low, high) = (from[1].min(to[1]) + half, from[1].max(to[1]) + half);
        if first > last || high < 0 || low >> bits >= sizes[1] {
            return;
        }
        // Shares of the line, with 28 fraction bits: up to the first column's centre, and of one column.
        let length = (to[0] - from[0]).max(1);
        let divisor = Divisor::<Fine>::new(length);
        let [lead, step] =
            [(start << bits) - from[0], 1 << bits].map(|part| divisor.ratio(part.max(-length).min(length)));
        let (rise, approach) = (to[1] - from[1], to[2] - from[2]);
        for along in first..=last {
            keep_rolled();
            let done = (lead + (along - start) * step).clamp(0, 1 << 28);
            let at_done = |change: i32| ((mul_wide(change, done) + (1 << 27)) >> 28) as i32;
            let across = (from[1] + at_done(rise) + half) >> bits;
            if across as u32 >= sizes[1] as u32 {
                continue;
            }
            let nearness = from[2] + at_done(approach) + depth_bias::<P>();
            let pixel = self.pixel_depth.at::<P>(nearness);
            let lifted = nearness.saturating_add(LIFT * pixel + self.raise * (pixel >> 4));
            // In `Fast`, depth is the high half of a level.
            let level = P::advance(
                P::to_level(0),
                P::to_level(lifted.min((1 << 30) - 1)),
                if P::FINE { 1 } else { 4 },
            );
            let at = (along * strides[0] + across * strides[1]) as usize;
            if let Some(depth) = target.depth.get_mut(at).filter(|depth| **depth < P::depth(level)) {
                *depth = P::depth(level);
                put(target.color, target.deep, at, levels, dither::ROUND);
            }
        }
    }
}
