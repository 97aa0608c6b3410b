//! The section of names.

use fixel::pack::Named;
use foldhash::HashMap;

use crate::Result;

/// A longer name is cut to this many bytes.
const LONGEST: usize = 1024;

#[derive(Default)]
pub(super) struct Names {
    words: Vec<u32>,
    numbers: HashMap<(Named, String), u16>,
}

impl Names {
    pub fn add(&mut self, kind: Named, name: &str, number: u32) {
        let name = &name[..name.floor_char_boundary(LONGEST)];
        self.words.extend([kind as u32 | (name.len() as u32) << 8, number]);
        super::append(&mut self.words, name.as_bytes());
    }

    /// The number of a part's or a clip's name, which all models share.
    pub fn number(&mut self, kind: Named, name: &str) -> Result<u16> {
        let key = (kind, name.to_owned());
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(number);
        }
        let number = super::narrow(self.numbers.len(), "names of parts and clips in its scene")?;
        self.numbers.insert(key, number);
        self.add(kind, name, number.into());
        Ok(number)
    }

    pub fn into_words(self) -> Vec<u32> {
        self.words
    }
}
