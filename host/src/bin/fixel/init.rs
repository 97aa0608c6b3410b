//! `fixel init`.

use std::path::{Path, PathBuf};

use fixel_host::import::Importer;
use fixel_host::output::Staged;
use fixel_host::world::{is_scene, starter_scene};
use fixel_host::{Error, Result, one_line};

use crate::input::SceneArgs;
use crate::{signals, terminal};

/// Write the scene that frames and lights a model, for you to edit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  fixel init ship.obj --size 240x240 --shading toon --outline")]
pub struct Args {
    /// A model (.obj, .stl, .gltf, .glb)
    model: PathBuf,
    /// The scene file to create; one that exists is never replaced [default: MODEL with .json]
    #[arg(short, long, value_name = "SCENE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let output = args.output.clone().unwrap_or_else(|| args.model.with_extension("json"));
    if !is_scene(&output) {
        return Err(Error::in_file(&output, "a scene's name must end in .json"));
    }
    let mut importer = Importer::default();
    let text = starter_scene(
        &args.model,
        &relative(&args.model, &output)?,
        &mut importer,
        args.scene.options(),
        &args.scene.motion(),
    )?;
    terminal::warn_of(&importer);
    signals::held_back(|_| Staged::with_bytes(&output, &[], text.as_bytes())?.add())?;
    terminal::print(format!("wrote {}", one_line(output.display())))
}

/// The path of `model` as `scene` names it.
fn relative(model: &Path, scene: &Path) -> Result<String> {
    let folder_of = |file: &Path| {
        let folder = Path::new(".").join(file.parent().unwrap_or(Path::new("")));
        folder.canonicalize().map_err(|error| Error::in_file(file, error))
    };
    let (target, start) = (folder_of(model)?.join(model.file_name().unwrap_or_default()), folder_of(scene)?);
    let path = pathdiff::diff_paths(&target, start).unwrap_or(target);
    let text = path.to_str().ok_or_else(|| Error::in_file(model, "a scene can only name files in UTF-8"))?;
    Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
}
