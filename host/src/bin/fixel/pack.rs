//! From any input to the pack that the core draws.

use std::fs;
use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use fixel::pack::Pack;
use fixel::pixel::Format;
use fixel_host::bake::{BakeOptions, Baked, CompileOptions, Compiled, compile};
use fixel_host::render::{Player, RenderOptions};
use fixel_host::world::{LoadOptions, World, is_scene};
use fixel_host::{Error, Result};

use crate::input::{self, SceneArgs, one_of};
use crate::terminal;

/// Everything that goes into a pack, other than the input.
#[derive(clap::Args)]
pub struct PackArgs {
    /// The pixel format that the core draws in [default: rgb888]
    #[arg(short, long, ignore_case = true, value_parser = one_of(Format::ALL.map(|f| (f.name(), f))))]
    pub format: Option<Format>,
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub fit: FitArgs,
}

/// What to give up for a smaller pack.
#[derive(clap::Args, Clone, Copy, Default, PartialEq)]
#[command(next_help_heading = "Fitting a chip")]
pub struct FitArgs {
    /// Simplify the models to at most N triangles
    #[arg(long, value_name = "N", value_parser = positive())]
    max_triangles: Option<usize>,
    /// Shrink textures to at most this many texels a side
    #[arg(long, value_name = "SIDE", value_parser = positive())]
    max_texture: Option<usize>,
    /// Store textures as palette indices of this many bits
    #[arg(long, value_name = "BITS", value_parser = one_of([("4", 4_u8), ("8", 8)]))]
    palette: Option<u8>,
    /// Reduce triangles and textures until the pack is no larger than this, such as 256K
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    flash: Option<usize>,
    /// Keep each surface's texture, shading and culling, even where a cheaper one gives the same picture
    #[arg(long)]
    as_written: bool,
}

/// How the work of drawing is divided, which never changes the picture.
#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Work (the picture stays the same)")]
pub struct WorkArgs {
    /// Rows drawn at a time; 0 is the whole frame [default: chosen for speed]
    #[arg(long, value_name = "ROWS")]
    pub band: Option<usize>,
    /// Threads to draw on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = positive().range(1..=1024))]
    pub threads: Option<usize>,
}

impl WorkArgs {
    /// `path` is where `baked` came from.
    pub fn player<'a>(self, baked: &'a Baked, path: &Path) -> Result<Player<'a>> {
        Player::new(baked, RenderOptions { band: self.band, threads: self.threads }).map_err(blame(path))
    }
}

/// Whether `path` names a pack, by its extension.
pub fn is_pack(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fxl"))
}

pub fn read(path: &Path) -> Result<Baked> {
    Baked::from_bytes(&fs::read(path).map_err(|error| Error::in_file(path, error))?).map_err(blame(path))
}

/// Width and height in pixels.
pub fn picture_size(pack: &Pack) -> [usize; 2] {
    [pack.width().into(), pack.height().into()]
}

/// Such as "320x240 rgb565".
pub fn label(pack: &Pack) -> String {
    format!("{}x{} {}", pack.width(), pack.height(), pack.format().name())
}

/// Names `path` in an error that names no file yet.
pub fn blame(path: &Path) -> impl Fn(Error) -> Error {
    move |error| error.or_in_file(path)
}

impl PackArgs {
    /// Loads a scene or a model. Every file that is read joins `files`.
    pub fn world(&self, path: &Path, files: &mut Vec<PathBuf>) -> Result<World> {
        if is_pack(path) {
            return Err(Error::in_file(path, "this needs the scene or model that the pack was baked from"));
        }
        let monochrome = self.format.is_some_and(Format::is_gray);
        input::load(path, LoadOptions { monochrome, ..self.scene.options() }, &self.scene.motion(), files)
    }

    /// Bakes the `world` that was loaded from `path`, and prints what was reduced.
    pub fn compile(&self, world: &World, path: &Path) -> Result<Baked> {
        let limits = BakeOptions {
            format: self.format.unwrap_or_default(),
            max_triangles: self.fit.max_triangles,
            max_texture_side: self.fit.max_texture,
            palette: self.fit.palette,
            flash_budget: self.fit.flash,
            ..BakeOptions::default()
        };
        let options = CompileOptions { limits, bare_model: !is_scene(path), as_written: self.fit.as_written };
        let Compiled { baked, reductions } = compile(world, &options).map_err(blame(path))?;
        reductions.iter().for_each(|what| terminal::say("warning", Error::in_file(path, what)));
        Ok(baked)
    }

    /// Reads a pack, or bakes a scene or a model. Every file that is read joins `files`.
    pub fn baked(&self, path: &Path, files: &mut Vec<PathBuf>) -> Result<Baked> {
        if !is_pack(path) {
            return self.compile(&self.world(path, files)?, path);
        }
        files.push(path.into());
        let baked = read(path)?;
        let pack = baked.pack();
        let agrees = self.format.is_none_or(|asked| asked == pack.format())
            && self.scene.changes_nothing_at(picture_size(&pack))
            && self.fit == FitArgs::default();
        if !agrees {
            let problem = format!("a pack is drawn as baked ({}); bake again to change it", label(&pack));
            return Err(Error::in_file(path, problem));
        }
        Ok(baked)
    }
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

/// K and M are 1024 and 1024², however they are spelt, as in chips' data sheets.
pub fn bytes(text: &str) -> std::result::Result<usize, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => Some(1.0),
        "k" | "kb" | "kib" => Some(1024.0),
        "m" | "mb" | "mib" => Some(1024.0 * 1024.0),
        _ => None,
    };
    let count = number.trim().parse::<f64>().ok().zip(factor).map(|(number, factor)| number * factor);
    count
        .filter(|&count| count >= 1.0)
        .map(|count| count as usize)
        .ok_or("expected a size such as 65536, 64K or 1.5M")
}
