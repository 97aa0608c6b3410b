//! Splits translucent parts, so that the core blends only what it must, and can sort what it blends.
//!
//! Faces that show no alpha become an opaque part. The others become one part for each separate piece, such as
//! each window of a car, since the core sorts whole objects.

use std::borrow::Cow;
use std::sync::Arc;

use fixel::pixel::Format;
use fixel::scene::{Filter, Wireframe};
use foldhash::HashMap;
use glam::{DVec3, Vec2};

use crate::model::{Aabb, Image, Model, Part, TexelSet};
use crate::topology::{DisjointSets, first_at_each_position};
use crate::world::{Alpha, Object, Surface, World};

/// A part is split into at most this many pieces, since each is an object and takes RAM.
const MOST_PIECES_ON_A_PANEL: usize = 8;
const MOST_PIECES_IN_TRUE_COLOR: usize = 256;

type Triangles = Vec<[u32; 3]>;

/// The texels that are not opaque, by the address of their image.
type SoftTexels = HashMap<*const Image, TexelSet>;

/// A split model, and for each of its parts, the old part's number and what alpha does in the new one.
type Split = (Arc<Model>, Vec<(usize, Alpha)>);

/// Every part keeps its number, by which a program finds its object. Further pieces come after all of them.
pub(super) fn split(world: &World, format: Format) -> Cow<'_, World> {
    let most_pieces = if format.is_deep() { MOST_PIECES_IN_TRUE_COLOR } else { MOST_PIECES_ON_A_PANEL };
    let (mut new, mut done, mut soft_texels) = (Cow::Borrowed(world), HashMap::default(), HashMap::default());
    for (number, object) in world.objects.iter().enumerate() {
        if !object.surfaces.iter().any(is_translucent) {
            continue;
        }
        let usage = |surface: &Surface| {
            let sampler = (surface.wrap, surface.filter as u8, surface.mipmaps);
            let opacity = (is_translucent(surface), surface.opacity < 1.0, surface.alpha);
            (surface.texture.as_ref().map(Arc::as_ptr), sampler, opacity)
        };
        let key = (Arc::as_ptr(&object.model), Vec::from_iter(object.surfaces.iter().map(usage)));
        let (model, sources) =
            done.entry(key).or_insert_with(|| split_model(object, most_pieces, &mut soft_texels));
        let surface = |&(part, alpha): &(usize, Alpha)| Surface { alpha, ..object.surfaces[part].clone() };
        let new = &mut new.to_mut().objects[number];
        (new.model, new.surfaces) = (model.clone(), sources.iter().map(surface).collect());
    }
    new
}

fn is_translucent(surface: &Surface) -> bool {
    (surface.opacity < 1.0 || surface.alpha == Alpha::Blend) && surface.wireframe == Wireframe::None
}

fn split_model(object: &Object, most_pieces: usize, soft_texels: &mut SoftTexels) -> Split {
    let (mut kept, mut added) = (Vec::new(), Vec::new());
    for (number, (part, surface)) in object.model.parts.iter().zip(&object.surfaces).enumerate() {
        let groups = groups(part, surface, most_pieces, soft_texels);
        let mut groups = groups.into_iter().map(|(triangles, alpha)| (triangles, (number, alpha)));
        kept.extend(groups.next());
        added.extend(groups);
    }
    let is_whole = added.is_empty();
    let (groups, sources): (Vec<_>, Vec<_>) = kept.into_iter().chain(added).unzip();
    if is_whole {
        // Objects that share the model go on sharing its flash.
        return (object.model.clone(), sources);
    }
    let parts =
        groups.iter().zip(&sources).map(|(group, &(number, _))| object.model.parts[number].with_only(group));
    (Arc::new(object.model.with_parts(parts.collect())), sources)
}

/// The triangles of each part that `part` becomes, and what alpha does there.
fn groups(
    part: &Part,
    surface: &Surface,
    most_pieces: usize,
    soft_texels: &mut SoftTexels,
) -> Vec<(Triangles, Alpha)> {
    if !is_translucent(surface) || part.triangles.is_empty() {
        return vec![(part.triangles.clone(), surface.alpha)];
    }
    let (mut opaque, mut blended, mut alpha) = (Vec::new(), part.triangles.clone(), surface.alpha);
    if alpha == Alpha::Blend {
        let (soft, solid) = by_alpha(part, surface, soft_texels);
        if soft.is_empty() {
            alpha = Alpha::Opaque;
        }
        if surface.opacity >= 1.0 {
            (opaque, blended) = (solid, soft);
        }
    }
    let pieces = pieces(part, blended, most_pieces).into_iter().map(|piece| (piece, alpha));
    [(opaque, Alpha::Opaque)].into_iter().chain(pieces).filter(|(group, _)| !group.is_empty()).collect()
}

/// The triangles that may show an alpha below 1, and the others.
fn by_alpha(part: &Part, surface: &Surface, soft_texels: &mut SoftTexels) -> (Triangles, Triangles) {
    let texture = surface.texture.as_ref().map(|image| {
        let texels = soft_texels.entry(Arc::as_ptr(image)).or_insert_with(|| {
            TexelSet::new([image.width, image.height], image.pixels.iter().map(|pixel| pixel[3] < 255))
        });
        let reach = match surface.filter {
            // The smallest mipmap mixes the whole texture.
            _ if surface.mipmaps => Vec2::splat(f32::from(u16::MAX)),
            Filter::Bilinear => 0.5 / Vec2::new(image.width as f32, image.height as f32),
            Filter::Nearest => Vec2::ZERO,
        };
        (&*texels, reach)
    });
    part.triangles.iter().partition(|triangle| {
        let [a, b, c] = triangle.map(|at| part.uvs.get(at as usize).copied().unwrap_or_default());
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        triangle.iter().any(|&at| part.alphas.get(at as usize).is_some_and(|&alpha| alpha < 1.0))
            || texture
                .is_some_and(|(texels, reach)| texels.any_within([low - reach, high + reach], surface.wrap))
    })
}

/// `triangles` in groups that share no point. If there are more than `most`, neighbouring ones are put together.
fn pieces(part: &Part, triangles: Triangles, most: usize) -> Vec<Triangles> {
    let (places, mut joined) = (first_at_each_position(&part.positions), DisjointSets::default());
    joined.reset(places.len());
    for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|at| places[at as usize])) {
        joined.join(a, b);
        joined.join(a, c);
    }
    let (mut pieces, mut numbers) = (Vec::<Triangles>::new(), HashMap::default());
    for triangle in triangles {
        let number = *numbers.entry(joined.root(places[triangle[0] as usize])).or_insert_with(|| {
            pieces.push(Vec::new());
            pieces.len() - 1
        });
        pieces[number].push(triangle);
    }
    let center = |piece: &Triangles| {
        let corners = piece.as_flattened();
        corners.iter().map(|&at| part.positions[at as usize]).sum::<DVec3>() / corners.len() as f64
    };
    merge(&mut Vec::from_iter(pieces.into_iter().map(|piece| (center(&piece), piece))), most)
}

/// At most `most` groups of `pieces`, which come with their centres. It halves them across their longest side.
fn merge(pieces: &mut [(DVec3, Triangles)], most: usize) -> Vec<Triangles> {
    let count = pieces.len();
    if count <= most || most == 1 {
        let each = pieces.iter_mut().map(|(_, piece)| std::mem::take(piece));
        return if count <= most { each.collect() } else { vec![each.flatten().collect()] };
    }
    let axis = Aabb::around(pieces.iter().map(|&(center, _)| center)).size().max_position();
    pieces.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (low, high) = pieces.split_at_mut(count / 2);
    [low, high].into_iter().flat_map(|half| merge(half, most / 2)).collect()
}
