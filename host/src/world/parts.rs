//! Leaves parts out of a model, and cuts parts off to be objects of their own.

use std::sync::Arc;

use glam::DVec3;

use crate::model::{Model, Part, Rig};

/// A model, cut up.
pub(super) struct Cut {
    /// What stays with its object.
    pub body: Arc<Model>,
    /// Each comes after its parent.
    pub pieces: Vec<Piece>,
}

pub(super) struct Piece {
    pub name: String,
    /// An earlier piece. `None` is the body.
    pub parent: Option<usize>,
    /// Where its own model's origin is in the whole one.
    pub origin: DVec3,
    pub model: Arc<Model>,
}

/// Leaves the `hidden` nodes out, and makes a piece of each `separate` one. Both take their children along.
pub(super) fn cut(model: &Model, rig: &Rig, hidden: &[usize], separate: &[usize]) -> Cut {
    let (is_hidden, rest) = (rig.subtrees(hidden.iter().copied()), rig.rest_pose());
    let mut is_separate = vec![false; rig.nodes.len()];
    separate.iter().for_each(|&node| is_separate[node] = !is_hidden[node]);
    // By node: 0 for the body, or 1 more than its piece's number.
    let (mut homes, mut roots) = (Vec::<usize>::new(), Vec::new());
    for (number, node) in rig.nodes.iter().enumerate() {
        let above = node.parent.map_or(0, |parent| homes[parent]);
        roots.extend(is_separate[number].then_some((number, above)));
        homes.push(if is_separate[number] { roots.len() } else { above });
    }
    let mut parts = vec![Vec::new(); 1 + roots.len()];
    for part in &model.parts {
        let mut triangles = std::collections::BTreeMap::<usize, Vec<_>>::new();
        for triangle in &part.triangles {
            let owners = triangle.map(|at| rig.owners(part.bindings[at as usize]));
            if !owners.as_flattened().iter().any(|&node| is_hidden[node]) {
                triangles.entry(homes[owners[0][0]]).or_default().push(*triangle);
            }
        }
        triangles.into_iter().for_each(|(home, triangles)| parts[home].push(part.with_only(&triangles)));
    }
    let mut parts =
        parts.into_iter().map(|own| if own.is_empty() { vec![nothing(&model.parts[0])] } else { own });
    let body = Arc::new(model.with_parts(parts.next().unwrap_or_default()));
    let tolerance = (model.bounds()[1] - model.bounds()[0]).max_element() * 1e-6;
    let (mut pieces, mut known) = (Vec::new(), foldhash::HashMap::<_, Vec<Arc<Model>>>::default());
    for ((node, above), mut own) in roots.into_iter().zip(parts) {
        let origin = rest[node].translation;
        for part in &mut own {
            part.positions.iter_mut().for_each(|position| *position -= origin);
            part.bindings.clear();
        }
        // Pieces that are alike, such as wheels, share their flash.
        let own = Model::new(own);
        let alike = known.entry(own.triangle_count()).or_default();
        let found = alike.iter().rev().take(8).find(|other| is_same(other, &own, tolerance)).cloned();
        let model = found.unwrap_or_else(|| alike.push_mut(Arc::new(own)).clone());
        pieces.push(Piece {
            name: rig.nodes[node].name.clone(),
            parent: above.checked_sub(1),
            origin,
            model,
        });
    }
    Cut { body, pieces }
}

/// One face with no area, for an object that only carries others.
fn nothing(like: &Part) -> Part {
    Part { is_lines: false, ..like.with_only(&[[0; 3]]) }
}

fn is_same(a: &Model, b: &Model, tolerance: f64) -> bool {
    let alike = |(a, b): (&Part, &Part)| {
        (&a.triangles, &a.uvs, &a.colors, &a.alphas, a.is_lines)
            == (&b.triangles, &b.uvs, &b.colors, &b.alphas, b.is_lines)
            && a.material.is_same(&b.material)
            && a.positions.iter().zip(&b.positions).all(|(a, b)| a.abs_diff_eq(*b, tolerance))
            && a.normals.iter().zip(&b.normals).all(|(a, b)| a.abs_diff_eq(*b, 1e-4))
    };
    a.parts.len() == b.parts.len() && a.parts.iter().zip(&b.parts).all(alike)
}
