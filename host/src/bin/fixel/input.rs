//! The arguments that several subcommands share, and the loading that they steer.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use fixel::scene::Shading;
use fixel_host::Result;
use fixel_host::import::Importer;
use fixel_host::world::{Axis, LoadOptions, MAX_SIDE, MotionOptions, World};

use crate::terminal;

/// The most frames in a turntable.
pub const MAX_FRAMES: i64 = 100_000;

const SHADINGS: [(&str, Shading); 6] = [
    ("phong", Shading::Phong),
    ("gouraud", Shading::Gouraud),
    ("flat", Shading::Flat),
    ("unlit", Shading::Unlit),
    ("toon", Shading::Toon),
    ("flat-toon", Shading::FlatToon),
];

/// Changes to a scene, or to the one made up for a bare model.
#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// The picture's size in pixels, up to 8192 a side [default: the scene's, or 320x240]
    #[arg(short, long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,
    /// Light per pixel, per vertex, per face, not at all, or in steps [default: the scene's, or gouraud]
    #[arg(long, value_parser = one_of(SHADINGS), ignore_case = true)]
    shading: Option<Shading>,
    /// Draw black ink around shapes, as in a cartoon
    #[arg(long)]
    outline: bool,
    /// The axis that is up in the model file; CAD and STL files mostly need z [default: y]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    #[arg(value_parser = one_of([("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)]))]
    up: Option<Axis>,
    /// Play this clip of a bare model, by its name or index; `fixel info` lists them
    #[arg(long, value_name = "CLIP")]
    animation: Option<String>,
    /// Keep only these further clips of a bare model; * matches any text [default: all]
    #[arg(long, value_name = "CLIP,..", value_delimiter = ',')]
    clips: Option<Vec<String>>,
    /// Leave these parts of a bare model out; * matches any text
    #[arg(long, value_name = "PART,..", value_delimiter = ',')]
    hide: Vec<String>,
    /// Keep no parts or clips of a bare model, which saves flash
    #[arg(long, conflicts_with_all = ["animation", "clips"])]
    merge: bool,
}

impl SceneArgs {
    pub fn options(&self) -> LoadOptions {
        let Self { size, shading, outline, up, .. } = *self;
        LoadOptions { size, shading, outline, up, monochrome: false }
    }

    pub fn motion(&self) -> MotionOptions {
        let Self { animation, clips, hide, merge, .. } = self.clone();
        let clips = clips.map(|names| names.into_iter().filter(|name| !name.is_empty()).collect());
        MotionOptions { animation, clips, hide, merge: merge.then_some(true), ..MotionOptions::default() }
    }

    /// Whether these leave a scene of `size` as it is.
    pub fn changes_nothing_at(&self, size: [usize; 2]) -> bool {
        let same_size = self.size.is_none_or(|(width, height)| [width as usize, height as usize] == size);
        same_size && Self { size: None, ..self.clone() } == Self::default()
    }
}

/// Loads a scene or model and prints its warnings. Adds every file that was read to `files`, even on failure.
pub fn load(
    path: &Path,
    options: LoadOptions,
    motion: &MotionOptions,
    files: &mut Vec<PathBuf>,
) -> Result<World> {
    let mut importer = Importer::default();
    let world = World::load_moving(path, &mut importer, options, motion);
    terminal::warn_of(&importer);
    files.push(path.into());
    files.extend_from_slice(importer.files());
    world
}

/// Parses a time.
pub fn seconds(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|seconds: &f64| seconds.is_finite()).ok_or("expected seconds, such as 0.25")
}

/// A parser for one of the named `choices`, which also lists them in the help and in completions.
pub fn one_of<T, const N: usize>(choices: [(&'static str, T); N]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(choices.map(|(name, _)| name)).try_map(move |written| {
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&written));
        choice.map(|&(_, value)| value).ok_or("not one of the choices")
    })
}

fn size(text: &str) -> std::result::Result<(u32, u32), String> {
    let side = |digits: &str| digits.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or(format!("expected a size such as 320x240, with sides from 1 to {MAX_SIDE}"))
}
