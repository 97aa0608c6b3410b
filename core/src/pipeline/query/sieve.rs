//! Tells quickly which boxes on a grid lie outside a box on other axes: a ray's, or the world's.

use crate::asset::Meshlet;
use crate::asset::level::{Branch, Cell, Level};
use crate::math::scaled::{Affine, Matrix, shift};
use crate::math::wide::saturate;
use crate::math::{Ints, dot, each};
use crate::{Fast, Precision};

/// No vertex lies further than this from its grid's origin, in a sieve's units.
pub(super) const REACH: i32 = 1 << 29;
/// Covers the bits that a sieve drops.
const ERROR: i32 = 3 << 14;
/// A sieve's rows lack this many of a matrix's 30 bits.
const ROW_SHIFT: i32 = 18;

/// A box to look in, as one grid sees it.
///
/// Lengths count from the grid's origin, so that a distant mesh keeps its detail. Their unit suits the grid's size: it
/// is 2^[`dropped_bits`] of what the grid's matrix gives.
pub(super) struct Sieve {
    axes: [Axis; 3],
    /// Coordinates are shifted right by this, which leaves them 14 bits.
    shift: u32,
}

struct Axis {
    row: Ints,
    /// The row without its signs.
    sizes: Ints,
    /// The box's ends, with room for [`ERROR`].
    low: i32,
    high: i32,
    /// At least the length of the row, and at most 16% more.
    length: i32,
}

/// For a grid that reaches 2^`reach_bits`. Entries have 30 bits, a vertex can have one more than the reach, and there
/// are three products.
pub(super) fn dropped_bits(reach_bits: i32) -> i32 {
    (reach_bits + 4).max(ROW_SHIFT)
}

/// At least the length of a vector with no negative part, and at most 16% more.
#[inline(always)]
fn length_above([x, y, z]: Ints) -> i32 {
    (x + y + z + x.max(y).max(z)) >> 1
}

impl Axis {
    /// Where a box starts, unless it misses the range.
    #[inline(always)]
    fn start(&self, center: Ints, half: Ints) -> Option<i32> {
        self.start_of(dot(self.row, center), dot(self.sizes, half))
    }

    /// The same for a box that reaches `spread` to each side of `middle`.
    #[inline(always)]
    fn start_of(&self, middle: i32, spread: i32) -> Option<i32> {
        (middle + spread >= self.low && middle - spread <= self.high).then_some(middle - spread)
    }
}

impl Sieve {
    /// `linear` takes the grid to the box's axes. The box's `ranges` on those lie within twice [`REACH`].
    #[inline(never)]
    pub fn new(linear: &Matrix, dropped: i32, ranges: &[[i32; 2]; 3]) -> Self {
        let axes = each!(|axis| {
            let row = each!(|i| (linear.rows[axis][i] + (1 << (ROW_SHIFT - 1))) >> ROW_SHIFT);
            let [low, high] = ranges[axis];
            let sizes = each!(|i| row[i].abs() + 1);
            Axis { row, sizes, low: low - ERROR, high: high + ERROR, length: length_above(sizes) }
        });
        Self { axes, shift: (dropped - ROW_SHIFT) as u32 & 31 }
    }

    /// Moves the box's far end on the last axis.
    pub fn end_at(&mut self, end: i32) {
        self.axes[2].high = end + ERROR;
    }

    /// Whether what starts there on the last axis lies past the box.
    #[inline(always)]
    pub fn is_past(&self, start: i32) -> bool {
        start > self.axes[2].high
    }

    /// About the most units in a step of a level's grid.
    pub fn step(&self) -> i32 {
        self.axes.iter().fold(0, |most, axis| most.max(axis.length))
    }

    /// `meshlets`, from the first that may meet the box.
    #[inline(always)]
    pub fn skip_outside<'a, P: Precision>(&self, meshlets: &'a [Meshlet]) -> &'a [Meshlet] {
        // The pieces of levels need no shift, and the loop is a quarter quicker without.
        if self.shift == 0 { self.skip::<P, false>(meshlets) } else { self.skip::<P, true>(meshlets) }
    }

    /// Most meshlets are told by their sphere on the first axis alone.
    #[inline(never)]
    fn skip<'a, P: Precision, const SHIFTS: bool>(&self, meshlets: &'a [Meshlet]) -> &'a [Meshlet] {
        let (&Axis { row, low, high, length, .. }, shift) =
            (&self.axes[0], if SHIFTS { self.shift & 31 } else { 0 });
        let (mut rest, width) = (meshlets.iter(), high.wrapping_sub(low) as u32);
        loop {
            let from = rest.as_slice();
            let Some(meshlet) = rest.next() else { return from };
            let spread = (meshlet.radius::<P>() >> shift) * length;
            let end = dot(row, each!(|i| meshlet.center[i] >> shift)) - low + spread;
            if end as u32 <= width.wrapping_add(2 * spread as u32)
                && self.meets(meshlet, meshlet.radius::<P>())
            {
                return from;
            }
        }
    }

    /// False if a meshlet's box lies outside.
    #[inline(never)]
    pub fn meets(&self, meshlet: &Meshlet, radius: i32) -> bool {
        let center = each!(|i| meshlet.center[i] >> self.shift);
        let half = each!(|i| ((radius >> self.shift >> 5) + 1) * meshlet.half_side(i));
        // Its sphere has mostly passed the first axis already.
        let [first, second, third] = &self.axes;
        [second, first, third].iter().all(|axis| axis.start(center, half).is_some())
    }

    /// How far a cell's steps are shifted left on a grid that reaches 2^`reach_bits`. `None` if they are too small.
    pub fn cell_shift(&self, reach_bits: i32) -> Option<u32> {
        u32::try_from(reach_bits - Cell::BITS - self.shift as i32).ok()
    }

    /// Takes cells off the front of `cells` up to the next meshlet's that may meet the box, and gives where it starts
    /// on the last axis.
    #[inline(never)]
    pub fn next_cell<'a>(&self, cells: &mut &'a [Cell], shift: u32) -> Option<(i32, &'a Cell)> {
        let mut rest = cells.iter();
        loop {
            let cell = rest.next()?;
            let start = |axis: &Axis| {
                let middle = dot(axis.row, each!(|i| cell.center[i].into())) << (shift & 31);
                axis.start_of(middle, dot(axis.sizes, each!(|i| cell.half[i].into())) << (shift & 31))
            };
            match self.start_on_last_axis(start) {
                Some(start) if cell.group_len() == 0 => {
                    *cells = rest.as_slice();
                    return Some((start, cell));
                }
                Some(_) => (),
                None => rest = rest.as_slice().get(cell.group_len()..)?.iter(),
            }
        }
    }

    /// Where a box starts on the last axis, if it has a `start` on each.
    #[inline(always)]
    fn start_on_last_axis(&self, start: impl Fn(&Axis) -> Option<i32>) -> Option<i32> {
        let mut last = 0;
        for axis in &self.axes {
            last = start(axis)?;
        }
        Some(last)
    }

    /// Where a branch's box starts on the last axis, or `i32::MAX` if it lies outside.
    #[inline(never)]
    fn entry(&self, level: &Level<'_>, branch: Branch) -> i32 {
        let bounds = level.bounds::<Fast>(branch);
        let half = each!(|i| bounds.half_length(i, bounds.radius::<Fast>()));
        self.start_on_last_axis(|axis| axis.start(bounds.center, half)).unwrap_or(i32::MAX)
    }
}

/// Converts between a sieve's lengths and the world's, which are the bits of an `Fx`.
pub(super) struct Ruler {
    /// Where the grid's origin is in the world.
    origin: [i64; 3],
    /// A unit is 2^this of the world's.
    pub unit_bits: i32,
}

/// `value · 2^by`, held within ±2^62.
#[inline(never)]
fn wide_shift(value: i64, by: i32) -> i64 {
    if by < 0 {
        return value >> (-by).min(63);
    }
    let most = (1 << 62) >> by.min(62);
    value.max(-most).min(most) << by.min(62)
}

impl Ruler {
    /// `map` takes the grid to the sieve's axes.
    pub fn new(map: &Affine, dropped: i32) -> Self {
        Self {
            origin: map.offset.entries.map(|entry| wide_shift(entry.into(), map.offset.exponent + 16)),
            unit_bits: map.linear.exponent + dropped + 16,
        }
    }

    /// A place on an axis in the sieve's units, within ±[`REACH`].
    #[inline(never)]
    pub fn to_sieve(&self, axis: usize, place: i32) -> i32 {
        saturate(wide_shift(i64::from(place) - self.origin[axis.min(2)], -self.unit_bits))
            .clamp(-REACH, REACH)
    }

    /// The nearest place in the world.
    pub fn to_world(&self, axis: usize, place: i32) -> i32 {
        saturate(self.origin[axis].saturating_add((wide_shift(place.into(), self.unit_bits + 1) + 1) >> 1))
    }

    /// One step of `Fx`, or a 128th of the reach if that is less.
    pub fn step(&self) -> i32 {
        shift(1, (-self.unit_bits).min(22))
    }
}

/// A walk to the pieces of a level that pass a sieve, from low to high on its last axis.
pub(super) struct Pieces<'a> {
    pub level: Level<'a>,
    /// Its end may come nearer on the way.
    pub sieve: Sieve,
    waiting: heapless::Vec<(Branch, i32), { Level::MAX_DEPTH }>,
}

impl<'a> Pieces<'a> {
    #[inline(always)]
    pub fn new(level: Level<'a>, sieve: Sieve) -> Self {
        let mut pieces = Self { level, sieve, waiting: heapless::Vec::new() };
        _ = pieces.waiting.push((level.root(), pieces.sieve.entry(&level, level.root())));
        pieces
    }
}

impl Iterator for Pieces<'_> {
    /// A leaf, and where its box starts on the last axis.
    type Item = (Branch, i32);

    #[inline(never)]
    fn next(&mut self) -> Option<Self::Item> {
        let mut next = self.waiting.pop()?;
        loop {
            if self.sieve.is_past(next.1) {
                next = self.waiting.pop()?;
                continue;
            }
            let Some(halves) = next.0.halves() else { return Some(next) };
            let [first, second] = each!(|i in 0, 1| (halves[i], self.sieve.entry(&self.level, halves[i])));
            let later;
            (next, later) = if first.1 <= second.1 { (first, second) } else { (second, first) };
            if later.1 != i32::MAX {
                // The tree is no deeper than the list is long.
                _ = self.waiting.push(later);
            }
        }
    }
}
