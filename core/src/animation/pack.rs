//! The actors that a pack has.

use super::{Actor, stored};
use crate::Error;
use crate::math::Fx;
use crate::pack::{Pack, Section};

impl<'a> Pack<'a> {
    const fn animation(&self) -> stored::Header {
        stored::header(match self.section(Section::Animation) {
            Ok(section) => section,
            Err(_) => &[],
        })
    }

    /// The actor for object number `object`. It plays the clip that the scene file names, if any.
    ///
    /// # Errors
    /// The pack kept no parts or clips of that object, or is damaged.
    pub fn actor(&self, object: usize) -> Result<Actor<'a>, Error> {
        let section = self.section(Section::Animation)?;
        let record = stored::actors(section)?.iter().find(|record| record.object as usize == object);
        Actor::new(section, record.ok_or(Error::NoRig { object })?)
    }

    /// The actor of each object that has an `animation` in the scene file, or [`Error::Damaged`].
    pub fn actors(&self) -> impl Iterator<Item = Result<Actor<'a>, Error>> + use<'a> {
        let section = self.section(Section::Animation).unwrap_or_default();
        // An actor takes several words, so this bounds the count in a damaged pack.
        (0..self.actor_count().min(section.len()))
            .map(move |index| Actor::new(section, stored::actors(section)?.get(index).ok_or(Error::Damaged)?))
    }

    /// How many objects have an `animation` in the scene file.
    pub const fn actor_count(&self) -> usize {
        self.animation().playing as usize
    }

    /// The length of the longest of those animations, in seconds.
    pub const fn duration(&self) -> Fx {
        self.animation().duration
    }

    /// The time of frame number `frame`, where that many `frames` run evenly through [`Pack::duration`].
    pub fn frame_time(&self, frame: u32, frames: u32) -> Fx {
        let ticks = u64::from(self.duration().to_bits().unsigned_abs()) * u64::from(frame);
        Fx::from_bits(ticks.checked_div(frames.into()).unwrap_or(0) as i32)
    }

    /// The words that [`pose`](super::pose) needs for all objects that the scene file says will move. If it says so of
    /// none, for all that have parts or clips.
    pub const fn pose_words(&self) -> usize {
        self.animation().pose_words as usize
    }
}
