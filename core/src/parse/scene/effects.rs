//! The keys of a scene file for sprites and skies. These doc comments are also the descriptions in the JSON Schema.

use serde::{Deserialize, Serialize};

use super::{ObjectEntry, Triple, Whole};
use crate::scene::Form;

/// A picture that faces the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a sprite in braces, which may be empty")]
pub struct SpriteEntry {
    /// The columns and rows of frames in the texture, each from 1 to 255. Default: one frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<[Whole; 2]>,
    /// The frame to show, counted along the rows from 0 at the top left, and at most 255. Default: 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<Whole>,
    /// Adds its light to what lies behind it, as a flame does. Default: off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additive: Option<bool>,
}

/// A background that changes with the height of the line of sight. Its colours are from 0 to 1, and not tone mapped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a sky in braces")]
pub struct SkyEntry {
    /// Straight up.
    pub zenith: Triple,
    /// Level with the eye.
    pub horizon: Triple,
    /// Straight down. Default: the horizon's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nadir: Option<Triple>,
}

impl SkyEntry {
    /// The zenith, the horizon and the nadir.
    #[doc(hidden)]
    pub fn colors(&self) -> [Triple; 3] {
        [self.zenith, self.horizon, self.nadir.unwrap_or(self.horizon)]
    }
}

impl<Path, Name, Names> ObjectEntry<Path, Name, Names> {
    /// What `sprite` and `sky` ask for.
    #[doc(hidden)]
    pub fn form(&self) -> Form {
        match self.sprite {
            Some(SpriteEntry { sheet, frame, additive }) => Form::Sprite {
                grid: sheet.map_or([1; 2], |sheet| sheet.map(|count| count.0 as u8)),
                frame: frame.map_or(0, |frame| frame.0 as u8),
                additive: additive.unwrap_or_default(),
            },
            None if self.sky == Some(true) => Form::Sky,
            None => Form::Mesh,
        }
    }
}
