//! A thermal camera's picture as a surface, with axes and labels. It needs no heap and no standard library.

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::ascii::FONT_6X10;
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::{DrawTarget, Drawable, RgbColor};
use embedded_graphics::text::{Alignment, Text};
use fixel::asset::{MeshBuilder, Vertex};
use fixel::display::DrawError;
use fixel::live::{ColorRamp, HeightField};
use fixel::math::{Angle, Bounds, Fx, Vec3, fx};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Light, Material, Object, Scene, ToneMap, Wireframe};
use fixel::{Fast, Memory, Renderer, Styles};

/// Degrees, row by row.
pub type Reading = [[Fx; 32]; 24];

const STYLES: Styles = Styles::LIVE
    .with(Styles::LINES)
    .with(Styles::GOURAUD)
    .with(Styles::VERTEX_COLORS)
    .with(Styles::UNTEXTURED)
    .with(Styles::COLORED_LIGHT)
    .with(Styles::DITHERED);
const RENDERER: Renderer<Fast> = Renderer::with_styles::<{ STYLES.bits() }>(320, 240, Format::Rgb565);
/// The surface's, and two for the axes.
const EXTENTS: usize = HeightField::extent_count(32, 24) + 2;
type Bands = Memory<Fast, EXTENTS, { RENDERER.color_len(24) }, { RENDERER.depth_len(24) }>;

const SPACE: Bounds = Bounds { min: Vec3::ZERO, max: Vec3::of(8.0, 3.0, 6.0) };
const LABELS: [(&str, Vec3); 7] = [
    ("20 C", Vec3::of(-0.9, -0.1, 6.0)),
    ("30 C", Vec3::of(-0.9, 1.4, 6.0)),
    ("40 C", Vec3::of(-0.9, 2.9, 6.0)),
    ("column", Vec3::of(4.0, -0.3, 7.0)),
    ("31", Vec3::of(7.8, -0.3, 6.6)),
    ("row", Vec3::of(9.0, -0.3, 3.0)),
    ("0", Vec3::of(8.6, -0.2, 0.0)),
];

/// Draws a frame for each of the sensor's readings, until it has none.
pub fn run<D: DrawTarget<Color = Rgb565>>(
    display: &mut D,
    mut sensor: impl FnMut(&D) -> Option<Reading>,
) -> Result<(), DrawError<D::Error>> {
    let mut surface_words = [0; HeightField::words(32, 24)];
    let mut surface = HeightField::new::<Fast>(32, 24, SPACE, &mut surface_words)?;

    // Three axes along the box's near edges, and two ticks. A triangle `[a, b, b]` is a line.
    let ends = [
        Vec3::of(0.0, 3.0, 6.0),
        Vec3::of(0.0, 0.0, 6.0),
        Vec3::of(8.0, 0.0, 6.0),
        Vec3::of(8.0, 0.0, 0.0),
        Vec3::of(-0.2, 3.0, 6.0),
        Vec3::of(0.0, 1.5, 6.0),
        Vec3::of(-0.2, 1.5, 6.0),
    ];
    let lines = [[0, 1, 1], [1, 2, 2], [2, 3, 3], [0, 4, 4], [5, 6, 6]];
    let mut axes_words = [0; 32];
    let axes = MeshBuilder::new(&ends.map(Vertex::at), &lines).build::<Fast>(&mut axes_words)?;
    let pen = Material { wireframe: Wireframe::All, ..Material::colored(Color::gray(fx(0.7))) };

    let lights = [
        Light::Ambient { color: Color::gray(fx(0.5)) },
        Light::Directional { direction: Vec3::of(1.0, -2.0, -1.0), color: Color::gray(fx(0.5)) },
    ];
    let mut scene = Scene::new(Camera::DEFAULT, [surface.object(), Object::new(axes, pen)], lights);
    (scene.look.tonemap, scene.camera.fov) = (ToneMap::None, Angle::degrees(25.0));
    scene.camera.orbit(Vec3::of(3.4, 0.6, 3.4), fx(21.5), Angle::degrees(25.0), Angle::degrees(30.0));

    let (mut memory, font) = (Bands::new(), MonoTextStyle::new(&FONT_6X10, Rgb565::WHITE));
    let scale = ColorRamp::THERMAL.over(fx(20.0), fx(40.0));
    while let Some(degrees) = sensor(display) {
        surface.update(&scale, |column, row| degrees[row][column]);
        let mut frame = RENDERER.frame(&scene, &mut memory.scratch)?;
        let labels = LABELS.map(|(text, point)| {
            let at = frame.plan().project(point)?;
            Some(Text::with_alignment(text, at.into(), font, Alignment::Center))
        });
        frame.draw_to(&mut memory.color, &mut memory.depth, display, |band| {
            labels.iter().flatten().try_for_each(|label| label.draw(band).map(drop))
        })?;
    }
    Ok(())
}
