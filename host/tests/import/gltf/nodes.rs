//! Nodes, instances, skins and morph targets.

use std::f32::consts::FRAC_1_SQRT_2;

use fixel_host::model::Model;
use glam::{DVec3, Mat4, Vec3};
use serde_json::{Value, json};

use super::{add_floats, add_view, edited, import, primitive, push};
use crate::Folder;

const QUARTER_TURN_ABOUT_X: [f32; 4] = [FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2];

#[track_caller]
fn assert_positions(model: &Model, expected: &[[f64; 3]]) {
    let found = &model.parts[0].positions;
    let is_close = |(found, expected): (&DVec3, &[f64; 3])| found.abs_diff_eq(DVec3::from(*expected), 1e-6);
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_close), "{found:?}");
}

#[test]
fn nodes_place_each_instance_and_a_mirror_keeps_the_front() {
    let model = import(|document| {
        document["nodes"] = json!([
            {"translation": [0, 0, 5], "children": [1, 2]},
            {"mesh": 0, "scale": [-2, 1, 1]},
            {"mesh": 0, "translation": [3, 0, 0]},
        ]);
    });
    assert_eq!(
        (model.bounds(), model.area()),
        ([DVec3::new(-2.0, 0.0, 5.0), DVec3::new(4.0, 1.0, 5.0)], 3.0)
    );
    let part = &model.parts[0];
    for [a, b, c] in part.triangles.iter().map(|triangle| triangle.map(|at| part.positions[at as usize])) {
        assert!((b - a).cross(c - a).z > 0.0);
    }
    assert_eq!(part.normals, [Vec3::Z; 8]);
}

/// Two joints. The second is bound at y = 1, and then moved to (0, 1, 2) and turned. The square's own node
/// is scaled, which must not matter.
fn skinned(weights: [[f32; 4]; 4]) -> Model {
    import(|document| {
        let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)].map(|bind| bind.to_cols_array());
        document["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": add_floats(document, &binds)}]);
        // The joints are in no scene.
        document["nodes"] = json!([
            {"mesh": 0, "skin": 0, "scale": [9, 9, 9]},
            {"children": [2], "translation": [0, 0, 1]},
            {"translation": [0, 1, 1], "rotation": QUARTER_TURN_ABOUT_X},
        ]);
        let view = add_view(document, &[0, 1, 99, 99].repeat(4));
        let joints = json!({"bufferView": view, "componentType": 5121, "type": "VEC4", "count": 4});
        primitive(document)["attributes"]["JOINTS_0"] = push(document, "accessors", joints);
        primitive(document)["attributes"]["WEIGHTS_0"] = add_floats(document, &weights);
    })
}

#[test]
fn a_skin_blends_the_pose_of_its_joints() {
    let model = skinned([[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 1., 0., 0.], [0.25, 0.25, 0., 0.]]);
    assert_positions(&model, &[[0., 0., 1.], [1., 1., 1.], [0., 1., 2.], [1., 1., 1.5]]);
    let normals = [Vec3::Z, Vec3::NEG_Y, Vec3::NEG_Y, Vec3::new(0.0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2)];
    assert!(
        model.parts[0].normals.iter().zip(normals).all(|(found, normal)| found.abs_diff_eq(normal, 1e-6))
    );
}

#[test]
fn a_vertex_without_usable_weights_follows_its_first_joint() {
    let model = skinned([[0.0; 4], [f32::NAN; 4], [0.0; 4], [f32::NAN; 4]]);
    assert_positions(&model, &[[0., 0., 1.], [1., 0., 1.], [0., 1., 1.], [1., 1., 1.]]);
}

#[test]
fn morph_weights_come_from_the_node_or_else_the_mesh() {
    let morphed = |node_weights: Value| {
        import(|document| {
            let taller = add_floats(document, &[[0., 0., 0.], [0., 0., 0.], [0., 2., 0.], [0., 2., 0.]]);
            let nearer = add_floats(document, &[[0., 0., 1.]; 4]);
            primitive(document)["targets"] = json!([{"POSITION": taller}, {"POSITION": nearer}]);
            document["meshes"][0]["weights"] = json!([0.5, 0]);
            document["nodes"][0] = json!({"mesh": 0, "scale": [2, 2, 2], "weights": node_weights});
        })
    };
    assert_eq!(morphed(Value::Null).bounds()[1], DVec3::new(2.0, 4.0, 0.0));
    assert_eq!(morphed(json!([1, -1])).bounds()[1], DVec3::new(2.0, 6.0, -2.0));
}

#[test]
fn gpu_instances_are_placed_inside_their_node() {
    let model = import(|document| {
        document["accessors"][4]["count"] = json!(3);
        let attributes = json!({
            "TRANSLATION": add_floats(document, &[[0., 0., 0.], [5., 0., 0.]]),
            "ROTATION": add_floats(document, &[[0., 0., 0., 1.], QUARTER_TURN_ABOUT_X]),
            "SCALE": add_floats(document, &[[1., 1., 1.], [1., 3., 1.]]),
            "_COLOR_0": add_floats(document, &[[1., 0., 0.], [0., 0., 1.]]),
        });
        document["nodes"][0] = json!({"mesh": 0, "scale": [2, 1, 1], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    });
    assert_positions(
        &model,
        &[[0., 0., 0.], [2., 0., 0.], [0., 1., 0.], [10., 0., 0.], [12., 0., 0.], [10., 0., 3.]],
    );
    assert_eq!(model.parts[0].colors, [[Vec3::X; 3], [Vec3::Z; 3]].concat());
}

#[test]
fn an_invisible_node_hides_its_descendants() {
    let model = import(|document| {
        let visibility = |visible| json!({"KHR_node_visibility": {"visible": visible}});
        document["nodes"] = json!([
            {"mesh": 0, "children": [1]},
            {"mesh": 0, "children": [2], "translation": [2, 0, 0], "extensions": visibility(false)},
            {"mesh": 0, "translation": [2, 0, 0], "extensions": visibility(true)},
        ]);
    });
    assert_eq!((model.triangle_count(), model.bounds()[1].x), (2, 1.0));
}

#[test]
fn a_small_file_cannot_ask_for_millions_of_copies() {
    fn zeros(document: &mut Value, kind: &str, component: u32, count: u32) -> Value {
        push(document, "accessors", json!({"componentType": component, "type": kind, "count": count}))
    }
    let edits: [fn(&mut Value); 4] = [
        // Under the limit in triangles, but without normals they share no vertices.
        |document| {
            primitive(document)["attributes"] = json!({"POSITION": 0});
            primitive(document)["indices"] = zeros(document, "SCALAR", 5125, 3_000_000);
        },
        |document| {
            let attributes = json!({"TRANSLATION": zeros(document, "VEC3", 5126, 5_000_000)});
            document["nodes"][0]["extensions"] =
                json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
        },
        |document| {
            document["meshes"][0]["primitives"] = json!(vec![primitive(document).clone(); 1000]);
            document["nodes"] = json!(vec![json!({"mesh": 0}); 5000]);
            document["scenes"][0]["nodes"] = (0..5000).collect();
        },
        |document| primitive(document)["indices"] = zeros(document, "SCALAR", 5125, 30_000_000),
    ];
    for edit in edits {
        let refusal = Folder::new().refusal("a.gltf", edited(edit));
        assert!(refusal.contains("in copies of meshes: the limit is"), "{refusal}");
    }
}
