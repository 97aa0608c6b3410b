//! Writes the Rust constants that name a pack's objects, parts and clips.

use std::fmt::Write;

use fixel::pack::{Named, Pack};

/// The source of the modules `object`, `model`, `part` and `clip`, which `include_pack!` puts beside `PACK`.
///
/// A name from a file reaches it only as ASCII letters, digits and underscores.
pub fn source(pack: &Pack<'_>) -> String {
    let modules = [
        (Named::Object, "object", "The index of each object that has a name.", "usize", ""),
        (
            Named::Model,
            "model",
            "The models of the library.",
            "super::ModelName",
            "super::ModelName::numbered",
        ),
        (Named::Part, "part", "The parts of the models.", "super::PartName", "super::PartName::numbered"),
        (Named::Clip, "clip", "The clips of the models.", "super::ClipName", "super::ClipName::numbered"),
    ];
    let mut source = String::new();
    for (kind, module, summary, rust_type, constructor) in modules {
        _ = writeln!(source, "/// {summary}\n#[allow(missing_docs, unused_parens)]\npub mod {module} {{");
        for (identifier, number) in constants(pack, kind) {
            _ = writeln!(source, "    pub const {identifier}: {rust_type} = {constructor}({number});");
        }
        source.push_str("}\n");
    }
    source
}

/// An identifier of its own for each name of this kind, and the number that it stands for.
pub(crate) fn constants(pack: &Pack<'_>, kind: Named) -> impl Iterator<Item = (String, u32)> {
    let (mut identifiers, numbers): (Vec<_>, Vec<_>) =
        pack.names(kind).map(|(name, number)| (identifier(name), number)).unzip();
    let mut last_numbers = foldhash::HashMap::from_iter(identifiers.iter().map(|own| (own.clone(), 0)));
    for identifier in &mut identifiers {
        // The first keeps its identifier, and others that come out the same get numbers that no name has.
        let mut number = last_numbers[identifier] + 1;
        while number > 1 && last_numbers.contains_key(&format!("{identifier}_{number}")) {
            number += 1;
        }
        last_numbers.insert(identifier.clone(), number);
        if number > 1 {
            *identifier = format!("{identifier}_{number}");
        }
    }
    identifiers.into_iter().zip(numbers)
}

/// `name` in capitals, with `_` between its words: `mixamorig:LeftArm` is `MIXAMORIG_LEFT_ARM`.
pub fn identifier(name: &str) -> String {
    let (mut identifier, mut previous) = (String::new(), ' ');
    for letter in name.chars() {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric();
        let starts_word = !is_plain(previous) || letter.is_ascii_uppercase() && previous.is_ascii_lowercase();
        if letter.is_alphanumeric() && !identifier.is_empty() && (starts_word || !is_plain(letter)) {
            identifier.push('_');
        }
        if is_plain(letter) {
            identifier.push(letter.to_ascii_uppercase());
        } else if letter.is_alphanumeric() {
            _ = write!(identifier, "U{:04X}", u32::from(letter));
        }
        previous = letter;
    }
    match identifier.chars().next() {
        None => "UNNAMED".into(),
        Some('0'..='9') => format!("_{identifier}"),
        Some(_) => identifier,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_becomes_one_identifier() {
        for (name, expected) in [
            ("mixamorig:LeftArm", "MIXAMORIG_LEFT_ARM"),
            ("wheel-front-left", "WHEEL_FRONT_LEFT"),
            ("Cube.001", "CUBE_001"),
            ("0", "_0"),
            ("頭b", "U982D_B"),
            ("\"; } fn main() { /*\n", "FN_MAIN"),
            ("_", "UNNAMED"),
        ] {
            assert_eq!(super::identifier(name), expected);
        }
    }
}
