//! What a C program cannot check. `tests/api.c` tests the functions.

mod catalog;

use std::{env, fs};

#[test]
fn the_header_is_up_to_date() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/lib.rs")
        .generate()
        .unwrap()
        .write(&mut header);
    if env::var_os("FIXEL_BLESS").is_some() {
        fs::write("include/fixel.h", &header).unwrap();
    }
    assert!(fs::read("include/fixel.h").unwrap() == header, "run `FIXEL_BLESS=1 cargo test` in c/");
}
