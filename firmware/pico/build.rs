use std::env;

use fixel_host::build::{Bake, Chip, Format};

const KIB: usize = 1024;
/// Room in flash for the code of a scene with many styles.
const CODE: usize = 320 * KIB;

fn main() {
    let is_pico_2 = env::var("TARGET").is_ok_and(|target| target.starts_with("thumbv8m"));
    let (chip, flash) = if is_pico_2 { (Chip::Rp2350, 4096 * KIB) } else { (Chip::Rp2040, 2048 * KIB) };
    // The budget counts one core's memory and all the colour buffers. The second core's comes on top.
    let (ram, color_buffers) = match (cfg!(feature = "two-cores"), is_pico_2) {
        // With the panel's driver and the text, the program stays under 64 KB. A larger budget draws faster.
        (false, false) => (61 * KIB, 2),
        (false, true) => (256 * KIB, 2),
        // Empty bands are drawn faster than they are sent. They wait in the spare buffers while the cores go on.
        (true, false) => (176 * KIB, 8),
        (true, true) => (384 * KIB, 8),
    };
    let bake = Bake::new("../../fixtures/models/teapot.obj", [240, 240], Format::Rgb565)
        .input_from_env("FIXEL_SCENE")
        .any_animation()
        .flash(flash - CODE)
        .chip(chip)
        .ram(ram)
        .color_buffers(color_buffers);
    println!("cargo::rerun-if-env-changed=FIXEL_CLIP");
    let bake = match env::var("FIXEL_CLIP") {
        Ok(clip) if !clip.is_empty() => bake.animation(&clip),
        _ => bake,
    };
    // In taller bands, one core would wait long for the other's last.
    if cfg!(feature = "two-cores") { bake.rows(16) } else { bake }.save("model");

    let (folder, name) = (env!("CARGO_MANIFEST_DIR"), chip.name());
    println!("cargo::rustc-env=COLOR_BUFFERS={color_buffers}");
    println!("cargo::rustc-cfg={name}");
    println!("cargo::rustc-link-search={folder}/{name}");
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed={name}/memory.x");
}
