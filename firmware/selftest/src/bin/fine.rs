//! Baked fixtures in every shading mode, with [`Fine`].
#![no_std]
#![no_main]

use fixel::Fine;
use fixel_selftest::{Case, Hash, baked, entry, poses, run};

static CASES: &[Case] = &include!(concat!(env!("OUT_DIR"), "/fine.rs"));

#[entry]
fn main() -> ! {
    run(CASES)
}
