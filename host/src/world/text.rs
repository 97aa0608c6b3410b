//! Scene files as text: reading with errors that name a line, and writing in a layout fit to edit.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;

use fixel::parse::scene::{MAX_NESTING, Section, line_at, too_deep};
use serde_json::value::RawValue;

use super::SceneFile;
use crate::{Error, Result};

/// The largest scene file that is read. Ten thousand objects take about 2 MiB.
const MAX_BYTES: u64 = 16 << 20;
/// Lists and objects up to this long are written on one line.
const LINE_WIDTH: usize = 100;

/// The text of a scene file, kept so that later errors can name their line.
pub(super) struct Source<'a> {
    path: &'a Path,
    text: String,
}

impl<'a> Source<'a> {
    pub(super) fn read(path: &'a Path) -> Result<Self> {
        let unreadable = |error| Error::in_file(path, error);
        if std::fs::metadata(path).map_err(unreadable)?.len() > MAX_BYTES {
            return Err(Error::in_file(
                path,
                format!("a scene file may have at most {} MiB", MAX_BYTES >> 20),
            ));
        }
        let bytes = std::fs::read(path).map_err(unreadable)?;
        Ok(Self { path, text: encoding_rs::UTF_8.decode(&bytes).0.into_owned() })
    }

    pub(super) fn parse(&self) -> Result<SceneFile> {
        if let Some(line) = too_deep(self.text.as_bytes()) {
            return Err(Error::at_line(self.path, line, format!("nested more than {MAX_NESTING} deep")));
        }
        let scene: SceneFile = serde_json::from_str(&self.text)
            .map_err(|error| Error::at_line(self.path, error.line().max(1), self.explain(&error)))?;
        scene.validate().map_err(|fault| self.error_at(fault.section, fault.key, fault))?;
        Ok(scene)
    }

    /// An error on the line of `key`, or of its section if the key is not written.
    pub(super) fn error_at(&self, section: Section, key: &str, cause: impl Display) -> Error {
        let whole = self.text.trim_start();
        let within = match section {
            Section::Top => None,
            Section::Camera => member(whole, "camera"),
            Section::Render => member(whole, "render"),
            Section::Object(index) => member(whole, "object").and_then(|list| element(list, index)),
            Section::Light(index) => member(whole, "light").and_then(|list| element(list, index)),
        };
        let within = within.unwrap_or(whole);
        let offset = member(within, key).unwrap_or(within).as_ptr().addr() - self.text.as_ptr().addr();
        Error::at_line(self.path, line_at(self.text.as_bytes(), offset), cause)
    }

    /// serde_json's message, reworded for someone who edits a scene by hand.
    fn explain(&self, error: &serde_json::Error) -> String {
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(words, _)| words);
        if self.text.trim().is_empty() {
            "the file is empty".into()
        } else if error.is_eof() {
            "the file ends early: a closing bracket or quote is missing".into()
        } else if error.is_syntax() {
            let line = self.text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
            let culprit = line.get(error.column().saturating_sub(1)..).and_then(|rest| rest.chars().next());
            format!("{message} at column {}{}", error.column(), syntax_hint(message, culprit))
        } else {
            misspelling(message).unwrap_or_else(|| {
                let words = [
                    ("expected f64", "expected a number"),
                    ("expected a sequence", "expected a list in [ ]"),
                    ("expected an array of length 3", "expected a list of 3 numbers"),
                    ("invalid type: sequence", "found a list"),
                    ("invalid type: map", "found { }"),
                    ("invalid type:", "found"),
                    ("invalid value:", "found"),
                    (" field `", " key `"),
                ];
                words.iter().fold(message.to_owned(), |text, (theirs, ours)| text.replace(theirs, ours))
            })
        }
    }
}

fn member<'t>(object: &'t str, key: &str) -> Option<&'t str> {
    Some(serde_json::from_str::<HashMap<String, &RawValue>>(object).ok()?.get(key)?.get())
}

fn element(list: &str, index: usize) -> Option<&str> {
    Some(serde_json::from_str::<Vec<&RawValue>>(list).ok()?.get(index)?.get())
}

fn syntax_hint(message: &str, culprit: Option<char>) -> &'static str {
    match (message, culprit) {
        ("invalid escape", _) => r": write a path with / or \\",
        (_, Some('/' | '#')) => ": JSON has no comments",
        (_, Some('\'' | '“' | '”' | '‘' | '’')) => ": JSON needs straight double quotes",
        (_, Some('.')) => ": write .5 as 0.5",
        (_, Some('\u{a0}')) => ": that is a no-break space",
        (_, Some('`')) => ": remove the Markdown fence",
        ("expected value", Some('N' | 'I')) => ": JSON has no NaN, Infinity or None",
        // The letters start `true` and `false`.
        ("expected value", Some('0'..='9' | '[' | 't' | 'f')) => ": this key takes a name in double quotes",
        ("expected value" | "key must be a string", Some('a'..='z' | 'A'..='Z')) => {
            ": names need double quotes"
        }
        ("trailing characters", Some('0'..='9' | '-')) => ": the list has more than 3 numbers",
        ("trailing comma", _) => ": JSON allows none before a closing bracket",
        _ => "",
    }
}

/// Rewrites serde's "unknown field `x`, expected one of `a`, `b`" with the nearest valid name.
fn misspelling(message: &str) -> Option<String> {
    let kinds = [("unknown field `", "key"), ("unknown variant `", "value")];
    let (rest, kind) = kinds.iter().find_map(|(start, kind)| Some((message.strip_prefix(start)?, kind)))?;
    let (written, expected) = rest.rsplit_once("`, expected ")?;
    let valid: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let written: String = written.chars().take(60).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&written.to_lowercase(), &name.to_lowercase());
    let nearest = valid.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    let guess = if likeness(nearest) > 0.7 { format!("; did you mean \"{nearest}\"?") } else { ".".into() };
    Some(format!("unknown {kind} {written:?}{guess} Valid here: {}", valid.join(", ")))
}

/// `scene` as JSON with a line for each top-level key, object and light.
pub(super) fn write(scene: &SceneFile) -> Result<String> {
    let pretty = serde_json::to_string_pretty(scene).map_err(Error::new)?;
    // Each open bracket collects its lines, which are joined into one if they fit.
    let mut open: Vec<Vec<String>> = vec![Vec::new()];
    for line in pretty.lines() {
        let mut line = line.to_owned();
        if line.ends_with(['[', '{']) {
            open.push(Vec::new());
        } else if line.trim_start().starts_with([']', '}']) {
            let lines = open.pop().unwrap_or_default();
            let inner: Vec<&str> = lines[1..].iter().map(|line| line.trim_start()).collect();
            let joined = format!("{}{}{}", lines[0], inner.join(" "), line.trim_start());
            let fits = joined.len() <= LINE_WIDTH && !joined.contains('\n');
            line = if fits { joined } else { format!("{}\n{line}", lines.join("\n")) };
        }
        open.last_mut().into_iter().for_each(|lines| lines.push(line.clone()));
    }
    Ok(open.concat().concat() + "\n")
}
