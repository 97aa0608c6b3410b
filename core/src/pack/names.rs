//! Finds objects, parts and clips by their names.
//!
//! The section is a list of entries. Each is a word with the kind in its low byte and the length of the name above
//! that, a word with the number that the name stands for, and the name in UTF-8, padded to whole words.

use super::{Model, Pack, Section};
use crate::animation::{Clip, Part};

/// What a name is for. Each number is stored in packs.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Named {
    /// An object's index.
    Object = 0,
    /// A [`Part`].
    Part = 1,
    /// A [`Clip`].
    Clip = 2,
    /// A [`Model`].
    Model = 3,
}

/// Takes an entry off the front of `words`: its kind, its number and its name.
const fn next_entry<'a>(words: &mut &'a [u32]) -> Option<(u8, u32, &'a [u8])> {
    let [head, number, rest @ ..] = *words else { return None };
    let len = (*head >> 8) as usize;
    let Some((padded, later)) = rest.split_at_checked(len.div_ceil(4)) else { return None };
    let Some((name, _)) = bytemuck::must_cast_slice::<u32, u8>(padded).split_at_checked(len) else {
        return None;
    };
    *words = later;
    Some((*head as u8, *number, name))
}

const fn is_same(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([first, rest @ ..], [other, others @ ..]) = (a, b)
        && *first == *other
    {
        (a, b) = (rest, others);
    }
    a.is_empty() && b.is_empty()
}

impl<'a> Pack<'a> {
    const fn find(&self, kind: Named, name: &str) -> Option<u32> {
        let Ok(mut words) = self.section(Section::Names) else { return None };
        while let Some((own_kind, number, own)) = next_entry(&mut words) {
            if own_kind == kind as u8 && is_same(own, name.as_bytes()) {
                return Some(number);
            }
        }
        None
    }

    /// The index of the object that has this `name` in the scene file.
    pub const fn find_object(&self, name: &str) -> Option<usize> {
        if let Some(index) = self.find(Named::Object, name) { Some(index as usize) } else { None }
    }

    /// The model of the library that has this `name` in the scene file.
    pub const fn find_model(&self, name: &str) -> Option<Model> {
        if let Some(index) = self.find(Named::Model, name) { Some(Model(index)) } else { None }
    }

    /// The part of this name, if any model has one.
    pub const fn find_part(&self, name: &str) -> Option<Part> {
        if let Some(number) = self.find(Named::Part, name) {
            Some(Part::numbered(number as u16))
        } else {
            None
        }
    }

    /// The clip of this name, if any model has one.
    pub const fn find_clip(&self, name: &str) -> Option<Clip> {
        if let Some(number) = self.find(Named::Clip, name) {
            Some(Clip::numbered(number as u16))
        } else {
            None
        }
    }

    /// Each name of one kind, and the number that it stands for.
    #[doc(hidden)]
    pub fn names(&self, kind: Named) -> impl Iterator<Item = (&'a str, u32)> + use<'a> {
        let mut words = self.section(Section::Names).unwrap_or_default();
        core::iter::from_fn(move || next_entry(&mut words))
            .filter(move |(own, ..)| *own == kind as u8)
            .filter_map(|(_, number, name)| Some((str::from_utf8(name).ok()?, number)))
    }
}
