//! Whether a triangle is small, and where its pixels lie in the band.

use core::hint::cold_path;

use super::Kernel;
use crate::Precision;
use crate::math::compact::COMPACT;
use crate::math::each;
use crate::math::hint::{keep_branch, opaque, park, parked, settled, together, zero};
use crate::pipeline::Rect;
use crate::pipeline::raster::cover::{Cover, Places, Shape};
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
    /// Depth and colour, moved back by the bias of a column.
    buffers: (*mut P::Depth, *mut u16),
    pub shape: Shape,
    /// The anchor's depth and colour, which may lie outside the buffers.
    pub depths: *mut P::Depth,
    pub colors: *mut u16,
    /// The anchor's column and row, for a kernel that dithers and for [`Site::holds`].
    pub anchor: [i32; 2],
    /// The first of the triangle's rows in the band, and the one after the last.
    pub rows: [i32; 2],
    /// Likewise the band's columns. A compact build holds each row to them, in place of cropping the cover.
    pub columns: [i32; 2],
    /// From [`room`], for a triangle within [`reach`].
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
        let bias = Places::COLUMN_BIAS as usize;
        let buffers @ (depths, colors) =
            (target.depth.as_mut_ptr().wrapping_sub(bias), target.color.as_mut_ptr().wrapping_sub(bias));
        let (area, size, none) = (target.area, [target.width, target.height], [zero(), zero()]);
        Self {
            area,
            size,
            buffers,
            shape: Shape { lead: none, sides: [none, none] },
            depths,
            colors,
            anchor: none,
            rows: none,
            columns: none,
            room: room(reach::<K>(), size[0]),
        }
    }

    #[inline(always)]
    pub fn shape(&self) -> Shape {
        let words: &[i32; 6] = bytemuck::must_cast_ref(&self.shape);
        let mut words = each!(|i in 0, 1, 2, 3, 4, 5| parked(&words[i]));
        together!(words[0], words[1], words[2], words[3], words[4], words[5]);
        bytemuck::must_cast(words)
    }

    /// Whether the pixels from `start` to before `end` in one of the triangle's rows lie in the band.
    pub fn holds(&self, row: i32, start: i32, end: i32) -> bool {
        let ([column, top], [width, height]) = (self.anchor, self.size);
        (0..height).contains(&(top + row)) && column + start >= 0 && column + end <= width
    }

    /// Moves to a triangle. If it is small, its trapezoids are then in `cover`, and lie in the band.
    #[inline(always)]
    pub fn find<'a, K: Kernel<'a>>(&mut self, places: Places, cover: &mut Cover) -> Fate {
        if !COMPACT && places.are_within(reach::<K>()) {
            keep_branch();
            let (mut size, mut room) = (each!(|axis in 0, 1| parked(&self.size[axis])), parked(&self.room));
            together!(size[0], size[1], room);
            if clears_sides(places.anchor(0), reach::<K>(), room) {
                keep_branch();
                let Some((shape, end)) = self.enter(&places, size, K::DITHERS) else { return Fate::Unseen };
                let area = cover.fill(&shape, end, false);
                if (area as u32).wrapping_add(THIN - 1) >= 2 * THIN - 1 {
                    return Fate::Small;
                }
                cold_path();
                return self.fate_if_thin(cover, area, K::TEXTURED);
            }
        }
        cold_path();
        self.find_any(cover, &{ places }, K::TEXTURED)
    }

    /// [`Site::find`], for a triangle of any size, wherever it lies.
    #[cfg_attr(not(compact), inline(never))]
    fn find_any(&mut self, cover: &mut Cover, places: &Places, textured: bool) -> Fate {
        let [left, right] = places.shape().extent();
        let side = (right - left).max(places.shape().sides[1][1]) as u32;
        // Steps of colour stay exact enough for further than those of a texture and its light.
        if side >= if textured { 1536 } else { Shape::LIMIT } && !places.are_within(1024) {
            return Fate::Large;
        }
        let Some((shape, end)) = self.enter(places, self.size, true) else { return Fate::Unseen };
        let (area, column, width) = (cover.fill(&shape, end, true), self.anchor[0], self.size[0]);
        // The anchor is less than a pixel right of the top corner.
        if COMPACT {
            self.columns = [-column, width - column];
        } else if (column + (left >> 5) < 1 || column + (right >> 5) >= width)
            && !cover.crop(self.rows[0], -column, width - column)
        {
            return Fate::Unseen;
        }
        if area.unsigned_abs() < THIN {
            self.fate_if_thin(cover, area, textured && side < Shape::SHORT)
        } else {
            Fate::Small
        }
    }

    #[cfg_attr(not(compact), inline(never))]
    fn fate_if_thin(&self, cover: &Cover, area: i32, short: bool) -> Fate {
        // Below the least area, the weights' gradients could overflow.
        match (!COMPACT && cover.is_empty(self.rows), area.unsigned_abs() < if short { 64 } else { 128 }) {
            (true, _) => Fate::Unseen,
            (false, true) => Fate::Large,
            (false, false) => Fate::Small,
        }
    }

    /// Notes the triangle's rows, anchor and shape. If it has any row in the band, returns its shape and
    /// the row after its last.
    #[inline(always)]
    fn enter(&mut self, places: &Places, [width, height]: [i32; 2], dithers: bool) -> Option<(Shape, i32)> {
        let [column, row] = each!(|axis in 0, 1| places.anchor(axis));
        if dithers || cfg!(debug_assertions) {
            self.anchor = [column - Places::COLUMN_BIAS, row];
        }
        let (mut at, mut depths, mut colors) =
            (settled(row * width + column) as isize, parked(&self.buffers.0), parked(&self.buffers.1));
        together!(at, depths, colors);
        park(&mut self.depths, depths.wrapping_offset(at));
        park(&mut self.colors, colors.wrapping_offset(at));
        let (first, below) = (settled((-row).max(0)), settled(height - row));
        park(&mut self.rows[0], first);
        let shape = places.shape();
        let words: (&mut [i32; 6], [i32; 6]) =
            (bytemuck::must_cast_mut(&mut self.shape), bytemuck::must_cast(shape));
        each!(|i in 0, 1, 2, 3, 4, 5| park(&mut words.0[i], words.1[i]));
        let end = shape.row_below(1).min(below);
        park(&mut self.rows[1], end);
        (first < end).then_some((shape, end))
    }
}

/// The columns of a band in which the anchor of a triangle may lie, if it stays within `reach` sub-pixels
/// of its top corner, for it to clear the band's sides.
#[inline(always)]
fn room(reach: u32, width: i32) -> u32 {
    (width as u32).saturating_sub(reach / 32 * 2 + 3)
}

#[inline(always)]
fn clears_sides(anchor: i32, reach: u32, room: u32) -> bool {
    (opaque(anchor as u32)).wrapping_sub(Places::COLUMN_BIAS as u32 + reach / 32 + 2) < room
}
