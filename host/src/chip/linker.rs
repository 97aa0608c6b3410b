//! Fills in `ram.x`, the linker script that puts drawing code, and perhaps the pack, in RAM.

use super::Layout;
use crate::{Error, Result};

/// Room for the thunks that the linker adds for calls from RAM to flash: 12 bytes for each function that is called.
const THUNK_BYTES: usize = 1024;

/// The script for the pack that `include_pack!(mod name)` includes.
pub(crate) fn fragment(name: &str, layout: &Layout) -> Result<String> {
    let every_band = if layout.has_free_cache { include_str!("every_band.x") } else { "" };
    let large_triangles = if layout.has_large_triangles { include_str!("large_triangles.x") } else { "" };
    script(name, &[every_band, large_triangles].concat(), layout.code_bytes, layout.pack_in_ram)
}

/// The script for a program without a pack.
pub(crate) fn code_fragment(name: &str, code_bytes: usize) -> Result<String> {
    script(name, include_str!("live.x"), code_bytes, false)
}

/// `first` lists the sections that go to RAM before the usual ones.
fn script(name: &str, first: &str, code_bytes: usize, pack_in_ram: bool) -> Result<String> {
    if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Err(Error::new(format_args!(
            "a pack's name must be ASCII letters, digits and _, not {name:?}"
        )));
    }
    if code_bytes == 0 {
        return Ok("/* Fixel runs from flash. */\n".into());
    }
    // The static in the pack's module, in either of Rust's ways to mangle names.
    let words = if pack_in_ram { "PACK_WORDS" } else { "COPIED_WORDS" };
    let pack = format!("*(.rodata.*{}{name}{}{words}*)", name.len(), words.len());
    Ok(include_str!("ram.x")
        .replace("@FIRST@", first)
        .replace("@NAME@", name)
        .replace("@CODE_BYTES@", &(code_bytes.saturating_sub(THUNK_BYTES) & !7).to_string())
        .replace("@PACK@", &pack))
}
