//! Sorts an object's parts into kits: the shapes that one material draws, and their places.

use std::sync::Arc;

use fixel::asset::level::MAX_PIECES;
use fixel::scene::{Form, Shading, Wireframe};
use glam::{DAffine3, DVec3, Vec3};

use super::chunks;
use crate::import::MAX_INSTANCED_TRIANGLES;
use crate::model::{Aabb, Part};
use crate::topology::area_normal;
use crate::world::{Alpha, Camera, Object, Surface};
use crate::{Error, Result};

/// An object's new parts.
pub(super) struct Sorted {
    pub parts: Vec<Entry>,
}

#[expect(clippy::large_enum_variant, reason = "there is one for each material")]
pub(super) enum Entry {
    /// It stays an ordinary mesh, with any copies written out.
    Plain(Part, Surface),
    Kit(Kit),
}

pub(super) struct Kit {
    pub surface: Surface,
    pub shapes: Vec<Shape>,
}

/// A model's faces of one material.
pub(super) struct Shape {
    pub part: Part,
    pub placements: Arc<[DAffine3]>,
    /// For each vertex, whether a neighbour relies on it to stay.
    pub locks: Vec<bool>,
    /// Whether it was cut from a larger part.
    pub is_chunk: bool,
}

impl Entry {
    pub fn surface(&self) -> &Surface {
        match self {
            Self::Plain(_, surface) | Self::Kit(Kit { surface, .. }) => surface,
        }
    }
}

/// Whether nothing needs the object's own meshlets.
pub(super) fn can_be_level(object: &Object) -> bool {
    let has_clips = object.model.rig.as_ref().is_some_and(|rig| !rig.clips.is_empty());
    let keeps_clips = has_clips && object.motion.clips.is_none() && object.motion.merge != Some(true);
    !keeps_clips && !object.motion.moves() && object.surfaces.iter().any(suits_a_level)
}

/// Translucent faces are sorted object by object, and lines are drawn in a pass of their own. So are shadows.
fn suits_a_level(surface: &Surface) -> bool {
    surface.form == Form::Mesh
        && !surface.shadow
        && surface.opacity >= 1.0
        && surface.alpha != Alpha::Blend
        && surface.wireframe == Wireframe::None
}

/// Equal for surfaces that are drawn alike.
fn describe(surface: &Surface) -> String {
    format!(
        "{:?} {:?}",
        surface.texture.as_ref().map(Arc::as_ptr),
        Surface { texture: None, ..surface.clone() }
    )
}

/// Equal for objects that get the same levels. `members` are an object and those that hold its copies.
pub(super) fn key(members: &[&Object]) -> Vec<String> {
    let of_member = |object: &&Object| {
        let detail = &object.detail;
        let placements = detail.copies.as_ref().map(|copies| Arc::as_ptr(&copies.placements));
        // An object without copies keeps its own surfaces, so its colour changes nothing.
        let color = |surface: &Surface| if placements.is_some() { surface.color } else { DVec3::ONE };
        let surfaces =
            object.surfaces.iter().map(|own| describe(&Surface { color: color(own), ..own.clone() }));
        format!("{:?}", (Arc::as_ptr(&object.model), placements, detail.lod, Vec::from_iter(surfaces)))
    };
    members.iter().map(of_member).collect()
}

/// The parts of an object without copies keep their numbers. Otherwise those that are drawn alike are joined.
pub(super) fn sort(members: &[&Object], camera: &Camera) -> Result<Sorted> {
    let (mut groups, mut known) = (Vec::<Vec<_>>::new(), foldhash::HashMap::default());
    for &object in members {
        for (part, surface) in object.model.parts.iter().zip(&object.surfaces) {
            let at = match object.detail.copies {
                Some(_) => *known.entry(describe(&joinable(surface))).or_insert(groups.len()),
                None => groups.len(),
            };
            groups.resize_with(groups.len().max(at + 1), Vec::new);
            groups[at].push((object, part, surface));
        }
    }
    let parts = groups.iter().map(|group| entry(group, camera)).collect::<Result<_>>()?;
    Ok(Sorted { parts })
}

/// A surface without what can move into its vertices.
fn joinable(surface: &Surface) -> Surface {
    let shading = if surface.shading == Shading::Flat { Shading::Gouraud } else { surface.shading };
    let takes_colors =
        matches!(shading, Shading::Gouraud | Shading::Unlit) && surface.color.max_element() <= 1.0;
    match suits_a_level(surface) && surface.texture.is_none() && takes_colors {
        true => Surface { color: DVec3::ONE, shading, ..surface.clone() },
        false => surface.clone(),
    }
}

fn entry(group: &[(&Object, &Part, &Surface)], camera: &Camera) -> Result<Entry> {
    let (owner, first, surface) = group[0];
    let placements = |object: &Object| match &object.detail.copies {
        Some(copies) => copies.placements.clone(),
        None => Arc::from([DAffine3::IDENTITY]),
    };
    if !suits_a_level(surface) || owner.detail.copies.is_some() && !can_be_level(owner) {
        if owner.detail.copies.is_none() {
            return Ok(Entry::Plain(first.clone(), surface.clone()));
        }
        let mut all = first.without_geometry();
        for &(object, part, _) in group {
            for placement in placements(object).iter() {
                append(&mut all, part, placement)?;
            }
        }
        return Ok(Entry::Plain(all, surface.clone()));
    }
    let is_mixed =
        group.iter().any(|(.., other)| other.color != surface.color || other.shading != surface.shading);
    let mut shapes = Vec::new();
    for &(object, part, own) in group {
        let (part, placements) =
            (if is_mixed { with_surface(part, own) } else { part.clone() }, placements(object));
        let is_chunk =
            part.triangles.len() > chunks::MOST_TRIANGLES && surrounds(object, &part, &placements, camera);
        shapes.extend(if is_chunk { chunks::split(&part) } else { vec![part] }.into_iter().map(|part| {
            Shape { locks: vec![false; part.positions.len()], part, placements: placements.clone(), is_chunk }
        }));
    }
    if shapes.iter().map(|shape| shape.placements.len()).sum::<usize>() > MAX_PIECES as usize {
        return Err(Error::new(format_args!("too many pieces in a level: the limit is {MAX_PIECES}")));
    }
    Ok(Entry::Kit(Kit { surface: if is_mixed { joinable(surface) } else { surface.clone() }, shapes }))
}

/// Whether a part is scenery that the camera is in or over, and not a thing that it looks at whole.
fn surrounds(object: &Object, part: &Part, placements: &[DAffine3], camera: &Camera) -> bool {
    let [placement] = placements else { return false };
    let bounds = Aabb::of(part).moved(&(object.to_world(0.0) * *placement));
    camera.orthographic.is_some_and(|height| height < bounds.size().max_element() / 2.0)
        || bounds.grown(bounds.size().max_element() / 2.0).holds(camera.position)
}

/// The part with its surface's colour in its vertices, and with its faces' normals if it is shaded flat.
fn with_surface(part: &Part, surface: &Surface) -> Part {
    let mut new = part.clone();
    if surface.shading == Shading::Flat {
        let mut vertices = foldhash::HashMap::default();
        new = part.without_geometry();
        for triangle in &part.triangles {
            let normal = area_normal(triangle.map(|at| part.positions[at as usize])).normalize_or(DVec3::Y);
            let corners = triangle.map(|at| {
                *vertices.entry((at, (normal * 256.0).round().as_ivec3())).or_insert_with(|| {
                    let index = new.copy_vertex(part, at);
                    new.normals[index as usize] = normal.as_vec3();
                    index
                })
            });
            new.triangles.push(corners);
        }
    }
    new.colors.resize(new.positions.len(), Vec3::ONE);
    new.colors.iter_mut().for_each(|color| *color *= surface.color.as_vec3());
    new
}

/// Adds a moved copy of `part` to `all`.
fn append(all: &mut Part, part: &Part, placement: &DAffine3) -> Result<()> {
    if all.triangles.len() + part.triangles.len() > MAX_INSTANCED_TRIANGLES {
        let what = "faces that are translucent, cast shadows or are drawn as lines";
        return Err(Error::new(format_args!(
            "too many copies of {what}: the limit is {MAX_INSTANCED_TRIANGLES}"
        )));
    }
    let (start, normal_matrix) = (all.positions.len(), placement.matrix3.inverse().transpose());
    let end = start + part.positions.len();
    all.positions.extend(part.positions.iter().map(|&position| placement.transform_point3(position)));
    all.normals
        .extend(part.normals.iter().map(|normal| (normal_matrix * normal.as_dvec3()).normalize().as_vec3()));
    // Parts of one material may differ in the attributes that they have.
    fn extend<T: Copy>(all: &mut Vec<T>, own: &[T], [start, end]: [usize; 2], default: T) {
        if !all.is_empty() || !own.is_empty() {
            all.resize(start, default);
            all.extend(own);
            all.resize(end, default);
        }
    }
    extend(&mut all.uvs, &part.uvs, [start, end], glam::Vec2::ZERO);
    extend(&mut all.colors, &part.colors, [start, end], Vec3::ONE);
    extend(&mut all.alphas, &part.alphas, [start, end], 1.0);
    let flips = placement.matrix3.determinant() < 0.0 && !part.is_lines;
    let wound = part.triangles.iter().map(|&[a, b, c]| if flips { [a, c, b] } else { [a, b, c] });
    all.triangles.extend(wound.map(|triangle| triangle.map(|at| at + start as u32)));
    Ok(())
}
