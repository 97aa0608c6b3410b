//! Splits triangles that are too large for the 16-bit positions and texture coordinates of a `Fast` mesh.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::model::Part;

/// The longest that an edge may be along any axis: in model units, and in repeats of its texture.
#[derive(Clone, Copy, Debug)]
pub(super) struct EdgeLimit {
    pub length: f64,
    pub repeats: f32,
}

/// The limits of a world's objects, by their numbers. The first object that has a model decides for it.
pub(super) type EdgeLimits = BTreeMap<usize, EdgeLimit>;

impl EdgeLimit {
    pub const NONE: Self = Self { length: f64::INFINITY, repeats: f32::INFINITY };

    /// How many times too long the edge is.
    fn excess(self, part: &Part, [a, b]: [u32; 2]) -> f64 {
        let [a, b] = [a as usize, b as usize];
        let repeats = part.uvs.get(a).map_or(0.0, |&uv| (uv - part.uvs[b]).abs().max_element());
        ((part.positions[a] - part.positions[b]).abs().max_element() / self.length)
            .max((repeats / self.repeats).into())
    }
}

/// `part` with every edge halved until it is within `limit`. Whether an edge is halved depends on that edge alone, so
/// triangles that share one stay joined. `None` if it would take more than `most_added` triangles.
pub(super) fn split(part: &Part, limit: EdgeLimit, most_added: usize) -> Option<Part> {
    let mut split = Part { triangles: Vec::new(), ..part.clone() };
    let (mut middles, mut pending) = (HashMap::default(), part.triangles.clone());
    while let Some(triangle) = pending.pop() {
        let turns = [0, 1, 2].map(|first| [0, 1, 2].map(|step| triangle[(first + step) % 3]));
        let excess = |&[a, b, _]: &[u32; 3]| limit.excess(&split, [a, b]);
        let [a, b, c] = turns.into_iter().max_by(|one, other| excess(one).total_cmp(&excess(other)))?;
        if excess(&[a, b, c]) <= 1.0 {
            split.triangles.push(triangle);
            continue;
        }
        let middle = *middles
            .entry([a.min(b), a.max(b)])
            .or_insert_with(|| add_middle(&mut split, a as usize, b as usize));
        pending.extend(if part.is_lines {
            [[a, middle, middle], [middle, b, b]]
        } else {
            [[a, middle, c], [middle, b, c]]
        });
        if split.triangles.len() + pending.len() > part.triangles.len() + most_added {
            return None;
        }
    }
    split.triangles.reverse();
    Some(split)
}

/// Adds the vertex halfway between two others, and returns its index.
fn add_middle(part: &mut Part, a: usize, b: usize) -> u32 {
    macro_rules! add {
        ($($list:ident),*) => {$(
            if !part.$list.is_empty() {
                part.$list.push((part.$list[a] + part.$list[b]) / 2.0);
            }
        )*};
    }
    add!(positions, uvs, colors, alphas);
    // The lower of the two, so that the faces on both sides of a seam choose alike.
    part.bindings.extend(part.bindings.get(a).map(|&binding| binding.min(part.bindings[b])));
    part.normals.push((part.normals[a] + part.normals[b]).normalize_or(part.normals[a]));
    part.positions.len() as u32 - 1
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::topology::area_normal;

    fn square() -> Part {
        Part {
            positions: vec![DVec3::ZERO, DVec3::X * 8.0, DVec3::new(8.0, 8.0, 0.0), DVec3::Y * 8.0],
            normals: vec![Vec3::Z; 4],
            triangles: vec![[0, 1, 2], [0, 2, 3]],
            ..Part::default()
        }
    }

    #[test]
    fn a_split_square_keeps_its_area_and_has_no_open_edge_inside() {
        let part = split(&square(), EdgeLimit { length: 2.0, ..EdgeLimit::NONE }, 1000).unwrap();
        let corners = |triangle: &[u32; 3]| triangle.map(|index| part.positions[index as usize]);
        let areas = part.triangles.iter().map(|triangle| area_normal(corners(triangle)));
        assert_eq!(
            areas.sum::<DVec3>(),
            square().triangles.iter().map(|triangle| area_normal(corners(triangle))).sum()
        );
        let edges: Vec<_> = part.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
        for &[a, b] in &edges {
            let [from, to] = [a, b].map(|index| part.positions[index as usize]);
            let on_border = (0..2).any(|axis| from[axis] == to[axis] && from[axis] % 8.0 == 0.0);
            assert!((from - to).abs().max_element() <= 2.0 && (on_border || edges.contains(&[b, a])));
        }
    }

    #[test]
    fn it_gives_up_past_its_budget() {
        assert!(split(&square(), EdgeLimit { length: 1e-6, ..EdgeLimit::NONE }, 1000).is_none());
    }
}
