//! Makes levels: meshes of placed pieces, which share their models and have levels of detail.
//!
//! `gather` sorts an object's parts into kits, one for each material. `contacts` finds the vertices that neighbours
//! share, `chain` makes each shape's levels of detail with the help of a `judge`, and `encode` writes a level with its `tree`
//! and its `cells`.

mod cells;
mod chain;
mod chunks;
mod contacts;
mod encode;
mod gather;
mod judge;
mod simplify;
mod tree;
mod views;
mod visibility;

use std::borrow::Cow;
use std::sync::Arc;

use chain::Lod;
pub(super) use encode::encode;
use foldhash::HashMap;
use gather::{Kit, Sorted};
use glam::{DAffine3, DVec3, Vec3};

use crate::Result;
use crate::model::{Aabb, Model, Part};
use crate::world::{Object, World};

/// For a kit with more triangles than this, the best levels of detail would take too long to find.
const MOST_UNHURRIED: usize = 40_000;

/// What one part of an object is made of.
#[derive(Debug)]
pub(crate) struct Level {
    /// Each shape's levels of detail from the finest, and where its pieces are in the object's model space.
    shapes: Vec<(Vec<Lod>, Arc<[DAffine3]>)>,
    /// The error that may show, in pixels.
    tolerance: f64,
}

/// Whether [`assemble`] takes the object apart.
pub(super) fn is_wanted(object: &Object) -> bool {
    object.detail.copies.is_some() || object.detail.lod.is_some() && gather::can_be_level(object)
}

/// `world` with levels in place of its copies, and of the parts that ask for levels of detail. The part that stands for
/// a level has the corners of its box, and no triangles.
pub(super) fn assemble(world: &World) -> Result<Cow<'_, World>> {
    if !world.objects.iter().any(is_wanted) {
        return Ok(Cow::Borrowed(world));
    }
    let mut members = vec![Vec::new(); world.objects.len()];
    for (number, object) in world.objects.iter().enumerate().filter(|(_, object)| is_wanted(object)) {
        members[object.detail.copies.as_ref().map_or(number, |copies| copies.owner)].push(object);
    }
    // Objects that are alike share their levels. Each entry has the numbers of its objects.
    let (mut sorted, mut known) = (Vec::<(Sorted, Vec<usize>)>::new(), HashMap::default());
    for (number, members) in members.iter().enumerate().filter(|(_, members)| !members.is_empty()) {
        let at = *known.entry(gather::key(members)).or_insert(sorted.len());
        if at == sorted.len() {
            sorted.push((gather::sort(members, &world.camera)?, Vec::new()));
        }
        sorted[at].1.push(number);
    }
    contacts::lock(world, &mut sorted);

    let mut assembled = world.clone();
    for (sorted, owners) in sorted {
        let detail = &world.objects[owners[0]].detail;
        let (parts, levels): (Vec<_>, Vec<_>) = (sorted.parts.iter())
            .map(|part| match part {
                gather::Entry::Plain(part, _) => (Part { bindings: Vec::new(), ..part.clone() }, None),
                gather::Entry::Kit(kit) => (outline(kit), Some(Arc::new(level(kit, detail)))),
            })
            .unzip();
        let model = Arc::new(Model::new(parts));
        for owner in owners {
            let object = &mut assembled.objects[owner];
            if object.detail.copies.is_some() {
                object.surfaces = sorted.parts.iter().map(|part| part.surface().clone()).collect();
            }
            (object.model, object.detail.levels) = (model.clone(), levels.clone());
        }
    }
    let mut number = 0..;
    assembled.objects.retain_mut(|object| {
        let (own, copies) = (number.next(), object.detail.copies.take());
        copies.is_none_or(|copies| Some(copies.owner) == own)
    });
    Ok(Cow::Owned(assembled))
}

/// Asks for fewer levels of detail, which is the cheapest way to save flash. False if there are no more to spare.
pub(super) fn thin_out(world: &mut World) -> bool {
    const MOST_SPARSENESS: u8 = 2;
    let details = world.objects.iter_mut().map(|object| &mut object.detail);
    let dense = details.filter(|detail| detail.lod.is_some() && detail.sparseness < MOST_SPARSENESS);
    dense.map(|detail| detail.sparseness += 1).count() > 0
}

fn level(kit: &Kit, detail: &crate::world::Detail) -> Level {
    let hurry = kit.shapes.iter().map(|shape| shape.part.triangles.len()).sum::<usize>() > MOST_UNHURRIED;
    let chain = |shape: &gather::Shape| match detail.lod {
        Some(_) => chain::build(shape, &kit.surface, detail.sparseness, hurry),
        None => vec![Lod::whole(shape.part.clone())],
    };
    let mut shapes = Vec::from_iter(kit.shapes.iter().map(|shape| (Vec::new(), shape.placements.clone())));
    rayon_core::scope(|scope| {
        for ((lods, _), shape) in shapes.iter_mut().zip(&kit.shapes) {
            scope.spawn(move |_| *lods = chain(shape));
        }
    });
    Level { shapes, tolerance: detail.lod.unwrap_or(1.0) }
}

fn outline(kit: &Kit) -> Part {
    let boxes = kit.shapes.iter().flat_map(|shape| {
        let own = Aabb::of(&shape.part);
        shape.placements.iter().map(move |placement| own.moved(placement))
    });
    let Aabb { low, high } = boxes.fold(Aabb::EMPTY, Aabb::union);
    // Simplified vertices may lie a little outside.
    let margin = DVec3::splat((high - low).max_element() / 64.0);
    let positions = vec![low - margin, high + margin];
    Part {
        positions,
        normals: vec![Vec3::Y; 2],
        material: kit.shapes[0].part.material.clone(),
        ..Part::default()
    }
}
