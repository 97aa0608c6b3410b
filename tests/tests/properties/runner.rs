//! Runs seeded properties, and tracks the worst case of a bound.

use std::cell::Cell;
use std::ops::Range;

use glam::DVec3;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

fn setting(name: &str, default: u32) -> u32 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

fn runner(cases: u32) -> TestRunner {
    let cases = cases * setting("FIXEL_CASES", 1);
    TestRunner::new(Config {
        cases,
        max_global_rejects: 4 * cases,
        max_shrink_iters: 400,
        rng_seed: RngSeed::Fixed(setting("FIXEL_SEED", 0).into()),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Tests `cases` values, and panics with the simplest one that fails.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> TestCaseResult) {
    if let Err(failure) = runner(cases).run(&strategy, test) {
        panic!("{failure}");
    }
}

/// Seeded values, for a test that expects some of them to fail.
pub fn samples<S: Strategy>(cases: u32, strategy: S) -> impl Iterator<Item = S::Value> {
    let mut runner = runner(cases);
    (0..runner.config().cases).map(move |_| strategy.new_tree(&mut runner).unwrap().current())
}

/// A limit on an error. It reports its worst case when dropped, and fails if it saw none.
pub struct Bound {
    name: String,
    limit: f64,
    worst: Cell<Option<f64>>,
}

impl Bound {
    pub fn new(name: impl Into<String>, limit: f64) -> Self {
        Self { name: name.into(), limit, worst: Cell::new(None) }
    }

    /// Fails if `error` is over the limit, or not a number. `place` says where it was found.
    pub fn holds(&self, error: f64, place: impl std::fmt::Debug) -> TestCaseResult {
        self.worst.set(Some(self.worst.get().map_or(error, |worst| worst.max(error))));
        prop_assert!(error <= self.limit, "{}: {error} is over {} at {place:?}", self.name, self.limit);
        Ok(())
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let worst = self.worst.get().unwrap_or_else(|| panic!("{} was never measured", self.name));
            println!("{}: worst {worst:.3e}, limit {:.3e}", self.name, self.limit);
        }
    }
}

/// Log-uniform: each order of magnitude is as likely as any other.
pub fn magnitude(range: Range<f64>) -> impl Strategy<Value = f64> + Clone {
    (range.start.ln()..range.end.ln()).prop_map(f64::exp)
}

/// A point in the cube that reaches this far from the origin.
pub fn point(reach: f64) -> impl Strategy<Value = DVec3> + Clone {
    prop::array::uniform3(-reach..reach).prop_map(DVec3::from)
}

pub fn direction() -> impl Strategy<Value = DVec3> + Clone {
    point(1.0).prop_map(|point| point.normalize_or(DVec3::Z))
}

/// Numbers in 0..1 for detail that is not worth shrinking, such as texels and jitter.
pub struct Noise(pub u32);

impl Noise {
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        f64::from((self.0 ^ self.0 >> 15).wrapping_mul(277_803_737) >> 8) / f64::from(1 << 24)
    }

    pub fn within(&mut self, range: Range<f64>) -> f64 {
        range.start + self.next() * (range.end - range.start)
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.next() < probability
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.next() * choices.len() as f64) as usize]
    }

    /// A colour or a point, with each component in `range`.
    pub fn vector(&mut self, range: Range<f64>) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.within(range.clone())))
    }
}
