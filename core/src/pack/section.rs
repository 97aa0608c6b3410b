//! Tagged blocks of words at the end of a pack, for data that only some scenes have.

use super::{Pack, word};
use crate::Error;
use crate::asset::after;

/// What a section holds. Each number is stored in packs, and never changes its meaning.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// The names of objects, parts and clips.
    Names = 1,

    /// Skeletons and clips.
    Animation = 2,

    /// Models that a program can spawn.
    Library = 4,

    /// The ground's height, the gradient sky and half resolution.
    Look = 5,
}

impl<'a> Pack<'a> {
    /// The words of the meshes and textures, and all that follows. Records give places within these.
    #[doc(hidden)]
    pub const fn assets(&self) -> &'a [u32] {
        after(self.words, self.object_at(self.object_count()))
    }

    /// The words of a section. They are empty if the pack has none of that kind.
    ///
    /// # Errors
    /// [`Error::Damaged`].
    #[doc(hidden)]
    pub const fn section(&self, kind: Section) -> Result<&'a [u32], Error> {
        let start = if self.version() == 1 { self.words.len() } else { self.header[word::SECTIONS] as usize };
        let Some((_, mut rest)) = self.words.split_at_checked(start) else { return Err(Error::Damaged) };
        while let [tag, len, tail @ ..] = rest {
            match tail.split_at_checked(*len as usize) {
                Some((words, _)) if *tag == kind as u32 => return Ok(words),
                Some((_, next)) => rest = next,
                None => return Err(Error::Damaged),
            }
        }
        if rest.is_empty() { Ok(&[]) } else { Err(Error::Damaged) }
    }
}

/// Appends a section to the `pack` that [`write_head`](super::write_head) began, once its assets are in it.
///
/// # Errors
/// [`Error::Damaged`] if there is no header, or the pack grows too long.
#[doc(hidden)]
pub fn write_section(
    pack: &mut (impl Extend<u32> + AsMut<[u32]>),
    kind: Section,
    words: &[u32],
) -> Result<(), Error> {
    pack.extend([kind as u32, words.len() as u32].into_iter().chain(words.iter().copied()));
    let len = u32::try_from(pack.as_mut().len()).map_err(|_| Error::Damaged)?;
    *pack.as_mut().get_mut(word::LEN).ok_or(Error::Damaged)? = len;
    Ok(())
}
