//! Cuts a large part into chunks, so that each is culled and gets its level of detail alone.

use super::tree::halve;
use crate::model::{Aabb, Part};

/// A chunk has at most this many triangles. Smaller ones would have too many vertices on their borders, which stay.
pub(super) const MOST_TRIANGLES: usize = 2500;

pub(super) fn split(part: &Part) -> Vec<Part> {
    let shells = part.shells();
    let own_box = |triangle: &[u32; 3]| Aabb::around(triangle.map(|at| part.positions[at as usize]));
    let roots = Vec::from_iter(part.triangles.iter().map(|triangle| shells[triangle[0] as usize] as usize));
    let mut sums = vec![(Aabb::EMPTY, 0); shells.len()];
    for (triangle, &root) in part.triangles.iter().zip(&roots) {
        sums[root] = (sums[root].0.union(own_box(triangle)), sums[root].1 + 1);
    }
    // The triangles of a small shell all go by its box, which mostly keeps it in one chunk.
    let item = |(triangle, &root): (&[u32; 3], &usize)| match sums[root] {
        (shell, count) if count <= MOST_TRIANGLES / 2 => (shell, *triangle),
        _ => (own_box(triangle), *triangle),
    };
    let mut items = Vec::from_iter(part.triangles.iter().zip(&roots).map(item));
    let (mut waiting, mut chunks) = (vec![&mut items[..]], Vec::new());
    while let Some(items) = waiting.pop() {
        if items.len() > MOST_TRIANGLES {
            waiting.extend(halve(items));
        } else {
            chunks.push(part.with_only(&Vec::from_iter(items.iter().map(|item| item.1))));
        }
    }
    chunks
}
