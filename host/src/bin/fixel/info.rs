//! `fixel info`.

use std::path::{Path, PathBuf};

use fixel::pack::{Named, Pack};
use fixel_host::bake::Report;
use fixel_host::chip::Estimate;
use fixel_host::import::Importer;
use fixel_host::model::Clip;
use fixel_host::world::{LoadOptions, is_scene};
use fixel_host::{Error, Result, one_line};
use serde_json::{Value, json};

use crate::chip::{ChipArgs, describe};
use crate::pack::{self, blame, is_pack};
use crate::{input, terminal};

/// Describe a model, a scene or a pack
#[derive(clap::Args)]
pub struct Args {
    /// A scene (.json), a model (.obj, .stl, .gltf, .glb) or a pack (.fxl)
    input: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    chip: ChipArgs,
}

type Facts = Vec<(&'static str, Value)>;

pub fn run(args: &Args) -> Result<()> {
    if is_pack(&args.input) {
        let baked = pack::read(&args.input)?;
        let costs = args.chip.assess(&baked.pack()).map_err(blame(&args.input))?;
        let (mut facts, mut text) = (pack_facts(&costs), describe(&costs));
        for (kind, names) in names(&baked.pack()) {
            if names != json!([]) {
                text = format!("{}\n{kind}: {}", text.trim_end(), plain(&names));
            }
            facts[kind] = names;
        }
        return terminal::print(if args.json { facts.to_string() } else { text });
    }
    if args.chip != ChipArgs::default() {
        return Err(Error::in_file(&args.input, "--chip, --ram and --rows need a pack; use `fixel bake`"));
    }
    let facts = if is_scene(&args.input) { scene(&args.input) } else { model(&args.input) }?;
    if args.json {
        return terminal::print(Value::from_iter(facts));
    }
    let lines: Vec<String> =
        facts.iter().map(|(name, value)| format!("{name:<10} {}", plain(value))).collect();
    terminal::print(lines.join("\n"))
}

fn names(pack: &Pack<'_>) -> Facts {
    let kinds =
        [("names", Named::Object), ("library", Named::Model), ("parts", Named::Part), ("clips", Named::Clip)];
    kinds.map(|(label, kind)| (label, pack.names(kind).map(|(name, _)| name).collect())).into()
}

fn pack_facts((report, estimate): &(Report, Option<Estimate>)) -> Value {
    let mut facts = json!({
        "width": report.size[0],
        "height": report.size[1],
        "format": report.format.name(),
        "precision": report.precision(),
        "triangles": report.triangles,
        "flash_bytes": report.flash_bytes(),
        "ram_bytes": report.ram_bytes(),
        "rows": report.rows,
    });
    if let Some(estimate) = estimate {
        facts["frames_per_second"] = json!(estimate.frames_per_second());
        facts["cycles"] = json!(estimate.cycles.round() as u64);
        facts["costliest"] = json!(estimate.costliest);
        facts["work"] = json!(estimate.work);
    }
    facts
}

/// Lengths are in the file's own units.
fn model(path: &Path) -> Result<Facts> {
    let mut importer = Importer::default();
    let model = importer.model(path)?;
    terminal::warn_of(&importer);
    let [min, max] = model.bounds();
    let images = model.parts.iter().filter_map(|part| part.material.texture.as_ref());
    let mut images: Vec<_> = images.collect();
    images.sort_by_key(|image| (image.width, image.height, image.pixels.as_ptr()));
    images.dedup_by_key(|image| image.pixels.as_ptr());
    let clip =
        |clip: &Clip| json!({"name": clip.name, "seconds": (clip.duration() * 1000.0).round() / 1000.0});
    Ok(vec![
        ("triangles", json!(model.triangle_count())),
        ("vertices", json!(model.parts.iter().map(|part| part.positions.len()).sum::<usize>())),
        ("materials", json!(model.parts.len())),
        ("textures", images.iter().map(|image| format!("{}x{}", image.width, image.height)).collect()),
        ("min", json!(min.to_array())),
        ("max", json!(max.to_array())),
        ("size", json!((max - min).to_array())),
        ("area", json!(model.area())),
        ("closed", json!(model.is_closed())),
        ("parts", model.rig.iter().flat_map(|rig| &rig.nodes).map(|node| json!(node.name)).collect()),
        ("clips", model.rig.iter().flat_map(|rig| &rig.clips).map(clip).collect()),
    ])
}

fn scene(path: &Path) -> Result<Facts> {
    let world = input::load(path, LoadOptions::default(), &Default::default(), &mut Vec::new())?;
    Ok(vec![
        ("width", json!(world.width)),
        ("height", json!(world.height)),
        ("objects", json!(world.objects.len())),
        ("triangles", json!(world.triangle_count())),
        ("lights", json!(world.lights.len())),
        ("near", json!(world.camera.near)),
        ("far", json!(world.camera.far)),
        ("names", world.objects.iter().filter_map(|object| object.name.clone()).collect()),
        ("seconds", json!(world.duration().unwrap_or_default())),
    ])
}

/// A value for reading: no quotes or brackets, and no more digits than a model file has.
fn plain(value: &Value) -> String {
    match value {
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Number(number) if number.is_f64() => (number.as_f64().unwrap_or_default() as f32).to_string(),
        Value::Bool(holds) => if *holds { "yes" } else { "no" }.into(),
        Value::String(text) => one_line(text),
        Value::Object(clip) => format!("{} ({} s)", plain(&clip["name"]), plain(&clip["seconds"])),
        other => other.to_string(),
    }
}
