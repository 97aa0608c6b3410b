#![no_main]

use fixel::parse::load::{Files, Storage};
use fixel::parse::scene;
use fixel::pixel::Format;
use fixel::scene::Scene;
use fixel::{Fast, Fine};
use fixel_fuzz::{CUBE, TILES, draw};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(file) = scene::parse::<4, 4, 32>(text) else { return };
    let mut words = [0; 4096];
    let mut storage = Storage::new(&mut words);
    for fine in [false, true] {
        let loaded = if fine {
            file.load::<Fine>(&mut Any, &mut storage)
        } else {
            file.load::<Fast>(&mut Any, &mut storage)
        };
        let Ok(Scene { camera, objects, lights, look }) = loaded else { return };
        let scene = Scene { camera, objects: objects.to_vec(), lights: lights.to_vec(), look };
        let format = Format::ALL[text.len() % Format::ALL.len()];
        draw(&scene, fine, file.size().map(|side| side as u16), format);
    }
});

/// Answers every path with the cube or its texture.
struct Any;

impl Files for Any {
    fn read(&mut self, path: &str) -> Option<&[u8]> {
        Some(if path.ends_with("ppm") { TILES } else { CUBE })
    }
}
