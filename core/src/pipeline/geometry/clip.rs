//! Cuts a triangle to the guard band and to the near and far planes.

use super::project::Viewport;
use super::select::winds;
use super::transform::ClipTransform;
use super::{ScreenVertex, VertexBuffer};
use crate::Precision;
use crate::asset::{Face, MeshletData};
use crate::math::wide::{mul_wide, shared_dot};
use crate::math::{Ints, each, fraction, min_max};

/// Three vertices and one more for each plane, with one to spare for rounding.
const MAX_CORNERS: usize = 10;
/// Cutting reads the old points at one end of a ring, and adds the new ones at the other.
const RING: usize = 16;
const ONE: i32 = 1 << 29;

/// A point of the uncut triangle: x, y and w, then the weights of its three vertices, out of `ONE`.
type Point = [i32; 6];

/// What is left of a triangle: a convex polygon.
#[derive(bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Polygon {
    start: usize,
    len: usize,
    /// The point that its fan of triangles starts from.
    apex: usize,
    ring: [Point; RING],
}

impl Polygon {
    #[inline(always)]
    fn point(&self, number: usize) -> &Point {
        &self.ring[(self.start + number) % RING]
    }

    /// Makes it the triangle with these clip-space vertices.
    #[inline(always)]
    fn set(&mut self, corner: impl Fn(usize) -> Ints) {
        (self.start, self.len) = (0, 3);
        for i in 0..3 {
            let [x, y, w] = corner(i);
            self.ring[i] = [x, y, w, 0, 0, 0];
            self.ring[i][3 + i] = ONE;
        }
    }

    /// Clips the triangle that was set, and projects what is left.
    #[inline(never)]
    fn clip<P: Precision>(&mut self, to_clip: &ClipTransform, viewport: &Viewport) {
        // Every plane, always in this order: then two triangles cut a shared edge at the same point.
        for plane in 0..6 {
            self.keep_inside(plane, to_clip);
        }
        // The fan starts at the top, so that the order of the face's vertices changes nothing.
        let mut top = (i32::MAX, 0);
        for number in 0..self.len {
            let point = &mut self.ring[(self.start + number) % RING];
            project::<P>(point, to_clip, viewport);
            if (point[1], point[0]) < top {
                (self.apex, top) = (number, (point[1], point[0]));
            }
        }
    }

    /// Clips a face, and keeps the projected result.
    #[inline(never)]
    pub fn clip_face<P: Precision>(
        &mut self,
        data: &MeshletData<'_, P>,
        face: Face,
        to_clip: &ClipTransform,
        viewport: &Viewport,
    ) {
        self.set(|i| {
            let offset = data.offset(face.index(i));
            to_clip.transform.point::<P>(&each!(|axis| data.meshlet.center[axis] + offset[axis]))
        });
        self.clip::<P>(to_clip, viewport);
    }

    /// Clips the triangle with these clip-space vertices, and keeps the projected result.
    pub fn clip_triangle<P: Precision>(
        &mut self,
        corners: [Ints; 3],
        to_clip: &ClipTransform,
        viewport: &Viewport,
    ) {
        self.set(|i| corners[i]);
        self.clip::<P>(to_clip, viewport);
    }

    /// What is left of the line between two clip-space points: the x, y and depth of its projected ends.
    pub fn clip_line<P: Precision>(
        &mut self,
        from: Ints,
        to: Ints,
        to_clip: &ClipTransform,
        viewport: &Viewport,
    ) -> Option<[Ints; 2]> {
        self.set(|i| if i == 0 { from } else { to });
        self.clip::<P>(to_clip, viewport);
        self.ends()
    }

    /// The ends of a clipped line: the points with the highest and the lowest weight of the first vertex.
    #[inline(never)]
    fn ends(&self) -> Option<[Ints; 2]> {
        let mut ends = [(self.len > 0).then(|| self.point(0))?; 2];
        for point in (1..self.len).map(|number| self.point(number)) {
            ends = [
                if point[3] > ends[0][3] { point } else { ends[0] },
                if point[3] < ends[1][3] { point } else { ends[1] },
            ];
        }
        Some(ends.map(|end| each!(|i| end[i])))
    }

    /// Keeps the part that is inside a plane; see [`distance`].
    #[inline(never)]
    fn keep_inside(&mut self, plane: usize, to_clip: &ClipTransform) {
        let (first, end) = (self.start, self.start + self.len);
        let mut previous = end.wrapping_sub(1) % RING;
        let mut before = distance(&self.ring[previous], plane, to_clip);
        (self.start, self.len) = (end, 0);
        for at in (first..end).map(|at| at % RING) {
            let now = distance(&self.ring[at], plane, to_clip);
            if (now >= 0) != (before >= 0) {
                // Always from the inside end, so that both triangles on an edge get the same point.
                let (from, to, part) = if now >= 0 { (at, previous, now) } else { (previous, at, before) };
                self.push_between(from, to, (fraction(part as u32, now.abs_diff(before)) >> 3) as i32);
            }
            if now >= 0 && self.len < MAX_CORNERS {
                self.ring[(end + self.len) % RING] = each!(|i in 0, 1, 2, 3, 4, 5| self.ring[at][i]);
                self.len += 1;
            }
            (previous, before) = (at, now);
        }
    }

    /// Adds the point that lies `share`, out of `ONE`, of the way between two in the ring.
    #[inline(always)]
    fn push_between(&mut self, from: usize, to: usize, share: i32) {
        if self.len < MAX_CORNERS {
            for i in 0..6 {
                let (from, to) = (self.ring[from % RING][i], self.ring[to % RING][i]);
                self.ring[(self.start + self.len) % RING][i] =
                    from + ((mul_wide(to - from, share) + (1 << 28)) >> 29) as i32;
            }
            self.len += 1;
        }
    }

    /// The number of triangles in its fan.
    pub fn triangles(&self) -> usize {
        self.len.saturating_sub(2)
    }

    /// A point of one triangle of the fan.
    #[inline(always)]
    fn corner(&self, triangle: usize, corner: usize) -> &Point {
        let at = self.apex + if corner == 0 { 0 } else { triangle + corner };
        self.point(if at < self.len { at } else { at - self.len })
    }

    /// Whether one triangle of the fan lies beyond a side of the band.
    #[inline(never)]
    pub fn misses<P: Precision>(&self, triangle: usize, viewport: &Viewport) -> bool {
        let points = (0..3).map(|corner| self.corner(triangle, corner));
        points.fold(u8::MAX, |all, &[x, y, ..]| all & viewport.outcode::<P>(x, y)) != 0
    }

    /// Makes one triangle of the fan the [`CLIPPED`](super::CLIPPED) one, with values interpolated from `face`'s
    /// vertices. False if it lacks the `winding`, and so is not to be drawn.
    #[inline(never)]
    pub fn emit<P: Precision>(
        &self,
        triangle: usize,
        face: Face,
        winding: i32,
        buffer: &mut VertexBuffer<P>,
    ) -> bool {
        let Some((sources, made)) = buffer.split_last_chunk_mut::<3>() else { return false };
        let sources = face.indices().map(|index| &sources[index]);
        for (corner, vertex) in made.iter_mut().enumerate() {
            set_vertex(vertex, self.corner(triangle, corner), &sources);
        }
        winds::<P>(made.each_ref(), winding)
    }
}

/// Makes `vertex` a projected point of the triangle that has the vertices `sources`.
#[inline(never)]
fn set_vertex<P: Precision>(
    vertex: &mut ScreenVertex<P>,
    [x, y, depth, weights @ ..]: &Point,
    sources: &[&ScreenVertex<P>; 3],
) {
    (vertex.position, vertex.depth) = (P::position(*x, *y), *depth);
    for i in 0..6 {
        vertex.varyings[i] = P::varying(interpolate(weights, &each!(|j| sources[j].varyings[i].into())));
    }
    for i in 0..4 {
        vertex.color[i] = interpolate(weights, &each!(|j| sources[j].color[i].into())) as u8;
    }
    for i in 0..2 {
        vertex.uv[i] = interpolate(weights, &each!(|j| sources[j].uv[i]));
    }
}

/// Replaces a point's x, y and w, which rounding may have left just outside, by its x, y and depth on the screen.
#[inline(always)]
fn project<P: Precision>([x, y, z, ..]: &mut Point, to_clip: &ClipTransform, viewport: &Viewport) {
    let w = (*z).max(to_clip.near).min(to_clip.far);
    let clamped = |value: i32| value.max(-to_clip.guard(w)).min(to_clip.guard(w));
    [*x, *y, *z] = viewport.project_point::<P>(to_clip, &[clamped(*x), clamped(*y), w]);
}

impl Viewport {
    /// Where a point between projected vertices lands.
    pub fn position_of<P: Precision>(&self, to_clip: &ClipTransform, &[x, y, w]: &Ints) -> P::Position {
        let mut point = [x, y, w, 0, 0, 0];
        project::<P>(&mut point, to_clip, self);
        P::position(point[0], point[1])
    }
}

/// How far a point lies inside plane number `plane`: near, far, then the guard band's left, right, top
/// and bottom. Coordinates lie within ±3 · 2^28, so this fits.
#[inline(never)]
fn distance(&[x, y, w, ..]: &Point, plane: usize, to_clip: &ClipTransform) -> i32 {
    let (coordinate, least, most) = match plane / 2 {
        0 => (w, to_clip.near, to_clip.far),
        axis => (if axis == 1 { x } else { y }, -to_clip.guard(w), to_clip.guard(w)),
    };
    if plane.is_multiple_of(2) { coordinate - least } else { most - coordinate }
}

/// Measured from the least value, so that the result stays among the three whatever the weights add up to.
#[inline(never)]
fn interpolate(weights: &Ints, values: &Ints) -> i32 {
    let (least, most) = min_max(values[0], values[1], values[2]);
    if least == most {
        return least;
    }
    let sum = shared_dot(&each!(|i| values[i].wrapping_sub(least)), weights);
    least.wrapping_add(((sum + (1 << 28)) >> 29) as i32).min(most)
}
