//! ASCII STL. It is read word by word, so it does not matter where lines break.

use super::{Blocks, Coordinate, Error, Facet, Fault, SNIFFED, Source};
use crate::parse::number::Decimal;

/// The most bytes in a number. A longer word is cut, and is then neither a number nor a keyword.
const LONGEST_WORD: usize = 64;

/// How far a file has been read.
pub(super) struct Progress {
    /// In UTF-16, which of a character's two bytes is the low one.
    low_byte: Option<bool>,
    /// The line of the next character, and the character before it.
    line: u32,
    last: u8,
    /// The last word in lower case, its full length, and its line.
    word: [u8; LONGEST_WORD],
    word_len: usize,
    word_line: u32,
    /// The line on which a solid's name is being read. A name may have any word in it.
    name_line: Option<u32>,
    /// Whether `endsolid` is still to come.
    is_open: bool,
}

impl Progress {
    /// Goes to the file's start, past any byte order mark.
    pub fn start<S: Source>(blocks: &mut Blocks<'_, S>) -> Result<Self, Error<S::Error>> {
        blocks.rewind();
        let low_byte = match blocks.array()? {
            Some([0xFF, 0xFE]) => Some(false),
            Some([0xFE, 0xFF]) => Some(true),
            Some([0xEF, 0xBB]) => blocks.byte().map(|_| None)?,
            _ => {
                blocks.rewind();
                None
            }
        };
        Ok(Self {
            low_byte,
            line: 1,
            last: 0,
            word: [0; _],
            word_len: 0,
            word_line: 1,
            name_line: None,
            is_open: false,
        })
    }

    /// Whether the file's start has `endfacet` or `end facet`.
    pub fn finds_end_of_facet<S: Source>(
        &mut self,
        blocks: &mut Blocks<'_, S>,
    ) -> Result<bool, Error<S::Error>> {
        let mut follows_end = false;
        while blocks.offset() < SNIFFED && self.next_word(blocks)? {
            match self.word() {
                b"endfacet" => return Ok(true),
                b"facet" if follows_end => return Ok(true),
                word => follows_end = word == b"end",
            }
        }
        Ok(false)
    }

    #[inline(never)]
    pub fn facet<N: Coordinate, S: Source>(
        &mut self,
        blocks: &mut Blocks<'_, S>,
    ) -> Result<Option<Facet<N>>, Error<S::Error>> {
        let (mut corners, mut count) = ([[N::default(); 3]; 3], 0usize);
        loop {
            let (follows_facet, follows_end) = (self.word() == b"facet", self.word() == b"end");
            if !self.next_word(blocks)? {
                let fault = if count > 0 { Fault::CutFacet } else { Fault::NoEndSolid };
                let cut = Error::Damaged { offset: blocks.offset(), line: Some(self.word_line), fault };
                return if count > 0 || self.is_open { Err(cut) } else { Ok(None) };
            }
            let line = self.word_line;
            match self.word() {
                b"normal" if follows_facet && self.name_line == Some(line) => {
                    (self.name_line, self.is_open) = (None, true);
                }
                _ if self.name_line == Some(line) => {}
                b"vertex" => {
                    let mut corner = [N::default(); 3];
                    for coordinate in &mut corner {
                        let number = if self.next_word(blocks)? { self.number() } else { None };
                        *coordinate = number.ok_or_else(|| self.fault(blocks, line, Fault::BadVertex))?;
                    }
                    corners.iter_mut().skip(count).take(1).for_each(|slot| *slot = corner);
                    (count, self.is_open) = (count.saturating_add(1), true);
                }
                b"solid" => (self.name_line, self.is_open) = (Some(line), !follows_end),
                b"endsolid" => (self.name_line, self.is_open) = (Some(line), false),
                b"endloop" | b"endfacet" | b"end" | b"facet" if count > 0 => {
                    return match count {
                        3 => Ok(Some(Facet { corners, attribute: 0 })),
                        _ => Err(self.fault(blocks, line, Fault::NotATriangle)),
                    };
                }
                b"facet" => self.is_open = true,
                _ => {}
            }
        }
    }

    /// At the last word.
    #[cold]
    fn fault<S: Source>(&self, blocks: &Blocks<'_, S>, line: u32, fault: Fault) -> Error<S::Error> {
        // The blank after it has been taken too, unless the file ends there.
        let characters = self.word_len as u64 + u64::from(self.word_len > 0 && self.last <= b' ');
        let offset = blocks.offset().saturating_sub(characters << u32::from(self.low_byte.is_some()));
        Error::Damaged { offset, line: Some(line), fault }
    }

    fn word(&self) -> &[u8] {
        self.word.get(..self.word_len).unwrap_or_default()
    }

    /// The last word as a finite number, with a decimal point or a decimal comma.
    #[inline(never)]
    fn number<N: Coordinate>(&self) -> Option<N> {
        let (decimal, []) = Decimal::scan(self.word()).ok()? else { return None };
        N::from_decimal(decimal)
    }

    /// False at the file's end. Control characters are blanks, as exporters end files with NUL or Ctrl-Z.
    #[inline(never)]
    fn next_word<S: Source>(&mut self, blocks: &mut Blocks<'_, S>) -> Result<bool, Error<S::Error>> {
        let mut len = 0usize;
        while let Some(character) = self.character(blocks)? {
            let last = core::mem::replace(&mut self.last, character);
            if character > b' ' {
                self.word[len % LONGEST_WORD] = character.to_ascii_lowercase();
                (len, self.word_line) = (len.saturating_add(1), self.line);
                continue;
            }
            // Lines end in LF, CRLF or CR.
            if character == b'\r' || character == b'\n' && last != b'\r' {
                self.line = self.line.saturating_add(1);
            }
            if len > 0 {
                break;
            }
        }
        self.word_len = len;
        Ok(len > 0)
    }

    /// Those beyond ASCII are only parts of names, so any byte above 127 serves for them.
    #[inline(always)]
    fn character<S: Source>(&self, blocks: &mut Blocks<'_, S>) -> Result<Option<u8>, Error<S::Error>> {
        let Some(is_second) = self.low_byte else { return blocks.byte() };
        let ascii = |[first, second]: [u8; 2]| match if is_second { [first, second] } else { [second, first] }
        {
            [0, low] => low,
            _ => u8::MAX,
        };
        Ok(blocks.array()?.map(ascii))
    }
}
