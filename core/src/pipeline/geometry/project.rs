//! Projects a meshlet's vertices into a band, and picks the triangles that may show there.

use super::view::{Clipping, View};
use super::{Corner, Corners, Face};
use crate::Precision;
use crate::asset::{Mesh, MeshletData};
use crate::math::wide::mul_wide;
use crate::math::{Ints, each};
use crate::pipeline::Rect;
use crate::precision::Divisor;

/// Bits of [`Corner::code`]. The low four are before and after the band, in x and then in y.
const NEAR: u8 = 16;
const FAR: u8 = 32;
/// It is outside the guard band, near or far, so it has no screen position.
const CLIP: u8 = 128;

/// From clip space to one band.
#[derive(Clone, Copy)]
pub(crate) struct Screen {
    center: [i32; 2],
    guard_bits: u32,
    /// The centres of the pixels after the band's last column and row, less half a pixel.
    ends: [i32; 2],
    /// Scales 1 / w so that the frame's nearest point is just below 2^30.
    depth_shift: i32,
}

impl Screen {
    /// Everything in the frame has a w above `2^nearest_exponent`.
    pub fn new<P: Precision>(view: &View, area: &Rect, clipping: &Clipping, nearest_exponent: i32) -> Self {
        let sub = |pixels: u16| i32::from(pixels) << P::SUBPIXEL_BITS;
        Self {
            center: [view.center[0] - sub(area.left), view.center[1] - sub(area.top)],
            guard_bits: view.guard_bits,
            ends: [area.width(), area.height()].map(|side| sub(side) - sub(1) / 2),
            depth_shift: 29 + clipping.transform.exponent - nearest_exponent,
        }
    }

    /// The x, y and z of a [`Corner`], for a point in the guard band between near and far.
    #[inline(always)]
    pub fn project<P: Precision>(&self, [x, y, w]: Ints) -> Ints {
        let divisor = Divisor::<P>::new(w);
        let dropped = 29 - if P::FINE { self.guard_bits } else { 14 };
        let place =
            |value: i32, center: i32| center + ((divisor.ratio(value) + (1 << (dropped - 1))) >> dropped);
        let nearness = if P::FINE { divisor.reciprocal >> 1 } else { divisor.reciprocal << 14 };
        let nearness = nearness >> (self.depth_shift - divisor.headroom as i32).clamp(0, 31);
        [place(x, self.center[0]), place(y, self.center[1]), nearness as i32 | 1]
    }

    /// The sides of the band that a projected point lies beyond. They stand half a pixel out from
    /// the outer pixel centres, so that no rounding brings a rejected triangle back in.
    #[inline(always)]
    fn code<P: Precision>(&self, x: i32, y: i32) -> u8 {
        let start = -(1 << (P::SUBPIXEL_BITS - 1));
        let negative = |value: i32| value as u32 >> 31;
        (negative(x - start)
            | negative(self.ends[0] - x) << 1
            | negative(y - start) << 2
            | negative(self.ends[1] - y) << 3) as u8
    }

    /// The same for a point that cannot be projected.
    #[inline(never)]
    fn clip_code<P: Precision>(&self, point: &Ints, clipping: &Clipping) -> u8 {
        let w = point[2];
        let mut code =
            CLIP | if w < clipping.near { NEAR } else { 0 } | if w > clipping.far { FAR } else { 0 };
        for axis in 0..2 {
            let scaled = mul_wide(point[axis], 1 << self.guard_bits);
            let start = -(1 << (P::SUBPIXEL_BITS - 1)) - self.center[axis];
            let after = scaled > mul_wide(w, self.ends[axis] - self.center[axis]);
            code |= (u8::from(scaled < mul_wide(w, start)) | u8::from(after) << 1) << (2 * axis);
        }
        code
    }

    /// Projects a meshlet's vertices. `INSIDE` promises that all lie in the band, and leaves their
    /// codes unset.
    #[inline(never)]
    pub fn project_all<P: Precision, const INSIDE: bool>(
        &self,
        clipping: &Clipping,
        base: &[i64; 3],
        data: &MeshletData<'_, P>,
        corners: &mut Corners,
    ) {
        for (offset, corner) in data.offsets.iter().zip(&mut corners.all) {
            let point @ [x, y, w] = clipping.transform.apply::<P>(base, each(|i| offset[i].into()));
            corner.wanted = false;
            let within = |value: i32| (value + w) as u32 <= 2 * w as u32;
            if INSIDE || (w >= clipping.near && w <= clipping.far && within(x) && within(y)) {
                [corner.x, corner.y, corner.z] = self.project::<P>(point);
                if !INSIDE {
                    corner.code = self.code::<P>(corner.x, corner.y);
                }
            } else {
                corner.code = self.clip_code::<P>(&[x, y, w], clipping);
            }
            crate::pipeline::raster::keep_rolled();
        }
    }
}

/// Whether the triangle has area and runs the wanted way round.
#[inline(always)]
pub(crate) fn winds<P: Precision>([a, b, c]: [&Corner; 3], clockwise: bool) -> bool {
    let area = P::determinant(b.x - a.x, c.y - a.y, c.x - a.x, b.y - a.y);
    if clockwise { area > 0 } else { area < 0 }
}

/// Room for the triangles that [`select`] picks.
pub(crate) type Selection = [Face; Mesh::MESHLET_TRIANGLES];

/// Picks the triangles that may show, and marks their corners as wanted. Returns those that are
/// ready to draw and wind the wanted way, and those that need clipping.
#[inline(never)]
pub(crate) fn select<'a, P: Precision, const INSIDE: bool>(
    triangles: &[Face],
    clockwise: bool,
    corners: &mut Corners,
    selection: &'a mut Selection,
) -> (&'a [Face], &'a [Face]) {
    let (mut ready, mut first_cut) = (0, selection.len());
    for &face in triangles {
        crate::pipeline::raster::keep_rolled();
        let [a, b, c] = each(|i| corners.at(face[i]));
        if !INSIDE && a.code & b.code & c.code & !CLIP != 0 {
            continue;
        }
        let slot = if !INSIDE && (a.code | b.code | c.code) & CLIP != 0 {
            first_cut = first_cut.wrapping_sub(1);
            first_cut
        } else if winds::<P>([a, b, c], clockwise) {
            ready += 1;
            ready - 1
        } else {
            continue;
        };
        selection[slot % Mesh::MESHLET_TRIANGLES] = face;
        each(|i| corners.at_mut(face[i]).wanted = true);
    }
    (selection.get(..ready).unwrap_or_default(), selection.get(first_cut..).unwrap_or_default())
}
