use fixel_host::build::{Bake, Format};

fn main() {
    Bake::new("aircraft.json", [128, 64], Format::MonoPages).save("model");
    println!("cargo::rustc-link-arg=-Tlink.x");
}
