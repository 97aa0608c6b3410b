#![no_main]

use fixel::parse::{load::Storage, mtl, obj};
use fixel::{Fast, Fine};
use fixel_fuzz::{TILES, show};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    // The host reads the same statements with floats, and materials as well.
    if let Ok(mut reader) = obj::Reader::new(file) {
        while let Ok(Some(_)) = reader.statement::<f64>() {}
    }
    if let Ok(reader) = mtl::Reader::<f64>::new(file) {
        reader.for_each(drop);
    }
    let mut words = [0; 4096];
    let mut storage = Storage::new(&mut words);
    let texture = storage.texture(TILES).unwrap();
    let meshes = [storage.mesh::<Fast>(file), storage.mesh::<Fine>(file), storage.lines::<Fast>(file)];
    for mesh in meshes.into_iter().flatten() {
        show(mesh, texture, file.len());
    }
});
