//! The OBJ, MTL and PNM readers, on text as programs and people really write it.

use fixed::types::I16F16;
use fixel::parse::obj::{Corner, Statement};
use fixel::parse::{Error, ErrorKind, Number, mtl, obj, pnm};

fn number<N: Number>(text: &str) -> Result<N, ErrorKind> {
    match mtl::Reader::new(format!("Ns {text}").as_bytes()).unwrap().next() {
        Some(Ok(mtl::Statement::Shininess(value))) => Ok(value),
        Some(Err(error)) => Err(error.kind),
        _ => panic!("no statement"),
    }
}

/// Each statement in a short form.
fn statements(text: &[u8]) -> Result<Vec<String>, Error> {
    let index = |index: Option<u32>| index.map_or("-".into(), |index| index.to_string());
    let corner =
        |corner: Corner| format!("{}/{}/{}", corner.position, index(corner.uv), index(corner.normal));
    let element = |kind, corners: obj::Corners<'_, '_>| {
        Ok(format!(
            "{kind} {}",
            corners.map(|each| each.map(corner)).collect::<Result<Vec<_>, _>>()?.join(" ")
        ))
    };
    let (mut reader, mut found) = (obj::Reader::new(text)?, Vec::new());
    while let Some(statement) = reader.statement::<I16F16>()? {
        found.push(match statement {
            Statement::Vertex { position, color } => format!("v {position:?} {color:?}"),
            Statement::Face(corners) => element("f", corners)?,
            Statement::Line(corners) => element("l", corners)?,
            Statement::Points(corners) => element("p", corners)?,
            Statement::UseMaterial(name) => format!("usemtl {}", name.escape_ascii()),
            Statement::Polypaint(colors) => format!("{:?}", Vec::from_iter(colors)),
            other => format!("{other:?}"),
        });
    }
    Ok(found)
}

fn pixels(file: &[u8]) -> Result<Vec<u8>, Error> {
    let reader = pnm::Reader::new(file)?;
    let mut stored = vec![[0; 3]; usize::from(reader.width()) * usize::from(reader.height())];
    reader.clone().read_into(&mut stored, |rgb| rgb)?;
    assert_eq!(reader.collect::<Result<Vec<_>, _>>()?, stored);
    Ok(stored.into_flattened())
}

fn greys(file: &[u8]) -> Vec<u8> {
    pixels(file).unwrap().into_iter().step_by(3).collect()
}

#[test]
fn numbers_are_the_nearest_of_their_type() {
    let mantissas = [
        "0",
        "7",
        ".5",
        "1.",
        "0.1",
        "3.14159265",
        "6123456.1",
        "0.30000000000000004441",
        "9007199254740993",
    ];
    for sign in ["", "-", "+"] {
        for mantissa in
            mantissas.into_iter().chain(["123456789012345678901234567890.5", "0.000000000000000000000012"])
        {
            for exponent in ["", "e0", "E+2", "e-007", "e-054", "e22", "e-26"] {
                let text = format!("{sign}{mantissa}{exponent}");
                let exact: f64 = text.parse().unwrap();
                assert_eq!(number(&text), Ok(exact), "{text}");
                assert_eq!(number(&text.replace('.', ",")), Ok(exact), "{text}");
                assert_eq!(
                    number(&text),
                    I16F16::checked_from_num(exact).ok_or(ErrorKind::NumberTooLarge),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn numbers_at_and_past_the_limits() {
    assert_eq!(number("-32768"), Ok(I16F16::MIN));
    assert_eq!(number::<I16F16>("32768"), Err(ErrorKind::NumberTooLarge));
    assert_eq!(number::<I16F16>("1e99999999999"), Err(ErrorKind::NumberTooLarge));
    assert_eq!(number("1e-99999999999"), Ok(I16F16::ZERO));
    assert_eq!(number::<f64>("1e999"), Err(ErrorKind::NumberTooLarge));
    for text in ["nan", "-NaN(ind)", "inf", "-1.#IND00", "1.#QNAN0"] {
        assert_eq!(number::<f64>(text), Err(ErrorKind::NotFinite), "{text}");
    }
    for text in ["x", "-", ".", "1e", "1.2.3", "1x", "1,2,3"] {
        assert_eq!(number::<f64>(text), Err(ErrorKind::BadNumber), "{text}");
    }
}

#[test]
fn layout_does_not_change_the_statements() {
    let clean = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl old oak\nf 1 2 3\no thing\n";
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', " # note\n\n  "),
        clean.replace("v ", "v\t \t"),
        clean.replace("2 3", "2\\\r\n3").replace("v 1", "v \\ \n 1"),
        format!("\u{feff}{}", clean.trim_end()),
        format!("# C:\\models\\\n{clean}g\n\0\x1a"),
    ];
    for variant in variants {
        assert_eq!(statements(variant.as_bytes()), statements(clean.as_bytes()), "{variant:?}");
    }
    assert_eq!(statements(clean.as_bytes()).unwrap().len(), 6);
}

#[test]
fn indices_count_from_either_end_at_their_own_line() {
    let text = b"f 3 2 1\nv 0 0 0\nv 0 0 0\nvt 0\nvn 0 0 1\nf 1/1 -1//-1 +2/1/1 1// 2/1/ 1/0/0 1/-2\nv 0 0 0\nl -1 1\np 2";
    let found = statements(text).unwrap();
    assert_eq!(found[0], "f 2/-/- 1/-/- 0/-/-");
    assert_eq!(found[5], "f 0/0/- 1/-/0 1/0/0 0/-/- 1/0/- 0/-/- 0/-/-");
    assert_eq!(found[7..], ["l 2/-/- 0/-/-", "p 1/-/-"]);
}

#[test]
fn optional_and_broken_attributes() {
    let text = b"v 1 2 3 0.5\nv 1 2 3 255 0 9 1\nv nan 0 0\nvt 0.5\nvt 1 2 3\nvn nan nan nan\ns off\ns 4\n\
        usemtl\nusemtl Gr\xFCn #2\n#MRGB ff102030ffFFFF00";
    let expected = [
        "v [1, 2, 3] None",
        "v [1, 2, 3] Some([255, 0, 9])",
        "UndefinedVertex",
        "Uv([0.5, 0])",
        "Uv([1, 2])",
        "Normal([0, 0, 0])",
        "Smoothing(0)",
        "Smoothing(4)",
        "usemtl ",
        "usemtl Gr\\xfcn #2",
        "[[16, 32, 48], [255, 255, 0]]",
    ];
    assert_eq!(statements(text).unwrap(), expected);
}

#[test]
fn obj_errors_carry_line_and_cause() {
    let cases: [(&[u8], _, _); 8] = [
        (b"\r\n\r\nv 1 2", 3, ErrorKind::MissingNumber),
        (b"v 1 \\\n 2 z", 2, ErrorKind::BadNumber),
        (b"v 0 0 0\rf 1 1 0", 2, ErrorKind::NoSuchVertex),
        (b"v 0 0 0\nf 1 1 -2", 2, ErrorKind::NoSuchVertex),
        (b"v 0 0 0\nf 1 1 99999999999999999999\nv 0 0 0\n", 2, ErrorKind::NoSuchVertex),
        (b"v 0 0 0\nf 1 1 1/1/1/1", 2, ErrorKind::BadCorner),
        (b"v 40000 0 0", 1, ErrorKind::NumberTooLarge),
        (b"\xFF\xFEv\0", 1, ErrorKind::Utf16),
    ];
    for (text, line, kind) in cases {
        assert_eq!(statements(text), Err(Error { line, kind }), "{}", text.escape_ascii());
    }
}

#[test]
fn mtl_statements_and_map_options() {
    use mtl::Statement::*;
    let text = b"newmtl a b \n\tKD 0.5\nKs spectral sun.rfl\nd -halo 0.25\nillum 1.0\nNi 1.5\n\
        map_Kd -blendu off -o 0 -2 0 -s 4 -clamp on -mm 0 1 my 2 maps\\a.png # note\nmap_d 1.png -s 2 3";
    let first = mtl::Map {
        file: b"my 2 maps\\a.png",
        offset: [Some(0.0), Some(-2.0)],
        scale: [Some(4.0), None],
        clamp: true,
    };
    let second = mtl::Map { file: b"1.png", offset: [None; 2], scale: [Some(2.0), Some(3.0)], clamp: false };
    let expected = [
        Ok(NewMaterial(b"a b")),
        Ok(Diffuse([0.5; 3])),
        Err(Error { line: 3, kind: ErrorKind::BadNumber }),
        Ok(Opacity(0.25)),
        Ok(Illumination(1.0)),
        Ok(DiffuseMap(first)),
        Ok(OpacityMap(second)),
    ];
    assert_eq!(Vec::from_iter(mtl::Reader::new(text).unwrap()), expected);
}

#[test]
fn every_pnm_kind_and_maxval() {
    assert_eq!(greys(b"P1 3 1 10 #c\n1"), [0, 255, 0]);
    assert_eq!(greys(b"P2 3 1 7 0 3 7"), [0, 109, 255]);
    assert_eq!(pixels(b"P3\r\n1 1\r\n1\r\n1 0 1").unwrap(), [255, 0, 255]);
    assert_eq!(greys(b"P4 2 2\n\xBF\x7F"), [0, 255, 255, 0]);
    assert_eq!(greys(b"P4 9 1\n\x01\x80")[6..], [255, 0, 0]);
    assert_eq!(greys(b"P5 2 1 1023\n\x02\x00\x03\xFF"), [128, 255]);
    assert_eq!(pixels(b"P6 1 1 65535\n\xFF\xFF\x80\x80\0\0").unwrap(), [255, 128, 0]);
}

#[test]
fn a_raw_pnm_header_ends_after_one_separator() {
    assert_eq!(pixels(b"P6\n#a\n#b\n1#c\n1\n255#d\n\n #").unwrap(), b"\n #");
    assert_eq!(pixels(b"P6 1 1 255\r\n\t\r").unwrap(), b"\n\t\r");
    assert_eq!(pixels(b"P6\r\n1 1\r\n255\r\nabc").unwrap(), b"abc");
}

#[test]
fn pnm_errors_carry_line_and_cause() {
    let cases: [(&[u8], _, _); 7] = [
        (b"P7", 1, ErrorKind::NotPnm),
        (b"P6\n0 1 255\n", 2, ErrorKind::BadImageSize),
        (b"P6 4000000000 1 255\n", 1, ErrorKind::BadImageSize),
        (b"P6 65535 65535 255\nabc", 1, ErrorKind::Truncated),
        (b"P2 1 1\n0 0", 2, ErrorKind::BadMaxval),
        (b"P2 2 1 7\n1\n8", 3, ErrorKind::SampleTooLarge),
        (b"P2 2 1 7\n1\nx", 3, ErrorKind::BadNumber),
    ];
    for (file, line, kind) in cases {
        assert_eq!(pixels(file), Err(Error { line, kind }), "{}", file.escape_ascii());
    }
    let short = pnm::Reader::new(b"P1 2 1 00").unwrap().read_into(&mut [[0; 3]], |rgb| rgb);
    assert_eq!(short.unwrap_err().kind, ErrorKind::StorageFull);
}

#[test]
fn damaged_files_end_with_a_line_inside_the_file() {
    let files: [&[u8]; 4] = [
        b"v 1.5e-1 -2 3 1 1 1\nvt 1 \\\n1\nusemtl a\n#MRGB ff001122\nf 1/1 -1//1 1/1/1\n",
        b"newmtl a\nKd 1 .5 0\nmap_Kd -o 1 2 -clamp on a b.png -bm 1\n",
        b"P3 1 2 #c\n300 1 2 3 4 5 6",
        b"P4 9 2\n\x01\x02\x03\x04",
    ];
    for file in files {
        for (at, byte) in (0..file.len()).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
            let mut damaged = file.to_vec();
            damaged[at] = byte;
            for text in [&damaged[..], &damaged[..=at]] {
                let in_mtl = mtl::Reader::<f64>::new(text).into_iter().flatten().filter_map(Result::err);
                for error in in_mtl.chain(statements(text).err()).chain(pixels(text).err()) {
                    assert!((1..=8).contains(&error.line), "{}", text.escape_ascii());
                }
            }
        }
    }
}
