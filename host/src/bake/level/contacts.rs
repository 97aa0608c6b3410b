//! Finds the vertices at which pieces meet, so that no crack opens there.
//!
//! Those vertices stay in every level of detail. They also move onto a binary lattice, where the core puts them in
//! exactly one place for both pieces.

use foldhash::{HashMap, HashSet};
use glam::{DAffine3, DVec3};

use super::gather::{Entry, Shape, Sorted};
use super::tree::Tree;
use crate::model::{Aabb, Part};
use crate::topology::first_at_each_position;
use crate::world::World;

/// Vertices are the same if they are closer than this share of the smaller piece.
const SAME: f64 = 1.0 / 16_384.0;
/// Where more pieces than this overlap one, the others are not looked at.
const MOST_NEIGHBORS: usize = 256;
/// The lattice has 2^this steps across a piece.
const LATTICE_BITS: i32 = 14;

/// Sets the locks of every shape. Each entry has the numbers of the objects that show it.
pub(super) fn lock(world: &World, sorted: &mut [(Sorted, Vec<usize>)]) {
    let (mut shapes, mut pieces) = (Vec::new(), Vec::new());
    for (sorted, owners) in sorted {
        let kits = sorted
            .parts
            .iter_mut()
            .filter_map(|part| if let Entry::Kit(kit) = part { Some(kit) } else { None });
        for shape in kits.flat_map(|kit| &mut kit.shapes) {
            let bounds = Aabb::of(&shape.part);
            for to_world in owners.iter().map(|&owner| world.objects[owner].to_world(0.0)) {
                let placed = shape.placements.iter().map(|&placement| to_world * placement);
                pieces.extend(placed.map(|placed| (bounds.moved(&placed), (shapes.len(), placed))));
            }
            shapes.push(shape);
        }
    }
    let mut parts = Vec::from_iter(shapes.iter().map(|shape| &shape.part));
    for object in world.objects.iter().filter(|object| !super::is_wanted(object)) {
        for part in &object.model.parts {
            pieces.push((Aabb::of(part).moved(&object.to_world(0.0)), (parts.len(), object.to_world(0.0))));
            parts.push(part);
        }
    }
    let locks = find(&parts, shapes.len(), &Tree::new(pieces));
    shapes.iter_mut().zip(locks).for_each(|(shape, locks)| shape.locks = locks);
    snap(&mut shapes);
}

/// The locks of the first `count` parts.
fn find(parts: &[&Part], count: usize, pieces: &Tree<(usize, DAffine3)>) -> Vec<Vec<bool>> {
    let mut locks = Vec::from_iter(parts[..count].iter().map(|part| vec![false; part.positions.len()]));
    let borders = Vec::from_iter(parts[..count].iter().map(|part| open_border(part)));
    let (bounds, mut done) = (Vec::from_iter(parts.iter().map(|part| Aabb::of(part))), HashSet::default());
    for piece @ &(own_box, (own, to_world)) in pieces.items.iter().filter(|(_, (own, _))| *own < count) {
        let (from_world, reach) = (to_world.inverse(), own_box.grown(SAME * own_box.size().max_element()));
        let neighbors = pieces.meeting(reach).filter(|&other| !std::ptr::eq(other, piece));
        for &(_, (other, placed)) in neighbors.take(MOST_NEIGHBORS) {
            // The neighbour, in this shape's own space. Most pairs of tiles recur.
            let to_own = from_world * placed;
            let other_box = bounds[other].moved(&to_own);
            let tolerance = SAME * bounds[own].size().max_element().min(other_box.size().max_element());
            let is_twin = own == other && to_own.abs_diff_eq(DAffine3::IDENTITY, 1e-9);
            if is_twin
                || !done.insert((
                    own,
                    other,
                    to_own.to_cols_array().map(|entry| (entry as f32 + 0.0).to_bits()),
                ))
            {
                continue;
            }
            let contact = bounds[own].grown(tolerance).intersection(other_box.grown(tolerance));
            let theirs = parts[other].positions.iter().map(|&position| to_own.transform_point3(position));
            let cell = |point: DVec3| (point / (4.0 * tolerance)).floor().as_i64vec3();
            let corners = |point: DVec3| {
                (0..8).map(move |n| {
                    point
                        + (DVec3::from([1, 2, 4].map(|bit| f64::from(n & bit != 0))) - 0.5) * 2.0 * tolerance
                })
            };
            let cells: HashSet<_> =
                theirs.filter(|&point| contact.holds(point)).flat_map(corners).map(cell).collect();
            // Tiles that stand side by side may also meet in the middle of an edge.
            let is_abutting = (to_world.matrix3.abs() * contact.size())
                .to_array()
                .into_iter()
                .step_by(2)
                .any(|side| side <= 4.0 * tolerance * to_world.matrix3.x_axis.length());
            for (at, &position) in
                parts[own].positions.iter().enumerate().filter(|(_, at)| contact.holds(**at))
            {
                locks[own][at] |= cells.contains(&cell(position)) || is_abutting && borders[own][at];
            }
        }
    }
    locks
}

/// For each vertex, whether an edge there has a face on one side only.
fn open_border(part: &Part) -> Vec<bool> {
    let (places, mut edges) = (first_at_each_position(&part.positions), HashMap::<_, u32>::default());
    for [a, b, c] in part.triangles.iter().map(|triangle| triangle.map(|at| places[at as usize])) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *edges.entry([from.min(to), from.max(to)]).or_default() += 1;
        }
    }
    let mut is_open = vec![false; places.len()];
    edges
        .iter()
        .filter(|(_, faces)| **faces == 1)
        .flat_map(|(ends, _)| ends)
        .for_each(|&end| is_open[end as usize] = true);
    places.iter().map(|&place| is_open[place as usize]).collect()
}

/// Moves the locked vertices onto one lattice, which suits all but a few very large shapes.
fn snap(shapes: &mut [&mut Shape]) {
    let size = |shape: &Shape| Aabb::of(&shape.part).size().max_element();
    let mut sizes =
        Vec::from_iter(shapes.iter().filter(|shape| shape.locks.contains(&true)).map(|shape| size(shape)));
    sizes.sort_by(f64::total_cmp);
    for shape in shapes.iter_mut().filter(|shape| shape.locks.contains(&true)) {
        // Shapes of about one size get the same lattice. A step that is far too long would show.
        let (bounds, own) = (Aabb::of(&shape.part), size(shape));
        let largest = sizes[sizes.partition_point(|&other| other <= 16.0 * own) - 1];
        let step = 2f64.powi(largest.max(1e-100).log2().ceil() as i32 - LATTICE_BITS);
        let locked = shape.part.positions.iter_mut().zip(&shape.locks).filter(|(_, is_locked)| **is_locked);
        for (position, _) in locked {
            let steps = *position / step;
            // Where the tiles' pitch is off the lattice, a sliver of overlap stands in for a sliver of gap.
            let is_at = |side: DVec3| (side - *position).abs().cmplt(DVec3::splat(step / 64.0));
            let outward = DVec3::select(is_at(bounds.high), DVec3::ONE, DVec3::ZERO)
                - DVec3::select(is_at(bounds.low), DVec3::ONE, DVec3::ZERO);
            let bias = if shape.is_chunk { DVec3::ZERO } else { outward * DVec3::new(0.48, 0.0, 0.48) };
            *position = (steps + bias).round() * step;
        }
    }
}
