//! Rigs and clips with the faults that real files have. Each either draws sensibly or is refused with its cause.

use fixel_host::bake::{BakeOptions, bake};
use fixel_host::compare::Difference;
use fixel_host::reference;
use fixel_host::render::{Player, RenderOptions};
use fixel_host::world::{LoadOptions, MotionOptions, World};
use serde_json::{Value, json};

use super::{add_floats, add_view, edited, primitive, push};
use crate::Folder;

type Edit = fn(&mut Value);

fn scalars(document: &mut Value, numbers: &[f32]) -> Value {
    let view = add_view(document, bytemuck::cast_slice(numbers));
    let accessor =
        json!({"bufferView": view, "componentType": 5126, "type": "SCALAR", "count": numbers.len()});
    push(document, "accessors", accessor)
}

fn set_keys(document: &mut Value, times: &[f32], heights: &[f32]) {
    let values = Vec::from_iter(heights.iter().map(|&height| [0.0, height, 0.0]));
    let sampler = json!({"input": scalars(document, times), "output": add_floats(document, &values)});
    document["animations"][0]["samplers"] = json!([sampler]);
}

fn set_skin(document: &mut Value, joints: [u8; 4], top_weights: [f32; 4]) {
    let view = add_view(document, &joints.repeat(4));
    let joints = json!({"bufferView": view, "componentType": 5121, "type": "VEC4", "count": 4});
    primitive(document)["attributes"]["JOINTS_0"] = push(document, "accessors", joints);
    let weights = [[1., 0., 0., 0.], [1., 0., 0., 0.], top_weights, top_weights];
    primitive(document)["attributes"]["WEIGHTS_0"] = add_floats(document, &weights);
}

/// The square on two joints. Its top edge follows the second, which a clip lifts by 2 in two seconds.
fn rig(document: &mut Value) {
    document["nodes"] = json!([{"mesh": 0, "skin": 0}, {"name": "foot", "children": [2]}, {"name": "top"}]);
    document["scenes"][0]["nodes"] = json!([0, 1]);
    document["skins"] = json!([{"joints": [1, 2]}]);
    let channel = json!({"sampler": 0, "target": {"node": 2, "path": "translation"}});
    document["animations"] = json!([{"name": "lift", "channels": [channel]}]);
    set_keys(document, &[0.0, 2.0], &[0.0, 2.0]);
    set_skin(document, [0, 1, 0, 0], [0., 1., 0., 0.]);
}

/// Puts the top joint at the end of a chain, in a model of `count` nodes.
fn lengthen(document: &mut Value, count: usize) {
    document["nodes"][1]["children"] = json!([3]);
    (4..=count).for_each(|next| {
        _ = push(document, "nodes", json!({"children": [if next < count { next } else { 2 }]}))
    });
}

/// The model's height after a second, once the core has been seen to draw it as the reference does.
fn height(edit: Edit) -> Result<f64, String> {
    let mut folder = Folder::new();
    let path = folder.write("a.gltf", edited(|document| [rig, edit].iter().for_each(|edit| edit(document))));
    let options = LoadOptions { size: Some((48, 48)), ..LoadOptions::default() };
    let motion = MotionOptions { animation: Some("0".into()), ..MotionOptions::default() };
    let world = World::load_moving(&path, &mut folder.importer, options, &motion)
        .map_err(|error| error.to_string())?;
    let baked = bake(&world, &BakeOptions::default()).map_err(|error| error.to_string())?;
    let mut player = Player::new(&baked, RenderOptions::default()).unwrap();
    player.start = 1.0;
    let expected = reference::render_from(&world, 1.0, 0, 1, Some(1));
    assert!(Difference::between(player.draw(0, 1).unwrap(), &expected).unwrap().share_over(8) < 0.005);
    Ok(reference::posed(&world, 1.0).objects[0].model.bounds()[1].y)
}

#[test]
fn faults_that_have_a_sensible_reading_are_drawn() {
    const NAN: f32 = f32::NAN;
    let cases: [(&str, Edit, f64); 13] = [
        ("a sound rig", |_| {}, 2.0),
        ("zero weights", |document| set_skin(document, [0, 1, 0, 0], [0.0; 4]), 1.0),
        ("NaN weights", |document| set_skin(document, [0, 1, 0, 0], [NAN, 1.0, NAN, -1.0]), 2.0),
        (
            "weights that do not add up",
            |document| set_skin(document, [0, 1, 0, 0], [3.0, 1.0, 0.0, 0.0]),
            1.25,
        ),
        (
            "a missing joint with no weight",
            |document| set_skin(document, [0, 1, 99, 99], [0., 1., 0., 0.]),
            2.0,
        ),
        ("unsorted times", |document| set_keys(document, &[2.0, 0.0, 1.0], &[2.0, 0.0, 0.5]), 1.5),
        ("a time twice", |document| set_keys(document, &[0.0, 0.5, 0.5, 2.0], &[0.0, 0.0, 1.0, 1.0]), 2.0),
        ("NaN keys", |document| set_keys(document, &[0.0, NAN, 1.0, 2.0], &[0.0, 5.0, NAN, 2.0]), 2.0),
        ("a time below zero", |document| set_keys(document, &[-2.0, 2.0], &[0.0, 2.0]), 2.5),
        ("a clip of no length", |document| set_keys(document, &[0.0], &[0.5]), 1.5),
        ("a clip with no channels", |document| document["animations"][0]["channels"] = json!([]), 1.0),
        ("a zero quaternion", |document| document["nodes"][1]["rotation"] = json!([0, 0, 0, 0]), 2.0),
        ("the deepest skeleton", |document| lengthen(document, 1024), 2.0),
    ];
    for (fault, edit, expected) in cases {
        let found = height(edit);
        assert!(found.as_ref().is_ok_and(|found| (found - expected).abs() < 1e-6), "{fault}: {found:?}");
    }
}

#[test]
fn other_faults_are_refused_with_their_cause() {
    let cases: [(Edit, &str); 9] = [
        (|document| document["nodes"][2]["children"] = json!([1]), "inside itself"),
        (|document| set_skin(document, [0, 7, 0, 0], [0., 1., 0., 0.]), "joint 7 is out of range"),
        (|document| document["skins"][0]["joints"] = json!([1, 9]), "node 9"),
        (|document| document["skins"][0]["joints"] = json!([]), "joint 0 is out of range"),
        (|document| document["animations"][0]["channels"][0]["target"]["node"] = json!(9), "node 9"),
        (|document| set_keys(document, &[0.0, 1.0, 2.0], &[0.0, 1.0]), "fewer values"),
        (|document| set_keys(document, &[0.0, 1e9], &[0.0, 1.0]), "the limit is 16000 seconds"),
        (|document| lengthen(document, 1025), "has 1025 parts, and the limit for a model that moves is 1024"),
        (
            |document| document["skins"][0]["inverseBindMatrices"] = add_floats(document, &[[1.0; 16]]),
            "one matrix per joint",
        ),
    ];
    for (edit, cause) in cases {
        let found = height(edit);
        assert!(found.as_ref().is_err_and(|error| error.contains(cause)), "{cause}: {found:?}");
    }
}

#[test]
fn a_broken_clip_spoils_nothing_else() {
    let mut folder = Folder::new();
    let document = edited(|document| {
        rig(document);
        let mut broken = document["animations"][0].clone();
        broken["channels"][0]["sampler"] = json!(5);
        push(document, "animations", broken);
    });
    let rig = folder.model("a.gltf", document).rig.unwrap();
    let clips = Vec::from_iter(rig.clips.iter().map(|clip| (&*clip.name, clip.fault.is_some())));
    assert_eq!(clips, [("lift", false), ("lift.2", true)]);
    assert!(folder.importer.warnings()[0].contains(r#"animation "lift.2""#));
    assert_eq!(Vec::from_iter(rig.nodes.iter().map(|node| &*node.name)), ["node0", "foot", "top"]);
}
