fn main() {
    println!("cargo::rustc-link-arg=-T{}/meter.ld", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=meter.ld");
}
