//! Writes a symbol for each piece of drawing code that `fixel bake` may list.
//!
//! With `FIXEL_ONLY=ship.c`, it writes only those that the file names. That builds several times faster.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use fixel_core::prebuilt::{Entry, catalog};

fn main() {
    println!("cargo::rerun-if-env-changed=FIXEL_ONLY");
    let only = env::var("FIXEL_ONLY").ok().map(|path| {
        println!("cargo::rerun-if-changed={path}");
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("FIXEL_ONLY: {path}: {error}"))
    });
    let (mut symbols, mut list) = (String::new(), String::new());
    for precision in ["Fast", "Wide", "Fine"] {
        let pieces = catalog(precision == "Fine").map(|Entry { name, linked, .. }| (name, linked));
        for (name, linked) in BTreeSet::from_iter(pieces) {
            let symbol = format!("fixel_{}_{name}_{linked:x}", precision.to_lowercase());
            let piece = format!("Piece::{name}::<{linked:#x}>()");
            if only.as_ref().is_none_or(|only| only.contains(&format!("&{symbol},"))) {
                _ = writeln!(symbols, "#[unsafe(no_mangle)]\nstatic {symbol}: Piece<{precision}> = {piece};");
            }
            // For the tests. `Wide` has the same pieces.
            if precision == "Fast" {
                _ = writeln!(list, "({name:?}, {linked:#x}, &const {{ {piece} }}),");
            }
        }
    }
    let folder = env::var_os("OUT_DIR").expect("Cargo sets it");
    for (file, text) in [("symbols.rs", symbols), ("list.rs", format!("&[{list}]"))] {
        fs::write(Path::new(&folder).join(file), text).expect("OUT_DIR is writable");
    }
}
