use fixel_host::model::{AlphaMode, Image};
use image::ImageFormat;

use crate::{Folder, encode};

#[test]
fn formats_are_told_by_content() {
    let pixels = [[10, 20, 30, 255], [200, 100, 0, 40]];
    let mut folder = Folder::new();
    for (name, format) in [("a.jpg", ImageFormat::Png), ("b", ImageFormat::Bmp), ("c.TGA", ImageFormat::Tga)]
    {
        let path = folder.write(name, encode(&pixels, format));
        assert_eq!(folder.importer.image(&path).unwrap().pixels, pixels, "{name}");
    }
    let path = folder.write("d.png", encode(&[[90, 90, 90, 255]; 8], ImageFormat::Jpeg));
    assert_eq!(folder.importer.image(&path).unwrap().pixels, [[90, 90, 90, 255]; 8]);
}

#[test]
fn huge_damaged_and_unknown_images_are_refused_by_name() {
    let mut huge_bmp = encode(&[[0; 4]], ImageFormat::Bmp);
    huge_bmp[18..26].copy_from_slice(&[16_000u32.to_le_bytes(); 2].concat());
    let cases = [
        (huge_bmp, "a 16000x16000 image is too large"),
        (encode(&[[0; 4]; 16_385], ImageFormat::Png), "a 16385x1 image is too large"),
        (b"P6 60000 60000 255\n".to_vec(), "too short for the image size"),
        (b"DDS ".to_vec(), "not a PNG, JPEG"),
    ];
    for (file, cause) in cases {
        let mut folder = Folder::new();
        let path = folder.write("a.img", file);
        let error = folder.importer.image(&path).unwrap_err();
        assert!(error.cause.contains(cause) && error.file == Some(path), "{error}");
    }
}

#[test]
fn a_tga_that_declares_no_alpha_is_opaque() {
    let mut file = encode(&[[10, 20, 30, 0], [200, 100, 0, 40]], ImageFormat::Tga);
    file[17] &= 0xF0;
    let mut folder = Folder::new();
    let path = folder.write("a.tga", file);
    assert_eq!(folder.importer.image(&path).unwrap().pixels, [[10, 20, 30, 255], [200, 100, 0, 255]]);
}

#[test]
fn alpha_with_soft_edges_is_a_mask_and_alpha_that_fades_blends() {
    let disc = |edge_width: f32| {
        let alpha =
            |at: usize| (28.0 - ((at % 64) as f32 - 32.0).hypot((at / 64) as f32 - 32.0)) / edge_width;
        let pixels = (0..64 * 64).map(|at| [9, 9, 9, (255.0 * alpha(at)) as u8]).collect();
        Image { width: 64, height: 64, pixels }.alpha_mode()
    };
    assert_eq!([0.01, 2.0].map(disc), [AlphaMode::Mask { cutoff: 0.5 }; 2]);
    assert_eq!([10.0, 28.0].map(disc), [AlphaMode::Blend; 2]);
}
