//! Bakes the fixtures, records what the host draws from them, and lays out the machine's memory.

#[path = "src/frames.rs"]
mod frames;
#[path = "src/poses.rs"]
mod poses;
#[path = "src/variations.rs"]
mod variations;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use fixel::pixel::Format;
use fixel::scene::{Filter, Shading, ToneMap};
use fixel::{Fast, Fine};
use fixel_host::bake::{BakeOptions, bake};
use fixel_host::import::Importer;
use fixel_host::render::{Player, RenderOptions};
use fixel_host::world::{Light, LoadOptions, Precision, World, is_scene};
use frames::{FRAMES, Hash};
use variations::variations;

const FIXTURES: &str = "../../fixtures";

fn main() -> Result<(), Box<dyn Error>> {
    let (out, target) = (PathBuf::from(env::var("OUT_DIR")?), env::var("TARGET")?);
    for program in ["fast", "fine", "parsed", "looks"] {
        let folder = out.join(program);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("memory.x"), memory(&target, program))?;
        println!("cargo::rustc-link-arg-bin={program}=-L{}", folder.display());
    }
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed={FIXTURES}");

    let parsed = frames::parsed().ok_or("the host cannot draw the parsed scene")?;
    fs::write(
        out.join("parsed.rs"),
        format!("[Case {{ name: \"tiny\", run: parsed, expected: {parsed:?} }}]"),
    )?;
    for (program, precision, format) in
        [("fast.rs", Precision::Fast, Format::Rgb565), ("fine.rs", Precision::Fine, Format::Rgb888)]
    {
        let mut cases = Vec::new();
        for shading in [Shading::Unlit, Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Toon] {
            cases.push(case("teapot", shading, precision, format, |_, _| {})?);
        }
        // From inside, so that triangles are large and clipped.
        cases.push(case("room", Shading::Gouraud, precision, format, |_, _| {})?);
        for (filter, palette) in [(Filter::Nearest, None), (Filter::Bilinear, Some(4))] {
            cases.push(case("room", Shading::Gouraud, precision, format, |world, options| {
                (world.tonemap, world.dither, options.palette) = (ToneMap::None, Some(false), palette);
                world.lights = vec![
                    Light::Ambient { color: [0.4; 3].into() },
                    Light::Directional { direction: [0.0, -0.6, -0.8].into(), color: [0.6; 3].into() },
                ];
                let surfaces = world.objects.iter_mut().flat_map(|object| &mut object.surfaces);
                surfaces.for_each(|surface| surface.filter = filter);
            })?);
        }
        cases.push(case("plane", Shading::Flat, precision, Format::Gray4, |_, _| {})?);
        cases.push(posed_case(precision, format)?);
        fs::write(out.join(program), format!("[{}]", cases.join(",\n")))?;
    }
    fs::write(out.join("looks.rs"), format!("[{}]", varied_cases()?.join(",\n")))?;
    Ok(())
}

/// The source of two `Case`s for each fixture, one in each precision.
fn varied_cases() -> Result<Vec<String>, Box<dyn Error>> {
    let mut paths = fs::read_dir(FIXTURES)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| is_scene(path));
    paths.sort();
    let mut cases = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        let options = LoadOptions { size: Some((48, 36)), ..LoadOptions::default() };
        let world = World::load(path, &mut Importer::default(), options)?;
        // Lines cannot be simplified, so they need a larger budget.
        let has_lines = world.objects.iter().flat_map(|object| &object.model.parts).any(|part| part.is_lines);
        // So does a level, which keeps all of its pieces.
        let pieces: usize = world.objects.iter().map(|object| object.placements().len()).sum();
        for (precision, format, draw, count) in [
            (Precision::Fast, Format::Rgb565, variations::<Fast> as fn(&[u32], u32) -> _, 64),
            (Precision::Fine, Format::ALL[index % Format::ALL.len()], variations::<Fine>, 16),
        ] {
            let options = BakeOptions {
                format,
                max_triangles: Some((16 * pieces).max(if has_lines { 1000 } else { 200 })),
                max_texture_side: Some([16, 12][index % 2]),
                palette: [None, Some(4), None, Some(8), None][index % 5],
                ..BakeOptions::default()
            };
            let baked = bake(&World { precision, ..world.clone() }, &options)?;
            let (words, name) = (baked.pack().words(), format!("{} {precision:?}", path.display()));
            let hash = draw(words, count).map_err(|error| format!("{name}: {error}"))?;
            let run = format!("|| variations::<{precision:?}>(&{words:?}, {count}).ok()");
            cases.push(format!("Case {{ name: {name:?}, run: {run}, expected: {hash:?} }}"));
        }
    }
    Ok(cases)
}

/// The source of the `Case` that poses the rigged fixture.
fn posed_case(precision: Precision, format: Format) -> Result<String, Box<dyn Error>> {
    let path = Path::new(FIXTURES).join("pup.json");
    let world = World { precision, ..World::load(&path, &mut Importer::default(), LoadOptions::default())? };
    let baked = bake(&world, &BakeOptions { format, max_triangles: Some(160), ..BakeOptions::default() })?;
    let words = baked.pack().words();
    let hash = poses::poses(words).ok_or("the host cannot pose the pup")?;
    Ok(format!("Case {{ name: \"poses {precision:?}\", run: || poses(&{words:?}), expected: {hash:?} }}"))
}

/// The source of one `Case`. Toon shading gets an outline.
fn case(
    fixture: &str,
    shading: Shading,
    precision: Precision,
    format: Format,
    change: impl Fn(&mut World, &mut BakeOptions),
) -> Result<String, Box<dyn Error>> {
    let path = Path::new(FIXTURES).join(fixture).with_extension("json");
    let outline = shading == Shading::Toon;
    let options =
        LoadOptions { size: Some((32, 48)), shading: Some(shading), outline, ..LoadOptions::default() };
    let mut world = World { precision, ..World::load(&path, &mut Importer::default(), options)? };
    // Small, so that an emulator draws them quickly.
    let mut options = BakeOptions {
        format,
        max_triangles: Some(200),
        max_texture_side: Some(12),
        ..BakeOptions::default()
    };
    change(&mut world, &mut options);
    let baked = bake(&world, &options)?;

    let (mut player, mut hash) = (Player::new(&baked, RenderOptions::default())?, Hash::EMPTY);
    for frame in 0..FRAMES {
        let bytes = player.draw(frame, FRAMES)?;
        assert!(bytes.chunks(6).any(|pixels| pixels != &bytes[..6]), "{fixture} is blank");
        hash.add(bytes);
    }
    let (styles, words) = (baked.pack().styles().bits(), baked.pack().words());
    let run = format!("|| baked::<{precision:?}, {styles}>(&{words:?})");
    Ok(format!("Case {{ name: \"{fixture} {shading:?} {precision:?}\", run: {run}, expected: {hash:?} }}"))
}

/// The linker script for the QEMU machine that runs `program` on `target`.
fn memory(target: &str, program: &str) -> String {
    let (flash, ram) = match target {
        "thumbv6m-none-eabi" if program == "fine" => ("0, LENGTH = 4M", "0x20000000, LENGTH = 18K"),
        "thumbv6m-none-eabi" if program != "looks" => ("0, LENGTH = 4M", "0x20000000, LENGTH = 16K"),
        "thumbv8m.main-none-eabihf" => ("0x10000000, LENGTH = 4M", "0x38000000, LENGTH = 2M"),
        "riscv32imac-unknown-none-elf" => ("0x80000000, LENGTH = 4M", "0x80400000, LENGTH = 4M"),
        _ => ("0, LENGTH = 4M", "0x20000000, LENGTH = 4M"),
    };
    let mut script = format!("MEMORY {{\n  FLASH : ORIGIN = {flash}\n  RAM : ORIGIN = {ram}\n}}\n");
    let regions = ["TEXT", "RODATA"].map(|region| (region, "FLASH"));
    for (region, memory) in
        regions.into_iter().chain(["DATA", "BSS", "HEAP", "STACK"].map(|region| (region, "RAM")))
    {
        script += &format!("REGION_ALIAS(\"REGION_{region}\", {memory});\n");
    }
    script
}
