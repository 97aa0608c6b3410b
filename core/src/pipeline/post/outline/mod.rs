//! Outlines: an edge detector on the depth buffer, which finds depth jumps and creases.
//!
//! Depth is linear across a plane, so its step from one pixel to the next is the plane's slope.
//! Each test reads a few pixels along a row or a column.

mod brush;
mod margin;
mod plateau;

use core::ops::Range;

use bytemuck::try_cast_slice;

use self::brush::Brush;
use self::margin::drop_margin;
use self::plateau::Plateaus;
use crate::Precision;
use crate::math::wide::mul_wide;
use crate::math::{Ints, each, magnitude};
use crate::pipeline::Rect;
use crate::pipeline::geometry::view::{PixelDepth, View};
use crate::pipeline::target::Target;
use crate::scene::Outline;

/// Rounding can set neighbouring triangles this far apart in depth.
const NOISE: i32 = 8;

impl Outline {
    /// How far the brush reaches from an edge's pixel: up and left, and down and right.
    const fn reach(&self) -> (u16, u16) {
        (self.width as u16 / 2, (self.width as u16).saturating_sub(1) / 2)
    }

    /// The neighbours that decide whether a pixel is outlined: up and left, and down and right.
    pub(crate) const fn margin(&self) -> (u16, u16) {
        let (back, ahead) = self.reach();
        (2 + ahead, 1 + self.creases as u16 + back)
    }
}

/// Outlines `area`, then moves it to the start of the target, over the margin around it.
#[inline(never)]
pub(crate) fn ink<P: Precision, const CREASES: bool>(
    view: &View,
    outline: &Outline,
    [area, covered]: [&Rect; 2],
    target: &mut Target<'_, P>,
) {
    let (drawn, (back, ahead)) = (target.area, outline.reach());
    // Outside what is `covered` there is only background.
    let searched = covered.grown(0, 1).intersection(&area.grown(ahead, back)).intersection(&drawn);
    let finder = EdgeFinder::<P> {
        depths: target.depth,
        size: [drawn.width().into(), drawn.height().into()],
        pixel_depth: (CREASES && outline.creases).then(|| PixelDepth::of::<P>(view).stored::<P>()),
        least_jump: view.orthographic.map_or(u32::MAX, |view| (view.jump >> unused_bits::<P>()) as u32),
    };
    let left = usize::from(searched.left.saturating_sub(drawn.left));
    let mut brush = Brush::new(outline, target.color, target.rgb888, finder.size[0]);
    let columns = left..left + usize::from(searched.width());
    let top = usize::from(searched.top.saturating_sub(drawn.top));
    let rows = top..top + usize::from(searched.height());
    if columns.is_empty() {
    } else if finder.pixel_depth.is_none() && finder.least_jump == u32::MAX && finder.pairs(0).is_some() {
        ink_between_plateaus(&finder, &mut brush, columns, rows);
    } else {
        ink_occupied::<P, CREASES>(&finder, &mut brush, columns, rows);
    }
    drop_margin(area, target);
}

/// The quickest search: for jumps alone, under perspective, in depths that lie two to a word.
#[inline(never)]
fn ink_between_plateaus<P: Precision>(
    finder: &EdgeFinder<'_, P>,
    brush: &mut Brush<'_>,
    columns: Range<usize>,
    rows: Range<usize>,
) -> Option<()> {
    let [mut own, mut above] = [&mut Plateaus::default(), &mut Plateaus::default()];
    let words = columns.start.saturating_sub(1) / 2..columns.end.div_ceil(2);
    above.find(finder.pairs(rows.start.saturating_sub(1))?.get(..words.end)?, words.start);
    for y in rows {
        own.find(finder.pairs(y)?.get(..words.end)?, words.start);
        let mut row = RowPainter::new(finder, brush, y)?;
        own.for_each_gap(above, columns.clone(), |gap| _ = row.paint_jumps(gap, perspective_limit));
        (own, above) = (above, own);
    }
    Some(())
}

/// The search for any outline. It skips the background at both ends of each row.
#[inline(never)]
fn ink_occupied<P: Precision, const CREASES: bool>(
    finder: &EdgeFinder<'_, P>,
    brush: &mut Brush<'_>,
    columns: Range<usize>,
    rows: Range<usize>,
) -> Option<()> {
    let (mut above, most) = (columns.clone(), finder.least_jump);
    for y in rows {
        // An edge has a surface at its own pixel, the one before it or the one above it.
        let own = finder.occupied(y, &columns).unwrap_or(columns.end..columns.start);
        let suspects = own.start.min(above.start)..own.end.max(above.end);
        above = own;
        if suspects.is_empty() {
            continue;
        }
        let mut row = RowPainter::new(finder, brush, y)?;
        match finder.pixel_depth.filter(|_| CREASES) {
            Some(unit) => finder.suspect_bends(suspects, y, unit, &mut |x| row.paint_if_edge(x)),
            None if most < u32::MAX => row.paint_jumps(suspects, move |depth| (depth >> 2).min(most)),
            None => row.paint_jumps(suspects, perspective_limit),
        };
    }
    Some(())
}

/// Under perspective, no step up to this is a jump at this `depth`.
#[inline(always)]
fn perspective_limit(depth: u32) -> u32 {
    depth >> 6
}

/// Finds edges in a target's depth.
struct EdgeFinder<'a, P: Precision> {
    depths: &'a [P::Depth],
    size: [usize; 2],
    /// For creases.
    pixel_depth: Option<PixelDepth>,
    /// With an orthographic camera, what counts as a jump at any depth. Otherwise `u32::MAX`.
    least_jump: u32,
}

/// The low bits of a vertex's depth that are too noisy to find edges in.
const fn unused_bits<P: Precision>() -> u32 {
    if P::FINE { 0 } else { 14 }
}

#[inline(always)]
fn level<P: Precision>(depth: &P::Depth) -> i32 {
    ((*depth).into() >> (unused_bits::<P>() - P::DROPPED_DEPTH_BITS)) as i32 & i32::MAX
}

impl<P: Precision> EdgeFinder<'_, P> {
    /// Those `columns` of row `y` that have a surface at or just before them, and a few more. `None` if there
    /// are none.
    #[inline(never)]
    fn occupied(&self, y: usize, columns: &Range<usize>) -> Option<Range<usize>> {
        let first = columns.start.saturating_sub(1);
        let pixels = self.row(y)?.get(first..columns.end)?;
        let (head, mut rest, tail) = bytemuck::pod_align_to::<_, [u32; 2]>(pixels);
        let (per_block, all) = (size_of::<[u32; 2]>() / size_of::<P::Depth>(), rest.len());
        let is_clear = |pixels: &[P::Depth]| pixels.iter().all(|&depth| depth.into() == 0);
        let (mut start, mut end) = (first, columns.end);
        if is_clear(head) {
            while let [[0, 0], later @ ..] = rest {
                rest = later;
            }
            start += head.len() + (all - rest.len()) * per_block;
        }
        if is_clear(tail) {
            let all = rest.len();
            while let [earlier @ .., [0, 0]] = rest {
                rest = earlier;
            }
            end -= tail.len() + (all - rest.len()) * per_block;
        }
        (start < end).then(|| start.max(columns.start)..(end + 1).min(columns.end))
    }

    /// Row `y`, if its depths lie two to a word.
    #[inline(always)]
    fn pairs(&self, y: usize) -> Option<&[u32]> {
        try_cast_slice(self.row(y).filter(|_| size_of::<P::Depth>() == 2)?).ok()
    }

    /// Visits the columns of row `y` that may have a jump or a crease. Both show in the second difference of depth at a pixel.
    #[inline(never)]
    fn suspect_bends(
        &self,
        columns: Range<usize>,
        y: usize,
        unit: PixelDepth,
        visit: &mut dyn FnMut(usize),
    ) -> Option<()> {
        let [width, height] = self.size;
        let inner = columns.start.max(1)..columns.end.min(width.saturating_sub(1));
        [0, width.saturating_sub(1)].into_iter().filter(|x| columns.contains(x)).for_each(&mut *visit);
        let (own, above, below) =
            (self.row(y)?, self.row(y.saturating_sub(1))?, self.row((y + 1).min(height.saturating_sub(1)))?);
        let (mut before, mut middle) =
            (level::<P>(own.get(inner.start - 1)?), level::<P>(own.get(inner.start)?));
        let (after, above, below) =
            (own.get(inner.start + 1..inner.end + 1)?, above.get(inner.clone())?, below.get(inner.clone())?);
        for x in 0..after.len().min(above.len()).min(below.len()) {
            let (after, above) = (level::<P>(&after[x]), level::<P>(&above[x]));
            let is_smooth = if middle == 0 {
                before | above == 0
            } else {
                let bend = |first: i32, last: i32| magnitude((first - middle).wrapping_add(last - middle));
                let bends = bend(before, after) | bend(above, level::<P>(&below[x]));
                // Rounding alone is the common case, and spares a multiplication.
                before != 0
                    && above != 0
                    && (bends < 3
                        || bends < ((unit.at::<P>(middle) >> 2).min(middle >> 6) as u32).min(self.least_jump))
            };
            if !is_smooth {
                visit(inner.start + x);
            }
            (before, middle) = (middle, after);
        }
        Some(())
    }

    #[inline(always)]
    fn row(&self, y: usize) -> Option<&[P::Depth]> {
        self.depths.get(y * self.size[0]..)?.get(..self.size[0])
    }

    /// The whole test, at any pixel.
    #[inline(never)]
    fn is_any_edge(&self, x: usize, y: usize) -> bool {
        let at = y * self.size[0] + x;
        let unit = self.pixel_depth.zip(self.depths.get(at)).map(|(unit, own)| unit.at::<P>(level::<P>(own)));
        let (mut place, mut len, mut stride) = (x, self.size[0], 1);
        for _ in 0..2 {
            let line = each!(|i in 0, 1, 2, 3, 4| {
                let depth = self.depths.get((at + i * stride).wrapping_sub(2 * stride));
                depth.filter(|_| (place + i).wrapping_sub(2) < len).map_or(OUTSIDE, level::<P>)
            });
            if jumps(&line, self.least_jump, unit) || unit.is_some_and(|unit| folds(&line, unit)) {
                return true;
            }
            (place, len, stride) = (y, self.size[1], self.size[0]);
        }
        false
    }
}

/// Paints the edges in row `y`.
struct RowPainter<'a, 'b, P: Precision> {
    finder: &'a EdgeFinder<'a, P>,
    brush: &'a mut Brush<'b>,
    y: usize,
    own: &'a [P::Depth],
    /// In the first row, that row again.
    above: &'a [P::Depth],
}

impl<'a, 'b, P: Precision> RowPainter<'a, 'b, P> {
    #[inline(always)]
    fn new(finder: &'a EdgeFinder<'a, P>, brush: &'a mut Brush<'b>, y: usize) -> Option<Self> {
        Some(Self { finder, brush, y, own: finder.row(y)?, above: finder.row(y.saturating_sub(1))? })
    }

    /// Looks closely at those `columns` whose step from the pixel before, or the one above, may pass the `limit` for
    /// their depth. Few do.
    #[inline(never)]
    fn paint_jumps(&mut self, columns: Range<usize>, limit: impl Fn(u32) -> u32 + Copy) -> Option<()> {
        let (own, above) = (self.own.get(..columns.end)?, self.above.get(..columns.end)?);
        let mut x = columns.start;
        if x == 0 {
            self.paint_if_edge(0);
            x = 1;
        }
        while x < own.len() {
            x += gentle_pixels::<P>(own.get(x - 1..)?, above.get(x..)?, limit);
            let depths = [own.get(x)?, own.get(x - 1)?, above.get(x)?];
            // A steep step to or from the background is always an edge.
            if depths.iter().any(|depth| level::<P>(depth) == 0) || self.jumps_at(x, limit) {
                self.brush.stamp(x, self.y);
            }
            x += 1;
        }
        Some(())
    }

    /// The whole test without creases. It is quicker away from the target's sides.
    #[inline(never)]
    fn jumps_at(&self, x: usize, limit: impl Fn(u32) -> u32) -> bool {
        let (finder, width) = (self.finder, self.own.len());
        let inner = || {
            let row = self.own.get(x.checked_sub(2)?..)?.first_chunk::<4>()?;
            let column = finder.depths.get(self.y.checked_sub(2)? * width + x..)?.get(..=3 * width)?;
            let own = level::<P>(&row[2]);
            // Most suspects are steep one way only.
            let is_steep = |before: &P::Depth| own.abs_diff(level::<P>(before)) > limit(own as u32);
            let across = || [&row[0], &row[1], &row[3]].map(level::<P>);
            let down = [column.first()?, column.get(width)?, column.last()?];
            let is_jump = |[first, before, after]: Ints| {
                jumps(&[first, before, own, after, OUTSIDE], finder.least_jump, None)
            };
            Some(is_steep(down[1]) && is_jump(down.map(level::<P>)) || is_steep(&row[1]) && is_jump(across()))
        };
        inner().unwrap_or_else(|| finder.is_any_edge(x, self.y))
    }

    fn paint_if_edge(&mut self, x: usize) {
        if self.finder.is_any_edge(x, self.y) {
            self.brush.stamp(x, self.y);
        }
    }
}

/// How many pixels in a row surely lie within the `limit` of the pixel before and the one `above`. `own` starts with
/// the pixel before the first.
#[inline(never)]
fn gentle_pixels<P: Precision>(own: &[P::Depth], above: &[P::Depth], limit: impl Fn(u32) -> u32) -> usize {
    let Some((before, own)) = own.split_first() else { return 0 };
    let mut before = level::<P>(before) as u32;
    let is_steep = |(own, above): (&P::Depth, &P::Depth)| {
        let depth = level::<P>(own) as u32;
        let (across, down) = (
            core::mem::replace(&mut before, depth).wrapping_sub(depth),
            (level::<P>(above) as u32).wrapping_sub(depth),
        );
        // Squares need no signs, and so one comparison does for both steps.
        let square =
            |value: u32| if P::FINE { (value as i32).unsigned_abs() } else { value.wrapping_mul(value) };
        square(across) | square(down) > square(limit(depth))
    };
    own.iter().zip(above).position(is_steep).unwrap_or(own.len())
}

/// Stands for the depth of a pixel beside the target.
const OUTSIDE: i32 = -1;

/// Whether depth jumps at the middle one of five pixels: its step exceeds those on both sides by a threshold. That is
/// `least`, or 2% of the depth if `least` is `u32::MAX`. With creases, it is at most twice `unit`. A step to or from
/// the background is always a jump.
#[inline(always)]
fn jumps(&[first, before, own, after, _]: &[i32; 5], least: u32, unit: Option<i32>) -> bool {
    if before <= 0 || own <= 0 {
        return before != own && before != OUTSIDE;
    }
    let (nearer, rising) = (own.max(before), own > before);
    let slope = |from: i32, to: i32| {
        if from | to < 0 {
            0
        } else if rising {
            to - from
        } else {
            from - to
        }
    };
    let explained = slope(first, before).max(slope(own, after)).max(0);
    let least = if least == u32::MAX { (nearer >> 8) * 5 + (nearer >> 11) } else { least as i32 };
    slope(before, own) - explained > unit.map_or(least, |unit| least.min(2 * unit)) + NOISE
}

/// Whether a surface turns by more than 37° at the middle one of five pixels. A slope of 45° changes
/// depth by `unit` from pixel to pixel.
#[inline(never)]
fn folds(&[a, b, c, d, e]: &[i32; 5], unit: i32) -> bool {
    if a.min(c).min(e) <= 0 {
        return false;
    }
    let [first, second, third, last] = [b - a, c - b, d - c, e - d];
    let (bend, turn) = (second.abs_diff(third), first.abs_diff(last));
    // A crease between two pixels changes the slope at both. The one with the larger change is outlined.
    let sharpest = bend > first.abs_diff(second) && bend >= third.abs_diff(last);
    // Across a jump, the slopes inside are far from those outside.
    let slack = turn / 4;
    let between = |slope: i32| slope.abs_diff(first).max(slope.abs_diff(last)) <= turn.saturating_add(slack);
    if !(sharpest && turn > NOISE as u32 && between(second) && between(third)) {
        return false;
    }
    let cosine = mul_wide(unit, unit) + mul_wide(first, last);
    mul_wide(turn.min(i32::MAX as u32) as i32, unit) > cosine - (cosine >> 2)
}
