//! Clips on the command line.

use serde_json::json;

use crate::Folder;

const FRAME_BYTES: usize = 64 * 48 * 3;

fn with_pup() -> Folder {
    let folder = Folder::new();
    folder.write("pup.glb", include_bytes!("../../../fixtures/models/pup.glb"));
    folder
}

#[test]
fn frames_run_through_the_clip_and_time_picks_one() {
    let folder = with_pup();
    let render = |options: &str| {
        // The reference always draws every triangle.
        let whole = if options.ends_with("--reference") { "" } else { "--max-triangles 964 " };
        folder.ok(&format!("render pup.glb --size 64x48 {whole}--animation {options} -o out.raw"));
        folder.read("out.raw")
    };
    // The clip lasts 1.6 seconds.
    let frames = render("Wag --frames 4");
    let frames = Vec::from_iter(frames.chunks(FRAME_BYTES));
    assert!(frames.len() == 4 && frames[0] != frames[1]);
    let differing = |other: Vec<u8>| other.iter().zip(frames[1]).filter(|(a, b)| a.abs_diff(**b) > 8).count();
    for options in ["Wag --time 0.4", "2 --time 32.4", "Wag --time -1.2", "Wag --time 0.4 --reference"] {
        assert!(differing(render(options)) < 20, "{options}");
    }
    assert!(differing(render("Wag --time 0.4 --hide Ear*,Ball")) > 50);
}

#[test]
fn a_gif_takes_as_long_as_its_clip() {
    let folder = with_pup();
    for (options, count, hundredths) in [("Walk", 24, 96), ("Wag --frames 7", 7, 160)] {
        folder
            .ok(&format!("render pup.glb --size 16x16 --max-triangles 99 --animation {options} -o out.gif"));
        let gif = folder.read("out.gif");
        let frames = gif::DecodeOptions::new().read_info(&gif[..]).unwrap().into_iter();
        let delays = Vec::from_iter(frames.map(|frame| frame.unwrap().delay));
        assert_eq!((delays.len(), delays.iter().sum::<u16>()), (count, hundredths));
    }
}

#[test]
fn info_lists_parts_and_clips() {
    let folder = with_pup();
    let info = folder.json("info pup.glb");
    assert_eq!(
        [&info["parts"][2], &info["clips"][1]],
        [&json!("Head"), &json!({"name": "Run", "seconds": 0.48})]
    );
    assert!(folder.ok("info pup.glb").contains("clips      Walk (0.96 s), Run (0.48 s), Wag (1.6 s)"));
    folder.ok("bake pup.glb --animation Run --clips Wag --format rgb565 -o pup.fxl");
    assert_eq!(folder.json("info pup.fxl")["clips"], json!(["Run", "Wag"]));
}

#[test]
fn a_wrong_clip_or_time_is_refused() {
    let folder = with_pup();
    folder.refused("render pup.glb --animation Sit -o out.png", r#""Sit" is not among "Walk", "Run", "Wag""#);
    folder.refused("render cube.obj --animation Walk -o out.png", "the model has no clips");
    folder.refused("render scene.json --animation Walk -o out.png", "scene.json");
    folder.refused("render pup.glb --time nan -o out.png", "expected seconds");
}
