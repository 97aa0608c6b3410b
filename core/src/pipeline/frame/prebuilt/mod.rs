//! Drawing code in pieces, for a library that is compiled before its scene is known. Not part of the API.
//!
//! A Rust program compiles a renderer for its own styles. The C library cannot, so it exports each [`Piece`] of the
//! `catalog` as a symbol. A program lists the pieces that its styles call for, and its linker drops the others.

mod catalog;
mod passes;

pub use catalog::{Entry, catalog, entries_for};
pub(super) use passes::Pass;

use super::choice::{Program, needs_batch};
use super::renderer::Code;
use super::{Plan, Renderer};
use crate::pixel::Format;
use crate::pixel::packing::Packer;
use crate::{Precision, Styles};

/// Marks a `LINKED` whose programs and passes are pieces. [`Styles::ALL`] has the next bit too, and is not marked.
const IN_PIECES: Styles = Styles::from_bits(1 << 63);

pub(super) const fn is_in_pieces(linked: u64) -> bool {
    linked >> 62 == IN_PIECES.bits() >> 62
}

/// A part of the drawing code.
pub struct Piece<P: Precision>(Kind<P>);

enum Kind<P: Precision> {
    Frame(&'static Code<P>),
    Program(fn(Styles) -> Option<Program<P>>),
    Packer(Format, Option<Packer>),
    Pass(Pass<P>),
}

// Each constructor is named by an `Entry`, which gives it `LINKED`.
impl<P: Precision> Piece<P> {
    /// Planning, and the loops over bands, objects and meshlets.
    pub const fn frame<const LINKED: u64>() -> Self {
        Self(Kind::Frame(&const { Code::link::<LINKED>() }))
    }

    /// The programs that these styles lead to.
    pub const fn program<const LINKED: u64>() -> Self {
        Self(Kind::Program(Program::choose::<LINKED>))
    }

    /// The batch shader, without the kernels.
    pub const fn batch<const LINKED: u64>() -> Self {
        Self(Kind::Program(|used| (P::FINE || needs_batch(used)).then(|| Program::batch::<LINKED>(used))?))
    }

    /// The packer of format number `FORMAT`.
    pub const fn packer<const FORMAT: u64>() -> Self {
        let format = Format::ALL[FORMAT as usize];
        Self(Kind::Packer(format, format.packer()))
    }

    /// Whether it has the program for an object with these styles.
    pub fn draws(&self, used: Styles) -> bool {
        matches!(self.0, Kind::Program(choose) if choose(used).is_some())
    }
}

/// `pass!(plan, name, function(arguments))` calls the function. If the code is in pieces it calls the piece of that
/// name instead. That is missing only if the scene does not use its style: the plan has checked.
macro_rules! pass {
    ($plan:expr, $name:ident, $($function:ident)::+ $(::<$($generic:tt),+>)? ($($argument:expr),* $(,)?)) => {
        if const { $crate::pipeline::frame::prebuilt::is_in_pieces(LINKED) } {
            let found = $plan.passes().find_map(|pass| match pass {
                $crate::pipeline::frame::prebuilt::Pass::$name(function) => Some(*function),
                _ => None,
            });
            match found {
                Some(function) => function($($argument),*),
                None => $crate::pipeline::frame::prebuilt::Skipped::SKIPPED,
            }
        } else {
            $($function)::+ $(::<$($generic),+>)? ($($argument),*)
        }
    };
}
pub(super) use pass;

/// What a pass returns if it has nothing to do.
pub(super) trait Skipped {
    const SKIPPED: Self;
}

impl Skipped for () {
    const SKIPPED: Self = ();
}

impl Skipped for bool {
    const SKIPPED: Self = false;
}

impl Skipped for crate::math::Fx {
    const SKIPPED: Self = Self::MAX;
}

impl<T> Skipped for Option<T> {
    const SKIPPED: Self = None;
}

impl Skipped for Result<(), crate::Error> {
    const SKIPPED: Self = Ok(());
}

impl<P: Precision> Plan<'_, P> {
    pub(super) fn passes(&self) -> impl Iterator<Item = &'static Pass<P>> + use<P> {
        self.renderer.code.pieces.iter().filter_map(|piece| match &piece.0 {
            Kind::Pass(pass) => Some(pass),
            _ => None,
        })
    }

    /// The program for an object's styles. Every piece that has one has the same.
    pub(super) fn program_from_pieces(&self, used: Styles) -> Option<Program<P>> {
        self.renderer.code.pieces.iter().find_map(|piece| match piece.0 {
            Kind::Program(choose) => choose(used),
            _ => None,
        })
    }

    /// The styles that need no check. Code in pieces is asked for each object's program, so its shading is left out.
    pub(super) fn surely_linked<const LINKED: u64>(&self) -> Styles {
        if const { is_in_pieces(LINKED) } {
            self.renderer.room.without(crate::styles::set_of!(GOURAUD | FLAT | PER_PIXEL | UNLIT))
        } else {
            Styles::from_bits(LINKED)
        }
    }
}

/// A list of pieces, put together.
pub struct Assembly<P: Precision> {
    code: Code<P>,
    pack: Option<Packer>,
    format: Format,
}

impl<P: Precision> Assembly<P> {
    /// `None` if there is no frame among `pieces`, or no packer for `format`.
    pub fn new(pieces: &'static [&'static Piece<P>], format: Format) -> Option<Self> {
        let (mut code, mut pack) = (None, None);
        for piece in pieces {
            match piece.0 {
                Kind::Frame(frame) => code = Some(Code { pieces, ..*frame }),
                Kind::Packer(own, packer) if own == format => pack = Some(packer),
                _ => (),
            }
        }
        Some(Self { code: code?, pack: pack?, format })
    }

    /// A renderer for the `styles` that the pieces were listed for.
    pub fn renderer(&'static self, size: [u16; 2], styles: Styles) -> Renderer<P> {
        Renderer {
            size,
            format: self.format,
            quarter_turns: 0,
            room: styles,
            code: &self.code,
            pack: self.pack,
        }
    }
}
