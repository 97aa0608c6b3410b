//! Cuts a triangle to the guard band and to the near and far planes.

use super::AllCorners;
use super::project::Screen;
use super::view::Clipping;
use crate::asset::Face;
use crate::math::hint::keep_rolled;
use crate::math::wide::{dot_wide, mul_wide};
use crate::math::{Ints, each};
use crate::precision::{Arithmetic, Divisor};
use crate::{Fine, Precision};

/// Three corners and one more for each plane, with one to spare for rounding.
const MOST_CORNERS: usize = 10;
const ONE: i32 = 1 << 29;

/// A point of the uncut triangle: x, y and w, then the weights of its three corners, out of `ONE`.
type Point = [i32; 6];

/// What is left of a triangle: a convex polygon.
#[derive(bytemuck::Zeroable)]
pub(crate) struct Polygon {
    points: [Point; MOST_CORNERS],
    len: usize,
}

impl Polygon {
    fn push(&mut self, point: &Point) {
        if let Some(slot) = self.points.get_mut(self.len) {
            *slot = *point;
            self.len += 1;
        }
    }

    fn points(&self) -> &[Point] {
        self.points.get(..self.len).unwrap_or_default()
    }

    /// Clips the triangle with these clip-space corners, and projects what is left.
    #[inline(never)]
    pub fn cut<P: Precision>(&mut self, corners: &[Ints; 3], clipping: &Clipping, screen: &Screen) {
        self.len = 0;
        for (i, &[x, y, w]) in corners.iter().enumerate() {
            let [a, b, c] = each!(|j| if i == j { ONE } else { 0 });
            self.push(&[x, y, w, a, b, c]);
        }
        // Every plane, always in this order: then two triangles cut a shared edge at the same point.
        let (near, far) = (clipping.near, clipping.far);
        let (w, span) = clipping.flat.map_or((1, 0), |flat| (0, flat.span));
        for plane in &[
            [0, 0, 1, -near],
            [0, 0, -1, far],
            [1, 0, w, span],
            [-1, 0, w, span],
            [0, 1, w, span],
            [0, -1, w, span],
        ] {
            self.keep_inside(plane);
        }
        for point in self.points.iter_mut().take(self.len) {
            let w = point[2].max(near).min(far);
            let span = clipping.span(w);
            [point[0], point[1], point[2]] = screen
                .project_in::<P>(clipping, [point[0].max(-span).min(span), point[1].max(-span).min(span), w]);
        }
    }

    /// What is left of the line between two clip-space points: the x, y and z of its projected ends.
    pub fn cut_line<P: Precision>(
        &mut self,
        from: Ints,
        to: Ints,
        clipping: &Clipping,
        screen: &Screen,
    ) -> Option<[Ints; 2]> {
        self.cut::<P>(&[from, to, to], clipping, screen);
        self.ends()
    }

    /// The points with the most and the least of the first corner.
    #[inline(never)]
    fn ends(&self) -> Option<[Ints; 2]> {
        let mut ends = [self.points().first()?; 2];
        for point in self.points() {
            keep_rolled();
            ends = [
                if point[3] > ends[0][3] { point } else { ends[0] },
                if point[3] < ends[1][3] { point } else { ends[1] },
            ];
        }
        Some(ends.map(|end| each!(|i| end[i])))
    }

    /// Keeps the part where `plane · (x, y, w, 1)` is not negative.
    #[inline(never)]
    fn keep_inside(&mut self, plane: &[i32; 4]) {
        // Coordinates lie within ±3 · 2^28, so this fits.
        let distance =
            |point: &Point| point[0] * plane[0] + point[1] * plane[1] + point[2] * plane[2] + plane[3];
        if self.points().iter().all(|point| distance(point) >= 0) {
            return;
        }
        let whole = Self { ..*self };
        self.len = 0;
        let Some(mut previous) = whole.points().last() else { return };
        for point in whole.points() {
            let inside = distance(point) >= 0;
            if inside != (distance(previous) >= 0) {
                // From the inner end, whichever way the edge runs.
                let (from, to) = if inside { (point, previous) } else { (previous, point) };
                let (part, total) = (distance(from), distance(from).abs_diff(distance(to)));
                let excess = if total < 1 << 30 { 0 } else { 2 };
                let divisor = Divisor::<Fine>::new((total >> excess) as i32);
                let share = Fine::times(part >> excess << divisor.headroom, divisor.reciprocal);
                let mut crossing = *from;
                for (value, &end) in crossing.iter_mut().zip(to) {
                    *value += ((mul_wide(end - *value, share) + (1 << 28)) >> 29) as i32;
                    keep_rolled();
                }
                self.push(&crossing);
            }
            if inside {
                self.push(point);
            }
            previous = point;
        }
    }

    /// The number of triangles in its fan.
    pub fn triangles(&self) -> usize {
        self.len.saturating_sub(2)
    }

    /// Puts one triangle of the fan in the corners of [`CLIPPED`](super::CLIPPED), with values
    /// blended from `face`'s.
    #[inline(never)]
    pub fn emit<P: Precision>(&self, triangle: usize, face: Face, corners: &mut AllCorners<P>) {
        let Some((sources, made)) = corners.split_last_chunk_mut::<3>() else { return };
        let (points, indices) = (self.points(), face.indices());
        let sources = each!(|i| &sources[indices[i]]);
        // The fan starts at the top, so that the order of the face's corners changes nothing.
        let (mut apex, mut top) = (0, (i32::MAX, 0));
        for (at, point) in points.iter().enumerate() {
            if (point[1], point[0]) < top {
                (apex, top) = (at, (point[1], point[0]));
            }
            keep_rolled();
        }
        let mut at = apex;
        for corner in made {
            let Some([x, y, z, weights @ ..]) = points.get(at).or_else(|| points.get(at - points.len()))
            else {
                return;
            };
            at = at.max(apex + triangle) + 1;
            (corner.place, corner.z) = (P::place(*x, *y), *z);
            for i in 0..6 {
                corner.lanes[i] = P::lane(blend(weights, &each!(|j| sources[j].lanes[i].into())));
                if i < 3 {
                    corner.color[i] = blend(weights, &each!(|j| sources[j].color[i].into())) as u8;
                }
                if i < 2 {
                    corner.uv[i] = blend(weights, &each!(|j| sources[j].uv[i]));
                }
                keep_rolled();
            }
        }
    }
}

/// Measured from the least value, so that the result stays among the three whatever the weights add up to.
#[inline(never)]
fn blend(weights: &Ints, values: &Ints) -> i32 {
    let (least, most) = (values[0].min(values[1]).min(values[2]), values[0].max(values[1]).max(values[2]));
    if least == most {
        return least;
    }
    let sum = dot_wide(each!(|i| values[i].wrapping_sub(least)), *weights);
    least.wrapping_add(((sum + (1 << 28)) >> 29) as i32).min(most)
}
