//! The drawing code that a program can name. Its linker keeps only what it names.

use fixel_core::pack::Pack;
use fixel_core::prebuilt::{Assembly, Piece};
use fixel_core::{Fast, Fine, Precision, Renderer, Styles, Wide};

use crate::drawer::{Drawer, drawer};
use crate::memory::{Arena, list};
use crate::scene::fixel_pack;
use crate::status::fixel_status::{self, FIXEL_NOT_LINKED};

/// Drawing code for one or more precisions.
pub struct fixel_code {
    fast: Option<Start>,
    wide: Option<Start>,
    fine: Option<Start>,
}

/// A part of the drawing code. The file that `fixel bake` writes lists them.
pub struct fixel_piece {
    _opaque: (),
}

/// Makes the drawer for a pack, with this many extents.
type Start =
    unsafe fn(&fixel_pack, &Pack<'static>, usize, &mut Arena) -> Result<*mut dyn Drawer, fixel_status>;

impl fixel_code {
    const NONE: Self = Self { fast: None, wide: None, fine: None };

    pub(crate) fn start_for(&self, pack: &Pack<'_>) -> Result<Start, fixel_status> {
        let start = if pack.is_fine() {
            self.fine
        } else if pack.is_wide() {
            self.wide
        } else {
            self.fast
        };
        start.ok_or(FIXEL_NOT_LINKED)
    }
}

/// Draws every pack. On a chip it takes about 800 KB of flash.
#[cfg(feature = "any-pack")]
#[unsafe(no_mangle)]
pub static fixel_all_code: fixel_code = fixel_code {
    fast: Some(with_all_styles::<Fast>),
    wide: Some(with_all_styles::<Wide>),
    fine: Some(with_all_styles::<Fine>),
};

/// For `fixel bake`: draws a `Fast` pack with the pieces that it lists.
#[unsafe(no_mangle)]
pub static fixel_fast_code: fixel_code = fixel_code { fast: Some(from_pieces::<Fast>), ..fixel_code::NONE };

/// The same for a `Wide` pack.
#[unsafe(no_mangle)]
pub static fixel_wide_code: fixel_code = fixel_code { wide: Some(from_pieces::<Wide>), ..fixel_code::NONE };

/// The same for a `Fine` pack.
#[unsafe(no_mangle)]
pub static fixel_fine_code: fixel_code = fixel_code { fine: Some(from_pieces::<Fine>), ..fixel_code::NONE };

#[cfg(feature = "any-pack")]
unsafe fn with_all_styles<P: Precision>(
    _: &fixel_pack,
    pack: &Pack<'static>,
    extents: usize,
    arena: &mut Arena,
) -> Result<*mut dyn Drawer, fixel_status> {
    drawer(Renderer::<P>::new(pack.width(), pack.height(), pack.format()), extents, arena)
}

unsafe fn from_pieces<P: Precision>(
    source: &fixel_pack,
    pack: &Pack<'static>,
    extents: usize,
    arena: &mut Arena,
) -> Result<*mut dyn Drawer, fixel_status> {
    let pieces = list(source.pieces.cast::<Option<&Piece<P>>>(), source.piece_count)?;
    if pieces.iter().any(Option::is_none) {
        return Err(fixel_status::FIXEL_NULL_POINTER);
    }
    let assembly = Assembly::new(list(pieces.as_ptr().cast(), pieces.len())?, pack.format());
    let assembly: &Assembly<P> = arena.put(assembly.ok_or(FIXEL_NOT_LINKED)?)?;
    let renderer: Renderer<P> =
        assembly.renderer([pack.width(), pack.height()], Styles::from_bits(source.styles));
    drawer(renderer, extents, arena)
}

// On a desktop, a baked file names `fixel_all_code`.
#[cfg(target_pointer_width = "32")]
include!(concat!(env!("OUT_DIR"), "/symbols.rs"));
