//! Displays of every colour type: solid overlays, e-paper, and panels that end within a byte or a page.

use std::convert::Infallible;
use std::fmt::Debug;

use embedded_graphics::pixelcolor::{Bgr565, BinaryColor, Gray2, Gray4, Gray8, Rgb555, Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use epd_waveshare::color::{Color as Paper, OctColor, TriColor};
use fixel::display::DisplayColor;
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Light, Object, Scene};
use fixel::{Fast, Memory, Renderer};

use crate::{fixture, scene};

type Bands = Memory<Fast, 256, { 32 * 12 }, { 32 * 8 }>;
const PICTURE: Rectangle = Rectangle::new(Point::zero(), Size::new(32, 24));

/// Like a driver that trusts its caller: a pixel outside `area` is a fault.
struct Trusting<C: PixelColor> {
    area: Rectangle,
    pixels: Vec<Pixel<C>>,
}

impl<C: PixelColor> Dimensions for Trusting<C> {
    fn bounding_box(&self) -> Rectangle {
        self.area
    }
}

impl<C: PixelColor> DrawTarget for Trusting<C> {
    type Color = C;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<C>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let area = self.area;
        self.pixels
            .extend(pixels.into_iter().inspect(|pixel| assert!(area.contains(pixel.0), "{}", pixel.0)));
        Ok(())
    }
}

/// The colours that a display gets for an empty scene, with `overlay` over all of it.
fn filled<C: DisplayColor>(format: Format, background: Color, overlay: Option<C>) -> Vec<C> {
    let mut scene = Scene::new(Camera::DEFAULT, [] as [Object<'_>; 0], [] as [Light; 0]);
    (scene.look.background, scene.look.dither) = (background, true);
    let mut display = Trusting { area: PICTURE, pixels: Vec::new() };
    Renderer::<Fast>::new(32, 24, format)
        .draw_with(&scene, &mut Bands::new(), &mut display, |band| {
            overlay.map_or(Ok(()), |color| band.fill_solid(&PICTURE, color))
        })
        .unwrap();
    assert_eq!(display.pixels.len(), 32 * 24);
    display.pixels.iter().map(|pixel| pixel.1).collect()
}

fn assert_solid<C: DisplayColor + Debug>(colors: impl IntoIterator<Item = C>) {
    for color in colors {
        for format in [Format::Rgb565, Format::Rgb888, Format::Gray4] {
            let shown = filled(format, Color::BLACK, Some(color));
            assert!(shown.iter().all(|&pixel| pixel == color), "{color:?} in {format:?}");
        }
    }
}

#[test]
fn an_overlay_keeps_its_colour_on_every_display() {
    assert_solid([BinaryColor::On, BinaryColor::Off]);
    assert_solid((0..4).map(Gray2::new));
    assert_solid((0..16).map(Gray4::new));
    assert_solid((0..=255).map(Gray8::new));
    assert_solid((0..64).map(|level| Rgb565::new(level / 2, level, 31 - level / 2)));
    assert_solid((0..64).map(|level| Bgr565::new(level / 2, level, 31 - level / 2)));
    assert_solid((0..32).map(|level| Rgb555::new(level, level, 31 - level)));
    assert_solid([Paper::Black, Paper::White]);
    assert_solid([TriColor::Black, TriColor::White, TriColor::Chromatic]);
    assert_solid([OctColor::Green, OctColor::Blue, OctColor::Red, OctColor::Yellow, OctColor::Orange]);
}

#[test]
fn a_grey_overlay_is_solid_in_packed_bytes() {
    let scene = Scene::new(Camera::DEFAULT, [] as [Object<'_>; 0], [] as [Light; 0]);
    let (renderer, mut memory) = (Renderer::<Fast>::new(32, 8, Format::Gray4), Bands::new());
    for level in 0..16 {
        let mut frame = renderer.frame(&scene, &mut memory.scratch).unwrap();
        let mut band = frame.next_band(&mut memory.color, &mut memory.depth).unwrap().unwrap();
        let Ok(()) = band.canvas().fill_solid(&PICTURE, Gray4::new(level));
        assert_eq!(band.into_bytes(), [level * 0x11; 16 * 8]);
    }
}

#[test]
fn e_paper_mixes_its_inks_to_the_scenes_colours() {
    #[track_caller]
    fn assert_mean<C: DisplayColor>(background: [f64; 3], due: [f64; 3]) {
        let shown = filled::<C>(Format::Rgb565, Color::of(background[0], background[1], background[2]), None);
        for (channel, due) in [Rgb888::r, Rgb888::g, Rgb888::b].into_iter().zip(due) {
            let sum: f64 = shown.iter().map(|&ink| f64::from(channel(&ink.into())) / 255.0).sum();
            assert!((sum / shown.len() as f64 - due).abs() < 0.04, "{}", sum / shown.len() as f64);
        }
    }
    assert_mean::<Paper>([0.3; 3], [0.3; 3]);
    assert_mean::<TriColor>([0.3; 3], [0.3; 3]);
    assert_mean::<TriColor>([0.9, 0.4, 0.4], [0.9, 0.4, 0.4]);
    // Without green ink, it is grey and not red.
    assert_mean::<TriColor>([0.0, 1.0, 0.0], [0.59; 3]);
    assert_mean::<OctColor>([0.7, 0.9, 0.2], [0.7, 0.9, 0.2]);
    assert!(!filled(Format::Rgb565, Color::of(0.5, 0.5, 0.5), None).contains(&OctColor::HiZ));
}

#[test]
fn nothing_is_sent_past_a_display_that_ends_within_a_byte_or_a_page() {
    let baked = fixture("room");
    for format in [Format::MonoPages, Format::Mono, Format::Gray4, Format::Rgb888] {
        let sent_to = |area| {
            let mut display = Trusting::<BinaryColor> { area, pixels: Vec::new() };
            Renderer::<Fast>::new(32, 24, format)
                .draw(&scene(&baked), &mut Bands::new(), &mut display)
                .unwrap();
            display.pixels
        };
        for corner in [Point::zero(), Point::new(3, 5)] {
            let area = Rectangle::new(corner, Size::new(21, 13));
            let due: Vec<_> = sent_to(PICTURE).into_iter().filter(|pixel| area.contains(pixel.0)).collect();
            assert_eq!(sent_to(area), due, "{format:?}");
        }
    }
}
