//! `fixel render`.

use std::path::PathBuf;

use clap::value_parser;
use fixel::pixel::Format;
use fixel_host::output::{Kind, Output};
use fixel_host::render::to_rgb;
use fixel_host::{Error, Result, reference};

use crate::input::MAX_FRAMES;
use crate::pack::{PackArgs, WorkArgs, blame, picture_size};
use crate::{signals, terminal};

/// Draw a picture or a turntable into a file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  fixel render ship.obj -o ship.png --size 800x600 --shading phong
  fixel render part.stl -o part.gif --up z
  fixel render scene.json -o panel.png --size 128x64 --format mono")]
pub struct Args {
    /// A scene (.json), a model (.obj, .stl, .gltf, .glb) or a pack (.fxl)
    input: PathBuf,
    /// A .png, .ppm or .gif file, or .raw for the bytes of the pixel format. Several PNG or PPM frames
    /// are numbered, as in OUT-000.png
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Turn every object once around, in N frames [default: 1, or 60 for a GIF]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: Option<u32>,
    /// Draw with the f64 reference renderer instead, in rgb888
    #[arg(long, conflicts_with_all = ["max_triangles", "max_texture", "palette", "flash"])]
    reference: bool,
    #[command(flatten)]
    pack: PackArgs,
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let kind = Kind::of(&args.output)?;
    let frames = args.frames.unwrap_or(if kind == Kind::Gif { 60 } else { 1 });
    if args.reference { with_reference(args, frames) } else { with_core(args, kind, frames) }
}

fn with_core(args: &Args, kind: Kind, frames: u32) -> Result<()> {
    let mut inputs = Vec::new();
    let baked = args.pack.baked(&args.input, &mut inputs)?;
    let mut player = args.work.player(&baked, &args.input)?;
    let ([width, height], format) = (picture_size(&baked.pack()), baked.pack().format());
    let mut output = Output::create(&args.output, [width, height], frames, &inputs)?;
    terminal::for_each_frame(frames, |frame| {
        let raw = player.draw(frame, frames).map_err(blame(&args.input))?;
        if kind == Kind::Raw { output.write(raw) } else { output.write(&to_rgb(format, width, height, raw)) }
    })?;
    signals::held_back(|interrupted| output.finish_unless(interrupted))
}

fn with_reference(args: &Args, frames: u32) -> Result<()> {
    if args.pack.format.is_some_and(|format| format != Format::Rgb888) {
        return Err(Error::new("the reference draws in rgb888 only; leave out --format"));
    }
    let mut inputs = Vec::new();
    let world = args.pack.world(&args.input, &mut inputs)?;
    let mut output = Output::create(&args.output, [world.width, world.height], frames, &inputs)?;
    terminal::for_each_frame(frames, |frame| {
        output.write(&reference::render(&world, frame, frames, args.work.threads))
    })?;
    signals::held_back(|interrupted| output.finish_unless(interrupted))
}
