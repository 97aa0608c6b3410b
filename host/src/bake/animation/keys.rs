//! Drops the samples of a curve that its neighbours predict, and stores the others as a track.

use fixel::animation::stored::{Key, Track};
use glam::{DVec3, DVec4};

use super::curves::{Curve, turn_between};
use super::{append, short};
use crate::model::Property;

/// How a curve is stored.
pub(super) struct Target {
    pub channel: u16,
    /// The value without a track.
    pub rest: DVec4,
    /// Times this, a vector is in the stored units.
    pub factor: f64,
    /// The furthest that it may stray: in radians, or in its own units.
    pub tolerance: f64,
}

impl Curve {
    fn distance(&self, a: DVec4, b: DVec4) -> f64 {
        if self.property == Property::Rotation { turn_between(a, b) } else { a.distance(b) }
    }

    /// Whether it never leaves its first value.
    pub fn is_constant(&self) -> bool {
        let first = self.samples[0].1;
        self.samples.iter().all(|&(_, value)| self.distance(value, first) <= 1e-6 * first.length())
    }

    /// Appends its track, unless it stays at rest.
    pub fn write(&self, target: &Target, words: &mut Vec<u32>) {
        let stays_at =
            |value| self.samples.iter().all(|sample| self.distance(sample.1, value) <= target.tolerance);
        let kept = match () {
            // A constant is not given any of the error, so it must be all but exact.
            _ if self.is_constant() => {
                let is_rest = self.distance(self.samples[0].1, target.rest) <= target.tolerance / 64.0;
                self.samples[..usize::from(!is_rest)].to_vec()
            }
            _ if stays_at(target.rest) => Vec::new(),
            _ if stays_at(self.samples[0].1) => self.samples[..1].to_vec(),
            _ if self.steps => self.changes(),
            _ => self.corners(target.tolerance),
        };
        if kept.is_empty() {
            return;
        }
        let stored = |value: DVec4| (value - target.rest).truncate() * target.factor;
        let reach = kept.iter().map(|&(_, value)| stored(value).abs().max_element()).fold(1.0, f64::max);
        let shift =
            if self.property == Property::Rotation { 0 } else { (reach / 32_767.0).log2().ceil() as u8 };
        let keys = Vec::from_iter(kept.iter().map(|&(time, value)| {
            Key {
                time,
                value: match self.property {
                    Property::Rotation => smallest_three(value),
                    _ => (stored(value) / DVec3::splat(2f64.powi(shift.into())))
                        .to_array()
                        .map(|part| short(part, 0)),
                },
            }
        }));
        append(
            words,
            &[Track { channel: target.channel, shift, steps: self.steps.into(), keys: keys.len() as u32 }],
        );
        append(words, &keys);
    }

    fn changes(&self) -> Vec<(u16, DVec4)> {
        let mut kept = self.samples.clone();
        kept.dedup_by_key(|&mut (_, value)| value);
        kept
    }

    /// The samples between which the core's interpolation stays within `tolerance` of all the others.
    fn corners(&self, tolerance: f64) -> Vec<(u16, DVec4)> {
        let (mut rest, mut kept) = (&self.samples[..], vec![self.samples[0]]);
        while rest.len() > 1 {
            let reaches = |end: usize| end < rest.len() && self.is_straight(&rest[..=end], tolerance);
            // Doubling and then halving the stride keeps the time near linear.
            let mut end = 1;
            while reaches(2 * end) {
                end *= 2;
            }
            let mut stride = end / 2;
            while stride > 0 {
                end += if reaches(end + stride) { stride } else { 0 };
                stride /= 2;
            }
            kept.push(rest[end]);
            rest = &rest[end..];
        }
        kept
    }

    fn is_straight(&self, samples: &[(u16, DVec4)], tolerance: f64) -> bool {
        let (&[(start, from), .., (end, to)], is_rotation) = (samples, self.property == Property::Rotation)
        else {
            return true;
        };
        // Near half a turn, rounding could send the core the other way round.
        if is_rotation && from.dot(to).abs() < 0.01 {
            return false;
        }
        let to = if is_rotation { to * from.dot(to).signum() } else { to };
        samples.iter().all(|&(time, value)| {
            let between = from.lerp(to, f64::from(time - start) / f64::from(end - start));
            self.distance(if is_rotation { between.normalize() } else { between }, value) <= tolerance
        })
    }
}

/// A unit quaternion, as [`Key::value`] holds it.
fn smallest_three(quaternion: DVec4) -> [i16; 3] {
    let parts = DVec4::new(quaternion.w, quaternion.x, quaternion.y, quaternion.z);
    let largest = parts.abs().max_position();
    let other = |at: usize| short(parts[at + usize::from(at >= largest)] * parts[largest].signum(), 14) << 1;
    [other(0) | largest as i16 & 1, other(1) | largest as i16 >> 1, other(2)]
}
