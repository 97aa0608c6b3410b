//! `fixel render`.

use std::path::PathBuf;

use clap::value_parser;
use fixel::pixel::Format;
use fixel_host::output::{Kind, Output};
use fixel_host::render::to_rgb;
use fixel_host::{Error, Result, reference};

use crate::input::{MAX_FRAMES, seconds};
use crate::pack::{PackArgs, WorkArgs, blame, picture_size};
use crate::{signals, terminal};

/// A longer clip gets fewer frames a second, unless it is told otherwise.
const MOST_GIF_FRAMES: u32 = 500;

/// Draw a picture, an animation or a turntable into a file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  fixel render ship.obj -o ship.png --size 800x600 --shading phong
  fixel render part.stl -o part.gif --up z
  fixel render fox.glb -o fox.gif --animation Walk
  fixel render scene.json -o panel.png --size 128x64 --format mono")]
pub struct Args {
    /// A scene (.json), a model (.obj, .stl, .gltf, .glb) or a pack (.fxl)
    input: PathBuf,
    /// A .png, .ppm or .gif file, or .raw for the bytes of the pixel format. Several PNG or PPM frames
    /// are numbered, as in OUT-000.png
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Run through the longest clip in N frames, or else turn every object once around [default: 1; for a GIF
    /// 25 a second, or 60 to a turn]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: Option<u32>,
    /// Draw this moment of the clips, or start the frames there
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = seconds, allow_negative_numbers = true)]
    time: f64,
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
    if args.reference { with_reference(args, kind) } else { with_core(args, kind) }
}

/// `duration` is that of the longest clip, if any plays.
fn frame_count(args: &Args, kind: Kind, duration: Option<f64>) -> u32 {
    let in_gif = duration.map_or(60, |seconds| ((25.0 * seconds).round() as u32).clamp(1, MOST_GIF_FRAMES));
    args.frames.unwrap_or(if kind == Kind::Gif { in_gif } else { 1 })
}

fn with_core(args: &Args, kind: Kind) -> Result<()> {
    let mut inputs = Vec::new();
    let baked = args.pack.baked(&args.input, &mut inputs)?;
    let mut player = args.work.player(&baked, &args.input)?;
    let ([width, height], format) = (picture_size(&baked.pack()), baked.pack().format());
    let duration = (!player.actors.is_empty()).then(|| baked.pack().duration().to_num());
    let frames = frame_count(args, kind, duration);
    player.start = args.time;
    let mut output = Output::create(&args.output, [width, height], frames, &inputs)?.lasting(duration);
    terminal::for_each_frame(frames, |frame| {
        let raw = player.draw(frame, frames).map_err(blame(&args.input))?;
        if kind == Kind::Raw { output.write(raw) } else { output.write(&to_rgb(format, width, height, raw)) }
    })?;
    signals::held_back(|interrupted| output.finish_unless(interrupted))
}

fn with_reference(args: &Args, kind: Kind) -> Result<()> {
    if args.pack.format.is_some_and(|format| format != Format::Rgb888) {
        return Err(Error::new("the reference draws in rgb888 only; leave out --format"));
    }
    let mut inputs = Vec::new();
    let world = args.pack.world(&args.input, &mut inputs)?;
    let frames = frame_count(args, kind, world.duration());
    let mut output =
        Output::create(&args.output, [world.width, world.height], frames, &inputs)?.lasting(world.duration());
    terminal::for_each_frame(frames, |frame| {
        output.write(&reference::render_from(&world, args.time, frame, frames, args.work.threads))
    })?;
    signals::held_back(|interrupted| output.finish_unless(interrupted))
}
