//! The shorter examples of `docs/live.md`. The page must quote them word for word.

use fixel::asset::{MeshBuilder, Vertex};
use fixel::live::{Attributes, ColorRamp, PointCloud, StreamStorage};
use fixel::math::{Bounds, Vec3, fx};
use fixel::parse::stl;
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Light, Material, Object, Scene, Wireframe};
use fixel::{Error, Fast, Memory, Renderer};

use super::stl::{TETRAHEDRON, binary};
use super::{coverage, picture};

const RENDERER: Renderer<Fast> = Renderer::new(64, 48, Format::Rgb565);
type Bands = Memory<Fast, 2, { RENDERER.color_len(16) }, { RENDERER.depth_len(16) }>;

fn scene_of(object: Object<'_>) -> Scene<[Object<'_>; 1], [Light; 1]> {
    let camera = Camera::looking_at(Vec3::of(1.0, 1.0, 4.0), Vec3::ZERO);
    Scene::new(camera, [object], [Light::Ambient { color: Color::WHITE }])
}

/// Counts the bytes that are not black.
struct Panel(usize);

impl Panel {
    fn send(&mut self, bytes: &[u8]) {
        self.0 += bytes.iter().filter(|&&byte| byte != 0).count();
    }
}

#[test]
fn a_needle_grows() -> Result<(), Error> {
    let reading = fx(0.5);
    let (corners, mut storage) = ([-Vec3::X, Vec3::X, Vec3::Y].map(Vertex::at), [0; 80]);
    let range = Bounds::around(Vec3::ZERO, Vec3::ONE);
    let builder = MeshBuilder::new(&corners, &[[0, 1, 2]]);
    let mut needle = builder.build_live::<Fast>(range, Attributes::COLORS, &mut storage)?;
    let object = Object::new(needle.mesh(), Material::default());

    let before = coverage(&picture(&RENDERER, &scene_of(object), &mut |_| ()));
    needle.update(|index, vertex| {
        if index == 2 {
            (vertex.position.y, vertex.color) = (reading, [255, 0, 0]);
        }
    });
    let after = coverage(&picture(&RENDERER, &scene_of(object), &mut |_| ()));
    assert!((after / before - 0.5).abs() < 0.05);
    Ok(())
}

#[test]
fn a_scan_shows() -> Result<(), Error> {
    let scan = [Vec3::X, Vec3::Y];
    let mut storage = [0; PointCloud::words(2000)];
    let room = Bounds::around(Vec3::ZERO, Vec3::of(8.0, 3.0, 8.0));
    let mut cloud = PointCloud::new::<Fast>(2000, room, &mut storage)?;
    let mut object = cloud.object();
    object.material.line_width = 2;

    let by_height = ColorRamp::RAINBOW.over(fx(-3.0), fx(3.0));
    cloud.set(scan.iter().map(|&point| (point, by_height.color(point.y))))?;
    let colors = picture(&RENDERER, &scene_of(object), &mut |_| ());
    assert_eq!(colors.iter().filter(|&&color| color != [0; 3]).count(), 8);
    Ok(())
}

#[test]
fn a_track_is_streamed() -> Result<(), Error> {
    let (track, range) = ([-Vec3::X, Vec3::Y, Vec3::X], Bounds::around(Vec3::ZERO, Vec3::ONE));
    let (mut memory, mut panel) = (Bands::new(), Panel(0));
    let mut storage = StreamStorage::new();
    let mesh = storage.mesh::<Fast>(range, Attributes::NONE)?;
    let scene = scene_of(Object::new(mesh, Material { wireframe: Wireframe::All, ..Material::default() }));

    let mut frame = RENDERER.frame(&scene, &mut memory.scratch)?;
    while let Some(band) = frame.next_band_with(&mut memory.color, &mut memory.depth, |stream| {
        stream.lines(track.windows(2).map(|ends| [ends[0], ends[1]]));
        Ok::<_, Error>(())
    })? {
        panel.send(band.into_bytes());
    }
    assert!(panel.0 > 40);
    Ok(())
}

struct Card(Vec<u8>);

impl Card {
    fn read(&mut self, offset: u64, block: &mut [u8]) -> Result<usize, ()> {
        stl::Source::read_at(&mut &self.0[..], offset, block).map_err(drop)
    }
}

#[test]
fn a_part_is_read_from_a_card() -> Result<(), stl::Error<()>> {
    let (mut file, mut memory, mut panel) = (Card(binary(&TETRAHEDRON)), Bands::new(), Panel(0));
    let (mut block, mut storage) = ([0; 2048], StreamStorage::new());
    let mut part = stl::Model::open(|offset, block: &mut [u8]| file.read(offset, block), &mut block)?;
    let mesh = storage.mesh::<Fast>(part.bounds(), Attributes::NONE)?;
    let mut scene = scene_of(Object::new(mesh, Material::default()));
    scene.camera.fit(part.bounds(), RENDERER.size());

    let mut frame = RENDERER.frame(&scene, &mut memory.scratch)?;
    let (color, depth) = (&mut memory.color, &mut memory.depth);
    while let Some(band) = frame.next_band_with(color, depth, |stream| part.draw(stream))? {
        panel.send(band.into_bytes());
    }
    assert!(panel.0 > 600);
    Ok(())
}
