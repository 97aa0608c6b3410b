//! Shares a RAM budget among bands, code and the pack.

use std::collections::BTreeSet;
use std::ops::Range;

use fixel::Styles;
use fixel::pack::Pack;
use fixel::scene::Object;

use super::Chip;
use crate::bake::{Report, drawing_ram};
use crate::render::scene_of;
use crate::{Error, Result};

/// The stack of a frame's deepest call, with a margin.
const STACK: usize = 3328;
/// Fog, blending and outlines take this much more.
const EFFECTS_STACK: usize = 1024;
/// The mask of shadows takes this much more.
const SHADOW_STACK: usize = 1024;
/// Walking a level, and setting up its pieces, takes this much more.
const LEVEL_STACK: usize = 4352;
/// Room for the code that most scenes run. A budget that is over four times as large gives a quarter.
const USUAL_CODE: usize = 48 * 1024;
/// Room for all the code that nearly any scene links.
const MOST_CODE: usize = 80 * 1024;
/// Code may take this much of what the bands leave, since a scene with many styles links more than it runs.
const MOST_SPARE_CODE: usize = 96 * 1024;
/// Code that takes what the bands leave keeps this clear, in case the stack is deeper than reckoned.
const RESERVE: usize = 2048;
/// Less code than this in RAM gains nothing: the flash cache holds as much.
const LEAST_CODE: usize = 8 * 1024;
/// Bands are made this high before any RAM goes to code.
const ROWS_BEFORE_CODE: u16 = 16;
/// With more of the picture than this to each triangle, most of the time goes to large ones.
const LARGE_TRIANGLE_PIXELS: usize = 200;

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
    /// The room for spawned objects that `include_pack!` is given.
    pub spare_objects: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { chip: None, ram: None, rows: None, color_buffers: 1, spare_objects: 0 }
    }
}

/// How a [`Budget`] is spent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layout {
    /// The height of a band.
    pub rows: u16,
    /// Whether `Memory` has colour and depth in one buffer. Bands are then up to twice as high where objects are narrow.
    pub one_buffer: bool,
    /// The most bytes of code that run from RAM.
    pub code_bytes: usize,
    /// Whether the pack is copied to RAM at start-up.
    pub pack_in_ram: bool,
    /// If it is not, the words of it that are, for their meshes.
    pub copied_words: Range<usize>,
    /// The share of the meshes' bytes that are read from RAM, from 0 to 1.
    pub(super) meshes_in_ram: f64,
    /// Whether the code for large triangles is worth more than that for small ones.
    pub(super) has_large_triangles: bool,
    /// Whether no mesh or texture is read from flash and no level is walked, so that code has its cache to itself.
    pub(super) has_free_cache: bool,
    /// Each thing that takes RAM and its bytes, the largest first.
    pub ram: Vec<(String, usize)>,
    /// Whether `ram` counts the stack.
    pub(crate) with_stack: bool,
}

impl Layout {
    /// How much of the waiting for code is left, from 0 to 1. It falls quickly, as the hottest code is copied first
    /// and the flash cache holds the rest.
    pub(super) fn share_of_code_stalls(&self) -> f64 {
        (1.0 - self.code_bytes as f64 / MOST_CODE as f64).max(0.0).powi(3)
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
        let spare_at = |rows: u16| budget.saturating_sub(total(&self.drawing(pack, rows)));
        let (mut code_bytes, mut pack_room) = (0, 0);
        let code_room = spare_at(self.rows.unwrap_or(ROWS_BEFORE_CODE));
        if let Some(chip) = self.chip.filter(|chip| chip.has_serial_flash() && code_room >= LEAST_CODE) {
            code_bytes = code_room.min((budget / 4).clamp(USUAL_CODE, MOST_CODE));
            // The RP2350 waits twice as long for flash, and draws twice as fast.
            let thirds = if chip == Chip::Rp2350 { 2 } else { 1 };
            let beside_bands = spare_at(self.rows.unwrap_or(pack.height())).saturating_sub(code_bytes);
            let shared = if self.rows.is_some() { 0 } else { (spare_at(1) - code_bytes) / 3 * thirds };
            pack_room = beside_bands.max(shared).min(code_room - code_bytes);
        }
        let pack_in_ram = size_of_val(pack.words()) <= pack_room;
        let (copied_words, meshes_in_ram) =
            if pack_in_ram { (0..0, 1.0) } else { meshes_within(pack, pack_room)? };
        let pack_bytes = size_of::<u32>() * if pack_in_ram { pack.words().len() } else { copied_words.len() };
        let triangles: usize =
            scene_of(pack)?.objects.iter().map(|object| object.mesh.triangle_count()).sum();
        let pixels = usize::from(pack.width()) * usize::from(pack.height());
        let has_large_triangles = triangles * LARGE_TRIANGLE_PIXELS < pixels;
        let has_level = pack.styles().contains(Styles::LEVELS);
        // In one buffer, bands differ in height unless objects fill the picture's width.
        let are_equal = self.color_buffers > 1 || has_large_triangles || has_level;
        let rows =
            self.rows.unwrap_or_else(|| self.tallest_rows(pack, budget - code_bytes - pack_bytes, are_equal));
        let mut ram = self.drawing(pack, rows);
        if code_bytes > 0 {
            // Bands of equal height seldom use all that is left.
            let (reserve, most) = if has_level { (0, MOST_CODE) } else { (RESERVE, MOST_SPARE_CODE) };
            code_bytes = budget.saturating_sub(total(&ram) + pack_bytes + reserve).clamp(code_bytes, most);
        }
        let copies = [("code", code_bytes), (if pack_in_ram { "pack" } else { "meshes" }, pack_bytes)];
        ram.extend(
            copies.into_iter().filter(|&(_, bytes)| bytes > 0).map(|(what, bytes)| (what.into(), bytes)),
        );
        ram.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        let advice = match self.rows {
            Some(_) => "Draw it in lower bands: `.rows(n)` in a build script, or `--rows N`.",
            None => "Allow more RAM, or draw fewer triangles or a narrower picture.",
        };
        crate::bake::check_budget("RAM", &ram, budget, advice)?;
        let is_textured = scene_of(pack)?.objects.iter().any(|object| object.material.texture.is_some());
        Ok(Layout {
            rows,
            one_buffer: self.chip.is_some()
                && self.rows.is_none()
                && self.color_buffers == 1
                && rows < pack.height(),
            code_bytes,
            pack_in_ram,
            copied_words,
            meshes_in_ram,
            has_large_triangles,
            has_free_cache: !has_level && (pack_in_ram || meshes_in_ram >= 1.0 && !is_textured),
            ram,
            with_stack: self.chip.is_some(),
        })
    }

    /// What a pool takes beyond the pack's own objects and extents, with the stack for two copies of the scene.
    fn spare_bytes(&self, pack: &Pack<'_>) -> usize {
        use fixel::scene::{Object, Slot};
        let (spare, copies) = (self.spare_objects.min(1 << 16), if self.chip.is_some() { 3 } else { 1 });
        let (len, extents) = (pack.pool_len(spare), pack.pool_extent_count(spare, pack.most_meshlets(spare)));
        copies * (len.saturating_sub(pack.object_count()) * size_of::<Object<'_>>() + len * size_of::<Slot>())
            + extents.saturating_sub(pack.extent_count()) * size_of::<fixel::Extent>()
    }

    /// What takes RAM in bands of `rows`, before anything is copied from flash.
    fn drawing(&self, pack: &Pack<'_>, rows: u16) -> Vec<(String, usize)> {
        let mut ram = drawing_ram(pack, rows, self.color_buffers.into());
        if self.spare_objects > 0 {
            ram.push(("spare objects".into(), self.spare_bytes(pack)));
        }
        if self.chip.is_some() {
            let effects = [Styles::FOG, Styles::TRANSLUCENT, Styles::OUTLINE]
                .map(|style| pack.styles().contains(style));
            let calls = STACK + if effects.contains(&true) { EFFECTS_STACK } else { 0 };
            let calls = calls + if pack.styles().contains(Styles::SHADOWS) { SHADOW_STACK } else { 0 };
            let calls = calls + if pack.styles().contains(Styles::LEVELS) { LEVEL_STACK } else { 0 };
            // `scene()` returns its value on the stack, where the compiler may make two more copies.
            ram.push(("stack".into(), calls + 2 * crate::bake::scene_bytes(pack)));
        }
        ram
    }

    /// The band height that fits `room` in the fewest bands. If none fits, the lowest.
    fn tallest_rows(&self, pack: &Pack<'_>, room: usize, are_equal: bool) -> u16 {
        let (height, page) = (pack.height().max(1), pack.format().cell().1);
        let heights = (1..=height.div_ceil(page)).map(|pages| pages * page);
        let mut fitting = heights.take_while(|&rows| total(&self.drawing(pack, rows)) <= room);
        match self.chip {
            Some(_) if !are_equal => fitting.last(),
            // Evens the bands out, which frees RAM and adds no band.
            Some(_) => {
                fitting.last().map(|rows| height.div_ceil(height.div_ceil(rows)).next_multiple_of(page))
            }
            None => fitting.by_ref().take_while(|&rows| rows <= Report::BAND_ROWS).last(),
        }
        .unwrap_or(page)
    }
}

/// The run of the pack's words that has the most of its meshes within `room` bytes, and their share.
fn meshes_within(pack: &Pack<'_>, room: usize) -> Result<(Range<usize>, f64)> {
    let place = |object: &Object<'_>| {
        let start = pack.words().element_offset(object.mesh.words().first()?)?;
        Some((start, start + object.mesh.words().len()))
    };
    let meshes = Vec::from_iter(BTreeSet::from_iter(scene_of(pack)?.objects.iter().filter_map(place)));
    let len = |(start, end): &(usize, usize)| end - start;
    let (mut first, mut held, mut best) = (0, 0, (0..0, 0));
    for (last, mesh @ &(_, end)) in meshes.iter().enumerate() {
        held += len(mesh);
        while first <= last && (end - meshes[first].0) * size_of::<u32>() > room {
            held -= len(&meshes[first]);
            first += 1;
        }
        if held > best.1 {
            best = (meshes[first].0..end, held);
        }
    }
    Ok((best.0, best.1 as f64 / meshes.iter().map(len).sum::<usize>().max(1) as f64))
}

fn total(list: &[(String, usize)]) -> usize {
    list.iter().map(|(_, bytes)| bytes).sum()
}
