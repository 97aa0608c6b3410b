//! Models that a program spawns at run time. `docs/pack-format.md` has the section's layout.

use super::records::NONE;
use super::{Pack, Section};
use crate::Error;
use crate::error::Missing;
use crate::scene::{Object, Sheet};

/// A model of a pack's library, for [`Scene::spawn`](crate::scene::Scene::spawn): an object of the scene file that
/// has `"library": true`, or a child of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Model(pub(crate) u32);

impl Model {
    /// For the constants that a build script writes.
    #[doc(hidden)]
    pub const fn numbered(record: u32) -> Self {
        Self(record)
    }
}

/// What a pack says about its library.
#[derive(Clone, Copy)]
pub(crate) struct Library<'a> {
    /// The slots that the placed objects take.
    pub slots: usize,
    /// The extents that those take.
    pub extents: usize,
    /// No model has more meshlets than this for each of its objects.
    pub meshlets_per_object: usize,
    /// For each slot, the index of its record or `NONE`. Without a library it is empty, and each record has a slot.
    records: &'a [u32],
    /// For each model: its meshlets, the number of its records, and their indices in rising order.
    models: &'a [u32],
}

impl<'a> Library<'a> {
    /// A damaged section counts as none, so that it has no models.
    #[inline(never)]
    pub const fn of(pack: &Pack<'a>) -> Self {
        if let Ok([slots, extents, meshlets, rest @ ..]) = pack.section(Section::Library)
            && let Some((records, models)) = rest.split_at_checked(*slots as usize)
        {
            let (slots, extents, meshlets_per_object) =
                (records.len(), *extents as usize, *meshlets as usize);
            return Self { slots, extents, meshlets_per_object, records, models };
        }
        let (slots, extents) = (pack.object_count(), pack.extent_count());
        Self { slots, extents, meshlets_per_object: 0, records: &[], models: &[] }
    }

    /// The object that starts out in `slot`.
    pub fn placed(&self, pack: &Pack<'a>, slot: usize) -> Result<Option<Object<'a>>, Error> {
        match self.records.get(slot) {
            Some(&NONE) => Ok(None),
            Some(&record) => pack.listed_object(record).map(Some),
            None => pack.object(slot).map(Some),
        }
    }

    /// The meshlets of `model`, and its records.
    pub fn find(&self, model: Model) -> Result<(usize, &'a [u32]), Error> {
        let mut rest = self.models;
        while let [meshlets, count, tail @ ..] = rest {
            let (records, later) = tail.split_at_checked(*count as usize).ok_or(Error::Damaged)?;
            if records.first() == Some(&model.0) {
                return Ok((*meshlets as usize, records));
            }
            rest = later;
        }
        Err(Error::Missing(Missing::Model))
    }
}

impl<'a> Pack<'a> {
    /// The length of a [`Pool`](crate::scene::Pool) with room for `spare_objects` besides those that are placed.
    pub const fn pool_len(&self, spare_objects: usize) -> usize {
        Library::of(self).slots.saturating_add(spare_objects)
    }

    /// The most meshlets that this many spawned objects can have.
    pub const fn most_meshlets(&self, spare_objects: usize) -> usize {
        Library::of(self).meshlets_per_object.saturating_mul(spare_objects)
    }

    /// The extents that a [`Scratch`](crate::Scratch) needs for a pool with this much room.
    pub const fn pool_extent_count(&self, spare_objects: usize, spare_meshlets: usize) -> usize {
        Library::of(self).extents.saturating_add(spare_objects).saturating_add(spare_meshlets)
    }

    /// The frames of a sprite in the library, for particles that take no objects: see
    /// [`Frame::set_sprites`](crate::Frame::set_sprites). Any other model gives its first texture as one frame.
    ///
    /// # Errors
    /// The pack has no such model, or is damaged.
    pub fn sheet(&self, model: Model) -> Result<Sheet<'a>, Error> {
        Library::of(self).find(model)?;
        Ok(Sheet::of(&self.listed_object(model.0)?.material))
    }

    /// The object whose index the library gives.
    #[inline(never)]
    pub(crate) fn listed_object(&self, record: u32) -> Result<Object<'a>, Error> {
        if (record as usize) < self.object_count() {
            self.object(record as usize)
        } else {
            Err(Error::Damaged)
        }
    }
}
