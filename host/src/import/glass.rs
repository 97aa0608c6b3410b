//! Finds the parts whose texture's alpha means glass, and not holes.
//!
//! Fixel blends by material and cuts out by texel. Cut out, a pane with an alpha of 0.3 would vanish.

use std::sync::Arc;

use foldhash::HashMap;

use super::image::make_opaque;
use crate::model::{Image, Model, Part};
use crate::topology::area_normal;

/// Alpha that is neither a hole nor solid.
const PARTIAL: std::ops::RangeInclusive<u8> = 8..=247;
/// The share of a pane that has such alpha. Leaves and decals have it only along their edges.
const LEAST_PARTIAL: f64 = 0.9;
/// The weights of a triangle's corners at the points that are read.
const SAMPLES: [[f32; 3]; 7] = [
    [0.34, 0.33, 0.33],
    [0.8, 0.1, 0.1],
    [0.1, 0.8, 0.1],
    [0.1, 0.1, 0.8],
    [0.1, 0.45, 0.45],
    [0.45, 0.1, 0.45],
    [0.45, 0.45, 0.1],
];

/// Moves the mean alpha of each such part from its texture to its opacity.
pub(super) fn blend_panes(model: &mut Model) {
    // Each entry keeps its original, and so the address that it goes by.
    let mut opaque = HashMap::default();
    for part in &mut model.parts {
        let Some(texture) = part.material.texture.clone() else { continue };
        let Some(alpha) = pane_alpha(part, &texture) else { continue };
        let (_, solid) = opaque.entry(Arc::as_ptr(&texture)).or_insert_with(|| {
            let mut solid = texture.clone();
            make_opaque(&mut solid);
            (texture, solid)
        });
        part.material.texture = Some(solid.clone());
        part.material.opacity *= alpha;
    }
}

fn pane_alpha(part: &Part, texture: &Image) -> Option<f64> {
    let (mut whole, mut partial, mut sum) = (0.0, 0.0, 0.0);
    // A thousand faces tell as much as all of them.
    for triangle in part.triangles.iter().step_by(part.triangles.len() / 1000 + 1) {
        let area = area_normal(triangle.map(|at| part.positions[at as usize])).length();
        let [a, b, c] = triangle.map(|at| part.uvs.get(at as usize).copied().unwrap_or_default());
        for [of_a, of_b, of_c] in SAMPLES {
            let [.., alpha] = texture.texel_at(a * of_a + b * of_b + c * of_c);
            whole += area;
            partial += if PARTIAL.contains(&alpha) { area } else { 0.0 };
            sum += area * f64::from(alpha) / 255.0;
        }
    }
    (partial > LEAST_PARTIAL * whole).then(|| sum / whole)
}
