//! `fixel bake -o ship.c`. `.ci/c` compiles and runs what it writes.

use crate::Folder;

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn a_c_file_holds_the_pack_and_only_the_code_that_is_asked_for() {
    let folder = Folder::new();
    folder.ok("bake scene.json -o ship.fxl --format rgb565");
    folder.ok("bake scene.json -o ship.c --format rgb565 --rows 8");
    let code = text(&folder, "ship.c");
    let words = code.split_once("ship_words[] = {").unwrap().1.split_once('}').unwrap().0.split_whitespace();
    let bytes = words.flat_map(|word| u32::from_str_radix(&word[2..10], 16).unwrap().to_le_bytes());
    assert!(bytes.eq(folder.read("ship.fxl")));
    assert!(text(&folder, "ship.h").contains("#define SHIP_COLOR_BYTES 1024\n"));
    assert!(code.matches("&fixel_fast_program_").count() == 1 && !code.contains("_lines_"));
    folder.ok("bake scene.json -o ship.c --format rgb565 --styles point-cloud,FOG");
    assert!(["_lines_", "_fog_"].iter().all(|piece| text(&folder, "ship.c").contains(piece)));
}

#[test]
fn names_stay_text_in_c() {
    let folder = Folder::new();
    let names = ["*/ int x; /*\n#error \\", "a b", "a-b", "2"];
    let objects = names.map(|name| serde_json::json!({"name": name, "shape": "sphere"}));
    folder.write("odd.json", serde_json::json!({"object": objects}).to_string());
    folder.ok("bake odd.json -o 3d-#ship.c --format rgb565 --size 32x32");
    let header = text(&folder, "3d-#ship.h");
    for constant in ["INT_X_ERROR 0u", "A_B 1u", "A_B_2 2u", "2 3u"] {
        assert!(header.contains(&format!("\n#define PACK_3D_SHIP_OBJECT_{constant}\n")), "{header}");
    }
    let both = header + &text(&folder, "3d-#ship.c");
    assert!(!both.contains("#error") && !both.contains("#ship") && both.contains("pack_3d_ship_pack"));
}

#[test]
fn a_c_file_that_cannot_be_written_whole_changes_nothing() {
    let folder = Folder::new();
    folder.write("mine.h", "int mine;\n");
    folder.refused("bake scene.json -o mine.c --format rgb565", "mine.h: was not written by");
    std::fs::create_dir(folder.path("folder.c")).unwrap();
    folder.refused("bake scene.json -o folder.c --format rgb565", "not an ordinary file");
    folder.refused("bake scene.json -o Fixel.c --format rgb565", "the library's header");
    folder.refused("bake scene.json -o ship.c --format rgb565 --styles fgo", "expected one of height-field");
    folder.refused("bake scene.json -o ship.fxl --format rgb565 --styles fog", "is for a .c file");
}
