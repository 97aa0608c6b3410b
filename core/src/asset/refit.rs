//! New bounds for a meshlet whose vertices have moved.

use super::Meshlet;
use crate::Precision;
use crate::math::wide::divide;
use crate::math::{Ints, dot, each};

impl Meshlet {
    /// Fits its centre, sphere and box to these corners on the grid, and drops its cone of normals. No side of the
    /// box may be longer than `2^(P::OFFSET_BITS + 1)`.
    #[inline(never)]
    pub(crate) fn fit_box<P: Precision>(&mut self, [low, high]: &[Ints; 2]) {
        self.center = each!(|i| (low[i] + high[i]) >> 1);
        let reach = each!(|i| high[i] - self.center[i]);
        // In the radius's own units, rounded up.
        let shift = Self::radius_shift::<P>();
        let short = each!(|i| (reach[i] + (1 << shift) - 1) >> shift);
        self.radius = (dot(short, short) as u32).isqrt() as u16 + 1;
        let unit = (self.radius::<P>() as u32 >> 5) + 1;
        let sides = each!(|i| divide((reach[i] as u32).saturating_sub(1), unit).0 as u16);
        self.sides = sides[0] | sides[1] << 5 | sides[2] << 10;
        self.cone_sine = u8::MAX;
    }
}
