//! Numbers in the several ways that people write them.

#[cfg(feature = "schema")]
extern crate alloc;

use core::fmt;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// Three numbers, or one that stands for all three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Triple(pub [f64; 3]);

impl<'de> Deserialize<'de> for Triple {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TripleVisitor)
    }
}

struct TripleVisitor;

impl<'de> Visitor<'de> for TripleVisitor {
    type Value = Triple;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a list of 3 numbers")
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Triple, E> {
        Ok(Triple([value; 3]))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Triple, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Triple, E> {
        self.visit_f64(value as f64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Triple, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(list)).map(Triple)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Triple {
    fn schema_name() -> alloc::borrow::Cow<'static, str> {
        "Triple".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "anyOf": [generator.subschema_for::<f64>(), generator.subschema_for::<[f64; 3]>()]
        })
    }
}

/// Whether distant things are drawn with less detail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Lod {
    /// On, with the usual error, or off.
    Switch(bool),
    /// On, with this error in pixels.
    Pixels(f64),
}

impl Lod {
    /// What `true` means.
    pub const DEFAULT_PIXELS: f64 = 2.25;

    /// The error in pixels, unless it is off.
    pub fn pixels(self) -> Option<f64> {
        match self {
            Self::Switch(on) => on.then_some(Self::DEFAULT_PIXELS),
            Self::Pixels(pixels) => Some(pixels),
        }
    }
}

impl<'de> Deserialize<'de> for Lod {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LodVisitor)
    }
}

struct LodVisitor;

impl Visitor<'_> for LodVisitor {
    type Value = Lod;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("true, false or a number of pixels")
    }

    fn visit_bool<E: Error>(self, on: bool) -> Result<Lod, E> {
        Ok(Lod::Switch(on))
    }

    fn visit_f64<E: Error>(self, pixels: f64) -> Result<Lod, E> {
        Ok(Lod::Pixels(pixels))
    }

    fn visit_i64<E: Error>(self, pixels: i64) -> Result<Lod, E> {
        self.visit_f64(pixels as f64)
    }

    fn visit_u64<E: Error>(self, pixels: u64) -> Result<Lod, E> {
        self.visit_f64(pixels as f64)
    }
}

/// Stands for a name or a list of them where only a bake could use those. It takes no room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Unread;

impl<'de> Deserialize<'de> for Unread {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde::de::IgnoredAny::deserialize(deserializer).map(|_| Self)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Unread {
    fn schema_name() -> alloc::borrow::Cow<'static, str> {
        "NameOrIndex".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": ["string", "integer"], "minimum": 0})
    }
}

/// A whole number, which may be written as `320` or `320.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Whole(pub u32);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = f64::deserialize(deserializer)?;
        // The cast saturates, which leaves absurd sizes to the range check and its clearer message.
        let whole = value as u32;
        if value <= f64::from(whole) || whole == u32::MAX {
            Ok(Self(whole))
        } else {
            Err(Error::invalid_value(Unexpected::Other("a fraction"), &"a whole number"))
        }
    }
}
