//! `fixel bake`.

use std::path::PathBuf;

use fixel_host::bake::{BakeOptions, Report};
use fixel_host::output::Staged;
use fixel_host::{Error, Result};

use crate::pack::{PackArgs, blame, bytes, is_pack};
use crate::{signals, terminal};

/// Turn a scene or a model into a pack for a microcontroller, and print its flash and RAM cost
#[derive(clap::Args)]
#[command(mut_arg("format", |format| format.required(true).help("The pixel format of the display")))]
#[command(after_help = "\
Examples:
  fixel bake ship.obj -o ship.fxl --format rgb565 --size 240x240
  fixel bake scan.glb -o scan.fxl --format rgb565 --max-triangles 3000 --flash 256K")]
pub struct Args {
    /// A scene (.json) or a model (.obj, .stl, .gltf, .glb)
    input: PathBuf,
    /// The pack to write
    #[arg(short, long, value_name = "OUT.fxl")]
    output: PathBuf,
    #[command(flatten)]
    pack: PackArgs,
    /// Fail if drawing needs more RAM than this, besides the stack
    #[arg(long, value_name = "BYTES", value_parser = bytes, help_heading = "Fitting a chip")]
    ram: Option<usize>,
    /// The band height to count RAM for, as in `include_pack!(mod ship = "ship.fxl", rows = 8)`
    #[arg(long, default_value_t = Report::BAND_ROWS, value_parser = clap::value_parser!(u16).range(1..))]
    #[arg(help_heading = "Fitting a chip")]
    rows: u16,
}

pub fn run(args: &Args) -> Result<()> {
    if !is_pack(&args.output) {
        return Err(Error::in_file(&args.output, "a pack's name must end in .fxl"));
    }
    let mut inputs = Vec::new();
    let world = args.pack.world(&args.input, &mut inputs)?;
    let baked = args.pack.compile(&world, &args.input)?;
    let report = Report::in_bands(&baked.pack(), args.rows)?;
    let budgets = BakeOptions { ram_budget: args.ram, ..BakeOptions::default() };
    report.check(&budgets).map_err(blame(&args.input))?;
    signals::held_back(|_| Staged::with_bytes(&args.output, &inputs, baked.bytes())?.replace())?;
    terminal::print(report)
}
