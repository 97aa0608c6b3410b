use std::sync::Arc;

use fixel::scene::Wrap;
use fixel_host::model::{AlphaMode, Lighting, Material, Part};
use glam::{DVec3, Vec2};
use image::ImageFormat;

use crate::{Folder, encode};

const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n";
const FACE: &str = "f 1/1 2/2 3/3\n";
/// Black above white.
const TEXTURE: &str = "P2 1 2 1 0 1";

fn part(folder: &mut Folder, statements: &str) -> Part {
    folder.write("a.mtl", format!("newmtl m\n{statements}"));
    folder.model("a.obj", format!("mtllib a.mtl\n{VERTICES}usemtl m\n{FACE}")).parts.remove(0)
}

fn material(statements: &str) -> Material {
    let mut folder = Folder::new();
    folder.write("t.pgm", TEXTURE);
    folder.write("cut.png", encode(&[[9, 9, 9, 0], [9, 9, 9, 255]], ImageFormat::Png));
    part(&mut folder, statements).material
}

#[test]
fn plain_values_are_kept() {
    let found = material("Kd 0.1 0.2 0.3\nKs 0.5\nNs 80\nKe 0 0 2\nd 0.5\nillum 2");
    assert_eq!((found.color, found.specular), (Some(DVec3::new(0.1, 0.2, 0.3)), DVec3::splat(0.5)));
    assert_eq!((found.shininess, found.emissive, found.opacity), (80.0, DVec3::Z * 2.0, 0.5));
}

#[test]
fn exporters_habits_are_read_as_meant() {
    assert_eq!(material("Kd 0 0 0\nmap_Kd t.pgm").color, None);
    assert_eq!(material("Kd 0 0 0").color, Some(DVec3::ZERO));
    assert_eq!(material("Kd 255 0 0").color, Some(DVec3::X));
    assert_eq!(material("Ke 1 1 1\nmap_Ke glow.png").emissive, DVec3::ZERO);
    for matte in ["Ns 0", "illum 0.0", "illum 1"] {
        assert_eq!(material(&format!("Ks 1 1 1\n{matte}")).specular, DVec3::ZERO, "{matte}");
    }
    for (statements, opacity) in
        [("Tr 1", 1.0), ("Tr 0", 1.0), ("d 0", 1.0), ("Tr 0.25", 0.75), ("d 1\nTr 0.5", 1.0)]
    {
        assert_eq!(material(statements).opacity, opacity, "{statements}");
    }
}

#[test]
fn map_options_move_the_uvs() {
    let mut folder = Folder::new();
    folder.write("t.pgm", TEXTURE);
    let part = part(&mut folder, "map_Kd -o 0.5 -1 -s 2 3 1 -clamp on t.pgm");
    assert_eq!(part.uvs, [Vec2::new(0.5, -1.0), Vec2::new(2.5, -1.0), Vec2::new(0.5, 2.0)]);
    assert_eq!(part.material.wrap, [Wrap::Clamp; 2]);
}

#[test]
fn alpha_comes_from_the_diffuse_map_or_the_opacity_map() {
    let alphas = |statements| {
        Vec::from_iter(material(statements).texture.unwrap().pixels.iter().map(|pixel| pixel[3]))
    };
    assert_eq!(alphas("map_Kd cut.png"), [0, 255]);
    assert_eq!(alphas("map_d cut.png"), [0, 255]);
    assert_eq!(alphas("map_d t.pgm"), [0, 255]);
    for leaf in ["map_Kd cut.png", "map_d cut.png", "map_d t.pgm"] {
        assert_eq!(material(leaf).alpha_mode, AlphaMode::Mask { cutoff: 0.5 }, "{leaf}");
    }
    assert_eq!(alphas("map_Kd cut.png\nmap_d cut.png"), [0, 255]);
    assert_eq!(alphas("map_Kd t.pgm\nmap_d ./t.pgm"), [255, 255]);
    assert_eq!(alphas("map_Kd cut.png\nmap_d ./cut.png"), [0, 255]);
}

#[test]
fn textures_are_found_under_foreign_names() {
    let cases = [
        ("maps/old oak.pgm", r".\maps\\old oak.pgm"),
        ("Maps/Oak.PGM", "maps/oak.pgm"),
        ("oak.pgm", r"C:\Users\me\Desktop\oak.pgm"),
        ("maps/oak.pgm", "/no/such/project/maps/oak.pgm"),
        ("Textures/oak.pgm", "oak.pgm"),
        ("oak.pgm", "\"oak.pgm\" #wood"),
    ];
    for (file, written) in cases {
        let mut folder = Folder::new();
        folder.write(file, TEXTURE);
        assert!(part(&mut folder, &format!("map_Kd {written}")).material.texture.is_some(), "{written}");
        assert!(folder.importer.warnings().is_empty());
    }
}

#[test]
fn libraries_are_found_however_they_are_listed() {
    let cases = [
        ("my lib.mtl", "my lib.mtl"),
        ("my lib.mtl", r"gone.mtl my\ lib.mtl"),
        ("sub/lib.mtl", r"sub\LIB.mtl"),
        ("a.mtl", "before renaming.mtl"),
    ];
    for (file, written) in cases {
        let mut folder = Folder::new();
        folder.write(file, "newmtl m\rKd 0 1 0\r");
        let model = folder.model("a.obj", format!("{VERTICES}usemtl m\n{FACE}mtllib {written}"));
        assert_eq!(model.parts[0].material.color, Some(DVec3::Y), "{written}");
    }
}

#[test]
fn names_match_in_utf16_and_in_legacy_encodings() {
    let utf16 =
        |text: &str| Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let start = format!("mtllib a.mtl\n{VERTICES}usemtl ");
    let cases = [
        (utf16("newmtl grün\nKd 0 1 0"), utf16(&format!("{start}grün\n{FACE}"))),
        (
            b"newmtl \xE4\nKd 1\nnewmtl \xFC\nKd 0 1 0".to_vec(),
            [start.as_bytes(), b"\xFC\n", FACE.as_bytes()].concat(),
        ),
    ];
    for (library, model) in cases {
        let mut folder = Folder::new();
        folder.write("a.mtl", library);
        assert_eq!(folder.model("a.obj", model).parts[0].material.color, Some(DVec3::Y));
    }
}

#[test]
fn each_material_is_one_part_and_textures_are_shared() {
    let mut folder = Folder::new();
    folder.write("t.pgm", TEXTURE);
    folder.write(
        "a.mtl",
        "newmtl M #1\nKd 1 0 0\nmap_Kd t.pgm\nnewmtl M #2\nKd 0 1 0\nmap_Kd t.pgm\nnewmtl blue\nKd 0 0 1",
    );
    let faces = ["M #1", "M #2", "M #1", "Blue #sky"].map(|name| format!("usemtl {name}\n{FACE}")).concat();
    let parts = folder.model("a.obj", format!("mtllib a.mtl\n{VERTICES}{faces}")).parts;
    let found = Vec::from_iter(parts.iter().map(|part| (part.material.color.unwrap(), part.triangles.len())));
    assert_eq!(found, [(DVec3::X, 2), (DVec3::Y, 1), (DVec3::Z, 1)]);
    let [first, second] = [0, 1].map(|at| parts[at].material.texture.clone().unwrap());
    assert!(Arc::ptr_eq(&first, &second));
}

#[test]
fn what_is_missing_is_said_once_and_watched_for() {
    let mut folder = Folder::new();
    folder.write("lib.mtl", "newmtl a\nmap_Kd gone.png\nNs high\nnewmtl b\nmap_Kd gone.png");
    let text = format!(
        "mtllib lib.mtl\nmtllib gone.mtl\nmtllib gone.mtl\n{VERTICES}usemtl a\n{FACE}usemtl b\n{FACE}"
    );
    assert_eq!(folder.model("a.obj", text).triangle_count(), 2);
    let warnings = folder.importer.warnings();
    assert_eq!(warnings.len(), 3, "{warnings:?}");
    for (warning, part) in warnings.iter().zip(["lib.mtl:3: expected a number", "gone.mtl", "gone.png"]) {
        assert!(warning.contains(part), "{warning}");
    }
    for name in ["a.obj", "lib.mtl", "gone.mtl", "gone.png"] {
        assert!(folder.importer.files().contains(&folder.root.path().join(name)), "{name}");
    }
}

#[test]
fn a_texture_named_by_usemtl_has_its_rows_flipped() {
    let mut folder = Folder::new();
    let path = folder.write("t.pgm", TEXTURE);
    let part = folder.model("a.obj", format!("{VERTICES}usemtl t.pgm\n{FACE}")).parts.remove(0);
    assert_eq!(part.material.texture.unwrap().pixels, [[255; 4], [0, 0, 0, 255]]);
    assert_eq!(part.uvs, [Vec2::ZERO, Vec2::X, Vec2::Y]);
    assert_eq!(folder.importer.image(&path).unwrap().pixels, [[0, 0, 0, 255], [255; 4]]);
}

#[test]
fn blenders_colours_are_linear_light() {
    for (comment, grey) in [
        ("# Blender 4.2.0 MTL File: 'None'", 0.5),
        ("# Blender MTL File: 'a.blend'", 0.5),
        ("# By hand", 0.214),
    ] {
        let mut folder = Folder::new();
        folder.write("a.mtl", format!("{comment}\nnewmtl m\nKd 0.214 0.214 0.214\nKe 0.214 0.214 0.214"));
        let material = folder
            .model("a.obj", format!("mtllib a.mtl\n{VERTICES}usemtl m\n{FACE}"))
            .parts
            .remove(0)
            .material;
        for color in [material.color.unwrap(), material.emissive] {
            assert!(color.abs_diff_eq(DVec3::splat(grey), 0.001), "{comment}: {color}");
        }
    }
}

#[test]
fn an_emissive_map_on_black_is_drawn_unlit() {
    let found = material("Kd 0 0 0\nmap_Ke t.pgm");
    assert_eq!((found.lighting, found.color), (Lighting::Emissive, Some(DVec3::ONE)));
    assert_eq!(found.texture.unwrap().pixels, [[0, 0, 0, 255], [255; 4]]);
}

#[test]
fn maps_that_are_not_drawn_are_named_in_one_warning() {
    let mut folder = Folder::new();
    part(&mut folder, "map_Bump -bm 1 n.png\nnorm n.png\nmap_Ks s.png\nbump n.png");
    let [warning] = folder.importer.warnings() else { panic!("{:?}", folder.importer.warnings()) };
    assert!(warning.ends_with("a.obj: left out: bump maps, normal maps, specular maps"), "{warning}");
}

#[test]
fn a_tgas_undeclared_alpha_counts_only_as_an_opacity_map() {
    let mut file = encode(&[[9, 9, 9, 0], [9, 9, 9, 255]], ImageFormat::Tga);
    file[17] &= 0xF0;
    for (statements, alpha) in [("map_Kd t.tga", 255), ("map_Kd t.tga\nmap_d t.tga", 0), ("map_d t.tga", 0)] {
        let mut folder = Folder::new();
        folder.write("t.tga", &file);
        assert_eq!(
            part(&mut folder, statements).material.texture.unwrap().pixels[0][3],
            alpha,
            "{statements}"
        );
    }
}
