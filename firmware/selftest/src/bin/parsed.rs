//! A JSON scene, an OBJ and a PPM, parsed on the device.
#![no_std]
#![no_main]

use fixel_selftest::{Case, Hash, entry, parsed, run};

static CASES: &[Case] = &include!(concat!(env!("OUT_DIR"), "/parsed.rs"));

#[entry]
fn main() -> ! {
    run(CASES)
}
