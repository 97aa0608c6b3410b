//! A panel that is sent only the changed rectangles always shows the whole picture.

use fixel::error::Buffer;
use fixel::math::{Angle, Rotation, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Light, Material, Object, Outline, Scene, Shading, ToneMap};
use fixel::{Changes, Error, Fast, Rect, Renderer};
use fixel_host::bake::Baked;

use crate::{HeapScene, Panel, bytes_of, extents, fixture, scene};

const PICTURE: Rect = Rect::sized(125, 90);

/// A near cube that sets the depth fit, a far one with a child, and a third that cuts through the far one.
fn cubes(baked: &Baked) -> HeapScene<'_> {
    let Object { mesh, material, pivot, .. } = scene(baked).objects[0];
    let material = Material { shading: Shading::Gouraud, ..material };
    let cube = |x, y, z| Object { position: Vec3::of(x, y, z), pivot, ..Object::new(mesh, material) };
    let turned = Rotation::from_angles(Angle::degrees(20.0), Angle::degrees(30.0), Angle::ZERO);
    let objects = vec![
        cube(-5.0, 0.0, -14.0),
        Object { rotation: turned, ..cube(4.0, 0.0, -20.0) },
        Object { parent: Some(1), ..cube(0.0, 5.0, 0.0) },
        cube(4.5, -0.5, -20.0),
    ];
    let light = Light::Directional { direction: Vec3::of(-0.3, -0.5, -1.0), color: Color::WHITE };
    Scene::new(Camera::DEFAULT, objects, vec![light])
}

struct Updated<'a> {
    renderer: Renderer<Fast>,
    changes: Changes<'a, 5, 2>,
    panel: Panel,
}

impl<'a> Updated<'a> {
    fn new(format: Format) -> Self {
        let renderer = Renderer::new(PICTURE.right, PICTURE.bottom, format);
        Self { renderer, changes: Changes::new(), panel: Panel::blank(&renderer) }
    }

    /// Sends what changed, checks the panel, and returns the rectangle.
    #[track_caller]
    fn show(&mut self, scene: &HeapScene<'a>) -> Rect {
        let mut extents = extents(scene);
        let plan = self.renderer.plan(scene, &mut extents).unwrap();
        let area = self.changes.update(scene, &plan).unwrap();
        if !area.is_empty() {
            self.panel.receive(area, &bytes_of(&plan, area));
        }
        assert!(self.panel == Panel::showing(&self.renderer, scene), "stale pixels outside {area:?}");
        area
    }
}

type Edit = fn(&mut HeapScene<'_>);

#[test]
fn a_change_to_objects_sends_only_their_surroundings() {
    let edits: [Edit; 12] = [
        |scene| scene.objects[3].position.x += fx(1.0),
        |scene| scene.objects[3].material.color = Color::of(1.0, 0.2, 0.2),
        |scene| scene.objects[3].material.texture = None,
        |scene| scene.objects[3].mesh = scene.objects[3].mesh.doubled(-1),
        |scene| scene.objects[3].scale = Vec3::of(1.0, 2.0, 1.0),
        |scene| scene.objects[3].visible = false,
        |scene| scene.objects[3].visible = true,
        // The child goes with its parent.
        |scene| scene.objects[1].rotation = Rotation::about_z(Angle::degrees(-40.0)),
        |scene| scene.objects[1].visible = false,
        |scene| scene.objects[1].visible = true,
        |scene| scene.objects.push(Object { position: Vec3::of(2.0, -5.0, -20.0), ..scene.objects[3] }),
        |scene| scene.objects.truncate(2),
    ];
    let baked = fixture("tiny/scene");
    for format in [Format::Rgb565, Format::Rgb888, Format::Mono, Format::MonoPages] {
        for outline in [None, Some(Outline { color: Color::WHITE, ..Outline::DEFAULT })] {
            let (mut scene, mut updated) = (cubes(&baked), Updated::new(format));
            scene.look.outline = outline;
            assert_eq!(updated.show(&scene), PICTURE);
            for (number, edit) in edits.iter().enumerate() {
                let before = updated.panel.clone();
                edit(&mut scene);
                let area = updated.show(&scene);
                assert!(updated.panel != before, "edit {number} shows");
                assert!(area.width() < PICTURE.width() * 2 / 3, "edit {number} sent {area:?}");
                assert!(updated.show(&scene).is_empty());
            }
        }
    }
}

#[test]
fn a_change_to_anything_else_sends_everything() {
    let edits: [Edit; 10] = [
        |scene| scene.camera.position.x += fx(0.5),
        |scene| scene.camera.fov = Angle::degrees(50.0),
        |scene| scene.lights[0] = Light::Directional { direction: -Vec3::Z, color: Color::WHITE },
        |scene| scene.lights.push(Light::Ambient { color: Color::gray(fx(0.2)) }),
        |scene| scene.look.background = Color::of(0.0, 0.0, 0.4),
        |scene| scene.look.tonemap = ToneMap::None,
        |scene| scene.look.dither = false,
        |scene| scene.look.outline = Some(Outline::default()),
        // Depth is fitted anew, which may change who wins where the far cubes meet.
        |scene| scene.objects[0].position = Vec3::of(-2.0, 0.0, -4.0),
        |scene| scene.objects[0].visible = false,
    ];
    let baked = fixture("tiny/scene");
    let (mut scene, mut updated) = (cubes(&baked), Updated::new(Format::Rgb565));
    updated.show(&scene);
    for (number, edit) in edits.iter().enumerate() {
        edit(&mut scene);
        assert_eq!(updated.show(&scene), PICTURE, "edit {number}");
        assert!(updated.show(&scene).is_empty());
    }
    updated.renderer = updated.renderer.turned(2);
    assert_eq!(updated.show(&scene), PICTURE);
    updated.changes.forget();
    assert_eq!(updated.show(&scene), PICTURE);
}

#[test]
fn ink_beside_a_wandering_object_is_never_left_behind() {
    let baked = fixture("tiny/scene");
    let (mut scene, mut updated) = (cubes(&baked), Updated::new(Format::Rgb565));
    scene.look.outline = Some(Outline { color: Color::WHITE, ..Outline::DEFAULT });
    // So small that its bounds fit closely. It crosses the other cubes and the picture's edges.
    scene.objects[3].scale = Vec3::splat(fx(0.1));
    for step in 0..150 {
        let time = f64::from(step);
        scene.objects[3].position = Vec3::of(9.0 * (time * 0.21).sin(), 6.5 * (time * 0.13).cos(), -15.0);
        updated.show(&scene);
    }
}

#[test]
fn too_many_objects_is_an_error_and_then_everything_is_sent() {
    let baked = fixture("tiny/scene");
    let (mut scene, mut updated) = (cubes(&baked), Updated::new(Format::Rgb565));
    updated.show(&scene);
    scene.objects[3].position.y += fx(2.0);
    scene.objects.extend([scene.objects[3]; 2]);
    let mut extents = extents(&scene);
    let refusal = updated.changes.update(&scene, &updated.renderer.plan(&scene, &mut extents).unwrap());
    assert_eq!(refusal, Err(Error::TooSmall { buffer: Buffer::Objects, needed: 6 }));
    scene.objects.truncate(4);
    assert_eq!(updated.show(&scene), PICTURE);
}
