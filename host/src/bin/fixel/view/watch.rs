//! Reload on save.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const POLL: Duration = Duration::from_millis(150);

/// Notices saves by polling, which also works for editors that replace files and on network drives.
pub struct Watch {
    files: Vec<PathBuf>,
    loaded: Vec<Stamp>,
    polled: Vec<Stamp>,
    polled_at: Instant,
}

/// A file's time and length, if it exists.
type Stamp = Option<(SystemTime, u64)>;

impl Watch {
    pub fn new(files: Vec<PathBuf>) -> Self {
        let loaded = stamps(&files);
        Self { files, polled: loaded.clone(), loaded, polled_at: Instant::now() }
    }

    /// Whether a file has changed and then stayed the same for one poll, so that an export is not read half done.
    pub fn saved(&mut self) -> bool {
        if self.polled_at.elapsed() < POLL {
            return false;
        }
        let earlier = std::mem::replace(&mut self.polled, stamps(&self.files));
        self.polled_at = Instant::now();
        self.polled == earlier && self.polled != self.loaded
    }

    /// Follows a reload that read `files`. Known files keep their stamps from before it, so that a save
    /// during the reload is not missed.
    pub fn renew(&mut self, mut files: Vec<PathBuf>) {
        files.retain(|file| !self.files.contains(file));
        self.polled.extend(stamps(&files));
        self.loaded.clone_from(&self.polled);
        self.files.extend(files);
    }
}

fn stamps(files: &[PathBuf]) -> Vec<Stamp> {
    let stamp = |file: &PathBuf| file.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok();
    files.iter().map(stamp).collect()
}
