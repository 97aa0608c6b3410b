//! The commands that run the core: `bake`, `bench`, `view`, and `render` and `compare` beyond their files.

use crate::Folder;

#[test]
fn a_pack_draws_the_same_bytes_as_its_scene_in_any_bands() {
    let folder = Folder::new();
    assert!(!folder.ok("bake scene.json -o scene.fxl --format rgb565 --size 40x30").is_empty());
    folder.ok("render scene.json -o scene.raw --frames 2 --format rgb565 --size 40x30 --band 0 --threads 1");
    folder.ok("render scene.fxl -o pack.raw --frames 2 --format rgb565 --size 40x30 --band 7 --threads 2");
    assert_eq!(folder.read("pack.raw").len(), 2 * 40 * 30 * 2);
    assert!(folder.read("pack.raw") == folder.read("scene.raw"));
    let info = folder.json("info scene.fxl");
    assert!(info["width"] == 40 && info["format"] == "rgb565");
    assert_eq!(info["flash_bytes"], folder.read("scene.fxl").len());
}

#[test]
fn options_that_cannot_apply_are_refused() {
    let folder = Folder::new();
    folder.ok("bake scene.json -o scene.fxl --format rgb565");
    for option in ["--format mono", "--size 10x10", "--outline", "--palette 4"] {
        folder.refused(&format!("render scene.fxl -o out.png {option}"), "drawn as baked (64x48 rgb565)");
    }
    folder.refused("render scene.fxl -o out.png --reference", "needs the scene or model");
    folder.refused("render scene.json -o out.png --reference --format mono", "rgb888 only");
    folder.refused("compare tiles.ppm tiles.ppm --size 10x10", "cannot be used with");
    folder.refused("bake scene.json -o other.fxl", "--format");
    folder.refused("bake scene.json -o cube.obj --format rgb565", "must end in .fxl");
}

#[test]
fn a_broken_budget_or_pack_changes_nothing() {
    let folder = Folder::new();
    folder.ok("bake scene.json -o scene.fxl --format rgb565 --flash 1.5M --ram 512KB");
    folder.refused("bake cube.obj -o scene.fxl --format rgb565 --flash 0.1K", "flash");
    folder.write("cut.fxl", &folder.read("scene.fxl")[..40]);
    folder.refused("render cut.fxl -o out.png", "cut.fxl: ");
}

#[test]
fn a_one_bit_format_is_previewed_in_black_and_white() {
    let folder = Folder::new();
    folder.ok("render cube.obj -o out.png --format mono --size 128x64");
    let levels = image::load_from_memory(&folder.read("out.png")).unwrap().into_bytes();
    assert!(
        levels[..30] == [0; 30]
            && levels.contains(&255)
            && levels.iter().all(|level| [0, 255].contains(level))
    );
}

#[test]
fn comparing_a_scene_compares_its_two_pictures() {
    let folder = Folder::new();
    folder.ok("render scene.json -o fixed.png --format rgb565");
    folder.ok("render scene.json -o exact.png --reference");
    let result = folder.json("compare scene.json --format rgb565");
    assert_eq!(result, folder.json("compare fixed.png exact.png"));
    assert!(result["psnr"].as_f64().unwrap() > 30.0);
}

#[test]
fn bench_reports_a_time() {
    assert!(
        Folder::new().json("bench scene.json --frames 2 --format rgb565")["ms_per_frame"].as_f64().unwrap()
            > 0.0
    );
}

#[test]
fn every_command_makes_the_build_scripts_pack() {
    use fixel_host::build::{Bake, Format};

    let folder = Folder::new();
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/models");
    for name in ["teapot.obj", "teapot.mtl", "teapot-glaze.png"] {
        std::fs::copy(fixtures.join(name), folder.path(name)).unwrap();
    }
    folder.write("teapot.json", r#"{"object": [{"path": "teapot.obj"}]}"#);
    for (input, flash) in [("teapot.obj", 1 << 20), ("teapot.json", 20_000)] {
        let script = Bake::new(folder.path(input), [64, 64], Format::Rgb565).flash(flash).run();
        let options = format!("{input} --size 64x64 --format rgb565 --flash {flash}");
        for command in [format!("bake {options} -o out.fxl"), format!("render {options} -o direct.raw")] {
            let warnings = String::from_utf8(folder.run(&command).stderr).unwrap();
            assert!(warnings.contains("simplified from 3150"), "{warnings}");
        }
        assert!(folder.read("out.fxl") == script.baked.unwrap().bytes());
        assert!(folder.read("out.fxl").len() <= flash);
        folder.ok("render out.fxl -o baked.raw");
        assert!(folder.read("direct.raw") == folder.read("baked.raw"));
    }
}

#[test]
fn a_chip_gets_a_frame_rate_and_advice_that_helps() {
    let folder = Folder::new();
    let estimate = |render: &str, chip: &str| {
        let ball =
            r#""width": 240, "height": 240, "object": [{"shape": "sphere", "segments": 8, "specular": 1}]"#;
        folder.write("ball.json", format!(r#"{{{ball}, "render": {{{render}}}}}"#));
        let said = folder.ok(&format!("bake ball.json -o ball.fxl --format rgb565 --chip {chip}"));
        assert!(said.contains("frames a second") && said.contains("costliest: "), "{said}");
        let info = folder.json(&format!("info ball.fxl --chip {chip}"));
        (info["frames_per_second"].as_f64().unwrap(), info["costliest"].as_str().unwrap().to_owned())
    };
    let (smoothed, advice) = estimate(r#""antialias": true"#, "rp2040");
    assert!(advice.starts_with("anti-aliasing") && advice.ends_with(r#""antialias": false"#), "{advice}");
    let (plain, flat) = (estimate("", "rp2040").0, estimate(r#""shading": "flat""#, "rp2040").0);
    assert!(
        3.0 * smoothed < plain && 1.5 * plain < flat && flat < estimate(r#""shading": "flat""#, "rp2350").0
    );
    folder.refused("info ball.json --chip rp2040", "need a pack");
    folder.refused("bake ball.json -o ball.fxl --format rgb565 --chip rp2040 --ram 2K", "bytes of RAM");
}
