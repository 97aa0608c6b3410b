use std::sync::Arc;

use fixel_host::model::Model;
use glam::{DVec3, Vec2, Vec3};

use crate::Folder;

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n";
const SIDES: &str =
    "f -5 -6 -7 -8\nf -4 -3 -2 -1\nf -8 -7 -3 -4\nf -7 -6 -2 -3\nf -6 -5 -1 -2\nf -5 -8 -4 -1\n";

fn obj(text: impl AsRef<[u8]>) -> Model {
    Folder::new().model("a.obj", text)
}

fn vertex_count(text: String) -> usize {
    obj(text).parts[0].positions.len()
}

#[test]
fn a_cube_is_measured_without_its_unused_vertices() {
    let cube = obj(format!("v 9 9 9\nv nan 0 0\n{CORNERS}{SIDES}l 1 3\np 1\nf 1 3\nf 1 1 3\n"));
    assert_eq!((cube.triangle_count(), cube.area(), cube.bounds()), (12, 6.0, [DVec3::ZERO, DVec3::ONE]));
}

#[test]
fn closed_means_watertight_and_wound_outward() {
    let inside_out = CORNERS.replace("v 1", "v -1").replace("v 0", "v -0.5");
    assert!(obj(format!("{CORNERS}{}", SIDES.replace("f -8", "usemtl other\nf -8"))).is_closed());
    assert!(obj(format!("{CORNERS}f 1 2 3\nf 3 2 1")).is_closed(), "a sheet with both sides");
    assert!(!obj(format!("{CORNERS}{}", SIDES.replace("f -4 -3 -2 -1", ""))).is_closed());
    assert!(!obj(format!("{CORNERS}{}", SIDES.replace("f -4 -3 -2 -1", "f -1 -2 -3 -4"))).is_closed());
    assert!(!obj(format!("{CORNERS}{SIDES}{inside_out}{SIDES}")).is_closed());
}

#[test]
fn convex_polygons_fan_from_their_first_corner() {
    let part = &obj("v 0 0 0\nv 2 0 0\nv 3 1 0\nv 2 2 0\nv 0 2 0\nf 1 2 3 4 5").parts[0];
    assert_eq!(part.triangles, [[0, 1, 2], [0, 2, 3], [0, 3, 4]]);
}

#[test]
fn concave_polygons_keep_area_and_winding_in_any_plane() {
    let outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    for (axis, sign) in [(0, 1), (1, 1), (2, 1), (0, -1), (1, -1), (2, -1)] {
        // The face comes before its vertices.
        let mut text = String::from("f 1 2 3 4 5 6 7 8\n");
        for (a, b) in outline {
            let mut point = [6_000_000; 3];
            point[(axis + 1) % 3] += a;
            point[(axis + 2) % 3] += b * sign;
            text += &format!("v {}.25 {}.25 {}.25\n", point[0], point[1], point[2]);
        }
        let model = obj(text);
        assert_eq!(model.area(), 7.0);
        assert!(model.parts[0].normals.iter().all(|&normal| normal == Vec3::AXES[axis] * sign as f32));
    }
}

#[test]
fn smoothing_groups_decide_which_faces_share_normals() {
    assert_eq!(vertex_count(format!("{CORNERS}{SIDES}")), 24);
    assert_eq!(vertex_count(format!("{CORNERS}s off\n{SIDES}")), 24);
    assert_eq!(vertex_count(format!("{CORNERS}s 1\n{SIDES}")), 8);
    assert_eq!(vertex_count(format!("{CORNERS}s 1\n{}", SIDES.replace("f -8", "s 2\nf -8"))), 16);
}

#[test]
fn a_shallow_ridge_is_smoothed_by_area_and_position() {
    let ridge = "v 0 0 0\nv 0 1 0\nv -1 0 0\nv 0 0 0\nv 0 1 0\nv 3 0 -1\nf 1 2 3\nf 4 6 5\n";
    let part = &obj(ridge).parts[0];
    assert_eq!(part.positions.len(), 4);
    assert!(part.normals[0].abs_diff_eq(Vec3::new(1.0, 0.0, 4.0).normalize(), 1e-6));
    assert_eq!(vertex_count(format!("s off\n{ridge}")), 6);
}

#[test]
fn each_side_of_a_smoothed_sheet_keeps_its_normal() {
    let part = &obj(format!("{CORNERS}s 1\nf 1 2 3\nf 3 2 1")).parts[0];
    assert_eq!(part.normals, [[Vec3::Z; 3], [Vec3::NEG_Z; 3]].concat());
}

#[test]
fn only_broken_normals_are_replaced() {
    let part = &obj(format!("{CORNERS}vn 0 3 4\nvn 0 0 0\nvn nan 0 1\nf 1//1 2//2 3//3 4//4")).parts[0];
    assert!(part.normals[0].abs_diff_eq(Vec3::new(0.0, 0.6, 0.8), 1e-6));
    assert_eq!(part.normals[1..], [Vec3::Z; 3]);
}

#[test]
fn uvs_are_kept_without_a_texture_and_welded_by_value() {
    let part = &obj(format!("{CORNERS}vt 0.5 2\nvt 0.5 2\nf 1/1 2/1 3/1\nf 1/2 3/2 4")).parts[0];
    assert_eq!(part.uvs, [Vec2::new(0.5, 2.0), Vec2::new(0.5, 2.0), Vec2::new(0.5, 2.0), Vec2::ZERO]);
    assert!(obj(format!("{CORNERS}f 1/1 2/2 3/3")).parts[0].uvs.is_empty());
}

#[test]
fn vertex_colours_in_each_dialect() {
    let colors = |[a, b, c]: [&str; 3]| {
        obj(format!("v 0 0 0 {a}\nv 1 0 0 {b}\nv 0 1 0 {c}\nf 1 2 3")).parts.remove(0).colors
    };
    let expected = [Vec3::X, Vec3::ONE, Vec3::Z];
    assert_eq!(colors(["1 0 0", "", "0 0 1"]), expected);
    assert_eq!(colors(["255 0 0", "255 255 255", "0 0 255"]), expected);
    assert_eq!(colors(["", "", "\n#MRGB ffff0000ffffffff\n#MRGB ff0000ff"]), expected);
    assert_eq!(colors(["4 0 0", "1 1 1", "0 0 1.5"]), expected);
    assert_eq!(colors(["1 1 1"; 3]), []);
    assert_eq!(colors(["0 0 0"; 3]), []);
}

#[test]
fn refusals_name_file_line_and_cause() {
    let refusal = |text: &str| Folder::new().refusal("a.obj", text);
    assert!(refusal("v 0 0 0\nf 1 1 4000000000").starts_with("a.obj:2: vertex index out of range"));
    assert_eq!(refusal("v 0 0 0\nv 1 inf 0\nv 0 1 0\nf 1 2 3"), "a.obj:2: a number is NaN or infinite");
    assert_eq!(refusal("v 0 0 0\nl 1"), "a.obj: the model has no faces to draw");
    assert!(refusal("v 0 0 0\nv 1e300 0 0\nv 0 1 0\nf 1 2 3").contains("too large"));
    assert!(refusal("surf 0 1 0 1 1 2 3 4").contains("free-form"));
    assert!(Folder::new().refusal("a.fbx", "").contains("expected .obj"));
}

#[test]
fn a_file_is_read_once() {
    let mut folder = Folder::new();
    let path = folder.write("A.OBJ", format!("{CORNERS}{SIDES}"));
    assert!(Arc::ptr_eq(&folder.importer.model(&path).unwrap(), &folder.importer.model(&path).unwrap()));
    assert_eq!(folder.importer.files(), [path]);
}

#[test]
fn a_file_without_faces_is_its_lines_and_points() {
    let model = obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nv nan 0 0\nl 1 2 3\np 3 4\n");
    assert!(model.parts[0].is_lines);
    assert_eq!(model.parts[0].triangles, [[0, 1, 1], [1, 2, 2], [2, 2, 2]]);
}
