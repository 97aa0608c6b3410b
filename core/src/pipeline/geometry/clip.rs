//! Cuts a triangle to the guard band and to the near and far planes.

use super::AllCorners;
use super::project::Screen;
use super::select::winds;
use super::view::Clipping;
use crate::Precision;
use crate::asset::{Face, MeshletData};
use crate::math::compact::afresh;
use crate::math::hint::{keep_rolled, parked, rolled};
use crate::math::wide::{mul_wide, shared_dot};
use crate::math::{Ints, bounds, each, fraction};

/// Three corners and one more for each plane, with one to spare for rounding.
const MOST_CORNERS: usize = 10;
/// Cutting reads the old points at one end of a ring, and adds the new ones at the other.
const RING: usize = 16;
const ONE: i32 = 1 << 29;

/// A point of the uncut triangle: x, y and w, then the weights of its three corners, out of `ONE`.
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

    /// Makes it the triangle with these clip-space corners.
    #[inline(always)]
    fn set(&mut self, corner: impl Fn(usize) -> Ints) {
        (self.start, self.len) = (0, 3);
        for i in rolled(3) {
            let [x, y, w] = corner(i);
            self.ring[i] = [x, y, w, 0, 0, 0];
            self.ring[i][3 + i] = ONE;
        }
    }

    /// Clips the triangle that was set, and projects what is left.
    #[cfg_attr(not(compact), inline(never))]
    fn cut<P: Precision>(&mut self, clipping: &Clipping, screen: &Screen) {
        // Every plane, always in this order: then two triangles cut a shared edge at the same point.
        for plane in rolled(6) {
            self.keep_inside(plane, clipping);
        }
        // The fan starts at the top, so that the order of the face's corners changes nothing.
        let mut top = (i32::MAX, 0);
        for number in 0..self.len {
            keep_rolled();
            let point = &mut self.ring[(self.start + number) % RING];
            project::<P>(point, afresh(clipping), screen);
            if (point[1], point[0]) < top {
                (self.apex, top) = (number, (point[1], point[0]));
            }
        }
    }

    /// Makes it what is left of a face, projected.
    #[cfg_attr(not(compact), inline(never))]
    pub fn cut_face<P: Precision>(
        &mut self,
        data: &MeshletData<'_, P>,
        face: Face,
        clipping: &Clipping,
        screen: &Screen,
    ) {
        self.set(|i| {
            let data = afresh(data);
            let offset = data.offset(face.index(i));
            clipping.transform.point::<P>(&each!(|axis| data.meshlet.center[axis] + offset[axis]))
        });
        self.cut::<P>(clipping, screen);
    }

    /// What is left of the line between two clip-space points: the x, y and z of its projected ends.
    pub fn cut_line<P: Precision>(
        &mut self,
        from: Ints,
        to: Ints,
        clipping: &Clipping,
        screen: &Screen,
    ) -> Option<[Ints; 2]> {
        self.set(|i| if i == 0 { from } else { to });
        self.cut::<P>(clipping, screen);
        self.ends()
    }

    /// The points with the most and the least of the first corner.
    #[inline(never)]
    fn ends(&self) -> Option<[Ints; 2]> {
        let mut ends = [(self.len > 0).then(|| self.point(0))?; 2];
        for point in (1..self.len).map(|number| self.point(number)) {
            keep_rolled();
            ends = [
                if point[3] > ends[0][3] { point } else { ends[0] },
                if point[3] < ends[1][3] { point } else { ends[1] },
            ];
        }
        Some(ends.map(|end| each!(|i| end[i])))
    }

    /// Keeps the part that is inside a plane; see [`distance`].
    #[inline(never)]
    fn keep_inside(&mut self, plane: usize, clipping: &Clipping) {
        let (first, end) = (self.start, self.start + self.len);
        let mut previous = end.wrapping_sub(1) % RING;
        let mut before = distance(&self.ring[previous], plane, clipping);
        (self.start, self.len) = (end, 0);
        for at in (first..end).map(|at| at % RING) {
            let now = distance(&self.ring[at], plane, clipping);
            if (now >= 0) != (before >= 0) {
                // From the inner end, whichever way the edge runs.
                let (from, to, part) = if now >= 0 { (at, previous, now) } else { (previous, at, before) };
                self.push_between(from, to, (fraction(part as u32, now.abs_diff(before)) >> 3) as i32);
            }
            if now >= 0 && self.len < MOST_CORNERS {
                // Entry by entry, which links no `memmove`.
                self.ring[(end + self.len) % RING] = each!(|i in 0, 1, 2, 3, 4, 5| self.ring[at][i]);
                self.len += 1;
            }
            (previous, before) = (at, now);
        }
    }

    /// Adds the point that lies `share`, out of `ONE`, of the way between two in the ring.
    #[inline(always)]
    fn push_between(&mut self, from: usize, to: usize, share: i32) {
        if self.len < MOST_CORNERS {
            for i in rolled(6) {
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

    /// Puts one triangle of the fan in the corners of [`CLIPPED`](super::CLIPPED), with values
    /// blended from `face`'s, and with `COLORS` vertex colours too. False if it lacks the `winding`, and
    /// so is not to be drawn.
    #[inline(never)]
    pub fn emit<P: Precision, const COLORS: bool>(
        &self,
        triangle: usize,
        face: Face,
        winding: i32,
        corners: &mut AllCorners<P>,
    ) -> bool {
        let Some((sources, made)) = corners.split_last_chunk_mut::<3>() else { return false };
        let indices = face.indices();
        let sources = each!(|i| &sources[indices[i]]);
        for number in rolled(3) {
            let (corner, at) =
                (&mut made[number], self.apex + if number == 0 { 0 } else { triangle + number });
            let [x, y, z, weights @ ..] = self.point(if at < self.len { at } else { at - self.len });
            (corner.place, corner.z) = (P::place(*x, *y), *z);
            for i in rolled(6) {
                let sources = each!(|j| parked(&sources[j]));
                corner.lanes[i] = P::lane(blend(weights, &each!(|j| sources[j].lanes[i].into())));
                if COLORS && i < 3 {
                    corner.color[i] = blend(weights, &each!(|j| sources[j].color[i].into())) as u8;
                }
                if i < 2 {
                    corner.uv[i] = blend(weights, &each!(|j| sources[j].uv[i]));
                }
            }
        }
        winds::<P>(each!(|i| &made[i]), winding)
    }
}

/// Replaces a point's x, y and w, which rounding may have left just outside, by a corner's x, y and z.
#[inline(always)]
fn project<P: Precision>([x, y, z, ..]: &mut Point, clipping: &Clipping, screen: &Screen) {
    let w = (*z).max(clipping.near).min(clipping.far);
    let held = |value: i32| value.max(-clipping.span(w)).min(clipping.span(w));
    [*x, *y, *z] = screen.project_in::<P>(clipping, &[held(*x), held(*y), w]);
}

/// How far a point lies inside plane number `plane`: near, far, then the guard band's left, right, top
/// and bottom. Coordinates lie within ±3 · 2^28, so this fits.
#[inline(never)]
fn distance(&[x, y, w, ..]: &Point, plane: usize, clipping: &Clipping) -> i32 {
    let (coordinate, least, most) = match plane / 2 {
        0 => (w, clipping.near, clipping.far),
        axis => (if axis == 1 { x } else { y }, -clipping.span(w), clipping.span(w)),
    };
    if plane.is_multiple_of(2) { coordinate - least } else { most - coordinate }
}

/// Measured from the least value, so that the result stays among the three whatever the weights add up to.
#[inline(never)]
fn blend(weights: &Ints, values: &Ints) -> i32 {
    let (least, most) = bounds(values[0], values[1], values[2]);
    if least == most {
        return least;
    }
    let sum = shared_dot(&each!(|i| values[i].wrapping_sub(least)), weights);
    least.wrapping_add(((sum + (1 << 28)) >> 29) as i32).min(most)
}
