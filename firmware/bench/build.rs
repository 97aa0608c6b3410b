use std::{env, fs};

/// The programs that have start-up code, and with it statics, and the scripts that put their code in RAM.
const STARTED: [(&str, &str); 2] = [("app", "model.x"), ("plot", "plot.x")];

fn main() {
    let folder = env!("CARGO_MANIFEST_DIR");
    for entry in std::fs::read_dir("src/bin").expect("the programs are there").flatten() {
        let program = entry.path().file_stem().unwrap_or_default().display().to_string();
        let mut script = format!("{folder}/meter.ld");
        if let Some((_, in_ram)) = STARTED.iter().find(|(name, _)| *name == program) {
            let own = format!("{}/{program}", env::var("OUT_DIR").expect("Cargo sets it"));
            fs::create_dir_all(&own)
                .and_then(|()| fs::write(format!("{own}/in_ram.x"), format!("INCLUDE {in_ram}\n")))
                .expect("OUT_DIR can be written");
            println!("cargo::rustc-link-arg-bin={program}=-L{own}");
            script = "link.x".into();
        }
        println!("cargo::rustc-link-arg-bin={program}=-T{script}");
    }
    println!("cargo::rustc-link-search={folder}");
    for file in ["meter.ld", "memory.x"] {
        println!("cargo::rerun-if-changed={file}");
    }
    let pack = variable("FIXEL_PACK").unwrap_or(format!("{folder}/../../fixtures/stored/v1/textured.fxl"));
    println!("cargo::rustc-env=FIXEL_PACK={pack}");
    #[cfg(feature = "app")]
    lay_out_app(&pack);
    #[cfg(feature = "app")]
    fixel_host::build::run_from_ram("plot", 18_500);
}

fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok()
}

#[cfg(feature = "app")]
fn lay_out_app(pack: &str) {
    use fixel_host::build::{Bake, Chip};

    let name = variable("FIXEL_CHIP").unwrap_or("stm32f411".into());
    let chip = Chip::ALL.into_iter().find(|chip| chip.name() == name);
    let chip = chip.expect("FIXEL_CHIP must be rp2040, rp2350 or stm32f411");
    let ram = variable("FIXEL_RAM").map(|bytes| bytes.parse().expect("FIXEL_RAM must be a number of bytes"));
    Bake::pack(pack).chip(chip).ram(ram.unwrap_or(chip.default_ram())).save("model");
}
