//! Adds three things that serde-json-core lacks: the position of an error, values that may be a number or a
//! list, and all of JSON's escapes.
//!
//! The first two need the reader's position. Keys are borrowed from the text, so the last key's address gives it.

use core::cell::Cell;
use core::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::escapes::unescape;

/// Room for any key, and for any value that is one of a list of names.
const NAME_BYTES: usize = 32;

/// How far into the text the reader has come.
pub(super) struct Cursor<'t> {
    text: &'t [u8],
    /// The offset of the last key's closing quote.
    key_end: Cell<usize>,
}

impl<'t> Cursor<'t> {
    pub(super) fn new(text: &'t [u8]) -> Self {
        Self { text, key_end: Cell::new(0) }
    }

    pub(super) fn offset(&self) -> usize {
        self.key_end.get()
    }

    fn pass(&self, key: &str) {
        self.key_end.set(key.as_bytes().as_ptr_range().end.addr().wrapping_sub(self.text.as_ptr().addr()));
    }

    /// Whether the last key's value starts with `bracket`.
    fn value_opens_with(&self, bracket: u8) -> bool {
        let mut rest = self.text.iter().skip(self.offset()).skip(1);
        rest.find(|&&byte| byte != b':' && !byte.is_ascii_whitespace()) == Some(&bracket)
    }
}

/// Wraps a deserializer, a visitor or an access, and keeps a [`Cursor`] up to date. A string value may have up to
/// `PATH` bytes.
pub(super) struct Tracked<'c, T, const PATH: usize> {
    inner: T,
    cursor: &'c Cursor<'c>,
}

impl<'c, T, const PATH: usize> Tracked<'c, T, PATH> {
    pub(super) fn new(inner: T, cursor: &'c Cursor<'c>) -> Self {
        Self { inner, cursor }
    }
}

/// Passes a request on: as it is for a `plain` value, and tracked for one with `nested` values.
macro_rules! forward {
    ($how:ident: $($method:ident($($name:ident: $kind:ty),*)),*) => {$(
        fn $method<V: Visitor<'de>>(self, $($name: $kind,)* visitor: V) -> Result<V::Value, D::Error> {
            self.inner.$method($($name,)* forward!(@$how visitor, self.cursor))
        }
    )*};
    (@plain $visitor:ident, $cursor:expr) => { $visitor };
    (@nested $visitor:ident, $cursor:expr) => { Tracked::<_, PATH>::new($visitor, $cursor) };
}

type Names = &'static [&'static str];

impl<'de, D: Deserializer<'de>, const PATH: usize> Deserializer<'de> for Tracked<'_, D, PATH> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if self.cursor.value_opens_with(b'[') {
            self.deserialize_seq(visitor)
        } else if self.cursor.value_opens_with(b't') || self.cursor.value_opens_with(b'f') {
            self.deserialize_bool(visitor)
        } else {
            self.deserialize_f64(visitor)
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_str(&unescape::<PATH, D::Error>(<&str>::deserialize(self.inner)?)?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        if self.cursor.value_opens_with(b'{') {
            return self.inner.deserialize_enum(name, variants, visitor);
        }
        let variant = unescape::<NAME_BYTES, D::Error>(<&str>::deserialize(self.inner)?)?;
        visitor.visit_enum(StrDeserializer::new(&variant))
    }

    forward!(plain: deserialize_bool(), deserialize_f64(), deserialize_ignored_any());
    forward!(nested: deserialize_option(), deserialize_seq(), deserialize_tuple(length: usize));
    forward!(nested: deserialize_struct(name: &'static str, fields: Names));

    // A scene has none of these.
    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 char bytes byte_buf unit unit_struct newtype_struct
        tuple_struct map identifier
    }
}

impl<'de, V: Visitor<'de>, const PATH: usize> Visitor<'de> for Tracked<'_, V, PATH> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(Tracked::<_, PATH>::new(value, self.cursor))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(Tracked::<_, PATH>::new(list, self.cursor))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Tracked::<_, PATH>::new(map, self.cursor))
    }
}

impl<'de, S: DeserializeSeed<'de>, const PATH: usize> DeserializeSeed<'de> for Tracked<'_, S, PATH> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(Tracked::<_, PATH>::new(value, self.cursor))
    }
}

impl<'de, A: SeqAccess<'de>, const PATH: usize> SeqAccess<'de> for Tracked<'_, A, PATH> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_element_seed(Tracked::<_, PATH>::new(seed, self.cursor))
    }
}

impl<'de, A: MapAccess<'de>, const PATH: usize> MapAccess<'de> for Tracked<'_, A, PATH> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let Some(key) = self.inner.next_key::<&str>()? else { return Ok(None) };
        self.cursor.pass(key);
        seed.deserialize(StrDeserializer::new(&unescape::<NAME_BYTES, A::Error>(key)?)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(Tracked::<_, PATH>::new(seed, self.cursor))
    }
}
