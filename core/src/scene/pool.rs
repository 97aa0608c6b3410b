//! A scene's list of objects, with room to spawn models and remove them.

use core::ops::{Deref, DerefMut};

use super::{Light, Material, Object, Scene, SceneOf, extent_count};
use crate::Error;
use crate::animation::{Actor, pose};
use crate::asset::Mesh;
use crate::error::{Buffer, Missing};
use crate::pack::library::Library;
use crate::pack::{Model, Pack};

/// What a free slot holds. It draws nothing.
const FREE: Object<'static> =
    Object { visible: false, ..Object::new(Mesh::EMPTY, Material::colored(crate::pixel::Color::WHITE)) };

/// Names one spawned copy of a model. Once that is removed the handle names nothing, whatever takes its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    index: u32,
    serial: u32,
}

/// Says which copy of a model an object of a [`Pool`] belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    /// Counts spawns, from 1. It is 0 if the slot is free or its object is placed.
    serial: u32,
    /// The pack's record that the object came from.
    record: u32,
}

/// The objects of a pack's scene, followed by slots for spawned ones. It is a slice of objects to all other code.
///
/// `include_pack!(mod kit, spare_objects = 64)` makes one. `Objects` and `Slots` are arrays, slices or vectors.
#[derive(Clone, Debug)]
pub struct Pool<'a, Objects, Slots> {
    objects: Objects,
    slots: Slots,
    pack: Pack<'a>,
    /// The slots before this are those of placed objects.
    first_spare: usize,
    /// All later slots are free, and frames do not look at them.
    len: usize,
    spare_meshlets: usize,
    last_serial: u32,
}

/// A scene with a [`Pool`] of `OBJECTS` objects in itself.
pub type PoolScene<'a, const OBJECTS: usize, const LIGHTS: usize> =
    Scene<Pool<'a, [Object<'a>; OBJECTS], [Slot; OBJECTS]>, heapless::Vec<Light, LIGHTS>>;

impl<'a, const OBJECTS: usize, const LIGHTS: usize> PoolScene<'a, OBJECTS, LIGHTS> {
    /// The pack's scene, where spawned objects may have `spare_meshlets` in all.
    ///
    /// # Errors
    /// The pack is damaged, or it has more objects or lights than the scene holds.
    pub fn with_room(pack: &Pack<'a>, spare_meshlets: usize) -> Result<Self, Error> {
        let pool = Pool::new(pack, [FREE; OBJECTS], [Slot::default(); OBJECTS], spare_meshlets)?;
        pack.scene_with(pool, pack.light_list()?)
    }

    /// A copy of the scene for one frame, in which the model of each of `actors` is posed. Its meshes lie in `words`.
    /// The actors of copies that have been removed are passed over.
    ///
    /// # Errors
    /// As for [`pose`].
    pub fn posed<'w, 'b, 'c: 'b>(
        &self,
        actors: impl IntoIterator<Item = &'b Actor<'c>, IntoIter: Clone>,
        words: &'w mut [u32],
    ) -> Result<SceneOf<'w, OBJECTS, LIGHTS>, Error>
    where
        'a: 'w,
    {
        let mut posed = Scene {
            camera: self.camera,
            objects: heapless::Vec::new(),
            lights: self.lights.clone(),
            look: self.look,
        };
        _ = posed.objects.extend_from_slice(&self.objects);
        let is_present = |actor: &&Actor<'_>| actor.copy.is_none_or(|copy| self.index_of(copy).is_some());
        pose(&mut posed.objects, actors.into_iter().filter(is_present), words)?;
        Ok(posed)
    }
}

impl<'a, Objects: AsMut<[Object<'a>]>, Slots: AsMut<[Slot]>> Pool<'a, Objects, Slots> {
    /// Fills `objects` with the pack's placed objects. The rest of it is for spawned ones, which may have
    /// `spare_meshlets` in all. [`Pack::pool_len`] gives the length of both lists.
    ///
    /// # Errors
    /// The pack is damaged, or a list is too short.
    pub fn new(
        pack: &Pack<'a>,
        mut objects: Objects,
        mut slots: Slots,
        spare_meshlets: usize,
    ) -> Result<Self, Error> {
        let library = Library::of(pack);
        let needed = objects.as_mut().len().max(library.slots);
        if objects.as_mut().len() < needed || slots.as_mut().len() < needed {
            return Err(Error::TooSmall { buffer: Buffer::Objects, needed });
        }
        for (index, (object, slot)) in objects.as_mut().iter_mut().zip(slots.as_mut()).enumerate() {
            let placed = if index < library.slots { library.placed(pack, index)? } else { None };
            (*object, *slot) = (placed.unwrap_or(FREE), Slot::default());
        }
        let (first_spare, len) = (library.slots, library.slots);
        Ok(Self { objects, slots, pack: *pack, first_spare, len, spare_meshlets, last_serial: 0 })
    }
}

impl<'a, Objects: AsRef<[Object<'a>]>, Slots> Deref for Pool<'a, Objects, Slots> {
    type Target = [Object<'a>];
    fn deref(&self) -> &[Object<'a>] {
        self.objects.as_ref().get(..self.len).unwrap_or_default()
    }
}

impl<'a, Objects: AsRef<[Object<'a>]> + AsMut<[Object<'a>]>, Slots> DerefMut for Pool<'a, Objects, Slots> {
    fn deref_mut(&mut self) -> &mut [Object<'a>] {
        self.objects.as_mut().get_mut(..self.len).unwrap_or_default()
    }
}

impl<'a, Objects: AsRef<[Object<'a>]>, Slots> AsRef<[Object<'a>]> for Pool<'a, Objects, Slots> {
    fn as_ref(&self) -> &[Object<'a>] {
        self
    }
}

impl<'a, Objects, Slots, Lights> Scene<Pool<'a, Objects, Slots>, Lights>
where
    Objects: AsRef<[Object<'a>]> + AsMut<[Object<'a>]>,
    Slots: AsRef<[Slot]> + AsMut<[Slot]>,
{
    /// Adds a copy of `model`, posed as the scene file has it. It takes a slot for each of its materials and children.
    ///
    /// # Errors
    /// [`Error::SceneFull`]; or the pack has no such model, or is damaged. The scene is as it was then.
    pub fn spawn(&mut self, model: Model) -> Result<Handle, Error> {
        self.spawn_after(model, None)
    }

    /// The same, as a child of object number `parent`. It is removed when that is.
    ///
    /// # Errors
    /// As for [`Scene::spawn`], where only the slots after the parent's count; or there is no such object.
    pub fn spawn_on(&mut self, model: Model, parent: usize) -> Result<Handle, Error> {
        if parent >= self.objects.first_spare && self.slot(parent).is_none() {
            return Err(Error::Missing(Missing::Object));
        }
        self.spawn_after(model, Some(parent))
    }

    fn spawn_after(&mut self, model: Model, parent: Option<usize>) -> Result<Handle, Error> {
        let pool = &mut self.objects;
        let (meshlets, records) = Library::of(&pool.pack).find(model)?;
        let spawned = pool.get(pool.first_spare..).unwrap_or_default();
        let used_meshlets = extent_count(spawned) - spawned.len();
        // A parent comes before its children.
        let first = parent.map_or(0, |parent| parent + 1).max(pool.first_spare);
        let (objects, slots) = (pool.objects.as_mut(), pool.slots.as_mut());
        if slots.iter().take(objects.len()).skip(first).filter(|slot| slot.serial == 0).count()
            < records.len()
        {
            return Err(Error::SceneFull(Buffer::Objects));
        }
        if used_meshlets.saturating_add(meshlets) > pool.spare_meshlets {
            return Err(Error::SceneFull(Buffer::Extents));
        }
        pool.last_serial = pool.last_serial.wrapping_add(1).max(1);
        let index = first + slots.iter().skip(first).take_while(|slot| slot.serial != 0).count();
        let handle = Handle { index: index as u32, serial: pool.last_serial };
        let filled = fill(&pool.pack, records, handle, parent, objects, slots);
        pool.len = pool.len.max(filled.unwrap_or(objects.len()));
        if filled.is_err() {
            self.remove(handle);
        }
        filled.map(|_| handle)
    }

    /// Removes a copy, and any that were spawned on it. False if it was gone already.
    pub fn remove(&mut self, handle: Handle) -> bool {
        let (first, pool) = (self.index_of(handle), &mut self.objects);
        let (objects, slots) = (pool.objects.as_mut(), pool.slots.as_mut());
        for index in first.unwrap_or(pool.len)..pool.len {
            let is_free = |parent: u32| {
                parent as usize >= pool.first_spare
                    && slots.get(parent as usize).is_some_and(|slot| slot.serial == 0)
            };
            let Some(object) = objects.get_mut(index) else { break };
            let is_orphan = object.parent.is_some_and(is_free);
            if let Some(slot) = slots.get_mut(index).filter(|slot| is_orphan || slot.serial == handle.serial)
            {
                (*object, *slot) = (FREE, Slot::default());
            }
        }
        let last = slots.iter().take(pool.len).rposition(|slot| slot.serial != 0);
        pool.len = last.map_or(pool.first_spare, |last| last + 1);
        first.is_some()
    }

    /// The index of a copy's first object, which carries the others. It stays the same until the copy is removed.
    pub fn index_of(&self, handle: Handle) -> Option<usize> {
        let index = handle.index as usize;
        self.slot(index).is_some_and(|slot| slot.serial == handle.serial).then_some(index)
    }

    /// That object, or `None` if the copy has been removed.
    pub fn get(&self, handle: Handle) -> Option<&Object<'a>> {
        self.objects.get(self.index_of(handle)?)
    }

    /// The same, to move or to change.
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut Object<'a>> {
        let index = self.index_of(handle)?;
        self.objects.get_mut(index)
    }

    /// A copy's own object for `part`, which is a child of its model in the scene file.
    pub fn part_mut(&mut self, handle: Handle, part: Model) -> Option<&mut Object<'a>> {
        let wanted = Slot { serial: handle.serial, record: part.0 };
        let index = self.objects.slots.as_ref().iter().position(|slot| *slot == wanted)?;
        self.objects.get_mut(index)
    }

    /// The copy that object number `object` belongs to, such as that of a [`Hit`](super::Hit). `None` if it is placed.
    pub fn handle_of(&self, object: usize) -> Option<Handle> {
        let serial = self.slot(object)?.serial;
        let index = self.objects.slots.as_ref().iter().position(|slot| slot.serial == serial)?;
        Some(Handle { index: index as u32, serial })
    }

    /// What a copy is a copy of.
    pub fn model_of(&self, handle: Handle) -> Option<Model> {
        self.slot(self.index_of(handle)?).map(|slot| Model(slot.record))
    }

    /// A new actor for a copy. It plays the clip that the scene file names for the model, if any.
    ///
    /// # Errors
    /// The copy has been removed, or the pack kept no parts or clips of its model.
    pub fn actor(&self, handle: Handle) -> Result<Actor<'a>, Error> {
        let model = self.model_of(handle).ok_or(Error::Missing(Missing::Object))?;
        let mut actor = self.objects.pack.actor(model.0 as usize)?.on(handle.index as usize);
        actor.copy = Some(handle);
        Ok(actor)
    }

    /// Each copy in the scene.
    pub fn spawned(&self) -> impl Iterator<Item = Handle> {
        let indices = self.objects.first_spare..self.objects.len;
        indices.filter_map(|index| self.handle_of(index).filter(|handle| handle.index as usize == index))
    }

    /// `None` unless a spawned object is in it.
    fn slot(&self, index: usize) -> Option<&Slot> {
        self.objects.slots.as_ref().get(index).filter(|slot| slot.serial != 0)
    }
}

/// Reads `records` into the free slots from the handle's on, and returns the index after the last.
#[inline(never)]
fn fill<'a>(
    pack: &Pack<'a>,
    records: &[u32],
    Handle { index, serial }: Handle,
    parent: Option<usize>,
    objects: &mut [Object<'a>],
    slots: &mut [Slot],
) -> Result<usize, Error> {
    let mut next = index as usize;
    for (number, &record) in records.iter().enumerate() {
        let mut object = pack.listed_object(record)?;
        if number == 0 {
            // The bake hides a library's models, for programs that take the pack's scene as it is.
            (object.parent, object.visible) = (parent.map(|parent| parent as u32), true);
        } else {
            let own =
                slots.iter().position(|slot| slot.serial == serial && Some(slot.record) == object.parent);
            object.parent = Some(own.ok_or(Error::Damaged)? as u32);
        }
        let mut places = objects.iter_mut().zip(slots.iter_mut()).enumerate().skip(next);
        let (index, (place, slot)) = places.find(|(_, (_, slot))| slot.serial == 0).ok_or(Error::Damaged)?;
        (*place, *slot, next) = (object, Slot { serial, record }, index + 1);
    }
    Ok(next)
}
