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
