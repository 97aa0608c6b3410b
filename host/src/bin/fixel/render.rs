//! `fixel render`.

use std::path::PathBuf;

use clap::value_parser;
use fixel_host::output::{Kind, Output};
use fixel_host::{Result, reference};

use crate::input::{self, MAX_FRAMES, SceneArgs};
use crate::terminal;

/// Draw a picture or a turntable into a file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  fixel render ship.obj -o ship.png --size 800x600 --shading phong
  fixel render part.stl -o part.gif --up z --frames 60")]
pub struct Args {
    /// A scene (.json) or a model (.obj, .stl, .gltf, .glb)
    input: PathBuf,
    /// A .png, .ppm, .gif or .raw file. Several PNG or PPM frames are numbered, as in OUT-000.png
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Turn every object once around, in N frames [default: 1, or 60 for a GIF]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: Option<u32>,
    /// Draw with the f64 reference renderer
    #[arg(long)]
    reference: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let kind = Kind::of(&args.output)?;
    let frames = args.frames.unwrap_or(if kind == Kind::Gif { 60 } else { 1 });
    let mut inputs = Vec::new();
    let world = input::load(&args.input, args.scene.options(), &mut inputs)?;
    let mut output = Output::create(&args.output, [world.width, world.height], frames, &inputs)?;
    terminal::for_each_frame(frames, |frame| output.write(&reference::render(&world, frame, frames, None)))?;
    output.finish()
}
