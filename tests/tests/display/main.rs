//! The way from a model to a panel: formats, partial frames, embedded-graphics, build scripts and boards.

mod actors;
mod build;
mod changes;
mod colors;
mod cores;
mod effects;
mod esp32c6;
mod fitting;
mod formats;
mod frames;
mod graphics;
mod library;
mod motion;
mod optimizer;
mod stm32;
mod styles;

use std::path::{Path, PathBuf};

use fixel::pack::{Pack, Units};
use fixel::pixel::Format;
use fixel::scene::SceneOf;
use fixel::{Extent, Fast, Plan, Rect, Renderer, Scratch, Workspace};
use fixel_host::bake::Baked;
use fixel_host::build::Bake;
use fixel_host::import::Importer;
use fixel_host::render::{HeapScene, scene_of};
use fixel_host::world::{LoadOptions, World};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A fixture in the fast precision, which a renderer of any size and format can draw.
fn fixture(name: &str) -> Baked {
    let path = in_repository(&format!("fixtures/{name}.json"));
    let baked = Bake::new(path, [96, 96], Format::Rgb565).run().baked.unwrap();
    assert!(!baked.pack().is_fine());
    baked
}

/// What a board's build script bakes, and its scene as `include_pack!` would hold it.
fn board_scene<const OBJECTS: usize, const LIGHTS: usize>(
    path: &str,
    renderer: &Renderer<Fast>,
) -> (Pack<'static>, SceneOf<'static, OBJECTS, LIGHTS>) {
    let bake = Bake::new(in_repository(path), renderer.size().map(u32::from), renderer.format());
    let pack = Box::leak(Box::new(bake.run().baked.unwrap())).pack();
    // The boards place things in the scene file's own units.
    assert_eq!(pack.units(), Units::default());
    (pack, SceneOf::from_pack(&pack).unwrap())
}

fn world(path: &str) -> World {
    World::load(&in_repository(path), &mut Importer::default(), LoadOptions::default()).unwrap()
}

fn scene(baked: &Baked) -> HeapScene<'_> {
    scene_of(&baked.pack()).unwrap()
}

fn extents(scene: &HeapScene<'_>) -> Vec<Extent> {
    vec![Extent::EMPTY; scene.extent_count()]
}

fn scratch(scene: &HeapScene<'_>) -> Scratch<Fast, Vec<Extent>> {
    Scratch::with_extents(extents(scene))
}

fn buffers(renderer: &Renderer<Fast>, rows: u16) -> (Vec<u16>, Vec<u16>) {
    (vec![0xAAAA; renderer.color_len(rows)], vec![0xAAAA; renderer.depth_len(rows)])
}

fn bytes_of(plan: &Plan<'_, Fast>, area: Rect) -> Vec<u8> {
    let (colors, depths) = plan.buffer_lens(area);
    let (mut color, mut depth) = (vec![0; colors], vec![0; depths]);
    plan.draw(area, &mut Workspace::new(), &mut color, &mut depth).unwrap().into_bytes().to_vec()
}

/// The whole picture as one band.
fn whole_bytes(renderer: &Renderer<Fast>, scene: &HeapScene<'_>) -> Vec<u8> {
    let mut extents = extents(scene);
    let plan = renderer.plan(scene, &mut extents).unwrap();
    bytes_of(&plan, plan.area())
}

fn places(area: Rect) -> impl Iterator<Item = (usize, usize)> {
    (area.top..area.bottom).flat_map(move |y| (area.left..area.right).map(move |x| (x.into(), y.into())))
}

/// What a panel shows, in rows; `None` where it was sent nothing.
#[derive(Clone, PartialEq)]
struct Panel {
    format: Format,
    width: usize,
    pixels: Vec<Option<[u8; 3]>>,
}

impl Panel {
    fn blank(renderer: &Renderer<Fast>) -> Self {
        let [width, height] = renderer.size().map(usize::from);
        Self { format: renderer.format(), width, pixels: vec![None; width * height] }
    }

    fn showing(renderer: &Renderer<Fast>, scene: &HeapScene<'_>) -> Self {
        let (mut panel, [width, height]) = (Self::blank(renderer), renderer.size());
        panel.receive(Rect::sized(width, height), &whole_bytes(renderer, scene));
        panel
    }

    fn receive(&mut self, area: Rect, bytes: &[u8]) {
        let [left, top, width, height] = [area.left, area.top, area.width(), area.height()].map(usize::from);
        assert_eq!(bytes.len(), self.format.frame_bytes(width, height));
        for (x, y) in places(area) {
            self.pixels[y * self.width + x] = Some(self.format.color_at(bytes, width, x - left, y - top));
        }
    }

    fn at(&self, x: usize, y: usize) -> Option<[u8; 3]> {
        self.pixels[y * self.width + x]
    }
}
