//! Shares a RAM budget among bands, code and the pack.

use fixel::pack::Pack;

use super::Chip;
use crate::bake::{Report, drawing_ram};
use crate::{Error, Result};

/// The stack of a frame's deepest call, with a margin.
const STACK: usize = 3 * 1024;
/// Room for all the code that most scenes run.
const MOST_CODE: usize = 48 * 1024;
/// Less code than this in RAM gains nothing: the flash cache holds as much.
const LEAST_CODE: usize = 8 * 1024;
/// Bands are made this high before any RAM goes to code.
const ROWS_BEFORE_CODE: u16 = 16;
/// Bands are made this high before any RAM goes to the pack.
const ROWS_BEFORE_PACK: u16 = 30;

/// The RAM that a program gives to drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// With a chip, `ram` also covers the stack and what is copied from flash, and bands grow to fill it.
    pub chip: Option<Chip>,
    /// In bytes. By default, [`Chip::default_ram`], or no limit without a chip.
    pub ram: Option<usize>,
    /// The height of a band, if the budget is not to choose it.
    pub rows: Option<u16>,
    /// 2 if one band is sent while the next is drawn.
    pub color_buffers: u8,
}

impl Default for Budget {
    fn default() -> Self {
        Self { chip: None, ram: None, rows: None, color_buffers: 1 }
    }
}

/// How a [`Budget`] is spent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The height of a band.
    pub rows: u16,
    /// The most bytes of code that run from RAM.
    pub code_bytes: usize,
    /// Whether the pack is copied to RAM at start-up.
    pub pack_in_ram: bool,
    /// Each thing that takes RAM and its bytes, the largest first.
    pub ram: Vec<(String, usize)>,
    /// Whether `ram` counts the stack.
    pub(crate) with_stack: bool,
}

impl Layout {
    /// How much of the waiting for code is left, from 0 to 1. It falls quickly, as the hottest code is copied first
    /// and the flash cache holds the rest.
    pub(super) fn share_of_code_stalls(&self) -> f64 {
        (1.0 - self.code_bytes as f64 / MOST_CODE as f64).powi(2)
    }
}

impl Budget {
    /// The fastest way to draw `pack` within the budget.
    ///
    /// # Errors
    /// Even the lowest bands take more, or `rows` or `color_buffers` is 0.
    pub fn layout(&self, pack: &Pack<'_>) -> Result<Layout> {
        if self.rows == Some(0) || self.color_buffers == 0 {
            return Err(Error::new(
                "drawing needs a band of at least one row, and at least one colour buffer",
            ));
        }
        let budget = self.ram.or(self.chip.map(Chip::default_ram)).unwrap_or(usize::MAX);
        let spare_at =
            |rows: u16| budget.saturating_sub(total(&self.drawing(pack, self.rows.unwrap_or(rows))));
        let (mut code_bytes, mut pack_bytes) = (0, 0);
        if self.chip.is_some_and(Chip::has_serial_flash) {
            code_bytes =
                Some(spare_at(ROWS_BEFORE_CODE).min(MOST_CODE)).filter(|&n| n >= LEAST_CODE).unwrap_or(0);
            let room = spare_at(ROWS_BEFORE_PACK).saturating_sub(code_bytes);
            pack_bytes =
                Some(size_of_val(pack.words())).filter(|&bytes| bytes <= room && code_bytes > 0).unwrap_or(0);
        }
        let rows = self.rows.unwrap_or_else(|| self.tallest_rows(pack, budget - code_bytes - pack_bytes));
        let mut ram = self.drawing(pack, rows);
        let copies = [("code", code_bytes), ("copy of the pack", pack_bytes)];
        ram.extend(
            copies.into_iter().filter(|&(_, bytes)| bytes > 0).map(|(what, bytes)| (what.into(), bytes)),
        );
        ram.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        let advice = match self.rows {
            Some(_) => "Draw it in lower bands: `.rows(n)` in a build script, or `--rows N`.",
            None => "Allow more RAM, or draw fewer triangles or a narrower picture.",
        };
        crate::bake::check_budget("RAM", &ram, budget, advice)?;
        Ok(Layout { rows, code_bytes, pack_in_ram: pack_bytes > 0, ram, with_stack: self.chip.is_some() })
    }

    /// What takes RAM in bands of `rows`, before anything is copied from flash.
    fn drawing(&self, pack: &Pack<'_>, rows: u16) -> Vec<(String, usize)> {
        let mut ram = drawing_ram(pack, rows, self.color_buffers.into());
        if self.chip.is_some() {
            // `scene()` returns its value on the stack, where the compiler may make a second copy.
            ram.push(("stack".into(), STACK + crate::bake::scene_bytes(pack)));
        }
        ram
    }

    /// The band height that fits `room` in the fewest bands. If none fits, the lowest.
    fn tallest_rows(&self, pack: &Pack<'_>, room: usize) -> u16 {
        let (height, page) = (pack.height().max(1), pack.format().cell().1);
        let heights = (1..=height.div_ceil(page)).map(|pages| pages * page);
        let mut fitting = heights.take_while(|&rows| total(&self.drawing(pack, rows)) <= room);
        match self.chip {
            // Evens the bands out, which frees RAM and adds no band.
            Some(_) => {
                fitting.last().map(|rows| height.div_ceil(height.div_ceil(rows)).next_multiple_of(page))
            }
            None => fitting.by_ref().take_while(|&rows| rows <= Report::BAND_ROWS).last(),
        }
        .unwrap_or(page)
    }
}

fn total(list: &[(String, usize)]) -> usize {
    list.iter().map(|(_, bytes)| bytes).sum()
}
