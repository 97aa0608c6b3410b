//! Interpolated values, packed two to a word so that one addition steps both.

use bytemuck::{Pod, Zeroable};

use super::Fragment;
use crate::math::{each, hint};

/// A pixel's interpolated values, or their steps. Values that share a word disturb each other by at most their
/// lowest bit.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Words(pub [u32; 5]);

/// The places of the words. A 16-bit depth has 16 fraction bits, and the varyings take three words.
pub(super) const DEPTH: usize = 0;
pub(super) const UV: usize = 1;
pub(super) const VARYINGS: usize = 2;

/// Which words are in use. It is a constant wherever it is used, so the others cost nothing.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub depth: bool,
    pub uv: bool,
    pub varyings: usize,
}

impl Layout {
    #[inline(always)]
    pub const fn uses(self, word: usize) -> bool {
        match word {
            DEPTH => self.depth,
            UV => self.uv,
            _ => 2 * (word - VARYINGS) < self.varyings,
        }
    }
}

/// Two 16-bit values in one word. A negative `low` borrows from `high`, and adding gives it back.
#[inline(always)]
pub(super) fn pair(low: i32, high: i32) -> u32 {
    (high << 16).wrapping_add(low) as u32
}

impl Words {
    /// From the `word` at each place that is in use.
    #[inline(always)]
    pub fn from_fn(layout: Layout, mut word: impl FnMut(usize) -> u32) -> Self {
        Self(each!(|i in 0, 1, 2, 3, 4| if layout.uses(i) { word(i) } else { 0 }))
    }

    /// A copy that is loaded here.
    #[inline(always)]
    pub fn reloaded(&self, layout: Layout) -> Self {
        Self::from_fn(
            layout,
            #[inline(always)]
            |i| hint::reload(&self.0[i]),
        )
    }

    /// After `count` steps.
    #[inline(always)]
    pub fn advanced(self, layout: Layout, step: &Self, count: i32) -> Self {
        Self::from_fn(
            layout,
            #[inline(always)]
            |i| hint::opaque(self.0[i].wrapping_add(step.0[i].wrapping_mul(count as u32))),
        )
    }

    /// `thresholds` are the dither's, with this pixel's in the low byte.
    #[inline(always)]
    pub fn fragment(&self, thresholds: u32, crowded: bool) -> Fragment {
        Fragment {
            uv: self.0[UV],
            varyings: each!(|i in 0, 1, 2, 3, 4, 5| self.0[VARYINGS + i / 2] >> (i % 2 * 16) & 0xFFFF),
            threshold: thresholds & 255,
            crowded,
        }
    }
}
