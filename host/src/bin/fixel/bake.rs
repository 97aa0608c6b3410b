//! `fixel bake`.

use std::path::PathBuf;

use fixel_host::output::Staged;
use fixel_host::{Error, Result};

use crate::chip::{ChipArgs, describe};
use crate::pack::{PackArgs, blame, is_pack};
use crate::{signals, terminal};

/// Turn a scene or a model into a pack for a microcontroller, and print its flash and RAM cost
#[derive(clap::Args)]
#[command(mut_arg("format", |format| format.required(true).help("The pixel format of the display")))]
#[command(after_help = "\
Examples:
  fixel bake ship.obj -o ship.fxl --format rgb565 --size 240x240 --chip rp2040
  fixel bake scan.glb -o scan.fxl --format rgb565 --max-triangles 3000 --flash 256K")]
pub struct Args {
    /// A scene (.json) or a model (.obj, .stl, .gltf, .glb)
    input: PathBuf,
    /// The pack to write
    #[arg(short, long, value_name = "OUT.fxl")]
    output: PathBuf,
    #[command(flatten)]
    pack: PackArgs,
    #[command(flatten)]
    chip: ChipArgs,
}

pub fn run(args: &Args) -> Result<()> {
    if !is_pack(&args.output) {
        return Err(Error::in_file(&args.output, "a pack's name must end in .fxl"));
    }
    let mut inputs = Vec::new();
    let world = args.pack.world(&args.input, &mut inputs)?;
    let baked = args.pack.compile(&world, &args.input)?;
    let costs = args.chip.assess(&baked.pack()).map_err(blame(&args.input))?;
    signals::held_back(|_| Staged::with_bytes(&args.output, &inputs, baked.bytes())?.replace())?;
    terminal::print(describe(&costs))
}
