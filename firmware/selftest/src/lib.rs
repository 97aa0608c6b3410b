//! Draws scenes on an emulated CPU, and exits with 0 if every frame equals the host's.
//!
//! `cargo run --release --target T --bin B` runs it under QEMU; `.cargo/config.toml` lists the
//! targets. `fast` and `parsed` each fit a Cortex-M0 with 16 KB of RAM, and `fine` one with 18 KB.
//! `looks` links the whole renderer, and gets more. `cargo checked --target T` runs it with debug
//! assertions and overflow checks.
#![no_std]

mod frames;
mod poses;
mod variations;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
use fixel::math::Angle;
use fixel::pack::Pack;
use fixel::scene::SceneOf;
use fixel::{Precision, Renderer};
use frames::{FRAMES, borrowed};
pub use frames::{Hash, parsed};
pub use poses::poses;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;
pub use variations::variations;

/// A series of frames to check.
pub struct Case {
    /// For the report.
    pub name: &'static str,
    /// `None` if the scene is refused.
    pub run: fn() -> Option<Hash>,
    /// What the host got when this was built.
    pub expected: Hash,
}

/// Draws the turntable of a pack that needs `STYLES`.
pub fn baked<P: Precision, const STYLES: u64>(words: &[u32]) -> Option<Hash> {
    let pack = Pack::new(words).ok()?;
    turntable(&pack, &Renderer::<P>::with_styles::<STYLES>(pack.width(), pack.height(), pack.format()))
}

#[inline(never)]
fn turntable<P: Precision>(pack: &Pack<'_>, renderer: &Renderer<P>) -> Option<Hash> {
    let (mut scene, mut hash) = (None, Hash::EMPTY);
    read(pack, &mut scene);
    let scene = scene.as_mut()?;
    for frame in 0..FRAMES {
        pack.turn(&mut scene.objects, Angle::of_turn(frame, FRAMES));
        hash.draw(renderer, &borrowed(scene)).ok()?;
    }
    Some(hash)
}

/// Not inlined, so that its temporary copy of the scene is off the stack before drawing.
#[inline(never)]
fn read<'a>(pack: &Pack<'a>, scene: &mut Option<SceneOf<'a, 8, 3>>) {
    *scene = SceneOf::from_pack(pack).ok();
}

/// Runs the cases, reports and exits.
pub fn run(cases: &[Case]) -> ! {
    let mut failures = 0;
    for case in cases {
        let found = (case.run)();
        if found != Some(case.expected) {
            semihosting::println!(
                "{}: {}",
                case.name,
                if found.is_some() { "differs" } else { "was refused" }
            );
            failures += 1;
        }
    }
    let checks = if cfg!(debug_assertions) { ", with assertions on" } else { "" };
    semihosting::println!("{} of {} scenes equal the host's{checks}", cases.len() - failures, cases.len());
    semihosting::process::exit((failures > 0).into())
}
