//! How far apart light may be sampled before a highlight or a pool of light could fall between two samples.

use super::{Lighting, ObjectLight};
use crate::math::curves::{OCTAVE, logarithm};
use crate::math::{Ints, each, magnitude};

/// A point of a surface, in lighting space.
#[derive(Clone, Copy, Default)]
pub(crate) struct SurfacePoint {
    /// With 14 fraction bits.
    pub normal: Ints,
    pub position: Ints,
}

impl Lighting<'_> {
    /// How often to halve the line between two points. Along a part, no direction then turns by more than half a radian,
    /// half a cone's angle, or the half-width of a highlight.
    #[inline(never)]
    pub fn halvings(&self, from: &SurfacePoint, to: &SurfacePoint) -> u32 {
        // All angles are logarithms. A highlight falls as e^(-shininess · angle² / 2).
        let highlight = self.shininess.map_or(0, |shininess| (17 * OCTAVE - logarithm(shininess)) / 2);
        let (allowed, length) = (highlight.min(-OCTAVE), distance(&from.position, &to.position));
        let middle = each!(|i| (from.position[i] >> 1) + (to.position[i] >> 1));
        let seen_from =
            |point: &Ints| logarithm(length) - logarithm((distance(point, &middle) - length / 2).max(0));
        let mut excess = logarithm(distance(&from.normal, &to.normal)) - 14 * OCTAVE - allowed;
        if self.shininess.is_some() {
            excess = excess.max(seen_from(&[0; 3]) - allowed);
        }
        for light in self.lights.iter().filter(|light| light.kind != ObjectLight::DIRECTIONAL) {
            let cone = if light.kind == ObjectLight::SPOT { light.cone.log_angle() - OCTAVE } else { 0 };
            excess = excess.max(seen_from(&light.vector) - allowed.min(cone));
        }
        (excess.max(0) as u32).div_ceil(OCTAVE as u32)
    }
}

/// Within a fifth of the distance between two points, or 2^30 if that is less.
#[inline(never)]
fn distance(from: &Ints, to: &Ints) -> i32 {
    let [x, y, z] = each!(|i| magnitude(from[i].wrapping_sub(to[i])) >> 1);
    (x.max(y).max(z) + ((x + y + z) >> 1) + (x.max(y).max(z) >> 1)).min(1 << 30) as i32
}
