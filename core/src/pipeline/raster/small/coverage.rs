//! Whether a triangle is small, and where its pixels lie in the band.

use super::trapezoid::{Positions, Shape, Trapezoids};
use crate::Precision;
use crate::math::{each, hint};
use crate::pipeline::raster::PixelShader;
use crate::pipeline::target::{Dither, Target};

#[derive(PartialEq)]
pub(super) enum Size {
    Small,
    /// It has no pixel in the band.
    Empty,
    Large,
}

/// A band, and one triangle's place in it.
pub(super) struct Coverage<P: Precision> {
    pub dither: Dither,
    /// The band's width and height.
    pub size: [i32; 2],
    /// The band's depth and colour, moved back by the bias of a column.
    buffers: (*mut P::Depth, *mut u16),
    pub shape: Shape,
    /// The anchor's depth and colour, which may lie outside the buffers.
    pub depths: *mut P::Depth,
    pub colors: *mut u16,
    /// The anchor's column and row, for a shader that dithers and for [`Coverage::is_in_band`].
    pub anchor: [i32; 2],
    /// The first of the triangle's rows in the band, and the one after the last.
    pub rows: [i32; 2],
    /// The number of columns in which a triangle within [`reach`] can be anchored, and not cross the band's sides.
    inner_columns: u32,
}

/// How far from its top vertex a triangle may reach, in sub-pixels, and be small with no further test.
const fn reach<S: PixelShader>() -> u32 {
    if S::UNIFORM { 1024 } else { 512 }
}

/// Below this doubled area in sub-pixels, which is half a pixel, most triangles have no pixel at all.
const THIN: u32 = 1024;

impl<P: Precision> Coverage<P> {
    #[inline(always)]
    pub fn new<S: PixelShader>(target: &mut Target<'_, P>) -> Self {
        let bias = Positions::COLUMN_BIAS as usize;
        let buffers @ (depths, colors) =
            (target.depth.as_mut_ptr().wrapping_sub(bias), target.color.as_mut_ptr().wrapping_sub(bias));
        Self {
            dither: target.dither,
            size: [target.width, target.height],
            buffers,
            shape: Shape::default(),
            depths,
            colors,
            anchor: [0; 2],
            rows: [0; 2],
            inner_columns: (target.width as u32).saturating_sub(reach::<S>() / 32 * 2 + 3),
        }
    }

    /// Whether the pixels from `start` to before `end` in one of the triangle's rows lie in the band.
    pub fn is_in_band(&self, row: i32, start: i32, end: i32) -> bool {
        let ([column, top], [width, height]) = (self.anchor, self.size);
        (0..height).contains(&(top + row)) && column + start >= 0 && column + end <= width
    }

    /// Moves to a triangle. If it is small, this sets its `trapezoids`, which then lie in the band.
    #[inline(always)]
    pub fn find<S: PixelShader>(&mut self, positions: Positions, trapezoids: &mut Trapezoids) -> Size {
        if positions.are_within(reach::<S>()) {
            let (mut size, mut inner) = (hint::reload_each(&self.size), hint::reload(&self.inner_columns));
            hint::together!(size[0], size[1], inner);
            let first_inner = Positions::COLUMN_BIAS + reach::<S>() as i32 / 32 + 2;
            if (hint::opaque(positions.anchor(0)).wrapping_sub(first_inner) as u32) < inner || {
                hint::cold_path();
                positions.lie_within_columns(size[0])
            } {
                let Some((shape, end)) = self.place(&positions, size, S::DITHERS) else { return Size::Empty };
                let area = trapezoids.set(&shape, end, false);
                if (area as u32).wrapping_add(THIN - 1) >= 2 * THIN - 1 {
                    return Size::Small;
                }
                hint::cold_path();
                return self.size_if_thin(trapezoids, area, S::UV);
            }
        }
        hint::cold_path();
        self.find_any(trapezoids, &{ positions }, S::UV)
    }

    /// [`Coverage::find`], for a triangle of any size, wherever it lies.
    #[inline(never)]
    fn find_any(&mut self, trapezoids: &mut Trapezoids, positions: &Positions, textured: bool) -> Size {
        let [left, right] = positions.shape().left_and_right();
        let [columns, rows] = [right - left, positions.shape().sides[1][1]].map(|size| size as u32);
        let side = columns.max(rows);
        // The span rasterizer takes five times as long for each row, and a thin triangle has little else.
        let is_thin = || {
            columns < Shape::LIMIT / 2
                && columns + rows < Shape::TALL_LIMIT
                && positions.shape().doubled_area().unsigned_abs() >= THIN
        };
        // Linear steps of colour stay accurate over more pixels than those of texture coordinates and their light.
        let is_small = if textured { side < 1536 } else { side < Shape::LIMIT || is_thin() };
        if !is_small && !positions.are_within(1024) {
            return Size::Large;
        }
        let Some((shape, end)) = self.place(positions, self.size, true) else { return Size::Empty };
        // The anchor is less than a pixel right of the top vertex.
        let (column, width) = (self.anchor[0], self.size[0]);
        let (first, last) = (column + (left >> 5), column + (right >> 5));
        if first > width || last < 0 {
            return Size::Empty;
        }
        let area = trapezoids.set(&shape, end, true);
        if (first < 1 || last >= width) && !trapezoids.crop(self.rows[0], -column, width - column) {
            return Size::Empty;
        }
        if area.unsigned_abs() < THIN {
            self.size_if_thin(trapezoids, area, textured && side < Shape::SHORT)
        } else {
            Size::Small
        }
    }

    #[inline(never)]
    fn size_if_thin(&self, trapezoids: &Trapezoids, area: i32, short: bool) -> Size {
        // Below the least area, the weights' gradients could overflow.
        match (trapezoids.are_empty(self.rows), area.unsigned_abs() < if short { 64 } else { 128 }) {
            (true, _) => Size::Empty,
            (false, true) => Size::Large,
            (false, false) => Size::Small,
        }
    }

    /// Notes the triangle's rows, anchor and shape. If it has any row in the band, returns its shape and
    /// the row after its last.
    #[inline(always)]
    fn place(
        &mut self,
        positions: &Positions,
        [width, height]: [i32; 2],
        dithers: bool,
    ) -> Option<(Shape, i32)> {
        let [column, row] = each!(|axis in 0, 1| positions.anchor(axis));
        if dithers || cfg!(debug_assertions) {
            self.anchor = [column - Positions::COLUMN_BIAS, row];
        }
        let at = hint::barrier(row * width + column) as isize;
        (self.depths, self.colors) = (self.buffers.0.wrapping_offset(at), self.buffers.1.wrapping_offset(at));
        let (first, below) = (hint::barrier((-row).max(0)), hint::barrier(height - row));
        self.rows[0] = first;
        let shape = positions.shape();
        let words: (&mut [i32; 6], [i32; 6]) =
            (bytemuck::must_cast_mut(&mut self.shape), bytemuck::must_cast(shape));
        each!(|i in 0, 1, 2, 3, 4, 5| hint::spill(&mut words.0[i], words.1[i]));
        let end = shape.row_below(1).min(below);
        self.rows[1] = end;
        (first < end).then_some((shape, end))
    }
}
