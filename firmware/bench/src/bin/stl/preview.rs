//! A printer's preview of a part. The tests draw it too, and hold it against the reference.

use fixel::asset::Mesh;
use fixel::math::{Angle, Rotation, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Light, Material, Object, Scene, Shading, ToneMap};
use fixel::{Fast, Renderer, Styles};

const STYLES: Styles = Styles::LIVE
    .with(Styles::FLAT)
    .with(Styles::UNTEXTURED)
    .with(Styles::COLORED_LIGHT)
    .with(Styles::UNDITHERED);
pub const RENDERER: Renderer<Fast> = Renderer::with_styles::<{ STYLES.bits() }>(320, 240, Format::Rgb565);

/// The streamed `mesh`, seen from a little above and `turn` further round than a three-quarter view.
pub fn scene(mesh: Mesh<'_>, turn: Angle) -> Scene<[Object<'_>; 1], [Light; 2]> {
    let rotation = Rotation::about_y(Angle::degrees(30.0) + turn) * Rotation::about_x(Angle::degrees(-20.0));
    let mut camera = Camera { rotation, fov: Angle::degrees(30.0), ..Camera::DEFAULT };
    camera.fit(mesh.bounds(), RENDERER.size());
    // A margin keeps the part off the picture's edges.
    camera.position = camera.position * fx(1.02);
    let lights = [
        Light::Ambient { color: Color::gray(fx(0.25)) },
        Light::Directional { direction: rotation * Vec3::of(1.0, -1.5, -2.0), color: Color::gray(fx(0.75)) },
    ];
    let material = Material { shading: Shading::Flat, ..Material::colored(Color::of(1.0, 0.65, 0.25)) };
    let mut scene = Scene::new(camera, [Object::new(mesh, material)], lights);
    (scene.look.tonemap, scene.look.dither) = (ToneMap::None, false);
    scene
}
