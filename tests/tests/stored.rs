//! Scenes and packs as each format version stored them. These files never change.

use std::fs;
use std::path::Path;

use fixel::Extent;
use fixel_host::bake::Baked;
use fixel_host::compare::Difference;
use fixel_host::import::Importer;
use fixel_host::reference;
use fixel_host::render::{Player, RenderOptions, scene_of, to_rgb};
use fixel_host::world::{LoadOptions, World};

#[test]
fn stored_packs_draw_their_stored_scene() {
    for version in 1..=fixel::pack::VERSION {
        // Every version's packs are of the one scene.
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/stored/v{version}"));
        let world =
            World::load(&folder.join("../v1/scene.json"), &mut Importer::default(), LoadOptions::default());
        let expected = reference::render(&world.unwrap(), 0, 1, None);
        // Dithered RGB565 adds its own step to the fixtures' tolerance.
        for (name, levels) in [("fast.fxl", 16), ("fine.fxl", 8)] {
            let baked = Baked::from_bytes(&fs::read(folder.join(name)).unwrap()).unwrap();
            let pack = baked.pack();
            assert_eq!((pack.words()[1], pack.is_fine()), (version, name == "fine.fxl"));
            assert_eq!((pack.object_count(), pack.light_count()), (4, 4));
            let mut player = Player::new(&baked, RenderOptions::default()).unwrap();
            let picture =
                to_rgb(pack.format(), pack.width().into(), pack.height().into(), player.draw(0, 1).unwrap());
            let share = Difference::between(&picture, &expected).unwrap().share_over(levels);
            assert!(share < 0.01, "v{version}/{name}: {share}");
        }
    }
}

#[test]
fn a_stored_pack_with_face_normals_draws_its_scene() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/stored/v1");
    let world =
        World::load(&folder.join("face-normals.json"), &mut Importer::default(), LoadOptions::default());
    let baked = Baked::from_bytes(&fs::read(folder.join("face-normals.fxl")).unwrap()).unwrap();
    let (pack, mut player) = (baked.pack(), Player::new(&baked, RenderOptions::default()).unwrap());
    let picture =
        to_rgb(pack.format(), pack.width().into(), pack.height().into(), player.draw(0, 1).unwrap());
    let expected = reference::render(&world.unwrap(), 0, 1, None);
    assert!(Difference::between(&picture, &expected).unwrap().share_over(9) < 0.002);
}

#[test]
fn a_stored_pack_plays_its_clips() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/stored/v2");
    let mut world =
        World::load(&folder.join("pup.json"), &mut Importer::default(), LoadOptions::default()).unwrap();
    let baked = Baked::from_bytes(&fs::read(folder.join("pup.fxl")).unwrap()).unwrap();
    let (pack, mut player) = (baked.pack(), Player::new(&baked, RenderOptions::default()).unwrap());
    for (clip, name) in ["Walk", "Run", "Wag"].into_iter().enumerate() {
        player.actors[0].play(pack.find_clip(name).unwrap()).unwrap();
        (player.start, world.objects[0].motion.animation) = (0.8, Some(clip));
        let picture = to_rgb(pack.format(), world.width, world.height, player.draw(0, 1).unwrap());
        let expected = reference::render_from(&world, 0.8, 0, 1, None);
        let share = Difference::between(&picture, &expected).unwrap().share_over(9);
        assert!(share < 0.003, "{name}: {share}");
    }
}

#[test]
fn a_stored_level_draws_its_pieces_at_each_level_of_detail() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/stored/v2");
    let world =
        World::load(&folder.join("level.json"), &mut Importer::default(), LoadOptions::default()).unwrap();
    let baked = Baked::from_bytes(&fs::read(folder.join("level.fxl")).unwrap()).unwrap();
    let (pack, mut player) = (baked.pack(), Player::new(&baked, RenderOptions::default()).unwrap());
    assert!(pack.styles().contains(fixel::Styles::LEVELS.with(fixel::Styles::FACE_COLORS)));
    for frame in 0..4 {
        let picture = to_rgb(pack.format(), world.width, world.height, player.draw(frame, 4).unwrap());
        let psnr = Difference::between(&picture, &reference::render(&world, frame, 4, None)).unwrap().psnr();
        assert!(psnr > 28.0, "frame {frame}: {psnr}");
    }
}

/// `include_pack!` links only the styles that a pack records, so drawing it must never come to need others.
#[test]
fn stored_packs_name_all_the_code_that_they_need() {
    macro_rules! draws_with_its_own_styles {
        ($($name:literal),*) => {$({
            fixel::include_pack!(mod stored = concat!("../../fixtures/stored/", $name, ".fxl"));
            let (scene, mut extents) = (stored::scene().unwrap(), [Extent::EMPTY; stored::EXTENTS]);
            assert_eq!(stored::RENDERER.plan(&scene, &mut extents).err(), None, $name);
        })*};
    }
    draws_with_its_own_styles!(
        "v1/fast",
        "v1/fine",
        "v1/gouraud",
        "v1/flat",
        "v1/phong",
        "v1/textured",
        "v1/face-normals",
        "v2/fast",
        "v2/pup",
        "v2/level"
    );
}

fixel::include_pack!(mod fast = "../../fixtures/stored/v1/fast.fxl");
fixel::include_pack!(mod fine = "../../fixtures/stored/v1/fine.fxl");

#[test]
fn the_compiler_reads_the_scene_that_a_program_would() {
    for (pack, early) in [(fast::PACK, fast::SCENE), (fine::PACK, fine::SCENE)] {
        let (early, late) = (early.unwrap(), scene_of(&pack).unwrap());
        assert_eq!((early.camera, early.look), (late.camera, late.look));
        assert_eq!((&*early.objects, &*early.lights), (&*late.objects, &*late.lights));
    }
}
