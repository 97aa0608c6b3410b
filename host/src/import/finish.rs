//! Gives each imported part the simplest material that draws the same picture.

use std::sync::Arc;

use foldhash::HashMap;
use glam::DVec3;

use super::dropped::Dropped;
use crate::model::{AlphaMode, Image, Lighting, Model, Part};

/// By an image's address, since many parts share one. Each entry keeps its image alive, so that no other
/// takes that address. The second image is an opaque copy, with the alpha if all pixels have the same.
type ConstantAlphas = HashMap<*const Image, (Arc<Image>, Option<(Arc<Image>, u8)>)>;

pub(super) fn simplify_materials(model: &mut Model, dropped: &mut Dropped) {
    let mut known = ConstantAlphas::default();
    for part in &mut model.parts {
        drop_unmapped_texture(part, dropped);
        fold_constant_alpha(part, &mut known);
        let material = &mut part.material;
        if material.lighting == Lighting::Emissive {
            // Vertex colours tint only reflected light.
            (part.colors, material.specular) = (Vec::new(), DVec3::ZERO);
        }
        if part.is_lines {
            // Lines are drawn unlit, and so show only their colour.
            material.color = material.color.map(|color| (color + material.emissive).min(DVec3::ONE));
            if material.opacity < 1.0 {
                dropped.add("the translucency of lines and points");
            }
        }
    }
}

/// Without texture coordinates, one arbitrary texel would colour the whole part.
fn drop_unmapped_texture(part: &mut Part, dropped: &mut Dropped) {
    if part.uvs.is_empty() && part.material.texture.take().is_some() {
        dropped.add(if part.is_lines {
            "textures on lines and points"
        } else {
            "textures on faces without texture coordinates"
        });
    }
}

/// Alpha that is the same everywhere moves into the opacity or the cutoff, so no pixel has to read it.
fn fold_constant_alpha(part: &mut Part, known: &mut ConstantAlphas) {
    let material = &mut part.material;
    let (mut constant, mut varies) = (1.0, false);
    match part.alphas.first() {
        Some(&first) if part.alphas.iter().all(|&alpha| alpha == first) => {
            (constant, part.alphas) = (first, Vec::new())
        }
        first => varies = first.is_some(),
    }
    if let Some(texture) = material.texture.as_mut().filter(|_| material.alpha_mode != AlphaMode::Opaque) {
        let entry = known
            .entry(Arc::as_ptr(texture))
            .or_insert_with(|| (texture.clone(), split_constant_alpha(texture)));
        match &entry.1 {
            Some((opaque, alpha)) => {
                (*texture, constant) = (opaque.clone(), constant * (f32::from(*alpha) / 255.0))
            }
            None => varies = true,
        }
    }
    match &mut material.alpha_mode {
        AlphaMode::Opaque => {}
        // No pixel reaches the cutoff.
        AlphaMode::Mask { cutoff } if *cutoff > constant => (material.opacity, *cutoff) = (0.0, 1.0),
        AlphaMode::Mask { cutoff } => *cutoff /= constant,
        AlphaMode::Blend => material.opacity *= f64::from(constant),
    }
    if !varies {
        material.alpha_mode = AlphaMode::Opaque;
    }
}

fn split_constant_alpha(image: &Arc<Image>) -> Option<(Arc<Image>, u8)> {
    let [.., alpha] = image.pixels[0];
    image.pixels.iter().all(|pixel| pixel[3] == alpha).then(|| {
        let mut opaque = image.clone();
        Image::make_opaque(&mut opaque);
        (opaque, alpha)
    })
}
