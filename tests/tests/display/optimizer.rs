//! The bake's optimiser: what it saves, what it leaves alone, and that the picture stays.

use std::fmt::Write;

use fixel::scene::{Cull, Shading};
use fixel_host::bake::Baked;
use fixel_host::build::{Bake, Format};
use fixel_host::compare::Difference;
use fixel_host::import::Importer;
use fixel_host::reference;
use fixel_host::render::{Player, RenderOptions, to_rgb};
use fixel_host::world::{LoadOptions, World};

use crate::fitting::folder;
use crate::scene;

const SIDE: usize = 96;

/// A 64x64 atlas in columns of 16: a gradient, another gradient, one colour, and noise.
fn atlas() -> Vec<u8> {
    let texel = |at: u32| {
        let (x, y) = ((at % 64) as u8, (at / 64) as u8);
        match x / 16 {
            0 => [200, 60 + 2 * y, 40],
            1 => [30 + y, 90, 250 - 2 * y],
            2 => [40, 180, 90],
            _ => [0, 8, 16].map(|shift| (at.wrapping_mul(0x9E37_79B9) >> 8 >> shift) as u8),
        }
    };
    b"P6 64 64 255\n".iter().copied().chain((0..64 * 64).flat_map(texel)).collect()
}

/// A unit box at `[x, y]`, whose sides run up the atlas's `column`. Its faces are +x, -x, +z, -z, top and bottom.
fn boxed([x, y]: [f64; 2], size: f64, column: u32, faces: usize) -> String {
    const FACES: [[u32; 4]; 6] =
        [[1, 3, 7, 5], [0, 4, 6, 2], [4, 5, 7, 6], [0, 2, 3, 1], [2, 6, 7, 3], [0, 1, 5, 4]];
    let mut obj = String::from("mtllib kit.mtl\nusemtl kit\ns off\n");
    for corners in &FACES[..faces] {
        for corner in corners {
            let [right, up, front] = [0, 1, 2].map(|axis| f64::from(corner >> axis & 1) - 0.5);
            writeln!(obj, "v {} {} {}", x + right * size, y + up * size, front * size).unwrap();
            writeln!(obj, "vt {} {}", (f64::from(column) + 0.5 + right / 2.0) / 4.0, 0.5 + 0.8 * up).unwrap();
        }
        obj += "f -4/-4 -3/-3 -2/-2 -1/-1\n";
    }
    obj
}

/// The optimised pack of `input`, whose picture is no further from the reference than that of the pack as written.
#[track_caller]
fn optimized(input: &str, obj: &str, json: &str) -> Baked {
    let folder = folder(&[
        ("kit.obj", obj.as_bytes()),
        ("kit.mtl", b"newmtl kit\nmap_Kd atlas.ppm"),
        ("atlas.ppm", &atlas()),
        ("scene.json", json.as_bytes()),
    ]);
    let bake = Bake::new(folder.path().join(input), [SIDE as u32; 2], Format::Rgb565);
    let [new, old] = [bake.clone(), bake.as_written()].map(|bake| bake.run().baked.unwrap());
    let size = Some((SIDE as u32, SIDE as u32));
    let options = LoadOptions { size, ..LoadOptions::default() };
    let world = World::load(&folder.path().join(input), &mut Importer::default(), options).unwrap();
    for frame in 0..5 {
        let exact = reference::render(&world, frame, 5, Some(1));
        assert!(exact.chunks(3).any(|pixel| pixel != &exact[..3]));
        let [new, old] = [&new, &old].map(|baked| {
            let mut player = Player::new(baked, RenderOptions::default()).unwrap();
            let drawn = to_rgb(Format::Rgb565, SIDE, SIDE, player.draw(frame, 5).unwrap());
            Difference::between(&drawn, &exact).unwrap().share_over(14)
        });
        assert!(new <= old + 0.002, "frame {frame}: {new} of the pixels are wrong, and {old} as written");
    }
    new
}

fn shadings(baked: &Baked) -> Vec<Shading> {
    scene(baked).objects.iter().map(|object| object.material.shading).collect()
}

fn textured(baked: &Baked) -> Vec<bool> {
    scene(baked).objects.iter().map(|object| object.material.texture.is_some()).collect()
}

#[test]
fn gradient_swatches_become_vertex_colours() {
    let baked = optimized("kit.obj", &(boxed([0.0, 0.0], 1.0, 0, 6) + &boxed([1.2, 0.0], 1.0, 1, 6)), "");
    assert_eq!(textured(&baked), [false]);
    assert!(baked.bytes().len() < 2000);
}

#[test]
fn a_plain_swatch_becomes_the_materials_colour() {
    let baked = optimized("kit.obj", &boxed([0.0, 0.0], 1.0, 2, 6), "");
    assert_eq!(scene(&baked).objects[0].material.color.to_rgb888(), [40, 180, 90]);
}

#[test]
fn faces_with_a_real_texture_keep_it() {
    let with_detail =
        |size| optimized("kit.obj", &(boxed([0.0, 0.0], 1.0, 0, 6) + &boxed([1.2, 0.0], size, 3, 6)), "");
    assert_eq!(textured(&with_detail(0.3)), [true, false]);
    assert_eq!(textured(&with_detail(1.0)), [true]);
}

#[test]
fn a_painted_models_base_colour_needs_no_texture() {
    // A sheet of 24x24 cells that runs from the atlas's plain column into its noise.
    let mut obj = String::from("mtllib kit.mtl\nusemtl kit\n");
    for (column, row) in (0..25 * 25).map(|at| (f64::from(at % 25) / 24.0, f64::from(at / 25) / 24.0)) {
        writeln!(obj, "v {column} {row} 0\nvt {} {}", 0.52 + 0.35 * column, 0.1 + 0.8 * row).unwrap();
    }
    for a in (0..24 * 24).map(|cell| 1 + cell + cell / 24) {
        let [b, c, d] = [a + 1, a + 26, a + 25];
        writeln!(obj, "f {a}/{a} {b}/{b} {c}/{c} {d}/{d}").unwrap();
    }
    let with_filter = |filter| {
        let render = format!(r#"{{"filter": "{filter}", "cull": "none"}}"#);
        optimized(
            "scene.json",
            &obj,
            &format!(r#"{{"object": [{{"path": "kit.obj"}}], "render": {render}}}"#),
        )
    };
    assert_eq!(textured(&with_filter("bilinear")), [true, false]);
    assert_eq!(textured(&with_filter("nearest")), [true]);
}

#[test]
fn hidden_backs_are_culled_and_visible_ones_stay() {
    let facts = |obj: String| {
        let baked = optimized("kit.obj", &obj, "");
        let object = scene(&baked).objects[0];
        (object.material.cull, object.mesh.triangle_count())
    };
    // A box without a bottom is sunk into another, which hides its inside.
    assert_eq!(facts(boxed([0.0, 0.0], 1.0, 0, 6) + &boxed([0.0, 0.6], 0.5, 1, 5)), (Cull::Back, 22));
    // A small flag beside a box gets a second side.
    assert_eq!(facts(boxed([0.0, 0.0], 1.0, 0, 6) + &boxed([1.0, 0.0], 0.5, 1, 1)), (Cull::Back, 16));
    // A box that can be looked into stays two-sided.
    assert_eq!(facts(boxed([0.0, 0.0], 1.0, 0, 5)), (Cull::None, 10));
}

#[test]
fn a_sky_box_and_glass_stay_two_sided() {
    let json = r#"{"camera": {"position": [0, 1, 4]}, "render": {"cull": "none"}, "object": [
        {"shape": "cube", "scale": 12}, {"shape": "cube", "opacity": 0.5}, {"shape": "cube", "position": [1.5, 0, 0]}]}"#;
    let baked = optimized("scene.json", "", json);
    let culls: Vec<_> = scene(&baked).objects.iter().map(|object| object.material.cull).collect();
    assert_eq!(culls, [Cull::None, Cull::None, Cull::Back]);
}

#[test]
fn shading_is_lowered_only_where_the_picture_stays() {
    let under = |light: &str| {
        let json = format!(
            r#"{{"camera": {{"position": [0, 2, 5]}}, "light": [{{"type": "AmbientLight", "color": 0.3}}, {light}], "object": [
            {{"shape": "plane", "scale": 4, "position": [0, -0.5, 0]}},
            {{"shape": "sphere", "segments": 64, "position": [-1.2, 0, 0]}},
            {{"shape": "sphere", "segments": 8, "specular": 1, "position": [1.2, 0, 0]}}]}}"#
        );
        shadings(&optimized("scene.json", "", &json))
    };
    let sun = r#"{"type": "DirectLight", "direction": [-1, -2, -2], "color": 0.7}"#;
    assert_eq!(under(sun), [Shading::Flat, Shading::Gouraud, Shading::Phong]);
    let lamp = r#"{"type": "PointLight", "position": [0.5, 1, 2], "color": 3}"#;
    assert_eq!(under(lamp), [Shading::Phong, Shading::Gouraud, Shading::Phong]);
}

#[test]
fn toon_shading_is_lowered_on_flat_and_on_dense_meshes() {
    let json = r#"{"camera": {"position": [0, 2, 5]}, "render": {"shading": "toon"}, "object": [
        {"shape": "cube", "position": [-1.2, 0, 0]}, {"shape": "sphere", "segments": 64},
        {"shape": "sphere", "segments": 5, "position": [1.2, 0, 0]}]}"#;
    let lowered = shadings(&optimized("scene.json", "", json));
    assert_eq!(lowered, [Shading::FlatToon, Shading::GouraudToon, Shading::Toon]);
}
