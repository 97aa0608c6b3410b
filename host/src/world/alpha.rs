//! Applies each mask's own cutoff to its texture, since the core cuts holes at an alpha of one half.

use std::sync::Arc;

use foldhash::HashMap;

use crate::model::{AlphaMode, Image, Model};

pub(super) fn with_cutoffs_at_half(original: Arc<Model>) -> Arc<Model> {
    let (mut model, mut textures) = (original.clone(), HashMap::default());
    for (number, part) in original.parts.iter().enumerate() {
        let (Some(texture), AlphaMode::Mask { cutoff }) = (&part.material.texture, part.material.alpha_mode)
        else {
            continue;
        };
        // With vertex alpha, the texture alone does not decide where the holes are.
        if cutoff == 0.5 || !part.alphas.is_empty() {
            continue;
        }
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
