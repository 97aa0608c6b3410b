//! Writes the section that tells a library's models from the objects that are placed.

use fixel::scene::{Camera, Object, Scene};

use super::hierarchy::lineage;
use crate::world::World;

/// A slot that no record has.
const EMPTY_SLOT: u32 = u32::MAX;

/// The extents that an object takes besides its own.
fn meshlets(object: &Object<'_>) -> usize {
    Scene::new(Camera::DEFAULT, [*object], ()).extent_count() - 1
}

/// Hides the library's models among `placed`, which start with the objects of `world`, and returns the section's words.
pub(super) fn section(world: &World, placed: &mut [Object<'_>]) -> Vec<u32> {
    // Each named object of the library, with its descendants.
    let mut families = vec![Vec::new(); placed.len()];
    let is_listed = |index: usize| world.objects.get(index).is_some_and(|object| object.in_library);
    let mut slots = Vec::new();
    for index in 0..placed.len() {
        let listed = Vec::from_iter(lineage(placed, index).filter(|&at| is_listed(at)));
        for &ancestor in listed.iter().filter(|&&at| world.objects[at].name.is_some()) {
            families[ancestor].push(index as u32);
        }
        if !listed.is_empty() {
            placed[index].visible &= placed[index].parent.is_some();
            continue;
        }
        // The scene file's objects keep their indices. Those for further materials, which have no children, close up.
        if index < world.objects.len() {
            slots.resize(index, EMPTY_SLOT);
        }
        slots.push(index as u32);
    }
    if slots.len() == placed.len() && !slots.contains(&EMPTY_SLOT) {
        return Vec::new();
    }
    let sum = |records: &[u32]| {
        records.iter().filter_map(|&at| placed.get(at as usize)).map(meshlets).sum::<usize>()
    };
    families.retain(|family| !family.is_empty());
    let per_object = families.iter().map(|family| sum(family).div_ceil(family.len())).max().unwrap_or(0);
    let mut words = Vec::from([slots.len(), slots.len() + sum(&slots), per_object].map(|count| count as u32));
    words.extend(&slots);
    for family in &families {
        words.extend([sum(family) as u32, family.len() as u32].iter().chain(family));
    }
    words
}
