//! Picks the triangles of a meshlet that may show in a band.

use bytemuck::Zeroable;

use super::project::{CLIP, Screen};
use super::{Corner, Corners};
use crate::Precision;
use crate::asset::Face;
use crate::math::compact::COMPACT;
use crate::math::hint::{keep_rolled, opaque, settled};
use crate::math::wide::{NARROW, mul_short};
use crate::math::{Ints, each};

/// Whether the triangle has area and runs the wanted way round: `sign` is 1 for clockwise, else -1.
#[inline(always)]
pub(crate) fn winds<P: Precision>(corners: [&Corner<P>; 3], sign: i32) -> bool {
    let area = doubled_area::<P>(corners[0].place, corners[1].place, corners[2].place);
    if P::FINE { area * i64::from(sign) > 0 } else { (area as i32).wrapping_mul(sign) > 0 }
}

/// [`winds`], for corners that are not on the guard band's edge, so that their places can be subtracted whole.
#[inline(always)]
fn winds_within<P: Precision>(corners: [&Corner<P>; 3], sign: i32) -> bool {
    if P::FINE {
        return winds::<P>(corners, sign);
    }
    let [a, b, c]: Ints = each!(|i| bytemuck::try_cast(corners[i].place).unwrap_or(0));
    let (b, c) = (b.wrapping_sub(a), c.wrapping_sub(a));
    let product = |place: i32, other: i32| match NARROW {
        true => {
            settled((place.wrapping_sub((place as i16).into()) >> 16).wrapping_mul((other as i16).into()))
        }
        // Both of these are too large by the same amount: the two x multiplied.
        false => mul_short(place, (other as i16).into()),
    };
    product(c, b).wrapping_sub(product(b, c)).wrapping_mul(sign) > 0
}

/// In sub-pixels; positive if the places run clockwise.
#[cfg_attr(compact, inline(never))]
#[cfg_attr(not(compact), inline(always))]
pub(crate) fn doubled_area<P: Precision>(a: P::Place, b: P::Place, c: P::Place) -> i64 {
    let [a, b, c] = each!(|i| P::coordinates([a, b, c][i]));
    P::determinant(b[0] - a[0], c[1] - a[1], c[0] - a[0], b[1] - a[1])
}

/// The triangles of one side of a meshlet that may show.
#[derive(Zeroable)]
#[repr(C)]
pub(crate) struct Selection {
    ready: usize,
    first_cut: usize,
    /// Those that are ready to draw from the start, and those that need clipping from the end.
    faces: [Face; 64],
}

impl Selection {
    /// How far a meshlet reaches: not past the band's rows; past them; or anywhere, so that its
    /// corners need their codes.
    pub const WITHIN_ROWS: u8 = 0;
    pub const PAST_ROWS: u8 = 1;
    pub const ANYWHERE: u8 = 2;

    /// Picks from `faces`. Those that are ready wind by `sign`. `REACH` is one of the constants above.
    #[cfg_attr(not(compact), inline(never))]
    pub fn pick<P: Precision, const REACH: u8>(
        &mut self,
        faces: &[Face],
        sign: i32,
        screen: &Screen,
        corners: &Corners<P>,
    ) {
        let rows = each!(|end in 0, 1| P::place(-0x8000, [0, screen.ends[1] + 1][end]));
        let mut ready = 0;
        self.first_cut = self.faces.len();
        for &face in faces {
            if NARROW || REACH != Self::WITHIN_ROWS {
                keep_rolled();
            }
            let indices = face.indices();
            let corners @ [a, b, c] = each!(|i| &corners[indices[i]]);
            let misses = match REACH {
                Self::WITHIN_ROWS => false,
                Self::PAST_ROWS if a.place < rows[0] => b.place < rows[0] && c.place < rows[0],
                Self::PAST_ROWS => a.place >= rows[1] && b.place >= rows[1] && c.place >= rows[1],
                _ => a.code & b.code & c.code & !CLIP != 0,
            };
            if misses {
                continue;
            }
            if REACH == Self::ANYWHERE && (a.code | b.code | c.code) & CLIP != 0 {
                self.first_cut = self.first_cut.wrapping_sub(1);
                self.faces[self.first_cut % 64] = face;
            } else if if REACH == Self::ANYWHERE {
                winds::<P>(corners, sign)
            } else {
                winds_within::<P>(corners, sign)
            } {
                self.faces[ready % 64] = face;
                ready += 1;
            }
        }
        self.ready = ready;
    }

    pub fn is_empty(&self) -> bool {
        self.ready == 0 && self.first_cut == self.faces.len()
    }

    /// A bit for each corner that its faces use, from the highest bit down.
    #[cfg_attr(not(compact), inline(never))]
    pub fn corners(&self) -> u32 {
        if COMPACT {
            return u32::MAX;
        }
        let mut used = 0;
        for faces in [self.ready(), self.cut()] {
            for face in faces {
                used = opaque(used | face.mask());
            }
        }
        used
    }

    pub fn ready(&self) -> &[Face] {
        &self.faces[..self.ready % 64]
    }

    pub fn cut(&self) -> &[Face] {
        &self.faces[self.first_cut.min(64)..]
    }
}
