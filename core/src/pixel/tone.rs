//! From light to a display level.

use crate::math::DESKTOP;

const STEPS: usize = 1472;
/// A desktop pads the table, as masking an index is quicker there than limiting it.
const ACES_LEN: usize = if DESKTOP { STEPS.next_power_of_two() } else { STEPS };

/// The ACES curve, in steps of 1/1,024 up to 1 and of 1/64 up to 8, where it has reached white.
static ACES: [u8; ACES_LEN] = {
    let (mut table, mut i) = ([255; ACES_LEN], 0);
    while i < STEPS {
        let x = if i < 1024 { (i as f64 + 0.5) / 1024.0 } else { (i as f64 - 959.5) / 64.0 };
        table[i] = (aces_curve(x) * 255.0 + 0.5) as u8;
        i += 1;
    }
    table
};

/// For building tables.
pub(crate) const fn aces_curve(x: f64) -> f64 {
    x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)
}

/// Light has 12 fraction bits.
pub(crate) const LIGHT_BITS: u32 = 12;

/// Where [`aces`] finds the level for `light`.
#[inline(always)]
pub(crate) fn aces_step(light: u32) -> u32 {
    (light >> 2).min((light >> 6) + 960).min(STEPS as u32 - 1)
}

/// The 8-bit level at a step from [`aces_step`].
#[inline(always)]
pub(crate) fn aces(step: u32) -> u32 {
    ACES[if ACES_LEN > STEPS { step as usize % ACES_LEN } else { (step as usize).min(STEPS - 1) }].into()
}

/// The 8-bit level of `light` without a tone map.
#[inline(always)]
pub(crate) fn clamped(light: u32) -> u32 {
    (light.min(1 << LIGHT_BITS) * 255 + (1 << (LIGHT_BITS - 1))) >> LIGHT_BITS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_light_maps_to_within_one_level() {
        for light in (0..40_000).chain([u32::MAX]) {
            let x = f64::from(light) / 4096.0;
            let curve = x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
            assert!((f64::from(aces(aces_step(light))) - curve.min(1.0) * 255.0).abs() < 1.0, "{x}");
            assert!((f64::from(clamped(light)) - x.min(1.0) * 255.0).abs() <= 0.5, "{x}");
        }
    }
}
