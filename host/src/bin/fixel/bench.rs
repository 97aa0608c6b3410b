//! `fixel bench`.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::value_parser;
use fixel_host::Result;
use serde_json::json;

use crate::input::MAX_FRAMES;
use crate::pack::{PackArgs, WorkArgs, blame};
use crate::terminal;

/// Turntables are repeated at least this often, and until `ENOUGH` has passed.
const LEAST_TURNS: u32 = 3;
const ENOUGH: Duration = Duration::from_millis(500);

/// Time drawing on this computer
#[derive(clap::Args)]
#[command(after_help = "\
Reports the best of several turntables, drawn into memory a frame at a time. Clearing is included; loading
and baking are not.")]
pub struct Args {
    /// A scene (.json), a model (.obj, .stl, .gltf, .glb) or a pack (.fxl)
    input: PathBuf,
    /// Frames in each turntable
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pack: PackArgs,
    #[command(flatten)]
    work: WorkArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let baked = args.pack.baked(&args.input, &mut Vec::new())?;
    let mut player = args.work.player(&baked, &args.input)?;
    let (start, mut turns, mut best) = (Instant::now(), 0, Duration::MAX);
    while turns < LEAST_TURNS || start.elapsed() < ENOUGH {
        let turn = Instant::now();
        for frame in 0..args.frames {
            black_box(player.draw(frame, args.frames).map_err(blame(&args.input))?);
        }
        best = best.min(turn.elapsed());
        turns += 1;
    }
    let ms = 1000.0 * best.as_secs_f64() / f64::from(args.frames);
    let pack = baked.pack();
    let (width, height, format, frames) = (pack.width(), pack.height(), pack.format().name(), args.frames);
    terminal::print(if args.json {
        json!({"ms_per_frame": ms, "width": width, "height": height, "format": format, "frames": frames})
            .to_string()
    } else {
        format!(
            "{ms:.3} ms a frame at {width}x{height} {format} (best of {turns} turntables of {frames} frames)"
        )
    })
}
