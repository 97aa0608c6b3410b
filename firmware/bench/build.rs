fn main() {
    let folder = env!("CARGO_MANIFEST_DIR");
    println!("cargo::rustc-link-arg=-T{folder}/meter.ld");
    println!("cargo::rerun-if-changed=meter.ld");
    println!("cargo::rerun-if-env-changed=FIXEL_PACK");
    let pack =
        std::env::var("FIXEL_PACK").unwrap_or(format!("{folder}/../../fixtures/stored/v1/textured.fxl"));
    println!("cargo::rustc-env=FIXEL_PACK={pack}");
}
