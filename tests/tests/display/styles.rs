//! A renderer with few styles draws what one with all of them does, or names what it lacks.

use fixel::asset::{Shape, Texture};
use fixel::math::{Angle, Rotation, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{
    Camera, Cull, Filter, Fog, Light, Material, Object, Outline, Scene, Shading, ToneMap, Wireframe,
};
use fixel::{Error, Fast, Renderer, Scratch, Styles};

type Pair<'a> = Scene<[Object<'a>; 2], [Light; 2]>;

const SIZE: [u16; 2] = [48, 40];

/// Each makes a scene use other styles.
const CHANGES: [fn(&mut Pair<'_>); 14] = [
    |_| (),
    |scene| scene.look.dither = true,
    |scene| scene.look.tonemap = ToneMap::Aces,
    |scene| scene.look.antialias = true,
    |scene| scene.look.outline = Some(Outline::DEFAULT),
    |scene| scene.look.fog = Some(Fog { color: Color::WHITE, start: fx(1.0), end: fx(6.0) }),
    |scene| scene.camera.orthographic = Some(fx(4.0)),
    |scene| scene.lights[0] = Light::Ambient { color: Color::of(0.3, 0.1, 0.2) },
    |scene| scene.objects[0].material.wireframe = Wireframe::Visible,
    |scene| scene.objects[0].material.opacity = fx(0.5),
    |scene| scene.objects.iter_mut().for_each(|object| object.material.texture = None),
    |scene| scene.objects.iter_mut().for_each(|object| object.material.filter = Filter::Bilinear),
    |scene| scene.objects.iter_mut().for_each(|object| object.material.shading = Shading::Flat),
    |scene| scene.objects.iter_mut().for_each(|object| object.material.shading = Shading::Phong),
];

fn bytes(renderer: &Renderer<Fast>, scene: &Pair<'_>) -> Result<Vec<u8>, Error> {
    let mut scratch = Scratch::<Fast, [_; 16]>::new();
    let (mut color, mut depth) = (vec![0; renderer.color_len(9)], vec![0; renderer.depth_len(9)]);
    let (mut frame, mut bytes) = (renderer.frame(scene, &mut scratch)?, Vec::new());
    while let Some(band) = frame.next_band(&mut color, &mut depth)? {
        bytes.extend(band.into_bytes());
    }
    Ok(bytes)
}

macro_rules! renderers {
    ($($($style:ident)|+,)*) => {
        [$({
            const STYLES: Styles = Styles::NONE$(.with(Styles::$style))+;
            (STYLES, Renderer::<Fast>::with_styles::<{ STYLES.bits() }>(SIZE[0], SIZE[1], Format::Rgb565))
        }),*]
    };
}

#[test]
fn few_styles_draw_the_same_bytes_or_name_what_they_lack() {
    let [mut ball, mut block, mut texels] = [[0; 1024]; 3];
    let checks = (0..16).map(|at| [16 * at, 255 - 9 * at, at % 2 * 255]);
    let texture = Texture::build([4, 4], checks, &mut texels).unwrap();
    let (shading, filter) = (Shading::Gouraud, Filter::Nearest);
    let material = Material { shading, filter, cull: Cull::None, ..Material::textured(texture) };
    let ball = Object::new(Shape::Sphere.build::<Fast>(10, &mut ball).unwrap(), material);
    // It reaches behind the camera.
    let floor = Object {
        position: Vec3::of(0.0, -1.0, 0.0),
        rotation: Rotation::about_y(Angle::degrees(20.0)),
        scale: Vec3::of(9.0, 0.2, 9.0),
        ..Object::new(Shape::Cube.build::<Fast>(1, &mut block).unwrap(), material)
    };
    let sun = Light::Directional { direction: Vec3::of(1.0, -2.0, -1.0), color: Color::gray(fx(0.7)) };
    let camera = Camera::looking_at(Vec3::of(0.0, 0.5, 3.0), Vec3::ZERO);
    let mut plain = Scene::new(camera, [ball, floor], [Light::Ambient { color: Color::gray(fx(0.3)) }, sun]);
    (plain.look.tonemap, plain.look.dither) = (ToneMap::None, false);

    let full = Renderer::new(SIZE[0], SIZE[1], Format::Rgb565);
    let few = renderers![
        TEXTURED_GOURAUD,
        TEXTURED_GOURAUD | ANTIALIAS | OUTLINE,
        TEXTURED_GOURAUD | FOG | ORTHOGRAPHIC | LINES,
        TEXTURED_GOURAUD | TRANSLUCENT,
        TEXTURED_GOURAUD | PER_PIXEL,
        GOURAUD | COLORED_LIGHT | NEAREST | DIRECT | UNDITHERED,
        GOURAUD | BRIGHT_LIGHT | BILINEAR | DIRECT,
        GOURAUD | COLORED_LIGHT | UNTEXTURED | DITHERED,
        FLAT | UNTEXTURED | UNDITHERED,
        PER_PIXEL | DIRECT | UNTEXTURED,
    ];
    let mut drawn = few.map(|_| 0);
    for (first, second) in (0..CHANGES.len()).flat_map(|first| (0..=first).map(move |second| (first, second)))
    {
        let mut scene = plain;
        [first, second].into_iter().for_each(|change| CHANGES[change](&mut scene));
        let (expected, needed) = (bytes(&full, &scene).unwrap(), full.styles(&scene));
        for ((linked, renderer), drawn) in few.iter().zip(&mut drawn) {
            // Linked code may happen to draw more than its styles name.
            let (missing, case) =
                (needed.without(*linked), format!("{linked:?}, changes {first} and {second}"));
            match bytes(renderer, &scene) {
                Ok(bytes) => assert!(bytes == expected, "{case}"),
                Err(Error::StyleNotLinked(named)) => {
                    assert!(named != Styles::NONE && missing.contains(named), "{case}")
                }
                Err(other) => panic!("{case}: {other}"),
            }
            *drawn += usize::from(bytes(renderer, &scene).is_ok());
        }
    }
    assert!(!drawn.contains(&0), "{drawn:?}");
}
