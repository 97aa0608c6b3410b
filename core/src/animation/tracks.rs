//! Reads the values of a clip at one time.

use super::stored::{ClipRecord, Key, Track};
use crate::asset::{take, take_one};
use crate::math::curves::inverse_root_table;
use crate::math::wide::{divide, mul_fraction};
use crate::math::{Fx, Ints, Quat, each, fraction};

/// Walks one clip's tracks. It must be asked for channels in rising order, and for none to be skipped.
#[derive(Default)]
struct Cursor<'a> {
    tracks: &'a [u32],
    /// In the units of a key's time, with 16 fraction bits.
    time: u32,
}

/// A track's keys on both sides of the time.
struct Span<'a> {
    keys: [&'a Key; 2],
    /// How far the time is from the first to the second, with 16 fraction bits, and below 1.
    share: u32,
    shift: u32,
}

impl<'a> Cursor<'a> {
    /// `None` if the clip does not move this channel.
    #[inline(always)]
    fn span(&mut self, channel: usize) -> Option<Span<'a>> {
        (*self.tracks.first()? as u16 == channel as u16).then(|| self.next_span())?
    }

    #[inline(never)]
    fn next_span(&mut self) -> Option<Span<'a>> {
        let track: &Track = take_one(&mut self.tracks)?;
        let keys: &[Key] = take(&mut self.tracks, track.keys as usize)?;
        // A search of our own, so that keys out of order give the same answer in any release.
        let (mut rest, tick) = (keys, (self.time >> 16) as u16);
        while let Some((earlier @ [_, ..], later @ [middle, ..])) = rest.split_at_checked(rest.len() / 2) {
            rest = if middle.time <= tick { later } else { earlier };
        }
        let from = rest.first()?;
        let to = keys.get(keys.element_offset(from)? + 1).unwrap_or(from);
        let elapsed = self.time.saturating_sub(u32::from(from.time) << 16);
        let length = u32::from(to.time.saturating_sub(from.time));
        let holds = length == 0 || track.steps != 0;
        let share = if holds { 0 } else { divide(elapsed.min((length << 16) - 1), length).0 };
        Some(Span { keys: [from, to], share, shift: track.shift.into() })
    }

    #[inline(always)]
    fn vector(&mut self, channel: usize, rest: &Ints) -> Option<Ints> {
        let Span { keys, share, shift } = self.span(channel)?;
        let [from, to] =
            keys.map(|key| each!(|i| rest[i].wrapping_add(i32::from(key.value[i]).wrapping_shl(shift))));
        Some(lerp(&from, &to, share))
    }

    #[inline(always)]
    fn rotation(&mut self, channel: usize) -> Option<Quat> {
        let Span { keys: [from, to], share, .. } = self.span(channel)?;
        Some(from.rotation().nlerp(to.rotation(), Fx::from_bits(share as i32)))
    }
}

#[inline(never)]
fn lerp(from: &Ints, to: &Ints, share: u32) -> Ints {
    each!(|i| from[i].wrapping_add(mul_fraction(to[i].wrapping_sub(from[i]), share)))
}

impl Key {
    /// Its value, as a quaternion.
    #[inline(never)]
    pub fn rotation(&self) -> Quat {
        let [a, b, c] = each!(|i| self.value[i] >> 1);
        let others = [a, b, c].iter().map(|&part| i32::from(part).pow(2) as u32).sum::<u32>();
        // The largest part is at least 1/2. This is its square, with 32 fraction bits.
        let square = (1u32 << 28).saturating_sub(others).clamp(1 << 26, (1 << 28) - 1) << 4;
        let largest = (((square >> 16) * inverse_root_table(square) + (1 << 16)) >> 17) as i16;
        Quat::from_bits(match self.value[0] & 1 | (self.value[1] & 1) << 1 {
            0 => [largest, a, b, c],
            1 => [a, largest, b, c],
            2 => [a, b, largest, c],
            _ => [a, b, c, largest],
        })
    }
}

/// Reads the blend of two clips. Channels must be asked for in rising order, and none may be skipped.
pub(super) struct Mixer<'a> {
    cursors: [Cursor<'a>; 2],
    /// That of the second clip, with 16 fraction bits, and below 1.
    share: u32,
}

impl<'a> Mixer<'a> {
    /// Each clip comes with its time, from 0 to its duration. One that is `None` is the rest pose.
    pub fn new(section: &'a [u32], clips: [Option<(&ClipRecord, Fx)>; 2], share: Fx) -> Option<Self> {
        let mut mixer = Self { cursors: Default::default(), share: share.to_bits().clamp(0, 0xFFFF) as u32 };
        let used = 1 + usize::from(mixer.share > 0);
        for (cursor, clip) in mixer.cursors.iter_mut().zip(clips).take(used) {
            let Some((clip, time)) = clip else { continue };
            let [time, duration] = [time, clip.duration].map(|seconds| seconds.to_bits().max(0) as u32);
            let phase = if time < duration { fraction(time, duration) } else { u32::MAX };
            cursor.tracks = section.get(clip.start as usize..)?.get(..clip.len as usize)?;
            cursor.time = phase - (phase >> 16);
        }
        Some(mixer)
    }

    /// A translation, a scale or three weights.
    #[inline(never)]
    pub fn vector(&mut self, channel: usize, rest: &Ints) -> Ints {
        let own = self.cursors[0].vector(channel, rest).unwrap_or(*rest);
        if self.share == 0 {
            return own;
        }
        lerp(&own, &self.cursors[1].vector(channel, rest).unwrap_or(*rest), self.share)
    }

    #[inline(never)]
    pub fn rotation(&mut self, channel: usize, rest: Quat) -> Quat {
        let own = self.cursors[0].rotation(channel).unwrap_or(rest);
        if self.share == 0 {
            return own;
        }
        own.nlerp(self.cursors[1].rotation(channel).unwrap_or(rest), Fx::from_bits(self.share as i32))
    }
}
