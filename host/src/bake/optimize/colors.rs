//! Replaces swatch textures by material or vertex colours, which take no flash and no texture reads.

use std::sync::Arc;

use fixel::scene::{Filter, Shading};
use foldhash::HashMap;
use glam::{DVec3, Vec3};

use super::base_color;
use super::swatch::Swatches;
use crate::model::{Aabb, Model, Part};
use crate::topology::area_normal;
use crate::world::{Light, Object, Surface, World};

/// How far a swatch may be from an even gradient, in levels of 255. Storing it as RGB565 would be off by as much.
const MOST_UNEVEN: f32 = 4.0;
/// The same for the lit face, under any light direction. With RGB565's step of 8, that is the filter's bound of 18.
const MOST_ERROR: f32 = 10.0;
/// A face may be painted in one colour up to its very edges, if its texels are so small that this many span its part.
/// Even when the part fills a panel, the filter's fringe is then under a pixel wide.
const LEAST_TEXELS_ACROSS: f64 = 240.0;
/// It must also hold half this many texels. Fewer cannot tell paint from detail.
const LEAST_PAINTED_TEXELS: f64 = 16.0;
/// The share of a part's area that must be swatches. With less, a further object would cost what they save.
const LEAST_SHARE: f64 = 0.9;
/// Light per pixel is slow with vertex colours. Such a part is split by colour instead, if it has at most this many.
const MOST_SPLIT_COLORS: usize = 16;

/// A face, and the colours of its corners from 0 to 1.
pub(super) type Painted = ([u32; 3], [Vec3; 3]);

/// What a part becomes.
struct Piece {
    part: Part,
    /// What multiplies the surface's colour in place of its texture. `None` keeps the texture.
    color: Option<DVec3>,
}

/// A model whose swatches are replaced, and for each of its parts, the old part's number and [`Piece::color`].
type Replaced = (Arc<Model>, Vec<(usize, Option<DVec3>)>);

pub(super) fn replace_swatches(world: &mut World) {
    let strength = |light: &Light| match light {
        Light::Ambient { .. } => 0.0,
        Light::Directional { color, .. } => color.max_element() as f32,
        _ => 1.0,
    };
    let direct_light = world.lights.iter().map(strength).sum::<f32>().min(1.0);
    // The cache goes by address, and `originals` keeps those addresses taken.
    let (originals, mut done) = (world.objects.clone(), HashMap::default());
    for (object, original) in world.objects.iter_mut().zip(&originals) {
        let usage = |surface: &Surface| {
            let how = (surface.wrap, surface.filter as u8, surface.shading as u8);
            surface.texture.as_ref().map(|texture| (Arc::as_ptr(texture), how))
        };
        // Levels of detail take far more from a gradient than its product with light is off by.
        let has_lod = original.detail.lod.is_some();
        let direct_light = if has_lod { 0.0 } else { direct_light };
        let key =
            (Arc::as_ptr(&original.model), has_lod, Vec::from_iter(original.surfaces.iter().map(usage)));
        let Some((model, parts)) = done.entry(key).or_insert_with(|| replaced(original, direct_light)) else {
            continue;
        };
        let surface = |&(number, color): &(usize, Option<DVec3>)| {
            let old = original.surfaces[number].clone();
            match color {
                Some(color) => Surface { color: old.color * color, texture: None, mipmaps: false, ..old },
                None => old,
            }
        };
        (object.model, object.surfaces) = (model.clone(), parts.iter().map(surface).collect());
    }
}

/// `None` if the object has no swatches. `direct_light` is how much light can differ between two vertices.
fn replaced(object: &Object, direct_light: f32) -> Option<Replaced> {
    let split: Vec<_> =
        object.model.parts.iter().zip(&object.surfaces).map(|(a, b)| pieces(a, b, direct_light)).collect();
    if split.iter().all(Option::is_none) {
        return None;
    }
    let (mut kept, mut added) = (Vec::new(), Vec::new());
    for (number, (pieces, part)) in split.into_iter().zip(&object.model.parts).enumerate() {
        let pieces = pieces.unwrap_or_else(|| vec![Piece { part: part.clone(), color: None }]);
        let mut pieces = pieces.into_iter().map(|Piece { part, color }| (part, (number, color)));
        kept.extend(pieces.next());
        added.extend(pieces);
    }
    let (parts, sources) = kept.into_iter().chain(added).unzip();
    Some((Arc::new(object.model.with_parts(parts)), sources))
}

/// The part's textured faces, if any are left, and then its coloured ones. `None` leaves it as it is.
fn pieces(part: &Part, surface: &Surface, direct_light: f32) -> Option<Vec<Piece>> {
    let image = surface.texture.as_ref().filter(|_| !part.uvs.is_empty() && !part.is_lines)?;
    let mut swatches = Swatches::new(image, surface, part.triangles.len());
    let area = |triangle: &[u32; 3]| area_normal(triangle.map(|at| part.positions[at as usize])).length();
    let mut spare_area = (1.0 - LEAST_SHARE) * part.triangles.iter().map(area).sum::<f64>();
    let vertex_light = if surface.shading == Shading::Gouraud { direct_light } else { 0.0 };
    let Aabb { low, high } = Aabb::of(part);
    let most_texel_area = (low.distance(high) / LEAST_TEXELS_ACROSS).powi(2);
    let (mut painted, mut textured) = (Vec::new(), Vec::new());
    for triangle in &part.triangles {
        let uvs = triangle.map(|at| part.uvs[at as usize]);
        // Faces that are painted one by one have many texels each, and so hardly any fringe of their neighbours' colours.
        let texels = f64::from((uvs[1] - uvs[0]).perp_dot(uvs[2] - uvs[0]).abs()) * image.pixels.len() as f64;
        let is_fine = texels >= LEAST_PAINTED_TEXELS && texels * most_texel_area >= area(triangle);
        let colors = corner_colors(part, vertex_light, *triangle, &mut swatches);
        match colors
            .or_else(|| Some([is_fine.then(|| swatches.plain(uvs, MOST_ERROR)).flatten()? / 255.0; 3]))
        {
            Some(colors) => painted.push((*triangle, colors)),
            None => {
                spare_area -= area(triangle);
                textured.push((*triangle, [Vec3::ONE; 3]));
            }
        }
    }
    if spare_area < 0.0 {
        // The nearest texel costs no more than a colour does, and mipmaps blur marks into the faces around them.
        let is_worthwhile = surface.filter == Filter::Bilinear && !surface.mipmaps;
        let (color, taken) = is_worthwhile.then(|| base_color::find(part, &painted))??;
        let faces = |wanted| {
            painted.iter().zip(&taken).filter(move |(_, taken)| **taken == wanted).map(|face| *face.0)
        };
        textured.extend(faces(false));
        return Some(vec![
            Piece { part: extract(part, &textured, false), color: None },
            Piece { part: extract(part, &Vec::from_iter(faces(true)), false), color: Some(color.as_dvec3()) },
        ]);
    }
    let mut pieces = Vec::new();
    if !textured.is_empty() {
        pieces.push(Piece { part: extract(part, &textured, false), color: None });
    }
    let is_per_pixel = matches!(surface.shading, Shading::Phong | Shading::Toon | Shading::GouraudToon)
        && part.colors.is_empty();
    match by_color(&painted, if is_per_pixel { MOST_SPLIT_COLORS } else { 1 }) {
        Some(groups) => {
            pieces.extend(groups.iter().map(|faces| Piece {
                part: extract(part, faces, false),
                color: Some(faces[0].1[0].as_dvec3()),
            }))
        }
        None if is_per_pixel => return None,
        None => pieces.push(Piece { part: extract(part, &painted, true), color: Some(DVec3::ONE) }),
    }
    Some(pieces)
}

/// The colours that can stand for a face's texture, where light differs by up to `vertex_light` between vertices.
fn corner_colors(
    part: &Part,
    vertex_light: f32,
    triangle: [u32; 3],
    swatches: &mut Swatches<'_>,
) -> Option<[Vec3; 3]> {
    let corners = triangle.map(|at| at as usize);
    let (colors, error) = swatches.corners(corners.map(|at| part.uvs[at]), MOST_UNEVEN)?;
    // Vertex colours are multiplied by other vertex values before interpolation, and a texture after it. Halfway along
    // an edge the two differ by a quarter of the product of the changes.
    let product_error = |(from, to): (usize, usize)| {
        let [a, b] = [corners[from], corners[to]];
        let light = vertex_light * part.normals[a].distance(part.normals[b]).min(1.0);
        let tint = if part.colors.is_empty() { 0.0 } else { part.colors[a].distance(part.colors[b]) };
        (colors[from] - colors[to]).abs().max_element() * (light + tint).min(1.0) / 4.0
    };
    let worst = [(0, 1), (1, 2), (2, 0)].map(product_error).into_iter().fold(0.0, f32::max);
    (error + worst <= MOST_ERROR).then(|| colors.map(|color| color.round() / 255.0))
}

/// The faces in a group for each colour, if each face has one colour and there are at most `most`.
fn by_color(faces: &[Painted], most: usize) -> Option<Vec<Vec<Painted>>> {
    let mut groups: Vec<Vec<Painted>> = Vec::new();
    for &face @ (_, [a, b, c]) in faces {
        match groups.iter().position(|group| group[0].1[0] == a) {
            _ if a != b || a != c => return None,
            Some(group) => groups[group].push(face),
            None if groups.len() < most => groups.push(vec![face]),
            None => return None,
        }
    }
    Some(groups)
}

/// A part with only `faces`. If it is to be `tinted`, their colours multiply its vertex colours.
fn extract(part: &Part, faces: &[Painted], tinted: bool) -> Part {
    let (mut new, mut vertices) = (part.without_geometry(), HashMap::default());
    for &(triangle, colors) in faces {
        let corners = [0, 1, 2].map(|corner| {
            let (at, color) = (triangle[corner], if tinted { colors[corner] } else { Vec3::ONE });
            *vertices.entry((at, color.to_array().map(f32::to_bits))).or_insert_with(|| {
                let index = new.copy_vertex(part, at);
                if tinted {
                    new.colors.resize(new.positions.len(), Vec3::ONE);
                    new.colors[index as usize] *= color;
                }
                index
            })
        });
        new.triangles.push(corners);
    }
    new
}
