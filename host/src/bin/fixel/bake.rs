//! `fixel bake`.

use std::fs;
use std::path::{Path, PathBuf};

use fixel_host::c_source::{CSource, Extra};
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
  fixel bake scan.glb -o scan.fxl --format rgb565 --max-triangles 3000 --flash 256K
  fixel bake ship.obj -o ship.c --format rgb565be --size 240x240")]
pub struct Args {
    /// A scene (.json) or a model (.obj, .stl, .gltf, .glb)
    input: PathBuf,
    /// The pack to write. OUT.c writes it as C source, with OUT.h beside it
    #[arg(short, long, value_name = "OUT.fxl")]
    output: PathBuf,
    /// With OUT.c: also link the code for what the program adds, such as height-field, point-cloud or bright-light
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    styles: Vec<Extra>,
    #[command(flatten)]
    pack: PackArgs,
    #[command(flatten)]
    chip: ChipArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let is_c = args.output.extension().is_some_and(|extension| extension == "c");
    if !is_c && !is_pack(&args.output) {
        return Err(Error::in_file(&args.output, "a pack's name must end in .fxl, or in .c for a C program"));
    } else if !is_c && !args.styles.is_empty() {
        return Err(Error::new("--styles is for a .c file; in Rust, give `styles` to `include_pack!`"));
    }
    let mut inputs = Vec::new();
    let world = args.pack.world(&args.input, &mut inputs)?;
    let baked = args.pack.compile(&world, &args.input)?;
    let costs = args.chip.assess(&baked.pack()).map_err(blame(&args.input))?;
    if is_c {
        let name = args.output.file_stem().unwrap_or_default().to_string_lossy();
        let source = CSource::new(&baked.pack(), &name, costs.0.rows, &args.styles);
        write_c(&source.map_err(blame(&args.output))?, &args.output, &inputs)?;
    } else {
        signals::held_back(|_| Staged::with_bytes(&args.output, &inputs, baked.bytes())?.replace())?;
    }
    terminal::print(describe(&costs))
}

fn write_c(source: &CSource, path: &Path, inputs: &[PathBuf]) -> Result<()> {
    // The user named only the .c file, so a header of their own beside it must not be lost.
    let header = path.with_extension("h");
    if header.is_file() && !fs::read(&header).is_ok_and(|old| old.is_empty() || CSource::wrote(&old)) {
        return Err(Error::in_file(
            &header,
            "was not written by `fixel bake`; choose another name for the output",
        ));
    }
    signals::held_back(|_| {
        let header = Staged::with_bytes(&header, inputs, source.header.as_bytes())?;
        let code = Staged::with_bytes(path, inputs, source.code.as_bytes())?;
        header.replace().and_then(|()| code.replace())
    })
}
