use fixel_host::build::{Bake, Format};

/// The Pico's 2 MiB, less room for a program that links every style.
const FLASH: usize = (2048 - 320) * 1024;
/// The bake counts one 16-row band and one copy of the scene, and the program takes up to three times that.
const RAM: usize = 80 * 1024;

fn main() {
    Bake::new("../../fixtures/models/teapot.obj", [240, 240], Format::Rgb565Be)
        .input_from_env("FIXEL_SCENE")
        .flash(FLASH)
        .ram(RAM)
        .save("model");

    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
}
