use fixel_host::build::{Bake, Chip, Format};

fn main() {
    Bake::new("kit.json", [240, 240], Format::Rgb565).chip(Chip::Rp2040).spare_objects(8).save("kit");
}
