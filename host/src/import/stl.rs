//! STL, binary and ASCII.
//!
//! The `stl_io` crate would stop silently after the first of several solids, refuse a solid without
//! a name, and give no line numbers.

use std::path::Path;

use glam::{DVec3, Vec3};

use super::check_triangle_count;
use super::soup::{Corner, Group, Smoothing, Soup, Triangle};
use crate::{Error, Result};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

/// Facet normals are left out: they are often zero, and would make every curved surface faceted.
pub(super) fn read(path: &Path, bytes: &[u8]) -> Result<Soup> {
    let positions = match bytes.split_first_chunk::<HEADER_BYTES>() {
        Some((&[.., a, b, c, d], facets)) if is_binary(bytes) => {
            binary(path, u32::from_le_bytes([a, b, c, d]) as usize, facets)?
        }
        _ => ascii(path, &encoding_rs::UTF_8.decode(bytes).0)?,
    };
    let triangles = (0..positions.len() as u32).step_by(3).map(|first| Triangle {
        corners: [first, first + 1, first + 2].map(Corner::at),
        smoothing: Smoothing::BY_ANGLE,
    });
    let group = Group { triangles: triangles.collect(), ..Group::default() };
    Ok(Soup { positions, groups: vec![group], ..Soup::default() })
}

/// Binary headers may start with `solid` too, so this goes by the word that only text has.
fn is_binary(bytes: &[u8]) -> bool {
    let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(4096)]).0;
    bytes.contains(&0) && !start.to_ascii_lowercase().contains("endfacet")
}

fn binary(path: &Path, count: usize, facets: &[u8]) -> Result<Vec<DVec3>> {
    let facets = facets.as_chunks::<FACET_BYTES>().0;
    if count > facets.len() {
        let cause = format!("the header claims {count} triangles, but the file holds {}", facets.len());
        return Err(Error::in_file(path, cause));
    }
    // A writer that streams cannot go back to fill in the count.
    let facets = if count == 0 { facets } else { &facets[..count] };
    check_triangle_count(path, facets.len())?;
    let corners = facets.iter().flat_map(|facet| facet[12..48].as_chunks::<4>().0.as_chunks::<3>().0);
    let positions: Vec<_> =
        corners.map(|xyz| Vec3::from_array(xyz.map(f32::from_le_bytes)).as_dvec3()).collect();
    match positions.iter().position(|position| !position.is_finite()) {
        Some(at) => {
            Err(Error::in_file(path, format!("triangle {} has a NaN or infinite corner", at / 3 + 1)))
        }
        None => Ok(positions),
    }
}

fn ascii(path: &Path, text: &str) -> Result<Vec<DVec3>> {
    let mut positions = Vec::new();
    let mut finished = 0;
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let mut words = line.split_ascii_whitespace();
        let keyword = words.next().unwrap_or_default();
        if keyword.eq_ignore_ascii_case("vertex") {
            let mut coordinate =
                || words.next()?.replace(',', ".").parse().ok().filter(|x: &f64| x.is_finite());
            let (Some(x), Some(y), Some(z)) = (coordinate(), coordinate(), coordinate()) else {
                return Err(Error::at_line(path, number, "a vertex needs three finite numbers"));
            };
            positions.push(DVec3::new(x, y, z));
        } else if keyword.eq_ignore_ascii_case("endloop") {
            if positions.len() != finished + 3 {
                return Err(Error::at_line(path, number, "a facet needs three vertices"));
            }
            finished += 3;
            check_triangle_count(path, finished / 3)?;
        }
    }
    if positions.len() != finished {
        return Err(Error::in_file(path, "the file ends in the middle of a facet"));
    }
    Ok(positions)
}
