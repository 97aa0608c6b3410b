//! What a bake's reductions must leave alone.

use std::fmt::Write;
use std::fs;

use fixel_host::bake::{Baked, Report};
use fixel_host::build::{Bake, Format};
use fixel_host::render::{Player, RenderOptions};
use tempfile::TempDir;

use crate::scene;

pub fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn bake(folder: &TempDir, name: &str) -> Bake {
    Bake::new(folder.path().join(name), [64, 64], Format::Rgb888)
}

fn picture(baked: &Baked) -> Vec<u8> {
    Player::new(baked, RenderOptions::default()).unwrap().draw(0, 1).unwrap().to_vec()
}

/// A wall of 6 by 4 squares. `uvs` gives the left and right u of each, in a row of 256 unrelated colours.
fn wall(uvs: impl Fn(u32) -> [f64; 2]) -> TempDir {
    let mut obj = String::from("mtllib wall.mtl\nusemtl paint\n");
    for square in 0..24 {
        for (right, up) in [(0, 0), (1, 0), (1, 1), (0, 1)] {
            let u = uvs(square)[right as usize];
            writeln!(obj, "v {} {} 0\nvt {u} 0.5", square % 6 + right, square / 6 + up).unwrap();
        }
        obj += "f -4/-4 -3/-3 -2/-2 -1/-1\n";
    }
    let colors = (0..=255_u8).flat_map(|texel| [37, 101, 201].map(|step| texel.wrapping_mul(step)));
    let image: Vec<u8> = b"P6 256 1 255\n".iter().copied().chain(colors).collect();
    folder(&[
        ("wall.obj", obj.as_bytes()),
        ("wall.mtl", b"newmtl paint\nmap_Kd row.ppm"),
        ("row.ppm", &image),
    ])
}

fn swatch(square: u32) -> [f64; 2] {
    [(f64::from(square) + 100.5) / 256.0; 2]
}

#[test]
fn a_voxel_model_keeps_its_colours_however_its_texture_is_reduced() {
    let wall = wall(swatch);
    let bake = || bake(&wall, "wall.obj");
    let whole = picture(&bake().max_texture(256).run().baked.unwrap());
    for reduced in [bake(), bake().max_texture(4), bake().max_texture(256).palette(4)] {
        let outcome = reduced.run();
        assert!(picture(&outcome.baked.unwrap()) == whole && outcome.warnings.is_empty());
    }
}

#[test]
fn swatches_are_parted_from_faces_with_a_real_texture() {
    let wall = wall(|square| if square == 0 { [0.0, 1.0] } else { swatch(square) });
    let [whole, reduced] =
        [256, 16].map(|side| bake(&wall, "wall.obj").max_texture(side).run().baked.unwrap());
    let parts = scene(&reduced).objects;
    let facts = parts.iter().map(|part| (part.mesh.triangle_count(), part.material.texture.unwrap().size()));
    assert_eq!(facts.collect::<Vec<_>>(), [(2, [16, 1]), (46, [8, 4])]);
    let (whole, reduced) = (picture(&whole), picture(&reduced));
    let changed = whole.chunks(3).zip(reduced.chunks(3)).filter(|(a, b)| a != b).count();
    assert!((1..100).contains(&changed), "{changed} pixels changed, and one square has under 100");
}

#[test]
fn a_box_beside_a_dense_model_stays_whole() {
    let text =
        br#"{"object": [{"shape": "cube"}, {"shape": "sphere", "segments": 64, "position": [2, 0, 0]}]}"#;
    let baked = bake(&folder(&[("pair.json", text)]), "pair.json").max_triangles(200).run().baked.unwrap();
    let counts: Vec<_> = scene(&baked).objects.iter().map(|object| object.mesh.triangle_count()).collect();
    assert!(counts[0] == 12 && (180..=188).contains(&counts[1]), "{counts:?}");
}

#[test]
fn points_are_kept_and_the_faces_beside_them_simplified() {
    let cloud: String = (0..600).map(|point| format!("v {} {} 0\np -1\n", point % 30, point / 30)).collect();
    let both = br#"{"object": [{"path": "cloud.obj"}, {"shape": "sphere"}]}"#;
    let folder = folder(&[("cloud.obj", cloud.as_bytes()), ("both.json", both)]);
    let triangles = |bake: Bake| Report::of(&bake.run().baked?.pack()).map(|report| report.triangles);
    assert_eq!(triangles(bake(&folder, "cloud.obj")).unwrap(), 600);
    assert!((690..=700).contains(&triangles(bake(&folder, "both.json").max_triangles(700)).unwrap()));
    let error = triangles(bake(&folder, "both.json").max_triangles(600)).unwrap_err();
    assert!(error.cause.contains("600 lines and points"), "{error}");
}

#[test]
fn objects_that_stand_a_model_upright_share_one_mesh() {
    let text = br#"{"object": [{"shape": "cylinder", "up": "z"}, {"shape": "cylinder", "up": "z"}]}"#;
    let baked = bake(&folder(&[("pair.json", text)]), "pair.json").run().baked.unwrap();
    let objects = scene(&baked).objects;
    assert_eq!(objects[0].mesh.words().as_ptr(), objects[1].mesh.words().as_ptr());
}
