//! Reduces a world's models and textures to the limits of a bake.

use std::borrow::Cow;
use std::sync::Arc;

use fixel::scene::{Filter, Wrap};
use foldhash::{HashMap, HashSet};

use super::BakeOptions;
use crate::model::{Image, Model};
use crate::reduce::{self, Swatches};
use crate::world::{Alpha, Surface, World};
use crate::{Error, Result};

/// `world` within the triangles, the texture side and the colours that `options` allow.
pub(super) fn fit<'a>(world: &'a World, options: &BakeOptions) -> Result<Cow<'a, World>> {
    if options.palette.is_some_and(|bits| bits != 4 && bits != 8) {
        return Err(Error::new("a palette has 4 or 8 bits"));
    }
    let budget = options.max_triangles.filter(|&budget| budget < world.triangle_count());
    if budget.is_none() && !world.textures().any(|image| is_reduced(image, options)) {
        return Ok(Cow::Borrowed(world));
    }
    // The caches below go by address, and `world` keeps those addresses taken.
    let mut fitted = world.clone();
    let swatches = separate_swatches(&mut fitted, options);
    if let Some(budget) = budget {
        simplify(&mut fitted, budget)?;
    }
    let mut done = HashMap::default();
    for surface in fitted.objects.iter_mut().flat_map(|object| &mut object.surfaces) {
        let Some(image) = &mut surface.texture else { continue };
        if is_reduced(image, options) && !swatches.contains(&Arc::as_ptr(image)) {
            let reduced = done.entry((Arc::as_ptr(image), surface.alpha));
            *image =
                reduced.or_insert_with(|| Arc::new(reduced_image(image, surface.alpha, options))).clone();
        }
    }
    Ok(Cow::Owned(fitted))
}

fn is_reduced(image: &Image, options: &BakeOptions) -> bool {
    options.palette.is_some() || options.max_texture_side.is_some_and(|most| image.longer_side() > most)
}

fn reduced_image(image: &Arc<Image>, alpha: Alpha, options: &BakeOptions) -> Image {
    let mut image = image.clone();
    if alpha == Alpha::Opaque {
        // Otherwise, shrinking would weigh colours by an alpha that is not shown.
        Image::make_opaque(&mut image);
    }
    let mut image = reduce::shrink(&image, options.max_texture_side.unwrap_or(usize::MAX));
    // A stored palette has no alpha, so a texture that blends keeps its colours.
    if let Some(bits) = options.palette.filter(|_| alpha != Alpha::Blend || image.is_opaque()) {
        // Holes get one entry, and no other alpha gets any.
        for pixel in &mut image.pixels {
            *pixel = if pixel[3] < 128 { [0; 4] } else { [pixel[0], pixel[1], pixel[2], 255] };
        }
        let (palette, indices) = reduce::palettize(&image, 1 << bits);
        image.pixels = indices.into_iter().map(|index| palette[usize::from(index)]).collect();
    }
    image
}

/// Gives faces whose colour a reduction could change a texture of their own, and returns those textures.
fn separate_swatches(world: &mut World, options: &BakeOptions) -> HashSet<*const Image> {
    let mut done = HashMap::default();
    for object in &mut world.objects {
        let uses: Vec<_> = (object.surfaces.iter())
            .map(|surface| (surface.texture.as_ref().map(Arc::as_ptr), surface.wrap))
            .collect();
        let (model, parts) = done.entry((Arc::as_ptr(&object.model), uses)).or_insert_with(|| {
            let (mut model, mut parts) = (object.model.clone(), Vec::new());
            let mut added = Vec::new();
            for (number, (part, surface)) in object.model.parts.iter().zip(&object.surfaces).enumerate() {
                let image = surface.texture.as_ref().filter(|image| is_reduced(image, options));
                let Some(Swatches { plain, image, textured }) =
                    image.and_then(|image| reduce::split_swatches(part, image, surface.wrap))
                else {
                    parts.push((number, None));
                    continue;
                };
                // Every part keeps its number, by which a program finds its object.
                let (swatch, all) = ((number, Some(Arc::new(image))), &mut Arc::make_mut(&mut model).parts);
                if let Some(textured) = textured {
                    all[number] = textured;
                    all.push(plain);
                    parts.push((number, None));
                    added.push(swatch);
                } else {
                    all[number] = plain;
                    parts.push(swatch);
                }
            }
            (model, [parts, added].concat())
        });
        let surface = |(number, swatch): &(usize, Option<Arc<Image>>)| {
            let old = object.surfaces[*number].clone();
            match swatch.clone() {
                None => old,
                texture => Surface {
                    texture,
                    filter: Filter::Nearest,
                    wrap: [Wrap::Repeat; 2],
                    mipmaps: false,
                    ..old
                },
            }
        };
        object.surfaces = parts.iter().map(surface).collect();
        object.model = model.clone();
    }
    done.values()
        .flat_map(|(_, parts)| parts)
        .filter_map(|(_, swatch)| swatch.as_ref().map(Arc::as_ptr))
        .collect()
}

fn simplify(world: &mut World, budget: usize) -> Result<()> {
    let lines = world.line_count();
    let faces = |model: &Model| model.triangle_count() - model.line_count();
    let counts: Vec<_> = world.objects.iter().map(|object| faces(&object.model)).collect();
    let fewest = lines + counts.iter().filter(|&&count| count > 0).count();
    if budget < fewest {
        let why = match lines {
            0 => format!("for {fewest} objects"),
            _ => format!("for {lines} lines and points, which cannot be simplified, and the objects' faces"),
        };
        return Err(Error::new(format_args!("a budget of {budget} triangles is too small {why}")));
    }
    let (mut done, originals) = (HashMap::default(), world.objects.clone());
    for ((object, original), share) in
        world.objects.iter_mut().zip(&originals).zip(shares(&counts, budget - lines))
    {
        let (model, parts) = done.entry(Arc::as_ptr(&original.model)).or_insert_with(|| {
            let (model, parts) = reduce::simplify_parts(&original.model, share);
            (Arc::new(model), parts)
        });
        object.surfaces = parts.iter().map(|&part| original.surfaces[part].clone()).collect();
        object.model = model.clone();
    }
    Ok(())
}

/// Divides `budget` among models of `counts` triangles. Half goes evenly, so that a plain floor or box
/// stays whole beside a scan, and the rest in proportion.
fn shares(counts: &[usize], budget: usize) -> impl Iterator<Item = usize> {
    let up_to = |cap: usize| counts.iter().map(|&count| count.min(cap)).sum::<usize>();
    let bits = (0..=budget.max(1).ilog2()).rev();
    let even = bits
        .fold(0, |cap, bit| if up_to(cap | 1 << bit) <= budget / 2 { cap | 1 << bit } else { cap })
        .max(1);
    let (spare, wanted) = ((budget - up_to(even)) as u64, (up_to(usize::MAX) - up_to(even)).max(1) as u64);
    counts
        .iter()
        .map(move |&count| count.min(even) + (count.saturating_sub(even) as u64 * spare / wanted) as usize)
}
