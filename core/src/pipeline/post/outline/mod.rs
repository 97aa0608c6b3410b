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
use crate::math::{each, magnitude};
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
    let (mut above, mut plateaus) = (columns.clone(), Plateaus::default());
    for y in (searched.top..searched.bottom).map(|y| usize::from(y - drawn.top)) {
        // An edge has a surface at its own pixel, the one before it or the one above it.
        let own = finder.occupied(y, &columns).unwrap_or(columns.end..columns.start);
        let suspects = own.start.min(above.start)..own.end.max(above.end);
        above = own;
        if suspects.is_empty() {
            plateaus = Plateaus::default();
            continue;
        }
        let (columns, mut visit) = (suspects, |x, is_silhouette: bool| {
            if is_silhouette || finder.is_edge(x, y) {
                brush.stamp(x, y);
            }
        });
        match finder.pixel_depth.filter(|_| CREASES) {
            Some(unit) => finder.suspect_bends(columns, y, unit, &mut visit),
            None if finder.least_jump < u32::MAX => finder.suspect_jumps::<true>(columns, y, &mut visit),
            None => {
                let own = finder.plateaus(y, &columns);
                let above = core::mem::replace(&mut plateaus, own);
                own.for_each_gap(&above, columns, |gap| {
                    _ = finder.suspect_jumps::<false>(gap, y, &mut visit)
                });
                None
            }
        };
    }
    drop_margin(area, target);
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
        let mut rest = self.row(y)?.get(first..columns.end)?;
        let is_clear = |four: &[P::Depth; 4]| four.iter().fold(0, |any, &depth| any | depth.into()) == 0;
        while let Some((_, later)) = rest.split_first_chunk().filter(|(four, _)| is_clear(four)) {
            rest = later;
        }
        let start = columns.end - rest.len();
        while let Some((earlier, _)) = rest.split_last_chunk().filter(|(_, four)| is_clear(four)) {
            rest = earlier;
        }
        (!rest.is_empty()).then(|| start.max(columns.start)..(start + rest.len() + 1).min(columns.end))
    }

    /// The plateaus in these `columns` of row `y`, if its depths lie two to a word.
    #[inline(always)]
    fn plateaus(&self, y: usize, columns: &Range<usize>) -> Plateaus {
        let words =
            self.row(y).filter(|_| size_of::<P::Depth>() == 2).and_then(|row| try_cast_slice(row).ok());
        words.map_or_else(Plateaus::default, |words| Plateaus::of(words, columns))
    }

    /// Visits the columns of row `y` that may have a jump, and says which border on the background. Few do.
    #[inline(never)]
    fn suspect_jumps<const ORTHOGRAPHIC: bool>(
        &self,
        mut columns: Range<usize>,
        y: usize,
        visit: &mut impl FnMut(usize, bool),
    ) -> Option<()> {
        let (own, above) = (self.row(y)?, self.row(y.saturating_sub(1))?);
        let mut steep = [0; STRETCH];
        while !columns.is_empty() {
            let (start, end) = (columns.start, columns.end.min(columns.start + STRETCH));
            let before = |x: usize| own.get(x.saturating_sub(1)).map(level::<P>);
            let count = list_steep::<P, ORTHOGRAPHIC>(
                [own.get(start..end)?, above.get(start..end)?],
                (before(start)?, self.least_jump),
                &mut steep,
            );
            for x in steep.get(..count)?.iter().map(|&number| start + usize::from(number)) {
                visit(x, level::<P>(own.get(x)?).min(level::<P>(above.get(x)?)).min(before(x)?) == 0);
            }
            columns.start = end;
        }
        Some(())
    }

    /// The same for jumps and creases. Both show in the second difference of depth at a pixel.
    #[inline(never)]
    fn suspect_bends(
        &self,
        columns: Range<usize>,
        y: usize,
        unit: PixelDepth,
        visit: &mut dyn FnMut(usize, bool),
    ) -> Option<()> {
        let [width, height] = self.size;
        let inner = columns.start.max(1)..columns.end.min(width.saturating_sub(1));
        [0, width.saturating_sub(1)]
            .into_iter()
            .filter(|x| columns.contains(x))
            .for_each(|x| visit(x, false));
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
                visit(inner.start + x, false);
            }
            (before, middle) = (middle, after);
        }
        Some(())
    }

    #[inline(always)]
    fn row(&self, y: usize) -> Option<&[P::Depth]> {
        self.depths.get(y * self.size[0]..)?.get(..self.size[0])
    }

    /// [`jumps`] without creases, at a pixel that is not near the target's sides.
    #[inline(always)]
    fn jumps_along(&self, at: usize, stride: usize) -> bool {
        let depth = |i: usize| {
            self.depths.get((at + i * stride).wrapping_sub(2 * stride)).map_or(OUTSIDE, level::<P>)
        };
        let (before, own) = (depth(1), depth(2));
        // Most suspects are steep one way only.
        let is_steep = before.abs_diff(own) > NOISE as u32 || before.min(own) == 0;
        is_steep && jumps(&[depth(0), before, own, depth(3), OUTSIDE], self.least_jump, None)
    }

    #[inline(never)]
    fn is_edge(&self, x: usize, y: usize) -> bool {
        let at = y * self.size[0] + x;
        if self.pixel_depth.is_none() && x >= 2 && x + 1 < self.size[0] && y >= 2 && y + 1 < self.size[1] {
            return self.jumps_along(at, 1) || self.jumps_along(at, self.size[0]);
        }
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

/// The pixels that [`list_steep`] takes at once.
const STRETCH: usize = 64;

/// Lists the pixels that have a steep step from the one `before`, or the one above, and returns how many. With an
/// orthographic camera, a step above `most` is steep at any depth.
#[inline(never)]
fn list_steep<P: Precision, const ORTHOGRAPHIC: bool>(
    [own, above]: [&[P::Depth]; 2],
    (mut before, most): (i32, u32),
    steep: &mut [u8; STRETCH],
) -> usize {
    let (mut count, len) = (0, own.len().min(above.len()));
    for x in 0..len {
        // Both steps lie within the limit either way if, with it added, they are at most twice it.
        let depth = level::<P>(&own[x]);
        let limit = if ORTHOGRAPHIC { (depth as u32 >> 2).min(most) } else { depth as u32 >> 6 };
        let raised = depth as u32 + limit;
        if raised.wrapping_sub(before as u32) > 2 * limit
            || raised.wrapping_sub(level::<P>(&above[x]) as u32) > 2 * limit
        {
            count = append(steep, count, x);
        }
        before = depth;
    }
    count
}

/// Few pixels are steep. Out of line, this leaves the registers to the search.
#[cold]
#[inline(never)]
fn append(steep: &mut [u8; STRETCH], count: usize, x: usize) -> usize {
    steep[count % STRETCH] = x as u8;
    count + 1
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
