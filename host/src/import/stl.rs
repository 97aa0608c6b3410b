//! STL. The core reads it, and this makes a mesh of the facets and their colours.

use std::convert::Infallible;
use std::path::Path;

use fixel::parse::stl::{self, Fault, Reader};
use glam::{DVec3, Vec3, Vec3Swizzles};

use super::check_triangle_count;
use super::dropped::Dropped;
use super::soup::{Corner, Group, Smoothing, Soup, Triangle};
use crate::{Error, Result};

/// The bytes of a binary file before its first facet, and of each facet.
const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

/// The colour of a facet that has none, beside others that do. It is that of a model without colours.
const UNPAINTED: Vec3 = Vec3::splat(0.9);

/// Facet normals are left out: they are often zero, and would make every curved surface faceted.
pub(super) fn read(path: &Path, bytes: &[u8], dropped: &mut Dropped) -> Result<Soup> {
    let mut block = [0; 1 << 14];
    let mut reader = Reader::new(bytes, &mut block).map_err(|error| blame(path, error))?;
    let (mut positions, mut attributes) = (Vec::new(), Vec::new());
    loop {
        let facet = match reader.facet::<f64>() {
            Ok(Some(facet)) => facet,
            // Some programs leave out the last line.
            Ok(None) | Err(stl::Error::Damaged { fault: Fault::NoEndSolid, .. }) => break,
            Err(error) => return Err(blame(path, error)),
        };
        positions.extend(facet.corners.map(DVec3::from));
        attributes.push(facet.attribute);
        check_triangle_count(attributes.len())?;
    }
    let mut facet_colors = Vec::new();
    if let Some(header) = reader.header() {
        facet_colors = colors(header, &attributes);
        let rest = &bytes[HEADER_BYTES + FACET_BYTES * attributes.len()..];
        if rest.len() >= FACET_BYTES && rest.iter().any(|&byte| byte > b' ') {
            dropped.add(format!("{} bytes after the last facet", rest.len()));
        }
    }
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

fn blame(path: &Path, error: stl::Error<Infallible>) -> Error {
    match error {
        stl::Error::Damaged { line: Some(line), fault, .. } => Error::at_line(path, line as usize, fault),
        stl::Error::Damaged { fault, .. } => Error::in_file(path, fault),
        error => Error::in_file(path, error),
    }
}

/// Each facet's colour, or nothing if the file has none. There are two conventions for the spare bytes,
/// which hold three channels of 5 bits and a flag in the top bit:
///
/// - Materialise Magics writes `COLOR=` and the object's colour in the header. Red is in the low bits, and
///   the flag is set on a facet that has the object's colour.
/// - VisCAM and SolidView have blue in the low bits, and set the flag on a facet that has a colour.
fn colors(header: &[u8], attributes: &[u16]) -> Vec<Vec3> {
    const FLAG: u16 = 1 << 15;
    let words = || attributes.iter().copied();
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
