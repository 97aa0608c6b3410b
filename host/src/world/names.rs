//! Finds the objects, parts and clips that a scene file names.

use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::model::Rig;

/// An error lists this many names at most.
const MOST_LISTED: usize = 100;

/// A name or an index.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub(super) enum Name {
    Text(String),
    Index(usize),
}

impl Default for Name {
    fn default() -> Self {
        Self::Index(0)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Index(index) => write!(f, "{index}"),
        }
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(NameVisitor)
    }
}

struct NameVisitor;

impl Visitor<'_> for NameVisitor {
    type Value = Name;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name in quotes, or an index")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Name, E> {
        Ok(Name::Text(text.into()))
    }

    fn visit_u64<E: Error>(self, index: u64) -> Result<Name, E> {
        Ok(Name::Index(index.try_into().unwrap_or(usize::MAX)))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Name, E> {
        match number as usize {
            index if index as f64 == number => Ok(Name::Index(index)),
            _ => Err(E::invalid_value(serde::de::Unexpected::Float(number), &self)),
        }
    }
}

impl Name {
    /// The places among `names` that it stands for. `*` in it matches any text, unless a name has that very star. The
    /// error completes a sentence about the key, and lists the names.
    fn find_all<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
        kind: &str,
    ) -> Result<Vec<usize>, String> {
        let by_index = |index: usize| Vec::from_iter(names.clone().nth(index).map(|_| index));
        let found = match self {
            Self::Index(index) => by_index(*index),
            Self::Text(text) => match (names.clone().position(|name| name == text), text.parse()) {
                (Some(index), _) => vec![index],
                (None, Ok(index)) => by_index(index),
                _ => names
                    .clone()
                    .enumerate()
                    .filter(|(_, name)| matches(text, name))
                    .map(|(at, _)| at)
                    .collect(),
            },
        };
        if !found.is_empty() {
            return Ok(found);
        }
        let listed =
            Vec::from_iter(names.clone().take(MOST_LISTED).map(|name| format!("{name:?}"))).join(", ");
        Err(match names.count() {
            0 => format!("names {kind} {self}, but the model has no {kind}s"),
            1..=MOST_LISTED => format!("names no {kind} of the model: {self} is not among {listed}"),
            count => format!(
                "names no {kind} of the model: {self} is not among {listed} and {} more",
                count - MOST_LISTED
            ),
        })
    }

    /// Among the nodes of `rig`.
    pub fn parts(&self, rig: Option<&Rig>) -> Result<Vec<usize>, String> {
        self.find_all(rig.iter().flat_map(|rig| &rig.nodes).map(|node| &*node.name), "part")
    }

    /// Among the clips of `rig`.
    pub fn clips(&self, rig: Option<&Rig>) -> Result<Vec<usize>, String> {
        let clips = rig.map_or(&[][..], |rig| &rig.clips);
        let found = self.find_all(clips.iter().map(|clip| &*clip.name), "clip")?;
        match found.iter().find_map(|&at| Some((&clips[at].name, clips[at].fault.as_ref()?))) {
            Some((name, fault)) => Err(format!("names the clip {name:?}, which cannot be played: {fault}")),
            None => Ok(found),
        }
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return false };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |inner, piece| Some(inner.split_once(piece)?.1)))
        .is_some()
}
