//! Scene JSON, described once for the device and the host. `docs/scenes.md` is the manual.
//!
//! [`parse`] reads a scene with no heap. A host reads the same types into `Vec` and `String` with any
//! serde reader, and then calls [`SceneFile::validate`]. Numbers are `f64` on both, so
//! both see the same values. Floats appear while loading, never while rendering.

mod defaults;
mod effects;
mod escapes;
mod file;
mod tracked;
mod validate;
mod value;

use core::fmt;

pub use effects::{SkyEntry, SpriteEntry};
pub use file::{
    Alpha, Axis, CameraEntry, FogEntry, LightEntry, LightKind, ObjectEntry, ObjectStyle, OutlineEntry,
    Precision, SceneFile, SceneStyle, ToonEntry,
};
use serde::Deserialize;
use tracked::{Cursor, Tracked};
pub use validate::{Fault, MAX_SIDE, Section};
pub use value::{Lod, Triple, Unread, Whole};

/// The deepest nesting of lists and objects that is read. A valid scene needs 5.
pub const MAX_NESTING: usize = 16;

/// A scene with room for `OBJECTS` objects, `LIGHTS` lights and paths of `PATH` bytes.
pub type BoundedScene<const OBJECTS: usize, const LIGHTS: usize, const PATH: usize> =
    SceneFile<heapless::Vec<ObjectEntry<heapless::String<PATH>>, OBJECTS>, heapless::Vec<LightEntry, LIGHTS>>;

/// Why [`parse`] refused a scene. Lines count from 1, and are those of the last key that was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// Lists and objects nest deeper than [`MAX_NESTING`].
    TooDeep {
        /// Where the limit is passed.
        line: usize,
    },
    /// Not JSON, or a value of the wrong type.
    Syntax {
        /// At or before the fault.
        line: usize,
    },
    /// An unknown, repeated or missing key, an unknown value, or more than there is room for.
    Content {
        /// At or before the fault.
        line: usize,
    },
    /// Well formed, but it describes no picture.
    Invalid(Fault),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooDeep { line } => write!(f, "line {line}: nested more than {MAX_NESTING} deep"),
            Self::Syntax { line } => write!(f, "line {line}: not JSON, or a value of the wrong type"),
            Self::Content { line } => {
                write!(f, "line {line}: a wrong or missing key or value, or more than there is room for")
            }
            Self::Invalid(fault) => fault.fmt(f),
        }
    }
}

impl core::error::Error for Error {}

/// Reads and validates a scene, without a heap.
///
/// ```
/// let text = br#"{"width": 128, "object": [{"path": "ship.obj", "scale": 2}]}"#;
/// let scene = fixel::parse::scene::parse::<2, 2, 16>(text)?;
/// assert_eq!(scene.size(), [128, 96]);
/// assert_eq!(scene.object[0].path, "ship.obj");
/// # Ok::<(), fixel::parse::scene::Error>(())
/// ```
pub fn parse<const OBJECTS: usize, const LIGHTS: usize, const PATH: usize>(
    text: &[u8],
) -> Result<BoundedScene<OBJECTS, LIGHTS, PATH>, Error> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if let Some(line) = too_deep(text) {
        return Err(Error::TooDeep { line });
    }
    let cursor = Cursor::new(text);
    let mut json = serde_json_core::de::Deserializer::new(text, None);
    let located = |error| {
        let line = line_at(text, cursor.offset());
        match error {
            serde_json_core::de::Error::CustomError => Error::Content { line },
            _ => Error::Syntax { line },
        }
    };
    let read = BoundedScene::deserialize(Tracked::<_, PATH>::new(&mut json, &cursor));
    // It is checked where it lies, as each move would take the stack for another copy.
    if let Ok(scene) = &read {
        json.end().map_err(located)?;
        scene.validate().map_err(Error::Invalid)?;
    }
    read.map_err(located)
}

/// The line on which `text` first nests deeper than [`MAX_NESTING`], if it does.
#[doc(hidden)]
pub fn too_deep(text: &[u8]) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    let offset = text.iter().position(|byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > MAX_NESTING
    })?;
    Some(line_at(text, offset))
}

/// The line, from 1, that holds the byte at `offset`.
#[doc(hidden)]
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

#[cfg(test)]
mod tests;
