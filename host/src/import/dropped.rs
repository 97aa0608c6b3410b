//! Collects what a model file has and Fixel does not draw, for one warning.

use super::Unique;

/// A warning names this many things at most, so that it stays one readable line.
const MOST_NAMED: usize = 20;

#[derive(Default)]
pub(super) struct Dropped(Unique<String>);

impl Dropped {
    /// Notes a kind of thing, such as "normal maps".
    pub fn add(&mut self, what: impl Into<String>) {
        self.0.insert(what.into());
    }

    /// `None` if nothing was dropped.
    pub fn warning(&self) -> Option<String> {
        let all = &self.0.in_order;
        let (named, others) = all.split_at(all.len().min(MOST_NAMED));
        let rest = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        (!all.is_empty()).then(|| format!("left out: {}{rest}", named.join(", ")))
    }
}
