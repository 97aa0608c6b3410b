use glam::{DVec3, Vec3};

use crate::Folder;

const TETRAHEDRON: [[[f32; 3]; 3]; 4] = {
    let [o, x, y, z] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    [[o, y, x], [o, x, z], [o, z, y], [x, y, z]]
};

fn binary(count: u32) -> Vec<u8> {
    let mut file = format!("{:79}\n", "solid but binary").into_bytes();
    file.extend(count.to_le_bytes());
    for corners in TETRAHEDRON {
        file.extend([0; 12]);
        file.extend(corners.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
        file.extend([0; 2]);
    }
    file
}

/// One nameless solid for each facet.
fn ascii() -> String {
    let solid = |corners: [[f32; 3]; 3]| {
        let vertices = corners.map(|[x, y, z]| format!("  vertex {x:e} {y} {z}\n")).concat();
        format!("solid\nfacet normal nan 0 0\n outer loop\n{vertices} endloop\nendfacet\nendsolid\n")
    };
    TETRAHEDRON.map(solid).concat()
}

#[test]
fn every_dialect_gives_the_same_solid() {
    let texts = [ascii(), ascii().to_uppercase().replace('\n', "\r\n"), ascii().replace('\n', "\r") + "\0"];
    let utf16 = format!("\u{feff}{}", ascii()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in texts.map(String::into_bytes).into_iter().chain([utf16, binary(4), binary(0)]) {
        let model = Folder::new().model("a.stl", file);
        assert_eq!((model.triangle_count(), model.parts[0].positions.len()), (4, 12));
        assert!(model.is_closed());
    }
}

#[test]
fn damage_is_refused() {
    let refusal = |file: &[u8]| Folder::new().refusal("a.stl", file);
    assert_eq!(
        refusal(&binary(u32::MAX)),
        "a.stl: the header claims 4294967295 triangles, but the file holds 4"
    );
    assert_eq!(
        refusal(ascii().replace("1e0", "x").as_bytes()),
        "a.stl:6: a vertex needs three finite numbers"
    );
    assert!(refusal(ascii().split("endloop").next().unwrap().as_bytes()).contains("middle of a facet"));
}

#[test]
fn ascii_may_break_its_lines_and_end_words_anywhere() {
    let spaced = ascii()
        .replace("endloop", "end loop")
        .replace("endfacet", "end facet")
        .replace("endsolid", "end solid");
    let one_line_each = ascii().replace("\n ", " ").replace("\nendfacet", " endfacet");
    let named = ascii().replace("solid", "solid vertex 1 of 2");
    for text in [spaced, one_line_each, ascii().replace('\n', " "), named] {
        let model = Folder::new().model("a.stl", &text);
        assert!(model.triangle_count() == 4 && model.is_closed(), "{text}");
    }
}

#[test]
fn facets_past_the_count_are_read_but_padding_and_notes_are_not() {
    let trailers =
        [vec![], vec![0; 120], b"Exported by a program that signs its files at some length. ".repeat(2)];
    for (count, trailer) in
        [1, 4].into_iter().flat_map(|count| trailers.iter().map(move |bytes| (count, bytes)))
    {
        let model = Folder::new().model("a.stl", [&binary(count), &trailer[..]].concat());
        assert!(model.triangle_count() == 4 && model.is_closed());
    }
}

#[test]
fn facet_colours_follow_the_convention_that_the_header_shows() {
    let colors = |header: &[u8], words: [u16; 4]| {
        let mut file = binary(4);
        file[..header.len()].copy_from_slice(header);
        for (facet, word) in file[84..].chunks_mut(50).zip(words) {
            facet[48..].copy_from_slice(&word.to_le_bytes());
        }
        let part = Folder::new().model("a.stl", file).parts.remove(0);
        let of_facet = part.triangles.iter().filter_map(|corners| part.colors.get(corners[0] as usize));
        (part.material.color, Vec::from_iter(of_facet.copied()))
    };
    let [red, green, blue, grey] = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::splat(0.9)];
    assert_eq!(colors(b"", [0xFC00, 0x83E0, 0x801F, 0]), (None, vec![red, green, blue, grey]));
    assert_eq!(
        colors(b"COLOR=\0\xFF\0\xFF", [0x001F, 0x7C00, 0x8000, 0xFFFF]),
        (None, vec![red, blue, green, green])
    );
    assert_eq!(colors(b"COLOR=\xFF\0\0\xFF", [0; 4]), (Some(DVec3::X), vec![]));
    for spare in [0, 0x2020, 0x8000] {
        assert_eq!(colors(b"", [spare; 4]), (None, vec![]));
    }
}
