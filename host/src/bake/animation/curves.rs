//! Samples a clip's channels so densely that straight lines between the samples follow them.

use glam::{DQuat, DVec4};

use crate::model::{Channel, Clip, Interpolation, Property};

/// The time of a key at a clip's end.
const LAST_TICK: f64 = 65_535.0;
/// Samples between two keys of a spline. Their chords stray by under 1/5,000 of the way from key to key.
const CUBIC_SAMPLES: f64 = 64.0;
/// The widest turn between two samples, in radians. Over so little, nlerp is slerp.
const WIDEST_TURN: f64 = 0.1;

/// What becomes one track: a vector, a quaternion, or three of a node's weights.
pub(super) struct Curve {
    pub node: usize,
    pub property: Property,
    /// Which three of the node's weights.
    pub triple: usize,
    /// Whether it holds each sample until the next.
    pub steps: bool,
    /// By rising time.
    pub samples: Vec<(u16, DVec4)>,
}

pub(super) fn sample<'a>(clip: &'a Clip) -> Vec<Curve> {
    let duration = clip.duration();
    let of_channel = |channel: &'a Channel| {
        let Channel { node, property, interpolation, .. } = *channel;
        let triples = if property == Property::Weights { width(channel).div_ceil(3) } else { 1 };
        (0..triples).map(move |triple| {
            let samples = Keys { channel, first: 3 * triple }.samples(duration);
            Curve { node, property, triple, steps: interpolation == Interpolation::Step, samples }
        })
    };
    clip.channels.iter().flat_map(of_channel).collect()
}

/// The numbers in one value.
fn width(channel: &Channel) -> usize {
    channel.values.len()
        / channel.times.len()
        / if channel.interpolation == Interpolation::Cubic { 3 } else { 1 }
}

/// The components of a channel from `first` on that make one curve.
struct Keys<'a> {
    channel: &'a Channel,
    first: usize,
}

impl Keys<'_> {
    fn samples(&self, duration: f64) -> Vec<(u16, DVec4)> {
        let Channel { times, interpolation, property, .. } = self.channel;
        if duration <= 0.0 {
            return vec![(0, self.at(0.0))];
        }
        let tick = |time: f64| (time / duration * LAST_TICK).clamp(0.0, LAST_TICK);
        if *interpolation == Interpolation::Step {
            // A little early, so that the rounding of a time which is meant to be on a key cannot miss it.
            let early = |time: f64| (tick(time) - 1.0 / duration.max(0.1) - 0.01) as u16;
            return times.iter().enumerate().map(|(key, &time)| (early(time), self.value(key))).collect();
        }
        // Both neighbours of each key, so that a sudden change stays sudden.
        let mut ticks =
            Vec::from_iter(times.iter().flat_map(|&time| [tick(time) as u16, tick(time).ceil() as u16]));
        for (key, ends) in times.array_windows().enumerate() {
            let [from, to] = ends.map(tick);
            let pieces = match (interpolation, property) {
                (Interpolation::Cubic, _) => CUBIC_SAMPLES,
                (_, Property::Rotation) => turn_between(self.value(key), self.value(key + 1)) / WIDEST_TURN,
                _ => 1.0,
            };
            let pieces = pieces.min(to - from).ceil();
            ticks.extend(
                (1..pieces as u32).map(|piece| (from + (to - from) * f64::from(piece) / pieces) as u16),
            );
        }
        ticks.sort_unstable();
        ticks.dedup();
        ticks.into_iter().map(|tick| (tick, self.at(f64::from(tick) / LAST_TICK * duration))).collect()
    }

    /// Entry number `index`: a value, or a tangent.
    fn entry(&self, index: usize) -> DVec4 {
        let (width, most) =
            (width(self.channel), if self.channel.property == Property::Rotation { 4 } else { 3 });
        let mut entry = DVec4::ZERO;
        let numbers = self.channel.values[index * width..][..width].iter().skip(self.first).take(most);
        numbers.enumerate().for_each(|(axis, &number)| entry[axis] = number);
        entry
    }

    fn value(&self, key: usize) -> DVec4 {
        self.finished(self.entry(if self.channel.interpolation == Interpolation::Cubic {
            3 * key + 1
        } else {
            key
        }))
    }

    fn finished(&self, value: DVec4) -> DVec4 {
        if self.channel.property == Property::Rotation { value.normalize_or(DVec4::W) } else { value }
    }

    fn at(&self, time: f64) -> DVec4 {
        let Channel { times, interpolation, property, .. } = self.channel;
        let next = times.partition_point(|&own| own <= time);
        if next == 0 || next == times.len() || *interpolation == Interpolation::Step {
            return self.value(next.saturating_sub(1));
        }
        let (key, length) = (next - 1, times[next] - times[next - 1]);
        let share = (time - times[key]) / length;
        if *interpolation == Interpolation::Cubic {
            // As a Bézier curve, whose inner points lie a third of the way along the tangents.
            let [from, leaving, arriving, to] = [1, 2, 3, 4].map(|offset| self.entry(3 * key + offset));
            let mut points = [from, from + leaving * length / 3.0, to - arriving * length / 3.0, to];
            for count in (1..4).rev() {
                (0..count).for_each(|at| points[at] = points[at].lerp(points[at + 1], share));
            }
            return self.finished(points[0]);
        }
        let [from, to] = [key, next].map(|key| self.value(key));
        match property {
            Property::Rotation => DQuat::from_vec4(from).slerp(DQuat::from_vec4(to), share).into(),
            _ => from.lerp(to, share),
        }
    }
}

/// The angle from one unit quaternion's rotation to another's, in radians.
pub(super) fn turn_between(a: DVec4, b: DVec4) -> f64 {
    4.0 * (a.distance(b).min(a.distance(-b)) / 2.0).asin()
}
