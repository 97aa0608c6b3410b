//! STL, binary and ASCII.
//!
//! The `stl_io` crate would stop silently after the first of several solids, refuse a solid without
//! a name, and give no line numbers.

use std::path::Path;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::check_triangle_count;
use super::dropped::Dropped;
use super::soup::{Corner, Group, Smoothing, Soup, Triangle};
use crate::topology::area_normal;
use crate::{Error, Result};

/// 80 bytes of free text, and the number of facets.
type Header = [u8; 84];
/// A normal and three corners as floats, and two spare bytes.
type Facet = [u8; 50];

/// The colour of a facet that has none, beside others that do. It is that of a model without colours.
const UNPAINTED: Vec3 = Vec3::splat(0.9);

/// Facet normals are left out: they are often zero, and would make every curved surface faceted.
pub(super) fn read(path: &Path, bytes: &[u8], dropped: &mut Dropped) -> Result<Soup> {
    let (positions, facet_colors) = match bytes.split_first_chunk() {
        Some((header, body)) if is_binary(bytes) => {
            let facets = facets(path, header, body, dropped)?;
            (corners(path, facets)?, colors(header, facets))
        }
        _ => (ascii(path, &encoding_rs::UTF_8.decode(bytes).0)?, Vec::new()),
    };
    let triangles = (0..positions.len() as u32).step_by(3).map(|first| Triangle {
        corners: [first, first + 1, first + 2].map(Corner::at),
        smoothing: Smoothing::BY_ANGLE,
    });
    let mut group = Group { triangles: triangles.collect(), ..Group::default() };
    let mut colors = Vec::new();
    // One colour is cheaper to draw as the material's than as every vertex's.
    if facet_colors.iter().all(|color| *color == facet_colors[0]) {
        group.material.color = facet_colors.first().map(|color| color.as_dvec3());
    } else {
        colors.extend(facet_colors.into_iter().flat_map(|color| [color; 3]));
    }
    Ok(Soup { positions, colors, groups: vec![group], ..Soup::default() })
}

/// Binary headers may start with `solid` too, so this looks for `endfacet`, which only text has.
fn is_binary(bytes: &[u8]) -> bool {
    let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(4096)]).0.to_ascii_lowercase();
    bytes.contains(&0) && !start.contains("endfacet") && !start.contains("end facet")
}

/// The facets that the header counts, and any that follow them.
fn facets<'a>(path: &Path, header: &Header, body: &'a [u8], dropped: &mut Dropped) -> Result<&'a [Facet]> {
    let &[.., a, b, c, d] = header;
    let (count, all) = (u32::from_le_bytes([a, b, c, d]) as usize, body.as_chunks().0);
    let Some(uncounted) = all.get(count..) else {
        let cause = format!("the header claims {count} triangles, but the file holds {}", all.len());
        return Err(Error::in_file(path, cause));
    };
    // A writer that streams leaves the count at 0, and one that appends forgets to raise it. Other
    // programs put padding or notes after the last facet.
    let extra = match count {
        0 => uncounted.len(),
        _ => uncounted.iter().take_while(|facet| looks_like_facet(facet)).count(),
    };
    let facets = &all[..count + extra];
    check_triangle_count(facets.len())?;
    let rest = &body[size_of_val(facets)..];
    if rest.len() >= size_of::<Facet>() && rest.iter().any(|&byte| byte > b' ') {
        dropped.add(format!("{} bytes after the last facet", rest.len()));
    }
    Ok(facets)
}

/// A facet's normal, and then its corners.
fn vectors(facet: &Facet) -> [DVec3; 4] {
    let floats = facet.as_chunks::<4>().0.as_chunks::<3>().0;
    std::array::from_fn(|at| Vec3::from_array(floats[at].map(f32::from_le_bytes)).as_dvec3())
}

/// Whether its numbers are finite, and its normal is zero, of unit length or perpendicular to its triangle.
fn looks_like_facet(facet: &Facet) -> bool {
    let all @ [normal, corners @ ..] = vectors(facet);
    let is_perpendicular =
        || normal.normalize_or_zero().dot(area_normal(corners).normalize_or_zero()).abs() > 0.9999;
    let is_text = facet.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let is_finite = all.iter().all(|vector| vector.is_finite());
    is_finite
        && !is_text
        && (normal == DVec3::ZERO || (normal.length() - 1.0).abs() < 0.01 || is_perpendicular())
}

fn corners(path: &Path, facets: &[Facet]) -> Result<Vec<DVec3>> {
    let corners_of = |facet| {
        let [_normal, corners @ ..] = vectors(facet);
        corners
    };
    let positions: Vec<_> = facets.iter().flat_map(corners_of).collect();
    match positions.iter().position(|position| !position.is_finite()) {
        Some(at) => {
            Err(Error::in_file(path, format!("triangle {} has a NaN or infinite corner", at / 3 + 1)))
        }
        None => Ok(positions),
    }
}

/// Each facet's colour, or nothing if the file has none. There are two conventions for the spare bytes,
/// which hold three channels of 5 bits and a flag in the top bit:
///
/// - Materialise Magics writes `COLOR=` and the object's colour in the header. Red is in the low bits, and
///   the flag is set on a facet that has the object's colour.
/// - VisCAM and SolidView have blue in the low bits, and set the flag on a facet that has a colour.
fn colors(header: &Header, facets: &[Facet]) -> Vec<Vec3> {
    const FLAG: u16 = 1 << 15;
    let words = || facets.iter().map(|&[.., low, high]| u16::from_le_bytes([low, high]));
    let low_first = |word: u16| Vec3::from([0, 5, 10].map(|shift| f32::from(word >> shift & 31))) / 31.0;
    let object_color = header.windows(9).find_map(|text| match text.strip_prefix(b"COLOR=")? {
        &[red, green, blue] => Some(Vec3::from([red, green, blue].map(f32::from)) / 255.0),
        _ => None,
    });
    // MeshLab writes the header of Magics, always with this grey, but sets the flag as VisCAM does.
    let is_meshlab = header.starts_with(b"COLOR=\x7F\x7F\x7F MATERIAL=");
    // Some programs write the header's colour, and leave every facet's bytes at zero.
    let is_blank = words().all(|word| word == 0);
    let color = |word: u16| match (object_color, word & FLAG != 0) {
        (Some(_), is_flagged) if is_flagged == is_meshlab && !is_blank => Some(low_first(word)),
        (Some(color), _) => Some(color),
        (None, true) => Some(low_first(word).zyx()),
        (None, false) => None,
    };
    // All black is how some exporters write "no colour".
    if words().filter_map(color).all(|color| color == Vec3::ZERO) {
        return Vec::new();
    }
    words().map(|word| color(word).unwrap_or(UNPAINTED)).collect()
}

/// Goes word by word, so it does not matter where lines break.
fn ascii(path: &Path, text: &str) -> Result<Vec<DVec3>> {
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    let mut words = lines
        .flat_map(|(line, number)| line.split_ascii_whitespace().map(move |word| (word, number)))
        .peekable();
    let mut positions = Vec::new();
    let mut finished = 0;
    // The line on which a solid's name is being read. A name may have any word in it.
    let mut name_line = None;
    while let Some((word, line)) = words.next() {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        if name_line == Some(line) {
            if is("facet") && words.peek().is_some_and(|(next, _)| next.eq_ignore_ascii_case("normal")) {
                name_line = None;
            }
        } else if is("vertex") {
            let mut coordinate = || number(words.next()?.0);
            let (Some(x), Some(y), Some(z)) = (coordinate(), coordinate(), coordinate()) else {
                return Err(Error::at_line(path, line, "a vertex needs three finite numbers"));
            };
            positions.push(DVec3::new(x, y, z));
        } else if is("solid") || is("endsolid") {
            name_line = Some(line);
        } else if ["endloop", "endfacet", "end", "facet"].into_iter().any(is) && positions.len() > finished {
            if positions.len() != finished + 3 {
                return Err(Error::at_line(path, line, "a facet needs three vertices"));
            }
            finished += 3;
            check_triangle_count(finished / 3)?;
        }
    }
    if positions.len() != finished {
        return Err(Error::in_file(path, "the file ends in the middle of a facet"));
    }
    Ok(positions)
}

/// A finite number, with a decimal point or a decimal comma.
fn number(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).ok().filter(|number: &f64| number.is_finite())
}
