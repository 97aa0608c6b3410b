//! `fixel compare`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use fixel_host::compare::Difference;
use fixel_host::import::Importer;
use fixel_host::output::Output;
use fixel_host::render::to_rgb;
use fixel_host::{Error, Result, reference};
use serde_json::json;

use crate::pack::{PackArgs, WorkArgs, blame};
use crate::{signals, terminal};

/// Measure how two pictures differ, or how far fixed point is from the f64 reference
#[derive(clap::Args)]
#[command(after_help = "\
A pixel's error is that of its worst channel, in levels of 255.
The exit status is 1 if a limit is exceeded.

Examples:
  fixel compare new.png golden.png --max-error 0
  fixel compare scene.json --min-psnr 45 --heat-map errors.png")]
pub struct Args {
    /// A picture or, without B, a scene or a model to draw both ways
    a: PathBuf,
    /// The picture to compare it with
    #[arg(conflicts_with_all = ["format", "SceneArgs", "FitArgs"])]
    b: Option<PathBuf>,
    /// Count a pixel as differing only if its error is above this
    #[arg(long, value_name = "LEVELS", default_value_t = 0)]
    tolerance: u8,
    /// Draw the errors: black 0, blue 1, green 2, yellow to 4, orange to 8, red to 32, white above
    #[arg(long, value_name = "PICTURE")]
    heat_map: Option<PathBuf>,
    /// Compare this moment of the clips
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = crate::input::seconds, conflicts_with = "b")]
    time: f64,
    /// Print one JSON object; `psnr` is null for equal pictures
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pack: PackArgs,
    /// Fail if the PSNR is below this
    #[arg(long, value_name = "DB", value_parser = up_to(1000.0), help_heading = "Limits")]
    min_psnr: Option<f64>,
    /// Fail if any pixel's error is above this
    #[arg(long, value_name = "LEVELS", help_heading = "Limits")]
    max_error: Option<u8>,
    /// Fail if more than this percentage of the pixels differ
    #[arg(long, value_name = "PERCENT", value_parser = up_to(100.0), help_heading = "Limits")]
    max_differing: Option<f64>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut inputs = Vec::new();
    let (size, difference) = match &args.b {
        Some(b) => of_pictures(&args.a, b, &mut inputs),
        None => of_renderers(&args.a, &args.pack, args.time, &mut inputs),
    }?;
    if let Some(path) = &args.heat_map {
        let mut output = Output::create(path, size, 1, &inputs)?;
        output.write(&difference.heat_map())?;
        signals::held_back(|interrupted| output.finish_unless(interrupted))?;
    }

    let (psnr, worst, percent) =
        (difference.psnr(), difference.worst(), 100.0 * difference.share_over(args.tolerance));
    let failures = [
        args.min_psnr.filter(|&limit| psnr < limit).map(|limit| format!("the PSNR is below {limit} dB")),
        args.max_error
            .filter(|&limit| worst > limit)
            .map(|limit| format!("the worst error is above {limit}")),
        args.max_differing
            .filter(|&limit| percent > limit)
            .map(|limit| format!("over {limit}% of pixels differ")),
    ];
    let passed = failures.iter().all(Option::is_none);
    terminal::print(if args.json {
        json!({"psnr": psnr, "worst_error": worst, "differing_percent": percent, "passed": passed})
            .to_string()
    } else {
        let differing = format!("{percent:.4}% of pixels, by more than {}", args.tolerance);
        format!("PSNR         {psnr:.2} dB\nworst error  {worst} of 255\ndiffering    {differing}")
    })?;
    failures.iter().flatten().for_each(|failure| terminal::say("failed", failure));
    Ok(ExitCode::from(u8::from(!passed)))
}

fn of_renderers(
    path: &Path,
    pack: &PackArgs,
    time: f64,
    inputs: &mut Vec<PathBuf>,
) -> Result<([usize; 2], Difference)> {
    let world = pack.world(path, inputs)?;
    let baked = pack.compile(&world, path)?;
    let mut player = WorkArgs::default().player(&baked, path)?;
    player.start = time;
    let fixed =
        to_rgb(baked.pack().format(), world.width, world.height, player.draw(0, 1).map_err(blame(path))?);
    Ok((
        [world.width, world.height],
        Difference::between(&fixed, &reference::render_from(&world, time, 0, 1, None))?,
    ))
}

fn of_pictures(a: &Path, b: &Path, inputs: &mut Vec<PathBuf>) -> Result<([usize; 2], Difference)> {
    let mut importer = Importer::default();
    let (first, second) = (importer.image(a)?, importer.image(b)?);
    inputs.extend_from_slice(importer.files());
    let [size, other] = [&first, &second].map(|image| [image.width, image.height]);
    if size != other {
        let sizes = format!("is {}x{}, but {} is {}x{}", size[0], size[1], b.display(), other[0], other[1]);
        return Err(Error::in_file(a, sizes));
    }
    let [first, second] = [first, second]
        .map(|image| image.pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect::<Vec<_>>());
    Ok((size, Difference::between(&first, &second)?))
}

/// A parser for a limit from 0 to `most`. NaN would let every picture pass.
fn up_to(most: f64) -> impl Fn(&str) -> std::result::Result<f64, String> + Clone {
    move |text| {
        let limit = text.trim_end_matches('%').parse().ok().filter(|limit| (0.0..=most).contains(limit));
        limit.ok_or(format!("expected a number from 0 to {most}"))
    }
}
