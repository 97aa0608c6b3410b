//! Spawning and removing the models of a library.

use fixel::error::{Buffer, Missing};
use fixel::math::{Vec3, fx};
use fixel::pack::{Pack, Section};
use fixel::pixel::Format;
use fixel::scene::{Handle, Object, PoolScene, Ray, Scene};
use fixel::{Changes, Error, Extent, Fast, Renderer};
use fixel_host::bake::Baked;
use fixel_host::build::Bake;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{Panel, bytes_of, in_repository, scene, whole_bytes};

const RENDERER: Renderer<Fast> = Renderer::new(96, 96, Format::Rgb565);
const SPARE: usize = 12;
/// The floor, and the placed plane with its five materials.
const PLACED: usize = 6;

type Kit<'a> = PoolScene<'a, { PLACED + SPARE }, 2>;

fn bake_of(objects: Value) -> fixel_host::Result<Baked> {
    let scene = json!({
        "camera": {"position": [0, 9, 20], "look_at": [0, 0, 0]},
        "object": objects,
        "render": {"shading": "flat", "precision": "fast", "tonemap": "none"},
    });
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kit.json"), scene.to_string()).unwrap();
    Bake::new(folder.path().join("kit.json"), [96, 96], Format::Rgb565).run().baked
}

/// The last four objects are a library, unless they are placed.
fn kit(library: bool) -> Baked {
    let plane = in_repository("fixtures/models/plane.obj");
    bake_of(json!([
        {"name": "floor", "shape": "cube", "scale": [20, 1, 20], "position": [0, -3, 0]},
        {"path": plane, "position": [-4, 1, -6]},
        {"name": "ball", "shape": "sphere", "library": library, "position": [5, 0, 2], "shadow": true},
        {"name": "cart", "shape": "cube", "library": library, "position": [-4, -1, 5], "color": [1, 0, 0]},
        {"name": "wheel", "shape": "cylinder", "parent": "cart", "position": [1.5, 0, 0]},
        {"name": "jet", "path": plane, "library": library, "position": [2, 3, 0]},
    ]))
    .unwrap()
}

fn with_room<'a>(pack: &Pack<'a>) -> Kit<'a> {
    assert_eq!(pack.pool_len(SPARE), PLACED + SPARE);
    Kit::with_room(pack, pack.most_meshlets(SPARE)).unwrap()
}

/// Draws with the extents that `include_pack!` would give.
fn picture(pack: &Pack<'_>, scene: &Kit<'_>) -> Vec<u8> {
    let mut extents = vec![Extent::EMPTY; pack.pool_extent_count(SPARE, pack.most_meshlets(SPARE))];
    let plan = RENDERER.plan(scene, &mut extents).unwrap();
    bytes_of(&plan, plan.area())
}

#[test]
fn spawned_models_look_as_placed_ones_do_and_leave_nothing_behind() {
    let (baked, placed) = (kit(true), kit(false));
    let (pack, whole) = (baked.pack(), whole_bytes(&RENDERER, &scene(&placed)));
    let mut kit = with_room(&pack);
    let bare = picture(&pack, &kit);
    // A program with no pool sees the same.
    assert!(bare == whole_bytes(&RENDERER, &scene(&baked)) && bare != whole);
    assert_eq!(
        (pack.find_object("floor"), pack.find_object("ball"), pack.find_model("floor")),
        (Some(0), None, None)
    );

    let handles = ["jet", "ball", "cart"].map(|name| kit.spawn(pack.find_model(name).unwrap()).unwrap());
    assert!(picture(&pack, &kit) == whole);
    assert_eq!(Vec::from_iter(kit.spawned()), handles);

    let hit = kit.raycast(Ray::down(Vec3::of(-2.5, 9.0, 5.0))).unwrap();
    assert_eq!(kit.handle_of(hit.object), Some(handles[2]));
    kit.part_mut(handles[2], pack.find_model("wheel").unwrap()).unwrap().visible = false;
    assert_eq!(kit.raycast(Ray::down(Vec3::of(-2.5, 9.0, 5.0))).unwrap().object, 0);

    assert!(handles.into_iter().all(|handle| kit.remove(handle)));
    assert!(picture(&pack, &kit) == bare && kit.objects.len() == PLACED);
}

#[test]
fn any_order_of_spawning_and_removing_keeps_the_books() {
    let baked = kit(true);
    let pack = baked.pack();
    let models =
        [("ball", 1), ("cart", 2), ("jet", 5)].map(|(name, size)| (pack.find_model(name).unwrap(), size));
    let steps = prop::collection::vec((0..5usize, any::<prop::sample::Index>()), 1..60);
    proptest!(ProptestConfig { cases: 200, failure_persistence: None, ..Default::default() }, |(steps in steps)| {
        let mut kit = with_room(&pack);
        // Each copy there has been, with its size and the copy that carries it. A removed one has size 0.
        let mut copies = Vec::<(Handle, usize, Option<usize>)>::new();
        for (action, which) in steps {
            let (before, used) = (kit.objects.to_vec(), copies.iter().map(|copy| copy.1).sum::<usize>());
            let chosen = (!copies.is_empty()).then(|| which.index(copies.len()));
            let carrier = chosen.filter(|_| action == 3).and_then(|at| Some((at, kit.index_of(copies[at].0)?)));
            if let (4, Some(at)) = (action, chosen) {
                prop_assert_eq!(kit.remove(copies[at].0), copies[at].1 > 0);
                prop_assert!(copies[at].1 > 0 || *kit.objects == before);
                copies[at].1 = 0;
                for at in 0..copies.len() {
                    copies[at].1 *= usize::from(copies[at].2.is_none_or(|carrier| copies[carrier].1 > 0));
                }
            } else {
                let (model, size) = models[action % 3];
                match carrier.map_or_else(|| kit.clone().spawn(model), |(_, parent)| kit.clone().spawn_on(model, parent)) {
                    Ok(_) => prop_assert!(used + size <= SPARE),
                    Err(error) => {
                        prop_assert_eq!(error, Error::SceneFull(Buffer::Objects));
                        prop_assert!(used + size > SPARE || carrier.is_some());
                    }
                }
                match if let Some((_, parent)) = carrier { kit.spawn_on(model, parent) } else { kit.spawn(model) } {
                    Ok(handle) => {
                        kit.get_mut(handle).unwrap().position.x = fx(copies.len() as f64);
                        copies.push((handle, size, carrier.map(|(at, _)| at)));
                    }
                    Err(_) => prop_assert!(*kit.objects == before),
                }
            }
            for (number, &(handle, size, _)) in copies.iter().enumerate() {
                prop_assert_eq!(kit.get(handle).map(|object| object.position.x), (size > 0).then_some(fx(number as f64)));
                let own = (0..kit.objects.len()).filter(|&index| kit.handle_of(index) == Some(handle));
                let root = kit.index_of(handle).unwrap_or(usize::MAX);
                prop_assert_eq!(own.filter(|&index| kit.is_part_of(index, root)).count(), size);
            }
            prop_assert!(kit.extent_count() <= pack.pool_extent_count(SPARE, pack.most_meshlets(SPARE)));
            prop_assert!(kit.objects[..PLACED] == before[..PLACED]);
        }
        prop_assert!(RENDERER.plan(&kit, &mut vec![Extent::EMPTY; kit.extent_count()]).is_ok());
    });
}

#[test]
fn a_scene_is_full_when_its_meshlets_run_out() {
    let baked = kit(true);
    let (pack, ball) = (baked.pack(), baked.pack().find_model("ball").unwrap());
    let mut kit = Kit::with_room(&pack, pack.most_meshlets(2)).unwrap();
    let [first, _] = [(); 2].map(|()| kit.spawn(ball).unwrap());
    assert_eq!(kit.spawn(ball), Err(Error::SceneFull(Buffer::Extents)));
    assert!(kit.extent_count() <= pack.pool_extent_count(SPARE, pack.most_meshlets(2)));
    let index = kit.index_of(first).unwrap();
    kit.remove(first);
    assert_eq!(kit.spawn_on(ball, index), Err(Error::Missing(Missing::Object)));
    assert!(kit.spawn(ball).is_ok());
}

#[test]
fn changes_see_what_comes_and_goes() {
    let baked = kit(true);
    let (pack, mut changes) = (baked.pack(), Changes::<{ PLACED + SPARE }, 2>::new());
    let (mut kit, mut panel, mut handles) = (with_room(&pack), Panel::blank(&RENDERER), Vec::new());
    for step in ["", "cart", "jet", "-", "ball", "-", "-"] {
        match pack.find_model(step) {
            Some(model) => handles.push(kit.spawn(model).unwrap()),
            None if step == "-" => assert!(kit.remove(handles.remove(0))),
            None => (),
        }
        let mut extents = vec![Extent::EMPTY; kit.extent_count()];
        let plan = RENDERER.plan(&kit, &mut extents).unwrap();
        let area = changes.update_posed(&kit, [], &plan).unwrap();
        panel.receive(area, &bytes_of(&plan, area));
        let plain = Scene {
            camera: kit.camera,
            objects: kit.objects.to_vec(),
            lights: kit.lights.to_vec(),
            look: kit.look,
        };
        assert!(panel == Panel::showing(&RENDERER, &plain), "{step}");
    }
}

#[test]
fn each_copy_has_its_own_actor_and_a_stale_one_poses_nothing() {
    let pup = json!({"name": "pup", "path": in_repository("fixtures/models/pup.glb"), "library": true, "animation": "Run"});
    let baked = bake_of(json!([pup])).unwrap();
    let (pack, words) = (baked.pack(), &mut vec![0; 2 * baked.pack().pose_words()]);
    assert_eq!(pack.actor_count(), 0);
    let (mut kit, model) = (Kit::with_room(&pack, usize::MAX).unwrap(), pack.find_model("pup").unwrap());
    let pups = [(); 2].map(|()| kit.spawn(model).unwrap());
    let mut actors = pups.map(|pup| kit.actor(pup).unwrap());
    actors[1].advance(fx(0.1));
    let [first, second] = pups.map(|pup| kit.index_of(pup).unwrap());
    let posed = kit.posed(&actors, words).unwrap();
    let mesh = |objects: &[Object<'_>], index: usize| objects[index].mesh.words().to_vec();
    assert!(mesh(&posed.objects, first) != mesh(&posed.objects, second));
    assert!(mesh(&posed.objects, first) != mesh(&kit.objects, first));

    kit.remove(pups[0]);
    assert_eq!(kit.actor(pups[0]).err(), Some(Error::Missing(Missing::Object)));
    let heir = kit.spawn(model).unwrap();
    assert_eq!(kit.index_of(heir), Some(first));
    let words = &mut vec![0; pack.pose_words()];
    assert!(mesh(&kit.posed(&actors, words).unwrap().objects, first) == mesh(&kit.objects, first));
}

#[test]
fn a_model_of_the_library_needs_a_name() {
    let error = bake_of(json!([{"shape": "cube", "library": true}])).unwrap_err().to_string();
    assert!(error.contains("object[0].library needs a `name`"), "{error}");
}

#[test]
fn a_damaged_library_gives_errors_and_no_half_spawned_model() {
    let baked = kit(true);
    let (intact, mut refused) = (baked.pack(), 0);
    let section = intact.section(Section::Library).unwrap();
    let start = intact.words().element_offset(&section[0]).unwrap();
    for (at, word) in
        (start..start + section.len()).flat_map(|at| [0, 1, 3, 9, 99, u32::MAX].map(|word| (at, word)))
    {
        let mut words = intact.words().to_vec();
        words[at] = word;
        let Ok(mut kit) = Kit::with_room(&Pack::new(&words).unwrap(), 1000) else { continue };
        for name in ["jet", "cart", "ball"] {
            let before = kit.objects.to_vec();
            if kit.spawn(intact.find_model(name).unwrap()).is_err() {
                assert!(*kit.objects == before);
                refused += 1;
            }
        }
    }
    assert!(refused > 50, "{refused}");
}

#[test]
fn a_library_lends_a_sprites_sheet() {
    let puffs = in_repository("fixtures/models/puffs.png");
    let baked = bake_of(json!([
        {"shape": "cube"},
        {"name": "puff", "library": true, "sprite": {"sheet": [4, 1]}, "texture": puffs},
    ]));
    let baked = baked.unwrap();
    let sheet = baked.pack().sheet(baked.pack().find_model("puff").unwrap()).unwrap();
    assert_eq!((sheet.frames(), sheet.texture()), (4, scene(&baked).objects[1].material.texture));
    assert!(sheet.texture().is_some());
    assert_eq!(baked.pack().sheet(fixel::pack::Model::numbered(0)), Err(Error::Missing(Missing::Model)));
}

#[test]
fn a_library_keeps_its_units_though_the_eye_is_within_the_levels_bounds() {
    let keeps_units = |library: bool| {
        let objects = json!([{"shape": "plane", "scale": 100}, {"name": "ball", "shape": "sphere", "library": library}]);
        bake_of(objects).unwrap().pack().units().is_identity()
    };
    assert_eq!([true, false].map(keeps_units), [true, false]);
}
