#![no_main]

use fixel::parse::{load::Storage, pnm};
use fixel::{Fast, Fine};
use fixel_fuzz::{CUBE, show};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(reader) = pnm::Reader::new(file) else { return };
    // The reader has checked its size against the file's.
    let mut pixels = vec![[0; 3]; usize::from(reader.width()) * usize::from(reader.height())];
    let whole = reader.clone().read_into(&mut pixels, |rgb| rgb).map(|()| pixels);
    assert_eq!(whole, reader.collect());

    let mut words = vec![0; 1 << 14];
    let mut storage = Storage::new(&mut words);
    let Ok(texture) = storage.texture(file) else { return };
    let (Ok(fast), Ok(fine)) = (storage.mesh::<Fast>(CUBE), storage.mesh::<Fine>(CUBE)) else { return };
    show(fast, texture, file.len() << 1);
    show(fine, storage.deep_texture(file).unwrap_or(texture), file.len() << 1);
});
