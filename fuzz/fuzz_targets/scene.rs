#![no_main]

use fixel::parse::{load::Storage, scene};
use fixel::pixel::Format;
use fixel::scene::Scene;
use fixel::{Fast, Fine};
use fixel_fuzz::{CUBE, TILES, draw};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(file) = scene::parse::<4, 4, 32>(text) else { return };
    let mut words = [0; 1024];
    let mut storage = Storage::new(&mut words);
    let texture = storage.texture(TILES).unwrap();
    for mesh in [storage.mesh::<Fast>(CUBE).unwrap(), storage.mesh::<Fine>(CUBE).unwrap()] {
        let Ok(Scene { camera, objects, lights, look }) = file.to_scene(|_| Some(mesh), |_| Some(texture))
        else {
            return;
        };
        let scene = Scene { camera, objects: objects.to_vec(), lights: lights.to_vec(), look };
        let format = Format::ALL[text.len() % Format::ALL.len()];
        draw(&scene, mesh.is_fine(), file.size().map(|side| side as u16), format);
    }
});
