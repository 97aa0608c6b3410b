use fixel_host::build::{Bake, Format};

fn main() {
    Bake::new("../../fixtures/room.json", [320, 240], Format::Rgb565).save("model");
    println!("cargo::rustc-link-arg=-Tlinkall.x");
}
