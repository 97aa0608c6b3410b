//! Projects a meshlet's vertices into a band, and picks the triangles that may show there.

use super::view::{Clipping, View};
use super::{Corner, Corners};
use crate::Precision;
use crate::asset::{Face, widen};
use crate::math::hint::{keep_rolled, opaque, settled};
use crate::math::wide::leading_zeros;
use crate::math::{Ints, dot, each, magnitude};
use crate::pipeline::Rect;
use crate::precision::{Arithmetic, Divisor};
use bytemuck::Zeroable;

/// Bits of [`Corner::code`]. The low four are before and after the band, in x and then in y.
const NEAR: u8 = 16;
const FAR: u8 = 32;
/// It is outside the guard band, near or far, so it has no screen position.
pub(crate) const CLIP: u8 = 128;

/// [`Screen::project_all`].
pub(crate) type ProjectAll<P> =
    fn(&Screen, &Clipping, &[i64; 3], &[[<P as Arithmetic>::Offset; 3]], &mut Corners<P>);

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
        let dropped = 28 - if P::FINE { self.guard_bits } else { 14 };
        let place = each!(|axis in 0, 1| self.center[axis] + ((divisor.ratio([x, y][axis]) + (1 << (dropped - 1))) >> dropped));
        let nearness = if P::FINE { divisor.reciprocal >> 1 } else { divisor.reciprocal << 14 };
        let nearness = nearness >> (self.depth_shift - divisor.headroom as i32).clamp(0, 31);
        [place[0], place[1], nearness as i32 | 1]
    }

    /// As [`Screen::project`], for either kind of camera.
    #[inline(always)]
    pub fn project_in<P: Precision>(&self, clipping: &Clipping, [x, y, w]: Ints) -> Ints {
        let [x, y, z] = self.project::<P>([x, y, clipping.span(w)]);
        [x, y, clipping.flat.map_or(z, |flat| flat.nearness(w - clipping.near))]
    }

    /// The sides of the band that a projected point lies beyond. They stand half a pixel out from
    /// the outer pixel centres, so that no rounding brings a rejected triangle back in.
    #[inline(always)]
    fn code<P: Precision>(&self, x: i32, y: i32) -> u8 {
        let start = -(1 << (P::SUBPIXEL_BITS - 1));
        let margins = [x - start, self.ends[0] - x, y - start, self.ends[1] - y];
        let bits = each!(|side in 0, 1, 2, 3| margins[side] as u32 >> 31 << side);
        (bits[0] | bits[1] | bits[2] | bits[3]) as u8
    }

    /// The same for a point that cannot be projected, with the guard band's edge at `w`.
    #[inline(never)]
    fn clip_code<P: Precision>(&self, x: i32, y: i32, w: i32) -> u8 {
        let mut code = CLIP;
        // In whole pixels and 16-bit coordinates, with slack for what those lose.
        let zeros = leading_zeros(magnitude(x) | magnitude(y) | magnitude(w) | 1) - 1;
        let ([x, y, w], guard) =
            (each!(|i| ([x, y, w][i] << zeros) >> 16), self.guard_bits - P::SUBPIXEL_BITS);
        each!(|axis in 0, 1| {
            let (scaled, slack) = ([x, y][axis] << guard, 4 << guard);
            let start = (-self.center[axis] >> P::SUBPIXEL_BITS) - 1;
            let end = ((self.ends[axis] - self.center[axis]) >> P::SUBPIXEL_BITS) + 1;
            code |= (u8::from(scaled + slack < w * start) | u8::from(scaled - slack > w * end) << 1) << (2 * axis);
        });
        code
    }

    /// Projects those of a meshlet's vertices that can be, and gives all their codes. With `ANY_CAMERA`
    /// off, it knows only perspective.
    #[inline(never)]
    pub fn project_all<P: Precision, const ANY_CAMERA: bool>(
        &self,
        clipping: &Clipping,
        base: &[i64; 3],
        offsets: &[[P::Offset; 3]],
        corners: &mut Corners<P>,
    ) {
        for (offset, corner) in offsets.iter().zip(corners) {
            keep_rolled();
            let point @ [x, y, w] = clipping.transform.apply::<P>(base, widen(offset));
            let span = if ANY_CAMERA { clipping.span(w) } else { w };
            let across = (span as u32).wrapping_mul(2);
            if w >= clipping.near
                && w <= clipping.far
                && (x + span) as u32 <= across
                && (y + span) as u32 <= across
            {
                let [x, y, z] =
                    if ANY_CAMERA { self.project_in::<P>(clipping, point) } else { self.project::<P>(point) };
                (corner.place, corner.z, corner.code) = (P::place(x, y), z, self.code::<P>(x, y));
            } else {
                let planes =
                    if w < clipping.near { NEAR } else { 0 } | if w > clipping.far { FAR } else { 0 };
                corner.code = planes | self.clip_code::<P>(x, y, span);
            }
        }
    }

    /// Projects with 32-bit products and no codes, for a meshlet that needs no clipping and a matrix with a `shift`.
    #[inline(never)]
    pub fn project_short<P: Precision>(
        &self,
        clipping: &Clipping,
        shift: u32,
        base: &[i64; 3],
        offsets: &[[P::Offset; 3]],
        corners: &mut Corners<P>,
    ) {
        // Only the fractions of the base go into the sums, so the result is the long transform's exactly.
        let rows = each!(|i| each!(|j| clipping.transform.rows[i][j].wrapping_shr(shift)));
        let bases = each!(|i| [(base[i] >> 16) as i32, (base[i] as i32 & 0xFFFF).wrapping_shr(shift)]);
        let (dropped, screen) = (16u32.wrapping_sub(shift) % 32, *self);
        for (offset, corner) in offsets.iter().zip(corners) {
            keep_rolled();
            let offset = widen(offset);
            let point =
                each!(|i| settled(bases[i][0] + (bases[i][1].wrapping_add(dot(rows[i], offset)) >> dropped)));
            let [x, y, z] = screen.project::<P>(point);
            (corner.place, corner.z) = (P::place(x, y), z);
        }
    }
}

/// Whether the triangle has area and runs the wanted way round: `sign` is 1 for clockwise, else -1.
#[inline(always)]
pub(crate) fn winds<P: Precision>(corners: [&Corner<P>; 3], sign: i32) -> bool {
    let area = doubled_area::<P>(each!(|i| corners[i].place));
    if P::FINE { area * i64::from(sign) > 0 } else { (area as i32).wrapping_mul(sign) > 0 }
}

/// In sub-pixels; positive if the places run clockwise.
#[inline(always)]
pub(crate) fn doubled_area<P: Precision>(places: [P::Place; 3]) -> i64 {
    let [a, b, c] = each!(|i| P::coordinates(places[i]));
    P::determinant(b[0] - a[0], c[1] - a[1], c[0] - a[0], b[1] - a[1])
}

/// The triangles of one side of a meshlet that may show.
#[derive(Zeroable)]
pub(crate) struct Selection {
    /// Those that are ready to draw from the start, and those that need clipping from the end.
    faces: [Face; 64],
    ready: usize,
    first_cut: usize,
    /// A bit for each corner that they use.
    pub corners: u32,
}

impl Selection {
    /// How far a meshlet reaches: not past the band's rows; past them; or anywhere, so that its
    /// corners need their codes.
    pub const WITHIN_ROWS: u8 = 0;
    pub const PAST_ROWS: u8 = 1;
    pub const ANYWHERE: u8 = 2;

    /// Picks from `faces`. Those that are ready wind by `sign`. `REACH` is one of the constants above.
    #[inline(never)]
    pub fn pick<P: Precision, const REACH: u8>(
        &mut self,
        faces: &[Face],
        sign: i32,
        screen: &Screen,
        corners: &Corners<P>,
    ) {
        let last_row = screen.ends[1];
        let mut ready = 0;
        self.first_cut = self.faces.len();
        for &face in faces {
            let indices = face.indices();
            let [a, b, c] = each!(|i| &corners[indices[i]]);
            if REACH == Self::PAST_ROWS && {
                let y = each!(|i| P::coordinates([a, b, c][i].place)[1]);
                (y[0] & y[1] & y[2]) | ((last_row - y[0]) & (last_row - y[1]) & (last_row - y[2])) < 0
            } {
                continue;
            }
            if REACH == Self::ANYWHERE && a.code & b.code & c.code & !CLIP != 0 {
                continue;
            }
            if REACH == Self::ANYWHERE && (a.code | b.code | c.code) & CLIP != 0 {
                self.first_cut = self.first_cut.wrapping_sub(1);
                self.faces[self.first_cut % 64] = face;
            } else if winds::<P>([a, b, c], sign) {
                self.faces[ready % 64] = face;
                ready += 1;
            }
        }
        self.ready = ready;
        let mut used = 0;
        for faces in [self.ready(), self.cut()].into_iter().take(if REACH == Self::ANYWHERE { 2 } else { 1 })
        {
            for face in faces {
                let indices = face.indices();
                used = opaque(used | 1 << indices[0] | 1 << indices[1] | 1 << indices[2]);
            }
        }
        self.corners = used;
    }

    pub fn ready(&self) -> &[Face] {
        self.faces.get(..self.ready).unwrap_or_default()
    }

    pub fn cut(&self) -> &[Face] {
        self.faces.get(self.first_cut..).unwrap_or_default()
    }
}
