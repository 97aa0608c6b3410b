//! Whether a triangle is small, and where its pixels lie in the band.

use core::hint::cold_path;

use super::Kernel;
use crate::Precision;
use crate::math::each;
use crate::math::hint::{park, parked, settled, together};
use crate::math::wide::{NARROW, SMALL_DIVISORS};
use crate::pipeline::Rect;
use crate::pipeline::raster::cover::{Cover, Shape};
use crate::pipeline::target::Target;

#[derive(PartialEq)]
pub(super) enum Fate {
    Small,
    /// It has no pixel in the band.
    Unseen,
    Large,
}

/// A band, and one triangle's place in it.
pub(super) struct Site<P: Precision> {
    pub area: Rect,
    pub size: [i32; 2],
    buffers: (*mut P::Depth, *mut u16),
    shape: Shape,
    /// The anchor's depth and colour, which may lie outside the buffers.
    pub depths: *mut P::Depth,
    pub colors: *mut u16,
    /// The anchor's column and row, for a kernel that dithers.
    pub anchor: [i32; 2],
    /// The first of the triangle's rows in the band, and the one after the last.
    pub rows: [i32; 2],
    /// From [`Shape::room`], for a triangle within [`reach`].
    room: u32,
}

/// How far from its top corner a triangle may reach, in sub-pixels, and need no closer look.
const fn reach<'a, K: Kernel<'a>>() -> u32 {
    if K::PLAIN { 1024 } else { 512 }
}

/// Below this doubled area in sub-pixels, which is half a pixel, most triangles have no pixel at all.
const THIN: u32 = 1024;

impl<P: Precision> Site<P> {
    #[inline(always)]
    pub fn new<'a, K: Kernel<'a>>(target: &mut Target<'_, P>) -> Self {
        let buffers @ (depths, colors) = (target.depth.as_mut_ptr(), target.color.as_mut_ptr());
        let (area, size) = (target.area, [target.width, target.height]);
        Self {
            area,
            size,
            buffers,
            shape: Shape([0; 3]),
            depths,
            colors,
            anchor: [0; 2],
            rows: [0; 2],
            room: Shape::room(reach::<K>(), size[0]),
        }
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        Shape(each!(|i| parked(&self.shape.0[i])))
    }

    /// Moves to a triangle. If it is small, its trapezoids are then in `cover`, and lie in the band.
    #[inline(always)]
    pub fn find<'a, K: Kernel<'a>>(&mut self, shape: Shape, cover: &mut Cover) -> Fate {
        each!(|i| park(&mut self.shape.0[i], shape.0[i]));
        if shape.is_within(reach::<K>()) {
            let (mut size, mut room) = (each!(|axis in 0, 1| parked(&self.size[axis])), parked(&self.room));
            together!(size[0], size[1], room);
            if shape.clears_sides(reach::<K>(), room)
                && (K::PLAIN || NARROW || shape.side(1)[1] <= SMALL_DIVISORS)
            {
                let Some(end) = self.enter(&shape, size, K::DITHERS) else { return Fate::Unseen };
                let area = cover.fill(&shape, end, K::PLAIN);
                if (area as u32).wrapping_add(THIN - 1) >= 2 * THIN - 1 {
                    return Fate::Small;
                }
                cold_path();
                return self.fate_if_thin(cover, area, K::TEXTURED);
            }
        }
        cold_path();
        self.find_any(cover, K::TEXTURED)
    }

    /// [`Site::find`], for a triangle of any size, wherever it lies.
    #[inline(never)]
    fn find_any(&mut self, cover: &mut Cover, textured: bool) -> Fate {
        let shape = self.shape;
        let side = shape.longer_side();
        // Steps of colour stay exact enough for twice as far as those of texture coordinates.
        if side >= if textured { 1024 } else { Shape::LIMIT } && (textured || !shape.is_within(1024)) {
            return Fate::Large;
        }
        let Some(end) = self.enter(&shape, self.size, true) else { return Fate::Unseen };
        let (area, column, width) = (cover.fill(&shape, end, true), shape.anchor()[0], self.size[0]);
        if !shape.clears_sides(side, Shape::room(side, width))
            && !cover.crop(self.rows[0], -column, width - column)
        {
            return Fate::Unseen;
        }
        if area.unsigned_abs() < THIN { self.fate_if_thin(cover, area, textured) } else { Fate::Small }
    }

    #[inline(never)]
    fn fate_if_thin(&self, cover: &Cover, area: i32, textured: bool) -> Fate {
        // Below the least area, the weights' gradients could overflow.
        match (cover.is_empty(self.rows), area.unsigned_abs() < if textured { 64 } else { 128 }) {
            (true, _) => Fate::Unseen,
            (false, true) => Fate::Large,
            (false, false) => Fate::Small,
        }
    }

    /// Notes the shape's rows and anchor. Returns the row after its last, if it has any in the band.
    #[inline(always)]
    fn enter(&mut self, shape: &Shape, [width, height]: [i32; 2], dithers: bool) -> Option<i32> {
        let (rows, [column, row]) = (shape.rows(height), shape.anchor());
        if rows[0] >= rows[1] {
            return None;
        }
        each!(|i in 0, 1| park(&mut self.rows[i], rows[i]));
        if dithers {
            self.anchor = [column, row];
        }
        let (mut at, mut depths, mut colors) =
            (settled(row * width + column) as isize, parked(&self.buffers.0), parked(&self.buffers.1));
        together!(at, depths, colors);
        park(&mut self.depths, depths.wrapping_offset(at));
        park(&mut self.colors, colors.wrapping_offset(at));
        Some(rows[1])
    }
}
