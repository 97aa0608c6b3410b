//! Baked fixtures in every shading mode, with [`Fast`].
#![no_std]
#![no_main]

use fixel::Fast;
use fixel_selftest::{Case, Hash, baked, entry, poses, run};

static CASES: &[Case] = &include!(concat!(env!("OUT_DIR"), "/fast.rs"));

#[entry]
fn main() -> ! {
    run(CASES)
}
