use crate::Folder;

fn two_pictures() -> Folder {
    let folder = Folder::new();
    folder.write("a.ppm", "P3 2 1 255  0 0 0  9 9 9\n");
    folder.write("b.ppm", "P3 2 1 255  0 0 0  10 7 10\n");
    folder
}

#[test]
fn measures_two_pictures() {
    let folder = two_pictures();
    let result = folder.json("compare a.ppm b.ppm --heat-map heat.ppm");
    assert!((result["psnr"].as_f64().unwrap() - 48.13).abs() < 0.01);
    assert!(result["worst_error"] == 2 && result["differing_percent"] == 50.0);
    assert!(folder.read("heat.ppm").ends_with(&[0, 0, 0, 0, 150, 90]));
    assert!(folder.json("compare a.ppm a.ppm")["psnr"].is_null());
}

#[test]
fn limits_set_the_exit_status() {
    let folder = two_pictures();
    for (limits, status) in [
        ("--min-psnr 48 --max-error 2 --max-differing 50", 0),
        ("--max-differing 0 --tolerance 2", 0),
        ("--min-psnr 49", 1),
        ("--max-error 1", 1),
        ("--max-differing 49%", 1),
        ("--min-psnr nan", 2),
    ] {
        assert_eq!(
            folder.run(&format!("compare a.ppm b.ppm {limits}")).status.code(),
            Some(status),
            "{limits}"
        );
    }
}

#[test]
fn refuses_unequal_sizes_and_keeps_its_inputs() {
    let folder = two_pictures();
    folder.refused("compare a.ppm tiles.ppm", "is 2x1, but tiles.ppm is 4x4");
    folder.refused("compare a.ppm b.ppm --heat-map b.ppm", "is an input");
}
