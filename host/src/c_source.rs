//! Writes a pack as C source, for the library in `c/`. `docs/c.md` describes the two files.
//!
//! A name reaches them only as ASCII letters, digits and underscores.

use std::fmt::Write;
use std::str::FromStr;

use fixel::live::{HeightField, PointCloud};
use fixel::math::{Bounds, Vec3};
use fixel::pack::{Named, Pack};
use fixel::prebuilt::entries_for;
use fixel::{Fast, Renderer, Styles};

use crate::constants::{constants, identifier};
use crate::render::scene_of;
use crate::{Error, Result};

const BANNER: &str = "// Written by `fixel bake`.";

/// Something that a C program adds to its scene, and needs the drawing code for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// A height field under the scene's lights.
    HeightField,
    /// A point cloud.
    PointCloud,
    /// One style, such as the bright light that a lamp of the program's own would give.
    Style(Styles),
}

impl FromStr for Extra {
    type Err = String;

    /// Takes `height-field`, `point-cloud`, or a style as `bright-light` or `BRIGHT_LIGHT`.
    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let plain = |name: &str| name.trim().to_ascii_lowercase().replace('_', "-");
        let styles = Styles::all_named().filter(|&(style, _)| style != Styles::SHADERS);
        let mut choices =
            vec![(Self::HeightField, "height-field".into()), (Self::PointCloud, "point-cloud".into())];
        choices.extend(styles.map(|(style, name)| (Self::Style(style), plain(name))));
        let found = choices.iter().find(|(_, name)| *name == plain(text)).map(|&(extra, _)| extra);
        let names = Vec::from_iter(choices.into_iter().map(|(_, name)| name));
        found.ok_or_else(|| format!("expected one of {}", names.join(", ")))
    }
}

impl Extra {
    fn styles(self, pack: &Pack<'_>) -> Result<Styles> {
        let (space, mut storage) = (Bounds::around(Vec3::ZERO, Vec3::ONE), [0; 256]);
        let object = match self {
            Self::HeightField => HeightField::new::<Fast>(2, 2, space, &mut storage)?.object(),
            Self::PointCloud => PointCloud::new::<Fast>(1, space, &mut storage)?.object(),
            // Such lights count as bright, however dim they are.
            Self::Style(Styles::POINT_LIGHTS) => return Ok(Styles::POINT_LIGHTS | Styles::BRIGHT_LIGHT),
            Self::Style(style) => return Ok(style),
        };
        Ok(sizer(pack).styles(&pack.scene_with([object], scene_of(pack)?.lights)?))
    }
}

/// The text of a `.c` file and of its header.
#[derive(Clone, Debug)]
pub struct CSource {
    /// The pack, and the list of the drawing code that it needs.
    pub code: String,
    /// Its declaration, the sizes of its buffers, and a constant for each name.
    pub header: String,
}

impl CSource {
    /// `name` starts each identifier, and `rows` is the height of a band.
    ///
    /// # Errors
    /// The pack is damaged, or `name` is the library's own.
    pub fn new(pack: &Pack<'_>, name: &str, rows: u16, extras: &[Extra]) -> Result<Self> {
        let prefix = identifier(name);
        if prefix == "FIXEL" {
            return Err(Error::new("fixel.h is the library's header; choose another name for the output"));
        }
        // C keeps names that start with an underscore for itself.
        let prefix = if prefix.starts_with('_') { format!("PACK{prefix}") } else { prefix };
        let styles =
            extras.iter().try_fold(pack.styles(), |all, extra| extra.styles(pack).map(|own| all | own))?;
        Ok(Self { code: code(pack, &prefix, styles)?, header: header(pack, &prefix, styles, rows) })
    }

    /// Whether a file starts as these do.
    pub fn wrote(file: &[u8]) -> bool {
        file.starts_with(BANNER.as_bytes())
    }
}

/// A renderer that only answers questions.
fn sizer(pack: &Pack<'_>) -> Renderer<Fast> {
    Renderer::with_styles::<0>(pack.width(), pack.height(), pack.format())
}

fn code(pack: &Pack<'_>, prefix: &str, styles: Styles) -> Result<String> {
    let (name, bits) = (prefix.to_ascii_lowercase(), styles.bits());
    let precision = if pack.is_fine() {
        "fine"
    } else if pack.is_wide() {
        "wide"
    } else {
        "fast"
    };
    let entries = entries_for(styles, pack.format(), pack.is_fine())
        .ok_or_else(|| Error::new(format_args!("the C library cannot draw all of {styles:?}")))?;
    let (mut declarations, mut pieces, mut count, mut words) =
        (String::new(), String::new(), 0, String::new());
    for entry in entries {
        let symbol = format!("fixel_{precision}_{}_{:x}", entry.name, entry.linked);
        _ = writeln!(declarations, "extern const fixel_piece {symbol};");
        _ = writeln!(pieces, "  &{symbol},");
        count += 1;
    }
    for line in pack.words().chunks(9) {
        words.push(' ');
        line.iter().for_each(|word| _ = write!(words, " {word:#010x},"));
        words.push('\n');
    }
    Ok(format!(
        r#"{BANNER} Bake again to change it, and link the library of the same version.
#include <fixel.h>

#ifdef __cplusplus
extern "C" {{
#endif

extern const fixel_pack {name}_pack;

static const uint32_t {name}_words[] = {{
{words}}};

#if UINTPTR_MAX == UINT32_MAX
// The linker keeps only the code for {styles:?}.
{declarations}static const fixel_piece *const {name}_pieces[] = {{
{pieces}}};
const fixel_pack {name}_pack = {{
  {name}_words, sizeof {name}_words, &fixel_{precision}_code, {name}_pieces, {count}, UINT64_C({bits:#x}),
}};
#else
// A desktop's library is not in pieces.
const fixel_pack {name}_pack = {{{name}_words, sizeof {name}_words, &fixel_all_code, NULL, 0, UINT64_C({bits:#x})}};
#endif

#ifdef __cplusplus
}}
#endif
"#
    ))
}

fn header(pack: &Pack<'_>, prefix: &str, styles: Styles, rows: u16) -> String {
    let (name, sizer) = (prefix.to_ascii_lowercase(), sizer(pack).with_room_for(styles));
    let (width, height, format) = (pack.width(), pack.height(), pack.format().name());
    let color = 2 * sizer.color_len(rows);
    let depth = sizer.depth_len(rows) * if pack.is_fine() || pack.is_wide() { 4 } else { 2 };
    let workspace = if pack.is_fine() { "FIXEL_FINE_WORKSPACE_BYTES" } else { "FIXEL_WORKSPACE_BYTES" };
    let (objects, lights, extents) = (pack.pool_len(0), pack.light_count(), pack.pool_extent_count(0, 0));
    let (meshlets, actors, poses) = (pack.most_meshlets(1), pack.actor_count(), 4 * pack.pose_words());
    let mut names = String::new();
    let kinds =
        [(Named::Object, "OBJECT"), (Named::Model, "MODEL"), (Named::Part, "PART"), (Named::Clip, "CLIP")];
    for (kind, word) in kinds {
        for (identifier, number) in constants(pack, kind) {
            // A digit needs no underscore before it here, and two in a row are reserved in C++.
            _ = writeln!(names, "#define {prefix}_{word}_{} {number}u", identifier.trim_start_matches('_'));
        }
    }
    format!(
        r#"{BANNER} Bake again to change it.
#ifndef FIXEL_BAKED_{prefix}_H
#define FIXEL_BAKED_{prefix}_H

#include <fixel.h>

#ifdef __cplusplus
extern "C" {{
#endif
extern const fixel_pack {name}_pack;
#ifdef __cplusplus
}}
#endif

// The picture, in {format}, and the buffers for a band of it.
#define {prefix}_WIDTH {width}
#define {prefix}_HEIGHT {height}
#define {prefix}_ROWS {rows}
#define {prefix}_COLOR_BYTES {color}
#define {prefix}_DEPTH_BYTES {depth}
#define {prefix}_WORKSPACE_BYTES {workspace}

// For fixel_open: without a fixel_room, and with one.
#define {prefix}_SCENE_BYTES {prefix}_SCENE_BYTES_WITH(0, 0, 0)
#define {prefix}_SCENE_BYTES_WITH(objects, meshlets, lights) \
  FIXEL_SCENE_BYTES({workspace}, {objects} + (objects), {lights} + (lights), {extents} + (objects) + (meshlets))
// No spawned object takes more of the room's meshlets.
#define {prefix}_MOST_MESHLETS {meshlets}

// For fixel_get_actors and fixel_begin_posed_frame: without a fixel_room, and with one for this many objects.
#define {prefix}_ACTORS {actors}
#define {prefix}_POSE_BYTES {prefix}_POSE_BYTES_WITH(0)
#define {prefix}_POSE_BYTES_WITH(objects) (FIXEL_OBJECTS_BYTES({objects} + (objects)) + {poses})

{names}
#endif
"#
    )
}
