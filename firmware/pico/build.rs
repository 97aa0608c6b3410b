use fixel_host::build::{Bake, Chip, Format};

/// The Pico's 2 MiB, less room for the code of a scene with many styles.
const FLASH: usize = (2048 - 320) * 1024;
/// With the panel's driver and the text, the program stays under 64 KB. A larger budget draws faster.
const RAM: usize = 61 * 1024;

fn main() {
    Bake::new("../../fixtures/models/teapot.obj", [240, 240], Format::Rgb565Be)
        .input_from_env("FIXEL_SCENE")
        .flash(FLASH)
        .chip(Chip::Rp2040)
        .ram(RAM)
        .color_buffers(2)
        .save("model");

    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
}
