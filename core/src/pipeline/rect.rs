//! Rectangles of pixels.

/// The pixels from `left` up to `right`, in the rows from `top` up to `bottom`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
// Aligned, so that a Cortex-M0 copies it by words.
#[repr(C, align(4))]
pub struct Rect {
    /// The first column.
    pub left: u16,
    /// The first row.
    pub top: u16,
    /// The column after the last.
    pub right: u16,
    /// The row after the last.
    pub bottom: u16,
}

impl Rect {
    /// No pixels.
    pub const EMPTY: Self = Self::sized(0, 0);

    /// With its corner at the origin.
    pub const fn sized(width: u16, height: u16) -> Self {
        Self { left: 0, top: 0, right: width, bottom: height }
    }

    /// The number of columns.
    pub const fn width(&self) -> u16 {
        self.right.saturating_sub(self.left)
    }

    /// The number of rows.
    pub const fn height(&self) -> u16 {
        self.bottom.saturating_sub(self.top)
    }

    /// Whether it has no pixels.
    pub const fn is_empty(&self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    /// The pixels that are in both.
    #[must_use]
    #[inline(never)]
    pub fn intersection(&self, other: &Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    /// The smallest rectangle that holds both.
    #[must_use]
    #[inline(never)]
    pub fn union(&self, other: &Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => *other,
            (_, true) => *self,
            _ => self.hull(other),
        }
    }

    /// [`Rect::union`], with no care for empty rectangles.
    pub(crate) fn hull(&self, other: &Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// Whether `other`, which is not empty, shares a pixel with this. False if this is [`Rect::EMPTY`].
    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.top < other.bottom
            && other.top < self.bottom
            && self.left < other.right
            && other.left < self.right
    }

    pub(crate) fn holds(&self, other: &Self) -> bool {
        self.top <= other.top
            && other.bottom <= self.bottom
            && self.left <= other.left
            && other.right <= self.right
    }

    /// Grown by `before` pixels up and left, and `after` down and right.
    #[inline(never)]
    pub(crate) fn grown(&self, before: u16, after: u16) -> Self {
        Self {
            left: self.left.saturating_sub(before),
            top: self.top.saturating_sub(before),
            right: self.right.saturating_add(after),
            bottom: self.bottom.saturating_add(after),
        }
    }

    /// Grown to multiples of `columns` and `rows`, which are powers of two.
    #[inline(never)]
    pub(crate) fn aligned(&self, (columns, rows): (u16, u16)) -> Self {
        Self {
            left: self.left & !(columns - 1),
            top: self.top & !(rows - 1),
            right: self.right.saturating_add(columns - 1) & !(columns - 1),
            bottom: self.bottom.saturating_add(rows - 1) & !(rows - 1),
        }
    }

    pub(crate) fn pixels(&self) -> usize {
        usize::from(self.width()) * usize::from(self.height())
    }
}
