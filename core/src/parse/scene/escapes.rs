//! JSON's string escapes. serde-json-core's own decoder refuses surrogate pairs, such as `\ud83d\ude80`.

use core::str::Chars;

use serde::de::Error;

/// Half of a surrogate pair, which stands for a bad escape. Twice in a row, it never decodes.
const INVALID: [u16; 2] = [0xD800; 2];

/// The text between a string's quotes, decoded. It fails on a bad escape, or if it has over `BYTES` bytes.
pub(super) fn unescape<const BYTES: usize, E: Error>(written: &str) -> Result<heapless::String<BYTES>, E> {
    let (mut chars, mut text) = (written.chars(), heapless::String::new());
    let units = core::iter::from_fn(|| {
        let mut units = [0; 2];
        let len = match chars.next()? {
            '\\' => match escaped_unit(&mut chars) {
                Some(unit) => return Some([unit, 0].into_iter().take(1)),
                None => return Some(INVALID.into_iter().take(2)),
            },
            plain => plain.encode_utf16(&mut units).len(),
        };
        Some(units.into_iter().take(len))
    });
    for decoded in char::decode_utf16(units.flatten()) {
        decoded.ok().and_then(|char| text.push(char).ok()).ok_or(E::custom("a bad or overlong string"))?;
    }
    Ok(text)
}

/// The UTF-16 code unit of the escape whose backslash has just been read.
fn escaped_unit(chars: &mut Chars<'_>) -> Option<u16> {
    Some(match chars.next()? {
        same @ ('"' | '\\' | '/') => same as u16,
        'b' => 0x08,
        'f' => 0x0C,
        'n' => 0x0A,
        'r' => 0x0D,
        't' => 0x09,
        'u' => (0..4).try_fold(0, |unit, _| Some(unit << 4 | chars.next()?.to_digit(16)? as u16))?,
        _ => return None,
    })
}
