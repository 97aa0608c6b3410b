//! What the fuzz targets share: drawing whatever a reader accepted.

use fixel::asset::{Mesh, Texture};
use fixel::math::{Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Cull, Filter, Light, Material, Object, Scene, Shading, ToneMap, Wrap};
use fixel::{Extent, Fast, Fine, Precision, Rect, Renderer, Workspace};

/// For a target whose input is not a model.
pub const CUBE: &[u8] = include_bytes!("../../fixtures/tiny/cube.obj");
/// For a target whose input is not an image.
pub const TILES: &[u8] = include_bytes!("../../fixtures/tiny/tiles.ppm");

/// A scene with its lists on the heap.
pub type HeapScene<'a> = Scene<Vec<Object<'a>>, Vec<Light>>;

/// Draws the middle of a picture, unless the renderer refuses the scene.
pub fn draw(scene: &HeapScene<'_>, fine: bool, size: [u16; 2], format: Format) {
    if fine { draw_in::<Fine>(scene, size, format) } else { draw_in::<Fast>(scene, size, format) }
}

fn draw_in<P: Precision>(scene: &HeapScene<'_>, size: [u16; 2], format: Format) {
    let renderer = Renderer::<P>::new(size[0], size[1], format);
    let mut extents = vec![Extent::EMPTY; scene.extent_count()];
    let Ok(plan) = renderer.plan(scene, &mut extents) else { return };
    let [left, top] = size.map(|side| (side / 2).saturating_sub(8) / 8 * 8);
    let area = Rect { left, top, right: left + 24, bottom: top + 16 }.intersection(&plan.area());
    let (colors, depths) = plan.buffer_lens(area);
    let (mut color, mut depth) = (vec![0; colors], vec![P::Depth::default(); depths]);
    let band = plan.draw(area, &mut Workspace::new(), &mut color, &mut depth).expect("the plan was accepted");
    assert_eq!(band.into_bytes().len(), format.frame_bytes(area.width().into(), area.height().into()));
}

/// Draws one object, in a style that the bits of `choices` pick.
pub fn show(mesh: Mesh<'_>, texture: Texture<'_>, choices: usize) {
    let bit = |place: u32| choices >> place & 1 != 0;
    let material = Material {
        texture: (!bit(0)).then_some(texture),
        shading: [Shading::Gouraud, Shading::Flat, Shading::Phong, Shading::Unlit][choices >> 1 & 3],
        filter: if bit(3) { Filter::Bilinear } else { Filter::Nearest },
        wrap: if bit(4) { Wrap::Clamp } else { Wrap::Repeat },
        cutout: bit(6),
        opacity: if bit(7) { fx(0.5) } else { fx(1.0) },
        cull: Cull::None,
        ..Material::default()
    };
    let sun = Light::Directional { direction: Vec3::of(-1.0, -2.0, -3.0), color: Color::WHITE };
    let camera = Camera::looking_at(Vec3::of(1.0, 1.5, 3.0), Vec3::ZERO);
    let mut scene = Scene::new(camera, vec![Object::new(mesh, material)], vec![sun]);
    scene.look.tonemap = if bit(5) { ToneMap::Aces } else { ToneMap::None };
    draw(&scene, mesh.is_fine(), [24, 16], Format::Rgb565);
}
