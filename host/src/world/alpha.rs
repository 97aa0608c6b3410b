//! Turns every mask into the one kind that the core draws: holes where a texture's alpha is below half.

use std::sync::Arc;

use foldhash::HashMap;

use super::Alpha;
use crate::model::{AlphaMode, Image, Model, Part};

/// `original`, with each mask's cutoff applied to its texture and to its vertices. `asked` is the scene's
/// choice, which overrides the materials'.
pub(super) fn with_masks_applied(original: Arc<Model>, asked: Option<Alpha>) -> Arc<Model> {
    let (mut model, mut textures) = (original.clone(), HashMap::default());
    for (number, part) in original.parts.iter().enumerate() {
        let cutoff = match (part.material.alpha_mode, asked) {
            (AlphaMode::Mask { cutoff }, None | Some(Alpha::Mask)) => cutoff,
            (_, Some(Alpha::Mask)) => 0.5,
            _ => continue,
        };
        if !part.alphas.is_empty() && !part.is_lines {
            Arc::make_mut(&mut model).parts[number] = clipped(part, cutoff);
        }
        let Some(texture) = part.material.texture.as_ref().filter(|_| cutoff != 0.5) else { continue };
        let least_solid = (cutoff * 255.0).ceil() as u8;
        let cut = textures.entry((Arc::as_ptr(texture), least_solid)).or_insert_with(|| {
            let mut cut = Image::clone(texture);
            cut.pixels
                .iter_mut()
                .for_each(|[.., alpha]| *alpha = if *alpha >= least_solid { 255 } else { 0 });
            Arc::new(cut)
        });
        let material = &mut Arc::make_mut(&mut model).parts[number].material;
        (material.texture, material.alpha_mode) = (Some(cut.clone()), AlphaMode::Mask { cutoff: 0.5 });
    }
    model
}

/// What is left of `part` where its vertex alpha is at least `cutoff`.
fn clipped(part: &Part, cutoff: f32) -> Part {
    let (mut new, mut vertices) = (part.without_geometry(), HashMap::default());
    let margin = |at: u32| part.alphas[at as usize] - cutoff;
    for &[a, b, c] in &part.triangles {
        // Each corner of the polygon lies on an edge from a solid vertex, or is that vertex itself.
        let mut polygon = Vec::new();
        for (from, to) in [(a, b), (b, c), (c, a)] {
            polygon.extend((margin(from) >= 0.0).then_some((from, from)));
            if margin(from) * margin(to) < 0.0 {
                polygon.push(if margin(from) > 0.0 { (from, to) } else { (to, from) });
            }
        }
        for last in 2..polygon.len() {
            let triangle = [0, last - 1, last].map(|corner| {
                let (solid, clear) = polygon[corner];
                *vertices.entry((solid, clear)).or_insert_with(|| {
                    let share =
                        if solid == clear { 0.0 } else { margin(solid) / (margin(solid) - margin(clear)) };
                    new.add_vertex_between(part, [solid, clear], share)
                })
            });
            new.triangles.push(triangle);
        }
    }
    if new.triangles.is_empty() {
        // A part keeps its number, so one face with no area stands for it.
        let vertex = new.copy_vertex(part, 0);
        new.triangles.push([vertex; 3]);
    }
    Part { alphas: Vec::new(), ..new }
}
