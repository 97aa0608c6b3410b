//! Finds the files that a model refers to, even by paths from another machine.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::Importer;

/// The most folders of a foreign path that are tried, counted from the file.
const MAX_FOLDERS: usize = 16;

/// The entries of each folder that was searched, by their names in lower case.
#[derive(Debug, Default)]
pub(super) struct Listings(HashMap<PathBuf, HashMap<String, OsString>>);

impl Listings {
    /// Follows `steps` down from `folder`, ignoring case where the exact name does not exist.
    fn descend(&mut self, folder: &Path, steps: &[&str]) -> Option<PathBuf> {
        steps.iter().try_fold(folder.to_owned(), |folder, step| {
            let exact = folder.join(step);
            if exact.exists() {
                return Some(exact);
            }
            let listing = self.0.entry(folder.clone()).or_insert_with(|| {
                let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
                let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
                names.sort();
                names.into_iter().map(|name| (name.to_string_lossy().to_lowercase(), name)).collect()
            });
            Some(folder.join(listing.get(&step.to_lowercase())?))
        })
    }
}

impl Importer {
    /// Looks for `name` beside each of the files in `referrers`: as written, then without more and
    /// more of its leading folders, then in a `textures` folder. Case and the kind of slash do not matter.
    pub(super) fn locate(&mut self, name: &str, referrers: &[&Path]) -> Option<PathBuf> {
        let name = name.trim_matches('"').replace('\\', "/");
        let steps: Vec<&str> = name.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
        let file = *steps.last()?;
        let mut folders: Vec<_> = referrers.iter().filter_map(|referrer| referrer.parent()).collect();
        folders.dedup();

        // On Windows, merely looking at `//host/share` would connect to that host.
        let as_written = folders.iter().filter(|_| !name.starts_with("//")).map(|folder| folder.join(&name));
        let in_textures = ["textures", file];
        let tails = (steps.len().saturating_sub(MAX_FOLDERS + 1)..steps.len()).map(|start| &steps[start..]);
        let nearby = tails
            .chain([&in_textures[..]])
            .flat_map(|tail| folders.iter().map(move |folder| (folder, tail)))
            .filter_map(|(folder, tail)| self.listings.descend(folder, tail));
        let found = as_written.chain(nearby).find(|path| path.is_file());
        if found.is_none() {
            // Watch the places where the user is likely to put the missing file.
            for folder in folders {
                if Path::new(&name).is_relative() && !name.contains(':') {
                    self.files.insert(folder.join(&name));
                }
                self.files.insert(folder.join(file));
            }
        }
        found
    }
}
