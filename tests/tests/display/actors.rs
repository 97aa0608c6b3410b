//! What a program does with parts and clips, and what a scene file says about them.

use fixel::animation::stored::Key;
use fixel::animation::{Actor, PartPose, pose};
use fixel::error::{Buffer, Missing, Value as Range};
use fixel::math::{Angle, Bounds, Fx, Rotation, Vec3, fx};
use fixel::pack::{Named, Section};
use fixel::pixel::Format;
use fixel::scene::SceneOf;
use fixel::{Changes, Error, Extent, Fast, Rect, Renderer};
use fixel_host::bake::Baked;
use fixel_host::build::Bake;
use serde_json::{Value, json};

use crate::{Panel, bytes_of, in_repository, scene, whole_bytes};

const RENDERER: Renderer<Fast> = Renderer::new(96, 96, Format::Rgb565);

fixel::include_pack!(mod pet = "../../../fixtures/stored/v2/pup.fxl", constants = "pup_constants.rs");

/// An object without a shape or a path is the pup.
fn bake_of(mut objects: Value) -> fixel_host::Result<Baked> {
    for object in objects.as_array_mut().unwrap().iter_mut().filter(|object| object["shape"].is_null()) {
        object["path"] =
            object.get("path").cloned().unwrap_or(json!(in_repository("fixtures/models/pup.glb")));
    }
    let scene = json!({
        "camera": {"position": [4, 1.5, 2], "look_at": [0, 0.4, 0], "fov": 40},
        "object": objects,
        "render": {"shading": "gouraud", "precision": "fast", "tonemap": "none"},
    });
    let folder = tempfile::tempdir().unwrap();
    // A cart: a body, and two wheels that are alike.
    let triangle =
        |name: &str, z: f64| format!("o {name}\nv 0 0 {z}\nv 0 0 {}\nv 0 .6 {z}\nf -3 -1 -2\n", z + 0.4);
    let cart =
        [("Body", -0.2), ("Wheel front", 0.5), ("Wheel back", -0.9)].map(|(name, z)| triangle(name, z));
    std::fs::write(folder.path().join("cart.obj"), cart.concat()).unwrap();
    std::fs::write(folder.path().join("pets.json"), scene.to_string()).unwrap();
    Bake::new(folder.path().join("pets.json"), [96, 96], Format::Rgb565).run().baked
}

fn with_posed<T>(baked: &Baked, actors: &[Actor<'_>], read: impl FnOnce(&crate::HeapScene<'_>) -> T) -> T {
    let mut words = vec![0; baked.pack().pose_words()];
    let mut posed = scene(baked);
    pose(&mut posed.objects, actors, &mut words).unwrap();
    read(&posed)
}

fn picture(baked: &Baked, actors: &[Actor<'_>]) -> Vec<u8> {
    with_posed(baked, actors, |posed| whole_bytes(&RENDERER, posed))
}

fn bounds(baked: &Baked, actor: &Actor<'_>, object: usize) -> Bounds {
    with_posed(baked, std::slice::from_ref(actor), |posed| posed.bounds_of(object))
}

/// Two roundings of one pose differ in a few pixels.
fn are_alike(a: &[u8], b: &[u8]) -> bool {
    let colors = |bytes| fixel_host::render::to_rgb(Format::Rgb565, 96, 96, bytes).into_owned();
    fixel_host::compare::Difference::between(&colors(a), &colors(b)).unwrap().share_over(17) < 0.0006
}

#[test]
fn generated_constants_name_what_the_pack_does() {
    let source = fixel_host::constants::source(&pet::PACK);
    if std::env::var_os("FIXEL_BLESS").is_some() {
        std::fs::write(in_repository("tests/tests/display/pup_constants.rs"), &source).unwrap();
    }
    assert!(source.lines().eq(include_str!("pup_constants.rs").lines()));
    assert_eq!([pet::object::PUP, pet::object::HAT], [0, 1]);
    assert_eq!((pet::part::LEG_FRONT_LEFT, pet::clip::RUN), (pet::part("LegFrontLeft"), pet::clip("Run")));
    assert_eq!(pet::actors().unwrap()[0].clip(), Some(pet::clip::WAG));
    assert_eq!((pet::PACK.find_clip("Head"), pet::PACK.find_part("head")), (None, None));
}

#[test]
fn names_that_clash_or_hold_code_become_plain_constants() {
    let names = ["a b", "a-b", "A_B_2", "*/ fn x() {} /*\n"];
    let baked = bake_of(names.map(|name| json!({"name": name, "shape": "cube"})).into()).unwrap();
    let source = fixel_host::constants::source(&baked.pack());
    for (index, constant) in ["A_B", "A_B_3", "A_B_2", "FN_X"].iter().enumerate() {
        assert!(source.contains(&format!("pub const {constant}: usize = ({index});")), "{source}");
    }
    assert_eq!(baked.pack().find_object(names[3]), Some(3));
}

#[test]
fn a_clip_loops_or_holds_at_any_speed() {
    let mut pup = pet::PACK.actor(pet::object::PUP).unwrap();
    pup.play(pet::clip::WALK).unwrap();
    assert_eq!((pup.time(), pup.duration()), (Fx::ZERO, fx(0.96)));
    pup.speed = fx(2.0);
    pup.advance(fx(0.5));
    assert_eq!((pup.time(), pup.is_finished()), (fx(1.0) - fx(0.96), false));
    pup.speed = fx(-1.0);
    pup.advance(fx(0.25));
    assert_eq!(pup.time(), fx(0.75));
    pup.set_looping(false);
    for (speed, end) in [(1.0, 0.96), (-1.0, 0.0)] {
        pup.speed = fx(speed);
        assert!(!pup.is_finished());
        pup.advance(Fx::MAX);
        assert_eq!((pup.time(), pup.is_finished()), (fx(end), true));
    }
}

#[test]
fn a_fade_starts_in_one_clip_and_ends_in_the_other() {
    let baked = bake_of(json!([{"animation": "Walk"}])).unwrap();
    let (mut fading, run) = (baked.pack().actor(0).unwrap(), baked.pack().find_clip("Run").unwrap());
    fading.advance(fx(0.2));
    let (walking, mut running) = (fading.clone(), fading.clone());
    fading.cross_fade(run, fx(0.25)).unwrap();
    running.play(run).unwrap();
    let show = |actor: &Actor<'_>| picture(&baked, std::slice::from_ref(actor));
    assert!(are_alike(&show(&fading), &show(&walking)) && !are_alike(&show(&fading), &show(&running)));
    fading.advance(fx(0.25));
    running.advance(fx(0.25));
    assert!(show(&fading) == show(&running));
    fading.stop(Fx::ZERO);
    assert!(are_alike(&show(&fading), &picture(&baked, &[])));
}

#[test]
fn instances_share_their_flash_and_play_their_own_clips() {
    let both = |clips: [&str; 2]| {
        let [left, right] = clips;
        bake_of(
            json!([{"animation": left, "position": [0, 0, 0.9]}, {"animation": right, "position": [0, 0, -0.9]}]),
        )
    };
    let (mixed, walking) = (both(["Walk", "Run"]).unwrap(), both(["Walk", "Walk"]).unwrap());
    assert!(mixed.bytes().len() < bake_of(json!([{"animation": "Walk"}])).unwrap().bytes().len() + 1000);
    let [from_file, mut from_program] =
        [&mixed, &walking].map(|baked| baked.pack().actors().collect::<Result<Vec<_>, _>>().unwrap());
    assert!(picture(&mixed, &from_file) != picture(&walking, &from_program));
    from_program[1].play(walking.pack().find_clip("Run").unwrap()).unwrap();
    assert!(picture(&mixed, &from_file) == picture(&walking, &from_program));
}

#[test]
fn hiding_a_part_at_run_time_looks_as_leaving_it_out_does() {
    let baked = bake_of(json!([{"animation": "Run"}])).unwrap();
    let whole = picture(&baked, &[baked.pack().actor(0).unwrap()]);
    for name in ["Ball", "Head", "LegBackLeft"] {
        let (mut pup, part) = (baked.pack().actor(0).unwrap(), baked.pack().find_part(name).unwrap());
        pup.set_visible(part, false).unwrap();
        let (hidden, cut) = (
            picture(&baked, &[pup.clone()]),
            bake_of(json!([{"animation": "Run", "hide": [name]}])).unwrap(),
        );
        assert!(!are_alike(&hidden, &whole), "{name}");
        assert!(are_alike(&hidden, &picture(&cut, &[cut.pack().actor(0).unwrap()])), "{name}");
        pup.set_visible(part, true).unwrap();
        assert!(picture(&baked, &[pup]) == whole);
    }
}

#[test]
fn a_head_aims_and_carries_a_hat_at_any_scale() {
    for scale in [1.0, 0.25] {
        let baked = bake_of(json!([
            {"name": "pup", "scale": scale, "merge": false},
            {"shape": "cube", "scale": 0.1, "position": [0, 0, 0.5]},
            {"shape": "cube", "scale": 0.1, "position": [0, 0, 0.5], "parent": "pup/Head"},
        ]));
        let baked = baked.unwrap();
        let (mut pup, head) = (baked.pack().actor(0).unwrap(), baked.pack().find_part("Head").unwrap());
        pup.attach(1, head).unwrap();
        pup.part(head).unwrap().aim(Vec3::Z, Vec3::of(3.0, 4.0, 0.0));
        // An attached object keeps its own size, and a child in the scene file takes its parent's.
        for (object, own_scale) in [(1, 1.0), (2, scale)] {
            let expected = Vec3::of(0.0, 0.64, 0.36) * fx(scale) + Vec3::of(0.3, 0.4, 0.0) * fx(own_scale);
            let found = bounds(&baked, &pup, object);
            assert!(found.center().distance(expected) < fx(0.002), "{scale}, {object}: {found:?}");
            assert!((found.size().z - fx(0.1 * own_scale)).abs() < fx(0.005), "{scale}, {object}: {found:?}");
        }
        pup.set_visible(head, false).unwrap();
        assert!(with_posed(&baked, &[pup.clone()], |posed| !posed.objects[1].visible));
        pup.detach(1);
        assert_eq!(bounds(&baked, &pup, 1), scene(&baked).bounds_of(1));
    }
}

#[test]
fn a_program_sets_a_morph_weight_over_the_clips() {
    let baked = bake_of(json!([{"animation": "Wag"}])).unwrap();
    let (mut pup, body) = (baked.pack().actor(0).unwrap(), baked.pack().find_part("Body").unwrap());
    let plain = picture(&baked, &[pup.clone()]);
    pup.set_morph(body, 0, Some(fx(7.0))).unwrap();
    // The target swells the body, which is 0.42 wide, by 14%.
    assert!((bounds(&baked, &pup, 0).size().x - fx(0.42 * 1.98)).abs() < fx(0.03));
    pup.set_morph(body, 0, None).unwrap();
    assert!(picture(&baked, &[pup.clone()]) == plain);
    assert_eq!(pup.set_morph(body, 1, None), Err(Error::Missing(Missing::MorphTarget)));
}

#[test]
fn the_objects_of_an_obj_file_turn_in_place_or_become_objects() {
    let baked = bake_of(json!([{"path": "cart.obj", "merge": false}])).unwrap();
    let (mut cart, spin) = (baked.pack().actor(0).unwrap(), Rotation::about_x(Angle::degrees(90.0)));
    cart.part(baked.pack().find_part("Wheel front").unwrap()).unwrap().rotation = spin;
    let turned = picture(&baked, &[cart]);
    assert!(!are_alike(&turned, &picture(&baked, &[])));

    let apart = bake_of(json!([{"name": "cart", "path": "cart.obj", "separate": ["Wheel*"]}])).unwrap();
    let [front, back] =
        ["cart/Wheel front", "cart/Wheel back"].map(|name| apart.pack().find_object(name).unwrap());
    let mut scene = scene(&apart);
    assert!(std::ptr::eq(scene.objects[front].mesh.words(), scene.objects[back].mesh.words()));
    scene.objects[front].rotation = spin;
    assert!(are_alike(&whole_bytes(&RENDERER, &scene), &turned));
}

#[test]
fn a_panel_that_gets_only_the_changes_shows_every_motion() {
    let baked = bake_of(json!([
        {"animation": "Run"},
        {"shape": "cube", "scale": 0.2, "position": [0, 0.6, 0]},
        // It is nearest, so depth is fitted the same way in each frame.
        {"shape": "cube", "scale": 0.1, "position": [3, 0.95, 1.8]},
    ]));
    let baked = baked.unwrap();
    let (pack, part) = (baked.pack(), |name| baked.pack().find_part(name).unwrap());
    let (rest, mut words) = (SceneOf::<6, 2>::from_pack(&pack).unwrap(), vec![0; pack.pose_words()]);
    let (mut changes, mut panel) = (Changes::<6, 2>::new(), Panel::blank(&RENDERER));
    let mut show = |pup: &Actor<'_>| {
        let (posed, mut extents) =
            (rest.posed([pup], &mut words).unwrap(), vec![Extent::EMPTY; pack.extent_count()]);
        let plan = RENDERER.plan(&posed, &mut extents).unwrap();
        let (area, mut whole) = (changes.update_posed(&rest, [pup], &plan).unwrap(), Panel::blank(&RENDERER));
        if !area.is_empty() {
            panel.receive(area, &bytes_of(&plan, area));
        }
        whole.receive(plan.area(), &bytes_of(&plan, plan.area()));
        assert!(panel == whole, "stale pixels outside {area:?}");
        area
    };
    let mut pup = pack.actor(0).unwrap();
    assert_eq!(show(&pup), Rect::sized(96, 96));
    let edits: [&dyn Fn(&mut Actor<'_>); 9] = [
        &|pup| pup.advance(fx(0.1)),
        &|pup| pup.attach(1, part("Head")).unwrap(),
        &|pup| pup.part(part("Head")).unwrap().position.y = fx(0.3),
        &|pup| pup.set_visible(part("Head"), false).unwrap(),
        &|pup| pup.set_visible(part("Head"), true).unwrap(),
        &|pup| pup.set_morph(part("Body"), 0, Some(fx(3.0))).unwrap(),
        &|pup| pup.blend(pack.find_clip("Wag").unwrap(), fx(0.5)).unwrap(),
        &|pup| pup.advance(fx(0.1)),
        &|pup| pup.detach(1),
    ];
    for (number, edit) in edits.iter().enumerate() {
        edit(&mut pup);
        let area = show(&pup);
        assert!(!area.is_empty() && area.width() < 80, "edit {number} sent {area:?}");
        assert!(show(&pup).is_empty());
    }
}

#[test]
fn a_scene_chooses_the_clips_to_keep_and_their_error() {
    let kept = |object: Value| {
        let baked = bake_of(json!([object])).unwrap();
        let clips = Vec::from_iter(baked.pack().names(Named::Clip).map(|(name, _)| name)).join(" ");
        (clips, size_of_val(baked.pack().section(Section::Animation).unwrap()))
    };
    let (all, walk) = (kept(json!({"animation": 0})), kept(json!({"animation": "Walk", "clips": []})));
    assert_eq!([&*all.0, &*walk.0], ["Walk Run Wag", "Walk"]);
    assert_eq!(kept(json!({"clips": ["W*"]})).0, "Walk Wag");
    assert_eq!(kept(json!({"merge": true})), (String::new(), 0));
    let [exact, coarse] = [0.0, 0.05].map(|error| kept(json!({"animation": 0, "clip_error": error})).1);
    assert!(walk.1 < all.1 && coarse < all.1 && all.1 < exact, "{walk:?} {coarse} {all:?} {exact}");
    assert_eq!(size_of::<Key>(), 8);
}

#[test]
fn a_wrong_name_is_refused_with_the_right_ones() {
    for (objects, cause) in [
        (json!([{"animation": "Wlak"}]), r#""Wlak" is not among "Walk", "Run", "Wag""#),
        (json!([{"animation": 3}]), r#"3 is not among "Walk""#),
        (json!([{"hide": ["Sword*"]}]), r#"is not among "Hips", "Chest""#),
        (json!([{"shape": "cube", "animation": "Walk"}]), "the model has no clips"),
        (json!([{"name": "a"}, {"name": "a"}]), "is taken by an earlier object"),
        (json!([{"parent": "a"}, {"name": "a"}]), "of an earlier object"),
        (json!([{"name": "a"}, {"shape": "cube", "parent": "a/Horn"}]), r#""Horn" is not among"#),
        (json!([{"animation": 0, "clip_error": 0.5}]), "must be from 0 to 0.1"),
        (json!([{"animation": 0, "hide": ["Hips"]}]), "leaves nothing to pose"),
        (json!([{"animation": 0, "merge": true}]), "leaves no parts"),
        (json!([{"animation": 0, "separate": ["Ball"]}]), "cannot be combined"),
    ] {
        let error = bake_of(objects).unwrap_err().to_string();
        assert!(error.contains("pets.json:1: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn an_actor_says_what_it_lacks() {
    let baked = bake_of(json!([{"animation": "Walk"}, {"path": "cart.obj"}, {"shape": "cube"}])).unwrap();
    let pack = baked.pack();
    let (mut pup, mut cart) = (pack.actor(0).unwrap(), pack.actor(1).unwrap());
    assert_eq!(pack.actor(2).err(), Some(Error::NoRig { object: 2 }));
    assert_eq!(cart.play(pack.find_clip("Run").unwrap()), Err(Error::Missing(Missing::Clip)));
    assert_eq!(cart.part(pack.find_part("Head").unwrap()).err(), Some(Error::Missing(Missing::Part)));

    let parts = Vec::from_iter(pup.parts());
    parts[..Actor::MAX_PARTS].iter().for_each(|&part| pup.part(part).unwrap().position.x = Fx::ONE);
    assert_eq!(pup.part(parts[Actor::MAX_PARTS]).err(), Some(Error::OutOfRange(Range::PartCount)));
    *pup.part(parts[0]).unwrap() = PartPose::REST;
    assert!(pup.part(parts[Actor::MAX_PARTS]).is_ok());

    let needed = pack.pose_words();
    let refusal = |actor: &Actor<'_>, len| pose(&mut scene(&baked).objects, [actor], &mut vec![0; len]).err();
    assert_eq!(refusal(&pup, needed - 1), Some(Error::TooSmall { buffer: Buffer::Poses, needed }));
    assert_eq!(refusal(&pup.clone().on(2), needed), Some(Error::NoRig { object: 2 }));
    pup.attach(99, parts[0]).unwrap();
    assert_eq!(refusal(&pup, needed), Some(Error::BadParent { object: 99 }));
}
