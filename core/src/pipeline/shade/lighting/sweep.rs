//! How closely light must be sampled along a line, for no feature of it to fall between the samples.

use super::Lighting;
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::hint::keep_rolled;
use crate::math::{Ints, each, magnitude};

/// The largest difference along an axis.
#[inline(never)]
fn distance(a: &Ints, b: &Ints) -> i32 {
    let [x, y, z] = each!(|i| magnitude(a[i].wrapping_sub(b[i])));
    x.max(y).max(z) as i32
}

impl Lighting<'_> {
    /// How often to halve the line between two points, each a unit normal and a position. Along a part, no
    /// direction then turns by more than half a radian, half a cone's angle, or the half-width of a highlight.
    #[inline(never)]
    pub fn halvings(&self, from: &[Ints; 2], to: &[Ints; 2]) -> u32 {
        // All angles are logarithms. A highlight falls as e^(-shininess · angle² / 2).
        let gloss = self.shininess.map_or(0, |shininess| (17 * OCTAVE - logarithm(shininess)) / 2);
        let (allowed, length) = (gloss.min(-OCTAVE), distance(&from[1], &to[1]));
        let (middle, size) = (each!(|i| (from[1][i] >> 1) + (to[1][i] >> 1)), logarithm(length));
        let seen_from = |point: &Ints| size - logarithm((distance(point, &middle) - length / 2).max(0));
        let mut excess = logarithm(distance(&from[0], &to[0])) - 14 * OCTAVE - allowed;
        if self.shininess.is_some() {
            excess = excess.max(seen_from(&[0; 3]) - allowed);
        }
        for lamp in self.lamps.iter().filter(|lamp| lamp.is_point != 0) {
            keep_rolled();
            let cone = if lamp.is_point == 2 { lamp.cone.angle() - OCTAVE } else { 0 };
            excess = excess.max(seen_from(&lamp.toward) - allowed.min(cone));
        }
        (excess.max(0) as u32).div_ceil(OCTAVE as u32)
    }
}
