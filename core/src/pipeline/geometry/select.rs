//! Picks the faces of a meshlet that may show in a band: those that face the right way and do not miss it.

use bytemuck::Zeroable;

use super::project::{CLIP, Viewport};
use super::{Outcodes, ScreenVertex, Vertices};
use crate::Precision;
use crate::asset::Face;
use crate::math::wide::{THUMB1, mul_short};
use crate::math::{Ints, each, hint};

/// Whether the triangle has area and runs the wanted way round: `winding` is 1 for clockwise, else -1.
#[inline(always)]
pub(crate) fn winds<P: Precision>(vertices: [&ScreenVertex<P>; 3], winding: i32) -> bool {
    let area = doubled_area::<P>(each!(|i| vertices[i].position));
    if P::FINE { area * i64::from(winding) > 0 } else { (area as i32).wrapping_mul(winding) > 0 }
}

/// [`winds`], for vertices that are not on the guard band's edge. Their x and y can then be subtracted as one word.
#[inline(always)]
fn winds_unclipped<P: Precision>(vertices: [&ScreenVertex<P>; 3], winding: i32) -> bool {
    if P::FINE {
        return winds::<P>(vertices, winding);
    }
    let [a, b, c]: Ints = each!(|i| bytemuck::try_cast(vertices[i].position).unwrap_or(0));
    let (b, c) = (b.wrapping_sub(a), c.wrapping_sub(a));
    // The y of one side times the x of the other.
    let product = |side: i32, other: i32| match THUMB1 {
        true => {
            hint::barrier((side.wrapping_sub((side as i16).into()) >> 16).wrapping_mul((other as i16).into()))
        }
        // Both products are too large by the same amount: the two x multiplied.
        false => mul_short(side, (other as i16).into()),
    };
    product(c, b).wrapping_sub(product(b, c)).wrapping_mul(winding) > 0
}

/// In sub-pixels; positive if the positions run clockwise.
#[inline(always)]
pub(crate) fn doubled_area<P: Precision>(positions: [P::Position; 3]) -> i64 {
    let [a, b, c] = each!(|i| P::coordinates(positions[i]));
    P::determinant(b[0] - a[0], c[1] - a[1], c[0] - a[0], b[1] - a[1])
}

/// How a meshlet lies in a band. The further it may reach, the more each face takes to test.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overlap {
    /// All of it is inside.
    Inside,
    /// It may pass the band's top and bottom, but needs no clipping.
    PastRows,
    /// It may be anywhere, and its vertices have outcodes.
    Anywhere,
}

/// The faces of one side of a meshlet that may show.
#[derive(Zeroable)]
#[repr(C)]
pub(crate) struct Selection {
    ready: usize,
    first_to_clip: usize,
    /// Faces that are ready to draw fill it from the start. Those that need clipping fill it from the end.
    faces: [Face; 64],
    /// The outcodes of the meshlet's vertices, for [`Overlap::Anywhere`].
    pub outcodes: Outcodes,
}

impl Selection {
    /// Picks from `faces`. Those that are ready have the `winding`.
    #[inline(always)]
    pub fn pick<P: Precision>(
        &mut self,
        faces: &[Face],
        winding: i32,
        overlap: Overlap,
        viewport: &Viewport,
        vertices: &Vertices<P>,
    ) {
        match overlap {
            Overlap::Inside => self.pick_with::<P, false, false>(faces, winding, viewport, vertices),
            Overlap::PastRows => self.pick_with::<P, true, false>(faces, winding, viewport, vertices),
            Overlap::Anywhere => self.pick_with::<P, false, true>(faces, winding, viewport, vertices),
        }
    }

    #[inline(never)]
    fn pick_with<P: Precision, const TEST_ROWS: bool, const TEST_OUTCODES: bool>(
        &mut self,
        faces: &[Face],
        winding: i32,
        viewport: &Viewport,
        vertices: &Vertices<P>,
    ) {
        let [top, bottom] = each!(|end in 0, 1| P::position(-0x8000, [0, viewport.ends[1] + 1][end]));
        let mut ready = 0;
        self.first_to_clip = self.faces.len();
        let mut test = |&face: &Face| {
            if TEST_ROWS || TEST_OUTCODES {
                hint::keep_rolled();
            }
            let corners @ [a, b, c] = each!(|i| &vertices[face.index(i)]);
            let outcodes = each!(|i| self.outcodes[face.index(i)]);
            let misses = match TEST_ROWS {
                true if !P::FINE && !THUMB1 => {
                    // A packed position has the sign of its y, and this takes no jump.
                    let [a, b, c, bottom] = [a.position, b.position, c.position, bottom]
                        .map(|own| bytemuck::try_cast(own).unwrap_or(0));
                    let past = |own: i32| own.wrapping_sub(bottom);
                    (a & b & c | !(past(a) | past(b) | past(c))) < 0
                }
                true if a.position < top => b.position < top && c.position < top,
                true => a.position >= bottom && b.position >= bottom && c.position >= bottom,
                false => TEST_OUTCODES && outcodes[0] & outcodes[1] & outcodes[2] & !CLIP != 0,
            };
            if misses {
                return;
            }
            let has_winding = if TEST_OUTCODES { winds::<P> } else { winds_unclipped::<P> };
            if TEST_OUTCODES && (outcodes[0] | outcodes[1] | outcodes[2]) & CLIP != 0 {
                self.first_to_clip = self.first_to_clip.wrapping_sub(1);
                self.faces[self.first_to_clip % 64] = face;
            } else if has_winding(corners, winding) {
                self.faces[ready % 64] = face;
                ready += 1;
            }
        };
        if THUMB1 {
            hint::for_each(faces, test)
        } else {
            faces.iter().for_each(&mut test)
        }
        self.ready = ready;
    }

    pub fn is_empty(&self) -> bool {
        self.ready == 0 && self.first_to_clip == self.faces.len()
    }

    /// A bit for each vertex that its faces use, from the highest bit down.
    #[inline(never)]
    pub fn used_vertices(&self) -> u32 {
        let mut used = 0;
        for faces in [self.ready(), self.to_clip()] {
            hint::for_each(faces, |face| used |= face.mask());
        }
        used
    }

    /// The faces that need no clipping, in the meshlet's order.
    pub fn ready(&self) -> &[Face] {
        &self.faces[..self.ready % 64]
    }

    pub fn to_clip(&self) -> &[Face] {
        &self.faces[self.first_to_clip.min(64)..]
    }
}
