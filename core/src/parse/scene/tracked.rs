//! Adds to serde-json-core the two things that a scene needs of it: a position for errors, and values
//! that may be a number or a list. Both follow from the address of the last key, which is borrowed
//! from the text.

use core::cell::Cell;
use core::fmt;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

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

    fn value_is_list(&self) -> bool {
        let mut rest = self.text.iter().skip(self.offset()).skip(1);
        rest.find(|&&byte| byte != b':' && !byte.is_ascii_whitespace()) == Some(&b'[')
    }
}

/// Any part of serde's machinery, made to keep a [`Cursor`] up to date.
pub(super) struct Tracked<'c, T> {
    inner: T,
    cursor: &'c Cursor<'c>,
}

impl<'c, T> Tracked<'c, T> {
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
    (@nested $visitor:ident, $cursor:expr) => { Tracked::new($visitor, $cursor) };
}

type Names = &'static [&'static str];

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Tracked<'_, D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if self.cursor.value_is_list() {
            self.deserialize_seq(visitor)
        } else {
            self.deserialize_f64(visitor)
        }
    }

    forward!(plain: deserialize_bool(), deserialize_f64(), deserialize_str(), deserialize_string());
    forward!(plain: deserialize_ignored_any(), deserialize_enum(name: &'static str, variants: Names));
    forward!(nested: deserialize_option(), deserialize_seq(), deserialize_tuple(length: usize));
    forward!(nested: deserialize_struct(name: &'static str, fields: Names));

    // A scene has none of these.
    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 char bytes byte_buf unit unit_struct newtype_struct
        tuple_struct map identifier
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Tracked<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(Tracked::new(value, self.cursor))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<V::Value, A::Error> {
        self.inner.visit_seq(Tracked::new(list, self.cursor))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(Tracked::new(map, self.cursor))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Tracked<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(Tracked::new(value, self.cursor))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Tracked<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.inner.next_element_seed(Tracked::new(seed, self.cursor))
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Tracked<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let Some(key) = self.inner.next_key::<&str>()? else { return Ok(None) };
        self.cursor.pass(key);
        seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_value_seed(Tracked::new(seed, self.cursor))
    }
}
