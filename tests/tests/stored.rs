//! Scenes and packs as each format version stored them. These files never change.

use std::fs;
use std::path::Path;

use fixel_host::bake::Baked;
use fixel_host::compare::Difference;
use fixel_host::import::Importer;
use fixel_host::reference;
use fixel_host::render::{Player, RenderOptions, to_rgb};
use fixel_host::world::{LoadOptions, World};

#[test]
fn stored_packs_draw_their_stored_scene() {
    for version in 1..=fixel::pack::VERSION {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../fixtures/stored/v{version}"));
        let world = World::load(&folder.join("scene.json"), &mut Importer::default(), LoadOptions::default());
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
