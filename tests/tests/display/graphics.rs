//! embedded-graphics, both ways.

use std::convert::Infallible;

use embedded_graphics::image::{Image, ImageRaw};
use embedded_graphics::mono_font::MonoTextStyleBuilder;
use embedded_graphics::mono_font::ascii::FONT_10X20;
use embedded_graphics::pixelcolor::{BinaryColor, Gray4, Gray8, Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, PrimitiveStyle, Rectangle};
use embedded_graphics::text::Text;
use embedded_graphics_simulator::SimulatorDisplay;
use fixel::display::{DisplayColor, DrawError};
use fixel::error::Buffer;
use fixel::pixel::Format;
use fixel::{Error, Fast, Memory, Rect, Renderer};

use crate::{Panel, buffers, fixture, places, scene, scratch};

const SIZE: Size = Size::new(61, 50);
/// Bands of eight rows, in any format.
type Bands = Memory<Fast, 256, { 61 * 12 }, { 61 * 8 }>;

fn renderer(format: Format) -> Renderer<Fast> {
    Renderer::new(SIZE.width as u16, SIZE.height as u16, format)
}

fn simulator<C: DisplayColor>(size: Size) -> SimulatorDisplay<C> {
    SimulatorDisplay::with_default_color(size, Rgb888::MAGENTA.into())
}

#[track_caller]
fn assert_shows<C: DisplayColor + std::fmt::Debug>(display: &SimulatorDisplay<C>, panel: &Panel) {
    for (x, y) in places(Rect::from(display.bounding_box())) {
        let [r, g, b] = panel.at(x, y).unwrap();
        assert_eq!(
            display.get_pixel(Point::new(x as i32, y as i32)),
            Rgb888::new(r, g, b).into(),
            "({x}, {y})"
        );
    }
}

fn check_colour<C: DisplayColor + std::fmt::Debug>(format: Format) {
    let (baked, mut display) = (fixture("room"), simulator::<C>(SIZE));
    let counts = renderer(format).draw(&scene(&baked), &mut Bands::new(), &mut display).unwrap();
    assert!(counts.drawn > 0);
    assert_shows(&display, &Panel::showing(&renderer(format), &scene(&baked)));
}

#[test]
fn a_display_gets_the_pixels_that_the_bytes_hold() {
    check_colour::<Rgb565>(Format::Rgb565);
    check_colour::<Rgb565>(Format::Rgb565Be);
    check_colour::<Rgb888>(Format::Rgb888);
    check_colour::<Rgb888>(Format::Rgb666);
    check_colour::<Gray8>(Format::Gray8);
    check_colour::<Gray4>(Format::Gray4);
    check_colour::<BinaryColor>(Format::Mono);
    check_colour::<BinaryColor>(Format::MonoPages);
}

fn mean_gray<C: DisplayColor>(format: Format) -> f64 {
    let (baked, mut display) = (fixture("room"), simulator::<C>(SIZE));
    renderer(format).draw(&scene(&baked), &mut Bands::new(), &mut display).unwrap();
    let gray = |point| f64::from(Gray8::from(Into::<Rgb888>::into(display.get_pixel(point))).luma());
    display.bounding_box().points().map(gray).sum::<f64>() / f64::from(SIZE.width * SIZE.height)
}

#[test]
fn a_display_with_fewer_levels_than_the_format_is_dithered() {
    let due = mean_gray::<Rgb888>(Format::Rgb888);
    assert!((mean_gray::<BinaryColor>(Format::Rgb565) - due).abs() < 4.0);
    assert!((mean_gray::<BinaryColor>(Format::Rgb888) - due).abs() < 4.0);
    assert!((mean_gray::<Rgb565>(Format::Rgb888) - due).abs() < 1.0);
}

/// Text, a shape and an image, which cross bands and every edge of the picture.
fn decorate<D: DrawTarget<Color = Rgb565, Error = Infallible>>(target: &mut D) -> Result<(), Infallible> {
    let plain = MonoTextStyleBuilder::new().font(&FONT_10X20).text_color(Rgb565::WHITE);
    Text::new("Fixel 3D", Point::new(-4, 10), plain.build()).draw(target)?;
    Text::new("boxed in", Point::new(-7, 54), plain.background_color(Rgb565::BLUE).build()).draw(target)?;
    Circle::new(Point::new(45, 12), 25).into_styled(PrimitiveStyle::with_fill(Rgb565::RED)).draw(target)?;
    let noise: Vec<u8> = (0..2 * 9 * 30u32).map(|at| (at * 73 % 251) as u8).collect();
    Image::new(&ImageRaw::<Rgb565>::new(&noise, 9), Point::new(-3, -2)).draw(target)
}

#[test]
fn drawing_on_each_band_equals_drawing_on_the_finished_picture() {
    let (baked, renderer) = (fixture("room"), renderer(Format::Rgb565Be));
    let (scene, mut after, mut during) = (scene(&baked), simulator(SIZE), simulator(SIZE));
    renderer.draw(&scene, &mut Bands::new(), &mut after).unwrap();
    let Ok(()) = decorate(&mut after);
    renderer.draw_with(&scene, &mut Bands::new(), &mut during, |band| decorate(band)).unwrap();
    assert!(during == after);

    // The same in tiles, as bytes, and in a format that is drawn in three bytes.
    for renderer in [renderer, self::renderer(Format::Rgb888)] {
        let mut expected = simulator::<Rgb888>(SIZE);
        renderer.draw(&scene, &mut Bands::new(), &mut expected).unwrap();
        let Ok(()) = decorate(&mut expected.color_converted());
        let ((mut color, mut depth), mut scratch) = (buffers(&renderer, 1), scratch(&scene));
        let (mut frame, mut panel) = (renderer.frame(&scene, &mut scratch).unwrap(), Panel::blank(&renderer));
        for left in [0, 25, 50] {
            frame.select(Rect { left, right: left + 25, ..frame.plan().area() });
            while let Some(mut band) = frame.next_band(&mut color, &mut depth).unwrap() {
                let Ok(()) = decorate(&mut band);
                panel.receive(band.area(), band.into_bytes());
            }
        }
        if renderer.format().is_deep() {
            assert_shows(&expected, &panel)
        } else {
            assert_shows(&after, &panel)
        }
    }
}

#[test]
fn wild_shapes_do_not_upset_a_band() {
    let (baked, mut display) = (fixture("plane"), simulator(SIZE));
    let huge = Rectangle::new(Point::new(i32::MIN, i32::MIN), Size::new(u32::MAX, u32::MAX));
    let overlay = |band: &mut fixel::display::Canvas<'_, Rgb565>| {
        band.fill_contiguous(&huge, [Rgb565::RED; 3])?;
        band.fill_solid(&huge, Rgb565::GREEN)?;
        band.fill_solid(&Rectangle::new(Point::new(i32::MAX, 0), Size::new(9, 9)), Rgb565::RED)?;
        band.draw_iter([(65_536, 0), (-1, 3), (61, 3), (0, i32::MIN)].map(|at| Pixel(at.into(), Rgb565::RED)))
    };
    renderer(Format::Rgb565).draw_with(&scene(&baked), &mut Bands::new(), &mut display, overlay).unwrap();
    assert!(display == SimulatorDisplay::with_default_color(SIZE, Rgb565::GREEN));
}

#[test]
fn a_scene_fills_a_rectangle_of_a_display() {
    let (baked, renderer) = (fixture("room"), renderer(Format::Rgb565));
    let (scene, mut alone, large) = (scene(&baked), simulator::<Rgb565>(SIZE), Size::new(100, 80));
    renderer.draw(&scene, &mut Bands::new(), &mut alone).unwrap();
    let (window, mut moved, mut cut) = (
        Rectangle::new(Point::new(21, 13), Size::new(30, 27)),
        simulator::<Rgb565>(large),
        simulator::<Rgb565>(large),
    );
    renderer.draw(&scene, &mut Bands::new(), &mut moved.cropped(&window)).unwrap();
    renderer.draw(&scene, &mut Bands::new(), &mut cut.clipped(&window)).unwrap();
    for point in moved.bounding_box().points() {
        let due = |from| if window.contains(point) { alone.get_pixel(from) } else { Rgb565::MAGENTA };
        assert_eq!(
            (moved.get_pixel(point), cut.get_pixel(point)),
            (due(point - window.top_left), due(point))
        );
    }
}

/// Takes `room` calls of `fill_contiguous`, and nothing else.
struct Strict {
    areas: Vec<Rectangle>,
    room: usize,
}

impl OriginDimensions for Strict {
    fn size(&self) -> Size {
        SIZE
    }
}

impl DrawTarget for Strict {
    type Color = Rgb565;
    type Error = &'static str;

    fn draw_iter<I>(&mut self, _: I) -> Result<(), Self::Error> {
        Err("pixel by pixel")
    }

    fn fill_contiguous<I: IntoIterator<Item = Rgb565>>(
        &mut self,
        area: &Rectangle,
        colors: I,
    ) -> Result<(), Self::Error> {
        assert_eq!(colors.into_iter().count(), area.points().count());
        self.areas.push(*area);
        if self.areas.len() > self.room { Err("unplugged") } else { Ok(()) }
    }
}

#[test]
fn each_band_is_one_transfer_and_errors_come_back() {
    let (baked, renderer) = (fixture("plane"), renderer(Format::Rgb565));
    let (scene, mut display) = (scene(&baked), Strict { areas: Vec::new(), room: 9 });
    renderer.draw(&scene, &mut Bands::new(), &mut display).unwrap();
    assert_eq!(Vec::from_iter(display.areas.iter().map(|area| area.size.height)), [8, 8, 8, 8, 8, 8, 2]);
    assert_eq!(renderer.draw(&scene, &mut Bands::new(), &mut display), Err(DrawError::Display("unplugged")));
    assert_eq!(display.areas.len(), 10);
    let short = renderer.draw(&scene, &mut Memory::<Fast, 256, 61, 60>::new(), &mut display);
    assert_eq!(short, Err(DrawError::Render(Error::TooSmall { buffer: Buffer::Depth, needed: 61 })));
}
