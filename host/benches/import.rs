//! Times the OBJ import against the `tobj` crate, and simplification, on files that it generates.
//!
//! `cargo bench -p fixel-host --bench import [-- TRIANGLES...]`

use std::f64::consts::TAU;
use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use fixel_host::import::Importer;
use fixel_host::reduce::simplify;
use glam::DVec3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut sizes: Vec<usize> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    if sizes.is_empty() {
        sizes = vec![70_000, 700_000];
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("torus.obj");
    println!("triangles  corners      MB  import ms  tobj ms  ratio  simplify ms");
    for triangles in sizes {
        for (corners, has_attributes) in [("v/vt/vn", true), ("v", false)] {
            let text = torus(triangles, has_attributes)?;
            std::fs::write(&path, &text)?;
            let model = Importer::default().model(&path)?;
            let (mut ours, mut theirs) = (f64::MAX, f64::MAX);
            for _ in 0..(3_000_000 / triangles).clamp(1, 20) {
                ours = ours.min(milliseconds(|| Importer::default().model(&path)));
                theirs = theirs.min(milliseconds(|| tobj::load_obj(&path, &tobj::GPU_LOAD_OPTIONS)));
            }
            let reduce = milliseconds(|| simplify(&model, 2000));
            let (count, megabytes, ratio) = (model.triangle_count(), text.len() as f64 / 1e6, theirs / ours);
            println!(
                "{count:9}  {corners:7} {megabytes:7.1} {ours:10.1} {theirs:8.1} {ratio:6.1} {reduce:12.0}"
            );
        }
    }
    Ok(())
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

/// About so many triangles, with numbers as Blender writes them.
fn torus(triangles: usize, has_attributes: bool) -> Result<String, std::fmt::Error> {
    let side = (triangles / 2).isqrt().max(3);
    let cells = || (0..side).flat_map(|row| (0..side).map(move |column| (row, column)));
    let mut text = String::new();
    for (row, column) in cells() {
        let (u, v) = (column as f64 / side as f64, row as f64 / side as f64);
        let spoke = DVec3::new((u * TAU).sin(), 0.0, (u * TAU).cos());
        let normal = spoke * (v * TAU).cos() + DVec3::Y * (v * TAU).sin();
        let position = spoke + normal * 0.4;
        writeln!(text, "v {:.6} {:.6} {:.6}", position.x, position.y, position.z)?;
        if has_attributes {
            writeln!(text, "vt {u:.6} {v:.6}\nvn {:.4} {:.4} {:.4}", normal.x, normal.y, normal.z)?;
        }
    }
    for (row, column) in cells() {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(up, along)| {
            let index = (row + up) % side * side + (column + along) % side + 1;
            if has_attributes { format!("{index}/{index}/{index}") } else { index.to_string() }
        });
        writeln!(text, "f {a} {b} {c}\nf {a} {c} {d}")?;
    }
    Ok(text)
}
