//! What a program can get wrong, and what `Changes` makes of live data.

use fixel::error::{Buffer, Value};
use fixel::live::{Attributes, ColorRamp, HeightField, PointCloud, StreamStorage};
use fixel::math::{Bounds, Fx, Vec3};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Light, Material, Object, Scene};
use fixel::{Changes, Error, Extent, Fast, Memory, Renderer};

use super::draw;
use super::meshes::RANGE;

const RENDERER: Renderer<Fast> = Renderer::new(32, 32, Format::Rgb565);
type Bands = Memory<Fast, 4, { RENDERER.color_len(16) }, { RENDERER.depth_len(16) }>;

fn scene_of(object: Object<'_>) -> Scene<[Object<'_>; 1], [Light; 1]> {
    let camera = Camera::looking_at(Vec3::of(0.0, 4.0, 4.0), Vec3::ZERO);
    Scene::new(camera, [object], [Light::Ambient { color: Color::WHITE }])
}

#[test]
fn an_update_ends_the_frame_that_was_planned_before_it_and_shows_as_a_change() {
    let (mut words, mut memory) = ([0; HeightField::words(3, 3)], Bands::new());
    let mut field = HeightField::new::<Fast>(3, 3, RANGE, &mut words).unwrap();
    let (scene, mut changes) = (scene_of(field.object()), Changes::<1, 1>::new());
    let mut has_changed = || {
        !changes.update(&scene, &RENDERER.plan(&scene, &mut [Extent::EMPTY; 2]).unwrap()).unwrap().is_empty()
    };
    assert!(has_changed() && !has_changed());

    let mut frame = RENDERER.frame(&scene, &mut memory.scratch).unwrap();
    assert!(frame.next_band(&mut memory.color, &mut memory.depth).is_ok());
    field.update(&ColorRamp::GRAY.over(Fx::ZERO, Fx::ONE), |_, _| Fx::ONE);
    assert_eq!(frame.next_band(&mut memory.color, &mut memory.depth).err(), Some(Error::MeshChanged));
    assert!(has_changed() && !has_changed());
}

#[test]
fn a_stream_that_is_not_filled_or_cannot_draw_its_lines_is_an_error() {
    let (mut storage, mut memory) = (StreamStorage::new(), Bands::new());
    let scene =
        scene_of(Object::new(storage.mesh::<Fast>(RANGE, Attributes::NONE).unwrap(), Material::default()));
    let mut frame = RENDERER.frame(&scene, &mut memory.scratch).unwrap();
    assert_eq!(
        frame.next_band(&mut memory.color, &mut memory.depth).err(),
        Some(Error::NoStream { object: 0 })
    );

    // After the program's own error, the same band is drawn again.
    assert_eq!(
        frame.next_band_with(&mut memory.color, &mut memory.depth, |_| Err(Error::Damaged)).err(),
        Some(Error::Damaged)
    );
    let band = frame.next_band_with(&mut memory.color, &mut memory.depth, |_| Ok::<_, Error>(()));
    assert_eq!(band.unwrap().unwrap().area().top, 0);

    let lines = draw(&RENDERER, &scene, 16, &mut |stream| {
        stream.line([Vec3::X, Vec3::Y]);
        Ok::<_, Error>(())
    });
    assert_eq!(lines, Err(Error::NotWireframe { object: 0 }));
}

#[test]
fn sizes_past_the_limits_are_errors() {
    let mut words = [0; PointCloud::words(10)];
    let mut field = |columns, rows, range| HeightField::new::<Fast>(columns, rows, range, &mut words).err();
    assert_eq!(field(1, 5, RANGE), Some(Error::OutOfRange(Value::LiveCount)));
    assert_eq!(field(u16::MAX, u16::MAX, RANGE), Some(Error::OutOfRange(Value::LiveCount)));
    assert_eq!(field(2, 2, Bounds::EMPTY), Some(Error::OutOfRange(Value::LiveRange)));
    assert_eq!(
        field(256, 256, RANGE),
        Some(Error::TooSmall { buffer: Buffer::Storage, needed: HeightField::words(256, 256) })
    );
    assert_eq!(
        PointCloud::new::<Fast>(usize::MAX, RANGE, &mut words).err(),
        Some(Error::OutOfRange(Value::LiveCount))
    );

    let mut cloud = PointCloud::new::<Fast>(10, RANGE, &mut words).unwrap();
    assert_eq!(cloud.overwrite(1, []), Err(Error::OutOfRange(Value::VertexIndex)));
    assert_eq!(
        cloud.set([(Vec3::X, [255; 3]); 14]),
        Err(Error::TooSmall { buffer: Buffer::Points, needed: 14 })
    );
    assert_eq!(cloud.len(), 10);
}
