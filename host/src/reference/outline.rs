//! Where the outline puts ink.

/// The share of 1/z by which a step must differ from the slopes beside it.
const THRESHOLD: f64 = 0.02;

/// Whether depth jumps between pixel `at` and the one before it, in a row or column of `length` pixels.
/// `closeness` gives a pixel's 1/z, which is 0 for the background and linear across a plane.
pub(super) fn jumps(at: usize, length: usize, closeness: impl Fn(usize) -> f64) -> bool {
    let Some(before) = at.checked_sub(1) else { return false };
    let (b, c) = (closeness(before), closeness(at));
    let slope_before = before.checked_sub(1).map(|first| b - closeness(first));
    let slope_after = (at + 1 < length).then(|| closeness(at + 1) - c);
    let unexplained = slope_before.into_iter().chain(slope_after).map(|slope| (c - b - slope).abs());
    unexplained.reduce(f64::min).is_some_and(|jump| jump > THRESHOLD * b.max(c))
}
