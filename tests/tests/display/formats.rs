//! The bytes of each format, against the layouts in panels' data sheets.

use embedded_graphics::pixelcolor::{Rgb565, Rgb888};
use embedded_graphics::prelude::*;
use fixel::math::fx;
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Scene};
use fixel::{Fast, Renderer, Workspace};

use crate::{Panel, fixture, scene, whole_bytes};

fn backdrop(color: Color, dither: bool) -> crate::HeapScene<'static> {
    let mut scene = Scene::new(Camera::DEFAULT, Vec::new(), Vec::new());
    (scene.look.background, scene.look.dither) = (color, dither);
    scene
}

/// A black picture with white at `lit`.
fn with_dots(format: Format, [width, height]: [u16; 2], lit: &[(i32, i32)]) -> Vec<u8> {
    let (renderer, scene) = (Renderer::<Fast>::new(width, height, format), backdrop(Color::BLACK, true));
    let (plan, (mut color, mut depth)) =
        (renderer.plan(&scene, &mut []).unwrap(), crate::buffers(&renderer, height));
    let mut band = plan.draw(plan.area(), &mut Workspace::new(), &mut color, &mut depth).unwrap();
    let Ok(()) = band.draw_iter(lit.iter().map(|&dot| Pixel(dot.into(), Rgb565::WHITE)));
    band.into_bytes().to_vec()
}

#[test]
fn colour_formats_put_channels_and_bytes_in_order() {
    let orange = backdrop(Color::of(1.0, 0.5, 0.0), false);
    for (format, pixel) in [
        (Format::Rgb888, &[255, 128, 0][..]),
        (Format::Rgb565, &[0x00, 0xFC]),
        (Format::Rgb565Be, &[0xFC, 0x00]),
        (Format::Rgb666, &[255, 130, 0]),
        (Format::Gray8, &[152]),
    ] {
        assert_eq!(whole_bytes(&Renderer::new(3, 3, format), &orange), pixel.repeat(9), "{format:?}");
    }
}

#[test]
fn small_pixels_share_bytes_as_panels_expect() {
    assert_eq!(with_dots(Format::Gray4, [3, 2], &[(0, 0), (1, 1), (2, 1)]), [0xF0, 0x00, 0x0F, 0xF0]);
    assert_eq!(with_dots(Format::Mono, [10, 2], &[(0, 0), (9, 0), (6, 1)]), [0x80, 0x40, 0x02, 0x00]);
    assert_eq!(with_dots(Format::MonoPages, [2, 10], &[(0, 0), (1, 6), (1, 9)]), [0x01, 0x40, 0x00, 0x02]);
}

#[test]
fn dither_keeps_the_mean_of_every_grey() {
    for format in [Format::Gray4, Format::Mono, Format::MonoPages] {
        for level in (0..=255).step_by(5) {
            let gray = backdrop(Color::gray(fx(f64::from(level) / 255.0)), true);
            let panel = Panel::showing(&Renderer::new(8, 8, format), &gray);
            let mean = panel.pixels.iter().map(|pixel| i32::from(pixel.unwrap()[0])).sum::<i32>() / 64;
            // RGB565 rounds by up to 3 levels, and 64 thresholds by 2.
            assert!((mean - level).abs() <= 5, "{format:?} shows {level} as {mean}");
        }
    }
}

#[test]
fn without_dither_one_bit_is_a_threshold() {
    for (level, byte) in [(0.45, 0x00), (0.55, 0xFF)] {
        let gray = backdrop(Color::gray(fx(level)), false);
        assert_eq!(whole_bytes(&Renderer::new(8, 8, Format::Mono), &gray), [byte; 8]);
    }
}

#[test]
fn formats_that_differ_only_in_layout_show_one_picture() {
    let baked = fixture("room");
    let shown = |format| Panel::showing(&Renderer::new(45, 37, format), &scene(&baked)).pixels;
    assert!(shown(Format::Rgb565) == shown(Format::Rgb565Be));
    assert!(shown(Format::Rgb565) == shown(Format::Rgb666));
    assert!(shown(Format::Mono) == shown(Format::MonoPages));
    let gray =
        |[r, g, b]: [u8; 3]| [embedded_graphics::pixelcolor::Gray8::from(Rgb888::new(r, g, b)).luma(); 3];
    assert!(shown(Format::Rgb888).into_iter().map(|pixel| pixel.map(gray)).eq(shown(Format::Gray8)));
}
