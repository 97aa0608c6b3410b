//! Finds the faces of a painted model that show only its texture's most common colour.
//!
//! Cartoon characters and toys are mostly one colour, with a few marks. Faces between the marks need no texture.

use foldhash::HashMap;
use glam::Vec3;

use super::colors::Painted;
use crate::model::Part;
use crate::topology::{DisjointSets, first_at_each_position};

/// How far a face's corners may be from the base colour, in levels of 255.
const MOST_DIFFERENT: f32 = 2.0;
/// A patch with fewer faces than this stays textured, as it would fill no meshlet.
const LEAST_PATCH: usize = 64;
/// The share of a part's faces that must have the base colour. With less, a further object would cost what they save.
const LEAST_SHARE: f64 = 0.4;
/// The same as a number of faces.
const LEAST_FACES: usize = 256;

/// The base colour from 0 to 1, and whether each of the `painted` faces of `part` can take it. `None` if too few can.
pub(super) fn find(part: &Part, painted: &[Painted]) -> Option<(Vec3, Vec<bool>)> {
    let mut counts = HashMap::<[u32; 3], usize>::default();
    for (_, [color, ..]) in painted {
        *counts.entry(color.to_array().map(f32::to_bits)).or_default() += 1;
    }
    let (base, _) = counts.into_iter().max_by_key(|&(color, count)| (count, color))?;
    let base = Vec3::from(base.map(f32::from_bits));
    let has_base =
        |(_, colors): &&Painted| colors.iter().all(|color| color.abs_diff_eq(base, MOST_DIFFERENT / 254.0));

    let (places, mut patches) = (first_at_each_position(&part.positions), DisjointSets::default());
    patches.reset(places.len());
    for (triangle, _) in painted.iter().filter(has_base) {
        let [a, b, c] = triangle.map(|at| places[at as usize]);
        patches.join(a, b);
        patches.join(a, c);
    }
    let mut patch_of = |face: &Painted| patches.root(places[face.0[0] as usize]) as usize;
    let mut sizes = vec![0; places.len()];
    painted.iter().filter(has_base).for_each(|face| sizes[patch_of(face)] += 1);
    let taken =
        Vec::from_iter(painted.iter().map(|face| has_base(&face) && sizes[patch_of(face)] >= LEAST_PATCH));

    let count = taken.iter().filter(|&&taken| taken).count();
    // As the texture would store it, so that the faces match their textured neighbours.
    let steps = Vec3::new(31.0, 63.0, 31.0);
    (count >= LEAST_FACES && count as f64 >= LEAST_SHARE * part.triangles.len() as f64)
        .then(|| ((base * steps).round() / steps, taken))
}
