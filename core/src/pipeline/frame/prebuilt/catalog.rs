//! Which pieces there are, and the styles that call for each.

use super::IN_PIECES;
use super::passes::{self, Walks};
use crate::Styles;
use crate::pixel::Format;
use crate::styles::set_of;

/// A piece. Several entries may name the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its constructor in [`Piece`](super::Piece).
    pub name: &'static str,
    /// That constructor's parameter.
    pub linked: u64,
    /// A scene that has all of these styles needs it.
    pub needs: Styles,
}

/// The styles that call for something, and the styles that it is compiled for.
type Choice = (Styles, Styles);

/// `choice!(A | B)` is compiled for the styles that call for it, and `choice!(A => B)` for others.
macro_rules! choice {
    () => { (Styles::NONE, Styles::NONE) };
    ($($needs:ident)|+) => { (set_of!($($needs)|+), set_of!($($needs)|+)) };
    ($($needs:ident)|+ => $($linked:ident)|+) => { (set_of!($($needs)|+), set_of!($($linked)|+)) };
}

const VERTEX_STAGE: &[Choice] = &[
    choice!(GOURAUD),
    choice!(FLAT),
    choice!(UNLIT),
    // Any of `FULL_LIGHTING` links the same vertex stage, and `POINT_LIGHTS` links nothing else.
    choice!(GOURAUD | POINT_LIGHTS),
    choice!(GOURAUD | HIGHLIGHTS => GOURAUD | POINT_LIGHTS),
    choice!(FLAT | POINT_LIGHTS),
    choice!(FLAT | HIGHLIGHTS => FLAT | POINT_LIGHTS),
    choice!(FLAT | TOON => FLAT | POINT_LIGHTS),
];
const PIXEL_STAGE: &[Choice] = &[choice!(PER_PIXEL), choice!(PER_PIXEL | FLAT)];
const FILTERS: &[Choice] = &[choice!(NEAREST), choice!(BILINEAR)];
const GLOSS: &[Choice] = &[choice!(), choice!(HIGHLIGHTS)];
const TOON: &[Choice] = &[choice!(), choice!(TOON => TOON | EMISSION)];
/// What `AnyTexture` draws. `CLAMP` leads there, and links nothing else.
const ANY_TEXTURE: &[Choice] = &[
    choice!(DIRECT | CLAMP),
    choice!(DIRECT | MIPMAPS),
    choice!(INDEXED),
    choice!(RGBA),
    choice!(DIRECT | CUTOUT),
    choice!(INDEXED | CUTOUT),
    choice!(RGBA | CUTOUT),
    choice!(DIRECT | TRANSLUCENT),
    choice!(INDEXED | TRANSLUCENT => INDEXED | RGBA | TRANSLUCENT),
    choice!(RGBA | TRANSLUCENT => INDEXED | RGBA | TRANSLUCENT),
    choice!(CUTOUT | TRANSLUCENT => DIRECT | INDEXED | RGBA | CUTOUT | TRANSLUCENT),
    choice!(SOFT_ALPHA => DIRECT | INDEXED | RGBA | CUTOUT | TRANSLUCENT),
];

/// Each row has a program for each way to take one choice from each of its lists. The rows follow `frame/choice.rs`,
/// and the C library's tests check that they leave no object without a program.
const PROGRAMS: &[&[&[Choice]]] = &[
    &[
        VERTEX_STAGE,
        &[choice!(UNTEXTURED)],
        &[
            choice!(TRANSLUCENT),
            choice!(DITHERED | BRIGHT_LIGHT),
            choice!(UNDITHERED | BRIGHT_LIGHT),
            choice!(DITHERED | COLORED_LIGHT),
            choice!(UNDITHERED | COLORED_LIGHT),
        ],
    ],
    &[
        VERTEX_STAGE,
        FILTERS,
        &[
            choice!(EMISSION),
            choice!(HIGHLIGHTS),
            choice!(BRIGHT_LIGHT),
            choice!(COLORED_LIGHT),
            choice!(WHITE_LIGHT | DITHERED),
            choice!(WHITE_LIGHT | UNDITHERED),
        ],
    ],
    &[
        &[
            choice!(FLAT | VERTEX_COLORS => FLAT | VERTEX_COLORS | TOON),
            choice!(FLAT | TOON => FLAT | VERTEX_COLORS | TOON),
        ],
        &[choice!(UNTEXTURED)],
        &[choice!(BRIGHT_LIGHT), choice!(DITHERED | COLORED_LIGHT), choice!(UNDITHERED | COLORED_LIGHT)],
    ],
    &[
        &[choice!(VERTEX_TOON => VERTEX_TOON | TOON | WHITE_LIGHT | COLORED_LIGHT)],
        GLOSS,
        &[choice!(UNTEXTURED), choice!(NEAREST), choice!(BILINEAR)],
    ],
    &[VERTEX_STAGE, &[choice!(MIPMAPS | NEAREST)], &[choice!(WHITE_LIGHT), choice!(COLORED_LIGHT)]],
    &[
        VERTEX_STAGE,
        ANY_TEXTURE,
        &[
            choice!(EMISSION),
            choice!(HIGHLIGHTS => EMISSION),
            choice!(BRIGHT_LIGHT),
            choice!(COLORED_LIGHT => BRIGHT_LIGHT),
            choice!(WHITE_LIGHT),
        ],
    ],
    &[PIXEL_STAGE, GLOSS, TOON, &[choice!(UNTEXTURED), choice!(UNTEXTURED | TRANSLUCENT)]],
    &[PIXEL_STAGE, GLOSS, TOON, FILTERS],
    &[PIXEL_STAGE, GLOSS, &[choice!(TOON | WHITE_LIGHT)], FILTERS],
    &[&[choice!(PER_PIXEL => PER_PIXEL | FLAT)], GLOSS, &[choice!(), choice!(TOON)], ANY_TEXTURE],
    // Each of these has its own copy of the batch shader, so there are few.
    &[
        &[choice!(PER_PIXEL | POINT_LIGHTS => PER_PIXEL | POINT_LIGHTS | FLAT)],
        &[choice!(), choice!(TOON => TOON | EMISSION | WHITE_LIGHT)],
        &[choice!(UNTEXTURED), choice!(NEAREST), choice!(BILINEAR)],
    ],
    &[&[choice!(PER_PIXEL | POINT_LIGHTS)], UNUSUAL_UNDER_LAMPS],
];

const UNUSUAL_UNDER_LAMPS: &[Choice] = &{
    let linked = set_of!(
        FLAT | TOON | UNTEXTURED | DIRECT | INDEXED | RGBA | MIPMAPS | CUTOUT | TRANSLUCENT | SOFT_ALPHA
    );
    [
        (Styles::INDEXED, linked),
        (Styles::RGBA, linked),
        (Styles::CLAMP, linked),
        (Styles::MIPMAPS, linked),
        (Styles::CUTOUT, linked),
        (Styles::TRANSLUCENT, linked),
    ]
};

/// What no kernel draws.
const BATCH: [Styles; 5] = [
    Styles::TRUE_COLOR,
    Styles::LARGE_TEXTURES,
    set_of!(PER_PIXEL | VERTEX_COLORS),
    set_of!(SOFT_ALPHA | VERTEX_ALPHA),
    set_of!(TRANSLUCENT | FOG),
];

/// Every frame has packing, as it takes only a few instructions.
const PLAIN: Styles = IN_PIECES.with(Styles::PACKING);
/// The frame that can call every pass. Levels light their coarse pieces themselves.
const WITH_PASSES: Styles = PLAIN.with(passes::STYLES).with(Styles::FULL_LIGHTING);
/// The styles up to `VERTEX_ALPHA`, and those of passes. The catalog has nothing for any other.
const KNOWN: Styles = Styles::from_bits(2 * Styles::VERTEX_ALPHA.bits() - 1)
    .with(passes::STYLES)
    .with(set_of!(LIVE | VERTEX_TOON));

/// All the pieces of one precision. `Fine` draws everything with the batch shader.
pub fn catalog(is_fine: bool) -> impl Iterator<Item = Entry> + Clone {
    let entry = |name, (needs, linked): Choice| Entry { name, linked: linked.bits(), needs };
    let programs = if is_fine { &[] } else { PROGRAMS }.iter().flat_map(|lists| {
        (0..lists.iter().map(|list| list.len()).product()).map(|mut number: usize| {
            lists.iter().fold(choice!(), |(needs, linked), list| {
                let choice = list[number % list.len()];
                number /= list.len();
                (needs | choice.0, linked | choice.1)
            })
        })
    });
    // Live meshes are read in the loop over meshlets, which some passes run too.
    let frames_and_passes = [Styles::NONE, Styles::LIVE].into_iter().flat_map(move |live| {
        let passes = passes::NEEDS.iter().flat_map(move |&(name, needs, walks)| {
            let linked = if walks == Walks::Meshlets { WITH_PASSES | live } else { needs };
            [entry("frame", (needs | live, WITH_PASSES | live)), entry(name, (needs | live, linked))]
        });
        passes.chain([live, live | Styles::TOON].map(|needs| entry("frame", (needs, PLAIN | needs))))
    });
    frames_and_passes
        .chain(programs.map(move |choice| entry("program", choice)))
        .chain(BATCH.map(|needs| entry("batch", (needs, Styles::ALL))))
        .chain(Format::ALL.map(packer))
}

/// It goes by the format, and no styles call for it.
fn packer(format: Format) -> Entry {
    Entry { name: "packer", linked: format as u64, needs: Styles::ALL }
}

/// The pieces that draw scenes with these styles in `format`, each once. `None` if pieces cannot draw them.
pub fn entries_for(styles: Styles, format: Format, is_fine: bool) -> Option<impl Iterator<Item = Entry>> {
    let styles = styles | Styles::TRUE_COLOR.when(is_fine);
    let needed = catalog(is_fine).filter(move |entry| styles.contains(entry.needs)).enumerate();
    let others = needed.clone();
    let is_covered = move |&(at, entry): &(usize, Entry)| {
        others.clone().any(|(other_at, other)| {
            let covers = other.name == entry.name && other.linked & entry.linked == entry.linked;
            covers && (other.linked != entry.linked || other_at < at)
        })
    };
    let entries = needed.filter(move |entry| !is_covered(entry)).map(|(_, entry)| entry);
    KNOWN.without(Styles::SHADERS).contains(styles).then(|| entries.chain([packer(format)]))
}
