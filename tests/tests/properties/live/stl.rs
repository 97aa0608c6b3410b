//! The core's STL reader: what it reads, and where it says that a file is damaged.

use std::cell::Cell;
use std::convert::Infallible;

use fixel::live::{Attributes, StreamStorage};
use fixel::math::{Bounds, Fx, Vec3, fx};
use fixel::parse::stl::{Error, Fault, Model, Reader, Single, Source};
use fixel::pixel::{Color, Format};
use fixel::scene::{Camera, Cull, Light, Material, Object, Scene};
use fixel::{Fast, Renderer};
use proptest::prelude::*;

use super::{Colors, coverage, draw};
use crate::runner::{Noise, check};

type Facet = [[f32; 3]; 3];

pub const TETRAHEDRON: [Facet; 4] = {
    let [o, x, y, z] = [[0.0; 3], [8.0, 0.0, 0.0], [0.0, 8.0, 0.0], [0.0, 0.0, 8.0]];
    [[o, y, x], [o, x, z], [o, z, y], [x, y, z]]
};

pub fn binary(facets: &[Facet]) -> Vec<u8> {
    let mut file = format!("{:80}", "solid, but binary").into_bytes();
    file.extend((facets.len() as u32).to_le_bytes());
    for corners in facets {
        file.extend([&[0; 12], bytemuck::bytes_of(corners), &[0; 2]].concat());
    }
    file
}

/// A facet takes 7 lines, after the first line.
pub fn ascii(facets: &[Facet]) -> String {
    let facet = |corners: &Facet| {
        let vertices = corners.map(|[x, y, z]| format!("vertex {x:e} {y:e} {z:e}\n")).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    };
    format!("solid part\n{}endsolid part\n", String::from_iter(facets.iter().map(facet)))
}

fn heap(count: usize) -> Vec<Facet> {
    let mut noise = Noise(7);
    (0..count).map(|_| [(); 3].map(|()| noise.vector(-5.0..5.0).as_vec3().to_array())).collect()
}

/// `range` is the stream's, if that is not the model's box.
fn shown<S: Source>(model: &mut Model<'_, S>, range: Option<Bounds>) -> Result<Colors, Error<S::Error>> {
    let mut storage = StreamStorage::new();
    let mesh = storage.mesh::<Fast>(range.unwrap_or(model.bounds()), Attributes::NONE)?;
    let sun = Light::Directional { direction: Vec3::of(1.0, -2.0, -3.0), color: Color::WHITE };
    let object = Object::new(mesh, Material { cull: Cull::None, ..Material::default() });
    let mut scene = Scene::new(Camera::DEFAULT, [object], [sun]);
    scene.camera.fit(model.bounds(), [48, 32]);
    draw(&Renderer::<Fast>::new(48, 32, Format::Rgb565), &scene, 8, &mut |stream| model.draw(stream))
}

/// Why a file does not open, which does not depend on the block's size.
#[track_caller]
fn refusal(file: &[u8]) -> Error<Infallible> {
    let [first, others @ ..] =
        [1, 63, 512, 4096].map(|len| Model::open(file, &mut vec![0; len]).err().unwrap());
    assert_eq!(others, [first; 3]);
    first
}

fn damaged<E>(offset: usize, line: Option<u32>, fault: Fault) -> Error<E> {
    Error::Damaged { offset: offset as u64, line, fault }
}

#[test]
fn the_size_and_alignment_of_blocks_and_reads_change_no_pixel() {
    for file in [binary(&heap(45)), ascii(&heap(45)).into_bytes()] {
        let expected = shown(&mut Model::open(&file[..], &mut [0; 8192]).unwrap(), None).unwrap();
        assert!(coverage(&expected) > 0.1);
        for (start, end) in [(0, 1), (0, 49), (0, 50), (1, 513), (0, 512)] {
            let (mut block, mut noise) = ([0; 513], Noise(1));
            let short_reads = |offset, block: &mut [u8]| {
                let len = 1 + (noise.next() * block.len() as f64) as usize;
                (&file[..]).read_at(offset, &mut block[..len])
            };
            assert!(
                shown(&mut Model::open(short_reads, &mut block[start..end]).unwrap(), None).unwrap()
                    == expected
            );
        }
    }
}

#[test]
fn a_cut_binary_file_says_where_it_ends() {
    let file = binary(&heap(3));
    for len in 82..file.len() {
        let held = len.checked_sub(84).map(|bytes| bytes as u32 / 50);
        let fault = held.map_or(Fault::CutHeader, |held| Fault::MissingFacets { claimed: 3, held });
        assert_eq!(refusal(&file[..len]), damaged(len, None, fault));
    }
    assert_eq!(refusal(&binary(&[])), damaged(84, None, Fault::NoFacets));
    assert_eq!(
        refusal(&file[..200]).to_string(),
        "byte 200: the header claims 3 triangles, but the file holds 2"
    );
}

#[test]
fn a_corner_that_is_not_finite_is_found_at_its_facet() {
    for (number, bad) in
        (0..30).zip([f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -f32::NAN].into_iter().cycle())
    {
        let mut facets = heap(30);
        facets[number][number % 3][number / 3 % 3] = bad;
        facets[29][0][0] = f32::NAN;
        let (file, fault) = (binary(&facets), Fault::BadCorner { facet: number as u32 + 1 });
        assert_eq!(refusal(&file), damaged(84 + 50 * number, None, fault));
        let mut block = [0; 512];
        let mut reader = Reader::new(&file[..], &mut block).unwrap();
        assert_eq!((0..30).find_map(|_| reader.facet::<f64>().err()), Some(refusal(&file)));
    }
}

#[test]
fn damaged_text_is_found_at_its_line_and_word() {
    let text = ascii(&TETRAHEDRON);
    for ending in ["\n", "\r\n", "\r"] {
        let bad = text.replacen("8e0", "8mm", 1).replace('\n', ending);
        assert_eq!(refusal(bad.as_bytes()), damaged(bad.find("8mm").unwrap(), Some(5), Fault::BadVertex));
    }
    let short = text.replacen("vertex 0e0 0e0 0e0\n", "", 1);
    assert_eq!(
        refusal(short.as_bytes()),
        damaged(short.find("endloop").unwrap(), Some(6), Fault::NotATriangle)
    );
    let cut = text.rfind("endloop").unwrap();
    assert_eq!(refusal(&text.as_bytes()[..cut]), damaged(cut, Some(27), Fault::CutFacet));
    // Wherever it is cut, it is not taken for a smaller part.
    for len in 0..text.find("endsolid").unwrap() + 7 {
        let error = refusal(&text.as_bytes()[..len]);
        assert!(matches!(error, Error::Damaged { offset, .. } if offset <= len as u64), "{len}: {error}");
    }
}

#[test]
fn a_read_that_fails_says_where_both_when_opening_and_when_drawing() {
    let (file, bad_sector) = (binary(&heap(60)), Cell::new(2048));
    let card = |offset, block: &mut [u8]| match (&file[..]).read_at(offset, block) {
        Ok(_) if offset == bad_sector.get() => Err("no answer"),
        Ok(len) => Ok(len),
    };
    assert_eq!(
        Model::open(card, &mut [0; 512]).err(),
        Some(Error::Read { offset: 2048, error: "no answer" })
    );
    bad_sector.set(u64::MAX);
    let mut block = [0; 512];
    let mut model = Model::open(card, &mut block).unwrap();
    let before = shown(&mut model, None);
    bad_sector.set(1024);
    assert_eq!(shown(&mut model, None), Err(Error::Read { offset: 1024, error: "no answer" }));
    bad_sector.set(u64::MAX);
    assert!(before.is_ok() && shown(&mut model, None) == before);
}

#[test]
fn a_file_that_changes_after_it_is_opened_stays_in_its_box() {
    check(40, prop::collection::vec(any::<[[u32; 3]; 3]>(), 4), |bits| {
        let files =
            [binary(&TETRAHEDRON), binary(bytemuck::cast_slice(&bits)), binary(&TETRAHEDRON)[..150].to_vec()];
        let (now, mut block) = (Cell::new(0), [0; 512]);
        let card = |offset, block: &mut [u8]| (&files[now.get()][..]).read_at(offset, block);
        let mut model = Model::open(card, &mut block).unwrap();
        now.set(1);
        // The box is as high as the picture, and no wider.
        let colors = shown(&mut model, None).unwrap();
        prop_assert!(colors.chunks(48).all(|row| coverage(&row[..7]) + coverage(&row[41..]) == 0.0));
        now.set(2);
        let fault = Fault::MissingFacets { claimed: 4, held: 1 };
        prop_assert_eq!(shown(&mut model, None).err(), Some(damaged(150, None, fault)));
        Ok(())
    });
}

#[test]
fn a_model_may_share_a_stream_with_another_range() {
    let (file, mut block) = (binary(&heap(20)), [0; 512]);
    let mut model = Model::open(&file[..], &mut block).unwrap();
    let own = shown(&mut model, None).unwrap();
    let wider = shown(&mut model, Some(Bounds::around(Vec3::X, Vec3::splat(fx(2.0))))).unwrap();
    assert!((coverage(&wider) / coverage(&own) - 1.0).abs() < 0.03);
}

#[test]
fn coordinates_are_read_as_the_nearest_of_each_type() {
    let any_size = any::<u32>().prop_map(f32::from_bits).prop_filter("normal", |value| value.is_normal());
    check(500, prop_oneof![any_size, -40_000.0f32..40_000.0, -1.0f32..1.0], |value| {
        let (bytes, text, mut block) = (binary(&[[[value; 3]; 3]]), ascii(&[[[value; 3]; 3]]), [0; 256]);
        let read = Reader::new(&bytes[..], &mut block).unwrap().facet::<Fx>().ok().flatten();
        let due = Fx::checked_from_num(value);
        prop_assert_eq!(read.is_some(), due.is_some());
        prop_assert!(read.zip(due).is_none_or(|(facet, due)| facet.corners[0][0].dist(due) <= Fx::DELTA));
        let facet = Reader::new(text.as_bytes(), &mut block).unwrap().facet::<Single>().unwrap().unwrap();
        prop_assert!(facet.corners[2][2].to_bits().abs_diff(value.to_bits()) <= 1);
        Ok(())
    });
}
