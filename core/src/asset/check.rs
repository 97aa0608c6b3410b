//! Checks a stored mesh. Whatever passes cannot make the pipeline overflow.
//!
//! The compiler runs this on an included pack, and slowly, so the inner loops call nothing.

use super::after;
use super::mesh::{Header, Mesh, Meshlet};
use crate::precision::Arithmetic;
use crate::{Fast, Fine};

/// `arrays` are the words that follow `header`, and as many as it states.
#[inline(never)]
pub(super) const fn is_sound(header: &Header, arrays: &[u32]) -> bool {
    let fine = header.has(Header::FINE);
    let uv_bits_are_valid = if fine { matches!(header.uv_bits, 1..=30) } else { header.uv_bits == 16 };
    if header.reach_bits > 29 || header.live != 0 || !uv_bits_are_valid {
        return false;
    }
    let mut meshlets = section(header, arrays, 0);
    let mut parts: &[u16] = halves(header, arrays, 1);
    let mut faces: &[u16] = halves(header, arrays, 5);
    let reach = 1 << header.reach_bits;
    while let Some((words, later)) = meshlets.split_first_chunk::<{ size_of::<Meshlet>() / 4 }>() {
        let meshlet: &Meshlet = bytemuck::must_cast_ref(words);
        let part_count = meshlet.vertices() * if fine { 6 } else { 3 };
        let (Some(own_faces), Some(own_parts)) =
            (faces.split_at_checked(meshlet.triangles()), parts.split_at_checked(part_count))
        else {
            return false;
        };
        if !faces_are_valid(meshlet, own_faces.0) || !offsets_are_valid(meshlet, own_parts.0, fine, reach) {
            return false;
        }
        (meshlets, faces, parts) = (later, own_faces.1, own_parts.1);
    }
    true
}

/// The words of array number `number`; see [`Header::size`].
const fn section<'a>(header: &Header, arrays: &'a [u32], number: usize) -> &'a [u32] {
    match arrays.split_at_checked(header.start(number + 1)) {
        Some((so_far, _)) => after(so_far, header.start(number)),
        None => &[],
    }
}

/// The same in halves of words, without its padding.
const fn halves<'a>(header: &Header, arrays: &'a [u32], number: usize) -> &'a [u16] {
    match bytemuck::must_cast_slice(section(header, arrays, number)).split_at_checked(header.size(number) / 2)
    {
        Some((halves, _)) => halves,
        None => &[],
    }
}

const fn faces_are_valid(meshlet: &Meshlet, mut faces: &[u16]) -> bool {
    let vertices = meshlet.vertices() as u16;
    while let [face, rest @ ..] = faces
        && *face & 31 < vertices
        && *face >> 5 & 31 < vertices
        && *face >> 10 & 31 < vertices
    {
        faces = rest;
    }
    faces.is_empty() && vertices as usize <= Mesh::MESHLET_VERTICES
}

/// Whether the meshlet lies within `reach` of the grid's origin, and its vertices in its box and its sphere.
const fn offsets_are_valid(meshlet: &Meshlet, mut parts: &[u16], fine: bool, reach: i32) -> bool {
    let (radius, offset_bits) = match fine {
        true => (meshlet.radius::<Fine>(), Fine::OFFSET_BITS),
        false => (meshlet.radius::<Fast>(), Fast::OFFSET_BITS),
    };
    let (mut limits, mut axis) = ([if reach >> offset_bits == 0 { reach } else { 1 << offset_bits }; 3], 0);
    while axis < 3 {
        if meshlet.center[axis].unsigned_abs() > reach as u32 || radius > 2 * reach {
            return false;
        }
        if meshlet.half_length(axis, radius) < limits[axis] {
            limits[axis] = meshlet.half_length(axis, radius);
        }
        axis += 1;
    }
    let (square, mut spare) = (radius as i64 * radius as i64, 0);
    loop {
        // A part is one half, or two with the low one first.
        let part;
        (part, parts) = match parts {
            [low, high, rest @ ..] if fine => ((*high as i32) << 16 | *low as i32, rest),
            [half, rest @ ..] => (*half as i16 as i32, rest),
            [] => return true,
        };
        if axis >= 3 {
            (axis, spare) = (0, square);
        }
        spare -= part as i64 * part as i64;
        if part > limits[axis] || part < -limits[axis] || spare < 0 {
            return false;
        }
        axis += 1;
    }
}
