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
    let is_over = budget.is_some()
        || own_shares(world).iter().any(|(count, share)| share.is_some_and(|share| share < *count));
    if !is_over && !world.textures().any(|image| is_reduced(image, options)) {
        return Ok(Cow::Borrowed(world));
    }
    // The caches below go by address, and `world` keeps those addresses taken.
    let mut fitted = world.clone();
    let swatches = separate_swatches(&mut fitted, options);
    if is_over {
        simplify(&mut fitted, budget.unwrap_or(usize::MAX))?;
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

/// For each object: the faces that it draws and, if it has a budget of its own, how many it keeps. The meshes of a
/// level divide its budget among them.
pub(super) fn own_shares(world: &World) -> Vec<(usize, Option<usize>)> {
    let faces = |model: &Model| model.triangle_count() - model.line_count();
    let mut all =
        Vec::from_iter(world.objects.iter().map(|own| (faces(&own.model) * own.placements().len(), None)));
    let mut families = HashMap::<_, Vec<usize>>::default();
    for (number, object) in world.objects.iter().enumerate() {
        if let Some(budget) = object.detail.max_triangles {
            let owner = object.detail.copies.as_ref().map_or(number, |copies| copies.owner);
            families.entry((owner, budget)).or_default().push(number);
        }
    }
    for ((_, budget), members) in families {
        let counts = Vec::from_iter(members.iter().map(|&number| all[number].0));
        let shares =
            shares(&counts, budget.clamp(counts.len(), counts.iter().sum::<usize>().max(counts.len())));
        members.iter().zip(shares).for_each(|(&number, share)| all[number].1 = Some(share));
    }
    all
}

fn simplify(world: &mut World, budget: usize) -> Result<()> {
    let (lines, own) = (world.line_count(), own_shares(world));
    let reserved: usize = own.iter().filter_map(|(_, share)| *share).sum();
    let counts = Vec::from_iter(own.iter().map(|&(count, share)| if share.is_none() { count } else { 0 }));
    let sharing = world.objects.iter().zip(&counts).filter(|(_, count)| **count > 0);
    let fewest = lines + reserved + sharing.map(|(object, _)| object.placements().len()).sum::<usize>();
    if budget < fewest {
        let why = match lines {
            _ if reserved > 0 => {
                format!("for the {reserved} that objects keep by their own `max_triangles`, and the rest")
            }
            0 => format!("for {fewest} objects"),
            _ => format!("for {lines} lines and points, which cannot be simplified, and the objects' faces"),
        };
        return Err(Error::new(format_args!("a budget of {budget} triangles is too small {why}")));
    }
    let (mut done, originals) = (HashMap::default(), world.objects.clone());
    let rest = (budget - lines - reserved).min(counts.iter().sum::<usize>().max(counts.len()));
    let shares = shares(&counts, rest).zip(own).map(|(shared, (_, own))| own.unwrap_or(shared));
    for ((object, original), share) in world.objects.iter_mut().zip(&originals).zip(shares) {
        let share = share / original.placements().len().max(1);
        if share >= original.model.triangle_count() {
            continue;
        }
        let (model, parts) = done.entry((Arc::as_ptr(&original.model), share)).or_insert_with(|| {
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
