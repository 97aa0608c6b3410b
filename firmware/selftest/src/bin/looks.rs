//! Every fixture in both precisions, with random looks and extreme values.
#![no_std]
#![no_main]

use fixel::{Fast, Fine};
use fixel_selftest::{Case, Hash, entry, run, variations};

static CASES: &[Case] = &include!(concat!(env!("OUT_DIR"), "/looks.rs"));

#[entry]
fn main() -> ! {
    run(CASES)
}
