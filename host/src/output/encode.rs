//! The picture formats. Each takes RGB888 rows from the top down.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use quantette::deps::palette::cast::from_component_slice;
use quantette::{ImageRef, Pipeline};

use crate::reduce::exact_palette;

/// How long one turn of a GIF takes, in hundredths of a second.
const TURN: u32 = 400;

/// How long frame number `frame` of a GIF shows, in hundredths of a second. All `frames` take that many `seconds`, or
/// else make a turntable.
pub(super) fn gif_delay(frame: u32, frames: u32, seconds: Option<f64>) -> u16 {
    // Browsers slow down anything under 2, and a few frames of a turntable should not become a slide show.
    let Some(seconds) = seconds else { return (TURN / frames.max(1)).clamp(2, 25) as u16 };
    // Each start is rounded, so that the errors do not add up.
    let start = |frame: u32| (100.0 * seconds * f64::from(frame) / f64::from(frames.max(1))).round();
    ((start(frame + 1) - start(frame)) as u16).max(2)
}

/// Writes one picture of `[width, height]` pixels as a whole file.
pub(super) type Still = fn(File, [u16; 2], &[u8]) -> io::Result<()>;

pub(super) fn png(file: File, [width, height]: [u16; 2], rgb: &[u8]) -> io::Result<()> {
    let mut encoder = png::Encoder::new(BufWriter::new(file), width.into(), height.into());
    encoder.set_color(png::ColorType::Rgb);
    // Anything tighter takes longer than drawing the picture.
    encoder.set_compression(png::Compression::Fastest);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb)?;
    Ok(writer.finish()?)
}

pub(super) fn ppm(mut file: File, [width, height]: [u16; 2], rgb: &[u8]) -> io::Result<()> {
    file.write_all(format!("P6\n{width} {height}\n255\n").as_bytes())?;
    file.write_all(rgb)
}

type Gif = gif::Encoder<BufWriter<File>>;

pub(super) fn gif(file: File, [width, height]: [u16; 2]) -> io::Result<Gif> {
    let mut encoder =
        gif::Encoder::new(BufWriter::new(file), width, height, &[]).map_err(io::Error::other)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    Ok(encoder)
}

pub(super) fn gif_frame(
    encoder: &mut Gif,
    [width, height]: [u16; 2],
    delay: u16,
    rgb: &[u8],
) -> io::Result<()> {
    // Previews of grey panels have few enough colours to keep.
    let (palette, indices) = match exact_palette(rgb.as_chunks::<3>().0.iter().copied(), 256) {
        Some((palette, indices)) => (palette.into_flattened(), indices),
        None => nearest_palette([width, height], rgb)?,
    };
    let mut frame = gif::Frame::from_palette_pixels(width, height, indices, palette, None);
    frame.delay = delay;
    encoder.write_frame(&frame).map_err(io::Error::other)
}

pub(super) fn gif_end(encoder: Gif) -> io::Result<()> {
    encoder.into_inner().map_err(io::Error::other)?.flush()
}

/// Without error diffusion, whose noise would crawl from frame to frame.
fn nearest_palette([width, height]: [u16; 2], rgb: &[u8]) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let image = ImageRef::new(width.into(), height.into(), from_component_slice(rgb))
        .map_err(|_| io::Error::other("the frame is too large for a GIF"))?;
    let indexed = Pipeline::new().ditherer(None).input_image(image).output_srgb8_indexed_image();
    let (palette, indices) = indexed.into_parts();
    Ok((palette.iter().flat_map(|color| [color.red, color.green, color.blue]).collect(), indices))
}
