//! New bounds for a meshlet whose vertices have moved.

use super::Meshlet;
use crate::Precision;
use crate::math::curves::inverse_root_table;
use crate::math::wide::{divide, leading_zeros};
use crate::math::{Ints, dot, each};

impl Meshlet {
    /// Fits its centre, sphere and box to these corners on the grid, and drops its cone of normals. No side of the
    /// box may be much longer than `2^(P::OFFSET_BITS + 1)`.
    #[inline(never)]
    pub(crate) fn fit_box<P: Precision>(&mut self, [low, high]: &[Ints; 2]) {
        self.center = each!(|i| (low[i] + high[i]) >> 1);
        let reach = each!(|i| high[i] - self.center[i]);
        // In the radius's own units, rounded up.
        let shift = Self::radius_shift::<P>();
        let short = each!(|i| (reach[i] + (1 << shift) - 1) >> shift);
        self.radius = root_above(dot(short, short) as u32) as u16;
        self.fit_sides::<P>(&reach);
        self.cone_sine = u8::MAX;
    }

    /// Fits its box to half sides of at least `reach`, or of its radius if that is less.
    #[inline(never)]
    pub(crate) fn fit_sides<P: Precision>(&mut self, reach: &Ints) {
        let unit = (self.radius::<P>() as u32 >> 5) + 1;
        let sides = each!(|i| divide((reach[i] as u32).saturating_sub(1).min(32 * unit - 1), unit).0 as u16);
        self.sides = sides[0] | sides[1] << 5 | sides[2] << 10;
    }
}

/// Above the square root, by at most 3 and a thousandth of it. It takes no division.
#[inline(always)]
fn root_above(square: u32) -> u32 {
    let doublings = leading_zeros(square | 1) / 2;
    let scaled = (square | 1) << (2 * doublings);
    // The table and the dropped bits each lose at most 4.
    (((((scaled >> 16) * inverse_root_table(scaled)) >> 15) + 8) >> doublings) + 1
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_radius_is_never_too_short() {
        for root in 0..=u32::from(u16::MAX) {
            let [least, most] = [root * root, root * root + 2 * root].map(super::root_above);
            assert!(least > root && most > root && most <= root + 3 + root / 1000, "{root}: {least}, {most}");
        }
    }
}
